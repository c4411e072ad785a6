"""Proposes rails: long plates without bounce, on which the ball rolls through a rest and drops off in time."""

import math
from collections.abc import Callable, Iterator
from random import Random

import numpy as np

from ..core.arrays import Floats
from ..core.model import Material
from ..core.vectors import ZERO, Vec, across, add_scaled, cross, dot, length, scale, sub, unit
from .legs import Incoming, TrackLeg
from .plates import Plate, PlateKind, PlatePose, frame_of
from .problem import TrackProblem

# In seconds: the shortest drop from a rail to the next plate, and the shortest roll before it.
_DROP = 0.25
# The speeds at which the ball is to leave, in those at which it would just not roll round the rail's end.
_EXITS = (1.25, 1.8, 3.0)
# It leaves at least so many times as fast as that. How it rolls round an edge would depend on the skin.
_LEAST_EXIT = 1.15
# A ball that rolls uphill and back leaves at least so many times as fast as it set out, to get past its landing place.
_PAST_THE_START = 1.1
# A share by which the speeds and the drop vary from try to try.
_VARIETY = 0.2
# The tangent of the steepest rail.
_STEEPEST = 0.4
# In radii: how far a rail reaches beyond the ball's way at its sides and behind.
_BORDER = 1.5
# A rail holds no ball back and throws none up.
_SURFACE = Material(bounce=0.0, rolling_resistance=0.0)

#: Returns the ball's leg on a plate, up to a time.
Trial = Callable[[Plate, float], TrackLeg | None]


def rails(
    problem: TrackProblem, kind: PlateKind, arrival: Incoming, times: tuple[float, float], trial: Trial, random: Random
) -> Iterator[Plate]:
    """Yields rails for the rest between two times, the shortest first. The ball gets on at `arrival`."""
    drop = max(_DROP, math.sqrt(2.0 * problem.least_way / problem.weight)) if problem.weight else math.inf
    drop *= 1.0 + _VARIETY * random.random()
    if (rolling := times[1] - times[0] - drop) < _DROP:
        return
    up, mode = scale(problem.down, -1.0), problem.body.mode
    inertia = mode.inertia if mode.friction else 0.0
    # Skidding keeps the angular momentum about the contact, which gives the speed at which the ball starts to roll.
    level = add_scaled(across(arrival.velocity, up), cross(arrival.spin, up), inertia)
    start = ZERO if mode.loses_whole_speed else scale(_in_plane(problem, level), 1.0 / (1.0 + inertia))
    push = problem.weight * rolling - (0.0 if mode.loses_whole_speed else dot(arrival.velocity, up))
    for leaving in _exits(problem, start, random):
        tilt = scale(sub(leaving, start), (1.0 + inertia) / push)
        if length(tilt) <= _STEEPEST:
            axes = frame_of(unit(add_scaled(up, tilt, 1.0)), unit(leaving))
            reach = problem.top_speed * rolling + problem.least_way
            plane = _rail(problem, kind, arrival.position, axes, np.full(2, -reach), np.full(2, reach))
            if (leg := trial(plane, times[0] + rolling)) and (rail := _cut_to(problem, plane, arrival.position, leg)):
                yield rail


def _in_plane(problem: TrackProblem, level: Vec) -> Vec:
    return scale(problem.sideways, dot(level, problem.sideways)) if problem.depth == ZERO else level


def _exits(problem: TrackProblem, start: Vec, random: Random) -> list[Vec]:
    """Returns velocities at which the ball could leave a rail, in the order of the length that this takes."""
    least, speed = math.sqrt(problem.weight * problem.body.radius), length(start)
    way, found = unit(start) if speed > 0.1 * least else problem.sideways, []
    for factor in _EXITS:
        ahead = factor * least * (1.0 + _VARIETY * random.random())
        back = _PAST_THE_START * speed + ahead - least * (speed > least)
        found += [(ahead + speed, random.random(), ahead), (back * back / (back + speed), random.random(), -back)]
    return [scale(way, signed) for *_, signed in sorted(found)]


def _cut_to(problem: TrackProblem, plane: Plate, start: Vec, leg: TrackLeg) -> Plate | None:
    """Returns the part of a wide rail that the leg needs, so that the ball runs off it where the leg ends."""
    radius, axes, last = problem.body.radius, plane.pose.rotation, leg.arcs[-1]
    way = ((leg.polyline - start) @ axes)[:, :2]
    speed = float(axes[:, 0] @ last.velocity_at(last.duration))
    if speed < _LEAST_EXIT * math.sqrt(problem.weight * radius) or way[-1, 0] < radius:
        return None
    border = np.array((_BORDER * radius, max(_BORDER * radius, 0.5 * problem.rail_shape.size[1])))
    low, high = way.min(axis=0) - border, way.max(axis=0) + border
    return _rail(problem, plane.kind, start, axes, low, np.array((way[-1, 0], high[1])))


def _rail(problem: TrackProblem, kind: PlateKind, start: Vec, axes: Floats, low: Floats, high: Floats) -> Plate:
    """Returns the rail under a ball at `start` that reaches from one corner to another, as seen from there."""
    shape = problem.rail_shape
    location = start + axes @ (*(0.5 * (low + high)), -problem.body.radius)
    stretch = np.array((*((high - low) / shape.size[:2]), 1.0))
    return problem.plate(kind, shape, PlatePose(location, axes, shape.scale * stretch), _SURFACE)
