"""The normal that a smooth-shaded surface shows at a contact."""

import math
from typing import Protocol

from ..core.tolerances import SAME_SHADING, STEEPEST_SHADING
from ..core.triangle import FACE, Triangle
from ..core.vectors import ZERO, Vec, across, add_scaled, dot, length, scale, unit
from .contacts import Contact, sharing


class Shaded(Protocol):
    """A world or a mover, which knows the shading normals at its triangles' corners."""

    def shading_of(self, triangle: Triangle) -> list[Vec] | None: ...


def shading_normal(world: Shaded, contact: Contact, touches: list[Contact], skin: float) -> Vec:
    """Returns the shading normal at a contact, pointing towards the body.

    A sharp edge, the rim of a flat face and a surface without smooth shading give the true normal.
    """
    if contact.feature == FACE:
        meeting = [contact]
    else:
        meeting = [touch for touch in sharing(contact, touches, skin) if touch.triangle.has_area]
    normals = [_interpolate(world, touch) for touch in meeting]
    if not normals or any(math.dist(normal, normals[0]) > SAME_SHADING for normal in normals):
        return contact.normal
    return normals[0] if dot(normals[0], contact.normal) > math.cos(STEEPEST_SHADING) else contact.normal


def _interpolate(world: Shaded, contact: Contact) -> Vec:
    triangle = contact.acting
    corners = world.shading_of(triangle)
    if corners is None or all(length(across(normal, triangle.normal)) < SAME_SHADING for normal in corners):
        return contact.normal
    blend = ZERO
    for normal, weight in zip(corners, triangle.weights(contact.point), strict=True):
        blend = add_scaled(blend, normal, weight)
    return scale(unit(blend), math.copysign(1.0, dot(blend, contact.normal)))
