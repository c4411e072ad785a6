"""The still triangles that bodies meet."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate

import numpy as np

from ..core.arrays import Flags, Floats, Indices
from ..core.model import Material
from ..core.triangle import Triangle
from ..core.vectors import Vec, as_vec
from .aabb_tree import Legs, Passes, no_pairs
from .areas import Areas
from .bvh import measure
from .extrusion import is_original
from .instances import Instances
from .patches import Patches, cut_up
from .surface import CACHED_TRIANGLES, Surface, by_mesh, joined

#: In world units: the largest coordinate allowed. Beyond it, products in `BVHTree` overflow float32.
FARTHEST = 1e9
# A count: at most so many large surfaces keep their own patches, since every query goes through all patches.
_MOST_LARGE_SURFACES = 4
# A count of triangles. A surface with so many keeps its own patches, so that the next world can reuse their trees.
_LARGE_SURFACE = 2**14


class World:
    """The static geometry of a scene, with its broad phase.

    A triangle is known by its index. Indices run through `surfaces` in order, and the instanced surfaces come last.
    """

    def __init__(self, surfaces: Iterable[Surface] = ()) -> None:
        solid = [surface for surface in surfaces if surface.triangle_count]
        plain = [surface for surface in solid if surface.matrices is None]
        instanced = by_mesh([surface for surface in solid if surface.matrices is not None])
        self.surfaces = solid = plain + [surface for group in instanced for surface in group]
        self.names = [surface.name for surface in solid]
        self.materials = [surface.material for surface in solid]
        self.has_stops = any(material.stops for material in self.materials)
        self.has_kicks = any(material.kick for material in self.materials)
        #: Whether its surfaces differ in grip, which is all that matters in lasting contact: friction, and stopping.
        self.has_several_grips = len(set(map(_grip_of, self.materials))) > 1
        self._firsts = list(accumulate((surface.triangle_count for surface in solid), initial=0))
        self.triangle_count = self._firsts[-1]
        self._cache: dict[int, Triangle] = {}
        self._points, self._triangles = joined(plain)
        self._patches = self._make_patches(plain)
        self.instances = Instances(instanced, len(self._triangles), len(self._points)) if instanced else None
        corners = self._patches.corners + (self.instances.bounds if self.instances else [])
        #: The largest absolute coordinate.
        self.magnitude: float = max((abs(x) for corner in corners for x in corner), default=0.0)
        #: The diagonal of its AABB.
        self.size = math.hypot(*(max(column) - min(column) for column in zip(*corners, strict=True)))
        if not (self.magnitude <= FARTHEST and np.isfinite(self._points).all() and np.isfinite(corners).all()):
            raise ValueError(f"A world's points must be finite, and within {FARTHEST:g} of the origin")
        points = self.corners(np.arange(0, self.triangle_count, 1 + self.triangle_count // 1000)).reshape(-1, 3)
        sample, _ = measure(points, np.arange(len(points)).reshape(-1, 3))
        #: The size of the smaller triangles: the tenth percentile of the longest edge, in a sample.
        self.detail = float(np.sort(sample)[len(sample) // 10]) if len(sample) else 0.0

    def _make_patches(self, plain: list[Surface]) -> Patches:
        """Takes the patches that the largest surfaces have of their own, and pools all other triangles in new ones."""
        by_size = sorted(range(len(plain)), key=lambda number: -len(plain[number].triangles))
        large = [number for number in by_size[:_MOST_LARGE_SURFACES] if len(plain[number].triangles) >= _LARGE_SURFACE]
        pooled = np.ones(len(self._triangles), bool)
        for number in large:
            pooled[self._firsts[number] : self._firsts[number + 1]] = False
        shared = cut_up(self._points, self._triangles, np.flatnonzero(pooled).astype(np.int32))
        own = [(patch, self._firsts[number]) for number in large for patch in plain[number].patches]
        return Patches(own + [(patch, 0) for patch in shared])

    def clearance(self, point: Vec, limit: float) -> float:
        """Returns a distance within which there is no triangle. It may stop looking at `limit`."""
        least = self._patches.clearance(point, limit)
        return min(least, self.instances.clearance(point, min(limit, least))) if self.instances else least

    def near(self, point: Vec, reach: float) -> list[int]:
        """Returns the triangles within `reach`, and perhaps some beyond, roughly nearest first."""
        found = self._patches.near(point, reach)
        if self.instances:
            found += self.instances.near(point, reach)
        found.sort()
        return list({index: None for _, index in found})

    def near_many(self, centres: Floats, reaches: Floats) -> tuple[Indices, Indices]:
        """Returns (column, triangle) for the triangles within each sphere's reach, and perhaps some beyond.

        `centres` has a column for each sphere. No pair comes twice, and they are in no order.
        """
        found = self._patches.near_many(centres, reaches)
        if self.instances:
            found.append(self.instances.near_many(centres, reaches))
        columns, indices = found[0] if len(found) == 1 else map(np.concatenate, zip(no_pairs(), *found, strict=True))
        return columns, indices

    def overlapping(self, low: Floats, high: Floats) -> Indices:
        """Returns the triangles that meet this box, and perhaps some whose AABBs do, in order of index."""
        found = self._patches.overlapping(low, high)
        return np.sort(np.append(found, self.instances.overlapping(low, high)) if self.instances else found)

    def passes(self, legs: Legs, most: int, given_up: Flags) -> Passes:
        """Returns when the legs are within reach of which triangles' AABBs. See `AabbTree.passes`.

        Instances are left out.
        """
        return self._patches.passes(legs, most, given_up)

    def vertices(self, indices: Indices) -> Indices:
        """Returns the numbers of the triangles' vertices, as (n, 3). The triangles must be of one surface."""
        if self.instances and indices[0] >= len(self._triangles):
            return self.instances.vertices(indices)
        return self._triangles[indices]

    def originals(self, indices: Indices) -> Indices:
        """Returns those of an extrusion's triangles that are the surfaces' own, and not lowered or walls."""
        is_plain = indices < len(self._triangles)
        parts = [part for part in (indices[is_plain], indices[~is_plain]) if len(part)]
        return np.concatenate([indices[:0], *(part[is_original(self.vertices(part))] for part in parts)])

    def corners(self, indices: Indices | int) -> Floats:
        """Returns the triangles' corners in world space, as (n, 3, 3), or as (3, 3) for a single index."""
        if not self.instances:
            return self._points.take(self._triangles[indices], axis=0)
        chosen = np.asarray(indices)
        corners, is_plain = np.empty((*chosen.shape, 3, 3)), chosen < len(self._triangles)
        corners[is_plain] = self._points[self._triangles[chosen[is_plain]]]
        corners[~is_plain] = self.instances.corners(chosen[~is_plain])
        return corners

    def point_on(self, surface: int, which: float, along: float, across: float) -> Vec:
        """Returns a point of a surface, from three numbers in [0, 1).

        `which` chooses the triangle. The other two choose a point in it, uniformly if they are uniform.
        """
        first, stop = self._firsts[surface : surface + 2]
        a, b, c = self.corners(first + int(which * (stop - first)))
        return as_vec((a + math.sqrt(along) * (b - a + across * (c - b))).tolist())

    def is_one_surface(self, indices: Indices) -> bool:
        """Whether all these triangles belong to one surface. The indices must be in order."""
        return bisect_right(self._firsts, indices[0]) == bisect_right(self._firsts, indices[-1])

    def triangles(self, indices: Sequence[int]) -> list[Triangle]:
        """Returns a `Triangle` for each index. This is quicker than `triangle` for several that are not yet cached."""
        cache = self._cache
        if len(cache) > CACHED_TRIANGLES:
            cache.clear()
        if missing := [index for index in indices if index not in cache]:
            for index, corners in zip(missing, self.corners(np.array(missing)).tolist(), strict=True):
                cache[index] = Triangle(corners, index)
        return [cache[index] for index in indices]

    def triangle(self, index: int) -> Triangle:
        triangle = self._cache.get(index)
        if triangle is None:
            if len(self._cache) > CACHED_TRIANGLES:
                self._cache.clear()
            triangle = self._cache[index] = Triangle(self.corners(index).tolist(), index)
        return triangle

    def parts_of(self, triangles: Indices) -> Indices:
        """Returns each triangle's place in `surfaces`, `names` and `materials`."""
        return self._grip_table[0].searchsorted(triangles, "right") - 1

    def part_of(self, triangle: Triangle) -> int:
        """Returns `parts_of` for one triangle."""
        return bisect_right(self._firsts, triangle.index) - 1

    def name_of(self, triangle: Triangle) -> str:
        """Returns the name of the triangle's surface."""
        return self.names[self.part_of(triangle)]

    def material_of(self, triangle: Triangle) -> Material:
        return self.materials[self.part_of(triangle)]

    def areas_of(self, triangle: Triangle) -> Areas:
        """Returns the areas of the triangle's collider. Surfaces with one name and one material share the object."""
        return self._areas[self.part_of(triangle)]

    @cached_property
    def _areas(self) -> list[Areas]:
        alike: dict[tuple[str, Material], list[Surface]] = {}
        for surface in self.surfaces:
            alike.setdefault((surface.name, surface.material), []).append(surface)
        areas = {key: Areas(surfaces) for key, surfaces in alike.items()}
        return [areas[surface.name, surface.material] for surface in self.surfaces]

    def with_another_grip(self, indices: Indices, triangle: Triangle) -> Indices:
        """Returns those of `indices` whose material differs from this triangle's in friction or in stopping bodies."""
        grips = self._grip_table[1][self.parts_of(indices)]
        others: Indices = indices[(grips != _grip_of(self.material_of(triangle))).any(axis=1)]
        return others

    @cached_property
    def _grip_table(self) -> tuple[Indices, Floats]:
        """Each surface's first triangle, and its grip as a row."""
        return np.array(self._firsts), np.array([_grip_of(material) for material in self.materials], np.float64)

    def shading_of(self, triangle: Triangle) -> list[Vec] | None:
        """Returns the shading normals at the triangle's corners, or None if its surface has none."""
        surface = self.part_of(triangle)
        return self.surfaces[surface].shading_of(triangle.index - self._firsts[surface])


def _grip_of(material: Material) -> tuple[float, float, bool]:
    """Returns the parts of a material that matter in lasting contact."""
    return material.friction, material.rolling_resistance, material.stops
