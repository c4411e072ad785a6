"""The panels with `Object.carom_collider`: in the sidebar, and on the Physics tab of the Properties editor."""

from typing import Any

from bl_ui.utils import PresetPanel
from bpy.types import Panel

from ..operators.presets import SURFACE_FOLDER
from ..scene.properties.collider_settings import collider_settings_of
from ..scene.properties.settings import settings_of
from .common import SubPanel

_TYPES_WITH_FACES = {"MESH", "CURVE", "SURFACE", "FONT", "META"}


def _may_collide(obj: Any) -> bool:
    """Whether an object could be a collider: it is no body, and may have faces or instances."""
    return bool(obj and not settings_of(obj).enabled and (obj.type in _TYPES_WITH_FACES or obj.instance_type != "NONE"))


def _draw_surface(layout: Any, obj: Any) -> None:
    settings = collider_settings_of(obj)
    layout.use_property_split, layout.use_property_decorate = True, False
    layout.row().prop(settings, "response", expand=True)
    column = layout.column()
    column.active = settings.response == "SOLID"
    column.prop(settings, "bounce")
    column.prop(settings, "friction")
    column.prop(settings, "kick")
    row = layout.row(heading="Flash")
    row.prop(settings, "use_flash", text="")
    swatch = row.row()
    swatch.active = settings.use_flash
    swatch.prop(settings, "flash_color", text="")
    if settings.use_flash:
        column = layout.column()
        column.prop(settings, "flash_strength")
        column.prop(settings, "flash_length")
    layout.operator("carom.copy_surface", icon="COPYDOWN")


class CAROM_PT_surface_presets(PresetPanel, Panel):
    bl_label = "Surface Presets"
    preset_subdir = SURFACE_FOLDER
    preset_operator = "script.execute_preset"
    preset_add_operator = "carom.add_surface_preset"


class _WithPresets:
    """A mix-in that puts the surface presets in a panel's header."""

    def draw_header_preset(self: Any, context: Any) -> None:
        CAROM_PT_surface_presets.draw_panel_header(self.layout)


class CAROM_PT_surface(_WithPresets, SubPanel):
    bl_label = "As a Collider"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return _may_collide(context.active_object)

    def draw(self, context: Any) -> None:
        _draw_surface(self.layout, context.active_object)


class CAROM_PT_surface_physics(_WithPresets, Panel):
    bl_label = "Carom Collider"
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"
    bl_context = "physics"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return _may_collide(context.object)

    def draw(self, context: Any) -> None:
        _draw_surface(self.layout, context.object)
