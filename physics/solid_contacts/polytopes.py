"""Convex pieces in tables: the hulls of solids, and triangles. The first axis of an array runs through the pieces."""

from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ..core.arrays import Flags, Floats, Indices
from ..core.graphs import components
from ..core.solid import SolidShape
from ..core.tolerances import TINY
from ..core.vector_arrays import cross, dot, size

# In half thicknesses: two triangles of a hull that are in one plane to within this are one face.
_COPLANAR = 2e-4
_TRIANGLE_EDGES = np.array(((0, 1), (1, 2), (2, 0)))
_HULLS: "WeakKeyDictionary[SolidShape, Polytopes]" = WeakKeyDictionary()


class Polytopes(NamedTuple):
    """Pieces with the same numbers of points, faces and edges. Smaller ones are padded with repeats."""

    points: Floats  # (n, points, 3)
    is_point: Flags  # (n, points): False for the padding
    normals: Floats  # (n, 3, faces), outwards
    offsets: Floats  # (n, faces): of each plane, along its normal
    edges: Indices  # (n, edges, 2), into points. Both ends of a padding edge are the same
    #: (n, edges, 2, 3): for both faces at each edge, the unit vector that leads from the edge into that face.
    wings: Floats

    @property
    def are_triangles(self) -> bool:
        return bool(self.points.shape[1] == 3)


def triangle_polytopes(corners: Floats) -> Polytopes:
    """Makes prisms without height from triangles with an area, as (xyz, corner, n).

    The first two faces are the triangle's own, the upper one first. The other three stand on its edges.
    """
    edges, count = corners.take((1, 2, 0), axis=1) - corners, corners.shape[2]
    normal = cross(edges[:, 0], edges[:, 1])[:, None]
    sides = cross(edges, normal)
    normal *= np.copysign(1.0, normal[2])
    normals = np.concatenate([normal, -normal, sides], axis=1)
    normals /= np.maximum(size(normals), TINY)
    offsets = dot(normals, corners.take((0, 0, 0, 1, 2), axis=1))
    return Polytopes(
        np.ascontiguousarray(corners.T),
        np.ones((count, 3), bool),
        np.ascontiguousarray(normals.transpose(2, 0, 1)),
        offsets.T,
        np.broadcast_to(_TRIANGLE_EDGES, (count, 3, 2)),
        np.broadcast_to(-normals[:, 2:].T[:, :, None], (count, 3, 2, 3)),
    )


def hull_polytope(shape: SolidShape) -> Polytopes:
    """Returns a convex shape as a table of one piece."""
    if shape not in _HULLS:
        _HULLS[shape] = _merged_faces(shape)
    return _HULLS[shape]


def _merged_faces(shape: SolidShape) -> Polytopes:
    points, triangles = shape.points, np.asarray(shape.triangles, np.intp)
    corners = points[triangles]
    areas = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    # Each edge is there twice, once in each direction.
    tails, heads = triangles.ravel(), triangles[:, (1, 2, 0)].ravel()
    keys, own = tails * len(points) + heads, np.flatnonzero(tails < heads)
    order = keys.argsort()
    twins = order[keys[order].searchsorted(heads[own] * len(points) + tails[own])]
    sides, apexes = np.array((own, twins)) // 3, points[triangles[:, (2, 0, 1)].ravel()[np.array((twins, own))]]
    units = areas / np.linalg.norm(areas, axis=1, keepdims=True)
    heights = np.abs(((apexes - points[tails[own]]) * units[sides]).sum(axis=2))
    is_flat = heights.max(axis=0) <= _COPLANAR * shape.half_thickness
    _, faces = np.unique(components(sides[:, is_flat], len(triangles)), return_inverse=True)
    normals = np.array([np.bincount(faces, each) for each in areas.T], np.float64)
    normals /= size(normals)
    is_crease = faces[sides[0]] != faces[sides[1]]
    edges = np.column_stack([tails[own], heads[own]])[is_crease]
    along = points[edges[:, 1]] - points[edges[:, 0]]
    wings = np.cross(normals.T[faces[sides[:, is_crease].T]], along[:, None] * ((1.0,), (-1.0,)))
    wings /= np.linalg.norm(wings, axis=2, keepdims=True)
    offsets = np.einsum("pi,if->pf", points, normals).max(axis=0)
    return Polytopes._make(each[None] for each in (points, np.ones(len(points), bool), normals, offsets, edges, wings))


def joined_polytopes(tables: Sequence[Polytopes]) -> Polytopes:
    """Makes one table of several, padded to the largest."""
    points, faces, edges = (max(table[field].shape[1] for table in tables) for field in (0, 3, 4))
    padded = [
        (
            table.points.take(np.arange(points), axis=1, mode="clip"),
            np.pad(table.is_point, ((0, 0), (0, points - table.points.shape[1]))),
            table.normals.take(np.arange(faces), axis=2, mode="clip"),
            table.offsets.take(np.arange(faces), axis=1, mode="clip"),
            np.pad(table.edges, ((0, 0), (0, edges - table.edges.shape[1]), (0, 0))),
            table.wings.take(np.arange(edges), axis=1, mode="clip"),
        )
        for table in tables
    ]
    return Polytopes._make(map(np.concatenate, zip(*padded, strict=True)))


class PlacedPieces(NamedTuple):
    """Some rows of a table, each with its points and its planes in the world."""

    table: Polytopes
    rows: Indices
    turns: Floats | None  # None if the table is in the world already
    points: Floats
    normals: Floats
    offsets: Floats

    @classmethod
    def of(
        cls, table: Polytopes, rows: Indices, turns: Floats | None = None, places: Floats | None = None
    ) -> "PlacedPieces":
        """Turns each piece by one of `turns`, and moves it to one of the columns of `places`."""
        points, normals, offsets = (each.take(rows, axis=0) for each in (table.points, table.normals, table.offsets))
        if turns is not None and places is not None:
            shifts, normals = np.ascontiguousarray(places.T)[:, None], turns @ normals
            points, offsets = points @ turns.transpose(0, 2, 1) + shifts, offsets + (shifts @ normals)[:, 0]
        return cls(table, rows, turns, points, normals, offsets)

    def take(self, chosen: Indices) -> "PlacedPieces":
        points, normals, offsets = (each.take(chosen, axis=0) for each in (self.points, self.normals, self.offsets))
        turns = None if self.turns is None else self.turns.take(chosen, axis=0)
        return PlacedPieces(self.table, self.rows[chosen], turns, points, normals, offsets)

    def wings_of(self, pieces: Indices, edges: Indices) -> Floats:
        """Returns the wings of one edge of each of these pieces, in the world: (n, 2, 3)."""
        wings: Floats = self.table.wings[self.rows[pieces], edges]
        return wings if self.turns is None else wings @ self.turns.take(pieces, axis=0).transpose(0, 2, 1)
