"""Shows hidden objects while they are read. Blender does not evaluate them, and silently gives stale data."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene, ViewLayer

HIDING_PATHS = ("hide_viewport", "hide_render")


@contextmanager
def revealed(scene: Scene, view_layer: ViewLayer, objects: Iterable[Object]) -> Iterator[None]:
    """Shows the objects inside the block, however they are hidden, and then leaves all as it was."""
    hidden = [obj for obj in objects if not obj.visible_get(view_layer=view_layer)]
    with ExitStack() as undo:
        if hidden:
            holder = bpy.data.collections.new("Carom hidden colliders")
            undo.callback(bpy.data.collections.remove, holder)
            for obj in hidden:
                holder.objects.link(obj)
            disabled = [obj for obj in hidden if obj.hide_viewport]
            undo.callback(set_hidden, "hide_viewport", dict.fromkeys(disabled, True))
            set_hidden("hide_viewport", dict.fromkeys(disabled, False))
            scene.collection.children.link(holder)
            view_layer.update()
            for obj in hidden:
                if obj.hide_get(view_layer=view_layer):
                    obj.hide_set(False, view_layer=view_layer)
                    undo.callback(partial(obj.hide_set, True, view_layer=view_layer))
        yield


def set_hidden(path: str, flags: Mapping[Object, bool]) -> None:
    """Sets `hide_viewport` or `hide_render` on many objects.

    Blender walks over every object each time that one of these is set, so all are set at once.
    """
    changed = {obj: flag for obj, flag in flags.items() if getattr(obj, path) != flag}
    if not changed:
        return
    objects: Any = bpy.data.objects
    objects.foreach_set(path, np.array([changed.get(obj, getattr(obj, path)) for obj in objects]))
    for obj in changed:
        obj.update_tag()
    # One ordinary assignment makes Blender take notice.
    setattr(obj, path, changed[obj])
