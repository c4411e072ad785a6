"""Geometry nodes."""

import bpy


def instance_on_points(obj, source):
    """Replaces the object's geometry by an instance of `source` on each of its vertices."""
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = ("NodeGroupInput", "GeometryNodeObjectInfo", "GeometryNodeInstanceOnPoints", "NodeGroupOutput")
    first, info, scatter, last = map(tree.nodes.new, kinds)
    info.inputs["Object"].default_value = source
    tree.links.new(first.outputs[0], scatter.inputs["Points"])
    tree.links.new(info.outputs["Geometry"], scatter.inputs["Instance"])
    tree.links.new(scatter.outputs[0], last.inputs[0])
    obj.modifiers.new("Scatter", "NODES").node_group = tree
    return obj
