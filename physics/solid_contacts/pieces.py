"""The convex pieces of all the solids in a crowd. A convex solid is one piece, and any other has one for each facet."""

import math
from collections.abc import Sequence

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.solid import SolidShape
from ..core.vector_arrays import dot, ranges, size
from .polytopes import Polytopes, hull_polytope, joined_polytopes, triangle_polytopes

#: The kind of a triangle. The kinds after it are hulls with ever more points.
TRIANGLE = 0
#: Stands for the kind of a ball, which has no pieces.
BALL = -1
# A count: hulls with up to so many points are of the first kind. Each further kind has up to twice as many.
_FEWEST_POINTS = 8


class Pieces:
    """Tables of pieces by kind, in the solids' own axes. The other arrays have a column for each body."""

    def __init__(self, shapes: Sequence[SolidShape | None]) -> None:
        distinct = list(dict.fromkeys(filter(None, shapes)))
        hulls: dict[int, list[Polytopes]] = {}
        columns: dict[SolidShape | None, tuple[int, ...]] = {None: (BALL, 0, 0, 0)}
        facets = 0
        for shape in distinct:
            kind, row = TRIANGLE, 0
            if shape.is_convex:
                kind = 1 + max(math.ceil(math.log2(len(shape.points) / _FEWEST_POINTS)), 0)
                row = len(hulls.setdefault(kind, []))
                hulls[kind].append(hull_polytope(shape))
            columns[shape] = kind, row, facets, len(shape.triangles)
            facets += len(shape.triangles)
        #: For a convex solid, `row` is its place in the table of its kind. Balls meet its facets too.
        self.kind, self.row, self._first_facet, self._facet_count = np.array([columns[each] for each in shapes]).T
        #: The corners of all facets, as (xyz, corner, n), and their bounding spheres.
        self.corners = np.ascontiguousarray(np.concatenate([each.points[each.triangles] for each in distinct]).T)
        self.centres = 0.5 * (self.corners.min(axis=1) + self.corners.max(axis=1))
        self.radii = size(self.corners - self.centres[:, None]).max(axis=0)
        self.tables = {TRIANGLE: triangle_polytopes(self.corners)}
        self.tables |= {kind: joined_polytopes(each) for kind, each in hulls.items()}
        self._normals = np.ascontiguousarray(self.tables[TRIANGLE].normals[:, :, 0].T)

    def heights_along(self, numbers: Indices, directions: Floats) -> Floats:
        """Returns how far each of these convex solids reaches along some directions of its own, as (n, xyz, each)."""
        heights = np.zeros(directions.shape[::2])
        for kind in set(self.kind[numbers].tolist()):
            own = np.flatnonzero(self.kind[numbers] == kind)
            heights[own] = (self.tables[kind].points[self.row[numbers[own]]] @ directions[own]).max(axis=1)
        return heights

    def facets_of(self, numbers: Indices) -> tuple[Indices, Indices]:
        """Returns all the facets of these solids: the place in `numbers` of each, and its row."""
        counts = self._facet_count[numbers]
        return np.arange(len(numbers)).repeat(counts), ranges(self._first_facet[numbers], counts)

    def facets_near(self, numbers: Indices, centres: Floats, reaches: Floats) -> tuple[Indices, Indices]:
        """Returns `facets_of`, but only those that may be within reach of a point in each solid's own axes."""
        places, rows = self.facets_of(numbers)
        offsets = centres.take(places, axis=1) - self.centres.take(rows, axis=1)
        near = np.flatnonzero(dot(offsets, offsets) <= np.square(reaches[places] + self.radii[rows]))
        places, rows = places[near], rows[near]
        heights = dot(centres.take(places, axis=1) - self.corners[:, 0, rows], self._normals.take(rows, axis=1))
        is_near = np.abs(heights) <= reaches[places]
        return places[is_near], rows[is_near]
