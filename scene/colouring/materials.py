"""Copies of the artist's materials that show the colour attribute, in slots that are linked to the objects."""

from collections.abc import Iterable
from typing import Any

import bpy

from ..animation.own_modifiers import MADE_FOR
from ..base.node_builder import Nodes

#: The custom property of an object, and the attribute of an instance, that holds its colour and alpha.
COLOUR = "carom_colour"
# The value of `MADE_FOR` on a copy.
_COPY = "Colouring"
# Custom properties of a copy: what its slot was linked to, and the material that the object itself had there.
_LINK = "carom_link"
_OWN = "carom_own"
# A custom property of a mesh that had no slot. An object can have only as many slots as its mesh.
_ADDED_SLOT = "carom_added_slot"
# Shaders whose Color is not that of the surface.
_UNCOLOURED = ("ShaderNodeBsdfTransparent", "ShaderNodeVolume")
# In the node editor's units: how far to the left of a shader each added node lies.
_NODE_OFFSET = 200.0


def can_show_colour(obj: Any) -> bool:
    """Whether the object has a material slot, or can be given one."""
    return obj.type in {"MESH", "CURVE", "SURFACE", "FONT"} and bool(obj.material_slots or not obj.data.library)


def give_materials(objects: Iterable[Any]) -> None:
    """Puts a copy that shows the colour in each slot that has none yet. Objects that were alike share one."""
    copies: dict[tuple[Any, ...], Any] = {}
    for obj in objects:
        if not obj.material_slots:
            obj.data.materials.append(None)
            obj.data[_ADDED_SLOT] = True
        for slot in (slot for slot in obj.material_slots if not _is_copy(slot)):
            shown, link = slot.material, slot.link
            slot.link = "OBJECT"
            if (key := (shown, link, slot.material)) not in copies:
                copies[key] = copy = _coloured_copy(shown)
                copy[MADE_FOR], copy[_LINK], copy[_OWN] = _COPY, link, slot.material
            slot.material = copies[key]


def restore_materials(obj: Any) -> None:
    """Gives each slot that holds a copy the material and the link that it had before."""
    for slot in filter(_is_copy, obj.material_slots):
        copy = slot.material
        slot.material = copy.get(_OWN)
        slot.link = copy[_LINK]


def drop_added_slots() -> None:
    """Removes the slots that were added to meshes and curves, unless they are in use."""
    if added := {data for data in (*bpy.data.meshes, *bpy.data.curves) if _ADDED_SLOT in data and not data.library}:
        users = (obj for obj in bpy.data.objects if obj.data in added)
        in_use = {obj.data for obj in users if any(slot.link == "OBJECT" for slot in obj.material_slots)}
        for data in added - in_use:
            del data[_ADDED_SLOT]
            if data.materials[:] == [None]:
                data.materials.clear()


def _is_copy(slot: Any) -> bool:
    return bool(slot.link == "OBJECT" and slot.material and slot.material.get(MADE_FOR) == _COPY)


def _coloured_copy(material: Any) -> Any:
    """Returns a copy of a material, or a new one for None, with the attribute mixed over its colours by alpha."""
    copy: Any = material.copy() if material else bpy.data.materials.new("Material")
    copy.name, copy.use_fake_user = f"{material.name if material else 'Material'} Coloured", False
    if bpy.app.version < (5, 0) and not copy.use_nodes:
        _make_nodes_like_settings(copy)
    tree = copy.node_tree
    nodes, sockets = Nodes(tree), [socket for node in tree.nodes for socket in _colour_inputs(node)]
    attribute = nodes.add("ShaderNodeAttribute", attribute_type="INSTANCER", attribute_name=COLOUR)
    left = min(node.location.x for node in tree.nodes)
    attribute[0].node.location = left - 2 * _NODE_OFFSET, 0.0
    for socket in sockets:
        own = socket.links[0].from_socket if socket.links else socket.default_value[:]
        mixed = nodes.add("ShaderNodeMixRGB", {0: attribute["Alpha"], 1: own, 2: attribute["Color"]})[0]
        _feed(socket, mixed)
    # A node group may keep its colour to itself. A plain surface then covers it.
    for output in () if sockets else [node for node in tree.nodes if node.bl_idname == "ShaderNodeOutputMaterial"]:
        surface, plain = output.inputs[0], nodes.add("ShaderNodeBsdfPrincipled", {"Base Color": attribute["Color"]})[0]
        plain.node.location = left - _NODE_OFFSET, 0.0
        below = [link.from_socket for link in surface.links]
        _feed(surface, nodes.add("ShaderNodeMixShader", {0: attribute["Alpha"], 1: below, 2: plain})[0])
    return copy


def _make_nodes_like_settings(material: Any) -> None:
    """Switches on a material's nodes, and makes them look as it did without them."""
    material.use_nodes = True
    material.node_tree.nodes.clear()
    nodes = Nodes(material.node_tree)
    looks = {"Base Color": material.diffuse_color[:], "Roughness": material.roughness, "Metallic": material.metallic}
    nodes.finish("ShaderNodeOutputMaterial", nodes.add("ShaderNodeBsdfPrincipled", dict(looks.items()))[0])


def _colour_inputs(node: Any) -> list[Any]:
    """Returns the inputs that give a shader in use its colour, and that of its glow if it has one."""
    if node.bl_idname.startswith(_UNCOLOURED) or not any(out.type == "SHADER" and out.links for out in node.outputs):
        return []
    inputs = {socket.name: socket for socket in node.inputs if socket.type == "RGBA"}
    found = [inputs[name] for name in ("Base Color", "Color") if name in inputs][:1]
    if node.bl_idname == "ShaderNodeBsdfPrincipled":
        glow, strength = inputs["Emission Color"], node.inputs["Emission Strength"]
        if (glow.links or any(glow.default_value[:3])) and (strength.links or strength.default_value):
            found.append(glow)
    return found


def _feed(socket: Any, output: Any) -> None:
    """Links a new node's output to a socket, and puts the node beside it."""
    socket.id_data.links.new(output, socket)
    fed = sum(bool(other.links) for other in socket.node.inputs) - 1
    output.node.location = socket.node.location.x - _NODE_OFFSET, socket.node.location.y + _NODE_OFFSET * (1 - fed)
