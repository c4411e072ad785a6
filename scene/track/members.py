"""What belongs to a body's track: finding it, marking it, and deleting it."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from typing import Any

import bpy
from bpy.types import Object, Scene, ViewLayer

from ..animation.own_modifiers import MADE_FOR
from ..animation.timeline import Timeline
from ..base.language import say
from ..base.messages import RefusalError
from ..emit.emission import original_among
from ..emit.emit import set_until_undone
from ..outputs.collider_effects import has_collider_effects, renew_collider_effects
from ..probe.conflicts import check_editable
from ..properties.settings import settings_of

# Custom properties of the plates and their collection. They point to the ball, so a duplicate of that has no track.
_BALL, _GIVEN_NAME = "carom_track_of", "carom_given_name"
#: The custom property that holds the place of a plate's note in the tune, from 1. The rail at the start has 0.
NUMBER = "carom_number"
# A custom property of the collection: the artist's Direction and Speed, and then those that the track put there.
_LAUNCHES = "carom_launches"
#: The value of `MADE_FOR` on the mesh and the material of the plain plates.
PLAIN_PLATE = "Plate"


def collection_of(ball: Object) -> Any:
    """Returns the collection of a body's track, or None."""
    holders = [c for c in bpy.data.collections if c.get(_BALL) == ball and not (c.library or c.override_library)]
    return original_among(holders, holders[0].get(_GIVEN_NAME)) if holders else None


def ball_of(plate: Object) -> Any:
    """Returns the body that an object was made a plate for, or None."""
    return plate.get(_BALL)


def mark(block: Any, ball: Object) -> None:
    """Notes on a plate or a collection whose it is, and its name, which tells it from its duplicates."""
    block[_BALL], block[_GIVEN_NAME] = ball, block.name


class BuiltTrack:
    """A body's plates as they are when this is made. A duplicate, or one in another collection, is the artist's."""

    def __init__(self, ball: Object) -> None:
        self._ball, self._settings = ball, settings_of(ball)
        self.collection: Any = collection_of(ball)
        holders: dict[str, list[Object]] = {}
        for obj in bpy.data.objects:
            if (
                ball_of(obj) == ball
                and obj.get(NUMBER) is not None
                and not obj.library
                and obj != self._settings.track_plate
            ):
                holders.setdefault(obj.get(_GIVEN_NAME, ""), []).append(obj)
        inside = set(self.collection.objects) if self.collection else set()
        originals = (original_among(alike, name) for name, alike in holders.items())
        # A plate that was deleted is in no collection, and lives on since the ball remembers it.
        members = [obj for obj in originals if obj and (obj in inside or not obj.users_collection)]
        # A shot that has been kept goes on playing, so the plates that it has passed are scenery from then on.
        struck = {event.other for event in self._settings.last_bake.kept_events()}
        members = [obj for obj in members if obj.name not in struck and (obj[NUMBER] or struck.isdisjoint(holders))]
        self.plates: list[Any] = sorted(members, key=lambda obj: obj[NUMBER])
        self.present = [obj for obj in self.plates if obj in inside]

    def replaced_from(self, note: int) -> list[Any]:
        """Returns the plates that a build from the note of this number replaces, and refuses if one is being edited."""
        plates = [obj for obj in self.plates if obj[NUMBER] >= note or note == 1]
        for obj in (obj for obj in plates if obj.mode != "OBJECT"):
            raise RefusalError(
                say(
                    '"{plate}" is being edited, and is part of the track of "{name}". Go to Object Mode',
                    plate=obj.name,
                    name=self._ball.name,
                )
            )
        return plates

    def give_back_launch(self, undo: ExitStack) -> None:
        """Puts back the artist's Direction and Speed if the track had changed them, and they are as it left them."""
        launches = list(self.collection.get(_LAUNCHES, ())) if self.collection else []
        if launches[4:] == self._launch():
            set_until_undone(self._settings, {"direction": launches[:3], "speed": launches[3]}, undo)

    def set_launch(self, launch: tuple[Sequence[float], float] | None) -> None:
        """Sets Direction and Speed, and notes the artist's own. With None it leaves them, and drops that note."""
        self.collection.pop(_LAUNCHES, None)
        if launch:
            own, (direction, self._settings.speed) = self._launch(), launch
            if any(direction):
                self._settings.direction = direction
            self.collection[_LAUNCHES] = [*own, *self._launch()]

    def _launch(self) -> list[float]:
        return [*self._settings.direction, self._settings.speed]

    def ensure_collection(self, scene: Scene) -> Any:
        """Returns the track's collection, and makes or links it if need be."""
        if self.collection is None:
            self.collection = bpy.data.collections.new(f"{self._ball.name} Track")
            mark(self.collection, self._ball)
        if self.collection not in scene.collection.children_recursive:
            scene.collection.children.link(self.collection)
        return self.collection

    def remove(self, scene: Scene, view_layer: ViewLayer) -> int:
        """Deletes the track, and returns how many plates it had. A collection with anything of the artist's stays."""
        if not (self.plates or self.collection):
            raise RefusalError(say('"{name}" has no track. Make the ball of one active', name=self._ball.name))
        check_editable(self._ball)
        plates = self.replaced_from(1)
        self.give_back_launch(ExitStack())
        self._settings.remember([entry for entry in self._settings.remembered() if entry[1] not in plates])
        delete_plates(plates)
        if has_collider_effects(scene):
            with closing(Timeline(scene, view_layer)) as timeline:
                renew_collider_effects(timeline)
        if (collection := self.collection) and not (collection.objects or collection.children):
            bpy.data.collections.remove(collection)
        elif collection:
            for name in (_BALL, _GIVEN_NAME, _LAUNCHES):
                collection.pop(name, None)
        return len(self.present)


def delete_plates(plates: Sequence[Any]) -> None:
    """Deletes plates, with the plain mesh if no others use it. What the artist has parented to one stays in place."""
    going = set(plates)
    for child in [obj for obj in bpy.data.objects if obj.parent in going and not obj.library]:
        shown, child.parent = child.matrix_world.copy(), None
        child.matrix_world = shown
    meshes = {obj.data for obj in plates if obj.data and obj.data.get(MADE_FOR) == PLAIN_PLATE}
    materials = {each for mesh in meshes for each in mesh.materials if each and each.get(MADE_FOR) == PLAIN_PLATE}
    actions = {obj.animation_data.action for obj in plates if obj.animation_data} - {None}
    for blocks in (going, meshes, materials, actions):
        if unused := [block for block in blocks if blocks is going or not block.users]:
            bpy.data.batch_remove(unused)
