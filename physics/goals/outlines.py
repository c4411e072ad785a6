"""Finds a point to head for on something that is to be struck."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from mathutils.bvhtree import BVHTree

from ..core.arrays import Floats
from ..core.vectors import Vec, add, as_vec, at_most, sub
from ..geometry.surface import Surface
from ..kinematic.moving_meshes import MovingMesh

# A count of triangles: a denser target is thinned out to so many, since a rough spot will do.
_MOST_TRIANGLES = 2_000


class Outline:
    """The triangles of some still surfaces and moving meshes."""

    def __init__(self, surfaces: Sequence[Surface], meshes: Sequence[MovingMesh]) -> None:
        self._surfaces, self._meshes = surfaces, meshes
        self._trees: dict[tuple[int, ...], tuple[BVHTree, Floats]] = {}

    def spot_near(self, point: Vec, time: float, inset: float) -> Vec | None:
        """Returns the nearest point at about this time, moved towards its triangle's middle by up to `inset`."""
        key = tuple(mesh.piece_at(time) for mesh in self._meshes)
        if key not in self._trees:
            self._trees[key] = self._tree_at(time)
        tree, corners = self._trees[key]
        place, _, index, _ = tree.find_nearest(point)
        if place is None or index is None:
            return None
        nearest = as_vec(place[:])
        return add(nearest, at_most(sub(as_vec(corners[index].mean(axis=0).tolist()), nearest), inset))

    def _tree_at(self, time: float) -> tuple[BVHTree, Floats]:
        still = (surface.copied() for surface in self._surfaces)
        parts = [*(each.points[each.triangles] for each in still), *(mesh.corners_at(time) for mesh in self._meshes)]
        corners = np.concatenate([part[:: 1 + len(part) // _MOST_TRIANGLES] for part in parts])
        faces = np.arange(3 * len(corners)).reshape(-1, 3)
        build: Any = BVHTree.FromPolygons
        return build(corners.reshape(-1, 3).tolist(), faces.tolist()), corners
