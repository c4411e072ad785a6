"""The scene's Unit Scale. The settings' classes use it, so `bpy` must be no global here."""

from typing import Any


def metres_per_unit(scene: Any) -> float:
    """Returns the scene's Unit Scale. Without a unit system, Blender ignores that."""
    return 1.0 if scene.unit_settings.system == "NONE" else float(scene.unit_settings.scale_length)
