"""What goes into the simulator and what comes out. Lengths are world units, times are seconds."""

from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from .arcs import Arc
from .vectors import ONES, ZERO, Vec


@dataclass(frozen=True)
class Reflect:
    bounciness: float = 1.0
    gravity: Vec = ZERO
    smooth_normals: bool = False


@dataclass(frozen=True)
class Slide:
    keep_speed: bool = True


@dataclass(frozen=True)
class Body:
    position: Vec
    velocity: Vec  # at launch; for Slide, what it always wants
    radius: float  # with any margin
    mode: Reflect | Slide = Reflect()
    free: Vec = ONES  # 0 on each locked axis
    max_impacts: int = 0  # it stops at this one; 0 is no limit


class Impact(NamedTuple):
    time: float
    point: Vec
    normal: Vec  # towards the body
    speed: float  # closing, along the normal
    surface: str


class Outcome(Enum):
    FINISHED = "still moving at the end"
    AT_REST = "came to rest"
    STOPPED = "stopped at its last allowed impact"
    STUCK = "found no way to move on"
    TOO_MANY_IMPACTS = "over the limit of impacts"
    TOO_MANY_STEPS = "over the limit of steps"


@dataclass
class Trajectory:
    """The arcs follow each other from time 0 to the end. Each starts within a few skins of the last's end."""

    pushed_out: float = 0.0  # how far the start had to be moved
    arcs: list[Arc] = field(default_factory=list)
    impacts: list[Impact] = field(default_factory=list)
    outcome: Outcome = Outcome.FINISHED
    outcome_time: float = 0.0
