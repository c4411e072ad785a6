"""Tries plans out in the simulator, each only as far as it is looked at."""

import math
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import NamedTuple

from ..core.arcs import Arc
from ..core.model import Impact, Trajectory
from ..core.packed_arcs import unpacked
from ..event_loop.simulator import Simulation
from ..multibody.scheduler import Crowd
from ..queries.sphere import Hit
from ..stepped.dynamic_body import Entry
from ..stepped.traveller import Traveller
from .flights import Flight, Plan

# Work is counted in arcs that are swept against the whole scene. This is that of setting up a trial. Each body of a
# `Crowd` adds twice as much.
_BODY_COST = 1.0
# The work of an arc that needs no sweep, or one against a single triangle.
_UNSWEPT_COST = 0.35
# The work that a `Crowd` does between two of its pauses.
_PAUSE_COST = 16
# The work of a step of one solid. That of more bodies grows about with the root of their number.
_SOLID_STEP_COST = 20
# The work of setting up a trial with solids, for each of them.
_SOLID_COST = 60
# A share of its duration: the arc of a probe ends no further than this from that of the trial which it is like.
_PROBE_SHIFT = 0.01
# Rounds of the event loop between two chances to show progress or to cancel.
_ROUNDS_BETWEEN_YIELDS = 32


class Reach(NamedTuple):
    """How far a flight is needed: until it has had so many impacts, or until this time, whichever comes first."""

    impacts: float = math.inf
    time: float = math.inf
    #: Picks out the impacts that count, if not all do.
    counted: Callable[[list[Impact]], list[Impact]] | None = None

    def is_within(self, impacts: list[Impact], time: float) -> bool:
        """Whether a path with these impacts, which is settled up to this time, is long enough."""
        if time > self.time or len(impacts) < self.impacts:
            return time > self.time
        counted = self.counted(impacts) if self.counted else impacts
        return len(counted) >= self.impacts and counted[max(int(self.impacts) - 1, 0)].time <= time


#: By the flights' numbers. Each must be reached.
Reaches = Sequence[tuple[int, Reach]]


class Trials:
    """Makes the trials of some flights, and keeps count of their work."""

    def __init__(self, flights: Sequence[Flight]) -> None:
        self.flights = flights
        #: How many of them are solids.
        self.solids = sum(bool(flight.entry.body.solid) for flight in flights)
        #: The work so far in arcs, which is the same on every machine, and the number of trials.
        self.work, self.count = 0.0, 0

    def run(
        self, plan: Plan, reaches: Reaches, like: "Trial | None" = None, is_probe: bool = False
    ) -> Generator[None, None, "Trial"]:
        """Simulates the very paths that a bake of this plan would give. What it shares with `like` is not run again.

        A probe differs so slightly from `like` that it is taken to strike the same triangles, which is quicker.
        """
        self.count += 1
        entries = [flight.entry_for(controls) for flight, controls in zip(self.flights, plan, strict=True)]
        is_alone = len(entries) == 1 and not (entries[0].movers or self.solids)
        self.work += _BODY_COST if is_alone else _BODY_COST * (1 + 2 * len(entries)) + _SOLID_COST * self.solids
        trial = _LoneTrial(self, plan, entries[0], like, is_probe) if is_alone else _CrowdTrial(self, plan, entries)
        yield from trial.extend(reaches)
        yield
        return trial


class Trial:
    """A plan, and its trajectories as far as they have been simulated. Their times are those of the shared clock."""

    def __init__(self, plan: Plan, paths: Sequence[Trajectory]) -> None:
        self.plan, self.paths = plan, paths

    def extend(self, reaches: Reaches) -> Iterator[None]:
        """Simulates on, if need be, and yields wherever it can be paused. This class has finished paths."""
        return iter(())


class _LoneTrial(Trial):
    """One body among still surfaces. It resumes from the impact at which its nudges part from another trial's."""

    def __init__(self, trials: Trials, plan: Plan, entry: Entry, like: Trial | None, is_probe: bool) -> None:
        self._guide = like._simulation if is_probe and isinstance(like, _LoneTrial) else None
        self._trials, self._start = trials, entry.start
        if isinstance(like, _LoneTrial) and (impact := like._branching_point(plan)) is not None:
            self._simulation: Simulation = like._simulation.branch(impact, entry.body)
        else:
            self._simulation = Simulation(entry.world, entry.body, entry.end - entry.start, epoch=entry.start)
            self._simulation.departures = []
        self._counted_arcs = len(self._simulation.trajectory.arcs)
        self._planned: Arc | None = None
        super().__init__(plan, [self._simulation.trajectory])

    def _branching_point(self, plan: Plan) -> int | None:
        """Returns the last impact that `plan` nudges, and up to which it is the same as this trial's."""
        (own,), (other,) = self.plan, plan
        if (own.velocity, own.spin) != (other.velocity, other.spin):
            return None
        found = None
        for number, nudge in enumerate(other.nudges[: len(self._simulation.departures or ())]):
            found = number if nudge else found
            if nudge != own.nudge_at(number):
                break
        return found

    def extend(self, reaches: Reaches) -> Iterator[None]:
        simulation, rounds = self._simulation, 0
        trajectory = simulation.trajectory
        # It stops between a round's response and its sweep, so that the impact at the last arc's end is known.
        while not (simulation.has_ended or (trajectory.arcs and self._has_reached(reaches))):
            if self._planned:
                simulation.travel(self._planned, self._sweep(self._planned))
            self._planned = None if simulation.has_ended else simulation.plan()
            if (rounds := rounds + 1) % _ROUNDS_BETWEEN_YIELDS == 0:
                yield
        self._trials.work += _UNSWEPT_COST * (len(trajectory.arcs) - self._counted_arcs)
        self._counted_arcs, self.paths = len(trajectory.arcs), [trajectory.shifted(self._start)]

    def _sweep(self, arc: Arc) -> Hit | None:
        """Sweeps an arc. A probe's is swept against one triangle, if its guide flew to that in one arc."""
        sphere, trajectory = self._simulation.sphere, self._simulation.trajectory
        ahead = (self._guide.departures or [])[len(trajectory.impacts) :] if self._guide else []
        if self._guide and ahead and ahead[0].arcs == len(trajectory.arcs) + 1 and len(ahead[0].blow.planes) == 1:
            expected = self._guide.trajectory.arcs[len(trajectory.arcs)].duration
            hit = sphere.sweep_among(arc, [(0.0, arc.duration, ahead[0].triangle.index)])
            if hit and abs(hit.time - expected) <= _PROBE_SHIFT * expected:
                return hit
        self._trials.work += 1.0 - _UNSWEPT_COST
        return sphere.sweep(arc)

    def _has_reached(self, reaches: Reaches) -> bool:
        impacts, time = self._simulation.trajectory.impacts, self._simulation.settled + self._start
        return all(reach.is_within(impacts, time) for _, reach in reaches)


class _CrowdTrial(Trial):
    """Bodies that may meet each other, or something that moves."""

    def __init__(self, trials: Trials, plan: Plan, entries: Sequence[Entry]) -> None:
        travellers = [Traveller(place, entry) for place, entry in enumerate(entries)]
        self._trials, self._ends, self._time = trials, [entry.end for entry in entries], -math.inf
        self._bodies, self._crowd = travellers, Crowd(travellers)
        self._run = self._crowd.run()
        super().__init__(plan, [body.trajectory for body in travellers])

    def extend(self, reaches: Reaches) -> Iterator[None]:
        while not all(
            self._time > self._ends[number] or reach.is_within(self._bodies[number].trajectory.impacts, self._time)
            for number, reach in reaches
        ):
            self._time = next(self._run, math.inf)
            self._trials.work += self._cost_of_a_pause()
            yield
        self._crowd.flush()
        self.paths = [unpacked(body.trajectory, body.has_strides) for body in self._bodies]

    def _cost_of_a_pause(self) -> float:
        awake = [engine.members.is_awake.sum() for engine in self._crowd.solid_engines if engine.step]
        return _SOLID_STEP_COST * math.sqrt(max(*awake, 1)) if awake else _PAUSE_COST


def path_without(entries: Sequence[Entry], absent: int, number: int) -> Generator[None, None, list[Arc]]:
    """Simulates all the entries but `absent`, and returns the arcs of the entry `number`."""
    travellers = [Traveller(place, entry) for place, entry in enumerate([*entries[:absent], *entries[absent + 1 :]])]
    yield from (None for _ in Crowd(travellers).run())
    return travellers[number - (number > absent)].trajectory.arcs
