"""Makes the selected objects solids that start at rest: free ones such as dominoes, or parts on hinges."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object

from ...physics.core.arrays import Floats
from ...physics.core.vectors import ZERO, as_vec
from ..base.language import say
from ..base.messages import RefusalError
from ..probe.animation_probe import ancestors
from ..probe.selection import Selection, has_geometry
from ..properties.scene_settings import upright
from ..properties.settings import settings_of
from ..shapes.meshes import MeshReader
from .masses import LIGHT_WOOD, PLASTIC, mass_scale, volume_of
from .meshes import add_floor
from .quick_start import check_can_start, choose_colliders, two_digits

#: The kinds of quick start that this makes, and the joint of each.
SOLID_KINDS = {"SOLID": "FREE", "HINGE": "HINGE"}
# A multiple of the active object's size. A selected object that is larger is scenery, such as the table.
_SCENERY = 4.0
# In the solids' sizes: how far a new floor reaches beyond them.
_FLOOR_MARGIN = 6.0
# About that of plastic or wood on a table. With a ball's, a die would hop on and a domino would rattle.
_BOUNCINESS = 0.3
# A share of a side. An origin that is further from the middle is at an edge, as that of a flap or a pendulum is.
_AT_AN_EDGE = 0.3
# Two sides that differ by less than this share are those of a wheel.
_ALIKE = 0.1
# In its diameters: a part that is longer than this is a rod, and no wheel.
_LONGEST_WHEEL = 3.0


class Started(NamedTuple):
    """What the quick start has made, for reports."""

    bodies: list[Object]
    floor: Object | None


class _Part(NamedTuple):
    """An object's mesh, measured at its size in the world."""

    matrix: Floats
    #: The corners of its bounds, along its own axes.
    low: Floats
    high: Floats
    volume: float

    @property
    def size(self) -> float:
        return float((self.high - self.low).max())


def start_solids(kind: str, active: Object, selected: Sequence[Object], scene: Any, view_layer: Any) -> Started:
    """Sets up the active object as a SOLID or a HINGE, and those selected with it. Refusing, it has changed nothing.

    It leaves out other bodies, the children of its own, and what is far larger. Free solids with nothing to stand on
    get a floor.
    """
    view_layer.update()
    others = [obj for obj in selected if obj != active and has_geometry(obj)]
    others = [obj for obj in others if not (settings_of(obj).enabled or settings_of(obj).locked)]
    scenery = [obj for obj in others if max(obj.dimensions[:]) > _SCENERY * max(active.dimensions[:])]
    chosen = {active, *others}.difference(scenery)
    others = [obj for obj in others if obj in chosen and not _is_carried(obj, chosen)]
    for obj in (active, *others):
        check_can_start(obj)
    parts = _measured([active, *others], view_layer.depsgraph)
    density = (PLASTIC if kind == "SOLID" else LIGHT_WOOD) * mass_scale(view_layer, parts)
    for obj, part in parts.items():
        _set_up(obj, SOLID_KINDS[kind], part, density, np.array(upright(scene)))
    selection, floor = Selection(view_layer, scenery, active), None
    if kind == "SOLID" and not (selection.selected_colliders or selection.visible_colliders):
        floor = _floor_under(list(parts.values()), scene)
    for obj in parts:
        choose_colliders(settings_of(obj), selection.selected_colliders)
    return Started(list(parts), floor)


def _is_carried(obj: Object, chosen: set[Object]) -> bool:
    return any(above in chosen or settings_of(above).enabled for above in ancestors(obj))


def _measured(objects: list[Object], depsgraph: Any) -> dict[Object, _Part]:
    """Measures the objects. It refuses if the first has no bulk, and leaves out any other that has none."""
    reader, parts = MeshReader(depsgraph, dict.fromkeys(objects, ())), {}
    for obj in objects:
        matrix = np.array(obj.evaluated_get(depsgraph).matrix_world, np.float64)
        if np.isfinite(matrix).all() and np.linalg.det(matrix) and (mesh := reader.mesh(obj, True)).parts:
            with np.errstate(invalid="ignore"):
                points = mesh.points(np.diag(np.linalg.norm(matrix[:3, :3], axis=0)))
            if volume := volume_of(points, mesh.triangles()):
                parts[obj] = _Part(matrix, points.min(axis=0), points.max(axis=0), volume)
        if objects[0] not in parts:
            raise RefusalError(
                say('"{name}" has no faces to make a solid of. Choose a mesh with a size on each axis', name=obj.name)
            )
    return parts


def _set_up(obj: Object, joint: str, part: _Part, density: float, up: Floats) -> None:
    """Makes one object a solid at rest. A Mass, a Bounciness or an Axis that the artist has set stays."""
    settings = settings_of(obj)
    settings.enabled, settings.mode, settings.shape, settings.joint = True, "ROLL", "MESH", joint
    settings.speed, settings.spin, settings.face_path = 0.0, ZERO, False
    fitted: dict[str, Any] = {"mass": two_digits(density * part.volume), "restitution": _BOUNCINESS}
    if joint == "HINGE":
        fitted["joint_axis"] = "XYZ"[_likely_axis(part, up)]
    for name, value in fitted.items():
        if not settings.is_property_set(name):
            setattr(settings, name, value)


def _likely_axis(part: _Part, up: Floats) -> int:
    """Returns the number of the own axis that a part of this shape is most often hinged on."""
    sides, axes = part.high - part.low, part.matrix[:3, :3]
    # Y comes first, so that it wins a tie, as the setting's default.
    ranked = sorted((1, 0, 2), key=lambda axis: np.float32(sides[axis]))
    for arm in ranked[:0:-1]:
        if abs(part.low[arm] + part.high[arm]) > 2.0 * _AT_AN_EDGE * sides[arm]:
            return max((axis for axis in ranked if axis != arm), key=lambda axis: np.float32(sides[axis]))
    for axis in ranked:
        first, second = np.delete(sides, axis)
        if math.isclose(first, second, rel_tol=_ALIKE) and sides[axis] <= _LONGEST_WHEEL * first:
            return axis
    # A see-saw tips about the shorter of its level sides.
    steepest = np.abs(up @ axes / np.linalg.norm(axes, axis=0)).argmax()
    return next(axis for axis in ranked if axis != steepest)


def _floor_under(parts: list[_Part], scene: Any) -> Object:
    """Adds a floor on the grid, or just under the lowest of the parts if that is below."""
    centres, halves = [], []
    for part in parts:
        axes = part.matrix[:3, :3] / np.linalg.norm(part.matrix[:3, :3], axis=0)
        centres.append(part.matrix[:3, 3] + axes @ (part.low + part.high) / 2.0)
        halves.append(np.abs(axes) @ (part.high - part.low) / 2.0)
    low, high = np.subtract(centres, halves).min(axis=0), np.add(centres, halves).max(axis=0)
    size = max(part.size for part in parts)
    reach = float((high - low)[:2].max() / 2.0 + _FLOOR_MARGIN * size + max(high[2], 0.0))
    x, y, _ = ((low + high) / 2.0).tolist()
    return add_floor(as_vec((x, y, float(low[2]) + size)), size, reach, scene.collection)
