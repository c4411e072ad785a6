"""Plays a few keyed objects in a scene of their own, so that Blender evaluates nothing else for their matrices."""

from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, cast

import bpy
from bpy.types import Depsgraph, Object, Scene

from ..animation.own_modifiers import modifiers_read
from ..animation.timeline import set_frame
from ..probe.animation_probe import ancestors

#: Goes to a frame, and returns the dependency graph there.
Player = Callable[[float], Depsgraph]


def plays_anywhere(obj: Object) -> bool:
    """Whether only keys and plain parents place the object, so that its matrix is the same in any scene."""
    return all(map(_is_plain, (obj, *ancestors(obj))))


def _is_plain(obj: Any) -> bool:
    data = obj.animation_data
    if obj.constraints or obj.rigid_body or (data and (data.drivers or data.nla_tracks)):
        return False
    # Any more shape than a bare mesh would be worked out a second time.
    is_bare = obj.type in {"MESH", "EMPTY"} and obj.instance_type == "NONE" and not modifiers_read(obj)
    return is_bare and obj.mode == "OBJECT" and obj.parent_type == "OBJECT"


@contextmanager
def side_scene(objects: Collection[Object], like: Scene) -> Iterator[Player]:
    """Gives a player for objects of which `plays_anywhere` holds. Their own scene stays on its frame."""
    with ExitStack() as undo:
        scene = bpy.data.scenes.new("Carom sampling")
        undo.callback(bpy.data.scenes.remove, scene)
        scene.render.frame_map_old, scene.render.frame_map_new = like.render.frame_map_old, like.render.frame_map_new
        # Blender evaluates a hidden object only for the sake of another, so each comes in as an Empty's parent.
        children = [bpy.data.objects.new(scene.name, None) for _ in objects]
        undo.callback(bpy.data.batch_remove, children)
        for child, obj in zip(children, objects, strict=True):
            child.parent = obj
            scene.collection.objects.link(child)

        def play(frame: float) -> Depsgraph:
            set_frame(scene, frame)
            # Not by way of `update`, after which this graph would write its values back to the objects.
            return cast(Depsgraph, scene.view_layers[0].depsgraph)

        yield play
