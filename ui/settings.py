"""The sub-panels that only show settings."""

from typing import Any

from ..scene.properties.settings import BodySettings, settings_of
from .common import SubPanel, paragraph


class LaunchedPanel(SubPanel):
    """The base of the sub-panels for the modes in which a body has a motion of its own, which is all but Follow."""

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.active_object and settings_of(context.active_object).mode != "FOLLOW")


class CAROM_PT_follow(SubPanel):
    bl_label = "Follow"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.active_object and settings_of(context.active_object).mode == "FOLLOW")

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        column = layout.column()
        column.prop(settings, "catch_up")
        column.prop(settings, "smoothing")
        if settings.last_bake.exists():
            paragraph(context, layout, "Keys that you add count from the next bake. To see its own, Clear", "INFO")


class CAROM_PT_launch(LaunchedPanel):
    bl_label = "Launch"

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        layout.prop(settings, "speed")
        layout.prop(context.scene.carom, "time_scale")
        layout.prop(settings, "direction")
        layout.row().prop(settings, "direction_space", expand=True)
        layout.prop(settings, "inherit_velocity")
        if settings.mode == "ROLL":
            layout.prop(settings, "spin")
        if settings.last_bake.kept_shots_json:
            layout.operator("carom.previous_shot", icon="PREV_KEYFRAME")


class CAROM_PT_response(LaunchedPanel):
    bl_label = "Motion"

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        column = layout.column()
        if settings.mode == "REFLECT":
            column.prop(settings, "bounciness")
        if settings.mode == "SLIDE":
            column.prop(settings, "keep_speed")
        else:
            column.row().prop(settings, "normals", expand=True)
        column.prop(settings, "max_bounces")
        row = column.row(align=True, heading="Lock Axes")
        for index, axis in enumerate("XYZ"):
            row.prop(settings, "lock_axes", index=index, text=axis, toggle=True)
        if settings.mode != "ROLL":
            column.prop(settings, "use_gravity")
        if settings.use_gravity and settings.mode == "SLIDE":
            column.prop(settings, "max_slope")
            column.prop(settings, "step_height")
        if settings.falls() and not context.scene.use_gravity:
            paragraph(context, layout, "The scene's gravity is switched off", "ERROR")


class CAROM_PT_bodies(SubPanel):
    bl_label = "Other Bodies"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        layout.prop(settings, "collide_bodies", text="Collide")
        column = layout.column()
        column.active = settings.collide_bodies
        if settings.mode != "FOLLOW":
            column.prop(settings, "mass")
        column.label(text="Layers")
        layers = column.row()
        layers.use_property_split = False
        layers.prop(settings, "collision_layers", text="")
        layout.prop(settings, "use_rigid_body")
        if settings.use_rigid_body and context.active_object.type != "MESH":
            paragraph(context, layout, "Only a mesh can be a rigid body", "ERROR")


class CAROM_PT_sphere(SubPanel):
    bl_label = "Sphere"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        column = layout.column()
        column.prop(settings, "use_auto_radius", text="Automatic")
        row = column.row()
        obj = context.active_object
        has_geometry = obj.instance_type != "NONE" or (obj.type != "ARMATURE" and any(obj.dimensions))
        row.active = not (settings.use_auto_radius and has_geometry)
        row.prop(settings, "radius")
        if settings.use_auto_radius and settings.last_bake.radius not in (0.0, settings.radius):
            row = column.row()
            row.enabled = False
            row.prop(settings.last_bake, "radius")
        column.prop(settings, "margin")


class CAROM_PT_keys(SubPanel):
    bl_label = "Keys"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        layout.prop(settings, "key_mode")
        if settings.mode == "ROLL":
            row = layout.row()
            row.active = not settings.face_path
            row.prop(settings, "key_spin")
        layout.prop(settings, "use_scene_range")
        column = layout.column(align=True)
        column.active = not settings.use_scene_range
        column.prop(settings, "frame_start")
        column.prop(settings, "frame_end", text="End")
        if settings.mode != "FOLLOW":
            layout.prop(settings, "subframe")
        layout.prop(settings, "use_hide")


class CAROM_PT_facing(LaunchedPanel):
    bl_label = "Face Along Path"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_header(self, context: Any) -> None:
        layout: Any = self.layout
        layout.prop(settings_of(context.active_object), "face_path", text="")

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        column = layout.column()
        column.active = settings.face_path
        column.prop(settings, "forward_axis")
        column.prop(settings, "up_axis")


class CAROM_PT_copy(SubPanel):
    bl_label = "Copy"
    bl_options = {"HIDE_HEADER"}

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        layout.operator("carom.copy_settings", icon="COPYDOWN")
