"""Decides which body owns a bake's markers, sounds, points and path.

Each bake's outputs are known by a random token in the body's record. A duplicate of a body has a copy of that record,
but must not remove or replace the outputs of its original.
"""

import uuid
from collections import Counter
from functools import cache
from typing import Any

import bpy
from bpy.types import Object, Scene

from ..properties.record import Made
from ..properties.settings import settings_of
from .registry import read_ledger

#: A body's "traces" are its points object and its path object. Here are their fields in the record, and their types.
TRACES = {"points_object": "MESH", "path_object": "CURVES"}
# An object's session number means something only within one run of Blender.
_RUN = uuid.uuid4().hex


def _identity(obj: Object) -> str:
    return f"{_RUN} {obj.session_uid}"


def claim(obj: Object, made: Made, scene: Scene) -> None:
    """Gives `made` a new token, and notes this body and scene as its owner."""
    made.token, made.owner, made.identity, made.scene = uuid.uuid4().hex, obj.name, _identity(obj), scene.name


def holders_in(scene: Scene) -> dict[str, list[Object]]:
    """Returns the bodies that hold each token. Duplicates hold the same one."""
    holders: dict[str, list[Object]] = {}
    for obj in scene.objects:
        if obj.is_property_set("carom") and settings_of(obj).last_bake.outputs_json:
            holders.setdefault(settings_of(obj).last_bake.made().token, []).append(obj)
    return holders


class Claims:
    """Finds the owners and the scenes of outputs. It caches what it reads, so make a new one for each operation."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._objects = cache(lambda scene: set(scene.objects))
        self._holders = cache(holders_in)
        self._ledgers = cache(read_ledger)

    def scene_of(self, obj: Object, made: Made) -> Scene:
        """Returns the scene that a body's outputs are in. A full copy of a scene has its own."""
        scene = bpy.data.scenes.get(made.scene)
        return scene if scene and not scene.library and obj in self._objects(scene) else self._scene

    def scenes_of(self, obj: Object, made: Made) -> set[Scene]:
        """Returns all scenes that hold a body's outputs.

        A linked copy of a scene has the same body, and copies of its markers and strips.
        """
        listing = (scene for scene in bpy.data.scenes if not scene.library and made.token in self._ledgers(scene))
        return {self.scene_of(obj, made), *(scene for scene in listing if obj in self._objects(scene))}

    def settle(self, obj: Object) -> None:
        """Makes all holders of this body's token give it up, except the owner.

        If the owner cannot be told, this body gives it up. Its record also drops points or a path that are outside the
        scene, linked, or of the wrong type.
        """
        made = settings_of(obj).last_bake.made()
        scene = self.scene_of(obj, made)
        holders = self._holders(scene).get(made.token, [obj]) if made.token else [obj]
        owner = next((holder for holder in holders if _identity(holder) == made.identity), None)
        owner = owner or next((holder for holder in holders if holder.name == made.owner or len(holders) == 1), None)
        uses = Counter(trace for holder in holders for trace in _traces(holder))
        shared = {trace for trace, count in uses.items() if count > 1}
        for holder in holders if owner else [obj]:
            if holder != owner and not holder.library:
                _give_up(holder, shared, scene)
        record = settings_of(obj).last_bake
        for name, kind in TRACES.items():
            trace: Any = getattr(record, name)
            is_elsewhere = trace and trace not in self._objects(scene) and trace.users_collection
            if trace and (is_elsewhere or trace.library or trace.type != kind):
                setattr(record, name, None)


def _give_up(obj: Object, shared: set[Object], scene: Scene) -> None:
    """Takes the original's outputs off a duplicate's record.

    Points and a path that were duplicated or appended along with it stay its own.
    """
    record = settings_of(obj).last_bake
    for name in TRACES:
        if getattr(record, name) in shared:
            setattr(record, name, None)
    kept = record.made().on_the_body()
    if _traces(obj):
        claim(obj, kept, scene)
    record.keep_made(kept)


def _traces(obj: Object) -> set[Object]:
    return {getattr(settings_of(obj).last_bake, name) for name in TRACES} - {None}
