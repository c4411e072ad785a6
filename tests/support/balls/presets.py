"""Presets, chosen as from the panel's menus."""

import bpy

from .. import internal
from ..build import choose

files = internal("scene.presets.files")
_MENUS = {files.BALLS: "CAROM_PT_presets", files.SURFACES: "CAROM_PT_surface_presets"}


def with_preset(obj, name, kind=files.BALLS):
    choose(obj)
    path = bpy.utils.preset_find(name.replace(" ", "_"), kind.folder)
    assert bpy.ops.script.execute_preset(filepath=path, menu_idname=_MENUS[kind]) == {"FINISHED"}
    return obj


def with_surface(obj, name):
    return with_preset(obj, name, files.SURFACES)


def named(obj, kind=files.BALLS):
    """What the panel calls its settings."""
    preset = files.preset_in_use(kind, obj, bpy.context.scene)
    return preset.name if preset else "Custom"
