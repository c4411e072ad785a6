"""Meets all the goals of some flights, and changes as little as it can of what is right already."""

import math
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from enum import Enum
from itertools import groupby
from typing import Any, NamedTuple, TypeVar

from ..core.vectors import length
from ..goals.flights import Flight, Plan
from ..goals.legs import route_of
from ..goals.points import LAUNCH, Goal
from ..goals.progress import Progress, progress_of
from ..goals.seams import SeamGoal
from ..goals.solid_rest import SolidRestGoal
from ..goals.trials import Trial, Trials
from .least_nudges import LeastNudges
from .pin_search import PinSearch
from .rest_search import RestSearch

# A share of the usual patience: for so long it keeps the parts of a shot whose goals are met, before it changes them.
_EFFORT_TO_KEEP = 0.12
# A share of the usual patience: for so long it tries to do with the launch alone, where that might be enough.
_EFFORT_WITHOUT_NUDGES = 0.03
# A share of the usual patience, for each try with one limit lifted.
_EFFORT_OF_A_REMEDY = 0.03
# The same for the try with spin, where that bends a flight. It must get through all the ways to bend.
_EFFORT_OF_A_BEND = 0.25
# In radians: the limit of a tilt that is tried as a remedy.
_WIDE_ANGLE = math.radians(30.0)
# The limit of a change of rebound that is tried as a remedy.
_WIDE_BOUNCE = 0.6
# A share of its speed: a launch that differs by more is another solution, even on the same route.
_OTHER_LAUNCH = 0.3

_Result = TypeVar("_Result")


class Limit(Enum):
    """Something that may keep a goal out of reach."""

    LAUNCH, BOUNCE, ANGLE, NUDGES, SPIN, TIME = range(6)


class Remedy(NamedTuple):
    """A limit without which a goal was met, and what that plan needed."""

    limit: Limit
    angle: float
    bounce: float
    time: float


class Failure(NamedTuple):
    """The first goal that no plan meets, how near one came, and the plan that met those before it."""

    goal: Goal
    miss: float
    reached: Progress
    #: The name of a surface that shuts it off, if one does.
    wall: str


class Problem(NamedTuple):
    """Flights that may meet each other, with their goals and their present controls."""

    flights: Sequence[Flight]
    goals: Sequence[Goal]
    plan: Plan
    #: A trial of these flights that has been made already, perhaps of that plan.
    tried: Trial | None = None


def direct(problem: Problem, effort: float = 1.0, is_quick: bool = False) -> Generator[float, None, Progress | Failure]:
    """Returns a plan that meets all the goals, or else how it has failed. It yields its progress.

    `effort` is a share of the usual patience. If it `is_quick`, the nudges need not be the least.
    """
    if any(isinstance(goal, SolidRestGoal) for goal in problem.goals):
        return (yield from _direct_solids(problem, effort, is_quick))
    kept = yield from _keeping(problem)
    attempts = [(problem.flights, effort)]
    if _launch_may_do(problem):
        plain = [replace(flight, most_angle=0.0, most_bounce=0.0) for flight in problem.flights]
        attempts.insert(0, (plain, min(effort, _EFFORT_WITHOUT_NUDGES)))
    if kept != list(problem.flights):
        attempts.insert(0, (kept, min(effort, _EFFORT_TO_KEEP)))
    for flights, share in attempts:
        search = PinSearch(flights, problem.goals, share)
        if found := (yield from _shown(search.run(problem.plan, goes_back=flights is not kept), search)):
            least = LeastNudges(search.trials, found)
            is_unchanged = found.trial.plan == problem.plan
            yield from (1.0 for _ in (least.drop_unused() if is_quick or is_unchanged else least.run()))
            return least.best
    closest = search.closest()
    return Failure(problem.goals[search.depth], closest.closest, closest.start, search.wall or "")


def _direct_solids(problem: Problem, effort: float, is_quick: bool) -> Generator[float, None, Progress | Failure]:
    """Does what `direct` does where solids are to come to rest. The other goals are met first."""
    search, others = RestSearch(problem.flights, problem.goals, effort), _before_the_rests(problem)
    if not ((trial := problem.tried) and trial.plan == problem.plan):
        trial = yield from _shown(search.trials.run(problem.plan, ()), search)
    if not (yield from _shown(progress_of(trial, others, math.inf), search)).is_complete:
        found = yield from direct(problem._replace(goals=others), effort, is_quick)
        if isinstance(found, Failure):
            return found
        trial = found.trial
    if solved := (yield from _shown(search.run(trial), search)):
        return solved
    assert search.best
    goal, trial = search.best.missed[0], search.best.trial
    return Failure(goal, goal.distance(trial, LAUNCH), Progress(trial, problem.goals, ()), "")


def _before_the_rests(problem: Problem) -> list[Goal]:
    return [goal for goal in problem.goals if not isinstance(goal, SolidRestGoal)]


def _launch_may_do(problem: Problem) -> bool:
    """Whether several goals ask for no more than a launch can give, so that a search without nudges is worth a try."""
    (first, *others), flight = problem.goals, problem.flights[problem.goals[0].flight]
    asked = sum((0 if goal.is_region else 2) + (goal.time is not None) for goal in problem.goals)
    is_plain = flight.stored and flight.may_nudge and not problem.plan[first.flight].nudges
    return bool(
        is_plain
        and others
        and all(goal.flight == first.flight for goal in others)
        and asked <= 3 * (1 + flight.may_spin)
    )


def direct_otherwise(problem: Problem, present: Progress, seed: int) -> Generator[float, None, Progress | None]:
    """Returns a plan that meets all the goals by another route than the present one, or None."""

    def routes(progress: Progress) -> list[object]:
        marks = zip(progress.goals, progress.marks, strict=True)
        return [route_of(progress.trial.paths[goal.flight].impacts[: mark.leg]) for goal, mark in marks]

    def is_another(found: Progress) -> bool:
        launches = zip(found.trial.plan, present.trial.plan, strict=True)
        is_far = any(math.dist(a.launch, b.launch) > _OTHER_LAUNCH * length(b.launch) for a, b in launches)
        return is_far or routes(found) != routes(present)

    if len(_before_the_rests(problem)) < len(problem.goals):
        among_rests = RestSearch(problem.flights, problem.goals, seed=seed)
        return (yield from _shown(among_rests.run(present.trial, wants_another=True), among_rests))
    search = PinSearch(problem.flights, problem.goals, seed=seed)
    if found := (yield from _shown(search.run(problem.plan, is_another), search)):
        least = LeastNudges(search.trials, found)
        yield from (1.0 for _ in least.run())
        return least.best if is_another(least.best) else found
    return None


def _shown(work: Generator[None, None, _Result], search: PinSearch | RestSearch) -> Generator[float, None, _Result]:
    """Runs the work, and yields the search's progress at each of its pauses."""
    while True:
        try:
            next(work)
        except StopIteration as finished:
            result: _Result = finished.value
            return result
        yield search.progress()


def present_progress(problem: Problem) -> Generator[None, None, list[Progress]]:
    """Returns how far each flight that has goals gets through them, as it is now."""
    trial, found = (yield from Trials(problem.flights).run(problem.plan, ())), []
    for _, goals in groupby(problem.goals, lambda goal: goal.flight):
        found.append((yield from progress_of(trial, list(goals), math.inf)))
    return found


def _keeping(problem: Problem) -> Generator[float, None, list[Flight]]:
    """Returns the flights, with all fixed that leads up to a goal that is met now."""
    flights, work = list(problem.flights), present_progress(problem)
    for progress in (yield from _shown(work, PinSearch(flights, problem.goals))):
        if progress.marks:
            number = progress.goals[0].flight
            for driver in {number, *flights[number].strikers}:
                flights[driver] = replace(flights[driver], stored=None, may_spin=False)
            flights[number] = replace(flights[number], first_nudged=progress.marks[-1].leg)
    return flights


def remedy_for(problem: Problem, failure: Failure, unlocked: Sequence[Flight]) -> Generator[None, None, Remedy | None]:
    """Lifts one limit after another, and returns the first without which the goal is met.

    `unlocked` are the flights as they would be if their launches and spins might be changed.
    """
    goals = failure.reached.goals[: failure.reached.depth + 1]
    for limit, flights, last in _lifted(problem, failure.goal, unlocked):
        may_bend = limit is Limit.SPIN and flights[last.flight].entry.body.mode.lift
        search = PinSearch(flights, [*goals[:-1], last], _EFFORT_OF_A_BEND if may_bend else _EFFORT_OF_A_REMEDY)
        if found := (yield from search.run(failure.reached.trial.plan)):
            least = LeastNudges(search.trials, found)
            yield from least.run()
            nudges = [nudge for nudge in least.best.trial.plan[last.flight].nudges if nudge]
            angle = math.atan(max((length(nudge.tilt) for nudge in nudges), default=0.0))
            bounce = max((abs(nudge.bounce) for nudge in nudges), default=0.0)
            return Remedy(limit, angle, bounce, least.best.marks[-1].time)
    return None


def _lifted(problem: Problem, goal: Goal, unlocked: Sequence[Flight]) -> Iterator[tuple[Limit, list[Flight], Goal]]:
    """Yields each limit that is worth lifting, with the flights and the goal as they are without it."""
    flights, number = list(problem.flights), goal.flight
    own, drivers = flights[number], flights[number].strikers or (number,)

    def changed(numbers: Sequence[int], **values: Any) -> list[Flight]:
        return [replace(each, **values) if place in numbers else each for place, each in enumerate(flights)]

    if not any(flights[driver].stored for driver in drivers):
        yield Limit.LAUNCH, changed(drivers[:1], stored=unlocked[drivers[0]].stored), goal
    if not own.entry.body.mode.is_driven:
        angle, bounce = max(own.most_angle, _WIDE_ANGLE), max(own.most_bounce, _WIDE_BOUNCE)
        yield Limit.BOUNCE, changed([number], most_bounce=bounce), goal
        yield Limit.ANGLE, changed([number], most_angle=angle), goal
    if any(unlocked[driver].may_spin and not flights[driver].may_spin for driver in drivers):
        yield Limit.SPIN, changed([driver for driver in drivers if unlocked[driver].may_spin], may_spin=True), goal
    if goal.time is not None and not isinstance(goal, SeamGoal):
        yield Limit.TIME, flights, replace(goal, time=None, latest=math.inf)
    if not own.entry.body.mode.is_driven:
        yield Limit.NUDGES, changed([number], most_angle=angle, most_bounce=bounce), goal
