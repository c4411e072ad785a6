"""Searches many instances of a few meshes without a copy of each.

Bounding spheres find the instances, and each is then searched in the space of its `SharedMesh`.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.vectors import Vec, as_vec
from .bvh import measure
from .patches import Patches
from .shared_mesh import Instance, SharedMesh
from .surface import Surface, joined, moved

# Instances are searched in classes of radius, each half the one before. The last takes all that are smaller.
_SIZE_CLASSES = 12
_CACHED_INSTANCES = 20_000
# From so many on, it pays to sift out the triangles that a stretched instance finds too far off.
_WORTH_SIFTING = 16
# No point of a triangle is further from all its corners than 0.58 of its longest edge.
_FROM_A_CORNER = 0.6


class Instances:
    def __init__(self, groups: Sequence[Sequence[Surface]], first: int, first_vertex: int) -> None:
        """Each group shares a mesh. Triangles and vertices are numbered from the two firsts."""
        self._points, self._triangles = joined([group[0] for group in groups])
        matrices = [np.concatenate([s.matrices for s in group if s.matrices is not None]) for group in groups]
        self._matrices, self._first_vertex = np.concatenate(matrices), first_vertex
        self._meshes = [SharedMesh(group[0].points, group[0].triangles) for group in groups]
        self._mesh_numbers = np.arange(len(groups)).repeat([len(part) for part in matrices])
        counts = np.array([len(group[0].triangles) for group in groups], np.int64)
        self._firsts = first + np.append(0, counts[self._mesh_numbers].cumsum())
        # What to take from an instance's triangle numbers to get rows of `_triangles`.
        self._shifts = self._firsts[:-1] - (counts.cumsum() - counts)[self._mesh_numbers]
        bounds = (mesh.bounds(part) for mesh, part in zip(self._meshes, matrices, strict=True))
        self._centres, halves, self._radii = map(np.concatenate, zip(*bounds, strict=True))
        #: The lowest and the highest corner of them all.
        self.bounds = [
            as_vec((self._centres - halves).min(axis=0).tolist()),
            as_vec((self._centres + halves).max(axis=0).tolist()),
        ]
        self._classes = list(self._size_classes()) if np.isfinite(self.bounds).all() else []
        self._cache: dict[int, Instance] = {}

    def _size_classes(self) -> Iterator[tuple[Patches, list[int], float]]:
        """The centres as triangles without size, whose instances they are, and the largest radius."""
        halvings = -np.frexp(self._radii / (self._radii.max() or 1.0) + 2.0**-_SIZE_CLASSES)[1].clip(max=0)
        for size in np.unique(halvings):
            members = np.flatnonzero(halvings == size)
            dots = np.arange(len(members)).repeat(3).reshape(-1, 3)
            yield Patches.of(self._centres[members], dots), members.tolist(), float(self._radii[members].max())

    def _instance(self, number: int) -> Instance:
        instance = self._cache.get(number)
        if instance is None:
            if len(self._cache) > _CACHED_INSTANCES:
                self._cache.clear()
            instance = self._cache[number] = Instance(
                self._meshes[self._mesh_numbers[number]],
                self._matrices[number, :, :3],
                as_vec(self._centres[number].tolist()),
                float(self._radii[number]),
                int(self._firsts[number]),
            )
        return instance

    def _around(self, point: Vec, reach: float) -> Iterator[Instance]:
        for centres, members, radius in self._classes:
            for member in {member for _, member in centres.near(point, reach + radius)}:
                instance = self._instance(members[member])
                if instance.distance(point) <= reach:
                    yield instance

    def clearance(self, point: Vec, limit: float) -> float:
        least = math.inf
        for centres, members, radius in self._classes:
            # Further off than its own size, an instance counts as its bounding sphere.
            horizon = min(limit, least, radius)
            distance = centres.clearance(point, min(limit, least) + radius) - radius
            least = min(least, max(distance, horizon))
            if distance < horizon:
                for member in {member: None for _, member in sorted(centres.near(point, horizon + radius))}:
                    least = min(least, self._instance(members[member]).clearance(point, least))
        return least

    def near(self, point: Vec, reach: float) -> list[tuple[float, int]]:
        found: list[tuple[float, int]] = []
        for instance in self._around(point, reach):
            own = instance.near(point, reach)
            found += self._sifted(own, point, reach) if len(own) > _WORTH_SIFTING and instance.is_stretched else own
        return found

    def _sifted(self, found: list[tuple[float, int]], point: Vec, reach: float) -> list[tuple[float, int]]:
        offsets = (self.corners(np.array([index for _, index in found])) - point).reshape(-1, 3)
        longest, _ = measure(offsets, np.arange(len(offsets)).reshape(-1, 3))
        nearest = np.linalg.norm(offsets, axis=1).reshape(-1, 3).min(axis=1)
        return [
            pair
            for pair, is_near in zip(found, (nearest - _FROM_A_CORNER * longest <= reach).tolist(), strict=True)
            if is_near
        ]

    def overlapping(self, low: Floats, high: Floats) -> Indices:
        middle, half = 0.5 * (low + high), 0.5 * (high - low)
        around = self._around(as_vec(middle.tolist()), math.hypot(*half))
        found = np.concatenate([np.empty(0, np.int64), *(instance.overlapping(middle, half) for instance in around)])
        corners = self.corners(found)
        kept: Indices = found[((corners.min(axis=1) <= high) & (corners.max(axis=1) >= low)).all(axis=1)]
        return kept

    def _owners_and_points(self, indices: Indices) -> tuple[Indices, Indices]:
        owners = self._firsts.searchsorted(indices, "right") - 1
        return owners, self._triangles[indices - self._shifts[owners]]

    def corners(self, indices: Indices) -> Floats:
        owners, points = self._owners_and_points(indices)
        return moved(self._points[points], self._matrices[owners, None])

    def vertices(self, indices: Indices) -> Indices:
        owners, points = self._owners_and_points(indices)
        return self._first_vertex + owners[:, None] * len(self._points) + points
