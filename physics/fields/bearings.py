"""Where a place lies as a field sees it, by the field's shape."""

import numpy as np

from ..core.vectors import Vec, add, cross, dot, sub
from .mesh_shapes import FieldMesh
from .records import FieldSetup, FieldValues, Number

#: The way to a place from the nearest part of a field's shape, and the shape's normal there. Then the way from the
#: field's origin, and its axis. Each is three numbers, or three arrays.
Bearing = tuple[Number, Number, Number, Number]


def bearing_of(setup: FieldSetup, values: FieldValues, place: Number, velocity: Number) -> Bearing:
    """Returns the bearing of one place or of many. With a mesh it takes only one, and Every Point gives many."""
    x, y, z = offset = place[0] - values[0], place[1] - values[1], place[2] - values[2]
    ax, ay, az = axis = values[3:6]
    if setup.mesh:
        return _from_mesh(setup, setup.mesh, values, offset, velocity)
    if setup.shape not in ("LINE", "PLANE"):
        return offset, axis, offset, axis
    height = x * ax + y * ay + z * az
    if setup.shape == "LINE" or setup.kind == "VORTEX":
        return (x - ax * height, y - ay * height, z - az * height), axis, offset, axis
    return (ax * height, ay * height, az * height), axis, offset, axis


def _from_mesh(setup: FieldSetup, mesh: FieldMesh, values: FieldValues, offset: Vec, velocity: Vec) -> Bearing:
    axis, across = values[3:6], values[6:9]
    axes = across, cross(axis, across), axis
    if setup.shape == "POINTS":
        # Blender ties a rigid body by one spring, to the first vertex.
        count = 1 if setup.kind == "HARMONIC" else len(mesh.points)
        turn = np.array(axes)
        return (np.array(offset) - mesh.points[:count] @ turn).T, (mesh.normals[:count] @ turn).T, offset, axis
    # Blender takes the point that is nearest to where the body would be a second later.
    ahead = add(offset, velocity)
    point, normal = mesh.nearest((dot(ahead, axes[0]), dot(ahead, axes[1]), dot(ahead, axes[2])))
    way, normal = sub(offset, _turned(point, axes)), _turned(normal, axes)
    return (way, normal, way, normal) if mesh.is_curve else (way, normal, offset, axis)


def _turned(own: Vec, axes: tuple[Vec, Vec, Vec]) -> Vec:
    """Converts a vector from the field's axes to the world's."""
    (x, y, z), (a, b, c) = own, axes
    return x * a[0] + y * b[0] + z * c[0], x * a[1] + y * b[1] + z * c[1], x * a[2] + y * b[2] + z * c[2]
