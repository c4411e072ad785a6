"""How two bodies lie to each other. Each is a sphere swept along a segment, which has no length but in a capsule.

All segments are parallel. So as the lower centre of one body sees the other, that is a single segment too: from minus
the first one's to the other's.
"""

import math

import numpy as np

from . import vector_arrays
from .arrays import Floats
from .tolerances import TINY
from .vectors import ZERO, Vec, add, add_scaled, dot, scale, sub, unit

# In radians: more than segments differ by that are rounded to be shared, and too little to show in any depth.
_ROUNDED = 1e-4


def are_parallel(segment: Vec, other_segment: Vec) -> bool:
    """Whether two segments point the same way, but for rounding. One without length is parallel to all."""
    return ZERO in (segment, other_segment) or math.dist(unit(segment), unit(other_segment)) <= _ROUNDED


def corners_between(segment: Vec, other_segment: Vec) -> tuple[Vec, Vec, Vec]:
    """Returns what a body's lower centre meets of the other, as a triangle without area about the other's."""
    return scale(segment, -1.0), other_segment, other_segment


def offset_between(place: Vec, segment: Vec, other_place: Vec, other_segment: Vec) -> Vec:
    """Returns the shortest vector from the other's segment to a body's own. The places are their lower ends."""
    offset = sub(place, other_place)
    if segment == ZERO == other_segment:
        return offset
    offset, both = sub(offset, other_segment), add(segment, other_segment)
    return add_scaled(offset, both, _clamped(-dot(offset, both) / (dot(both, both) + TINY)))


def distance_between(place: Vec, segment: Vec, other_place: Vec, other_segment: Vec) -> float:
    """Returns the length of `offset_between`."""
    if segment == ZERO == other_segment:
        return math.dist(place, other_place)
    return math.hypot(*offset_between(place, segment, other_place, other_segment))


def offsets_between(offsets: Floats, segments: Floats, other_segments: Floats) -> Floats:
    """Returns `offset_between` for arrays whose first axis is x, y, z. `offsets` are those of the lower ends."""
    offsets, both = offsets - other_segments, segments + other_segments
    return offsets + both * _nearest_share(offsets, both)


def least_distances(offsets: Floats, moves: Floats, segment: Vec, other_segment: Vec) -> Floats:
    """Returns how near two bodies' segments come, while the `offsets` of their lower ends make straight moves."""
    own, other = np.reshape((segment, other_segment), (2, 3, 1))
    axis = np.reshape(unit(add(segment, other_segment)), (3, 1))
    level_moves = moves - axis * vector_arrays.dot(moves, axis)
    # They are nearest side by side, or else round one of the two ends.
    shares = [_nearest_share(offsets, level_moves), *(_nearest_share(offsets - end, moves) for end in (-own, other))]
    distances = [vector_arrays.size(offsets_between(offsets + moves * share, own, other)) for share in shares]
    least: Floats = np.min(distances, axis=0)
    return least


def _nearest_share(offsets: Floats, moves: Floats) -> Floats:
    """Returns the share of each move at which its offset is shortest."""
    shares = -vector_arrays.dot(offsets, moves) / np.maximum(vector_arrays.dot(moves, moves), TINY)
    clamped: Floats = shares.clip(0.0, 1.0)
    return clamped


def nearest_centre(place: Vec, segment: Vec, other_place: Vec, other_segment: Vec) -> Vec:
    """Returns the point of a body's segment that is nearest to the other's. Side by side, that is mid-overlap."""
    if segment == ZERO:
        return place
    offset, square = sub(other_place, place), dot(segment, segment)
    low, high = (_clamped(dot(end, segment) / square) for end in (offset, add(offset, other_segment)))
    return add_scaled(place, segment, 0.5 * (low + high))


def _clamped(share: float) -> float:
    return min(max(share, 0.0), 1.0)
