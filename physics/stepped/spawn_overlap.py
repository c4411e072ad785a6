"""Finds room for one body among others that do not give way: at its start, and after it has been crushed."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..core.arcs import Arc
from ..core.projection import project_to_halfspaces
from ..core.segments import distance_between, offset_between, offsets_between
from ..core.tolerances import DEEPEST_START, LEAST_LEVERAGE, START_OVERLAP
from ..core.vector_arrays import dot
from ..core.vectors import ZERO, Vec, add, as_vec, length, multiply, sub, unit
from ..kinematic.moving_ball import MovingBall
from .traveller import Traveller

# In radii. With a longer push than this, the tangent planes of its neighbours are no guide.
_LONGEST_PUSH = 0.5
# Each round pushes it out of the tangent planes, and curved neighbours need a few.
_MOST_ROUNDS = 12
# In radii: a body that starts deep in others is set down at the nearest free place within each of these in turn.
_SEARCHED = (3.0, 6.0, 12.0)
# The places that it tries, within a unit ball and nearest first.
_PLACES = np.random.default_rng(0).normal(size=(600, 3))
_PLACES *= (np.cbrt(np.linspace(0.01, 1.0, len(_PLACES))) / np.linalg.norm(_PLACES, axis=1))[:, None]


class Neighbour(NamedTuple):
    """Another body, where it is at one instant."""

    name: str
    centre: Vec
    radius: float
    segment: Vec = ZERO


#: Returns the other bodies that come within a distance of the body's centre or its segment, and perhaps more.
Neighbours = Callable[[float], Sequence[Neighbour]]


def resolve_spawn_overlap(body: Traveller, near: Neighbours, time: float) -> bool:
    """Moves a body's start out of the bodies that it is in. Returns False if there is no room among `near`.

    It ignores a kinematic body that it is deep inside, such as one that holds it, until it is clear of that.
    """
    home, movers = body.simulation.position, body.contacts.movers
    balls = [mover for mover in movers if isinstance(mover, MovingBall) and mover.touches(home, time, 2 * body.radius)]
    kinematic, others = (
        [Neighbour(ball.name, ball.centre_at(time), ball.thickness, ball.segment) for ball in balls],
        near(2 * body.radius),
    )
    inside = [ball for ball, each in zip(balls, kinematic, strict=True) if _is_inside(body, home, each, DEEPEST_START)]
    entered = [other for other in others if _is_inside(body, home, other, START_OVERLAP)]
    if not (inside or entered):
        return True
    if (place := clear_place(body, home, [*kinematic, *others], time)) is None:
        if inside:
            body.trajectory.started_in = inside[0].name
            body.contacts.ignore(inside)
        place = _free_place(body, home, near, time) if entered else home
    if place is None:
        body.trajectory.started_in = entered[0].name
    else:
        body.move_start(place)
    return place is not None


def _depth(body: Traveller, place: Vec, other: Neighbour) -> float:
    return body.radius + other.radius - distance_between(place, body.segment, other.centre, other.segment)


def _is_inside(body: Traveller, place: Vec, other: Neighbour, share: float) -> bool:
    return _depth(body, place, other) > share * min(body.radius, other.radius)


def clear_place(
    body: Traveller, home: Vec, others: Sequence[Neighbour], time: float, overlap: float = 0.0
) -> Vec | None:
    """Returns a place near `home` that is clear of all surfaces, and no deeper than `overlap` in any of the others."""
    place = home
    if any(_depth(body, home, other) > _LONGEST_PUSH * body.radius for other in others):
        return None
    for _ in range(_MOST_ROUNDS):
        body.contacts.update(place, time)
        planes = [constraint.shift_plane(place) for constraint in body.contacts.surfaces if constraint.inverse_mass()]
        for other in others:
            away = multiply(unit(offset_between(place, body.segment, other.centre, other.segment)), body.free)
            planes.append((unit(away), (_depth(body, place, other) - overlap) / max(length(away), LEAST_LEVERAGE)))
        if all(least <= body.skin for _, least in planes):
            return place
        found = project_to_halfspaces(ZERO, planes)
        if found is None or math.dist(place := add(place, found[0]), home) > _LONGEST_PUSH * body.radius:
            break
    return None


def _free_place(body: Traveller, home: Vec, near: Neighbours, time: float) -> Vec | None:
    """Returns a place as near as may be that is clear of the others, and that no surface cuts off from `home`."""
    widest = max(other.radius for other in near(body.radius))
    for reach in (share * max(body.radius, widest) for share in _SEARCHED):
        others, places = near(reach + body.radius), home + _PLACES * body.free * reach
        centres, radii = np.array([other.centre for other in others]), np.array([other.radius for other in others])
        segments = np.array([other.segment for other in others]).T[:, :, None]
        offsets = offsets_between((places[:, None] - centres).T, np.reshape(body.segment, (3, 1, 1)), segments)
        is_clear = ((radii + body.radius) ** 2 <= dot(offsets, offsets).T).all(axis=1)
        for place in map(as_vec, places[is_clear].tolist()):
            way = Arc(home, sub(place, home))
            if body.simulation.sphere.sweep(way) is None and not _crosses_a_mover(body, way, time):
                return place
    return None


def _crosses_a_mover(body: Traveller, way: Arc, time: float) -> bool:
    count, reach = math.ceil(2.0 * length(way.velocity) / body.radius), body.radius - body.skin
    places = [way.position_at(number / count) for number in range(1, count + 1)]
    return any(mover.touches(place, time, reach) for mover in body.contacts.movers for place in places)
