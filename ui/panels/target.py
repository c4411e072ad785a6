"""The sub-panel of the aim solver."""

from typing import Any

from ...scene.properties.settings import BodySettings, settings_of
from .common import LaunchedPanel, fields


class CAROM_PT_target(LaunchedPanel):
    bl_label = "Hit a Target"

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        fields(layout, settings, "aim_target")
        if settings.aim_target is not None:
            row = layout.row(align=True)
            row.use_property_split = False
            row.prop(settings, "aim_bounces")
            row.prop(settings, "aim_frame")
        row = layout.row(align=True)
        row.enabled = settings.aim_target is not None
        row.operator("carom.solve_aim", icon="CON_TRACKTO")
        row.operator("carom.next_solution")


class CAROM_PT_target_more(LaunchedPanel):
    bl_label = "More"
    bl_parent_id = "CAROM_PT_target"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and settings_of(context.active_object).aim_target is not None

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        fields(layout, settings, "aim_strike")
        fields(layout, settings, "aim_landings", active=settings.falls())
        fields(layout, settings, "aim_keep_speed", active=settings.aim_frame != 0)
