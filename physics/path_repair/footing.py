"""Finds the ground on which a walker starts, when its path begins above that or in it."""

import math

from ..core.arcs import Arc
from ..core.tolerances import CLOSED, skin_for
from ..core.vectors import ZERO, Vec, add_scaled, length, magnitude, scale
from ..kinematic.capsule_events import on_axis
from ..kinematic.moving_meshes import MovingMesh
from ..kinematic.snapshot_cast import FrozenSphere, Instant
from ..stepped.dynamic_body import Entry

# In radii: how far up and down ground is looked for. A body that is further from any falls.
_FURTHEST = 1000.0
# In radii: a body is lifted out of the ground by so much at a time.
_LIFT = 0.25


class Footing:
    """Moves a body straight up or down, among the colliders as they stand at its start."""

    def __init__(self, entry: Entry, up: Vec) -> None:
        self._entry, self._up, body = entry, up, entry.body
        self._meshes = [mover for mover in entry.movers if isinstance(mover, MovingMesh)]
        skin = skin_for(body.radius, magnitude(body.position), entry.world.magnitude)
        self._sphere = FrozenSphere(entry.world, body.radius, skin, body.free, Instant(self._meshes, entry.start))

    def out_of_the_ground(self, place: Vec) -> Vec:
        """Returns the place, lifted out of any ground that it is in. With no ground under it, it takes that above."""
        if not self._has_room(place):
            return self._lifted(place) or place
        above = None if self._cast(place, -1.0) else self._cast(place, 1.0)
        return (above and self._lifted(above)) or place

    def on_the_ground(self, place: Vec) -> Vec:
        """Returns where a body that has room at this place would land, or else the place."""
        return self._cast(place, -1.0) or place

    def _lifted(self, place: Vec) -> Vec | None:
        """Returns the first place with room above this one, within the body's height and a little more."""
        body = self._entry.body
        count = math.ceil((length(body.segment) / body.radius + 3.0) / _LIFT)
        places = (add_scaled(place, self._up, number * _LIFT * body.radius) for number in range(1, count + 1))
        return next(filter(self._has_room, places), None)

    def _has_room(self, place: Vec) -> bool:
        sphere, time, segment = self._sphere, self._entry.start, self._entry.body.segment
        if sphere.overlaps(place):
            return False
        if segment != ZERO and on_axis(sphere.world, self._meshes, place, segment, time, sphere.skin):
            return False
        return not any(mesh.touches(place, time, sphere.radius - sphere.skin) for mesh in self._meshes)

    def _cast(self, place: Vec, way: float) -> Vec | None:
        """Returns where it first touches something on its way up, for 1, or down, for -1."""
        # It backs off first, since a cast passes through a moving face that it starts on.
        reach = scale(self._up, way * self._sphere.radius)
        arc = Arc(add_scaled(place, reach, -CLOSED), scale(reach, _FURTHEST))
        hit = self._sphere.sweep(arc)
        return arc.position_at(hit.time) if hit else None
