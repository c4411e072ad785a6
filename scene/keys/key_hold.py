"""Allows for a key's hold: near a key Blender plays that key's value, while a collider or a parent moves on."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

import numpy as np

from ...physics import Arc, Impact, Sphere
from ...physics.core.arrays import Floats
from ...physics.core.solid import PROMISED_SOLID_DEPTH
from ...physics.core.tolerances import DEEPEST_FIT, FIT, NEAR, PROMISED_DEPTH, SHORT_CUT
from ...physics.core.vectors import ZERO, Vec, as_vec, dot, length, multiply, sub
from ...physics.fit.orientation import turned
from ...physics.fit.solid_motion import SolidMotion
from ...physics.fit.spans import Span, Track
from ...physics.kinematic.collider import KinematicCollider
from ..animation.key_times import held_for, on_stored_frames
from ..base import float32
from ..base.tolerances import FINEST_GAP
from ..inputs.shot import Shot
from .drift_warnings import HELD_STRAY, warn_too_fast
from .playback_overlap import is_run_into, others_at

# In half thicknesses: how far a surface may get into a solid in a hold. The steps and the fit have the rest.
_SOLID_ROOM = 0.01

#: For a mover, and whether it is taken just before the key: each near surface's speed towards the body, and its room.
_Surfaces = Callable[[KinematicCollider, bool], Iterable[tuple[float, float]]]


def key_shifts(shot: Shot, spans: list[Span]) -> list[float]:
    """Returns for each span the frames to add to its end, so that no collider gets in while that key is held.

    The key comes before a surface that closes in, and after one that draws back. The path keeps its shape.
    """
    return [_shift(shot, as_vec(span.last), span.end) for span in spans]


def _shift(shot: Shot, place: Vec, frame: float) -> float:
    """Returns the frames by which to move a key at this place and frame. See `key_shifts`."""
    radius, time = shot.body.radius, shot.launched + shot.clock.time(frame)

    def surfaces(mover: KinematicCollider, arriving: bool) -> Iterator[tuple[float, float]]:
        for touch in mover.touches(place, time, (1.0 + NEAR) * radius, arriving=arriving):
            yield dot(touch.velocity, touch.normal), touch.distance - (1.0 - DEEPEST_FIT) * radius

    return _shift_from(shot, frame, surfaces)


def _shift_from(shot: Shot, frame: float, surfaces: _Surfaces) -> float:
    """Returns the frames by which to move a key, so that these surfaces use up no more than their room in its hold."""
    least_room, time = FIT * shot.body.radius, shot.launched + shot.clock.time(frame)
    # `needs[1]` is how much later the key must be, and `needs[-1]` how much earlier.
    hold, needs = held_for(frame) + 0.5 * float32.step(frame), {-1: 0.0, 1: 0.0}
    # A surface that is slower than this covers less than the least room in the hold.
    fps = shot.clock.fps_at(frame)
    harmless = least_room * fps / hold
    for mover in shot.movers:
        if not mover.may_exceed(harmless, time, time):
            continue
        for side in needs:
            for speed, room in surfaces(mover, side > 0):
                if (closing := -side * speed / fps) > 0.0:
                    needs[side] = max(needs[side], hold - max(room, least_room) / closing)
    return needs[1] - needs[-1]


class SolidKeyShifts:
    """Does for a solid what `key_shifts` does for a sphere."""

    def __init__(self, shot: Shot, motion: SolidMotion, impacts: Sequence[Impact]) -> None:
        assert shot.solid
        self._shot, self._motion, self._impacts = shot, motion, impacts
        self._impact_frames = [shot.clock.frame(impact.time) for impact in impacts]
        self._corners, self._reach = shot.solid.turn @ shot.solid.shape.points.T, shot.solid.shape.reach
        # The location and the rotation have most of their keys on the same frames.
        self._moved: dict[float, float] = {}

    def shifted(self, frames: Floats) -> Floats:
        """Returns these key times, with each inner one moved if it needs that and its neighbours leave room."""
        shifted = frames.copy()
        for number in range(1, len(frames) - 1):
            before, frame, after = shifted[number - 1 : number + 2].tolist()
            if frame not in self._moved:
                self._moved[frame] = self._wanted_frame(frame)
            if min((moved := self._moved[frame]) - before, after - moved) >= FINEST_GAP:
                shifted[number] = moved
        return shifted

    def _wanted_frame(self, frame: float) -> float:
        """Returns where a key at this frame is to be stored. That is the same frame, unless a mover would get in."""
        shift = _shift_from(self._shot, frame, partial(self._surfaces, frame)) if held_for(frame) else 0.0
        if not (shift and self._is_alone(frame)):
            return frame
        return float(on_stored_frames(np.array(frame + shift), np.ceil if shift > 0.0 else np.floor))

    def _surfaces(self, frame: float, mover: KinematicCollider, arriving: bool) -> Iterator[tuple[float, float]]:
        """Yields the surfaces that it strikes at this frame, and those that it lies wholly in front of."""
        shot, radius, times = self._shot, self._shot.body.radius, np.array([self._shot.clock.time(frame)])
        time, centre = shot.launched + float(times[0]), self._motion.positions_at(times)
        first, last = (bisect_left(self._impact_frames, frame + way * FINEST_GAP) for way in (-1, 1))
        for impact in self._impacts[first:last]:
            for touch in mover.touches(impact.point, shot.launched + impact.time, NEAR * radius, arriving=arriving):
                yield dot(touch.velocity, impact.normal), _SOLID_ROOM * radius
        if touches := mover.touches(as_vec(centre[:, 0].tolist()), time, (1.0 + NEAR) * self._reach, arriving=arriving):
            corners = centre + turned(self._motion.orientation.at(times), self._corners)
            for touch in touches:
                gap = float((touch.normal @ corners).min()) - dot(touch.normal, touch.point)
                if gap > -PROMISED_SOLID_DEPTH * radius:
                    yield dot(touch.velocity, touch.normal), gap + _SOLID_ROOM * radius

    def _is_alone(self, frame: float) -> bool:
        """Whether no other body is near. One that it pushes would keep its own time, and be run into for longer."""
        shot, time = self._shot, self._shot.clock.time(frame)
        centre = as_vec(self._motion.positions_at(np.array([time]))[:, 0].tolist())
        return all(
            other.distance_from(centre, ZERO, shot.launched + time)
            > (1.0 + NEAR) * (self._reach + (other.solid.shape.reach if other.solid else other.radius))
            for other in others_at(shot, shot.launched + time)
        )


def check_carried(
    shot: Shot, path: Track, keys: Iterable[float], carried: Callable[[float, float], Vec]
) -> Iterator[None]:
    """Warns if, in a key's hold, a parent carries the body into something or along a locked axis.

    `carried(key, frame)` is the body's centre at a frame of that hold. It yields after each key.
    """
    radius = shot.body.radius
    sphere = Sphere(shot.world, (1.0 - PROMISED_DEPTH + FIT) * radius)
    for key in keys:
        for frame in {key - held_for(key), key + held_for(key)} - {key}:
            if not path.knots[0] < frame < path.knots[-1]:
                continue
            true, shown = as_vec(path.at(frame)), carried(key, frame)
            stray = sub(shown, true)
            breaks_a_lock = length(sub(stray, multiply(stray, shot.body.free))) > HELD_STRAY * radius
            is_far = length(stray) > SHORT_CUT * radius
            if breaks_a_lock or (is_far and (sphere.sweep(Arc(true, stray, ZERO)) or is_run_into(shot, shown, frame))):
                warn_too_fast(shot, key)
                return
        yield
