"""`carom.aim`: aim with the mouse and the keys, and bake."""

import math
from typing import Any

from ...scene.base.language import phrase, say
from .. import live
from ..bake import Baking
from ..common import Result, undoable
from ..job import Job
from ..live import Live
from ..navigation import moves_the_view
from .steering import FINE, LEAST_SPEED, Steering, can_be_aimed, show_keys, site_of

_KEYS = (
    (("MOUSE_MOVE",), phrase("Point")),
    (("EVENT_LEFT_ARROW", "EVENT_RIGHT_ARROW", "EVENT_UP_ARROW", "EVENT_DOWN_ARROW"), phrase("Turn 1°")),
    (("MOUSE_MMB",), phrase("Wheel, + or -: Speed")),
    (("EVENT_SHIFT",), phrase("Fine")),
    (("MOUSE_LMB",), phrase("Keep Aim")),
    ((), phrase("Space or Enter: Bake")),
    ((), phrase("Esc: Cancel")),
)
# The degrees by which each key turns the launch left and up.
_TURNS = {"LEFT_ARROW": (1, 0), "RIGHT_ARROW": (-1, 0), "UP_ARROW": (0, 1), "DOWN_ARROW": (0, -1)}
# The steps by which each changes the speed. On many keyboards, + is on the key that Blender calls EQUAL.
_NOTCHES = {
    "WHEELUPMOUSE": 1,
    "NUMPAD_PLUS": 1,
    "PLUS": 1,
    "EQUAL": 1,
    "WHEELDOWNMOUSE": -1,
    "NUMPAD_MINUS": -1,
    "MINUS": -1,
}
# The factor by which one notch of the wheel changes the speed.
_SPEED_STEP = 1.1
# A throw gets this many times the least speed that would do. At the very least, rounding could leave it short.
_SPARE_SPEED = 1.01
# In pixels: the mouse must move so far before it aims again, so that a slight nudge does not undo what keys have set.
_DEAD_ZONE = 12
# In seconds: how long to wait for the preview at the start, to refuse at once what it refuses.
_FIRST_PREVIEW = 0.3


class CAROM_OT_aim(Baking):
    """Aim the active body with the mouse while watching its path, and bake it"""

    bl_idname = "carom.aim"
    bl_label = "Aim"
    bl_options = {"UNDO", "BLOCKING"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set(say("It needs the 3D viewport, and an active body on no joint that can be launched"))
        return bool(Job.running is None and context.area and context.area.type == "VIEW_3D" and can_be_aimed(context))

    def invoke(self, context: Any, event: Any) -> Result:
        manager = context.window_manager
        self._steering, self._was_live = Steering(context, _view_at(context.area, event)), manager.carom_preview
        self._resting_mouse: tuple[float, float] | None = event.mouse_x, event.mouse_y
        self._is_baking = self._has_navigated = False
        # Until the user sets a speed, a throw gets more than this if it needs that to reach the mouse.
        self._least_speed: float | None = self._steering.settings.speed
        manager.carom_preview = True
        live.switch_on(context.active_object)
        live.advance(context.scene, context.view_layer, _FIRST_PREVIEW)
        if Live.preview and Live.preview.refusal and not site_of(context.active_object):
            self.report({"ERROR"}, Live.preview.refusal)
            return self._end(context, {"CANCELLED"})
        context.window.cursor_modal_set("CROSSHAIR")
        self._show(context)
        manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> Result:
        if self._is_baking:
            return self._after_baking(context, super().modal(context, event), event)
        is_press = event.value == "PRESS"
        is_adjustment = (event.type in _TURNS or event.type in _NOTCHES) and not (
            event.ctrl or event.alt or event.oskey
        )
        if not is_adjustment and (moves_the_view(context, event) or (event.ctrl and event.type in _NOTCHES)):
            self._has_navigated = True
            return {"PASS_THROUGH"}
        if is_press and event.type in {"ESC", "RIGHTMOUSE"}:
            return self._end(context, {"CANCELLED"})
        if is_press and event.type == "LEFTMOUSE":
            return self._end(context, undoable())
        if is_press and event.type in {"SPACE", "RET", "NUMPAD_ENTER"}:
            return self._after_baking(context, self.start_work(context), event)
        if event.type == "MOUSEMOVE":
            self._point(context, event)
        elif is_press and is_adjustment:
            self._adjust(context, event)
        else:
            return {"RUNNING_MODAL"}
        self._show(context)
        return {"RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        if self._is_baking and Job.running:
            super().cancel(context)
        if not self._is_baking:
            self._end(context, {"CANCELLED"})

    def _after_baking(self, context: Any, result: Result, event: Any) -> Result:
        """Returns the tool's result after a slice of baking.

        After a refusal it goes on, so that the aim can be mended.
        """
        self._is_baking = Job.running is not None
        if self._is_baking:
            return result
        if "FINISHED" in result or event.type == "ESC":
            return self._end(context, result)
        self._show(context)
        return {"RUNNING_MODAL"}

    def _point(self, context: Any, event: Any) -> None:
        """Aims at the mouse, once that has left the dead zone around where it rested."""
        steering, site = self._steering, site_of(self._steering.obj)
        if self._has_navigated:
            # The mouse has moved to turn the view, and not to aim.
            self._has_navigated, self._resting_mouse = False, (event.mouse_x, event.mouse_y)
        if site is None or (
            self._resting_mouse and math.dist(self._resting_mouse, (event.mouse_x, event.mouse_y)) < _DEAD_ZONE
        ):
            return
        steering.region, self._resting_mouse = _view_at(context.area, event), None
        self._aim_at(context, steering.mouse(event))

    def _aim_at(self, context: Any, mouse: tuple[float, float]) -> None:
        """Aims at the surface under a pixel, or else towards the line of sight through it."""
        steering, obj = self._steering, self._steering.obj
        if site := site_of(obj):
            origin, ray = steering.sight(mouse)
            seen = site.surface_in_sight(context.scene, context.evaluated_depsgraph_get(), obj, origin, ray)
            if seen and self._least_speed is not None:
                steering.settings.speed = max(self._least_speed, _SPARE_SPEED * site.speed_to_reach(*seen))
            site.point(
                obj, site.onto(*seen, steering.settings.speed) if seen else site.through(origin, ray, site.centre)
            )

    def _adjust(self, context: Any, event: Any) -> None:
        """Changes the speed for a notch of the wheel, or turns the launch for an arrow key."""
        steering, obj, share = self._steering, self._steering.obj, FINE if event.shift else 1.0
        if notches := _NOTCHES.get(event.type):
            speed, self._least_speed = steering.settings.speed, None
            steering.settings.speed = speed * _SPEED_STEP ** (notches * share) if speed or notches < 0 else LEAST_SPEED
            if self._resting_mouse is None:
                # A throw needs another angle to land on the same spot.
                self._aim_at(context, steering.mouse(event))
        elif site := site_of(obj):
            left, up = (math.radians(share * count) for count in _TURNS[event.type])
            site.point(obj, site.turned(site.direction_of(obj), left, up))
            self._resting_mouse = event.mouse_x, event.mouse_y

    def _show(self, context: Any) -> None:
        show_keys(context, _KEYS)
        self._steering.show()

    def _end(self, context: Any, result: Result) -> Result:
        """Restores the interface, and the launch too unless `result` is finished. Returns `result`."""
        self._steering.finish("FINISHED" in result)
        show_keys(context, None)
        context.window.cursor_modal_restore()
        context.window_manager.carom_preview = self._was_live
        return result


def _view_at(area: Any, event: Any) -> Any:
    """Returns the area's 3D region under the mouse, or else its last. Quad View has four."""
    views = [region for region in area.regions if region.type == "WINDOW"]
    under = (r for r in views if 0 <= event.mouse_x - r.x < r.width and 0 <= event.mouse_y - r.y < r.height)
    return next(under, views[-1])
