"""The search for a plan that meets one more goal, and keeps those before it."""

import math
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from random import Random

import numpy as np

from ..core.arcs import Arc, position_on
from ..core.model import Nudge
from ..core.tolerances import TINY
from ..core.vectors import ZERO, add_scaled, angle_between, length, multiply, scale, sub, unit
from ..goals.flights import Plan, replaced
from ..goals.legs import leg_at
from ..goals.points import LAUNCH, Goal
from ..goals.progress import Progress, progress_of
from ..goals.regions import RestGoal
from ..goals.seams import SeamGoal
from ..goals.trials import Reaches, Trial, Trials
from ..response.nudges import limited
from .goal_search import Candidate, GoalSearch, LaunchSampler
from .launch_sampling import Launches, free_basis, launch_basis, level_basis, random_vector
from .newton import Iterate, Newton, measured_like, step_of
from .unknowns import Freedom, unknowns_of

#: A count of impacts: in a plan that is being tried, a goal without a time is looked for among so many after the last.
MOST_BETWEEN = 27
# A count of goals: so many of the last are solved again together with the next. The earlier ones stay as they are.
_WINDOW = 4
# A count of legs after the last goal: so many are tried in the first round, and so many more in each later one.
_LEGS_A_ROUND = 3
# A count of legs: no round tries more, unless a goal's time is later still.
_MOST_LEGS = 30
# A multiple of the time until a goal is due: after another that has a time, it is looked for so long.
_TIMED_OVERTIME = 1.15
# A count: about so many impacts are expected on the way to a goal, for the range of speeds to try.
_USUAL_IMPACTS = 2
# A count of rounds: for so many, a launch must do without nudges.
_ROUNDS_WITHOUT_NUDGES = 2
# A count of rounds: a search among nudges ends after so many without a new route.
_MOST_STALE_ROUNDS = 2
# In radians. A solution within this angle of the present launch is taken to be the one that was meant.
_NEAR_ANGLE = math.radians(20.0)
# A share of the launch's pace: the widest scatter round it, in the first round for a region.
_SCATTER = 0.25
# A share of the limits: the size of random nudges in the first round. It doubles each round.
_FIRST_AMPLITUDE = 0.25
# A count: a rest in a trigger has one plan refined for so many samples. Each trial runs to the end, and is chaotic.
_SAMPLES_PER_OUTCOME = 64


class NextGoalSearch(GoalSearch):
    """Tries the launch for a flight's first goal, and the nudges since the last goal for any other.

    Where that is not enough, the last few goals are solved again together with the new one.
    """

    def __init__(self, trials: Trials, start: Progress, seed: int = 0) -> None:
        depth = start.depth
        super().__init__(trials, start.goals[depth], start.after(depth))
        self.start, self._random, self._flight = start, Random(seed), trials.flights[self.goal.flight]
        own = [number for number in range(depth) if start.goals[number].flight == self.goal.flight]
        self._others, self._window = [number for number in range(depth) if number not in own], own[-_WINDOW:]
        self._window_start = start.after(self._window[0]) if own else LAUNCH
        # Once a goal has been met on time, the flight cannot make up for lateness by more speed.
        if any(start.goals[number].time is not None for number in own):
            self.goal = replace(self.goal, overtime=_TIMED_OVERTIME)
        self._kept_of_others = start.approaches(self._others)
        drivers = [n for n in self._flight.strikers or (self.goal.flight,) if trials.flights[n].stored]
        self._drivers = drivers if self._window_start is LAUNCH else []
        self._samplers = [each for n in drivers if not own for each in self._samplers_of(n, seed)]
        self.is_scale_free = any(sampler.launches.is_scale_free for sampler in self._samplers)
        #: The least miss so far, of plans that meet the goals before.
        self.closest = self.goal.distance(start.trial, self.after)

    def _samplers_of(self, number: int, seed: int) -> Iterator[LaunchSampler]:
        """Yields a sampler along what the body lies on, if anything, and one for all directions."""
        flights, plan, goal = self.trials.flights, self.start.trial.plan, self.goal
        entry = flights[number].entry
        if number != goal.flight:
            # A full hit at this place sends the struck ball towards its goal.
            place = goal.entry.body.position
            way = sub(position_on(goal.target, goal.time or goal.entry.start), place)
            touching = add_scaled(place, unit(way), -entry.body.radius - goal.entry.body.radius)
            goal = Goal(flight=number, entry=entry, target=[Arc(touching, ZERO)])
        free, level = free_basis(entry.body.free), level_basis(entry)
        for basis in [level, free] if 0 < len(level) < len(free) else [free]:
            launches = Launches(flights, goal, basis, length(plan[number].launch), _USUAL_IMPACTS, seed)
            yield LaunchSampler(self.trials, plan, number, launches)

    def legs_tried(self) -> int:
        path, due = self.start.trial.paths[self.goal.flight], self.goal.time
        before_due = 0 if due is None or self._samplers else leg_at(path, due) - self.after.next_leg
        return max(min(_LEGS_A_ROUND * (self.rounds or _LEGS_A_ROUND), _MOST_LEGS), before_due + _LEGS_A_ROUND)

    def reaches(self) -> Reaches:
        kept = [(approach.goal.flight, approach.goal.reach_of(approach)) for approach in self._kept_of_others]
        return [*kept, (self.goal.flight, self.goal.reach(self.after.next_leg + self.legs_tried()))]

    def refinements(self, size: int) -> int:
        is_outcome = isinstance(self.goal, RestGoal) and self.goal.triggers
        return math.ceil(size / _SAMPLES_PER_OUTCOME) if is_outcome else super().refinements(size)

    @property
    def is_spent(self) -> bool:
        """Whether more rounds would only try the same again. Nudges within their limits may lead to few routes."""
        is_narrow = not (self._samplers or self.goal.is_region)
        return self.is_exhausted or (is_narrow and self.stale_rounds >= _MOST_STALE_ROUNDS)

    def prepare(self) -> Iterator[None]:
        """Fills `best` with the legs of the plan that it starts from."""
        yield from self.start.trial.extend(self.reaches())
        self.best = self.candidates(self.start.trial)

    def first_tries(self) -> Iterator[Trial | None]:
        """Refines the plan that it starts from, and then the launches that head straight for the goal."""
        far = []
        # After a solid's tumble the other legs seldom lead anywhere, and each try is dear.
        is_solid = self._flight.entry.body.solid and self._samplers
        for candidate in self.best[: 1 if is_solid else self.refinements(_SAMPLES_PER_OUTCOME)]:
            found = yield from self.refine(candidate)
            far += [found] if found and not self._is_near_the_start(found) else []
            yield None if found in far else found
        for sampler in self._samplers:
            if sampler.number == self.goal.flight and not isinstance(self.goal, RestGoal | SeamGoal):
                yield from self.through_the_air(sampler)
            for launch in sampler.launches.direct():
                trial = yield from self.trials.run(sampler.plan_for(launch), self.reaches())
                yield from self.look_at(trial)
                for candidate in self.candidates(trial)[:1]:
                    yield (yield from self.refine(candidate))
        yield from far

    def _is_near_the_start(self, trial: Trial) -> bool:
        pairs = ((trial.plan[each.number].launch, self.start.trial.plan[each.number].launch) for each in self._samplers)
        return all(angle_between(unit(new), unit(old)) <= _NEAR_ANGLE for new, old in pairs)

    def samples(self, size: int) -> Iterator[tuple[Plan, Trial | None]]:
        launched = 0
        if self._samplers:
            sampler = self._samplers[(self.rounds - 1) % len(self._samplers)]
            launched = size // 2 if self._may_nudge() and self._flight.may_nudge else size
            yield from self._scattered(sampler) if self.rounds == 1 and self.goal.is_region else ()
            yield from sampler.plans(launched, self.best)
        for _ in range(size - launched if self.best else 0):
            candidate = self.best[int(self._random.random() ** 2 * len(self.best))]
            if plan := self._mutated(candidate):
                yield plan, candidate.trial

    def _scattered(self, sampler: LaunchSampler) -> Iterator[tuple[Plan, None]]:
        """Yields launches ever further from the present one."""
        controls = self.start.trial.plan[sampler.number]
        widest = _SCATTER * self.trials.flights[sampler.number].pace(controls)
        for number in range(_MOST_LEGS):
            yield (
                sampler.plan_for(
                    add_scaled(controls.launch, random_vector(self._random), widest * number / _MOST_LEGS)
                ),
                None,
            )

    def _may_nudge(self) -> bool:
        """Whether nudges are tried by now."""
        return not self._samplers or bool(self._others) or self.rounds > _ROUNDS_WITHOUT_NUDGES

    def _open_impacts(self, since: int, leg: int) -> range:
        return range(max(since, self._flight.first_nudged), leg) if self._flight.may_nudge else range(0)

    def _mutated(self, candidate: Candidate) -> Plan | None:
        """Returns the candidate's plan with a random nudge or two, and none after those. Or with a random spin."""
        flight, number, random = self._flight, self.goal.flight, self._random
        plan, impacts = candidate.trial.plan, candidate.trial.paths[number].impacts
        amplitude = min(_FIRST_AMPLITUDE * 2.0 ** (self.rounds - 1), 1.0)
        allowed = self._open_impacts(self.after.leg, min(candidate.prospect.leg + 1, len(impacts)))
        if flight.may_spin and self.after is LAUNCH and (not allowed or random.random() < 0.5):
            rolling = amplitude * flight.pace(plan[number]) / flight.entry.body.radius
            spin = add_scaled(plan[number].spin, random_vector(random), rolling)
            return replaced(plan, number, flight.with_plausible_spin(plan[number].with_spin(spin)))
        if not allowed:
            return None
        (first,) = random.choices(allowed, [abs(impacts[each].speed) + TINY for each in allowed])
        controls = plan[number].until(first)
        for impact in range(first, first + random.choice((1, 1, 2, 3))):
            tilt = scale(
                multiply(random_vector(random), flight.entry.body.free), amplitude * math.tan(flight.most_angle)
            )
            nudge = Nudge(tilt, amplitude * flight.most_bounce * random.uniform(-1.0, 1.0))
            controls = controls.with_nudge(impact, limited(nudge, flight.most_angle, flight.most_bounce))
        return replaced(plan, number, controls)

    def look_at(self, trial: Trial) -> Iterator[Trial | None]:
        if self.goal.is_region and self.goal.arrival(trial, self.after):
            yield (yield from self._checked(trial))

    def _checked(self, trial: Trial) -> Generator[None, None, Trial | None]:
        """Returns the trial if it meets the goal and all before it. Otherwise it updates `closest`."""
        depth = self.start.depth
        progress = yield from progress_of(trial, self.start.goals[: depth + 1], MOST_BETWEEN)
        if progress.depth == depth:
            self.closest = min(self.closest, self.goal.distance(trial, progress.after(depth)))
        return trial if progress.is_complete else None

    def refine(self, candidate: Candidate) -> Generator[None, None, Trial | None]:
        trial, (leg, time, _, _, spot) = candidate.trial, candidate.prospect
        if plan := self._samplers and self._samplers[0].on_time(candidate, self.goal):
            trial = yield from self.trials.run(plan, self.reaches())
        for freedom, kept in self._attempts(trial, leg):
            own = self.goal.approach(trial, leg, time, spot)
            guess = own and measured_like(trial, [*self.start.approaches(kept), own])
            if guess and freedom.size():
                refined = yield from Newton(self.trials, freedom).refined(guess)
                if found := (yield from self._checked(refined.trial)):
                    return found
        return None

    def variations(self, count: int) -> Iterator[Trial | None]:
        """Yields other plans that meet the last few goals by the same route, and so may arrive at other velocities."""
        start, random = self.start, self._random
        freedom = self._of_the_window(start.trial, self.after.leg)
        unknowns = list(unknowns_of(self.trials.flights, start.trial, freedom))
        here = Iterate(start.trial, start.approaches([*self._others, *self._window]))
        fixed = sum(len(each.residual) - bool(each.rate) - each.is_on_event for each in here.approaches)
        if not self._window or len(unknowns) <= fixed:
            return
        newton = Newton(self.trials, freedom)
        slopes = yield from newton.slopes(here)
        for _ in range(count):
            wanted = np.array(
                [random.uniform(-1.0, 1.0) * (1.0 if each.is_nudge else _SCATTER) - each.value for each in unknowns]
            )
            if moved := (yield from newton.moved(here, unknowns, step_of(here, slopes, wanted))):
                yield (yield from newton.refined(moved)).trial

    def _of_the_window(self, trial: Trial, leg: int) -> Freedom:
        """Returns all that may be changed on the way through the last few goals, up to this leg."""
        flights, number = self.trials.flights, self.goal.flight
        launches = {n: launch_basis(flights[n].entry, trial.plan[n].launch) for n in self._drivers}
        spins = [n for n in self._flight.strikers or (number,) if flights[n].may_spin and self._window_start is LAUNCH]
        return Freedom(launches, spins, {number: self._open_impacts(self._window_start.leg, leg)})

    def _attempts(self, trial: Trial, leg: int) -> Iterator[tuple[Freedom, Sequence[int]]]:
        """Yields what may be changed, from little to much, each with the numbers of the goals that it could upset."""
        launches, spins, impacts = wider = self._of_the_window(trial, leg if self._may_nudge() else 0)
        tried = Freedom(launches, () if launches else spins, {})
        if self.after is not LAUNCH or not tried.size():
            tried = Freedom({}, (), {self.goal.flight: self._open_impacts(self.after.leg, leg)})
        yield tried, self._others
        if wider.size() > tried.size():
            yield wider, [*self._others, *self._window]
        if self._others and self._window_start is LAUNCH:
            whole = whole_freedom(self.trials, self.start)
            yield (
                Freedom({**whole.launches, **launches}, sorted({*whole.spins, *spins}), {**whole.impacts, **impacts}),
                [*self._others, *self._window],
            )


def whole_freedom(trials: Trials, progress: Progress) -> Freedom:
    """Returns all that may be changed on the way to the goals that are met."""
    flights, plan = trials.flights, progress.trial.plan
    legs = {goal.flight: mark.leg for goal, mark in zip(progress.goals, progress.marks, strict=False)}
    drivers = sorted({driver for number in legs for driver in flights[number].strikers or (number,)})
    return Freedom(
        {n: launch_basis(flights[n].entry, plan[n].launch) for n in drivers if flights[n].stored},
        [number for number in drivers if flights[number].may_spin],
        {n: range(flights[n].first_nudged, leg) for n, leg in legs.items() if flights[n].may_nudge},
    )
