"""Lengths and speeds as text, in the scene's units."""

from typing import Any

import bpy

from .language import say

# The significant digits of a length or a speed in a message.
_DIGITS = 3


def length_text(length: float, obj: Any = None) -> str:
    """Returns a length with its unit, as the object's scene shows it. Without an object, the current scene does."""
    return _with_unit(length, "LENGTH", obj) or say("{length:,.6g} units", length=float(f"{length:.{_DIGITS}g}"))


def speed_text(speed: float, obj: Any = None) -> str:
    """Returns a speed with its unit, like `length_text`."""
    return _with_unit(speed, "VELOCITY", obj) or say("{speed:,.6g} units/s", speed=float(f"{speed:.{_DIGITS}g}"))


def _with_unit(value: float, kind: str, obj: Any) -> str:
    """Returns a value in the scene's units, or "" if it has no unit system."""
    scene: Any = bpy.context.scene
    if obj is not None and obj.name not in scene.objects:
        scene = next(iter(obj.users_scene), scene)
    units, convert = scene.unit_settings, bpy.utils.units.to_string
    return (
        ""
        if units.system == "NONE"
        else str(convert(units.system, kind, value * units.scale_length, precision=_DIGITS))
    )
