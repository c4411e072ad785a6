"""A mesh that only its matrix moves. It has one BVH for all time."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..core.arcs import Arc, travel_time
from ..core.arrays import Floats, Indices
from ..core.vector_arrays import size
from ..core.vectors import Vec, cross, dot, scale, sub
from ..geometry.surface import Surface
from ..geometry.world import World
from .collider import calm_time
from .moving_meshes import MovingMesh
from .sampled_motion import Piece, Placement, box_corners, hull, top_speed


class RigidMesh(MovingMesh):
    """A mesh that only its matrix moves, which may scale it too. Queries are taken into one reference pose.

    Its BVH is of the shape at `reference`. No length is ever less than `stretch` times what it is there.
    """

    def __init__(
        self, surfaces: Sequence[Surface], pieces: Sequence[Piece], reference: Placement, stretch: float
    ) -> None:
        self._reference_points, self._stretch = reference.in_world(), stretch
        inverse = np.linalg.inv(np.vstack([reference.matrix, (0.0, 0.0, 0.0, 1.0)]))
        #: For each piece: the matrix from the reference pose to the world, and its first two derivatives in time.
        self._maps = np.array([piece.parabola(*(p.matrix @ inverse for p in piece.placements)) for piece in pieces])
        corners = np.column_stack([box_corners(self._reference_points), np.ones(8)])
        # The axes of each are: x, y and z; the corner of its box; the piece.
        position, velocity, acceleration = (self._maps @ corners.T).transpose(1, 2, 3, 0)
        durations = np.array([piece.times[2] - piece.times[0] for piece in pieces])
        low, high = hull((position, velocity, acceleration), durations)
        boxes = np.concatenate([low.min(axis=1), high.max(axis=1)]).T
        super().__init__(surfaces, pieces, boxes, top_speed(velocity, acceleration, durations).max(axis=0))
        self._rows: list[list[list[float]]] = self._maps.reshape(-1, 9, 4).tolist()
        # How fast velocity and acceleration can differ from one point to another, over their distance.
        _, velocity_gradient, accel_gradient = np.linalg.norm(self._maps[..., :3], axis=(2, 3)).T / stretch
        velocity_gradient = velocity_gradient + accel_gradient * durations
        self._gradients = list(zip(velocity_gradient.tolist(), accel_gradient.tolist(), strict=True))

    @cached_property
    def _world(self) -> World:
        """The shape in the reference pose, as static geometry."""
        return World([Surface(self.name, self._reference_points, self._vertices)])

    def _arc_of(self, piece: int, reference: Sequence[float]) -> Arc:
        """Returns the arc on which a point of the reference pose moves during a piece."""
        x, y, z = reference
        px, py, pz, vx, vy, vz, ax, ay, az = [a * x + b * y + c * z + d for a, b, c, d in self._rows[piece]]
        start, end = self.times[piece : piece + 2]
        return Arc((px, py, pz), (vx, vy, vz), (ax, ay, az), end - start, start)

    def _to_reference(self, piece: int, point: Vec, time: float) -> Vec:
        """Returns the point of the reference pose that is at `point` at this time, by Cramer's rule."""
        time -= self.times[piece]
        place, rate, accel = self._maps[piece]
        x, y, z, origin = (place + (rate + accel * (0.5 * time)) * time).T.tolist()
        offset, across = sub(point, origin), cross(y, z)
        reference = dot(offset, across), dot(offset, cross(z, x)), dot(offset, cross(x, y))
        return scale(reference, 1.0 / dot(x, across))

    def _corner_arcs(self, piece: int, index: int) -> Sequence[Arc]:
        (triangle,) = self._world.triangles([index])
        return [self._arc_of(piece, triangle.corner(number)) for number in range(3)]

    def corner_motion(self, piece: int, triangles: Indices) -> Floats:
        maps, corners = self._maps[piece], self._world.corners(triangles).T
        motion: Floats = _mapped(maps[..., :3], corners.reshape(3, -1)) + maps[..., 3:]
        return motion.reshape(3, 3, 3, len(triangles))

    def _pairs_near(
        self, piece: int, centres: Floats, reaches: Floats, start: float, end: float
    ) -> tuple[Indices, Indices]:
        half, time = 0.5 * (end - start), 0.5 * (start + end) - self.times[piece]
        place, rate, accel = self._maps[piece]
        place, rate = place + (rate + accel * (0.5 * time)) * time, rate + accel * time
        x, y, z, _ = place.T.tolist()
        inverse = np.array((cross(y, z), cross(z, x), cross(x, y))) / dot(x, cross(y, z))
        reference = _mapped(inverse, centres - place[:, 3:])
        # The point of the mesh's space that is at a centre halfway through strays from it by no more than this.
        speeds, accels = (size(_mapped(part[:, :3], reference) + part[:, 3:]) for part in (rate, accel))
        strays = (speeds + accels * (0.5 * half)) * half
        return self._world.near_many(reference, (reaches + strays) / self._stretch)

    def _candidates_near(self, piece: int, point: Vec, time: float, reach: float) -> Sequence[int]:
        return self._world.near(self._to_reference(piece, point, time), reach / self._stretch)

    def _motion_bounds(self, piece: int, arc: Arc, reference: Vec, distance: float) -> tuple[float, float]:
        """Returns upper bounds on the speed and the acceleration of the mesh in relation to the arc.

        They hold for its points within `distance` of the arc's start, which is at `reference` in the reference pose.
        """
        here = self._arc_of(piece, reference).from_time(arc.start)
        velocity_gradient, accel_gradient = self._gradients[piece]
        return (
            math.dist(here.velocity, arc.velocity) + velocity_gradient * distance,
            math.dist(here.acceleration, arc.acceleration) + accel_gradient * distance,
        )

    def _clear_for(self, piece: int, arc: Arc, reference: Vec, reach: float) -> tuple[float, float]:
        """Returns lower bounds on the gap round a sphere of radius `reach`, and on the time in which it can close."""
        limit = 2.0 * (reach + self._motion_bounds(piece, arc, reference, reach)[0] * arc.duration)
        distance = self._stretch * min(self._world.clearance(reference, limit), limit)
        if distance <= reach:
            return 0.0, 0.0
        return distance - reach, travel_time(distance - reach, *self._motion_bounds(piece, arc, reference, distance))

    def _candidates_along(self, piece: int, arc: Arc, reach: float) -> tuple[Sequence[int], float]:
        reference, world = self._to_reference(piece, arc.position, arc.start), self._world
        room, clear = self._clear_for(piece, arc, reference, reach)
        padding = max(0.5 * reach, 2.0 * world.detail)
        if clear >= arc.duration or room >= 0.5 * padding:
            return (), clear
        speed, max_accel = self._motion_bounds(piece, arc, reference, reach + padding)
        needed = (speed + 0.5 * max_accel * arc.duration) * arc.duration
        duration = arc.duration if needed <= padding else travel_time(padding, speed, max_accel)
        return world.near(reference, (reach + min(padding, needed)) / self._stretch), duration

    def _calm_for(self, piece: int, arc: Arc, radius: float, travel: float, bend: float) -> float:
        reference = self._to_reference(piece, arc.position, arc.start)
        calm = calm_time(*self._motion_bounds(piece, arc, reference, radius + travel), travel, bend)
        return calm if calm >= arc.duration else max(calm, self._clear_for(piece, arc, reference, radius)[1])


def _mapped(matrices: Floats, columns: Floats) -> Floats:
    """Returns the matrix product. BLAS would wake its threads for this, and they would then spin between steps."""
    product: Floats = np.einsum("...ij,jk->...ik", matrices, columns)
    return product
