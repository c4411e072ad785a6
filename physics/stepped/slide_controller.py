"""The velocity that a Slide body takes among links that move."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ..core.projection import Plane, project_to_planes, project_unless_squeezed
from ..core.tolerances import HEAD_ON, LEAST_LEVERAGE
from ..core.triangle import FACE, Triangle
from ..core.vectors import ZERO, Vec, add, dot, length, multiply, scale, sub, with_length
from ..queries.contacts import Contact

if TYPE_CHECKING:
    from .constraints import ContactConstraint
    from .dynamic_body import Traveller

#: Links as one of their bodies sees them.
Sides = dict[Contact, "ContactConstraint"]


def sides_of(body: "Traveller", constraints: Sequence["ContactConstraint"]) -> Sides:
    """Those that can block it."""
    sides = {_side(body, constraint): constraint for constraint in constraints}
    return {contact: constraint for contact, constraint in sides.items() if contact.free_scale >= LEAST_LEVERAGE}


def _side(body: "Traveller", constraint: "ContactConstraint") -> Contact:
    if constraint.other is None:
        return replace(constraint.contact, distance=body.radius)
    other, sign = (constraint.other, 1.0) if constraint.body is body else (constraint.body, -1.0)
    offset = scale(constraint.normal, sign * body.radius)
    contact = Contact.at(Triangle([other.position] * 3), FACE, body.position, offset, body.body.free)
    contact.velocity = other.velocity
    return contact


def slide(body: "Traveller", constraints: Sequence["ContactConstraint"], keep_speed: bool) -> None:
    """Without gravity. Sets its velocity, and marks the links that guide it. `constraints` are closed."""
    sides, wish = sides_of(body, constraints), multiply(body.body.velocity, body.body.free)
    body.velocity = clip_velocity(wish, sides, ZERO, [], keep_speed) or hold_all(sides, ZERO)


def hold_all(sides: Sides, velocity: Vec) -> Vec:
    """For a body that is squeezed."""
    for constraint in sides.values():
        constraint.idle = 0
    return velocity


def clip_velocity(wish: Vec, sides: Sides, carrier: Vec, holds: list[Plane], keep_speed: bool) -> Vec | None:
    """The allowed velocity nearest to `wish`. That and `holds` are in relation to the velocity `carrier`."""
    contacts = list(sides)
    planes = [contact.velocity_plane(carrier) for contact in contacts] + holds
    if (found := project_unless_squeezed(wish, planes)) is None:
        return None
    allowed, holding = found
    if not holding:
        return add(allowed, carrier)
    for number in holding:
        if number < len(contacts):
            sides[contacts[number]].idle = 0
    # What the surfaces force on it stays as it is. The rest is its own doing.
    forced = project_to_planes(ZERO, [planes[number] for number in holding]) or ZERO
    own, spare = sub(allowed, forced), dot(wish, wish) - dot(forced, forced)
    if length(own) <= math.sin(HEAD_ON) * length(wish):
        # It gets through a door of its own width.
        walls = {
            contact: constraint
            for contact, constraint in sides.items()
            if not constraint.is_brushed(add(wish, carrier))
        }
        if len(walls) < len(sides):
            return clip_velocity(wish, walls, carrier, holds, keep_speed)
        own = ZERO
    elif keep_speed and spare > dot(own, own):
        own = with_length(own, math.sqrt(spare))
    return add((project_unless_squeezed(add(forced, own), planes) or found)[0], carrier)
