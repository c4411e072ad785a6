"""The mesh of a body: its own evaluated geometry and instances, with those of the children that give it its size."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object

from ...physics.core.arrays import Floats, Indices
from ..base import float32
from ..base.language import say
from ..base.messages import RefusalError
from ..inputs.geometry import Part, Reading, shows_one_mesh

# In float32 steps. A part's place in its body is rounded to this, so that copies of a body are exactly alike.
_PLACING_STEPS = 4.0


class BodyMesh(NamedTuple):
    """The parts of a body, with their matrices in its own space."""

    parts: list[Part]

    @property
    def triangle_count(self) -> int:
        return sum(len(part.matrices) * len(part.mesh.triangles) for part in self.parts)

    @property
    def point_count(self) -> int:
        return sum(len(part.matrices) * len(part.mesh.points) for part in self.parts)

    def points(self, stretch: Floats) -> Floats:
        """Returns all its points, multiplied by a 3 x 3 matrix."""
        placed = ((part.mesh.points, stretch @ matrix) for part in self.parts for matrix in part.matrices)
        with np.errstate(invalid="ignore"):
            return np.concatenate([points @ matrix[:, :3].T + matrix[:, 3] for points, matrix in placed])

    def finite_points(self, stretch: Floats, name: str) -> Floats:
        """Returns `points`, and refuses the body with this name unless they are finite."""
        if not np.isfinite(points := self.points(stretch)).all():
            raise RefusalError(say('"{name}" has vertices that are infinite or not a number. Delete them', name=name))
        return points

    def triangles(self) -> Indices:
        """Returns all its triangles, as rows of `points`."""
        found, count = [], 0
        for part in self.parts:
            for _ in part.matrices:
                found.append(part.mesh.triangles.astype(np.int64) + count)
                count += len(part.mesh.points)
        return np.concatenate(found)


class MeshReader:
    """Reads the meshes of some bodies, as a depsgraph shows them."""

    def __init__(self, depsgraph: Any, bodies: Mapping[Object, Sequence[Object]]) -> None:
        """`bodies` maps each body to the children that count as part of it."""
        self._depsgraph, self._bodies = depsgraph, bodies
        self._reading = Reading(depsgraph, set(bodies).union(*bodies.values()))

    def key(self, body: Any) -> int:
        """Returns a number that is the same only for bodies that show the same mesh."""
        is_plain = not self._bodies[body] and shows_one_mesh(body)
        return int((body.evaluated_get(self._depsgraph).data if is_plain else body).as_pointer())

    def mesh(self, body: Object, with_triangles: bool) -> BodyMesh:
        """Returns the parts that have faces."""
        own = np.array(body.evaluated_get(self._depsgraph).matrix_world, np.float64)
        shading = False if with_triangles else None
        owners = body, *self._bodies[body]
        parts = [part for owner in owners for part in self._reading.parts(owner, lambda _: False, shading)]
        return BodyMesh([part._replace(matrices=_within(own, part)) for part in parts])


def _within(own: Floats, part: Part) -> Floats:
    """Returns a part's matrices in the space of a body with the matrix `own`, without the rounding of the world's."""
    if part.is_at(own):
        return np.eye(4)[None, :3]
    back, matrices = np.linalg.pinv(own[:3, :3]), part.matrices.copy()
    matrices[:, :, 3] -= own[:3, 3]
    within = back @ matrices
    if not np.isfinite(within).all():
        return within
    sizes = np.abs(part.matrices).max(axis=(0, 1))
    steps = _PLACING_STEPS * np.vectorize(float32.step)(np.outer(np.abs(back).sum(axis=1), sizes))
    rounded: Floats = np.rint(within / steps) * steps + 0.0
    return rounded
