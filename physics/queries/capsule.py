"""Capsule queries against a world: overlap, contacts, penetration and the sweep."""

import math
from collections.abc import Iterator
from functools import cached_property
from weakref import WeakKeyDictionary

from ..core.arcs import Arc
from ..core.projection import project_to_halfspaces
from ..core.tolerances import LEAST_LEVERAGE
from ..core.triangle import Triangle
from ..core.vectors import (
    AXES,
    ONES,
    ZERO,
    Vec,
    across,
    add,
    add_scaled,
    as_vec,
    cross,
    dot,
    length,
    multiply,
    scale,
    unit,
)
from ..geometry.extrusion import extruded
from ..geometry.world import World
from .axis import ON_AXIS, closest_share, cover, meetings
from .contacts import Contact, without_seams
from .depenetration import NoRoomError
from .sphere import Hit, Penetration, Sphere

# A count: the level directions in which a way off a face that crosses the axis is looked for.
_DIRECTIONS = 16
# A count: the steps of that search, each an eighth of the capsule's height.
_STEPS = 16
# In radii: how finely it places the end of a face.
_JUST_OFF = 0.1

_EXTRUSIONS: WeakKeyDictionary[World, dict[Vec, World]] = WeakKeyDictionary()


class Capsule:
    """A sphere that is swept from its lower centre by `segment`, in one world. It has the queries of a `Sphere`.

    Each takes the lower centre. Contacts are on the world's own triangles, with the distance from the capsule's axis.
    """

    def __init__(self, world: World, radius: float, segment: Vec, skin: float | None = None, free: Vec = ONES) -> None:
        if not all(map(math.isfinite, segment)):
            raise ValueError(f"A capsule's segment must be finite, not {segment}")
        self.world, self.radius, self.segment, self.free = world, radius, as_vec(tuple(map(float, segment))), free
        self.skin = Sphere(world, radius, skin).skin

    @cached_property
    def extrusion(self) -> World:
        """The world in which it is the sphere at its lower centre. All capsules with one segment share that."""
        known = _EXTRUSIONS.setdefault(self.world, {})
        if self.segment not in known:
            known[self.segment] = World(extruded(self.world.surfaces, self.segment))
        return known[self.segment]

    @cached_property
    def _sphere(self) -> Sphere:
        return Sphere(self.extrusion, self.radius, self.skin, self.free)

    def resized(self, radius: float) -> "Capsule":
        """Returns a capsule of another radius, with the same world, segment, skin and free axes."""
        return Capsule(self.world, radius, self.segment, self.skin, self.free)

    def _around(self, start: Vec, way: Vec, reach: float) -> list[Triangle]:
        """Returns the triangles within reach of a line, and perhaps others, in order of index."""
        return self.world.triangles(sorted({i for ball in cover(start, way, reach) for i in self.world.near(*ball)}))

    def touches(self, centre: Vec) -> list[Contact]:
        """Returns a contact for every triangle that it overlaps or is within a skin of, in order of index."""
        reach = self.radius + self.skin
        contacts = (self.contact_with(each, centre) for each in self._around(centre, self.segment, reach))
        return [contact for contact in contacts if contact.distance <= reach]

    def contacts(self, centre: Vec) -> list[Contact]:
        """Returns a contact for every surface touched. Seams (internal edges and vertices) are left out."""
        return without_seams(self.touches(centre), self.radius, self.skin)

    def contact_with(self, triangle: Triangle, centre: Vec) -> Contact:
        """Returns the contact at the triangle's closest point to the axis, however far away that is."""
        on_axis = add_scaled(centre, self.segment, closest_share(triangle, centre, self.segment))
        dx, dy, dz, feature = triangle.offset_to(*on_axis)
        return Contact.at(triangle, feature, on_axis, (dx, dy, dz), self.free)

    def overlaps(self, centre: Vec) -> bool:
        """Whether it is more than a skin deep in any triangle."""
        return any(touch.distance < self.radius - self.skin for touch in self.touches(centre))

    def sweep(self, arc: Arc) -> Hit | None:
        """Casts it along the arc of its lower centre. Returns the first touch that would go deeper than the skin."""
        if (hit := self._sphere.sweep(arc)) is None:
            return None
        # The contact is on the extrusion, so the surface is somewhere on an axis that stands there.
        return hit._replace(contact=self.contact_with(self._crossing(hit.contact.point)[0], arc.position_at(hit.time)))

    def penetration(self, centre: Vec, heading: Vec = (1.0, 0.0, 0.0)) -> Penetration | None:
        """Returns the shortest move found that frees it without taking its middle through a face.

        Returns None if it overlaps nothing, and raises `NoRoomError` if no move is found.
        """
        if self.segment == ZERO or not (crossing := self._crossing(centre)):
            return self._sphere.penetration(centre, heading)
        # The extrusion is hollow, so the sphere must be outside it before it can be pushed clear.
        for move in self._moves_off_faces(centre, heading):
            try:
                push = self._sphere.penetration(add(centre, move), heading)
            except NoRoomError:
                continue
            whole = add_scaled(move, push.direction, push.depth) if push else move
            if not self._crossing(add(centre, whole)):
                whole = self._shortened(centre, whole)
                return Penetration(unit(whole), length(whole))
        raise NoRoomError(sorted(set(map(self.world.name_of, crossing))))

    def _crossing(self, centre: Vec) -> list[Triangle]:
        """Returns the triangles that its axis goes through, those nearest to its middle first."""
        slack = self.skin + ON_AXIS * length(self.segment)
        return [each for each, _ in meetings(self._around(centre, self.segment, slack), centre, self.segment, slack)]

    def _moves_off_faces(self, centre: Vec, heading: Vec) -> Iterator[Vec]:
        """Yields for each direction the first move that leaves no face across the axis, the shortest first."""
        up = unit(self.segment)
        x = unit(max((across(axis, up) for axis in AXES), key=length))
        y = cross(up, x)
        angles = (math.tau * number / _DIRECTIONS for number in range(_DIRECTIONS))
        level = [add_scaled(scale(x, math.cos(angle)), y, math.sin(angle)) for angle in angles]
        level.sort(key=lambda way: -dot(way, heading))
        ways = dict.fromkeys(unit(multiply(way, self.free)) for way in (up, *level, scale(up, -1.0)))
        left, step = [way for way in ways if way != ZERO], 2.0 * (length(self.segment) + 2.0 * self.radius) / _STEPS
        for number in range(1, _STEPS + 1):
            left = [way for way in left if not self._is_walled_off(centre, scale(way, number * step))]
            clear = [way for way in left if not self._crossing(add(centre, scale(way, number * step)))]
            left = [way for way in left if way not in clear]
            reached = {way: self._just_off(centre, way, (number - 1) * step, number * step) for way in clear}
            yield from (scale(way, reached[way]) for way in sorted(clear, key=reached.__getitem__))

    def _is_walled_off(self, centre: Vec, move: Vec) -> bool:
        """Whether the move takes its middle through a face."""
        middle = add_scaled(centre, self.segment, 0.5)
        end = add(middle, move)
        return any(each.is_crossed(middle, end, self.skin) for each in self._around(middle, move, self.skin))

    def _just_off(self, centre: Vec, way: Vec, short: float, enough: float) -> float:
        """Returns a distance between the two that takes the axis off the faces, by far less than the radius."""
        while enough - short > _JUST_OFF * self.radius:
            half = 0.5 * (short + enough)
            short, enough = (half, enough) if self._crossing(add_scaled(centre, way, half)) else (short, half)
        return enough

    def _shortened(self, centre: Vec, move: Vec) -> Vec:
        """Returns a move that frees it, slid back along the surfaces where it ends if there is room for that."""
        contacts = self._sphere.contacts(add(centre, move))
        planes = [each.shift_plane(self.radius) for each in contacts if each.free_scale >= LEAST_LEVERAGE]
        shorter = add(move, found[0]) if (found := project_to_halfspaces(scale(move, -1.0), planes)) else move
        return move if self.overlaps(add(centre, shorter)) or self._is_walled_off(centre, shorter) else shorter
