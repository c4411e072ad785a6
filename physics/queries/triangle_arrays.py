"""Many spheres against one triangle each: closest points, and the planes that keep a moving sphere out.

The first axis of an array is x, y, z, the last runs through the triangles, and any between through their corners.
"""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Flags, Floats, Indices
from ..core.tolerances import ROUNDING, TINY
from ..core.vector_arrays import cross, dot, size

# A count: the most steps of conservative advancement. Each halves the distance to a touch that only grazes.
_MOST_ADVANCES = 5
# In radii: a sphere that is this near to a plane has reached it.
_REACHED = 5e-4
_NEXT, _LAST = (1, 2, 0), (2, 0, 1)


class Closest(NamedTuple):
    """The point of each triangle that is closest to a centre."""

    normal: Floats  # towards the centre
    distance: Floats
    weights: Floats  # of the three corners
    is_face: Flags  # whether it lies inside, and not on an edge or a vertex


class Triangles:
    """Triangles in one table. One without area is its edges alone, as a `Triangle` is."""

    def __init__(self, table: Floats) -> None:
        self.table = table
        #: Each gradient is that of the weight of the corner opposite an edge.
        self.corners, self._edges, self._scaled_edges, self._gradients = table[:36].reshape(4, 3, 3, -1)
        self.normal = table[36:]

    @classmethod
    def of(cls, corners: Floats) -> "Triangles":
        edges = corners.take(_NEXT, axis=1) - corners
        squares, across = dot(edges, edges), cross(edges[:, 0], edges[:, 1])
        double_area = size(across)
        inverse = (double_area > ROUNDING * (squares[0] + squares[1])) / np.maximum(double_area, TINY)
        normal = across * inverse
        parts = corners, edges, edges / np.maximum(squares, TINY), cross(normal[:, None], edges) * inverse
        return cls(np.concatenate([*(part.reshape(9, -1) for part in parts), normal]))

    def take(self, chosen: Indices) -> "Triangles":
        return Triangles(self.table.take(chosen, axis=1))

    def closest(self, centres: Floats) -> Closest:
        offsets = centres[:, None] - self.corners
        inside = dot(offsets, self._gradients)
        is_face = inside.min(axis=0) > 0.0
        along = np.minimum(np.maximum(dot(offsets, self._scaled_edges), 0.0), 1.0)
        aside = offsets - self._edges * along
        squares = dot(aside, aside)
        is_nearest = squares.argmin(axis=0) == np.arange(3)[:, None]
        offset = np.where(is_face, self.normal * dot(offsets[:, 0], self.normal), dot(aside, is_nearest, axis=1))
        along *= is_nearest
        weights = np.where(is_face, inside.take(_NEXT, axis=0), is_nearest - along + along.take(_LAST, axis=0))
        distance = size(offset)
        return Closest(offset / np.maximum(distance, TINY), distance, weights, is_face)

    def spins(self, velocities: Floats) -> Floats:
        """Returns the angular velocities, from the velocities of the corners."""
        curl = cross(self._gradients.take(_NEXT, axis=1), velocities).sum(axis=1)
        spins: Floats = curl - self.normal * (0.5 * dot(curl, self.normal))
        return spins

    def separating_planes(self, centres: Floats, moves: Floats, radii: Floats) -> tuple[Floats, Floats, Flags]:
        """Returns for each sphere a plane with its triangle behind it, as the normal and the gap at the start.

        A sphere that ends any straight move in front of its plane has been clear of the triangle all the way. For the
        move given, it is the plane of the first touch, or else one that the move does not cross. The flags tell which
        planes are faces.
        """
        normal, distance, _, is_face = self.closest(centres)
        gaps, open_rows = distance - radii, np.arange(len(radii))
        left, closing = gaps, -dot(normal, moves)
        for _ in range(_MOST_ADVANCES):
            advances = (closing > gaps[open_rows]) & (left > _REACHED * radii[open_rows]) & (closing > 0.0)
            if not len(open_rows := open_rows[advances]):
                break
            before, move, triangles = closing[advances], moves.take(open_rows, axis=1), self.take(open_rows)
            start, radius = centres.take(open_rows, axis=1), radii[open_rows]
            turned, distance, _, is_face[open_rows] = triangles.closest(start + move * (gaps[open_rows] / before))
            left, closing = distance - radius, -dot(turned, move)
            # Past the closest approach, the plane between this one and the last that runs along the move.
            passed = np.maximum(-closing, 0.0)
            turned = turned * before + normal.take(open_rows, axis=1) * passed
            turned /= np.maximum(size(turned), TINY)
            normal[:, open_rows] = turned
            gaps[open_rows] = dot(start[:, None] - triangles.corners, turned[:, None]).min(axis=0) - radius
        return normal, gaps, is_face
