"""The sub-panels that fill a container with balls, and colour bodies by where they end."""

from typing import Any

from ...operators.emit import active_source
from ...operators.job import Job
from ...scene.base.language import caption
from ...scene.colouring.bodies import token_of
from ...scene.properties.settings import BodySettings, settings_of
from .common import BodyPanel, LaunchedPanel, button, fields, paragraph, shows_progress
from .emit import draw_emission, is_source
from .roles import Role, role_of


class CAROM_PT_fill(LaunchedPanel):
    bl_label = "Fill"
    bl_parent_id = "CAROM_PT_many"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        is_new_ball = role_of(context) is Role.PLAIN and len(context.selected_objects) > 1
        return is_new_ball or (super().poll(context) and is_source(context))

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        row = layout.row()
        row.scale_y = 1.4
        if not shows_progress(row):
            row.operator("carom.fill", icon="OUTLINER_OB_POINTCLOUD")
        if settings.emission.has_emitted and not Job.running:
            draw_emission(layout, context.active_object)
        layout.row().prop(settings, "fill_by", expand=True)
        fields(layout, settings, "fill_level" if settings.fill_by == "LEVEL" else "emit_count")
        fields(layout, settings, "emit_size", "emit_size_variation", "emit_seed", "emit_instances")


class CAROM_PT_colour(BodyPanel):
    bl_label = "Colour by Ending"
    bl_parent_id = "CAROM_PT_many"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        if role_of(context) not in (Role.BODY, Role.INSTANCES):
            return False
        obj = context.active_object
        has_ending = settings_of(obj).last_bake.exists() or settings_of(active_source(context)).emission.has_emitted
        return bool(has_ending or token_of(obj))

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        owner = settings_of(active_source(context))
        is_coloured = bool(owner.colouring.is_for_emission or token_of(context.active_object))
        layout.template_ID(owner, "picture_image", open="image.open")
        fields(layout, owner, "picture_projection", "picture_fit")
        row = layout.row(align=True)
        row.scale_y = 1.4
        if not shows_progress(row):
            row.operator("carom.colour_by_ending", icon="IMAGE_DATA")
            if is_coloured:
                button(row, "carom.remove_colours", "", "X")
        shading = context.space_data.shading
        if is_coloured and shading.type == "SOLID" and (shading.color_type != "OBJECT" or owner.emit_instances):
            paragraph(context, layout, caption("It shows in Material Preview"), "INFO")
