"""The menus of ball and surface presets, each under the name of the preset that is in use."""

from pathlib import Path
from typing import Any, ClassVar

from bl_ui.utils import PresetPanel

from ...scene.base.language import caption
from ...scene.presets.files import BALLS, SURFACES, Preset, PresetKind, finish_applying, preset_in_use
from ...scene.presets.real_size import earths_gravity, is_real, real_ball
from .common import CaromPanel, label

# The share of a panel's width that Blender gives to labels.
_LABEL_SHARE = 0.4


class _PresetMenu(PresetPanel):
    kind: ClassVar[PresetKind]
    preset_operator = "script.execute_preset"

    @classmethod
    def post_cb(cls, context: Any, filepath: str) -> None:
        """Blender calls this after it has run a preset."""
        if context.object:
            finish_applying(cls.kind, Path(filepath), context.object, context.scene)


class CAROM_PT_presets(_PresetMenu, CaromPanel):
    bl_label = "Ball Presets"
    kind = BALLS
    preset_subdir = BALLS.folder
    preset_add_operator = "carom.add_preset"


class CAROM_PT_surface_presets(_PresetMenu, CaromPanel):
    bl_label = "Surface Presets"
    kind = SURFACES
    preset_subdir = SURFACES.folder
    preset_add_operator = "carom.add_surface_preset"


def draw_preset(context: Any, layout: Any, menu: type[_PresetMenu], obj: Any) -> None:
    """Draws the menu, and under it whatever the preset's real ball would need."""
    preset, split = preset_in_use(menu.kind, obj, context.scene), layout.split(factor=_LABEL_SHARE)
    left = split.row()
    left.alignment = "RIGHT"
    label(left, caption("Preset"))
    split.popover(menu.__name__, text=caption(preset.name) if preset else caption("Custom"), translate=False)
    for operator in offers_for(context, obj, preset):
        layout.operator(operator)


def offers_for(context: Any, obj: Any, preset: Preset | None) -> list[str]:
    """Returns the operators that would bring the object nearer to the preset's real ball."""
    if (ball := real_ball(preset, context.scene)) is None:
        return []
    needs = {
        "carom.real_size": not is_real(obj, ball, context.view_layer),
        "carom.real_gravity": earths_gravity(context.scene),
    }
    return [operator for operator, is_needed in needs.items() if is_needed]
