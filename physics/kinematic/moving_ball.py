"""A body whose path is settled, as the others meet it: nothing that they do can move it."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from ..core.arcs import Arc, cuts_in, position_on, travel_time
from ..core.arrays import Floats, Indices
from ..core.model import Body, Material
from ..core.segments import corners_between, distance_between
from ..core.tolerances import JUMPED_INTO
from ..core.vectors import ZERO, Vec, add, length
from ..geometry.aabb_tree import columns_near
from .collider import KinematicCollider, PieceBounds, calm_time


class MovingBall(KinematicCollider):
    """A kinematic sphere or capsule on known arcs: one triangle without area, with the radius as its thickness."""

    def __init__(
        self, name: str, arcs: Sequence[Arc], radius: float, segment: Vec = ZERO, met_segment: Vec = ZERO
    ) -> None:
        """`segment` is its own. `met_segment` is that of the bodies which meet it, and extrudes it like their world."""
        self._arcs, self.thickness, self.segment, self._met_segment = arcs, radius, segment, met_segment
        self._corners = np.array(corners_between(met_segment, segment))
        self._extruded: dict[Vec, MovingBall] = {}
        times = [arc.start for arc in arcs] + [arcs[-1].start + arcs[-1].duration]
        moves = [not arc.velocity == arc.acceleration == ZERO for arc in arcs]
        self.jumps = [arcs[number + 1].start for number in cuts_in(arcs, JUMPED_INTO * radius)]
        speeds = [max(length(arc.velocity), length(arc.velocity_at(arc.duration))) for arc in arcs]
        self._spread = np.concatenate([self._corners.min(axis=0), self._corners.max(axis=0)])
        boxes = np.array([arc.box(0.0) for arc in arcs]) + self._spread
        super().__init__([name], [Material()], times, PieceBounds(boxes, speeds, moves))

    def met_by(self, segment: Vec) -> "MovingBall":
        """Returns it as a body with this segment meets it. That is the same object each time."""
        if segment == self._met_segment:
            return self
        if segment not in self._extruded:
            self._extruded[segment] = MovingBall(self.name, self._arcs, self.thickness, self.segment, segment)
        return self._extruded[segment]

    def centre_at(self, time: float) -> Vec:
        return position_on(self._arcs, time)

    def arc_at(self, time: float) -> Arc:
        """Returns the rest of the arc that its centre is on at this time."""
        return self._arcs[self.piece_at(time)].from_time(time)

    def _corner_arcs(self, piece: int, index: int) -> Sequence[Arc]:
        arc = self._arcs[piece]
        return [arc._replace(position=add(arc.position, corner)) for corner in self._corners.tolist()]

    def corner_motion(self, piece: int, triangles: Indices) -> Floats:
        motion = np.tile(np.array(self._arcs[piece][:3], np.float64)[:, :, None, None], (1, 1, 3, len(triangles)))
        motion[0] += self._corners.T[:, :, None]
        return motion

    def _pairs_near(
        self, piece: int, centres: Floats, reaches: Floats, start: float, end: float
    ) -> tuple[Indices, Indices]:
        columns = columns_near(tuple(self._spread + self._arcs[piece].between(start, end).box(0.0)), centres, reaches)
        return columns, np.zeros_like(columns)

    def _candidates_near(self, piece: int, point: Vec, time: float, reach: float) -> Sequence[int]:
        return (0,)

    def _candidates_along(self, piece: int, arc: Arc, reach: float) -> tuple[Sequence[int], float]:
        return (0,), arc.duration

    def _calm_for(self, piece: int, arc: Arc, radius: float, travel: float, bend: float) -> float:
        own = self._arcs[piece].from_time(arc.start)
        speed, accel = math.dist(own.velocity, arc.velocity), length(own.acceleration)
        room = max(distance_between(arc.position, self._met_segment, own.position, self.segment) - radius, 0.0)
        return max(calm_time(speed, accel, travel, bend), travel_time(room, speed, accel) if room else 0.0)


def met_by(body: Body, balls: Iterable[tuple[int, MovingBall]]) -> list[MovingBall]:
    """Takes kinematic bodies with their collision layers. Returns those that this body meets, as it meets them."""
    return [ball.met_by(body.segment) for layers, ball in balls if layers & body.layers]
