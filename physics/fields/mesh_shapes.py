"""The geometry of a field whose shape is Surface, Curve or Every Point."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from mathutils.bvhtree import BVHTree

from ..core.arrays import Floats, Indices
from ..core.vectors import Vec, as_vec, unit


@dataclass(frozen=True, eq=False)
class FieldMesh:
    """A mesh at its size in the world, but along the field's own axes and about its origin."""

    points: Floats
    normals: Floats  # of the points
    triangles: Indices
    edges: Indices  # they count only if there are no triangles
    #: On a curve, the nearest point and its tangent take the place of the field's origin and axis.
    is_curve: bool = False

    def nearest(self, place: Vec) -> tuple[Vec, Vec]:
        """Returns the nearest point of the surface, and the normal there. An edge gives its direction instead."""
        if len(self.triangles):
            point, normal = self._tree.find_nearest(place)[:2]
            return (place, (0.0, 0.0, 1.0)) if point is None else (point[:], normal[:])
        starts, ways, squares = self._segments
        offsets = np.array(place) - starts
        shares = np.clip(np.einsum("ij,ij->i", offsets, ways) / squares, 0.0, 1.0)
        offsets -= ways * shares[:, None]
        best = int(np.einsum("ij,ij->i", offsets, offsets).argmin())
        return as_vec((starts[best] + ways[best] * shares[best]).tolist()), unit(as_vec((-ways[best]).tolist()))

    @cached_property
    def extent(self) -> float:
        """How far its farthest point is from the field's origin."""
        return float(np.linalg.norm(self.points, axis=1).max())

    @cached_property
    def _tree(self) -> Any:
        return BVHTree.FromPolygons(self.points.tolist(), self.triangles.tolist(), all_triangles=True)

    @cached_property
    def _segments(self) -> tuple[Floats, Floats, Floats]:
        """Each edge's start, its way to its end, and the square of that, which is 1 for an edge of no length."""
        starts = self.points[self.edges[:, 0]]
        ways = self.points[self.edges[:, 1]] - starts
        squares = np.einsum("ij,ij->i", ways, ways)
        return starts, ways, np.where(squares > 0.0, squares, 1.0)
