"""The masses that quick starts give, so that balls and solids of one scene push each other as real ones do."""

import math
from collections.abc import Collection
from statistics import median
from typing import Any

import numpy as np
from bpy.types import Object

from ...physics.core.arrays import Floats, Indices
from ...physics.hulls.mass import volume_moments
from ...physics.hulls.shape import NoBreadthError, free_shape
from ...physics.hulls.shells import closed_shells
from ..probe.selection import Selection
from ..properties.settings import settings_of

# Blender shows a mass multiplied by the cube of the unit scale, so these hold at any scale.
#: In kg/m³: a die or a domino.
PLASTIC = 1000.0
#: In kg/m³: a see-saw or a wheel that a marble is to move.
LIGHT_WOOD = 200.0
# In kg/m³: a marble.
_GLASS = 2500.0
# A share of its hull's volume. A closed mesh with less is a sheet with faces on both sides.
_LEAST_FILLED = 1e-3


def volume_of(points: Floats, triangles: Indices) -> float:
    """Returns the volume that a mesh encloses, or that of its hull if it is open. It is 0 if no solid can be made."""
    if not np.isfinite(points).all():
        return 0.0
    try:
        hull = free_shape(points, triangles).shape
    except NoBreadthError:
        return 0.0
    whole = float(np.linalg.det(hull.points[hull.triangles]).sum()) / 6.0
    enclosed = volume_moments(points, shells).amount if (shells := closed_shells(triangles)) else 0.0
    return min(enclosed, whole) if enclosed > _LEAST_FILLED * whole else whole


def mass_scale(view_layer: Any, left_out: Collection[Object]) -> float:
    """Returns how many times as heavy as glass the scene's balls are that still have the default Mass, or else 1."""
    bodies = (obj for obj in Selection(view_layer, [], None).bodies_in_view_layer if obj not in left_out)
    radii = [(obj, _radius_of(obj)) for obj in bodies if _is_unweighed_ball(obj)]
    return float(
        median([settings_of(obj).mass / _glass_ball(radius) for obj, radius in radii if radius > 0.0] or [1.0])
    )


def weigh_ball(obj: Object, radius: float, view_layer: Any) -> None:
    """Gives a new ball the mass of a marble of its size, if the scene's solids have real masses and it has none."""
    others = [settings_of(other) for other in Selection(view_layer, [], None).bodies_in_view_layer if other != obj]
    has_solids = any(other.must_be_solid() and other.is_property_set("mass") for other in others)
    if has_solids and _is_unweighed_ball(obj) and mass_scale(view_layer, [obj]) == 1.0:
        settings_of(obj).mass = float(f"{_glass_ball(radius):.2g}")


def _is_unweighed_ball(obj: Object) -> bool:
    settings = settings_of(obj)
    is_ball = settings.mode in ("ROLL", "REFLECT") and not settings.must_be_solid()
    return bool(is_ball and settings.collide_bodies and not settings.is_property_set("mass"))


def _radius_of(obj: Object) -> float:
    settings = settings_of(obj)
    return float((settings.use_auto_radius and 0.5 * max(obj.dimensions[:])) or settings.radius)


def _glass_ball(radius: float) -> float:
    return _GLASS * 4.0 / 3.0 * math.pi * radius**3
