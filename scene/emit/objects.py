"""The objects of an emission: a plain copy of the source, and copies of that for the bodies."""

from collections.abc import Iterator, Sequence
from typing import Any

import bpy
from bpy.types import Collection, Object

from ..animation.own_modifiers import DISTANCE, MADE_FOR, PULSE, effect_of
from ..animation.timeline import Timeline
from ..base.deleting import note_made
from ..base.rotations import rotation_path
from ..colouring.bodies import uncolour
from ..properties.emit_settings import EmitSettings
from ..properties.heap_settings import FillSettings, PictureSettings
from ..properties.settings import settings_of
from ..properties.throw_settings import ThrowSettings
from ..properties.track_settings import TrackSettings
from .emission import mark, unmark
from .launches import Launch

# It comes last by name, which is where Blender starts to look for the place of a new object.
_TEMPLATE_NAME = "~~Carom"
_DELTAS = {
    "delta_location": (0.0, 0.0, 0.0),
    "delta_rotation_euler": (0.0, 0.0, 0.0),
    "delta_rotation_quaternion": (1.0, 0.0, 0.0, 0.0),
    "delta_scale": (1.0, 1.0, 1.0),
}


def make_template(source: Any, colliders: Sequence[tuple[str, Object]], timeline: Timeline) -> Any:
    """Returns the copy of the source that the bodies are copied from.

    It looks like the source and has its settings, but nothing that moves it and nothing of its bake or its colours.
    """
    obj = still_copy(source, _TEMPLATE_NAME, timeline)
    settings = settings_of(obj)
    if (made := settings.last_bake.made()).pulse and made.own_pulse is None:
        obj.pop(PULSE, None)
    if made.distance and made.own_distance is None:
        obj.pop(DISTANCE, None)
    settings.last_bake.points_object = settings.last_bake.path_object = None
    settings.last_bake.forget()
    unmark(obj)
    uncolour(obj)
    settings.colouring.forget()
    settings.enabled, settings.direction_space = True, "WORLD"
    settings.inherit_velocity = settings.use_scene_range = settings.locked = False
    settings.collide_bodies, settings.use_hide = settings.emit_collide, settings.emit_hide
    settings.pins.clear()
    settings.use_loop, settings.nudges_json = False, ""
    if colliders:
        settings.remember(colliders)
    settings.emit_surface = settings.emit_striker = settings.picture_image = None
    settings.throw_launchers = settings.throw_instruments = None
    settings.track_plate = settings.track_region = settings.track_curve = None
    for group in (EmitSettings, FillSettings, PictureSettings, ThrowSettings, TrackSettings):
        for name in group.__annotations__:
            settings.property_unset(name)
    return obj


def still_copy(source: Any, name: str, timeline: Timeline) -> Any:
    """Returns a visible copy of an object, in no collection, without its effects and all that could move it."""
    obj = source.copy()
    if obj.override_library:
        obj = obj.make_local(clear_liboverride=True)
    obj.name = name
    obj.use_fake_user = obj.hide_viewport = obj.hide_render = obj.hide_select = False
    obj.pop(MADE_FOR, None)
    # A copy is selected as its original was, which can be changed only inside a view layer.
    timeline.scene.collection.objects.link(obj)
    obj.select_set(False, view_layer=timeline.view_layer)
    _remove_motion(obj)
    timeline.scene.collection.objects.unlink(obj)
    for modifier in [modifier for modifier in obj.modifiers if effect_of(modifier)]:
        obj.modifiers.remove(modifier)
    return obj


def _remove_motion(obj: Any) -> None:
    """Removes all that could move the object: animation, constraints, parent, delta transforms and rigid body."""
    obj.animation_data_clear()
    obj.constraints.clear()
    obj.parent = None
    for path, value in _DELTAS.items():
        setattr(obj, path, value)
    context: Any = bpy.context
    with context.temp_override(object=obj, active_object=obj):
        if obj.rigid_body_constraint:
            bpy.ops.rigidbody.constraint_remove()
        if obj.rigid_body:
            bpy.ops.rigidbody.object_remove()


def set_launch(obj: Any, launch: Launch) -> None:
    """Gives an object the transform, the launch settings and the range of a launch."""
    obj.location, obj.scale = launch.location, launch.scale
    setattr(obj, rotation_path(obj.rotation_mode), launch.rotation)
    settings = settings_of(obj)
    settings.direction, settings.speed, settings.radius = launch.direction, launch.speed, launch.radius
    settings.frame_start, settings.frame_end = launch.clock.start, launch.clock.end
    settings.subframe = launch.clock.subframe


def make_bodies(template: Any, launches: Sequence[Launch], source: Object, collection: Collection) -> Iterator[Object]:
    """Yields a new copy of the template for each launch, marked as emitted and linked into the collection."""
    for launch in launches:
        obj = template.copy()
        obj.name = launch.name
        set_launch(obj, launch)
        if settings_of(obj).is_capsule():
            settings_of(obj).height *= launch.radius / settings_of(template).radius
        mark(obj, source)
        note_made(obj)
        collection.objects.link(obj)
        yield obj
