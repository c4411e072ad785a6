"""The gizmo at the active body's start, which turns the launch and changes its speed, and the one for its pins."""

import math
from typing import Any

import gpu
import numpy as np
from bpy.types import Gizmo, GizmoGroup

from ...operators.aiming.drag_pin import Picked, picked_at
from ...operators.aiming.handles import Handles, handles_of
from ...operators.aiming.steering import can_be_aimed
from ...operators.live import Live
from ...scene.base.units import speed_text
from ...scene.properties.settings import settings_of
from .drawing import Colour, Strokes, circle, draw_text, segments, ui_scale

_COLOUR: Colour = (1.0, 0.45, 0.85, 1.0)
_HIGHLIGHT: Colour = (1.0, 0.9, 1.0, 1.0)
# In interface pixels: the ring's radius, and half the arrowhead's length.
_SIZE = 9.0
# In interface pixels: how near to a handle's centre the mouse picks it. It is more than `_SIZE`, to be easy to hit.
_PICK_RADIUS = 15.0


class CAROM_GT_handle(Gizmo):
    bl_idname = "CAROM_GT_handle"
    __slots__ = ("is_speed",)

    is_speed: bool

    def test_select(self, context: Any, location: Any) -> int:
        handles = handles_of(context)
        is_on = (
            handles
            and math.dist(location, handles.head if self.is_speed else handles.ring) <= _PICK_RADIUS * ui_scale()
        )
        return 0 if is_on else -1

    def draw(self, context: Any) -> None:
        if (handles := handles_of(context)) is None:
            return
        colour = _HIGHLIGHT if self.is_highlight else _COLOUR
        gpu.state.blend_set("ALPHA")
        Strokes(_arrowhead(handles) if self.is_speed else _ring(handles), colour, 2.5).draw()
        gpu.state.blend_set("NONE")
        if self.is_speed:
            x, y = handles.head[0] + 14.0 * ui_scale(), handles.head[1] - 20.0 * ui_scale()
            draw_text(x, y, speed_text(settings_of(context.active_object).speed), _HIGHLIGHT, 12.0)


def _ring(handles: Handles) -> Any:
    """Returns the segments of the ring, and of the shaft that leads to it."""
    centre, ring, heading = (np.array((*pixel, 0.0)) for pixel in (handles.centre, handles.ring, handles.heading))
    size = _SIZE * ui_scale()
    return np.concatenate([[(centre, ring - size * heading)], ring + size * circle(24)])


def _arrowhead(handles: Handles) -> Any:
    """Returns the segments of the arrowhead, and of the shaft from the ring to it."""
    ring, head, heading = (np.array((*pixel, 0.0)) for pixel in (handles.ring, handles.head, handles.heading))
    along, across = _SIZE * ui_scale() * np.array([heading, (-heading[1], heading[0], 0.0)])
    outline = head + np.array([along, across - along, -across - along, along])
    return np.concatenate([[(ring + along, head - along)], segments(outline)])


class CAROM_GT_pin(Gizmo):
    """Lights up the pin or the impact that the mouse is over."""

    bl_idname = "CAROM_GT_pin"
    __slots__ = ("picked",)
    picked: Picked | None

    def test_select(self, context: Any, location: Any) -> int:
        before, self.picked = self.picked, picked_at(context, location)
        if before != self.picked:
            context.region.tag_redraw()
        return 0 if self.picked else -1

    def draw(self, context: Any) -> None:
        if self.is_highlight and self.picked and not self.is_modal:
            gpu.state.blend_set("ALPHA")
            Strokes(np.array((*self.picked.pixel, 0.0)) + _SIZE * ui_scale() * circle(24), _HIGHLIGHT, 2.5).draw()
            gpu.state.blend_set("NONE")


class CAROM_GGT_launch(GizmoGroup):
    bl_idname = "CAROM_GGT_launch"
    bl_label = "Carom Launch"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"PERSISTENT", "SHOW_MODAL_ALL"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(Live.preview and context.window_manager.carom_gizmo and can_be_aimed(context))

    def setup(self, context: Any) -> None:
        for name in ("DIRECTION", "SPEED"):
            handle: Any = self.gizmos.new(CAROM_GT_handle.bl_idname)
            handle.is_speed, handle.use_draw_modal = name == "SPEED", True
            handle.target_set_operator("carom.drag_aim").handle = name
        pin: Any = self.gizmos.new(CAROM_GT_pin.bl_idname)
        pin.picked = None
        pin.target_set_operator("carom.drag_pin")
