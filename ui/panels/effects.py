"""The sub-panel with what a bake builds on its impacts and its path."""

from typing import Any

from ...scene.animation.own_modifiers import can_show_effects
from ...scene.base.language import caption
from ...scene.properties.settings import BodySettings
from .common import BodyPanel, draw_sound, fields, shows_progress
from .roles import shows_a_solid


class CAROM_PT_effects(BodyPanel):
    bl_label = "Effects"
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
        _option(layout, settings, "use_flash", "flash_strength", active=has_faces)
        _option(layout, settings, "use_pulse")
        if settings.use_pulse or settings.use_flash:
            fields(layout, settings, "pulse_length")
        if not shows_a_solid(context):
            _option(layout, settings, "use_squash", "squash", "stretch", "squash_length", active=has_faces)
        elif settings.use_squash:
            fields(layout, settings, "use_squash", active=False)
        _option(layout, settings, "use_tracer", "tracer_length", "tracer_width", "tracer_color", "tracer_strength")
        if settings.walks():
            fields(layout, settings, "use_distance")
        fields(layout, settings, "use_path", "use_points", "use_markers", "use_sound")
        if settings.use_sound:
            draw_sound(layout, settings, caption("Without a file, it is a chime"))
            fields(layout, settings, "sound_once")
        fields(layout, settings, "min_impact_speed")


def _option(layout: Any, settings: BodySettings, switch: str, *details: str, active: bool = True) -> None:
    """Draws a tick, and while it is on the settings that go with it."""
    fields(layout, settings, switch, *(details if getattr(settings, switch) else ()), active=active)
