"""A Follow body's keys: its own motion where it is on its path, and the repair between whole frames round the rest."""

import math
from collections.abc import Iterator
from itertools import pairwise

from ...physics import Outcome, Trajectory
from ...physics.core.model import note_times
from ...physics.core.tolerances import ON_PATH
from ...physics.core.vectors import ZERO
from ...physics.fit.spans import Span, Values
from ..animation.key_times import safe_gap
from ..base.tolerances import CURVED_PLAYBACK, ON_A_FRAME
from ..inputs.shot import Shot
from .adaptive_fit import sampled_spans


def repaired_frames(trajectory: Trajectory, shot: Shot) -> list[tuple[float, float]]:
    """Returns the intervals in which a Follow body was stepped, held or crushed, widened to whole frames and merged."""
    clock, intervals = shot.clock, trajectory.stepped + trajectory.held
    if shot.body.mode.gravity != ZERO:
        intervals.append((0.0, clock.duration))
    if trajectory.outcome is Outcome.CRUSHED:
        intervals.append((trajectory.outcome_time, clock.duration))
    frames: list[tuple[float, float]] = []
    for start, end in sorted(intervals):
        first = min(math.floor(clock.frame(start) + ON_A_FRAME), clock.end - 1)
        note_times(frames, float(first), float(max(math.ceil(clock.frame(end) - ON_A_FRAME), first + 1)))
    return frames


def own_spans(shot: Shot, start: float, end: float) -> Iterator[Span]:
    """Yields spans that reproduce the object's own location. A segment between two of its keys stays one segment."""
    own, gap = shot.chain.own, safe_gap(shot.clock.start, shot.clock.end)
    tolerance = ON_PATH * shot.radius / float(abs(shot.pose.parent[:3, :3]).max())

    def location(frame: float) -> Values:
        return tuple(own.value("location", frame))

    def is_close(frame: float, values: Values) -> bool:
        return math.dist(values, location(frame)) <= tolerance + CURVED_PLAYBACK * math.hypot(*values)

    knots = [start]
    for frame in own.key_frames("location"):
        if frame - knots[-1] >= gap and end - frame >= gap:
            knots.append(frame)
    for first, last in pairwise([*knots, end]) if start < end else ():
        yield from sampled_spans(location, first, last, is_close, gap, check_frames=True)
