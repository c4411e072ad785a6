"""The object that plays an emission as instances: a vertex for each span, and the nodes that evaluate them.

At any frame a living body has exactly three spans, in a row: of its centre, its rotation and its scale.
"""

from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...physics.core.arrays import Floats, Indices
from ...physics.core.vectors import ZERO
from ..animation.own_modifiers import MADE_FOR, ensure_effect, set_input
from ..base.node_builder import Nodes
from ..outputs.points_and_path import set_attribute
from ..probe.selection import INSTANCER
from ..properties.record import FORMAT_VERSION
from .instances import EmittedInstances

# The attributes with a span's four Bezier controls.
CONTROLS = ("position", "carom_leaving", "carom_arriving", "carom_last")
# A span plays from the first float32 frame in it until the first after it.
FROM = "carom_from"
UNTIL = "carom_until"
# By how many frames each of those lies after the span's true start or end.
FROM_LATE = "carom_from_late"
UNTIL_LATE = "carom_until_late"
# The frames of the body's launch and end, which give its age.
_BORN = "carom_born"
ENDS = "carom_ends"
# The number of channels that a body has: its centre, its rotation and its scale.
CHANNELS = 3


def span_mesh(name: str, instances: EmittedInstances) -> Any:
    """Returns a new mesh with a vertex for each span that plays, and its controls and frames as attributes."""
    channels = instances.channels
    counts = np.array([len(channel.controls) for channel in channels])
    starts = np.concatenate([channel.frames[:-1] for channel in channels])
    ends = np.concatenate([channel.frames[1:] for channel in channels])
    first, after = _next_float32(starts), _next_float32(ends)
    # A body still shows on its last frame.
    lasts = counts.cumsum() - 1
    after[lasts] += np.spacing(np.maximum(np.abs(after[lasts]), np.float32(1.0)))
    played = first < after
    mesh: Any = bpy.data.meshes.new(name)
    mesh[MADE_FOR], mesh["carom_format_version"] = INSTANCER, FORMAT_VERSION
    mesh.vertices.add(int(played.sum()))
    controls = np.concatenate([channel.controls for channel in channels])
    for index, attribute in enumerate(CONTROLS):
        set_attribute(mesh, attribute, "FLOAT_VECTOR", controls[played, index])
    times = {FROM: first, UNTIL: after, FROM_LATE: first - starts, UNTIL_LATE: after - ends}
    lives = instances.lives.repeat(CHANNELS, axis=0).repeat(counts, axis=0)
    times |= {_BORN: lives[:, 0], ENDS: lives[:, 1]}
    for attribute, values in times.items():
        set_attribute(mesh, attribute, "FLOAT", values[played])
    # By this, motion blur and shaders know an instance again while others come and go.
    numbers = (np.arange(len(channels), dtype=np.int32) // CHANNELS + 1).repeat(counts)
    mesh.attributes.new("id", "INT", "POINT").data.foreach_set("value", numbers[played])
    mesh.update()
    return mesh


def _next_float32(frames: Floats) -> Any:
    """Returns the frames rounded up to float32."""
    nearest = frames.astype(np.float32)
    return np.where(nearest < frames, np.nextafter(nearest, np.float32(np.inf)), nearest)


def read_attribute(mesh: Any, name: str) -> Floats:
    """Returns an attribute of the spans, with a number or a row for each."""
    attribute = mesh.attributes[name]
    is_vector = attribute.data_type == "FLOAT_VECTOR"
    shape = (len(mesh.vertices), 3) if is_vector else len(mesh.vertices)
    values = np.empty(shape, np.int32 if attribute.data_type == "INT" else np.float32)
    attribute.data.foreach_get("vector" if is_vector else "value", values.ravel())
    return values.astype(np.float64)


def channel_starts(mesh: Any) -> Indices:
    """Returns the rows of the spans at which a channel begins, without the first."""
    first, after, numbers = (read_attribute(mesh, name) for name in (FROM, UNTIL, "id"))
    # Each channel starts again at its body's launch.
    return np.flatnonzero((first[1:] < after[:-1]) | (numbers[1:] != numbers[:-1])) + 1


def last_centres(mesh: Any) -> Floats:
    """Returns where each instance's centre ends, in order of number."""
    lasts = np.append(channel_starts(mesh), len(mesh.vertices)) - 1
    centres: Floats = read_attribute(mesh, CONTROLS[-1])[lasts[::CHANNELS]]
    return centres


def play(instancer: Object, shape: Object, middle: Floats) -> None:
    """Gives the instancer the modifier that plays its spans as instances of `shape`, whose centre is at `middle`."""
    modifier = ensure_effect(instancer, INSTANCER, _node_group)
    set_input(modifier, "Object", shape)
    set_input(modifier, "Centre", tuple(middle.tolist()))


def _node_group(name: str) -> Any:
    """Builds the node group that evaluates the current frame's spans, and places an instance for each three."""
    nodes, inputs = Nodes.of_a_modifier(name, Object=("Object", None), Centre=("Vector", ZERO))
    number, frame = nodes.number, nodes.add("GeometryNodeInputSceneTime")["Frame"]
    first, after = (nodes.attribute(name, "FLOAT") for name in (FROM, UNTIL))
    is_played = number("SUBTRACT", number("LESS_THAN", frame, after), number("LESS_THAN", frame, first))
    spans = nodes.add("GeometryNodeSeparateGeometry", {0: inputs["Geometry"], "Selection": is_played})[0]
    # Measured from both ends, so that the rounding in a long span never shows at an impact.
    past = number("ADD", number("SUBTRACT", frame, first), nodes.attribute(FROM_LATE, "FLOAT"))
    left = number("SUBTRACT", number("SUBTRACT", after, frame), nodes.attribute(UNTIL_LATE, "FLOAT"))
    value = _bezier(nodes, past, number("MAXIMUM", left, 0.0))
    points = nodes.add("GeometryNodeSetPosition", {0: spans, "Position": value})[0]
    born, ends = (nodes.attribute(name, "FLOAT") for name in (_BORN, ENDS))
    age = nodes.add("ShaderNodeMapRange", {0: frame, 1: born, 2: ends})[0]
    points = nodes.store(points, "age", "FLOAT", age)
    index, position = nodes.add("GeometryNodeInputIndex")[0], nodes.add("GeometryNodeInputPosition")[0]
    euler, scale = (
        nodes.add("GeometryNodeFieldAtIndex", {"Index": row, "Value": position}, data_type="FLOAT_VECTOR")[0]
        for row in (number("ADD", index, 1.0), number("ADD", index, 2.0))
    )
    placing: dict[str | int, Any] = {
        "Points": points,
        "Selection": number("LESS_THAN", number("MODULO", index, CHANNELS), 0.5),
        "Instance": nodes.add("GeometryNodeObjectInfo", {"Object": inputs["Object"], "As Instance": True})["Geometry"],
        "Rotation": nodes.add("FunctionNodeEulerToRotation", {0: euler})[0],
        "Scale": scale,
    }
    placed = nodes.add("GeometryNodeInstanceOnPoints", placing)[0]
    back = nodes.vector("SCALE", inputs["Centre"], -1.0)
    centred = nodes.add("GeometryNodeTranslateInstances", {0: placed, "Translation": back, "Local Space": True})[0]
    return nodes.finish("NodeGroupOutput", centred)


def _bezier(nodes: Nodes, past: Any, left: Any) -> Any:
    """Adds the nodes that evaluate a span, `past` frames after its start and `left` before its end.

    They add offsets to the nearer end, so that a constant value stays exactly so.
    """
    number, vector = nodes.number, nodes.vector
    controls = [nodes.attribute(name, "FLOAT_VECTOR") for name in CONTROLS]
    duration = number("ADD", past, left)
    u, v = number("DIVIDE", past, duration), number("DIVIDE", left, duration)
    bulge = number("MULTIPLY", number("MULTIPLY", u, v), 3.0)
    weights = number("POWER", v, 3.0), number("MULTIPLY", bulge, v), number("MULTIPLY", bulge, u), number("POWER", u, 3)
    ends: dict[str | int, Any] = {"Switch": number("LESS_THAN", left, past), "False": controls[0], "True": controls[3]}
    nearer = nodes.add("GeometryNodeSwitch", ends, input_type="VECTOR")[0]
    offset, *others = (
        vector("SCALE", vector("SUBTRACT", control, nearer), weight)
        for control, weight in zip(controls, weights, strict=True)
    )
    for other in others:
        offset = vector("ADD", offset, other)
    return vector("ADD", nearer, offset)
