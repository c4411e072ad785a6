"""A mesh whose vertices move independently.

Its triangles are sorted once into clusters of neighbours, and each cluster has a swept AABB for each piece. The motion
of single triangles is worked out only for the clusters that a body comes near.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.arcs import Arc, Box, travel_time
from ..core.arrays import Floats, Indices
from ..core.vectors import Vec, length
from ..geometry.aabb_tree import AabbTree, compact_groups
from ..geometry.bvh import measure
from ..geometry.surface import Surface, joined, lowered
from .collider import calm_time
from .moving_meshes import MovingMesh
from .sampled_motion import Piece, hull, top_speed

# A count: the most triangles in a cluster. Smaller clusters are more to test in each query, and a body needs several.
_CLUSTER_TRIANGLES = 128
# A count: the cache of clusters' motion is emptied when it holds more, which bounds it to about 35 MB.
_CACHED_CLUSTERS = 1000
# A count. With more candidates, it culls again for a shorter time, since each is tested in Python.
_FEW_TRIANGLES = 16


class _Moving(NamedTuple):
    """Some triangles during one piece. The last axis of each array runs through them."""

    indices: Indices
    motion: Floats  # as in `corner_motion`
    #: Their swept AABBs: the low corner and the negated high corner, so that one comparison tests a box.
    boxes: Floats

    def only(self, rows: Indices) -> "_Moving":
        return _Moving(self.indices[rows], self.motion.take(rows, axis=3), self.boxes.take(rows, axis=1))


class DeformingMesh(MovingMesh):
    """A mesh whose vertices move independently. Its broad phase is a swept AABB for each cluster and piece."""

    def __init__(self, surfaces: Sequence[Surface], pieces: Sequence[Piece]) -> None:
        points, triangles = joined(surfaces)
        self._detail = float(np.median(measure(points, triangles)[0]))
        groups = compact_groups(np.ascontiguousarray(points[triangles].sum(axis=1).T), _CLUSTER_TRIANGLES)
        self._cluster_of = np.empty(len(triangles), np.intp)
        self._cluster_of[groups] = np.arange(len(groups))[:, None]
        #: The triangles of each cluster. One that is in two groups is in only one of these.
        self._members = [np.unique(group[self._cluster_of[group] == number]) for number, group in enumerate(groups)]
        vertices = np.ascontiguousarray(_distinct_in_rows(triangles[groups].reshape(len(groups), -1)).T)
        #: For each piece, the clusters' AABBs in the form of `_Moving.boxes`.
        self._cluster_boxes, speeds = np.empty((len(pieces), 6, len(groups))), np.empty(len(pieces))
        for number, piece in enumerate(pieces):
            bounds, speeds[number] = _swept_points(piece)
            bounds.take(vertices, axis=1).min(axis=1, out=self._cluster_boxes[number])
        super().__init__(surfaces, pieces, self._cluster_boxes.min(axis=2) * np.repeat((1.0, -1.0), 3), speeds)
        self._clusters: dict[tuple[int, int], _Moving] = {}
        #: The piece that `near_many` was last asked about, and the tree of its triangles' swept AABBs.
        self._tree: tuple[int, AabbTree] | None = None

    def corner_motion(self, piece: int, triangles: Indices) -> Floats:
        own, rows = self.pieces[piece], self._vertices[triangles].T.ravel()
        matrices = np.array([placement.matrix for placement in own.placements])[..., None]
        points = np.array([placement.points.take(rows, axis=0).T for placement in own.placements], np.float64)
        # Term by term, since a matrix product may round one vertex differently from call to call.
        terms = matrices[:, :, :3] * points[:, None]
        places = terms[:, :, 0] + terms[:, :, 1] + terms[:, :, 2] + matrices[:, :, 3]
        places = lowered(places.transpose(0, 2, 1), rows, own.placements[0].segment).transpose(0, 2, 1)
        return np.array(own.parabola(*places)).reshape(3, 3, 3, len(triangles))

    def _cluster(self, piece: int, number: int) -> _Moving:
        found = self._clusters.get((piece, number))
        if found is None:
            if len(self._clusters) > _CACHED_CLUSTERS:
                self._clusters.clear()
            motion = self.corner_motion(piece, self._members[number])
            boxes = _swept_triangles(motion, self.times[piece + 1] - self.times[piece])
            found = self._clusters[piece, number] = _Moving(self._members[number], motion, boxes)
        return found

    def _overlapping(self, piece: int, box: Box, start: float, duration: float) -> _Moving | None:
        """Returns the triangles that may meet the box within `duration` from `start`, or None if no cluster does."""
        limits, parts = np.array((*box[3:], -box[0], -box[1], -box[2]))[:, None], []
        for number in _within(self._cluster_boxes[piece], limits).tolist():
            cluster = self._cluster(piece, number)
            if len(rows := _within(cluster.boxes, limits)):
                parts.append(cluster.only(rows))
        if not parts:
            return None
        found = parts[0] if len(parts) == 1 else _Moving(*(np.concatenate(p, -1) for p in zip(*parts, strict=True)))
        if len(found.indices) <= _FEW_TRIANGLES:
            return found
        (position, velocity, acceleration), time = found.motion, start - self.times[piece]
        now = position + (velocity + acceleration * (0.5 * time)) * time, velocity + acceleration * time, acceleration
        rows = _within(_swept_triangles(now, duration), limits)
        return found.only(rows) if len(rows) else None

    def _pairs_near(
        self, piece: int, centres: Floats, reaches: Floats, start: float, end: float
    ) -> tuple[Indices, Indices]:
        if self._tree is None or self._tree[0] != piece:
            boxes = _swept_points(self.pieces[piece])[0].take(self._vertices.T, axis=1).min(axis=1)
            self._tree = piece, AabbTree(boxes[:3], -boxes[3:], self._tree[1] if self._tree else None)
        return self._tree[1].near_many(centres, reaches)

    def _corner_arcs(self, piece: int, index: int) -> Sequence[Arc]:
        (start, end), cluster = self.times[piece : piece + 2], self._cluster(piece, int(self._cluster_of[index]))
        corners = cluster.motion[..., cluster.indices.searchsorted(index)].transpose(2, 0, 1).tolist()
        return [Arc(tuple(p), tuple(v), tuple(a), end - start, start) for p, v, a in corners]

    def _candidates_near(self, piece: int, point: Vec, time: float, reach: float) -> Sequence[int]:
        x, y, z = point
        found = self._overlapping(piece, (x - reach, y - reach, z - reach, x + reach, y + reach, z + reach), time, 0.0)
        if found is None:
            return ()
        # Most of the AABBs that meet the sphere's own miss the sphere.
        gaps = np.maximum(found.boxes - np.array((x, y, z, -x, -y, -z))[:, None], 0.0)
        return sorted(found.indices[np.add.reduce(gaps * gaps) <= reach * reach].tolist())

    def _candidates_along(self, piece: int, arc: Arc, reach: float) -> tuple[Sequence[int], float]:
        shortest = travel_time(max(reach, self._detail), length(arc.velocity), length(arc.acceleration))
        while (found := self._overlapping(piece, arc.box(reach), arc.start, arc.duration)) is not None:
            if len(found.indices) <= _FEW_TRIANGLES or arc.duration <= shortest:
                return found.indices.tolist(), arc.duration
            arc = arc.cut(max(0.25 * arc.duration, shortest))
        return (), arc.duration

    def _calm_for(self, piece: int, arc: Arc, radius: float, travel: float, bend: float) -> float:
        found = self._overlapping(piece, arc.box(radius + travel), arc.start, arc.duration)
        if found is None:
            return math.inf
        rates = found.motion[1:].reshape(2, 3, -1).copy()
        rates[0] += rates[1] * (arc.start - self.times[piece]) - np.array(arc.velocity)[:, None]
        speed, max_accel = np.sqrt(np.add.reduce(rates * rates, 1).max(axis=1)).tolist()
        return calm_time(speed, max_accel, travel, bend)


def _within(boxes: Floats, limits: Floats) -> Indices:
    """Returns the columns of `boxes` that meet a box, given as its high corner and its negated low corner."""
    columns: Indices = np.logical_and.reduce(boxes <= limits).nonzero()[0]
    return columns


def _swept_points(piece: Piece) -> tuple[Floats, float]:
    """Returns the swept AABB of each point during a piece, in the form of `_Moving.boxes`, and their top speed."""
    position, velocity, acceleration = (part.T for part in piece.motion())
    duration = piece.times[2] - piece.times[0]
    low, high = hull((position, velocity, acceleration), duration)
    return np.concatenate([low, -high]), float(top_speed(velocity, acceleration, duration).max())


def _swept_triangles(motion: Floats | Sequence[Floats], duration: float) -> Floats:
    """Returns the swept AABBs of triangles whose corners have this motion, in the form of `_Moving.boxes`."""
    low, high = hull((motion[0], motion[1], motion[2]), duration)
    boxes: Floats = np.minimum.reduce(np.concatenate([low, -high]), 1)
    return boxes


def _distinct_in_rows(rows: Indices) -> Indices:
    """Returns the distinct values of each row. A row that has fewer than another is filled up with repeats."""
    rows = np.sort(rows, axis=1)
    is_repeat = np.diff(rows, axis=1, prepend=-1) == 0
    order = is_repeat.argsort(axis=1, kind="stable")[:, : (~is_repeat).sum(axis=1).max()]
    return np.take_along_axis(rows, order, axis=1).astype(np.intp)
