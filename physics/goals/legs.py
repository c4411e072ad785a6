"""The part of a path between two impacts, and how near it comes to a target."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from ..core.arcs import Arc, number_at, parts_between, position_on, velocity_on
from ..core.model import Impact, Trajectory
from ..core.tolerances import GLANCE
from ..core.vectors import ZERO, Vec, add_scaled, dot, length, sub

# A count: a leg is compared with a moving target at about so many of the target's arcs, besides its own, before the
# nearest is refined. With too few, the wrong one of two near passes may be taken.
_SAMPLES = 24
# A count: the samples on each curved arc of a leg that has few arcs, since a chord is far from a parabola.
_SAMPLES_PER_CURVE = 4
# A count: the most Gauss-Newton steps that refine the time of closest approach.
_NEWTON_STEPS = 4
# A count of decimals. Planes whose normals and offsets agree to so many are one, for telling routes apart.
_ROUTE_DIGITS = 2


class Leg:
    """The part of a trajectory after a given number of impacts, up to the next, measured against a target.

    `struck` are the impacts that count. If there are fewer than `impacts`, it is the last leg. An impact within the
    distance `same_place` of the arrival is part of the arrival.

    Before its start and after its end, its first and last arcs go on as if nothing were in their way. That keeps the
    miss a smooth function of the launch.
    """

    def __init__(
        self, trajectory: Trajectory, struck: Sequence[Impact], impacts: int, target: Sequence[Arc], same_place: float
    ) -> None:
        arcs = trajectory.arcs
        self.trajectory, self.struck, self._target = trajectory, struck, target
        self.impacts = count = min(impacts, len(struck))
        self.start = struck[count - 1].time if count else arcs[0].start
        self.end = struck[count].time if count < len(struck) else max(arcs[-1].start + arcs[-1].duration, self.start)
        #: The name of the surface or body that it ends on, if any.
        self.ended_by = struck[count].surface if count < len(struck) else None
        self._arcs = list(parts_between(arcs, self.start, self.end)) or [arcs[number_at(arcs, self.start)]]
        self._same_place = same_place

    @cached_property
    def earliest(self) -> float:
        """If the target is one radius from the surface just struck: when the body stops rising from that surface.

        Until then it is nearest to the target at the impact itself, which would draw the search to that.
        """
        normal = self.struck[self.impacts - 1].normal if self.impacts else None
        is_level = normal and abs(dot(self.miss(self.start), normal)) <= self._same_place
        return self._rises_until(normal) if normal and is_level else -math.inf

    def _rises_until(self, normal: Vec) -> float:
        """Returns when the body stops moving along `normal` in relation to the target.

        That is minus infinity if it does not do so at the leg's start.
        """

        def rise(time: float) -> float:
            rate = self.miss_rate(time)
            return dot(rate, normal) - GLANCE * length(rate)

        if rise(self.start) <= 0.0:
            return -math.inf
        for (early, first), (late, last) in pairwise((time, rise(time)) for time in self._sample_times(self.start)):
            if last <= 0.0:
                return early + (late - early) * first / (first - last)
        return self.end

    def has_moved_on(self, time: float, distance: float) -> bool:
        """Whether by this time the body has been further than this from its last impact, in relation to the target."""
        times, first = [each for each in self._sample_times(self.start) if each < time], self.miss(self.start)
        return not self.impacts or any(math.dist(self.miss(each), first) > distance for each in (time, *times))

    def position_at(self, time: float) -> Vec:
        return position_on(self._arcs, time)

    def velocity_at(self, time: float) -> Vec:
        return velocity_on(self._arcs, time)

    def miss(self, time: float) -> Vec:
        """Returns the vector from the target to the body's centre."""
        return sub(position_on(self._arcs, time), position_on(self._target, time))

    def miss_rate(self, time: float) -> Vec:
        """Returns the body's velocity in relation to the target."""
        return sub(velocity_on(self._arcs, time), velocity_on(self._target, time))

    def nearest(self, since: float = -math.inf) -> float:
        """Returns the time of closest approach within the leg, and no earlier than `since`."""
        start = min(max(self.start, self.earliest, since), self.end)
        least, best = math.inf, start
        for (early, first), (late, last) in pairwise((time, self.miss(time)) for time in self._sample_times(start)):
            way = sub(last, first)
            share = min(max(-dot(first, way) / dot(way, way), 0.0), 1.0) if dot(way, way) else 0.0
            if (distance := length(add_scaled(first, way, share))) < least:
                least, best = distance, early + share * (late - early)
        return self.nearest_to(best, start, self.end)

    def nearest_to(self, time: float, earliest: float, latest: float) -> float:
        """Returns the time of a local minimum of the miss, by Gauss-Newton steps from `time` within the two limits."""
        miss = self.miss(time)
        for _ in range(_NEWTON_STEPS):
            rate = self.miss_rate(time)
            if not dot(rate, rate):
                break
            better = min(max(time - dot(miss, rate) / dot(rate, rate), earliest), latest)
            if length(closer := self.miss(better)) >= length(miss):
                break
            time, miss = better, closer
        return time

    def _sample_times(self, start: float) -> Iterator[float]:
        """Yields the times at which to compare the leg with its target, in order from `start` to the leg's end."""
        arcs, target = self._arcs, self._target
        times = [arc.start for arc in arcs]
        if len(arcs) < _SAMPLES:
            shares = [number / _SAMPLES_PER_CURVE for number in range(1, _SAMPLES_PER_CURVE)]
            times += [arc.start + arc.duration * share for arc in arcs if arc.acceleration != ZERO for share in shares]
        first, last = number_at(target, self.start), number_at(target, self.end)
        times += [arc.start for arc in target[first + 1 : last + 1 : 1 + (last - first) // _SAMPLES]]
        yield start
        yield from sorted(time for time in times if start < time < self.end)
        yield self.end


def end_of(path: Trajectory) -> float:
    """Returns the time up to which a path has been simulated."""
    return path.arcs[-1].start + path.arcs[-1].duration if path.arcs else -math.inf


def last_leg(path: Trajectory) -> int:
    """Returns the number of the last leg that has been simulated, or -1 if there is none."""
    return len(path.impacts) - (end_of(path) <= (path.impacts[-1].time if path.impacts else -math.inf))


def leg_at(path: Trajectory, time: float) -> int:
    """Returns the number of the leg that holds this time, which is that of the impacts before it."""
    return bisect_left(path.impacts, time, key=lambda impact: impact.time)


def way_of(path: Trajectory, time: float) -> float:
    """Returns about how far the body has gone from its launch by this time."""
    return sum(map(_length_of, parts_between(path.arcs, path.arcs[0].start, time)))


def route_of(impacts: Sequence[Impact]) -> tuple[object, ...]:
    """Returns a key that is equal for shots that strike the same planes in the same order."""
    return tuple(
        (name, *(round(x, _ROUTE_DIGITS) for x in (*normal, dot(normal, point))))
        for _, point, normal, _, name in impacts
    )


def _length_of(arc: Arc) -> float:
    """Returns the arc's length, by Simpson's rule."""
    middle, last = arc.velocity_at(0.5 * arc.duration), arc.velocity_at(arc.duration)
    return (length(arc.velocity) + 4.0 * length(middle) + length(last)) * arc.duration / 6.0
