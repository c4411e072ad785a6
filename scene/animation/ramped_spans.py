"""Refits spans that were made for the normal pace, so that they play along a speed ramp."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from ...physics.core.arrays import Floats
from ...physics.core.tolerances import FLOAT32_EPSILON, TINY
from ...physics.fit.spans import Shape, Span
from ..base import float32
from .clock import Clock
from .key_times import safe_gap, storable, thinned
from .ramp import Ramp

# Shares of a span's frames at which its fit is checked.
_CHECKED_SHARES = np.arange(1, 12) / 12
# The same for each stretch of the ramp within it, any of which may have a detail of its own.
_STRETCH_SHARES = np.array((0.0, 0.25, 0.5, 0.75))[:, None]
# A share of the tolerance that the error may reach where it is checked. The rest is for the frames in between.
_CHECKED_ERROR = 0.9
# A share of the length that should just fit: so much of it is tried, since most then do.
_CAUTION = 0.94
# A factor: a longer span is looked for only if it promises to be so much longer than one that fits.
_WORTH_TRYING = 1.15
# A factor: the most by which one trial is longer than the last.
_MOST_GROWTH = 4.0
# The powers of a cubic's parameter, and the matrix from its control values to their factors.
_POWERS, _BASIS = np.arange(4), np.array(((1, 0, 0, 0), (-3, 3, 0, 0), (3, -6, 3, 0), (-1, 3, -3, 1)), np.float64)
# In frames. A longer span ends on a whole frame, where keys are easier to edit.
_WHOLE_FRAMES_FROM = 4.0


def along_ramp(
    spans: list[Span], clock: Clock, tolerance: float | Sequence[float], ends: tuple[float, float] | None = None
) -> list[Span]:
    """Returns spans that show on each frame what these show on its normal frame. Without a ramp they are the same.

    `tolerance` is the distance by which their values may stray, or has an amount for each value. Where Time Scale
    is steady they are exact. Spans that reach the clock's start or end still do, through any freeze, unless
    `ends` gives the first and the last frame.
    """
    if clock.ramp is None:
        return spans
    frames = [clock.from_normal(frame) for frame in (*(span.start for span in spans), spans[-1].end)]
    if spans[0].start == clock.start:
        frames[0] = clock.start
    if spans[-1].end >= clock.start + clock.duration * clock.fps:
        frames[-1] = clock.end
    frames[0], frames[-1] = ends or (frames[0], frames[-1])
    fit = _Refit(clock, clock.ramp, np.asarray(tolerance, np.float64))
    return [part for span, pair in zip(spans, pairwise(frames), strict=True) for part in fit.parts(span, *pair)]


def keyed_in_frames(spans: list[Span], clock: Clock, tolerance: float) -> list[Span]:
    """Converts spans that cover the clock's range in seconds to frames, with keys that Blender will not merge.

    It is for values that cannot collide, so keys that crowd are simply dropped.
    """
    normal = clock.without_ramp()
    frames = [span.retimed(normal.frame(span.start), normal.frame(span.end)) for span in spans]
    frames[-1] = frames[-1].retimed(frames[-1].start, normal.frame(clock.duration) if clock.ramp else clock.end)
    wanted = thinned(along_ramp(frames, clock, tolerance), lambda _cut, _track: True)
    return storable(wanted, True) or wanted


class _Refit:
    """Fits Hermite spans, so that the speed is right at every key."""

    def __init__(self, clock: Clock, ramp: Ramp, tolerance: Floats) -> None:
        self._clock, self._ramp, self._tolerance = clock, ramp, tolerance
        self._shortest = 2.0 * safe_gap(clock.start, clock.end)

    def parts(self, span: Span, start: float, end: float) -> Iterator[Span]:
        """Yields the spans that replace one, which now lasts from `start` to `end`."""
        if span.shape is Shape.HELD or end <= start or all(point == span.first for point in span.controls):
            yield span.retimed(start, end)
            return
        if span.end <= span.start:
            yield Span.straight(start, end, span.first, span.first)
            return
        corners = self._ramp.corners
        inner = corners[bisect_right(corners, start) : bisect_left(corners, end)]
        for first, last in pairwise((start, *inner, end)):
            if (scale := self._ramp.steady_scale(first, last)) is None:
                yield from self._fitted(span, first, last)
                continue
            early, late = self._clock.to_normal(first), self._clock.to_normal(last)
            if scale and max(early, span.start) < min(late, span.end):
                yield span.between(early, late).retimed(first, last)
            else:
                yield Span.straight(first, last, span.at(early), span.at(late))

    def _fitted(self, span: Span, start: float, end: float) -> Iterator[Span]:
        """Yields spans between two corners of the ramp, each about as long as will fit."""
        length = end - start
        while start < end:
            best, bad, trial = None, math.inf, self._end_near(start, start + length, end)
            while (best.end if best else start) < trial < bad:
                part = self._hermite(span, start, trial)
                excess = self._excess(span, part)
                best, bad = (part, bad) if excess <= 1.0 else (best, trial)
                # The error goes with the fourth power of the length.
                length = (trial - start) * min(_CAUTION / max(excess, TINY) ** 0.25, _MOST_GROWTH)
                if best and min(length, bad - start) <= _WORTH_TRYING * (best.end - start):
                    break
                trial = self._end_near(start, start + length, end)
            best = best or self._same_shape(span, start, bad)
            yield best
            start = best.end

    def _end_near(self, start: float, wanted: float, end: float) -> float:
        """Returns a frame near `wanted` that a key can have, and that leaves room for a span on both sides."""
        if wanted >= end:
            return end
        wanted = math.floor(wanted) if wanted - start >= _WHOLE_FRAMES_FROM else wanted
        frame = float32.rounded(max(min(wanted, end - self._shortest), start + self._shortest))
        return frame if end - frame >= 0.75 * self._shortest else end

    def _hermite(self, span: Span, start: float, end: float) -> Span:
        clock, third = self._clock, (end - start) / 3.0 / self._clock.scale
        early, late = clock.to_normal(start), clock.to_normal(end)
        first, last = span.at(early), span.at(late)
        out, back = third * self._ramp.scale(start), third * self._ramp.scale(end, arriving=True)
        leaving = tuple(x + out * rate for x, rate in zip(first, span.rate_at(early), strict=True))
        arriving = tuple(x - back * rate for x, rate in zip(last, span.rate_at(late), strict=True))
        return Span(start, end, first, leaving, arriving, last)

    def _same_shape(self, span: Span, start: float, end: float) -> Span:
        """Returns a span that is on the path, though not quite on time. It is for a ramp too sudden for keys."""
        early, late = self._clock.to_normal(start), self._clock.to_normal(end)
        if max(early, span.start) < min(late, span.end):
            return span.between(early, late).retimed(start, end)
        return Span.straight(start, end, span.at(early), span.at(late))

    def _excess(self, span: Span, part: Span) -> float:
        """Returns the error of `part` over what it is allowed."""
        clock, length = self._clock, part.end - part.start
        frames = part.start + length * _CHECKED_SHARES
        if inner := self._ramp.knots_between(part.start, part.end):
            knots = np.array([part.start, *inner, part.end])
            frames = np.concatenate([frames, (knots[:-1] + (knots[1:] - knots[:-1]) * _STRETCH_SHARES).ravel()])
        normal = clock.start + clock.times(frames) * clock.fps
        shares = np.array(((normal - span.start) / (span.end - span.start), (frames - part.start) / length))
        true, shown = (shares.clip(0.0, 1.0)[..., None] ** _POWERS) @ (_BASIS @ (span.controls, part.controls))
        miss = (shown - true) / (_CHECKED_ERROR * self._tolerance + FLOAT32_EPSILON * max(map(abs, part.last)))
        return math.sqrt((miss * miss).sum(axis=1).max())
