"""Writes docs/reference/settings.md from the labels and tooltips of the settings: `make settings-page`."""

import math
import os
import tempfile
from pathlib import Path

PAGE = Path(__file__).resolve().parents[1] / "docs/reference/settings.md"
INTRODUCTION = """<!-- `make settings-page` writes this page from the tooltips. Change those, and not this. -->

# Settings

Each setting is listed under the panel that shows it, with its name for [scripts](scripting.md).
A script gives lengths in Blender units, times in seconds and angles in radians. The panel shows the scene's units.
"""
# The heading, where a script finds the settings, and their names. One that ends in * stands for all that start so.
SECTIONS = [
    ("The top of the tab", "obj.carom", "enabled locked mode"),
    ("Switches", "window_manager", "carom_preview carom_auto_bake carom_gizmo"),
    (
        "Motion",
        "obj.carom",
        "speed direction restitution friction bounciness use_gravity max_slope step_height smoothing catch_up "
        "use_detours step_smoothing",
    ),
    (
        "Motion, for a solid",
        "obj.carom",
        "joint joint_axis use_joint_limits joint_min joint_max joint_damping joint_spring joint_rest",
    ),
    (
        "Motion, More",
        "obj.carom",
        "rolling_resistance spin_bounce smooth_angle inertia inertia_factor keep_speed normals max_bounces "
        "direction_space lock_axes inherit_velocity spin",
    ),
    ("Motion, More, Air and Fields", "obj.carom", "drag lift half_lift_spin spin_drag spin_fade field_weight"),
    ("Motion, More, At Speed", "obj.carom", "restitution_falloff slow_friction fast_friction slip_speed"),
    ("Motion, Keep in Sight", "obj.carom", "use_sight sight_*"),
    ("Colliders", "obj.carom", "collider_* remembered_colliders"),
    ("Target and Pins", "obj.carom", "aim_* pins use_loop solve_* nudge_*"),
    ("A pin", "obj.carom.pins[0]", "kind target side_up bone frame end_frame launch spin"),
    (
        "Effects",
        "obj.carom",
        "use_flash flash_* use_pulse pulse_length use_squash squash stretch squash_length use_tracer tracer_* use_path "
        "use_distance use_points use_markers use_sound sound* min_impact_speed",
    ),
    ("Many Bodies, Emit", "obj.carom", "emit_*"),
    ("Many Bodies, Fill", "obj.carom", "fill_*"),
    ("Many Bodies, Colour by Ending", "obj.carom", "picture_*"),
    ("Music", "obj.carom", "tune_*"),
    ("Music, Track", "obj.carom", "track_*"),
    ("Music, One Ball per Note", "obj.carom", "throw_*"),
    ("Advanced, Shape", "obj.carom", "shape use_auto_radius radius height margin"),
    ("Advanced, Range", "obj.carom", "use_scene_range frame_* subframe use_hide"),
    ("Advanced, Keys", "obj.carom", "key_* face_path forward_axis up_axis turn_time"),
    ("Advanced, Other Bodies", "obj.carom", "collide_bodies mass collision_layers use_rigid_body"),
    (
        "Surface",
        "obj.carom_collider",
        "response bounce friction rolling_resistance kick sound* pitch chord use_flash flash_* use_recoil recoil_*",
    ),
    ("Scene", "scene.carom", "time_scale detail"),
]
UNITS = {"LENGTH": " m", "VELOCITY": " m/s", "MASS": " kg", "TIME_ABSOLUTE": " s"}


def properties_of(owner):
    import bpy

    kind, _, group = owner.partition(".")
    known = {"obj": bpy.types.Object, "scene": bpy.types.Scene, "window_manager": bpy.types.WindowManager}[kind]
    known = known.bl_rna
    for name in filter(None, group.removesuffix("[0]").split(".")):
        known = known.properties[name].fixed_type
    return known.properties


def default_of(prop):
    if prop.type == "ENUM":
        return prop.enum_items[prop.default].name
    if prop.type == "BOOLEAN" and prop.is_array:
        return ", ".join(str(number) for number, is_on in enumerate(prop.default_array, 1) if is_on) or "none"
    if prop.type == "BOOLEAN":
        return "on" if prop.default else "off"
    if prop.type not in {"INT", "FLOAT"}:
        return "none"
    if prop.is_array:
        return ", ".join(f"{value:.3g}" for value in prop.default_array)
    if prop.unit == "ROTATION":
        return f"{math.degrees(prop.default):.3g}°"
    return f"{prop.default:.3g}{UNITS.get(prop.unit, '')}"


def meaning_of(prop):
    items = prop.enum_items if prop.type == "ENUM" else ()
    choices = [f"<br>**{item.name}** (`{item.identifier}`): {item.description}." for item in items if item.description]
    bare = ", ".join(f"`{item.identifier}`" for item in items if not item.description)
    return f"{prop.description}.{''.join(choices)}" + (f" One of {bare}." if bare else "")


def page():
    lines = [INTRODUCTION]
    for heading, owner, names in SECTIONS:
        known = properties_of(owner)
        lines += [f"## {heading}\n", f"| Setting | `{owner}` | Default | Meaning |", "|---|---|---|---|"]
        for pattern in names.split():
            found = [prop for prop in known if prop.identifier.startswith(pattern[:-1])] if "*" in pattern else None
            for prop in found or [known[pattern]]:
                lines.append(f"| {prop.name} | `{prop.identifier}` | {default_of(prop)} | {meaning_of(prop)} |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as profile:
        os.environ["BLENDER_USER_RESOURCES"] = profile
        import checkout

        checkout.enable()
        PAGE.write_text(page(), encoding="utf-8")
        checkout.disable()
