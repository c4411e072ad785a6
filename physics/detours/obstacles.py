"""A snapshot of all that is in a body's way, for the quick and rough queries of a search."""

import math
from collections.abc import Sequence

import numpy as np

from ..core.tolerances import SKIN
from ..core.vectors import ZERO, Vec
from ..geometry.bvh import CandidateTree, measure
from ..kinematic.capsule_events import on_axis
from ..kinematic.collider import KinematicCollider
from ..kinematic.moving_meshes import MovingMesh
from ..stepped.dynamic_body import Entry


class Obstacles:
    """The still triangles round a place, and the movers as they are at one time. It counts its queries."""

    def __init__(
        self, entry: Entry, movers: Sequence[KinematicCollider], time: float, centre: Vec, reach: float
    ) -> None:
        self._entry, self._meshes, world = entry, [each for each in movers if isinstance(each, MovingMesh)], entry.world
        still = world.corners(world.overlapping(np.subtract(centre, reach), np.add(centre, reach)))
        points = np.concatenate([still, *(mesh.corners_at(time) for mesh in self._meshes)]).reshape(-1, 3)
        triangles = np.arange(len(points), dtype=np.int32).reshape(-1, 3)
        self._tree = (
            CandidateTree(points, triangles, triangles[:, 0], *measure(points, triangles)) if len(points) else None
        )
        self._bodies, self._time = [mover for mover in movers if not isinstance(mover, MovingMesh)], time
        self.queries = 0

    def nearest(self, point: Vec, limit: float) -> tuple[float, Vec]:
        """Returns the distance to the nearest surface and the point there, or `limit` if none is nearer."""
        self.queries += 1
        found = self._tree.nearest(point, limit) if self._tree else None
        for body in self._bodies:
            for touch in body.touches(point, self._time, found[0] if found else limit):
                found = touch.distance, touch.point
        return found or (limit, point)

    def first_hit(self, start: Vec, direction: Vec, limit: float) -> tuple[float, Vec]:
        """Casts a ray at the triangles. Returns the distance and the face's normal, or infinity for a miss."""
        self.queries += 1
        return (self._tree.cast(start, direction, limit) if self._tree else None) or (math.inf, direction)

    def pierces(self, place: Vec) -> bool:
        """Whether a face goes through a capsule here. Its extrusion is hollow, so the other queries see room."""
        world, body = self._entry.world, self._entry.body
        return body.segment != ZERO and bool(
            on_axis(world, self._meshes, place, body.segment, self._time, SKIN * body.radius)
        )
