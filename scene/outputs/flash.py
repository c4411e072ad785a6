"""A skin that glows over the body while a pulse lasts, so that its own materials need no change."""

from typing import Any

import bpy

from ..animation.effect_keys import set_keys
from ..animation.key_tables import KeyTable
from ..animation.own_modifiers import MADE_FOR, ensure_effect, input_path, remove_effect, set_input
from ..animation.timeline import Timeline
from ..base.node_builder import Nodes
from ..properties.settings import settings_of

_FLASH = "Flash"
_ATTRIBUTE = "carom_flash"
# In radii: how far the skin lies off the body. With no gap, the two surfaces would z-fight.
_LIFT = 0.004
SKIN_INPUTS: dict[str, tuple[str, Any]] = {
    "Pulse": ("Float", 0.0),
    "Lift": ("Float", 0.0),
    "Material": ("Material", None),
}


def write_flash(obj: Any, pulse: KeyTable, radius: float, timeline: Timeline) -> list[float]:
    """Gives a body a keyed flash modifier. Returns the frames of the artist's keys that it has put aside."""
    return light_skin(ensure_effect(obj, _FLASH, _node_group), settings_of(obj), pulse, radius, timeline)


def light_skin(modifier: Any, settings: Any, pulse: KeyTable, radius: float, timeline: Timeline) -> list[float]:
    """Sets a flash modifier's material and offset, and keys its pulse.

    `settings` are a body's or a collider's. Returns the frames of the artist's keys that it has put aside.
    """
    _set_material(modifier, _material(settings.flash_color[:], settings.flash_strength))
    set_input(modifier, "Lift", _LIFT * radius)
    return set_keys(modifier.id_data, input_path(modifier, "Pulse"), pulse, timeline)


def remove_flash(obj: Any, timeline: Timeline) -> None:
    remove_effect(obj, _FLASH, timeline, lambda modifier: _set_material(modifier, None))


def _set_material(modifier: Any, material: Any) -> None:
    """Sets the modifier's material, and deletes the one before if Carom made it and nothing uses it."""
    before = modifier.id_data.path_resolve(input_path(modifier, "Material"))
    set_input(modifier, "Material", material)
    if before and not before.users and MADE_FOR in before:
        bpy.data.materials.remove(before)


def _material(color: tuple[float, ...], strength: float) -> Any:
    """Returns the glow material for a colour and a strength. Bodies that flash alike share one."""
    purpose = f"{_FLASH} {color} {strength}"
    if known := next((m for m in bpy.data.materials if m.get(MADE_FOR) == purpose and not m.library), None):
        return known
    material: Any = bpy.data.materials.new(f"Carom {_FLASH}")
    material[MADE_FOR], material.diffuse_color = purpose, (*color, 1.0)
    if material.node_tree is None:
        material.use_nodes = True
    material.surface_render_method, material.use_transparent_shadow = "BLENDED", True
    material.node_tree.nodes.clear()
    nodes = Nodes(material.node_tree)
    pulse = nodes.add("ShaderNodeAttribute", attribute_name=_ATTRIBUTE)[2]
    glow = nodes.add("ShaderNodeEmission", {"Color": (*color, 1.0), "Strength": strength})[0]
    mixed = nodes.add("ShaderNodeMixShader", {0: pulse, 1: nodes.add("ShaderNodeBsdfTransparent")[0], 2: glow})[0]
    nodes.finish("ShaderNodeOutputMaterial", mixed)
    return material


def _node_group(name: str) -> Any:
    """Builds the node group that joins the glowing skin to the body's own geometry."""
    nodes, inputs = Nodes.of_a_modifier(name, **SKIN_INPUTS)
    skin = skin_of(nodes, inputs["Geometry"], inputs)
    return nodes.finish("NodeGroupOutput", nodes.add("GeometryNodeJoinGeometry", {0: [skin, inputs["Geometry"]]})[0])


def skin_of(nodes: Nodes, geometry: Any, inputs: Any) -> Any:
    """Adds the nodes that make a slightly larger, glowing copy of `geometry`, and returns their output.

    It is empty while the pulse is 0.
    """
    scale = nodes.add("GeometryNodeObjectInfo", {"Object": nodes.add("GeometryNodeSelfObject")[0]})["Scale"]
    lift = nodes.vector("SCALE", nodes.add("GeometryNodeInputNormal")[0], inputs["Lift"])
    offset = nodes.vector("DIVIDE", lift, nodes.vector("ABSOLUTE", scale))
    skin = nodes.add("GeometryNodeRealizeInstances", {0: geometry})[0]
    skin = nodes.add("GeometryNodeSetPosition", {0: skin, "Offset": offset})[0]
    skin = nodes.add("GeometryNodeStoreNamedAttribute", {0: skin, "Name": _ATTRIBUTE, "Value": inputs["Pulse"]})[0]
    skin = nodes.add("GeometryNodeSetMaterial", {0: skin, "Material": inputs["Material"]})[0]
    # As an instance, so that the body's own mesh keeps its topology, and its motion blur.
    skin = nodes.add("GeometryNodeGeometryToInstance", {0: skin})[0]
    return nodes.choice(nodes.number("GREATER_THAN", inputs["Pulse"], 0.0), None, skin)
