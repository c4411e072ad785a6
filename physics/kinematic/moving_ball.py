"""A body whose path is settled, as the others meet it: nothing that they do can move it."""

import math
from collections.abc import Sequence

import numpy as np

from ..core.arcs import Arc, position_on, travel_time
from ..core.arrays import Floats, Indices
from ..core.model import Material
from ..core.vectors import ZERO, Vec, length
from ..geometry.aabb_tree import columns_near
from .collider import KinematicCollider, PieceBounds, calm_time


class MovingBall(KinematicCollider):
    """A kinematic sphere on known arcs. It is one triangle without size, with the radius as its thickness."""

    def __init__(self, name: str, arcs: Sequence[Arc], radius: float) -> None:
        self._arcs, self.thickness = arcs, radius
        times = [arc.start for arc in arcs] + [arcs[-1].start + arcs[-1].duration]
        moves = [not arc.velocity == arc.acceleration == ZERO for arc in arcs]
        speeds = [max(length(arc.velocity), length(arc.velocity_at(arc.duration))) for arc in arcs]
        boxes = np.array([arc.box(0.0) for arc in arcs])
        super().__init__([name], [Material()], times, PieceBounds(boxes, speeds, moves))

    def centre_at(self, time: float) -> Vec:
        return position_on(self._arcs, time)

    def _corner_arcs(self, piece: int, index: int) -> Sequence[Arc]:
        return [self._arcs[piece]] * 3

    def corner_motion(self, piece: int, triangles: Indices) -> Floats:
        return np.tile(np.array(self._arcs[piece][:3], np.float64)[:, :, None, None], (1, 1, 3, len(triangles)))

    def _pairs_near(
        self, piece: int, centres: Floats, reaches: Floats, start: float, end: float
    ) -> tuple[Indices, Indices]:
        columns = columns_near(self._arcs[piece].between(start, end).box(0.0), centres, reaches)
        return columns, np.zeros_like(columns)

    def _candidates_near(self, piece: int, point: Vec, time: float, reach: float) -> Sequence[int]:
        return (0,)

    def _candidates_along(self, piece: int, arc: Arc, reach: float) -> tuple[Sequence[int], float]:
        return (0,), arc.duration

    def _calm_for(self, piece: int, arc: Arc, radius: float, travel: float, bend: float) -> float:
        own = self._arcs[piece].from_time(arc.start)
        speed, accel = math.dist(own.velocity, arc.velocity), length(own.acceleration)
        room = max(math.dist(own.position, arc.position) - radius, 0.0)
        return max(calm_time(speed, accel, travel, bend), travel_time(room, speed, accel) if room else 0.0)
