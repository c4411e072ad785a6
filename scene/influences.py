"""What an object's motion depends on, as far as its set-up shows."""

from collections.abc import Iterable, Iterator
from typing import Any

from bpy.types import Collection, Object

from .actions import active_curves
from .key_tables import TIME, read_keys
from .motion import is_simulated, live_constraints, live_drivers, modifier_inputs, pointers, targets_of


def influences(obj: Object) -> set[Object]:
    """Itself, and the objects that it refers to, however indirectly."""
    found, pending = {obj}, [obj]
    while pending:
        fresh = {other for other in _referred(pending.pop()) if isinstance(other, Object)} - found
        found |= fresh
        pending += fresh
    return found


def _referred(obj: Any) -> Iterator[Any]:
    yield obj.parent
    constraints = [
        *live_constraints(obj),
        *(c for bone in (obj.pose.bones if obj.pose else ()) for c in bone.constraints),
    ]
    yield from (target for constraint in constraints for target in targets_of(constraint))
    yield from pointers(obj.data) if obj.type in {"CURVE", "FONT"} else ()
    yield from obj.children if obj.instance_type in {"VERTS", "FACES"} else ()
    for owner in _animated_parts(obj):
        drivers = [curve.driver for curve in live_drivers(owner) if curve.driver]
        yield from (target.id for driver in drivers for variable in driver.variables for target in variable.targets)
    for value in (
        obj.instance_collection,
        *(value for modifier in obj.modifiers for value in modifier_inputs(modifier)),
    ):
        yield from value.all_objects if isinstance(value, Collection) else (value,)


def _animated_parts(obj: Any) -> list[Any]:
    return [part for part in (obj, obj.data, getattr(obj.data, "shape_keys", None)) if hasattr(part, "animation_data")]


def key_frames(objects: Iterable[Object]) -> set[float]:
    curves = (curve for obj in objects for part in _animated_parts(obj) for curve in active_curves(part))
    return {frame for curve in curves for frame in read_keys(curve)[:, TIME].tolist()}


def simulation_starts(obj: Any, scene: Any) -> Iterator[int]:
    """The first frame of each simulation on it. Their frames must be visited in order."""
    if is_simulated(obj) and scene.rigidbody_world:
        yield scene.rigidbody_world.point_cache.frame_start
    yield from (system.point_cache.frame_start for system in obj.particle_systems if system.settings.type == "EMITTER")
    for modifier in obj.modifiers:
        if modifier.type in {"CLOTH", "SOFT_BODY"}:
            yield modifier.point_cache.frame_start
        elif modifier.type == "DYNAMIC_PAINT" and modifier.canvas_settings:
            yield from (surface.frame_start for surface in modifier.canvas_settings.canvas_surfaces)
        elif modifier.type == "NODES" and _has_a_simulation(modifier.node_group):
            yield scene.simulation_frame_start if scene.use_custom_simulation_range else scene.frame_start


def _has_a_simulation(tree: Any) -> bool:
    return bool(tree) and any(
        node.bl_idname == "GeometryNodeSimulationOutput" or _has_a_simulation(getattr(node, "node_tree", None))
        for node in tree.nodes
    )
