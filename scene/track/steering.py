"""Reads the region that a track stays in, and the curve that it follows."""

from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...physics import Material, Sphere, Surface, World
from ...physics.core.arrays import Floats
from ...physics.core.model import Body
from ...physics.kinematic.triggers import encloses
from ...physics.track.boxes import box_mesh
from ..animation.timeline import Timeline
from ..base.language import say
from ..base.messages import RefusalError
from ..base.visibility import revealed
from ..inputs.geometry import read_surfaces
from ..properties.settings import settings_of

# A share of a box's longest side. A box that is thinner is a drawing, and does not bound the track in that direction.
_FLAT = 1e-4
# A curve's points are read at this many to a segment, or at its own resolution if that is finer.
_RESOLUTION = 12


def read_region(ball: Object, body: Body, timeline: Timeline) -> World | None:
    """Returns the walls of a body's region, if it has one. It refuses if the body does not start inside them."""
    if not (region := settings_of(ball).track_region):
        return None
    with revealed(timeline.scene, timeline.view_layer, [region]):
        depsgraph = timeline.depsgraph()
        found = read_surfaces(depsgraph, [region], False, lambda _: False, lambda _: False, 0).get(region, [])
        walls = World(replace(surface, material=Material()) for surface in found)
        if not _is_closed(found):
            walls = World([_box_round(region.evaluated_get(depsgraph), bool(found))])
    corners = walls.corners(np.arange(walls.triangle_count))
    if not encloses(corners - body.position) or Sphere(walls, body.radius).overlaps(body.position):
        raise RefusalError(
            say(
                '"{name}" does not start inside its Region, "{region}". Move it in, or enlarge the region',
                name=ball.name,
                region=region.name,
            )
        )
    return walls


def _is_closed(surfaces: list[Surface]) -> bool:
    """Whether there are faces, and no edge has just one of them."""
    edges = (np.sort(np.stack((s.triangles, np.roll(s.triangles, 1, axis=1)), axis=2).reshape(-1, 2)) for s in surfaces)
    return bool(surfaces) and all(np.unique(each, axis=0, return_counts=True)[1].min() > 1 for each in edges)


def _box_round(evaluated: Any, has_faces: bool) -> Surface:
    """Returns an object's bounding box, or the cube that an empty is drawn as."""
    if evaluated.type == "EMPTY" and not has_faces:
        high = np.full(3, evaluated.empty_display_size)
        low = -high
    else:
        corners = np.array(evaluated.bound_box, np.float64)
        low, high = corners.min(axis=0), corners.max(axis=0)
    longest = (high - low).max()
    padding = np.where(high - low <= _FLAT * longest, longest, 0.0)
    points, faces = box_mesh(low - padding, high + padding)
    triangles = np.array(faces)[:, (0, 1, 2, 0, 2, 3)].reshape(-1, 3)
    matrices = np.array(evaluated.matrix_world, np.float64)[None, :3]
    if not (np.isfinite(matrices).all() and np.isfinite(points).all()):
        raise RefusalError(say('The Region "{name}" has a size that is not a number. Reset it', name=evaluated.name))
    return Surface(evaluated.name, points, triangles, matrices=matrices).copied()


def read_curve(ball: Object, timeline: Timeline) -> Floats | None:
    """Returns the points of a body's curve in the world, if it has one. Several splines follow each other."""
    if not (curve := settings_of(ball).track_curve):
        return None
    points = np.empty((0, 3))
    if curve.type == "CURVE":
        with revealed(timeline.scene, timeline.view_layer, [curve]):
            matrix = np.array(curve.evaluated_get(timeline.depsgraph()).matrix_world, np.float64)
        points = _centre_line(curve) @ matrix[:3, :3].T + matrix[:3, 3]
    if len(points) < 2 or not np.isfinite(points).all() or not np.ptp(points, axis=0).any():
        raise RefusalError(
            say('The Curve of "{name}", "{curve}", has no length. Choose another', name=ball.name, curve=curve.name)
        )
    return points


def _centre_line(curve: Any) -> Floats:
    """Returns the points of a curve in its own space, without its bevel and its fill."""
    curve.update_from_editmode()
    data = curve.data.copy()
    bare = bpy.data.objects.new(data.name, data)
    try:
        data.dimensions, data.bevel_mode, data.bevel_depth, data.extrude, data.offset = "3D", "ROUND", 0.0, 0.0, 0.0
        data.resolution_u = max(data.resolution_u, _RESOLUTION)
        mesh: Any = bare.to_mesh()
        points = [vertex.co[:] for vertex in mesh.vertices]
        is_loop = len(data.splines) == 1 and data.splines[0].use_cyclic_u
        return np.array(points + points[:1] * is_loop, np.float64).reshape(-1, 3)
    finally:
        bpy.data.batch_remove([bare, data])
