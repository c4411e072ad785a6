"""The sub-panel with a Roll body's settings, and its presets."""

from typing import Any

from bl_ui.utils import PresetPanel
from bpy.types import Panel

from ..operators.presets import PRESET_FOLDER
from ..scene.properties.settings import BodySettings, settings_of
from .common import SubPanel


class CAROM_PT_presets(PresetPanel, Panel):
    bl_label = "Ball Presets"
    preset_subdir = PRESET_FOLDER
    preset_operator = "script.execute_preset"
    preset_add_operator = "carom.add_preset"


class CAROM_PT_ball(SubPanel):
    bl_label = "Ball"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.active_object and settings_of(context.active_object).mode == "ROLL")

    def draw_header_preset(self, context: Any) -> None:
        CAROM_PT_presets.draw_panel_header(self.layout)

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        column = layout.column()
        column.prop(settings, "restitution")
        column.prop(settings, "friction")
        column.prop(settings, "rolling_resistance", text="Resistance")
        column.prop(settings, "drag")
        column.prop(settings, "spin_bounce")
        column.row().prop(settings, "inertia", expand=True)
        column.prop(settings, "smooth_angle")
