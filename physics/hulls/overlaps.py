"""Finds where closed shells lie in each other, along a grid of parallel rays."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Flags, Floats, Indices
from .shells import Shells

# Rays along each side of the grid.
_SIDE = 128
# Rays times the triangles that they are tested against. The grid is made coarser to keep under this.
_MOST_TESTS = 3_000_000
# The grid's two axes and the rays' direction, as rows. They are askew, so that no ray runs along a face or an edge.
_AXES = np.linalg.qr(np.array([[0.83, 0.29, 0.47], [-0.41, 0.79, 0.53], [-0.23, -0.61, 0.71]]))[0].T


class RayHits(NamedTuple):
    """All the places where the rays cross the shells, ray after ray and in order along each."""

    points: Floats
    shells: Indices
    #: 1 where a ray goes in at a triangle's front, and -1 at its back.
    steps: Floats
    #: The area that each ray stands for.
    cell: float

    def enclosed(self, signs: Floats, suspects: Flags) -> Flags:
        """Returns which of the suspect shells lie wholly in the others. `signs` is -1 for those that face inwards."""
        depths = np.cumsum(self.steps * (signs * ~suspects)[self.shells])
        outside = np.bincount(self.shells, depths < 1.0, len(signs))
        enclosed: Flags = suspects & (outside == 0)
        return enclosed

    def miscounted(self, signs: Floats) -> tuple[Floats, Floats, Floats]:
        """Returns the ends of each stretch of a ray that the shells count other than once or never, and by how much."""
        depths = np.cumsum(self.steps * signs[self.shells])[:-1]
        surplus = depths - np.clip(depths, 0.0, 1.0)
        rows = np.flatnonzero(surplus)
        return self.points[rows], self.points[rows + 1], surplus[rows]


def cast_rays(points: Floats, shells: Shells) -> RayHits:
    """Crosses closed shells with an even grid of rays."""
    turned = points @ _AXES.T
    low, size = turned[:, :2].min(axis=0), np.ptp(turned[:, :2], axis=0)
    a, b, c = (turned[corner] for corner in shells.triangles.T)
    least, most = np.minimum(np.minimum(a, b), c)[:, :2] - low, np.maximum(np.maximum(a, b), c)[:, :2] - low
    cover = float(((most - least) / size).prod(axis=1).sum())
    side = int(min(_SIDE, np.sqrt(_MOST_TESTS / cover))) + 1
    firsts = np.ceil(least / size * side - 0.5).astype(int)
    spans = np.floor(most / size * side + 0.5).astype(int) - firsts
    counts = spans[:, 0] * spans[:, 1]
    triangle = np.repeat(np.arange(len(counts)), counts)
    within = np.arange(len(triangle)) - (np.cumsum(counts) - counts)[triangle]
    cells = firsts[triangle] + np.column_stack(np.divmod(within, spans[triangle, 1]))
    places = low + (cells + 0.5) * size / side
    (ax, ay), (bx, by), (cx, cy) = ((corner[triangle, :2] - places).T for corner in (a, b, c))
    weights = np.array([bx * cy - by * cx, cx * ay - cy * ax, ax * by - ay * bx])
    is_hit = (weights > 0.0).all(axis=0) | (weights < 0.0).all(axis=0)
    triangle, weights, rays = triangle[is_hit], weights[:, is_hit], cells[is_hit] @ (side, 1)
    depths = (weights * [corner[triangle, 2] for corner in (a, b, c)]).sum(axis=0) / weights.sum(axis=0)
    steps = -np.sign(weights[0]) * np.sign(np.linalg.det(_AXES))
    order = np.lexsort((depths, rays))
    # A ray that runs exactly through an edge misses both its triangles.
    order = order[(np.bincount(rays, steps * (shells.numbers[triangle] + 1)) == 0)[rays[order]]]
    hits = np.column_stack([places[is_hit], depths])[order] @ _AXES
    return RayHits(hits, shells.numbers[triangle[order]], steps[order], float(size.prod()) / side**2)
