"""Builds node trees from nested calls."""

from typing import Any

import bpy

_COLUMN, _ROW = 190.0, 190.0


class Nodes:
    def __init__(self, tree: Any) -> None:
        self.tree = tree

    @classmethod
    def of_a_modifier(cls, name: str, **inputs: tuple[str, Any]) -> tuple["Nodes", Any]:
        """Each input is a type of socket and its default. Returns the builder and the group's inputs."""
        tree: Any = bpy.data.node_groups.new(name, "GeometryNodeTree")
        for side in ("INPUT", "OUTPUT"):
            tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
        for label, (kind, default) in inputs.items():
            tree.interface.new_socket(label, in_out="INPUT", socket_type=f"NodeSocket{kind}").default_value = default
        nodes = cls(tree)
        return nodes, nodes.add("NodeGroupInput")

    def add(self, kind: str, inputs: dict[str | int, Any] | None = None, **properties: Any) -> Any:
        """An input is a value, or one or a list of sockets. Returns the node's outputs."""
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
        inputs: dict[str | int, Any] = {0: a} if b is None else {0: a, "Scale" if operation == "SCALE" else 1: b}
        return self.add("ShaderNodeVectorMath", inputs, operation=operation)[
            int(operation in {"DOT_PRODUCT", "LENGTH"})
        ]

    def number(self, operation: str, a: Any, b: Any) -> Any:
        return self.add("ShaderNodeMath", {0: a, 1: b}, operation=operation)[0]

    def attribute(self, name: str, kind: str) -> Any:
        return self.add("GeometryNodeInputNamedAttribute", {"Name": name}, data_type=kind)[0]

    def store(self, geometry: Any, name: str, kind: str, value: Any) -> Any:
        """On its points."""
        return self.add("GeometryNodeStoreNamedAttribute", {0: geometry, "Name": name, "Value": value}, data_type=kind)[
            0
        ]

    def choice(self, switch: Any, if_off: Any, if_on: Any) -> Any:
        """Between two geometries. None is an empty one."""
        inputs: dict[str | int, Any] = {"Switch": switch, "False": if_off or [], "True": if_on}
        return self.add("GeometryNodeSwitch", inputs, input_type="GEOMETRY")[0]

    def finish(self, kind: str, result: Any) -> Any:
        """Adds the output node, lays all out from left to right, and returns the tree."""
        self.add(kind, {0: result})
        columns: dict[str, int] = {}
        for node in self.tree.nodes:
            before = (columns[link.from_node.name] for socket in node.inputs for link in socket.links)
            column = max(before, default=-1) + 1
            node.location = column * _COLUMN, -_ROW * sum(other == column for other in columns.values())
            node.select, columns[node.name] = False, column
        return self.tree
