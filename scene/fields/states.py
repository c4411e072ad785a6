"""Reads a field, or the scene's gravity, on the frame that the scene shows."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from bpy.types import Depsgraph, Object, Scene
from mathutils import Matrix

from ...physics import FARTHEST
from ...physics.core.arrays import Floats
from ...physics.core.vectors import AXES, ZERO, Vec, across, cross, unit
from ...physics.fields.laws import LAWS, is_idle
from ...physics.fields.mesh_shapes import FieldMesh
from ...physics.fields.records import FieldSetup, FieldValues
from ..base.language import say
from ..base.messages import RefusalError
from ..probe.animation_probe import ancestors, is_simulated
from .finding import weight_of

_NAMED_ONCE = (
    *("type", "shape", "noise", "seed", "apply_to_location", "use_gravity_falloff", "use_global_coords"),
    *("falloff_type", "z_direction", "falloff_power", "radial_falloff"),
    *("use_min_distance", "distance_min", "use_max_distance", "distance_max"),
    *("use_radial_min", "radial_min", "use_radial_max", "radial_max"),
)
#: Every setting of a field that is read, each with all the names that Blender has for it.
FIELD_SETTINGS = (
    *(("strength", "linear_drag"), ("harmonic_damping", "quadratic_drag"), ("flow", "inflow"), ("size", "rest_length")),
    *((name,) for name in _NAMED_ONCE),
)
_SIDES = {"POSITIVE": 1.0, "NEGATIVE": -1.0, "BOTH": 0.0}
_MESH_TYPES = {"MESH", "CURVE", "SURFACE", "FONT"}
# How far a field's sampled numbers may stray, as a share of the largest that each of them gets.
_STRAY = 1e-4
# The same for its place, as a length.
_PLACE_STRAY = 1e-4

#: What can only jump, and a row of numbers.
State = tuple[Any, Sequence[float]]
_OFF: State = None, FieldValues()


class GravityReader:
    """Reads the scene's gravity."""

    def __init__(self, scene: Scene) -> None:
        self._scene: Any = scene

    def read(self, _: Depsgraph, frame: float) -> State:
        gravity = self._scene.gravity[:] if self._scene.use_gravity else ZERO
        if not all(map(math.isfinite, gravity)):
            raise RefusalError(
                say(
                    "The scene's gravity is infinite or not a number at frame {frame:.6g}. Mend its animation",
                    frame=frame,
                )
            )
        return None, gravity

    def scales(self, largest: Floats) -> tuple[Floats, Floats]:
        """Takes the largest size of each number. Returns how far each may stray, and the size it is rounded at."""
        sizes = np.full(3, largest.max())
        return _STRAY * sizes, sizes


class FieldReader:
    """Reads one object's field. Its mesh, if it has one, is read only the first time."""

    def __init__(self, obj: Object, scene: Scene) -> None:
        self.obj, self._scene = obj, scene
        self.meshes: dict[str, FieldMesh | None] = {}

    def read(self, depsgraph: Depsgraph, frame: float) -> State:
        field: Any = self.obj.field
        if self.obj.hide_viewport or field.type not in LAWS or not field.apply_to_location:
            return _OFF
        evaluated = self.obj.evaluated_get(depsgraph)
        matrix = np.array(_world_matrix(evaluated), np.float64)[:3]
        numbers = _numbers(field, weight_of(field.type, self._scene))
        if not (np.abs(matrix).max() <= FARTHEST and all(map(math.isfinite, numbers))):
            raise self._refusal(frame)
        first, _, third, origin = matrix.T.tolist()
        axis, sideways, mesh = unit(third), ZERO, None
        if field.shape in {"SURFACE", "POINTS"}:
            upright = axis if axis != ZERO else AXES[2]
            sideways = next(way for each in (first, *AXES) if (way := unit(across(each, upright))) != ZERO)
            if field.shape not in self.meshes:
                self.meshes[field.shape] = self._read_mesh(evaluated, matrix, (sideways, upright), frame)
            if mesh := self.meshes[field.shape]:
                axis = upright
            elif field.shape == "POINTS":
                return _OFF
        setup = FieldSetup(
            field.type,
            float(self._scene.render.fps),
            field.shape,
            field.falloff_type,
            _SIDES[field.z_direction],
            field.use_max_distance,
            field.use_radial_max,
            field.use_gravity_falloff and field.type == "FORCE",
            field.use_global_coords and field.type == "TURBULENCE",
            field.seed if field.noise else 0,
            mesh,
        )
        return setup, FieldValues._make((*origin, *axis, *sideways, *numbers))

    def scales(self, largest: Floats) -> tuple[Floats, Floats]:
        """Takes the largest size of each number. Returns how far each may stray, and the size it is rounded at."""
        sizes = largest.copy()
        sizes[:3], sizes[3:9] = largest[:3].max(), 1.0
        return np.concatenate([np.full(3, _PLACE_STRAY), _STRAY * sizes[3:]]), sizes

    def _read_mesh(self, evaluated: Any, matrix: Floats, axes: tuple[Vec, Vec], frame: float) -> FieldMesh | None:
        """Returns the field's mesh along its X and Z `axes`, or None if it has none that its shape can use."""
        if evaluated.type not in _MESH_TYPES:
            return None
        try:
            if (mesh := evaluated.to_mesh()) is None:
                return None
            points = _rows(mesh.vertices, "co", 3, np.float32)
            normals = _rows(mesh.vertex_normals, "vector", 3, np.float32)
            triangles = _rows(mesh.loop_triangles, "vertices", 3, np.int32)
            edges = _rows(mesh.edges, "vertices", 2, np.int32)
        finally:
            evaluated.to_mesh_clear()
        if not len(points if evaluated.field.shape == "POINTS" else edges):
            return None
        if not np.abs(points).max() <= FARTHEST:
            raise self._refusal(frame)
        into = (np.array([axes[0], cross(axes[1], axes[0]), axes[1]]) @ matrix[:, :3]).T
        normals = normals @ into
        lengths = np.linalg.norm(normals, axis=1, keepdims=True)
        normals /= np.where(lengths > 0.0, lengths, 1.0)
        return FieldMesh(points @ into, normals, triangles, edges, evaluated.type == "CURVE")

    def _refusal(self, frame: float) -> RefusalError:
        return RefusalError(
            say(
                'The force field "{name}" has a setting, a transform or a vertex that is vast, infinite or not a '
                "number at frame {frame:.6g}. Type it in again, or mend its animation",
                name=self.obj.name,
                frame=frame,
            )
        )


def acts(setup: FieldSetup | None, values: Sequence[float]) -> bool:
    """Whether a field in this state gives any force."""
    return setup is not None and not is_idle(setup, FieldValues._make(values))


def _world_matrix(evaluated: Any) -> Matrix:
    """Returns an evaluated object's matrix, worked out from its parent's if a simulated rigid body carries it.

    The simulation depends on the field, and the field on it. Blender breaks that cycle anywhere, and may then place
    the field before its carrier has moved.
    """
    is_plain_child = evaluated.parent_type == "OBJECT" and not (evaluated.constraints or is_simulated(evaluated))
    matrix: Matrix = evaluated.matrix_world
    if is_plain_child and any(map(is_simulated, ancestors(evaluated))):
        matrix = _world_matrix(evaluated.parent) @ evaluated.matrix_parent_inverse @ evaluated.matrix_basis
    return matrix


def _numbers(field: Any, weight: float) -> tuple[float, ...]:
    """Returns the numbers of `FieldValues` that come after the axes."""
    return (
        *(field.strength, field.harmonic_damping, 0.0 if field.type in {"HARMONIC", "DRAG"} else field.flow),
        *(field.size, field.noise, max(weight, 0.0)),
        *(field.falloff_power, field.distance_min * field.use_min_distance, field.distance_max),
        *(field.radial_falloff, field.radial_min * field.use_radial_min, field.radial_max),
    )


def _rows(collection: Any, name: str, width: int, kind: type) -> Any:
    values: Any = np.empty(len(collection) * width, kind)
    collection.foreach_get(name, values)
    return values.reshape(-1, width)
