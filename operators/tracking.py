"""The handlers that feed the one change tracker. They are there only once the panel or the preview has asked."""

from collections.abc import Callable
from typing import Any

import bpy

from ..scene.staleness.change_tracker import ChangeTracker


class Tracking:
    """The one change tracker, which the panel and the preview share."""

    tracker = ChangeTracker()
    #: Called after each edit, to wake the preview.
    on_edit: Callable[[], None] | None = None


def running_tracker() -> ChangeTracker:
    """Returns the tracker, and adds its handlers if they are missing. Loading a file removes them."""
    if _note_edit not in bpy.app.handlers.depsgraph_update_post:
        Tracking.tracker.reset()
        for handlers, handler in _handlers():
            handlers.append(handler)
    return Tracking.tracker


def stop_tracking() -> None:
    """Resets the tracker, and removes its handlers."""
    Tracking.tracker.reset()
    for handlers, handler in _handlers():
        if handler in handlers:
            handlers.remove(handler)


def _note_edit(_scene: Any, depsgraph: Any) -> None:
    Tracking.tracker.note(depsgraph, is_frame_change=False)
    if Tracking.on_edit and not Tracking.tracker.is_paused:
        Tracking.on_edit()


def _note_frame(_scene: Any, depsgraph: Any) -> None:
    # A render calls this from a thread of its own.
    if depsgraph.mode == "VIEWPORT":
        Tracking.tracker.note(depsgraph, is_frame_change=True)


def _reset(*_: Any) -> None:
    Tracking.tracker.reset()


def _handlers() -> list[tuple[Any, Any]]:
    """Returns each of Blender's handler lists that the tracker needs, with the function to put in it."""
    handlers = bpy.app.handlers
    updates = (handlers.depsgraph_update_post, _note_edit), (handlers.frame_change_post, _note_frame)
    return [*updates, (handlers.undo_post, _reset), (handlers.redo_post, _reset)]
