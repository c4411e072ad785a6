"""A path as points to draw lines through."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from ..core.arcs import Arc
from ..core.arrays import Floats

# A count: the most points on one arc, however fine the tolerance, which bounds the cost of drawing it.
_MOST_POINTS_AN_ARC = 256


class Polyline:
    """Arcs in arrays, to be sampled at many times at once."""

    def __init__(self, arcs: Sequence[Arc]) -> None:
        rows = chain.from_iterable((*arc[0], *arc[1], *arc[2], arc[3], arc[4]) for arc in arcs)
        table = np.fromiter(rows, np.float64, 11 * len(arcs)).reshape(-1, 11)
        self._position, self._velocity, self._acceleration = table[:, 0:3], table[:, 3:6], table[:, 6:9]
        self._duration, self._start = table[:, 9], table[:, 10]
        self.start, self.end = arcs[0].start, arcs[-1].start + arcs[-1].duration

    def times(self, tolerance: float) -> Floats:
        """Returns sample times between which straight motion at a steady pace stays within `tolerance` of the path."""
        accel = np.sqrt((self._acceleration**2).sum(axis=1))
        counts = np.ceil(self._duration * np.sqrt(accel / (8.0 * tolerance))).clip(1, _MOST_POINTS_AN_ARC).astype(int)
        steps = np.arange(counts.sum()) - (counts.cumsum() - counts).repeat(counts)
        return np.append(self._start.repeat(counts) + steps * (self._duration / counts).repeat(counts), self.end)

    def at(self, times: Floats) -> Floats:
        """Returns the positions at these times, as (n, 3)."""
        arcs = np.maximum(np.searchsorted(self._start, times, "right") - 1, 0)
        elapsed = (times - self._start[arcs])[:, None]
        points: Floats = (
            self._position[arcs] + (self._velocity[arcs] + 0.5 * self._acceleration[arcs] * elapsed) * elapsed
        )
        return points
