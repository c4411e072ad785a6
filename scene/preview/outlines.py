"""The few lines that show the shape of a solid."""

import math
from weakref import WeakKeyDictionary

import numpy as np

from ...physics.core.arrays import Floats
from ...physics.core.solid import SolidShape
from ...physics.core.tolerances import TINY

# The cosine of the angle between two faces from which their edge is drawn.
_SHARP = math.cos(math.radians(25.0))
# The cosine of the angle up to which two faces are one plane. Between that and `_SHARP` they are a curved surface.
_FLAT = math.cos(math.radians(0.5))
# A count of sharp edges. Of more, only the longest are drawn.
_MOST_EDGES = 400

_known: "WeakKeyDictionary[SolidShape, Floats]" = WeakKeyDictionary()


def outline_of(shape: SolidShape) -> Floats:
    """Returns pairs of points in the solid's own axes: its sharp edges and, if it is curved, three cuts through it."""
    if shape not in _known:
        edges, cosines = _edges(shape)
        sharp = edges[cosines < _SHARP]
        parts = [sharp[np.argsort(-np.linalg.norm(sharp[:, 0] - sharp[:, 1], axis=1))[:_MOST_EDGES]]]
        if len(sharp) > _MOST_EDGES or ((cosines >= _SHARP) & (cosines < _FLAT)).any():
            parts += [_cut(shape, axis) for axis in range(3)]
        _known[shape] = np.concatenate(parts).reshape(-1, 3)
    return _known[shape]


def _edges(shape: SolidShape) -> tuple[Floats, Floats]:
    """Returns the ends of each edge, and the cosine of the angle between its faces. An open edge counts as sharp."""
    corners = shape.points[shape.triangles]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), TINY)
    ends = np.sort(np.stack([shape.triangles, np.roll(shape.triangles, 1, axis=1)], axis=2).reshape(-1, 2), axis=1)
    codes = ends[:, 0].astype(np.int64) * len(shape.points) + ends[:, 1]
    order = np.argsort(codes, kind="stable")
    _, firsts, counts = np.unique(codes[order], return_index=True, return_counts=True)
    cosines = (normals[order[firsts] // 3] * normals[order[firsts + counts - 1] // 3]).sum(axis=1)
    return shape.points[ends[order[firsts]]], np.where(counts == 2, cosines, -1.0)


def _cut(shape: SolidShape, axis: int) -> Floats:
    """Returns the segments in which the plane across the middle of one of its axes cuts the surface."""
    starts = shape.points[shape.triangles]
    heights = starts[..., axis] - 0.5 * (shape.points[:, axis].min() + shape.points[:, axis].max())
    ends, end_heights = np.roll(starts, 1, axis=1), np.roll(heights, 1, axis=1)
    # Two sides of a triangle cross the plane, or none.
    crosses = (heights > 0.0) != (end_heights > 0.0)
    shares = heights[crosses] / (heights - end_heights)[crosses]
    segments: Floats = (starts[crosses] + shares[:, None] * (ends - starts)[crosses]).reshape(-1, 2, 3)
    return segments
