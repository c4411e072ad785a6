"""A trick shot: one launch that reaches a target after an exact number of impacts."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from ..core.arcs import Arc
from ..core.model import Impact, Trajectory
from ..core.vectors import ZERO, Vec, dot, length
from ..stepped.dynamic_body import Entry
from .flights import Controls, Flight, Plan
from .legs import Leg
from .points import Goal, Mark
from .trials import Reach, Trial

# The cosine of the steepest slope that is ground to land on. An impact on a steeper one is always counted.
_GROUND_COSINE = math.cos(math.radians(45.0))
# A share of the tolerance. An arrival is timed so far clear of the impacts round it, so that their number is not in
# doubt.
_LEG_MARGIN = 0.01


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
    #: Whether the body may be given another spin, to bend its flight.
    may_spin: bool = False

    @property
    def entry(self) -> Entry:
        """The entry of the body that is aimed."""
        return self.entries[self.number]

    def with_spin(self, spin: Vec) -> "Aim":
        """Returns the same problem for a body that is launched with this spin."""
        entries, body = list(self.entries), self.entry.body
        entries[self.number] = self.entry._replace(body=replace(body, mode=body.mode.with_spin(spin)))
        return replace(self, entries=entries)

    def goal(self, in_company: bool = True) -> "TrickGoal":
        """Returns it as a goal, among the flights that `flights` gives."""
        number = self.number if in_company else 0
        return TrickGoal(flight=number, entry=self.entry, target=self.target, time=self.time, aim=self)

    def flights(self, in_company: bool) -> tuple[list[Flight], Plan]:
        """Returns the body's flight, with those of the others or without, and their present controls."""
        speed = self.speed if self.time is None else None
        own = Flight(self.entry, self.stored, self.inherited, fixed_speed=speed, may_spin=self.may_spin)
        flights = [own if entry is self.entry else Flight(entry) for entry in self.entries] if in_company else [own]
        bodies = (flight.entry.body for flight in flights)
        return flights, tuple(Controls(ZERO, body.velocity, body.mode.spin, body.nudges) for body in bodies)


@dataclass(frozen=True, kw_only=True, eq=False)
class TrickGoal(Goal):
    """The goal of an `Aim`, which only one leg can meet."""

    aim: Aim

    def counted(self, impacts: list[Impact]) -> list[Impact]:
        """Returns the impacts that count towards the wanted number: all but landings on the ground. See `Aim.up`."""
        up, struck = self.aim.up, self.aim.struck
        return [each for each in impacts if dot(each.normal, up) < _GROUND_COSINE or each.surface in struck]

    def impacts_of(self, path: Trajectory) -> list[Impact]:
        return path.impacts if self.aim.up == ZERO else self.counted(path.impacts)

    def reach(self, impacts: float) -> Reach:
        return super().reach(self.aim.impacts + 1)._replace(counted=None if self.aim.up == ZERO else self.counted)

    def legs(self, trial: Trial, after: Mark, most: float = math.inf) -> Iterator[Leg]:
        return filter(None, [self.leg(trial, self.aim.impacts)])

    def tolerance(self, leg: Leg, time: float) -> float:
        """Returns the greatest miss that counts as an arrival."""
        return max(self.greatest_miss, self.rounding(leg.trajectory, time))

    def arrival(self, trial: Trial, after: Mark) -> Mark | None:
        aim, leg = self.aim, self.leg(trial, self.aim.impacts)
        if leg is None:
            return None
        if aim.struck:
            time, arrives = leg.end, leg.ended_by in aim.struck
        else:
            time = self._arrival_time(leg)
            is_due = sum(impact.time < time for impact in leg.struck) == aim.impacts and time >= leg.earliest
            arrives = is_due and length(leg.miss(time)) <= self.tolerance(leg, time)
        # An impact at the target is the arrival, and not one before it.
        arrives = arrives and leg.has_moved_on(time, max(self.same_place, 2.0 * self.tolerance(leg, time)))
        return Mark(time, leg.impacts, leg.impacts) if arrives else None

    def _arrival_time(self, leg: Leg) -> float:
        if self.time is not None:
            return self.time
        time = leg.nearest()
        brief = _LEG_MARGIN * self.tolerance(leg, time) / (length(leg.miss_rate(time)) or self.aim.speed)
        margin = min(brief, 0.5 * (leg.end - leg.start))
        return min(max(time, leg.start + margin), leg.end - margin)
