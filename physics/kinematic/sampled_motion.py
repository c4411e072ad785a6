"""Sampled motion: pieces of time in each of which every point moves on a parabola."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.arcs import Arc
from ..core.arrays import Floats, Indices
from ..core.tolerances import FLOAT32_EPSILON
from ..core.vector_arrays import size
from ..core.vectors import ZERO, Vec, as_vec
from ..geometry.surface import lowered

# A share of their coordinates: how far rounding may change the distance between two float32 samples.
_SAMPLE_ROUNDING = 2.0 * FLOAT32_EPSILON
# A count. Sums of so many points stay in the processor's cache, and are too small for numpy to share among threads.
_POINTS_AT_ONCE = 800


class Placement(NamedTuple):
    """Where some points are at one time. Placements of a shape that does not deform share one `points`."""

    matrix: Floats  # 3 x 4
    points: NDArray[np.floating[Any]]  # (n, 3), before the matrix
    is_solid: bool = True  # or the shape is not there at this time
    segment: Vec = ZERO  # by which the odd points of an extrusion are lowered after the matrix

    def in_world(self, chosen: Indices | slice = slice(None)) -> Floats:
        """Returns the chosen points in world space, as (n, 3)."""
        # Each coordinate is contiguous in memory, which makes this and all arithmetic on it several times quicker.
        columns: Floats = self.matrix[:, :3] @ self.points[chosen].T.astype(np.float64, order="C")
        columns += self.matrix[:, 3:]
        if self.segment == ZERO:
            return columns.T
        return lowered(columns.T, np.arange(len(self.points))[chosen], self.segment)

    def equals(self, other: "Placement") -> bool:
        """Whether both have the very same array of points, equal matrices, and are equally solid."""
        is_alike = self.points is other.points and self.is_solid == other.is_solid
        return self is other or (is_alike and bool((self.matrix == other.matrix).all()))


class Piece(NamedTuple):
    """An interval of time in which every point is on the parabola through three placements.

    Where the next piece starts from another placement than this one's last, the shape jumps.
    """

    times: tuple[float, float, float]
    placements: tuple[Placement, Placement, Placement]

    @classmethod
    def held(cls, start: float, end: float, placement: Placement) -> "Piece":
        """Makes a piece in which the shape stands still."""
        return cls((start, 0.5 * (start + end), end), (placement, placement, placement))

    def is_still(self) -> bool:
        first, middle, last = self.placements
        return first.equals(middle) and first.equals(last)

    def parabola(self, first: Floats, middle: Floats, last: Floats) -> tuple[Floats, Floats, Floats]:
        """Returns the value, rate and acceleration at the start, of anything with these values at the three times."""
        start, between, end = self.times
        early, late = (middle - first) / (between - start), (last - middle) / (end - between)
        bend = (late - early) / (end - start)
        return first, early - bend * (between - start), 2.0 * bend

    def motion(self, chosen: Indices | slice = slice(None)) -> tuple[Floats, Floats, Floats]:
        """Returns the points' positions, velocities and accelerations at the start."""
        return self.parabola(*(placement.in_world(chosen) for placement in self.placements))

    def arc(self) -> Arc:
        """Returns the arc of the first point."""
        position, velocity, acceleration = (as_vec(part[0].tolist()) for part in self.motion(slice(1)))
        return Arc(position, velocity, acceleration, self.times[2] - self.times[0], self.times[0])


def with_points(pieces: Sequence[Piece], rows: Indices) -> list[Piece]:
    """Returns the motion of some of the points. Placements that shared their points still do."""
    taken: dict[int, NDArray[np.floating[Any]]] = {}

    def reduced(placement: Placement) -> Placement:
        if id(placement.points) not in taken:
            taken[id(placement.points)] = placement.points[rows]
        return placement._replace(points=taken[id(placement.points)])

    return [Piece(times, (reduced(first), reduced(middle), reduced(last))) for times, (first, middle, last) in pieces]


def steadied(pieces: Sequence[Piece]) -> list[Piece]:
    """Merges each run of pieces that is one translation at constant velocity into a single piece.

    Otherwise rounding in the samples would give each a velocity of its own.
    """
    joined, number = [], 0
    while number < len(pieces):
        count, first = _steady_count(pieces, number), pieces[number]
        if count > 1:
            last = pieces[number + count - 1]
            (start, before), (end, after) = (first.times[0], first.placements[0]), (last.times[2], last.placements[2])
            middle = Placement(0.5 * (before.matrix + after.matrix), before.points)
            first = Piece((start, 0.5 * (start + end), end), (before, middle, after))
        joined.append(first)
        number += max(count, 1)
    return joined


def _steady_count(pieces: Sequence[Piece], first: int) -> int:
    """Returns how many pieces, from `first` on, translate at one constant velocity as far as float32 shows."""
    start, first_placement = pieces[first].times[0], pieces[first].placements[0]
    origin, latest = first_placement.matrix[:, 3], first_placement
    slowest, fastest = np.full(3, -np.inf), np.full(3, np.inf)
    for number in range(first, len(pieces)):
        piece = pieces[number]
        if piece.is_still() or not piece.placements[0].equals(latest):
            return number - first
        for time, latest in zip(piece.times[1:], piece.placements[1:], strict=True):
            if (
                latest.points is not first_placement.points
                or (latest.matrix[:, :3] != first_placement.matrix[:, :3]).any()
            ):
                return number - first
            place = latest.matrix[:, 3]
            velocity = (place - origin) / (time - start)
            rounding = _SAMPLE_ROUNDING * np.maximum(np.abs(origin), np.abs(place)) / (time - start)
            slowest, fastest = np.maximum(slowest, velocity - rounding), np.minimum(fastest, velocity + rounding)
        if (velocity < slowest).any() or (velocity > fastest).any():
            return number - first
    return len(pieces) - first


def hull(motion: tuple[Floats, Floats, Floats], duration: float | Floats) -> tuple[Floats, Floats]:
    """Returns lower and upper bounds on each coordinate of these parabolas, from their Bezier control points."""
    first, rate, acceleration = motion
    control = first + rate * (0.5 * duration)
    last = control + (rate + acceleration * duration) * (0.5 * duration)
    return np.minimum(np.minimum(first, control), last), np.maximum(np.maximum(first, control), last)


def top_speed(velocity: Floats, acceleration: Floats, duration: float | Floats) -> Floats:
    """Returns the greatest speed on each parabola, which is at one of its ends. The first axis is x, y, z."""
    return np.maximum(size(velocity), size(velocity + acceleration * duration))


def largest_sums(weights: Floats, placements: Sequence[Placement]) -> list[float]:
    """Returns for each row of weights the largest absolute coordinate in that weighted sum of the points in the world.

    `weights` has a column for each placement.
    """
    matrices = np.array([placement.matrix for placement in placements])
    linear = np.einsum("wp,pij->wipj", weights, matrices[..., :3]).reshape(3 * len(weights), -1)
    shifts, largest = (weights @ matrices[..., 3]).ravel(), np.zeros(3 * len(weights))
    for first in range(0, len(placements[0].points), _POINTS_AT_ONCE):
        sums = linear @ np.concatenate([each.points[first : first + _POINTS_AT_ONCE].T for each in placements])
        largest = np.maximum(largest, np.maximum(sums.max(axis=1) + shifts, -sums.min(axis=1) - shifts))
    found: list[float] = largest.reshape(-1, 3).max(axis=1).tolist()
    return found


def box_corners(points: NDArray[np.floating[Any]]) -> Floats:
    """Returns the eight corners of the points' AABB."""
    sides = np.array((points.min(axis=0), points.max(axis=0)), np.float64)
    return np.array([(x, y, z) for x in sides[:, 0] for y in sides[:, 1] for z in sides[:, 2]])
