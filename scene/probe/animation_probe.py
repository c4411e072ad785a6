"""Tells from an object's set-up whether it may move or deform as the frame changes."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Collection, FCurve, NodeTree, Object, Texture

from ..animation.actions import active_curves, playing_strips
from ..animation.key_tables import ELASTIC, INTERPOLATION, LEFT_VALUE, RIGHT_VALUE, VALUE, read_keys
from ..animation.own_modifiers import effect_of, modifiers_read
from ..base.rotations import ROTATION_PATHS
from .parent_motion import ParentMotion

DELTA_ROTATION_PATHS = ("delta_rotation_euler", "delta_rotation_quaternion")
SCALE_PATHS = ("scale", "delta_scale")
TRANSFORM_PATHS = ("location", "delta_location", *ROTATION_PATHS, *DELTA_ROTATION_PATHS, *SCALE_PATHS)
_SHAPE_PATHS = (*TRANSFORM_PATHS, "modifiers", "pose")
_PARENTING_PATHS = ("parent", "matrix_", "rotation_mode")

_TIME_DEPENDENT_MODIFIERS = {
    *("BUILD", "CLOTH", "DYNAMIC_PAINT", "EXPLODE", "MESH_CACHE", "MESH_SEQUENCE_CACHE", "OCEAN", "SOFT_BODY", "WAVE"),
}
# They give the same mesh wherever the object is, unless they refer to another object.
_LOCAL_MODIFIERS = {
    *("ARRAY", "BEVEL", "COLLISION", "DECIMATE", "EDGE_SPLIT", "MIRROR", "MULTIRES", "REMESH", "SCREW", "SKIN"),
    *("SOLIDIFY", "SUBSURF", "TRIANGULATE", "WEIGHTED_NORMAL", "WELD", "WIREFRAME"),
}
_TIME_DEPENDENT_NODES = {"GeometryNodeInputSceneTime", "GeometryNodeSimulationOutput"}


def _varies(curve: FCurve) -> bool:
    """Whether an F-curve may play different values on different frames."""
    if curve.mute:
        return False
    keys = read_keys(curve)
    values = keys[:, (VALUE, LEFT_VALUE, RIGHT_VALUE)]
    # An elastic segment swings even between equal values.
    swings = (keys[:-1, INTERPOLATION] == ELASTIC).any()
    return bool(curve.modifiers or curve.sampled_points or swings or (len(values) and np.ptp(values)))


def live_drivers(owner: Any) -> list[FCurve]:
    """Returns a data block's drivers that are not muted."""
    return [driver for driver in owner.animation_data.drivers if not driver.mute] if owner.animation_data else []


def is_animated(owner: Any, paths: tuple[str, ...] = ("",)) -> bool:
    """Whether keys or drivers change a property whose data path starts with one of `paths`."""
    if not getattr(owner, "animation_data", None):
        return False
    if any(driver.data_path.startswith(paths) for driver in live_drivers(owner)):
        return True
    # A strip of one pose still moves things as it starts, ends or blends.
    if any(curve.data_path.startswith(paths) for _, curves in playing_strips(owner) for curve in curves):
        return True
    return any(curve.data_path.startswith(paths) and _varies(curve) for curve in active_curves(owner))


def live_constraints(obj: Any) -> Iterator[Any]:
    """Yields the object's valid constraints that have an effect now, or are animated and so may have one."""
    for constraint in obj.constraints:
        if not constraint.is_valid:
            continue
        if (constraint.enabled and constraint.influence) or is_animated(obj, (constraint.path_from_id(),)):
            yield constraint


def is_simulated(obj: Object) -> bool:
    """Whether the object is an active rigid body that Blender's simulation may move on some frame."""
    rigid = obj.rigid_body
    return bool(
        rigid and rigid.type == "ACTIVE" and (not rigid.kinematic or is_animated(obj, ("rigid_body.kinematic",)))
    )


class Scripted(NamedTuple):
    """How a frame handler changes an object."""

    deforms: bool
    is_stepped: bool  # only on whole frames


class AnimationProbe:
    """Tells whether objects may move or deform, without changing the frame.

    In doubt, it says that they may. It remembers its answers, since many bodies ask about the same objects.
    """

    def __init__(self) -> None:
        self._scripted: Mapping[int, Scripted] = {}
        self._known: dict[Any, bool] = {}
        self._parents: dict[tuple[Any, ...], ParentMotion] = {}

    def learn(self, scripted: Mapping[int, Scripted]) -> None:
        """Takes note of the objects that frame handlers change, by `session_uid`."""
        self._scripted = scripted
        self._known.clear()

    def is_stepped(self, obj: Object) -> bool:
        """Whether a frame handler changes the object on whole frames only."""
        return obj.session_uid in self._scripted and self._scripted[obj.session_uid].is_stepped

    def of_parent(self, obj: Any) -> ParentMotion:
        """Returns the motion of the object's parent, without the parent inverse.

        All objects that are attached in the same way share it.
        """
        return self._parents.setdefault(attachment_of(obj), ParentMotion())

    def is_fixed_to_parent(self, obj: Any) -> bool:
        """Whether it has a parent, and nothing else moves it. Even a constant limit may, as the parent moves."""
        if not obj.parent or self._moves_by_itself(obj):
            return False
        return not is_animated(obj, _PARENTING_PATHS) and not any(live_constraints(obj))

    def changes(self, obj: Any) -> bool:
        """Whether its place or its shape may differ between frames."""
        if obj is None:
            return False
        if obj not in self._known:
            self._known[obj] = False  # objects can depend on each other in a circle
            self._known[obj] = self._moves(obj) or self._deforms(obj)
        return self._known[obj]

    def remakes_mesh(self, obj: Any) -> bool:
        """Whether Blender may evaluate its mesh anew on each frame."""
        return is_animated(obj, ("modifiers",)) or self._deforms(obj)

    def _moves(self, obj: Any) -> bool:
        return self.changes(obj.parent) or self._moves_by_itself(obj)

    def _moves_by_itself(self, obj: Any) -> bool:
        """Whether its own animation, a simulation, a frame handler or a constraint may change it."""
        if is_animated(obj, _SHAPE_PATHS) or is_simulated(obj) or obj.session_uid in self._scripted:
            return True
        return any(self.follows_something(obj, constraint) for constraint in live_constraints(obj))

    def follows_something(self, obj: Any, constraint: Any) -> bool:
        """Whether the effect of one of the object's constraints may differ between frames."""
        if any(map(self.changes, targets_of(constraint))) or is_animated(obj, (constraint.path_from_id(),)):
            return True
        if hasattr(constraint, "target") or hasattr(constraint, "targets"):
            return False
        return not constraint.type.startswith(("LIMIT_", "MAINTAIN_"))

    def _deforms(self, obj: Any) -> bool:
        """Whether its data, particles, bones, instances or modifiers' inputs may change its shape between frames."""
        if obj.session_uid in self._scripted and self._scripted[obj.session_uid].deforms:
            return True
        if obj.type in {"MESH", "CURVE", "SURFACE", "FONT", "META", "LATTICE"} and (
            is_animated(obj.data) or is_animated(getattr(obj.data, "shape_keys", None))
        ):
            return True
        if obj.type in {"CURVE", "FONT"} and any(map(self._input_changes, pointers(obj.data))):
            return True
        if any(_emits_lasting_objects(system.settings) for system in obj.particle_systems):
            return True
        if obj.type == "ARMATURE" and any(
            self.follows_something(obj, c) for b in obj.pose.bones for c in b.constraints
        ):
            return True
        if obj.instance_type == "COLLECTION" and self._input_changes(obj.instance_collection):
            return True
        if obj.instance_type in {"VERTS", "FACES"} and any(
            self._moves_by_itself(child) or self._deforms(child) for child in obj.children
        ):
            return True
        return any(
            modifier.type in _TIME_DEPENDENT_MODIFIERS or any(map(self._input_changes, modifier_inputs(modifier)))
            for modifier in modifiers_read(obj)
            if modifier.show_viewport or modifier.show_render
        )

    def frozen_by(self, obj: Any, influences: set[Object]) -> Object | None:
        """Returns one of `influences` that is in Edit Mode and may keep this object from deforming, or None."""
        editing = sorted((other for other in influences if other.mode == "EDIT"), key=lambda other: other.name)
        return editing[0] if editing and (self._deforms(obj) or is_animated(obj, ("modifiers",))) else None

    def may_deform(self, obj: Any) -> bool:
        """Whether its vertices must be read again at each sample. It is False only if just its transform can change."""
        if self._deforms(obj) or is_animated(obj, ("modifiers",)) or obj.type == "META":
            return True
        has_deforming_parent = obj.parent and obj.parent_type in {"ARMATURE", "LATTICE"}
        if has_deforming_parent or obj.instance_type not in {"NONE", "COLLECTION"}:
            return True
        return any(
            modifier.type not in _LOCAL_MODIFIERS or any(isinstance(value, Object) for value in pointers(modifier))
            for modifier in modifiers_read(obj)
            if modifier.show_viewport or modifier.show_render
        )

    def is_loose(self, obj: Any) -> bool:
        """Whether Blender's rigid body simulation moves it, or one of its ancestors."""
        return any(is_simulated(carrier) for carrier in (obj, *ancestors(obj)))

    def resizes(self, obj: Any) -> bool:
        """Whether its bounds may differ between frames, other than by moving and turning."""
        scaled = any(is_animated(o, SCALE_PATHS) for o in (obj, *ancestors(obj)))
        own = tuple(modifier.path_from_id() for modifier in obj.modifiers if not effect_of(modifier))
        return scaled or is_animated(obj, own) or self._deforms(obj)

    def _input_changes(self, value: Any) -> bool:
        """Whether the input of a modifier or a node may change."""
        if isinstance(value, Collection):
            return any(self.changes(member) for member in value.all_objects)
        if isinstance(value, NodeTree):
            return self._tree_changes(value)
        if isinstance(value, Texture):
            return is_animated(value)
        return isinstance(value, Object) and self.changes(value)

    def _tree_changes(self, tree: Any) -> bool:
        """Whether a node tree may give different results on different frames."""
        if tree not in self._known:
            self._known[tree] = is_animated(tree) or any(
                node.bl_idname in _TIME_DEPENDENT_NODES
                or self._input_changes(getattr(node, "node_tree", None))
                or any(self._input_changes(getattr(socket, "default_value", None)) for socket in node.inputs)
                for node in tree.nodes
            )
        return self._known[tree]


def _emits_lasting_objects(settings: Any) -> bool:
    """Whether these particle settings emit instances that are there throughout the scene's range."""
    is_emitter = settings.type == "EMITTER" and settings.render_type in {"OBJECT", "COLLECTION"}
    return bool(is_emitter and not comes_and_goes(settings, bpy.context.scene))


def comes_and_goes(particles: Any, scene: Any) -> bool:
    """Whether some of these particles appear or vanish within the scene's range, as sparks and dust do."""
    if particles.type != "EMITTER":
        return False
    first_death = particles.frame_start + particles.lifetime * (1.0 - particles.lifetime_random)
    appears = particles.frame_end > scene.frame_start and not particles.show_unborn
    return bool(appears or (first_death <= scene.frame_end and not particles.use_dead))


def attachment_of(obj: Any) -> tuple[Any, ...]:
    """Returns a value that is equal for all objects which have the same parent, in the same way."""
    return obj.parent, obj.parent_type, obj.parent_bone, *obj.parent_vertices


def ancestors(obj: Object) -> Iterator[Object]:
    while obj.parent:
        obj = obj.parent
        yield obj


def targets_of(constraint: Any) -> list[Object]:
    """Returns all the objects that a constraint points to."""
    found = pointers(constraint) + [item.target for item in getattr(constraint, "targets", ())]
    return [value for value in found if isinstance(value, Object)]


def pointers(struct: Any) -> list[Any]:
    """Returns the values of all of a struct's pointer properties."""
    return [getattr(struct, p.identifier) for p in struct.bl_rna.properties if p.type == "POINTER"]


def modifier_inputs(modifier: Any) -> list[Any]:
    """Returns all that a modifier points to, and its inputs if it has geometry nodes. Blender 5.2 moved those."""
    found = pointers(modifier)
    if modifier.type == "NODES" and not hasattr(modifier, "properties"):
        found += modifier.values()
    elif modifier.type == "NODES" and (inputs := getattr(modifier.properties, "inputs", None)):
        found += [getattr(socket, "value", None) for socket in pointers(inputs)]
    return found
