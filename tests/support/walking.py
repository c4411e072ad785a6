"""Walkers, slopes and stairs."""

import math

import bpy
from mathutils import Matrix

from .build import ball, block, ground, key, ribbon


def walker(location, velocity=(0, 0, 0), radius=0.25, **settings):
    return ball(location, velocity, radius, mode="SLIDE", use_gravity=True, **settings)


def ramp(degrees, start=0.0):
    """A floor, and from `start` a slope."""
    tilt = math.radians(degrees)
    return ribbon([(-20, 0, 0), (start, 0, 0), (start + 30 * math.cos(tilt), 0, 30 * math.sin(tilt))], (0, 20, 0))


def stairs(rise, tread, count=5, boxes=False):
    if boxes:
        return [ground(), *(block((i * tread + 10, 0, (i + 0.5) * rise), (20, 20, rise)) for i in range(count))]
    line = [(i * tread, 0, (i + j) * rise) for i in range(count) for j in (0, 1)]
    return [ribbon([(-20, 0, 0), *line, (20, 0, count * rise)], (0, 10, 0))]


def _walking(obj, route, interpolation, settings):
    for name, value in {"enabled": True, "mode": "FOLLOW", "use_gravity": True, **settings}.items():
        setattr(obj.carom, name, value)
    if route:
        key(obj, "location", route, interpolation)
    return obj


def on_a_route(route=None, interpolation="LINEAR", radius=0.25, **settings):
    """A Follow sphere that walks."""
    return _walking(ball(radius=radius), route, interpolation, settings)


def figure(route=None, interpolation="LINEAR", **settings):
    """A box of a person's size with its origin at the feet, which walks as a capsule."""
    obj = block((0, 0, 0), (0.5, 0.3, 1.75))
    obj.data.transform(Matrix.Translation((0, 0, 0.875)) @ Matrix.Diagonal((*obj.scale, 1)))
    obj.scale = (1, 1, 1)
    return _walking(obj, route, interpolation, {"shape": "CAPSULE", **settings})


def round_path(obj, last_frame=49):
    """Takes the object once round a circle of radius 2, and returns the constraint that does so."""
    bpy.ops.curve.primitive_bezier_circle_add(radius=2)
    constraint = obj.constraints.new("FOLLOW_PATH")
    constraint.target, constraint.use_fixed_location = bpy.context.object, True
    key(constraint, "offset_factor", {1: 0.0, last_frame: 1.0})
    return constraint
