"""Moves the ends of a step until no body is in a surface or in another body. Velocities stay as they are."""

import math
from collections.abc import Sequence

from ..core.projection import nearest_allowed
from ..core.tolerances import CLOSED, EASED_OVERLAP, MOST_OVERLAP, NEAR, PRESSED_IN, ROUNDING
from ..core.vectors import ZERO, Vec, add, add_scaled, dot, length, multiply, scale
from .constraints import Link, by_body
from .dynamic_body import Traveller

_MOST_ROUNDS = 150
# Pushing a little too far speeds a tall stack up.
_EAGERNESS = 1.3
# A heavy body counts as at most this many of a light one, or it would take too long to lift it.
_HEAVIEST = 4.0
# In radii. A longer way out of a wedge than this is none.
_LONGEST_PUSH = 1.0
# Deeper than bodies are eased to, so that a pair which has just been eased is left alone.
_WORTH_EASING = 1.5 * EASED_OVERLAP


def out_of_surfaces(body: Traveller, place: Vec) -> Vec | None:
    """The nearest place that its surfaces allow, if there is one."""
    (x, y, z), slack = place, ROUNDING * body.radius
    for link in body.surfaces:
        a, b, c = link.normal
        if (depth := link.offset - a * x - b * y - c * z) > slack:
            break
    else:
        return place
    if link.contact.leverage == 1.0 and depth <= _LONGEST_PUSH * body.radius:
        # Mostly one surface decides.
        freed = x + a * depth, y + b * depth, z + c * depth
        if all(dot(other.normal, freed) >= other.offset - slack for other in body.surfaces):
            return freed
    planes = []
    for link in body.surfaces:
        if link.give():
            planes.append(link.shift_plane(place))
        elif link.offset - dot(link.normal, place) > PRESSED_IN * body.radius:
            return None
    for allowance in (0.0, CLOSED * body.radius):
        found = nearest_allowed(ZERO, [(push, least - allowance) for push, least in planes])
        if found is not None and length(found[0]) <= _LONGEST_PUSH * body.radius:
            return add(place, found[0])
    return None


def seated(body: Traveller, links: Sequence[Link], place: Vec) -> Vec:
    """The end of a step, put back on surfaces that the body has followed."""
    planes = [link.shift_plane(place) for link in body.surfaces if link.give()]
    planes += [(scale(push, -1.0), -least) for push, least in (link.shift_plane(place) for link in links)]
    found = nearest_allowed(ZERO, planes)
    return add(place, found[0]) if found and length(found[0]) <= 2.0 * NEAR * body.radius else place


def separate(places: dict[Traveller, Vec], pairs: Sequence[Link]) -> tuple[list[Traveller], Link | None]:
    """Changes `places`. Returns the bodies that surfaces leave no room, and the deepest pair that stays too deep."""
    trapped = []
    for body, place in places.items():
        if (freed := out_of_surfaces(body, place)) is None:
            trapped.append(body)
        else:
            places[body] = freed
    if trapped:
        return trapped, None
    of_body: dict[Traveller, list[Link]] = {}
    doubtful, deepest = pairs, None
    for _ in range(_MOST_ROUNDS):
        moved: dict[Traveller, None] = {}
        worst, deepest = MOST_OVERLAP, None
        for link in doubtful:
            body, other = link.bodies
            depth = body.radius + other.radius - math.dist(places[body], places[other])
            if depth > _WORTH_EASING * link.radius:
                _part(link, other, places, depth - EASED_OVERLAP * link.radius)
                moved[body] = moved[other] = None
                if depth > worst * link.radius:
                    worst, deepest = depth / link.radius, link
        for body in moved:
            places[body] = out_of_surfaces(body, places[body]) or places[body]
        if deepest is None:
            break
        of_body = of_body or by_body(pairs)
        doubtful = list({link: None for body in moved for link in of_body[body]})
    return [], deepest


def _part(link: Link, other: Traveller, places: dict[Traveller, Vec], depth: float) -> None:
    body, normal = link.body, link.normal
    ratio = min(max(other.body.mass / body.body.mass, 1.0 / _HEAVIEST), _HEAVIEST)
    ours, theirs = multiply(normal, body.body.free), multiply(normal, other.body.free)
    give = ratio * length(ours) ** 2 + length(theirs) ** 2
    if link.give():
        step = min(min(_EAGERNESS * depth, depth + EASED_OVERLAP * link.radius) / give, link.radius)
        places[body] = add_scaled(places[body], ours, step * ratio)
        places[other] = add_scaled(places[other], theirs, -step)
