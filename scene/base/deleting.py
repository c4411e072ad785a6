"""Deletes thousands of objects in a time that is proportional to their number.

For each block that it frees, Blender searches the changes that the interface has yet to hear of. In the background
nothing ever reads them, and each new body adds several. The search can be left out for what no editor has shown.
"""

from collections.abc import Collection, Sequence
from typing import Any

import bpy
from bpy.types import Object

# Session numbers of objects that were made in the background. Opening a file gives its objects new ones.
_never_shown: set[int] = set()


def note_made(obj: Object) -> None:
    """Notes a new object, so that it can be deleted quickly if Blender runs in the background."""
    if bpy.app.background:
        _never_shown.add(obj.session_uid)


def delete_objects(objects: Sequence[Any], actions: Collection[Any]) -> None:
    """Deletes the objects, and those of the actions that nothing else uses."""
    fresh, pinned = {obj for obj in objects if obj.session_uid in _never_shown}, _pinned_in_editors()
    _never_shown.difference_update(obj.session_uid for obj in fresh)
    unlinked = _unlink(fresh - pinned)
    # An action that is newer than its object was not in the file either.
    played = ((obj, obj.animation_data.action) for obj in unlinked if obj.animation_data)
    unseen = {action for obj, action in played if action in actions and action.session_uid > obj.session_uid} - pinned
    others = [obj for obj in objects if obj not in unlinked]
    for obj in unlinked:
        bpy.data.objects.remove(obj, do_unlink=False, do_ui_user=False)
    if others:
        bpy.data.batch_remove(others)
    unused = {action for action in actions if not action.users}
    if known := unused - unseen:
        bpy.data.batch_remove(known)
    for action in unused - known:
        bpy.data.actions.remove(action, do_unlink=False, do_ui_user=False)


def _unlink(objects: set[Any]) -> set[Any]:
    """Takes objects out of their collections, and returns those that nothing refers to any more."""
    if not objects:
        return objects
    for collection in (*bpy.data.collections, *(scene.collection for scene in bpy.data.scenes)):
        if not (collection.library or collection.override_library):
            for obj in [obj for obj in collection.objects if obj in objects]:
                collection.objects.unlink(obj)
    for scene in bpy.data.scenes:
        for layer in scene.view_layers:
            layer.update()
    return {obj for obj, users in bpy.data.user_map(subset=objects).items() if not (users or obj.users)}


def _pinned_in_editors() -> set[Any]:
    """Returns the data blocks that editors point to. A script can set those even in the background."""
    spaces = (space for screen in bpy.data.screens for area in screen.areas for space in area.spaces)
    return {getattr(space, name, None) for space in spaces for name in ("camera", "lock_object", "pin_id", "action")}
