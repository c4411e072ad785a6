"""A body that starts a little way inside others is pushed out of them. One that starts deep inside passes through."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from ..core.projection import project_to_halfspaces
from ..core.tolerances import DEEPEST_START, LEAST_LEVERAGE
from ..core.vectors import ZERO, Vec, add, length, multiply, sub, unit
from ..kinematic.moving_ball import MovingBall
from .traveller import Traveller

# In radii. A start that needs a longer push was meant to be where it is.
_LONGEST_PUSH = 0.5
# Each round pushes it out of the tangent planes, and curved neighbours need a few.
_MOST_ROUNDS = 12


class _Other(NamedTuple):
    name: str
    centre: Vec
    radius: float


def resolve_spawn_overlap(body: Traveller, near: Iterable[Traveller], time: float) -> bool:
    """Pushes a body out of those that it starts in. Returns False if it stays inside one of `near`.

    It ignores a fixed body that it stays inside, until it is clear of that.
    """
    home, movers = body.simulation.position, body.contacts.movers
    balls = [mover for mover in movers if isinstance(mover, MovingBall) and mover.touches(home, time, 2 * body.radius)]
    others, is_deep = [_Other(ball.name, ball.centre_at(time), ball.thickness) for ball in balls], False
    for other in near:
        others.append(_Other(other.name, other.position_at(time), other.radius))
        if is_deep := _depth(body, home, others[-1]) > _LONGEST_PUSH * body.radius:
            break
    inside = [_depth(body, home, other) > DEEPEST_START * min(body.radius, other.radius) for other in others]
    if not any(inside):
        return True
    if not is_deep and (place := _clear_place(body, home, others, time)) is not None:
        body.trajectory.pushed_out += math.dist(home, place)
        body.simulation.move_start(place)
        return True
    body.trajectory.started_in = others[inside.index(True)].name
    body.contacts.ignore([ball for ball, flag in zip(balls, inside, strict=False) if flag])
    return not any(inside[len(balls) :])


def _depth(body: Traveller, place: Vec, other: _Other) -> float:
    return body.radius + other.radius - math.dist(place, other.centre)


def _clear_place(body: Traveller, home: Vec, others: list[_Other], time: float) -> Vec | None:
    """Returns a place near `home` that is clear of the others and of all surfaces, if there is one."""
    place = home
    for _ in range(_MOST_ROUNDS):
        body.contacts.update(place, time)
        planes = [constraint.shift_plane(place) for constraint in body.contacts.surfaces if constraint.inverse_mass()]
        for other in others:
            away = multiply(unit(sub(place, other.centre)), body.free)
            planes.append((unit(away), _depth(body, place, other) / max(length(away), LEAST_LEVERAGE)))
        if all(least <= body.skin for _, least in planes):
            return place
        found = project_to_halfspaces(ZERO, planes)
        if found is None or math.dist(place := add(place, found[0]), home) > _LONGEST_PUSH * body.radius:
            break
    return None
