"""One instance of a mesh as a capsule meets it. It is extruded only once the capsule comes near."""

import math
from functools import cached_property

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.vectors import Vec
from .extrusion import needed_triangles
from .patches import Patches, cut_up
from .surface import Surface, lowered, moved


class ExtrudedInstance:
    """Answers as an `Instance` does, from trees of its own in world space.

    `centre` and `half` are its AABB. Its triangles are numbered from `first`.
    """

    is_stretched = False

    def __init__(self, surface: Surface, matrix: Floats, centre: Vec, half: Vec, first: int) -> None:
        self._surface, self._matrix, self._centre, self._half, self._first = surface, matrix, centre, half, first

    @cached_property
    def _patches(self) -> Patches:
        surface = self._surface
        points = lowered(moved(surface.points, self._matrix), np.arange(len(surface.points)), surface.segment)
        needed = needed_triangles(points, surface.triangles, surface.segment)
        return Patches([(patch, self._first) for patch in cut_up(points, surface.triangles, needed)])

    def distance(self, point: Vec) -> float:
        """Returns the distance to its AABB."""
        return math.hypot(*(max(abs(x - c) - h, 0.0) for x, c, h in zip(point, self._centre, self._half, strict=True)))

    def clearance(self, point: Vec, limit: float) -> float:
        distance = self.distance(point)
        return distance if distance >= limit else self._patches.clearance(point, limit)

    def near(self, point: Vec, reach: float) -> list[tuple[float, int]]:
        return self._patches.near(point, reach)

    def overlapping(self, middle: Floats, half: Floats) -> Indices:
        return self._patches.overlapping(middle - half, middle + half)
