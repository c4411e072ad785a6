"""Slow Motion at Impact: keys the ramp, and moves what is set in frames along, so that the shot stays the same."""

import math
from contextlib import closing, suppress
from typing import Any, NamedTuple

from bpy.types import Object, Scene, ViewLayer

from ..animation.actions import strips_animate
from ..animation.clock import Clock
from ..animation.own_animation import OwnAnimation
from ..animation.timeline import Timeline
from ..base.language import say
from ..base.limits import LAST_FRAME
from ..base.messages import RefusalError, quoted
from ..inputs.planning import clock_of
from ..pace.baked_pace import BakedPace
from ..pace.slow_motion import Dip, add_dip
from ..pace.time_scale import scene_clock
from ..probe.animation_probe import AnimationProbe
from ..probe.conflicts import check_editable
from ..probe.selection import Selection
from ..properties.scene_settings import TIME_SCALE_PATH
from ..properties.settings import settings_of

# In frames. What a ramp moves by less is left where it is.
_UNMOVED = 0.02


class Slowed(NamedTuple):
    """The frame that the impact has after the next bake, and what else the user should know."""

    frame: float
    warnings: list[str]


def slow_down(
    obj: Object, frame: float, speed: float, length: float, ease: float, scene: Scene, view_layer: ViewLayer
) -> Slowed:
    """Eases into slow motion round what the body's bake shows on `frame`. Refusing, it has changed nothing."""
    settings, probe = settings_of(obj), AnimationProbe()
    if settings.mode == "FOLLOW" or settings.locked:
        text = say(
            '"{name}" is locked or follows its own animation, so Time Scale does not slow it. Choose another body',
            name=obj.name,
        )
        raise RefusalError(text)
    if not math.isfinite(speed + length + ease):
        raise RefusalError(say("Slow motion has a setting that is not a number. Type it in again"))
    own, bodies = clock_of(obj, scene), _bodies_of(scene)
    pace = BakedPace.unpacked(settings.last_bake.pace_json) or BakedPace(own.launch, own.fps)
    first, last = scene.frame_start, max(scene.frame_end, own.end, *(settings_of(each).frame_end for each in bodies))
    with closing(Timeline(scene, view_layer)) as timeline:
        before = scene_clock(timeline, min(first, own.start), last)
        origin = first if _has_free_launch(obj, scene) else own.launch
        seconds = before.seconds(origin, own.launch) + pace.seconds(frame)
        placed = add_dip(scene, Dip(origin, seconds, speed, length, ease))
        after = scene_clock(timeline, min(first, own.start), max(last, placed.end) + 2.0 * (length + ease))
        timeline.release(scene, TIME_SCALE_PATH)
    for body in bodies:
        _move_along(body, scene, before, after, probe)
    scene.frame_end = _whole(_moved(scene.frame_end, first, before, after), scene.frame_start)
    ranged: Any = scene if settings.use_scene_range else settings
    ranged.frame_end = max(ranged.frame_end, math.ceil(min(placed.end, placed.centre + 0.5 * length)))
    warnings = _about_movers(obj, view_layer, probe)
    if placed.is_shortened:
        warnings.append(say("The slow motion is shortened, to fit between your own Time Scale keys"))
    return Slowed(placed.centre, warnings)


def _bodies_of(scene: Scene) -> list[Object]:
    """Returns the bodies that go by Time Scale, and whose settings can be changed."""
    found = []
    for obj in (obj for obj in scene.objects if obj.is_property_set("carom")):
        if (settings := settings_of(obj)).enabled and not settings.locked and settings.mode != "FOLLOW":
            with suppress(RefusalError):
                check_editable(obj)
                found.append(obj)
    return found


def _has_free_launch(obj: Object, scene: Scene) -> bool:
    """Whether it is launched after the scene's start, and no animation leads up to that."""
    settings = settings_of(obj)
    if settings.use_scene_range or settings.frame_start < scene.frame_start or obj.parent or obj.constraints:
        return False
    return not (OwnAnimation(obj).key_frames("location") or strips_animate(obj, "location"))


def _moved(frame: float, origin: float, before: Clock, after: Clock) -> float:
    """Returns the frame that is as many simulated seconds after `origin` as this one was."""
    time = after.time(origin) + before.seconds(origin, frame)
    # In a freeze, it keeps its distance from the first frame of that.
    moved = after.frame(time) + frame - before.frame(before.time(frame))
    return frame if frame <= origin or abs(moved - frame) < _UNMOVED else min(moved, LAST_FRAME)


def _whole(frame: float, start: int) -> int:
    return max(round(frame), start + 1)


def _move_along(obj: Object, scene: Scene, before: Clock, after: Clock, probe: AnimationProbe) -> None:
    """Moves a body's launch, its end, and its pins on targets that stand still, to the same moments as before."""
    settings = settings_of(obj)
    launch = (scene if settings.use_scene_range else settings).frame_start + settings.subframe
    origin = scene.frame_start if _has_free_launch(obj, scene) else launch
    timed = [(pin, pin.target, name) for pin in settings.pins for name in ("frame", "end_frame", "solved_frame")]
    for owner, target, name in (*timed, (settings, settings.aim_target, "aim_frame")):
        if (frame := getattr(owner, name)) and not probe.changes(target):
            setattr(owner, name, _moved(frame, origin, before, after))
    if not settings.use_scene_range:
        if (moved := _moved(launch, origin, before, after)) != launch:
            settings.frame_start, settings.subframe = math.floor(moved), moved % 1.0
        settings.frame_end = _whole(_moved(settings.frame_end, origin, before, after), settings.frame_start)


def _about_movers(obj: Object, view_layer: ViewLayer, probe: AnimationProbe) -> list[str]:
    """Returns a warning if the body can meet anything that stays on its own frames."""
    selection, settings = Selection(view_layer, [], None), settings_of(obj)
    others = [other for other in selection.obstacles if settings_of(other).layers() & settings.layers()]
    with suppress(RefusalError):
        others += selection.colliders_of(obj)
    others += [target for target in settings.pin_targets() if target and not settings_of(target).enabled]
    if not (moving := sorted({other.name for other in others if probe.changes(other)})):
        return []
    text = say(
        'Slow motion does not slow {names}, so "{name}" may now take another path. Slow those keys down too',
        names=quoted(moving),
        name=obj.name,
    )
    return [text]
