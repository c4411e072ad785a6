"""What the narrow phase finds: the points of contact, and how far apart the pieces are. Each is a column of a table."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from ..core.arrays import Floats, Indices
from .candidates import PiecePairs


class _Table:
    """`labels` has four rows: both sides, the collider's part, and its triangle."""

    rows = 0

    def __init__(self, labels: Indices, table: Floats | None = None) -> None:
        self.labels, self.table = labels, np.zeros((self.rows, labels.shape[1])) if table is None else table
        self.sides, self.parts = labels[:2], labels[2]
        #: A unit vector from the second side to the first, and the gap along it, which is negative for an overlap.
        self.normal, self.gap = self.table[:3], self.table[3]

    def __len__(self) -> int:
        return len(self.gap)

    def take(self, chosen: Indices) -> Self:
        return type(self)(self.labels.take(chosen, axis=1), self.table.take(chosen, axis=1))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        parts = [part for part in parts if len(part)] or [cls(np.zeros((4, 0), np.intp))]
        if len(parts) == 1:
            return parts[0]
        labels, tables = zip(*((part.labels, part.table) for part in parts), strict=True)
        return cls(np.concatenate(labels, axis=1), np.concatenate(tables, axis=1))


class ContactPoints(_Table):
    """Points at which two things touch, or may within a step."""

    rows = 21

    def __init__(self, labels: Indices, table: Floats | None = None) -> None:
        super().__init__(labels, table)
        #: `scale` is the length that the tolerances are shares of. `share` is as in a `Separation`.
        self.scale, self.share, self.point = self.table[4], self.table[5], self.table[6:9]
        #: The motion of a mover's surface there.
        self.surface = self.table[9:18]
        self.velocity, self.acceleration, self.spin = self.table[9:12], self.table[12:15], self.table[15:18]
        #: On the first side, in the last step.
        self.force = self.table[18:21]


class Gaps(_Table):
    """For each pair that is listed: an axis, along which it must not close by much more than its gap in a step."""

    rows = 6

    def __init__(self, labels: Indices, table: Floats | None = None) -> None:
        super().__init__(labels, table)
        #: Its contacts are found within `margin`. `advance` bounds a mover's speed along the axis.
        self.margin, self.advance = self.table[4], self.table[5]


class Unguarded(NamedTuple):
    """Pairs of pieces that do not touch. Their contacts, if they have any, need not be where they would first meet."""

    pairs: PiecePairs
    gaps: Gaps

    def take(self, chosen: Indices) -> "Unguarded":
        return Unguarded(self.pairs.take(chosen), self.gaps.take(chosen))


class Touches(NamedTuple):
    """All that is near at one time."""

    contacts: ContactPoints
    gaps: Gaps
    unguarded: list[Unguarded]
    #: How far each body may move before these no longer cover all that it could touch.
    room: Floats
