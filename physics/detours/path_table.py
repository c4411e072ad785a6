"""A reference path as a table of places, with the waypoints that a detour must not leave out."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from ..core.arcs import Arc, position_on, way_along
from ..core.arrays import Floats
from ..core.tolerances import TINY
from ..core.vectors import Vec, as_vec

# In radii: the spacing of the places.
_SPACING = 1.0
# In seconds: the longest time between two of them.
_INTERVAL = 0.05
# A count: about the most that a path gets for either reason. A longer one gets them further apart.
_MOST_PLACES = 4_000
# In radii: a path that bends less than this off a straight line has no waypoint there.
_CORNER = 6.0
# In radii: the same for a gentle bend.
_BEND = 0.5
# In radii: how far along the path a bend has to be from a blockage, for a detour to begin or end there.
_WELL_AWAY = 8.0
# A share of its top speed, below which a path stands still.
_STILL = 0.01
# In seconds: standing still for so long is a pause.
_PAUSE = 0.2


class PathTable:
    """Rows in time order. Lengths and speeds leave out the direction `up`, which is zero for a body that flies."""

    def __init__(self, reference: Sequence[Arc], radius: float, up: Vec) -> None:
        self._radius, self._up = radius, np.array(up)
        end = reference[-1].start + reference[-1].duration
        spacing = max(_SPACING * radius, way_along(reference) / _MOST_PLACES)
        interval = max(_INTERVAL, (end - reference[0].start) / _MOST_PLACES)
        times = []
        for arc in (arc for arc in reference if arc.duration > 0.0):
            count = math.ceil(max(way_along([arc]) / spacing, arc.duration / interval))
            times += [arc.start + arc.duration * number / count for number in range(count)]
        self.times = np.unique([*times, end])
        self.points = np.array([position_on(reference, time) for time in self.times.tolist()])
        self._level = self._flattened(self.points)
        steps = np.linalg.norm(np.diff(self._level, axis=0), axis=1)
        #: The length of the path up to each row, and its speed from each to the next.
        self.ways, self.speeds = np.concatenate(((0.0,), np.cumsum(steps))), steps / np.diff(self.times)
        self._is_still = self.speeds <= _STILL * self.speeds.max(initial=0.0)
        self.last = len(self.times) - 1

    def _flattened(self, points: Floats) -> Floats:
        level: Floats = points - np.multiply.outer(points @ self._up, self._up)
        return level

    def point(self, row: int) -> Vec:
        return as_vec(self.points[row].tolist())

    def time(self, row: int) -> float:
        return float(self.times[row])

    def row_at(self, time: float) -> int:
        """Returns the last row that is not later than this."""
        return max(int(np.searchsorted(self.times, time, "right")) - 1, 0)

    def row_on(self, row: int, way: float) -> int:
        """Returns the row that lies so much further along the path, or before it if `way` is negative."""
        return min(int(np.searchsorted(self.ways, self.ways[row] + way)), self.last)

    def top_speed(self, first: int, last: int) -> float:
        return float(self.speeds[first : max(last, first + 1)].max(initial=0.0))

    def nearest(self, point: Vec, first: int, last: int) -> tuple[int, float]:
        """Returns the row between two that is nearest to a point, and how far that is."""
        distances = np.linalg.norm(self._level[first : last + 1] - self._flattened(np.array(point)), axis=1)
        return first + int(distances.argmin()), float(distances.min())

    @cached_property
    def waypoints(self) -> list[int]:
        """The rows at which the path begins, ends, stops for a pause, sets off again, or turns a wide corner."""
        runs = np.flatnonzero(np.diff(self._is_still, prepend=False, append=False)).reshape(-1, 2)
        pauses = runs[np.diff(self.times[runs]).ravel() >= _PAUSE]
        stops = sorted({0, self.last, *pauses.ravel().tolist()})
        found = (self.corners(a, b, _CORNER * self._radius) for a, b in pairwise(stops))
        return [0, *(row for rows in found for row in rows)]

    def bend_beyond(self, row: int, waypoint: int) -> int:
        """Returns the first gentle bend that is well away from a row, on the way to a waypoint, or else that waypoint.

        Where the path is curved, a detour between such bends keeps the rest of the curve.
        """
        first, last = sorted((row, waypoint))
        bends = sorted(self.corners(first, last, _BEND * self._radius), key=lambda bend: abs(bend - row))
        return next(
            (bend for bend in bends if abs(self.ways[bend] - self.ways[row]) >= _WELL_AWAY * self._radius), waypoint
        )

    def is_still(self, row: int) -> bool:
        """Whether the path stands still from this row to the next."""
        return bool(self._is_still[min(max(row, 0), self.last - 1)])

    def corners(self, first: int, last: int, tolerance: float) -> list[int]:
        """Returns the rows after `first` of a polyline that keeps near to the path, up to and with `last`."""
        kept, pending = [], [(first, last)]
        while pending:
            start, end = pending.pop()
            offsets, chord = self._level[start : end + 1] - self._level[start], self._level[end] - self._level[start]
            shares = np.clip(offsets @ chord / (chord @ chord + TINY), 0.0, 1.0)
            distances = np.linalg.norm(offsets - np.outer(shares, chord), axis=1)
            if distances.max() > tolerance:
                pending += [(middle := start + int(distances.argmax()), end), (start, middle)]
            else:
                kept.append(end)
        return kept
