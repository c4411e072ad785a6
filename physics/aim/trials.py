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

# What a trial costs besides its arcs, for each body and for each pause of a crowd, in arcs.
_BODY_COST, _PAUSE_COST = 2, 16
# A shot that is due at a time is followed this many times as long, since a late one may only need more speed.
_OVERTIME = 2.0
# Being early or late counts for this share of a miss, since another speed mends it more easily.
_LATENESS = 0.3
# The cosine of the steepest slope that is ground to land on.
_GROUND = math.cos(math.radians(45.0))


@dataclass(frozen=True)
class Aim:
    """All times are on one clock. A launch is the velocity that the body is given, without what it inherits."""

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
        if self.up == ZERO:
            return impacts
        return [each for each in impacts if dot(each.normal, self.up) < _GROUND or each.surface in self.struck]

    @property
    def entry(self) -> Entry:
        return self.entries[self.number]

    @property
    def greatest_miss(self) -> float:
        """Of an arrival, apart from rounding."""
        return min(ARRIVAL, ARRIVAL_SHARE * self.entry.body.radius)

    @property
    def same_place(self) -> float:
        """An impact this near to the arrival cannot be told from it, and is not one of the impacts before it."""
        return max(2.0 * self.greatest_miss, PROMISED_DEPTH * self.entry.body.radius)


def path_without(entries: Sequence[Entry], absent: int, number: int) -> Generator[None, None, list[Arc]]:
    """The path of one of the entries, if another were not there."""
    travellers = [Traveller(place, entry) for place, entry in enumerate([*entries[:absent], *entries[absent + 1 :]])]
    yield from (None for _ in Crowd(travellers).run())
    return travellers[number - (number > absent)].trajectory.arcs


class Trial(NamedTuple):
    launch: Vec
    leg: Leg
    time: float  # at which it is nearest to the target
    miss: float  # then
    error: float  # with a share of the way that it goes between then and the wanted time


class Trials:
    def __init__(self, aim: Aim) -> None:
        self.aim = aim
        #: A measure of the time spent that is the same on every machine.
        self.work = self.count = 0
        #: The least miss so far, of shots with the wanted number of impacts and of those with fewer.
        self.closest = self.closest_otherwise = math.inf

    def attempt(self, launch: Vec, in_company: bool) -> Generator[None, None, Trial | None]:
        """None if it has too few impacts."""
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
        return Trial(launch, leg, time, miss, miss + _LATENESS * lateness)

    def _note_miss(self, leg: Leg, miss: float) -> None:
        time = self.aim.time
        if time is None:
            self.closest = min(self.closest, miss)
        elif max(leg.start, leg.earliest) <= time <= leg.end:
            self.closest = min(self.closest, length(leg.miss(time)))
        else:
            self.closest_otherwise = min(self.closest_otherwise, miss)

    def leg(self, velocity: Vec, in_company: bool) -> Generator[None, None, Leg | None]:
        """The very path that a bake would give, as far as it matters. None if the body does not get away."""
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
        """Where landings are not counted, Max Impacts cannot stop it there."""
        return self.aim.up != ZERO and len(self.aim.counted(trajectory.impacts)) > self.aim.impacts

    def _in_a_crowd(self, entries: Sequence[Entry], number: int, until: float) -> Generator[None, None, Trajectory]:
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
