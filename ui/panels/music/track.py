"""The sub-panels that build a track."""

from typing import Any

from ....scene.properties.settings import BodySettings
from ....scene.track.members import collection_of
from ..common import BodyPanel, button, fields, shows_progress


class CAROM_PT_track(BodyPanel):
    bl_label = "Track"
    bl_parent_id = "CAROM_PT_music"
    modes = ("REFLECT", "ROLL")

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        row, has_track = layout.row(align=True), collection_of(context.active_object) is not None
        row.scale_y = 1.4
        if not shows_progress(row):
            row.operator("carom.build_track", icon="IPO_BOUNCE")
            if has_track:
                button(row, "carom.remove_track", "", "X")
        fields(layout, settings, "track_seed")
        if has_track or settings.track_from_note > 1:
            fields(layout, settings, "track_from_note")


class CAROM_PT_track_shape(BodyPanel):
    bl_label = "Shape"
    bl_parent_id = "CAROM_PT_track"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        fields(layout, settings, "track_space", "track_region", "track_curve")
        fields(layout, settings, "track_min_speed", "track_max_speed", "track_add_speed")


class CAROM_PT_track_plates(BodyPanel):
    bl_label = "Plates"
    bl_parent_id = "CAROM_PT_track"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        fields(layout, settings, "track_plate", "track_plate_size", "track_flash", "track_recoil")
