"""Finds solids that cut a corner of something within a step, although they are clear of it at both ends."""

import math

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.vector_arrays import ranges
from ..solid_contacts.candidates import PiecePairs
from ..solid_contacts.contacts import Unguarded
from ..solid_contacts.members import Members
from ..solid_contacts.polytopes import PlacedPieces
from ..solid_contacts.separation import gaps_along, separation
from ..solid_contacts.tolerances import LIP

# In scales: how far a pair closes between two of the times at which it is measured. It can cut half as deep unseen.
_SPACING = 0.015
# A count: the most such times for one pair.
_MOST_SAMPLES = 64


def first_graze(members: Members, unguarded: list[Unguarded], moves: Floats, duration: float) -> float | None:
    """Returns the least share of the step at which a pair is deeper than a lip, if it is clear again by the end.

    A pair that is still apart along its first axis at the end has been so all along.
    """
    ways, first = members.speeds(moves), math.inf
    for pairs, gaps in unguarded:
        scales = members.radius[gaps.sides].min(axis=0)
        closing = ways[gaps.sides].sum(axis=0) + gaps.advance * duration
        if not len(chosen := np.flatnonzero(gaps.gap - closing < -2.0 * LIP * scales)):
            continue
        ends = gaps_along(
            *_placed(members, pairs.take(chosen), moves, np.ones(len(chosen)), duration), gaps.normal[:, chosen]
        )
        is_crossed = ends < -2.0 * LIP * scales[chosen]
        if not len(chosen := chosen[is_crossed]):
            continue
        ends, starts = ends[is_crossed], np.maximum(gaps.gap[chosen], 0.0)
        counts: Indices = np.minimum(np.ceil(-ends / (_SPACING * scales[chosen])), _MOST_SAMPLES).astype(np.intp) + 1
        # From the time at which it crosses that axis up to the end.
        left = (ranges(np.zeros_like(counts), counts) / counts.repeat(counts)) * (ends / (ends - starts)).repeat(counts)
        rows = chosen.repeat(counts)
        found = separation(
            *_placed(members, pairs.take(rows), moves, 1.0 - left, duration), scales[rows], gaps.margin[rows]
        )
        is_deep = found.gap < -LIP * scales[rows]
        is_deep &= ~is_deep[left == 0.0].repeat(counts)
        first = min(first, 1.0 - left.max(where=is_deep, initial=-math.inf))
    return first if first < math.inf else None


def _placed(
    members: Members, pairs: PiecePairs, moves: Floats, shares: Floats, duration: float
) -> tuple[PlacedPieces, PlacedPieces]:
    """Returns both sides of each pair as they are at its share of the step."""
    a, b = pairs.labels[:2]
    first = members.poses.of(a).moved(moves.take(a, axis=1) * shares)
    second = None if pairs.is_on_colliders else members.poses.of(b).moved(moves.take(b, axis=1) * shares)
    return pairs.placed(first, second, shares * duration)
