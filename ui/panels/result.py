"""The sub-panel for what has been baked: its impacts, the next shot, and export."""

from typing import Any

from ...operators.clear import baked_bodies
from ...scene.base.language import caption
from ...scene.base.messages import counted
from ...scene.properties.settings import BodySettings
from .common import BodyPanel, label, paragraph
from .impact_list import draw_impacts
from .roles import Role, role_of


class CAROM_PT_result(BodyPanel):
    bl_label = "Result"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return role_of(context) in (Role.BODY, Role.INSTANCES)

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        record = settings.last_bake
        is_baked = record.exists() and record.is_readable()
        if is_baked:
            draw_impacts(context, layout)
        elif role_of(context) is Role.BODY:
            label(layout, caption("Bake to list its impacts"), "INFO")
        row = layout.row(align=True)
        row.operator("carom.export_motion")
        events = row.row(align=True)
        events.enabled = bool(baked_bodies(context))
        events.operator("carom.export_events")
        if is_baked and settings.mode != "FOLLOW" and not settings.locked:
            layout.operator("carom.keep_and_continue", icon="NEXT_KEYFRAME")
        if record.kept_shots_json:
            layout.operator("carom.previous_shot", icon="PREV_KEYFRAME")
        if is_baked and (count := record.put_aside_count()):
            paragraph(
                context,
                layout,
                caption("{keys} of yours put aside until Clear", keys=counted(count, "key")),
                "KEYFRAME",
            )
