"""The meshes that are exported: as they are rendered, but before any squash, flash or armature acts on them."""

import zlib
from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np

from ..animation.own_modifiers import effect_of
from ..animation.timeline import Timeline
from ..outputs.points_and_path import TUBE
from ..probe.selection import INSTANCER
from .emission_keys import emission_modifier

#: Blender makes a mesh of each of these. Other geometry gives its mesh as an instance.
MESH_LIKE = {"MESH", "CURVE", "SURFACE", "FONT", "META"}


def show_as_exported(objects: Iterable[Any], skinned: set[Any], timeline: Timeline) -> None:
    """Temporarily gives the objects their render modifiers and detail, without Carom's effects.

    The armatures of the `skinned` objects are left to the file's player.
    """
    for obj in objects:
        values: dict[str, Any] = {}
        played = emission_modifier(obj)
        for modifier in obj.modifiers:
            is_keyed = modifier == played or (obj in skinned and modifier.type == "ARMATURE")
            is_applied = modifier.show_render and not is_keyed and effect_of(modifier) in {"", TUBE, INSTANCER}
            values[modifier.path_from_id("show_viewport")] = is_applied
            if modifier.type in {"SUBSURF", "MULTIRES"}:
                values[modifier.path_from_id("levels")] = modifier.render_levels
        if obj.type in {"CURVE", "SURFACE", "FONT"} and obj.data.render_resolution_u:
            values["data.resolution_u"] = obj.data.render_resolution_u
        timeline.show(obj, {path: value for path, value in values.items() if obj.path_resolve(path) != value})


def armatures_of(obj: Any) -> list[Any]:
    """Returns the armatures that deform a mesh through vertex groups in renders."""
    deformers = (m.object for m in obj.modifiers if m.type == "ARMATURE" and m.show_render and m.use_vertex_groups)
    return [armature for armature in deformers if armature] if obj.type == "MESH" else []


def keeps_shape_keys(obj: Any) -> bool:
    """Whether a mesh can be exported with its relative shape keys. They are lost when a modifier is applied."""
    keys = obj.data.shape_keys if obj.type == "MESH" else None
    return bool(keys and keys.use_relative and not any(modifier.show_viewport for modifier in obj.modifiers))


def shape_sum(mesh: Any) -> int:
    """Returns a checksum of a mesh's vertex positions."""
    points = np.empty(3 * len(mesh.vertices), np.float32)
    mesh.vertices.foreach_get("co", points)
    return zlib.crc32(points.tobytes())


class Meshes:
    """Makes new meshes. Objects that look alike share one."""

    def __init__(self) -> None:
        self._known: dict[object, Any] = {}
        #: For each new mesh, the one whose name it should have.
        self.originals: dict[Any, Any] = {}

    def of(self, evaluated: Any, may_keep_shape_keys: bool = False) -> Any:
        """Returns the mesh to export for an evaluated object, or None if it has no vertices."""
        obj = evaluated.original
        has_keys = may_keep_shape_keys and keeps_shape_keys(obj)
        mesh: Any = obj.data.copy() if has_keys else bpy.data.meshes.new_from_object(evaluated)
        for index, slot in enumerate(evaluated.material_slots[: len(mesh.materials)]):
            if slot.link == "OBJECT":
                mesh.materials[index] = slot.material and slot.material.original
        look = obj.data, shape_sum(mesh), len(mesh.loops), *mesh.materials
        if look in self._known or not mesh.vertices:
            return self._known.get(look)
        self._known[look], self.originals[mesh] = mesh, obj.data if obj.type == "MESH" else None
        return mesh
