"""What an object's motion depends on, as far as its set-up shows."""

from collections.abc import Iterable, Iterator
from typing import Any

from bpy.types import Collection, Object

from .actions import active_curves
from .key_tables import TIME, read_keys
from .motion import is_simulated, live_constraints, live_drivers, modifier_inputs, pointers, targets_of

# Their frames must be visited in order. Geometry nodes may hold a simulation zone.
_SIMULATING = {"CLOTH", "SOFT_BODY", "DYNAMIC_PAINT", "PARTICLE_SYSTEM", "NODES"}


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


def is_stepped_in_time(obj: Object) -> bool:
    return is_simulated(obj) or any(modifier.type in _SIMULATING for modifier in obj.modifiers)
