"""The modifier that squashes and stretches a body along a direction in the world, however the body is turned."""

from typing import Any

from .effects import ensure_effect, input_path, remove_effect, set_input, set_keys
from .key_tables import KeyTable
from .nodes import Nodes
from .shot import Shot
from .timeline import Timeline

_SQUASH = "Squash"
# The keyed inputs, and their rows among the tables.
_KEYED = {"Along": slice(0, 1), "Across": slice(1, 2), "Lag": slice(2, 5), "Normal": slice(5, 8)}


def write_squash(shot: Shot, tables: KeyTable, timeline: Timeline) -> None:
    obj: Any = shot.obj
    modifier = ensure_effect(obj, _SQUASH, _node_group)
    set_input(modifier, "Centre", tuple(shot.middle.tolist()))
    set_input(modifier, "Radius", shot.radius)
    for name, rows in _KEYED.items():
        set_keys(obj, input_path(modifier, name), tables[rows], timeline)


def remove_squash(obj: Any, timeline: Timeline) -> None:
    remove_effect(obj, _SQUASH, timeline)


def _node_group(name: str) -> Any:
    """It scales about the point of the sphere that touches the surface, and then shifts by the lag."""
    zero = "Vector", (0.0, 0.0, 0.0)
    nodes, inputs = Nodes.of_a_modifier(
        name, Along=("Float", 1.0), Across=("Float", 1.0), Lag=zero, Normal=zero, Centre=zero, Radius=("Float", 1.0)
    )
    normal, vector = inputs["Normal"], nodes.vector
    to_world = nodes.add("GeometryNodeObjectInfo", {"Object": nodes.add("GeometryNodeSelfObject")[0]})["Transform"]
    own = vector("SUBTRACT", nodes.add("GeometryNodeInputPosition")[0], inputs["Centre"])
    from_centre = nodes.add("FunctionNodeTransformDirection", {0: own, 1: to_world})[0]
    from_contact = vector("ADD", from_centre, vector("SCALE", normal, inputs["Radius"]))
    along = vector("SCALE", normal, vector("DOT_PRODUCT", from_contact, normal))
    across = vector("SUBTRACT", from_contact, along)
    shift = vector(
        "ADD",
        vector("SCALE", along, nodes.number("SUBTRACT", inputs["Along"], 1.0)),
        vector("SCALE", across, nodes.number("SUBTRACT", inputs["Across"], 1.0)),
    )
    to_own = nodes.add("FunctionNodeInvertMatrix", {0: to_world})[0]
    offset = nodes.add("FunctionNodeTransformDirection", {0: vector("ADD", shift, inputs["Lag"]), 1: to_own})[0]
    whole = nodes.add("GeometryNodeRealizeInstances", {0: inputs["Geometry"]})[0]
    return nodes.finish("NodeGroupOutput", nodes.add("GeometryNodeSetPosition", {0: whole, "Offset": offset})[0])
