"""The second stage of reading a body: its place and its sphere on its first frame, and then its launch."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import cast

import numpy as np
from bpy.types import Depsgraph

from ...physics import Body, Follow
from ...physics.core.arrays import Floats
from ...physics.core.solid import Solid
from ...physics.core.tolerances import SKIN
from ...physics.core.vectors import ONES, ZERO, Vec, as_vec, magnitude, multiply, scale
from ..animation.clock import Clock
from ..animation.timeline import Timeline
from ..base import float32
from ..base.language import say
from ..base.limits import COARSEST_ROUNDING
from ..base.messages import RefusalError, concerning
from ..base.notices import Notice
from ..base.rotations import rotation_path
from ..base.units import length_text
from ..pace.baked_pace import kept_pace
from ..probe.animation_probe import AnimationProbe
from ..probe.conflicts import reshaping_constraints
from .launcher import Launcher
from .modes import read_mode
from .pins import nudges_of
from .planning import check_settings
from .shot import FittedSolid, LaunchedShot, PlacedShot, PlannedShot, Shot
from .sphere import Bounds, FittedSphere, fitted_shape
from .transform_chain import Pose

# The least and the greatest width of a figure with its arms held out, over its height.
_T_POSE = 0.6, 1.2
# A share of a capsule's height. A person steps over this, and not on to a chair.
_KNEE = 0.2


def place_shot(
    shot: PlannedShot,
    start_values: dict[str, list[float]],
    timeline: Timeline,
    depsgraph: Depsgraph,
    bounds: Bounds | None,
    probe: AnimationProbe,
    read_solid: Callable[[PlannedShot, Pose], FittedSolid | None],
) -> PlacedShot:
    """Reads a body's pose, and fits its sphere unless it is a solid. The scene must show the body at its start."""
    axes = np.array([row[:3] for row in shot.obj.evaluated_get(depsgraph).matrix_world[:3]])
    mode = read_mode(shot.obj, timeline.scene, shot.notices)
    if shot.follows:
        mode = replace(cast(Follow, mode), smoothing=shot.settings.smoothing * shot.clock.scale)
    pose = shot.chain.shown_pose(shot.first_frame, depsgraph)
    if fitted := read_solid(shot, pose):
        solid, sphere = fitted.solid, _inner_sphere(fitted)
    else:
        solid, sphere = None, fitted_shape(shot.obj, bounds, axes, timeline.scene, shot.clock.start)
    if shot.settings.has_automatic_steps():
        mode = replace(cast(Follow, mode), step_height=_step_height(sphere, shot.settings.is_capsule()))
    middle, sizes = sphere.middle, np.sqrt((axes * axes).sum(axis=0))
    if bounds and not solid and (bounds[1] > bounds[0]).any():
        _check_fitted_sphere(shot, middle, probe)
    if bounds and shot.settings.is_capsule() and sphere.radius != shot.settings.radius:
        _note_a_t_pose(shot, sphere.radius, float(bounds[1][2] - bounds[0][2]))
    if shot.start.placed_at:
        # The sphere stays where the user saw it, though the object turns back from its baked rotation.
        swing = pose.arm(middle, shot.start.placed_at) - pose.arm(middle)
        pose = replace(pose, location=pose.location + swing)
    axes /= np.where(sizes > 0.0, sizes, 1.0)
    return shot.extended(
        PlacedShot, start_values=start_values, pose=pose, axes=axes, mode=mode, solid=solid, **sphere._asdict()
    )


def _inner_sphere(fitted: FittedSolid) -> FittedSphere:
    """Returns the sphere at a solid's position, as wide as the solid is thin."""
    radius = fitted.solid.shape.half_thickness
    is_off_centre = np.abs(fitted.position).max() > SKIN * radius
    return FittedSphere(np.linalg.solve(fitted.stretch, fitted.position) if is_off_centre else np.zeros(3), radius)


def _step_height(sphere: FittedSphere, is_capsule: bool) -> float:
    """Returns the steps that a figure takes, if Step Height has not been set."""
    return _KNEE * (2.0 * sphere.radius + math.hypot(*sphere.segment)) if is_capsule else sphere.radius


def _check_fitted_sphere(shot: PlannedShot, middle: Floats, probe: AnimationProbe) -> None:
    """Refuses an off-centre sphere that a constraint would swing, and warns if the body may change size."""
    if middle.any() and (reshaping := reshaping_constraints(shot.obj)):
        raise RefusalError(
            say(
                'The constraint "{constraint}" would swing "{name}" about an origin that is off centre. '
                "Disable it, or switch off Automatic Radius",
                constraint=reshaping[0].name,
                name=shot.name,
            )
        )
    if probe.resizes(shot.obj):
        shot.notices.append(
            Notice(
                say("Its sphere keeps its first size"),
                say(
                    '"{name}" may change size, but its sphere keeps the size it has at frame {start}',
                    name=shot.name,
                    start=shot.clock.start,
                ),
                shot.clock.start,
            )
        )


def _note_a_t_pose(shot: PlannedShot, radius: float, height: float) -> None:
    """Adds a note if a fitted capsule is about as wide as its figure is tall."""
    if _T_POSE[0] * height < 2.0 * radius < _T_POSE[1] * height:
        text = say(
            'The capsule of "{name}" is {width} wide, like its bounds at frame {start}. If that is the span of its '
            "arms, switch off Automatic Radius and set Radius",
            name=shot.name,
            width=length_text(2.0 * radius, shot.obj),
            start=shot.clock.start,
        )
        shot.notices.append(Notice(say("Its capsule is wide"), text, shot.clock.start, is_warning=False))


def launch_shot(shot: PlacedShot, shared: Clock) -> LaunchedShot:
    """Makes the simulator's body. Reading an inherited velocity changes the scene's frame."""
    shot, in_hand = _let_go(shot)
    settings, pose, clock = shot.settings, shot.pose, shot.clock
    is_unlocked = shot.follows or settings.is_jointed()
    free = ONES if is_unlocked else as_vec(tuple(0.0 if locked else 1.0 for locked in settings.lock_axes))
    inherited = ZERO
    if settings.inherit_velocity and not shot.follows:
        frame = shot.first_frame
        keyed, kept = (
            as_vec(shot.chain.velocity(pose, frame, shot.middle).tolist()),
            kept_pace(settings.last_bake, frame),
        )
        inherited = kept.velocity(frame, keyed) if kept else scale(keyed, clock.launch_fps(frame))
        if inherited == ZERO:
            shot.notices.append(
                Notice(
                    say("No velocity to inherit"),
                    say('"{name}" has no velocity to inherit at frame {start}', name=shot.name, start=clock.start),
                    clock.start,
                )
            )
    launcher = Launcher(shot.axes if settings.direction_space == "LOCAL" else None, free, inherited)
    centre = as_vec((pose.centre(shot.middle) + shot.offset).tolist())
    check_precision(shot, centre, clock.start)
    check_precision(shot, as_vec(pose.parent[:3, 3].tolist()), clock.start, is_parent=True)
    velocity, radius = _velocity(shot, launcher), shot.radius + (0.0 if shot.solid else settings.margin)
    nudges = nudges_of(settings.nudges_json, settings) if settings.nudges_json else ()
    most, layers = settings.max_bounces, settings.layers()
    body = Body(
        centre,
        velocity,
        radius,
        shot.mode,
        free,
        most,
        settings.mass,
        layers,
        nudges,
        segment=shot.segment,
        solid=shot.solid,
    )
    return shot.extended(
        LaunchedShot, launcher=launcher, body=body, launched=shared.time(clock.start), shared=shared, in_hand=in_hand
    )


def _let_go(shot: PlacedShot) -> tuple[PlacedShot, Pose | None]:
    """If a Child Of constraint is switched on the first frame, makes the body start as it arrives there.

    Returns the shot, and then also the pose that the body is to keep until that frame. A channel that the artist has
    keyed on that frame is left alone. It may change the scene's frame.
    """
    chain, frame, middle, pose = shot.chain, shot.first_frame, shot.middle, shot.pose
    if shot.follows or frame not in chain.switches:
        return shot, None
    before, turn = chain.arriving_pose(frame), rotation_path(pose.rotation_mode)
    keyed = {path: chain.own.key_frames(path) for path in ("location", turn)}
    location = before.location if keyed["location"] else pose.location
    in_hand = replace(before, location=location, rotation=before.rotation if keyed[turn] else pose.rotation)
    if turn in shot.paths and frame not in keyed[turn]:
        pose = pose.turned_like(in_hand)
    if shot.start.is_moved and "location" in chain.own.baked:
        # The user has moved the body where the bake showed it, so its place in the hand follows.
        in_hand = in_hand.centred_on(pose.centre(middle), middle)
    elif frame not in keyed["location"]:
        pose = pose.centred_on(in_hand.centre(middle), middle)
    return replace(shot, pose=pose, solid=shot.solid and _turned(shot.solid, shot.pose, pose)), in_hand


def _turned(solid: Solid, before: Pose, after: Pose) -> Solid:
    """Returns a solid as it is once its object has turned from one pose to another."""
    left, _, right = np.linalg.svd(after.world_turn() @ before.world_turn().T)
    joint = solid.joint and solid.joint._replace(axis=as_vec((left @ right @ solid.joint.axis).tolist()))
    return replace(solid, turn=left @ right @ solid.turn, joint=joint)


def aimed_anew(shot: Shot) -> Shot:
    """Makes a copy with the direction and the speed that are set now, without reading the scene again."""
    with concerning(shot.name):
        check_settings(shot.obj)
        check_direction(shot)
    return shot.launched_with(_velocity(shot, shot.launcher))


def _velocity(shot: PlannedShot, launcher: Launcher) -> Vec:
    return ZERO if shot.follows else launcher.velocity(shot.settings.direction[:], shot.settings.launch_speed())


def check_direction(shot: LaunchedShot) -> None:
    """Refuses a speed that has no direction to go in."""
    settings = shot.settings
    if shot.follows or not settings.launch_speed():
        return
    if not any(settings.direction):
        raise RefusalError(
            say('"{name}" has a speed but no direction. Set Direction, or set Speed to 0', name=shot.name)
        )
    direction = shot.launcher.in_world(settings.direction[:])
    if magnitude(multiply(direction, shot.launcher.free)) <= SKIN * magnitude(direction):
        raise RefusalError(
            say(
                '"{name}" has no direction along an axis that it can move on. Change Direction or Lock Axes',
                name=shot.name,
            )
        )


def check_precision(shot: PlacedShot, point: Vec, frame: float, is_parent: bool = False) -> None:
    """Refuses a point so far from the origin that float32 keys are too coarse for the body's radius."""
    distance = magnitude(point)
    if distance and float32.step(distance) > COARSEST_ROUNDING * shot.radius:
        verb = say("has a parent") if is_parent else say("is")
        raise RefusalError(
            say(
                '"{name}" {verb} {length} from the origin at frame {frame:.6g}, too far for keys to hold a radius of '
                "{radius}. Move the scene nearer the origin, or use a larger radius",
                name=shot.name,
                verb=verb,
                length=length_text(distance, shot.obj),
                frame=frame,
                radius=length_text(shot.radius, shot.obj),
            )
        )
