"""Integrates a ball's angular velocity into its orientation. Quaternions are rows of w, x, y, z."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..core.arrays import Floats
from ..core.tolerances import TINY
from ..core.vector_arrays import cross, size
from ..core.vectors import ZERO
from .arc_table import ArcTable
from .least_squares import Rows

# In radians: the most that one step of integration turns while the spin changes. The series for a step is cut short, so
# a longer one is less accurate.
_LONGEST_STEP = 1.0
# In radians a second: a ball counts as spinning so much faster, so that one without spin can close its loop too.
_LEAST_SPIN = 1e-6
# In radians a second: no spin is faster.
_ANY_SPIN = 1e30
_IDENTITY = np.array((1.0, 0.0, 0.0, 0.0))


def product(left: Floats, right: Floats) -> Floats:
    """Returns the quaternion products, in which `right` turns first. Either may be a single quaternion."""
    # A quaternion is a pair of complex numbers, which numpy multiplies in few calls.
    a, b = np.ascontiguousarray(left).reshape(-1, 4).view(np.complex128).T
    c, d = np.ascontiguousarray(right).reshape(-1, 4).view(np.complex128).T
    result = np.empty((max(len(a), len(c)), 2), np.complex128)
    np.subtract(a * c, b * d.conj(), out=result[:, 0])
    np.add(a * d, b * c.conj(), out=result[:, 1])
    return result.view(np.float64)


def inverse(turns: Floats) -> Floats:
    """Returns the inverses of unit quaternions."""
    return turns * (1.0, -1.0, -1.0, -1.0)


def turned(turns: Floats, vectors: Floats) -> Floats:
    """Returns the vectors, which are columns, each turned by its quaternion. Either may be a single one."""
    real, axis = turns.T[0], turns.T[1:]
    twice = 2.0 * cross(axis, vectors)
    result: Floats = vectors + real * twice + cross(axis, twice)
    return result


class Orientation:
    """A ball's orientation as a function of time.

    Its spin is slowed to at most `fastest` radians a second. `start` is the orientation at the launch.
    """

    def __init__(self, table: ArcTable, fastest: float = _ANY_SPIN, start: Floats = _IDENTITY) -> None:
        self.table, self._start = table, start
        ending = table.spin + table.spin_rate * table.duration
        #: The fastest spin in each arc, before it is slowed.
        self.peaks: Floats = np.maximum(size(table.spin), size(ending))
        slowing = fastest / np.maximum(self.peaks, fastest)
        self.spin, self.spin_rate = table.spin * slowing, table.spin_rate * slowing
        #: An upper bound on the radians turned in each arc.
        self.angles: Floats = self.peaks * slowing * table.duration

    def at(self, times: Floats) -> Floats:
        """Returns the orientation in world space at each of these times, as quaternions."""
        starts, series, turns = self._steps
        step = starts[1:].searchsorted(times, "right")
        return product(_step_rotation(series.take(step, axis=2), times - starts.take(step)), turns.take(step, axis=0))

    def looping_at(self, times: Floats, holds: Sequence[tuple[float, float]]) -> Floats:
        """Returns what `at` does, but so that the ball ends as it began.

        The turn that is missing, half a turn at most, is added little by little as the ball turns anyway.
        None is added in the times of `holds`, or the ball would slip in the hand.
        """
        ends = np.append(self.table.start, self.table.start[-1] + self.table.duration[-1])
        w, *axis = product(inverse(self.at(ends[-1:])), self._start)[0]
        shares = (self.angles + _LEAST_SPIN * self.table.duration) * ~self.table.during(holds)
        sine, so_far = math.hypot(*axis), np.append(0.0, shares.cumsum())
        missing = np.multiply(axis, math.copysign(2.0 * math.atan2(sine, abs(w)), w) / max(sine, TINY))
        series = np.array((missing, ZERO, ZERO))[:, :, None]
        return product(self.at(times), _step_rotation(series, np.interp(times, ends, so_far / max(so_far[-1], TINY))))

    @cached_property
    def _steps(self) -> tuple[Floats, Floats, Floats]:
        """For each step of integration: its start, its rotation vector as a power series, and the orientation then."""
        table = self.table
        counts = 1 + (self.angles * self.spin_rate.any(axis=0) / _LONGEST_STEP).astype(np.intp)
        rows = Rows.of(np.zeros_like(counts), counts)
        duration, spin_rate = rows.spread(table.duration / counts), rows.spread(self.spin_rate)
        elapsed = duration * rows.source
        spin = rows.spread(self.spin) + spin_rate * elapsed
        # The mean spin's turn, and the second term of Magnus's series for an axis that swings.
        series = np.array((spin, 0.5 * spin_rate, cross(spin_rate, spin) / 12.0))
        turns = np.concatenate([self._start.reshape(1, 4), _step_rotation(series, duration)[:-1]])
        # A running product, by a prefix scan: each pass doubles the number of steps that every row includes.
        shift = 1
        while shift < len(turns):
            turns[shift:] = product(turns[shift:], turns[:-shift])
            shift *= 2
        return rows.spread(table.start) + elapsed, series, turns


def _step_rotation(series: Floats, duration: Floats) -> Floats:
    """Returns the quaternion of each step's rotation after `duration`, from the series of its rotation vector."""
    vector = (series[0] + (series[1] + series[2] * duration) * duration) * duration
    angle = size(vector)
    turns, half = np.empty((len(angle), 4)), 0.5 * angle
    turns[:, 0], scale = np.cos(half), np.sin(half) / np.maximum(angle, TINY)
    for axis in range(3):
        np.multiply(vector[axis], scale, out=turns[:, 1 + axis])
    return turns
