"""A conservative wrapper of Blender's `BVHTree`: it never overlooks a triangle, and never overstates a distance.

`BVHTree` works in float32 and misjudges thin triangles by far more than their width. So it is given recentred points,
with each thin triangle replaced by two right-angled ones, and its answers get a slack. It serves only as a broad
phase.
"""

import math
from typing import Any

import numpy as np
from mathutils.bvhtree import BVHTree

from ..core.arrays import Floats, Indices
from ..core.tolerances import FLOAT32_EPSILON
from ..core.vectors import Vec

# A triangle's length over its width. The tree's error grows with the square of this, and up to here the slack covers
# it. Thinner triangles are replaced.
_MOST_ASPECT_RATIO = 8.0
# A share of the coordinates involved: how far off the tree's answers may be. With less, triangles could be overlooked.
# More only adds candidates.
_SLACK = 32 * FLOAT32_EPSILON
# A share of its coordinates: the least width of a replacement triangle. float32 would collapse a narrower one.
_LEAST_WIDTH = 4 * FLOAT32_EPSILON


def measure(points: Floats, triangles: Indices) -> tuple[Floats, Floats]:
    """Returns the length of each triangle's longest edge, and its width across that edge."""
    a, b, c = (points.take(triangles[:, i], axis=0) for i in range(3))
    ab, bc, ca = (_squared_lengths(edge) for edge in (b - a, c - b, a - c))
    longest = np.sqrt(np.maximum(np.maximum(ab, bc), ca))
    return longest, np.sqrt(_squared_lengths(np.cross(b - a, c - a))) / np.where(longest > 0.0, longest, 1.0)


def _squared_lengths(vectors: Floats) -> Floats:
    squared: Floats = np.einsum("ij,ij->i", vectors, vectors)
    return squared


class CandidateTree:
    """A BVH that finds the triangles near a point.

    `triangles` index `points`, and queries answer with the matching `indices`. `longest` and `width` are from
    `measure`.
    """

    def __init__(self, points: Floats, triangles: Indices, indices: Indices, longest: Floats, width: Floats) -> None:
        used = np.zeros(len(points), bool)
        used[triangles] = True
        points, triangles = points[used], (np.cumsum(used) - 1)[triangles]
        # The median, since one stray object should not cost the rest their precision.
        origin = np.median(points[:: 1 + len(points) // 1000], axis=0)
        points = points - origin
        self._origin: Vec = tuple(origin.tolist())
        self._longest = float(longest.max())

        rounding = _LEAST_WIDTH * np.sqrt(_squared_lengths(points))[triangles[:, 0]]
        thin = width <= np.maximum(longest / _MOST_ASPECT_RATIO, _MOST_ASPECT_RATIO * rounding)
        if thin.any():
            stand_ins = _right_angled_halves(points[triangles[thin]])
            quads = len(points) + np.arange(4 * len(stand_ins)).reshape(-1, 4)
            triangles = np.concatenate([triangles[~thin], quads[:, (0, 1, 2)], quads[:, (0, 2, 3)]])
            indices = np.concatenate([indices[~thin], indices[thin], indices[thin]])
            points = np.concatenate([points, stand_ins.reshape(-1, 3)])
        self._indices = memoryview(np.ascontiguousarray(indices, np.int32))  # type: ignore[arg-type]
        self._tree: Any = BVHTree.FromPolygons(_rows(points), _rows(triangles), all_triangles=True)

    def _localise(self, point: Vec, reach: float) -> tuple[Vec, float]:
        """Returns the point in the tree's own coordinates, and the slack for a query of this reach there."""
        origin = self._origin
        local = (point[0] - origin[0], point[1] - origin[1], point[2] - origin[2])
        return local, _SLACK * (math.hypot(*local) + self._longest + reach)

    def clearance(self, point: Vec, limit: float) -> float:
        """Returns a lower bound on the distance to the nearest triangle. It looks no further than `limit`."""
        local, slack = self._localise(point, limit)
        distance = self._tree.find_nearest(local, limit + slack)[3]
        return limit if distance is None else distance - slack

    def nearest(self, point: Vec, limit: float) -> tuple[float, Vec] | None:
        """Returns the distance to the nearest triangle within `limit` and the point there, as float32 has them."""
        x, y, z = self._origin
        found, _, _, distance = self._tree.find_nearest((point[0] - x, point[1] - y, point[2] - z), limit)
        return None if distance is None else (distance, (found[0] + x, found[1] + y, found[2] + z))

    def cast(self, start: Vec, direction: Vec, limit: float) -> tuple[float, Vec] | None:
        """Returns the distance at which a ray meets a triangle and the normal there, as float32 has them."""
        x, y, z = self._origin
        _, normal, _, distance = self._tree.ray_cast((start[0] - x, start[1] - y, start[2] - z), direction, limit)
        return None if distance is None else (distance, normal[:])

    def near(self, point: Vec, reach: float, first: int = 0) -> list[tuple[float, int]]:
        """Returns the triangles within `reach`, and perhaps some beyond, as (rough distance, `first` + index).

        A thin triangle may be listed twice.
        """
        local, slack = self._localise(point, reach)
        indices = self._indices
        return [(found[3], first + indices[found[2]]) for found in self._tree.find_nearest_range(local, reach + slack)]


def _rows(array: Floats | Indices) -> list[tuple[Any, ...]]:
    """Returns the rows as tuples, which build faster than lists and cost the garbage collector far less."""
    return list(zip(*array.T.tolist(), strict=True))


def _right_angled_halves(corners: Floats) -> Floats:
    """Splits each triangle at its altitude, and returns the four points of the two halves.

    They are the foot of the altitude, one end of the base, the apex, and the other end. Listed from the foot, both
    halves start at a right angle, where the tree is accurate. No side is left so short that float32 would collapse
    it.
    """
    edges = corners[:, (1, 2, 0)] - corners
    base = np.einsum("ijk,ijk->ij", edges, edges).argmax(axis=1)
    rows = np.arange(len(corners))
    start, end, apex = (corners[rows, (base + i) % 3] for i in range(3))
    size, along = _length_and_direction(end - start, np.broadcast_to((1.0, 0.0, 0.0), start.shape))
    before = np.einsum("ij,ij->i", apex - start, along)[:, None]
    foot = start + along * before
    any_side = np.cross(along, np.eye(3)[np.abs(along).argmin(axis=1)])
    height, up = _length_and_direction(np.cross(np.cross(along, apex - foot), along), any_side)
    least = _LEAST_WIDTH * (np.linalg.norm(foot, axis=1, keepdims=True) + size) + FLOAT32_EPSILON**2
    return np.stack(
        [
            foot,
            foot - along * np.maximum(before, least),
            foot + up * np.maximum(height, least),
            foot + along * np.maximum(size - before, least),
        ],
        axis=1,
    )


def _length_and_direction(vectors: Floats, otherwise: Floats) -> tuple[Floats, Floats]:
    """Returns each row's length and unit vector. A zero row takes its direction from `otherwise`."""
    size = np.linalg.norm(vectors, axis=1, keepdims=True)
    directions = np.where(size > 0.0, vectors, otherwise)
    return size, directions / np.linalg.norm(directions, axis=1, keepdims=True)
