"""The pairs that the narrow phase measures, in batches of one kind. Sides are columns of the members."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Indices
from ..heap.collider_table import advanced
from .members import Poses
from .polytopes import PlacedPieces, Polytopes, triangle_polytopes

#: Stands for the collider's part and its triangle, in a pair of two members.
NO_PART = -1


class PiecePairs(NamedTuple):
    """Pieces of solids against pieces of others, or against the colliders' triangles."""

    #: Six rows: both sides, the collider's part, its triangle, and both pieces' rows in their tables.
    labels: Indices
    tables: tuple[Polytopes, Polytopes]
    #: If the triangles are a mover's: the motion of their corners, by their rows.
    motion: Floats | None = None

    @property
    def is_on_colliders(self) -> bool:
        return bool(self.labels[2, 0] != NO_PART)

    def take(self, chosen: Indices) -> "PiecePairs":
        return PiecePairs(self.labels.take(chosen, axis=1), self.tables, self.motion)

    def placed(
        self, first: Poses, second: Poses | None, elapsed: Floats | None = None
    ) -> tuple[PlacedPieces, PlacedPieces]:
        """Returns both sides in these poses, which have a column for each pair. Colliders have none.

        A mover's triangles are shown as they are after `elapsed`, if that is given.
        """
        own, rows = PlacedPieces.of(self.tables[0], self.labels[4], first.turn, first.position), self.labels[5]
        if second:
            return own, PlacedPieces.of(self.tables[1], rows, second.turn, second.position)
        if self.motion is None or elapsed is None:
            return own, PlacedPieces.of(self.tables[1], rows)
        corners = advanced(self.motion.take(rows, axis=3), elapsed)[0]
        return own, PlacedPieces.of(triangle_polytopes(corners), np.arange(len(rows)))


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
