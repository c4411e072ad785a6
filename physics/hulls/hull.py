"""The convex hull of a mesh's points, with as few corners as keep the mesh within a tolerance of it.

Corners are added furthest first. If that takes too many, the hull is grown over the rest of the mesh instead.
"""

import heapq
import math
from typing import NamedTuple

import numpy as np

from ..core.arrays import Flags, Floats
from .polytope import Face, Polyhedron, Polytope
from .widths import heights_over, principal_axes, supports, thinnest_direction, widths

#: A share of half its least thickness: how far a mesh may stand out of its hull.
HULL_TOLERANCE = 0.004
# A share of that tolerance, which planes are held to. A point over an edge is further away than from either plane.
_OVER_A_PLANE = 0.9
# A share of that tolerance. Coarser rounding counts as part of the shape, since the mesh plays with it.
_MOST_NOISE = 0.125
# In radians. Over an edge that turns by more, planes between those of its faces are checked too.
_SHARP = math.radians(40.0)
# The corners at which a hull is grown rather than refined. The engine's cost goes with their square.
_ENOUGH_CORNERS = 200
# A share of half its least thickness. To grow a hull by more would show as floating, so it gets more corners first.
_MOST_GROWTH = 0.04
# The corners at which it is grown, by however much.
_MOST_CORNERS = 500
# A share of the hull's area. A flat side of this size can be rested on, so it stays exactly where the mesh has it.
_FLAT_SIDE = 0.01
# In radians. Faces whose normals are within this angle are one flat side.
_SAME_SIDE = 1e-3
# A count of points. A hull is first made of a sample of this size, and only then checked against them all.
_SAMPLE = 8_000
# Rounds in which each corner moves towards a place that suits all its faces.
_GROWING_ROUNDS = 24
# A corner moves by at most this many times the growth of its faces. A sharp one would shoot out.
_LONGEST_MOVE = 2.0
# A share of the tolerance: how far the mesh is left outside a grown face, and the grown corners outside their hull.
_LEFT_OUTSIDE = 0.25


class Hull(NamedTuple):
    """The hull that stands for some points."""

    faces: Polyhedron
    #: The same before it was grown. Its corners are among the points.
    inner: Polyhedron
    half_thickness: float

    @property
    def growth(self) -> float:
        """How far its corners are outside the faces of `inner`."""
        is_grown = self.faces is not self.inner
        return float(heights_over(self.faces.points, self.inner.normals, self.inner.offsets).max()) if is_grown else 0.0


def convex_hull(points: Floats, noise: float) -> Hull:
    """Returns the hull of points that are not in one plane. `noise` is how far rounding may have moved each."""
    half = float(widths(points, principal_axes(points)).min()) / 2
    noise = min(noise, _MOST_NOISE * HULL_TOLERANCE * half)
    builder = _Builder(points, noise)
    while True:
        inner, is_close = builder.refine(HULL_TOLERANCE * half, _MOST_GROWTH * half)
        guess, half = half, min(half, float(widths(points, thinnest_direction(inner)[None])[0]) / 2)
        if half >= guess - noise:
            break
    tolerance = HULL_TOLERANCE * half
    # One that is to be grown needs no more than its flat sides from the points that its sample left out.
    while builder.take_in(points, inner, tolerance if is_close else math.inf):
        inner, is_close = builder.refine(tolerance, _MOST_GROWTH * half)
    if is_close:
        return Hull(inner, inner, half)
    builder = _Builder(_grown_corners(inner, points, tolerance, noise), noise)
    faces, _ = builder.refine(_LEFT_OUTSIDE * tolerance)
    builder.keeps_flat_sides = False
    while builder.take_in(points, faces, tolerance):
        faces, _ = builder.refine(tolerance)
    return Hull(faces, inner, half)


class _Builder:
    """Adds the furthest of its candidates to a polytope, again and again."""

    def __init__(self, points: Floats, noise: float) -> None:
        self._noise, self._middle, self.keeps_flat_sides = noise, points.mean(axis=0), True
        self._use(points)
        self._polytope = Polytope(self._first_corners(), float(np.ptp(self._candidates, axis=1).max()))
        self._use(_sample_of(points))
        self._all = points

    def _use(self, points: Floats) -> None:
        self._candidates = np.ascontiguousarray(points.T)
        self._remoteness = ((points - self._middle) ** 2).sum(axis=1)

    def _furthest(self, heights: Floats) -> Floats:
        """Returns the highest candidate. Of those level with it, the most remote is a corner and not amid a side."""
        level = np.flatnonzero(heights >= heights.max() - self._noise)
        point: Floats = self._candidates[:, level[self._remoteness[level].argmax()]]
        return point

    def _first_corners(self) -> Floats:
        """Returns four corners: each is the furthest from the point, the line or the plane of those before it."""
        corners = [self._candidates[:, self._remoteness.argmax()]]
        rest = self._candidates - corners[0][:, None]
        axes: list[Floats] = []
        for _ in range(3):
            corners.append(self._furthest(np.sqrt((rest * rest).sum(axis=0))))
            axis = corners[-1] - corners[0]
            axis = axis - sum((other * (other @ axis) for other in axes), np.zeros(3))
            axes.append(axis / np.linalg.norm(axis))
            rest = rest - np.outer(axes[-1], axes[-1] @ rest)
        return np.array(corners)

    def refine(self, tolerance: float, most_growth: float | None = None) -> tuple[Polyhedron, bool]:
        """Adds corners until the candidates are within the tolerance. Tells whether they are.

        With `most_growth` it gives up once it has enough corners.
        """
        while True:
            is_close = self._add_corners(tolerance, most_growth, list(self._polytope.planes))
            faces = self._polytope.faces()
            if not (is_close and self._add_over_sharp_edges(faces, tolerance)):
                return faces, is_close

    def take_in(self, points: Floats, faces: Polyhedron, tolerance: float) -> bool:
        """Makes candidates of those points that are too far outside the faces. Returns whether there are any."""
        if points is self._all and len(points) <= _SAMPLE:
            return False
        normals, offsets = (
            np.concatenate(pair) for pair in zip((faces.normals, faces.offsets), _edge_planes(faces), strict=True)
        )
        slack = np.full(len(offsets), self._slack(tolerance))
        slack[: len(faces.areas)][self._is_flat_side(faces.areas)] = self._slack(0.0)
        if not (is_held := np.isfinite(slack)).any():
            return False
        # A little more, so that each point that is taken in is sure to be added or covered.
        outside = points[heights_over(points, normals[is_held], (offsets + slack)[is_held]) > self._noise / 2]
        if len(outside):
            self._use(np.concatenate([self._candidates.T, _sample_of(outside)]))
        return bool(len(outside))

    def _slack(self, tolerance: float) -> float:
        return max(_OVER_A_PLANE * tolerance, 2.0 * self._noise)

    def _is_flat_side(self, areas: Floats) -> Flags:
        return (areas > _FLAT_SIDE * self._polytope.area) & self.keeps_flat_sides

    def _add_corners(self, tolerance: float, most_growth: float | None, fresh: list[Face]) -> bool:
        """Adds the candidate furthest outside a face, while any is too far. Returns False if it gives up."""
        polytope, slack, exact = self._polytope, self._slack(tolerance), self._slack(0.0)
        queue: list[tuple[bool, float, Face]] = []
        while True:
            if planes := [polytope.planes[face] for face in fresh]:
                reaches = (np.array([plane.normal for plane in planes]) @ self._candidates).max(axis=1).tolist()
                least = _FLAT_SIDE * polytope.area if self.keeps_flat_sides else math.inf
                for face, plane, reach in zip(fresh, planes, reaches, strict=True):
                    if reach - plane.offset > (exact if plane.area > least else slack):
                        heapq.heappush(queue, (plane.area <= least, plane.offset - reach, face))
            while queue and queue[0][2] not in polytope.planes:
                heapq.heappop(queue)
            if not queue:
                return True
            is_small, depth, face = heapq.heappop(queue)
            enough = math.inf if most_growth is None else _ENOUGH_CORNERS if -depth <= most_growth else _MOST_CORNERS
            if is_small and polytope.point_count >= enough:
                return False
            fresh = polytope.add(self._furthest(polytope.planes[face].normal @ self._candidates).tolist(), face)

    def _add_over_sharp_edges(self, faces: Polyhedron, tolerance: float) -> bool:
        """Adds the candidates that are near to every face's plane, but far over an edge. Returns whether any are."""
        normals, offsets = _edge_planes(faces)
        if not len(normals):
            return False
        gaps = supports(self._candidates.T, normals) - offsets
        far = np.flatnonzero(gaps > self._slack(tolerance))
        is_added = False
        for normal in normals[far[np.argsort(-gaps[far], kind="stable")]]:
            point, faces = self._furthest(normal @ self._candidates), self._polytope.faces()
            if normal @ point - (faces.points @ normal).max() > self._slack(tolerance) - self._noise:
                seen = list(self._polytope.planes)[(faces.normals @ point - faces.offsets).argmax()]
                is_added |= bool(self._polytope.add(point.tolist(), seen))
        return is_added


def _sample_of(points: Floats) -> Floats:
    """Returns at most `_SAMPLE` of the points, drawn in the same way each time."""
    if len(points) <= _SAMPLE:
        return points
    return points.take(np.random.RandomState(0).randint(len(points), size=_SAMPLE), axis=0)


def _edge_planes(faces: Polyhedron) -> tuple[Floats, Floats]:
    """Returns the normals and offsets of planes that touch the sharp edges, and fan out between their faces."""
    ends, sides = faces.edges()
    first, second = faces.normals[sides[:, 0]], faces.normals[sides[:, 1]]
    cosines = (first * second).sum(axis=1)
    angles = np.arccos(np.clip(cosines, -1.0, 1.0))
    parts = np.maximum(np.ceil(angles / _SHARP).astype(int), 1)
    edge = np.repeat(np.arange(len(parts)), parts - 1)
    turns = (np.arange(len(edge)) - np.searchsorted(edge, edge) + 1) * angles[edge] / parts[edge]
    sideways = second[edge] - cosines[edge, None] * first[edge]
    sideways /= np.linalg.norm(sideways, axis=1)[:, None]
    normals = np.cos(turns)[:, None] * first[edge] + np.sin(turns)[:, None] * sideways
    return normals, (normals * faces.points[ends[edge, 0]]).sum(axis=1)


def _grown_corners(hull: Polyhedron, points: Floats, tolerance: float, noise: float) -> Floats:
    """Returns the hull's corners, moved out until its faces cover the points. None moves off or past a flat side."""
    gaps = supports(points, hull.normals) - hull.offsets
    side_areas = (hull.normals @ hull.normals.T > math.cos(_SAME_SIDE)) @ hull.areas
    is_flat = (side_areas > _FLAT_SIDE * hull.areas.sum()) & (gaps <= 2.0 * noise)
    corner, face = hull.triangles.ravel(), np.repeat(np.arange(len(gaps)), 3)
    normals, wanted = hull.normals[face], np.maximum(gaps - _LEFT_OUTSIDE * tolerance, 0.0)[face]
    moves, longest = np.zeros_like(hull.points), np.zeros(len(hull.points))
    np.maximum.at(longest, corner, _LONGEST_MOVE * wanted)
    firsts = np.searchsorted(np.sort(corner), np.arange(len(moves)))
    for _ in range(_GROWING_ROUNDS):
        short = wanted - (moves[corner] * normals).sum(axis=1)
        short = np.where(is_flat[face], short, np.maximum(short, 0.0))
        worst = np.lexsort((-np.abs(short), corner))[firsts]
        moves += short[worst, None] * normals[worst]
        moves *= np.minimum(1.0, longest / np.maximum(np.linalg.norm(moves, axis=1), noise))[:, None]
    grown: Floats = hull.points + moves
    for number in np.flatnonzero(is_flat):
        over = grown @ hull.normals[number] - hull.offsets[number]
        is_on_it = np.abs(hull.points @ hull.normals[number] - hull.offsets[number]) <= 2.0 * noise
        grown -= np.outer(np.where(is_on_it, over, np.maximum(over, 0.0)), hull.normals[number])
    return grown
