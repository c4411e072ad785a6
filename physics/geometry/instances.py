"""Searches many instances of a few meshes without a copy of each.

Bounding spheres find the instances, and each is then searched in the space of its `SharedMesh`.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.vectors import ZERO, Vec, as_vec
from .aabb_tree import columns_near
from .bvh import measure
from .extruded_instance import ExtrudedInstance
from .patches import Patches
from .shared_mesh import Instance, SharedMesh
from .surface import Surface, joined, lowered, moved

# A count: the classes by radius in which instances are searched, so that a large one does not widen the search for
# small ones. Each has half the radius of the one before, and the last takes all that are smaller.
_SIZE_CLASSES = 12
# A count: the cache of `Instance` objects is emptied when it holds more, to bound memory.
_CACHED_INSTANCES = 20_000
# A count of triangles. An unevenly scaled instance also finds some out of reach. Among more, culling those pays.
_WORTH_CULLING = 16
# A share of a triangle's longest edge. No point of it is further than 0.58 of that from the nearest corner.
_FROM_A_CORNER = 0.6


class Instances:
    """All the instanced surfaces of a world, with the same `clearance`, `near` and `overlapping` as `Patches`.

    Each of the `groups` shares one mesh. Triangles are numbered from `first`, and vertices from `first_vertex`.
    """

    def __init__(self, groups: Sequence[Sequence[Surface]], first: int, first_vertex: int) -> None:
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
        self._surfaces, self._segment = [group[0] for group in groups], groups[0][0].segment
        if self._segment != ZERO:
            self._halves = halves = halves + 0.5 * np.abs(self._segment)
            self._centres -= 0.5 * np.array(self._segment)
            self._radii = np.minimum(self._radii + 0.5 * math.hypot(*self._segment), np.linalg.norm(halves, axis=1))
        #: The lowest and the highest corner of the AABB of them all.
        self.bounds = [
            as_vec((self._centres - halves).min(axis=0).tolist()),
            as_vec((self._centres + halves).max(axis=0).tolist()),
        ]
        self._classes = list(self._size_classes()) if np.isfinite(self.bounds).all() else []
        self._cache: dict[int, Instance | ExtrudedInstance] = {}

    def _size_classes(self) -> Iterator[tuple[Patches, list[int], float]]:
        """Yields for each class of radius: a spatial index of the centres, its instances, and their largest radius.

        `Patches` takes only triangles, so each centre is given as one without size.
        """
        halvings = -np.frexp(self._radii / (self._radii.max() or 1.0) + 2.0**-_SIZE_CLASSES)[1].clip(max=0)
        for size in np.unique(halvings):
            members = np.flatnonzero(halvings == size)
            point_triangles = np.arange(len(members)).repeat(3).reshape(-1, 3)
            yield (
                Patches.of(self._centres[members], point_triangles),
                members.tolist(),
                float(self._radii[members].max()),
            )

    def _instance(self, number: int) -> Instance | ExtrudedInstance:
        instance = self._cache.get(number)
        if instance is None:
            if len(self._cache) > _CACHED_INSTANCES:
                self._cache.clear()
            instance = self._cache[number] = self._made(number)
        return instance

    def _made(self, number: int) -> Instance | ExtrudedInstance:
        mesh, matrix = self._mesh_numbers[number], self._matrices[number]
        centre, first = as_vec(self._centres[number].tolist()), int(self._firsts[number])
        if self._segment == ZERO:
            return Instance(self._meshes[mesh], matrix[:, :3], centre, float(self._radii[number]), first)
        return ExtrudedInstance(self._surfaces[mesh], matrix, centre, as_vec(self._halves[number].tolist()), first)

    def _around(self, point: Vec, reach: float) -> Iterator[Instance | ExtrudedInstance]:
        """Yields the instances whose bounding spheres are within `reach`."""
        for centres, members, radius in self._classes:
            for member in {member for _, member in centres.near(point, reach + radius)}:
                instance = self._instance(members[member])
                if instance.distance(point) <= reach:
                    yield instance

    def clearance(self, point: Vec, limit: float) -> float:
        """Returns a lower bound on the distance to the nearest triangle. It may stop looking at `limit`."""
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
        """Returns the triangles within `reach`, and perhaps some beyond, as (rough distance, index) in no order."""
        found: list[tuple[float, int]] = []
        for instance in self._around(point, reach):
            own = instance.near(point, reach)
            found += self._culled(own, point, reach) if len(own) > _WORTH_CULLING and instance.is_stretched else own
        return found

    def near_many(self, centres: Floats, reaches: Floats) -> tuple[Indices, Indices]:
        """Returns (column, index) for what `near` finds for each sphere, each pair once."""
        chosen = columns_near((*self.bounds[0], *self.bounds[1]), centres, reaches)
        spheres = zip(chosen.tolist(), centres.T[chosen].tolist(), reaches[chosen].tolist(), strict=True)
        pairs = {(column, index) for column, centre, reach in spheres for _, index in self.near(as_vec(centre), reach)}
        columns, indices = np.array(sorted(pairs), np.intp).reshape(-1, 2).T
        return columns, indices

    def _culled(self, found: list[tuple[float, int]], point: Vec, reach: float) -> list[tuple[float, int]]:
        """Returns `found` without the triangles whose corners show that they are out of reach."""
        offsets = (self.corners(np.array([index for _, index in found])) - point).reshape(-1, 3)
        longest, _ = measure(offsets, np.arange(len(offsets)).reshape(-1, 3))
        nearest = np.linalg.norm(offsets, axis=1).reshape(-1, 3).min(axis=1)
        return [
            pair
            for pair, is_near in zip(found, (nearest - _FROM_A_CORNER * longest <= reach).tolist(), strict=True)
            if is_near
        ]

    def overlapping(self, low: Floats, high: Floats) -> Indices:
        """Returns the triangles that meet this box, and perhaps some whose AABBs do."""
        middle, half = 0.5 * (low + high), 0.5 * (high - low)
        around = self._around(as_vec(middle.tolist()), math.hypot(*half))
        found = np.concatenate([np.empty(0, np.int64), *(instance.overlapping(middle, half) for instance in around)])
        corners = self.corners(found)
        kept: Indices = found[((corners.min(axis=1) <= high) & (corners.max(axis=1) >= low)).all(axis=1)]
        return kept

    def _owners_and_points(self, indices: Indices) -> tuple[Indices, Indices]:
        """Returns the instance of each triangle, and the rows of `_points` that are its corners."""
        owners = self._firsts.searchsorted(indices, "right") - 1
        return owners, self._triangles[indices - self._shifts[owners]]

    def corners(self, indices: Indices) -> Floats:
        """Returns the triangles' corners in world space, as (n, 3, 3)."""
        owners, points = self._owners_and_points(indices)
        return lowered(moved(self._points[points], self._matrices[owners, None]), points, self._segment)

    def vertices(self, indices: Indices) -> Indices:
        """Returns the numbers of the triangles' vertices, as (n, 3). No two instances share a number."""
        owners, points = self._owners_and_points(indices)
        return self._first_vertex + owners[:, None] * len(self._points) + points
