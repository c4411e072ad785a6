"""The ball's way from one plate to the next, as the simulator gives it.

A bounce magnifies any error. So each leg goes on from the very state in which the last one left the simulator, and
then agrees with a bake to the last bit.
"""

import math
from collections.abc import Generator, Iterator
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..core.arcs import Arc, parts_between
from ..core.arrays import Floats
from ..core.model import Body, Impact, Outcome
from ..core.vectors import Vec, add_scaled, length
from ..event_loop.simulator import Simulation
from ..geometry.world import World
from ..kinematic.collider import boxes_meet
from ..modes.state import State
from ..queries.depenetration import NoRoomError
from .plates import Plate
from .problem import TrackProblem

#: In radii: how far a leg's polyline may be from its arcs.
CHORD_ERROR = 0.1
# In seconds: how far from its note a plate may be struck. Only float32 rounding moves it at all.
_ON_TIME = 2e-4
# A leg that has not ended after so many rounds of the simulator is no clean hop or roll.
_MOST_ROUNDS = 20_000
# The outcomes of a simulation whose path can be used.
_SOUND = {Outcome.FINISHED, Outcome.CAUGHT, Outcome.STOPPED}


class PlannedFlight(NamedTuple):
    """An arc through the air as it was planned, with the simulator's state at its start."""

    state: State
    arc: Arc


class Incoming(NamedTuple):
    """The ball on a note's time."""

    position: Vec
    velocity: Vec
    spin: Vec  # times the radius


@dataclass(frozen=True, eq=False)
class TrackLeg:
    """The path from one time to another."""

    arcs: list[Arc]
    impacts: list[Impact]
    #: The last arcs, if it ends in the air: those since it last touched anything.
    flights: list[PlannedFlight]
    end: float
    radius: float

    @cached_property
    def arrival(self) -> Incoming:
        state, arc = self.flights[-1]
        time = self.end - arc.start
        spin = add_scaled(state.spin, state.stride.spin_rate, time * self.radius) if state.stride else state.spin
        return Incoming(arc.position_at(time), arc.velocity_at(time), spin)

    def is_too_fast(self, problem: TrackProblem) -> bool:
        """Whether it passes the top speed, or falls so far that only the air keeps it from that."""
        speed = max(max(length(arc.velocity), length(arc.velocity_at(arc.duration))) for arc in self.arcs)
        fall = (self.polyline[-1] - self.flights[0].arc.position) @ problem.gravity if self.flights else 0.0
        return bool(max(speed * speed, 2.0 * fall) > problem.top_speed**2)

    @cached_property
    def polyline(self) -> Floats:
        points = [self.arcs[0].position]
        for arc in self.arcs:
            count = 1 + int(arc.duration * math.sqrt(length(arc.acceleration) / (8.0 * CHORD_ERROR * self.radius)))
            points += [arc.position_at(arc.duration * (step + 1) / count) for step in range(count)]
        return np.array(points)


def first_leg(problem: TrackProblem, body: Body, world: World, end: float) -> Generator[None, None, TrackLeg | None]:
    """Simulates from the launch up to this time, and yields now and then. Returns None if the body has no room."""
    try:
        simulation = Simulation(world, body, problem.duration, epoch=problem.epoch)
    except NoRoomError:
        return None
    flights: list[PlannedFlight] = []
    yield from _rounds(simulation, flights, end)
    return _leg(simulation, flights, 0.0, end, body.radius)


def next_leg(problem: TrackProblem, last: TrackLeg, plate: Plate, end: float) -> TrackLeg | None:
    """Simulates the impact on a plate where the last leg ends, and what follows up to this time.

    Returns None unless the plate is struck just once, and on time.
    """
    body, flights = problem.body, list[PlannedFlight]()
    box = tuple(plate.box.grown(2.0 * body.radius).bounds().ravel().tolist())
    state, arc = next((each for each in last.flights if boxes_meet(each.arc.box(0.0), box)), last.flights[-1])
    try:
        simulation = Simulation(World([plate.surface]), body, problem.duration, epoch=problem.epoch)
    except NoRoomError:
        return None
    simulation.resume(copy(state), may_overlap=False)
    simulation.travel(arc, simulation.sphere.sweep(arc))
    impacts = simulation.trajectory.impacts
    for count, _ in enumerate(_rounds(simulation, flights, end)):
        if count > _MOST_ROUNDS or len(impacts) > 1:
            return None
    if len(impacts) != 1 or abs(impacts[0].time - last.end) > _ON_TIME:
        return None
    return _leg(simulation, flights, impacts[0].time, end, body.radius)


def _rounds(simulation: Simulation, flights: list[PlannedFlight], end: float) -> Iterator[None]:
    """Runs a simulation until it has passed this time, and yields after each round. It keeps `flights` up to date."""
    state = simulation.state
    while not simulation.has_ended and (state.time <= end or simulation.settled <= end):
        arc = simulation.plan()
        if arc is None or arc.start <= end:
            if arc is None or state.contacts:
                flights.clear()
            if arc and not state.supports:
                flights.append(PlannedFlight(copy(state), arc))
        if arc:
            simulation.travel(arc, simulation.sphere.sweep(arc))
        yield


def _leg(
    simulation: Simulation, flights: list[PlannedFlight], start: float, end: float, radius: float
) -> TrackLeg | None:
    trajectory = simulation.trajectory
    if trajectory.outcome not in _SOUND:
        return None
    impacts = [impact for impact in trajectory.impacts if impact.time <= end]
    return TrackLeg(list(parts_between(trajectory.arcs, start, end)), impacts, flights, end, radius)
