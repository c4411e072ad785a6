"""The values of an object's rotation channel, in any rotation mode."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from mathutils import Euler, Matrix, Quaternion

from ...physics.core.arrays import Floats
from ...physics.fit.spans import Values

ROTATION_PATHS = ("rotation_euler", "rotation_quaternion", "rotation_axis_angle")
# The sine of half a rotation's angle. Below this its axis is only rounding, so the previous axis is kept.
_NO_AXIS = 1e-4


def rotation_path(mode: str) -> str:
    """Returns the data path of the rotation that an object uses in this rotation mode."""
    euler, quaternion, axis_angle = ROTATION_PATHS
    return {"QUATERNION": quaternion, "AXIS_ANGLE": axis_angle}.get(mode, euler)


def _quaternion(values: Sequence[float], mode: str) -> Quaternion:
    if mode == "AXIS_ANGLE":
        return Quaternion(values[1:], values[0])
    return Quaternion(values).normalized() if any(values) else Quaternion()


def turn_matrix(values: Sequence[float], mode: Any) -> Floats:
    """Converts the values of a rotation channel to a 3 x 3 matrix."""
    turn: Any = Euler(values, mode) if len(values) == 3 else _quaternion(values, mode)
    return np.array(turn.to_matrix(), np.float64)


def nearest_values(turn: Floats, mode: Any, near: Sequence[float]) -> Values:
    """Converts a 3 x 3 rotation to a channel's values: those nearest to `near`, so that keys do not flip."""
    matrix = Matrix(turn.tolist())
    if len(near) == 3:
        return tuple(matrix.to_euler(mode, Euler(near, mode))[:])
    quaternion = matrix.to_quaternion()
    if quaternion.dot(_quaternion(near, mode)) < 0.0:
        quaternion.negate()
    if mode == "QUATERNION":
        return tuple(quaternion[:])
    sine = math.hypot(*quaternion[1:])
    axis = np.divide(quaternion[1:], sine) if sine > _NO_AXIS else np.array(near[1:])
    angle = 2.0 * math.atan2(sine, quaternion.w)
    if axis @ near[1:] < 0.0:
        axis, angle = -axis, -angle
    return (angle + 2 * math.tau * round((near[0] - angle) / (2 * math.tau)), *axis.tolist())


def in_own_mode(obj: Any, values: Sequence[float], mode: str) -> list[float]:
    """Converts a rotation's values from `mode` to the object's rotation mode."""
    near = {"QUATERNION": (1.0, 0.0, 0.0, 0.0), "AXIS_ANGLE": (0.0, 0.0, 1.0, 0.0)}.get(obj.rotation_mode, (0.0,) * 3)
    return list(nearest_values(turn_matrix(values, mode), obj.rotation_mode, near))
