"""How large a collider is: in all, and in the plane of one of its triangles."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.tolerances import FLAT, SEAM_STEP
from ..core.triangle import Triangle
from ..core.vector_arrays import cross, size
from .surface import CACHED_TRIANGLES, Surface, moved

# A count. A surface with more triangles is sampled at so many places, evenly by area, which bounds a query's cost.
_MOST_FACES = 2**14
# A count. Of many instances, an even selection with about so many triangles stands for all, to bound memory.
_MOST_INSTANCED_TRIANGLES = 2**20


class _Faces(NamedTuple):
    """The triangles of a surface, or a sample of them. In arrays of vectors, the first axis is x, y, z."""

    centres: Floats
    normals: Floats
    areas: Floats  # that each stands for


class Areas:
    """The areas of one collider: all the surfaces with one name and one material. Each is measured on first use."""

    def __init__(self, surfaces: Sequence[Surface]) -> None:
        self._surfaces, self.name, self.material = surfaces, surfaces[0].name, surfaces[0].material
        self._in_plane: dict[int, float] = {}

    @cached_property
    def _faces(self) -> _Faces:
        parts = zip(*map(_faces_of, self._surfaces), strict=True)
        return _Faces(*(np.concatenate(part, axis=-1) for part in parts))

    @cached_property
    def total(self) -> float:
        return float(self._faces.areas.sum())

    @cached_property
    def centre(self) -> list[float]:
        """The centroid of its area."""
        centre: list[float] = ((self._faces.centres * self._faces.areas).sum(axis=1) / (self.total or 1.0)).tolist()
        return centre

    def in_plane_of(self, triangle: Triangle) -> float:
        """Returns the area of all its faces in the plane of this triangle, whether they are joined or not."""
        if triangle.index not in self._in_plane:
            if len(self._in_plane) > CACHED_TRIANGLES:
                self._in_plane.clear()
            self._in_plane[triangle.index] = self._measure_plane(triangle) if triangle.has_area else 0.0
        return self._in_plane[triangle.index]

    def _measure_plane(self, triangle: Triangle) -> float:
        """Sums the faces that are coplanar with the triangle. The sample may miss it, so its own area is the least."""
        (centres, normals, areas), normal = self._faces, np.array(triangle.normal)[:, None]
        corners = [triangle.corner(number) for number in range(3)]
        width, base = min((triangle.chord(triangle.inward(edge)), triangle.edges[edge][9]) for edge in range(3))
        offsets = centres - np.array(corners[0])[:, None]
        # Rounded corners tilt the plane, and the more so the narrower the triangle is.
        step = 2.0 * SEAM_STEP * max(np.abs(centres).max(initial=0.0), np.abs(corners).max())
        slack = step + size(offsets) * (min(step / width, FLAT) if width else FLAT)
        is_parallel = np.abs((normals * normal).sum(axis=0)) >= math.cos(FLAT)
        found = areas[is_parallel & (np.abs((offsets * normal).sum(axis=0)) <= slack)]
        return max(float(found.sum()), 0.5 * base * width)


def _faces_of(surface: Surface) -> _Faces:
    """Returns a surface's faces in world space, without degenerate ones. A large surface is sampled."""
    points, weight = np.asarray(surface.points, np.float64), 1.0
    corners = points[surface.triangles]
    if surface.matrices is not None:
        matrices = surface.matrices[:: 1 + surface.triangle_count // _MOST_INSTANCED_TRIANGLES]
        corners = moved(corners, matrices[:, None, None]).reshape(-1, 3, 3)
        weight = len(surface.matrices) / len(matrices)
    a, b, c = corners.transpose(1, 2, 0)
    doubled = size(normals := cross(b - a, c - a))
    kept = np.flatnonzero(doubled)
    areas = 0.5 * weight * doubled[kept]
    if len(kept) > _MOST_FACES:
        running = areas.cumsum()
        areas = np.full(_MOST_FACES, running[-1] / _MOST_FACES)
        kept = kept[running.searchsorted((np.arange(_MOST_FACES) + 0.5) * areas)]
    return _Faces((a[:, kept] + b[:, kept] + c[:, kept]) / 3.0, normals[:, kept] / doubled[kept], areas)
