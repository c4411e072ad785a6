"""Gives a body the size and the mass of its preset's real ball, and a scaled scene the Earth's gravity."""

import math
from collections.abc import Generator
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np

from ...physics import Sphere
from ...physics.core.arrays import Floats
from ...physics.core.vectors import dot, with_length
from ..animation.actions import curves_for
from ..animation.timeline import Timeline
from ..base.language import say
from ..base.messages import RefusalError
from ..base.unit_scale import metres_per_unit
from ..guidance.survey import survey
from ..inputs.shot import Shot
from ..probe.animation_probe import is_animated
from ..probe.conflicts import check_editable
from ..probe.selection import Selection, has_geometry
from ..properties.settings import settings_of
from ..simulate.reading import read_shots
from .files import Preset

# In m/s². A new scene has this number as its gravity, whatever its unit scale.
_EARTH = 9.81
# A share: a size or a mass that is this near the real one is real. The rules of most sports allow as much.
_NEAR_ENOUGH = 0.01
# In radii: a ball that is this near to touching a floor, above it or in it, lies on it.
_LYING = 0.05
# The cosine of the steepest slope that is a floor.
_FLOOR_COSINE = 0.5


class RealBall(NamedTuple):
    """A ball in the units in which the scene stores lengths and masses."""

    radius: float
    mass: float


def real_ball(preset: Preset | None, scene: Any) -> RealBall | None:
    """Returns the preset's ball, or None if it gives no diameter and mass."""
    numbers: list[Any] = [preset and preset.notes.get(name) for name in ("diameter", "mass")]
    if not all(isinstance(number, int | float) and 0.0 < number < math.inf for number in numbers):
        return None
    (diameter, mass), unit = numbers, metres_per_unit(scene)
    # Blender shows a mass multiplied by the cube of the unit scale.
    return RealBall(0.5 * diameter / unit, mass / unit**3)


def is_real(obj: Any, ball: RealBall, view_layer: Any) -> bool:
    """Whether the body has this size and mass already. It is quick enough for a panel."""
    settings = settings_of(obj)
    if not _is_near(settings.mass, ball.mass):
        return False
    if not settings.use_auto_radius:
        return _is_near(settings.radius, ball.radius)
    # Squash changes the shape that shows, from frame to frame.
    if settings.use_squash and _is_near(settings.last_bake.radius, ball.radius):
        return True
    if _is_near(0.5 * max(obj.dimensions), ball.radius):
        return True
    try:
        return _is_near(survey(obj, [], Selection(view_layer, [], obj), view_layer.depsgraph).radius, ball.radius)
    except RefusalError:
        return False


def _is_near(value: float, real: float) -> bool:
    return math.isclose(value, real, rel_tol=_NEAR_ENOUGH)


def make_real(obj: Any, ball: RealBall, scene: Any, view_layer: Any) -> Generator[float, None, None]:
    """Scales the body about its sphere's centre, or about where it lies on a floor. Refusing, it has changed nothing.

    Only the object changes, so others that share its mesh keep their size.
    """
    _check_can_change(obj)
    settings, selection = settings_of(obj), Selection(view_layer, [obj], obj)
    with closing(Timeline(scene, view_layer)) as timeline:
        (shot,), _ = yield from read_shots(selection, timeline, [obj])
    view_layer.update()
    site = survey(obj, [], selection, view_layer.depsgraph)
    # A solid's own radius is half its thickness, and a ball's size is its length.
    radius, has_shape = site.radius if shot.solid else shot.radius, site.has_shape
    if not _is_near(radius, ball.radius):
        factor = ball.radius / radius
        pose, shift = shot.pose, _settling(shot, factor, selection, view_layer)
        shift = pose.to_parent @ shift + (1.0 - factor) * (pose.arm(shot.middle) - pose.delta_location)
        # Keys would undo a change of Location.
        path = "delta_location" if curves_for(obj, "location") or is_animated(obj, ("location",)) else "location"
        is_scaled = has_shape or has_geometry(obj) or any(map(has_geometry, obj.children_recursive))
        for needed in ["scale"] * is_scaled + [path] * bool(shift.any()):
            _check_is_free(obj, needed)
        if is_scaled:
            obj.scale = np.array(obj.scale, np.float64) * factor
        if not has_shape:
            settings.radius = ball.radius
        setattr(obj, path, np.array(getattr(obj, path), np.float64) + shift)
    settings.mass = ball.mass


def _check_can_change(obj: Any) -> None:
    check_editable(obj)
    if settings_of(obj).locked:
        raise RefusalError(say('"{name}" is locked. Switch off Lock first', name=obj.name))
    if settings_of(obj).last_bake.kept_shots_json:
        raise RefusalError(
            say('"{name}" has a kept shot, which another size would spoil. Press Clear first', name=obj.name)
        )


def _check_is_free(obj: Any, path: str) -> None:
    """Refuses if keys, a driver or a constraint would undo a change of this property."""
    is_constrained = path == "scale" and any(
        each.enabled and each.influence and each.type in {"COPY_SCALE", "LIMIT_SCALE", "COPY_TRANSFORMS"}
        for each in obj.constraints
    )
    if is_constrained or curves_for(obj, path) or is_animated(obj, (path,)):
        raise RefusalError(
            say(
                '"{name}" cannot be resized while keys, a driver or a constraint set its {setting}. Remove those',
                name=obj.name,
                setting=obj.bl_rna.properties[path].name,
            )
        )


def _settling(shot: Shot, factor: float, selection: Selection, view_layer: Any) -> Floats:
    """Returns how far the centre must move for it to lie on the same floor once it is scaled, if it lies on one."""
    body, up = shot.body, with_length(shot.body.mode.gravity, -1.0)
    # Before the first bake, its colliders may not have been chosen yet.
    colliders = selection.colliders_of(shot.obj) or selection.visible_colliders
    world = survey(shot.obj, colliders, selection, view_layer.depsgraph).world
    height, margin = shot.radius, shot.settings.margin
    if shot.solid:
        height, margin = -float((shot.solid.shape.points @ shot.solid.turn.T @ up).min()), 0.0
    if height <= 0.0 or shot.settings.is_jointed():
        return np.zeros(3)
    touches = Sphere(world, (1.0 + _LYING) * (height + margin)).touches(body.position)
    floors = [each for each in touches if dot(each.normal, up) > _FLOOR_COSINE]
    floor = min(floors, key=lambda each: each.distance, default=None)
    if floor is None or floor.distance < (1.0 - _LYING) * height:
        return np.zeros(3)
    # A solid's hull may be a little larger than its mesh, which is what lies on the floor.
    height = min(height, floor.distance) if shot.solid else height
    shift: Floats = np.array(floor.normal) * (factor * height + margin - floor.distance)
    return shift


def earths_gravity(scene: Any) -> tuple[float, ...] | None:
    """Returns the gravity that the scene's unit scale calls for, if it has been left at the number for metres."""
    unit, gravity = metres_per_unit(scene), scene.gravity[:]
    is_left = _is_near(math.hypot(*gravity), _EARTH) and not _is_near(unit, 1.0)
    can_change = scene.use_gravity and not (scene.library or is_animated(scene, ("gravity",)))
    return tuple(part / unit for part in gravity) if is_left and can_change else None
