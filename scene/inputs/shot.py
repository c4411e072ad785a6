"""The records that carry one body through the stages of reading. Each adds to the one before, and none changes.

`planning.py` makes the first, and `launching.py` the next two. `collider_sets.py` adds the colliders.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple, TypeVar, cast

from bpy.types import Object

from ...physics import Arc, Body, Entry, Follow, Reflect, Roll, Slide, Trajectory, Traveller, World
from ...physics.core.arrays import Floats
from ...physics.core.solid import Solid
from ...physics.core.vectors import AXES, Vec, multiply, scale, unit
from ...physics.kinematic.collider import KinematicCollider
from ...physics.kinematic.moving_meshes import MovingMesh
from ...physics.modes.gait import Pace, paces
from ...physics.multibody.holds import Hold
from ...physics.sight.watch import Sight
from ..animation.clock import LEAST_TIME, Clock
from ..base.language import say
from ..base.notices import Notice
from ..properties.record import PinResults
from ..properties.settings import BodySettings
from .launcher import Launcher
from .pins import ReadPin
from .start import Start
from .transform_chain import Pose, TransformChain

_Record = TypeVar("_Record", bound="PlannedShot")


class Subject(NamedTuple):
    """What a camera keeps in sight."""

    name: str
    sight: Sight
    #: The body of the same bake that it is, or rides on. Until that is solved, `sight` has only the offset from it.
    carrier: Object | None


class FittedSolid(NamedTuple):
    """A body's solid, and how that lies in its object."""

    solid: Solid
    #: The body's position from the object's origin, in the axes and at the size of the shape.
    position: Floats
    #: From the object's own space to those: its scale, with any mirror or shear. (3, 3).
    stretch: Floats


@dataclass(frozen=True, eq=False)
class PlannedShot:
    """What can be known of a body's bake while the scene is as the artist left it."""

    obj: Object
    name: str
    settings: BodySettings
    clock: Clock
    paths: list[str]  # the properties that get keys
    chain: TransformChain
    #: Where its keys begin. That is its launch, if its own keys lead right up to one between two frames.
    first_frame: float
    start: Start
    #: Every stage may add to this list. All the records of one body share it.
    notices: list[Notice]

    @property
    def follows(self) -> bool:
        return bool(self.settings.mode == "FOLLOW")

    def tell_of_keys_put_aside(self, frames: Sequence[float]) -> None:
        """Adds a warning, if the bake has put aside keys of the artist's on any of these frames."""
        if frames:
            first, last = min(frames), max(frames)
            where = (
                say("on frame {first:g}", first=first)
                if first == last
                else say("from frame {first:g} to {last:g}", first=first, last=last)
            )
            self.notices.append(
                Notice(
                    say("Your keys are put aside"),
                    say(
                        '"{name}" has keys of its own {where}, which the bake has put aside. '
                        "Clear gives them back, and so does a range that leaves them out",
                        name=self.name,
                        where=where,
                    ),
                    first,
                )
            )

    def extended(self, kind: type[_Record], **added: Any) -> _Record:
        """Makes the next stage's record from this one."""
        return kind(**vars(self), **added)


@dataclass(frozen=True, eq=False)
class PlacedShot(PlannedShot):
    """Adds what the scene shows on the body's first frame."""

    start_values: dict[str, list[float]]  # the location and rotation, where they are not what the scene plays
    pose: Pose
    axes: Floats  # the object's unit axes in the world, as columns
    middle: Floats  # the sphere's centre, or the solid's position, in the object's own space
    radius: float  # without the margin. For a solid: half its least thickness
    solid: Solid | None
    #: For a capsule, in the world: from `middle` to its lower centre, and from that to its upper one.
    offset: Vec
    segment: Vec
    mode: Reflect | Slide | Roll | Follow


@dataclass(frozen=True, eq=False)
class LaunchedShot(PlacedShot):
    """Adds the body that the simulator takes."""

    launcher: Launcher
    body: Body
    launched: float  # its first frame, in seconds on the clock that all the bodies share
    shared: Clock  # that clock. A Follow body's has no ramp
    #: If a Child Of constraint is switched on its first frame: its pose until then.
    in_hand: Pose | None


@dataclass(frozen=True, eq=False)
class Shot(LaunchedShot):
    """Adds all that the body can meet. It is ready to be simulated."""

    world: World
    movers: Sequence[KinematicCollider]
    triggers: Sequence[MovingMesh]
    reference_path: Sequence[Arc]  # a Follow body's own animation
    #: The largest radius that the tolerances of its keys may go by, so that it keeps out of the solids on its layers.
    coarsest_fit: float
    #: If its clock has a ramp: the movers as they are timed without it, which shows what they do in a freeze.
    unramped_movers: Sequence[KinematicCollider] = ()
    pins: Sequence[ReadPin] = ()
    subject: Subject | None = None
    #: In a result of `solve`, only the holds that the body arrives at.
    holds: Sequence[Hold] = ()
    #: In a result of `solve`: how it meets its pins, and whether it closes its loop.
    pin_results: PinResults | None = None
    is_closed: bool = False
    #: In a result of `solve`: all the bodies that were simulated together with it.
    company: Sequence[Traveller] = ()
    #: In a result of `solve`: it is a Follow body whose path the others have to keep out of.
    leads: bool = False
    #: It is one of an emission's instances, and `obj` is the object that they are all copies of.
    is_instance: bool = False

    @property
    def is_timed(self) -> bool:
        """Whether anything that it may meet or feel is animated, so that its keys fit only where they are."""
        if self.body.exposure and self.body.exposure.environment.still_until(0.0) < math.inf:
            return True
        if self.movers or self.subject or any(len(pin.path.arcs) > 1 for pin in self.pins):
            return True
        return any(mesh.still_until(mesh.times[0]) < mesh.times[-1] for mesh in self.triggers)

    @property
    def fit_radius(self) -> float:
        """The radius that the tolerances of a sphere's keys go by. It is less than its own beside a thin solid."""
        return min(self.body.radius, self.coarsest_fit)

    @property
    def bare_fit_radius(self) -> float:
        """The same without its margin."""
        return min(self.radius, self.coarsest_fit)

    def entry(self, clock: Clock) -> Entry:
        """Returns the simulator's record of the body and all that it can meet, with times on the shared clock."""
        start, end = clock.time(self.clock.start) + self.clock.wait, clock.time(self.clock.end)
        return Entry(self.name, self.body, self.world, self.movers, start, max(end, start + LEAST_TIME))

    @property
    def up(self) -> Vec:
        """The way against its gravity, or else along its capsule, or else Z."""
        ways = scale(multiply(self.body.mode.gravity, self.body.free), -1.0), self.body.segment, AXES[2]
        return unit(next(way for way in ways if any(way)))

    def paces(self, trajectory: Trajectory) -> list[Pace]:
        """Returns its path in short parts, each with the ground that it is on."""
        floats = cast(Follow, self.body.mode).step_height if self.follows and self.settings.step_smoothing else 0.0
        return list(paces(trajectory.arcs, self.body, self.up, self.world, self.movers, self.launched, floats))

    def held_times(self) -> list[tuple[float, float]]:
        """Returns the start and the end of each hold that lasts, counted from the body's own first frame."""
        return [(hold.start - self.launched, hold.end - self.launched) for hold in self.holds if hold.end > hold.start]

    def launched_with(self, velocity: Vec) -> "Shot":
        """Makes a copy with another velocity, and with warnings of its own."""
        return replace(self, body=replace(self.body, velocity=velocity), notices=list(self.notices))

    def without_colliders(self) -> LaunchedShot:
        """Makes a record that keeps no mesh and no other body's path in memory."""
        return LaunchedShot(*[getattr(self, name) for name in _LAUNCHED_FIELDS])


_LAUNCHED_FIELDS = [item.name for item in fields(LaunchedShot)]
