"""What Keep and Continue does to a joint: its limits and its spring's rest count from the first frame, which moves."""

from typing import Any

import numpy as np
from bpy.types import Object

from ...physics.core.arrays import Floats
from ...physics.core.vector_arrays import merged
from ...physics.fit.least_squares import divided
from ...physics.fit.orientation import inverse, product
from ..animation.actions import curves_for
from ..animation.key_tables import TIME, read_points
from ..base.rotations import rotation_path
from ..keys.rotation_charts import quaternion_of
from ..properties.settings import settings_of

# A count: the samples between two keys from which it is told how fast a hinge turns.
_SAMPLES_OF_A_SPAN = 4
# In the channel's values: the most that one may then change between two samples, so that no whole turn is missed.
_LARGEST_CHANGE = 0.5


def joint_coordinate(obj: Any, start: float, frame: float) -> float:
    """Returns how far a body's keys move its joint between two frames, or 0 if no setting counts from its pose."""
    settings = settings_of(obj)
    if not (settings.is_jointed() and (settings.use_joint_limits or settings.joint_spring)):
        return 0.0
    axis = "XYZ".index(settings.joint_axis)
    if settings.joint == "HINGE":
        return _angle(obj, axis, start, frame)
    first, last = _played(obj, "location", np.array((start, frame)))
    own, in_world = obj.matrix_basis.col[axis].xyz, obj.matrix_world.col[axis].xyz
    sign = np.sign(obj.scale[axis] * obj.delta_scale[axis])
    return float(sign * (last - first) @ own * in_world.length / (own.length_squared or 1.0))


def count_joint_from(obj: Object, coordinate: float) -> None:
    """Keeps a joint's limits and its spring's rest in their places, for a shot that starts at this coordinate."""
    settings = settings_of(obj)
    if coordinate and settings.use_joint_limits:
        # Its keys may stray a little past a limit that it lies against.
        settings.joint_min = min(settings.joint_min - coordinate, 0.0)
        settings.joint_max = max(settings.joint_max - coordinate, 0.0)
    if coordinate and settings.joint_spring:
        settings.joint_rest -= coordinate


def _angle(obj: Object, axis: int, start: float, frame: float) -> float:
    """Returns the angle by which the keys turn the object about one of its own axes, with all whole turns."""
    path, frames = rotation_path(obj.rotation_mode), np.array((start, frame), np.float64)
    for curve in curves_for(obj, path).values():
        frames = merged(frames, read_points(curve)[:, TIME].clip(start, frame))
    frames = merged(frames, divided(frames[:-1], np.diff(frames), np.full(len(frames) - 1, _SAMPLES_OF_A_SPAN)))
    changes = np.abs(np.diff(_played(obj, path, frames), axis=0)).max(axis=1)
    frames = merged(frames, divided(frames[:-1], np.diff(frames), 1 + (changes / _LARGEST_CHANGE).astype(np.intp)))
    turns = np.array([quaternion_of(values, obj.rotation_mode) for values in _played(obj, path, frames).tolist()])
    turns = product(inverse(turns[0]), turns)
    return float(np.unwrap(2.0 * np.arctan2(turns[:, 1 + axis], turns[:, 0]))[-1])


def _played(obj: Object, path: str, frames: Floats) -> Floats:
    """Returns a channel's values as its curves play them, in a row for each frame."""
    values = np.tile(np.array(getattr(obj, path), np.float64), (len(frames), 1))
    for index, curve in curves_for(obj, path).items():
        values[:, index] = [*map(curve.evaluate, frames.tolist())]
    return values
