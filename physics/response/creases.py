"""Tells the next facet of a curve from the edge of something that lies on it, and from a wall to bounce off."""

import math

from ..core.tolerances import FLAT, LONE_HOP, LOWEST_LIP
from ..core.triangle import FACE, FIRST_EDGE, FIRST_VERTEX
from ..core.vectors import Vec, angle_between, dot, length, sub, unit
from ..queries.contacts import Contact, sharing

# What leads up to a contact must climb at least this share as steeply as the ball would have to.
_LEADS_UP = 0.5


def is_lip(contact: Contact, normal: Vec, touches: list[Contact], smooth_angle: float, skin: float) -> bool:
    """Whether no gentle face or edge leads up to this contact from the surface with this normal."""
    if contact.feature == FACE or dot(contact.normal, normal) >= 1.0 - LOWEST_LIP:
        return False
    turn = sub(contact.normal, normal)
    least, most = _LEADS_UP * length(turn), math.sin(smooth_angle)
    for touch in sharing(contact, touches, skin):
        triangle = touch.triangle
        facing = dot(triangle.normal, normal)
        tilt = dot(triangle.normal, unit(turn)) * math.copysign(1.0, facing) - abs(facing) * dot(normal, unit(turn))
        if abs(facing) >= math.cos(smooth_angle) and tilt >= least:
            return False
        if any(least <= abs(dot(triangle.direction(edge), normal)) <= most for edge in _edges_at(touch.feature)):
            return False
    return True


def graze(
    contact: Contact,
    heading: Vec,
    normal: Vec,
    way: float,
    touches: list[Contact],
    smooth_angle: float,
    radius: float,
    skin: float,
) -> tuple[float, float] | None:
    """Tells whether a bounce along a curve is the last. If so, returns a crease's angle and a facet's length.

    Bounces along a curve die away, but facets keep them alive, so one that is no steeper than a crease is the last. The
    ball has come `way` from a surface with this normal.
    """
    steepness = -dot(contact.normal, heading)
    if not 0.0 < way * steepness <= 2.0 * LONE_HOP * radius:
        return None
    turned = angle_between(normal, contact.normal)
    if not FLAT < turned <= 2.0 * smooth_angle or steepness > turned:
        return None
    facet = min(contact.triangle.chord(heading), way)
    crease = turned * facet / way
    is_last = crease <= smooth_angle and steepness <= math.sin(crease)
    return (crease, facet) if is_last and not is_lip(contact, normal, touches, smooth_angle, skin) else None


def _edges_at(feature: int) -> tuple[int, ...]:
    if feature >= FIRST_VERTEX:
        return feature - FIRST_VERTEX, feature - FIRST_VERTEX - 1
    return () if feature == FACE else (feature - FIRST_EDGE,)
