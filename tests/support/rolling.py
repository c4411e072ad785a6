"""Balls, tracks and measures for Roll."""

import math

import bpy
import numpy as np
from mathutils import Matrix

from .build import GRAVITY, add, ball, polygons, ribbon, scene
from .judge import distance_to, triangles_of
from .playback import after, frame_of, matrix_on, pace, trail

LOSSLESS = {"mode": "ROLL", "restitution": 0, "friction": 0, "rolling_resistance": 0}


def ideal(location, velocity=(0, 0, 0), radius=0.1, **settings):
    """It has no losses but those in `settings`."""
    return ball(location, velocity, radius, **LOSSLESS | settings)


def rolling(location, velocity, radius=0.1, **settings):
    """It starts rolling on a level floor."""
    spin = np.cross((0, 0, 1), velocity) / radius
    return ideal(location, velocity, radius, **{"friction": 1, "spin": spin} | settings)


def hoop(radius, sides, width=1.0):
    """A ring round the Y axis through the origin, with level facets at the top and the bottom."""
    angles = (np.arange(sides + 1) + 0.5) * math.tau / sides
    return ribbon([(radius * math.sin(a), 0, radius * math.cos(a)) for a in angles], (0, width, 0), "Hoop")


def tube(points, radius, resolution=8):
    curve = bpy.data.curves.new("Tube", "CURVE")
    curve.dimensions, curve.bevel_depth, curve.bevel_resolution = "3D", radius, resolution
    spline = curve.splines.new("POLY")
    spline.points.add(len(points) - 1)
    for point, place in zip(spline.points, points, strict=True):
        point.co = (*place, 1)
    return add("Tube", curve)


def turn_of(obj, seconds):
    """Its axes in the world, made right-handed."""
    axes = matrix_on(obj, frame_of(seconds))[:3, :3]
    return axes / np.linalg.norm(axes, axis=0) * np.sign(np.linalg.det(axes))


def as_vector(turn):
    quaternion = Matrix(turn.tolist()).to_quaternion()
    return np.array((quaternion if quaternion.w >= 0 else -quaternion).to_exponential_map())


def spin_of(obj, seconds, window=0.01):
    return as_vector(turn_of(obj, seconds + window / 2) @ turn_of(obj, seconds - window / 2).T) / window


def energy_of(obj, seconds, mass=1.4, window=0.01):
    """`mass` is 1.4 for a solid ball that rolls, and 1 for one that slides."""
    return 0.5 * mass * (pace(obj, seconds, window) ** 2).sum() + GRAVITY * after(obj, seconds)[2]


def widest_gap(obj, radius, collider, start, end):
    """As a share of the radius."""
    triangles = triangles_of(collider)
    return max(distance_to(point, triangles) for point in trail(obj, start, end, 150)) / radius - 1


def weightless():
    scene().use_gravity = False


def lathed(profile, sides, name="Bowl"):
    """A profile of (radius, height) turned round the Z axis, with the middle of a facet on the X axis."""
    angles = (np.arange(sides) + 0.5) * math.tau / sides
    points = [(radius * math.cos(a), radius * math.sin(a), height) for radius, height in profile for a in angles]
    rings = range(0, len(points) - sides, sides)
    faces = [
        (r + i, r + (i + 1) % sides, r + sides + (i + 1) % sides, r + sides + i) for r in rings for i in range(sides)
    ]
    return polygons(points, faces, name)
