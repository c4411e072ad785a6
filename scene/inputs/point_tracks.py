"""The paths of single points: a target's origin, and the centre that a Follow body's own animation gives it."""

from typing import Any

import numpy as np
from bpy.types import Object

from ...physics import FARTHEST, Arc, Piece, Placement
from ...physics.core.arrays import Floats
from ...physics.core.tolerances import ON_PATH
from ...physics.core.vectors import Vec, as_vec
from ..animation.clock import Clock
from ..animation.own_animation import OwnAnimation
from ..base.language import say
from ..base.messages import RefusalError
from .geometry import Reading
from .motion_sampling import MotionTrack
from .sphere import FittedSphere


class PointTrack(MotionTrack):
    """The sampled path of one point of an object, by default its origin."""

    def __init__(
        self, obj: Object, frames: tuple[int, int], radius: float, knots: set[float], tolerance: float = 8.0 * ON_PATH
    ) -> None:
        super().__init__(obj, frames, radius, tolerance, knots)
        self._point = np.zeros((1, 3))
        self._on_last_frame = Placement(np.eye(4)[:3], self._point)

    def matrix_of(self, evaluated: Any) -> Floats:
        """Returns the 3 x 4 matrix that places the point."""
        return np.array(evaluated.matrix_world, np.float64)[:3]

    def read(self, reading: Reading, frame: float) -> Placement:
        matrix = self.matrix_of(self.obj.evaluated_get(reading.depsgraph))
        if not np.abs(matrix).max() <= FARTHEST:
            raise RefusalError(
                say(
                    '"{name}" has a transform that is vast, infinite or not a number at frame {frame:.6g}. '
                    "Mend its animation",
                    name=self.obj.name,
                    frame=frame,
                )
            )
        placement = Placement(matrix, self._point)
        if frame == self.frames[1]:
            self._on_last_frame = placement
        return placement

    def hold(self, evaluated: Object, clock: Clock) -> None:
        """Makes it stand as it is evaluated now throughout, so that it need not be sampled."""
        placement = Placement(self.matrix_of(evaluated), self._point)
        plain = clock.without_ramp()
        self.pieces = [Piece.held(plain.time(self.frames[0]), plain.time(self.frames[1]), placement)]
        if clock.ramp:
            self.follow_ramp(clock)

    def _take_jump(self, held: Piece) -> bool:
        """Adds the piece and returns True, since a cut in a path is known by the one held arc before it."""
        self.pieces.append(held)
        return True

    def arcs(self) -> list[Arc]:
        return [piece.arc() for piece in self.pieces]

    def last_place(self) -> Vec:
        """Returns the point's place in the world on its last frame, also if it jumps there."""
        return as_vec(self._on_last_frame.in_world()[0].tolist())


class CentreTrack(PointTrack):
    """The sampled path of a body's centre, or of the lower one of its capsule."""

    def __init__(
        self, obj: Object, frames: tuple[int, int], sphere: FittedSphere, radius: float, knots: set[float]
    ) -> None:
        """`radius` decides how finely it is sampled."""
        super().__init__(obj, frames, radius, knots)
        self._point, self._offset = sphere.middle[None], sphere.offset

    def matrix_of(self, evaluated: Any) -> Floats:
        matrix = super().matrix_of(evaluated)
        matrix[:, 3] += self._offset
        return matrix


class ReferencePathTrack(CentreTrack):
    """The path that a Follow body's centre takes by its own animation, without its last bake."""

    def __init__(self, obj: Object, clock: Clock, sphere: FittedSphere, own: OwnAnimation, knots: set[float]) -> None:
        super().__init__(obj, (clock.start, clock.end), sphere, sphere.radius, knots)
        self._own = own

    def follow_ramp(self, clock: Clock) -> None:
        """Leaves its pieces at the normal pace, at which a Follow body is simulated."""

    def shown_values(self, frame: float) -> dict[str, list[float]]:
        return self._own.values(frame)
