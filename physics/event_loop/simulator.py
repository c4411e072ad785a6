"""The event engine's loop: gather contacts, respond, plan an arc, sweep it to the next contact, and record it."""

import math
from collections.abc import Callable, Generator
from contextlib import suppress
from copy import copy
from dataclasses import replace
from typing import Any, NamedTuple

from ..core.arcs import Arc
from ..core.model import Body, Impact, ModeSettings, Outcome, Reflect, Roll, Slide, Stride, Trajectory
from ..core.tolerances import CRUSH_SKINS, GLANCE, LEAST_LEVERAGE, SHALLOW_SKINS, TOUCH_PRECISION, skin_for
from ..core.triangle import FACE, Triangle
from ..core.vectors import ZERO, Vec, add_scaled, length, magnitude, multiply, scale
from ..geometry.world import World
from ..kinematic.initial_overlap import freed_start
from ..modes.constrained_arc import continues, correct_overlap
from ..modes.reflect import Reflecting
from ..modes.route import RouteWalk
from ..modes.route_walk import RouteWalking
from ..modes.slide import Sliding
from ..modes.state import Mode, State, hardest
from ..modes.walk import Walking
from ..queries.contacts import Contact, without_seams
from ..queries.depenetration import NoRoomError
from ..queries.sphere import Hit, Sphere
from ..response.materials import mixed_with_surface
from ..response.nudges import Blow, Motion, nudged
from ..response.precedence import give_precedence
from ..rolling.roll import Rolling
from .exposed import ArcPulls
from .runaway import crawls, runs_away

#: The impacts of one body. The limit bounds the size of its keys and events.
MOST_IMPACTS = 200_000
#: The rounds of the loop, or the short steps, of one body. The limit bounds a bake's time.
MOST_STEPS = 1_000_000
#: In units a second. Bumpers that face each other multiply the speed without end, and may not raise it past this.
MOST_SPEED = 1e6
# Rounds in a row that go nowhere before a body counts as stuck. A tight corner can take dozens.
_MOST_STALLS = 200
# Rounds between two chances to show progress or to cancel.
_STEPS_BETWEEN_YIELDS = 32
# A body that has been interrupted plans this many times as far as it is asked. Any more may be thrown away.
_AHEAD = 3.0
# In seconds: it plans at least this far, or its arcs would be needlessly many.
_LEAST_PLAN = 0.01


def simulate(world: World, body: Body, duration: float) -> Trajectory:
    """Returns the body's path for `duration` seconds. Raises `NoRoomError` if it has no room to start."""
    simulation = Simulation(world, body, duration)
    for _ in simulation.run():
        pass
    return simulation.trajectory


def _sliding(sphere: Sphere, settings: Slide, desired: Vec, drift: Vec) -> Mode:
    walks = multiply(settings.gravity, sphere.free) != ZERO
    return Walking(sphere, settings, desired, drift) if walks else Sliding(sphere, settings, desired)


#: For each kind of settings, what makes its mode from the sphere, the settings, the launch and a walker's drift.
_MODES: dict[type, Callable[[Sphere, Any, Vec, Vec], Mode]] = {
    Reflect: lambda sphere, settings, _desired, _drift: Reflecting(sphere, settings),
    Roll: lambda sphere, settings, _desired, _drift: Rolling(sphere, settings),
    Slide: _sliding,
    RouteWalk: lambda sphere, settings, _desired, _drift: RouteWalking(sphere, settings),
}


def _mode_of(body: Body, settings: ModeSettings, sphere: Sphere, drift: Vec) -> Mode:
    if type(settings) not in _MODES:
        raise ValueError("A Follow body needs a path: see `follow`")
    return _MODES[type(settings)](sphere, settings, multiply(body.velocity, body.free), drift)


class Departure(NamedTuple):
    """Where an impact has left a body, before any nudge."""

    position: Vec
    time: float
    arcs: int  # how many lead up to it
    blow: Blow
    triangle: Triangle


class Simulation:
    """One body among still surfaces. A `Crowd` runs these ahead, and interrupts them where something else moves."""

    def __init__(self, world: World, body: Body, duration: float, start: float = 0.0, epoch: float = 0.0) -> None:
        """Runs from the time `start`. For an exposed body, `epoch` is the environment's time at the time 0."""
        skin = skin_for(body.radius, magnitude(body.position), world.magnitude)
        self.trajectory = Trajectory()
        self.sphere = Sphere(world, body.radius, skin, body.free)
        self._body, self._start, self._end = body, start, start + duration
        self._steps = 0
        #: Set this to a list, and it gets an item for each impact. `branch` needs those.
        self.departures: list[Departure] | None = None
        # Once it has been interrupted, it plans little further than it is asked to.
        self._was_interrupted, self._plan_time = False, math.inf
        self._pulls = body.exposure and ArcPulls(body.exposure, body.radius, body.free, epoch)
        # The pull that the mode has as its gravity, and for how long from the last arc's start that may stand.
        self._pull, self._pull_lasts = body.mode.gravity, math.inf
        # A ball that gravity could set creeping is not stalled while time passes.
        self._creep_pull = length(body.mode.gravity) if body.mode.has_spin else 0.0
        spin = scale(body.mode.spin, body.radius)
        position = body.position if body.segment == ZERO else freed_start(world, (), body, start)
        self.trajectory.pushed_out = math.dist(position, body.position) + self._begin(
            State(position, multiply(body.velocity, body.free), start, spin=spin), is_first=True
        )

    def _begin(self, state: State, may_overlap: bool = True, is_first: bool = False) -> float:
        """Starts from this state. Returns how far the body had to be pushed out."""
        self._state = state
        if is_first or self._mode.has_memory:
            self._mode: Mode = _mode_of(self._body, self._body.mode, self.sphere, state.drift)
            self._pull = self._body.mode.gravity
        if self._pulls:
            self._take_pull(self._pulls.now(state))
        # Triangles that stopped the body here although they had passed for seams.
        self._blockers: list[Triangle] = []
        self._stalls = 0
        self._ran_to_its_end = False  # the last arc hit nothing
        self._was_supported = self._was_nudged = self.has_ended = False
        penetration = self.sphere.penetration(state.position, state.velocity) if may_overlap else None
        if penetration:
            state.position = add_scaled(state.position, penetration.direction, penetration.depth)
        return penetration.depth if penetration else 0.0

    def _take_pull(self, pull: Vec) -> None:
        """Makes this the mode's gravity."""
        if pull != self._pull:
            settings: Any = self._body.mode
            settings, self._pull = replace(settings, gravity=pull), pull
            if not self._mode.take_gravity(settings):
                self._mode = _mode_of(self._body, settings, self.sphere, self._state.drift)

    @property
    def state(self) -> State:
        """Its live state. A copy that is taken after `plan` lets another simulation `resume` and `travel` that arc."""
        return self._state

    @property
    def position(self) -> Vec:
        return self._state.position

    @property
    def velocity(self) -> Vec:
        return self._state.velocity

    @property
    def share(self) -> float:
        """The share of its time that has been simulated."""
        return (self._state.time - self._start) / (self._end - self._start)

    @property
    def settled(self) -> float:
        """The time up to which the trajectory will not be rolled back."""
        return self._mode.settled(self._state)

    def branch(self, impact: int, body: Body) -> "Simulation":
        """Returns a simulation of a body that has a nudge at this impact, and was the same as this one until then.

        It goes on just as one that had been run from the start.
        """
        assert self.departures is not None
        other, own, departure = copy(self), self.trajectory, self.departures[impact]
        arcs, strides = own.arcs[: departure.arcs], own.strides[: departure.arcs]
        other.trajectory = Trajectory(own.pushed_out, arcs, own.impacts[: impact + 1], strides=strides)
        other._body, other._state, other.departures = body, copy(self._state), self.departures[: impact + 1]
        other._leave_nudged(departure)
        return other

    def _leave_nudged(self, departure: Departure) -> None:
        """Begins afresh from the last impact, with its nudge. Nothing else is carried over, so `branch` is exact."""
        body = self._body
        nudge = body.nudge_at(len(self.trajectory.impacts) - 1)
        assert nudge
        velocity, spin = nudged(departure.blow, nudge, body.mode, body.free)
        self._state.restore(State(departure.position, velocity, departure.time, just_struck=True, spin=spin))
        self._begin(self._state, may_overlap=False)

    def move_start(self, position: Vec) -> None:
        """Puts the body elsewhere, before it has been run. It is pushed out of any surface that it is in there."""
        self._state.position = position
        with suppress(NoRoomError):
            self._begin(self._state)

    def resume(self, state: State, may_overlap: bool) -> None:
        """Goes on from another state, at the time where the trajectory now ends."""
        self._was_interrupted, self.trajectory.outcome = True, Outcome.FINISHED
        try:
            self._begin(state, may_overlap)
        except NoRoomError:
            self.end(Outcome.STUCK, state.position, state.time)

    def run(self, until: float = math.inf) -> Generator[float, None, None]:
        """Fills `trajectory`, at least as far as `until`, yielding the time reached now and then."""
        state = self._state
        if self._was_interrupted and until > state.time:
            self._plan_time = max(_AHEAD * (until - state.time), _LEAST_PLAN)
        while not self.has_ended and (state.time <= until or self._mode.settled(state) <= until):
            if arc := self.plan():
                self.travel(arc, self.sphere.sweep(arc))
            if self._steps % _STEPS_BETWEEN_YIELDS == 0 and not self.has_ended:
                yield state.time

    def fly(self, time: float, most: float) -> None:
        """Fills `trajectory` to just past this time, with an arc that may last until `most`."""
        state = self._state
        if self._was_interrupted:
            self._plan_time = max(_AHEAD * (most - time), _LEAST_PLAN)
        while not self.has_ended and (state.time <= time or self._mode.settled(state) <= time):
            if arc := self.plan():
                self.travel(arc, self.sphere.sweep(arc))

    def plan(self) -> Arc | None:
        """Begins a round, and returns its arc if it has one. That must be swept, and then go to `travel`."""
        self._steps += 1
        planned = self._plan()
        if isinstance(planned, Arc):
            return planned
        self._finish_step(planned)
        return None

    def travel(self, arc: Arc, hit: Hit | None) -> None:
        """Ends a round: moves the body along the arc, as far as its hit."""
        is_last = hit is None and arc.duration == self._end - self._state.time
        self._advance(arc, hit)
        self._finish_step(Outcome.FINISHED if not self._rolled_back() and is_last else None)

    def _finish_step(self, outcome: Outcome | None) -> None:
        arcs = self.trajectory.arcs
        is_hopeless = self._pulls and crawls(arcs, self._end, MOST_STEPS)
        if outcome is None and (self._steps >= MOST_STEPS or len(arcs) > MOST_STEPS or is_hopeless):
            outcome = Outcome.TOO_MANY_STEPS
        if outcome is not None:
            self.end(outcome, self._state.position, self._state.time)

    def end(self, outcome: Outcome, position: Vec, time: float) -> None:
        """Ends the simulation. The body stands at this position for the rest of its time."""
        trajectory = self.trajectory
        trajectory.outcome, trajectory.outcome_time, self.has_ended = outcome, time, True
        if outcome is not Outcome.FINISHED or not trajectory.arcs:
            trajectory.arcs.append(Arc(position, ZERO, ZERO, self._end - time, time))
            if self._body.mode.has_spin:
                trajectory.strides.append(Stride(ZERO))

    def _plan(self) -> Arc | Outcome | None:
        """Returns the arc to sweep, or the outcome if it ends here, or None if this round has needed no sweep."""
        state = self._state
        if not self._gather_contacts() or self._stalls > _MOST_STALLS:
            return self._wait(Outcome.STUCK)
        if ending := self._respond():
            return ending
        if self._was_nudged or self._rolled_back():
            self._was_nudged = False
            return None
        remaining = self._end - state.time
        if remaining <= 0.0:
            return Outcome.FINISHED
        longest, pulls = min(remaining, self._plan_time), self._pulls
        if pulls:
            pull, expected = pulls.expected(state, longest)
            self._take_pull(pull)
            longest = expected.duration
        arc = self._mode.plan(state, longest)
        if state.supports and self._stopping(state.supports):
            return Outcome.CAUGHT
        if arc is None:
            return self._rest(pulls.rests_until(expected)) if pulls else self._wait(Outcome.AT_REST)
        if pulls:
            checked = pulls.checked(arc, expected)
            self._pull_lasts = checked.duration if checked.duration < arc.duration else longest
            arc = checked
        if not (state.supports and self._took_fast_path()):
            return arc
        return Outcome.FINISHED if state.time >= self._end else None

    def _wait(self, outcome: Outcome) -> Outcome | None:
        """Lets a body stand still until its mode tries again. One that never does ends with this outcome."""
        until = self._mode.waits_until(self._state)
        return outcome if until == math.inf else self._rest(until)

    def _rest(self, until: float) -> Outcome | None:
        """Lets the body stand still up to this time, when its pull or its route may move it again."""
        state, arcs, strides = self._state, self.trajectory.arcs, self.trajectory.strides
        duration = until - state.time
        if arcs and arcs[-1][:3] == (state.position, ZERO, ZERO) and (not strides or strides[-1] == Stride(ZERO)):
            state.time = arcs.pop().start
            del strides[len(arcs) :]
        if until >= self._end:
            return Outcome.AT_REST
        arcs.append(Arc(state.position, ZERO, ZERO, until - state.time, state.time))
        if self._body.mode.has_spin:
            strides.append(Stride(ZERO))
        state.arc = Arc(state.position, ZERO, ZERO, duration, until - duration)
        state.time, state.just_struck, self._stalls, self._ran_to_its_end = until, False, 0, False
        return None

    def _took_fast_path(self) -> bool:
        until = min(self._end, self._state.time + min(self._plan_time, self._pull_lasts))
        arcs, strides = self._mode.fast_path(self._state, until, self._end)
        if arcs:
            self.trajectory.arcs += arcs
            self.trajectory.strides += strides
            self._blockers, self._stalls, self._ran_to_its_end = [], 0, False
        return bool(arcs)

    def _rolled_back(self) -> bool:
        if not self._mode.roll_back(self._state):
            return False
        arcs = self.trajectory.arcs
        while arcs and arcs[-1].start >= self._state.time:
            arcs.pop()
        del self.trajectory.strides[len(arcs) :]
        self._blockers, self._ran_to_its_end = [], False
        return True

    def _stopping(self, contacts: list[Contact]) -> list[Contact]:
        world = self.sphere.world
        may_stop = world.has_stops and self._body.mode.may_stop
        return [c for c in contacts if world.material_of(c.acting).stops] if may_stop else []

    def _gather_contacts(self) -> bool:
        """Finds the contacts, and corrects a slight overlap.

        Returns False if the body is wedged in too deep to go on.
        """
        state, sphere = self._state, self.sphere
        depth = self._update_contacts()
        if depth > SHALLOW_SKINS * sphere.skin:
            state.position = correct_overlap(sphere, state.position, state.contacts)
            depth = self._update_contacts()
        return depth <= CRUSH_SKINS * sphere.skin

    def _update_contacts(self) -> float:
        """Fills the state's touches and contacts. Returns how deep the body is in the deepest triangle."""
        state, sphere = self._state, self.sphere
        state.touches = touches = sphere.touches(state.position)
        if not (touches or self._blockers):
            state.contacts = []
            return 0.0
        only = touches[0] if len(touches) == 1 and not self._blockers else None
        if only and only.free_scale >= LEAST_LEVERAGE and (only.feature == FACE or not state.supports):
            state.contacts = [only]
            return sphere.radius - only.distance
        contacts = [c for c in without_seams(touches, sphere.radius, sphere.skin) if c.free_scale >= LEAST_LEVERAGE]
        if self._ran_to_its_end and state.supports:
            # An edge that the body only brushes, as in a door of its own width, is for the sweep to judge.
            contacts = [c for c in contacts if c.feature == FACE or continues(c, state.supports, sphere)]
        # Short arcs could each sink a little into a seam or a brushed edge, and none of them be stopped.
        sunk = [touch.triangle for touch in touches if touch.distance < sphere.radius - sphere.skin]
        for triangle in self._blockers + sunk:
            if all(contact.triangle.index != triangle.index for contact in contacts):
                contact = sphere.contact_with(triangle, state.position)
                if contact.free_scale:
                    contacts.append(contact)
        state.contacts = contacts
        # Among surfaces of one grip, it matters which acts only at an impact.
        velocity, glance = state.velocity, GLANCE * length(state.velocity)
        if sphere.world.has_several_grips or any(c.closing_speed(velocity) > glance * c.free_scale for c in contacts):
            give_precedence(sphere.world, contacts, touches, sphere.radius, sphere.skin)
        return sphere.radius - min([touch.distance for touch in touches], default=sphere.radius)

    def _respond(self) -> Outcome | None:
        """Lets the mode answer the contacts, and notes any impact. Returns the outcome, if the body ends here."""
        state = self._state
        arriving, spin = state.velocity, state.spin
        struck = self._mode.respond(state)
        if caught := self._stopping(state.contacts):
            caught = [contact for contact in caught if contact.closing_speed(arriving) > GLANCE * length(arriving)]
            struck = hardest(caught, arriving) if caught else struck
        if struck is None or state.just_struck:
            return Outcome.CAUGHT if caught else None
        contact, speed = struck
        state.just_struck = True
        impact = Impact(state.time, contact.point, contact.normal, speed, self.sphere.world.name_of(contact.acting))
        ending = self.note_impact(impact, length(arriving) + length(spin), length(state.velocity))
        if (self._body.nudges or self.departures is not None) and not (ending or caught):
            self._depart(contact, Motion(arriving, spin))
        return Outcome.CAUGHT if caught and ending is not Outcome.TOO_MANY_IMPACTS else ending

    def _depart(self, struck: Contact, arriving: Motion) -> None:
        """Notes how the last impact has left the body, and applies its nudge if it has one."""
        state, mode, material = self._state, self._body.mode, self.sphere.world.material_of(struck.acting)
        leaving, planes = Motion(state.velocity, state.spin), [c.velocity_plane() for c in state.contacts]
        mixed = mixed_with_surface(mode, material)
        blow = Blow(arriving, leaving, struck.normal, ZERO, mixed, material.kick, mode.loses_whole_speed, planes)
        departure = Departure(state.position, state.time, len(self.trajectory.arcs), blow, struck.triangle)
        if self.departures is not None:
            self.departures.append(departure)
        if self._body.nudge_at(len(self.trajectory.impacts) - 1):
            self._leave_nudged(departure)
            self._was_nudged = True

    def note_impact(self, impact: Impact, arriving: float, leaving: float) -> Outcome | None:
        """Records an impact, given the speeds before and after it. Returns the outcome, if the body ends here."""
        impacts, stops_in_time = self.trajectory.impacts, 0 < self._body.max_impacts <= MOST_IMPACTS
        if len(impacts) == MOST_IMPACTS or (not stops_in_time and runs_away(impacts, self._end, MOST_IMPACTS)):
            return Outcome.TOO_MANY_IMPACTS
        impacts.append(impact)
        if leaving > max(MOST_SPEED, (1.0 + GLANCE) * arriving):
            return Outcome.TOO_FAST
        return Outcome.STOPPED if len(impacts) == self._body.max_impacts else None

    def _advance(self, arc: Arc, hit: Hit | None) -> None:
        """Records the arc up to the hit, and moves the state there."""
        state, skin = self._state, self.sphere.skin
        flies_on = self._was_interrupted and self._ran_to_its_end and self._is_same_flight(arc)
        self._ran_to_its_end = hit is None
        time = arc.duration if hit is None else hit.time
        pace = length(arc.velocity) + 0.5 * length(arc.acceleration) * time
        # A ball that spins in place, or that creeps while time passes, is getting somewhere.
        progress = max(pace, length(state.spin), self._creep_pull * time) * time
        is_stalled = progress < skin and (hit or state.supports or state.contacts) and time != self._pull_lasts
        self._stalls = self._stalls + 1 if is_stalled else 0
        if hit is not None and pace * time <= TOUCH_PRECISION * skin:
            blocker = hit.contact.triangle
            if all(triangle.index != blocker.index for triangle in self._blockers):
                self._blockers.append(blocker)
                return
            # Answering it changed nothing: the arc only curves into it later, so go that far.
            time = hit.sunk_time
        else:
            self._blockers = []
        if time > 0.0:
            state.arc = arc = arc.cut(time)
            self._record(arc, flies_on)
            state.time += time
            state.position, state.velocity = arc.position_at(time), arc.velocity_at(time)
            if state.supports:
                state.supports = [support.seen_from(state.position) for support in state.supports]
                self._mode.arrive(state, arc)
            elif state.stride and state.stride.spin_rate != ZERO:
                state.spin = add_scaled(state.spin, state.stride.spin_rate, time * self.sphere.radius)
            state.just_struck = False

    def _is_same_flight(self, arc: Arc) -> bool:
        """Whether the last arc ended only because the body planned no further."""
        last = self._state.arc
        if last is None or self._state.contacts or last.acceleration != arc.acceleration:
            return False
        if self._body.mode.spin_fade:
            return False
        return last.velocity_at(last.duration) == arc.velocity and not self._was_supported

    def _record(self, arc: Arc, flies_on: bool) -> None:
        arcs, state = self.trajectory.arcs, self._state
        self._was_supported = bool(state.supports)
        if flies_on:
            arcs[-1] = arcs[-1].cut(arc.start + arc.duration - arcs[-1].start)
            return
        arcs.append(arc)
        if state.stride is not None:
            self.trajectory.strides.append(state.stride)
