"""A modifier that cuts a body's path down to a glowing streak behind it."""

from functools import partial
from typing import Any

import bpy

from ..animation.own_modifiers import MADE_FOR, effect_of, ensure_effect, input_path, set_input
from ..base.node_builder import Nodes
from ..properties.settings import BodySettings
from .points_and_path import ELAPSED, TUBE

TRACER = "Tracer"
#: The tracer of a path that has a speed ramp.
RAMPED_TRACER = "Ramped Tracer"
_GLOW = "carom_glow"
_PLACE = "carom_place"


def write_tracer(path: Any, settings: BodySettings, radius: float, frames: tuple[float, float]) -> None:
    """Adds or updates the tracer modifier on a path object. `frames` are the path's first and last."""
    effect, other = (RAMPED_TRACER, TRACER) if ELAPSED in path.data.attributes else (TRACER, RAMPED_TRACER)
    for modifier in [modifier for modifier in path.modifiers if effect_of(modifier) == other]:
        path.modifiers.remove(modifier)
    is_new = not any(effect_of(modifier) == effect for modifier in path.modifiers)
    modifier = ensure_effect(path, effect, partial(_node_group, is_ramped=effect == RAMPED_TRACER))
    if is_new:
        path.modifiers.move(len(path.modifiers) - 1, 0)
    glow = tuple(settings.tracer_strength * part for part in settings.tracer_color)
    inputs = {"Length": settings.tracer_length, "Radius": settings.tracer_width * radius, "Glow": glow}
    for name, value in (inputs | {"First": frames[0], "Last": frames[1]}).items():
        set_input(modifier, name, value)
    for tube in _tubes_with(path, None):
        set_input(tube, "Material", _material())


def remove_tracer(path: Any) -> None:
    for modifier in [modifier for modifier in path.modifiers if effect_of(modifier) in (TRACER, RAMPED_TRACER)]:
        path.modifiers.remove(modifier)
        for tube in _tubes_with(path, TRACER):
            set_input(tube, "Material", None)


def _tubes_with(path: Any, purpose: str | None) -> list[Any]:
    """Returns the path's tube modifiers whose material Carom made for this purpose, or that have none if it is None.

    So a material of the user's is never replaced.
    """
    tubes = [m for m in path.modifiers if effect_of(m) == TUBE and "Material" in m.node_group.interface.items_tree]
    materials = [path.path_resolve(input_path(tube, "Material")) for tube in tubes]
    return [tube for tube, used in zip(tubes, materials, strict=True) if (used and used.get(MADE_FOR, "")) == purpose]


def _material() -> Any:
    """Returns the emission material that all tracers share, and makes it if it is missing."""
    if known := next((m for m in bpy.data.materials if m.get(MADE_FOR) == TRACER and not m.library), None):
        return known
    material: Any = bpy.data.materials.new(f"Carom {TRACER}")
    material[MADE_FOR] = TRACER
    if material.node_tree is None:
        material.use_nodes = True
    material.node_tree.nodes.clear()
    nodes = Nodes(material.node_tree)
    glow = nodes.add("ShaderNodeAttribute", attribute_name=_GLOW)["Vector"]
    nodes.finish("ShaderNodeOutputMaterial", nodes.add("ShaderNodeEmission", {"Color": glow})[0])
    return material


def _node_group(name: str, is_ramped: bool) -> Any:
    """Builds the node group that trims the path to its last few frames, and tapers it.

    The curve is laid out along time, where trimming by length is trimming by frames, and then put back.
    With a speed ramp they are frames at the normal pace, so that the tracer slows down and freezes with its body.
    """
    floats = dict.fromkeys(("Length", "Radius", "First", "Last"), ("Float", 1.0))
    nodes, inputs = Nodes.of_a_modifier(name, Glow=("Vector", (1.0, 1.0, 1.0)), **floats)
    number, frame = nodes.number, nodes.attribute("frame", "FLOAT")
    now = nodes.add("GeometryNodeInputSceneTime")["Frame"]
    curve = nodes.add("GeometryNodeCurveSplineType", {0: inputs["Geometry"]}, spline_type="POLY")[0]
    curve = nodes.store(curve, _PLACE, "FLOAT_VECTOR", nodes.add("GeometryNodeInputPosition")[0])
    in_time = nodes.add("ShaderNodeCombineXYZ", {0: number("SUBTRACT", frame, inputs["First"])})[0]
    curve = nodes.add("GeometryNodeSetPosition", {0: curve, "Position": in_time})[0]
    since = head = number("SUBTRACT", now, inputs["First"])
    behind = number("SUBTRACT", now, frame)
    if is_ramped:
        elapsed = nodes.attribute(ELAPSED, "FLOAT")
        sampled = nodes.add("GeometryNodeSampleCurve", {0: curve, "Value": elapsed, "Length": since}, mode="LENGTH")
        head = number("ADD", sampled["Value"], number("MAXIMUM", number("SUBTRACT", now, inputs["Last"]), 0.0))
        behind, in_time = number("SUBTRACT", head, elapsed), nodes.add("ShaderNodeCombineXYZ", {0: elapsed})[0]
        curve = nodes.add("GeometryNodeSetPosition", {0: curve, "Position": in_time})[0]
    tail = number("SUBTRACT", head, inputs["Length"])
    curve = nodes.add("GeometryNodeTrimCurve", {0: curve, 4: tail, 5: head}, mode="LENGTH")[0]
    curve = nodes.add("GeometryNodeSetPosition", {0: curve, "Position": nodes.attribute(_PLACE, "FLOAT_VECTOR")})[0]
    age = number("DIVIDE", behind, inputs["Length"])
    fresh = number("MAXIMUM", number("SUBTRACT", 1.0, age), 0.0)
    radius = number("MULTIPLY", fresh, inputs["Radius"])
    curve = nodes.add("GeometryNodeSetCurveRadius", {0: curve, "Radius": radius})[0]
    curve = nodes.store(curve, _GLOW, "FLOAT_VECTOR", nodes.vector("SCALE", inputs["Glow"], fresh))
    gone = number("ADD", inputs["Last"], inputs["Length"])
    shows = number("MULTIPLY", number("GREATER_THAN", since, 0.0), number("LESS_THAN", now, gone))
    return nodes.finish("NodeGroupOutput", nodes.choice(shows, None, curve))
