"""Sphere queries against a world: overlap, contacts, penetration and the sweep."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from ..core.arcs import Arc, travel_time
from ..core.tolerances import CLEAR_SKINS, skin_for
from ..core.triangle import Triangle
from ..core.vectors import ONES, Vec, length, unit
from ..geometry.world import World
from .batch_culling import Candidates
from .candidate_cache import CandidateCache
from .contacts import Contact, without_seams
from .depenetration import depenetrate
from .time_of_impact import plane_time, time_of_impact

# A share of the radius in which the candidate cache is valid. A sweep refills the cache with this much left, or it
# would creep up to the edge in ever smaller steps.
_LEAST_ROOM = 0.3


class Hit(NamedTuple):
    """The result of a sphere cast."""

    time: float  # of first touch, from the arc's start
    sunk_time: float  # at which the sphere would have been a skin deep in anything
    contact: Contact


class Penetration(NamedTuple):
    """The minimum translation that frees a sphere, as a unit vector and a distance."""

    direction: Vec
    depth: float


class Sphere:
    """A sphere of one radius in one world, to make queries with. Those near the previous one are the cheapest.

    `skin` is the contact tolerance: a surface that near is touched, and an overlap no deeper is ignored. `free` is 0
    on each axis along which the sphere may not be moved.
    """

    def __init__(self, world: World, radius: float, skin: float | None = None, free: Vec = ONES) -> None:
        if not 0.0 < radius < math.inf:
            raise ValueError(f"A sphere's radius must be positive and finite, not {radius}")
        self.world, self.radius, self.free = world, radius, free
        self.skin = skin_for(radius, world_magnitude=world.magnitude) if skin is None else skin
        self._cache = CandidateCache(world, radius + self.skin)
        #: The candidates for `sweep_among` must include every triangle that comes this near to the centre.
        self.reach = radius + CLEAR_SKINS * self.skin
        # Where the last `sweep_among` ended and what the sphere touches there, which `touches` is asked next.
        self._last_touches: tuple[Vec, list[Contact]] | None = None

    def resized(self, radius: float) -> "Sphere":
        """Returns a sphere of another radius, with the same world, skin and free axes."""
        return Sphere(self.world, radius, self.skin, self.free)

    def touches(self, centre: Vec) -> list[Contact]:
        """Returns a contact for every triangle that the sphere overlaps or is within a skin of, in order of index."""
        last, self._last_touches = self._last_touches, None
        if last and last[0] == centre:
            return last[1]
        self._cache.cover(centre)
        return self._touches_among(self._cache.around(centre), centre)

    def _touches_among(self, triangles: Iterable[Triangle], centre: Vec) -> list[Contact]:
        (x, y, z), reach, found = centre, self.radius + self.skin, []
        for triangle in triangles:
            nx, ny, nz = triangle.normal
            if -reach <= nx * x + ny * y + nz * z - triangle.offset <= reach:
                dx, dy, dz, feature = triangle.offset_to(x, y, z)
                if dx * dx + dy * dy + dz * dz <= reach * reach:
                    found.append(Contact.at(triangle, feature, centre, (dx, dy, dz), self.free))
        if len(found) > 1:
            found.sort(key=lambda touch: touch.triangle.index)
        return found

    def contacts(self, centre: Vec) -> list[Contact]:
        """Returns a contact for every surface touched. Seams (internal edges and vertices) are left out."""
        return without_seams(self.touches(centre), self.radius, self.skin)

    def contact_with(self, triangle: Triangle, centre: Vec) -> Contact:
        """Returns the contact at the triangle's closest point, however far away that is."""
        dx, dy, dz, feature = triangle.offset_to(*centre)
        return Contact.at(triangle, feature, centre, (dx, dy, dz), self.free)

    def overlaps(self, centre: Vec) -> bool:
        """Whether the sphere is more than a skin deep in any triangle."""
        return any(touch.distance < self.radius - self.skin for touch in self.touches(centre))

    def penetration(self, centre: Vec, heading: Vec = (1.0, 0.0, 0.0)) -> Penetration | None:
        """Returns the shortest move that frees the sphere without taking its centre through a face.

        Returns None if it overlaps nothing, and raises `NoRoomError` if no move is found. Of equally short moves it
        takes the highest, and then the one most along `heading`.
        """
        if not self.overlaps(centre):
            return None
        shift = depenetrate(self, centre, heading)
        return Penetration(unit(shift), length(shift))

    def sweep(self, arc: Arc) -> Hit | None:
        """Casts the sphere along the arc. Returns the first touch that would go deeper than the skin, or None.

        It goes along the arc in steps, each as long as the candidate cache stays valid.
        """
        cache, radius, skin = self._cache, self.radius, self.skin
        time, first = 0.0, _FirstHit(arc, radius, skin)
        position, velocity, seen = arc.position, arc.velocity, None
        tried: set[int] = set()
        waiting: list[tuple[float, int]] = []
        while True:
            room = cache.cover(position, _LEAST_ROOM)
            if cache.indices is not seen:
                seen, waiting = cache.indices, cache.ahead(arc, radius, skin, time, first.latest)
                waiting.sort(reverse=True)
            if room == math.inf:
                time = room
            else:
                step = travel_time(room, math.hypot(*velocity), math.hypot(*arc.acceleration))
                # Far along a fast arc, the room can be less than one float64 step of time.
                time = max(time + step, math.nextafter(time, math.inf))
            # Most planes are reached only once their triangles have been left behind.
            while waiting and (soonest := waiting[-1][0]) <= time and soonest <= first.latest:
                if (index := waiting.pop()[1]) not in tried:
                    tried.add(index)
                    triangle = self.world.triangle(index)
                    first.consider(triangle, plane_time(triangle, arc, radius, skin) if cache.is_dense else soonest)
            if time >= first.latest:
                return self._hit(first, arc.position_at(first.time), [])
            position, velocity = arc.position_at(time), arc.velocity_at(time)

    def sweep_among(self, arc: Arc, candidates: Candidates) -> Hit | None:
        """Returns the same as `sweep`, given the candidates that `batch_culling` has found for the arc."""
        radius, skin, triangle_at = self.radius, self.skin, self.world.triangle
        first, passed = _FirstHit(arc, radius, skin), []
        for soonest, end, index in candidates:
            if soonest > first.latest:
                break
            triangle = triangle_at(index)
            passed.append((end, triangle))
            if triangle is not first.triangle and (earliest := plane_time(triangle, arc, radius, skin)) <= end:
                first.consider(triangle, earliest)
        time = first.time
        centre = arc.position_at(time)
        touches = self._touches_among({t.index: t for end, t in passed if end >= time}.values(), centre)
        self._last_touches = centre, touches
        return self._hit(first, centre, touches)

    def _hit(self, first: "_FirstHit", centre: Vec, known: list[Contact]) -> Hit | None:
        """Makes the sweep's result, or None for a miss. `known` are contacts at `centre` that it may reuse."""
        if first.triangle is None:
            return None
        is_known = known and known[0].triangle is first.triangle
        return Hit(first.time, first.latest, known[0] if is_known else self.contact_with(first.triangle, centre))


class _FirstHit:
    """The earliest hit among the triangles that a sweep has tested so far.

    It depends neither on the order of the triangles, nor on any that are missed or met later.
    """

    __slots__ = ("_arc", "_radius", "_skin", "_sunk", "latest", "time", "triangle")

    def __init__(self, arc: Arc, radius: float, skin: float) -> None:
        self._arc, self._radius, self._skin = arc, radius, skin
        self.triangle: Triangle | None = None
        #: The times of the first touch, of being a skin deep in anything, and of being so in `triangle`.
        self.time = self.latest = self._sunk = arc.duration

    def consider(self, triangle: Triangle, earliest: float) -> None:
        """Sweeps against one triangle from the lower bound `earliest` on, and keeps the hit if it is the first."""
        if earliest > self.latest:
            return
        times = time_of_impact(triangle, self._arc, earliest, self.latest, self._radius, self._skin)
        if times is None:
            return
        if self.triangle is None or (*times, triangle.index) < (self.time, self._sunk, self.triangle.index):
            (self.time, self._sunk), self.triangle = times, triangle
        if times[1] < self.latest:
            self.latest = times[1]
