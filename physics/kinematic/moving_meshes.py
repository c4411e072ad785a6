"""Meshes that move. A rigid one has one tree for all time. One that deforms has boxes for each piece."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np

from ..core.arcs import Arc, Box, travel_time
from ..core.arrays import Floats, Indices
from ..core.triangle import Triangle
from ..core.vectors import ZERO, Vec, as_vec, cross, dot, length, scale, sub, total
from ..geometry.bvh import measure
from ..geometry.surface import Surface
from ..geometry.world import World
from .collider import KinematicCollider, calm_time
from .moving_triangle import Snapshot
from .sampled_motion import Piece, Placement, box_corners, hull, steadied

# A shape that is squashed to less than this share of its fullest size counts as deforming.
_LEAST_STRETCH = 0.25
# Between samples a turning shape is a little smaller than at them.
_SHRINKING = 0.98
_TRIANGLES_IN_A_RUN = 64
_FEW = 16
# A box that meets no other.
_NOWHERE = (math.inf,) * 3 + (-math.inf,) * 3


def moving_mesh(surface: Surface, pieces: Sequence[Piece]) -> "MovingMesh":
    """`surface` is the shape at any one time. The placements' points are its points, in order."""
    placements = [placement for piece in pieces for placement in piece.placements]
    if all(placement.points is placements[0].points for placement in placements):
        linear = np.array([placement.matrix[:, :3] for placement in placements])
        fullest = placements[int(np.abs(np.linalg.det(linear)).argmax())]
        if np.linalg.matrix_rank(fullest.matrix[:, :3]) == 3:
            stretches = np.linalg.svd(linear @ np.linalg.inv(fullest.matrix[:, :3]), compute_uv=False)
            if stretches.min() >= _LEAST_STRETCH:
                return RigidMesh(surface, steadied(pieces), fullest, _SHRINKING * float(stretches.min()))
    return DeformingMesh(surface, pieces)


def still_mesh(surface: Surface, start: float, end: float) -> "MovingMesh":
    return moving_mesh(surface, [Piece.held(start, end, Placement(np.eye(4)[:3], surface.points))])


class MovingMesh(KinematicCollider):
    def __init__(self, surface: Surface, pieces: Sequence[Piece], hulls: Sequence[tuple[Floats, Floats]]) -> None:
        """`hulls` bound some points that enclose it, for each piece."""
        jumps = [False] + [not a.placements[2].equals(b.placements[0]) for a, b in pairwise(pieces)]
        boxes = np.array([(*low.min(axis=0), *high.max(axis=0)) for low, high in hulls])
        boxes[[not piece.placements[0].is_solid for piece in pieces]] = _NOWHERE
        super().__init__(
            surface.name,
            surface.material,
            [piece.times[0] for piece in pieces] + [pieces[-1].times[2]],
            boxes,
            [jump or not piece.is_still() for jump, piece in zip(jumps, pieces, strict=True)],
        )
        self._surface, self._pieces = surface, pieces
        self.jumps = [time for time, jump in zip(self.times, jumps, strict=False) if jump]

    @property
    def surface(self) -> Surface:
        return self._surface

    @property
    def pieces(self) -> Sequence[Piece]:
        return self._pieces

    def corners_at(self, time: float) -> Floats:
        """Of all triangles, as (n, 3, 3). There are none while it is not solid."""
        piece = self._pieces[self.piece_at(time)]
        (position, velocity, acceleration), time = piece.motion(), time - piece.times[0]
        corners: Floats = (position + (velocity + acceleration * (0.5 * time)) * time)[self._surface.triangles]
        return corners if piece.placements[0].is_solid else corners[:0]

    def shading_of(self, triangle: Triangle) -> list[Vec] | None:
        """The normals turn with their triangle."""
        surface = self._surface
        if surface.shading is None or not isinstance(triangle, Snapshot):
            return None
        before = Snapshot(surface.points[surface.triangles[triangle.index]].tolist(), [ZERO] * 3, 0, self)
        axes = list(zip(before.axes(), triangle.axes(), strict=True))
        normals = surface.shading[triangle.index].tolist()
        return [total(scale(now, dot(normal, then)) for then, now in axes) for normal in normals]


class RigidMesh(MovingMesh):
    def __init__(self, surface: Surface, pieces: Sequence[Piece], home: Placement, stretch: float) -> None:
        """Its tree is of the shape at `home`. No length is ever less than `stretch` times what it is there."""
        self._home, self._stretch = home.in_world(), stretch
        back = np.linalg.inv(np.vstack([home.matrix, (0.0, 0.0, 0.0, 1.0)]))
        #: For each piece: the matrix from home to the world, its rate and its acceleration.
        self._maps = np.array([piece.parabola(*(p.matrix @ back for p in piece.placements)) for piece in pieces])
        corners = np.column_stack([box_corners(self._home), np.ones(8)])
        hulls = [
            hull((corners @ place.T, corners @ rate.T, corners @ bend.T), piece.times[2] - piece.times[0])
            for piece, (place, rate, bend) in zip(pieces, self._maps, strict=True)
        ]
        super().__init__(surface, pieces, hulls)
        self._rows: list[list[list[float]]] = self._maps.reshape(-1, 9, 4).tolist()
        # How fast velocity and acceleration can differ from one point to another, over their distance.
        _, turning, whirling = np.linalg.norm(self._maps[..., :3], axis=(2, 3)).T / stretch
        self._gradients = list(zip((turning + whirling * np.diff(self.times)).tolist(), whirling.tolist(), strict=True))

    @cached_property
    def _world(self) -> World:
        return World([replace(self._surface, points=self._home, shading=None)])

    def _arc_of(self, piece: int, home: Sequence[float]) -> Arc:
        x, y, z = home
        px, py, pz, vx, vy, vz, ax, ay, az = [a * x + b * y + c * z + d for a, b, c, d in self._rows[piece]]
        start, end = self.times[piece : piece + 2]
        return Arc((px, py, pz), (vx, vy, vz), (ax, ay, az), end - start, start)

    def _at_home(self, piece: int, point: Vec, time: float) -> Vec:
        time -= self.times[piece]
        place, rate, bend = self._maps[piece]
        x, y, z, origin = (place + (rate + bend * (0.5 * time)) * time).T.tolist()
        offset, across = sub(point, origin), cross(y, z)
        home = dot(offset, across), dot(offset, cross(z, x)), dot(offset, cross(x, y))
        return scale(home, 1.0 / dot(x, across))

    def _corners(self, piece: int, index: int) -> Sequence[Arc]:
        (triangle,) = self._world.triangles([index])
        return [self._arc_of(piece, triangle.corner(number)) for number in range(3)]

    def _within(self, piece: int, point: Vec, time: float, reach: float) -> Sequence[int]:
        return self._world.near(self._at_home(piece, point, time), reach / self._stretch)

    def _bounds(self, piece: int, arc: Arc, home: Vec, distance: float) -> tuple[float, float]:
        """On the speed and the acceleration, in relation to the arc, of its points within this distance."""
        here, (turning, whirling) = self._arc_of(piece, home).from_time(arc.start), self._gradients[piece]
        return (
            math.dist(here.velocity, arc.velocity) + turning * distance,
            math.dist(here.acceleration, arc.acceleration) + whirling * distance,
        )

    def _clear_for(self, piece: int, arc: Arc, home: Vec, reach: float) -> tuple[float, float]:
        """The room round a sphere, and the least time in which that can be used up."""
        limit = 2.0 * (reach + self._bounds(piece, arc, home, reach)[0] * arc.duration)
        distance = self._stretch * min(self._world.clearance(home, limit), limit)
        if distance <= reach:
            return 0.0, 0.0
        return distance - reach, travel_time(distance - reach, *self._bounds(piece, arc, home, distance))

    def _ahead(self, piece: int, arc: Arc, reach: float) -> tuple[Sequence[int], float]:
        home, world = self._at_home(piece, arc.position, arc.start), self._world
        room, clear = self._clear_for(piece, arc, home, reach)
        padding = max(0.5 * reach, 2.0 * world.detail)
        if clear >= arc.duration or room >= 0.5 * padding:
            return (), clear
        speed, pull = self._bounds(piece, arc, home, reach + padding)
        needed = (speed + 0.5 * pull * arc.duration) * arc.duration
        duration = arc.duration if needed <= padding else travel_time(padding, speed, pull)
        return world.near(home, (reach + min(padding, needed)) / self._stretch), duration

    def _calm_for(self, piece: int, arc: Arc, radius: float, travel: float, bend: float) -> float:
        home = self._at_home(piece, arc.position, arc.start)
        calm = calm_time(*self._bounds(piece, arc, home, radius + travel), travel, bend)
        return calm if calm >= arc.duration else max(calm, self._clear_for(piece, arc, home, radius)[1])


class DeformingMesh(MovingMesh):
    def __init__(self, surface: Surface, pieces: Sequence[Piece]) -> None:
        self._pieces, self._surface = pieces, surface
        self._swept = lru_cache(maxsize=1 + 2**20 // len(surface.triangles))(self._sweep_boxes)
        ends = (hull(piece.motion(), piece.times[2] - piece.times[0]) for piece in pieces)
        super().__init__(surface, pieces, [(low.min(axis=0)[None], high.max(axis=0)[None]) for low, high in ends])
        self._detail = float(np.median(measure(np.asarray(surface.points, np.float64), surface.triangles)[0]))

    def _sweep_boxes(self, piece: int) -> tuple[Floats, Floats, Floats]:
        """The points' motion, and the bounds of each triangle and of each run of them: low and negated high."""
        motion = self._pieces[piece].motion()
        low, high = hull(motion, self.times[piece + 1] - self.times[piece])
        bounds, (a, b, c) = np.concatenate([low, -high], axis=1), self._surface.triangles.T
        boxes = np.minimum(np.minimum(bounds.take(a, axis=0), bounds.take(b, axis=0)), bounds.take(c, axis=0))
        return np.stack(motion, axis=1), boxes, np.minimum.reduceat(boxes, range(0, len(a), _TRIANGLES_IN_A_RUN))

    def _overlapping(self, piece: int, box: Box, start: float, duration: float) -> Indices:
        motion, boxes, runs = self._swept(piece)
        limits = np.array((*box[3:], -box[0], -box[1], -box[2]))
        near = np.flatnonzero((runs <= limits).all(axis=1))
        found = (near[:, None] * _TRIANGLES_IN_A_RUN + np.arange(_TRIANGLES_IN_A_RUN)).ravel()
        found = found[found < len(boxes)]
        found = found[(boxes[found] <= limits).all(axis=1)]
        if len(found) > _FEW:
            low, high = hull(self._motion_at(piece, motion[self._surface.triangles[found]], start), duration)
            found = found[((low.min(axis=1) <= box[3:]) & (high.max(axis=1) >= box[:3])).all(axis=1)]
        return np.asarray(found, np.intp)

    def _motion_at(self, piece: int, motion: Floats, time: float) -> tuple[Floats, Floats, Floats]:
        (position, velocity, acceleration), time = np.moveaxis(motion, -2, 0), time - self.times[piece]
        return position + (velocity + acceleration * (0.5 * time)) * time, velocity + acceleration * time, acceleration

    def _corners(self, piece: int, index: int) -> Sequence[Arc]:
        start, end = self.times[piece : piece + 2]
        corners = self._swept(piece)[0][self._surface.triangles[index]].tolist()
        return [Arc(as_vec(p), as_vec(v), as_vec(a), end - start, start) for p, v, a in corners]

    def _within(self, piece: int, point: Vec, time: float, reach: float) -> Sequence[int]:
        found: list[int] = self._overlapping(piece, Arc(point, ZERO).box(reach), time, 0.0).tolist()
        return found

    def _ahead(self, piece: int, arc: Arc, reach: float) -> tuple[Sequence[int], float]:
        shortest = travel_time(max(reach, self._detail), length(arc.velocity), length(arc.acceleration))
        while len(found := self._overlapping(piece, arc.box(reach), arc.start, arc.duration)) > _FEW:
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
        speed, pull = (float(np.linalg.norm(part, axis=-1).max()) for part in (velocity - arc.velocity, acceleration))
        return calm_time(speed, pull, travel, bend)
