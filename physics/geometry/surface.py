"""One collider's triangles, or one mesh of it with all the places in which it shows."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Floats, Indices
from ..core.model import Material
from ..core.vectors import ZERO, Vec
from .patches import Patch, cut_up

#: A count: a cache with an entry for each still triangle is emptied when it holds more, to bound memory.
CACHED_TRIANGLES = 100_000


@dataclass(frozen=True)
class Surface:
    """A triangle mesh with a name and a material. With `matrices`, it stands for that many instances of the mesh."""

    name: str
    points: NDArray[np.float32] | Floats  # (n, 3), finite, in world space unless there are matrices
    triangles: Indices  # (m, 3), into points
    shading: NDArray[np.float32] | None = None  # (m, 3, 3): a normal at each corner
    material: Material = field(default_factory=Material)
    matrices: Floats | None = None  # (k, 3, 4): one for each instance
    #: In an extrusion, each odd point is the one before, lowered by this. With matrices it is lowered after those.
    segment: Vec = ZERO

    @property
    def triangle_count(self) -> int:
        return len(self.triangles) * (1 if self.matrices is None else len(self.matrices))

    @cached_property
    def patches(self) -> list[Patch]:
        """Its own spatial index, which every world that holds this surface can reuse. It ignores `matrices`."""
        points, triangles = np.asarray(self.points, np.float64), np.asarray(self.triangles)
        return cut_up(points, triangles, np.arange(len(triangles), dtype=np.int32))

    def copied(self) -> "Surface":
        """Returns the same triangles as one plain mesh, with a copy for each instance."""
        if self.matrices is None:
            return self
        points = moved(self.points, self.matrices[:, None]).reshape(-1, 3)
        points = lowered(points, np.arange(len(points)), self.segment)
        firsts = np.arange(len(self.matrices), dtype=np.uint32) * np.uint32(len(self.points))
        triangles = (self.triangles + firsts[:, None, None]).reshape(-1, 3)
        shading = None if self.shading is None else _transformed_normals(self.shading, self.matrices)
        return Surface(self.name, points, triangles, shading, self.material, segment=self.segment)

    def shading_of(self, index: int) -> list[Vec] | None:
        """Returns the shading normals at a triangle's corners in world space, or None if the surface has none."""
        if self.shading is None:
            return None
        instance, row = divmod(index, len(self.triangles))
        normals = self.shading[row]
        if self.matrices is not None:
            (normals,) = _transformed_normals(normals, self.matrices[instance, None])
        return [tuple(normal) for normal in normals.tolist()]


def moved(points: NDArray[np.float32] | Floats, matrices: Floats) -> Floats:
    """Returns the points transformed by 3 x 4 matrices, with broadcasting.

    It goes term by term, since a matrix product may round one point differently from call to call.
    """
    x, y, z = (points[..., axis] for axis in range(3))
    rows = (matrices[..., row, :] for row in range(3))
    return np.stack([x * m[..., 0] + y * m[..., 1] + z * m[..., 2] + m[..., 3] for m in rows], axis=-1)


def lowered(points: NDArray[Any], vertices: Indices, segment: Vec) -> Floats:
    """Returns the points, with those whose vertex number is odd moved by minus the segment."""
    return points if segment == ZERO else points - (vertices & 1)[..., None] * np.array(segment)


def _transformed_normals(normals: NDArray[np.float32], matrices: Floats) -> NDArray[np.float32]:
    """Returns unit normals under each matrix. It uses the cofactors, since a flattened object has no inverse."""
    columns = matrices[..., :3].transpose(0, 2, 1)
    turned = normals.reshape(-1, 3) @ np.cross(columns[:, (1, 2, 0)], columns[:, (2, 0, 1)])
    sizes = np.linalg.norm(turned, axis=-1, keepdims=True)
    units: NDArray[np.float32] = (turned / np.where(sizes > 0.0, sizes, 1.0)).astype(np.float32).reshape(-1, 3, 3)
    return units


def by_mesh(surfaces: Sequence[Surface]) -> list[list[Surface]]:
    """Groups the surfaces that share the very same arrays of points and triangles."""
    groups: dict[tuple[int, int], list[Surface]] = {}
    for surface in surfaces:
        groups.setdefault((id(surface.points), id(surface.triangles)), []).append(surface)
    return list(groups.values())


def joined(surfaces: Sequence[Surface]) -> tuple[Floats, Indices]:
    """Returns the surfaces' points and triangles as one mesh. Each is there once, whatever its matrices."""
    points, triangles, count = [np.empty((0, 3))], [np.empty((0, 3), np.int32)], 0
    for surface in surfaces:
        points.append(np.asarray(surface.points, np.float64))
        triangles.append(np.asarray(surface.triangles, np.int32) + count)
        count += len(surface.points)
    return np.concatenate(points), np.concatenate(triangles)
