"""Fits few cubic spans to the samples of a rotation channel."""

from collections.abc import Generator

import numpy as np

from ...physics.core.arrays import Floats, Indices
from ...physics.core.vector_arrays import merged, size
from ...physics.fit.least_squares import Rows, pieces_for, through_samples
from ...physics.fit.spans import Shape, Spline
from ..base.tolerances import SPIN_STRAY
from .rotation_charts import Chart

# A multiple of the fourth divided difference: the estimated error of a cubic of length 1. It is really 0.012, but
# guessing high saves splitting a span again.
_ERROR_FACTOR = 0.03
# In keys for each sample. Where the estimate asks for fewer, none are placed: that may be only the facets' jitter.
_SPARSEST = 0.03
# In keys for each sample: the most that the estimate places, so that each span has samples to be fitted to.
_DENSEST = 0.25
# In the channel's values. A span that bends by less is keyed as a straight one, which is easier to edit.
_STRAIGHT = 0.1 * SPIN_STRAY


def fitted(frames: Floats, chart: Chart, knots: Indices) -> Generator[None, None, Spline]:
    """Returns a spline that passes within `SPIN_STRAY` of the chart's samples, in the channel's own values.

    It has keys at the samples `knots` and at some others. Spans are fitted by least squares, and split until they
    fit. It yields between rounds.
    """
    knots = _with_likely_keys(frames, chart, knots)
    samples = np.concatenate([frames[None], chart.values])
    firsts, lasts, done = knots[:-1], knots[1:], []
    while True:
        yield
        rows = Rows.of(firsts, lasts)
        bends, miss = through_samples(samples, rows, firsts, lasts)
        miss *= chart.weights.take(rows.source, axis=1)
        excess = rows.max(size(miss)) / SPIN_STRAY
        good = (excess <= 1.0) | (rows.counts < 4)
        done.append(np.concatenate([firsts[None], bends]).compress(good, axis=1))
        if good.all():
            break
        firsts, counts = firsts[~good], rows.counts[~good]
        pieces = np.minimum(pieces_for(excess[~good]), counts // 2)
        parts = Rows.of(np.zeros_like(pieces), pieces)
        firsts, counts, whole = (x.repeat(pieces) for x in (firsts, counts, pieces))
        firsts, lasts = firsts + counts * parts.source // whole, firsts + counts * (parts.source + 1) // whole
    yield
    spans = np.concatenate(done, axis=1)
    spans = spans.take(spans[0].argsort(kind="stable"), axis=1)
    keyed = np.append(spans[0].astype(np.intp), len(frames) - 1)
    times, controls, _ = Spline.straight(frames[keyed], chart.to_channel @ chart.values.take(keyed, axis=1))
    bends = chart.to_channel @ spans[1:].reshape(2, -1, len(keyed) - 1)
    curved = np.abs(bends).reshape(-1, len(keyed) - 1).max(axis=0) > _STRAIGHT
    controls[1:3] += bends * curved
    return Spline(times, controls, np.where(curved, Shape.CURVED.value, Shape.STRAIGHT.value))


def _with_likely_keys(frames: Floats, chart: Chart, knots: Indices) -> Indices:
    """Returns the knots with a first guess at further keys, spread so that all spans should miss by about as much."""
    times, differences = frames[::2].copy(), chart.values[:, ::2]
    middles = np.arange(4, len(frames) - 4, 2)
    is_smooth = knots.searchsorted(middles - 4, "right") == knots.searchsorted(middles + 4)
    if not is_smooth.any():
        return knots
    for order in range(1, 5):
        differences = (differences[:, 1:] - differences[:, :-1]) / (times[order:] - times[:-order])
    miss = size(differences * chart.weights[:, 4:-4:2]) * (_ERROR_FACTOR / SPIN_STRAY)
    density = np.sqrt(np.sqrt(miss)) * (0.25 * (times[3:-1] - times[1:-3]))
    density = np.minimum(density, _DENSEST) * (density > _SPARSEST)
    density = np.interp(np.arange(len(frames)), middles[is_smooth], density[is_smooth])
    counted = density.cumsum()
    needed = counted[knots[1:]] - counted[knots[:-1]]
    counts = np.maximum(np.ceil(needed).astype(np.intp), 1)
    rows = Rows.of(np.ones_like(counts), counts)
    shares = rows.spread(counted[knots[:-1]]) + rows.spread(needed / counts) * rows.source
    return merged(knots, counted.searchsorted(shares))
