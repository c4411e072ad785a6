"""The velocity that a Slide body takes among links that move."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ..core.projection import Plane, nearest_on, nearest_unless_squeezed
from ..core.tolerances import HEAD_ON, LEAST_LEVERAGE
from ..core.triangle import FACE, Triangle
from ..core.vectors import ZERO, Vec, add, dot, length, multiply, scale, sub, with_length
from ..queries.contacts import Contact

if TYPE_CHECKING:
    from .constraints import Link
    from .dynamic_body import Traveller

#: Links as one of their bodies sees them.
Sides = dict[Contact, "Link"]


def sides_of(body: "Traveller", links: Sequence["Link"]) -> Sides:
    """Those that can block it."""
    sides = {_side(body, link): link for link in links}
    return {contact: link for contact, link in sides.items() if contact.leverage >= LEAST_LEVERAGE}


def _side(body: "Traveller", link: "Link") -> Contact:
    if link.other is None:
        return replace(link.contact, distance=body.radius)
    other, sign = (link.other, 1.0) if link.body is body else (link.body, -1.0)
    offset = scale(link.normal, sign * body.radius)
    contact = Contact.at(Triangle([other.position] * 3), FACE, body.position, offset, body.body.free)
    contact.velocity = other.velocity
    return contact


def slide(body: "Traveller", links: Sequence["Link"], keep_speed: bool) -> None:
    """Without gravity. Sets its velocity, and marks the links that guide it. `links` are closed."""
    sides, wish = sides_of(body, links), multiply(body.body.velocity, body.body.free)
    body.velocity = guided(wish, sides, ZERO, [], keep_speed) or hold_all(sides, ZERO)


def hold_all(sides: Sides, velocity: Vec) -> Vec:
    """For a body that is squeezed."""
    for link in sides.values():
        link.idle = 0
    return velocity


def guided(wish: Vec, sides: Sides, carrier: Vec, holds: list[Plane], keep_speed: bool) -> Vec | None:
    """The allowed velocity nearest to `wish`. That and `holds` are in relation to the velocity `carrier`."""
    contacts = list(sides)
    planes = [contact.velocity_plane(carrier) for contact in contacts] + holds
    if (found := nearest_unless_squeezed(wish, planes)) is None:
        return None
    allowed, holding = found
    if not holding:
        return add(allowed, carrier)
    for number in holding:
        if number < len(contacts):
            sides[contacts[number]].idle = 0
    # What the surfaces force on it stays as it is. The rest is its own doing.
    forced = nearest_on(ZERO, [planes[number] for number in holding]) or ZERO
    own, spare = sub(allowed, forced), dot(wish, wish) - dot(forced, forced)
    if length(own) <= math.sin(HEAD_ON) * length(wish):
        # It gets through a door of its own width.
        walls = {contact: link for contact, link in sides.items() if not link.is_brushed(add(wish, carrier))}
        if len(walls) < len(sides):
            return guided(wish, walls, carrier, holds, keep_speed)
        own = ZERO
    elif keep_speed and spare > dot(own, own):
        own = with_length(own, math.sqrt(spare))
    return add((nearest_unless_squeezed(add(forced, own), planes) or found)[0], carrier)
