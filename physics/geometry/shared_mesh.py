"""One mesh's trees, and how an instance of it is searched in them."""

import math

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Floats, Indices
from ..core.vectors import Vec
from .patches import Patches
from .surface import moved

# An instance's longest scale over its shortest. Up to the first it uses the mesh as it is. Beyond, it uses the mesh
# stretched by powers of two, if that leaves no more than the second, and otherwise a copy of its own.
_EVEN, _UNEVEN = 2.0, 4.0
_MOST_HALVINGS = 20
_CACHED_TRIANGLES = 2_000_000
# As a share of the coordinates involved: far more than float64 can lose.
_SLACK = 1e-13
# From so many of its radii away, float32 can tell no triangle of an instance from another.
_SPECK = 1e6

#: A linear map from a mesh, about its middle, to the space of some trees. The rows are end to end.
Stretch = tuple[float, ...]

# Scales within this ratio differ only by rounding.
_UNIFORM = 1.001


class SharedMesh:
    def __init__(self, points: NDArray[np.float32] | Floats, triangles: Indices) -> None:
        self._triangles, self.triangle_count = triangles, len(triangles)
        is_used = np.zeros(len(points), bool)
        is_used[triangles] = True
        used = np.asarray(points[is_used], np.float64)
        low, high = used.min(axis=0), used.max(axis=0)
        self._points, self._middle, self._half = points, 0.5 * (low + high), 0.5 * (high - low)
        self.radius = float(np.linalg.norm(used - self._middle, axis=1).max())
        self._patches: dict[Stretch, Patches] = {}

    def bounds(self, matrices: Floats) -> tuple[Floats, Floats, Floats]:
        """For each instance: a centre, the half sizes of a box about that, and the radius of a sphere."""
        linear = matrices[..., :3]
        longest_scale = np.sqrt(np.abs(linear.transpose(0, 2, 1) @ linear).sum(axis=2).max(axis=1))
        halves = np.minimum(np.abs(linear) @ self._half, self.radius * np.linalg.norm(linear, axis=2))
        radii = np.minimum(np.linalg.norm(halves, axis=1), self.radius * longest_scale)
        return moved(self._middle, matrices), halves, radii

    def patches(self, stretch: Stretch) -> Patches:
        patches = self._patches.get(stretch)
        if patches is None:
            if len(self._patches) > max(_CACHED_TRIANGLES // self.triangle_count, 2):
                self._patches.clear()
            points = (self._points - self._middle) @ np.reshape(stretch, (3, 3)).T
            patches = self._patches[stretch] = Patches.of(points, self._triangles)
        return patches


class Instance:
    def __init__(self, mesh: SharedMesh, linear: Floats, centre: Vec, radius: float, first: int) -> None:
        self._mesh, self._centre, self._radius, self._first = mesh, centre, radius, first
        stretch, rest, scales = _factored(linear, mesh.radius, radius)
        self._stretch: Stretch = tuple(stretch.ravel().tolist())
        self._inverse = np.linalg.inv(rest)
        self._rows = self._inverse.tolist()
        # A distance in the trees is at least this much longer in the world.
        self._scale = float(scales[-1])
        self.is_stretched = bool(scales[0] > _UNIFORM * scales[-1])
        self._slack = _SLACK * (math.hypot(*centre) + radius + float(np.abs(linear).max()) * mesh.radius)

    def distance(self, point: Vec) -> float:
        """To its bounding sphere."""
        return math.dist(point, self._centre) - self._radius - self._slack

    def _localised(self, point: Vec) -> Vec:
        x, y, z = point[0] - self._centre[0], point[1] - self._centre[1], point[2] - self._centre[2]
        (a, b, c), (d, e, f), (g, h, i) = self._rows
        return a * x + b * y + c * z, d * x + e * y + f * z, g * x + h * y + i * z

    def clearance(self, point: Vec, limit: float) -> float:
        distance = self.distance(point)
        if distance >= min(limit, _SPECK * self._radius) or not self._radius:
            return distance
        found = self._mesh.patches(self._stretch).clearance(self._localised(point), limit / self._scale)
        return max(distance, found * self._scale - self._slack)

    def near(self, point: Vec, reach: float) -> list[tuple[float, int]]:
        first, scale = self._first, self._scale
        if reach >= _SPECK * self._radius:
            return [(reach, first + index) for index in range(self._mesh.triangle_count)]
        found = self._mesh.patches(self._stretch).near(self._localised(point), (reach + self._slack) / scale)
        return [(distance * scale, first + index) for distance, index in found]

    def overlapping(self, middle: Floats, half: Floats) -> Indices:
        middle, half = self._inverse @ (middle - self._centre), np.abs(self._inverse) @ (half + self._slack)
        return self._first + self._mesh.patches(self._stretch).overlapping(middle - half, middle + half)


def _factored(linear: Floats, mesh_radius: float, radius: float) -> tuple[Floats, Floats, Floats]:
    """A stretch to about unit size, the even map that follows it to make `linear`, and the scales of that."""
    lengths = np.linalg.norm(linear, axis=0)
    if mesh_radius and lengths.min() > lengths.max() * 2.0**-_MOST_HALVINGS:
        for axes, most in ((np.ones(3), _EVEN), (2.0 ** np.round(np.log2(lengths / lengths.max())), _UNEVEN)):
            rest = linear * (mesh_radius / axes)
            scales = np.linalg.svd(rest, compute_uv=False)
            if scales[0] <= most * scales[-1]:
                return np.diag(axes / mesh_radius), rest, scales
    size = radius or 1.0
    return linear / size, size * np.eye(3), np.full(3, size)
