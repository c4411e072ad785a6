"""The search for a plan that meets a whole list of goals, one after another and with backtracking."""

import math
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from ..core.arcs import velocity_on
from ..core.vectors import Vec, length
from ..goals.enclosure import wall_before
from ..goals.flights import Flight, Plan
from ..goals.legs import route_of
from ..goals.points import Goal
from ..goals.progress import Progress, progress_of
from ..goals.trials import Trial, Trials
from .next_goal import MOST_BETWEEN, NextGoalSearch

# In arcs simulated, which unlike seconds are the same on every machine: it gives up after so much work in which it has
# met no further goal.
_PATIENCE = 45_000
# A share of the patience: after so much, it gives up on a goal that is walled off.
_DOUBT = 0.05
# A count: fewer trials than this are too few to give up after. Among many bodies, each is much work.
_LEAST_TRIALS = 800
# A factor: for the sake of those trials, it is at most so many times as patient.
_MOST_PATIENT = 6.0
# In arcs: a branch is worked on for so long before another gets its turn.
_TURN = 150
# In arcs: the furthest branches get so much work before any other, since the next goal is usually met at once.
_HEAD_START = 600
# A count of samples in a branch's first round. Each later one has twice as many.
_FIRST_ROUND = 16
# A count: the most samples in a round.
_LARGEST_ROUND = 128
# A count: every other round, a branch makes so many others that meet its goals in slightly different ways.
_VARIATIONS = 4
# A factor: the branches that have got furthest get so many times the work of those at any other depth.
_DEEPEST_SHARE = 1.5
# A factor: a branch gets so many times less work for each impact on its way.
_PER_IMPACT = 2.0
# A count of impacts: more than these make no difference to that.
_MOST_COUNTED = 200
# A share of the speed: two plans that arrive at a goal by one route, and at velocities this alike, are one branch.
_SAME_ARRIVAL = 0.03


@dataclass(eq=False)
class _Branch:
    """A plan that meets the first so many goals, and the search that goes on from it."""

    search: NextGoalSearch
    steps: Iterator[Trial | None]
    #: It gets a turn once the others have had so many times its work. That is more, the less promising it is.
    handicap: float
    work: float = 0.0


class PinSearch:
    """Keeps a branch for each way of meeting the first so many goals, and shares its work among them.

    `effort` is a share of the usual patience. Another `seed` tries other plans.
    """

    def __init__(self, flights: Sequence[Flight], goals: Sequence[Goal], effort: float = 1.0, seed: int = 0) -> None:
        self.trials, self._goals, self._effort, self._seed = Trials(flights), goals, effort, seed
        self._branches: dict[int, list[_Branch]] = {}
        self._work_at: dict[int, float] = {}
        self._arrivals: dict[tuple[object, ...], list[Vec]] = {}
        self._searches: list[NextGoalSearch] = []
        self._last_gain = 0.0, 0
        #: The most goals that any plan has met.
        self.depth = 0
        #: Once it has looked: the name of a surface that shuts the next goal off, or "".
        self.wall: str | None = None

    def closest(self) -> NextGoalSearch:
        """Returns the search that has come nearest to the first goal that no plan meets."""
        return min((each for each in self._searches if each.start.depth == self.depth), key=lambda each: each.closest)

    def patience_used(self) -> float:
        """Returns how near it is to giving up, from 0 to 1."""
        work, trials = (
            now - then for now, then in zip((self.trials.work, self.trials.count), self._last_gain, strict=True)
        )
        share = max(min(work / _PATIENCE, trials / _LEAST_TRIALS), work / (_MOST_PATIENT * _PATIENCE))
        return min(share / self._effort, 1.0)

    def progress(self) -> float:
        return (self.depth + self.patience_used()) / len(self._goals)

    def run(
        self, plan: Plan, is_wanted: Callable[[Progress], bool] | None = None, goes_back: bool = True
    ) -> Generator[None, None, Progress | None]:
        """Returns the first plan that it finds which meets all the goals, starting from this one, or else None.

        Unless it `goes_back`, it seeks no other ways to the goals that this plan meets already.
        """
        found = yield from progress_of((yield from self.trials.run(plan, ())), self._goals, math.inf)
        if found.is_complete and is_wanted is None:
            return found
        for depth in range(0 if goes_back else found.depth, min(found.depth + 1, len(self._goals))):
            yield from self._add(found._replace(marks=found.marks[:depth]))
        while self._branches and self.patience_used() < 1.0 and not self._is_walled_off():
            for trial in self._take_a_turn():
                if trial is None:
                    yield
                    continue
                found = yield from progress_of(trial, self._goals, MOST_BETWEEN)
                if found.is_complete and (is_wanted is None or is_wanted(found)):
                    return found
                if found.depth and not found.is_complete:
                    yield from self._add(found)
        return None

    def _is_walled_off(self) -> bool:
        if self.wall is None and self.patience_used() * self._effort > _DOUBT:
            search = self.closest()
            self.wall = wall_before(search.goal, search.start.trial.paths[search.goal.flight])
        return bool(self.wall)

    def _add(self, progress: Progress) -> Iterator[None]:
        """Makes a branch that goes on from here, unless there is one like it."""
        if not (place := self._place_on_its_route(progress) if progress.depth else 1):
            return
        search = NextGoalSearch(self.trials, progress, self._seed + len(self._searches))
        yield from search.prepare()
        self._searches.append(search)
        miss = min((candidate.prospect.error for candidate in search.best), default=math.inf)
        # The simplest way to a goal is most likely the one that was meant.
        handicap = math.sqrt(place * (miss + search.goal.entry.body.radius)) * _PER_IMPACT ** min(
            search.after.leg, _MOST_COUNTED
        )
        self._branches.setdefault(progress.depth, []).append(_Branch(search, _steps_of(search), handicap))
        if progress.depth > self.depth:
            self.depth, self._last_gain = progress.depth, (self.trials.work, self.trials.count)
            self._work_at, self.wall = {}, None

    def _place_on_its_route(self, progress: Progress) -> int:
        """Notes a branch, and returns how many there now are on its route. Returns 0 if it is no new one."""
        mark, path = progress.marks[-1], progress.trial.paths[progress.goals[progress.depth - 1].flight]
        known = self._arrivals.setdefault((progress.depth, route_of(path.impacts[: mark.leg])), [])
        velocity = velocity_on(path.arcs, math.nextafter(mark.time, -math.inf))
        if any(math.dist(velocity, other) <= _SAME_ARRIVAL * length(velocity) for other in known):
            return 0
        known.append(velocity)
        return len(known)

    def _take_a_turn(self) -> Iterator[Trial | None]:
        """Works on the most deserving branch for a while, and yields what that yields."""
        deepest = max(self._branches)
        had = {depth: self._work_at.get(depth, 0.0) for depth in sorted(self._branches)}
        had[deepest] = (had[deepest] - _HEAD_START) / _DEEPEST_SHARE
        depth = min(had, key=had.__getitem__)
        branches, before = self._branches[depth], self.trials.work
        branch = min(branches, key=lambda branch: (branch.work + _TURN) * branch.handicap)
        for step in branch.steps:
            yield step
            if step or self.trials.work > before + _TURN:
                break
        else:
            branches.remove(branch)
            if not branches:
                del self._branches[depth]
        spent = self.trials.work - before + 1
        branch.work += spent
        self._work_at[depth] = self._work_at.get(depth, 0) + spent


def _steps_of(search: NextGoalSearch) -> Iterator[Trial | None]:
    """Runs a search round after round, until it has nothing new to try."""
    yield from search.first_tries()
    for number in count():
        yield from search.search(min(_FIRST_ROUND * 2**number, _LARGEST_ROUND))
        yield from search.variations(_VARIATIONS) if number % 2 or search.is_spent else ()
        if search.is_spent:
            return
