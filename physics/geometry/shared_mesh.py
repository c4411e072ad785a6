"""One mesh's trees, and how an instance of it is searched in them."""

import math

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Floats, Indices
from ..core.vectors import Vec
from .patches import Patches
from .surface import moved

# An instance's longest scale over its shortest. Up to this it uses the trees of the mesh as it is. A search reaches too
# far by up to the same ratio, so a larger one finds more candidates.
_MOST_UNSTRETCHED_RATIO = 2.0
# The same ratio, of what is left once the mesh is stretched by powers of two. Up to this an instance shares the trees
# of that stretched mesh. Beyond, it gets its own.
_MOST_STRETCHED_RATIO = 4.0
# A count. An instance with one axis shorter than another by so many halvings is flat, and gets its own trees.
_MOST_HALVINGS = 20
# A count: a mesh drops its stretched copies when they hold more triangles in all, to bound memory.
_CACHED_STRETCHED_TRIANGLES = 2_000_000
# A share of the coordinates involved that is added to every search: far more than float64 can lose.
_SLACK = 1e-13
# In an instance's bounding radii. From so far away, float32 can tell none of its triangles from another.
_UNRESOLVED_DISTANCE = 1e6
# An instance's longest scale over its shortest. Up to this they differ only by rounding.
_UNIFORM_RATIO = 1.001

#: A linear map from a mesh, about its middle, to the space of some trees. The rows are end to end.
Stretch = tuple[float, ...]


class SharedMesh:
    """A mesh that many instances show, with a set of trees for each stretch that they need."""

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
        """Returns each instance's centre, and the half extents of an AABB and the radius of a sphere about that."""
        linear = matrices[..., :3]
        longest_scale = np.sqrt(np.abs(linear.transpose(0, 2, 1) @ linear).sum(axis=2).max(axis=1))
        halves = np.minimum(np.abs(linear) @ self._half, self.radius * np.linalg.norm(linear, axis=2))
        radii = np.minimum(np.linalg.norm(halves, axis=1), self.radius * longest_scale)
        return moved(self._middle, matrices), halves, radii

    def patches(self, stretch: Stretch) -> Patches:
        """Returns the spatial index of the mesh under this stretch, and builds it on first use."""
        patches = self._patches.get(stretch)
        if patches is None:
            if len(self._patches) > max(_CACHED_STRETCHED_TRIANGLES // self.triangle_count, 2):
                self._patches.clear()
            points = (self._points - self._middle) @ np.reshape(stretch, (3, 3)).T
            patches = self._patches[stretch] = Patches.of(points, self._triangles)
        return patches


class Instance:
    """One placement of a shared mesh. It takes queries from world space into the space of the mesh's trees.

    `centre` and `radius` are its bounding sphere. Its triangles are numbered from `first`.
    """

    def __init__(self, mesh: SharedMesh, linear: Floats, centre: Vec, radius: float, first: int) -> None:
        self._mesh, self._centre, self._radius, self._first = mesh, centre, radius, first
        stretch, rest, scales = _factored(linear, mesh.radius, radius)
        self._stretch: Stretch = tuple(stretch.ravel().tolist())
        self._inverse = np.linalg.inv(rest)
        self._rows = self._inverse.tolist()
        # A distance in the world is at least this many times that in the trees.
        self._scale = float(scales[-1])
        self.is_stretched = bool(scales[0] > _UNIFORM_RATIO * scales[-1])
        self._slack = _SLACK * (math.hypot(*centre) + radius + float(np.abs(linear).max()) * mesh.radius)

    def distance(self, point: Vec) -> float:
        """Returns a lower bound on the distance to its bounding sphere, which is negative inside."""
        return math.dist(point, self._centre) - self._radius - self._slack

    def _localised(self, point: Vec) -> Vec:
        """Returns the point in the space of the trees."""
        x, y, z = point[0] - self._centre[0], point[1] - self._centre[1], point[2] - self._centre[2]
        (a, b, c), (d, e, f), (g, h, i) = self._rows
        return a * x + b * y + c * z, d * x + e * y + f * z, g * x + h * y + i * z

    def clearance(self, point: Vec, limit: float) -> float:
        """Returns a lower bound on the distance to the nearest triangle. It may stop looking at `limit`."""
        distance = self.distance(point)
        if distance >= min(limit, _UNRESOLVED_DISTANCE * self._radius) or not self._radius:
            return distance
        found = self._mesh.patches(self._stretch).clearance(self._localised(point), limit / self._scale)
        return max(distance, found * self._scale - self._slack)

    def near(self, point: Vec, reach: float) -> list[tuple[float, int]]:
        """Returns the triangles within `reach`, and perhaps some beyond, as (rough distance, index) in no order."""
        first, scale = self._first, self._scale
        if reach >= _UNRESOLVED_DISTANCE * self._radius:
            return [(reach, first + index) for index in range(self._mesh.triangle_count)]
        found = self._mesh.patches(self._stretch).near(self._localised(point), (reach + self._slack) / scale)
        return [(distance * scale, first + index) for distance, index in found]

    def overlapping(self, middle: Floats, half: Floats) -> Indices:
        """Returns the triangles that meet the box with this centre and these half extents, and perhaps others."""
        middle, half = self._inverse @ (middle - self._centre), np.abs(self._inverse) @ (half + self._slack)
        return self._first + self._mesh.patches(self._stretch).overlapping(middle - half, middle + half)


def _factored(linear: Floats, mesh_radius: float, radius: float) -> tuple[Floats, Floats, Floats]:
    """Factors `linear` into `rest @ stretch`, and returns `stretch`, `rest` and the singular values of `rest`.

    `stretch` brings the mesh to about unit size, and is the same for many instances where it can be. `rest` scales
    all directions about alike, so that distances in the trees bound those in the world closely.
    """
    lengths = np.linalg.norm(linear, axis=0)
    if mesh_radius and lengths.min() > lengths.max() * 2.0**-_MOST_HALVINGS:
        for axes, most in (
            (np.ones(3), _MOST_UNSTRETCHED_RATIO),
            (2.0 ** np.round(np.log2(lengths / lengths.max())), _MOST_STRETCHED_RATIO),
        ):
            rest = linear * (mesh_radius / axes)
            scales = np.linalg.svd(rest, compute_uv=False)
            if scales[0] <= most * scales[-1]:
                return np.diag(axes / mesh_radius), rest, scales
    size = radius or 1.0
    return linear / size, size * np.eye(3), np.full(3, size)
