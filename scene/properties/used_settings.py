"""The settings that a bake reads, by name. Those at their defaults are left out, so a new setting changes no list."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from ..base.plain_values import plain
from .ball_settings import BallSettings
from .settings import BodySettings


def _in_mode(*modes: str) -> Callable[[BodySettings], bool]:
    return lambda settings: settings.mode in modes


def _if_any_on(*switches: str) -> Callable[[BodySettings], bool]:
    return lambda settings: any(getattr(settings, switch) for switch in switches)


def _if_jointed_and(switch: str) -> Callable[[BodySettings], bool]:
    return lambda settings: settings.is_jointed() and bool(getattr(settings, switch))


def _has_speed(settings: BodySettings) -> bool:
    return settings.mode != "FOLLOW" and not (settings.is_jointed() and settings.joint == "HINGE")


def _has_mass(settings: BodySettings) -> bool:
    is_met = settings.use_rigid_body or (settings.collide_bodies and settings.mode != "FOLLOW")
    return bool(is_met or (settings.joint_spring and settings.is_jointed()))


_BALL = ("restitution", "friction", "rolling_resistance", "drag", "spin", "spin_bounce", "inertia", "smooth_angle")
_CONDITIONS: list[tuple[tuple[str, ...], Callable[[BodySettings], bool]]] = [
    (("direction", "direction_space", "speed"), _has_speed),
    (("inherit_velocity", "subframe", "lock_axes", "max_bounces"), _in_mode("REFLECT", "SLIDE", "ROLL")),
    (("bounciness",), _in_mode("REFLECT")),
    (("shape",), lambda settings: settings.is_capsule() or settings.must_be_solid()),
    (("height",), BodySettings.is_capsule),
    (("joint", "joint_axis", "use_joint_limits", "joint_damping", "joint_spring"), BodySettings.is_jointed),
    (("joint_min", "joint_max"), _if_jointed_and("use_joint_limits")),
    (("joint_rest",), _if_jointed_and("joint_spring")),
    (("keep_speed",), _in_mode("SLIDE")),
    ((*_BALL, *BallSettings.__annotations__, "key_spin"), _in_mode("ROLL")),
    (("inertia_factor",), lambda settings: settings.mode == "ROLL" and settings.inertia == "CUSTOM"),
    (("catch_up", "smoothing", "use_detours"), _in_mode("FOLLOW")),
    (("use_gravity",), _in_mode("REFLECT", "SLIDE", "FOLLOW")),
    (("use_sight", "sight_subject", "sight_bone", "sight_distance", "sight_ease"), BodySettings.watches),
    (("normals", "field_weight"), _in_mode("REFLECT", "ROLL")),
    (("max_slope", "step_height", "use_distance"), BodySettings.walks),
    (("step_smoothing",), lambda settings: settings.mode == "FOLLOW" and settings.walks()),
    (("forward_axis", "up_axis"), _if_any_on("face_path")),
    (("turn_time",), lambda settings: settings.face_path and settings.turns_smoothly()),
    (("frame_start", "frame_end"), lambda settings: not settings.use_scene_range),
    (("collision_layers",), _if_any_on("collide_bodies")),
    (("mass",), _has_mass),
    (("pulse_length",), _if_any_on("use_pulse", "use_flash")),
    (("flash_color", "flash_strength"), _if_any_on("use_flash")),
    (("squash", "stretch", "squash_length"), _if_any_on("use_squash")),
    (("tracer_length", "tracer_width", "tracer_color", "tracer_strength"), _if_any_on("use_tracer")),
    (("sound_path", "sound_volume", "sound_once"), _if_any_on("use_sound")),
]
# A setting that has no condition is always read.
_IS_READ = {name: condition for names, condition in _CONDITIONS for name in names}


def used_settings(settings: BodySettings, names: Iterable[str]) -> dict[str, Any]:
    """Returns those of the named settings that a bake of this body reads, and that are not at their defaults.

    Which it reads depends on its mode and its switches.
    """
    changed = changed_settings(settings, names)
    return {name: value for name, value in changed.items() if name not in _IS_READ or _IS_READ[name](settings)}


def changed_settings(group: Any, names: Iterable[str]) -> dict[str, Any]:
    """Returns those of the named properties that are not at their defaults, as plain values by name."""
    kind: Any = type(group)
    values = ((name, plain(getattr(group, name))) for name in names if group.is_property_set(name))
    return {name: value for name, value in values if value != _default(kind, name) or _counts_once_set(group, name)}


def _counts_once_set(group: Any, name: str) -> bool:
    """Whether it counts even at its default. Until it is set, a figure's steps are automatic and a slider is still."""
    return bool((name == "step_height" and group.is_upright()) or (name == "speed" and group.is_jointed()))


@cache
def _default(kind: Any, name: str) -> Any:
    known = kind.bl_rna.properties[name]
    return plain(known.default_array if getattr(known, "is_array", False) else getattr(known, "default", None))
