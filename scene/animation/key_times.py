"""Chooses key times that Blender can store, and plays back faithfully."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from ...physics.core.arrays import Flags, Floats
from ...physics.fit.spans import Shape, Span, Track, Values
from ..base import float32
from ..base.tolerances import COARSE_FRAME, FINEST_GAP, SNAP, UNMERGED


def safe_gap(start: float, end: float) -> float:
    """Returns a gap in frames that Blender will not merge, anywhere in the range, even after rounding."""
    return UNMERGED + 2 * float32.step(max(abs(start), abs(end)))


def least_gap(time: float, shape: Shape) -> float:
    """Returns the shortest span, in frames, that can be stored at this time. A curved one needs room for handles."""
    return max(FINEST_GAP, float32.step(time) * (3 if shape is Shape.CURVED else 1))


def least_gaps(times: Floats) -> Floats:
    """Returns `least_gap` for a straight span at each of the times."""
    return np.maximum(FINEST_GAP, float32.steps(times))


def on_stored_frames(frames: Floats, rounding: Callable[[Floats], Floats] = np.rint) -> Floats:
    """Rounds frames to those that Blender can store and go to."""
    grids = float32.steps(np.maximum(np.abs(frames), 1.0))
    return rounding(frames / grids) * grids


def on_shared_grids(times: Floats, is_moving: Flags) -> Floats:
    """Returns stored key times with both ends of each moving span on the grid that keeps Blender's playback exact."""
    if max(-times[0], times[-1]) < COARSE_FRAME:
        return times
    times = times.copy()
    for number in np.flatnonzero(is_moving).tolist():
        start, end = times[number : number + 2].tolist()
        if (grid := _shared_grid(start, end)) and end - start >= 3 * grid:
            times[number : number + 2] = math.ceil(start / grid) * grid, math.floor(end / grid) * grid
    return times


def held_for(key: float) -> float:
    """Returns for how many frames on either side of a key Blender still plays that key's value."""
    step = float32.step(max(abs(key), 1.0))
    return math.floor(SNAP / step) * step


def thinned(spans: list[Span], is_clear: Callable[[Span, Track], bool]) -> list[Span]:
    """Replaces keys that Blender would merge by a short cut across them, wherever that is clear.

    The cut lasts under two safe gaps and never covers a whole frame. Elsewhere the path is unchanged.
    """
    gap = safe_gap(spans[0].start, spans[-1].end)
    crowded = [time for span in spans if span.end - span.start < gap for time in (span.start, span.end)]
    if not crowded:
        return spans
    track = Track(spans)
    knots = track.knots
    frames = {float(round(time)) for time in crowded if abs(time - round(time)) < 2 * gap}
    kept = _spaced(knots, sorted(frames | {knots[0], knots[-1]}), gap)
    cuts = []
    for start, end in pairwise(kept):
        for a, b in _cut_intervals(start, end, knots[bisect_right(knots, start) : bisect_left(knots, end)], gap):
            if is_clear(cut := Span.straight(a, b, track.at(a), track.at(b)), track):
                cuts.append(cut)
    result, time = [], knots[0]
    for cut in cuts:
        if time < cut.start:
            result += track.between(time, cut.start)
        result.append(cut)
        time = cut.end
    return result + track.between(time, knots[-1]) if time < knots[-1] else result


def _spaced(knots: list[float], anchors: list[float], gap: float) -> list[float]:
    """Returns the times to keep: every anchor, and each knot that is a gap from the last kept and the next anchor."""
    kept, upcoming = [anchors[0]], anchors[:0:-1]
    for knot in knots:
        while upcoming and upcoming[-1] <= knot:
            kept.append(upcoming.pop())
        if upcoming and knot - kept[-1] >= gap and upcoming[-1] - knot >= gap:
            kept.append(knot)
    return kept


def _cut_intervals(start: float, end: float, dropped: list[float], gap: float) -> list[tuple[float, float]]:
    """Returns the intervals between two kept times that short cuts must cover to leave out the `dropped` knots."""
    if not dropped:
        return []
    if end - start < 2 * gap:
        return [(start, end)]
    early, late = dropped[0] < start + gap, dropped[-1] > end - gap
    if early and late and end - start < 3 * gap:
        return [(start, start + gap), (start + gap, end)]
    return [(start, start + gap)] * early + [(end - gap, end)] * late


def storable(spans: list[Span], may_curve: bool, shifts: Sequence[float] = ()) -> list[Span] | None:
    """Rounds the spans' times to float32, and separates keys that fall together. The path keeps its shape exactly.

    Returns None if there are more keys than the range has room for. `may_curve` leaves room for handles
    in straight spans too. `shifts` are added to the spans' ends.
    """
    shapes = [Shape.CURVED if may_curve else span.shape for span in spans] + [Shape.HELD]
    times, is_late = [spans[0].start], max(-spans[0].start, spans[-1].end) >= COARSE_FRAME
    for number, span in enumerate(spans):
        end, step = span.end + (shifts[number] if shifts else 0.0), float32.step(span.end)
        grid = step if abs(end) >= 1.0 else float32.step(1.0)
        if is_late and shapes[number + 1] is Shape.CURVED:
            grid = max(grid, _shared_grid(*spans[number + 1][:2]))
        time = round(end / grid) * grid
        if time - times[-1] < 3 * step + FINEST_GAP:
            time = max(time, math.ceil((times[-1] + least_gap(end, shapes[number])) / grid) * grid)
        times.append(time)
    # Whatever was pushed past the end is pushed back.
    times[-1] = spans[-1].end
    for number in range(len(spans) - 1, -1, -1):
        latest = times[number + 1] - least_gap(times[number + 1], shapes[number])
        if times[number] <= latest:
            break
        if number == 0:
            return None
        times[number] = latest
    return [span.retimed(start, end) for span, (start, end) in zip(spans, pairwise(times), strict=True)]


def handle_length(start: float, end: float) -> float:
    """Returns a handle's length in frames: a third of the segment, on the grid that keeps Blender's playback exact."""
    third, grid = (end - start) / 3, _shared_grid(start, end)
    return float32.on_grid(third, grid) if grid else third


def handle_lengths(times: Floats) -> Floats:
    """Returns `handle_length` for each segment between these key times."""
    if max(-times[0], times[-1]) < COARSE_FRAME:
        return (times[1:] - times[:-1]) / 3
    return np.array([handle_length(start, end) for start, end in pairwise(times.tolist())])


def played_share(span: Span, time: float) -> float:
    """Returns the parameter, from 0 to 1, at which Blender plays a span at this time, with its handles rounded."""
    duration = span.end - span.start
    u = share = (time - span.start) / duration
    if span.shape is Shape.CURVED and (lead := 3 * handle_length(span.start, span.end) / duration - 1):
        for _ in range(6):
            u = share - lead * u * (1 - u) * (1 - 2 * u)
    return u


def played(span: Span, time: float) -> Values:
    """Returns the values that Blender plays for a span at this time."""
    return span.at(span.start + played_share(span, time) * (span.end - span.start))


def _shared_grid(start: float, end: float) -> float:
    """Returns the float32 step that all four times of a Bezier segment must lie on, or 0 before COARSE_FRAME."""
    farthest = max(abs(start), abs(end))
    return float32.step(max(farthest, end - start)) if farthest >= COARSE_FRAME else 0.0
