"""Finds whatever would keep a body from playing its baked keys."""

from typing import Any

from bpy.types import Object, Scene

from ..animation.actions import active_curves, playing_strips
from ..animation.own_modifiers import MADE_FOR
from ..base.language import say
from ..base.messages import RefusalError
from ..base.notices import Notice
from ..properties.settings import settings_of
from .animation_probe import ancestors, is_simulated, live_constraints, live_drivers
from .selection import INSTANCER

_TURNING = {"COPY_ROTATION", "LIMIT_ROTATION", "TRACK_TO", "DAMPED_TRACK", "LOCKED_TRACK", "STRETCH_TO"}
_SCALING = {"COPY_SCALE", "LIMIT_SCALE", "MAINTAIN_VOLUME"}


def is_linked(obj: Object) -> bool:
    """Whether the object comes from a library, and has no editable override."""
    return bool(obj.library or (obj.override_library and obj.override_library.is_system_override))


def check_editable(obj: Object) -> None:
    """Refuses an object that a bake may not write to."""
    if is_linked(obj):
        raise RefusalError(
            say(
                '"{name}" is linked from a library, so its keys could not be saved. '
                "Make it local, or make an editable library override",
                name=obj.name,
            )
        )
    if obj.get(MADE_FOR) == INSTANCER:
        raise RefusalError(
            say('"{name}" only plays an emission. Make its source active, and Emit again', name=obj.name)
        )
    settings_of(obj).last_bake.check_readable()
    if obj.animation_data and obj.animation_data.use_tweak_mode:
        raise RefusalError(say('"{name}" is tweaking an NLA strip. Leave tweak mode first', name=obj.name))


def reshaping_constraints(obj: Object) -> list[Any]:
    """Returns the constraints that turn or scale the object, and leave its origin where it is."""
    return [c for c in live_constraints(obj) if _acts_as(c) in _TURNING | _SCALING]


def parenting_constraints(obj: Object) -> list[Any]:
    """Returns the Child Of constraints that act exactly as a parent does, when at full influence."""
    channels = [f"use_{part}_{axis}" for part in ("location", "rotation", "scale") for axis in "xyz"]
    return [c for c in live_constraints(obj) if c.type == "CHILD_OF" and all(getattr(c, name) for name in channels)]


def guiding_constraints(obj: Object) -> list[Any]:
    """Returns the constraints that are part of a Follow body's own animation, and none in another mode.

    They leave its location to act as an offset.
    """
    if settings_of(obj).mode != "FOLLOW":
        return []
    return [c for c in live_constraints(obj) if c.type == "FOLLOW_PATH" or (c.type == "COPY_LOCATION" and c.use_offset)]


def _acts_as(constraint: Any) -> str:
    """Returns a constraint's type. A Transformation counts as the Copy constraint for the channel that it sets."""
    return f"COPY_{constraint.map_to}" if constraint.type == "TRANSFORM" else str(constraint.type)


def check_keys_will_play(obj: Object, scene: Scene, paths: list[str], bodies: set[Object]) -> list[Notice]:
    """Refuses what would override keys on `paths`. Returns warnings about what they will override."""
    world = scene.rigidbody_world
    if is_simulated(obj) and world and world.enabled:
        raise RefusalError(
            say('"{name}" is an active rigid body, which ignores keys. Tick Animated, or remove it', name=obj.name)
        )
    for driver in live_drivers(obj):
        if driver.data_path in paths:
            raise RefusalError(
                say(
                    '"{name}" has a driver on {data_path} that overrides keys. Mute or delete it',
                    name=obj.name,
                    data_path=driver.data_path,
                )
            )
    _check_constraints(obj, keys_rotation=len(paths) > 1)
    _check_parents(obj, bodies, world)
    _check_curves(obj, paths)
    return _check_strips(obj, paths)


def _check_constraints(obj: Object, keys_rotation: bool) -> None:
    harmless = parenting_constraints(obj) + guiding_constraints(obj)
    harmless += [c for c in reshaping_constraints(obj) if not keys_rotation or _acts_as(c) in _SCALING]
    for constraint in live_constraints(obj):
        if constraint not in harmless:
            settings = settings_of(obj)
            only_spin = settings.spins() and not settings.must_be_solid() and _acts_as(constraint) in _TURNING
            other_way = say(", or switch off Key Spin") if only_spin else ""
            if constraint.type == "FOLLOW_PATH":
                other_way = say(", or set Mode to Follow")
            raise RefusalError(
                say(
                    '"{name}" has the constraint "{constraint}", which would override the keys. '
                    "Disable or apply it{other_way}",
                    name=obj.name,
                    constraint=constraint.name,
                    other_way=other_way,
                )
            )


def _check_parents(obj: Object, bodies: set[Object], rigid_world: Any) -> None:
    """Refuses a body that is carried by something whose motion is not known yet."""
    targets = [c.target for c in parenting_constraints(obj) if c.target]
    for carrier in (*ancestors(obj), *targets, *(a for target in targets for a in ancestors(target))):
        if is_simulated(carrier) and rigid_world and rigid_world.enabled and not rigid_world.point_cache.is_baked:
            raise RefusalError(
                say(
                    '"{name}" is carried by the rigid body "{carrier}", whose motion is not known yet. '
                    "Bake the Rigid Body World's cache first",
                    name=obj.name,
                    carrier=carrier.name,
                )
            )
        if carrier in bodies:
            raise RefusalError(
                say(
                    '"{name}" is carried by "{carrier}", which is being baked too. Bake "{carrier}" first, by itself',
                    name=obj.name,
                    carrier=carrier.name,
                )
            )


def _check_curves(obj: Object, paths: list[str]) -> None:
    """Refuses an F-curve on `paths` that is muted, holds samples or has a modifier."""
    for curve in active_curves(obj):
        if curve.data_path not in paths:
            continue
        problem = None
        if curve.mute or (curve.group and curve.group.mute):
            problem = say("is muted. Unmute or delete it")
        elif curve.sampled_points:
            problem = say("holds samples. Turn them into keys with Samples to Keys")
        elif modifier := next((m for m in curve.modifiers if not m.mute), None):
            problem = say(
                "has a {kind} modifier, which would change the path. Mute or remove it", kind=modifier.type.title()
            )
        if problem:
            raise RefusalError(
                say(
                    'The {data_path} F-curve of "{name}" {problem}',
                    data_path=curve.data_path,
                    name=obj.name,
                    problem=problem,
                )
            )


def _check_strips(obj: Any, paths: list[str]) -> list[Notice]:
    """Refuses an NLA set-up that would hide or blend the keys. Returns a warning for each strip that they override."""
    data, strips = obj.animation_data, list(playing_strips(obj))
    if data and data.use_nla and (solo := next((track for track in data.nla_tracks if track.is_solo), None)):
        raise RefusalError(
            say(
                '"{name}" plays only its NLA track "{solo}". Switch off Solo on that track',
                name=obj.name,
                solo=solo.name,
            )
        )
    # Blender blends as soon as there is a strip, even a muted one.
    any_strip = data and data.use_nla and next((s for track in data.nla_tracks for s in track.strips), None)
    if any_strip and (data.action_blend_type != "REPLACE" or data.action_influence < 1.0):
        raise RefusalError(
            say(
                '"{name}" blends its action with the NLA strip "{strip}". '
                "Set the action's Blending to Replace and its Influence to 1",
                name=obj.name,
                strip=any_strip.name,
            )
        )
    holds_backwards = data and data.action and data.action_extrapolation == "HOLD"
    return [
        Notice(
            say("Overrides an NLA strip"),
            say(
                'The baked keys of "{name}" override its NLA strip "{strip}", before their range too',
                name=obj.name,
                strip=strip.name,
            )
            if holds_backwards
            else say('The baked keys of "{name}" override its NLA strip "{strip}"', name=obj.name, strip=strip.name),
            strip.frame_start,
        )
        for strip, curves in strips
        if any(curve.data_path in paths for curve in curves)
    ]
