"""Least-squares fits of many cubic spans at once. Each span has a run of rows, which `Rows` lists."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Indices

# A share of the normal equations' trace, added to their diagonal. This slight pull towards the straight line settles a
# span that has too few rows to decide it.
_REGULARISATION = 1e-9
# An exponent: the error of a cubic goes with this power of its length.
_ERROR_ORDER = 4
# A count: the most pieces from one split. An error at a kink does not follow that power, and could ask for far too
# many.
_MOST_PIECES = 64
# A multiple of the estimated count of pieces. A few too many cost less than another round.
_SPARE_FACTOR = 1.05


class Rows(NamedTuple):
    """The layout of a ragged array: which consecutive rows belong to each span. Rows run along an array's last axis."""

    starts: Indices  # where each span's rows begin
    counts: Indices
    source: Indices  # for each row, the item that it stands for

    @classmethod
    def of(cls, firsts: Indices, stops: Indices) -> "Rows":
        """Makes a run of rows for each span, which stand for the items from its `first` up to its `stop`."""
        counts = stops - firsts
        ends = counts.cumsum()
        return cls(ends - counts, counts, (firsts - ends + counts).repeat(counts) + np.arange(ends[-1]))

    def spread(self, per_span: Floats) -> Floats:
        """Repeats each span's value for each of its rows."""
        return per_span.repeat(self.counts, axis=-1)

    def sum(self, per_row: Floats) -> Floats:
        """Returns the sum over each span's rows."""
        return np.add.reduceat(per_row, self.starts, axis=-1)

    def max(self, per_row: Floats) -> Floats:
        """Returns the maximum over each span's rows."""
        return np.maximum.reduceat(per_row, self.starts, axis=-1)


def handle_offsets(aa: Floats, ab: Floats, bb: Floats, a_miss: Floats, b_miss: Floats) -> tuple[Floats, Floats]:
    """Solves the 2 x 2 normal equations, and returns how far both inner control points lie off the straight line.

    The arguments are sums of products of `a` and `b`, the weights of those points, and `miss`, the line's residual.
    """
    ridge = _REGULARISATION * (aa + bb) + _REGULARISATION**2
    aa, bb = aa + ridge, bb + ridge
    determinant = aa * bb - ab * ab
    return (bb * a_miss - ab * b_miss) / determinant, (aa * b_miss - ab * a_miss) / determinant


def through_samples(samples: Floats, rows: Rows, firsts: Indices, lasts: Indices) -> tuple[Floats, Floats]:
    """Fits a cubic from each of the samples `firsts` to that in `lasts`. The first row of `samples` has their times.

    Returns the offsets of both inner control points from the chord, one above the other, and each row's residuals.
    """
    first = samples.take(firsts, axis=1)
    ways, offsets = rows.spread(samples.take(lasts, axis=1) - first), samples.take(rows.source, axis=1)
    offsets -= rows.spread(first)
    u = offsets[0] / ways[0]
    miss, bulge = offsets[1:] - ways[1:] * u, 3.0 * u * (1.0 - u)
    b = bulge * u
    a = bulge - b
    leaving, arriving = handle_offsets(*map(rows.sum, (a * a, a * b, b * b, a * miss, b * miss)))
    miss -= rows.spread(leaving) * a
    miss -= rows.spread(arriving) * b
    return np.concatenate([leaving, arriving]), miss


def pieces_for(excess: Floats) -> Indices:
    """Returns into how many pieces to split spans whose errors are `excess` times what is allowed."""
    return np.minimum(np.maximum(np.ceil(_SPARE_FACTOR * excess ** (1 / _ERROR_ORDER)), 2), _MOST_PIECES).astype(
        np.intp
    )


def divided(starts: Floats, lengths: Floats, counts: Indices) -> Floats:
    """Returns the times that divide each interval into its count of equal parts, without its ends."""
    if not len(counts):
        return starts
    rows = Rows.of(np.ones_like(counts), counts)
    return rows.spread(starts) + rows.spread(lengths / counts) * rows.source
