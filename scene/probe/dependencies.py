"""What an object's motion depends on, as far as its set-up shows."""

from collections.abc import Iterable, Iterator
from typing import Any

from bpy.types import ID, Collection, NodeTree, Object

from ..animation.actions import active_curves
from ..animation.key_tables import CONSTANT, INTERPOLATION, TIME, VALUE, read_keys
from ..animation.own_modifiers import modifiers_read
from .animation_probe import is_simulated, live_constraints, live_drivers, modifier_inputs, pointers, targets_of

_CARRYING = {"CHILD_OF", "COPY_LOCATION", "COPY_TRANSFORMS"}


def influences(obj: Object) -> set[Object]:
    """Returns the object and all the objects that it refers to, however indirectly."""
    found, pending = {obj}, [obj]
    while pending:
        fresh = {other for other in _referred(pending.pop()) if isinstance(other, Object)} - found
        found |= fresh
        pending += fresh
    return found


def carriers(obj: Object) -> list[Object]:
    """Returns the object and all that take it along, nearest first: parents, and the targets of its constraints."""
    found = [obj]
    for each in found:
        held = (c for c in live_constraints(each) if c.type in _CARRYING)
        others = (each.parent, *(target for constraint in held for target in targets_of(constraint)))
        found += [other for other in dict.fromkeys(others) if other and other not in found]
    return found


def _referred(obj: Any) -> Iterator[Any]:
    """Yields all that the object refers to directly. Not all of that is an object, and some may be None."""
    yield obj.parent
    constraints = [
        *live_constraints(obj),
        *(c for bone in (obj.pose.bones if obj.pose else ()) for c in bone.constraints),
    ]
    yield from (target for constraint in constraints for target in targets_of(constraint))
    yield from pointers(obj.data) if obj.type in {"CURVE", "FONT"} else ()
    yield from obj.children if obj.instance_type in {"VERTS", "FACES"} else ()
    yield from (target.id for target in driver_targets(obj))
    for value in (
        obj.instance_collection,
        *modifier_sources(obj),
    ):
        yield from value.all_objects if isinstance(value, Collection) else (value,)


def driver_targets(obj: Any) -> list[Any]:
    """Returns the targets of the variables of all unmuted drivers on the object, its data and its shape keys."""
    drivers = [curve.driver for owner in _animated_parts(obj) for curve in live_drivers(owner) if curve.driver]
    return [target for driver in drivers for variable in driver.variables for target in variable.targets]


def modifier_sources(obj: Any) -> list[Any]:
    """Returns all that the object's modifiers point to, also from inside their node groups."""
    found = [value for modifier in modifiers_read(obj) for value in modifier_inputs(modifier)]
    for tree in found:
        for node in tree.nodes if isinstance(tree, NodeTree) else ():
            values = getattr(node, "node_tree", None), *(getattr(s, "default_value", None) for s in node.inputs)
            found += [value for value in values if isinstance(value, ID) and value not in found]
    return found


def _animated_parts(obj: Any) -> list[Any]:
    """Returns the object, its data and its shape keys, as far as those can be animated."""
    return [part for part in (obj, obj.data, getattr(obj.data, "shape_keys", None)) if hasattr(part, "animation_data")]


def key_frames(objects: Iterable[Object]) -> set[float]:
    """Returns the frames of all keys in the active actions of these objects, their data and their shape keys."""
    curves = (curve for obj in objects for part in _animated_parts(obj) for curve in active_curves(part))
    return {frame for curve in curves for frame in read_keys(curve)[:, TIME].tolist()}


def jump_frames(body: Object) -> list[float]:
    """Returns in order the frames at which Constant interpolation makes a value jump, on whatever carries the body."""
    curves = [c for other in influences(body) - {body} for part in _animated_parts(other) for c in active_curves(part)]
    curves += [curve for curve in active_curves(body) if curve.data_path.startswith(("constraints[", "delta_location"))]
    return _jumps_of(curves)


def switch_frames(body: Object) -> list[float]:
    """Returns in order the frames on which keys switch one of the body's Child Of constraints on or off."""
    holding = tuple(each.path_from_id() + "." for each in body.constraints if each.type == "CHILD_OF")
    return _jumps_of([curve for curve in active_curves(body) if curve.data_path.startswith(holding)]) if holding else []


def _jumps_of(curves: Iterable[Any]) -> list[float]:
    frames: set[float] = set()
    for keys in map(read_keys, curves):
        jumps = (keys[:-1, INTERPOLATION] == CONSTANT) & (keys[:-1, VALUE] != keys[1:, VALUE])
        frames.update(keys[1:, TIME][jumps].tolist())
    return sorted(frames)


def simulation_starts(obj: Any, scene: Any) -> Iterator[int]:
    """Yields the first frame of each simulation on the object. A simulation's frames must be visited in order."""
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


def session_numbers(obj: Any) -> Iterator[int]:
    """Yields the `session_uid` of the object, and of each data block that shapes or moves it."""
    blocks = [obj, obj.data, getattr(obj.data, "shape_keys", None), obj.instance_collection]
    for block in blocks + modifier_sources(obj) + [target.id for target in driver_targets(obj)]:
        if isinstance(block, ID):
            yield block.session_uid
            if (data := getattr(block, "animation_data", None)) and data.action:
                yield data.action.session_uid
