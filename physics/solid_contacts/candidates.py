"""The pairs that the narrow phase measures, in batches of one kind. Sides are columns of the members."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.rotation_arrays import undone
from ..core.vector_arrays import dot
from ..heap.collider_table import advanced
from .members import Poses
from .polytopes import PlacedPieces, Polytopes, triangle_polytopes

#: Stands for the collider's part and its triangle, in a pair of two members.
NO_PART = -1


class PiecePairs:
    """Pieces of solids against pieces of others, or against the colliders' triangles."""

    def __init__(self, labels: Indices, tables: tuple[Polytopes, Polytopes], motion: Floats | None = None) -> None:
        #: Six rows: both sides, the collider's part, its triangle, and both pieces' rows in their tables.
        self.labels, self.tables = labels, tables
        #: If the triangles are a mover's: the motion of their corners, by their rows.
        self.motion = motion
        self.is_on_colliders = bool(labels[2, 0] != NO_PART)

    @cached_property
    def axes(self) -> Floats:
        """For pairs that are slow to measure: the axis that last separated each, or zero."""
        return np.zeros((3, self.labels.shape[1]))

    def take(self, chosen: Indices) -> "PiecePairs":
        return PiecePairs(self.labels.take(chosen, axis=1), self.tables, self.motion)

    def placed(
        self, first: Poses, second: Poses | None, elapsed: Floats | None = None
    ) -> tuple[PlacedPieces, PlacedPieces]:
        """Returns both sides in these poses, which have a column for each pair. Colliders need none.

        A mover's triangles are shown as they are after `elapsed`, if that is given.
        """
        own, rows = PlacedPieces.of(self.tables[0], self.labels[4], first.turn, first.position), self.labels[5]
        if second and not self.is_on_colliders:
            return own, PlacedPieces.of(self.tables[1], rows, second.turn, second.position)
        if self.motion is None or elapsed is None:
            return own, PlacedPieces.of(self.tables[1], rows)
        corners = advanced(self.motion.take(rows, axis=3), elapsed)[0]
        return own, PlacedPieces.of(triangle_polytopes(corners), np.arange(len(rows)))

    def gaps_along(self, axes: Floats, first: Poses, second: Poses, elapsed: float = 0.0) -> Floats:
        """Returns the gap between each two pieces along a given axis. The rest is as for `placed`."""
        points = [table.points.take(rows, axis=0) for table, rows in zip(self.tables, self.labels[4:], strict=True)]
        if self.motion is not None:
            points[1] = advanced(self.motion.take(self.labels[5], axis=3), elapsed)[0].T
        own, other = (
            (each @ np.ascontiguousarray(undone(poses.turn, axes).T)[:, :, None])[:, :, 0]
            for each, poses in zip(points, (first, second), strict=True)
        )
        gaps: Floats = own.min(axis=1) - other.max(axis=1) + dot(axes, first.position - second.position)
        return gaps


class BallTriangles(NamedTuple):
    """Balls against the triangles of colliders, or against the facets of solids in those solids' own axes."""

    #: Four rows: the ball, the solid or the ground, the collider's part, and its triangle.
    labels: Indices
    corners: Floats  # (xyz, corner, n)
    motion: Floats | None = None


class NearPairs(NamedTuple):
    """All that may touch."""

    pieces: list[PiecePairs]
    triangles: list[BallTriangles]
    #: Two rows of balls.
    balls: Indices
