"""A solid's pose as a function of time, and the times that a fit of it must look at."""

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.tolerances import TINY
from ..core.vector_arrays import dot, size
from .arc_table import ArcTable
from .least_squares import divided
from .orientation import Orientation

# In radians: the most that it turns between two samples. A larger turn could hide an error of the fit.
_SAMPLE_TURN = 0.08
# In seconds. A longer arc is no step, and gets samples of its own.
_LONGEST_STEP = 0.015
# A count: so many.
_SAMPLES_OF_AN_ARC = 16
# A share of the tolerance. If the kinks at its ends bend a step by more, its middle is sampled too.
_SLIGHT_BEND = 0.05
# In seconds. It stands in for the length of a step that has next to none.
_SHORTEST_STEP = 1e-6
# In seconds. A kink is too slight to be worth a key if its jump in speed takes longer than this to cover the tolerance.
_KINK_TIME = 0.005
# In seconds. A shorter rest between two motions needs no keys of its own.
_SHORTEST_REST = 0.05


class SolidMotion:
    """The path of a solid's position, and its turn since the launch. Vectors are columns, and quaternions rows."""

    def __init__(self, table: ArcTable) -> None:
        self.orientation, self._table = Orientation(table), table
        self._ends = np.append(table.start, table.start[-1] + table.duration[-1])
        self._stands = ~(table.velocity.any(axis=0) | table.acceleration.any(axis=0))
        controls = table.controls(np.arange(len(table.start)))
        self._firsts = controls[:, 0]
        self._offsets = (controls[:, 1:] - controls[:, :1]) * ~self._stands

    def positions_at(self, times: Floats) -> Floats:
        arcs, u = self._places(times)
        v, offsets = 1.0 - u, self._offsets.take(arcs, axis=2)
        bulge = 3.0 * v * (v * offsets[:, 0] + u * offsets[:, 1])
        positions: Floats = self._firsts.take(arcs, axis=1) + u * (bulge + u * u * offsets[:, 2])
        return positions

    def angles_at(self, times: Floats, axis: Floats) -> Floats:
        """Returns how far it has turned by these times, with all whole turns, if it turns only about this axis."""
        table, (arcs, shares) = self._table, self._places(times)
        steady, gained = dot(axis[:, None], table.spin) * table.duration, dot(axis[:, None], table.spin_rate)
        gained *= 0.5 * table.duration**2
        angles: Floats = np.append(0.0, (steady + gained).cumsum())[arcs] + shares * (
            steady[arcs] + shares * gained[arcs]
        )
        return angles

    def turned_by(self, times: Floats) -> Floats:
        """Returns the sum of all the angles that it has turned through by these times, about whatever axes."""
        angles: Floats = np.interp(times, self._ends, np.append(0.0, self.orientation.angles.cumsum()))
        return angles

    def _places(self, times: Floats) -> tuple[Indices, Floats]:
        """Returns for each time the number of its arc, and the share of that which has passed."""
        table = self._table
        arcs = table.start[1:].searchsorted(times, "right")
        return arcs, ((times - table.start[arcs]) / np.maximum(table.duration[arcs], TINY)).clip(0.0, 1.0)

    def rests(self) -> Floats:
        """Returns the start and the end of each time in which it neither moves nor turns, as (2, n)."""
        is_still = np.concatenate([[False], self._stands & (self.orientation.peaks == 0.0), [False]])
        edges = np.flatnonzero(is_still[1:] != is_still[:-1]).reshape(-1, 2).T
        times = self._ends[edges]
        rests: Floats = times[:, (times[1] - times[0] >= _SHORTEST_REST) | (edges[1] == len(self._stands))]
        return rests

    def samples(self, reach: float, tolerance: float, follows_turns: bool) -> tuple[Floats, Floats, Floats]:
        """Returns the times at which two arcs meet, how sharp each of those kinks is, and more times to sample.

        Sharpness is the jump in the speed of a point at `reach`, beyond that of the steps next to it. Without
        `follows_turns`, a turn at a steady rate gets no samples.
        """
        table = self._table
        arriving = table.velocity + table.acceleration * table.duration
        jumps = np.zeros((6, len(table.start) + 1))
        jumps[:3, 1:-1] = table.velocity[:, 1:] - arriving[:, :-1]
        jumps[3:, 1:-1] = (table.spin[:, 1:] - (table.spin + table.spin_rate * table.duration)[:, :-1]) * reach
        sizes, is_long = size(jumps), table.duration > _LONGEST_STEP
        # Steps follow a smooth change of speed by jumps that go with their lengths.
        steps = np.concatenate([[0.0], np.minimum(table.duration, _LONGEST_STEP), [0.0]])
        lengths = np.maximum(steps[1:] + steps[:-1], _SHORTEST_STEP)
        changes = size(np.diff(jumps / lengths))
        sharpness = np.minimum(sizes[1:-1], np.minimum(changes[1:], changes[:-1]) * lengths[1:-1])
        sharpness = np.where(is_long[1:] | is_long[:-1], sizes[1:-1], sharpness)
        sharpness *= sharpness * _KINK_TIME > tolerance
        is_bent = np.maximum(sizes[1:], sizes[:-1]) * table.duration > 8.0 * _SLIGHT_BEND * tolerance
        counts = np.where(is_long, _SAMPLES_OF_AN_ARC, 1 + is_bent)
        if follows_turns:
            counts = np.maximum(counts, np.ceil(self.orientation.angles / _SAMPLE_TURN).astype(np.intp))
        return table.start[1:], sharpness, divided(table.start, table.duration, counts)
