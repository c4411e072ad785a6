"""Blender does not evaluate hidden objects, and says nothing: it answers with stale data."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

import bpy
from bpy.types import Object, Scene, ViewLayer


@contextmanager
def revealed(scene: Scene, view_layer: ViewLayer, objects: Iterable[Object]) -> Iterator[None]:
    """Shows the objects for a moment, however they are hidden, and leaves all as it was."""
    hidden = [obj for obj in objects if not obj.visible_get(view_layer=view_layer)]
    with ExitStack() as undo:
        if hidden:
            holder = bpy.data.collections.new("Carom hidden colliders")
            undo.callback(bpy.data.collections.remove, holder)
            for obj in hidden:
                holder.objects.link(obj)
                if obj.hide_viewport:
                    obj.hide_viewport = False
                    undo.callback(setattr, obj, "hide_viewport", True)
            scene.collection.children.link(holder)
            view_layer.update()
            for obj in hidden:
                if obj.hide_get(view_layer=view_layer):
                    obj.hide_set(False, view_layer=view_layer)
                    undo.callback(partial(obj.hide_set, True, view_layer=view_layer))
        yield
