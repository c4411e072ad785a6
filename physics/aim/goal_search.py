"""The search for one goal: sample many plans, rank their legs, and refine the best by Newton's method."""

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Generator, Iterator
from typing import NamedTuple

from ..core.tolerances import TINY
from ..core.vectors import ZERO, Vec, scale
from ..goals.flights import Plan, replaced
from ..goals.legs import route_of, way_of
from ..goals.points import Goal, Mark, Prospect
from ..goals.trials import Reaches, Trial, Trials
from .free_flights import FreeFlights
from .launch_sampling import Launches, free_basis

# A count: of so many sampled plans, at most one is refined by Newton's method, which costs many trials.
_SAMPLES_PER_REFINEMENT = 8
# A count: so many of the nearest misses are kept, for later rounds to sample around.
_BEST_KEPT = 24
# A count: Newton's method is started so often a round on one route of planes. That has few curved shots.
_STARTS_PER_ROUTE = 3
# A count of a trial's legs: only so many of the best are worth a try.
_LEGS_PER_TRIAL = 3
# In arcs: the work of measuring one leg.
_MEASURING = 0.3


class Candidate(NamedTuple):
    """One leg of a trial, with a score that is lower the more promising it is."""

    rank: float
    trial: Trial
    prospect: Prospect


class GoalSearch(ABC):
    """The rounds of a search. A subclass says what is sampled, and how that is refined and checked.

    Its generators yield the trials that meet the goal, and None wherever they can be paused.
    """

    #: Whether a plan's speed changes only how soon the body gets anywhere.
    is_scale_free = False

    def __init__(self, trials: Trials, goal: Goal, after: Mark) -> None:
        self.trials, self.goal, self.after = trials, goal, after
        #: The nearest misses so far, best first, and how many rounds there have been.
        self.best: list[Candidate] = []
        self.rounds = 0
        #: A round has found nothing new to try.
        self.is_exhausted = False
        #: For how many rounds no route has been refined for the first time.
        self.stale_rounds = 0
        self._tried: set[Plan] = set()
        self._starts = Counter[tuple[object, ...]]()

    @abstractmethod
    def samples(self, size: int) -> Iterator[tuple[Plan, Trial | None]]:
        """Yields so many plans to try, each with a trial that it may be resumed from."""

    @abstractmethod
    def refine(self, candidate: Candidate) -> Generator[None, None, Trial | None]:
        """Returns the trial that meets the goal, if Newton's method reaches one from this candidate."""

    @abstractmethod
    def reaches(self) -> Reaches:
        """Returns how far a sampled plan is simulated."""

    def legs_tried(self) -> int:
        return 1

    def look_at(self, trial: Trial) -> Iterator[Trial | None]:
        """Is shown each sampled trial, and yields it if it meets the goal as it is."""
        return iter(())

    def candidates(self, trial: Trial) -> list[Candidate]:
        """Returns the most promising legs of a trial, best first.

        The rank is the miss over the square root of the way: the further a shot goes, the less of a turn it takes to
        mend the same miss.
        """
        path, found = trial.paths[self.goal.flight], []
        gone = way_of(path, self.after.time) - self.goal.entry.body.radius if path.arcs else 0.0
        for prospect in self.goal.prospects(trial, self.after, self.legs_tried()):
            self.trials.work += _MEASURING
            error = prospect.miss if self.is_scale_free else prospect.error
            found.append(Candidate(error / math.sqrt(max(way_of(path, prospect.time) - gone, TINY)), trial, prospect))
        return sorted(found, key=_rank)[:_LEGS_PER_TRIAL]

    def search(self, size: int) -> Iterator[Trial | None]:
        """Runs one round: tries `size` plans, and refines the best."""
        self.rounds, self.is_exhausted = self.rounds + 1, True
        ranked: list[Candidate] = []
        for plan, like in self.samples(size):
            if plan not in self._tried:
                self._tried.add(plan)
                self.is_exhausted = False
                trial = yield from self.trials.run(plan, self.reaches(), like)
                yield from self.look_at(trial)
                ranked += self.candidates(trial)
        ranked.sort(key=_rank)
        firsts: dict[tuple[object, ...], Candidate] = {}
        for candidate in ranked[: 4 * _BEST_KEPT]:
            firsts.setdefault(self._route(candidate), candidate)
        self.best = sorted(self.best[: _BEST_KEPT // 2] + list(firsts.values())[:_BEST_KEPT], key=_rank)[:_BEST_KEPT]
        left, self.stale_rounds = self.refinements(size), self.stale_rounds + 1
        for candidate in ranked:
            # A route of planes has one straight shot.
            most = (1 if self.is_scale_free else _STARTS_PER_ROUTE) * self.rounds
            if left and self._starts[route := self._route(candidate)] < most:
                self.stale_rounds *= bool(self._starts[route])
                self._starts[route] += 1
                left -= 1
                yield (yield from self.refine(candidate))

    def through_the_air(self, sampler: "LaunchSampler") -> Iterator[Trial | None]:
        """Tries the flights that air and fields bend to the goal, and refines those that nothing is in the way of."""
        for plan in sampler.free_flights(self.goal):
            if plan is None:
                yield None
                continue
            trial = yield from self.trials.run(plan, self.reaches())
            yield from self.look_at(trial)
            for candidate in self.candidates(trial)[:1]:
                if candidate.prospect.miss <= self.goal.entry.body.radius or self.goal.arrival(trial, self.after):
                    yield (yield from self.refine(candidate))

    def refinements(self, size: int) -> int:
        """Returns how many candidates of a round are refined."""
        return size // _SAMPLES_PER_REFINEMENT

    def _route(self, candidate: Candidate) -> tuple[object, ...]:
        impacts = self.goal.impacts_of(candidate.trial.paths[self.goal.flight])
        return route_of(impacts[self.after.leg : candidate.prospect.leg])


def _rank(candidate: Candidate) -> float:
    return candidate.rank


class LaunchSampler:
    """Makes plans that differ from a given one by the launch of one flight."""

    def __init__(self, trials: Trials, plan: Plan, number: int, launches: Launches) -> None:
        self._flight, self._plan, self.number, self.launches = trials.flights[number], plan, number, launches
        self._trials = trials
        self._spread, self._at_surfaces = launches.spread(), launches.at_surfaces()

    def plan_for(self, launch: Vec, plan: Plan | None = None) -> Plan:
        plan = plan or self._plan
        return replaced(plan, self.number, self._flight.launched(plan[self.number], self.launches.allowed(launch)))

    def free_flights(self, goal: Goal) -> Iterator[Plan | None]:
        """Yields the plans that would take it to the goal through the air, and None where it can be paused."""
        if len(self.launches.basis) == len(free_basis(self._flight.entry.body.free)):
            for controls in FreeFlights(self._trials, goal, self.launches, self._plan[self.number]).all():
                yield controls and replaced(self._plan, self.number, controls)

    def plans(self, size: int, best: list[Candidate]) -> Iterator[tuple[Plan, None]]:
        """Yields a quarter at surfaces, a quarter near the best so far if any, and the rest evenly."""
        promising = [candidate.trial.plan[self.number].launch for candidate in best]
        for number in range(size):
            if number % 4 == 1:
                launch = next(self._at_surfaces)
            else:
                launch = self.launches.around(promising) if number % 4 == 3 and best else next(self._spread)
            if launch != ZERO:
                yield self.plan_for(launch), None

    def on_time(self, candidate: Candidate, goal: Goal) -> Plan | None:
        """Returns a scale-free shot at the speed that makes its closest approach on time, or None for any other."""
        start, plan = goal.entry.start, candidate.trial.plan
        if goal.time is None or not self.launches.is_scale_free or candidate.prospect.time <= start:
            return None
        return self.plan_for(scale(plan[0].launch, (candidate.prospect.time - start) / (goal.time - start)), plan)
