"""What a flight is to do, and how near a trial comes to that. This module has the goals that are points."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from ..core.arcs import Arc, position_on
from ..core.model import Impact, Trajectory
from ..core.tolerances import ARRIVAL, ARRIVAL_SHARE, FLOAT32_EPSILON, PROMISED_DEPTH
from ..core.vectors import Vec, length, magnitude
from ..stepped.dynamic_body import Entry
from .legs import Leg, end_of, last_leg, leg_at, way_of
from .trials import Reach, Trial

# A share of the distance by which a shot is early or late: so much of it counts as a miss. It is under 1, since another
# speed mends that more easily.
_LATENESS_WEIGHT = 0.3
# A share of the path's length and the target's coordinates: the miss that comes of storing both launch and target as
# float32.
_STORED_ERROR = 4.0 * FLOAT32_EPSILON
# In radii: an impact this near to its goal is steered by where it lands, and no longer by the leg that leads to it.
_LANDING = 0.25
# In seconds: a flight is simulated so far past a goal's time, since an impact may be due then.
_JUST_AFTER = 1e-3


class Mark(NamedTuple):
    """Where along a flight a goal is met."""

    time: float
    leg: int  # how many impacts come before it
    next_leg: int  # the first on which the next goal can be met


#: What comes before a flight's first goal.
LAUNCH = Mark(-math.inf, 0, 0)


class Approach(NamedTuple):
    """How one leg of a trial misses a goal. Newton's method drives the residual to zero."""

    goal: "Goal"
    leg: int
    time: float  # at which the residual is measured
    residual: Sequence[float]  # in lengths
    #: If the time is free: the rate at which the residual changes with it.
    rate: Vec | None = None
    #: What the leg heads for, in place of the goal's target.
    spot: Sequence[Arc] | None = None
    #: The residual is measured on the event itself, such as the impact, and not on the leg.
    is_on_event: bool = False


class Prospect(NamedTuple):
    """A leg that might be steered to a goal."""

    leg: int
    time: float  # at which it is nearest
    miss: float  # its distance then
    error: float  # the miss, plus a share of the distance that it goes between then and the wanted time
    spot: Sequence[Arc] | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Goal:
    """The centre is to pass through a point, which may move. Other kinds of goal extend this."""

    flight: int
    entry: Entry  # the flight's
    target: Sequence[Arc]
    time: float | None = None
    #: Without a time of its own: that of the next goal which has one.
    latest: float = math.inf
    #: A multiple of the time until it is due: it is looked for so long, since a late flight may only need more speed.
    overtime: float = 2.0
    #: In seconds: how far `time` may be off by rounding.
    leeway: float = 0.0
    #: Whether a random trial may well meet it, since it is a region and no point.
    is_region: ClassVar[bool] = False
    #: Whether it is met by an impact.
    is_an_event: ClassVar[bool] = False

    @property
    def greatest_miss(self) -> float:
        """The greatest miss that counts as an arrival, apart from rounding."""
        return min(ARRIVAL, ARRIVAL_SHARE * self.entry.body.radius)

    @property
    def same_place(self) -> float:
        """The distance within which an impact cannot be told from the arrival."""
        return max(2.0 * self.greatest_miss, PROMISED_DEPTH * self.entry.body.radius)

    def rounding(self, path: Trajectory, time: float) -> float:
        """Returns the miss that float32 may cause at this time."""
        return _STORED_ERROR * (way_of(path, time) + magnitude(position_on(self.target, time)))

    def is_near(self, miss: float, path: Trajectory, time: float) -> bool:
        """Whether a miss at this time counts as an arrival."""
        return miss <= self.greatest_miss or (miss < self.entry.body.radius and miss <= self.rounding(path, time))

    def is_on_time(self, time: float, speed: float) -> bool:
        """Whether an event at this time, and at this speed, is as good as on time."""
        return self.time is None or (abs(time - self.time) - self.leeway) * speed <= self.greatest_miss

    def reach(self, impacts: float) -> Reach:
        """Returns how far to simulate, to see the legs that end by this number of impacts."""
        start = self.entry.start
        return Reach(impacts, start + self.overtime * ((self.latest if self.time is None else self.time) - start))

    def reach_to_check(self, impacts: float) -> Reach:
        """Returns how far to simulate to tell whether the goal is met. One without a time gets so many impacts."""
        return self.reach(impacts) if self.time is None else Reach(time=self.time + self.leeway + _JUST_AFTER)

    def reach_of(self, approach: Approach) -> Reach:
        return self.reach(approach.leg + 1)

    def impacts_of(self, path: Trajectory) -> list[Impact]:
        """Returns the impacts that legs are counted by."""
        return path.impacts

    def leg(self, trial: Trial, number: int, spot: Sequence[Arc] | None = None) -> Leg | None:
        """Returns a leg, to be measured against the target or the spot. Returns None if the trial has no such leg."""
        path = trial.paths[self.flight]
        impacts = self.impacts_of(path)
        if not path.arcs or number > len(impacts) or (number and impacts[number - 1].time >= end_of(path)):
            return None
        return Leg(path, impacts, number, spot or self.target, self.same_place)

    def first_leg(self, after: Mark) -> int:
        """Returns the first leg on which it may be met. A time can put an event on the very impact of the last goal."""
        return after.leg if self.is_an_event and self.time is not None else after.next_leg

    def legs(self, trial: Trial, after: Mark, most: float = math.inf) -> Iterator[Leg]:
        """Yields the legs on which it may be met after the last goal, but no more than `most`."""
        stop = min(last_leg(trial.paths[self.flight]) + 1, after.next_leg + most)
        stop = min(stop, leg_at(trial.paths[self.flight], self.reach(0).time) + 1)
        return filter(None, (self.leg(trial, number) for number in range(self.first_leg(after), int(stop))))

    def arrival(self, trial: Trial, after: Mark) -> Mark | None:
        """Returns where the trial first meets the goal after the last one, or None if it does not."""
        path = trial.paths[self.flight]
        return next((mark for mark, miss in self._passes(trial, after) if self.is_near(miss, path, mark.time)), None)

    def distance(self, trial: Trial, after: Mark) -> float:
        """Returns the length by which the trial misses the goal, for messages."""
        return min((miss for _, miss in self._passes(trial, after)), default=math.inf)

    def _passes(self, trial: Trial, after: Mark) -> Iterator[tuple[Mark, float]]:
        """Yields in order the places where the goal might be met, each with its miss."""
        path = trial.paths[self.flight]
        if self.time is None:
            for leg in self.legs(trial, after):
                time = leg.nearest(after.time)
                yield Mark(time, leg.impacts, leg.impacts), length(leg.miss(time))
        elif after.time <= self.time <= end_of(path) + self.leeway:
            number, place = leg_at(path, self.time), position_on(path.arcs, self.time)
            yield Mark(self.time, number, number), math.dist(place, position_on(self.target, self.time))

    def prospects(self, trial: Trial, after: Mark, most: int) -> Iterator[Prospect]:
        """Yields a prospect for each of the first so many legs on which the goal may be met."""
        return (self._prospect(leg, after) for leg in self.legs(trial, after, most))

    def _prospect(self, leg: Leg, after: Mark, spot: Sequence[Arc] | None = None) -> Prospect:
        time = leg.nearest(after.time)
        miss = length(leg.miss(time))
        lateness = 0.0 if self.time is None else abs(time - self.time) * length(leg.miss_rate(time))
        return Prospect(leg.impacts, time, miss, miss + _LATENESS_WEIGHT * lateness, spot)

    def approach(self, trial: Trial, number: int, near: float, spot: Sequence[Arc] | None = None) -> Approach | None:
        """Measures one leg on time, or else at its closest approach near the time `near`.

        That may be beyond the leg's ends. Returns None if the trial has no such leg.
        """
        if (leg := self.leg(trial, number, spot)) is None:
            return None
        if self.time is not None:
            return Approach(self, number, self.time, leg.miss(self.time), None, spot)
        time = min((near, leg.nearest()), key=lambda time: length(leg.miss(time)) if time >= leg.earliest else math.inf)
        time = leg.nearest_to(time, max(self.entry.start, leg.earliest), self.entry.end)
        return Approach(self, number, time, leg.miss(time), leg.miss_rate(time), spot)

    def residual(self, trial: Trial, like: Approach) -> Sequence[float] | None:
        """Measures a trial that differs only slightly, in the same way and at the same time as `like`."""
        leg = self.leg(trial, like.leg, like.spot)
        return leg.miss(like.time) if leg else None


class ImpactGoal(Goal):
    """The body is to have an impact while its centre is at the target."""

    is_an_event = True

    def _passes(self, trial: Trial, after: Mark) -> Iterator[tuple[Mark, float]]:
        impacts = trial.paths[self.flight].impacts
        for number in range(self.first_leg(after), len(impacts)):
            if (landing := self._landing(trial, number, self.leeway)) is not None:
                miss = max(math.hypot(*landing[:3]), math.hypot(*landing[3:]))
                yield Mark(impacts[number].time, number, number + 1), miss

    def _landing(self, trial: Trial, number: int, leeway: float = 0.0) -> Sequence[float] | None:
        """Returns how an impact misses the target, and then how far the body goes in the time that it is late."""
        leg = self.leg(trial, number)
        if leg is None or leg.ended_by is None:
            return None
        if self.time is None:
            return leg.miss(leg.end)
        late = math.copysign(max(abs(leg.end - self.time) - leeway, 0.0), leg.end - self.time)
        return (*leg.miss(leg.end), late * length(leg.miss_rate(leg.end)))

    def approach(self, trial: Trial, number: int, near: float, spot: Sequence[Arc] | None = None) -> Approach | None:
        landing = self._landing(trial, number)
        if landing is None or math.hypot(*landing[:3]) > _LANDING * self.entry.body.radius:
            return super().approach(trial, number, near)
        return Approach(self, number, trial.paths[self.flight].impacts[number].time, landing, is_on_event=True)

    def residual(self, trial: Trial, like: Approach) -> Sequence[float] | None:
        return self._landing(trial, like.leg) if like.is_on_event else super().residual(trial, like)
