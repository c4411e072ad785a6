"""The sub-panels with a body's rare settings, a level down under Advanced."""

from typing import Any

from ...scene.base.language import caption
from ...scene.properties.settings import BodySettings
from .common import BodyPanel, LaunchedPanel, fields, label
from .roles import shows_a_solid


class CAROM_PT_advanced(BodyPanel):
    bl_label = "Advanced"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        layout.operator("carom.copy_settings", icon="COPYDOWN")


class _Advanced(BodyPanel):
    bl_parent_id = "CAROM_PT_advanced"
    bl_options = {"DEFAULT_CLOSED"}


def draw_radius(context: Any, layout: Any, settings: BodySettings) -> None:
    """Draws Radius, and a capsule's Height. They are greyed while the object's own geometry gives them."""
    obj = context.active_object
    has_geometry = obj.instance_type != "NONE" or (obj.type != "ARMATURE" and any(obj.dimensions))
    names = ("radius", "height") if settings.is_capsule() else ("radius",)
    fields(layout, settings, *names, active=not (settings.use_auto_radius and has_geometry))


def draw_facing(layout: Any, settings: BodySettings) -> None:
    """Draws Face Along Path, and while it is on the settings that go with it."""
    fields(layout, settings, "face_path")
    if settings.face_path:
        fields(layout, settings, "forward_axis")
        fields(layout, settings, *["up_axis"] * (not settings.is_upright()), *["turn_time"] * settings.turns_smoothly())


class CAROM_PT_shape(_Advanced):
    bl_label = "Shape"

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        is_solid = shows_a_solid(context)
        if settings.mode != "REFLECT":
            fields(layout, settings, "shape")
            _say_what_it_is(layout, settings, is_solid)
        if is_solid:
            return
        fields(layout, settings, "use_auto_radius")
        draw_radius(context, layout, settings)
        if settings.use_auto_radius and settings.last_bake.radius not in (0.0, settings.radius):
            used = layout.column()
            used.enabled = False
            fields(used, settings.last_bake, "radius")
        fields(layout, settings, "margin")


def _say_what_it_is(layout: Any, settings: BodySettings, is_solid: bool) -> None:
    """Draws what Automatic has chosen in Roll, or that the mode has no use for the chosen shape."""
    row = layout.row()
    row.active = False
    if settings.shape == "AUTO" and settings.mode == "ROLL":
        label(row, caption("It uses its mesh") if is_solid else caption("It uses a sphere"), "INFO")
    elif settings.shape in ("CAPSULE", "MESH") and not (is_solid or settings.is_capsule()):
        label(row, caption("In this mode it is a sphere"), "INFO")


class CAROM_PT_range(_Advanced):
    bl_label = "Range"

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        fields(layout, settings, "use_scene_range")
        fields(layout, settings, "frame_start", "frame_end", active=not settings.use_scene_range)
        if settings.mode != "FOLLOW":
            fields(layout, settings, "subframe")
        fields(layout, settings, "use_hide")


class CAROM_PT_keys(_Advanced):
    bl_label = "Keys"

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        fields(layout, settings, "key_mode")
        if shows_a_solid(context):
            # A bake refuses a solid that has this on, so it must be in reach.
            fields(layout, settings, *["face_path"] * settings.face_path)
            return
        if settings.mode == "ROLL":
            fields(layout, settings, "key_spin", active=not settings.face_path)
        if settings.mode in LaunchedPanel.modes:
            draw_facing(layout, settings)


class CAROM_PT_bodies(_Advanced):
    bl_label = "Other Bodies"

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        fields(layout, settings, "collide_bodies")
        column = layout.column()
        column.active = settings.collide_bodies
        if settings.mode != "FOLLOW":
            fields(column, settings, "mass")
        label(column, caption("Layers"))
        layers = column.row()
        layers.use_property_split = False
        layers.prop(settings, "collision_layers", text="")
        fields(layout, settings, "use_rigid_body", active=context.active_object.type == "MESH")
