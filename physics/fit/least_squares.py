"""Fits many cubic spans at once. Each span has a run of rows, which its `Rows` lists."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Indices

# A slight pull towards the straight line settles a span that has too few rows to decide it.
_STIFFNESS = 1e-9
# The error of a cubic falls with this power of its length.
_ORDER = 4
_MOST_PIECES = 64
# A few pieces too many cost less than another round.
_SPARE = 1.05


class Rows(NamedTuple):
    starts: Indices  # where each span's rows begin
    counts: Indices
    source: Indices  # for each row, the item that it stands for

    @classmethod
    def of(cls, firsts: Indices, stops: Indices) -> "Rows":
        counts = stops - firsts
        ends = counts.cumsum()
        return cls(ends - counts, counts, (firsts - ends + counts).repeat(counts) + np.arange(ends[-1]))

    def spread(self, per_span: Floats) -> Floats:
        return per_span.repeat(self.counts, axis=-1)

    def sum(self, per_row: Floats) -> Floats:
        return np.add.reduceat(per_row, self.starts, axis=-1)

    def max(self, per_row: Floats) -> Floats:
        return np.maximum.reduceat(per_row, self.starts, axis=-1)


def handle_offsets(aa: Floats, ab: Floats, bb: Floats, a_miss: Floats, b_miss: Floats) -> tuple[Floats, Floats]:
    """How far both inner controls lie off the straight line, from the sums of the normal equations."""
    stiffness = _STIFFNESS * (aa + bb) + _STIFFNESS**2
    aa, bb = aa + stiffness, bb + stiffness
    determinant = aa * bb - ab * ab
    return (bb * a_miss - ab * b_miss) / determinant, (aa * b_miss - ab * a_miss) / determinant


def pieces_for(excess: Floats) -> Indices:
    """Into how many to split spans whose errors are this many times too large."""
    return np.minimum(np.maximum(np.ceil(_SPARE * excess ** (1 / _ORDER)), 2), _MOST_PIECES).astype(np.intp)
