"""Warnings for a body whose own channels cannot keep its sphere on the path."""

import math

import numpy as np

from ...physics.core.arrays import Floats
from ...physics.core.solid import PROMISED_SOLID_DEPTH
from ...physics.core.tolerances import FIT, FLOAT32_EPSILON, SHORT_CUT
from ...physics.fit.spans import Spline, Track
from ..animation.key_times import held_for
from ..base.language import say
from ..base.notices import Notice
from ..inputs.shot import Shot

# In float32 steps of its values: how far off Blender may play a Bezier curve.
_ROUNDINGS = 4
#: In radii: how far the sphere may leave its path while Blender holds a key. The key has itself used up `FIT`.
HELD_STRAY = SHORT_CUT - FIT


def warn_too_fast(shot: Shot, frame: float) -> None:
    """Adds the warning that keys cannot cancel out a parent's or the body's own animation from this frame."""
    shot.notices.append(
        Notice(
            say("Its parent moves too fast"),
            say(
                'The parent or own animation of "{name}" is too fast or too jittery to cancel out from frame '
                "{frame:.2f}, so it may stray from its path. Clear its parent for the bake",
                name=shot.name,
                frame=frame,
            ),
            frame,
        )
    )


def check_swing(shot: Shot, turning: Spline, locations: Spline) -> None:
    """Warns if the sphere is so far from the object's origin that its keyed rotation takes it off its path.

    It is moved by rounding in the rotation, and by turning while Blender holds a location key.
    """
    frames = _coarse_frames(shot, turning, SHORT_CUT * shot.radius)
    turns, keys = Track(turning.spans()), np.setdiff1d(locations.times, turning.times).tolist()
    frames += [key - held_for(key) for key in keys if _swing_while_held(shot, turns, key) > HELD_STRAY * shot.radius]
    _warn_of_swing(shot, frames)


def check_solid_swing(shot: Shot, turning: Spline) -> None:
    """Warns if a solid is so far from its object's origin that rounding in its keyed rotation may break the promise."""
    _warn_of_swing(shot, _coarse_frames(shot, turning, 0.5 * PROMISED_SOLID_DEPTH * shot.radius))


def check_solid_turns(shot: Shot, frames: Floats, turns: Floats, reach: float) -> None:
    """Warns if a solid turns too far between keys that cannot be closer. Each of `turns` begins on one of `frames`."""
    arm = reach + _off_centre(shot)
    if len(late := frames[arm * turns * turns / 8.0 > PROMISED_SOLID_DEPTH * shot.radius]):
        text = say(
            '"{name}" spins faster than keys can follow, and may stray from its path from frame {frame:.2f}. '
            "Lower its speed or its spin, or bake it earlier in the timeline",
            name=shot.name,
            frame=late[0],
        )
        shot.notices.append(Notice(say("Spins too fast for keys"), text, float(late[0])))


def _off_centre(shot: Shot) -> float:
    """Returns the distance in the world from the object's origin to the body's centre."""
    return math.hypot(*shot.pose.parent[:3, :3] @ (shot.pose.scale * shot.middle))


def _coarse_frames(shot: Shot, turning: Spline, distance: float) -> list[float]:
    """Returns the starts of the spans in which rounding in the rotation may move the centre by this distance."""
    rounding = _ROUNDINGS * FLOAT32_EPSILON * np.abs(turning.controls[3]).max(axis=0)
    frames: list[float] = turning.times[:-1][_off_centre(shot) * rounding > distance].tolist()
    return frames


def _warn_of_swing(shot: Shot, frames: list[float]) -> None:
    if frames:
        shot.notices.append(
            Notice(
                say("Its origin is too far off"),
                say(
                    '"{name}" turns about a centre too far from its origin for keys to hold, and may stray from its '
                    "path from frame {frames:.2f}. Use Set Origin, Origin to Geometry",
                    name=shot.name,
                    frames=min(frames),
                ),
                min(frames),
            )
        )


def _swing_while_held(shot: Shot, turns: Track, key: float) -> float:
    """Returns how far the rotation moves the sphere's centre while Blender holds the location key at `key`."""
    first, last = (shot.pose.arm(shot.middle, turns.at(frame)) for frame in (key, key + held_for(key)))
    return math.hypot(*shot.pose.parent[:3, :3] @ (last - first))
