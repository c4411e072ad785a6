"""Searches triangles that are all in memory, in patches that get their trees only when a body comes near."""

import math
from functools import cached_property

import numpy as np

from ..core.arrays import Flags, Floats, Indices
from ..core.tolerances import ROUNDING, TINY
from ..core.vector_arrays import cross, size
from ..core.vectors import Vec
from .aabb_tree import AabbTree, Legs, Passes, columns_near, no_pairs
from .bvh import CandidateTree, measure

# A count: the most triangles in a patch. A larger patch builds trees for parts that no body visits. Smaller ones are
# more for every query to go through.
_PATCH_TRIANGLES = 2**17
# A multiple of the median triangle's longest edge. Larger triangles get a tree of their own, since a tree's slack grows
# with its largest.
_HUGE_RATIO = 256.0


class Patch:
    """A compact group of triangles: the rows `indices` of `triangles`. Its trees are built on first use."""

    def __init__(self, points: Floats, triangles: Indices, indices: Indices) -> None:
        self._points, self._triangles, self._indices = points, triangles, indices
        used = triangles[indices].ravel()
        spans = [(float(column.min()), float(column.max())) for column in (axis[used] for axis in points.T)]
        self.low, self.high = zip(*spans, strict=True)

    def distance(self, point: Vec) -> float:
        """Returns the distance from the point to the patch's AABB."""
        (x, y, z), (x0, y0, z0), (x1, y1, z1) = point, self.low, self.high
        return math.hypot(
            x0 - x if x < x0 else x - x1 if x > x1 else 0.0,
            y0 - y if y < y0 else y - y1 if y > y1 else 0.0,
            z0 - z if z < z0 else z - z1 if z > z1 else 0.0,
        )

    @cached_property
    def _bounds(self) -> tuple[Floats, Floats]:
        """Each triangle's lowest and highest coordinates, in columns."""
        triangles = self._triangles[self._indices].T
        a, b, c = (np.array([axis[corner] for axis in self._points.T]) for corner in triangles)
        return np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)

    def overlapping(self, low: Floats, high: Floats) -> Indices:
        """Returns the triangles whose AABBs meet this box."""
        if (high < self.low).any() or (low > self.high).any():
            return self._indices[:0]
        lows, highs = self._bounds
        found = np.flatnonzero(
            (lows[0] <= high[0]) & (highs[0] >= low[0]) & (lows[1] <= high[1]) & (highs[1] >= low[1])
        )
        indices: Indices = self._indices[found[(lows[2, found] <= high[2]) & (highs[2, found] >= low[2])]]
        return indices

    @cached_property
    def _aabb_tree(self) -> AabbTree:
        return AabbTree(*self._bounds)

    def passes(self, legs: Legs, most: int, given_up: Flags, first: int) -> Passes | None:
        """Returns `AabbTree.passes` with `first` added to the indices, or None if no leg comes near the patch."""
        low, high, every = np.array(self.low), np.array(self.high), np.arange(len(legs.arc))
        enters, leaves = legs.passing(every, 0.5 * np.append(low + high, high - low)[:, None, None])
        if not len(chosen := every[enters[0] <= leaves[0]]):
            return None
        passes = self._aabb_tree.passes(legs, chosen, most, given_up)
        return passes._replace(item=self._indices[passes.item] + first)

    @cached_property
    def _slabs(self) -> Floats:
        """A column for each triangle: its normal, and the middle and half the range of its corners along that.

        The range is for thin triangles, whose normals are inexact.
        """
        a, b, c = self._points[self._triangles[self._indices]].transpose(1, 2, 0)
        normals = cross(b - a, c - a)
        normals /= np.maximum(size(normals), TINY)
        heights = np.array([(normals * corner).sum(axis=0) for corner in (a, b, c)])
        low, high = heights.min(axis=0), heights.max(axis=0)
        return np.vstack([normals, 0.5 * (low + high), 0.5 * (high - low)])

    def near_many(self, centres: Floats, reaches: Floats, first: int) -> tuple[Indices, Indices]:
        """Returns (column, `first` + index) for each triangle whose AABB and plane are both within a sphere's reach."""
        if not len(chosen := columns_near((*self.low, *self.high), centres, reaches)):
            return no_pairs()
        columns, items = self._aabb_tree.near_many(centres.take(chosen, axis=1), reaches[chosen])
        columns, slabs = chosen[columns], self._slabs.take(items, axis=1)
        heights = np.abs((slabs[:3] * centres.take(columns, axis=1)).sum(axis=0) - slabs[3]) - slabs[4]
        kept = heights <= reaches[columns] * (1.0 + ROUNDING)
        return columns[kept], self._indices[items[kept]].astype(np.intp) + first

    @cached_property
    def trees(self) -> list[CandidateTree]:
        """Its BVHs: one for triangles of the usual size, and one for any huge ones."""
        triangles = self._triangles[self._indices]
        longest, width = measure(self._points, triangles)
        huge = longest > _HUGE_RATIO * np.median(longest)
        return [
            CandidateTree(self._points, triangles[group], self._indices[group], longest[group], width[group])
            for group in (~huge, huge)
            if group.any()
        ]


def cut_up(points: Floats, triangles: Indices, indices: Indices) -> list[Patch]:
    """Divides the triangles `indices` into patches, by median splits along the widest axis."""
    pending, patches = [indices] if len(indices) else [], []
    while pending:
        part = pending.pop()
        if len(part) <= _PATCH_TRIANGLES:
            patches.append(Patch(points, triangles, part))
            continue
        anchors = triangles[part, 0]
        axis = np.ptp(points[anchors[:: len(part) // 1000]], axis=0).argmax()
        order, half = np.argpartition(points[anchors, axis], len(part) // 2), len(part) // 2
        pending += [part[order[:half]], part[order[half:]]]
    return patches


class Patches:
    """Several patches that are queried as one. Each comes with an offset to add to the indices of its triangles."""

    def __init__(self, patches: list[tuple[Patch, int]]) -> None:
        self._patches = patches
        #: The lowest and the highest corner of each patch's AABB.
        self.corners = [corner for patch, _ in patches for corner in (patch.low, patch.high)]

    @classmethod
    def of(cls, points: Floats, triangles: Indices) -> "Patches":
        """Makes the patches of one whole mesh."""
        return cls([(patch, 0) for patch in cut_up(points, triangles, np.arange(len(triangles), dtype=np.int32))])

    def clearance(self, point: Vec, limit: float) -> float:
        """Returns a lower bound on the distance to the nearest triangle. It may stop looking at `limit`."""
        least = math.inf
        for patch, _ in self._patches:
            distance = patch.distance(point)
            if distance >= min(limit, least):
                least = min(least, distance)
                continue
            for tree in patch.trees:
                least = min(least, tree.clearance(point, min(limit, least)))
        return least

    def near(self, point: Vec, reach: float) -> list[tuple[float, int]]:
        """Returns the triangles within `reach`, and perhaps some beyond, as (rough distance, index) in no order.

        A triangle may be listed twice.
        """
        found: list[tuple[float, int]] = []
        for patch, first in self._patches:
            if patch.distance(point) <= reach:
                for tree in patch.trees:
                    found += tree.near(point, reach, first)
        return found

    def near_many(self, centres: Floats, reaches: Floats) -> list[tuple[Indices, Indices]]:
        """Returns `Patch.near_many` for each patch."""
        return [patch.near_many(centres, reaches, first) for patch, first in self._patches]

    def overlapping(self, low: Floats, high: Floats) -> Indices:
        """Returns the triangles whose AABBs meet this box, in no order."""
        found = [patch.overlapping(low, high) + first for patch, first in self._patches]
        return np.concatenate([np.empty(0, np.int64), *found])

    def passes(self, legs: Legs, most: int, given_up: Flags) -> Passes:
        """Returns when the legs are within reach of which triangles' AABBs. See `AabbTree.passes`."""
        found = [passes for patch, first in self._patches if (passes := patch.passes(legs, most, given_up, first))]
        nothing = Passes(legs.arc[:0], legs.arc[:0], legs.start[:0], legs.start[:0])
        return Passes(*map(np.concatenate, zip(nothing, *found, strict=True)))
