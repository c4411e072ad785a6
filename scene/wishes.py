"""The path that a Follow body's own animation gives its sphere."""

import numpy as np

from ..physics import FARTHEST, Arc, Placement
from ..physics.tolerances import ON_PATH
from .geometry import Reading
from .messages import RefusalError
from .shot import Shot
from .tracks import Track


class WishTrack(Track):
    def __init__(self, shot: Shot, knots: set[float]) -> None:
        super().__init__(shot.obj, (shot.clock.start, shot.clock.end), shot.radius, 8.0 * ON_PATH, knots)
        self._own, self._middle = shot.rig.own, shot.middle[None]

    def shown_values(self, frame: float) -> dict[str, list[float]]:
        return self._own.values(frame)

    def read(self, reading: Reading, frame: float) -> Placement:
        matrix = np.array(self.obj.evaluated_get(reading.depsgraph).matrix_world, np.float64)[:3]
        if not np.abs(matrix).max() <= FARTHEST:
            raise RefusalError(
                f'"{self.obj.name}" has a transform that is vast, infinite or not a number at frame {frame:.6g}. '
                "Mend its animation"
            )
        return Placement(matrix, self._middle)

    def arcs(self) -> list[Arc]:
        return [piece.arc() for piece in self.pieces]
