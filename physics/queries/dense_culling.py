"""Culls with numpy where thousands of triangles lie round one sphere, as on a dense scan."""

import numpy as np

from ..core.arcs import Arc
from ..core.vector_arrays import cross, size
from ..geometry.world import World
from .batch_culling import advance_lower_bound, motion_of

# In square units: stands in for an area of zero. Below this, the squares in a normal's length may have underflowed.
_NO_AREA = 1e-100


class DenseTriangles:
    """A set of triangles in arrays, to be culled against one arc after another."""

    def __init__(self, world: World, indices: list[int]) -> None:
        self._world, self._indices = world, np.array(indices)
        self._corners = corners = np.ascontiguousarray(world.corners(self._indices).T)
        normals = cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        self._normals = normals / np.maximum(size(normals), _NO_AREA)
        # A sliver's normal is uncertain, so each triangle counts as the slab that holds its corners.
        heights = (self._normals[:, None] * corners).sum(axis=0)
        self._low, self._high = heights.min(axis=0), heights.max(axis=0)

    def ahead(self, arc: Arc, reach: float, start: float, end: float) -> list[tuple[float, int]]:
        """Returns the triangles that may come within `reach` between these times, as (soonest time, index)."""
        motion, (nx, ny, nz) = motion_of(self._world, [arc], [reach]), self._normals
        first, half = np.array(arc.position_at(start)), 0.5 * (end - start)
        # The parabola lies in the convex hull of its Bezier control points.
        hull = (first, first + half * np.array(arc.velocity_at(start)), arc.position_at(end)) if half else (first,)
        heights, reach = np.array([nx * x + ny * y + nz * z for x, y, z in hull]), motion[10, 0]
        rows = np.flatnonzero((heights.min(axis=0) <= self._high + reach) & (heights.max(axis=0) >= self._low - reach))
        soonest = advance_lower_bound(motion, self._corners.take(rows, axis=2), np.full(len(rows), start))
        kept = soonest <= end
        return list(zip(soonest[kept].tolist(), self._indices[rows[kept]].tolist(), strict=True))
