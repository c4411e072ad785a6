"""Cubic Bezier spans: what one pair of keys can play back."""

from bisect import bisect_right
from collections.abc import Sequence
from enum import IntEnum
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Indices

Values = tuple[float, ...]


class Shape(IntEnum):
    """How a span is interpolated: constant, linear or Bezier."""

    HELD = 0  # keeps its first value, and jumps at the end
    STRAIGHT = 1
    CURVED = 2


class Span(NamedTuple):
    """A cubic Bezier segment between two keys.

    Its four control values lie at even thirds of its time, which may be in any unit.
    """

    start: float
    end: float
    first: Values
    leaving: Values
    arriving: Values
    last: Values
    shape: Shape = Shape.CURVED

    @classmethod
    def straight(cls, start: float, end: float, first: Values, last: Values) -> "Span":
        """Makes a span that goes from `first` to `last` at a constant rate."""
        return cls(start, end, first, _lerp(first, last, 1 / 3), _lerp(first, last, 2 / 3), last, Shape.STRAIGHT)

    @classmethod
    def held(cls, start: float, end: float, first: Values, last: Values) -> "Span":
        """Makes a span that stays at `first`, and jumps to `last` at its end."""
        return cls(start, end, first, first, first, last, Shape.HELD)

    @property
    def controls(self) -> tuple[Values, Values, Values, Values]:
        return self.first, self.leaving, self.arriving, self.last

    def retimed(self, start: float, end: float) -> "Span":
        """Returns the same control values between other times."""
        # This takes half the time of the usual way to make one.
        _, _, first, leaving, arriving, last, shape = self
        return tuple.__new__(Span, (start, end, first, leaving, arriving, last, shape))

    def at(self, time: float) -> Values:
        """Returns its values at this time. Outside the span, they are those of the nearer end."""
        if time >= self.end:
            return self.last
        if time <= self.start or self.shape is Shape.HELD:
            return self.first
        u = (time - self.start) / (self.end - self.start)
        v = 1.0 - u
        # Written as offsets from the first value, so that a channel that is still stays exactly so.
        wb, wc, wd = 3 * v * v * u, 3 * v * u * u, u * u * u
        return tuple(a + wb * (b - a) + wc * (c - a) + wd * (d - a) for a, b, c, d in zip(*self.controls, strict=True))

    def rate_at(self, time: float) -> Values:
        """Returns the derivative of its values with respect to time."""
        duration = self.end - self.start
        u = (time - self.start) / duration
        v = 1.0 - u
        return tuple(
            3 * (v * v * (b - a) + 2 * u * v * (c - b) + u * u * (d - c)) / duration
            for a, b, c, d in zip(*self.controls, strict=True)
        )

    def between(self, start: float, end: float) -> "Span":
        """Returns the same motion over part of the time."""
        start, end = max(start, self.start), min(end, self.end)
        if start == self.start and end == self.end:
            return self
        first, last = self.at(start), self.at(end)
        if self.shape is Shape.HELD:
            return Span.held(start, end, first, last)
        third = (end - start) / 3
        leaving = tuple(x + rate * third for x, rate in zip(first, self.rate_at(start), strict=True))
        arriving = tuple(x - rate * third for x, rate in zip(last, self.rate_at(end), strict=True))
        return Span(start, end, first, leaving, arriving, last, self.shape)


class Spline(NamedTuple):
    """Spans that follow each other, as arrays: for when there are thousands."""

    times: Floats  # n + 1
    controls: Floats  # (4, values, n)
    shapes: Indices  # the values of n shapes

    @classmethod
    def of(cls, spans: Sequence[Span]) -> "Spline":
        """Makes a spline from spans that follow each other."""
        starts, ends, *controls, shapes = zip(*spans, strict=True)
        numbers = np.fromiter(shapes, np.intp, len(shapes))
        values = np.fromiter(chain.from_iterable(chain(*controls)), np.float64).reshape(4, len(spans), -1)
        return cls(np.array((starts[0], *ends), np.float64), values.transpose(0, 2, 1), numbers)

    @classmethod
    def straight(cls, times: Floats, values: Floats) -> "Spline":
        """Makes straight spans between keys. `values` has a column for each of the `times`."""
        first, last = values[:, :-1], values[:, 1:]
        third = (last - first) / 3
        return cls(
            times, np.array((first, first + third, last - third, last)), np.full(len(times) - 1, Shape.STRAIGHT.value)
        )

    def spans(self) -> list[Span]:
        controls = (zip(*control, strict=True) for control in self.controls.tolist())
        columns = zip(pairwise(self.times.tolist()), *controls, self.shapes.tolist(), strict=True)
        return [Span(start, end, a, b, c, d, Shape(shape)) for (start, end), a, b, c, d, shape in columns]


class Track:
    """Spans that follow each other, to be looked up by time. `knots` are the times of their keys."""

    def __init__(self, spans: Sequence[Span]) -> None:
        self.spans = spans
        self.knots = [span.start for span in spans] + [spans[-1].end]

    def number_at(self, time: float) -> int:
        """Returns the number of the span that holds this time, or of the nearest one."""
        return min(max(bisect_right(self.knots, time) - 1, 0), len(self.spans) - 1)

    def at(self, time: float) -> Values:
        return self.spans[self.number_at(time)].at(time)

    def between(self, start: float, end: float) -> list[Span]:
        """Returns the spans between these times, cut to them."""
        spans = self.spans[self.number_at(start) : self.number_at(end) + 1]
        return [span.between(start, end) for span in spans if span.start < end]


def _lerp(a: Values, b: Values, share: float) -> Values:
    return tuple([x + (y - x) * share for x, y in zip(a, b, strict=True)])
