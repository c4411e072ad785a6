"""A collider that may move or deform, from its samples to what the simulator meets."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np
from bpy.types import Object

from ...physics import FARTHEST, Material, Placement, Surface, moving_mesh
from ...physics.core.arrays import Floats
from ...physics.core.tolerances import FLOAT32_EPSILON, SAMPLING
from ...physics.geometry.surface import joined
from ...physics.kinematic.moving_meshes import MovingMesh
from ..base.language import say
from ..base.messages import RefusalError
from ..probe.animation_probe import AnimationProbe
from ..probe.detail import hiding_path
from .geometry import Part, Reading, placed
from .motion_sampling import MotionTrack

# An instance's matrix is rounded in the world, so it seems to move by up to this share of its coordinates.
_INSTANCE_ROUNDING = 8.0 * FLOAT32_EPSILON


class ColliderTrack(MotionTrack):
    """The sampled motion of a collider: its matrix, and its vertices too if it may deform."""

    has_shape = True

    def __init__(
        self,
        obj: Object,
        frames: tuple[int, int],
        radius: float,
        knots: set[float],
        probe: AnimationProbe,
        with_shading: bool,
        is_body: Callable[[Object], bool],
    ) -> None:
        super().__init__(obj, frames, radius, SAMPLING, knots)
        self._may_deform, self._with_shading, self._is_body = probe.may_deform(obj), with_shading, is_body
        self.is_stepped, self.hiding_path = probe.is_stepped(obj), hiding_path(obj)
        self._initial_parts: list[Part] = []
        self._latest: Placement | None = None

    def stands_still(self) -> bool:
        """Whether sampling has found that it does not change after all."""
        return len(self.pieces) == 1 and self.pieces[0].is_still()

    def read(self, reading: Reading, frame: float) -> Placement:
        """Returns its matrix and its points at this frame. The first call also reads its faces."""
        matrix, latest = np.array(self.obj.evaluated_get(reading.depsgraph).matrix_world, np.float64), self._latest
        if not np.abs(matrix).max() <= FARTHEST:
            raise RefusalError(
                say(
                    '"{name}" has a transform that is vast, infinite or not a number at frame {frame:.6g}. '
                    "Mend its animation, or leave it out",
                    name=self.obj.name,
                    frame=frame,
                )
            )
        if latest is None:
            self._initial_parts = reading.parts(self.obj, self._is_body, self._with_shading)
            self._may_deform |= np.linalg.matrix_rank(matrix) < 4
            points = _own_points(self._initial_parts, matrix)
        elif self._may_deform:
            points = self._deformed(reading, matrix, latest.points, frame)
        else:
            points = latest.points
        placement = Placement(matrix[:3], points)
        self._latest = latest if latest is not None and latest.equals(placement) else placement
        return self._latest

    @cached_property
    def surfaces(self) -> list[Surface]:
        """Its faces at its first frame, as one surface for each material, once it has been sampled.

        The surfaces share all the points.
        """
        if not any(piece.placements[0].is_solid for piece in self.pieces):
            return []
        found = []
        surfaces = [placed(self.obj.name, part) for part in self._initial_parts]
        points, triangles = joined(surfaces)
        materials = np.repeat(np.arange(len(surfaces)), [len(surface.triangles) for surface in surfaces])
        by_material: dict[Material, list[int]] = {}
        for number, surface in enumerate(surfaces):
            by_material.setdefault(surface.material, []).append(number)
        for numbers in by_material.values():
            shades = [shading for number in numbers if (shading := surfaces[number].shading) is not None]
            own = triangles[np.isin(materials, numbers)]
            shading = np.concatenate(shades) if shades else None
            found.append(replace(surfaces[numbers[0]], points=points, triangles=own, shading=shading))
        return found

    @cached_property
    def meshes(self) -> list[MovingMesh]:
        """Its surfaces with their motion, as the simulator takes them."""
        return [moving_mesh(surface, self.pieces) for surface in self.surfaces]

    def _deformed(self, reading: Reading, matrix: Floats, latest: Floats, frame: float) -> Floats:
        """Returns its points at this frame, which are the array `latest` itself unless they have moved.

        It refuses a change of topology.
        """
        parts, name = reading.parts(self.obj, self._is_body, None), self.obj.name
        if len(parts) != len(self._initial_parts) or not all(map(Part.is_cut_like, parts, self._initial_parts)):
            raise RefusalError(
                say(
                    '"{name}" changes its topology at frame {frame:.6g}: it gains, loses or rejoins vertices. '
                    "Collide with a proxy that keeps them, or end the range before that frame",
                    name=name,
                    frame=frame,
                )
            )
        points = _own_points(parts, matrix)
        if not np.abs(points).max(initial=0.0) <= FARTHEST:
            raise RefusalError(
                say(
                    '"{name}" has vertices that are vast, infinite or not a number at frame {frame:.6g}. '
                    "Mend its animation, or leave it out",
                    name=name,
                    frame=frame,
                )
            )
        rounding = 0.0
        if any(not part.is_at(matrix) for part in parts):
            reach = np.abs(matrix[:3, 3]).max() * np.abs(np.linalg.pinv(matrix[:3, :3])).max()
            rounding = _INSTANCE_ROUNDING * (reach + np.abs(latest).max(initial=0.0))
        if np.abs(points - latest).max(initial=0.0) <= rounding:
            return latest
        if frame % 1.0 == 0.0:
            # Blender may cut a bent face along another diagonal. Both cuts then count, throughout.
            for first, now in zip(self._initial_parts, reading.parts(self.obj, self._is_body, False), strict=True):
                first.mesh.add_triangles(now.mesh.triangles)
        return points


def _own_points(parts: list[Part], matrix: Floats) -> Floats:
    """Returns the points of all the parts and their instances, in the space of the object that has this matrix."""
    found = [np.zeros((0 if parts else 1, 3), np.float32)]
    for part in parts:
        points = part.mesh.points
        if not part.is_at(matrix):
            within = np.linalg.pinv(matrix[:3, :3]) @ (part.matrices - matrix[:3] * (0.0, 0.0, 0.0, 1.0))
            points = (points @ within[:, :, :3].transpose(0, 2, 1) + within[:, None, :, 3]).reshape(-1, 3)
        found.append(points)
    return np.concatenate(found)
