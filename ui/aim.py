"""The sub-panel of the aim solver."""

from typing import Any

from ..scene.properties.settings import BodySettings
from .common import shows_progress
from .settings import LaunchedPanel


class CAROM_PT_aim(LaunchedPanel):
    bl_label = "Trick Shot"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        column = layout.column()
        column.prop(settings, "aim_target")
        column.prop(settings, "aim_strike")
        column.prop(settings, "aim_bounces")
        if settings.falls():
            column.prop(settings, "aim_landings")
        column.prop(settings, "aim_frame")
        row = column.row()
        row.active = settings.aim_frame != 0
        row.prop(settings, "aim_keep_speed")
        row = layout.row(align=True)
        if shows_progress(row):
            return
        row.enabled = settings.aim_target is not None
        row.operator("carom.solve_aim", text="Solve", icon="CON_TRACKTO")
        row.operator("carom.next_solution")
