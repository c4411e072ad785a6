"""What has been read of the colliders. The preview keeps it from one reading to the next."""

from collections.abc import Hashable, Sequence
from typing import Any

from bpy.types import Object

from ...physics import Surface, World
from ..probe.animation_probe import Scripted
from .moving_colliders import ColliderTrack

#: An object's session number, which outlives the object, and then all else that the value depends on.
Key = tuple[Any, ...]


class ColliderCache:
    def __init__(self) -> None:
        self.surfaces: dict[Key, list[Surface]] = {}
        self.tracks: dict[Key, ColliderTrack] = {}
        #: What frame handlers change, after the handlers and the frames that it holds for.
        self.scripted: tuple[object, dict[int, Scripted]] = None, {}
        # The surfaces are kept so that their ids stay theirs.
        self._worlds: dict[Key, tuple[World, Sequence[Surface]]] = {}
        self._used: set[Key] = set()

    def key(self, obj: Object, *conditions: Hashable) -> Key:
        key = (obj.session_uid, obj.name, *conditions)
        self._used.add(key)
        return key

    def world(self, surfaces: Sequence[Surface]) -> World:
        key = (None, *map(id, surfaces))
        self._used.add(key)
        if key not in self._worlds:
            self._worlds[key] = World(surfaces), surfaces
        return self._worlds[key][0]

    def forget(self, objects: set[int]) -> None:
        """Takes their session numbers."""
        for store in (self.surfaces, self.tracks):
            for key in [key for key in store if key[0] in objects]:
                del store[key]

    def prune(self) -> None:
        """Drops all that has not been asked for since last time."""
        for store in (self.surfaces, self.tracks, self._worlds):
            for key in store.keys() - self._used:
                del store[key]
        self._used = set()
