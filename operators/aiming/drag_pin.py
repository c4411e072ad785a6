"""`carom.drag_pin`: pins an impact of the preview, and drags a pin over a surface or in time."""

import math
from typing import Any, NamedTuple

import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d

from ...physics.core.vectors import Vec, as_vec
from ...scene.aim.pin_drag import PinDrag, along_free_axes, on_a_surface
from ...scene.aim.pinning import add_pin, new_marker, remove_pins
from ...scene.base.language import phrase, say
from ...scene.base.messages import RefusalError
from ...scene.preview.overlay_data import DrawnPin, Picture
from ...scene.properties.pin_settings import stored_frame
from ...scene.properties.settings import settings_of
from ..common import CaromOperator, Result, redraw, selection_in, undoable
from ..job import is_free_to_work
from ..live import Live, advance, wake
from .handles import Pixel
from .steering import FINE, Steering, can_be_aimed, show_keys, site_of

_KEYS = ((("EVENT_SHIFT",), phrase("Fine")), ((), phrase("Ctrl: Move in Time")), ((), phrase("Esc: Cancel")))
# In interface pixels: how near to a pin or an impact the mouse picks it.
_PICK_RADIUS = 12.0
# In interface pixels: a press that moves less is a click.
_CLICK = 3.0
# In interface pixels: a drag in time of this length is one frame.
_FRAME = 20.0


class Picked(NamedTuple):
    """A pin of the active body, or one of its impacts that has none. That has the number -1."""

    pin: DrawnPin
    pixel: Pixel


def _picture(context: Any) -> Picture | None:
    return Live.preview.pictures.get(context.active_object.session_uid) if Live.preview else None


def picked_at(context: Any, mouse: Pixel) -> Picked | None:
    """Returns the pin under the mouse, or else the impact, or None."""
    if (picture := _picture(context)) is None:
        return None
    landings = zip(picture.centres.tolist(), picture.impact_frames, strict=False)
    impacts = [DrawnPin(-1, as_vec(centre), frame, 0.0, True, "") for centre, frame in landings]
    for pins in (picture.pins, impacts):
        pixels = ((pin, location_3d_to_region_2d(context.region, context.region_data, pin.place)) for pin in pins)
        seen = [Picked(pin, (pixel.x, pixel.y)) for pin, pixel in pixels if pixel]
        nearest = min(seen, key=lambda each: math.dist(each.pixel, mouse), default=None)
        if nearest and math.dist(nearest.pixel, mouse) <= _PICK_RADIUS * context.preferences.system.ui_scale:
            return nearest
    return None


class CAROM_OT_drag_pin(CaromOperator):
    """Click an impact to pin it. Drag a pin to move it, and with Ctrl to change its frame"""

    bl_idname = "carom.drag_pin"
    bl_label = "Drag Pin"
    bl_options = {"UNDO", "INTERNAL", "BLOCKING"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        is_ready = context.region_data and can_be_aimed(context) and site_of(context.active_object)
        return bool(is_ready and is_free_to_work())

    def invoke(self, context: Any, event: Any) -> Result:
        self._steering = steering = Steering(context, context.region)
        self._mouse, self._button, obj = steering.mouse(event), event.type, steering.obj
        picked, picture = picked_at(context, self._mouse), _picture(context)
        if picked is None or picture is None or picked.pin.number >= len(settings_of(obj).pins):
            return {"CANCELLED"}
        self._start, self._pixel, self._frames, self._place = picked.pin, picked.pixel, 0.0, picked.pin.place
        self._number, self._is_met, self._has_moved = picked.pin.number, True, False
        try:
            if self._number < 0:
                self._number = self._pin_the_impact(context, picture)
        except RefusalError as refusal:
            self.report({"ERROR"}, str(refusal))
            return {"CANCELLED"}
        settings_of(obj).active_pin = self._number
        self._drag = PinDrag(context.scene, context.view_layer, selection_in(context), obj, self._number)
        show_keys(context, _KEYS)
        self._show(context)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def _pin_the_impact(self, context: Any, picture: Picture) -> int:
        obj, met = self._steering.obj, picture.pin_results.frames if picture.pin_results else []
        number = add_pin(obj, "IMPACT", None, self._start.frame or 0.0, met)
        settings_of(obj).pins[number].target = new_marker(obj, context.scene, self._place, picture.radius)
        context.view_layer.update()
        return number

    def modal(self, context: Any, event: Any) -> Result:
        if event.type == self._button and event.value == "RELEASE":
            return self._end(context, True)
        if event.type in {"ESC", "RIGHTMOUSE"} and event.value == "PRESS":
            return self._end(context, False)
        mouse, scale = self._steering.mouse(event), context.preferences.system.ui_scale
        if event.type == "MOUSEMOVE" and math.dist(mouse, self._mouse) > (0.0 if self._has_moved else _CLICK * scale):
            across, up = (
                (FINE if event.shift else 1.0) * (new - old) for new, old in zip(mouse, self._mouse, strict=True)
            )
            self._mouse, self._has_moved, frame = mouse, True, self._drag.pin.frame
            if event.ctrl or not self._drag.can_move:
                self._frames += across / (_FRAME * scale)
                shift = self._frames if event.shift else round(self._frames)
                frame = (
                    stored_frame(self._start.frame + shift)
                    if self._start.frame is not None and (shift or frame)
                    else frame
                )
            else:
                self._pixel = self._pixel[0] + across, self._pixel[1] + up
                self._place = self._place_under_the_mouse(context)
            self._is_met = self._drag.move(self._place, frame)
            self._show(context)
        return {"RUNNING_MODAL"}

    def _place_under_the_mouse(self, context: Any) -> Vec:
        """Returns the pin's new place: on a surface for a bounce or a rest, and otherwise at the same depth."""
        obj, old = self._steering.obj, self._place
        if (site := site_of(obj)) is None:
            return old
        origin, ray = self._steering.sight(self._pixel)
        if self._drag.pin.kind not in {"IMPACT", "REST"}:
            return along_free_axes(site.entry, old, site.point_in_sight(origin, ray, old))
        surface = site.surface_in_sight(context.scene, context.evaluated_depsgraph_get(), obj, origin, ray, old)
        rough = along_free_axes(site.entry, old, site.resting_in_sight(surface, origin, ray, old))
        shown = next((pin for pin in getattr(_picture(context), "pins", ()) if pin.number == self._number), self._start)
        return on_a_surface(site.entry, rough, shown.time, old)

    def _show(self, context: Any) -> None:
        """Shows the pin in the viewport's header, and brings the preview up to date."""
        frame = self._drag.pin.frame
        text = say("Pin {number}", number=self._number + 1)
        text += say("    Frame {frame:.2f}", frame=frame) if frame else ""
        context.area.header_text_set(text + ("" if self._is_met else say("    Out of reach")))
        if Live.preview:
            advance(context.scene, context.view_layer)
        wake()
        redraw()

    def cancel(self, context: Any) -> None:
        self._end(context, False)

    def _end(self, context: Any, keep: bool) -> Result:
        """Ends the drag. A pin that a short search could not meet gets a full one."""
        if not keep:
            self._drag.cancel()
            if self._start.number < 0:
                remove_pins(self._steering.obj, [self._number])
        self._steering.finish(True)
        show_keys(context, None)
        if keep and not self._is_met:
            bpy.app.timers.register(_solving_in(context.window, context.area))
        return undoable() if keep else {"CANCELLED"}


def _solving_in(window: Any, area: Any) -> Any:
    """Returns a timer that presses Solve. That then has an undo step and a progress bar of its own."""

    def solve() -> None:
        context: Any = bpy.context
        operators: Any = bpy.ops
        with context.temp_override(window=window, area=area):
            try:
                operators.carom.solve_aim("INVOKE_DEFAULT", True)
            except RuntimeError as error:
                # An operator that fails at once hands its report to its caller, and does not show it.
                text = str(error).removeprefix("Error: ").strip()
                context.window_manager.popup_menu(lambda menu, _: menu.layout.label(text=text, translate=False))

    return solve
