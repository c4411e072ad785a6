"""Sampled motion: pieces of time in each of which every point moves on a parabola."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arcs import Arc
from .tree import Floats, Indices
from .vectors import as_vec


class Placement(NamedTuple):
    """Where some points are at one time. Placements of a shape that does not deform share one `points`."""

    matrix: Floats  # 3 x 4
    points: NDArray[np.floating[Any]]  # (n, 3), before the matrix

    def in_world(self, chosen: Indices | slice = slice(None)) -> Floats:
        points: Floats = self.points[chosen] @ self.matrix[:, :3].T + self.matrix[:, 3]
        return points

    def equals(self, other: "Placement") -> bool:
        return self is other or (self.points is other.points and bool((self.matrix == other.matrix).all()))


class Piece(NamedTuple):
    """The parabolas through three placements. Where the next piece starts from another one, the shape jumps."""

    times: tuple[float, float, float]
    placements: tuple[Placement, Placement, Placement]

    @classmethod
    def held(cls, start: float, end: float, placement: Placement) -> "Piece":
        return cls((start, 0.5 * (start + end), end), (placement, placement, placement))

    def is_still(self) -> bool:
        first, middle, last = self.placements
        return first.equals(middle) and first.equals(last)

    def parabola(self, first: Floats, middle: Floats, last: Floats) -> tuple[Floats, Floats, Floats]:
        """The value, rate and acceleration at the start, of anything that has these values at the three times."""
        start, between, end = self.times
        early, late = (middle - first) / (between - start), (last - middle) / (end - between)
        bend = (late - early) / (end - start)
        return first, early - bend * (between - start), 2.0 * bend

    def motion(self, chosen: Indices | slice = slice(None)) -> tuple[Floats, Floats, Floats]:
        """The points' positions, velocities and accelerations at the start."""
        return self.parabola(*(placement.in_world(chosen) for placement in self.placements))

    def arc(self) -> Arc:
        """Of the first point."""
        position, velocity, acceleration = (as_vec(part[0].tolist()) for part in self.motion(slice(1)))
        return Arc(position, velocity, acceleration, self.times[2] - self.times[0], self.times[0])


def hull(motion: tuple[Floats, Floats, Floats], duration: float) -> tuple[Floats, Floats]:
    """Bounds on each coordinate of these parabolas, from their control points."""
    first, rate, acceleration = motion
    control = first + rate * (0.5 * duration)
    last = control + (rate + acceleration * duration) * (0.5 * duration)
    return np.minimum(np.minimum(first, control), last), np.maximum(np.maximum(first, control), last)


def box_corners(points: NDArray[np.floating[Any]]) -> Floats:
    sides = np.array((points.min(axis=0), points.max(axis=0)), np.float64)
    return np.array([(x, y, z) for x in sides[:, 0] for y in sides[:, 1] for z in sides[:, 2]])
