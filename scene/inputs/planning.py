"""The first stage of reading a body: checks its settings, and finds its range and where it starts."""

import math

from bpy.types import Object, Scene

from ..animation.actions import strips_animate
from ..animation.clock import Clock
from ..animation.lead_in import bends_lead_in
from ..animation.own_animation import OwnAnimation
from ..animation.timeline import Timeline, frame_rate, time_stretch
from ..base.language import say
from ..base.limits import MOST_FRAMES
from ..base.messages import RefusalError
from ..base.notices import Notice
from ..base.rotations import rotation_path
from ..base.tolerances import FINEST_GAP
from ..probe.animation_probe import AnimationProbe, live_drivers
from ..probe.conflicts import check_keys_will_play, parenting_constraints, reshaping_constraints
from ..probe.dependencies import switch_frames
from ..properties.ball_settings import BallSettings
from ..properties.scene_settings import time_scale
from ..properties.settings import settings_of
from .rigid_bodies import check_can_be_rigid
from .shot import PlannedShot
from .start import Start
from .transform_chain import TransformChain


def clock_of(obj: Object, scene: Scene) -> Clock:
    """Reads a body's range, and refuses one that cannot be baked. If Time Scale is keyed, see `paced` for the rate."""
    settings = settings_of(obj)
    start, end = settings.frame_start, settings.frame_end
    if settings.use_scene_range:
        start, end = scene.frame_start, max(scene.frame_end, math.ceil(scene.frame_end * time_stretch(scene)))
    if end <= start:
        raise RefusalError(
            say(
                '"{name}" is to be baked from frame {start} to {end}. Set the end after the start',
                name=obj.name,
                start=start,
                end=end,
            )
        )
    end += settings.loops()
    if end - start >= MOST_FRAMES:
        raise RefusalError(
            say(
                '"{name}" is to be baked for {count:,} frames, over the limit of {limit:,}. Shorten its range',
                name=obj.name,
                count=end - start + 1,
                limit=MOST_FRAMES,
            )
        )
    subframe = 0.0 if settings.mode == "FOLLOW" else settings.subframe
    if not math.isfinite(subframe + time_scale(scene)):
        raise RefusalError(
            say('"{name}" has a Subframe or a Time Scale that is not a number. Type it in again', name=obj.name)
        )
    if start + subframe >= end:
        raise RefusalError(
            say(
                '"{name}" is launched on its last frame, {end}. Lower Subframe, or set a later end',
                name=obj.name,
                end=end,
            )
        )
    scale = time_scale(scene) or 1.0
    return Clock(start, end, frame_rate(scene) / scale, subframe, scale=scale)


def plan_shot(obj: Object, timeline: Timeline, probe: AnimationProbe, bodies: set[Object]) -> PlannedShot:
    """Makes a body's first record. Call it before the frame changes. `bodies` are all that are baked with it."""
    scene, settings = timeline.scene, settings_of(obj)
    clock, paths = clock_of(obj, scene), ["location"]
    if settings.face_path or settings.spins() or _would_pop(obj, clock):
        paths.append(rotation_path(obj.rotation_mode))
    check_settings(obj)
    notices = check_keys_will_play(obj, scene, paths, bodies)
    if settings.use_rigid_body:
        notices += check_can_be_rigid(obj, scene, clock.end)
    chain = TransformChain(obj, timeline, probe)
    first_frame = clock.launch if _is_led_to_launch(obj, chain.own, clock) else clock.start
    start = Start(obj, chain.own, first_frame, timeline.now)
    shot = PlannedShot(obj, obj.name, settings, clock, paths, chain, first_frame, start, notices)
    _warn_of_cut_easing(shot)
    return shot


def _would_pop(obj: Object, clock: Clock) -> bool:
    """Whether a Child Of constraint is switched within the range, and no keys of the artist's make up for its turn."""
    if not obj.constraints or settings_of(obj).mode == "FOLLOW":
        return False
    is_switched = parenting_constraints(obj) and any(clock.start <= frame <= clock.end for frame in switch_frames(obj))
    path = rotation_path(obj.rotation_mode)
    is_turned = OwnAnimation(obj).key_frames(path) or strips_animate(obj, path) or reshaping_constraints(obj)
    return bool(is_switched and not is_turned and all(curve.data_path != path for curve in live_drivers(obj)))


def check_settings(obj: Object) -> None:
    """Refuses settings that are not finite, or that contradict each other."""
    settings = settings_of(obj)
    numbers = (*settings.direction, settings.speed, settings.radius, settings.margin, settings.bounciness)
    numbers += (settings.field_weight, settings.height)
    numbers += (settings.mass, settings.catch_up, settings.smoothing, settings.nudge_angle, settings.nudge_bounce)
    if settings.mode in ("SLIDE", "FOLLOW"):
        numbers += (settings.max_slope, settings.step_height, settings.step_smoothing, settings.turn_time)
    if settings.mode == "ROLL":
        numbers += (settings.restitution, settings.friction, settings.rolling_resistance, settings.drag)
        numbers += (*settings.spin, settings.spin_bounce, settings.smooth_angle)
        numbers += tuple(getattr(settings, name) for name in BallSettings.__annotations__)
    if not all(map(math.isfinite, numbers)):
        raise RefusalError(
            say('"{name}" has a setting that is infinite or not a number. Type it in again', name=obj.name)
        )
    if settings.face_path and settings.forward_axis[-1] == settings.up_axis and not settings.is_upright():
        raise RefusalError(
            say('"{name}" has the same axis as Forward and Up. Choose another for one of them', name=obj.name)
        )


def _is_led_to_launch(obj: Object, own: OwnAnimation, clock: Clock) -> bool:
    """Whether the artist's keys, or a kept shot's, lead right up to a launch between two frames."""
    if not clock.subframe:
        return False
    gaps = [frame - clock.launch for frame in own.key_frames("location")]
    if settings_of(obj).last_bake.kept_events_json:
        return any(gap > -FINEST_GAP for gap in gaps)
    return any(abs(gap) < FINEST_GAP for gap in gaps)


def _warn_of_cut_easing(shot: PlannedShot) -> None:
    """Warns where the range cuts an easing curve, since Blender plays the whole easing in the part that is left."""
    own, clock = shot.chain.own, shot.clock
    own_keys = (table for path in shot.paths for table in own.tables(path))
    if any(keys is not None and bends_lead_in(keys, shot.first_frame) for keys in own_keys):
        shot.notices.append(
            Notice(
                say("Starts inside an easing curve"),
                say(
                    '"{name}" starts in the middle of an easing curve, whose pace changes before frame {start}. '
                    "Start the bake on a key",
                    name=shot.name,
                    start=clock.start,
                ),
                clock.start,
            )
        )
    if shot.follows and any(keys is not None and bends_lead_in(keys, clock.end) for keys in own.tables("location")):
        shot.notices.append(
            Notice(
                say("Ends inside an easing curve"),
                say(
                    '"{name}" ends in the middle of an easing curve, whose pace changes after frame {end}. '
                    "End the bake on a key",
                    name=shot.name,
                    end=clock.end,
                ),
                clock.end,
            )
        )
