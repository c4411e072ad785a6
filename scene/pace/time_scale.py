"""Reads a keyed or driven Time Scale, and gives a clock that pace."""

import math
from collections.abc import Callable, Generator, Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from bpy.types import FCurve, Object

from ...physics.core.work import run_to_end
from ..animation.actions import active_curves, strips_animate
from ..animation.clock import Clock
from ..animation.key_tables import TIME, read_points
from ..animation.ramp import FROZEN, Ramp, Stretch
from ..animation.timeline import Timeline, frame_rate
from ..base import float32
from ..base.language import say
from ..base.messages import RefusalError
from ..base.tolerances import FINEST_GAP
from ..probe.animation_probe import live_drivers
from ..probe.dependencies import influences
from ..properties.scene_settings import HIGHEST_TIME_SCALE, TIME_SCALE_PATH, time_scale

# Shares of an interval at which its cubic is checked. They are uneven, so that no wave looks level from all samples.
_CHECKED_SHARES = (29 / 64, 29 / 32)
# In frames times a share of Time Scale: the time that one stretch may gain or lose. Blender's curves are no finer.
_TIME_ERROR = 2e-6
# The same as an amount, for a Time Scale near 0.
_LEAST_TIME_ERROR = 1e-9
# A count of frames that are read between two pauses.
_FRAMES_AT_ONCE = 16


def keyed_curve(scene: Any) -> FCurve | None:
    """Returns the curve of Time Scale in the scene's active action, if there is one that plays."""
    curves = (curve for curve in active_curves(scene) if curve.data_path == TIME_SCALE_PATH)
    return next((c for c in curves if not (c.mute or c.is_empty or (c.group and c.group.mute))), None)


def is_mixed(scene: Any) -> bool:
    """Whether a driver or the NLA has a part in Time Scale, so that no one curve tells its value."""
    if not (data := scene.animation_data):
        return False
    if strips_animate(scene, TIME_SCALE_PATH) or any(d.data_path == TIME_SCALE_PATH for d in live_drivers(scene)):
        return True
    is_plain = data.action_influence == 1.0 and data.action_blend_type == "REPLACE"
    is_plain = is_plain and not any(track.is_solo for track in data.nla_tracks)
    return not is_plain and keyed_curve(scene) is not None


def is_keyed(scene: Any) -> bool:
    """Whether Time Scale has keys, strips or a driver."""
    return keyed_curve(scene) is not None or is_mixed(scene)


def driving_objects(scene: Any) -> set[Object]:
    """Returns the objects that a driver of Time Scale reads, however indirectly."""
    drivers = (curve.driver for curve in live_drivers(scene) if curve.data_path == TIME_SCALE_PATH and curve.driver)
    read = (target.id for driver in drivers for variable in driver.variables for target in variable.targets)
    return {source for each in read if isinstance(each, Object) for source in influences(each)}


def paced(clock: Clock, timeline: Timeline) -> Generator[float, None, Clock]:
    """Returns the clock with the pace that Time Scale has over its range. It may change the frame.

    The scene's range is read too, so that the normal pace does not depend on which bodies are baked.
    """
    scene = timeline.scene
    if not is_keyed(scene) and time_scale(scene) >= FROZEN:
        return clock
    stretches: list[Stretch] = []
    first, last = min(clock.start, scene.frame_start), max(clock.end, scene.frame_end)
    # Targets are read from a frame before the range to one after it.
    for _ in _read(stretches, first - 1, last + 1, timeline):
        yield 0.0
    rate = frame_rate(scene)
    ramp = Ramp(stretches, rate)
    if (scale := ramp.steady_scale(first, last) or 0.0) >= FROZEN:
        return Clock(clock.start, clock.end, rate / scale, clock.subframe, scale=scale)
    return Clock(clock.start, clock.end, rate / ramp.normal, clock.subframe, ramp, ramp.normal)


def paced_at_once(clock: Clock, timeline: Timeline) -> Clock:
    """Returns what `paced` does, without pauses, and leaves the scene as the user had it."""
    try:
        return run_to_end(paced(clock, timeline))
    finally:
        if is_mixed(timeline.scene):
            timeline.restore()


def scene_clock(timeline: Timeline, start: float, end: float) -> Clock:
    """Returns the scene's pace as a clock that covers these frames. It leaves the scene as the user had it."""
    scale = time_scale(timeline.scene) or 1.0
    clock = Clock(math.floor(start), math.floor(end) + 1, frame_rate(timeline.scene) / scale, scale=scale)
    return paced_at_once(clock, timeline)


def _read(stretches: list[Stretch], first: int, last: int, timeline: Timeline) -> Iterator[None]:
    """Fills `stretches` for these frames. Those with one steady value are joined."""
    curve, scale_at = keyed_curve(timeline.scene), _player(timeline)
    keys = read_points(curve)[:, TIME].tolist() if curve else []
    for start, end in pairwise(sorted({*map(float, range(first, last + 1)), *(k for k in keys if first < k < last)})):
        for stretch in _fitted(scale_at, start, end):
            goes_on = stretch.is_steady and stretches and stretches[-1].scales == stretch.scales
            stretches.append(stretch._replace(start=stretches.pop().start) if goes_on else stretch)
        if start % _FRAMES_AT_ONCE == 0:
            yield
            # The user may have removed the curve during the pause.
            scale_at = _player(timeline)


def _player(timeline: Timeline) -> Callable[[float], float]:
    """Returns a function from a frame to the Time Scale that Blender plays there."""
    scene: Any = timeline.scene
    curve, mixed, typed = keyed_curve(scene), is_mixed(scene), time_scale(scene)

    def scale_at(frame: float) -> float:
        if mixed:
            timeline.go_to(frame)
            value = float(scene.evaluated_get(timeline.depsgraph()).carom.time_scale)
        else:
            value = curve.evaluate(frame) if curve else typed
        if math.isnan(value):
            text = say(
                'The Time Scale of "{name}" is not a number at frame {frame:.6g}. Mend its keys or its driver',
                name=scene.name,
                frame=frame,
            )
            raise RefusalError(text)
        return min(max(value, 0.0), HIGHEST_TIME_SCALE)

    return scale_at


def _fitted(scale_at: Callable[[float], float], start: float, end: float) -> Iterator[Stretch]:
    """Yields stretches that follow Time Scale from one frame to another, by halving those that do not."""
    length, step = end - start, float32.step(max(abs(start), abs(end), 1.0))
    # It may jump at either end, so those are read from just inside.
    inset = max(FINEST_GAP, step)
    if length < 16.0 * inset:
        middle = float32.rounded(start + 0.5 * length)
        value = scale_at(middle if middle < end else start)
        yield Stretch(start, end, (value,) * 4)
        return
    inner = [start + share * length for share in (0.25, 0.75, *_CHECKED_SHARES)]
    frames = [float32.rounded(frame) for frame in (start + inset, end - inset, *inner)]
    values = [scale_at(frame) for frame in frames]
    if min(values) == max(values):
        yield Stretch(start, end, (values[0],) * 4)
        return
    u = (np.array(frames) - start) / length
    weights = np.column_stack([(1 - u) ** 3, 3 * u * (1 - u) ** 2, 3 * u * u * (1 - u), u**3])
    scales = np.linalg.solve(weights[:4], values[:4]).clip(0.0)
    allowed = _TIME_ERROR * max(values) + (max(values) - min(values)) * step + _LEAST_TIME_ERROR
    if np.abs(weights @ scales - values).max() * length <= allowed:
        yield Stretch(start, end, tuple(scales.tolist()))
        return
    middle = float32.rounded(start + 0.5 * length)
    yield from _fitted(scale_at, start, middle)
    yield from _fitted(scale_at, middle, end)
