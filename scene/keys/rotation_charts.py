"""A run of rotations as values of a rotation channel that change smoothly, with no flips.

Euler angles and axis-angle have places where one value means nothing, such as gimbal lock. There a
chart keeps a size with a sign, so that a turn straight through that place stays a straight line.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...physics.core.arrays import Floats, Indices
from ...physics.core.vector_arrays import size
from ...physics.fit.orientation import product
from ..base.tolerances import SPIN_STRAY

# Nearer than this to a place without meaning, an angle or an axis is only filled in.
_MEANINGLESS = 0.2 * SPIN_STRAY
# An angle or an axis that swings by more than this between two samples needs more of them.
_SWING = 0.3


class Chart(NamedTuple):
    """Arrays have a column for each rotation."""

    values: Floats
    weights: Floats  # the error in radians that a unit of each value makes
    passes: Floats  # the times near which more samples are needed
    to_channel: Floats  # a matrix, from `values` to the channel's


def quaternion_of(values: Sequence[float], mode: str) -> Floats:
    if mode == "QUATERNION":
        return np.divide(values, math.hypot(*values)) if any(values) else np.array((1.0, 0.0, 0.0, 0.0))
    if mode == "AXIS_ANGLE":
        return _about(values[1:], values[0])
    if not any(values):
        return np.array((1.0, 0.0, 0.0, 0.0))
    first, second, third = (_about(np.eye(3)[axis].tolist(), values[axis]) for axis in map("XYZ".index, mode))
    turn: Floats = product(third, product(second, first))[0]
    return turn


def _about(axis: Sequence[float], angle: float) -> Floats:
    if not any(axis):
        return np.array((1.0, 0.0, 0.0, 0.0))
    return np.append(math.cos(angle / 2), np.multiply(axis, math.sin(angle / 2) / math.hypot(*axis)))


def chart_of(turns: Floats, times: Floats, mode: str, start: Sequence[float]) -> Chart:
    """`turns` are quaternions in rows, each less than half a turn from the last. `start` are the first's values."""
    turns = turns.T.copy()
    if (agreement := np.add.reduce(turns[:, 1:] * turns[:, :-1])).min() < 0.0:
        turns *= _signs(agreement)
    if mode == "QUATERNION":
        length = math.hypot(*start) or 1.0
        return Chart(turns, np.full_like(turns, 2.0), times[:0], length * np.eye(4))
    return _axis_angle(turns, times, start) if mode == "AXIS_ANGLE" else _euler(turns, times, mode, start)


def _signs(agreement: Floats) -> Floats:
    """Flips each one that disagrees with the one before."""
    return np.append(1.0, np.where(agreement < 0.0, -1.0, 1.0).cumprod())


def _unwrapped(angles: Floats, period: float, start: float) -> Floats:
    """The first is replaced by `start`."""
    return _with_laps(angles, _laps(angles, period, start), period, start)


def _laps(angles: Floats, period: float, start: float) -> Indices:
    """How many periods to add to each angle after the first, to bring it near the one before."""
    steps = angles[:-1] - angles[1:]
    steps[0] = start - angles[1]
    laps: Indices = np.rint(steps * (1.0 / period)).astype(np.intp).cumsum()
    return laps


def _with_laps(angles: Floats, laps: Indices, period: float, start: float) -> Floats:
    return np.concatenate([[start], angles[1:] + period * laps])


def _euler(turns: Floats, times: Floats, mode: str, start: Sequence[float]) -> Chart:
    """Half the difference of the outer angles, half their sum, and the middle angle."""
    i, j, k = map("XYZ".index, mode)
    hand = 1.0 if (j - i) % 3 == 1 else -1.0
    w, x, y, z = turns[0], turns[1 + i], turns[1 + j], hand * turns[1 + k]
    apart, sine, passes = _polar(w + y, x - z, times, (start[i] - hand * start[k]) / 2)
    together, cosine, also = _polar(w - y, x + z, times, (start[i] + hand * start[k]) / 2)
    middle = _unwrapped(2.0 * np.arctan2(sine, cosine) - math.pi / 2, math.tau, start[j])
    to_channel = np.zeros((3, 3))
    to_channel[i], to_channel[j], to_channel[k] = (1.0, 1.0, 0.0), (0.0, 0.0, 1.0), (-hand, hand, 0.0)
    weights = np.ones((3, len(times)))
    weights[0], weights[1] = math.sqrt(2.0) * np.abs(sine), math.sqrt(2.0) * np.abs(cosine)
    return Chart(np.array((apart, together, middle)), weights, np.concatenate([passes, also]), to_channel)


def _polar(x: Floats, y: Floats, times: Floats, start: float) -> tuple[Floats, Floats, Floats]:
    """The angle and the signed distance of each point, and the times of close passes."""
    distances = np.sqrt(x * x + y * y)
    if distances[1:].min() > _MEANINGLESS:
        laps = _laps(angles := np.arctan2(y, x), math.pi, start)
        angles = _with_laps(angles, laps, math.pi, start)
        # Each half turn added puts the point behind.
        distances[1:] *= 1 - 2 * (laps & 1)
        distances[0] = x[0] * math.cos(start) + y[0] * math.sin(start)
    else:
        known = distances > _MEANINGLESS
        known[0], angles = True, np.full_like(x, start)
        if known[1:].any():
            angles = np.interp(times, times[known], _unwrapped(np.arctan2(y[known], x[known]), math.pi, start))
        distances = x * np.cos(angles) + y * np.sin(angles)
    return angles, distances, _passes(np.abs(angles[1:] - angles[:-1]), distances, times)


def _passes(swings: Floats, distances: Floats, times: Floats) -> Floats:
    """When it comes closest, wherever samples are too far apart to follow the swing or to tell a miss from a hit."""
    crossing = distances[:-1] * distances[1:]
    if not len(found := np.flatnonzero((crossing < 0.0) | (swings > _SWING))):
        return times[:0]
    swings, crossing, before, after = swings[found], crossing[found], abs(distances[found]), abs(distances[found + 1])
    missed = (crossing < 0.0) & (swings * np.minimum(before, after) > _MEANINGLESS)
    chosen = missed | ((swings > _SWING) & (before + after > 4.0 * _MEANINGLESS))
    found, before, after, shared = (x[chosen] for x in (found, before**2, after**2, crossing * np.cos(swings)))
    share = np.minimum(np.maximum((before - shared) / (before + after - 2.0 * shared), 0.0), 1.0)
    passes: Floats = times[found] + share * (times[found + 1] - times[found])
    return passes


def _axis_angle(turns: Floats, times: Floats, start: Sequence[float]) -> Chart:
    length = math.hypot(*start[1:])
    sizes = size(turns[1:])
    known = sizes > _MEANINGLESS
    known[0] = True
    axes = turns[1:, known] / np.maximum(sizes[known], _MEANINGLESS)
    if sizes[0] <= _MEANINGLESS:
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
    passes = _passes(size(axes[:, 1:] - axes[:, :-1]), sines, times)
    return Chart(np.concatenate([angles[None], axes]), weights, passes, np.eye(4))
