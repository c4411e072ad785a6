"""The sub-panel of the aim solver."""

from typing import Any

from ...operators.common import selection_in
from ...scene.aim.pin_solver import directed_bodies
from ...scene.base.language import caption
from ...scene.properties.settings import BodySettings, settings_of
from .common import LaunchedPanel, button, fields


class CAROM_PT_target(LaunchedPanel):
    bl_label = "Target and Pins"

    @classmethod
    def poll(cls, context: Any) -> bool:
        if not super().poll(context):
            return False
        # A jointed body has no launch to aim. What is left from before stays in reach, so that it can be removed.
        settings = settings_of(context.active_object)
        return not settings.is_jointed() or settings.is_directed() or settings.aim_target is not None

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        fields(layout, settings, "aim_target")
        if settings.aim_target is not None:
            row = layout.row(align=True)
            row.use_property_split = False
            if not settings.is_directed():
                row.prop(settings, "aim_bounces")
            row.prop(settings, "aim_frame")
        row = layout.row(align=True)
        row.menu("CAROM_MT_add_pin", text=caption("Pin"), icon="PINNED", translate=False)
        row.separator()
        row = row.row(align=True)
        row.enabled = settings.aim_target is not None or bool(directed_bodies(selection_in(context)))
        row.operator("carom.solve_aim")
        button(row, "carom.next_solution", "", "FRAME_NEXT")


class CAROM_PT_target_more(LaunchedPanel):
    bl_label = "More"
    bl_parent_id = "CAROM_PT_target"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and settings_of(context.active_object).aim_target is not None

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        fields(layout, settings, "aim_strike")
        if settings.mode == "ROLL" and settings.lift and not settings.is_directed():
            fields(layout, settings, "solve_spin", active=not settings.aim_bounces)
        fields(layout, settings, "aim_landings", active=settings.falls() and not settings.is_directed())
        fields(layout, settings, "aim_keep_speed", active=settings.aim_frame != 0 and not settings.is_directed())
