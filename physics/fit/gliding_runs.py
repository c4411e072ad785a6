"""Fits a ball's way over facets that glide. That is done in their frame, so it gets the keys of a still track."""

from bisect import bisect_left
from operator import attrgetter

from ..core.model import GlidingStretch, Trajectory
from ..core.vectors import add, as_vec
from .arc_table import ArcTable
from .smoothed_runs import Rolled, Stretches, rough_spans
from .spans import Span


def gliding_spans(trajectory: Trajectory, radius: float) -> Stretches:
    """Returns the smoothed stretches of all the times in which a ball was simulated in a gliding frame."""
    found: Stretches = {}
    for glide in trajectory.glides if trajectory.strides else ():
        first, stop = (bisect_left(trajectory.arcs, time, key=attrgetter("start")) for time in (glide.start, glide.end))
        if first == stop:
            continue
        arcs, strides = [*map(glide.in_frame, trajectory.arcs[first:stop])], trajectory.strides[first:stop]
        impacts = [impact for impact in trajectory.impacts if glide.start <= impact.time < glide.end]
        table = ArcTable(Trajectory(arcs=arcs, strides=strides, impacts=impacts, crowded=trajectory.crowded))
        for start, (end, spans) in rough_spans([Rolled(table, glide.world, radius)])[0].items():
            found[first + start] = first + end, [_in_world(span, glide) for span in spans]
    return found


def _in_world(span: Span, glide: GlidingStretch) -> Span:
    """Adds the frame's motion. That is linear in time, so each control point moves by the offset at its own time."""
    times = (span.start + (span.end - span.start) * third / 3.0 for third in range(4))
    first, leaving, arriving, last = (
        add(as_vec(point), glide.offset_at(time)) for point, time in zip(span.controls, times, strict=True)
    )
    return Span(span.start, span.end, first, leaving, arriving, last, span.shape)
