"""Plain meshes for a floor and for the example, made without operators so that any mode and any context will do."""

from typing import Any

import bmesh
import bpy
from bpy.types import Collection, Object
from mathutils import Matrix

from ...physics.core.vectors import Vec


def add_box(name: str, centre: Vec, size: Vec, collection: Collection) -> Object:
    """Adds a box with these side lengths, and a scale of 1."""
    shape: Any = bmesh.new()
    bmesh.ops.create_cube(shape, size=1.0, matrix=Matrix.Diagonal((*size, 1.0)))
    return _add(name, shape, centre, collection)


def add_ball(name: str, centre: Vec, radius: float, collection: Collection) -> Object:
    """Adds a smooth sphere. Every other quarter has the second material, so that its spin shows."""
    shape: Any = bmesh.new()
    bmesh.ops.create_uvsphere(shape, u_segments=32, v_segments=16, radius=radius)
    for face in shape.faces:
        x, y, _ = face.calc_center_median()
        face.smooth, face.material_index = True, int(x * y > 0.0)
    return _add(name, shape, centre, collection)


def add_floor(under: Vec, radius: float, reach: float, collection: Collection) -> Object:
    """Adds a square floor for a sphere: on the grid if the sphere is above that, or else just under the sphere."""
    top, thickness = min(under[2] - radius, 0.0), 0.2 * radius
    centre = under[0], under[1], top - 0.5 * thickness
    return add_box("Floor", centre, (2.0 * reach, 2.0 * reach, thickness), collection)


def paint(obj: Any, name: str, colour: Vec) -> None:
    """Adds a material of one colour, which shows in Solid view and in renders."""
    material: Any = bpy.data.materials.new(name)
    material.diffuse_color = (*colour, 1.0)
    for node in material.node_tree.nodes if material.node_tree else ():
        if node.type == "BSDF_PRINCIPLED":
            node.inputs[0].default_value = material.diffuse_color
    obj.data.materials.append(material)


def _add(name: str, shape: Any, centre: Vec, collection: Collection) -> Object:
    mesh = bpy.data.meshes.new(name)
    shape.to_mesh(mesh)
    shape.free()
    obj = bpy.data.objects.new(name, mesh)
    obj.location = centre
    collection.objects.link(obj)
    return obj
