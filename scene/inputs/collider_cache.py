"""What has been read of the colliders and the fields. The preview keeps it from one reading to the next."""

from collections.abc import Hashable, Sequence
from typing import Any

from bpy.types import ID

from ...physics import Surface, World
from ...physics.core.vectors import ZERO, Vec
from ...physics.fields.scene_forces import SceneForces
from ...physics.geometry.extrusion import extruded
from ..probe.animation_probe import Scripted
from .moving_colliders import ColliderTrack

#: The `session_uid`s of some objects, which outlive them, and then all else that the value depends on.
Key = tuple[Any, ...]


class ColliderCache:
    """The colliders' surfaces and sampled motion, and the worlds that were built from them."""

    def __init__(self) -> None:
        self.surfaces: dict[Key, list[Surface]] = {}
        self.tracks: dict[Key, ColliderTrack] = {}
        #: The fields and the gravity. Their keys begin with the scene, so `forget` that to drop them.
        self.forces: dict[Key, SceneForces] = {}
        #: A key made of the handlers, the frames and the colliders, and what those frame handlers change.
        self.scripted: tuple[object, dict[int, Scripted]] = None, {}
        # The surfaces are kept so that their ids stay theirs.
        self._worlds: dict[Key, tuple[World, Sequence[Surface]]] = {}
        self._used: set[Key] = set()

    def key(self, objects: Sequence[ID], *conditions: Hashable) -> Key:
        """Returns the key for some objects under these conditions, and marks it as used, so that `prune` keeps it."""
        key = (tuple(obj.session_uid for obj in objects), *(obj.name for obj in objects), *conditions)
        self._used.add(key)
        return key

    def world(self, surfaces: Sequence[Surface], segment: Vec = ZERO) -> World:
        """Returns the world of exactly these surfaces, extruded for a capsule. It is built only the first time."""
        key = (segment, *map(id, surfaces))
        self._used.add(key)
        if key not in self._worlds:
            self._worlds[key] = (
                World(extruded(surfaces, segment)),
                surfaces,
            )
        return self._worlds[key][0]

    def forget(self, objects: set[int]) -> None:
        """Drops the surfaces and the motion of some objects, given by `session_uid`."""
        for store in (self.surfaces, self.tracks, self.forces):
            for key in [key for key in store if not objects.isdisjoint(key[0])]:
                del store[key]

    def prune(self) -> None:
        """Drops all that has not been asked for since the last call."""
        for store in (self.surfaces, self.tracks, self.forces, self._worlds):
            for key in store.keys() - self._used:
                del store[key]
        self._used = set()
