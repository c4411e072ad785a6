"""The sub-panel with what a bake makes of its impacts."""

from typing import Any

from ..operators.clear import baked_bodies
from ..scene.animation.own_modifiers import can_show_effects
from ..scene.properties.settings import BodySettings
from .common import SubPanel, paragraph, shows_progress


class CAROM_PT_impacts(SubPanel):
    bl_label = "Impacts"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        has_faces = can_show_effects(context.active_object)
        row = layout.row(align=True)
        row.use_property_split, row.enabled = False, has_faces
        if not shows_progress(row):
            row.operator("carom.flash", icon="LIGHT_SUN")
            swatch = row.row(align=True)
            swatch.ui_units_x = 2.5
            swatch.prop(settings, "flash_color", text="")
        column = layout.column()
        column.prop(settings, "min_impact_speed")
        body = column.column(heading="Body")
        _option(body, settings, "use_pulse")
        _option(body, settings, "use_flash", flash_strength="Strength")
        if settings.use_pulse or settings.use_flash:
            body.prop(settings, "pulse_length")
        _option(body, settings, "use_squash", "Squash", squash="Squash", stretch="Stretch", squash_length="Contact")
        if (settings.use_flash or settings.use_squash) and not has_faces:
            paragraph(context, body, "Only a mesh, a curve or text can flash or squash", "ERROR")
        objects = column.column(heading="Objects")
        _option(objects, settings, "use_points")
        _option(objects, settings, "use_path")
        tracer = {f"tracer_{name.lower()}": name for name in ("Length", "Width", "Color", "Strength")}
        _option(objects, settings, "use_tracer", **tracer)
        timeline = column.column(heading="Timeline")
        _option(timeline, settings, "use_markers")
        timeline.prop(settings, "use_sound")
        if settings.use_sound:
            timeline.template_ID(settings, "sound", open="sound.open")
            timeline.prop(settings, "sound_volume")
        row = layout.row()
        row.enabled = bool(baked_bodies(context))
        row.operator("carom.export_events", icon="EXPORT")


def _option(column: Any, settings: BodySettings, switch: str, text: str | None = None, **details: str) -> None:
    """Draws a switch, and while it is on the settings in `details`, each with its label."""
    column.prop(settings, switch, text=text)
    for name, label in details.items() if getattr(settings, switch) else ():
        column.prop(settings, name, text=label)
