"""Moves the ends of a step until no body is in a surface or in another body. Velocities stay as they are."""

import math
from collections.abc import Sequence

from ..core.projection import project_to_halfspaces
from ..core.tolerances import CLOSED, EASED_OVERLAP, MOST_OVERLAP, NEAR, PRESSED_IN, ROUNDING
from ..core.vectors import ZERO, Vec, add, add_scaled, dot, length, multiply, scale
from .constraints import ContactConstraint, by_body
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
    for constraint in body.surfaces:
        a, b, c = constraint.normal
        if (depth := constraint.offset - a * x - b * y - c * z) > slack:
            break
    else:
        return place
    if constraint.contact.free_scale == 1.0 and depth <= _LONGEST_PUSH * body.radius:
        # Mostly one surface decides.
        freed = x + a * depth, y + b * depth, z + c * depth
        if all(dot(other.normal, freed) >= other.offset - slack for other in body.surfaces):
            return freed
    planes = []
    for constraint in body.surfaces:
        if constraint.inverse_mass():
            planes.append(constraint.shift_plane(place))
        elif constraint.offset - dot(constraint.normal, place) > PRESSED_IN * body.radius:
            return None
    for allowance in (0.0, CLOSED * body.radius):
        found = project_to_halfspaces(ZERO, [(push, least - allowance) for push, least in planes])
        if found is not None and length(found[0]) <= _LONGEST_PUSH * body.radius:
            return add(place, found[0])
    return None


def project_onto(body: Traveller, constraints: Sequence[ContactConstraint], place: Vec) -> Vec:
    """The end of a step, put back on surfaces that the body has followed."""
    planes = [constraint.shift_plane(place) for constraint in body.surfaces if constraint.inverse_mass()]
    planes += [
        (scale(push, -1.0), -least) for push, least in (constraint.shift_plane(place) for constraint in constraints)
    ]
    found = project_to_halfspaces(ZERO, planes)
    return add(place, found[0]) if found and length(found[0]) <= 2.0 * NEAR * body.radius else place


def solve_positions(
    places: dict[Traveller, Vec], pairs: Sequence[ContactConstraint]
) -> tuple[list[Traveller], ContactConstraint | None]:
    """Changes `places`. Returns the bodies that surfaces leave no room, and the deepest pair that stays too deep."""
    trapped = []
    for body, place in places.items():
        if (freed := out_of_surfaces(body, place)) is None:
            trapped.append(body)
        else:
            places[body] = freed
    if trapped:
        return trapped, None
    of_body: dict[Traveller, list[ContactConstraint]] = {}
    doubtful, deepest = pairs, None
    for _ in range(_MOST_ROUNDS):
        moved: dict[Traveller, None] = {}
        worst, deepest = MOST_OVERLAP, None
        for constraint in doubtful:
            body, other = constraint.bodies
            depth = body.radius + other.radius - math.dist(places[body], places[other])
            if depth > _WORTH_EASING * constraint.radius:
                _part(constraint, other, places, depth - EASED_OVERLAP * constraint.radius)
                moved[body] = moved[other] = None
                if depth > worst * constraint.radius:
                    worst, deepest = depth / constraint.radius, constraint
        for body in moved:
            places[body] = out_of_surfaces(body, places[body]) or places[body]
        if deepest is None:
            break
        of_body = of_body or by_body(pairs)
        doubtful = list({constraint: None for body in moved for constraint in of_body[body]})
    return [], deepest


def _part(constraint: ContactConstraint, other: Traveller, places: dict[Traveller, Vec], depth: float) -> None:
    body, normal = constraint.body, constraint.normal
    ratio = min(max(other.body.mass / body.body.mass, 1.0 / _HEAVIEST), _HEAVIEST)
    ours, theirs = multiply(normal, body.body.free), multiply(normal, other.body.free)
    give = ratio * length(ours) ** 2 + length(theirs) ** 2
    if constraint.inverse_mass():
        step = min(min(_EAGERNESS * depth, depth + EASED_OVERLAP * constraint.radius) / give, constraint.radius)
        places[body] = add_scaled(places[body], ours, step * ratio)
        places[other] = add_scaled(places[other], theirs, -step)
