"""Makes the nudges of a plan that meets its goals as small as they can be."""

import math
from collections.abc import Generator, Iterator

import numpy as np

from ..core.vectors import length
from ..goals.flights import Plan, replaced
from ..goals.progress import Progress, progress_of
from ..goals.trials import Trials
from .newton import Iterate, Newton, measured_like, step_of
from .next_goal import MOST_BETWEEN, whole_freedom
from .unknowns import Freedom

# In arcs: it stops after so much work, with the best plan so far.
_WORK = 2_500
# A count: the most steps towards the least nudges. Each is followed by Newton's method, to meet the goals again.
_MOST_STEPS = 4
# Shares of such a step, which are tried in turn.
_STEP_SHARES = (1.0, 0.4)
# A share of the nudges' cost: a step that saves less is the last.
_LEAST_SAVING = 0.02
# A share of the limits: a smaller nudge is probably no more than rounding.
_NEGLIGIBLE = 2e-3


class LeastNudges:
    """Holds the best plan so far, which always meets all the goals."""

    def __init__(self, trials: Trials, solved: Progress) -> None:
        self._trials, self.best = trials, solved

    def run(self) -> Iterator[None]:
        """Improves `best` for a bounded amount of work."""
        limit = self._trials.work + _WORK
        yield from self.drop_unused()
        for _ in self._improve():
            yield
            if self._trials.work > limit:
                return

    def drop_unused(self) -> Iterator[None]:
        """Drops the nudges after each flight's last goal."""
        best = self.best
        legs = {goal.flight: mark.leg for goal, mark in zip(best.goals, best.marks, strict=True)}
        plan = tuple(each.until(legs[n]) if n in legs else each for n, each in enumerate(best.trial.plan))
        yield from self._try(plan, None)

    def _improve(self) -> Iterator[None]:
        freedom = whole_freedom(self._trials, self.best)
        for fewer in (Freedom(freedom.launches, (), {}), freedom._replace(impacts={}))[: 1 + bool(freedom.spins)]:
            if self._cost(self.best.trial.plan):
                yield from self._try(self._without(math.inf), fewer)
        for _ in range(_MOST_STEPS):
            cost = self._cost(self.best.trial.plan)
            if cost:
                yield from self._shrink(Newton(self._trials, whole_freedom(self._trials, self.best)))
            if self._cost(self.best.trial.plan) >= (1.0 - _LEAST_SAVING) * cost:
                break
        yield from self._try(self._without(_NEGLIGIBLE), None)

    def _sizes(self, plan: Plan) -> Iterator[tuple[int, int, float]]:
        """Yields the flight, the impact and the size of each nudge that may be changed. The limits have size 1."""
        for number, (flight, controls) in enumerate(zip(self._trials.flights, plan, strict=True)):
            for impact, nudge in enumerate(controls.nudges if flight.may_nudge else ()):
                if nudge and impact >= flight.first_nudged:
                    tilt = length(nudge.tilt) / (math.tan(flight.most_angle) or 1.0)
                    yield number, impact, math.hypot(tilt, nudge.bounce / (flight.most_bounce or 1.0))

    def _cost(self, plan: Plan) -> float:
        return sum(size * size for _, _, size in self._sizes(plan))

    def _without(self, largest: float) -> Plan:
        """Returns the best plan without its nudges up to this size."""
        plan = self.best.trial.plan
        for number, impact, size in self._sizes(plan):
            plan = replaced(plan, number, plan[number].with_nudge(impact, None)) if size <= largest else plan
        return plan

    def _iterate(self) -> Iterate:
        return Iterate(self.best.trial, self.best.approaches(range(self.best.depth)))

    def _try(self, plan: Plan, freedom: Freedom | None) -> Iterator[None]:
        """Takes this plan if it meets the goals, as it is or once it has been refined with this freedom."""
        if plan != self.best.trial.plan:
            like = self._iterate()
            trial = yield from self._trials.run(plan, like.reaches, like.trial)
            if freedom and freedom.size() and (guess := measured_like(trial, like.approaches)):
                trial = (yield from Newton(self._trials, freedom).refined(guess)).trial
            if (found := (yield from progress_of(trial, self.best.goals, MOST_BETWEEN))).is_complete:
                self.best = found

    def _shrink(self, newton: Newton) -> Generator[None, None, None]:
        """Takes one step towards the least nudges, and mends the misses that it causes."""
        here, cost = self._iterate(), self._cost(self.best.trial.plan)
        slopes = yield from newton.slopes(here)
        step = step_of(here, slopes, np.array([-unknown.value for unknown in slopes.unknowns]))
        for share in _STEP_SHARES if step.any() else ():
            moved = yield from newton.moved(here, slopes.unknowns, share * step)
            if moved and self._cost(moved.trial.plan) >= (1.0 - _LEAST_SAVING) * cost:
                return
            trial = moved and (yield from newton.refined(moved)).trial
            found = trial and (yield from progress_of(trial, self.best.goals, MOST_BETWEEN))
            if found and found.is_complete and self._cost(found.trial.plan) < cost:
                self.best = found
                return
