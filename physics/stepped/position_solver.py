"""Moves the ends of a step until no body is in a surface or in another body. Velocities stay as they are."""

from collections.abc import Mapping, Sequence

from ..core.projection import project_to_halfspaces
from ..core.segments import distance_between
from ..core.tolerances import CLOSED, EASED_OVERLAP, MOST_OVERLAP, NEAR, PRESSED_IN, ROUNDING
from ..core.vectors import ZERO, Vec, add, add_scaled, dot, length, multiply, scale
from .constraints import ContactConstraint, by_body
from .contact_set import ContactSet
from .dynamic_body import DynamicBody

# Sweeps over the pairs. A tall stack needs many, and a squeeze would never end.
_MOST_ROUNDS = 150
# Over-relaxation: pushing a little too far speeds a tall stack up.
_OVER_RELAXATION = 1.3
# A heavy body counts as at most this many of a light one, or it would take too long to lift it.
_HEAVIEST = 4.0
# In radii. A longer way out of a wedge than this is none.
_LONGEST_PUSH = 1.0
# In radii. It is deeper than bodies are eased to, so that a pair which has just been eased is left alone.
_WORTH_EASING = 1.5 * EASED_OVERLAP


def out_of_surfaces(contacts: ContactSet, place: Vec) -> Vec | None:
    """Returns the nearest place that a body's surfaces allow, or None if they leave it no room."""
    (x, y, z), radius, surfaces = place, contacts.body.radius, contacts.surfaces
    slack = ROUNDING * radius
    for entered in surfaces:
        a, b, c = entered.normal
        if (depth := entered.offset - a * x - b * y - c * z) > slack:
            break
    else:
        return place
    if entered.contact.free_scale == 1.0 and depth <= _LONGEST_PUSH * radius:
        # Mostly one surface decides.
        freed = x + a * depth, y + b * depth, z + c * depth
        if all(dot(other.normal, freed) >= other.offset - slack for other in surfaces):
            return freed
    planes = []
    for constraint in surfaces:
        if constraint.inverse_mass():
            planes.append(constraint.shift_plane(place))
        elif constraint.offset - dot(constraint.normal, place) > PRESSED_IN * radius:
            return None
    for allowance in (0.0, CLOSED * radius):
        found = project_to_halfspaces(ZERO, [(normal, least - allowance) for normal, least in planes])
        if found is not None and length(found[0]) <= _LONGEST_PUSH * radius:
            return add(place, found[0])
    return None


def project_onto(contacts: ContactSet, followed: Sequence[ContactConstraint], place: Vec) -> Vec:
    """Puts the end of a step back on the surfaces that the body has followed, if they are near."""
    planes = [constraint.shift_plane(place) for constraint in contacts.surfaces if constraint.inverse_mass()]
    planes += [(scale(normal, -1.0), -least) for normal, least in (each.shift_plane(place) for each in followed)]
    found = project_to_halfspaces(ZERO, planes)
    return add(place, found[0]) if found and length(found[0]) <= 2.0 * NEAR * contacts.body.radius else place


def solve_positions(
    places: dict[DynamicBody, Vec], contacts: Mapping[DynamicBody, ContactSet], pairs: Sequence[ContactConstraint]
) -> tuple[list[DynamicBody], ContactConstraint | None]:
    """Changes `places`. Returns the bodies that surfaces leave no room, and the deepest pair that stays too deep."""
    trapped = []
    for body, place in places.items():
        if (freed := out_of_surfaces(contacts[body], place)) is None:
            trapped.append(body)
        else:
            places[body] = freed
    if trapped:
        return trapped, None
    of_body: dict[DynamicBody, list[ContactConstraint]] = {}
    doubtful, deepest = pairs, None
    for _ in range(_MOST_ROUNDS):
        moved: dict[DynamicBody, None] = {}
        worst, deepest = MOST_OVERLAP, None
        for pair in doubtful:
            body, other = pair.bodies
            depth = (
                body.radius + other.radius - distance_between(places[body], body.segment, places[other], other.segment)
            )
            if depth > _WORTH_EASING * pair.radius:
                _part(pair, places, depth - EASED_OVERLAP * pair.radius)
                moved[body] = moved[other] = None
                if depth > worst * pair.radius:
                    worst, deepest = depth / pair.radius, pair
        for body in moved:
            places[body] = out_of_surfaces(contacts[body], places[body]) or places[body]
        if deepest is None:
            break
        of_body = of_body or by_body(pairs)
        doubtful = list({pair: None for body in moved for pair in of_body[body]})
    return [], deepest


def _part(pair: ContactConstraint, places: dict[DynamicBody, Vec], depth: float) -> None:
    """Moves two bodies apart by this depth, the lighter one further."""
    (body, other), normal = pair.bodies, pair.normal
    ratio = min(max(other.mass / body.mass, 1.0 / _HEAVIEST), _HEAVIEST)
    ours, theirs = multiply(normal, body.free), multiply(normal, other.free)
    mobility = ratio * length(ours) ** 2 + length(theirs) ** 2
    if pair.inverse_mass():
        step = min(min(_OVER_RELAXATION * depth, depth + EASED_OVERLAP * pair.radius) / mobility, pair.radius)
        places[body] = add_scaled(places[body], ours, step * ratio)
        places[other] = add_scaled(places[other], theirs, -step)
