"""The sub-panel for the subject that a camera keeps in sight."""

from typing import Any

from ...scene.properties.settings import BodySettings, settings_of
from .common import BodyPanel, fields


class CAROM_PT_sight(BodyPanel):
    bl_label = "Keep in Sight"
    bl_parent_id = "CAROM_PT_motion"
    bl_options = {"DEFAULT_CLOSED"}
    modes = ("FOLLOW",)

    def draw_header(self, context: Any) -> None:
        layout: Any = self.layout
        layout.prop(settings_of(context.active_object), "use_sight", text="")

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        fields(layout, settings, "sight_subject")
        if settings.sight_subject and settings.sight_subject.type == "ARMATURE":
            layout.prop_search(settings, "sight_bone", settings.sight_subject.data, "bones")
        fields(layout, settings, "sight_distance", "sight_ease", active=settings.use_sight)
