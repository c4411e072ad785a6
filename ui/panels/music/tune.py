"""The sub-panel that plays a tune. Each way of playing it has a sub-panel in this one."""

from typing import Any

from ....scene.properties.settings import BodySettings, settings_of
from ..common import BodyPanel, LaunchedPanel, fields


class CAROM_PT_music(BodyPanel):
    bl_label = "Music"
    modes = ("REFLECT", "ROLL")
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        # A shot at a target plays no tune, and needs the line for its own settings.
        return super().poll(context) and settings_of(context.active_object).aim_target is None

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        fields(layout, settings, "tune_source")
        if settings.tune_source == "MIDI":
            fields(layout, settings, "tune_filepath")
        fields(layout, settings, "tune_sound")
        if settings.tune_sound == "RECORDING":
            fields(layout, settings, "tune_recording")


class CAROM_PT_choose_notes(LaunchedPanel):
    bl_label = "Choose Notes"
    bl_parent_id = "CAROM_PT_music"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and settings_of(context.active_object).tune_source == "MIDI"

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        fields(
            layout, settings, "tune_track", "tune_channel", "tune_start", "tune_end", "tune_delay", "tune_chord_span"
        )
