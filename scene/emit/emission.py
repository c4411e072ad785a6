"""What belongs to a source's emission: finding it, selecting it, and deleting it."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from typing import Any

import bpy
from bpy.types import Collection, Object, Scene, ViewLayer

from ..animation.actions import read_note
from ..animation.own_animation import OwnAnimation
from ..animation.own_modifiers import MADE_FOR, drop_unused
from ..animation.timeline import Timeline
from ..base.deleting import delete_objects
from ..base.language import say
from ..base.messages import RefusalError, quoted
from ..base.visibility import set_hidden
from ..colouring.materials import drop_added_slots
from ..inputs.rigid_bodies import take_back_rigid
from ..outputs.collider_effects import has_collider_effects, renew_collider_effects
from ..outputs.ownership import TRACES
from ..outputs.writer import OutputWriter
from ..probe.selection import INSTANCER
from ..properties.record import FORMAT_VERSION
from ..properties.settings import settings_of

#: The value of `MADE_FOR` on the object that the instances show.
SHAPE = "Shape"
# Custom properties of the collection, with the meanings that they have in `EmissionRecord`.
_SOURCE = "carom_source"
_GIVEN_NAME = "carom_given_name"


def source_of(obj: Object) -> Any:
    """Returns the source that emitted this object, or that emitted its original if it is a duplicate, or None."""
    return settings_of(obj).emitted_by() if obj.is_property_set("carom") else None


def source_for(obj: Object) -> Object:
    """Returns what emitted the object, or that object itself if it is a source or was not emitted."""
    return obj if settings_of(obj).emission.has_emitted else source_of(obj) or obj


def mark(obj: Object, source: Object) -> None:
    """Notes on an object which source emitted it, and the name that it was given."""
    record = settings_of(obj).emission
    record.format_version, record.source, record.given_name = FORMAT_VERSION, source, obj.name


def unmark(obj: Object) -> None:
    settings_of(obj).emission.source = None
    settings_of(obj).property_unset("emission")


def original_among(holders: Sequence[Any], given_name: str) -> Any:
    """Returns the original among objects or collections with the same mark.

    If it cannot be told from its duplicates, it returns None, and all are the user's.
    """
    return next((holder for holder in holders if holder.name == given_name or len(holders) == 1), None)


def _is_taken_out(obj: Any, inside: set[Object]) -> bool:
    """Whether the artist has made a body their own, by locking it or moving it to another collection.

    `inside` are the objects of the emission's collection.
    """
    if MADE_FOR in obj:
        return False
    return bool(settings_of(obj).locked or (obj not in inside and obj.users_collection))


def _has_own_shape_keys(obj: Any) -> bool:
    """Whether the object has animated shape keys, on a mesh that it no longer shares."""
    keys = getattr(obj.data, "shape_keys", None)
    return bool(keys and keys.animation_data and obj.data.users == 1)


def collection_of(source: Object) -> Any:
    """Returns the collection of a source's emission, or None."""
    holders = [c for c in bpy.data.collections if c.get(_SOURCE) == source and not (c.library or c.override_library)]
    return original_among(holders, holders[0].get(_GIVEN_NAME)) if holders else None


def new_collection(name: str, source: Object) -> Collection:
    """Returns a new collection that is marked as that of the source's emission. It is in no scene yet."""
    collection = bpy.data.collections.new(name)
    collection[_SOURCE], collection[_GIVEN_NAME] = source, collection.name
    return collection


class Emission:
    """The objects that a source has emitted, as they are when this is made.

    Its `members` are the `bodies`, or else the `instancer` and the shape that it shows.
    """

    def __init__(self, source: Object) -> None:
        self.source, self.collection = source, collection_of(source)
        self._holders: dict[str, list[Object]] = {}
        for obj in bpy.data.objects:
            if source_of(obj) == source and not obj.library:
                self._holders.setdefault(settings_of(obj).emission.given_name, []).append(obj)
        originals = (original_among(holders, name) for name, holders in self._holders.items())
        inside = set(self.collection.objects) if self.collection else set()
        self.members: list[Any] = [obj for obj in originals if obj and not _is_taken_out(obj, inside)]
        self.bodies = [obj for obj in self.members if MADE_FOR not in obj]
        self.instancer = next((obj for obj in self.members if obj.get(MADE_FOR) == INSTANCER), None)

    def check_exists(self) -> None:
        if not (self.members or self.collection):
            raise RefusalError(
                say('"{source}" has emitted nothing. Make a source active, or Emit first', source=self.source.name)
            )

    def spare_keyed(self) -> list[str]:
        """Leaves the bodies that have keys of the artist's out of it, and returns warnings that name them."""
        readable = (obj for obj in self.bodies if settings_of(obj).last_bake.is_readable())
        if not (keyed := {obj for obj in readable if OwnAnimation(obj).has_own_keys() or _has_own_shape_keys(obj)}):
            return []
        self.members, self.bodies = (
            [obj for obj in group if obj not in keyed] for group in (self.members, self.bodies)
        )
        names = quoted(sorted(obj.name for obj in keyed))
        return [
            say(
                "Your keys on {names} are kept, so that is no longer part of the emission. "
                "Delete it if it is not needed",
                names=names,
            )
        ]

    def check_can_go(self) -> None:
        """Refuses if the emission cannot be deleted: a newer Carom made it, or a part of it is being edited."""
        if settings_of(self.source).emission.format_version > FORMAT_VERSION:
            raise RefusalError(
                say('The emission of "{source}" was made by a newer Carom. Update the add-on', source=self.source.name)
            )
        for obj in self.members:
            settings_of(obj).last_bake.check_readable()
            for edited in (part for part in (obj, *_traces(obj)) if part.mode != "OBJECT"):
                raise RefusalError(
                    say(
                        '"{edited}" is being edited, and is part of the emission of "{source}". Go to Object Mode',
                        edited=edited.name,
                        source=self.source.name,
                    )
                )

    def set_aside(self, undo: ExitStack) -> None:
        """Takes the bodies out of the scene, where they would double the work of making the next ones.

        `undo` puts them back. It does nothing if that would lose anything.
        """
        objects = list(self.collection.objects) if self.collection else []
        layers = [layer for scene in bpy.data.scenes for layer in scene.view_layers]
        # Selection and hiding would not come back, and outputs are found through the scene.
        states = (o.select_get(view_layer=layer) or o.hide_get(view_layer=layer) for layer in layers for o in objects)
        if (
            not objects
            or not set(objects) <= set(self.bodies)
            or any(states)
            or any(map(_has_lasting_outputs, objects))
        ):
            return
        for layer in layers:
            undo.callback(layer.update)
        for obj in objects:
            self.collection.objects.unlink(obj)
        for obj in reversed(objects):
            undo.callback(self.collection.objects.link, obj)

    def free_names(self, undo: ExitStack) -> None:
        """Renames the bodies and their data, so that the next emission can take the names. `undo` restores them."""
        traces = [trace for obj in self.bodies for trace in _traces(obj)]
        actions = (action for obj in self.bodies for action in _baked_action(obj))
        trace_data = (trace.data for trace in traces if MADE_FOR in trace.data)
        for block in dict.fromkeys([*self.bodies, *traces, *trace_data, *actions]):
            undo.callback(setattr, block, "name", block.name)
            block.name = f"~{block.name}"

    def delete_members(self, scene: Scene, view_layer: ViewLayer, but: Object | None = None) -> None:
        """Deletes the members and their outputs, except `but`. Duplicates and bodies taken out are only unmarked."""
        members = set(self.members)
        kept = {obj for holders in self._holders.values() for obj in holders if obj not in members}
        if any(obj.get(MADE_FOR) == INSTANCER for obj in kept):
            # A duplicate of the instances still needs their shape.
            kept.update(obj for obj in members if obj.get(MADE_FOR) == SHAPE)
        for obj in kept:
            unmark(obj)
        take_back_outputs(self.bodies, scene, view_layer)
        delete([obj for obj in self.members if obj != but and obj not in kept])
        if has_collider_effects(scene):
            with closing(Timeline(scene, view_layer)) as timeline:
                renew_collider_effects(timeline)

    def remove(self, scene: Scene, view_layer: ViewLayer) -> list[str]:
        """Deletes the emission, and returns warnings. A collection that holds anything of the user's stays."""
        self.check_exists()
        warnings = self.spare_keyed()
        self.check_can_go()
        self.delete_members(scene, view_layer)
        if (collection := self.collection) and not (collection.objects or collection.children):
            bpy.data.collections.remove(collection)
        elif collection:
            del collection[_SOURCE]
            collection.pop(_GIVEN_NAME, None)
        settings_of(self.source).emission.has_emitted = settings_of(self.source).colouring.is_for_emission = False
        return warnings

    def select(self, view_layer: ViewLayer) -> int:
        """Selects the emission's objects, and returns their number.

        Blender selects nothing hidden, so those that keys hide are shown until the frame changes.
        """
        self.check_exists()
        if self.collection:
            self.collection.hide_viewport = self.collection.hide_select = False
            for layer in _layers(view_layer.layer_collection):
                if layer.collection == self.collection:
                    layer.exclude = layer.hide_viewport = False
        view_layer.update()
        present = set(view_layer.objects)
        objects = [obj for obj in self.members if obj in present]
        set_hidden("hide_viewport", dict.fromkeys(objects, False))
        for obj in [obj for obj in objects if obj.hide_get(view_layer=view_layer)]:
            obj.hide_set(False, view_layer=view_layer)
        view_layer.update()
        if not (objects := [obj for obj in objects if obj.visible_get(view_layer=view_layer)]):
            raise RefusalError(
                say(
                    'The emission of "{source}" has no object that this view layer can show. Emit again',
                    source=self.source.name,
                )
            )
        select_only(objects, view_layer)
        return len(objects)


def select_only(objects: Sequence[Object], view_layer: Any) -> None:
    """Selects these objects and no others, and makes the first active."""
    for obj in list(view_layer.objects.selected):
        obj.select_set(False, view_layer=view_layer)
    for obj in objects:
        obj.select_set(True, view_layer=view_layer)
    view_layer.objects.active = objects[0]


def _layers(layer: Any) -> Iterator[Any]:
    """Yields a layer collection and all below it."""
    yield layer
    for child in layer.children:
        yield from _layers(child)


def _traces(obj: Object) -> list[Any]:
    """Returns the body's points and path objects, unless they are linked."""
    return [trace for name in TRACES if (trace := getattr(settings_of(obj).last_bake, name)) and not trace.library]


def _baked_action(obj: Any) -> list[Any]:
    """Returns a list with the action that holds the body's bake.

    It is empty if the user has put another in its place.
    """
    return [obj.animation_data.action] if read_note(obj) and not obj.animation_data.action.library else []


def _has_lasting_outputs(obj: Object) -> bool:
    """Whether the body's bake made anything that would outlast the object."""
    record = settings_of(obj).last_bake
    made = record.made()
    return bool(made.markers or made.strips or made.has_tones or _traces(obj) or record.made_rigid_body)


def take_back_outputs(bodies: Sequence[Object], scene: Scene, view_layer: ViewLayer) -> None:
    """Removes the outputs and rigid bodies of bodies that are about to be deleted."""
    if with_outputs := [obj for obj in bodies if _has_lasting_outputs(obj)]:
        with closing(Timeline(scene, view_layer)) as timeline:
            OutputWriter(timeline).remove(with_outputs)
            for obj in with_outputs:
                take_back_rigid(obj, timeline)


def delete(objects: Sequence[Any]) -> None:
    """Deletes the objects, with their baked actions and the data that Carom made for them."""
    if not objects:
        return
    actions = {action for obj in objects for action in _baked_action(obj)}
    meshes = {obj.data for obj in objects if obj.get(MADE_FOR) == INSTANCER}
    delete_objects(objects, actions)
    for mesh in [mesh for mesh in meshes if not mesh.users]:
        bpy.data.meshes.remove(mesh)
    drop_unused()
    drop_added_slots()
