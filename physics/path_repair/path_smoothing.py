"""Smooths a Follow body's way off its path and back: blurs its offsets, and moves it there as far as there is room."""

import math
from collections.abc import Callable, Generator, Sequence
from itertools import pairwise

import numpy as np

from ..core.arcs import Arc, parts_between, position_on
from ..core.arrays import Floats
from ..core.model import Trajectory, note_times
from ..core.tolerances import MAX_STEP_DISTANCE, ON_PATH
from ..core.vectors import Vec, add, as_vec, at_most, sub

# Samples within the smoothing time. More would follow the obstacles more closely, and take longer.
_SAMPLES = 10
# Rounds of blurring and moving. Together they spread an offset over about the smoothing time.
_ROUNDS = 12
# The weights with which five samples in a row are blurred.
_BLUR = np.array((1.0, 2.0, 3.0, 2.0, 1.0)) / 9.0
# A sample that has further to go than this many steps in one round waits for the next.
_MOST_STEPS = 30
# In radii: a sample that a step brings less than this nearer is up against something.
_LEAST_GAIN = 0.25 * MAX_STEP_DISTANCE

#: From a place and a time, the nearest place with room.
Freeing = Callable[[Vec, float], Vec | None]


def smoothed_path(
    reference: Sequence[Arc], plain: Trajectory, seconds: float, radius: float, slid: Freeing
) -> Generator[float, None, tuple[list[Arc], list[tuple[float, float]]]]:
    """Returns a new reference path, and the times in which it differs.

    Those are up to `seconds` before and after the times in which `plain` was held back.
    """
    first, last = reference[0].start, reference[-1].start + reference[-1].duration
    windows: list[tuple[float, float]] = []
    for start, end in plain.held:
        note_times(windows, max(start - seconds, first), min(end + seconds, last))
    arcs: list[Arc] = []
    time = first
    for start, end in windows:
        times = np.linspace(start, end, math.ceil((end - start) * _SAMPLES / seconds) + 5).tolist()
        wanted = np.array([position_on(reference, time) for time in times])
        places = [position_on(plain.arcs, time) for time in times]
        for _ in range(_ROUNDS):
            offsets = np.pad(places - wanted, ((2, 2), (0, 0)), mode="edge")
            targets = (wanted + np.array([np.convolve(axis, _BLUR, "valid") for axis in offsets.T]).T).tolist()
            # Two samples at each end stay, so that it leaves and rejoins its path along it.
            for i in range(2, len(times) - 2):
                places[i] = _moved_towards(places[i], as_vec(targets[i]), times[i], radius, slid)
            yield start
        arcs += parts_between(reference, time, start) if time < start else ()
        arcs += _with_offsets(reference, times, places - wanted)
        time = end
    return arcs + list(parts_between(reference, time, last) if time < last else ()), windows


def _moved_towards(place: Vec, target: Vec, time: float, radius: float, slid: Freeing) -> Vec:
    """Moves a sample towards its target in short steps, sliding along whatever is in the way."""
    for _ in range(_MOST_STEPS):
        left = math.dist(place, target)
        onward = (
            slid(add(place, at_most(sub(target, place), MAX_STEP_DISTANCE * radius)), time)
            if left > ON_PATH * radius
            else None
        )
        if onward is None:
            break
        place = onward
        if math.dist(place, target) > left - _LEAST_GAIN * radius:
            break
    return place


def _with_offsets(reference: Sequence[Arc], times: list[float], offsets: Floats) -> list[Arc]:
    """Adds offsets to the path. They are the control points of parabolas that join without a kink."""
    step = times[1] - times[0]
    padded = np.concatenate([2.0 * offsets[:1] - offsets[1:2], offsets, 2.0 * offsets[-1:] - offsets[-2:-1]])
    before, own, after = padded[:-2], padded[1:-1], padded[2:]
    parts = (0.5 * (before + own), (own - before) / step, (after - 2.0 * own + before) / step**2)
    bounds = pairwise([times[0], *(time + 0.5 * step for time in times[:-1]), times[-1]])
    arcs = []
    for time, (start, end), (position, velocity, bend) in zip(
        times, bounds, np.stack(parts, axis=1).tolist(), strict=True
    ):
        offset = Arc(as_vec(position), as_vec(velocity), as_vec(bend), step, time - 0.5 * step)
        for arc in parts_between(reference, start, end):
            extra = offset.from_time(arc.start)
            sums = (add(a, b) for a, b in zip(arc[:3], extra[:3], strict=True))
            arcs.append(Arc(next(sums), next(sums), next(sums), arc.duration, arc.start))
    return arcs
