"""A body among things that move. By itself it is a `Simulation`; in a huddle it has a position and a motion."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from ..core.arcs import Arc, cuts_in, position_on
from ..core.model import Body, Impact, Outcome, Reflect, Roll, Slide, Stride, note_times, within_locks
from ..core.tolerances import (
    CLEAR_SKINS,
    CLOSED,
    DEEPEST_START,
    MAX_STEP_DISTANCE,
    NEAR,
    SAME_WALL,
    SLEEPING,
    SMOOTH_SLACK,
    STEP_BEND,
)
from ..core.vectors import ONES, ZERO, Vec, add_scaled, as_vec, at_most, length, multiply, scale, sub, with_length
from ..event_loop.simulator import Simulation
from ..geometry.world import World
from ..kinematic.attachment import carried_arcs
from ..kinematic.collider import KinematicCollider
from ..kinematic.initial_overlap import freed_start
from ..kinematic.moving_ball import MovingBall
from ..kinematic.moving_triangle import Snapshot
from ..modes.state import State
from ..queries.contacts import Contact
from ..queries.sphere import Hit, Sphere
from .walk_controller import WalkController

if TYPE_CHECKING:
    from .constraints import ContactConstraint
    from .island import Island

# In seconds.
_LONGEST_STEP = 0.01
# A sleeping ball may turn this many times as far as it may move.
_TURNING = 4.0
_MAY_GO_ON = {Outcome.FINISHED, Outcome.AT_REST}


class Entry(NamedTuple):
    """A body's part in a crowd. The times are those of the clock that the movers go by."""

    name: str
    body: Body
    world: World
    movers: Sequence[KinematicCollider]
    start: float
    end: float


class Traveller:
    def __init__(self, number: int, entry: Entry) -> None:
        """Raises `NoRoomError` if it has no room to start."""
        self.number, self.name, self.world, self.start, self.end = number, entry.name, entry.world, *entry[-2:]
        self.movers = list(entry.movers)
        self.body = body = replace(entry.body, position=freed_start(entry.world, entry.movers, entry.body, entry.start))
        self.simulation = Simulation(entry.world, body, entry.end - entry.start, entry.start)
        self.trajectory = self.simulation.trajectory
        self.trajectory.pushed_out += math.dist(body.position, entry.body.position)
        self.radius, self.skin, self.layers = body.radius, self.simulation.sphere.skin, body.layers
        #: Finds the still surfaces that are near.
        self.margin_query = Sphere(entry.world, body.radius, NEAR * body.radius, body.free)

        mode = body.mode
        assert isinstance(mode, Reflect | Slide | Roll)
        self.mode, self.ball = mode, mode if isinstance(mode, Roll) else None
        #: Up to this crease a surface goes on. A face that moves can turn by a stride in a step.
        self.smooth_angle = SAME_WALL if isinstance(mode, Slide) else MAX_STEP_DISTANCE
        if self.ball:
            self.smooth_angle = max(self.ball.smooth_angle * SMOOTH_SLACK, MAX_STEP_DISTANCE)
        self.gravity = multiply(mode.gravity, body.free)
        self.weight = length(self.gravity)
        #: A ball that is locked in height never sinks into its floor. It is swept this much lower, to find one.
        self.sag = ZERO
        if self.ball and not self.weight:
            self.sag = with_length(mode.gravity, DEEPEST_START * body.radius + CLEAR_SKINS * self.skin)
        #: What a unit of impulse does to its velocity along each axis, and to its spin.
        self.inverse_mass = scale(body.free, 1.0 / body.mass)
        self.inverse_inertia = 1.0 / (body.mass * mode.inertia) if isinstance(mode, Roll) else 0.0
        self.restitution = mode.bounciness if isinstance(mode, Reflect) else self.ball.restitution if self.ball else 0.0
        self.walker = WalkController(self, mode) if isinstance(mode, Slide) and self.weight else None
        self.longest_step = _LONGEST_STEP
        if self.weight:
            self.longest_step = min(math.sqrt(8.0 * STEP_BEND * body.radius / self.weight), _LONGEST_STEP)

        # While it is in a huddle. The motion is its velocity and then its spin, times the radius.
        self.island: Island | None = None
        self.position, self.motion = body.position, [0.0] * 6
        self.earlier_motion = self.motion[:]  # at the start of its last step
        self.surfaces: list[ContactConstraint] = []
        self.touches: list[Contact] = []
        self.looked_from: Vec | None = None  # where it found those, if they all stand still
        self.pairs: dict[int, ContactConstraint] = {}  # with bodies of a higher number
        self.brake = ZERO  # the rate at which rolling resistance changed its spin
        self.was_stepped = False  # it was stepped last
        self.calm_since, self._anchor, self._turned = entry.start, body.position, 0.0

        # The crowd's: its path is known and checked up to the horizon, and a change of path counts up the version.
        self.horizon, self.look_ahead, self.version = entry.start, 0.0, 0
        self.set_off = -math.inf  # when it last began a path of its own
        #: The bodies that it has among its movers.
        self.fixed_neighbours: set[int] = set()
        self.ignored: list[MovingBall] = []  # movers that it started inside
        self.is_carried = False
        self._as_mover: MovingBall | None = None

    @property
    def velocity(self) -> Vec:
        return (self.motion[0], self.motion[1], self.motion[2])

    @velocity.setter
    def velocity(self, value: Vec) -> None:
        self.motion[:3] = value

    @property
    def spin(self) -> Vec:
        return (self.motion[3], self.motion[4], self.motion[5])

    def position_at(self, time: float) -> Vec:
        return position_on(self.trajectory.arcs, time)

    def is_there(self, time: float) -> bool:
        """For the others. A crushed body is gone."""
        is_crushed = self.trajectory.outcome is Outcome.CRUSHED and time > self.trajectory.outcome_time
        return self.start <= time <= self.end and not is_crushed

    def is_fixed(self, time: float) -> bool:
        """Whether it has ended in a way that no other body can change."""
        return self.trajectory.outcome not in _MAY_GO_ON and self.trajectory.outcome_time <= time

    def as_mover(self) -> MovingBall:
        if self._as_mover is None:
            since = self.trajectory.outcome_time
            arcs = [arc for arc in self.trajectory.arcs if arc.start >= since]
            self._as_mover = MovingBall(self.name, arcs, self.radius)
        return self._as_mover

    def halt(self, time: float) -> None:
        """Drops its path after this time, and takes up the position and motion that it has then."""
        trajectory, last = self.trajectory, self.trajectory.arcs[-1]
        arc, spin = trajectory.cut(time)
        trajectory.outcome, self.position = Outcome.FINISHED, arc.position
        if self.island is None:
            self.motion[:] = *arc.velocity, *scale(spin, self.radius)
            self.surfaces, self.pairs, self.brake, self.was_stepped = [], {}, ZERO, False
            self.calm_since, self._anchor, self._turned, self.looked_from = time, arc.position, 0.0, None
        elif not self.island.is_asleep:
            share = (time - last.start) / last.duration
            self.motion[:] = (a + (b - a) * share for a, b in zip(self.earlier_motion, self.motion, strict=True))
            trajectory.stepped[-1] = trajectory.stepped[-1][0], time
        self.island = None
        self.version += 1

    def go_alone(self, time: float) -> None:
        impacts = self.trajectory.impacts
        struck = bool(impacts) and impacts[-1].time == time
        is_sunk = any(touch.distance < self.radius - self.skin for touch in self.touches)
        state = State(self.position, self.velocity, time, just_struck=struck, spin=self.spin)
        state.drift = self.walker.drift if self.walker else ZERO
        self.simulation.resume(state, may_overlap=is_sunk or self.was_stepped)

    def step_to(
        self, target: Vec, start: float, end: float, normals: tuple[Vec, ...] = (), lean: float | None = None
    ) -> None:
        """Records a step, from `earlier_motion` to `motion`. With `normals`, its keys may float above facets."""
        trajectory, radius, duration, here = self.trajectory, self.radius, end - start, self.position
        (vx, vy, vz, sx, sy, sz), (ux, uy, uz, tx, ty, tz), rate = self.earlier_motion, self.motion, 1.0 / duration
        bend = at_most(((ux - vx) * rate, (uy - vy) * rate, (uz - vz) * rate), 8.0 * STEP_BEND * radius * rate * rate)
        velocity = add_scaled(scale(sub(target, here), rate), bend, -0.5 * duration)
        trajectory.arcs.append(Arc(here, velocity, bend, duration, start))
        if self.ball:
            rate, normals = rate / radius, within_locks(normals, self.body.free)
            spin_rate = (tx - sx) * rate, (ty - sy) * rate, (tz - sz) * rate
            trajectory.strides.append(Stride((sx / radius, sy / radius, sz / radius), spin_rate, normals, lean))
        note_times(trajectory.stepped, start, end)
        self.position, self.was_stepped = target, True
        self._turned += math.hypot(tx, ty, tz) * duration
        if math.dist(target, self._anchor) > SLEEPING * radius or self._turned > _TURNING * SLEEPING * radius:
            self.calm_since, self._anchor, self._turned = end, target, 0.0

    def note_impact(self, impact: Impact, arriving: float) -> Outcome | None:
        """Returns the outcome, if this impact ends it. `arriving` is its speed before."""
        impacts = self.trajectory.impacts
        if impacts and impacts[-1].time == impact.time:
            return None
        return self.simulation.note_impact(impact, arriving, length(self.velocity))

    def stop(self, outcome: Outcome, time: float) -> None:
        self.motion[:] = [0.0] * 6
        self.simulation.end(outcome, self.position, time)

    def stick_to(self, contact: Contact, time: float) -> None:
        """It goes with the surface from now on."""
        self.stop(Outcome.CAUGHT, time)
        if not isinstance(contact.acting, Snapshot) or time >= self.end:
            return
        self.is_carried, trajectory = True, self.trajectory
        arcs, spins = carried_arcs(contact.acting, contact.point, self.position, time, self.end)
        if self.body.free != ONES:
            arcs = [self._within_locks(arc) for arc in arcs]
        trajectory.arcs[-1:] = arcs
        if self.ball:
            trajectory.strides[-1:] = [Stride(spin) for spin in spins]
        trajectory.jumps += [arcs[number].start for number in cuts_in(arcs, CLOSED * self.radius)]
        probe = Sphere(self.world, self.radius * (1.0 - CLOSED))
        for arc in arcs:
            landed_in = [touch for touch in probe.touches(arc.position) if touch.distance < probe.radius - probe.skin]
            if hit := Hit(0.0, 0.0, landed_in[0]) if landed_in else probe.sweep(arc):
                trajectory.note_breach(arc.start + hit.time, self.world.name_of(hit.contact.triangle))
                break

    def _within_locks(self, arc: Arc) -> Arc:
        free = self.body.free
        position = as_vec([a if flag else b for a, b, flag in zip(arc.position, self.position, free, strict=True)])
        return Arc(position, multiply(arc.velocity, free), multiply(arc.acceleration, free), arc.duration, arc.start)
