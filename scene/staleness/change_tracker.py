"""Keeps track of which data blocks have changed, for the preview and for the out-of-date notice."""

from typing import Any, NamedTuple

from bpy.types import Object

from .fingerprints import Fingerprints

# A count of depsgraph updates. After this many in which nobody has asked, tracking stops, so that playback costs
# nothing. That also drops the cached fingerprints, so fewer would mean taking those again more often.
_MOST_UNASKED_UPDATES = 3


class Changes(NamedTuple):
    """The data blocks that have changed, by `session_uid`."""

    edited: set[int]
    #: These may have been edited. A change of frame reports the edits made just before it among all that is animated.
    played: set[int]


class ChangeTracker:
    """A log of which data blocks have changed.

    Each update raises its revision. A reader keeps the revision that it has seen, and asks what came after.
    """

    def __init__(self) -> None:
        self.revision = 0
        #: Set it while Carom changes the scene for a moment, so that those updates do not count.
        self.is_paused = False
        #: The revision of the last update that was no change of frame.
        self.last_edit = 0
        self._needed_by: set[str] = set()
        self.reset()

    @property
    def is_needed(self) -> bool:
        return bool(self._needed_by)

    def need(self, reader: str, is_needed: bool) -> None:
        """Notes whether a reader needs every update, however seldom it asks."""
        (self._needed_by.add if is_needed else self._needed_by.discard)(reader)

    def reset(self) -> None:
        """Forgets all that it knows, as it must after an undo or a load."""
        self.revision += 1
        #: A cache that is kept up with the updates.
        self.fingerprints = Fingerprints()
        # The revision at which each block last changed.
        self._edited: dict[int, int] = {}
        self._played: dict[int, int] = {}
        self._updates_left = 0

    def ask(self) -> int:
        """Returns the revision, and keeps tracking for a while."""
        self._updates_left = _MOST_UNASKED_UPDATES
        return self.revision

    def note(self, depsgraph: Any, is_frame_change: bool) -> None:
        """Logs the data blocks of one depsgraph update, and drops their cached fingerprints."""
        if self.is_paused or not (self._updates_left or self.is_needed):
            return
        self.revision += 1
        self.last_edit = self.last_edit if is_frame_change else self.revision
        blocks = _updated_blocks(depsgraph)
        self.fingerprints.forget(blocks)
        # Even selecting something updates the scene, which a driver may read.
        played = blocks if is_frame_change else blocks & {depsgraph.scene.session_uid}
        self._played |= dict.fromkeys(played, self.revision)
        self._edited |= dict.fromkeys(blocks - played, self.revision)
        self._updates_left = max(self._updates_left - 1, 0)
        if not (self._updates_left or self.is_needed):
            self.reset()

    def since(self, revision: int) -> Changes:
        """Returns what has changed after this revision. That is complete only while it `is_needed`."""
        if revision == self.revision:
            return Changes(set(), set())
        return Changes(*({block for block, at in log.items() if at > revision} for log in (self._edited, self._played)))


def _updated_blocks(depsgraph: Any) -> set[int]:
    """Returns the `session_uid` of each data block that has been edited. Selecting an object is no edit."""
    return {
        update.id.original.session_uid
        for update in depsgraph.updates
        if update.id
        and (not isinstance(update.id, Object) or update.is_updated_transform or update.is_updated_geometry)
    }
