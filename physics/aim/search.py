"""The search for launches that reach a target: sample many, refine the best by Newton's method, and check."""

import math
from collections import Counter
from collections.abc import Generator, Iterator
from itertools import count

from ..core.vectors import ZERO, Vec, angle_between, length, unit
from .launch_sampling import Basis, Launches, free_basis, goes_straight, level_basis
from .newton import NewtonShooter, Solution, checked
from .trials import Aim, Trial, Trials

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
# A count: of so many sampled launches, at most one is refined by Newton's method, which costs many trials.
_SAMPLES_PER_REFINEMENT = 8
# A count: so many of the nearest misses are kept, for later rounds to sample around.
_BEST_KEPT = 24
# A share of the speed. Launches that differ by less are one solution.
_SAME_LAUNCH = 1e-3
# In radians. A solution within this angle of a rough aim is taken to be the one that was meant.
_NEAR_ANGLE = math.radians(20.0)


def is_same(a: Vec, b: Vec) -> bool:
    """Whether two launches are so alike that they are one solution."""
    return math.dist(a, b) <= _SAME_LAUNCH * length(a)


def _has_one_solution(aim: Aim) -> bool:
    """Whether the shot is a single straight line to a point."""
    is_still = all(arc.velocity == arc.acceleration == ZERO for arc in aim.target)
    return goes_straight(aim) and not (aim.impacts or aim.struck) and len(aim.target) == 1 and is_still


class Search:
    """A search for the launches that satisfy an `Aim`. `effort` is a share of the usual work.

    Its generators yield None whenever they can be paused.
    """

    def __init__(self, aim: Aim, effort: float = 1.0) -> None:
        self.trials, self._effort, entry = Trials(aim), effort, aim.entry
        free, level = free_basis(entry.body.free), level_basis(entry)
        # A ball on a table is best sent along it, and shots that meet no other body are far cheaper to try.
        bases = [level, free] if 0 < len(level) < len(free) else [free]
        company = (False, True) if len(aim.entries) > 1 else (False,)
        self._subspaces = [_SubspaceSearch(self.trials, basis, in_company) for basis in bases for in_company in company]
        #: The solutions so far. All those of a round are here before the first of them is yielded.
        self.found: list[Solution] = []

    def progress(self) -> float:
        """Returns the share of its work that it has used, from 0 to 1. At 1 it gives up."""
        work = self.trials.work
        return min(max(min(work / _WORK, self.trials.count / _LEAST_TRIALS), work / _MOST_WORK) / self._effort, 1.0)

    def near(self, launch: Vec) -> Generator[None, None, Solution | None]:
        """Returns the solution that this rough launch stands for, or None.

        One that arrives already is kept as it is.
        """
        aim = self.trials.aim
        if not aim.struck and (found := (yield from checked(self.trials, launch, aim.entry.body.velocity))):
            return found
        for subspace in self._subspaces:
            found = yield from subspace.solve_from(launch)
            if found and angle_between(unit(found.launch), unit(launch)) <= _NEAR_ANGLE:
                return found
        return None

    def solutions(self) -> Iterator[Solution | None]:
        """Yields distinct solutions, always in the same order: by rounds, and within each the shortest path first."""
        found, trials, work_at_last_find = self.found, self.trials, 0
        for number in count():
            for subspace in self._subspaces:
                fresh: list[Solution] = []
                for solution in subspace.search(min(_FIRST_ROUND * 2**number, _LARGEST_ROUND)):
                    if solution and not any(is_same(solution.launch, other.launch) for other in found + fresh):
                        work_at_last_find = work_at_last_find if fresh else trials.work
                        fresh.append(solution)
                    if self.progress() >= 1.0 or (fresh and trials.work - work_at_last_find > _ROUND_PATIENCE):
                        break
                    yield None
                fresh = sorted(fresh, key=lambda solution: solution.way)[: MOST_SOLUTIONS - len(found)]
                found += fresh
                yield from fresh
                if self.progress() >= 1.0 or len(found) == MOST_SOLUTIONS:
                    return
            is_futile = bool(found) and trials.work > 2 * work_at_last_find + _PATIENCE
            if (
                is_futile
                or (found and _has_one_solution(trials.aim))
                or all(subspace.is_exhausted for subspace in self._subspaces)
            ):
                return


class _SubspaceSearch:
    """The search among the launches within one basis, either with the other bodies or without them."""

    def __init__(self, trials: Trials, basis: Basis, in_company: bool) -> None:
        self._trials, self._in_company = trials, in_company
        self._launches = launches = Launches(trials.aim, basis)
        self._shooter = NewtonShooter(trials, launches, in_company)
        self._direct, self._spread, self._at_surfaces = launches.direct(), launches.spread(), launches.at_surfaces()
        self._tried: set[Vec] = {ZERO}
        # How often Newton's method has been started on each route.
        self._routes = Counter[tuple[object, ...]]()
        self._best: list[tuple[float, Vec]] = []
        self._rounds = 0
        #: A round has found nothing new to try.
        self.is_exhausted = False

    def solve_from(self, launch: Vec) -> Generator[None, None, Solution | None]:
        """Returns the solution that Newton's method reaches from this launch, or None."""
        trial = yield from self._trials.attempt(self._launches.allowed(launch), self._in_company)
        return trial and (yield from self._shooter.solution(trial))

    def search(self, size: int) -> Iterator[Solution | None]:
        """Runs one round: tries `size` launches, and refines the best. Yields solutions, and None at each pause."""
        self._rounds += 1
        for launch in self._direct:
            yield (yield from self.solve_from(launch))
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
        self._best = sorted(self._best[: _BEST_KEPT // 2] + fresh[:_BEST_KEPT])[:_BEST_KEPT]
        left = size // _SAMPLES_PER_REFINEMENT
        for _, trial in ranked:
            route = trial.leg.route()
            # A route of planes has one straight shot, and few curved ones.
            if left and self._routes[route] < (1 if self._launches.is_scale_free else 3) * self._rounds:
                self._routes[route] += 1
                left -= 1
                yield (yield from self._shooter.solution(trial))

    @staticmethod
    def _one_of_each_route(ranked: list[tuple[float, Trial]]) -> list[tuple[float, Trial]]:
        """Returns the best trial of each route among the leading ones, best first."""
        firsts: dict[tuple[object, ...], tuple[float, Trial]] = {}
        for pair in ranked[: 4 * _BEST_KEPT]:
            firsts.setdefault(pair[1].leg.route(), pair)
        return list(firsts.values())

    def _candidates(self, size: int) -> Iterator[Vec]:
        """Yields launches to try: a quarter at surfaces, a quarter near the best so far if any, and the rest evenly."""
        best = [launch for _, launch in self._best]
        for number in range(size):
            if number % 4 == 1:
                yield next(self._at_surfaces)
            elif number % 4 == 3 and best:
                yield self._launches.around(best)
            else:
                yield next(self._spread)

    def _rank(self, trial: Trial) -> float:
        """Returns a score, lower for a more promising trial: its miss over the square root of its path's length.

        The further a shot goes, the less of a turn it takes to mend the same miss.
        """
        error = trial.miss if self._launches.is_scale_free else trial.error
        return error / math.sqrt(trial.leg.way(trial.time) + self._trials.aim.entry.body.radius)
