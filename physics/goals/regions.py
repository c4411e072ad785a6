"""The goals that are more than a point to pass: to strike something, and to end at rest."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..core.arcs import Arc, position_on, velocity_on
from ..core.model import Outcome, Trajectory
from ..core.vectors import ZERO, Vec, as_vec, length, scale, sub
from ..kinematic.moving_meshes import MovingMesh
from ..kinematic.triggers import entries, holds_sphere
from .legs import Leg, end_of, leg_at
from .outlines import Outline
from .points import Approach, Goal, Mark, Prospect
from .trials import Reach, Trial

# In seconds: a velocity that is left over counts as the miss that it makes in this time.
_SETTLING = 0.25
# In radii: a body that moves less in that time, in relation to a target that moves, rests on it.
_CARRIED = 0.05
_RESTING = {Outcome.AT_REST, Outcome.STOPPED, Outcome.CAUGHT}


@dataclass(frozen=True, kw_only=True, eq=False)
class StrikeGoal(Goal):
    """The body is to strike any of some surfaces or bodies, or to enter a trigger."""

    names: frozenset[str] = frozenset()
    triggers: Sequence[MovingMesh] = ()
    #: The radius with which it touches triggers.
    radius: float = 0.0
    #: Without one, it heads for the target, or for the centre of the body whose flights these are.
    outline: Outline | None = None
    struck_flights: Sequence[int] = ()
    is_an_event: ClassVar[bool] = True
    is_region: ClassVar[bool] = True

    def _events(self, path: Trajectory, after: Mark) -> Iterator[Mark]:
        """Yields the strikes after the last goal, and then the entries."""
        for number in range(self.first_leg(after), len(path.impacts)):
            if path.impacts[number].surface in self.names:
                yield Mark(path.impacts[number].time, number, number + 1)
        for trigger in self.triggers if path.arcs else ():
            for time in (entry.time for entry in entries(path, self.radius, trigger) if entry.time > after.time):
                yield Mark(time, leg_at(path, time), leg_at(path, time))

    def arrival(self, trial: Trial, after: Mark) -> Mark | None:
        path = trial.paths[self.flight]
        return next((mark for mark in self._events(path, after) if self.is_on_time(mark.time, _pace(path, mark))), None)

    def distance(self, trial: Trial, after: Mark) -> float:
        path = trial.paths[self.flight]
        late = [abs(mark.time - (self.time or mark.time)) * _pace(path, mark) for mark in self._events(path, after)]
        misses = (prospect.miss - self.entry.body.radius for prospect in self.prospects(trial, after, len(path.arcs)))
        return max(min(late or misses, default=math.inf), 0.0)

    def prospects(self, trial: Trial, after: Mark, most: int) -> Iterator[Prospect]:
        for leg in self.legs(trial, after, most):
            spot = self._spot(trial, leg)
            yield self._prospect(self.leg(trial, leg.impacts, spot) or leg, after, spot)

    def _spot(self, trial: Trial, leg: Leg) -> Sequence[Arc]:
        """Returns the path of the point that this leg had best head for."""
        if self.outline is None:
            return [arc for number in self.struck_flights for arc in trial.paths[number].arcs] or self.target
        times = (leg.start, 0.5 * (leg.start + leg.end), leg.end, leg.nearest()) if self.time is None else (self.time,)
        places = [(leg.position_at(time), time) for time in times]
        spots = [(self.outline.spot_near(*place, self.entry.body.radius), place[0]) for place in places]
        found = [(math.dist(spot, place), spot) for spot, place in spots if spot]
        return [Arc(min(found)[1], ZERO)] if found else self.target

    def _event_on(self, trial: Trial, number: int) -> Approach | None:
        """Measures the strike or the entry on one leg, if there is one."""
        path = trial.paths[self.flight]
        events = self._events(path, Mark(-math.inf, number, number))
        if (mark := next((mark for mark in events if mark.leg == number), None)) is None:
            return None
        late = () if self.time is None else ((mark.time - self.time) * _pace(path, mark),)
        return Approach(self, number, mark.time, late, is_on_event=True)

    def approach(self, trial: Trial, number: int, near: float, spot: Sequence[Arc] | None = None) -> Approach | None:
        if (leg := self.leg(trial, number)) is None:
            return None
        return self._event_on(trial, number) or super().approach(trial, number, near, self._spot(trial, leg))

    def residual(self, trial: Trial, like: Approach) -> Sequence[float] | None:
        if not like.is_on_event:
            return super().residual(trial, like)
        event = self._event_on(trial, like.leg) if like.residual else like
        return event and event.residual


def _pace(path: Trajectory, mark: Mark) -> float:
    """Returns the greater of the speeds just before and after an event. A body that is struck may have had none."""
    return max(length(velocity_on(path.arcs, time)) for time in (math.nextafter(mark.time, -math.inf), mark.time))


@dataclass(frozen=True, kw_only=True, eq=False)
class RestGoal(Goal):
    """The body is to be at rest from `time` on, or in the end: inside a trigger, or else at the target."""

    triggers: Sequence[MovingMesh] = ()
    radius: float = 0.0
    is_region: ClassVar[bool] = True

    @property
    def due(self) -> float:
        return self.entry.end if self.time is None else self.time

    @property
    def settles_from(self) -> float:
        """The time from which a body that has not ended must stand still."""
        return self.due - _SETTLING

    @property
    def middle(self) -> Vec:
        """The middle of the trigger, or else the target, when it is due."""
        return self._inside(ZERO, self.due, math.inf)

    def has_ended_by_then(self, path: Trajectory) -> bool:
        return path.outcome in _RESTING and path.outcome_time <= self.due + self.leeway

    def reach(self, impacts: float) -> Reach:
        return Reach()

    def reach_to_check(self, impacts: float) -> Reach:
        return Reach()

    def reach_of(self, approach: Approach) -> Reach:
        return Reach(time=self.due) if approach.is_on_event else Reach(approach.leg + 1)

    def _is_in_place(self, path: Trajectory, time: float) -> bool:
        place = position_on(path.arcs, time)
        if self.triggers:
            return any(holds_sphere(trigger, place, self.radius, time) for trigger in self.triggers)
        return self.is_near(math.dist(place, position_on(self.target, time)), path, time)

    def is_at_rest(self, path: Trajectory) -> bool:
        """Whether it stands still from the time that it is due, or goes with a target that moves."""
        if self.has_ended_by_then(path):
            return True
        times = (self.settles_from, self.due - 0.5 * _SETTLING, self.due, self.entry.end)
        first, *others = (sub(position_on(path.arcs, time), position_on(self.target, time)) for time in times)
        slack = _CARRIED * self.entry.body.radius if len(self.target) > 1 else self.greatest_miss
        return all(math.dist(first, other) <= slack for other in others)

    def arrival(self, trial: Trial, after: Mark) -> Mark | None:
        path = trial.paths[self.flight]
        is_met = end_of(path) + self.leeway >= self.due and self.is_at_rest(path) and self._is_in_place(path, self.due)
        return Mark(self.due, len(path.impacts), len(path.impacts)) if is_met else None

    def distance(self, trial: Trial, after: Mark) -> float:
        ending = self._ending(trial)
        return math.hypot(*ending.residual) if ending else math.inf

    def _inside(self, place: Vec, time: float, depth: float) -> Vec:
        """Returns the nearest point that is this deep in the trigger's box, or as deep as there is room for."""
        corners = self.triggers[0].faces_at(time).reshape(-1, 3) if self.triggers else np.empty((0, 3))
        if not len(corners):
            return position_on(self.target, time)
        low, high = corners.min(axis=0), corners.max(axis=0)
        inset = (0.5 * (high - low)).clip(max=depth)
        return as_vec(np.clip(place, low + inset, high - inset).tolist())

    def _ending(self, trial: Trial, spot: Sequence[Arc] | None = None) -> Approach | None:
        """Measures where the body is when it is due, and the way that it still goes."""
        path, time = trial.paths[self.flight], self.due
        if end_of(path) + self.leeway < time:
            return None
        place = position_on(path.arcs, time)
        is_in = self.triggers and self._is_in_place(path, time)
        spot = spot or [Arc(place if is_in else self._inside(place, time, self.radius), ZERO)]
        drift = scale(sub(velocity_on(path.arcs, time), velocity_on(self.target, time)), _SETTLING)
        return Approach(self, leg_at(path, time), time, (*sub(place, spot[0].position), *drift), None, spot, True)

    def prospects(self, trial: Trial, after: Mark, most: int) -> Iterator[Prospect]:
        """Yields a prospect for the place where it ends, and one for each leg that might be led into a trigger."""
        if ending := self._ending(trial):
            miss = math.hypot(*ending.residual)
            yield Prospect(ending.leg, ending.time, miss, miss)
        for leg in self.legs(trial, after, most) if self.triggers else ():
            spot = [Arc(self._inside(ZERO, leg.end, math.inf), ZERO)]
            yield self._prospect(self.leg(trial, leg.impacts, spot) or leg, after, spot)

    def approach(self, trial: Trial, number: int, near: float, spot: Sequence[Arc] | None = None) -> Approach | None:
        if spot is None or near == self.due:
            return self._ending(trial)
        heading = Goal(flight=self.flight, entry=self.entry, target=spot).approach(trial, number, near, spot)
        return heading and heading._replace(goal=self)

    def residual(self, trial: Trial, like: Approach) -> Sequence[float] | None:
        if not like.is_on_event:
            return super().residual(trial, like)
        ending = self._ending(trial, like.spot)
        return ending and ending.residual
