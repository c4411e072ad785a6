"""A body among things that move, which goes back and forth between the two engines."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ..core.arcs import Arc, number_at
from ..core.model import Impact, Outcome, Reflect, Roll, Slide, Stride, note_times, within_locks
from ..core.packed_arcs import position_in
from ..core.segments import distance_between
from ..core.tolerances import NEAR, STEP_BEND
from ..core.vectors import ZERO, Vec, add, add_scaled, at_most, scale, sub
from ..event_loop.glide_run import GlideRun, is_alike_in
from ..event_loop.simulator import Simulation
from ..geometry.world import World
from ..kinematic.glide import Glide, glide_velocity, glide_with
from ..kinematic.initial_overlap import freed_start
from ..kinematic.moving_ball import MovingBall
from ..kinematic.moving_triangle import Snapshot
from ..modes.ground import is_same_way
from ..modes.route import RouteWalk
from ..modes.state import State
from ..queries.contacts import Contact
from ..queries.depenetration import NoRoomError
from ..response.pull import pull_in_step
from .contact_set import ContactSet
from .dynamic_body import DynamicBody, Entry
from .passive_modes import SteppedReflect, SteppedRoll
from .route_controller import RouteController
from .sleep import SleepTimer
from .slide_controller import SlideController
from .stepped_mode import SteppedMode
from .sticking import record_carried
from .walk_controller import WalkController

_NO_WORLD = World()
_MAY_GO_ON = {Outcome.FINISHED, Outcome.AT_REST}
_MAY_BE_PUSHED = {Outcome.STOPPED, Outcome.CAUGHT, Outcome.STUCK}
# A glide is left this many longest steps before its end, so that the change of motion falls among steps.
_STEPS_BEFORE_A_CHANGE = 2.0


def _sliding(contacts: ContactSet, settings: Slide) -> SteppedMode:
    return (WalkController if contacts.body.weight else SlideController)(contacts, settings)


#: For each kind of settings, what makes its mode from the body's contacts and those settings.
_MODES: dict[type, Callable[[ContactSet, Any], SteppedMode]] = {
    Reflect: lambda contacts, _settings: SteppedReflect(contacts),
    Roll: lambda contacts, _settings: SteppedRoll(contacts),
    Slide: _sliding,
    RouteWalk: RouteController,
}


class Traveller(DynamicBody):
    """A dynamic body with its trajectory. By itself it runs as a `Simulation`, and in an island it is stepped.

    The solvers write its `DynamicBody` state, the narrow phase its `contacts`, and its mode the `controller`.
    The scheduler keeps a record of its own for it.
    """

    def __init__(self, number: int, entry: Entry) -> None:
        """Frees the body from what it starts in. Raises `NoRoomError` if it has no room.

        A solid is never run by itself. It only keeps its records here, and its own engine finds it room.
        """
        self.entry, self.solid = entry, entry.body.solid
        if self.solid:
            entry = entry._replace(world=_NO_WORLD, movers=())
        self._body = body = replace(
            entry.body, position=freed_start(entry.world, entry.movers, entry.body, entry.start)
        )
        self.simulation = Simulation(entry.world, body, entry.end - entry.start, entry.start)
        super().__init__(number, entry._replace(body=body), self.simulation.sphere.skin)
        self.trajectory = self.simulation.trajectory
        self.trajectory.pushed_out += math.dist(body.position, entry.body.position)
        self.contacts = ContactSet(self, entry.movers)
        self.controller = _MODES[type(body.mode)](self.contacts, body.mode)
        # The gravity that a Slide body's controller was made for.
        self._walks_under = self.gravity
        self.sleep = SleepTimer(body.radius, body.position, entry.start)
        #: While it runs in the frame of colliders that glide, this stands in for `simulation`.
        self.glide_run: GlideRun | None = None
        #: Whether it has stuck to something that moves.
        self.is_carried = False
        #: Whether its trajectory has strides.
        self.has_strides = body.mode.has_spin
        self._as_mover: MovingBall | None = None

    def position_at(self, time: float) -> Vec:
        return position_in(self.trajectory, time)

    def distance_from(self, place: Vec, segment: Vec, time: float) -> float:
        """Returns how far its centre, or its segment, is at this time from that of a body at this place."""
        return distance_between(place, segment, self.position_at(time), self.segment)

    def is_there(self, time: float) -> bool:
        """Whether other bodies can meet it at this time."""
        return self.start <= time <= self.end

    def is_fixed(self, time: float) -> bool:
        """Whether it has ended in a way that no other body can change."""
        return self.trajectory.outcome not in _MAY_GO_ON and self.trajectory.outcome_time <= time

    def may_be_pushed(self, time: float) -> bool:
        """Whether it is fixed, but would give way to a mover."""
        return self.is_fixed(time) and self.trajectory.outcome in _MAY_BE_PUSHED and not self.is_carried

    def as_mover(self, segment: Vec) -> MovingBall:
        """Returns a fixed body as a kinematic collider for the others that have this segment."""
        if self._as_mover is None:
            since = self.trajectory.outcome_time
            arcs = [arc for arc in self.trajectory.arcs if arc.start >= since]
            self._as_mover = MovingBall(self.name, arcs, self.radius, self.segment)
        return self._as_mover.met_by(segment)

    def move_start(self, place: Vec) -> None:
        """Pushes it out of other bodies to this place, before it has been run."""
        distance = math.dist(self.simulation.position, place)
        self.trajectory.pushed_out += distance
        self.trajectory.eased += distance
        self.simulation.move_start(place)

    def take_up_ground(self) -> None:
        """Adds to a driven body's launch the velocity of the moving ground that it starts on, if its mode does so."""
        if not (self.mode.is_driven and self.contacts.movers):
            return
        position = self.simulation.position
        self.contacts.update(position, self.start)
        if (carrier := self.controller.start_on([c for c in self.contacts.surfaces if c.is_closed])) != ZERO:
            state = State(position, add(self.desired_velocity, carrier), self.start, drift=self.controller.drift)
            self.simulation.resume(state, may_overlap=False)

    def halt_alone(self, time: float) -> None:
        """Drops the event engine's path after this time, and takes up the position and the motion that it has then."""
        arc, spin = self._cut(time)
        self.motion[:] = *arc.velocity, *scale(spin, self.radius)
        self.resistance, self.was_stepped, self.glide_run = ZERO, False, None
        self.contacts.clear()
        self.sleep.restart(arc.position, time)
        if self.exposure:
            self.feel_pull(time)

    def feel_pull(self, time: float, duration: float = 0.0) -> None:
        """Gives an exposed body its mean pull for a step from this time, as its gravity."""
        assert self.exposure
        self.take_gravity(pull_in_step(self.exposure, self.position, self.velocity, time, duration))
        if self.mode.is_driven and not is_same_way(self.gravity, self._walks_under):
            mode: Any = self.mode
            self.controller = _MODES[type(mode)](self.contacts, replace(mode, gravity=self.unlocked_gravity))
            self._walks_under = self.gravity

    def halt_in_step(self, time: float) -> None:
        """Cuts its last step short at this time."""
        last, stepped = self.trajectory.arcs[-1], self.trajectory.stepped
        self._cut(time)
        share = (time - last.start) / last.duration
        self.motion[:] = (a + (b - a) * share for a, b in zip(self.earlier_motion, self.motion, strict=True))
        stepped[-1] = stepped[-1][0], time

    def wake(self, time: float) -> None:
        """Ends its sleep at this time."""
        self._cut(time)

    def _cut(self, time: float) -> tuple[Arc, Vec]:
        arc, spin = self.trajectory.cut(time)
        self.trajectory.outcome, self.position = Outcome.FINISHED, arc.position
        return arc, spin

    def glide_at(self, time: float) -> Glide | None:
        """Returns the colliders in whose frame the event engine can take it on, if all that is near it glides."""
        contacts = self.contacts
        mover = contacts.surfaces[0].mover if contacts.surfaces else None
        if mover is None or (velocity := glide_velocity(mover, time)) is None or not is_alike_in(self._body, velocity):
            return None
        reach = (1.0 + NEAR) * self.radius + self.controller.feels_for
        if self.world.clearance(self.position, reach) < reach or self.controller.drift_in_frame(velocity) is None:
            return None
        glide = glide_with(mover, contacts.movers, time, self.radius)
        is_alone = not any(
            other.touches(self.position, time, reach) for other in contacts.movers if other not in glide.movers
        )
        return glide if is_alone and self._leaves(glide) > time + self.longest_step else None

    def _leaves(self, glide: Glide) -> float:
        return self.end if glide.end >= self.end else glide.end - _STEPS_BEFORE_A_CHANGE * self.longest_step

    def go_alone(self, time: float) -> None:
        """Hands it to the event engine, with the motion that it has now. One that only gave way stops again."""
        if self.has_stopped:
            self.stop(self.has_stopped, time)
            return
        impacts = self.trajectory.impacts
        struck = bool(impacts) and impacts[-1].time == time
        if glide := self.glide_at(time):
            # A walker must be going with its ground already, or it would hop off it in that frame.
            self.controller.steer([c for c in self.contacts.surfaces if c.is_closed], time)
        state = State(self.position, self.velocity, time, just_struck=struck, spin=self.spin)
        if glide:
            state.drift = self.controller.drift_in_frame(glide.velocity) or ZERO
            with suppress(NoRoomError):
                self.glide_run = GlideRun(self.simulation, self._body, glide, state, self._leaves(glide))
                return
        state.drift = self.controller.drift
        is_sunk = any(touch.distance < self.radius - self.skin for touch in self.contacts.touches)
        self.simulation.resume(state, may_overlap=is_sunk or self.was_stepped)

    def run_ahead(self, until: float) -> float:
        """Lets the event engine fill its path up to this time. Returns how far that holds, which may be less."""
        if self.glide_run:
            return self.glide_run.run(until)
        for _ in self.simulation.run(until):
            pass
        return until

    def next_flight(self, time: float, until: float) -> Arc | None:
        """Returns its arc from this time on, up to `until` at most, if it is in free flight. It runs no further."""
        simulation, arcs = self.simulation, self.trajectory.arcs
        simulation.fly(time, until)
        arc = arcs[-1] if arcs[-1].start <= time else arcs[number_at(arcs, time)]
        end = min(arc.start + arc.duration, until, math.inf if simulation.has_ended else simulation.settled)
        if end <= time or arc.acceleration != self.gravity:
            return None
        return arc if arc.start == time and end == arc.start + arc.duration else arc.between(time, end)

    def step_to(
        self, target: Vec, start: float, end: float, normals: tuple[Vec, ...] = (), lean: float | None = None
    ) -> None:
        """Records a step, from `earlier_motion` to `motion`. With `normals`, its keys may float above facets."""
        trajectory, radius, duration, here = self.trajectory, self.radius, end - start, self.position
        (vx, vy, vz, sx, sy, sz), (ux, uy, uz, tx, ty, tz), rate = self.earlier_motion, self.motion, 1.0 / duration
        bend = at_most(((ux - vx) * rate, (uy - vy) * rate, (uz - vz) * rate), 8.0 * STEP_BEND * radius * rate * rate)
        velocity = add_scaled(scale(sub(target, here), rate), bend, -0.5 * duration)
        trajectory.arcs.append(Arc(here, velocity, bend, duration, start))
        if self.has_strides:
            rate, normals = rate / radius, within_locks(normals, self.free)
            spin_rate = (tx - sx) * rate, (ty - sy) * rate, (tz - sz) * rate
            trajectory.strides.append(Stride((sx / radius, sy / radius, sz / radius), spin_rate, normals, lean))
        note_times(trajectory.stepped, start, end)
        self.position, self.was_stepped = target, True
        self.sleep.note_step(target, math.hypot(tx, ty, tz) * duration, end)

    def note_jumps(self, time: float) -> bool:
        """Notes a breach for each mover that has jumped into it. Returns whether any has."""
        names = self.contacts.jumped_into_by()
        for name in names:
            self.note_breach(name, time)
        return bool(names)

    def note_breach(self, name: str, time: float) -> None:
        """Notes that something is deep inside it, unless it has been crushed until now, which is reported anyway."""
        if not (self.trajectory.squeezed and self.trajectory.squeezed[-1][1] == time):
            self.trajectory.note_breach(time, name)

    def note_impact(self, impact: Impact, arriving: float, leaving: float) -> Outcome | None:
        """Records an impact, given the speeds before and after it. Returns the outcome, if the body ends here."""
        impacts = self.trajectory.impacts
        if self.has_stopped or (impacts and impacts[-1].time == impact.time):
            return None
        return self.simulation.note_impact(impact, arriving, leaving)

    def stop(self, outcome: Outcome, time: float) -> None:
        """Makes it stand where it is for the rest of its time."""
        self.motion[:] = [0.0] * 6
        self.simulation.end(outcome, self.position, time)

    def crush(self, names: list[str], time: float) -> None:
        """Makes it stand where these have left it no room, until `resume` is called."""
        self.trajectory.crushed_by = self.trajectory.crushed_by or list(dict.fromkeys(names))
        self.stop(Outcome.CRUSHED, time)

    def resume(self, time: float) -> None:
        """Lets a fixed body go on from rest. One that was not crushed but has stopped only gives way from now on."""
        trajectory = self.trajectory
        if trajectory.outcome is not Outcome.CRUSHED:
            self.has_stopped, still = (
                trajectory.outcome,
                replace(self._body, mode=Slide(), velocity=ZERO, exposure=None),
            )
            self.define(self.number, Entry(self.name, still, self.world, (), self.start, self.end), self.skin)
            self.controller = SlideController(self.contacts, Slide())
        elif time > trajectory.outcome_time:
            note_times(trajectory.squeezed, trajectory.outcome_time, time)
        elif not trajectory.squeezed:
            trajectory.crushed_by = []
        self._as_mover = None
        self.halt_alone(time)

    def stick_to_what_stops_it(self, time: float) -> None:
        """Makes it go with the nearest Stop surface that it touches, or stand where it is if it finds none."""
        self.contacts.update(self.position, time, arriving=True)
        if stops := [each for each in self.contacts.surfaces if each.material.stops]:
            self.stick_to(min(stops, key=lambda each: each.gap).contact, time)
        else:
            self.stop(Outcome.CAUGHT, time)

    def stick_to(self, contact: Contact, time: float) -> None:
        """Makes it go with a Stop surface from now on."""
        self.stop(Outcome.CAUGHT, time)
        if isinstance(contact.acting, Snapshot) and time < self.end:
            self.is_carried = True
            record_carried(self, self.trajectory, contact.acting, contact.point, time)
