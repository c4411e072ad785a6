"""Makes an object a body of a common kind, with colliders and a launch that suit the scene."""

from collections.abc import Sequence
from typing import Any

from bpy.types import Object

from ...physics.core.vectors import ZERO, Vec, length, unit
from ..animation.own_animation import OwnAnimation
from ..animation.timeline import frame_rate
from ..base.language import say
from ..base.messages import RefusalError
from ..base.rotations import rotation_path
from ..probe.conflicts import check_editable, reshaping_constraints
from ..probe.selection import Selection
from ..properties.scene_settings import time_scale
from ..properties.settings import BodySettings, settings_of
from . import first_launch
from .masses import weigh_ball
from .meshes import add_floor
from .survey import Survey, survey

_MODES = {"BALL": "ROLL", "RICOCHET": "REFLECT", "WALKER": "SLIDE", "CAMERA": "FOLLOW", "FIGURE": "FOLLOW"}
# In radii: how far a new floor reaches on each side.
_FLOOR_REACH = 12.0
# A share of the colliders' diagonal: the radius for an object that has no shape, if that is under the setting.
_SHAPELESS_RADIUS = 0.02
# In radii: the steps that a walker takes. That is a stair for a person whose sphere is as tall as they are.
_STEP_HEIGHT = 0.4
# A share of a person's height: their radius.
_SLIMNESS = 1 / 7
# A share of a person's height: the length over which a camera glides on stairs.
_FOUR_TREADS = 0.65
# In seconds: how long a camera takes to ease off its path and back.
_CAMERA_SMOOTHING = 0.5
# In m/s²: the gravity that a launch is fitted to, if the scene has none.
_EARTH = 9.81
# The least rolling resistance that a launch is fitted to. Without any, no speed would be slow enough.
_LEAST_RESISTANCE = 0.001


def quick_start(kind: str, obj: Object, selected: Sequence[Object], scene: Any, view_layer: Any) -> Object | None:
    """Sets the object up as a BALL, RICOCHET, WALKER, CAMERA or FIGURE. If it refuses, it has changed nothing.

    In a scene with nothing to collide with it adds a floor, and returns that.
    """
    check_can_start(obj)
    settings = settings_of(obj)
    selection = Selection(view_layer, [other for other in selected if not settings_of(other).enabled], obj)
    colliders = selection.selected_colliders or selection.visible_colliders
    view_layer.update()
    site, floor = survey(obj, colliders, selection, view_layer.depsgraph), None
    if not site.world.triangle_count and kind != "CAMERA":
        reach = _FLOOR_REACH * site.radius + max(site.centre[2], 0.0)
        floor = add_floor(site.centre, site.radius, reach, scene.collection)
        view_layer.update()
        site = survey(obj, [floor], selection, view_layer.depsgraph)
    settings.enabled, settings.mode, settings.joint = True, _MODES[kind], "FREE"
    choose_colliders(settings, [] if floor else selection.selected_colliders)
    if not (site.has_shape or settings.is_property_set("radius")) and site.world.size:
        fitting = _SLIMNESS * settings.height if kind == "FIGURE" else _SHAPELESS_RADIUS * site.world.size
        settings.radius = min(settings.radius, two_digits(fitting))
        site = site._replace(radius=settings.radius)
    _set_motion(kind, obj, site, scene)
    if kind == "BALL":
        weigh_ball(obj, site.radius, view_layer)
    return floor


def check_can_start(obj: Object) -> None:
    check_editable(obj)
    if settings_of(obj).locked:
        raise RefusalError(say('"{name}" is locked. Switch off Lock first', name=obj.name))


def choose_colliders(settings: BodySettings, selected: Sequence[Object]) -> None:
    """Makes the body collide with the selected colliders, or with all that is visible if there are none."""
    settings.collider_source = "SELECTED" if selected else "VISIBLE"
    if selected:
        settings.remember([(collider.name, collider) for collider in selected])


def _set_motion(kind: str, obj: Object, site: Survey, scene: Any) -> None:
    settings = settings_of(obj)
    if kind == "BALL":
        gravity, resistance = length(scene.gravity[:]) or _EARTH, max(settings.rolling_resistance, _LEAST_RESISTANCE)
        _launch(settings, first_launch.for_a_ball(site, gravity, resistance))
        settings.key_spin = True
    elif kind == "RICOCHET":
        settings.use_gravity = False
        _launch(settings, first_launch.for_a_ricochet(site))
    elif kind == "WALKER":
        seconds = max(scene.frame_end - scene.frame_start, 1) * (time_scale(scene) or 1.0) / frame_rate(scene)
        settings.use_gravity, settings.step_height = True, two_digits(_STEP_HEIGHT * site.radius)
        _launch(settings, first_launch.for_a_walker(site, seconds))
    elif kind == "FIGURE":
        _make_a_figure(obj)
    else:
        settings.smoothing, settings.use_gravity, settings.face_path = _CAMERA_SMOOTHING, False, False


def _make_a_figure(obj: Any) -> None:
    """Sets up a walking capsule. It faces its way, unless something else turns it."""
    settings = settings_of(obj)
    settings.shape, settings.use_gravity, settings.smoothing = "CAPSULE", True, _CAMERA_SMOOTHING
    settings.property_unset("step_height")
    is_turned = OwnAnimation(obj).key_frames(rotation_path(obj.rotation_mode)) or reshaping_constraints(obj)
    settings.face_path = not is_turned
    if obj.type == "CAMERA":
        settings.forward_axis, settings.up_axis = "NEGATIVE_Z", "Y"
        settings.step_smoothing = two_digits(_FOUR_TREADS * settings.height)
    else:
        # Figures are modelled and imported to face -Y.
        along = obj.matrix_world.to_3x3().normalized()[1]
        axis = max(range(3), key=lambda axis: abs(along[axis]))
        settings.forward_axis, settings.use_distance = "NEGATIVE_" * (along[axis] > 0.0) + "XYZ"[axis], True


def _launch(settings: BodySettings, velocity: Vec) -> None:
    """Sets Speed and Direction, in numbers that are easy to read."""
    settings.direction_space, settings.speed = "WORLD", two_digits(length(velocity))
    if velocity != ZERO:
        settings.direction = [round(part, 3) + 0.0 for part in unit(velocity)]


def two_digits(value: float) -> float:
    """Rounds a setting to a number that is easy to read."""
    return float(f"{value:.2g}")
