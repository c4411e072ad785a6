"""What the preview draws of one body, in world space."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ...physics import Impact, Outcome, Trajectory
from ...physics.core.arcs import position_on
from ...physics.core.arrays import Flags, Floats
from ...physics.core.solid import Solid
from ...physics.core.vectors import ZERO, Vec
from ...physics.fit.polyline import Polyline
from ...physics.fit.solid_points import SolidPoints
from ..base.language import phrase, say
from ..base.tolerances import ON_A_FRAME
from ..inputs.shot import Shot
from ..outputs.points_and_path import drawn_radius
from ..properties.record import PinResults
from ..simulate.diagnostics import is_misplaced
from .outlines import outline_of

# In radii: how far the drawn line may be from the path. A smaller value needs more points.
_TOLERANCE = 0.02
# In seconds: the path is marked as failing for so long before a failure.
_RUN_UP = 0.25
# A count of arcs for one body. The rest of a longer path is not drawn, which bounds the time that a picture takes.
_MOST_ARCS = 50_000
# A count of impacts that are drawn, shared among all bodies. Each shows its earliest.
_MOST_IMPACTS = 1_000
# A count of frame ticks, shared among all bodies. With more, only every tenth frame gets one, or every hundredth.
_MOST_TICKS = 4_000
# A count: each body's share of the impacts and of the ticks is at least this, however many bodies there are.
_LEAST_PER_BODY = 10
# A count of the impacts of solids that are drawn, shared among all bodies. Each shows its hardest, or none.
_MOST_OUTLINES = 24
# A count: the most of those for one solid. Its outlines overlap where it rattles to rest.
_MOST_OUTLINES_EACH = 6
_ENDINGS = {
    Outcome.FINISHED: phrase("Ends"),
    Outcome.AT_REST: phrase("Rests"),
    Outcome.STOPPED: phrase("Stops"),
    Outcome.CAUGHT: phrase("Caught"),
    Outcome.STUCK: phrase("Stuck"),
    Outcome.CRUSHED: phrase("Crushed"),
}
_FAILURES = set(Outcome) - {Outcome.FINISHED, Outcome.AT_REST, Outcome.STOPPED, Outcome.CAUGHT}


def _no_points() -> Floats:
    return np.empty((0, 3))


class DrawnPin(NamedTuple):
    """A pin as the preview shows it."""

    number: int
    place: Vec
    #: The frame on which it is wanted, or else met, if there is one, and the same as a time of the shared clock.
    frame: float | None
    time: float
    is_met: bool
    label: str


@dataclass(eq=False)
class Picture:
    """One body's path, frame ticks, impacts and ending, as points to draw."""

    radius: float
    end: Vec | None  # None while it is unfinished
    ending: str
    #: Where the body would enter a surface, get stuck or be refused, and the label for that.
    failures: list[tuple[Vec, str]] = field(default_factory=list)
    line: Floats = field(default_factory=_no_points)
    #: For each segment of the line, whether it is drawn as failing.
    fails: Flags = field(default_factory=lambda: np.empty(0, bool))
    ticks: Floats = field(default_factory=_no_points)
    tick_frames: Floats = field(default_factory=lambda: np.empty(0))
    #: At each impact: the centre, the contact point and the normal.
    centres: Floats = field(default_factory=_no_points)
    contacts: Floats = field(default_factory=_no_points)
    normals: Floats = field(default_factory=_no_points)
    impact_frames: list[float] = field(default_factory=list)
    impact_count: int = 0
    pins: list[DrawnPin] = field(default_factory=list)
    pin_results: PinResults | None = None
    #: A capsule's segment, and its lower centre at the start.
    segment: Vec = ZERO
    start: Vec | None = None
    #: A solid's outlines, as pairs of points: at the impacts that are drawn, and at its end.
    outlines: tuple[Floats, Floats] | None = None


def refused_picture(place: Vec, radius: float) -> Picture:
    """Returns the picture of a body that cannot be baked, which only marks its place."""
    return Picture(radius, None, "", [(place, say("Cannot be baked"))])


def picture_of(shot: Shot, trajectory: Trajectory, among: int, is_finished: bool, is_refused: bool = False) -> Picture:
    """Returns the picture of a trajectory, finished or not.

    `among` is how many bodies are drawn. The trajectory may be on any clock.
    """
    line, clock = Polyline(trajectory.arcs[:_MOST_ARCS]), shot.clock
    solid = shot.body.solid
    radius = drawn_radius(shot.radius, solid.shape.reach if solid else 0.0)
    picture = Picture(radius, None, "", impact_count=len(trajectory.impacts))
    if shot.settings.is_capsule():
        picture.segment, picture.start = shot.segment, trajectory.arcs[0].position
    times = line.times(_TOLERANCE * shot.radius)
    picture.line, picture.fails = line.at(times), np.full(len(times) - 1, is_refused)
    has_stopped = is_finished and trajectory.outcome is not Outcome.FINISHED
    moving = (min(trajectory.outcome_time, line.end) if has_stopped else line.end) - line.start
    last = math.floor(clock.frame(moving) + ON_A_FRAME)
    stride = 10 ** math.ceil(math.log10(max((last - clock.start) / max(_MOST_TICKS // among, _LEAST_PER_BODY), 1.0)))
    picture.tick_frames = np.arange(math.ceil(clock.start / stride) * stride, last + 1, stride, np.float64)
    picture.ticks = line.at(line.start + clock.times(picture.tick_frames))
    most_impacts = max(_MOST_IMPACTS // among, _LEAST_PER_BODY)
    impacts = [impact for impact in trajectory.impacts[: None if solid else most_impacts] if impact.time <= line.end]
    if solid:
        impacts = _main_impacts(impacts, line, solid, min(_MOST_OUTLINES // among, _MOST_OUTLINES_EACH))
        times = _add_solid(picture, solid, trajectory, impacts, times, is_refused)
    if impacts:
        picture.centres = line.at(np.array([impact.time for impact in impacts]))
        picture.contacts, picture.normals = np.array([(i.point, i.normal) for i in impacts]).transpose(1, 0, 2)
    if is_finished:
        _add_ending(picture, shot, trajectory, times - line.start)
        picture.impact_frames = [clock.frame(impact.time) for impact in impacts]
        picture.pins, picture.pin_results = list(_drawn_pins(shot)), shot.pin_results
    return picture


def _main_impacts(impacts: list[Impact], line: Polyline, solid: Solid, most: int) -> list[Impact]:
    """Returns a solid's hardest impacts in order of time, without those at about the place of a harder one."""
    chosen: list[Impact] = []
    speeds = np.array([impact.speed for impact in impacts])
    places = line.at(np.array([impact.time for impact in impacts]))
    while len(chosen) < most and speeds.any():
        hardest = int(speeds.argmax())
        chosen.append(impacts[hardest])
        speeds[np.linalg.norm(places - places[hardest], axis=1) < solid.shape.reach] = 0.0
    return sorted(chosen)


def _add_solid(
    picture: Picture, solid: Solid, trajectory: Trajectory, impacts: list[Impact], times: Floats, is_refused: bool
) -> Floats:
    """Adds a solid's outlines, and returns the times of the line's points. A hinged part's line is that of its tip."""
    count = min(len(trajectory.arcs), _MOST_ARCS)
    points = SolidPoints(solid, replace(trajectory, arcs=trajectory.arcs[:count], strides=trajectory.strides[:count]))
    outlines = points.at(np.array([*(impact.time for impact in impacts), times[-1]]), outline_of(solid.shape))
    picture.outlines = outlines[:-1], outlines[-1:]
    if solid.joint:
        # They would lie on top of each other.
        picture.ticks, picture.tick_frames = picture.ticks[:0], picture.tick_frames[:0]
    if solid.joint and solid.joint.is_hinge:
        times = points.tip_times(_TOLERANCE * picture.radius)
        picture.line, picture.fails = points.tip_at(times), np.full(len(times) - 1, is_refused)
    return times


def _drawn_pins(shot: Shot) -> Iterator[DrawnPin]:
    for pin in shot.pins if shot.pin_results else ():
        met = shot.pin_results.frames[pin.number] if shot.pin_results else None
        frame = met if pin.time is None else shot.clock.frame(pin.time - shot.launched)
        time = shot.launched + shot.clock.time(shot.clock.start if frame is None else frame)
        label = say("Pin {number}", number=pin.number + 1)
        if frame is not None:
            text = phrase("{pin} ({frame:g})") if pin.time is None else phrase("{pin} at {frame:g}")
            label = say(text, pin=label, frame=round(frame, 1))
        if pin.name:
            yield DrawnPin(pin.number, pin.path.at(time), frame, time, met is not None, label)


def _add_ending(picture: Picture, shot: Shot, trajectory: Trajectory, times: Floats) -> None:
    """Adds how the body ends, and marks where its path fails.

    `times` are those of the line's points. They count from the body's first frame, as the trajectory's outcome does.
    """
    arcs, clock, time = trajectory.arcs, shot.clock, trajectory.outcome_time
    picture.end = arcs[-1].position_at(arcs[-1].duration)
    ending = say(_ENDINGS.get(trajectory.outcome, phrase("Over a limit")))
    picture.ending = say("{ending} at frame {frame:.0f}", ending=ending, frame=clock.frame(time))
    middles, bad = 0.5 * (times[1:] + times[:-1]), list(trajectory.held)
    for start, end in trajectory.squeezed:
        text = say("{ending} at frame {frame:.0f}", ending=say(_ENDINGS[Outcome.CRUSHED]), frame=clock.frame(start))
        picture.failures.append((position_on(arcs, start), text))
        bad.append((start - _RUN_UP, end))
    if trajectory.outcome in _FAILURES:
        picture.failures.append((picture.end, picture.ending))
        bad.append((time - _RUN_UP, math.inf))
        picture.end = None
    if trajectory.breach:
        start, other = trajectory.breach
        picture.failures.append(
            (
                position_on(arcs, start),
                say("Enters {other} at frame {frame:.0f}", other=other, frame=clock.frame(start)),
            )
        )
        bad.append((start, math.inf))
    if is_misplaced(shot, trajectory) or trajectory.started_in:
        picture.failures.append((shot.body.position, say("Starts inside")))
    for start, end in bad:
        picture.fails |= (times[1:] > start) & (middles < end)
