"""Auto Bake: bakes again when an edit ends, if that is quick.

Blender tells no script when a drag of a slider ends. But it hands mouse moves to keymaps only while nothing is being
dragged or typed. So a keymap item for mouse moves starts the bake.
"""

import time
from contextlib import closing
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Object

from ..scene.animation.own_animation import OwnAnimation
from ..scene.animation.timeline import shown_frame
from ..scene.baking.bake import bake
from ..scene.base.language import caption
from ..scene.base.messages import RefusalError
from ..scene.probe.conflicts import is_linked
from ..scene.probe.selection import Selection
from ..scene.properties.collider_settings import sound_values, surface_values
from ..scene.properties.settings import settings_of
from ..scene.staleness.bake_inputs import Inputs, own_values
from .common import CaromOperator, Result, redraw
from .job import is_free_to_work
from .tracking import Tracking, running_tracker

# In seconds: a bake that takes longer is given up, since the interface waits for it.
_QUICK = 1.0
# In a scene with more baked bodies, only the selected ones are looked at. Each look takes about a millisecond.
_MOST_BODIES = 64
# An edit that is ended by a key or a click may be followed by no move of the mouse.
_EVENTS: list[Any] = [
    ("MOUSEMOVE", "ANY"),
    *((key, "RELEASE") for key in ("RET", "NUMPAD_ENTER", "SPACE", "DEL", "LEFTMOUSE")),
]


class AutoBake:
    """The state of Auto Bake, which belongs to no file."""

    is_on = False
    #: The refusal of the last try, or "".
    refusal = ""
    #: The bodies whose bake was too slow, by `session_uid`. They wait for one by hand, so that no edit stalls again.
    slow: set[int] = set()
    #: For each body that it has left out of date, by `session_uid`: a few words on why.
    waiting: dict[int, str] = {}
    # What `_latest_edit` gave at the last look. It is None after an undo or a load, which are no edits.
    _seen: object = None
    _keys: list[tuple[Any, Any]] = []


def switch_auto_bake(is_on: bool) -> None:
    """Adds or removes the keymap items and the handlers. While Auto Bake is off, none is there."""
    if is_on == AutoBake.is_on:
        return
    AutoBake.is_on, AutoBake._seen = is_on, -1
    AutoBake.refusal, AutoBake.slow, AutoBake.waiting = "", set(), {}
    handlers, manager = bpy.app.handlers, bpy.context.window_manager
    for each in (handlers.undo_post, handlers.redo_post, handlers.load_post):
        (each.append if is_on else each.remove)(_skip_one_look)
    Tracking.tracker.need("auto_bake", is_on)
    if is_on and manager and (config := manager.keyconfigs.addon):
        keymap = config.keymaps.new(name="Window")
        AutoBake._keys = [(keymap, keymap.keymap_items.new(CAROM_OT_auto_bake.bl_idname, *event)) for event in _EVENTS]
    elif not is_on:
        for keymap, item in AutoBake._keys:
            keymap.keymap_items.remove(item)
        AutoBake._keys = []


def note_bake_by_hand(seconds: float) -> None:
    """Lets Auto Bake try the slow bodies again, once a bake has been quick."""
    AutoBake.refusal, AutoBake.waiting = "", {}
    AutoBake.slow = AutoBake.slow if seconds > _QUICK else set()


@persistent  # type: ignore[untyped-decorator]
def _skip_one_look(*_: Any) -> None:
    """Keeps an undone bake undone. Baking at once would make it impossible to undo the edit before it."""
    AutoBake._seen = None


def _latest_edit(context: Any) -> object:
    """Returns a value that changes with each edit. What a preset or a tool sets causes no depsgraph update."""
    obj, operator = context.active_object, context.active_operator
    settings = obj and (
        surface_values(obj) | sound_values(obj),
        obj.is_property_set("carom") and own_values(obj, context.scene),
    )
    return running_tracker().last_edit, settings, operator and operator.as_pointer()


def _outdated_bodies(context: Any) -> dict[Object, list[str]]:
    """Returns the baked bodies that no longer fit, each with the parts of its inputs that have changed."""
    layer = context.view_layer
    baked = [obj for obj in Selection(layer, [], None).bodies_in_view_layer if settings_of(obj).last_bake.exists()]
    if len(baked) > _MOST_BODIES:
        baked = [obj for obj in baked if obj.select_get(view_layer=layer)][:_MOST_BODIES]
    inputs = Inputs(context.scene, layer, running_tracker().fingerprints)
    usable = (obj for obj in baked if settings_of(obj).last_bake.is_readable() and not is_linked(obj))
    return {obj: changes for obj in usable if (changes := inputs.changes(obj))}


def _reason_to_wait(obj: Object, changes: list[str], scene: Any) -> str:
    """Returns why the body is left for a bake by hand, or "" if it can be baked now."""
    own = OwnAnimation(obj)
    if obj.session_uid in AutoBake.slow:
        return caption("Too slow for Auto Bake")
    if (channel := own.baked.get("location")) is None or own.is_retimed():
        return caption("You edited its keys: press Bake")
    if settings_of(obj).mode == "FOLLOW":
        return ""
    if any(channel.start + 1.0 <= frame <= channel.end for path in own.baked for frame in own.playing_frames(path)):
        return caption("You edited its keys: press Bake")
    # It may have been posed for a key, and not for a new start.
    return (
        caption("Bake to start here, or key it")
        if "body" in changes and shown_frame(scene) > channel.start + 1.0
        else ""
    )


class CAROM_OT_auto_bake(CaromOperator):
    """Bake the bodies that are out of date, if that is quick"""

    bl_idname = "carom.auto_bake"
    bl_label = "Auto Bake"
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        if not AutoBake.is_on or _latest_edit(context) == AutoBake._seen or context.mode != "OBJECT":
            return False
        is_busy = any(w.modal_operators or w.screen.is_animation_playing for w in context.window_manager.windows)
        return not is_busy and is_free_to_work()

    def execute(self, context: Any) -> Result:
        was_undone, AutoBake._seen = AutoBake._seen is None, _latest_edit(context)
        AutoBake.refusal, AutoBake.waiting, bodies = "", {}, []
        for obj, changes in _outdated_bodies(context).items():
            reason = (
                caption("Auto Bake waits for an edit") if was_undone else _reason_to_wait(obj, changes, context.scene)
            )
            AutoBake.waiting |= {obj.session_uid: reason} if reason else {}
            bodies += [] if reason else [obj]
        try:
            is_done = bool(bodies) and _bake_if_quick(bodies, context)
            for obj in () if is_done else bodies:
                AutoBake.slow.add(obj.session_uid)
                AutoBake.waiting[obj.session_uid] = _reason_to_wait(obj, [], context.scene)
        except RefusalError as refusal:
            is_done, AutoBake.refusal = False, str(refusal)
        context.view_layer.update()
        AutoBake._seen = _latest_edit(context)
        redraw({"UI"})
        return {"FINISHED", "PASS_THROUGH"} if is_done else {"PASS_THROUGH"}


def _bake_if_quick(bodies: list[Object], context: Any) -> bool:
    """Bakes the bodies against their own colliders. Returns False, with nothing changed, if that is too slow."""
    deadline, layer = time.perf_counter() + _QUICK, context.view_layer
    with closing(bake(context.scene, layer, Selection(layer, bodies, None), takes_in=True)) as work:
        return all(time.perf_counter() < deadline for _ in work)
