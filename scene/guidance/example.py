"""Builds a small shot to take apart: a ball that bounces down some stairs and rolls against a cushion."""

from typing import Any

import bpy
from bpy.types import Object
from mathutils import Vector

from ...physics.core.vectors import Vec, add, as_vec
from ..probe.selection import has_geometry
from ..properties.collider_settings import collider_settings_of
from ..properties.settings import settings_of
from .meshes import add_ball, add_box, paint

# The centre and the size of each part, in metres from the middle of the floor.
_PARTS: list[tuple[str, Vec, Vec]] = [
    ("Floor", (0.0, 0.0, -0.1), (3.0, 9.0, 0.2)),
    ("Step", (0.0, -3.75, 0.75), (3.0, 1.5, 1.5)),
    ("Step", (0.0, -2.25, 0.5), (3.0, 1.5, 1.0)),
    ("Step", (0.0, -0.75, 0.25), (3.0, 1.5, 0.5)),
    ("Cushion", (0.0, 4.35, 0.6), (3.0, 0.3, 1.2)),
]
# In metres: how far the set reaches from its middle along X and Y, with a gap to whatever stands beside it.
_REACH = (2.5, 5.0)
# In metres: the ball's radius.
_RADIUS = 0.25
_START = (0.0, -4.3, 2.9)
_BALL = {"mode": "ROLL", "speed": 2.0, "direction": (0.0, 1.0, 0.0), "restitution": 0.7, "rolling_resistance": 0.02}


def build_example(scene: Any, view_layer: Any) -> Object:
    """Adds the example in a collection of its own, clear of what is there. Returns its ball, which is not baked yet."""
    origin = _free_place(scene, view_layer)
    collection = bpy.data.collections.new("Carom Example")
    scene.collection.children.link(collection)
    for name, centre, size in _PARTS:
        part = add_box(name, add(origin, centre), size, collection)
        if name == "Cushion":
            collider_settings_of(part).bounce = 0.5
            paint(part, name, (0.1, 0.35, 0.7))
    ball = add_ball("Ball", add(origin, _START), _RADIUS, collection)
    paint(ball, "Ball Orange", (1.0, 0.25, 0.05))
    paint(ball, "Ball White", (0.9, 0.9, 0.85))
    settings = settings_of(ball)
    settings.enabled, settings.collider_source, settings.collider_collection = True, "COLLECTION", collection
    for name, value in _BALL.items():
        setattr(settings, name, value)
    return ball


def _free_place(scene: Any, view_layer: Any) -> Vec:
    """Returns the 3D cursor's place, or one in front of it if the set would overlap a visible object there."""
    x, y, z = as_vec(scene.cursor.location[:])
    shown = (obj for obj in view_layer.objects if has_geometry(obj) and obj.visible_get(view_layer=view_layer))
    boxes = [[obj.matrix_world @ Vector(corner) for corner in obj.bound_box] for obj in shown]
    in_line = (box for box in boxes if min(c.y for c in box) < y + _REACH[1] and max(c.y for c in box) > y - _REACH[1])
    for back, front in sorted((min(c.x for c in box), max(c.x for c in box)) for box in in_line):
        if back < x + _REACH[0] and front > x - _REACH[0]:
            x = front + _REACH[0]
    return x, y, z
