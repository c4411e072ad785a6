"""The motion of a parent, read once for all the bodies under it."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...physics.core.arrays import Floats
from ...physics.core.tolerances import FLOAT32_EPSILON
from ...physics.core.vectors import cross, dot
from ..base import float32

#: Plays the scene at a frame, and gives the parent's matrix.
Player = Callable[[float], Floats]

# A stretch is a polynomial through the first shares. No steady spin looks still from the second, which check it.
_FITTED, _CHECKED = (0.0, 0.25, 0.5, 0.75, 1.0), (0.1 * math.sqrt(2.0), 0.5 * math.sqrt(3.0))
# In frames. Where even so short a stretch does not fit, as at a jump, each time is played.
_SHORTEST = 1 / 16
# No fit can be truer than the matrices that Blender gives, which are rounded by this share.
_MATRIX_ROUNDING = 2.0 * FLOAT32_EPSILON


class _Stretch(NamedTuple):
    terms: Floats  # (5, 16), for the powers of the share
    error: Floats  # 4 x 4


class ParentMotion:
    def __init__(self) -> None:
        self._played: dict[float, Floats] = {}
        self._stretches: dict[tuple[float, float], _Stretch | None] = {}

    def played(self, frame: float, play: Player) -> Floats:
        if frame not in self._played:
            self._played[frame] = play(frame)
        return self._played[frame]

    def near(self, frame: float, play: Player, point: Floats, tolerance: float) -> Floats:
        """A matrix that is within `tolerance` of the true one at this point of the world."""
        size = 1.0
        while size >= _SHORTEST and frame % size:
            start = frame - frame % size
            if (start, size) not in self._stretches:
                self._stretches[start, size] = self._fitted(start, size, play)
            if (stretch := self._stretches[start, size]) is None:
                break
            matrix = _matrix(stretch.terms, (frame - start) / size)
            if (back := undoing(matrix)) is not None:
                own = np.append(np.abs(back @ (point - matrix[:3, 3])), 1.0)
                if (stretch.error @ own <= tolerance + _MATRIX_ROUNDING * np.abs(matrix) @ own).all():
                    return matrix
            size *= 0.5
        return self.played(frame, play)

    def _fitted(self, start: float, size: float, play: Player) -> _Stretch | None:
        """None where Blender cannot go to so many frames."""
        frames = [float32.rounded(start + share * size) for share in _FITTED + _CHECKED]
        if len(set(frames)) < len(frames):
            return None
        shares, matrices = (np.array(frames) - start) / size, np.array([self.played(f, play) for f in frames])
        count, first = len(_FITTED), matrices[0].ravel()
        # From the first, so that what does not change stays exactly as it is.
        terms = np.linalg.solve(np.vander(shares[:count], increasing=True), matrices[:count].reshape(count, 16) - first)
        terms[0] = first
        misses = [
            _matrix(terms, share) - matrix for share, matrix in zip(shares[count:], matrices[count:], strict=True)
        ]
        return _Stretch(np.asarray(terms, np.float64), np.abs(misses).max(axis=0))


def undoing(matrix: Floats) -> Floats | None:
    """The inverse of its 3 x 3 part, if there is one. On a busy machine, numpy's waits long for threads."""
    x, y, z = matrix[:3, :3].T.tolist()
    rows = cross(y, z), cross(z, x), cross(x, y)
    return np.array(rows) / volume if (volume := dot(x, rows[0])) else None


def _matrix(terms: Floats, share: float) -> Floats:
    matrix: Floats = (share ** np.arange(len(terms)) @ terms).reshape(4, 4)
    return matrix
