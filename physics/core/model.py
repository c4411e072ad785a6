"""What goes into the simulator and what comes out. Lengths are world units, times are seconds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any, NamedTuple

from .arcs import Arc, number_at
from .environment import Exposure
from .solid import Solid
from .vectors import ONES, ZERO, Vec, add, add_scaled, multiply, sub, unit


class ModeSettings:
    """What the laws read of any mode. Each mode has fields for the values that it uses, and these for the rest."""

    restitution = friction = rolling_resistance = spin_bounce = drag = inertia = smooth_angle = 0.0
    lift = spin_drag = spin_fade = restitution_falloff = 0.0
    half_lift_spin = slow_friction = fast_friction = slip_speed = 1.0
    gravity = spin = wind = ZERO
    smooth_normals = False
    #: Whether friction turns the body, so that its trajectory has strides.
    has_spin = False
    #: Whether it moves under its own power, so that it neither bounces nor keeps its energy.
    is_driven = False
    #: Whether it can be caught by a Stop surface, or sleep.
    may_stop = True
    #: Whether an impact takes its loss from the whole speed, and not only from the part along the normal.
    loses_whole_speed = False

    def with_spin(self, spin: Vec) -> Any:
        """Returns the same mode with another spin at launch, if it has any."""
        return self


@dataclass(frozen=True)
class Reflect(ModeSettings):
    """A body that leaves each surface at the angle at which it came."""

    bounciness: float = 1.0
    gravity: Vec = ZERO
    smooth_normals: bool = False

    loses_whole_speed = True

    @property
    def restitution(self) -> float:  # type: ignore[override]
        return self.bounciness


@dataclass(frozen=True)
class Slide(ModeSettings):
    """A body that always tries to move at its launch velocity, and slides along whatever is in the way."""

    keep_speed: bool = True
    gravity: Vec = ZERO  # with any, it walks
    max_slope: float = math.radians(45.0)
    step_height: float = 0.0

    is_driven = True


@dataclass(frozen=True)
class Roll(ModeSettings):
    """A rigid ball with spin and friction."""

    restitution: float = 0.6
    friction: float = 0.5
    rolling_resistance: float = 0.01
    drag: float = 0.0  # the deceleration, over the square of the speed
    spin: Vec = ZERO  # at launch, in radians a second
    inertia: float = 2 / 5  # over mass times the square of the radius
    smooth_angle: float = math.radians(30.0)
    spin_bounce: float = 0.0  # the share of the slip that an impact reverses
    gravity: Vec = (0.0, 0.0, -9.81)
    smooth_normals: bool = False
    wind: Vec = ZERO  # the air's velocity. In the frame of a gliding collider, still air is a slight wind
    #: See `response/air.py` for these.
    lift: float = 0.0
    half_lift_spin: float = 0.2
    spin_drag: float = 0.0
    spin_fade: float = 0.0
    #: See `response/materials.py` for these.
    restitution_falloff: float = 0.0
    slow_friction: float = 1.0
    fast_friction: float = 1.0
    slip_speed: float = 1.0

    has_spin = True

    def with_spin(self, spin: Vec) -> "Roll":
        return self if spin == self.spin else replace(self, spin=spin)


@dataclass(frozen=True)
class Follow(ModeSettings):
    """A body that keeps to a given path wherever there is room."""

    catch_up: float = 2.0  # its greatest speed off the path, over that of what held it back
    smoothing: float = 0.0  # in seconds
    gravity: Vec = ZERO  # with any, it walks the level part of its path
    max_slope: float = math.radians(45.0)
    step_height: float = 0.0
    takes_detours: bool = True
    step_smoothing: float = 0.0  # the length over which a walker's steps are smoothed out
    #: The top speed of the artist's path, which `catch_up` goes by where a detour is faster.
    own_pace: float = math.inf

    is_driven = True


class Material(NamedTuple):
    """What a surface does to a body. `bounce`, `friction` and `rolling_resistance` multiply the body's own."""

    bounce: float = 1.0
    friction: float = 1.0
    stops: bool = False
    passes: bool = False  # a trigger, which does not belong in a world
    kick: float = 0.0  # the least speed at which a body leaves after an impact
    rolling_resistance: float = 1.0


class Nudge(NamedTuple):
    """A slight change to one impact, by which a shot is steered."""

    tilt: Vec = ZERO  # its part across the impact's normal is added to that
    bounce: float = 0.0  # the share by which the rebound grows


#: For each of a body's impacts in turn: its nudge, or None. Later impacts have none.
Nudges = tuple[Nudge | None, ...]


@dataclass(frozen=True)
class Body:
    """A sphere, a capsule or a solid to simulate: where and how it starts, and its mode."""

    position: Vec
    velocity: Vec  # at launch; for Slide, what it always wants
    radius: float  # with any margin
    mode: Reflect | Slide | Roll | Follow = Reflect()
    free: Vec = ONES  # 0 on each locked axis
    max_impacts: int = 0  # it stops at this one; 0 is no limit
    mass: float = 1.0
    layers: int = 1  # bits. Bodies that share one meet
    nudges: Nudges = ()
    exposure: Exposure | None = None
    #: A capsule is its sphere swept from `position` by this vector, which points up and never turns. Its world and
    #: its moving meshes are extruded the other way, so against those it is the sphere at `position`.
    segment: Vec = ZERO
    #: With this it has the shape of a mesh. Its arcs are those of `position`, and its strides give its turning.
    solid: Solid | None = None

    @property
    def reach(self) -> float:
        """Its radius, or that of the sphere round a solid however it turns."""
        return self.solid.shape.reach if self.solid else self.radius

    def nudge_at(self, impact: int) -> Nudge | None:
        """Returns the nudge of the impact with this number, counted from 0. A driven body takes none."""
        return self.nudges[impact] if impact < len(self.nudges) and not self.mode.is_driven else None


class Impact(NamedTuple):
    """A blow against a surface or another body."""

    time: float
    point: Vec
    normal: Vec  # towards the body
    speed: float  # closing, along the normal
    surface: str


class Crossing(NamedTuple):
    """A body's entry into a trigger, or its exit."""

    time: float
    point: Vec
    normal: Vec  # towards the body
    speed: float  # along the normal, whichever way
    surface: str
    enters: bool


def within_locks(normals: Sequence[Vec], free: Vec) -> tuple[Vec, ...]:
    """Projects normals on to the free axes, so that keys which float along them keep to the locks."""
    if free == ONES:
        return tuple(normals)
    return tuple([unit(part) for normal in normals if (part := multiply(normal, free)) != ZERO])


class Stride(NamedTuple):
    """A spin segment: what a Roll body does during one arc, besides moving."""

    spin: Vec  # at the arc's start, in radians a second
    spin_rate: Vec = ZERO
    normals: tuple[Vec, ...] = ()  # of the surfaces that it lies on
    #: If it is known that no other surface is near: the widest angle between the facets round about.
    roughness: float | None = None


class GlidingStretch(NamedTuple):
    """A time in which a body was simulated in the frame of colliders that glide."""

    start: float
    end: float
    velocity: Vec
    origin: Vec  # where that frame's origin would have been at time 0, at this velocity
    world: Any  # the colliders in their own frame: a `World`, which is built on this module

    def offset_at(self, time: float) -> Vec:
        """Returns where the frame's origin is at this time."""
        return add_scaled(self.origin, self.velocity, time)

    def shifted(self, by: float) -> "GlidingStretch":
        return self._replace(start=self.start + by, end=self.end + by, origin=self.offset_at(-by))

    def in_world(self, arc: Arc) -> Arc:
        position, velocity = add(arc.position, self.offset_at(arc.start)), add(arc.velocity, self.velocity)
        return Arc(position, velocity, arc.acceleration, arc.duration, arc.start)

    def in_frame(self, arc: Arc) -> Arc:
        position, velocity = sub(arc.position, self.offset_at(arc.start)), sub(arc.velocity, self.velocity)
        return Arc(position, velocity, arc.acceleration, arc.duration, arc.start)


class Outcome(Enum):
    """How a body's simulation has ended."""

    # The engines look outcomes up in sets all the time, and an `Enum` works its hash out in Python.
    __hash__ = object.__hash__

    FINISHED = "still moving at the end"
    AT_REST = "came to rest"
    STOPPED = "stopped at its last allowed impact"
    CAUGHT = "stuck to a surface that stops bodies"
    STUCK = "found no way to move on"
    CRUSHED = "left without room by something that moves"
    NO_ROOM = "started among other bodies, with no room to get clear of them"
    TOO_FAST = "driven over the limit of speed by bumpers"
    TOO_MANY_IMPACTS = "over the limit of impacts"
    TOO_MANY_STEPS = "over the limit of steps"
    TOO_MANY_HEAP_STEPS = "in a heap that is over the limit of steps"
    TOO_MANY_SOLID_STEPS = "among solids that are over the limit of steps"


@dataclass
class Trajectory:
    """A body's simulated path, with all that happened on it.

    The arcs follow each other from time 0 to the end. Each starts within a few skins of the end of the one before.
    """

    pushed_out: float = 0.0  # how far the start had to be moved
    arcs: list[Arc] = field(default_factory=list)
    impacts: list[Impact] = field(default_factory=list)
    outcome: Outcome = Outcome.FINISHED
    outcome_time: float = 0.0
    strides: list[Stride] = field(default_factory=list)  # for Roll, one for each arc
    #: The times in which it was stepped, and those in which something that moves came close.
    stepped: list[tuple[float, float]] = field(default_factory=list)
    crowded: list[tuple[float, float]] = field(default_factory=list)
    glides: list[GlidingStretch] = field(default_factory=list)
    #: The times in which it was crushed, and after which it went on.
    squeezed: list[tuple[float, float]] = field(default_factory=list)
    #: What crushed it first, and what it started inside and so passed through.
    crushed_by: list[str] = field(default_factory=list)
    started_in: str = ""
    #: Where something jumped into it, or another body could not be kept out of it: the time and the name.
    breach: tuple[float, str] | None = None
    #: For Follow: the times in which it was off its path, and the starts of the arcs that end in a jump.
    held: list[tuple[float, float]] = field(default_factory=list)
    jumps: list[float] = field(default_factory=list)
    #: The times in which it took a way round, and how far from its path the last of those has left it at the end.
    detours: list[tuple[float, float]] = field(default_factory=list)
    short_by: float = 0.0
    #: The times at which a walker is keyed to be on a floor to which it has found no way.
    missed_floors: list[float] = field(default_factory=list)
    #: The part of `pushed_out` that made room among other bodies.
    eased: float = 0.0
    #: The arcs that a heap has recorded up to `packed_until`, which are not among the others yet. See `unpacked`.
    packed: list[Any] = field(default_factory=list)
    packed_until: float = -math.inf

    def first_crushed(self) -> float:
        """Returns when it was first left without room, or infinity."""
        return self.squeezed[0][0] if self.squeezed else self.outcome_time if self.crushed_by else math.inf

    def note_breach(self, time: float, other: str) -> None:
        """Notes that the body could not be kept out of something. Only the earliest time is kept."""
        self.breach = min(self.breach or (time, other), (time, other))

    def cut(self, time: float) -> tuple[Arc, Vec]:
        """Drops all that comes after this time. Returns the arc and the spin that were to go on from there."""
        number = number_at(self.arcs, time)
        arc, spin = self.arcs[number], ZERO
        if self.strides:
            spin = add_scaled(self.strides[number].spin, self.strides[number].spin_rate, time - arc.start)
        self.arcs[number:] = [arc.cut(time - arc.start)] if time > arc.start else []
        del self.strides[len(self.arcs) :]
        while self.impacts and self.impacts[-1].time > time:
            self.impacts.pop()
        if self.glides and self.glides[-1].end > time:
            self.glides[-1] = self.glides[-1]._replace(end=time)
        return arc.from_time(time), spin

    def shifted(self, by: float) -> "Trajectory":
        """Returns the same trajectory with all its times later by this much."""
        if not by:
            return self
        return replace(
            self,
            arcs=[arc._replace(start=arc.start + by) for arc in self.arcs],
            impacts=[impact._replace(time=impact.time + by) for impact in self.impacts],
            outcome_time=self.outcome_time + by,
            stepped=[(start + by, end + by) for start, end in self.stepped],
            crowded=[(start + by, end + by) for start, end in self.crowded],
            glides=[glide.shifted(by) for glide in self.glides],
            breach=self.breach and (self.breach[0] + by, self.breach[1]),
            squeezed=[(start + by, end + by) for start, end in self.squeezed],
            held=[(start + by, end + by) for start, end in self.held],
            detours=[(start + by, end + by) for start, end in self.detours],
            missed_floors=[time + by for time in self.missed_floors],
            jumps=[time + by for time in self.jumps],
        )

    def after_waiting(self, wait: float) -> "Trajectory":
        """Returns a trajectory that starts at the time `wait` with an arc before it, in which the body stands still."""
        if not (wait and self.arcs):
            return self
        arcs = [Arc(self.arcs[0].position, ZERO, ZERO, self.arcs[0].start), *self.arcs]
        return replace(self, arcs=arcs, strides=[Stride(ZERO), *self.strides] if self.strides else [])


def note_times(intervals: list[tuple[float, float]], start: float, end: float) -> None:
    """Adds an interval to a sorted list of them. Intervals that meet become one."""
    while intervals and intervals[-1][1] >= start:
        first, last = intervals.pop()
        start, end = first if first < start else start, last if last > end else end
    intervals.append((start, end))


def merged_times(intervals: list[tuple[float, float]]) -> list[tuple[float, float]]:
    """Returns the intervals in order. Those that meet become one."""
    merged: list[tuple[float, float]] = []
    for start, end in sorted(intervals):
        note_times(merged, start, end)
    return merged
