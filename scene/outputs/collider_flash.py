"""Colliders that glow when they are struck. The glow is on an object of its own, so the collider itself stays still."""

from collections.abc import Mapping, Sequence
from typing import Any

import bpy
from bpy.types import Scene

from ..animation.clock import Clock
from ..animation.own_modifiers import MADE_FOR, ensure_effect, remove_helpers, set_input
from ..animation.timeline import Timeline
from ..base.node_builder import Nodes
from ..probe.selection import GLOW
from ..properties.collider_settings import collider_settings_of
from .collider_recoil import Knock
from .flash import SKIN_INPUTS, light_skin, skin_of
from .pulse import pulse_keys


def renew_flashes(knocks: Mapping[Any, Sequence[Knock]], clock: Clock, timeline: Timeline) -> None:
    """Creates or rekeys the glow object of each of these colliders, and removes the scene's others."""
    scene = timeline.scene
    glows: list[Any] = [obj for obj in scene.objects if obj.get(MADE_FOR) == GLOW and not obj.library]
    known, unused = {glow.parent: glow for glow in reversed(glows)}, set(glows)
    shown = {collider: [knock for knock in each if knock.is_shown] for collider, each in knocks.items()}
    radius = max((knock.radius for each in shown.values() for knock in each), default=0.0)
    for collider, each in shown.items():
        if not (frames := [knock.event.frame for knock in each]):
            continue
        settings, glow = collider_settings_of(collider), known.get(collider) or _new_glow(collider, scene)
        unused.discard(glow)
        modifier = ensure_effect(glow, GLOW, _node_group)
        set_input(modifier, "Collider", collider)
        light_skin(
            modifier, settings, pulse_keys(frames, frames[0] - 1.0, settings.flash_length, clock), radius, timeline
        )
    remove_helpers(unused)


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
