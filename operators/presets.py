"""Balls and surfaces, saved and loaded through Blender's own preset system."""

from pathlib import Path
from typing import Any

import bpy
from bl_operators.presets import AddPresetBase

from ..scene.base.language import say
from .common import CaromOperator

PRESET_FOLDER = "carom/ball"
SURFACE_FOLDER = "carom/surface"
_ADD_ON = str(Path(__file__).parents[1])
_SAVED = ("mode", "restitution", "friction", "rolling_resistance", "drag", "spin_bounce", "inertia")


class _AddingPreset(AddPresetBase):
    """The base of the operators that save and remove presets. It protects those that come with Carom."""

    @classmethod
    def poll(cls, context: Any) -> bool:
        return context.object is not None

    def remove(self, context: Any, filepath: str) -> None:
        # Blender protects an extension's own files, but not those of a package that pip has installed.
        if Path(filepath).is_relative_to(_ADD_ON):
            raise PermissionError(say("It comes with Carom"))
        Path(filepath).unlink()


class CAROM_OT_add_preset(_AddingPreset, CaromOperator):  # type: ignore[misc]
    """Save the active body's kind of ball as a preset, or remove a saved one"""

    bl_idname = "carom.add_preset"
    bl_label = "Add Ball Preset"
    preset_menu = "CAROM_PT_presets"
    preset_subdir = PRESET_FOLDER
    # Whole paths, since `preset_defines` fails where an older Blender is built on Python 3.13.
    preset_values = [f"bpy.context.object.carom.{name}" for name in _SAVED]


class CAROM_OT_add_surface_preset(_AddingPreset, CaromOperator):  # type: ignore[misc]
    """Save the active object's Bounciness, Friction and Kick as a preset, or remove a saved one"""

    bl_idname = "carom.add_surface_preset"
    bl_label = "Add Surface Preset"
    preset_menu = "CAROM_PT_surface_presets"
    preset_subdir = SURFACE_FOLDER
    preset_values = [f"bpy.context.object.carom_collider.{name}" for name in ("bounce", "friction", "kick")]


def offer_presets() -> None:
    """Adds the presets that come with Carom to those that Blender finds."""
    bpy.utils.register_preset_path(_ADD_ON)


def withdraw_presets() -> None:
    bpy.utils.unregister_preset_path(_ADD_ON)
