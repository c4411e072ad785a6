"""The course of a figure or a camera: the way that it is going, with its turns spread over time."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from ...physics import Arc, Trajectory
from ...physics.core.arrays import Flags, Floats
from ...physics.core.vectors import as_vec
from ...physics.fit.fitting import fitted_spans
from ...physics.fit.spans import Span
from ...physics.modes.gait import Pace

#: In radians: how far the course's spans may stray. Less takes more keys.
STRAY = 5e-3
# Samples within the time of a turn.
_SAMPLES = 16
# The weights with which a change of heading is spread over those.
_SPREAD = np.hanning(_SAMPLES + 1) / np.hanning(_SAMPLES + 1).sum()
# In radii: the heading is that of the last so much of its way, so that a slighter move does not turn it.
_LOOK_BACK = 0.1
# In radians: a slighter change of heading is rounding.
_LEAST_TURN = 1e-3
# A way whose level part is under this share of it goes straight up or down, and has no yaw.
_LEAST_LEVEL = 0.02


def course_of(
    walk: Sequence[Pace],
    jumps: Sequence[float],
    axes: Floats,
    radius: float,
    seconds: float,
    start: Floats,
    stays: bool,
) -> list[Span]:
    """Returns spans of the yaw and the pitch, and a 0, timed as the paces are. A turn takes `seconds`, and a cut none.

    The rows of `axes` give the yaws 0 and 90 degrees, and the way up, which is zero if there is to be no pitch. `start`
    is the yaw and the pitch that it has until it moves. If it `stays`, it turns from those as it sets off.
    """
    arcs, cuts = list[Arc](), set(jumps)
    for is_jump, group in groupby(walk, lambda pace: pace.arc.start in cuts):
        own = [pace.own for pace in group]
        if is_jump:
            arcs.append(
                Arc(as_vec([*start.tolist(), 0.0]), (0.0, 0.0, 0.0), duration=own[0].duration, start=own[0].start)
            )
            continue
        first, last = own[0].start, own[-1].start + own[-1].duration
        times = np.linspace(first, last, math.ceil((last - first) * _SAMPLES / seconds) + 1)
        angles = _headings(own, times, axes, _LOOK_BACK * radius, start)
        if stays and not arcs:
            angles[: _SAMPLES // 2 + 1] = start
        angles[:, 0] = np.unwrap(np.append(start[0], angles[:, 0]))[1:]
        arcs += _spread_turns(_without_rounding(angles), times)
        start = np.array(arcs[-1].position_at(arcs[-1].duration)[:2])
    return list(fitted_spans(Trajectory(arcs=arcs, jumps=list(jumps)), 1.0, tolerance=STRAY))


def _headings(own: Sequence[Arc], times: Floats, axes: Floats, back: float, start: Floats) -> Floats:
    """Returns the yaw and the pitch with which it arrives at each of the times, or with which it will set off."""
    moves = np.array([np.multiply(arc.velocity_at(0.5 * arc.duration), arc.duration) for arc in own]) @ axes.T
    places = np.vstack([np.zeros(3), moves.cumsum(axis=0)])
    ways = np.append(0.0, np.linalg.norm(moves, axis=1).cumsum())
    here = np.maximum(np.interp(times, [*(arc.start for arc in own), times[-1]], ways), back)
    x, y, z = (np.interp(here, ways, axis) - np.interp(here - back, ways, axis) for axis in places.T)
    level = np.hypot(x, y)
    # Where it turns straight back, the last of its way leads nowhere.
    leads = np.hypot(level, z) > 0.5 * back
    yaws = _filled(np.arctan2(y, x), leads & (level > _LEAST_LEVEL * back), start[0])
    return np.column_stack([yaws, _filled(np.arctan2(z, np.maximum(level, _LEAST_LEVEL * back)), leads, start[1])])


def _filled(values: Floats, is_known: Flags, otherwise: float) -> Floats:
    """Replaces each unknown value by the last known one, or by the first."""
    if not is_known.any():
        return np.full(len(values), otherwise)
    return values.take(np.maximum.accumulate(np.where(is_known, np.arange(len(values)), is_known.argmax())))


def _without_rounding(angles: Floats) -> Floats:
    """Holds the angles until they have changed by more than rounding, so that a straight way needs no keys."""
    held = angles.tolist()
    for number in range(1, len(held)):
        if math.dist(held[number], held[number - 1]) < _LEAST_TURN:
            held[number] = held[number - 1]
    return np.array(held)


def _spread_turns(angles: Floats, times: Floats) -> Iterator[Arc]:
    """Yields an arc from each time to the next. Their rates join, and are exactly 0 where it does not turn."""
    step = float(times[1] - times[0])
    changes = np.pad(np.diff(angles, axis=0), ((_SAMPLES // 2 + 1,) * 2, (0, 0)), "symmetric")
    spread = np.column_stack([*(np.convolve(angle, _SPREAD, "valid") for angle in changes.T), np.zeros(len(times) + 1)])
    rates = 0.5 * (spread[:-1] + spread[1:]) / step
    place = as_vec([*angles[0].tolist(), 0.0])
    for time, rate, bend in zip(times.tolist(), rates.tolist(), (np.diff(rates, axis=0) / step).tolist(), strict=False):
        yield (arc := Arc(place, as_vec(rate), as_vec(bend), step, time))
        place = arc.position_at(step)
