"""How deep convex pieces are in each other, by trying every axis that could separate them.

Those are the normals of both, and the directions across an edge of each. The least overlap along any is the shortest
shift that parts the two. If it is negative, they are at least that far apart.
"""

from typing import NamedTuple

import numpy as np

from .geometry import norm

_NUMBERS_AT_ONCE = 300_000


class Pieces(NamedTuple):
    """A convex piece in each row."""

    points: np.ndarray
    normals: np.ndarray
    edges: np.ndarray

    def take(self, rows):
        return Pieces(*(each[rows] for each in self))


def triangle_pieces(triangles):
    """The normals of the rim are there too, which part two triangles in one plane."""
    edges = _unit(triangles[:, [1, 2, 0]] - triangles)
    normals = np.cross(edges[:, :1], edges[:, 1:2])
    return Pieces(triangles, np.concatenate([normals, np.cross(normals, edges)], axis=1), edges)


def depths(*pairs, exact_over=-np.inf):
    """For each row of one pair of `Pieces`, the depth. One that is under `exact_over` may be given too high.

    Given the same pair at two times, it is the least depth that one axis shows at both.
    """
    found = _least(pairs, _normals, sum(each.normals.shape[1] for each in pairs[0]))
    rows, (a, b) = np.flatnonzero(found > exact_over), pairs[0]
    doubtful = [[each.take(rows) for each in pair] for pair in pairs]
    found[rows] = np.minimum(found[rows], _least(doubtful, _across_edges, a.edges.shape[1] * b.edges.shape[1]))
    return found


def _least(pairs, axes_of, axis_count):
    a, b = pairs[0]
    found = np.empty(len(a.points))
    batch = _NUMBERS_AT_ONCE // (axis_count * (a.points.shape[1] + b.points.shape[1])) + 1
    for first in range(0, len(found), batch):
        rows = slice(first, first + batch)
        parts = [[each.take(rows) for each in pair] for pair in pairs]
        found[rows] = np.max([_overlaps(*part, axes_of(*part)) for part in parts], axis=0).min(axis=1)
    return found


def _overlaps(a, b, axes):
    """Along each axis, and against it."""
    lengths, origin = np.tile(norm(axes), 2), a.points[:, :1]
    here, there = ((each.points - origin) @ axes.transpose(0, 2, 1) for each in (a, b))
    both = np.concatenate([here.max(axis=1) - there.min(axis=1), there.max(axis=1) - here.min(axis=1)], axis=1)
    return np.divide(both, lengths, out=np.full_like(both, np.inf), where=lengths > 1e-12)


def _normals(a, b):
    return np.concatenate([a.normals, b.normals], axis=1)


def _across_edges(a, b):
    return np.cross(a.edges[:, :, None], b.edges[:, None]).reshape(len(a.edges), -1, 3)


def _unit(vectors):
    return vectors / (norm(vectors)[..., None] + 1e-300)
