"""What the preview draws of one body, in world space."""

import math
from dataclasses import dataclass, field

import numpy as np

from ...physics import Outcome, Trajectory
from ...physics.core.arcs import position_on
from ...physics.core.arrays import Flags, Floats
from ...physics.core.vectors import Vec
from ...physics.fit.polyline import Polyline
from ..base.tolerances import ON_A_FRAME
from ..inputs.shot import Shot

# In radii: how far the drawn line may be from the path.
_TOLERANCE = 0.02
# In seconds: the way to a failure is marked for so long.
_RUN_UP = 0.25
_MOST_ARCS = 50_000
# For all bodies together, though each may have the least.
_MOST_IMPACTS, _MOST_TICKS, _LEAST = 1_000, 4_000, 10
_ENDINGS = {
    Outcome.FINISHED: "Ends",
    Outcome.AT_REST: "Rests",
    Outcome.STOPPED: "Stops",
    Outcome.CAUGHT: "Caught",
    Outcome.STUCK: "Stuck",
    Outcome.CRUSHED: "Crushed",
}
_FAILURES = set(Outcome) - {Outcome.FINISHED, Outcome.AT_REST, Outcome.STOPPED, Outcome.CAUGHT}


def _no_points() -> Floats:
    return np.empty((0, 3))


@dataclass(eq=False)
class Picture:
    radius: float
    end: Vec | None  # None while it is unfinished
    ending: str
    #: Where the promise cannot be kept or the bake would refuse, and what to call that.
    failures: list[tuple[Vec, str]] = field(default_factory=list)
    line: Floats = field(default_factory=_no_points)
    #: For each segment of the line.
    fails: Flags = field(default_factory=lambda: np.empty(0, bool))
    ticks: Floats = field(default_factory=_no_points)
    tick_frames: Floats = field(default_factory=lambda: np.empty(0))
    #: At each impact: the centre, the contact point and the normal.
    centres: Floats = field(default_factory=_no_points)
    contacts: Floats = field(default_factory=_no_points)
    normals: Floats = field(default_factory=_no_points)
    impact_count: int = 0


def refused_picture(place: Vec, radius: float) -> Picture:
    return Picture(radius, None, "", [(place, "Cannot be baked")])


def picture_of(shot: Shot, trajectory: Trajectory, among: int, is_finished: bool, is_refused: bool = False) -> Picture:
    """`among` is how many bodies are drawn. The trajectory may be on any clock."""
    line, clock = Polyline(trajectory.arcs[:_MOST_ARCS]), shot.clock
    picture = Picture(shot.radius, None, "", impact_count=len(trajectory.impacts))
    times = line.times(_TOLERANCE * shot.radius)
    picture.line, picture.fails = line.at(times), np.full(len(times) - 1, is_refused)
    has_stopped = is_finished and trajectory.outcome is not Outcome.FINISHED
    moving = (min(trajectory.outcome_time, line.end) if has_stopped else line.end) - line.start
    last = math.floor(clock.frame(moving) + ON_A_FRAME)
    stride = 10 ** math.ceil(math.log10(max((last - clock.start) / max(_MOST_TICKS // among, _LEAST), 1.0)))
    picture.tick_frames = np.arange(math.ceil(clock.start / stride) * stride, last + 1, stride, np.float64)
    picture.ticks = line.at(line.start + (picture.tick_frames - clock.start) / clock.fps)
    if impacts := [i for i in trajectory.impacts[: max(_MOST_IMPACTS // among, _LEAST)] if i.time <= line.end]:
        picture.centres = line.at(np.array([impact.time for impact in impacts]))
        picture.contacts, picture.normals = np.array([(i.point, i.normal) for i in impacts]).transpose(1, 0, 2)
    if is_finished:
        _add_ending(picture, shot, trajectory, times - line.start)
    return picture


def _add_ending(picture: Picture, shot: Shot, trajectory: Trajectory, times: Floats) -> None:
    """The trajectory's times count from the body's first frame."""
    arcs, clock, time = trajectory.arcs, shot.clock, trajectory.outcome_time
    picture.end = arcs[-1].position_at(arcs[-1].duration)
    picture.ending = f"{_ENDINGS.get(trajectory.outcome, 'Over a limit')} at frame {clock.frame(time):.0f}"
    middles, bad = 0.5 * (times[1:] + times[:-1]), list(trajectory.held)
    if trajectory.outcome in _FAILURES:
        picture.failures.append((picture.end, picture.ending))
        bad.append((time - _RUN_UP, math.inf))
        picture.end = None
    if trajectory.breach:
        start, other = trajectory.breach
        picture.failures.append((position_on(arcs, start), f"Enters {other} at frame {clock.frame(start):.0f}"))
        bad.append((start, math.inf))
    if trajectory.pushed_out or trajectory.started_in:
        picture.failures.append((shot.body.position, "Starts inside"))
    for start, end in bad:
        picture.fails |= (times[1:] > start) & (middles < end)
