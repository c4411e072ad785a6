"""Points on the faces of an evaluated object, evenly by area."""

import math
from typing import NamedTuple

import numpy as np
from bpy.types import Depsgraph, Object

from ...physics.core.arrays import Floats
from ..base.language import say
from ..base.limits import MOST_TRIANGLES
from ..base.messages import RefusalError
from ..inputs.geometry import Reading, placed
from .random_draws import Draw

# A share of a shape's area. It counts as closed if its faces' area vectors add up to less: ideally they cancel.
_CLOSED = 1e-3


class Spot(NamedTuple):
    """A point on a triangle, in barycentric coordinates, so that it can be found again at another frame."""

    triangle: int
    weights: Floats  # of its corners


class Faces:
    """An object's triangles in world space, as the scene shows them, counting its instances."""

    def __init__(self, obj: Object, depsgraph: Depsgraph, frame: float) -> None:
        found = [np.empty((0, 3, 3))]
        parts = Reading(depsgraph, {obj}).parts(obj, lambda _: False, False)
        if (count := sum(len(part.matrices) * len(part.mesh.triangles) for part in parts)) > MOST_TRIANGLES:
            raise RefusalError(
                say(
                    '"{name}" has {count:,} triangles to emit from, counting instances, over the limit of {limit:,}. '
                    "Choose a simpler one as Faces Of",
                    name=obj.name,
                    count=count,
                    limit=MOST_TRIANGLES,
                )
            )
        for part in parts:
            surface = placed(obj.name, part)
            corners = np.asarray(surface.points, np.float64)[surface.triangles].reshape(len(part.matrices), -1, 3, 3)
            mirrored = np.linalg.det(part.matrices[:, :, :3]) < 0.0
            corners[mirrored] = corners[mirrored, :, ::-1]
            found.append(corners.reshape(-1, 3, 3))
        self.corners = corners = np.concatenate(found)
        self._normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        self._cumulative_areas = np.linalg.norm(self._normals, axis=1).cumsum()
        if not self._cumulative_areas[-1:].any():
            raise RefusalError(
                say(
                    '"{name}" has no faces to emit from at frame {frame:g}. '
                    "Choose a mesh as Faces Of, or switch off Launch from Faces",
                    name=obj.name,
                    frame=frame,
                )
            )
        self.is_closed = bool(math.hypot(*self._normals.sum(axis=0)) < _CLOSED * self._cumulative_areas[-1])

    def spot(self, draw: Draw) -> Spot:
        """Returns the spot that a body's random numbers pick, uniformly by area."""
        triangle = int(self._cumulative_areas.searchsorted(draw.face * self._cumulative_areas[-1], "right"))
        depth = math.sqrt(draw.depth)
        return Spot(triangle, np.array((1.0 - depth, depth * (1.0 - draw.across), depth * draw.across)))

    def point(self, spot: Spot) -> Floats:
        point: Floats = spot.weights @ self.corners[spot.triangle]
        return point

    def normal(self, spot: Spot) -> Floats:
        normal: Floats = self._normals[spot.triangle] / math.hypot(*self._normals[spot.triangle])
        return normal
