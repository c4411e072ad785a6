"""Meshes that move. A rigid one has one BVH for all time. One that deforms has AABBs for each piece of time."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np

from ..core.arcs import Arc, Box, travel_time
from ..core.arrays import Floats, Indices
from ..core.triangle import Triangle
from ..core.vector_arrays import size
from ..core.vectors import ZERO, Vec, as_vec, cross, dot, length, scale, sub, total
from ..geometry.aabb_tree import AabbTree
from ..geometry.bvh import measure
from ..geometry.surface import Surface
from ..geometry.world import World
from .collider import KinematicCollider, calm_time
from .moving_triangle import Snapshot
from .sampled_motion import Piece, Placement, box_corners, hull, steadied

# A share of a shape's size at its fullest. One that is ever squashed to less counts as deforming, since a rigid mesh's
# searches widen by the inverse of this.
_LEAST_STRETCH = 0.25
# A share of the least stretch at any sample. Between samples a turning shape is a little smaller than at them.
_SHRINK_MARGIN = 0.98
# A count: so many consecutive triangles of a deforming mesh share an AABB, which is tested before their own.
_TRIANGLES_IN_A_RUN = 64
# A count. With more candidates, a deforming mesh culls again for a shorter time, since each is tested in Python.
_FEW_TRIANGLES = 16
# A box that meets no other.
_EMPTY_BOX = (math.inf,) * 3 + (-math.inf,) * 3


def moving_mesh(surface: Surface, pieces: Sequence[Piece]) -> "MovingMesh":
    """Makes a kinematic collider from sampled motion: a `RigidMesh` where that can serve, or a `DeformingMesh`.

    `surface` is the shape at any one time. The placements' points are its points, in order.
    """
    placements = [placement for piece in pieces for placement in piece.placements]
    if all(placement.points is placements[0].points for placement in placements):
        linear = np.array([placement.matrix[:, :3] for placement in placements])
        fullest = placements[int(np.abs(np.linalg.det(linear)).argmax())]
        if np.linalg.matrix_rank(fullest.matrix[:, :3]) == 3:
            stretches = np.linalg.svd(linear @ np.linalg.inv(fullest.matrix[:, :3]), compute_uv=False)
            if stretches.min() >= _LEAST_STRETCH:
                return RigidMesh(surface, steadied(pieces), fullest, _SHRINK_MARGIN * float(stretches.min()))
    return DeformingMesh(surface, pieces)


def still_mesh(surface: Surface, start: float, end: float) -> "MovingMesh":
    """Makes a kinematic collider that stands still from `start` to `end`."""
    return moving_mesh(surface, [Piece.held(start, end, Placement(np.eye(4)[:3], surface.points))])


class MovingMesh(KinematicCollider):
    """A triangle mesh as a kinematic collider.

    For each piece, `outlines` has the motion of some points that enclose the mesh: see `Piece.motion`.
    """

    def __init__(
        self, surface: Surface, pieces: Sequence[Piece], outlines: Iterable[tuple[Floats, Floats, Floats]]
    ) -> None:
        jumps = [False] + [not a.placements[2].equals(b.placements[0]) for a, b in pairwise(pieces)]
        boxes, speeds = np.empty((len(pieces), 6)), []
        for box, piece, motion in zip(boxes, pieces, outlines, strict=True):
            duration = piece.times[2] - piece.times[0]
            low, high = hull(motion, duration)
            box[:3], box[3:] = low.min(axis=0), high.max(axis=0)
            speeds.append(max(float(size((motion[1] + motion[2] * time).T).max()) for time in (0.0, duration)))
        boxes[[not piece.placements[0].is_solid for piece in pieces]] = _EMPTY_BOX
        super().__init__(
            surface.name,
            surface.material,
            [piece.times[0] for piece in pieces] + [pieces[-1].times[2]],
            boxes,
            speeds,
            [jump or not piece.is_still() for jump, piece in zip(jumps, pieces, strict=True)],
        )
        self._surface, self._pieces = surface, pieces
        #: The times at which it jumps, appears or vanishes.
        self.jumps = [time for time, jump in zip(self.times, jumps, strict=False) if jump]

    @property
    def surface(self) -> Surface:
        return self._surface

    @property
    def pieces(self) -> Sequence[Piece]:
        return self._pieces

    def corners_at(self, time: float) -> Floats:
        """Returns the corners of all triangles at this time, as (n, 3, 3). There are none while it is not solid."""
        piece = self._pieces[self.piece_at(time)]
        (position, velocity, acceleration), time = piece.motion(), time - piece.times[0]
        corners: Floats = (position + (velocity + acceleration * (0.5 * time)) * time)[self._surface.triangles]
        return corners if piece.placements[0].is_solid else corners[:0]

    def shading_of(self, triangle: Triangle) -> list[Vec] | None:
        """Returns the shading normals at a snapshot's corners, turned with the triangle, or None if there are none."""
        surface = self._surface
        if surface.shading is None or not isinstance(triangle, Snapshot):
            return None
        before = Snapshot(surface.points[surface.triangles[triangle.index]].tolist(), [ZERO] * 3, 0, self)
        axes = list(zip(before.axes(), triangle.axes(), strict=True))
        normals = surface.shading[triangle.index].tolist()
        return [total(scale(now, dot(normal, then)) for then, now in axes) for normal in normals]


class RigidMesh(MovingMesh):
    """A mesh that only its matrix moves, which may scale it too. Queries are taken into one reference pose.

    Its BVH is of the shape at `reference`. No length is ever less than `stretch` times what it is there.
    """

    def __init__(self, surface: Surface, pieces: Sequence[Piece], reference: Placement, stretch: float) -> None:
        self._reference_points, self._stretch = reference.in_world(), stretch
        inverse = np.linalg.inv(np.vstack([reference.matrix, (0.0, 0.0, 0.0, 1.0)]))
        #: For each piece: the matrix from the reference pose to the world, and its first two derivatives in time.
        self._maps = np.array([piece.parabola(*(p.matrix @ inverse for p in piece.placements)) for piece in pieces])
        corners = np.column_stack([box_corners(self._reference_points), np.ones(8)])
        super().__init__(surface, pieces, [(corners @ p.T, corners @ v.T, corners @ a.T) for p, v, a in self._maps])
        self._rows: list[list[list[float]]] = self._maps.reshape(-1, 9, 4).tolist()
        # How fast velocity and acceleration can differ from one point to another, over their distance.
        _, velocity_gradient, accel_gradient = np.linalg.norm(self._maps[..., :3], axis=(2, 3)).T / stretch
        velocity_gradient = velocity_gradient + accel_gradient * np.diff(self.times)
        self._gradients = list(zip(velocity_gradient.tolist(), accel_gradient.tolist(), strict=True))

    @cached_property
    def _world(self) -> World:
        """The shape in the reference pose, as static geometry."""
        return World([replace(self._surface, points=self._reference_points, shading=None)])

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
        motion: Floats = maps[..., :3] @ corners.reshape(3, -1) + maps[..., 3:]
        return motion.reshape(3, 3, 3, len(triangles))

    def _pairs_near(
        self, piece: int, centres: Floats, reaches: Floats, start: float, end: float
    ) -> tuple[Indices, Indices]:
        half, time = 0.5 * (end - start), 0.5 * (start + end) - self.times[piece]
        place, rate, accel = self._maps[piece]
        place, rate = place + (rate + accel * (0.5 * time)) * time, rate + accel * time
        reference = np.linalg.inv(place[:, :3]) @ (centres - place[:, 3:])
        # The point of the mesh's space that is at a centre halfway through strays from it by no more than this.
        speeds, accels = (size(part[:, :3] @ reference + part[:, 3:]) for part in (rate, accel))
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


class DeformingMesh(MovingMesh):
    """A mesh whose vertices move independently. Its broad phase is a swept AABB for each triangle and piece."""

    def __init__(self, surface: Surface, pieces: Sequence[Piece]) -> None:
        self._pieces, self._surface = pieces, surface
        self._swept = lru_cache(maxsize=1 + 2**20 // len(surface.triangles))(self._sweep_boxes)
        self._tree = lru_cache(maxsize=2)(self._build_tree)
        super().__init__(surface, pieces, (piece.motion() for piece in pieces))
        self._detail = float(np.median(measure(np.asarray(surface.points, np.float64), surface.triangles)[0]))

    def _sweep_boxes(self, piece: int) -> tuple[Floats, Floats, Floats]:
        """Returns a piece's motion of the points, and the swept AABBs of each triangle and of each run of them.

        An AABB is its low corner and its negated high corner, so that one minimum merges two and one comparison tests
        one.
        """
        motion = self._pieces[piece].motion()
        low, high = hull(motion, self.times[piece + 1] - self.times[piece])
        bounds, (a, b, c) = np.concatenate([low, -high], axis=1), self._surface.triangles.T
        boxes = np.minimum(np.minimum(bounds.take(a, axis=0), bounds.take(b, axis=0)), bounds.take(c, axis=0))
        return np.stack(motion, axis=1), boxes, np.minimum.reduceat(boxes, range(0, len(a), _TRIANGLES_IN_A_RUN))

    def _overlapping(self, piece: int, box: Box, start: float, duration: float) -> Indices:
        """Returns the triangles that may meet the box within `duration` from `start`."""
        motion, boxes, runs = self._swept(piece)
        limits = np.array((*box[3:], -box[0], -box[1], -box[2]))
        near = np.flatnonzero((runs <= limits).all(axis=1))
        found = (near[:, None] * _TRIANGLES_IN_A_RUN + np.arange(_TRIANGLES_IN_A_RUN)).ravel()
        found = found[found < len(boxes)]
        found = found[(boxes[found] <= limits).all(axis=1)]
        if len(found) > _FEW_TRIANGLES:
            low, high = hull(self._motion_at(piece, motion[self._surface.triangles[found]], start), duration)
            found = found[((low.min(axis=1) <= box[3:]) & (high.max(axis=1) >= box[:3])).all(axis=1)]
        return np.asarray(found, np.intp)

    def _motion_at(self, piece: int, motion: Floats, time: float) -> tuple[Floats, Floats, Floats]:
        """Returns positions, velocities and accelerations at this time, from those at the start of the piece."""
        (position, velocity, acceleration), time = np.moveaxis(motion, -2, 0), time - self.times[piece]
        return position + (velocity + acceleration * (0.5 * time)) * time, velocity + acceleration * time, acceleration

    def _corner_arcs(self, piece: int, index: int) -> Sequence[Arc]:
        start, end = self.times[piece : piece + 2]
        corners = self._swept(piece)[0][self._surface.triangles[index]].tolist()
        return [Arc(as_vec(p), as_vec(v), as_vec(a), end - start, start) for p, v, a in corners]

    def corner_motion(self, piece: int, triangles: Indices) -> Floats:
        motion: Floats = self._swept(piece)[0][self._surface.triangles[triangles]].transpose(2, 3, 1, 0)
        return motion

    def _build_tree(self, piece: int) -> AabbTree:
        boxes = self._swept(piece)[1].T
        return AabbTree(boxes[:3], -boxes[3:])

    def _pairs_near(
        self, piece: int, centres: Floats, reaches: Floats, start: float, end: float
    ) -> tuple[Indices, Indices]:
        return self._tree(piece).near_many(centres, reaches)

    def _candidates_near(self, piece: int, point: Vec, time: float, reach: float) -> Sequence[int]:
        found: list[int] = self._overlapping(piece, Arc(point, ZERO).box(reach), time, 0.0).tolist()
        return found

    def _candidates_along(self, piece: int, arc: Arc, reach: float) -> tuple[Sequence[int], float]:
        shortest = travel_time(max(reach, self._detail), length(arc.velocity), length(arc.acceleration))
        while len(found := self._overlapping(piece, arc.box(reach), arc.start, arc.duration)) > _FEW_TRIANGLES:
            if arc.duration <= shortest:
                break
            arc = arc.cut(max(0.25 * arc.duration, shortest))
        return found.tolist(), arc.duration

    def _calm_for(self, piece: int, arc: Arc, radius: float, travel: float, bend: float) -> float:
        found = self._overlapping(piece, arc.box(radius + travel), arc.start, arc.duration)
        if not len(found):
            return math.inf
        corners = self._swept(piece)[0][self._surface.triangles[found]]
        _, velocity, acceleration = self._motion_at(piece, corners, arc.start)
        speed, max_accel = (
            float(np.linalg.norm(part, axis=-1).max()) for part in (velocity - arc.velocity, acceleration)
        )
        return calm_time(speed, max_accel, travel, bend)
