"""Finds solids that cut a corner of something within a step, and are clear of it or on its far side at the end."""

import math

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.vector_arrays import dot, ranges
from ..solid_contacts.contacts import Unguarded
from ..solid_contacts.members import Members
from ..solid_contacts.separation import separation
from ..solid_contacts.tolerances import LIP

# In scales: how far a pair closes between two of the times at which it is measured. It can cut half as deep unseen.
_SPACING = 0.015
# In scales: a pair that ends further than this beyond its first axis is measured on its way.
_CROSSED = 2.0 * LIP
# In scales: the margin for that. Only overlaps are looked for.
_MARGIN = 0.1
# A cosine. An overlap that lasts to the end of the step is undone there, if its axis has turned by less.
_SAME_WAY = 0.95
# A count: the most such times for one pair.
_MOST_SAMPLES = 64


def first_graze(members: Members, unguarded: list[Unguarded], moves: Floats, duration: float) -> float | None:
    """Returns the least share of the step at which a pair is deeper than a lip, unless its end undoes that.

    A pair that is still apart along its first axis at the end has been so all along.
    """
    if not unguarded:
        return None
    ways, first, after = members.speeds(moves), math.inf, members.poses.moved(moves)
    for pairs, gaps in unguarded:
        scales = members.radius[gaps.sides].min(axis=0)
        closing = ways[gaps.sides].sum(axis=0) + gaps.advance * duration
        if not len(chosen := np.flatnonzero(gaps.gap - closing < -_CROSSED * scales)):
            continue
        pairs, gaps, scales = pairs.take(chosen), gaps.take(chosen), scales[chosen]
        ends = pairs.gaps_along(gaps.normal, after.of(gaps.sides[0]), after.of(gaps.sides[1]), duration)
        if len(crossed := np.flatnonzero(ends < -_CROSSED * scales)):
            found = _first_overlap(
                members, Unguarded(pairs.take(crossed), gaps.take(crossed)), ends[crossed], moves, duration
            )
            first = min(first, found)
    return first if first < math.inf else None


def _first_overlap(members: Members, crossing: Unguarded, ends: Floats, moves: Floats, duration: float) -> float:
    """Measures pairs from the time at which they cross their axes up to the end, where they have these gaps."""
    pairs, gaps = crossing
    scales, starts = members.radius[gaps.sides].min(axis=0), np.maximum(gaps.gap, 0.0)
    counts: Indices = np.minimum(np.ceil(-ends / (_SPACING * scales)), _MOST_SAMPLES).astype(np.intp) + 1
    rows = np.arange(len(counts)).repeat(counts)
    left = ranges(np.zeros_like(counts), counts) * (ends / (ends - starts) / counts)[rows]
    first, second = (
        members.poses.of(side).moved(moves.take(side, axis=1) * (1.0 - left)) for side in gaps.sides[:, rows]
    )
    placed = pairs.take(rows).placed(first, second, (1.0 - left) * duration)
    found, last = separation(*placed, scales[rows], _MARGIN * scales[rows]), np.flatnonzero(left == 0.0)[rows]
    is_deep = found.gap < -LIP * scales[rows]
    is_mended = is_deep[last] & (dot(found.axis, found.axis.take(last, axis=1)) > _SAME_WAY)
    return float(1.0 - left.max(where=is_deep & ~is_mended, initial=-math.inf))
