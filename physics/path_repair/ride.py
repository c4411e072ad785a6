"""Smooths the steps out of a walk, as for a camera: the body floats over them, wherever it has room to."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..core.arcs import Arc, parabola_through
from ..core.arrays import Floats
from ..core.model import Follow, Trajectory
from ..core.tolerances import CLOSED, ON_PATH
from ..core.vectors import ZERO, Vec, across, add_scaled, dot, length, scale, sub, unit
from ..modes.gait import Pace, paces
from ..queries.sphere import Sphere
from ..stepped.dynamic_body import Entry

# Samples of the ground's height within the smoothing length. They must be closer than a tread is deep.
_SAMPLES = 48
# It rises by this many times what clears the samples, which may miss the very edge of a step.
_SPARE = 1.2
# Where something is in the way, it keeps each of these shares of its rise in turn.
_SHARES = (0.5, 0.25, 0.0, 0.0)


def smooth_ride(trajectory: Trajectory, entry: Entry, mode: Follow) -> Trajectory:
    """Returns a trajectory that has no cuts with its steps smoothed out, if its mode asks for that.

    It is only ever raised, and its new way is swept. Slopes, lifts and falls stay as they are.
    """
    if not mode.step_smoothing or mode.gravity == ZERO:
        return trajectory
    up, radius = unit(scale(mode.gravity, -1.0)), entry.body.radius
    walk = list(paces(trajectory.arcs, entry.body, up, entry.world, entry.movers))
    ways, heights = _profile(walk, up, mode.step_height)
    spacing = max(mode.step_smoothing, CLOSED * radius * _SAMPLES) / _SAMPLES
    grid = np.arange(math.ceil(ways[-1] / spacing) + 1) * spacing
    ground = np.interp(grid, ways, heights)
    # The line would overshoot the top of the stairs, so it is cut off there and that corner is eased in turn.
    line = _eased(np.minimum(_eased(ground, ground, _SAMPLES), _blurred(_widened(ground))), ground, _SAMPLES // 2)
    sphere, shares = Sphere(entry.world, (1.0 - CLOSED) * radius), np.ones(len(grid))
    for share in _SHARES:
        rises = np.maximum(_spline(line, ways / spacing) - heights, 0.0) * _spline(_blurred(shares), ways / spacing)
        rises[rises < ON_PATH * radius] = 0.0
        arcs = [_raised(pace.arc, rises[2 * i : 2 * i + 3].tolist(), up) for i, pace in enumerate(walk)]
        blocked = [
            2 * i + 1 for i, arc in enumerate(arcs) if arc is not walk[i].arc and _is_blocked(arc, sphere, entry)
        ]
        if not blocked:
            return replace(trajectory, arcs=arcs)
        places = np.zeros(len(grid))
        places[np.rint(ways[blocked] / spacing).astype(np.intp)] = 1.0
        shares = np.where(_widened(places) > 0.0, np.minimum(shares, share), shares)
    return trajectory


def _profile(walk: Sequence[Pace], up: Vec, step_height: float) -> tuple[Floats, Floats]:
    """Returns the level way, and the height that it has walked up, at the ends and the middle of each pace."""
    ways, heights = [0.0], [0.0]
    for is_on_ground, group in groupby(walk, lambda pace: pace.is_on_ground):
        halves = [
            sub(own.position_at((half + 0.5) * own.duration), own.position_at(half * own.duration))
            for _, own, _, _ in group
            for half in (0.0, 0.5)
        ]
        is_fall = not is_on_ground and -sum(dot(half, up) for half in halves) > step_height
        ways += [length(across(half, up)) for half in halves]
        heights += [0.0 if is_fall else dot(half, up) for half in halves]
    return np.cumsum(ways), np.cumsum(heights)


def _eased(line: Floats, ground: Floats, count: int) -> Floats:
    """Blurs a line over so many samples, and lifts it smoothly where it is then under the ground."""
    line = _blurred(line, count, "odd")
    return line + _SPARE * _blurred(_widened(np.maximum(ground - line, 0.0), count), count)


def _blurred(values: Floats, count: int = _SAMPLES, ends: Literal["even", "odd"] = "even") -> Floats:
    """Blurs samples over so many. With "odd" ends, a slope stays as it is up to its end."""
    weights = np.hanning(count + 1)
    return np.convolve(np.pad(values, count // 2, "reflect", reflect_type=ends), weights / weights.sum(), "valid")


def _widened(values: Floats, count: int = _SAMPLES) -> Floats:
    """Returns the greatest of so many samples round each."""
    greatest: Floats = sliding_window_view(np.pad(values, count // 2, "edge"), count + 1).max(axis=1)
    return greatest


def _spline(values: Floats, at: Floats) -> Floats:
    """Evaluates the quadratic B-spline of samples, at places that are counted in samples."""
    nearest, padded = np.rint(at).astype(np.intp), np.pad(values, 1, "reflect", reflect_type="odd")
    before, own, after, u = padded[nearest], padded[nearest + 1], padded[nearest + 2], at - nearest
    found: Floats = own + 0.5 * (after - before) * u + (after - 2.0 * own + before) * (0.5 * u * u + 0.125)
    return found


def _raised(arc: Arc, rises: list[float], up: Vec) -> Arc:
    """Returns the arc, raised by so much at its start, its middle and its end."""
    if not any(rises):
        return arc
    first, middle, last = (add_scaled(arc.position_at(0.5 * i * arc.duration), up, r) for i, r in enumerate(rises))
    return parabola_through(first, middle, last, arc.duration, arc.start)


def _is_blocked(arc: Arc, sphere: Sphere, entry: Entry) -> bool:
    if sphere.overlaps(arc.position) or sphere.sweep(arc):
        return True
    return any(mover.sweep(arc, sphere.radius, sphere.skin) is not None for mover in entry.movers)
