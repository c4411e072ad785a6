"""How two bodies lie to each other. Each is a sphere swept along a segment, which has no length but in a capsule.

All segments are parallel. So as the lower centre of one body sees the other, that is a single segment too: from minus
the first one's to the other's.
"""

import math

import numpy as np

from . import vector_arrays
from .arrays import Floats
from .tolerances import TINY
from .vectors import ZERO, Vec, add, add_scaled, dot, scale, sub


def ends_between(segment: Vec, other_segment: Vec) -> tuple[Vec, Vec]:
    """Returns the ends of the other's segment as a body's lower centre meets it, measured from the other's."""
    return scale(segment, -1.0), other_segment


def offset_between(place: Vec, segment: Vec, other_place: Vec, other_segment: Vec) -> Vec:
    """Returns the shortest vector from the other's segment to a body's own. The places are their lower ends."""
    offset = sub(place, other_place)
    if segment == ZERO == other_segment:
        return offset
    offset, both = sub(offset, other_segment), add(segment, other_segment)
    return add_scaled(offset, both, _clamped(-dot(offset, both) / dot(both, both)))


def distance_between(place: Vec, segment: Vec, other_place: Vec, other_segment: Vec) -> float:
    """Returns the length of `offset_between`."""
    if segment == ZERO == other_segment:
        return math.dist(place, other_place)
    return math.hypot(*offset_between(place, segment, other_place, other_segment))


def offsets_between(offsets: Floats, segments: Floats, other_segments: Floats) -> Floats:
    """Returns `offset_between` for arrays whose first axis is x, y, z. `offsets` are those of the lower ends."""
    offsets, both = offsets - other_segments, segments + other_segments
    shares = -vector_arrays.dot(offsets, both) / np.maximum(vector_arrays.dot(both, both), TINY)
    shortest: Floats = offsets + both * shares.clip(0.0, 1.0)
    return shortest


def nearest_centre(place: Vec, segment: Vec, other_place: Vec, other_segment: Vec) -> Vec:
    """Returns the point of a body's segment that is nearest to the other's. Side by side, that is mid-overlap."""
    if segment == ZERO:
        return place
    offset, square = sub(other_place, place), dot(segment, segment)
    low, high = (_clamped(dot(end, segment) / square) for end in (offset, add(offset, other_segment)))
    return add_scaled(place, segment, 0.5 * (low + high))


def _clamped(share: float) -> float:
    return min(max(share, 0.0), 1.0)
