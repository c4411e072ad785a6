"""The search for all the launches that make a trick shot."""

import math
from collections.abc import Generator, Iterator
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from ..core.vectors import ZERO, Vec, angle_between, length, unit
from ..goals.flights import Plan, replaced
from ..goals.legs import last_leg, way_of
from ..goals.points import LAUNCH
from ..goals.trials import Reaches, Trial, Trials
from ..goals.trick_shot import Aim, TrickGoal
from .goal_search import Candidate, GoalSearch, LaunchSampler
from .launch_sampling import Basis, Launches, free_basis, goes_straight, level_basis
from .newton import Iterate, Newton
from .unknowns import Freedom

#: A count: the search ends once it has so many.
MOST_SOLUTIONS = 24
# In arcs simulated, which unlike seconds are the same on every machine: the search gives up after so much work.
_WORK = 250_000
# In arcs: the most work that it goes on to, if `_WORK` has paid for too few trials.
_MOST_WORK = 750_000
# A count: fewer trials than this are too few to give up after.
_LEAST_TRIALS = 2_500
# In arcs: a round goes on for so much work after its first new solution, to find others to sort it among.
_ROUND_PATIENCE = 3_000
# In arcs: the search ends once its work is this much more than twice that at which a round last found something.
_PATIENCE = 40_000
# A count: the launches sampled in the first round. It is small so that an easy shot is solved soon.
_FIRST_ROUND = 96
# A count: each round samples twice as many launches as the last, up to this.
_LARGEST_ROUND = 384
# A share of the tolerance. A target at an impact is reached so far before it, so that rounding cannot put the impact
# first.
_BEFORE_IMPACT = 0.1
# A share of the speed. Launches that differ by less are one solution.
_SAME_LAUNCH = 1e-3
# In radians. A solution within this angle of a rough aim is taken to be the one that was meant.
_NEAR_ANGLE = math.radians(20.0)


class Solution(NamedTuple):
    """A launch that arrives."""

    launch: Vec
    time: float  # of arrival
    way: float  # about how far it has gone by then
    spin: Vec


def is_same(a: Vec, b: Vec) -> bool:
    """Whether two launches are so alike that they are one solution."""
    return math.dist(a, b) <= _SAME_LAUNCH * length(a)


def _has_one_solution(aim: Aim) -> bool:
    """Whether the shot is a single straight line to a point."""
    is_still = all(arc.velocity == arc.acceleration == ZERO for arc in aim.target)
    return goes_straight(aim.flights(True)[0]) and not (aim.impacts or aim.struck) and len(aim.target) == 1 and is_still


class Search:
    """A search for the launches that satisfy an `Aim`. `effort` is a share of the usual work.

    Its generators yield None whenever they can be paused.
    """

    def __init__(self, aim: Aim, effort: float = 1.0) -> None:
        self.aim, self._effort, entry = aim, effort, aim.entry
        free, level = free_basis(entry.body.free), level_basis(entry)
        # A ball on a table is best sent along it, and shots that meet no other body are far cheaper to try.
        bases = [level, free] if 0 < len(level) < len(free) else [free]
        self._subspaces: list[_SubspaceSearch] = []
        for basis in bases:
            among_all = _SubspaceSearch(aim, basis, None)
            self._subspaces += [_SubspaceSearch(aim, basis, among_all)] * (len(aim.entries) > 1) + [among_all]
        #: The solutions so far. All those of a round are here before the first of them is yielded.
        self.found: list[Solution] = []

    @property
    def work(self) -> float:
        return sum(subspace.trials.work for subspace in self._subspaces)

    def closest(self) -> tuple[float, float]:
        """Returns the least miss so far, of shots with the wanted number of impacts and of the others."""
        return min(each.closest for each in self._subspaces), min(each.closest_otherwise for each in self._subspaces)

    def progress(self) -> float:
        """Returns the share of its work that it has used, from 0 to 1. At 1 it gives up."""
        work, trials = self.work, sum(subspace.trials.count for subspace in self._subspaces)
        return min(max(min(work / _WORK, trials / _LEAST_TRIALS), work / _MOST_WORK) / self._effort, 1.0)

    def near(self, launch: Vec) -> Generator[None, None, Solution | None]:
        """Returns the solution that this rough launch stands for, or None.

        One that arrives already is kept as it is.
        """
        among_all = self._subspaces[-1]
        if not self.aim.struck:
            trial = yield from among_all.trials.run(among_all.present, among_all.reaches())
            if found := self._solution(trial):
                return found._replace(launch=launch)
        for subspace in self._subspaces:
            found = self._solution((yield from subspace.solve_from(launch)))
            if found and angle_between(unit(found.launch), unit(launch)) <= _NEAR_ANGLE:
                return found
        return None

    def _solution(self, trial: Trial | None) -> Solution | None:
        """Returns the solution that a trial of all the bodies is, if it arrives."""
        number = self.aim.number
        if trial is None or (mark := self._subspaces[-1].goal.arrival(trial, LAUNCH)) is None:
            return None
        controls = trial.plan[number]
        return Solution(controls.launch, mark.time, way_of(trial.paths[number], mark.time), controls.spin)

    def solutions(self) -> Iterator[Solution | None]:
        """Yields distinct solutions, always in the same order: by rounds, then least spin, then shortest path."""
        found, work_at_last_find = self.found, 0.0
        for number in count():
            for subspace in self._subspaces:
                fresh: list[Solution] = []
                for solution in map(self._solution, subspace.search(min(_FIRST_ROUND * 2**number, _LARGEST_ROUND))):
                    if solution and not any(is_same(solution.launch, other.launch) for other in found + fresh):
                        work_at_last_find = work_at_last_find if fresh else self.work
                        fresh.append(solution)
                    if self.progress() >= 1.0 or (fresh and self.work - work_at_last_find > _ROUND_PATIENCE):
                        break
                    yield None
                fresh = sorted(fresh, key=lambda each: (length(each.spin), each.way))[: MOST_SOLUTIONS - len(found)]
                found += fresh
                yield from fresh
                if self.progress() >= 1.0 or len(found) == MOST_SOLUTIONS:
                    return
            is_futile = bool(found) and self.work > 2 * work_at_last_find + _PATIENCE
            if (
                is_futile
                or (found and _has_one_solution(self.aim))
                or all(subspace.is_exhausted for subspace in self._subspaces)
            ):
                return


class _SubspaceSearch(GoalSearch):
    """The search among the launches within one basis. What it finds is always a trial of all the bodies.

    Given the search `among_all`, it leaves the other bodies out, and hands its solutions to that one.
    """

    goal: TrickGoal

    def __init__(self, aim: Aim, basis: Basis, among_all: "_SubspaceSearch | None") -> None:
        flights, self.present = aim.flights(among_all is None)
        super().__init__(Trials(flights), aim.goal(among_all is None), LAUNCH)
        launches, number = Launches(flights, self.goal, basis, aim.speed, aim.impacts), self.goal.flight
        self._among_all, self._direct, self.is_scale_free = among_all, launches.direct(), launches.is_scale_free
        self._sampler = LaunchSampler(self.trials, self.present, number, launches)
        self._newton = Newton(self.trials, Freedom({number: basis}, (), {}))
        #: The least miss so far, of shots with the wanted number of impacts and of the others.
        self.closest = self.closest_otherwise = math.inf

    def reaches(self) -> Reaches:
        return [(self.goal.flight, self.goal.reach(0))]

    def samples(self, size: int) -> Iterator[tuple[Plan, None]]:
        return self._sampler.plans(size, self.best)

    def search(self, size: int) -> Iterator[Trial | None]:
        for launch in self._direct:
            yield (yield from self.solve_from(launch))
        if not (self.rounds or self.goal.aim.impacts):
            yield from self.through_the_air(self._sampler)
        yield from super().search(size)

    def solve_from(self, launch: Vec) -> Generator[None, None, Trial | None]:
        """Returns the solution that Newton's method reaches from this launch, or None."""
        trial = yield from self.trials.run(self._sampler.plan_for(launch), self.reaches())
        candidates = self.candidates(trial)
        return (yield from self.refine(candidates[0])) if candidates else None

    def candidates(self, trial: Trial) -> list[Candidate]:
        """Also updates the closest misses. A shot that is due outside its leg has another number of impacts."""
        goal, found = self.goal, super().candidates(trial)
        path = trial.paths[goal.flight]
        if leg := goal.leg(trial, min(goal.aim.impacts, len(goal.impacts_of(path)), max(last_leg(path), 0))):
            miss = found[0].prospect.miss if found else length(leg.miss(leg.nearest()))
            if not found or not (goal.time is None or max(leg.start, leg.earliest) <= goal.time <= leg.end):
                self.closest_otherwise = min(self.closest_otherwise, miss)
            elif self._among_all is None:
                self.closest = min(self.closest, miss if goal.time is None else length(leg.miss(goal.time)))
        return found

    def refine(self, candidate: Candidate) -> Generator[None, None, Trial | None]:
        goal, trial = self.goal, candidate.trial
        if plan := self._sampler.on_time(candidate, goal):
            trial = yield from self.trials.run(plan, self.reaches())
        if (refined := (yield from self._refined(trial, goal, candidate.prospect.time))) is None:
            return None
        self.candidates(trial := refined.trial)
        if self._among_all:
            return (yield from self._in_company(trial)) if self._is_in_its_leg(refined) else None
        if goal.arrival(trial, LAUNCH):
            return trial
        return (yield from self._before_impact(refined)) if self._is_in_its_leg(refined) else None

    def _refined(self, trial: Trial, goal: TrickGoal, near: float) -> Generator[None, None, Iterate | None]:
        approach = goal.approach(trial, goal.aim.impacts, near)
        return approach and (yield from self._newton.refined(Iterate(trial, [approach])))

    def _in_company(self, trial: Trial) -> Generator[None, None, Trial | None]:
        """Tries the launch of a lone trial among the other bodies, and refines it there if it misses."""
        among_all = self._among_all
        assert among_all
        plan = replaced(among_all.present, among_all.goal.flight, trial.plan[0])
        again = yield from among_all.trials.run(plan, among_all.reaches())
        if among_all.goal.arrival(again, LAUNCH):
            return again
        candidates = among_all.candidates(again)
        return (yield from among_all.refine(candidates[0])) if candidates else None

    def _is_in_its_leg(self, refined: Iterate) -> bool:
        """Whether it arrives within its leg, and not on the leg's extension beyond an obstacle."""
        goal, time = self.goal, refined.approaches[0].time
        leg = goal.leg(refined.trial, goal.aim.impacts)
        assert leg
        miss = length(leg.miss(min(max(time, leg.start), leg.end)))
        return leg.ended_by in goal.aim.struck or miss <= goal.tolerance(leg, time)

    def _before_impact(self, refined: Iterate) -> Generator[None, None, Trial | None]:
        """Solves again for a slightly later arrival, if the target is just where the body strikes something.

        Rounding may have put that impact before the arrival.
        """
        goal = self.goal
        leg = goal.leg(refined.trial, goal.aim.impacts)
        if leg is None or goal.time is None or goal.aim.struck:
            return None
        speed = length(leg.miss_rate(goal.time))
        slack = _BEFORE_IMPACT * goal.tolerance(leg, goal.time) / speed if speed else 0.0
        if leg.end - goal.time > slack:
            return None
        later = yield from self._refined(refined.trial, replace(goal, time=goal.time + slack), goal.time)
        return later.trial if later and goal.arrival(later.trial, LAUNCH) else None
