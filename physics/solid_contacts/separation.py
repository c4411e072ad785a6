"""Pairs of convex pieces: the axis that best separates each pair, and its points of contact along that axis.

The axis is a face's normal, or is square to an edge of each piece. Seen along it, the points of contact are the corners
of either piece that lie over the other, and the crossings of their edges.
"""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Flags, Floats, Indices
from ..core.tolerances import TINY
from ..core.vector_arrays import cross, dot, ranges, size
from .polytopes import PlacedPieces
from .tolerances import LIP

# The sine of an angle: edges nearer to parallel than this give no axis and do not cross.
_PARALLEL = 1e-4
# The sine of an angle: an axis may lean so far into the faces beside its edges, by rounding.
_LEAN = 1e-7
# In scales: an edge's axis must beat the best face's by this, or rounding would choose between them.
_FACE_BIAS = 1e-4
# A triangle's own plane is taken although the overlap along it is this many times the least. Across a seam, the least
# would push a solid back along the surface.
_PLANE_BIAS = 3.0
# A cosine: a face that is turned to the axis by less is seen edge on.
_EDGE_ON = 0.05
# A cosine: a second separating axis within this of square to the first shows that the pieces only graze each other.
_ASIDE = 0.2
# In scales: a corner this far outside a face still lies over it.
_OVER = 1e-3


class Separation(NamedTuple):
    """The result for some pairs. Its vectors are columns."""

    gap: Floats  # along the axis; negative for an overlap
    axis: Floats  # from the second piece to the first
    #: The share of the axis's turning that is the first piece's: 1 for its face, and 0.5 for two edges.
    share: Floats
    #: For each point of contact: its pair, its place halfway between the pieces, and the gap there.
    pairs: Indices
    points: Floats
    gaps: Floats


class _EdgePairs(NamedTuple):
    """Edges that are near each other. Each side has 13 rows: a point, a unit direction, a length, and two wings."""

    pairs: Indices
    first: Floats
    second: Floats


def separation(a: PlacedPieces, b: PlacedPieces, scales: Floats, margins: Floats) -> Separation:
    """Measures each piece of `a` against the same one of `b`, and finds the contacts with gaps under the margins.

    Beyond its margin, a pair's gap may be understated.
    """
    found = _measured(a, b, scales, margins, margins)
    # Far edges are left out. If one of those separates a pair, it seems to overlap, but has no point of contact near.
    # In an overlap deeper than the margin, they are the very ones that matter.
    is_doubtful = found.gap < -2.0 * LIP * scales
    if not is_doubtful.any():
        return found
    is_doubtful[found.pairs[found.gaps > -margins[found.pairs]]] = False
    is_doubtful |= found.gap < LIP * scales - margins
    if not len(again := np.flatnonzero(is_doubtful)):
        return found
    exact = _measured(a.take(again), b.take(again), scales[again], margins[again], np.full(len(again), np.inf))
    found.gap[again], found.axis[:, again], found.share[again] = exact[:3]
    kept = ~is_doubtful[found.pairs]
    contacts = zip(found[3:], (again[exact.pairs], *exact[4:]), strict=True)
    return Separation(*found[:3], *(np.concatenate([old[..., kept], new], axis=-1) for old, new in contacts))


def _measured(a: PlacedPieces, b: PlacedPieces, scales: Floats, margins: Floats, reaches: Floats) -> Separation:
    """Does what `separation` does, with only the edges and the corners that may be within `reaches` of the other."""
    over_b, over_a = a.points @ b.normals, b.points @ a.normals
    over_b -= b.offsets[:, None]
    over_a -= a.offsets[:, None]
    by_face = np.concatenate([over_b.min(axis=1), over_a.min(axis=1)], axis=1)
    normals, best = np.concatenate([b.normals, -a.normals], axis=2), by_face.argmax(axis=1)
    every, faces = np.arange(len(best)), b.offsets.shape[1]
    whole = by_face[every, best], normals[every, :, best].T, (best >= faces) * 1.0
    if not len(near := np.flatnonzero(whole[0] < margins)):
        return Separation(*whole, near, np.zeros((3, 0)), np.zeros(0))
    if len(near) < len(every):
        a, b = a.take(near), b.take(near)
        over_b, over_a, by_face, normals, scales, margins, reaches = (
            each.take(near, axis=0) for each in (over_b, over_a, by_face, normals, scales, margins, reaches)
        )
    gap, axis, share = (each.take(near, axis=-1) for each in whole)
    beyond_b, beyond_a = (np.packbits(each > reaches[:, None, None], axis=2) for each in (over_b, over_a))
    edges = _edge_pairs(a, b, beyond_b, beyond_a, reaches)
    if edges:
        _try_edges(edges, scales, gap, axis, share)
    if b.table.are_triangles:
        _prefer_planes(by_face, normals, [0, 1] + [faces, faces + 1] * a.table.are_triangles, scales, gap, axis, share)
    facing = (np.ascontiguousarray(axis.T)[:, None] @ normals)[:, 0]
    grazes = ((by_face >= -LIP * scales[:, None]) & (np.abs(facing) < _ASIDE)).any(axis=1)
    is_open, slack = ~grazes & (gap < margins), _OVER * scales
    found = [
        _corners_over(a, over_b, _is_near(a, beyond_b, is_open), facing[:, :faces], slack, -0.5 * axis),
        _corners_over(b, over_a, _is_near(b, beyond_a, is_open), facing[:, faces:], slack, 0.5 * axis),
        *([_crossings(edges, axis)] if edges else []),
    ]
    pairs, points, gaps = (np.concatenate(each, axis=-1) for each in zip(*found, strict=True))
    kept = np.flatnonzero(is_open[pairs] & (gaps < margins[pairs]))
    whole[0][near], whole[1][:, near], whole[2][near] = gap, axis, share
    return Separation(*whole, near[pairs[kept]], points.take(kept, axis=1), gaps[kept])


def _is_near(pieces: PlacedPieces, beyond: Indices, is_open: Flags) -> Flags:
    """Returns which corners of the open pairs are beyond none of the other piece's planes."""
    is_near: Flags = ~beyond.any(axis=2) & pieces.table.is_point.take(pieces.rows, axis=0) & is_open[:, None]
    return is_near


def _near_edges(pieces: PlacedPieces, beyond: Indices) -> tuple[Indices, Floats]:
    """Returns the pairs and the rows of the edges that do not have both ends beyond one of the other's planes.

    `beyond` has a bit for each corner and each such plane.
    """
    count, corners = beyond.shape[:2]
    ends = pieces.table.edges.take(pieces.rows, axis=0) + (np.arange(count) * corners)[:, None, None]
    codes = beyond.reshape(count * corners, -1).take(ends, axis=0)
    pairs, edges = (~(codes[:, :, 0] & codes[:, :, 1]).any(axis=2) & (ends[:, :, 0] != ends[:, :, 1])).nonzero()
    if not len(pairs):
        return pairs, np.zeros((13, 0))
    tails, heads = pieces.points.reshape(-1, 3).take(ends[pairs, edges].T, axis=0).transpose(0, 2, 1)
    lengths = size(along := heads - tails)
    return pairs, np.concatenate([tails, along / lengths, [lengths], pieces.wings_of(pairs, edges).reshape(-1, 6).T])


def _edge_pairs(
    a: PlacedPieces, b: PlacedPieces, beyond_b: Indices, beyond_a: Indices, reaches: Floats
) -> _EdgePairs | None:
    pairs_of_b, second = _near_edges(b, beyond_a)
    if not len(pairs_of_b):
        return None
    pairs_of_a, first = _near_edges(a, beyond_b)
    counts = np.bincount(pairs_of_b, minlength=len(reaches))
    repeats = counts[pairs_of_a]
    own, other = np.arange(len(repeats)).repeat(repeats), ranges((counts.cumsum() - counts)[pairs_of_a], repeats)
    middles = [each[:3] + each[3:6] * (0.5 * each[6]) for each in (first, second)]
    offsets = middles[0].take(own, axis=1) - middles[1].take(other, axis=1)
    furthest = (0.5 * first[6] + reaches[pairs_of_a])[own] + 0.5 * second[6, other]
    is_near = dot(offsets, offsets) < furthest * furthest
    own, other = own[is_near], other[is_near]
    return _EdgePairs(pairs_of_a[own], first.take(own, axis=1), second.take(other, axis=1)) if len(own) else None


def _try_edges(edges: _EdgePairs, scales: Floats, gap: Floats, axis: Floats, share: Floats) -> None:
    """Takes the axis of two edges wherever it separates better. Both pieces must fall away from those edges."""
    pairs, first, second = edges
    across = cross(first[3:6], second[3:6])
    sines = size(across)
    across /= np.maximum(sines, TINY)
    leans = dot(np.concatenate([-first[7:], second[7:]]).reshape(4, 3, -1), across, 1)
    signs = np.copysign(1.0, -leans.sum(axis=0))
    gaps = signs * dot(across, first[:3] - second[:3])
    is_better = (gaps > (gap + _FACE_BIAS * scales)[pairs]) & (sines > _PARALLEL)
    if len(better := np.flatnonzero(is_better & ((leans * signs).max(axis=0) <= _LEAN))):
        # Of several for one pair, the last that is assigned stays.
        better = better[gaps[better].argsort(kind="stable")]
        pairs = pairs[better]
        gap[pairs], axis[:, pairs], share[pairs] = gaps[better], across[:, better] * signs[better], 0.5


def _prefer_planes(
    by_face: Floats, normals: Floats, planes: list[int], scales: Floats, gap: Floats, axis: Floats, share: Floats
) -> None:
    """Takes a triangle's own plane as the axis wherever it nearly serves, so that seams cannot be felt.

    `planes` are the faces to try. On a tie the first wins, which is the second piece's upper one.
    """
    places = (by_face[:, planes] - _FACE_BIAS * scales[:, None] * np.arange(len(planes))).argmax(axis=1)
    best = np.take(planes, places)
    gaps = by_face[np.arange(len(best)), best]
    chosen = np.flatnonzero(gaps >= _PLANE_BIAS * np.minimum(gap, 0.0) - LIP * scales)
    gap[chosen], axis[:, chosen], share[chosen] = gaps[chosen], normals[chosen, :, best[chosen]].T, places[chosen] > 1


def _corners_over(
    pieces: PlacedPieces, heights: Floats, is_near: Flags, facing: Floats, slack: Floats, halfway: Floats
) -> tuple[Indices, Floats, Floats]:
    """Casts rays from the near corners along the axis, and returns the contacts of those that meet the other piece.

    `heights` are the corners' over its planes, and `facing` the cosines between those and the way that the rays come.
    """
    pairs, corners = is_near.nonzero()
    if not len(pairs):
        return pairs, np.zeros((3, 0)), np.zeros(0)
    heights, facing = heights[pairs, corners], facing.take(pairs, axis=0)
    gaps = np.where(facing > _EDGE_ON, heights / np.maximum(facing, _EDGE_ON), -np.inf).max(axis=1)
    hits = np.flatnonzero((heights - gaps[:, None] * facing).max(axis=1) <= slack[pairs])
    pairs, gaps = pairs[hits], gaps[hits]
    return pairs, pieces.points[pairs, corners[hits]].T + halfway.take(pairs, axis=1) * gaps, gaps


def _crossings(edges: _EdgePairs, axis: Floats) -> tuple[Indices, Floats, Floats]:
    """Returns the contacts of the edges that cross, as seen along the axis."""
    pairs, first, second = edges
    axis, offsets = axis.take(pairs, axis=1), second[:3] - first[:3]
    beside_first, beside_second = cross(first[3:6], axis), cross(second[3:6], axis)
    sines = dot(first[3:6], beside_second)
    is_skew = np.abs(sines) > _PARALLEL
    sines[~is_skew] = 1.0
    along, other = dot(offsets, beside_second) / sines, dot(offsets, beside_first) / sines
    found = np.flatnonzero(is_skew & (along >= 0.0) & (along <= first[6]) & (other >= 0.0) & (other <= second[6]))
    first, second = first[:6].take(found, axis=1), second[:6].take(found, axis=1)
    points, others = first[:3] + first[3:] * along[found], second[:3] + second[3:] * other[found]
    return pairs[found], 0.5 * (points + others), dot(points - others, axis.take(found, axis=1))
