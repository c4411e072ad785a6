"""Keys Time Scale so that it eases into slow motion round chosen impacts, between the artist's own keys.

The scene notes each such dip by its simulated moment. All are laid out anew at each press, so that one which comes
earlier takes the later ones along. Keys that have been edited since are the artist's, and stay as they are.
"""

import json
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..animation import key_tables as keys
from ..animation.actions import Scratch, curves_for, editable_bag, ensure_curve
from ..animation.key_tables import TIME, VALUE, KeyTable, as_table, in_time_order, read_keys, write_keys
from ..animation.timeline import frame_rate
from ..base import float32
from ..base.language import say
from ..base.limits import LAST_FRAME
from ..base.messages import RefusalError
from ..properties.scene_settings import HIGHEST_TIME_SCALE, TIME_SCALE_PATH, time_scale
from .time_scale import is_mixed, keyed_curve

# In frames: the least room between a dip and a key of the artist's.
_CLEARANCE = 0.25
# A share of its length. A dip that must be shortened to less is refused.
_LEAST_SHARE = 0.1
# In seconds. Two moments this near are one impact.
_SAME_MOMENT = 1e-4
# A count: the samples in each frame from which the time that passes is added up.
_SAMPLES_A_FRAME = 4
# In frames: how exactly a dip is centred on its moment.
_PRECISION = 0.01
# Blender's number for the handle type Auto Clamped.
_AUTO_CLAMPED = 4
# A count: the most steps in which time is added up, however far off the moment is.
_MOST_STEPS = 2000
_GROUP = "Carom"


class Dip(NamedTuple):
    """Slow motion round the moment that comes `seconds` after the frame `origin`. A .blend stores these in order."""

    origin: float
    seconds: float
    speed: float  # a share of the Time Scale that was there
    length: float  # in frames, of the slow part
    ease: float  # in frames, on each side


class Placed(NamedTuple):
    """Where a dip has come to lie."""

    centre: float
    end: float  # of the easing out
    is_shortened: bool


class _Run(NamedTuple):
    """Dips that share one slow part, and its four keys as frames and values."""

    dips: list[Dip]
    points: list[tuple[float, float]]


def add_dip(scene: Any, dip: Dip) -> Placed:
    """Keys a dip, in place of any that is round the same moment. Refusing, it has changed nothing."""
    curve = curves_for(scene, TIME_SCALE_PATH).get(0)
    _check_can_key(scene, curve)
    table = read_keys(curve) if curve else as_table([])
    note = json.loads(scene.carom.slow_motion_json or "{}")
    dips, base = [], time_scale(scene)
    for known, points in note.get("runs", ()):
        own = [np.flatnonzero((table[:, (TIME, VALUE)] == point).all(axis=1)) for point in points]
        if all(len(rows) for rows in own):
            table, base = np.delete(table, np.concatenate(own), axis=0), note["base"]
            dips += [Dip(*fields) for fields in known]
    scratch = Scratch()
    try:
        layout = _Layout(scene, table, base, scratch, curve.extrapolation if curve else "CONSTANT")
        dips = [each for each in dips if abs(layout.moment(each, dip.origin) - dip.seconds) > _SAME_MOMENT] + [dip]
        placed = {each: layout.add(each) for each in sorted(dips, key=lambda each: layout.moment(each, dip.origin))}
    finally:
        scratch.remove()
    write_keys(ensure_curve(_bag_of(scene), TIME_SCALE_PATH, 0, _GROUP), layout.table())
    scene.carom.slow_motion_json = json.dumps({"base": base, "runs": layout.runs})
    scene.animation_data.action.update_tag()
    return placed[dip]


def _bag_of(scene: Any) -> Any:
    """Returns the holder of the scene's curves. Keying Time Scale first gives it an action with the right slot."""
    if not curves_for(scene, TIME_SCALE_PATH):
        scene.carom.keyframe_insert("time_scale")
    return editable_bag(scene)


def _check_can_key(scene: Any, curve: Any) -> None:
    if scene.library or scene.override_library:
        raise RefusalError(say('The scene "{name}" is linked, so it cannot be keyed. Make it local', name=scene.name))
    if is_mixed(scene) or (curve and any(not modifier.mute for modifier in curve.modifiers)):
        text = say(
            'The Time Scale of "{name}" has a driver, an NLA strip or a modifier, which keys would not get past. '
            "Remove that, or shape the slow motion there",
            name=scene.name,
        )
        raise RefusalError(text)
    if curve and (curve.lock or curve.sampled_points or (curve.keyframe_points and keyed_curve(scene) is None)):
        text = say(
            'The Time Scale curve of "{name}" is locked, muted or sampled. Undo that in the Graph Editor',
            name=scene.name,
        )
        raise RefusalError(text)


class _Layout:
    """Places dips one after another among the artist's keys, on a curve that is not the scene's."""

    def __init__(self, scene: Any, own: KeyTable, base: float, scratch: Scratch, extrapolation: str) -> None:
        """`base` is the Time Scale if the artist has no keys."""
        self._name, self._rate, self._own, self._base = scene.name, frame_rate(scene), own, base
        self._plain, self._trial = scratch.curve(own, extrapolation), scratch.curve(own, extrapolation)
        self.runs: list[_Run] = []

    def moment(self, dip: Dip, origin: float) -> float:
        """Returns the seconds from a frame to the dip's moment, without any dips."""
        return dip.seconds + self._seconds(self._plain_at, origin, dip.origin)

    def add(self, dip: Dip) -> Placed:
        """Places a dip after those so far. If it would overlap the last, it prolongs that one's slow part."""
        due = self._frame_of(dip)
        before = max((frame for frame in self._own[:, TIME].tolist() if frame <= due), default=-math.inf)
        after = min((frame for frame in self._own[:, TIME].tolist() if frame > due), default=math.inf)
        # The frames that would have shown what passes from the start of the easing to the moment.
        lead = 0.5 * (dip.ease * (1.0 + dip.speed) + dip.length * dip.speed)
        joins = bool(self.runs) and self.runs[-1].points[-1][0] > max(before, due - lead - _CLEARANCE)
        dips, start = self.runs.pop() if joins else _Run([], [])
        slow = start[1][1] if joins else dip.speed * self._plain_at(due)

        def share_at(centre: float) -> float:
            room = min(after - centre, math.inf if joins else centre - before) - _CLEARANCE
            return min(max(room / (0.5 * dip.length + dip.ease), 0.0), 1.0)

        def points_at(centre: float) -> list[tuple[float, float]]:
            half, ease = (max(share_at(centre), _PRECISION) * frames for frames in (0.5 * dip.length, dip.ease))
            first, last = centre - half - ease, centre + half + ease
            opening = start[:2] or [(first, self._plain_at(first)), (centre - half, slow)]
            points = [*opening, (centre + half, slow), (last, self._plain_at(last))]
            return [(float32.rounded(frame), float32.rounded(value)) for frame, value in points]

        def is_early(centre: float) -> bool:
            write_keys(self._trial, self.table(points_at(centre)))
            return self._seconds(self._trial.evaluate, dip.origin, centre) < dip.seconds

        centre = _first_frame_not(is_early, start[1][0] if joins else due, after)
        if share_at(centre) < _LEAST_SHARE:
            raise RefusalError(
                say(
                    'Slow motion has no room in "{name}" beside the Time Scale key on frame {frame:g}. '
                    "Move that key, or shape the ramp by hand",
                    name=self._name,
                    frame=before if not joins and centre - before < after - centre else min(after, LAST_FRAME),
                )
            )
        self.runs.append(_Run([*dips, dip], points_at(centre)))
        return Placed(centre, self.runs[-1].points[-1][0], share_at(centre) < 1.0)

    def table(self, more: Sequence[tuple[float, float]] = ()) -> KeyTable:
        """Returns the artist's keys with those of the runs, and those of one more."""
        runs = [run.points for run in self.runs] + [list(more)] * bool(more)
        return in_time_order(np.concatenate([self._own, *map(self._keys_of, runs)]))

    def _keys_of(self, points: list[tuple[float, float]]) -> KeyTable:
        """Returns the keys of one run, with level handles. After the last, the artist's interpolation goes on."""
        table = np.zeros((len(points), keys.WIDTH))
        table[:, (TIME, VALUE)] = points
        thirds = np.diff(table[:, TIME]) / 3.0
        table[:, keys.LEFT_TIME] = table[:, TIME] - np.append(thirds[0], thirds)
        table[:, keys.RIGHT_TIME] = table[:, TIME] + np.append(thirds, thirds[-1])
        table[:, keys.LEFT_VALUE] = table[:, keys.RIGHT_VALUE] = table[:, VALUE]
        table[:, (keys.INTERPOLATION, keys.LEFT_TYPE, keys.RIGHT_TYPE)] = keys.BEZIER, _AUTO_CLAMPED, _AUTO_CLAMPED
        if len(earlier := self._own[self._own[:, TIME] < points[0][0]]):
            table[-1, keys.INTERPOLATION] = earlier[-1, keys.INTERPOLATION]
            table[-1, keys.EASING] = earlier[-1, keys.EASING]
        return table

    def _plain_at(self, frame: float) -> float:
        return min(max(self._plain.evaluate(frame), 0.0), HIGHEST_TIME_SCALE) if len(self._own) else self._base

    def _frame_of(self, dip: Dip) -> float:
        """Returns the frame of a dip's moment, with the runs so far."""
        write_keys(self._trial, self.table())
        scale_at = self._trial.evaluate if self.runs else self._plain_at
        return _first_frame_not(lambda at: self._seconds(scale_at, dip.origin, at) < dip.seconds, dip.origin, math.inf)

    def _seconds(self, scale_at: Callable[[float], float], start: float, end: float) -> float:
        """Returns the simulated time between two frames, by Gauss's rule of two points between each two keys."""
        low, high = sorted((start, end))
        keyed = np.append(keys.read_points(self._trial)[:, TIME], self._own[:, TIME])
        count = min(math.ceil((high - low) * _SAMPLES_A_FRAME / 2), _MOST_STEPS)
        edges = np.union1d(np.linspace(low, high, count + 1), keyed.clip(low, high))
        middles, halves = 0.5 * (edges[1:] + edges[:-1]), 0.5 * np.diff(edges)
        scales = [[*map(scale_at, (middles + side * halves / math.sqrt(3.0)).tolist())] for side in (-1.0, 1.0)]
        return math.copysign(float((np.clip(scales, 0.0, None) * halves).sum()), end - start) / self._rate


def _first_frame_not(is_early: Callable[[float], bool], low: float, limit: float) -> float:
    """Returns the frame after `low` from which `is_early` no longer holds. It is no later than `limit`."""
    limit, step = min(limit, LAST_FRAME), 1.0
    while (high := min(low + step, limit)) < limit and is_early(high):
        low, step = high, 2.0 * step
    while high - low > _PRECISION:
        low, high = (middle, high) if is_early(middle := 0.5 * (low + high)) else (low, middle)
    return high
