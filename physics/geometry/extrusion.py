"""Extrudes surfaces by minus a capsule's segment. Against the result, the capsule is the sphere at its lower centre.

This is the Minkowski sum, as a hollow shell: the surface, a lowered copy, and a wall under each silhouette edge.
Vertex i becomes the vertices 2 i, where it was, and 2 i + 1, lowered.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Flags, Floats, Indices
from ..core.vectors import ZERO, Vec
from .surface import Surface, lowered

# A share of the segment's length, off all axes. Silhouettes are seen from so much aside, or a wall would have none.
_ASIDE = 1e-7 * np.array((0.83, 0.47, 0.31))


def extruded(surfaces: Sequence[Surface], segment: Vec) -> list[Surface]:
    """Returns the extrusions of surfaces that stand still. Instances still share their meshes.

    Each instance has a silhouette of its own, so their mesh gets a wall under every edge: see `ExtrudedInstance`.
    """
    if segment == ZERO:
        return list(surfaces)
    found, shared = [], dict[tuple[int, int], Surface]()
    for surface in surfaces:
        if surface.matrices is None:
            found.append(with_walls(surface, segment, silhouette(surface.points, welded(surface), segment)))
            continue
        if (key := (id(surface.points), id(surface.triangles))) not in shared:
            triangles = welded(surface)
            shared[key] = with_walls(replace(surface, triangles=triangles), segment, all_edges(triangles))
        found.append(replace(shared[key], name=surface.name, material=surface.material, matrices=surface.matrices))
    return found


def with_walls(surface: Surface, segment: Vec, edges: Indices) -> Surface:
    """Returns the surface, then its lowered copy, and then two triangles between those under each of the edges."""
    upper, (a, b) = 2 * np.asarray(surface.triangles, np.int32), 2 * edges.T.astype(np.int32)
    walls = np.column_stack([a, b, b + 1, a, b + 1, a + 1]).reshape(-1, 3)
    points = np.repeat(np.asarray(surface.points, np.float64), 2, axis=0)
    if surface.matrices is None:
        points = lowered(points, np.arange(len(points)), segment)
    return replace(
        surface, points=points, triangles=np.concatenate([upper, upper + 1, walls]), shading=None, segment=segment
    )


def is_original(vertices: Indices) -> Flags:
    """Returns for triangles of an extrusion, given as (n, 3), whether each is one of the surface that was extruded."""
    flags: Flags = ~(vertices & 1).any(axis=-1)
    return flags


def silhouette(points: NDArray[np.float32] | Floats, triangles: Indices, segment: Vec | Floats) -> Indices:
    """Returns the edges that, seen along the segment, have more triangles on one side than on the other, as (n, 2)."""
    keys, is_on = _edges_and_silhouette(points, triangles, segment)
    return _ends(keys[is_on])


def needed_triangles(points: Floats, triangles: Indices, segment: Vec) -> Indices:
    """Returns which triangles of an extrusion with a wall under every edge are left, with its silhouette's alone."""
    originals = triangles[is_original(triangles)]
    is_on = _edges_and_silhouette(points, originals, segment)[1]
    return np.flatnonzero(np.append(np.ones(2 * len(originals), bool), is_on.repeat(2)))


def all_edges(triangles: Indices) -> Indices:
    """Returns each edge once, as (n, 2). Any may be on the silhouette of a mesh that tilts or deforms."""
    return _ends(np.unique(_keyed_edges(triangles)[0]))


def welded(surface: Surface) -> Indices:
    """Returns the triangles with one vertex for all that are at one place, so that loose faces share their edges."""
    order = np.lexsort(surface.points.T)
    is_first = np.append(True, np.diff(surface.points[order], axis=0).any(axis=1))[: len(order)]
    first = np.empty(len(order), np.intp)
    first[order] = order[is_first][is_first.cumsum() - 1]
    return first[surface.triangles]


def _edges_and_silhouette(
    points: NDArray[np.float32] | Floats, triangles: Indices, segment: Vec | Floats
) -> tuple[Indices, Flags]:
    """Returns the key of each edge, in the order of `all_edges`, and whether it is on the silhouette."""
    a, b, c = (points.take(triangles[:, corner], axis=0).astype(np.float64) for corner in range(3))
    view = segment + np.linalg.norm(segment) * _ASIDE
    facing = np.where((np.cross(b - a, c - a) * view).sum(axis=1) < 0.0, -1, 1)
    edges, ways = _keyed_edges(triangles)
    keys, which = np.unique(edges, return_inverse=True)
    return keys, np.bincount(which, ways * facing.repeat(3)) != 0


def _keyed_edges(triangles: Indices) -> tuple[Indices, Indices]:
    """Returns a key for each triangle's three edges, and 1 or -1 for the way in which the triangle runs along each."""
    start, end = triangles.astype(np.int64).ravel(), triangles[:, (1, 2, 0)].astype(np.int64).ravel()
    return np.minimum(start, end) << 32 | np.maximum(start, end), np.sign(end - start)


def _ends(keys: Indices) -> Indices:
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF])
