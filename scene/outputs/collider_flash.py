"""Colliders that glow when they are struck. The glow is on an object of its own, so the collider itself stays still."""

from typing import Any

import bpy
from bpy.types import Scene

from ..animation.clock import Clock
from ..animation.own_modifiers import MADE_FOR, drop_unused, ensure_effect, set_input
from ..animation.timeline import Timeline
from ..base.node_builder import Nodes
from ..pace.time_scale import scene_clock
from ..probe.selection import GLOW
from ..properties.collider_settings import collider_settings_of
from ..properties.settings import settings_of
from .flash import SKIN_INPUTS, light_skin, skin_of
from .pulse import pulse_keys


def renew_collider_flashes(timeline: Timeline) -> None:
    """Creates, rekeys or removes the glow object of each flashing collider.

    It uses the events of all the scene's bodies, whichever bake made them.
    """
    scene = timeline.scene
    flashing = {obj.name: obj for obj in scene.objects if _flashes(obj) and not settings_of(obj).enabled}
    frames, radius = _strikes(scene, set(flashing)) if flashing else ({}, 0.0)
    unused: list[Any] = [obj for obj in scene.objects if obj.get(MADE_FOR) == GLOW and not obj.library]
    every = [frame for times in frames.values() for frame in times]
    clock = scene_clock(timeline, min(every), max(every)) if every else Clock(0, 1, 1.0)
    for name, times in frames.items():
        collider, settings = flashing[name], collider_settings_of(flashing[name])
        if glow := next((obj for obj in unused if obj.parent == collider), None):
            unused.remove(glow)
        glow = glow or _new_glow(collider, scene)
        modifier = ensure_effect(glow, GLOW, _node_group)
        set_input(modifier, "Collider", collider)
        keys = pulse_keys(sorted(times), min(times) - 1.0, settings.flash_length, clock)
        light_skin(modifier, settings, keys, radius, timeline)
    if unused:
        actions = [obj.animation_data.action for obj in unused if obj.animation_data and obj.animation_data.action]
        own = [block for block in (*actions, *(obj.data for obj in unused)) if block.users == 1]
        bpy.data.batch_remove([*unused, *own])
        drop_unused()


def has_collider_flashes(scene: Scene) -> bool:
    return any(obj.get(MADE_FOR) == GLOW for obj in scene.objects)


def _flashes(obj: Any) -> bool:
    return bool(obj.is_property_set("carom_collider") and collider_settings_of(obj).use_flash)


def _strikes(scene: Scene, names: set[str]) -> tuple[dict[str, list[float]], float]:
    """Returns the frames on which each named collider is struck or entered, and the largest radius that does it."""
    frames: dict[str, list[float]] = {}
    radius = 0.0
    for settings in (settings_of(obj) for obj in scene.objects if obj.is_property_set("carom")):
        for event in settings.last_bake.all_events() if settings.last_bake.is_readable() else ():
            is_hard = event.kind == "IMPACT" and event.speed >= settings.min_impact_speed
            if event.other in names and (is_hard or event.kind == "ENTER"):
                frames.setdefault(event.other, []).append(event.frame)
                radius = max(radius, settings.last_bake.radius)
    return frames, radius


def _new_glow(collider: Any, scene: Scene) -> Any:
    name = f"{collider.name} Flash"
    glow = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    glow[MADE_FOR], glow.parent, glow.hide_select = GLOW, collider, True
    # Not beside the collider, whose collection may be instanced as a collider.
    scene.collection.objects.link(glow)
    return glow


def _node_group(name: str) -> Any:
    """Builds the node group that puts a glowing skin over another object's geometry."""
    nodes, inputs = Nodes.of_a_modifier(name, Collider=("Object", None), **SKIN_INPUTS)
    shape = nodes.add("GeometryNodeObjectInfo", {"Object": inputs["Collider"]}, transform_space="RELATIVE")["Geometry"]
    return nodes.finish("NodeGroupOutput", skin_of(nodes, shape, inputs))
