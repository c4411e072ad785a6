"""What a track is asked to do, and the lengths and speeds that follow from it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from ..core.arrays import Floats
from ..core.model import Body, Material
from ..core.vectors import AXES, ONES, ZERO, Vec, across, cross, length, multiply, scale, sub, unit
from ..geometry.world import World
from ..kinematic.collider import KinematicCollider
from .plates import Plate, PlateKind, PlatePose, PlateShape, Rounding

# In seconds: the automatic top speed is that after so long a fall, which is enough for a hop of twice that.
_LONGEST_FALL = 1.05
# It is also at least so many times the speed of the launch, and of what the quickest notes need.
_SPARE_SPEED = 1.5
# A share of the top speed: how fast the ball can be relied on to get from one plate to the next.
_CRUISE = 0.7
# A share of the top speed. A rest that a hop could only fill at more than this gets a rail, if one fits.
_HIGHEST_HOP = 0.75
# A share of a launch. With less of it level, it says nothing of the plane that the track is to be in.
_LEAST_LEVEL = 0.01
# In least ways: how far apart plates look best, if their notes are very close.
_ROOMY = 1.5
# A hop is wider than that by this share of gravity times the square of its time, so that a high one is no mere spike.
_SPREAD = 0.06
# It is wider still by its time at this share of the speed that is natural for the plates' size.
_DRIFT = 0.9


@dataclass(frozen=True, eq=False)
class TrackProblem:
    """One ball, the times at which it is to strike, and all that steers the track. Time 0 is the launch."""

    body: Body
    times: Sequence[float]
    duration: float
    shape: PlateShape
    rail_shape: PlateShape  # a box whose top is at 0
    rounding: Rounding
    #: Returns the nearest velocity that the body's settings can hold.
    launchable: Callable[[Vec], Vec]
    scenery: World
    movers: Sequence[KinematicCollider] = ()
    #: The time 0 on the clock of the movers and the fields.
    epoch: float = 0.0
    #: How many of the first notes have a plate already. Those are part of the scenery.
    kept: int = 0
    #: Walls that the track stays within, though the ball would pass through them.
    region: World | None = None
    curve: Floats | None = None  # a polyline to follow
    is_flat: bool = True
    #: Whether it may go into 3D after all, if it finds no room in its plane.
    may_leave_plane: bool = False
    min_speed: float = 0.0  # at a plate
    max_speed: float = 0.0  # 0 is automatic
    #: The shortest time between two notes that the automatic top speed allows for.
    quickest: float = 1.0
    may_add_speed: bool = True
    seed: int = 0

    def plate(self, kind: PlateKind, shape: PlateShape, pose: PlatePose, material: Material) -> Plate:
        return Plate(kind, shape, pose, self.rounding(pose), material)

    @cached_property
    def gravity(self) -> Vec:
        return multiply(self.body.mode.gravity, self.body.free)

    @cached_property
    def weight(self) -> float:
        return length(self.gravity)

    @cached_property
    def down(self) -> Vec:
        """The way that the track runs if nothing steers it: with gravity, or else down the front view."""
        return unit(self.gravity) if self.weight else self._free_axis(scale(AXES[2], -1.0), AXES[1], AXES[0])

    @cached_property
    def sideways(self) -> Vec:
        """The level direction in which a flat track zigzags, which is that of the launch if that has one."""
        launch = self.body.velocity if self.weight else ZERO
        levels = (across(multiply(way, self.body.free), self.down) for way in (unit(launch), *AXES))
        return unit(next((way for way in levels if length(way) > _LEAST_LEVEL), ZERO))

    @cached_property
    def depth(self) -> Vec:
        """The third direction, or zero for a track that keeps to a plane."""
        return ZERO if self.is_flat or self.body.free != ONES else cross(self.down, self.sideways)

    def _free_axis(self, *axes: Vec) -> Vec:
        return next((axis for axis in axes if multiply(axis, sub(ONES, self.body.free)) == ZERO), ZERO)

    @cached_property
    def top_speed(self) -> float:
        needed = max(length(self.body.velocity), self.speed_for(self.quickest), self.min_speed / _CRUISE)
        return self.max_speed or max(_LONGEST_FALL * self.weight, _SPARE_SPEED * needed)

    @cached_property
    def cruise(self) -> float:
        return _CRUISE * self.top_speed

    @cached_property
    def least_way(self) -> float:
        """How far the ball has to go between two plates, for both to have room."""
        return float(self.shape.size[0]) + 2.0 * self.body.radius

    def is_long_rest(self, note: int) -> bool:
        """Whether a hop from this note to the next would be so high that a rail is better."""
        gap = self.times[note + 1] - self.times[note] if note + 1 < len(self.times) else 0.0
        return 0.5 * self.weight * gap > _HIGHEST_HOP * self.top_speed

    def too_close(self) -> list[int]:
        """Returns the numbers of the notes that follow the one before too soon for the ball to get that far."""
        gaps = enumerate((b - a for a, b in pairwise(self.times)), 1)
        return [number for number, gap in gaps if number >= self.kept and gap * self.cruise < self.least_way]

    def speed_for(self, gap: float) -> float:
        """Returns the top speed that two notes so far apart need."""
        return self.least_way / (_CRUISE * gap)

    def width(self, time: float) -> float:
        """Returns how wide a hop of this duration looks best."""
        roomy = _ROOMY * self.least_way
        natural = (_SPREAD * self.weight * time + _DRIFT * math.sqrt(self.weight * roomy)) * time
        if not self.weight:
            natural = _CRUISE * (length(self.body.velocity) or self.cruise) * time
        return min(max(roomy, natural, self.min_speed * time), self.cruise * time)
