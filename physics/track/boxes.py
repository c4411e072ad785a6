"""Oriented boxes, and what overlaps them: other boxes, triangles and line segments."""

from itertools import product
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.tolerances import TINY

# The corners of a cube from -1 to 1.
_SIGNS = np.array(list(product((-1.0, 1.0), repeat=3)))


class OrientedBox(NamedTuple):
    """A box at any angle."""

    centre: Floats
    axes: Floats  # unit vectors, as rows
    half: Floats  # half of its side along each

    def grown(self, by: float) -> "OrientedBox":
        return self._replace(half=self.half + by)

    def corners(self) -> Floats:
        corners: Floats = self.centre + (_SIGNS * self.half) @ self.axes
        return corners

    def bounds(self) -> Floats:
        """Returns the lowest and the highest corner of its AABB, as rows."""
        reach = self.half @ np.abs(self.axes)
        return np.array((self.centre - reach, self.centre + reach))

    def meets_box(self, other: "OrientedBox") -> bool:
        axes = (other.axes @ self.axes.T)[None]
        return self._meets_any(self._local(other.corners())[None], axes, axes)

    def meets_triangles(self, corners: Floats) -> bool:
        """Whether it overlaps any of these triangles, given as (n, 3, 3)."""
        corners = self._local(corners)
        edges = corners[:, (1, 2, 0)] - corners
        return self._meets_any(corners, edges, np.cross(edges[:, :1], edges[:, 1:2]))

    def meets_polyline(self, points: Floats) -> bool:
        """Whether any segment between neighbouring points passes through it."""
        points = self._local(points)
        starts, steps = points[:-1], points[1:] - points[:-1]
        steps = np.where(np.abs(steps) < np.sqrt(TINY), np.sqrt(TINY), steps)
        low, high = (-self.half - starts) / steps, (self.half - starts) / steps
        enters, leaves = np.minimum(low, high).max(axis=1), np.maximum(low, high).min(axis=1)
        return bool((np.maximum(enters, 0.0) <= np.minimum(leaves, 1.0)).any())

    def _local(self, points: Floats) -> Floats:
        local: Floats = (points - self.centre) @ self.axes.T
        return local

    def _meets_any(self, corners: Floats, edges: Floats, normals: Floats) -> bool:
        """Tests convex solids for a separating axis. Each argument has a row for each solid, in the box's space."""
        own = np.broadcast_to(np.eye(3), (len(corners), 3, 3))
        crossed = np.cross(edges[:, :, None], own[:, None]).reshape(len(corners), -1, 3)
        axes = np.concatenate((own, normals, crossed), axis=1)
        along, reach = axes @ corners.transpose(0, 2, 1), np.abs(axes) @ self.half
        is_apart = ((along.min(axis=2) > reach) | (along.max(axis=2) < -reach)).any(axis=1)
        return not is_apart.all()


def box_mesh(low: Floats, high: Floats) -> tuple[Floats, list[tuple[int, int, int, int]]]:
    """Returns the corners of an axis-aligned box, and its faces, which look outwards."""
    faces = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    return np.where(_SIGNS < 0.0, low, high), faces
