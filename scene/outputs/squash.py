"""The modifier that squashes and stretches a body along a direction in the world, however the body is turned."""

from typing import Any

from ...physics.core.vectors import AXES, ZERO
from ..animation.effect_keys import set_keys
from ..animation.key_tables import KeyTable
from ..animation.own_modifiers import ensure_effect, input_path, remove_effect, set_input
from ..animation.timeline import Timeline
from ..base.node_builder import Nodes
from ..inputs.shot import LaunchedShot

SQUASH = "Squash"
# The keyed inputs, and their rows among the tables.
_KEYED = {"Along": slice(0, 1), "Across": slice(1, 2), "Lag": slice(2, 5), "Normal": slice(5, 8)}


def write_squash(shot: LaunchedShot, tables: KeyTable, timeline: Timeline) -> list[float]:
    """Gives a body a keyed squash modifier. Returns the frames of the artist's keys that it has put aside."""
    obj: Any = shot.obj
    modifier = ensure_effect(obj, SQUASH, _node_group)
    set_input(modifier, "Centre", tuple((shot.middle + shot.pose.in_own_space(shot.offset)).tolist()))
    set_input(modifier, "Radius", shot.radius)
    if any(_has_solid_texture(slot.material and slot.material.node_tree) for slot in obj.material_slots):
        set_input(modifier, "Instance", True)
    paths = {input_path(modifier, name): rows for name, rows in _KEYED.items()}
    return [frame for path, rows in paths.items() for frame in set_keys(obj, path, tables[rows], timeline)]


def remove_squash(obj: Any, timeline: Timeline) -> None:
    remove_effect(obj, SQUASH, timeline)


def _has_solid_texture(tree: Any) -> bool:
    """Whether a shader tree, or a group in it, has a texture other than an image.

    A mesh that nodes deform slides through such a texture. An instance takes it along.
    """
    return bool(tree) and any(
        (node.type.startswith("TEX_") and node.type != "TEX_IMAGE")
        or _has_solid_texture(getattr(node, "node_tree", None))
        for node in tree.nodes
    )


def _node_group(name: str) -> Any:
    """Builds the node group that applies the squash to the mesh's vertices, or to an instance of the whole."""
    one, zero = ("Float", 1.0), ("Vector", ZERO)
    nodes, inputs = Nodes.of_a_modifier(
        name, Along=one, Across=one, Lag=zero, Normal=zero, Centre=zero, Radius=one, Instance=("Bool", False)
    )
    matrix, whole = _matrix(nodes, inputs), nodes.add("GeometryNodeRealizeInstances", {0: inputs["Geometry"]})[0]
    place = nodes.add("FunctionNodeTransformPoint", {0: nodes.add("GeometryNodeInputPosition")[0], 1: matrix})[0]
    deformed = nodes.add("GeometryNodeSetPosition", {0: whole, "Position": place})[0]
    instance = nodes.add("GeometryNodeGeometryToInstance", {0: inputs["Geometry"]})[0]
    instance = nodes.add("GeometryNodeSetInstanceTransform", {0: instance, "Transform": matrix})[0]
    change = nodes.vector("LENGTH", inputs["Lag"])
    change = nodes.number("ADD", change, nodes.number("ABSOLUTE", nodes.number("SUBTRACT", inputs["Along"], 1.0), 0.0))
    shape = nodes.choice(inputs["Instance"], deformed, instance)
    return nodes.finish("NodeGroupOutput", nodes.choice(nodes.number("GREATER_THAN", change, 0.0), inputs[0], shape))


def _matrix(nodes: Nodes, inputs: Any) -> Any:
    """Adds the nodes that compute the squash as a matrix in the object's own space, and returns their output.

    It scales about the point of the sphere that touches the surface, and adds the lag.
    """
    normal, vector = inputs["Normal"], nodes.vector
    to_world = nodes.add("GeometryNodeObjectInfo", {"Object": nodes.add("GeometryNodeSelfObject")[0]})["Transform"]
    to_own = nodes.add("FunctionNodeInvertMatrix", {0: to_world})[0]
    extra = nodes.number("SUBTRACT", inputs["Along"], inputs["Across"])

    def turned(direction: Any, matrix: Any) -> Any:
        return nodes.add("FunctionNodeTransformDirection", {0: direction, 1: matrix})[0]

    def scaled(own: Any) -> Any:
        world = turned(own, to_world)
        along = vector("SCALE", normal, nodes.number("MULTIPLY", vector("DOT_PRODUCT", world, normal), extra))
        return turned(vector("ADD", vector("SCALE", world, inputs["Across"]), along), to_own)

    contact = vector("SUBTRACT", inputs["Centre"], turned(vector("SCALE", normal, inputs["Radius"]), to_own))
    shift = vector("ADD", vector("SUBTRACT", contact, scaled(contact)), turned(inputs["Lag"], to_own))
    columns = [nodes.add("ShaderNodeSeparateXYZ", {0: column}) for column in (*map(scaled, AXES), shift)]
    cells: dict[str | int, Any] = {4 * i + row: column[row] for i, column in enumerate(columns) for row in range(3)}
    return nodes.add("FunctionNodeCombineMatrix", cells)[0]
