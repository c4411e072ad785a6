"""The sub-panel that plays a tune. Each way of playing it has a sub-panel in this one."""

from typing import Any

from ....scene.base.language import caption
from ....scene.properties.settings import BodySettings
from ..common import LaunchedPanel, fields, label, with_labels


class CAROM_PT_music(LaunchedPanel):
    bl_label = "Music"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        fields(layout, settings, "tune_source")
        if settings.tune_source == "MIDI":
            fields(layout, settings, "tune_filepath")
        fields(layout, settings, "tune_sound")
        if settings.tune_sound == "RECORDING":
            fields(layout, settings, "tune_recording")
        if settings.tune_source == "MIDI":
            header, body = layout.panel("CAROM_choose_notes", default_closed=True)
            label(header, caption("Choose Notes"))
            if body:
                names = ("track", "channel", "start", "end", "delay", "chord_span")
                fields(with_labels(body), settings, *(f"tune_{name}" for name in names))
