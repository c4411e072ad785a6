"""Extrudes surfaces by minus a capsule's segment. Against the result, the capsule is the sphere at its lower centre.

This is the Minkowski sum, as a hollow shell: the surface, a lowered copy, and a wall under each silhouette edge.
Vertex i becomes the vertices 2 i, where it was, and 2 i + 1, lowered.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Floats, Indices
from ..core.vectors import Vec
from .surface import Surface

# A share of the segment's length, off all axes. Silhouettes are seen from so much aside, or a wall would have none.
_ASIDE = 1e-7 * np.array((0.83, 0.47, 0.31))


def extruded(surface: Surface, segment: Vec) -> Surface:
    """Returns the extrusion of a surface that stands still."""
    surface = surface.copied()
    points = np.asarray(surface.points, np.float64)
    return with_walls(surface, segment, silhouette(points, surface.triangles, segment))


def with_walls(surface: Surface, segment: Vec, edges: Indices) -> Surface:
    """Returns the surface, its lowered copy, and a wall between the two under each of the edges."""
    upper, (a, b) = 2 * np.asarray(surface.triangles, np.int32), 2 * edges.T.astype(np.int32)
    walls = np.column_stack([a, b, b + 1, a, b + 1, a + 1]).reshape(-1, 3)
    triangles = np.concatenate([upper, upper + 1, walls])
    return replace(surface, points=doubled(surface.points, segment), triangles=triangles, shading=None)


def doubled(points: NDArray[np.float32] | Floats, segment: Vec | Floats) -> Floats:
    """Returns each point followed by its lowered copy."""
    both = np.repeat(np.asarray(points, np.float64), 2, axis=0)
    both[1::2] -= segment
    return both


def silhouette(points: Floats, triangles: Indices, segment: Vec | Floats) -> Indices:
    """Returns the edges that, seen along the segment, have more triangles on one side than on the other, as (n, 2).

    Vertices at one place count as one, so a mesh of loose triangles has no more edges than a joined one.
    """
    a, b, c = (points.take(triangles[:, corner], axis=0) for corner in range(3))
    view = segment + np.linalg.norm(segment) * _ASIDE
    facing = np.where((np.cross(b - a, c - a) * view).sum(axis=1) < 0.0, -1, 1)
    edges, sides = _sorted_edges(_welded(points)[triangles])
    keys, which = np.unique(edges, return_inverse=True)
    return _ends(keys[np.bincount(which, sides * facing.repeat(3)) != 0])


def all_edges(triangles: Indices) -> Indices:
    """Returns each edge once, as (n, 2). Any may be on the silhouette of a mesh that tilts or deforms."""
    return _ends(np.unique(_sorted_edges(triangles)[0]))


def _sorted_edges(triangles: Indices) -> tuple[Indices, Indices]:
    """Returns a key for each triangle's three edges, and 1 or -1 for the way in which the triangle runs along each."""
    start, end = triangles.astype(np.int64).ravel(), triangles[:, (1, 2, 0)].astype(np.int64).ravel()
    return np.minimum(start, end) << 32 | np.maximum(start, end), np.where(start < end, 1, -1)


def _ends(keys: Indices) -> Indices:
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF])


def _welded(points: Floats) -> Indices:
    """Returns for each point the first one at the same place."""
    order = np.lexsort(points.T)
    is_first = np.append(True, np.diff(points[order], axis=0).any(axis=1))
    first = np.empty(len(points), np.intp)
    first[order] = order[is_first][is_first.cumsum() - 1]
    return first
