"""Sorts out the triangles near a ball, so that it feels no edge that lies within a surface.

`rows` are pairs of a ball and a triangle, in order of ball and then of gap.
"""

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.graphs import firsts_of
from ..core.vector_arrays import dot
from ..queries.triangle_arrays import Closest, Triangles

# A count: so many of a ball's nearest planes hide the triangles behind them.
_MOST_PLANES = 4


def _split_off_nearest(rows: Indices, balls: Indices) -> tuple[Indices, Indices, Indices]:
    """Returns each ball's nearest row, the other rows, and for each of those its ball's nearest."""
    is_first = firsts_of(balls[rows])
    firsts = rows[is_first]
    return firsts, rows[~is_first], firsts[is_first.cumsum() - 1][~is_first]


def face_the_creases(rows: Indices, balls: Indices, triangles: Triangles, closest: Closest, slack: Floats) -> None:
    """Changes `closest` in place, where it is on an edge in the ball's nearest plane, to the triangle's own plane.

    Such a triangle rises from the surface that the ball is on, and the ball will meet its face.
    """
    _, rows, nearest = _split_off_nearest(rows, balls)
    offsets, up = closest.normal.take(rows, axis=1) * closest.distance[rows], closest.normal.take(nearest, axis=1)
    is_low = dot(offsets, up) >= closest.distance[nearest] - slack[rows]
    normals = triangles.normal.take(rows, axis=1)
    heights = dot(offsets, normals)
    normals, heights = normals * np.sign(heights), np.abs(heights)
    is_on_edge = np.count_nonzero(closest.weights.take(rows, axis=1), axis=0) == 2
    is_crease = is_low & is_on_edge & (dot(normals, up) > 0.0) & (heights >= closest.distance[nearest] - slack[rows])
    closest.normal[:, rows[is_crease]], closest.distance[rows[is_crease]] = normals[:, is_crease], heights[is_crease]


def in_sight(rows: Indices, balls: Indices, corners: Floats, closest: Closest, slack: Floats) -> Indices:
    """Leaves out the triangles that lie wholly behind the plane of a nearer one, which the ball cannot touch.

    `corners` are as seen from the ball.
    """
    kept = []
    for _ in range(_MOST_PLANES):
        firsts, rows, nearest = _split_off_nearest(rows, balls)
        kept.append(firsts)
        tops = dot(corners.take(rows, axis=2), closest.normal.take(nearest, axis=1)[:, None]).max(axis=0)
        if not len(rows := rows[tops > (slack - closest.distance)[nearest]]):
            break
    return np.concatenate([*kept, rows])
