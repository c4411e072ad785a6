"""The sub-panel that throws one ball for each note."""

from typing import Any

from ....operators.job import Job
from ....scene.properties.settings import BodySettings
from ..common import LaunchedPanel, fields, shows_progress
from ..emit import draw_emission, is_source


class CAROM_PT_ball_per_note(LaunchedPanel):
    bl_label = "One Ball per Note"
    bl_parent_id = "CAROM_PT_music"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.active_object) and is_source(context)

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        layout.operator("carom.tune_instruments", icon="SOUND")
        row = layout.row()
        row.scale_y = 1.4
        if not shows_progress(row):
            row.operator("carom.ball_per_note", icon="PARTICLES")
        if settings.emission.has_emitted and not Job.running:
            draw_emission(layout, context.active_object)
        layout.row().prop(settings, "throw_by", expand=True)
        fields(layout, settings, "throw_arc" if settings.throw_by == "ARC" else "throw_time", "throw_linger")
        fields(layout, settings, "throw_launchers", "throw_instruments", "throw_missing")
