"""A convex polytope that grows by one point at a time.

Which faces a point sees is decided in whole numbers, so that rounding can never fold it or leave a hole.
"""

import math
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Indices

# Points are rounded to so many steps of their extent. That is far finer than the float32 that they come from.
_STEPS = 2.0**44

Face = tuple[int, int, int]


class FacePlane(NamedTuple):
    """The plane of a face: exactly, and as a unit normal with its distance from the origin."""

    exact: tuple[int, int, int, int]
    normal: tuple[float, float, float]
    offset: float
    area: float


class Polyhedron(NamedTuple):
    """A convex polytope as arrays. Its triangles face outwards."""

    points: Floats
    triangles: Indices
    normals: Floats
    offsets: Floats
    areas: Floats

    def edges(self) -> tuple[Indices, Indices]:
        """Returns the two ends of each edge, and the two faces that meet there. Both are (n, 2)."""
        ends = np.stack([self.triangles, self.triangles[:, [1, 2, 0]]], axis=2).reshape(-1, 2)
        pairs = np.argsort(ends.min(axis=1) * len(self.points) + ends.max(axis=1), kind="stable").reshape(-1, 2)
        return ends[pairs[:, 0]], pairs // 3


class Polytope:
    """The convex hull of the points that have been added."""

    def __init__(self, corners: Floats, extent: float) -> None:
        """Starts from four corners that are not in one plane. `extent` is about the size that it will grow to."""
        self._step = extent / _STEPS
        self._points: list[list[float]] = corners.tolist()
        self._exact = [self._rounded(point) for point in self._points]
        self.planes: dict[Face, FacePlane] = {}
        self.area = 0.0
        self._face_at: dict[tuple[int, int], Face] = {}
        a, b, c = (1, 0, 2) if self._sees(self._exact[3], self._plane((0, 1, 2))) else (0, 1, 2)
        for face in ((a, b, c), (b, a, 3), (c, b, 3), (a, c, 3)):
            self._add_face(face)

    @property
    def point_count(self) -> int:
        return len(self.planes) // 2 + 2

    def add(self, point: list[float], seen: Face) -> list[Face]:
        """Adds a point that is outside the face `seen`, and returns the new faces. It does nothing if it is not."""
        exact = self._rounded(point)
        if not self._sees(exact, self.planes[seen]):
            return []
        visible, horizon = [seen], []
        for a, b, c in visible:
            for start, end in ((a, b), (b, c), (c, a)):
                if (beyond := self._face_at[end, start]) in visible:
                    continue
                if self._sees(exact, self.planes[beyond]):
                    visible.append(beyond)
                else:
                    horizon.append((start, end, len(self._points)))
        self._points.append(point)
        self._exact.append(exact)
        self.area -= sum(self.planes.pop(face).area for face in visible)
        for face in horizon:
            self._add_face(face)
        return horizon

    def faces(self) -> Polyhedron:
        used, triangles = np.unique(np.array(list(self.planes)), return_inverse=True)
        _, normals, offsets, areas = zip(*self.planes.values(), strict=True)
        points = np.array(self._points)[used]
        return Polyhedron(points, triangles.reshape(-1, 3), np.array(normals), np.array(offsets), np.array(areas))

    def _rounded(self, point: list[float]) -> list[int]:
        return [round(x / self._step) for x in point]

    @staticmethod
    def _sees(point: list[int], plane: FacePlane) -> bool:
        x, y, z, offset = plane.exact
        return x * point[0] + y * point[1] + z * point[2] > offset

    def _add_face(self, face: Face) -> None:
        a, b, c = face
        self._face_at[a, b] = self._face_at[b, c] = self._face_at[c, a] = face
        self.planes[face] = self._plane(face)
        self.area += self.planes[face].area

    def _plane(self, face: Face) -> FacePlane:
        (ax, ay, az), (bx, by, bz), (cx, cy, cz) = (self._exact[corner] for corner in face)
        bx, by, bz, cx, cy, cz = bx - ax, by - ay, bz - az, cx - ax, cy - ay, cz - az
        x, y, z = by * cz - bz * cy, bz * cx - bx * cz, bx * cy - by * cx
        offset, size, step = x * ax + y * ay + z * az, math.hypot(x, y, z), self._step
        return FacePlane((x, y, z, offset), (x / size, y / size, z / size), offset / size * step, size * step**2 / 2)
