"""Fits few cubic spans to the samples of a location and a rotation, with keys at the same times for both."""

import numpy as np

from ..core.arrays import Flags, Floats, Indices
from ..core.vector_arrays import merged, size
from .least_squares import Rows, divided, pieces_for, through_samples
from .spans import Shape, Spline

#: The values that are the location, and those that are the rotation.
PLACE, TURN = slice(0, 3), slice(3, None)
# A share of a span's time. With a longer one between two of its samples, its fit is not known.
_WIDEST_GAP = 1 / 7.5
# A share of a span's time: that gap is then divided into parts of this length, which serve its halves too.
_FILLED_GAP = 1 / 16
# A share of a kink's sharpness times its distance from the nearer key: about the error that a cubic leaves there, if
# it is close to that key.
_KINK_ERROR = 1.0
# The same in the middle of a span.
_MIDDLE_KINK_ERROR = 0.1
# A share of the largest such error in a span. Kinks with more get their keys in the same round.
_AMONG_THE_WORST = 0.3
# In tolerances. A span that bends by less is keyed as a straight one, which is easier to edit.
_STRAIGHT = 0.02
# In tolerances. Spans of one channel that are this near to a single cubic become that.
_SAME_CUBIC = 0.15
# In tolerances. That is tried where neither of two spans would be led further than this by the other's slope and bend.
_SAME_COURSE = 1.0
# A count: the passes that try to do without a key, each over every other one.
_THINNING_PASSES = 2


class PoseFit:
    """The fit of one set of samples, which run along the last axis of each array. Keys are among the samples.

    `weights` are the error that a unit of each value makes, in tolerances. `sharpness` is that of the kink at each
    sample, in tolerances for a unit of time. Keys stay `gap` apart wherever the tolerance allows.
    """

    def __init__(self, times: Floats, values: Floats, weights: Floats, sharpness: Floats, gap: float) -> None:
        self._times, self._samples = times, np.concatenate([times[None], values])
        self._weights, self._sharpness, self._gap = weights, sharpness, gap
        self._steps = np.append(times[1:] - times[:-1], 0.0)

    def split(self, knots: Indices) -> Indices:
        """Returns these knots with as many more as it takes for every span to fit its samples."""
        firsts, lasts = knots[:-1], knots[1:]
        while len(firsts):
            excess = self._excess(firsts, lasts)
            if not (is_off := excess > 1.0).any():
                break
            fresh = self._splits(firsts[is_off], lasts[is_off], excess[is_off])
            knots = merged(knots, fresh)
            is_fresh = np.zeros(len(self._times), bool)
            is_fresh[fresh] = True
            is_new = is_fresh[knots[:-1]] | is_fresh[knots[1:]]
            firsts, lasts = knots[:-1][is_new], knots[1:][is_new]
        return knots

    def times_needed(self, knots: Indices) -> Floats:
        """Returns the times that have yet to be sampled before the spans between these knots can be trusted."""
        times, steps = self._times, self._steps[:-1]
        lengths = (times[knots[1:]] - times[knots[:-1]]).repeat(knots[1:] - knots[:-1])
        wide = np.flatnonzero(steps > _WIDEST_GAP * lengths)
        return divided(times[wide], steps[wide], np.ceil(steps[wide] / (_FILLED_GAP * lengths[wide])).astype(np.intp))

    def thinned(self, knots: Indices, kept: Indices) -> Indices:
        """Returns the knots without some that the fit can spare. Those in `kept` stay."""
        is_spare = np.ones(len(self._times), bool)
        is_spare[kept] = False
        for number in range(_THINNING_PASSES):
            tried = np.arange(1 + number % 2, len(knots) - 1, 2)
            if len(tried := tried[is_spare[knots[tried]]]):
                knots = np.delete(knots, tried[self._excess(knots[tried - 1], knots[tried + 1]) <= 1.0])
        return knots

    def splines(self, knots: Indices, time_error: float) -> tuple[Spline, Spline]:
        """Returns the splines of the location and of the rotation. Each has only the knots at which its cubic changes.

        Keys that only one of them has put the two out of step by up to `time_error`. Where that would show, it has all.
        """
        firsts, lasts = knots[:-1], knots[1:]
        rows = Rows.of(firsts, lasts)
        bends = through_samples(self._samples, rows, firsts, lasts)[0].reshape(2, -1, len(firsts))
        weights, lengths = rows.max(self._weights[:, :-1]), self._times[lasts] - self._times[firsts]
        ways = self._samples[1:].take(lasts, axis=1) - self._samples[1:].take(firsts, axis=1)
        speeds = (np.abs(ways) + 3.0 * np.abs(bends).max(axis=0)) * weights / lengths
        is_free = np.minimum(size(speeds[PLACE]), size(speeds[TURN])) * time_error <= 1.0
        found = []
        for part in (PLACE, TURN):
            is_same = _goes_on(ways[part], bends[:, part], weights[part], lengths)
            # A rest stays exactly level.
            is_level = ~speeds[part].any(axis=0)
            is_same &= is_level[1:] == is_level[:-1]
            found.append(self._spline(part, knots, is_same & is_free[1:] & is_free[:-1], bends[:, part]))
        return found[0], found[1]

    def _spline(self, part: slice, knots: Indices, is_spare: Flags, bends: Floats) -> Spline:
        """Returns the spline of some values. Each run of spare inner knots is left out, if one span fits there."""
        samples, weights = np.concatenate([self._samples[:1], self._samples[1:][part]]), self._weights[part]
        if is_spare.any():
            ends = np.flatnonzero(np.concatenate([[True], ~is_spare, [True]]))
            runs = np.flatnonzero(ends[1:] - ends[:-1] > 1)
            firsts, lasts = knots[ends[runs]], knots[ends[runs + 1]]
            rows = Rows.of(firsts, lasts)
            joined, miss = through_samples(samples, rows, firsts, lasts)
            fits = rows.max(size(miss * weights.take(rows.source, axis=1))) <= _SAME_CUBIC
            bends, is_kept = bends.copy(), np.ones(len(knots), bool)
            if fits.any():
                bends[..., ends[runs[fits]]] = joined.reshape(2, -1, len(runs))[..., fits]
                is_kept[Rows.of(ends[runs[fits]] + 1, ends[runs[fits] + 1]).source] = False
            knots, bends = knots[is_kept], bends[..., is_kept[:-1]]
        times, controls, _ = Spline.straight(self._times[knots], samples[1:].take(knots, axis=1))
        most = Rows.of(knots[:-1], knots[1:]).max(weights[:, :-1])
        is_curved = size(np.abs(bends).max(axis=0) * most) > _STRAIGHT
        controls[1:3] += bends * is_curved
        return Spline(times, controls, np.where(is_curved, Shape.CURVED.value, Shape.STRAIGHT.value))

    def _excess(self, firsts: Indices, lasts: Indices) -> Floats:
        """Returns the error of the spans between these samples, in tolerances."""
        rows = Rows.of(firsts, lasts)
        miss = through_samples(self._samples, rows, firsts, lasts)[1]
        miss *= self._weights.take(rows.source, axis=1)
        return rows.max(size(miss[PLACE]) + size(miss[TURN]))

    def _splits(self, firsts: Indices, lasts: Indices, excess: Floats) -> Indices:
        """Returns the samples at which to split these spans: at their worst kinks, or else at even times."""
        times, rows = self._times, Rows.of(firsts, lasts)
        start, end, inner = times[firsts], times[lasts], times[rows.source]
        room = np.minimum(inner - rows.spread(start), rows.spread(end) - inner)
        shares = _KINK_ERROR * (_MIDDLE_KINK_ERROR / _KINK_ERROR) ** (room * rows.spread(2.0 / (end - start)))
        errors = shares * self._sharpness[rows.source] * room
        worst = rows.max(errors)
        is_chosen = errors > rows.spread(np.maximum(_AMONG_THE_WORST * worst, 1.0))
        kinks, errors = rows.source[is_chosen], errors[is_chosen]
        # Of two that Blender would merge, the lesser waits for a round in which it proves to be needed.
        close = np.flatnonzero(times[kinks[1:]] - times[kinks[:-1]] < self._gap)
        kinks = np.delete(kinks, close + (errors[close] >= errors[close + 1]))
        is_smooth = worst <= 1.0
        firsts, lasts = firsts[is_smooth], lasts[is_smooth]
        start, end, excess = times[firsts], times[lasts], excess[is_smooth]
        pieces = np.minimum(pieces_for(excess), np.maximum((end - start) / (2.0 * self._gap), 2.0).astype(np.intp))
        wanted = divided(start, end - start, pieces)
        after = times.searchsorted(wanted)
        nearest = after - (times[after] - wanted > wanted - times[after - 1])
        low, high = times.searchsorted(start + self._gap), times.searchsorted(end - self._gap, "right") - 1
        low, high = np.where(low <= high, (low, high), (firsts + 1, lasts - 1)).repeat(pieces - 1, axis=1)
        return np.concatenate([kinks, np.minimum(np.maximum(nearest, low), high)])


def _goes_on(ways: Floats, bends: Floats, weights: Floats, lengths: Floats) -> Flags:
    """Returns for each inner knot whether the span after it is, as far as it reaches, much the cubic before it."""
    leaving, arriving = bends
    shorter, weights = np.minimum(lengths[1:], lengths[:-1]), np.maximum(weights[:, 1:], weights[:, :-1])
    after, before = shorter / lengths[1:], shorter / lengths[:-1]
    slope = (ways + 3.0 * leaving)[:, 1:] * after - (ways - 3.0 * arriving)[:, :-1] * before
    curve = 3.0 * ((arriving - 2.0 * leaving)[:, 1:] * after**2 - (leaving - 2.0 * arriving)[:, :-1] * before**2)
    is_same: Flags = size((np.abs(slope) + np.abs(curve)) * weights) <= _SAME_COURSE
    return is_same
