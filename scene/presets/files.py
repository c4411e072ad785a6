"""Preset files: the settings that they hold, and how their values depend on the scene's unit scale.

Blender runs a preset as a script. Here it is only read.
"""

import ast
import math
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import bpy

from ..base.unit_scale import metres_per_unit
from ..properties.ball_settings import BallSettings

# How near a setting must be to a preset's value, as a share. Blender stores it in float32.
_SAME = 1e-6
# How many files are kept in memory.
_MOST_KEPT = 256
# The power of length in the unit of each setting that has one.
_LENGTH_POWERS = {
    **dict.fromkeys(("drag", "lift", "spin_drag", "spin_fade", "restitution_falloff"), -1),
    **dict.fromkeys(("slip_speed", "kick"), 1),
}


class PresetKind(NamedTuple):
    """Balls or surfaces."""

    folder: str
    group: str  # the object's property that has the settings
    #: The settings that every saved preset has, and those that one from an earlier version lacks.
    basic: tuple[str, ...]
    added: tuple[str, ...]


BALLS = PresetKind(
    "carom/ball",
    "carom",
    ("mode", "restitution", "friction", "rolling_resistance", "drag", "spin_bounce", "inertia"),
    tuple(BallSettings.__annotations__),
)
SURFACES = PresetKind("carom/surface", "carom_collider", ("bounce", "friction", "kick"), ("rolling_resistance",))


class Preset(NamedTuple):
    """What one file says. A setting that it works out, and does not plainly give, has the value None."""

    name: str
    values: dict[str, Any]
    #: Its own variables, such as `in_metres`, `diameter` and `mass`.
    notes: dict[str, Any]

    def factor(self, name: str, scene: Any) -> float:
        """Returns what takes its value of a setting into the scene's units."""
        return float(metres_per_unit(scene) ** -_LENGTH_POWERS.get(name, 0)) if self.notes.get("in_metres") else 1.0

    def lacking(self, kind: PresetKind, settings: Any) -> dict[str, Any]:
        """Returns the defaults of the settings that came after it was saved.

        A file that someone wrote to change only a few settings lacks none.
        """
        names = [name for name in kind.added if name not in self.values] if self.values.keys() >= {*kind.basic} else []
        return {name: settings.bl_rna.properties[name].default for name in names}


def finish_applying(kind: PresetKind, path: Path, obj: Any, scene: Any) -> None:
    """Follows up a preset that Blender has just run: converts its values, and leaves none of the last one's."""
    preset, settings = read_preset(path), getattr(obj, kind.group)
    for name in preset.values.keys() & {*kind.basic, *kind.added}:
        if (factor := preset.factor(name, scene)) != 1.0:
            setattr(settings, name, getattr(settings, name) * factor)
    for name, value in preset.lacking(kind, settings).items():
        setattr(settings, name, value)


def preset_text(kind: PresetKind, obj: Any, scene: Any) -> str:
    """Returns the script that gives any object these settings, in a scene of any scale."""
    lines = ["import bpy", "", "in_metres = True", "", f"settings = bpy.context.object.{kind.group}", ""]
    for name in (*kind.basic, *kind.added):
        value, power = getattr(getattr(obj, kind.group), name), _LENGTH_POWERS.get(name)
        lines.append(f"settings.{name} = {value * metres_per_unit(scene) ** power if power else value!r}")
    return "\n".join([*lines, ""])


def preset_in_use(kind: PresetKind, obj: Any, scene: Any) -> Preset | None:
    """Returns the first preset that would change none of the object's settings."""
    settings, places = getattr(obj, kind.group), bpy.utils.preset_paths(kind.folder)
    for preset in map(read_preset, sorted((path for place in places for path in Path(place).glob("*.py")), key=str)):
        wanted = preset.values | preset.lacking(kind, settings)
        if wanted and all(
            _is_same(getattr(settings, name, ""), value, preset.factor(name, scene) if name in preset.values else 1.0)
            for name, value in wanted.items()
        ):
            return preset
    return None


def _is_same(setting: Any, value: Any, factor: float) -> bool:
    if isinstance(setting, float) and isinstance(value, int | float):
        return math.isclose(setting, value * factor, rel_tol=_SAME)
    return bool(setting == value)


def read_preset(path: Path) -> Preset:
    """Reads a file without running it. One that cannot be read has no values."""
    try:
        return _parsed(path, path.stat().st_mtime_ns)
    except (OSError, SyntaxError, ValueError):
        return Preset(path.stem, {}, {})


@lru_cache(maxsize=_MOST_KEPT)
def _parsed(path: Path, _changed_at: int) -> Preset:
    statements = (node for node in ast.parse(path.read_bytes()).body if isinstance(node, ast.Assign))
    assigned = [(target, _plain_value(node.value)) for node in statements for target in node.targets]
    return Preset(
        bpy.path.display_name(path.name, title_case=False),
        {target.attr: value for target, value in assigned if isinstance(target, ast.Attribute)},
        {target.id: value for target, value in assigned if isinstance(target, ast.Name)},
    )


def _plain_value(node: ast.expr) -> Any:
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError):
        return None
