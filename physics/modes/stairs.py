"""Steps and kerbs: feels for ground just beyond an edge or a wall, as a walker's foot does."""

import math
from itertools import pairwise

from ..core.arcs import Arc
from ..core.tolerances import CLEAR_SKINS, FLAT, GLANCE
from ..core.vectors import ZERO, Vec, across, add, add_scaled, dot, length, scale, sub, unit
from ..queries.contacts import Contact
from ..queries.sphere import Sphere

# In radii: how far beyond a contact the foot comes down. Any further, and it would miss a narrow tread.
_REACH = 0.02
# In radii: the radius of the foot, which is a small sphere that is swept to find ground.
_FOOT = 0.005
# In skins. A smaller foot would only graze what it is set on.
_LEAST_FOOT = 4.0
# In step heights: the widest that a leaning riser may be.
_WIDEST_RISER = 4.0
#: In step heights: the foot gets no further from the sphere than this.
FURTHEST_FOOT = _WIDEST_RISER + 1.0
# A riser may lean, so the foot tries this many places, each further on.
_TRIES = 4


def steepest_cosine(max_slope: float) -> float:
    """Returns the least upward part of a normal that can be walked on."""
    return math.cos(max_slope + FLAT)


class Stairs:
    """Finds out whether an edge or a wall is a step, by casting a small sphere over it and down."""

    def __init__(self, sphere: Sphere, up: Vec, max_slope: float, height: float) -> None:
        self._sphere, self._up = sphere, up
        self._foot = sphere.resized(max(_FOOT * sphere.radius, _LEAST_FOOT * sphere.skin))
        self._reach = _REACH / _FOOT * self._foot.radius
        steepest = max_slope + FLAT
        self._level = steepest_cosine(max_slope)
        self._height = height + CLEAR_SKINS * sphere.skin
        # How far walkable ground can rise or fall in one reach, and how wide a riser of steeper ground can be.
        self._slack = self._reach * math.tan(steepest) + self._foot.radius / self._level
        self._widest = min(height / math.tan(steepest), _WIDEST_RISER * height)

    def is_walkable(self, normal: Vec) -> bool:
        return dot(normal, self._up) >= self._level

    def top_of(self, contact: Contact, ground: float) -> float | None:
        """Returns the height of the step that this contact is part of, if it can be climbed from `ground`."""
        up, sphere = self._up, self._sphere
        headroom = ground + self._height - dot(contact.point, up)
        if headroom < 0.0 or dot(contact.normal, up) < -GLANCE:
            return None
        onward = unit(across(scale(contact.normal, -1.0), up))
        start = add_scaled(add_scaled(contact.point, onward, -self._reach), up, headroom + self._slack)
        top, reach = ground + self._height, add_scaled(start, onward, 2.0 * self._reach)
        tread = self._tread(start, onward, 2.0 * self._reach, headroom + 2.0 * self._slack)
        if tread is not None and dot(tread.point, up) - self._rise(tread) <= top:
            top = dot(tread.point, up)
        elif not self._is_free(start, reach, add_scaled(reach, up, -headroom - 2.0 * self._slack)):
            # Otherwise the foot has passed right over something thin.
            return None
        centre = add_scaled(contact.point, contact.normal, contact.distance)
        climb = scale(up, max(min(top, ground + self._height) + sphere.radius - dot(centre, up), 0.0))
        return top if sphere.sweep(Arc(centre, climb)) is None else None

    def goes_on_below(self, contact: Contact, heading: Vec, ground: float) -> bool:
        """Whether there is ground beyond this edge, at most a step below the height `ground`."""
        up, lowest = self._up, ground - self._height
        outward, start = unit(across(contact.normal, up)), add_scaled(contact.point, up, self._slack)
        depth = max(dot(start, up) - lowest + self._slack, 0.0)
        tread = self._tread(start, outward if outward != ZERO else heading, self._reach, depth)
        return tread is not None and dot(tread.point, up) + self._rise(tread) >= lowest

    def _is_free(self, *points: Vec) -> bool:
        return all(self._foot.sweep(Arc(a, sub(b, a))) is None for a, b in pairwise(points))

    def _rise(self, tread: Contact) -> float:
        """Returns how far the tread's own slope can have taken the foot from the height of the step's edge."""
        return 2.0 * self._reach * length(across(tread.normal, self._up)) / dot(tread.normal, self._up)

    def _tread(self, start: Vec, onward: Vec, nearest: float, depth: float) -> Contact | None:
        """Returns the first walkable ground that the foot finds, moved on from `start` and down by `depth`."""
        for number in range(_TRIES + 1 if self._widest > self._reach else 1):
            reach = scale(onward, nearest + self._widest * (number / _TRIES) ** 2)
            if self._foot.sweep(Arc(start, reach)) is not None:
                break
            hit = self._foot.sweep(Arc(add(start, reach), scale(self._up, -depth)))
            if hit is not None and self.is_walkable(hit.contact.normal):
                return hit.contact
        return None
