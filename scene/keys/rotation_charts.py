"""Turns a run of rotations into values of a rotation channel that change smoothly, with no flips.

Euler angles and axis-angle have singularities, such as gimbal lock, at which one value means nothing. There a chart
keeps a size with a sign, so that a turn straight through the singularity stays a straight line.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...physics.core.arrays import Floats, Indices
from ...physics.core.vector_arrays import size
from ...physics.fit.orientation import product, turned
from ..base.tolerances import SPIN_STRAY

# A distance between unit quaternions, well within the tolerance of a spin. Nearer than this to a singularity, an angle
# or an axis hardly matters and is interpolated from its neighbours.
_SINGULAR = 0.2 * SPIN_STRAY
# In least gaps between keys: where samples are added on both sides of a close pass by gimbal lock, ever sparser.
_GRADED_OFFSETS = np.outer((-1.0, 1.0), np.append(0.0, 1.45 ** np.arange(30))).ravel()
# In steps between the samples already there: how far from the pass those are added.
_GRADED_REACH = 3.0
# In radians. An angle or an axis that swings by more between two samples needs more of them.
_MOST_SWING = 0.3


class Chart(NamedTuple):
    """A run of rotations in coordinates that change smoothly. `values` and `weights` have a column for each."""

    values: Floats
    weights: Floats  # the error in radians that a unit of each value makes
    passes: Floats  # the times of close passes by a singularity, near which more samples are needed
    to_channel: Floats  # a matrix, from `values` to the channel's


def quaternion_of(values: Sequence[float], mode: str) -> Floats:
    """Returns the unit quaternion for the values of a rotation channel in this rotation mode."""
    if mode == "QUATERNION":
        return np.divide(values, math.hypot(*values)) if any(values) else np.array((1.0, 0.0, 0.0, 0.0))
    if mode == "AXIS_ANGLE":
        return _axis_quaternion(values[1:], values[0])
    if not any(values):
        return np.array((1.0, 0.0, 0.0, 0.0))
    first, second, third = (_axis_quaternion(np.eye(3)[axis].tolist(), values[axis]) for axis in map("XYZ".index, mode))
    turn: Floats = product(third, product(second, first))[0]
    return turn


def axes_of(values: Sequence[float], mode: str) -> list[tuple[int, Floats]]:
    """Returns the index of each of a rotation channel's values that is an angle, with the axis that it turns about."""
    if mode == "QUATERNION":
        return []
    if mode == "AXIS_ANGLE":
        return [(0, np.divide(values[1:], math.hypot(*values[1:]) or 1.0))]
    found, outer = [], [0.0] * 3
    for index in map("XYZ".index, reversed(mode)):
        found.append((index, turned(quaternion_of(outer, mode), np.eye(3)[index])))
        outer[index] = values[index]
    return found


def _axis_quaternion(axis: Sequence[float], angle: float) -> Floats:
    """Returns the quaternion of a turn about an axis of any length. A zero axis gives the identity."""
    if not any(axis):
        return np.array((1.0, 0.0, 0.0, 0.0))
    return np.append(math.cos(angle / 2), np.multiply(axis, math.sin(angle / 2) / math.hypot(*axis)))


def chart_of(turns: Floats, times: Floats, mode: str, start: Sequence[float], singular: float = _SINGULAR) -> Chart:
    """Returns the chart of a run of rotations, for a channel in this rotation mode.

    `turns` are quaternions in rows, each less than half a turn from the last. `start` are the channel's values for
    the first. The chart may be off by up to twice `singular`, in radians.
    """
    turns = turns.T.copy()
    if (agreement := np.add.reduce(turns[:, 1:] * turns[:, :-1])).min() < 0.0:
        turns *= _signs(agreement)
    if mode == "QUATERNION":
        length = math.hypot(*start) or 1.0
        return Chart(turns, np.full_like(turns, 2.0), times[:0], length * np.eye(4))
    if mode == "AXIS_ANGLE":
        return _axis_angle_chart(turns, times, start, singular)
    return _euler_chart(turns, times, mode, start, singular)


def times_near(passes: Floats, times: Floats, gap: float) -> Floats:
    """Returns the times to sample round close passes by a singularity, where `times` are more than `gap` apart."""
    after = np.minimum(times.searchsorted(passes, "right"), len(times) - 1)
    steps = ((times[after] - times[after - 1]) / gap)[:, None]
    near = (np.abs(_GRADED_OFFSETS) <= _GRADED_REACH * steps) & (steps > 2.0)
    wanted: Floats = (passes[:, None] + _GRADED_OFFSETS * gap)[near]
    return wanted


def _signs(agreement: Floats) -> Floats:
    """Returns the sign for each of a run of vectors that makes it agree with the one before.

    `agreement` are the dot products of neighbours.
    """
    return np.append(1.0, np.where(agreement < 0.0, -1.0, 1.0).cumprod())


def _unwrapped(angles: Floats, period: float, start: float) -> Floats:
    """Returns the angles with whole periods added, so that each is near the one before. The first becomes `start`."""
    return _with_wraps(angles, _wrap_counts(angles, period, start), period, start)


def _wrap_counts(angles: Floats, period: float, start: float) -> Indices:
    """Returns how many periods to add to each angle after the first, to bring it near the one before."""
    steps = angles[:-1] - angles[1:]
    steps[0] = start - angles[1]
    wraps: Indices = np.rint(steps * (1.0 / period)).astype(np.intp).cumsum()
    return wraps


def _with_wraps(angles: Floats, wraps: Indices, period: float, start: float) -> Floats:
    return np.concatenate([[start], angles[1:] + period * wraps])


def _euler_chart(turns: Floats, times: Floats, mode: str, start: Sequence[float], singular: float) -> Chart:
    """Returns the chart for Euler angles: half the outer angles' difference, half their sum, and the middle angle.

    At gimbal lock just one of the first two loses its meaning.
    """
    i, j, k = map("XYZ".index, mode)
    parity = 1.0 if (j - i) % 3 == 1 else -1.0
    w, x, y, z = turns[0], turns[1 + i], turns[1 + j], parity * turns[1 + k]
    half_difference, sine, passes = _polar(w + y, x - z, times, (start[i] - parity * start[k]) / 2, singular)
    half_sum, cosine, more_passes = _polar(w - y, x + z, times, (start[i] + parity * start[k]) / 2, singular)
    middle = _unwrapped(2.0 * np.arctan2(sine, cosine) - math.pi / 2, math.tau, start[j])
    to_channel = np.zeros((3, 3))
    to_channel[i], to_channel[j], to_channel[k] = (1.0, 1.0, 0.0), (0.0, 0.0, 1.0), (-parity, parity, 0.0)
    weights = np.ones((3, len(times)))
    weights[0], weights[1] = math.sqrt(2.0) * np.abs(sine), math.sqrt(2.0) * np.abs(cosine)
    return Chart(
        np.array((half_difference, half_sum, middle)), weights, np.concatenate([passes, more_passes]), to_channel
    )


def _polar(x: Floats, y: Floats, times: Floats, start: float, singular: float) -> tuple[Floats, Floats, Floats]:
    """Returns the points' unwrapped angles and signed radii, and the times of close passes by the origin.

    A point that goes through the origin keeps its angle, and its radius changes sign.
    """
    distances = np.sqrt(x * x + y * y)
    if distances[1:].min() > singular:
        wraps = _wrap_counts(angles := np.arctan2(y, x), math.pi, start)
        angles = _with_wraps(angles, wraps, math.pi, start)
        # Each half turn added puts the point behind.
        distances[1:] *= 1 - 2 * (wraps & 1)
        distances[0] = x[0] * math.cos(start) + y[0] * math.sin(start)
    else:
        known = distances > singular
        known[0], angles = True, np.full_like(x, start)
        if known[1:].any():
            angles = np.interp(times, times[known], _unwrapped(np.arctan2(y[known], x[known]), math.pi, start))
        distances = x * np.cos(angles) + y * np.sin(angles)
    return angles, distances, _close_passes(np.abs(angles[1:] - angles[:-1]), distances, times, singular)


def _close_passes(swings: Floats, distances: Floats, times: Floats, singular: float) -> Floats:
    """Returns the times of closest approach to a singularity, where more samples are needed.

    That is wherever they are too far apart to follow the swing, or to tell a miss from a hit.
    """
    crossing = distances[:-1] * distances[1:]
    if not len(found := np.flatnonzero((crossing < 0.0) | (swings > _MOST_SWING))):
        return times[:0]
    swings, crossing, before, after = swings[found], crossing[found], abs(distances[found]), abs(distances[found + 1])
    missed = (crossing < 0.0) & (swings * np.minimum(before, after) > singular)
    chosen = missed | ((swings > _MOST_SWING) & (before + after > 4.0 * singular))
    found, before, after, shared = (x[chosen] for x in (found, before**2, after**2, crossing * np.cos(swings)))
    share = np.minimum(np.maximum((before - shared) / (before + after - 2.0 * shared), 0.0), 1.0)
    passes: Floats = times[found] + share * (times[found + 1] - times[found])
    return passes


def _axis_angle_chart(turns: Floats, times: Floats, start: Sequence[float], singular: float) -> Chart:
    """Returns the chart for axis-angle: the unwrapped angle, and a unit axis that never flips."""
    length = math.hypot(*start[1:])
    sizes = size(turns[1:])
    known = sizes > singular
    known[0] = True
    axes = turns[1:, known] / np.maximum(sizes[known], singular)
    if sizes[0] <= singular:
        # With no angle, the first axis is free: the one that it starts to turn about saves a swing.
        own = np.divide(start[1:], length) if length else np.eye(3)[1]
        axes[:, 0] = axes[:, 1] if axes.shape[1] > 1 else own
    else:
        axes[:, 0] = np.divide(start[1:], length)
    axes *= _signs((axes[:, 1:] * axes[:, :-1]).sum(axis=0))
    axes = np.array([np.interp(times, times[known], axis) for axis in axes])
    axes /= size(axes)
    sines = (axes * turns[1:]).sum(axis=0)
    angles = _unwrapped(2.0 * np.arctan2(sines, turns[0]), math.tau, start[0] if length else 0.0)
    weights = np.array((np.ones_like(sines), *(2.0 * np.abs(sines),) * 3))
    passes = _close_passes(size(axes[:, 1:] - axes[:, :-1]), sines, times, singular)
    return Chart(np.concatenate([angles[None], axes]), weights, passes, np.eye(4))
