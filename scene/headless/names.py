"""Finds scenes, bodies and colliders by the names that a user typed. A name is never a pattern or a list."""

import difflib
from collections.abc import Iterable, Sequence
from typing import Any

import bpy
from bpy.types import Object, Scene, ViewLayer

from ..base.language import say
from ..base.messages import RefusalError, quoted
from ..probe.selection import Selection
from ..properties.settings import settings_of


def scene_named(name: str) -> Scene:
    scene: Scene = _find(say("scene"), [name], bpy.data.scenes, say("the file"))[0]
    return scene


def view_layer_named(name: str, scene: Scene) -> ViewLayer:
    layer: ViewLayer = _find(
        say("view layer"), [name], scene.view_layers, say('the scene "{scene}"', scene=scene.name)
    )[0]
    return layer


def bodies_named(names: Sequence[str], collections: Sequence[str], scene: Scene) -> list[Object]:
    """Returns the named objects, and the scene's bodies in the named collections."""
    bodies, present = _objects_named(names, scene), set(scene.objects)
    for collection in _find(say("collection"), collections, bpy.data.collections, say("the file")):
        inside = [obj for obj in collection.all_objects if obj in present and settings_of(obj).enabled]
        if not inside:
            raise RefusalError(
                say(
                    'The collection "{collection}" holds no body of the scene "{scene}". '
                    "Tick Body on the objects to move, or name another collection",
                    collection=collection.name,
                    scene=scene.name,
                )
            )
        bodies += inside
    return bodies


def colliders_named(names: Sequence[str], collections: Sequence[str], scene: Scene) -> list[Object]:
    """Returns the named objects, and all in the named collections that can be collided with."""
    colliders = _objects_named(names, scene)
    for collection in _find(say("collection"), collections, bpy.data.collections, say("the file")):
        inside = Selection(scene.view_layers[0], list(collection.all_objects), None).selected_colliders
        if not inside:
            raise RefusalError(
                say(
                    'The collection "{collection}" holds nothing to collide with. Name one with meshes in it',
                    collection=collection.name,
                )
            )
        colliders += inside
    return colliders


def _objects_named(names: Sequence[str], scene: Scene) -> list[Object]:
    return _find(say("object"), names, scene.objects, say('the scene "{scene}"', scene=scene.name))


def _find(kind: str, names: Sequence[str], items: Iterable[Any], place: str) -> list[Any]:
    """Returns the items with these names. Refuses an unknown name, and suggests a similar one."""
    # A linked item may share its name with a local one, which wins. Its full name is "Name [library.blend]".
    known = {item.name: item for item in items} | {getattr(item, "name_full", item.name): item for item in items}
    for name in names:
        if name not in known:
            similar = difflib.get_close_matches(name, known)
            remedy = (
                say("Did you mean {names}?", names=quoted(similar[:1]))
                if similar
                else say("It has {names}", names=quoted(sorted(known)) or say("none"))
            )
            raise RefusalError(
                say(
                    'There is no {kind} "{name}" in {place}. {remedy}', kind=kind, name=name, place=place, remedy=remedy
                )
            )
    return [known[name] for name in names]
