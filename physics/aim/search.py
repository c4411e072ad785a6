"""The search for launches that reach a target: try many, home in from the most promising, and check."""

import math
from collections import Counter
from collections.abc import Generator, Iterator
from itertools import count

from ..core.vectors import ZERO, Vec, angle_between, length, unit
from .launch_sampling import Basis, Launches, free_basis, goes_straight, level_basis
from .newton import NewtonShooter, Solution, checked
from .trials import Aim, Trial, Trials

MOST_SOLUTIONS = 24
# Work is counted in arcs. The search ends after the first amount, or up to the second if that is too few trials.
_WORK, _MOST_WORK, _LEAST_TRIALS = 250_000, 750_000, 2_500
# Once there is a solution, so much work without another ends the round, and so much more the search.
_ROUND_PATIENCE, _PATIENCE = 3_000, 40_000
# The launches of the first round and of the largest, and how many of them go to one that is homed in from.
_FIRST_ROUND, _LARGEST_ROUND, _TO_ONE = 96, 384, 8
# Of the nearest misses, so many are kept to search around.
_KEPT = 24
# Launches that differ by less than this share are one.
_SAME = 1e-3
# A solution within this angle of the present aim is the one that was meant.
_MEANT = math.radians(20.0)


def is_same(a: Vec, b: Vec) -> bool:
    return math.dist(a, b) <= _SAME * length(a)


def _has_one_way(aim: Aim) -> bool:
    """Whether the shot is a single straight line to a point."""
    is_still = all(arc.velocity == arc.acceleration == ZERO for arc in aim.target)
    return goes_straight(aim) and not (aim.impacts or aim.struck) and len(aim.target) == 1 and is_still


class Search:
    """Its generators yield None whenever they can be paused."""

    def __init__(self, aim: Aim, effort: float = 1.0) -> None:
        """`effort` is a share of the usual work."""
        self.trials, self._effort, entry = Trials(aim), effort, aim.entry
        free, level = free_basis(entry.body.free), level_basis(entry)
        # A ball on a table is best sent along it, and shots that meet no other body are far cheaper to try.
        bases = [level, free] if 0 < len(level) < len(free) else [free]
        company = (False, True) if len(aim.entries) > 1 else (False,)
        self._fields = [_Field(self.trials, basis, in_company) for basis in bases for in_company in company]
        #: The solutions so far. All those of a round are here before the first of them is yielded.
        self.found: list[Solution] = []

    def progress(self) -> float:
        """Towards giving up."""
        work = self.trials.work
        return min(max(min(work / _WORK, self.trials.count / _LEAST_TRIALS), work / _MOST_WORK) / self._effort, 1.0)

    def near(self, launch: Vec) -> Generator[None, None, Solution | None]:
        """The solution that this rough aim stands for, if there is one. One that arrives already is kept as it is."""
        aim = self.trials.aim
        if not aim.struck and (found := (yield from checked(self.trials, launch, aim.entry.body.velocity))):
            return found
        for field in self._fields:
            found = yield from field.home_from(launch)
            if found and angle_between(unit(found.launch), unit(launch)) <= _MEANT:
                return found
        return None

    def solutions(self) -> Iterator[Solution | None]:
        """Always in the same order: by rounds, and within each the shortest way first."""
        found, trials, latest = self.found, self.trials, 0
        for number in count():
            for field in self._fields:
                fresh: list[Solution] = []
                for solution in field.search(min(_FIRST_ROUND * 2**number, _LARGEST_ROUND)):
                    if solution and not any(is_same(solution.launch, other.launch) for other in found + fresh):
                        latest = latest if fresh else trials.work
                        fresh.append(solution)
                    if self.progress() >= 1.0 or (fresh and trials.work - latest > _ROUND_PATIENCE):
                        break
                    yield None
                fresh = sorted(fresh, key=lambda solution: solution.way)[: MOST_SOLUTIONS - len(found)]
                found += fresh
                yield from fresh
                if self.progress() >= 1.0 or len(found) == MOST_SOLUTIONS:
                    return
            is_futile = bool(found) and trials.work > 2 * latest + _PATIENCE
            if is_futile or (found and _has_one_way(trials.aim)) or all(field.is_exhausted for field in self._fields):
                return


class _Field:
    """The launches within one basis."""

    def __init__(self, trials: Trials, basis: Basis, in_company: bool) -> None:
        self._trials, self._in_company = trials, in_company
        self._launches = launches = Launches(trials.aim, basis)
        self._homing = NewtonShooter(trials, launches, in_company)
        self._direct, self._spread, self._at_surfaces = launches.direct(), launches.spread(), launches.at_surfaces()
        self._tried: set[Vec] = {ZERO}
        self._routes = Counter[tuple[object, ...]]()
        self._best: list[tuple[float, Vec]] = []
        self._rounds = 0
        #: A round has found nothing new to try.
        self.is_exhausted = False

    def home_from(self, launch: Vec) -> Generator[None, None, Solution | None]:
        trial = yield from self._trials.attempt(self._launches.allowed(launch), self._in_company)
        return trial and (yield from self._homing.solution(trial))

    def search(self, size: int) -> Iterator[Solution | None]:
        """One round."""
        self._rounds += 1
        for launch in self._direct:
            yield (yield from self.home_from(launch))
        ranked: list[tuple[float, Trial]] = []
        self.is_exhausted = True
        for launch in self._candidates(size):
            if launch not in self._tried:
                self._tried.add(launch)
                self.is_exhausted = False
                if trial := (yield from self._trials.attempt(launch, self._in_company)):
                    ranked.append((self._rank(trial), trial))
        ranked.sort(key=lambda pair: pair[0])
        fresh = [(rank, trial.launch) for rank, trial in self._one_of_each_route(ranked)]
        self._best = sorted(self._best[: _KEPT // 2] + fresh[:_KEPT])[:_KEPT]
        left = size // _TO_ONE
        for _, trial in ranked:
            route = trial.leg.route()
            # A route of planes has one straight shot, and few curved ones.
            if left and self._routes[route] < (1 if self._launches.is_scale_free else 3) * self._rounds:
                self._routes[route] += 1
                left -= 1
                yield (yield from self._homing.solution(trial))

    @staticmethod
    def _one_of_each_route(ranked: list[tuple[float, Trial]]) -> list[tuple[float, Trial]]:
        firsts: dict[tuple[object, ...], tuple[float, Trial]] = {}
        for pair in ranked[: 4 * _KEPT]:
            firsts.setdefault(pair[1].leg.route(), pair)
        return list(firsts.values())

    def _candidates(self, size: int) -> Iterator[Vec]:
        best = [launch for _, launch in self._best]
        for number in range(size):
            if number % 4 == 1:
                yield next(self._at_surfaces)
            elif number % 4 == 3 and best:
                yield self._launches.around(best)
            else:
                yield next(self._spread)

    def _rank(self, trial: Trial) -> float:
        """The miss, set against the way: the further it goes, the less of a turn that takes."""
        error = trial.miss if self._launches.is_scale_free else trial.error
        return error / math.sqrt(trial.leg.way(trial.time) + self._trials.aim.entry.body.radius)
