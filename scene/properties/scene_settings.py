"""`Scene.carom`: what all bodies of a scene share."""

import math
from typing import Any

from bpy.props import EnumProperty, FloatProperty, StringProperty
from bpy.types import PropertyGroup, Scene

from ...physics.core.vectors import AXES, ZERO, Vec, as_vec, length, sub, unit
from .record import STORED

#: The data path of Time Scale, from the scene.
TIME_SCALE_PATH = "carom.time_scale"
#: The most that Time Scale can be.
HIGHEST_TIME_SCALE = 100.0


class SceneSettings(PropertyGroup):
    time_scale: FloatProperty(
        name="Time Scale (×)",
        description="How fast time runs for all the bodies in the scene. "
        "Below 1 it is slow motion, and speeds and gravity keep their real values. "
        "Key it for a speed ramp. At 0 time is frozen",
        default=1.0,
        min=0.0,
        max=HIGHEST_TIME_SCALE,
        soft_max=2.0,
        step=1,
        precision=4,
        **STORED | {"options": {"ANIMATABLE"}},
    )
    detail: EnumProperty(
        name="Collider Detail",
        description="Which shape of its colliders a body meets, for all bodies in the scene",
        items=[
            ("RENDER", "Render", "With the subdivision levels, resolutions and modifiers that are rendered", 0),
            ("VIEWPORT", "Viewport", "As the viewport shows them, which may be quicker", 1),
        ],
        default="RENDER",
        **STORED,
    )
    slow_motion_json: StringProperty(description="The keys that Slow Motion at Impact has made, and what for", **STORED)


def time_scale(scene: Any) -> float:
    """Returns the simulated seconds in each second of playback, on this frame. Asking adds nothing to the scene."""
    return float(scene.carom.time_scale) if scene.is_property_set("carom") else 1.0


def shows_render_detail(scene: Any) -> bool:
    """Whether bodies meet their colliders as those are rendered. Asking adds nothing to the scene."""
    return not scene.is_property_set("carom") or scene.carom.detail == "RENDER"


def upright(scene: Scene) -> Vec:
    """Returns the way in which capsules stand: against the scene's gravity, or along +Z without any."""
    gravity = as_vec(scene.gravity[:])
    return unit(sub(ZERO, gravity)) if scene.use_gravity and 0.0 < length(gravity) < math.inf else AXES[2]
