"""Makes a baked body an animated rigid body, which pushes simulated ones, and takes that back."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.types import Object

from ..animation.timeline import Timeline
from ..base.language import say
from ..base.messages import RefusalError
from ..base.notices import Notice
from ..base.visibility import revealed
from ..probe.animation_probe import AnimationProbe
from ..properties.settings import settings_of


def check_can_be_rigid(obj: Object, scene: Any, last_frame: int) -> list[Notice]:
    """Refuses an object that cannot be made a rigid body. Returns warnings if the simulation will miss it."""
    world = scene.rigidbody_world
    if obj.type != "MESH":
        raise RefusalError(
            say(
                '"{name}" is no mesh, and only a mesh can be a rigid body. '
                "Bake a mesh, or switch off Push Rigid Bodies",
                name=obj.name,
            )
        )
    if not obj.rigid_body and (obj.override_library or (world and world.collection and world.collection.library)):
        raise RefusalError(
            say(
                '"{name}" or the Rigid Body World\'s collection comes from a library, so it cannot be made a rigid '
                "body. Make it local, or switch off Push Rigid Bodies",
                name=obj.name,
            )
        )
    if world and world.point_cache.is_baked:
        return [
            Notice(
                say("Rigid Body World is baked"),
                say(
                    'The Rigid Body World is baked, and will not feel "{name}" until its bake is deleted', name=obj.name
                ),
            )
        ]
    if world and world.point_cache.frame_end < last_frame and not _is_made_by_a_bake(world):
        return [
            Notice(
                say("Rigid Body World ends early"),
                say(
                    'The Rigid Body World ends at frame {frame_end}, and will not feel "{name}" after that. '
                    "Raise the End of its cache",
                    frame_end=world.point_cache.frame_end,
                    name=obj.name,
                ),
                world.point_cache.frame_end,
            )
        ]
    return []


@contextmanager
def unfelt(bodies: Sequence[Any]) -> Iterator[None]:
    """Keeps these rigid bodies from colliding inside the block, so that their last bake cannot change the next."""
    layers = {obj.rigid_body: obj.rigid_body.collision_collections[:] for obj in bodies if obj.rigid_body}
    try:
        for rigid, flags in layers.items():
            rigid.collision_collections = [False] * len(flags)
        yield
    finally:
        for rigid, flags in layers.items():
            rigid.collision_collections = flags


def make_rigid(obj: Any, is_ball: bool, last_frame: int, timeline: Timeline) -> None:
    """Makes the object an animated rigid body, and notes in its bake record what that changed.

    `is_ball` is whether a sphere fitted to its bounds is the one that was baked.
    """
    scene: Any = timeline.scene
    record = settings_of(obj).last_bake
    if not obj.rigid_body:
        is_new = not scene.rigidbody_world
        with _as_active(obj, timeline):
            bpy.ops.rigidbody.object_add(type="PASSIVE")
        record.made_rigid_body = True
        record.made_rigid_world |= is_new or _is_made_by_a_bake(scene.rigidbody_world)
        obj.rigid_body.collision_shape, obj.rigid_body.kinematic = "SPHERE" if is_ball else "CONVEX_HULL", True
        obj.rigid_body.mesh_source = "FINAL"
        if is_new:
            scene.rigidbody_world.point_cache.frame_start = scene.frame_start
    if record.made_rigid_world and scene.rigidbody_world:
        cache = scene.rigidbody_world.point_cache
        cache.frame_end = max(cache.frame_end, scene.frame_end, last_frame)
    if not obj.rigid_body.kinematic:
        obj.rigid_body.kinematic, record.made_animated = True, True
    _forget_simulation(scene)


def make_shape_safe(obj: Any) -> list[Notice]:
    """Avoids a crash with a rigid body whose mesh changes. Carom's own sphere becomes a hull; others return a warning.

    Only for a hull or a mesh does Blender's simulation wait for the object's mesh. For another shape it may read
    the bounds while a second thread remakes that mesh, and crash.
    """
    rigid = obj.rigid_body
    waits = rigid and rigid.collision_shape in {"CONVEX_HULL", "MESH"} and rigid.mesh_source != "BASE"
    if not rigid or waits or not AnimationProbe().remakes_mesh(obj):
        return []
    if settings_of(obj).last_bake.made_rigid_body and rigid.collision_shape == "SPHERE":
        rigid.collision_shape = "CONVEX_HULL"
        return []
    return [
        Notice(
            say("Its rigid body shape is unsafe"),
            say(
                '"{name}" is a rigid body whose mesh changes, as with Flash or Squash, and its collision shape can '
                "then crash Blender. Set its Shape to Convex Hull, and its Source to Final",
                name=obj.name,
            ),
        )
    ]


def _is_made_by_a_bake(world: Any) -> bool:
    """Whether a bake added this Rigid Body World to the scene."""
    members = world.collection.objects if world.collection else ()
    return any(settings_of(obj).last_bake.made_rigid_world for obj in members)


def take_back_rigid(obj: Any, timeline: Timeline) -> None:
    """Undoes what `make_rigid` changed. A Rigid Body World that a bake added goes with its last member."""
    scene: Any = timeline.scene
    record = settings_of(obj).last_bake
    if obj.rigid_body and record.made_rigid_body:
        with _as_active(obj, timeline):
            bpy.ops.rigidbody.object_remove()
            world = scene.rigidbody_world
            if record.made_rigid_world and world and world.collection and not world.collection.all_objects:
                collection = world.collection
                bpy.ops.rigidbody.world_remove()
                bpy.data.collections.remove(collection)
    elif obj.rigid_body and record.made_animated:
        obj.rigid_body.kinematic = False
    if obj.rigid_body or record.made_rigid_body:
        _forget_simulation(scene)
    record.made_rigid_body = record.made_rigid_world = record.made_animated = False


def _forget_simulation(scene: Any) -> None:
    """Marks the rigid body cache as outdated. New keys do not do that, but a setting that is set again does."""
    if world := scene.rigidbody_world:
        world.time_scale = world.time_scale


@contextmanager
def _as_active(obj: Object, timeline: Timeline) -> Iterator[None]:
    """Makes the object visible and active inside the block, for Blender's rigid body operators."""
    context: Any = bpy.context
    with (
        revealed(timeline.scene, timeline.view_layer, [obj]),
        context.temp_override(scene=timeline.scene, object=obj, active_object=obj),
    ):
        yield
