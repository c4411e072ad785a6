"""A body's hinge or slider, as the simulator takes it."""

import math
from typing import Any

import numpy as np

from ...physics.core.arrays import Floats
from ...physics.core.solid import Joint
from ...physics.core.vectors import Vec, as_vec, unit
from ..base.language import say
from ..base.messages import RefusalError
from ..properties.settings import settings_of


def joint_axis(obj: Any, linear: Floats) -> Vec:
    """Returns the unit axis of an object's joint in the world. `linear` is the 3 x 3 part of its matrix there.

    A positive angle or distance goes as its rotation or location does, which its own negative scale does not change.
    """
    settings = settings_of(obj)
    number, signs = "XYZ".index(settings.joint_axis), np.sign(np.multiply(obj.scale[:], obj.delta_scale[:]))
    # A mirrored parent reverses the sense of a turn.
    mirror = np.sign(np.linalg.det(linear * signs)) if settings.joint == "HINGE" else 1.0
    return unit(as_vec((linear[:, number] * signs[number] * mirror + 0.0).tolist()))


def read_joint(obj: Any, linear: Floats) -> Joint | None:
    """Returns a solid's joint, or None if it is free. It refuses settings that no joint can have."""
    settings = settings_of(obj)
    if settings.joint == "FREE":
        return None
    limits = (settings.joint_min, settings.joint_max) if settings.use_joint_limits else ()
    rest = settings.joint_rest if settings.joint_spring else 0.0
    if not all(map(math.isfinite, (*limits, settings.joint_damping, settings.joint_spring, rest))):
        raise RefusalError(
            say('"{name}" has a joint setting that is infinite or not a number. Type it in again', name=obj.name)
        )
    least, most = limits or (-math.inf, math.inf)
    if least > most:
        raise RefusalError(say('"{name}" has its Lower Limit above its Upper Limit. Swap them', name=obj.name))
    if not least <= 0.0 <= most:
        raise RefusalError(
            say(
                '"{name}" starts outside the limits of its joint, which count from its pose on the first frame. '
                "Set Lower Limit to 0 or less, and Upper Limit to 0 or more",
                name=obj.name,
            )
        )
    axis, is_hinge = joint_axis(obj, linear), settings.joint == "HINGE"
    return Joint(is_hinge, axis, least, most, settings.joint_damping, settings.joint_spring, rest)
