"""Stops paused work if the file's data goes, which another window or a timer can cause between two slices."""

from collections.abc import Generator
from contextlib import suppress
from typing import Any

import bpy
import numpy as np

# Undo and loading free the data, and saving would keep the work's temporary changes.
_EVENTS = ("undo_pre", "redo_pre", "load_pre", "save_pre")
_KINDS = ("objects", "collections", "scenes", "actions", "meshes")


class Guard:
    """Closes paused work before an undo, a load or a save, or once data blocks have come or gone.

    Make it when the work pauses, and `release` it before the work goes on.
    """

    def __init__(self, work: Generator[float, None, Any]) -> None:
        self._work, self._contents, self._is_stopped = work, _contents(), False
        for event in _EVENTS:
            getattr(bpy.app.handlers, event).append(self.stop)

    def stop(self, *_: Any) -> None:
        """Closes the work, which then takes back its temporary changes."""
        self._is_stopped = True
        # What has been deleted needs no putting back.
        with suppress(ReferenceError):
            self._work.close()

    def release(self) -> bool:
        """Removes its handlers, and returns whether the work may go on. If not, it has been closed."""
        for event in _EVENTS:
            if self.stop in (handlers := getattr(bpy.app.handlers, event)):
                handlers.remove(self.stop)
        if _contents() != self._contents:
            self.stop()
        return not self._is_stopped


def _contents() -> list[object]:
    """Returns a value that changes when a data block is added or deleted, or a scene gains or loses objects."""
    # Deleting an object that a body remembers only takes it out of its scene.
    found: list[object] = [(len(scene.objects), len(scene.view_layers)) for scene in bpy.data.scenes]
    for blocks in (getattr(bpy.data, kind) for kind in _KINDS):
        numbers = np.empty(len(blocks), np.int32)
        blocks.foreach_get("session_uid", numbers)
        found.append(np.sort(numbers).tobytes())
    return found
