"""The sub-panels for how a body sets off, and how it moves in its mode."""

from typing import Any

from ...scene.base.language import caption
from ...scene.presets.real_size import earths_gravity
from ...scene.properties.settings import BodySettings
from .advanced import draw_facing, draw_radius
from .common import BodyPanel, LaunchedPanel, fields, label, under_its_name
from .presets import CAROM_PT_presets, draw_preset
from .roles import shows_a_solid


class CAROM_PT_motion(BodyPanel):
    bl_label = "Motion"

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        if solid := shows_a_solid(context):
            _draw_joint(layout, settings)
        if settings.mode != "FOLLOW" and not settings.is_jointed():
            fields(layout, settings, "speed")
            under_its_name(layout, settings, "direction")
        if settings.mode != "FOLLOW":
            layout.separator()
        if solid:
            fields(layout, settings, "mass", "restitution", "friction")
            if earths_gravity(context.scene):
                layout.operator("carom.real_gravity")
        elif settings.mode == "ROLL":
            draw_preset(context, layout, CAROM_PT_presets, context.active_object)
            fields(layout, settings, "restitution", "friction")
        elif settings.mode == "REFLECT":
            fields(layout, settings, "bounciness", "use_gravity")
        elif settings.mode == "SLIDE":
            fields(layout, settings, "use_gravity")
            _draw_walking(layout, settings)
        else:
            draw_radius(context, layout, settings)
            fields(layout, settings, "smoothing", "catch_up", "use_detours", "use_gravity")
            if settings.use_gravity:
                _draw_walking(layout, settings)
                fields(layout, settings, "step_smoothing")
            draw_facing(layout, settings)


def _draw_joint(layout: Any, settings: BodySettings) -> None:
    """Draws Joint, and the settings of a hinge or a slider in the units that they have for it."""
    layout.row().prop(settings, "joint", expand=True)
    if settings.joint == "FREE":
        return
    kind = settings.joint.lower()
    layout.row().prop(settings, "joint_axis", expand=True)
    fields(layout, settings, "use_joint_limits")
    if settings.use_joint_limits:
        limits = layout.column(align=True)
        limits.alert = not settings.joint_min <= 0.0 <= settings.joint_max
        fields(limits, settings, f"{kind}_min", f"{kind}_max")
    fields(layout, settings, "joint_damping", f"{kind}_spring")
    fields(layout, settings, f"{kind}_rest", active=settings.joint_spring > 0.0)
    if settings.joint == "SLIDER":
        fields(layout, settings, "slider_speed")
        if settings.slider_speed:
            under_its_name(layout, settings, "direction")


def _draw_walking(layout: Any, settings: BodySettings) -> None:
    fields(layout, settings, "max_slope", active=settings.use_gravity)
    if settings.has_automatic_steps():
        row = layout.row()
        row.use_property_split = row.active = False
        row.prop(settings, "step_height", text=caption("Step Height (automatic)"), translate=False)
    else:
        fields(layout, settings, "step_height", active=settings.use_gravity)


class CAROM_PT_motion_more(LaunchedPanel):
    bl_label = "More"
    bl_parent_id = "CAROM_PT_motion"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        if shows_a_solid(context):
            _draw_more_of_a_solid(context, layout, settings)
            return
        if settings.mode == "ROLL":
            fields(layout, settings, "rolling_resistance", "spin_bounce", "smooth_angle", "inertia")
            if settings.inertia == "CUSTOM":
                fields(layout, settings, "inertia_factor")
        if settings.mode == "SLIDE":
            fields(layout, settings, "keep_speed")
        else:
            layout.row().prop(settings, "normals", expand=True)
        fields(layout, settings, "max_bounces")
        layout.separator()
        _draw_launch(layout, settings)


def _draw_more_of_a_solid(context: Any, layout: Any, settings: BodySettings) -> None:
    if settings.joint == "FREE":
        draw_preset(context, layout, CAROM_PT_presets, context.active_object)
        fields(layout, settings, "rolling_resistance", "smooth_angle")
    fields(layout, settings, "spin_bounce", "max_bounces")
    layout.separator()
    _draw_launch(layout, settings)


def _draw_launch(layout: Any, settings: BodySettings) -> None:
    """Draws the rarer settings of the launch. A hinge takes only a spin, and a slider only a velocity."""
    joint = settings.joint if settings.is_jointed() else "FREE"
    if joint != "HINGE":
        layout.row().prop(settings, "direction_space", expand=True)
        if joint == "FREE":
            row = layout.row(align=True, heading=caption("Lock Axes"), translate=False)
            for index, axis in enumerate("XYZ"):
                row.prop(settings, "lock_axes", index=index, text=axis, toggle=True, translate=False)
        fields(layout, settings, "inherit_velocity")
    if settings.mode == "ROLL" and joint != "SLIDER":
        under_its_name(layout, settings, "spin")


class CAROM_PT_air(BodyPanel):
    bl_label = "Air and Fields"
    bl_parent_id = "CAROM_PT_motion_more"
    bl_options = {"DEFAULT_CLOSED"}
    modes = ("REFLECT", "ROLL")

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        if shows_a_solid(context):
            fields(layout, settings, *["drag"] * (not settings.is_jointed()))
        elif settings.mode == "ROLL":
            fields(layout, settings, "drag", "lift", "spin_drag")
            fields(layout, settings, "half_lift_spin", active=bool(settings.lift or settings.spin_drag))
            fields(layout, settings, "spin_fade")
            layout.separator()
        fields(layout, settings, "field_weight")
        fields(layout, settings, "mass", active=bool(settings.field_weight))


class CAROM_PT_at_speed(BodyPanel):
    bl_label = "At Speed"
    bl_parent_id = "CAROM_PT_motion_more"
    bl_options = {"DEFAULT_CLOSED"}
    modes = ("ROLL",)

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        fields(layout, settings, "restitution_falloff")
        label(layout, caption("Friction on Other Balls"))
        fields(layout, settings, "slow_friction", "fast_friction")
        fields(layout, settings, "slip_speed", active=settings.slow_friction != settings.fast_friction)
