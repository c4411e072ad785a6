"""The panels with `Object.carom_collider`: in the sidebar, and on the Physics tab of the Properties editor."""

from typing import Any

from ...scene.animation.own_modifiers import can_show_effects
from ...scene.base.language import CONTEXT, caption
from ...scene.probe.selection import has_geometry
from ...scene.properties.collider_settings import collider_settings_of, sound_values
from ...scene.properties.settings import settings_of
from .common import CaromPanel, SidebarPanel, draw_sound, fields, with_labels
from .presets import CAROM_PT_surface_presets, draw_preset
from .roles import Role, role_of


def draw_surface(context: Any, layout: Any, obj: Any) -> None:
    settings, column = collider_settings_of(obj), with_labels(layout)
    column.row().prop(settings, "response", expand=True)
    solid = column.column()
    solid.active = settings.response == "SOLID"
    draw_preset(context, solid, CAROM_PT_surface_presets, obj)
    fields(solid, settings, "bounce", "friction", "rolling_resistance", "kick")
    fields(column, settings, "use_flash", *(("flash_color", "flash_strength", "flash_length") * settings.use_flash))
    recoil = ("use_recoil", *(("recoil_distance", "recoil_length") * settings.use_recoil))
    fields(column, settings, *recoil, active=can_show_effects(obj) and settings.response != "TRIGGER")
    _draw_voice(column, obj)
    column.operator("carom.copy_surface", icon="COPYDOWN")


def _draw_voice(layout: Any, obj: Any) -> None:
    """Draws the settings of its sound, in a section that is closed at first."""
    header, body = layout.panel("carom_surface_sound", default_closed=True)
    header.label(text="Sound", text_ctxt=CONTEXT, icon="SPEAKER" if sound_values(obj) else "NONE")
    if body:
        settings = collider_settings_of(obj)
        draw_sound(body, settings, caption("Without a file, it is the body's"))
        fields(body, settings, "pitch")
        chord = body.column()
        chord.alert = settings.intervals() is None
        fields(chord, settings, "chord")


class CAROM_PT_surface(SidebarPanel):
    # This is for an object that no body collides with yet. A collider has its surface at the top of the tab.
    bl_label = "Surface"
    bl_parent_id = "CAROM_PT_main"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return role_of(context) is Role.PLAIN and has_geometry(context.active_object)

    def draw(self, context: Any) -> None:
        draw_surface(context, self.layout, context.active_object)


class CAROM_PT_surface_physics(CaromPanel):
    bl_label = "Carom Surface"
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"
    bl_context = "physics"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.object and has_geometry(context.object) and not settings_of(context.object).enabled)

    def draw(self, context: Any) -> None:
        draw_surface(context, self.layout, context.object)
