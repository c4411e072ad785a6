"""A Follow body's keys: its own motion where it is on its path, and the repair between whole frames round the rest."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from ...physics import Outcome, Trajectory
from ...physics.core.arcs import position_on
from ...physics.core.tolerances import FIT, ON_PATH, SHORT_CUT
from ...physics.core.vectors import ZERO, Vec, dot, scale, sub
from ...physics.fit.spans import Span, Values
from ..animation.key_times import safe_gap
from ..base.tolerances import CURVED_PLAYBACK, ON_A_FRAME, STRAIGHT_PLAYBACK
from ..inputs.shot import Shot
from ..inputs.transform_chain import Pose
from .adaptive_fit import sampled_spans

# A count of frames. A walker's own keys are worth going back to for so long.
_LEAST_LEVEL_RUN = 3


class FollowStretch(NamedTuple):
    """Some whole frames of a Follow body's path."""

    start: float
    end: float
    #: If it moves as its own animation does, how far it is from that. A walker is higher or lower.
    offset: Vec | None


def stretches_of(trajectory: Trajectory, shot: Shot) -> Iterator[FollowStretch]:
    """Divides the range into the stretches in which the body moves as its own animation does, and the repaired ones."""
    frame, last = float(shot.clock.start), float(shot.clock.end)
    own = _undisturbed if shot.body.mode.gravity == ZERO else _level_runs
    for stretch in own(trajectory, shot):
        if frame < stretch.start:
            yield FollowStretch(frame, stretch.start, None)
        yield stretch
        frame = stretch.end
    if frame < last:
        yield FollowStretch(frame, last, None)


def _undisturbed(trajectory: Trajectory, shot: Shot) -> Iterator[FollowStretch]:
    """Yields the stretches in which a body that does not walk was not stepped, held or crushed."""
    clock, intervals = shot.clock, trajectory.stepped + trajectory.held
    if trajectory.outcome is Outcome.CRUSHED:
        intervals.append((trajectory.outcome_time, clock.duration))
    frame = clock.start
    for start, end in sorted(intervals):
        first = min(math.floor(clock.frame(start) + ON_A_FRAME), clock.end - 1)
        if frame < first:
            yield FollowStretch(float(frame), float(first), ZERO)
        frame = max(frame, math.ceil(clock.frame(end) - ON_A_FRAME), first + 1)
    if frame < clock.end:
        yield FollowStretch(float(frame), float(clock.end), ZERO)


def _level_runs(trajectory: Trajectory, shot: Shot) -> Iterator[FollowStretch]:
    """Yields the stretches in which a walker keeps one height above or below its own animation."""
    clock, up, tolerance = shot.clock, shot.up, FIT * shot.bare_fit_radius
    knots = sorted(
        [arc.start + share * arc.duration for arc in trajectory.arcs for share in (0.0, 0.5)]
        + [arc.start - shot.launched for arc in shot.reference_path]
    )

    def offset_at(time: float) -> Vec:
        return sub(position_on(trajectory.arcs, time), position_on(shot.reference_path, shot.launched + time))

    def rise_at(frame: float) -> Vec:
        height = dot(offset_at(clock.time(frame)), up)
        return scale(up, height) if abs(height) > ON_PATH * shot.bare_fit_radius else ZERO

    def keeps(offset: Vec, frame: int) -> bool:
        # Clear of the frame's ends, on either side of which there may be a cut.
        first, last = clock.time(frame + ON_A_FRAME), clock.time(frame + 1 - ON_A_FRAME)
        times = (first, last, *knots[bisect_left(knots, first) : bisect_left(knots, last)])
        return all(math.dist(offset_at(time), offset) <= tolerance for time in times)

    start = clock.start
    while start < clock.end:
        offset, end = rise_at(start + 0.5), start
        while end < clock.end and keeps(offset, end):
            end += 1
        if end - start >= _LEAST_LEVEL_RUN:
            yield FollowStretch(float(start), float(end), rise_at((start + end) // 2 + 0.5))
        start = max(end, start + 1)


def own_spans(shot: Shot, start: float, end: float, offset: Vec, pose_at: Callable[[float], Pose]) -> Iterator[Span]:
    """Yields spans that reproduce the object's own location, moved by an offset in the world.

    A segment between two of its keys stays one segment.
    """
    own, gap = shot.chain.own, safe_gap(shot.clock.start, shot.clock.end)
    # In the units of its location.
    radius = shot.bare_fit_radius / float(abs(shot.pose.parent[:3, :3]).max())

    def location(frame: float) -> Values:
        values = own.value("location", frame)
        return tuple(values if offset == ZERO else (values + pose_at(frame).to_parent @ offset).tolist())

    def is_close(frame: float, values: Values) -> bool:
        size = math.hypot(*values)
        # So far out that rounding could break the promise, only as much is allowed as no key can avoid.
        rounding = min(CURVED_PLAYBACK * size, max(STRAIGHT_PLAYBACK * size, SHORT_CUT * radius))
        return math.dist(values, location(frame)) <= ON_PATH * radius + rounding

    knots = [start]
    for frame in own.key_frames("location"):
        if frame - knots[-1] >= gap and end - frame >= gap:
            knots.append(frame)
    for first, last in pairwise([*knots, end]):
        yield from sampled_spans(location, first, last, is_close, gap, check_frames=True)
