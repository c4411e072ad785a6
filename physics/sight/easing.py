"""A smooth curve of few pieces that stays under given limits, and is 1 away from them."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..core.arrays import Floats, Indices

# A count of spans, of which two make the ease time. The curve does not rise for a time that is shorter than so many,
# since it would only have to come down again.
_SHORTEST_RISE = 4


class Envelope:
    """A quadratic B-spline under `limits`, which has a value for each step between two `times`.

    Each control point is the least limit in the three spans that it acts on. The curve is a mean of control points,
    so it is nowhere above a limit. It takes the time `ease` from one level to another.
    """

    def __init__(self, times: Floats, limits: Floats, ease: float) -> None:
        self._start, self._span = times[0], 0.5 * ease
        count = math.floor((times[-1] - times[0]) / self._span) + 1
        #: The times at which its pieces meet.
        self.knots = self._start + self._span * np.arange(count + 1)
        least = np.ones(count)
        for ends in (times[:-1], times[1:]):
            np.minimum.at(least, self._place(ends)[0], limits)
        lowest = sliding_window_view(np.pad(least, 2, constant_values=1.0), 3).min(axis=1)
        # A morphological opening. At the ends there is nothing to come down for, so a rise there stays.
        padded = np.pad(lowest, _SHORTEST_RISE - 1, constant_values=1.0)
        self._controls = sliding_window_view(
            sliding_window_view(padded, _SHORTEST_RISE).min(axis=1), _SHORTEST_RISE
        ).max(axis=1)

    def _place(self, times: Floats) -> tuple[Indices, Floats]:
        """Returns the span of each time, and the share of it that has passed."""
        spans = (times - self._start) / self._span
        numbers = spans.astype(np.intp).clip(0, len(self.knots) - 2)
        return numbers, spans - numbers

    def at(self, times: Floats) -> Floats:
        numbers, share = self._place(times)
        before, own, after = (self._controls[numbers + offset] for offset in range(3))
        values: Floats = own + 0.5 * ((before - own) * (1.0 - share) ** 2 + (after - own) * share**2)
        return values

    def dips(self) -> list[tuple[float, float]]:
        """Returns the start and the end of each span in which it is under 1."""
        (numbers,) = np.nonzero(sliding_window_view(self._controls, 3).min(axis=1) < 1.0)
        return list(zip(self.knots[numbers].tolist(), self.knots[numbers + 1].tolist(), strict=True))
