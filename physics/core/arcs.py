"""Motion at constant acceleration, and the times at which it gets somewhere."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from .vectors import ZERO, Vec, add_scaled, scale, sub

_START = attrgetter("start")

#: The lowest x, y and z, and then the highest.
Box = tuple[float, ...]


class Arc(NamedTuple):
    """A line or a parabola. Its methods count time from its own start."""

    position: Vec
    velocity: Vec
    acceleration: Vec = ZERO
    duration: float = 1.0
    start: float = 0.0

    def position_at(self, time: float) -> Vec:
        (x, y, z), (vx, vy, vz), (ax, ay, az), _, _ = self
        half = 0.5 * time
        return (x + (vx + ax * half) * time, y + (vy + ay * half) * time, z + (vz + az * half) * time)

    def velocity_at(self, time: float) -> Vec:
        _, (vx, vy, vz), (ax, ay, az), _, _ = self
        return (vx + ax * time, vy + ay * time, vz + az * time)

    def cut(self, duration: float) -> "Arc":
        """Returns the same motion with another duration."""
        position, velocity, acceleration, _, start = self
        return tuple.__new__(Arc, (position, velocity, acceleration, duration, start))

    def between(self, start: float, end: float) -> "Arc":
        """Returns the same motion between two other times of the clock."""
        time = start - self.start
        return tuple.__new__(Arc, (self.position_at(time), self.velocity_at(time), self[2], end - start, start))

    def from_time(self, start: float) -> "Arc":
        """Returns the rest of the arc, from this time of the clock."""
        return self.between(start, self.start + self.duration)

    def box(self, reach: float) -> Box:
        """Returns a bounding box of all that is within `reach` of the arc."""
        (x, y, z), (vx, vy, vz), acceleration, duration, _ = self
        (x1, y1, z1), half = self.position_at(duration), 0.5 * duration
        if acceleration == ZERO:
            x, x1 = (x, x1) if x < x1 else (x1, x)
            y, y1 = (y, y1) if y < y1 else (y1, y)
            z, z1 = (z, z1) if z < z1 else (z1, z)
            return (x - reach, y - reach, z - reach, x1 + reach, y1 + reach, z1 + reach)
        xs, ys, zs = (x, x + vx * half, x1), (y, y + vy * half, y1), (z, z + vz * half, z1)
        return (min(xs) - reach, min(ys) - reach, min(zs) - reach, max(xs) + reach, max(ys) + reach, max(zs) + reach)


def number_at(arcs: Sequence[Arc], time: float) -> int:
    """Returns the index of the arc that holds this time, among arcs that follow each other."""
    if arcs[-1].start <= time:
        return len(arcs) - 1
    return max(bisect_right(arcs, time, key=_START) - 1, 0)


def position_on(arcs: Sequence[Arc], time: float) -> Vec:
    arc = arcs[number_at(arcs, time)]
    return arc.position_at(time - arc.start)


def velocity_on(arcs: Sequence[Arc], time: float) -> Vec:
    arc = arcs[number_at(arcs, time)]
    return arc.velocity_at(time - arc.start)


def parts_between(arcs: Sequence[Arc], start: float, end: float) -> Iterator[Arc]:
    """Yields the arcs between two times, with the first and the last cut to fit."""
    for number in range(number_at(arcs, start), len(arcs)):
        arc = arcs[number]
        if arc.start >= end:
            break
        stop = arc.start + arc.duration
        if arc.start >= start and stop <= end:
            yield arc
        elif stop > start:
            yield arc.between(max(arc.start, start), min(stop, end))


def way_along(arcs: Sequence[Arc]) -> float:
    """Returns an upper bound on the length of these arcs."""
    way = 0.0
    for _, velocity, acceleration, duration, _ in arcs:
        way += (math.hypot(*velocity) + 0.5 * math.hypot(*acceleration) * duration) * duration
    return way


def cuts_in(arcs: Sequence[Arc], least: float) -> list[int]:
    """Returns the indices of the arcs that end further than `least` from where the next begins."""
    return [i for i, (a, b) in enumerate(pairwise(arcs)) if math.dist(a.position_at(a.duration), b.position) > least]


def parabola_through(first: Vec, middle: Vec, last: Vec, duration: float = 1.0, start: float = 0.0) -> Arc:
    """Makes the arc that passes three points at its start, its middle and its end."""
    bend = scale(sub(sub(last, middle), sub(middle, first)), 4.0)
    velocity = scale(add_scaled(sub(last, first), bend, -0.5), 1.0 / duration)
    return Arc(first, velocity, scale(bend, 1.0 / duration**2), duration, start)


def first_downward_root(height: float, rate: float, acceleration: float) -> float:
    """Returns the time at which `height + rate t + acceleration t² / 2` next falls through zero, or infinity."""
    discriminant = rate * rate - 2.0 * acceleration * height
    if discriminant < 0.0:
        return math.inf
    if rate < 0.0:
        return 2.0 * height / (math.sqrt(discriminant) - rate)
    if acceleration < 0.0:
        return (rate + math.sqrt(discriminant)) / -acceleration
    return math.inf


def travel_time(distance: float, speed: float, acceleration: float) -> float:
    """Returns the soonest time by which a body can have covered `distance`, at this speed and acceleration."""
    return first_downward_root(distance, -speed, -acceleration)
