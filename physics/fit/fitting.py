"""Turns a trajectory's arcs into as few spans as hold its shape."""

import math
from collections.abc import Iterator

from ..core.arcs import Arc
from ..core.model import Trajectory
from ..core.tolerances import FIT, KINK, SKIN
from ..core.vectors import ZERO, Vec, add_scaled, length, sub
from .smoothed_runs import Stretches
from .spans import Shape, Span


def fitted_spans(
    trajectory: Trajectory, radius: float, rough: Stretches | None = None, tolerance: float | None = None
) -> Iterator[Span]:
    """Yields the Bezier spans of a whole trajectory, in order and timed in seconds.

    An arc in flight is one span, exactly. A smooth run of arcs shares spans. The stretches in `rough` have theirs
    already. Spans stray from the arcs by at most `tolerance`, which by default is `FIT` radii.
    """
    arcs, rough = trajectory.arcs, rough or {}
    jumps = set(trajectory.jumps)
    breaks = jumps.union(impact.time for impact in trajectory.impacts)
    # An arc ends where the next begins, which closes the jumps of a few skins between them.
    joints = [arc.position for arc in arcs] + [arcs[-1].position_at(arcs[-1].duration)]
    first = 0
    while first < len(arcs):
        if first in rough:
            first, spans = rough[first]
            yield from spans
            continue
        stop = first + 1
        if arcs[first].start in jumps:
            yield Span.held(arcs[first].start, arcs[stop].start, joints[first], joints[stop])
            first = stop
            continue
        while stop < len(arcs) and stop not in rough:
            if arcs[stop].start in breaks or _is_kink(arcs[stop - 1], arcs[stop]):
                break
            stop += 1
        while first < stop:
            span, first = _longest_span(arcs, joints, first, stop, radius, tolerance or FIT * radius)
            yield span


def _is_kink(before: Arc, after: Arc) -> bool:
    """Whether two arcs need a key between them: the velocity jumps, or the body starts or stops."""
    if (before.velocity == before.acceleration == ZERO) != (after.velocity == after.acceleration == ZERO):
        return True
    arriving = before.velocity_at(before.duration)
    return math.dist(arriving, after.velocity) > KINK * max(length(arriving), length(after.velocity))


def _longest_span(
    arcs: list[Arc], joints: list[Vec], first: int, stop: int, radius: float, tolerance: float
) -> tuple[Span, int]:
    """Returns a span that fits as many arcs from `first` on as it can find, and the number of the next arc.

    It doubles the count of arcs while they fit, and then bisects.
    """
    good, best = first + 1, _span_over(arcs, joints, first, first + 1, radius)
    bad = stop + 1
    while good + 1 < bad:
        trial = min(first + 2 * (good - first), stop) if bad > stop else (good + bad) // 2
        span = _span_over(arcs, joints, first, trial, radius)
        # A span that does not fit is most likely to show it in the middle.
        middle = (first + trial) // 2
        if all(_error_bound(span, arc) <= tolerance for arc in arcs[middle:trial] + arcs[first:middle]):
            good, best = trial, span
        else:
            bad = trial
    return best, good


def _span_over(arcs: list[Arc], joints: list[Vec], first: int, stop: int, radius: float) -> Span:
    """Returns the cubic Hermite span from the arc `first` up to `stop`, or a straight one if it hardly differs."""
    opening, closing = arcs[first], arcs[stop - 1]
    start, end = opening.start, closing.start + closing.duration
    a, d = joints[first], joints[stop]
    if stop == first + 1 and opening.acceleration == ZERO:
        return Span.straight(start, end, a, d)
    third = (opening.duration if stop == first + 1 else end - start) / 3
    b, c = add_scaled(a, opening.velocity, third), add_scaled(d, closing.velocity_at(closing.duration), -third)
    way, least = sub(d, a), SKIN * radius
    if math.dist(b, add_scaled(a, way, 1 / 3)) <= least and math.dist(c, add_scaled(a, way, 2 / 3)) <= least:
        return Span.straight(start, end, a, d)
    return Span(start, end, a, b, c, d, Shape.CURVED)


def _error_bound(span: Span, arc: Arc) -> float:
    """Returns an upper bound on the distance between the two while the arc lasts, from their control points."""
    if span.end <= span.start:
        return math.inf
    part, third = span.between(arc.start, arc.start + arc.duration), arc.duration / 3
    last = arc.position_at(arc.duration)
    return max(
        math.dist(part.first, arc.position),
        math.dist(part.leaving, add_scaled(arc.position, arc.velocity, third)),
        math.dist(part.arriving, add_scaled(last, arc.velocity_at(arc.duration), -third)),
        math.dist(part.last, last),
    )
