"""Colliders that may move or deform, from their samples to what the simulator meets."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from bpy.types import Object

from ...physics import FARTHEST, Placement, Surface, compound_mesh
from ...physics.core.arrays import Floats
from ...physics.core.tolerances import FLOAT32_EPSILON, SAMPLING
from ...physics.geometry.surface import moved
from ...physics.kinematic.moving_meshes import MovingMesh
from ..base.language import say
from ..base.messages import RefusalError
from ..probe.animation_probe import AnimationProbe
from ..probe.assemblies import Assembly
from ..probe.detail import hiding_path
from .geometry import Part, Reading, placed
from .motion_sampling import MotionTrack

# An instance's matrix is rounded in the world, so it seems to move by up to this share of its coordinates.
_INSTANCE_ROUNDING = 8.0 * FLOAT32_EPSILON


class ColliderTrack(MotionTrack):
    """The sampled motion of a collider: its matrix, and its vertices too if it may deform.

    It also serves for an assembly of colliders, which have one matrix between them: see `assemblies`.
    """

    has_shape = True

    def __init__(
        self,
        objects: Sequence[Object],
        frames: tuple[int, int],
        radius: float,
        knots: set[float],
        probe: AnimationProbe,
        with_shading: bool,
        is_body: Callable[[Object], bool],
    ) -> None:
        super().__init__(obj := objects[0], frames, radius, SAMPLING, knots)
        self.objects, self._assembly = objects, Assembly(objects, probe) if len(objects) > 1 else None
        self._may_deform, self._with_shading, self._is_body = probe.may_deform(obj), with_shading, is_body
        self.is_stepped, self.hiding_path = probe.is_stepped(obj), hiding_path(obj)
        if not (self._may_deform or self.hiding_path):
            self.anchor = self._assembly.anchor if self._assembly else obj
        self._initial_parts: list[Part] = []
        #: The name of the object that each of those belongs to.
        self._names: list[str] = []
        self._latest: Placement | None = None

    def fastest_name(self) -> str:
        if self._assembly is None or not self._names or not self.pieces:
            return super().fastest_name()
        point = int(np.linalg.norm(self.pieces[-1].motion()[1], axis=1).argmax())
        ends = np.cumsum([len(part.mesh.points) * len(part.matrices) for part in self._initial_parts])
        return self._names[ends.searchsorted(point, "right")]

    def needs_only_matrix(self) -> bool:
        return self._latest is not None and not self._may_deform

    def stands_still(self) -> bool:
        """Whether sampling has found that it does not change after all."""
        return len(self.pieces) == 1 and self.pieces[0].is_still()

    def read(self, reading: Reading, frame: float) -> Placement:
        """Returns its matrix and its points at this frame. The first call also reads its faces."""
        matrix, latest = _world_matrix(self.anchor or self.obj, reading), self._latest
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
            points = self._read_faces(reading)
            self._may_deform |= self._assembly is None and np.linalg.matrix_rank(matrix) < 4
        elif self._may_deform:
            points = self._deformed(reading, matrix, latest.points, frame)
        else:
            points = latest.points
        placement = Placement(matrix[:3], points)
        self._latest = latest if latest is not None and latest.equals(placement) else placement
        return self._latest

    def _read_faces(self, reading: Reading) -> Floats:
        """Reads the parts of all its objects, and returns their points in the space of the matrix that is sampled."""
        found = []
        for obj in self.objects:
            if parts := reading.parts(obj, self._is_body, self._with_shading):
                self._initial_parts += parts
                self._names += [obj.name] * len(parts)
                points = _own_points(parts, _world_matrix(obj, reading))
                found.append(moved(points, self._assembly.offset(obj, reading.depsgraph)) if self._assembly else points)
        return np.concatenate(found) if found else np.zeros((1, 3))

    @cached_property
    def surfaces(self) -> list[Surface]:
        """The faces of each part at its first frame, once it has been sampled."""
        if not any(piece.placements[0].is_solid for piece in self.pieces):
            return []
        return [placed(name, part) for name, part in zip(self._names, self._initial_parts, strict=True)]

    @cached_property
    def meshes(self) -> list[MovingMesh]:
        """Its surfaces with their motion, as the simulator takes them.

        Each trigger is a mesh of its own, since it has an inside. Stop surfaces make one, since they never glide, and
        all the others one more.
        """
        kinds: dict[tuple[str | None, bool], list[int]] = {}
        for number, surface in enumerate(self.surfaces):
            material = surface.material
            kinds.setdefault((surface.name if material.passes else None, material.stops), []).append(number)
        return [compound_mesh(self.surfaces, self.pieces, chosen) for chosen in kinds.values()]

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


def _world_matrix(obj: Object, reading: Reading) -> Floats:
    return np.array(obj.evaluated_get(reading.depsgraph).matrix_world, np.float64)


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
