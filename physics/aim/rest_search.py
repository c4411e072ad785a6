"""The search for a plan in which free solids come to rest as they are to: in a place, or with a side up.

A tumble is chaotic, so no derivative says what to change. It tries seeded random changes that grow from slight to
large, and keeps each that does better.
"""

import math
from collections.abc import Generator, Iterator, Sequence
from random import Random
from typing import NamedTuple

from ..core.arcs import Arc
from ..core.model import Nudge, Trajectory
from ..core.vectors import ZERO, Vec, across, add, add_scaled, angle_between, length, multiply, scale
from ..goals.flights import Controls, Flight, Plan, replaced
from ..goals.legs import end_of
from ..goals.points import Goal
from ..goals.progress import Progress, progress_of
from ..goals.solid_rest import SolidRestGoal, rests_of
from ..goals.trials import Reach, Trial, Trials
from ..response.nudges import limited
from .launch_sampling import Launches, free_basis, launch_basis, random_vector, within
from .rehearsal import is_in_vain

# In arcs simulated, as for `PinSearch`: it gives up after so much work in which it has met no further goal.
_PATIENCE = 350_000
# A count: fewer tries than this are too few to give up after. In a chain reaction, each is much work.
_LEAST_TRIES = 36
# A factor: for the sake of those tries, it is at most so many times as patient.
_MOST_PATIENT = 3.0
# In seconds: how often a trial is looked at, to end it once the solids lie still.
_LOOK = 0.2
# A share of its pace: the first change of a launch.
_FIRST_CHANGE = 0.05
# A share of the limits: the first nudge. They grow by as much with each try.
_FIRST_NUDGE = 0.4
# A multiple of the limits: the largest nudge that is drawn. Cut down to the limits, most of these use them in full.
_LARGEST_NUDGE = 2.5
# A factor: changes of a launch are so much larger after a try in vain, up to the limits.
_GROWTH = 1.1
# The same after a try that has left the same sides up, which is a sign that it was too timid.
_GROWTH_WHEN_ALIKE = 1.6
# A factor: they grow no further. A launch that is hardly more than a fall has reached its limit by then.
_BOLDEST = 100.0
# A count: it gives up after so many such tries in a row, since nothing that it may change turns the solid over.
_MOST_ALIKE = 30
# In radians: sides that end this near to each other are the same.
_ALIKE = 0.5
# A multiple of the speed at which a solid would rise by its reach. A launch with so much can turn it over in the air.
_FLIP = 3.0
# A count of tries: for so many, a launch must do without nudges.
_TRIES_WITHOUT_NUDGES = 8
# The same without spin, where a launch can turn a solid only about one axis.
_TRIES_WITHOUT_SPIN = 2
# A count: one more impact in a row may be nudged after each so many tries.
_TRIES_FOR_AN_IMPACT = 2
# A count: no more than these in a row.
_MOST_IN_A_ROW = 8
# An exponent: the chance that a try keeps the launch falls with this power of the factor by which changes have grown.
_DOUBT = 0.5
# In its reaches: about the furthest that nudges shift the end of a solid.
_NUDGED_WAY = 4.0
# A share of the time that a solid moves: a change of its launch shifts its end about as far as it would go in that.
_LEVERAGE = 0.7
# Shares of the change that should take it to its place: the least and the most that are tried.
_STEERING = 0.5, 1.3


class Standing(NamedTuple):
    """A trial, and how far it is from its goals. Of two, the one with the lower `rank` is better."""

    trial: Trial
    missed: list[SolidRestGoal]
    #: The sum of the distances to their places, and of the solid's reach for each other fault.
    error: float

    @property
    def rank(self) -> tuple[int, float]:
        return len(self.missed), self.error


class RestSearch:
    """Starts from a plan that meets all the other goals, and keeps those met.

    `effort` is a share of the usual patience. Another `seed` tries other plans.
    """

    def __init__(self, flights: Sequence[Flight], goals: Sequence[Goal], effort: float = 1.0, seed: int = 0) -> None:
        self.trials, self._goals, self._effort, self._random = Trials(flights), goals, effort, Random(seed)
        self._own = [goal for goal in goals if isinstance(goal, SolidRestGoal)]
        self._others = [goal for goal in goals if not isinstance(goal, SolidRestGoal)]
        #: Once it has run: the nearest that it has come.
        self.best: Standing | None = None
        # For each flight with other goals: its first impact after those.
        self._first_free: dict[int, int] = {}
        self._last_gain, self._tries = 0.0, 0
        # The factor by which changes have grown.
        self._boldness = 1.0

    def progress(self) -> float:
        met = len(self._own) - len(self.best.missed) if self.best else 0
        return min((met + self._patience_used()) / len(self._own), 1.0)

    def _patience_used(self) -> float:
        work = (self.trials.work - self._last_gain) / _PATIENCE
        return min(max(min(work, self._tries / _LEAST_TRIES), work / _MOST_PATIENT) / self._effort, 1.0)

    def run(self, start: Trial, wants_another: bool = False) -> Generator[None, None, Progress | None]:
        """Returns a plan that meets all the goals, or None. If it `wants_another`, the one that it has will not do."""
        kept = yield from progress_of(start, self._others, math.inf)
        self._first_free = {goal.flight: mark.leg for goal, mark in zip(self._others, kept.marks, strict=True)}
        yield from start.extend([(goal.flight, Reach()) for goal in self._own])
        self.best = self._standing(start)
        if wants_another:
            self.best = Standing(start, self._own, math.inf)
        alike = 0
        for plan in self._plans():
            if (promising := (yield from self._rehearsed(plan))) == self.best.trial.plan:
                continue
            standing = yield from self._tried(promising)
            alike = alike + 1 if standing and self._is_alike(standing) else 0
            self._boldness = min(self._boldness * (_GROWTH_WHEN_ALIKE if alike else _GROWTH), _BOLDEST)
            if standing and standing.rank < self.best.rank:
                self._keep(standing)
                alike = 0
            if not self.best.missed or alike == _MOST_ALIKE:
                break
        found = None if self.best.missed else (yield from progress_of(self.best.trial, self._goals, math.inf))
        return found if found and found.is_complete else None

    def _rehearsed(self, plan: Plan) -> Generator[None, None, Plan]:
        """Returns the plan without the nudges that are forecast to leave a wrong side up."""
        assert self.best
        best = self.best.trial
        for goal in self.best.missed:
            path, number = best.paths[goal.flight], goal.flight
            is_tried = plan[number] != best.plan[number] and path.arcs and not goal.shows_its_side(path)
            if is_tried and (yield from is_in_vain(self.trials, goal, best, plan[number])):
                plan = replaced(plan, number, best.plan[number])
        return plan

    def _is_alike(self, standing: Standing) -> bool:
        """Whether the solids that show a wrong side in the best trial show the same one in this."""
        assert self.best
        paths = [(goal, self.best.trial.paths[goal.flight], standing.trial.paths[goal.flight]) for goal in self._own]
        angles = [
            angle_between(goal.top_of(old), goal.top_of(new))
            for goal, old, new in paths
            if old.arcs and new.arcs and not goal.shows_its_side(old)
        ]
        return bool(angles) and max(angles) < _ALIKE

    def _keep(self, standing: Standing) -> None:
        assert self.best
        if len(standing.missed) < len(self.best.missed):
            self._last_gain, self._tries, self._boldness = self.trials.work, 0, 1.0
        self.best = standing

    def _standing(self, trial: Trial) -> Standing:
        """Measures a trial. A solid whose path ends early counts as staying where it is then."""
        missed, error = [], 0.0
        for goal in self._own:
            if not (path := trial.paths[goal.flight]).arcs:
                return Standing(trial, self._own, math.inf)
            way, reach = length(goal.way_to_go(path)), goal.solid.shape.reach
            is_cut_short = end_of(path) < goal.due and rests_of(path)[-1]
            faults = (not goal.shows_its_side(path)) + (not (is_cut_short or goal.is_at_rest(path)))
            missed += [goal] if way or faults else []
            error += way + reach * faults
        return Standing(trial, missed, error)

    def _tried(self, plan: Plan) -> Generator[None, None, Standing | None]:
        """Returns how a plan does, if it meets the other goals. One that is no better than the best is cut short."""
        assert self.best
        trial = yield from self.trials.run(plan, ())
        if not (yield from progress_of(trial, self._others, math.inf)).is_complete:
            return None
        # A solid may lie still for a while before it is struck for the last time.
        time = max(_last_setting_off(self.best.trial.paths[goal.flight]) for goal in self._own)
        while (time := time + _LOOK) < max(goal.due for goal in self._own):
            yield from trial.extend([(goal.flight, Reach(time=time)) for goal in self._own])
            if all(rests_of(trial.paths[goal.flight])[-1:] == [True] for goal in self._own):
                if (standing := self._standing(trial)).rank >= self.best.rank:
                    return standing
                break
        yield from trial.extend([(goal.flight, Reach()) for goal in self._own])
        return self._standing(trial)

    def _plans(self) -> Iterator[Plan]:
        """Yields changes of the best plan, until its patience is used up or nothing can be changed."""
        assert self.best
        throws = [each for goal in self.best.missed for each in self._throws(goal)]
        while self.best.missed and self._patience_used() < 1.0:
            plan = self.best.trial.plan
            self._tries += 1
            # Slight changes get their chance first.
            if throws and self._tries > _TRIES_WITHOUT_NUDGES // 2:
                goal, number, launch = throws.pop(0)
                if goal in self.best.missed:
                    yield replaced(plan, number, self.trials.flights[number].launched(plan[number].until(0), launch))
                continue
            for goal in self.best.missed:
                plan = self._changed(plan, goal)
            if plan == self.best.trial.plan:
                return
            yield plan

    def _throws(self, goal: SolidRestGoal) -> Iterator[tuple[SolidRestGoal, int, Vec]]:
        """Yields the launches that head straight for a solid's place, or for the solid if it has yet to be struck."""
        assert self.best
        flights, plan, path = self.trials.flights, self.best.trial.plan, self.best.trial.paths[goal.flight]
        for number in self._drivers(goal) if path.arcs else ():
            is_own, entry = number == goal.flight, flights[number].entry
            if flights[number].stored and (goal.way_to_go(path) != ZERO if is_own else not path.impacts):
                place = goal.middle if is_own else goal.entry.body.position
                heading = Goal(flight=number, entry=entry, target=[Arc(place, ZERO)])
                launches = Launches(flights, heading, free_basis(entry.body.free), length(plan[number].launch), 0)
                yield from ((goal, number, launch) for launch in launches.direct())

    def _drivers(self, goal: SolidRestGoal) -> list[int]:
        """Returns the flights whose launches set a solid going, but for those that have to pass through a point."""
        exact = {other.flight for other in self._others if not other.is_region or other.time is not None}
        return [number for number in self.trials.flights[goal.flight].strikers or (goal.flight,) if number not in exact]

    def _changed(self, plan: Plan, goal: SolidRestGoal) -> Plan:
        """Returns the plan with a random change to what decides where one solid ends."""
        assert self.best
        flights, number, random = self.trials.flights, goal.flight, self._random
        drivers, path = self._drivers(goal), self.best.trial.paths[number]
        drivers = [n for n in drivers if flights[n].stored or flights[n].may_spin]
        drivers = drivers or ([number] if flights[number].may_spin else [])
        impacts = range(self._first_free.get(number, 0), len(path.impacts) if flights[number].may_nudge else 0)
        # A launch changes all that comes after, and so may upset the solids that are right already.
        is_wrong_side = not (path.arcs and goal.shows_its_side(path))
        lands_flat = (
            is_wrong_side and drivers == [number] and plan[number].spin == ZERO and not flights[number].may_spin
        )
        first_tries = _TRIES_WITHOUT_SPIN if lands_flat else _TRIES_WITHOUT_NUDGES
        is_early = self._tries <= first_tries and len(self.best.missed) == len(self._own)
        # Nudges are too slight to take it to a place that is far off.
        is_far = bool(path.arcs) and length(goal.way_to_go(path)) > _NUDGED_WAY * goal.solid.shape.reach
        # The longer they have been tried in vain, the likelier it is that the throw is too weak for a tumble.
        if impacts and not (drivers and (is_early or is_far or random.random() > self._boldness**-_DOUBT)):
            (first,) = random.choices(impacts, [path.impacts[each].speed ** 2 for each in impacts])
            return replaced(plan, number, self._nudged(plan[number], flights[number], first))
        if not drivers:
            return plan
        driver = random.choice(drivers)
        controls = self._relaunched(plan[driver], driver, goal, path)
        # Without spin it lands as flat as it left, and only a nudge sets it tumbling.
        if lands_flat and flights[number].may_nudge and not is_early:
            controls = self._nudged(controls, flights[number], impacts.start)
        return replaced(plan, driver, controls)

    def _relaunched(self, controls: Controls, number: int, goal: SolidRestGoal, path: Trajectory) -> Controls:
        """Returns a flight's controls with another launch or spin. The nudges that were made for the old one go."""
        flight, random, reach = self.trials.flights[number], self._random, goal.solid.shape.reach
        controls, pace = controls.until(self._first_free.get(number, 0)), flight.pace(controls)
        flipping = _FLIP * math.sqrt(2.0 * length(flight.gravity) * reach)
        size = min(self._share_to_change() * pace, max(pace, flipping))
        basis, change = free_basis(flight.entry.body.free), scale(random_vector(random), size)
        if number == goal.flight and controls.launch == ZERO:
            # One that is not thrown yet can be turned over only by a toss.
            change = add_scaled(scale(change, 0.5), goal.up, size)
        elif number == goal.flight and size > pace:
            # A higher throw tumbles more, and ends nearer to where it did than one that is faster along the floor.
            change = add_scaled(scale(change, 0.3), goal.up, size * random.random())
        if path.arcs and number == goal.flight and (way := goal.way_to_go(path)) != ZERO and random.random() < 0.8:
            steering = _steering(way, path, flight, goal.up)
            scatter = scale(random_vector(random), length(steering) * random.random() ** 2)
            change = add_scaled(scatter, steering, random.uniform(*_STEERING))
            basis, size = launch_basis(flight.entry, controls.launch), length(change)
        if flight.may_spin:
            spin = add_scaled(controls.spin, random_vector(random), size / reach)
            controls = flight.with_plausible_spin(controls.with_spin(spin))
        may_launch = flight.stored and number in self._drivers(goal)
        return flight.launched(controls, add(controls.launch, within(basis, change))) if may_launch else controls

    def _nudged(self, controls: Controls, flight: Flight, first: int) -> Controls:
        """Returns the controls with a random nudge of some impacts in a row from `first` on, and none after those."""
        random, size = self._random, min(_FIRST_NUDGE * self._tries, _LARGEST_NUDGE)
        count = random.randint(1, min(1 + self._tries // _TRIES_FOR_AN_IMPACT, _MOST_IN_A_ROW))
        # A solid often strikes several times in one bounce, and these nudges add up.
        tilt = scale(multiply(random_vector(random), flight.entry.body.free), size * math.tan(flight.most_angle))
        nudge = Nudge(tilt, size * flight.most_bounce * random.uniform(-1.0, 1.0))
        controls = controls.until(first)
        for impact in range(first, first + count):
            controls = controls.with_nudge(impact, limited(nudge, flight.most_angle, flight.most_bounce))
        return controls

    def _share_to_change(self) -> float:
        """Returns a share of a launch, which grows with the tries in vain. Now and then it is small again."""
        return float(_FIRST_CHANGE * self._boldness ** (1.0 if self._random.random() < 0.8 else self._random.random()))


def _last_setting_off(path: Trajectory) -> float:
    """Returns when a solid last began to move, or its launch if it never lay still before that."""
    rests = rests_of(path)
    starts = (arc.start for arc, now, before in zip(path.arcs, rests, [True, *rests], strict=False) if before > now)
    return max(starts, default=path.arcs[0].start if path.arcs else 0.0)


def _steering(way: Vec, path: Trajectory, flight: Flight, up: Vec) -> Vec:
    """Returns about the change of a launch that shifts the end of this path by `way`."""
    moving = sum(arc.duration for arc, rests in zip(path.arcs, rests_of(path), strict=True) if not rests)
    # One that hardly moves now will do so for about as long as it would take to fall that far.
    least = 2.0 * math.sqrt(length(way) / length(flight.gravity)) if flight.gravity != ZERO else _LOOK
    level = across(way, up)
    return scale(way if length(level) < 0.5 * length(way) else level, 1.0 / (_LEVERAGE * max(moving, least)))
