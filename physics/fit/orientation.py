"""How far a ball has turned at any time. Quaternions are rows of w, x, y, z."""

from functools import cached_property

import numpy as np

from ..core.arrays import Floats
from ..core.tolerances import TINY
from ..core.vector_arrays import cross, size
from .arc_table import ArcTable
from .least_squares import Rows

# While the axis swings, the turn is summed in steps of at most this many radians.
_LONGEST_STEP = 1.0
_UNTURNED = np.array((1.0, 0.0, 0.0, 0.0))


def product(left: Floats, right: Floats) -> Floats:
    """`right` turns first. Either may be one quaternion."""
    a, b = np.ascontiguousarray(left).reshape(-1, 4).view(np.complex128).T
    c, d = np.ascontiguousarray(right).reshape(-1, 4).view(np.complex128).T
    result = np.empty((max(len(a), len(c)), 2), np.complex128)
    np.subtract(a * c, b * d.conj(), out=result[:, 0])
    np.add(a * d, b * c.conj(), out=result[:, 1])
    return result.view(np.float64)


def inverse(turns: Floats) -> Floats:
    return turns * (1.0, -1.0, -1.0, -1.0)


class Orientation:
    def __init__(self, table: ArcTable, fastest: float, start: Floats = _UNTURNED) -> None:
        """Spin is slowed to `fastest` radians a second. `start` is the turn at the launch."""
        self.table, self._start = table, start
        ending = table.spin + table.spin_rate * table.duration
        #: The fastest spin in each arc, before it is slowed.
        self.peaks: Floats = np.maximum(size(table.spin), size(ending))
        slowing = fastest / np.maximum(self.peaks, fastest)
        self.spin, self.spin_rate = table.spin * slowing, table.spin_rate * slowing
        #: An upper bound on the radians turned in each arc.
        self.angles: Floats = self.peaks * slowing * table.duration

    def at(self, times: Floats) -> Floats:
        """The turn about the world's axes."""
        starts, series, turns = self._steps
        step = starts[1:].searchsorted(times, "right")
        return product(_turn(series.take(step, axis=2), times - starts.take(step)), turns.take(step, axis=0))

    @cached_property
    def _steps(self) -> tuple[Floats, Floats, Floats]:
        """The time at the start of each, its rotation vector as a power series, and the turn before it."""
        table = self.table
        counts = 1 + (self.angles * self.spin_rate.any(axis=0) / _LONGEST_STEP).astype(np.intp)
        rows = Rows.of(np.zeros_like(counts), counts)
        duration, spin_rate = rows.spread(table.duration / counts), rows.spread(self.spin_rate)
        elapsed = duration * rows.source
        spin = rows.spread(self.spin) + spin_rate * elapsed
        # The mean spin's turn, and the second term of Magnus's series for an axis that swings.
        series = np.array((spin, 0.5 * spin_rate, cross(spin_rate, spin) / 12.0))
        turns = np.concatenate([self._start.reshape(1, 4), _turn(series, duration)[:-1]])
        reach = 1
        while reach < len(turns):
            turns[reach:] = product(turns[reach:], turns[:-reach])
            reach *= 2
        return rows.spread(table.start) + elapsed, series, turns


def _turn(series: Floats, duration: Floats) -> Floats:
    vector = (series[0] + (series[1] + series[2] * duration) * duration) * duration
    angle = size(vector)
    turns, half = np.empty((len(angle), 4)), 0.5 * angle
    turns[:, 0], scale = np.cos(half), np.sin(half) / np.maximum(angle, TINY)
    for axis in range(3):
        np.multiply(vector[axis], scale, out=turns[:, 1 + axis])
    return turns
