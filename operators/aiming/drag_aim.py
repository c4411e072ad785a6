"""`carom.drag_aim`: what dragging one of the gizmo's handles does."""

from typing import Any

from bpy.props import EnumProperty

from ...scene.base.language import CONTEXT, phrase, say
from ..common import CaromOperator, Result, undoable
from .handles import handles_of
from .steering import FINE, LEAST_SPEED, Steering, can_be_aimed, show_keys, site_of

_KEYS = ((("EVENT_SHIFT",), phrase("Fine")), ((), phrase("Esc: Cancel")))
# In interface pixels: a drag of this length along the arrow doubles the speed.
_DOUBLING = 100.0


class CAROM_OT_drag_aim(CaromOperator):
    """Drag to change the launch"""

    bl_idname = "carom.drag_aim"
    bl_label = "Drag Aim"
    bl_options = {"UNDO", "INTERNAL", "BLOCKING"}

    handle: EnumProperty(
        name="Handle",
        items=[
            ("DIRECTION", "Direction", "Drag to turn the launch", 0),
            ("SPEED", "Speed", "Drag along the arrow to change the speed", 1),
        ],
        translation_context=CONTEXT,
    )

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return say(properties.bl_rna.properties["handle"].enum_items[properties.handle].description)

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.region_data and can_be_aimed(context) and site_of(context.active_object))

    def invoke(self, context: Any, event: Any) -> Result:
        if (handles := handles_of(context)) is None:
            return {"CANCELLED"}
        self._steering, self._handles, self._button = Steering(context, context.region), handles, event.type
        self._speed, self._mouse, self._dragged = self._steering.settings.speed, self._steering.mouse(event), (0.0, 0.0)
        show_keys(context, _KEYS)
        self._steering.show()
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> Result:
        if event.type == self._button and event.value == "RELEASE":
            return self._end(context, self._dragged != (0.0, 0.0))
        if event.type in {"ESC", "RIGHTMOUSE"} and event.value == "PRESS":
            return self._end(context, False)
        if event.type == "MOUSEMOVE":
            (x, y), share = self._steering.mouse(event), FINE if event.shift else 1.0
            across, up = self._dragged
            self._dragged = across + share * (x - self._mouse[0]), up + share * (y - self._mouse[1])
            self._mouse = x, y
            if self._dragged != (across, up):
                self._drag(context)
        return {"RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        self._end(context, False)

    def _drag(self, context: Any) -> None:
        """Sets the speed or the direction from how far the handle has been dragged in all."""
        steering, handles, (across, up) = self._steering, self._handles, self._dragged
        if self.handle == "SPEED":
            along = (across * handles.heading[0] + up * handles.heading[1]) / context.preferences.system.ui_scale
            speed = self._speed or (LEAST_SPEED if along > 0.0 else 0.0)
            steering.settings.speed = speed * 2.0 ** (along / _DOUBLING)
        elif site := site_of(steering.obj):
            origin, ray = steering.sight((handles.ring[0] + across, handles.ring[1] + up))
            site.point(steering.obj, site.through(origin, ray, handles.tip))
        steering.show()

    def _end(self, context: Any, keep: bool) -> Result:
        self._steering.finish(keep)
        show_keys(context, None)
        return undoable() if keep else {"CANCELLED"}
