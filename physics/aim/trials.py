"""A shot to be aimed, and trying out one launch of it in the simulator."""

import math
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..core.arcs import Arc
from ..core.model import Impact, Outcome, Trajectory
from ..core.tolerances import ARRIVAL, ARRIVAL_SHARE, PROMISED_DEPTH
from ..core.vectors import ZERO, Vec, add, dot, length
from ..event_loop.simulator import Simulation
from ..multibody.scheduler import Crowd
from ..stepped.dynamic_body import Entry
from ..stepped.traveller import Traveller
from .legs import Leg

# In arcs: the work of setting up a trial, besides its arcs. Each body of a `Crowd` adds twice this.
_BODY_COST = 2
# In arcs: the work that a `Crowd` does between two of its pauses.
_PAUSE_COST = 16
# A multiple of the time until a shot is due: it is simulated so long, since a late one may only need more speed.
_OVERTIME = 2.0
# A share of the distance by which a shot is early or late: so much of it counts as a miss. It is under 1, since another
# speed mends that more easily.
_LATENESS_WEIGHT = 0.3
# The cosine of the steepest slope that is ground to land on. An impact on a steeper one is always counted.
_GROUND_COSINE = math.cos(math.radians(45.0))


@dataclass(frozen=True)
class Aim:
    """An aiming problem: which body is to reach which target, after how many impacts, and when or at what speed.

    All times are on one clock. A launch is the velocity that the body is given, without what it inherits.
    """

    entries: Sequence[Entry]  # the body, and all others that may meet each other
    number: int  # the body's place among them
    target: Sequence[Arc]
    impacts: int
    time: float | None  # without one, the speed is fixed
    speed: float
    inherited: Vec
    #: The velocity that the body would really get, once this launch has been stored.
    stored: Callable[[Vec], Vec]
    #: Names of surfaces and bodies. With any, it heads for the target, and has arrived when it strikes one of these.
    struck: frozenset[str] = frozenset()
    #: With this unit vector, a landing on ground that faces along it is not counted among the impacts.
    up: Vec = ZERO

    def counted(self, impacts: list[Impact]) -> list[Impact]:
        """Returns the impacts that count towards the wanted number: all but landings on the ground. See `up`."""
        if self.up == ZERO:
            return impacts
        return [each for each in impacts if dot(each.normal, self.up) < _GROUND_COSINE or each.surface in self.struck]

    @property
    def entry(self) -> Entry:
        """The entry of the body that is aimed."""
        return self.entries[self.number]

    @property
    def greatest_miss(self) -> float:
        """The greatest miss that counts as an arrival, apart from rounding."""
        return min(ARRIVAL, ARRIVAL_SHARE * self.entry.body.radius)

    @property
    def same_place(self) -> float:
        """The distance within which an impact cannot be told from the arrival, and so is not one before it."""
        return max(2.0 * self.greatest_miss, PROMISED_DEPTH * self.entry.body.radius)


def path_without(entries: Sequence[Entry], absent: int, number: int) -> Generator[None, None, list[Arc]]:
    """Simulates all the entries but `absent`, and returns the arcs of the entry `number`."""
    travellers = [Traveller(place, entry) for place, entry in enumerate([*entries[:absent], *entries[absent + 1 :]])]
    yield from (None for _ in Crowd(travellers).run())
    return travellers[number - (number > absent)].trajectory.arcs


class Trial(NamedTuple):
    """One simulated launch, and how near it comes to the target."""

    launch: Vec
    leg: Leg
    time: float  # at which it is nearest to the target
    miss: float  # its distance from the target then
    error: float  # the miss, plus a share of the distance that it goes between then and the wanted time


class Trials:
    """Simulates launches for one aim, and keeps count of the work and of the closest miss.

    Its generators yield wherever they can be paused. With `in_company`, the other bodies are simulated too.
    """

    def __init__(self, aim: Aim) -> None:
        self.aim = aim
        #: The work so far in arcs, which is the same on every machine, and the number of trials.
        self.work = self.count = 0
        #: The least miss so far, of shots with the wanted number of impacts and of those with fewer.
        self.closest = self.closest_otherwise = math.inf

    def attempt(self, launch: Vec, in_company: bool) -> Generator[None, None, Trial | None]:
        """Simulates a launch and measures its closest approach. Returns None if it has too few impacts."""
        aim = self.aim
        if (leg := (yield from self.leg(add(launch, aim.inherited), in_company))) is None:
            return None
        time = leg.nearest()
        miss = length(leg.miss(time))
        if leg.impacts < aim.impacts:
            self.closest_otherwise = min(self.closest_otherwise, miss)
            return None
        if in_company or len(aim.entries) == 1:
            self._note_miss(leg, miss)
        lateness = 0.0 if aim.time is None else abs(time - aim.time) * length(leg.miss_rate(time))
        return Trial(launch, leg, time, miss, miss + _LATENESS_WEIGHT * lateness)

    def _note_miss(self, leg: Leg, miss: float) -> None:
        """Updates the closest misses.

        A shot that is due outside its leg counts as one with another number of impacts.
        """
        time = self.aim.time
        if time is None:
            self.closest = min(self.closest, miss)
        elif max(leg.start, leg.earliest) <= time <= leg.end:
            self.closest = min(self.closest, length(leg.miss(time)))
        else:
            self.closest_otherwise = min(self.closest_otherwise, miss)

    def leg(self, velocity: Vec, in_company: bool) -> Generator[None, None, Leg | None]:
        """Simulates the very path that a bake would give, as far as it matters, and returns the leg to measure.

        `velocity` includes what the body inherits. Returns None if the path has no arcs.
        """
        aim, entry = self.aim, self.aim.entry
        last = min(aim.impacts + 1, entry.body.max_impacts or aim.impacts + 1)
        last = last if aim.up == ZERO else entry.body.max_impacts
        entry = entry._replace(body=replace(entry.body, velocity=velocity, max_impacts=last))
        until = math.inf if aim.time is None else entry.start + _OVERTIME * (aim.time - entry.start)
        if in_company and len(aim.entries) > 1:
            entries = [*aim.entries[: aim.number], entry, *aim.entries[aim.number + 1 :]]
            trajectory = yield from self._in_a_crowd(entries, aim.number, until)
        elif entry.movers:
            trajectory = yield from self._in_a_crowd([entry], 0, until)
        else:
            simulation = Simulation(entry.world, entry.body, entry.end - entry.start)
            for _ in simulation.run(until - entry.start):
                if self._is_past_its_leg(simulation.trajectory):
                    break
                yield
            trajectory = simulation.trajectory.shifted(entry.start)
        self.work += _BODY_COST + len(trajectory.arcs)
        self.count += 1
        yield
        if not trajectory.arcs:
            return None
        return Leg(trajectory, aim.counted(trajectory.impacts), aim.impacts, aim.target, aim.same_place)

    def _is_past_its_leg(self, trajectory: Trajectory) -> bool:
        """Whether it has had more counted impacts than wanted. Max Impacts cannot tell, where landings do not count."""
        return self.aim.up != ZERO and len(self.aim.counted(trajectory.impacts)) > self.aim.impacts

    def _in_a_crowd(self, entries: Sequence[Entry], number: int, until: float) -> Generator[None, None, Trajectory]:
        """Simulates the entries together until `until`, or until body `number` ends its leg. Returns its trajectory."""
        travellers = [Traveller(place, entry) for place, entry in enumerate(entries)]
        trajectory = travellers[number].trajectory
        self.work += 2 * _BODY_COST * len(entries)
        for time in Crowd(travellers).run():
            self.work += _PAUSE_COST
            if time > until or (trajectory.outcome is Outcome.STOPPED and time > trajectory.outcome_time):
                break
            if self._is_past_its_leg(trajectory):
                break
            yield
        return trajectory
