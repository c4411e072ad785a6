"""A field of each kind, shape and falloff, with a body's start from which it matters."""

import bpy

from ..build import add, polygons, primitive, scene
from . import field

START, MASS = (1.5, 0.6, 0.9), 2.0
POSE = {"location": (0.2, -0.1, 0.1), "rotation": (0.3, 0.4, 0.2)}


def _mesh():
    mesh = primitive("ico_sphere", subdivisions=1, radius=0.4)
    mesh.scale = (1, 2, -0.7)
    return mesh


def _slab():
    return polygons([(-9, -9, 0), (9, -9, 0), (9, 9, 0), (-9, 9, 0)], [(0, 1, 2, 3)])


def _curve():
    data = bpy.data.curves.new("Curve", "CURVE")
    data.dimensions, spline = "3D", data.splines.new("POLY")
    spline.points.add(2)
    for point, place in zip(spline.points, [(-3, 0, 0), (0, -1, 0), (6, 0, 1)], strict=True):
        point.co = (*place, 1)
    return add("Curve", data)


def _bounds(least, most):
    return {"use_min_distance": True, "distance_min": least, "use_max_distance": True, "distance_max": most}


def _radial(least, most, power):
    limits = {"use_radial_min": True, "radial_min": least, "use_radial_max": True, "radial_max": most}
    return {**limits, "radial_falloff": power}


CASES = {
    "wind": ("WIND", {"strength": 90}),
    "wind without flow": ("WIND", {"strength": 90, "flow": 0}),
    "wind with noise": ("WIND", {"strength": 1, "noise": 10, "seed": 7}),
    "wind in a tube": ("WIND", {"strength": 200, "falloff_type": "TUBE", "falloff_power": 1, **_radial(0.5, 1.6, 2)}),
    "wind that ends": ("WIND", {"strength": 200, "falloff_power": 1.5, **_bounds(1.5, 2)}),
    "wind on one side": ("WIND", {"strength": -300, "z_direction": "POSITIVE"}),
    "force": ("FORCE", {"strength": 100}),
    "force from a line": ("FORCE", {"strength": -60, "shape": "LINE", "flow": 2}),
    "force from a plane": ("FORCE", {"strength": -100, "shape": "PLANE", "falloff_power": 1}),
    "force in a cone": ("FORCE", {"strength": 900, "falloff_type": "CONE", **_radial(20, 70, 0.5)}),
    "force with gravitation": ("FORCE", {"strength": 300, "use_gravity_falloff": True}),
    "force from a surface": ("FORCE", {"strength": 100, "shape": "SURFACE", "on": _mesh}),
    "force from a curve": ("FORCE", {"strength": 100, "shape": "SURFACE", "on": _curve, "falloff_power": 1}),
    "force from every point": ("FORCE", {"strength": 30, "shape": "POINTS", "on": _mesh, "falloff_power": 1}),
    "wind from a surface": ("WIND", {"strength": 100, "shape": "SURFACE", "on": _slab, "flow": 1}),
    "wind along a curve": ("WIND", {"strength": 100, "shape": "SURFACE", "on": _curve}),
    "wind from every point": ("WIND", {"strength": 400, "shape": "POINTS", "on": _mesh, "falloff_power": 2}),
    "vortex": ("VORTEX", {"strength": 8}),
    "vortex with inflow": ("VORTEX", {"strength": 15, "inflow": 2, "falloff_power": 0.5}),
    "vortex about a point": ("VORTEX", {"strength": 40, "shape": "POINT"}),
    "harmonic": ("HARMONIC", {"strength": 30, "harmonic_damping": 0.1, "flow": 3}),
    "harmonic with a rest length": ("HARMONIC", {"strength": 200, "harmonic_damping": 0.05, "rest_length": 3}),
    "harmonic with noise": ("HARMONIC", {"strength": 30, "harmonic_damping": 0.3, "noise": 0.4, "seed": 3}),
    "harmonic to a vertex": ("HARMONIC", {"strength": 90, "harmonic_damping": 0.1, "shape": "POINTS", "on": _mesh}),
    "drag": ("DRAG", {"linear_drag": 0.05, "quadratic_drag": 1.5}),
    "drag past its limits": ("DRAG", {"linear_drag": 9, "quadratic_drag": 5, "falloff_power": 2}),
    "turbulence": ("TURBULENCE", {"strength": 400, "size": 2}),
    "turbulence in the world": ("TURBULENCE", {"strength": 400, "use_global_coords": True, "flow": 1}),
    "magnetic": ("MAGNET", {"strength": 5}),
    "magnetic plane": ("MAGNET", {"strength": 9, "shape": "PLANE"}),
}


def build_case(name):
    """Adds the field. Gravity is on only for the kinds that do nothing to a body at rest."""
    kind, settings = CASES[name]
    scene().use_gravity = kind in {"DRAG", "MAGNET"}
    return field(kind, **POSE, **{key: value() if key == "on" else value for key, value in settings.items()})
