"""Contacts between a sphere and triangles, and their reduction to one for each surface."""

import math
from dataclasses import dataclass

from ..core.projection import Plane
from ..core.triangle import FACE, FIRST_EDGE, FIRST_VERTEX, Triangle
from ..core.vectors import ONES, ZERO, Vec, across, add_scaled, dot, length, multiply, scale, sub, unit


@dataclass(slots=True, eq=False)
class Contact:
    """Where a sphere touches one face, edge or vertex."""

    triangle: Triangle
    feature: int
    point: Vec
    normal: Vec  # towards the centre
    distance: float  # from the centre
    free: Vec  # 1 on the axes along which the body may move, 0 on the others
    free_normal: Vec  # the normal without its locked axes, made unit again
    free_scale: float  # how much of the normal that is
    velocity: Vec = ZERO  # the surface's own
    overlay: Triangle | None = None  # of another collider at the same point, if that has precedence

    @property
    def acting(self) -> Triangle:
        """The triangle whose collider gives the contact its name, its material and its motion."""
        return self.overlay or self.triangle

    @classmethod
    def at(cls, triangle: Triangle, feature: int, centre: Vec, offset: Vec, free: Vec) -> "Contact":
        """Makes a contact from the sphere's centre, and the `offset` from the contact point to that."""
        (x, y, z), (dx, dy, dz), distance = centre, offset, math.hypot(*offset)
        normal = (dx / distance, dy / distance, dz / distance) if distance else triangle.normal
        free_normal, free_scale = normal, 1.0
        if free != ONES:
            within = multiply(normal, free)
            free_normal, free_scale = unit(within), length(within)
        return cls(triangle, feature, (x - dx, y - dy, z - dz), normal, distance, free, free_normal, free_scale)

    def closing_speed(self, velocity: Vec) -> float:
        """Returns how fast a body of this velocity approaches the surface, along the normal."""
        (nx, ny, nz), (ux, uy, uz), (vx, vy, vz) = self.normal, self.velocity, velocity
        return nx * (ux - vx) + ny * (uy - vy) + nz * (uz - vz)

    def velocity_plane(self, carrier: Vec = ZERO) -> Plane:
        """Returns the half-space of velocities that do not enter the surface, in relation to the velocity `carrier`."""
        return self.free_normal, dot(self.normal, sub(self.velocity, carrier)) / self.free_scale

    def acceleration_plane(self, velocity: Vec) -> Plane:
        """Returns the half-space of accelerations that do not enter it. An edge or a vertex curves away."""
        if self.feature == FACE:
            return self.free_normal, 0.0
        turning = self.turning(velocity)
        return self.free_normal, -dot(turning, turning) / (self.distance * self.free_scale)

    def shift_plane(self, wanted_distance: float) -> Plane:
        """Returns the half-space of moves that leave the centre at least this far from it."""
        return self.free_normal, (wanted_distance - self.distance) / self.free_scale

    def turning(self, motion: Vec) -> Vec:
        """Returns the part of a motion that turns the normal."""
        if self.feature == FACE:
            return ZERO
        return across(self._off_the_edge(motion), self.normal)

    def seen_from(self, centre: Vec) -> "Contact":
        """Returns the contact with the same feature from another centre, as if the feature had no end."""
        offset = sub(centre, self.point)
        if self.feature == FACE:
            offset = scale(self.normal, dot(offset, self.normal))
        seen = Contact.at(self.triangle, self.feature, centre, self._off_the_edge(offset), self.free)
        seen.overlay = self.overlay
        return seen

    def _off_the_edge(self, vector: Vec) -> Vec:
        if FIRST_EDGE <= self.feature < FIRST_VERTEX:
            return across(vector, self.triangle.direction(self.feature - FIRST_EDGE))
        return vector


def sharing(contact: Contact, touches: list[Contact], skin: float) -> list[Contact]:
    """Returns the touches at this contact's point: one for each triangle that meets there."""
    return [touch for touch in touches if math.dist(touch.point, contact.point) <= skin]


def seam_angle(radius: float, skin: float) -> float:
    """Returns how far the normal of a seam's edge can lean, while the sphere lies on the face beside it."""
    return 2.0 * math.sqrt(skin / radius)


def without_seams(touches: list[Contact], radius: float, skin: float) -> list[Contact]:
    """Reduces the touches to one contact for each surface, however that is cut into triangles or objects.

    Faces go first, then edges, then vertices, the nearest of each first. An edge or a vertex on or behind the tangent
    plane of a contact already taken is a seam in that surface, or ghost contact.
    """
    if len(touches) < 2:
        return touches
    ordered = sorted(touches, key=lambda c: (c.feature != FACE, c.feature >= FIRST_VERTEX, c.distance))
    taken: list[Contact] = []
    for touch in ordered:
        if touch.feature == FACE:
            if all(touch.normal != other.normal for other in taken):
                taken.append(touch)
        elif all(dot(other.normal, sub(touch.point, other.point)) > skin for other in taken):
            taken.append(_over_a_crack(ordered, touch, seam_angle(radius, skin), skin) or touch)
    return taken


def _over_a_crack(touches: list[Contact], touch: Contact, lean: float, skin: float) -> Contact | None:
    """Returns a face contact, if `touch` is one rim of a crack in a flat surface that is too fine to fall into."""
    centre = add_scaled(touch.point, touch.normal, touch.distance)
    rims = [
        (rim, sideways)
        for rim in touches
        if rim.triangle.has_area and length(sideways := across(rim.normal, rim.triangle.normal)) < lean
    ]
    for rim, sideways in rims:
        normal = rim.triangle.normal
        stands_out = dot(normal, sub(touch.point, rim.point)) * math.copysign(1.0, dot(normal, rim.normal)) > skin
        if stands_out or dot(touch.normal, rim.normal) < math.cos(2.0 * lean):
            continue
        for other, other_sideways in rims:
            level = abs(dot(normal, sub(other.point, rim.point))) <= skin
            if level and dot(sideways, other_sideways) < 0.0 and math.dist(rim.point, other.point) > 0.0:
                flat = length(across(other.triangle.normal, normal)) * rim.distance <= skin
                if flat:
                    offset = scale(normal, dot(normal, sub(centre, rim.point)))
                    return Contact.at(rim.triangle, FACE, centre, offset, rim.free)
    return None
