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

# The shares of an interval at which a polynomial is fitted through the parent's matrices.
_FITTED_SHARES = (0.0, 0.25, 0.5, 0.75, 1.0)
# The shares at which the fit is checked. They are irrational, so that no steady spin looks still at all of them.
_CHECKED_SHARES = (0.1 * math.sqrt(2.0), 0.5 * math.sqrt(3.0))
# In frames. Where even so short an interval does not fit, as at a jump, the scene is played at each time asked for.
_SHORTEST_INTERVAL = 1 / 16
# No fit can be truer than the matrices that Blender gives, which are rounded by this share.
_MATRIX_ROUNDING = 2.0 * FLOAT32_EPSILON


class _Fit(NamedTuple):
    """A polynomial for the parent's matrix over one interval, and the largest error found in each element."""

    terms: Floats  # (5, 16), for the powers of the share
    error: Floats  # 4 x 4


class ParentMotion:
    """A parent's matrix over time. Changing the frame is slow, so it is cached, and interpolated between frames."""

    def __init__(self) -> None:
        self._played: dict[float, Floats] = {}
        self._fits: dict[tuple[float, float], _Fit | None] = {}

    def played(self, frame: float, play: Player) -> Floats:
        """Returns the exact matrix at this frame. It plays the scene there only the first time."""
        if frame not in self._played:
            self._played[frame] = play(frame)
        return self._played[frame]

    def near(self, frame: float, play: Player, point: Floats, tolerance: float) -> Floats:
        """Returns a matrix for this frame that is within `tolerance` of the true one at this point of the world."""
        size = 1.0
        while size >= _SHORTEST_INTERVAL and frame % size:
            start = frame - frame % size
            if (start, size) not in self._fits:
                self._fits[start, size] = self._fitted(start, size, play)
            if (fit := self._fits[start, size]) is None:
                break
            matrix = _matrix(fit.terms, (frame - start) / size)
            if (inverse := undoing(matrix)) is not None:
                own = np.append(np.abs(inverse @ (point - matrix[:3, 3])), 1.0)
                if (fit.error @ own <= tolerance + _MATRIX_ROUNDING * np.abs(matrix) @ own).all():
                    return matrix
            size *= 0.5
        return self.played(frame, play)

    def _fitted(self, start: float, size: float, play: Player) -> _Fit | None:
        """Fits the `size` frames from `start`. Returns None if float32 frames are too coarse to sample them."""
        frames = [float32.rounded(start + share * size) for share in _FITTED_SHARES + _CHECKED_SHARES]
        if len(set(frames)) < len(frames):
            return None
        shares, matrices = (np.array(frames) - start) / size, np.array([self.played(f, play) for f in frames])
        count, first = len(_FITTED_SHARES), matrices[0].ravel()
        # From the first, so that what does not change stays exactly as it is.
        terms = np.linalg.solve(np.vander(shares[:count], increasing=True), matrices[:count].reshape(count, 16) - first)
        terms[0] = first
        misses = [
            _matrix(terms, share) - matrix for share, matrix in zip(shares[count:], matrices[count:], strict=True)
        ]
        return _Fit(np.asarray(terms, np.float64), np.abs(misses).max(axis=0))


def undoing(matrix: Floats) -> Floats | None:
    """Returns the inverse of a matrix's 3 x 3 part, or None if it is singular.

    It avoids numpy's inverse, which waits long for threads on a busy machine.
    """
    x, y, z = matrix[:3, :3].T.tolist()
    rows = cross(y, z), cross(z, x), cross(x, y)
    return np.array(rows) / volume if (volume := dot(x, rows[0])) else None


def _matrix(terms: Floats, share: float) -> Floats:
    """Evaluates a fitted polynomial at a share of its interval."""
    matrix: Floats = (share ** np.arange(len(terms)) @ terms).reshape(4, 4)
    return matrix
