"""A body's settings, and the scene's gravity, as a mode for the simulator."""

import math
from typing import Any

from bpy.types import Object, Scene

from ...physics import Follow, Reflect, Roll, Slide
from ...physics.core.vectors import ZERO, Vec, as_vec
from ..base.language import say
from ..base.messages import RefusalError
from ..base.notices import Notice
from ..probe.animation_probe import is_animated
from ..properties.settings import settings_of

# A ball's moment of inertia, as a share of its mass times its radius squared.
_INERTIA = {"SOLID": 2 / 5, "HOLLOW": 2 / 3}


def read_mode(obj: Object, scene: Scene, notices: list[Notice]) -> Reflect | Slide | Roll | Follow:
    """Returns the simulator's mode for a body, and may add to `notices`. The scene must show its first frame."""
    settings = settings_of(obj)
    gravity = _gravity(obj, scene, notices) if settings.falls() else ZERO
    smooth = settings.normals == "SMOOTH"
    if settings.mode == "FOLLOW":
        return Follow(
            settings.catch_up,
            settings.smoothing,
            gravity,
            settings.max_slope,
            settings.step_height,
            settings.use_detours,
            settings.step_smoothing,
        )
    if settings.mode == "REFLECT":
        return Reflect(settings.bounciness, gravity, smooth)
    if settings.mode == "SLIDE":
        return Slide(settings.keep_speed, gravity, settings.max_slope, settings.step_height)
    return Roll(
        restitution=settings.restitution,
        friction=settings.friction,
        rolling_resistance=settings.rolling_resistance,
        drag=settings.drag,
        spin=settings.spin[:],
        inertia=_INERTIA.get(settings.inertia, settings.inertia_factor),
        smooth_angle=settings.smooth_angle,
        spin_bounce=settings.spin_bounce,
        gravity=gravity,
        smooth_normals=smooth,
        lift=settings.lift,
        half_lift_spin=settings.half_lift_spin,
        spin_drag=settings.spin_drag,
        spin_fade=settings.spin_fade,
        restitution_falloff=settings.restitution_falloff,
        slow_friction=settings.slow_friction,
        fast_friction=settings.fast_friction,
        slip_speed=settings.slip_speed,
    )


def _gravity(obj: Object, scene: Scene, notices: list[Notice]) -> Vec:
    if not (scene.use_gravity or is_animated(scene, ("use_gravity",))):
        notices.append(
            Notice(
                say("The scene's gravity is off"),
                say('"{name}" uses gravity, but the scene has it switched off', name=obj.name),
                cure="SCENE_GRAVITY",
            )
        )
    gravity: Any = scene.gravity[:] if scene.use_gravity else ZERO
    if not all(map(math.isfinite, gravity)):
        raise RefusalError(
            say('"{name}" uses the scene\'s gravity, which is not a number. Type it in again', name=obj.name)
        )
    return as_vec(gravity)
