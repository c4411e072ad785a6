"""Sphere queries against a world: overlap, contacts, penetration and the sweep."""

import math
from typing import NamedTuple

from .arcs import Arc, fall_time, travel_time
from .contacts import Contact, without_seams
from .first_touch import first_touch
from .neighbourhood import Neighbourhood
from .push_out import way_out
from .tolerances import skin_for
from .triangle import Triangle
from .vectors import ONES, Vec, length, unit
from .world import World


class Hit(NamedTuple):
    time: float  # of first touch, from the arc's start
    sunk_time: float  # at which the sphere would have been a skin deep in anything
    contact: Contact


class Penetration(NamedTuple):
    direction: Vec
    depth: float


class Sphere:
    """A sphere of one radius in one world. Queries near the previous one are the cheapest."""

    def __init__(self, world: World, radius: float, skin: float | None = None, free: Vec = ONES) -> None:
        """`free` is 0 on each axis along which the sphere may not be moved."""
        if not 0.0 < radius < math.inf:
            raise ValueError(f"A sphere's radius must be positive and finite, not {radius}")
        self.world, self.radius, self.free = world, radius, free
        self.skin = skin_for(radius, world_magnitude=world.magnitude) if skin is None else skin
        self._nearby = Neighbourhood(world, radius + self.skin)

    def resized(self, radius: float) -> "Sphere":
        return Sphere(self.world, radius, self.skin, self.free)

    def touches(self, centre: Vec) -> list[Contact]:
        """A contact for every triangle that the sphere overlaps or is within a skin of."""
        self._nearby.cover(centre)
        (x, y, z), reach, found = centre, self.radius + self.skin, []
        for triangle in self._nearby.triangles:
            nx, ny, nz = triangle.normal
            if -reach <= nx * x + ny * y + nz * z - triangle.offset <= reach:
                dx, dy, dz, feature = triangle.offset_to(x, y, z)
                if dx * dx + dy * dy + dz * dz <= reach * reach:
                    found.append(Contact.at(triangle, feature, centre, (dx, dy, dz), self.free))
        return found

    def contacts(self, centre: Vec) -> list[Contact]:
        """A contact for every surface touched. Seams are left out."""
        return without_seams(self.touches(centre), self.radius, self.skin)

    def contact_with(self, triangle: Triangle, centre: Vec) -> Contact:
        dx, dy, dz, feature = triangle.offset_to(*centre)
        return Contact.at(triangle, feature, centre, (dx, dy, dz), self.free)

    def overlaps(self, centre: Vec) -> bool:
        """Whether the sphere is more than a skin deep in any triangle."""
        return any(touch.distance < self.radius - self.skin for touch in self.touches(centre))

    def penetration(self, centre: Vec, heading: Vec = (1.0, 0.0, 0.0)) -> Penetration | None:
        """The shortest move that frees the sphere without taking its centre through a face.

        None if it overlaps nothing; `NoRoomError` if there is no such move. Of equally short moves
        it takes the highest, and then the one most along `heading`.
        """
        if not self.overlaps(centre):
            return None
        shift = way_out(self, centre, heading)
        return Penetration(unit(shift), length(shift))

    def sweep(self, arc: Arc) -> Hit | None:
        """The first touch along the arc that would go deeper than the skin, if there is one."""
        nearby, radius, skin, duration = self._nearby, self.radius, self.skin, arc.duration
        ax, ay, az = arc.acceleration
        pull, inner = math.hypot(ax, ay, az), radius - skin
        time, latest, first = 0.0, duration, None
        tried: set[Triangle] = set()
        seen = None
        (x, y, z), (vx, vy, vz) = arc.position, arc.velocity
        while True:
            room = nearby.cover((x, y, z), 0.3)
            if nearby.triangles and nearby.triangles is not seen:
                seen = nearby.triangles
                for triangle in [t for t in seen if t not in tried] if tried else seen:
                    # Its own plane separates a triangle from the sphere too, and rules out most.
                    nx, ny, nz = triangle.normal
                    height = nx * x + ny * y + nz * z - triangle.offset
                    if height < 0.0:
                        height, nx, ny, nz = -height, -nx, -ny, -nz
                    earliest = time
                    if height > inner:
                        rate, sink = nx * vx + ny * vy + nz * vz, nx * ax + ny * ay + nz * az
                        if rate >= 0.0 and sink >= 0.0:
                            continue
                        if height > radius:
                            earliest += fall_time(height - radius, rate, sink)
                            if earliest > latest:
                                continue
                        elif time + fall_time(height - inner, rate, sink) > duration:
                            continue
                    times = first_touch(triangle, arc, earliest, latest, radius, skin)
                    if times is not None:
                        latest = min(latest, times[1])
                        first = (times, triangle) if first is None or times < first[0] else first
                if room < math.inf:
                    tried.update(seen)
            if room == math.inf:
                break
            # Far along a fast arc, the room can be less than one float64 step of time.
            step = travel_time(room, math.hypot(vx, vy, vz), pull)
            time = max(time + step, math.nextafter(time, math.inf))
            if time >= latest:
                break
            (x, y, z), (vx, vy, vz) = arc.position_at(time), arc.velocity_at(time)
        if first is None:
            return None
        (touch, _), triangle = first
        return Hit(touch, latest, self.contact_with(triangle, arc.position_at(touch)))
