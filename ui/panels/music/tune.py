"""The sub-panel that plays a tune. Each way of playing it has a sub-panel in this one."""

from typing import Any

from ....scene.properties.settings import BodySettings
from ..common import LaunchedPanel, fields


class CAROM_PT_music(LaunchedPanel):
    bl_label = "Music"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        fields(layout, settings, "tune_source", "tune_filepath")
