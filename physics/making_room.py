"""A body that starts a little way inside others is pushed out of them."""

import math
from collections.abc import Iterable

from .links import look_around
from .planes import nearest_allowed
from .tolerances import DEEPEST_START, LEAST_LEVERAGE
from .traveller import Traveller
from .vectors import ZERO, Vec, add, length, multiply, sub, unit

# In radii. A start that needs a longer push was meant to be where it is.
_FARTHEST = 0.5
_MOST_ROUNDS = 12


def make_room(body: Traveller, near: Iterable[Traveller], time: float) -> Traveller | None:
    """Returns a body that it stays inside, if it cannot be pushed clear of all."""
    home, others, inside = body.position, [], None
    for other in near:
        others.append((other, centre := other.position_at(time)))
        depth = body.radius + other.radius - math.dist(home, centre)
        if depth > _FARTHEST * body.radius:
            return other
        inside = other if depth > DEEPEST_START * min(body.radius, other.radius) else inside
    place = _clear_place(body, others, time) if inside else None
    if place is None:
        return inside
    body.trajectory.pushed_out += math.dist(home, place)
    body.simulation.move_start(place)
    return None


def _clear_place(body: Traveller, others: list[tuple[Traveller, Vec]], time: float) -> Vec | None:
    place = body.position
    for _ in range(_MOST_ROUNDS):
        look_around(body, place, time)
        planes = [link.shift_plane(place) for link in body.surfaces if link.give()]
        for other, centre in others:
            push = multiply(unit(sub(place, centre)), body.body.free)
            depth = body.radius + other.radius - math.dist(place, centre)
            planes.append((unit(push), depth / max(length(push), LEAST_LEVERAGE)))
        if all(least <= body.skin for _, least in planes):
            return place
        found = nearest_allowed(ZERO, planes)
        if found is None or math.dist(place := add(place, found[0]), body.position) > _FARTHEST * body.radius:
            break
    return None
