"""Builds node trees from nested calls."""

from typing import Any

import bpy

# From one column of nodes to the next, in the node editor's units. It leaves room for links beside a node.
_COLUMN_WIDTH = 190.0
# From one row of nodes to the next, in the same units.
_ROW_HEIGHT = 190.0


class Nodes:
    """A builder for one node tree. Its methods add a node and return its output, so that calls can be nested."""

    def __init__(self, tree: Any) -> None:
        self.tree = tree

    @classmethod
    def of_a_modifier(cls, name: str, **inputs: tuple[str, Any]) -> tuple["Nodes", Any]:
        """Makes a node group for a Geometry Nodes modifier, and returns its builder and the Group Input's sockets.

        Each of `inputs` is a type of socket and its default.
        """
        tree: Any = bpy.data.node_groups.new(name, "GeometryNodeTree")
        for side in ("INPUT", "OUTPUT"):
            tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
        for label, (kind, default) in inputs.items():
            tree.interface.new_socket(label, in_out="INPUT", socket_type=f"NodeSocket{kind}").default_value = default
        nodes = cls(tree)
        return nodes, nodes.add("NodeGroupInput")

    def add(self, kind: str, inputs: dict[str | int, Any] | None = None, **properties: Any) -> Any:
        """Adds a node, and returns its outputs. An input is a value, a socket to link, or a list of sockets."""
        node = self.tree.nodes.new(kind)
        for name, value in properties.items():
            setattr(node, name, value)
        for key, value in (inputs or {}).items():
            for source in value if isinstance(value, list) else [value]:
                if isinstance(source, bpy.types.NodeSocket):
                    self.tree.links.new(source, node.inputs[key])
                else:
                    node.inputs[key].default_value = source
        return node.outputs

    def vector(self, operation: str, a: Any, b: Any = None) -> Any:
        """Adds a Vector Math node, and returns the output that this operation fills."""
        inputs: dict[str | int, Any] = {0: a} if b is None else {0: a, "Scale" if operation == "SCALE" else 1: b}
        outputs = self.add("ShaderNodeVectorMath", inputs, operation=operation)
        return outputs[1 if operation in {"DOT_PRODUCT", "LENGTH"} else 0]

    def number(self, operation: str, a: Any, b: Any) -> Any:
        """Adds a Math node."""
        return self.add("ShaderNodeMath", {0: a, 1: b}, operation=operation)[0]

    def attribute(self, name: str, kind: str) -> Any:
        """Adds a node that reads a named attribute."""
        return self.add("GeometryNodeInputNamedAttribute", {"Name": name}, data_type=kind)[0]

    def store(self, geometry: Any, name: str, kind: str, value: Any) -> Any:
        """Adds a node that stores a named attribute on the geometry's points."""
        inputs: dict[str | int, Any] = {0: geometry, "Name": name, "Value": value}
        return self.add("GeometryNodeStoreNamedAttribute", inputs, data_type=kind)[0]

    def choice(self, switch: Any, if_off: Any, if_on: Any) -> Any:
        """Adds a switch between two geometries. `if_off` may be None, for an empty one."""
        inputs: dict[str | int, Any] = {"Switch": switch, "False": if_off or [], "True": if_on}
        return self.add("GeometryNodeSwitch", inputs, input_type="GEOMETRY")[0]

    def finish(self, kind: str, result: Any) -> Any:
        """Adds the output node, lays all out from left to right, and returns the tree."""
        self.add(kind, {0: result})
        columns: dict[str, int] = {}
        for node in self.tree.nodes:
            before = (columns[link.from_node.name] for socket in node.inputs for link in socket.links)
            column = max(before, default=-1) + 1
            node.location = column * _COLUMN_WIDTH, -_ROW_HEIGHT * sum(other == column for other in columns.values())
            node.select, columns[node.name] = False, column
        return self.tree
