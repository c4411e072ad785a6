"""The menus of ball and surface presets, each under the name of the preset that is in use."""

import ast
import math
from functools import lru_cache
from pathlib import Path
from typing import Any

import bpy
from bl_ui.utils import PresetPanel

from ...operators.presets import PRESET_FOLDER, SURFACE_FOLDER
from ...scene.base.language import caption, phrase
from .common import CaromPanel, label

# How near a setting must be to a preset's value, as a share. Blender stores it in float32.
_SAME = 1e-6
# How many presets' values are kept in memory.
_MOST_KEPT = 256
# The share of a panel's width that Blender gives to labels.
_LABEL_SHARE = 0.4


class CAROM_PT_presets(PresetPanel, CaromPanel):
    bl_label = "Ball Presets"
    preset_subdir = PRESET_FOLDER
    preset_operator = "script.execute_preset"
    preset_add_operator = "carom.add_preset"


class CAROM_PT_surface_presets(PresetPanel, CaromPanel):
    bl_label = "Surface Presets"
    preset_subdir = SURFACE_FOLDER
    preset_operator = "script.execute_preset"
    preset_add_operator = "carom.add_surface_preset"


def draw_preset(layout: Any, menu: Any, settings: Any) -> None:
    split = layout.split(factor=_LABEL_SHARE)
    left = split.row()
    left.alignment = "RIGHT"
    label(left, caption("Preset"))
    split.popover(menu.__name__, text=caption(preset_name(menu.preset_subdir, settings)), translate=False)


def preset_name(folder: str, settings: Any) -> str:
    """Returns the name of the first preset whose values these settings have, or else Custom."""
    paths = sorted((path for place in bpy.utils.preset_paths(folder) for path in Path(place).glob("*.py")), key=str)
    for path in paths:
        values = _values_in(path)
        if values and all(_is_same(getattr(settings, name, None), value) for name, value in values.items()):
            return str(bpy.path.display_name(path.name, title_case=False))
    return phrase("Custom")


def _is_same(value: Any, other: Any) -> bool:
    if isinstance(value, float) and isinstance(other, int | float):
        return math.isclose(value, other, rel_tol=_SAME)
    return bool(value == other)


def _values_in(path: Path) -> dict[str, Any]:
    """Returns the values that a preset's script sets, without running it. It is empty if they are not plain."""
    try:
        return _parsed(path, path.stat().st_mtime_ns)
    except (OSError, SyntaxError, ValueError):
        return {}


@lru_cache(maxsize=_MOST_KEPT)
def _parsed(path: Path, _changed_at: int) -> dict[str, Any]:
    statements = (node for node in ast.parse(path.read_bytes()).body if isinstance(node, ast.Assign))
    return {
        node.targets[0].attr: ast.literal_eval(node.value)
        for node in statements
        if isinstance(node.targets[0], ast.Attribute)
    }
