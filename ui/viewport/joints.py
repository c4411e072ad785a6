"""Draws the axis and the limits of the selected jointed bodies in the 3D viewport, with the preview or without."""

from itertools import islice
from typing import Any

import bpy
import numpy as np
from bpy.types import SpaceView3D
from bpy_extras.view3d_utils import location_3d_to_region_2d

from ...scene.preview.joint_guides import JointGuide, guide_of
from ...scene.properties.settings import settings_of
from .drawing import Colour, Strokes, draw_in_space, draw_text, ui_scale

_AXIS: Colour = (1.0, 1.0, 1.0, 0.9)
_TRAVEL: Colour = (1.0, 0.45, 0.85, 1.0)
_REST: Colour = (0.45, 0.35, 1.0, 1.0)
_TEXT: Colour = (1.0, 0.85, 1.0, 1.0)
# How many selected objects are looked at for each redraw. An emission has thousands.
_MOST_ASKED = 500
# How many joints are drawn, which bounds the time of a redraw.
_MOST_DRAWN = 16

_handles: list[Any] = []


def attach_joints() -> None:
    for draw, stage in ((_draw_lines, "POST_VIEW"), (_draw_labels, "POST_PIXEL")):
        _handles.append(SpaceView3D.draw_handler_add(draw, (), "WINDOW", stage))


def detach_joints() -> None:
    while _handles:
        SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")


def _guides(objects: list[Any]) -> list[JointGuide]:
    """Returns the guides of the jointed bodies among these objects that are selected and show in this viewport."""
    context: Any = bpy.context
    if not context.space_data.overlay.show_overlays:
        return []
    bodies = (
        obj for obj in dict.fromkeys(objects) if obj and obj.is_property_set("carom") and settings_of(obj).enabled
    )
    jointed = (obj for obj in bodies if settings_of(obj).is_jointed())
    shown = (obj for obj in jointed if obj.select_get() and obj.visible_get(viewport=context.space_data))
    return [guide for obj in islice(shown, _MOST_DRAWN) if (guide := guide_of(obj, context.scene))]


def _draw_lines() -> None:
    context: Any = bpy.context
    if guides := _guides([context.active_object, *islice(context.view_layer.objects.selected, _MOST_ASKED)]):
        axes, travels, rests = (np.concatenate([guide[part] for guide in guides]) for part in range(3))
        draw_in_space([Strokes(axes, _AXIS, 1.5), Strokes(travels, _TRAVEL, 2.5), Strokes(rests, _REST, 2.0)])


def _draw_labels() -> None:
    """Names the active body's stops and rest."""
    context: Any = bpy.context
    for place, text in (label for guide in _guides([context.active_object]) for label in guide.labels):
        if pixel := location_3d_to_region_2d(context.region, context.region_data, place.tolist()):
            draw_text(pixel.x + 6.0 * ui_scale(), pixel.y + 6.0 * ui_scale(), text, _TEXT)
