"""Tidies a mesh's triangles, and finds the closed shells that they make."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Indices

# Bits for each coordinate of a point that is being welded. Three must fit into one whole number.
_WELD_BITS = 20


class Shells(NamedTuple):
    """Closed surfaces. All the triangles of each face the same way, which may be inwards."""

    triangles: Indices
    numbers: Indices  # for each triangle: its shell, from 0


def compacted(points: Floats, triangles: Indices) -> tuple[Floats, Indices]:
    """Drops the points that no triangle uses."""
    is_used = np.zeros(len(points), bool)
    is_used[triangles] = True
    if is_used.all():
        return points, triangles
    return points[is_used], (np.cumsum(is_used) - 1)[triangles]


def merged_by_distance(points: Floats, triangles: Indices) -> tuple[Floats, Indices]:
    """Makes one of the points that coincide, and drops the triangles that this collapses."""
    low = points.min(axis=0)
    cells = np.rint((points - low) * (2.0**_WELD_BITS / np.ptp(points, axis=0).max())).astype(np.int64)
    keys = cells @ (1 << (_WELD_BITS + 1) * np.arange(3, dtype=np.int64))
    _, kept, numbers = np.unique(keys, return_index=True, return_inverse=True)
    triangles = numbers[triangles]
    return compacted(points[kept], triangles[(triangles != triangles[:, [1, 2, 0]]).all(axis=1)])


def area_vectors(points: Floats, triangles: Indices) -> Floats:
    """Returns each triangle's normal, with the length of its area."""
    a, b, c = (points[corner] for corner in triangles.T)
    vectors: Floats = np.cross(b - a, c - a) / 2
    return vectors


def without_empty(points: Floats, triangles: Indices, noise: float) -> tuple[Floats, Indices]:
    """Drops the triangles that are no higher than `noise`, and those that repeat another."""
    triangles = triangles[np.sort(np.unique(np.sort(triangles, axis=1), axis=0, return_index=True)[1])]
    longest = np.linalg.norm(points[triangles] - points[triangles[:, [1, 2, 0]]], axis=2).max(axis=1)
    areas = np.linalg.norm(area_vectors(points, triangles), axis=1)
    return compacted(points, triangles[2.0 * areas > noise * longest])


def _edges(triangles: Indices) -> tuple[Indices, Indices, Indices]:
    """Returns the start and the end of each triangle's edges in turn, and a key that is the same either way round."""
    starts, ends = triangles.ravel(), triangles[:, [1, 2, 0]].ravel()
    return starts, ends, np.minimum(starts, ends) * (int(starts.max()) + 1) + np.maximum(starts, ends)


def border(triangles: Indices) -> Indices:
    """Returns the edges that only one triangle has: (n, 2)."""
    starts, ends, keys = _edges(triangles)
    _, first, counts = np.unique(keys, return_index=True, return_counts=True)
    edges: Indices = np.column_stack([starts, ends])[first[counts == 1]]
    return edges


def closed_shells(triangles: Indices) -> Shells | None:
    """Returns the shells that the triangles make, or None if any is open. It turns those that face the wrong way."""
    starts, ends, keys = _edges(triangles)
    is_rising = starts < ends
    if np.array_equal(np.sort(keys[is_rising]), np.sort(keys[~is_rising])):
        groups = _components(int(starts.max()) + 1, starts[is_rising], ends[is_rising])
        return Shells(triangles, groups[triangles[:, 0]])
    if len(keys) % 2:
        return None
    one, other = np.argsort(keys, kind="stable").reshape(-1, 2).T
    if (keys[one] != keys[other]).any() or (keys[one[1:]] == keys[one[:-1]]).any():
        return None
    # Each triangle is there twice, as it is and turned over. Those that agree across an edge are joined.
    count, differs = len(triangles), is_rising[one] == is_rising[other]
    one, other = one // 3, other // 3
    agreeing = np.concatenate([other + count * differs, other + count * ~differs])
    groups = _components(2 * count, np.concatenate([one, one + count]), agreeing)
    as_it_is, turned = groups[:count], groups[count:]
    if (as_it_is == turned).any():
        return None
    votes = np.bincount(as_it_is, minlength=groups.max() + 1)
    turns = (votes[turned] > votes[as_it_is]) | ((votes[turned] == votes[as_it_is]) & (turned < as_it_is))
    numbers = np.unique(np.minimum(as_it_is, turned), return_inverse=True)[1]
    return Shells(np.where(turns[:, None], triangles[:, ::-1], triangles), numbers)


def _components(count: int, one: Indices, other: Indices) -> Indices:
    """Numbers the connected parts of a graph from 0, and returns the number of each of its nodes."""
    roots = np.arange(count)
    while len(one):
        roots[np.maximum(one, other)] = np.minimum(one, other)
        while not np.array_equal(higher := roots[roots], roots):
            roots = higher
        one, other = roots[one], roots[other]
        apart = one != other
        one, other = one[apart], other[apart]
    numbers: Indices = (np.cumsum(roots == np.arange(count)) - 1)[roots]
    return numbers
