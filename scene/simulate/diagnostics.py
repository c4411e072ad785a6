"""What a bake tells the user about a trajectory."""

import math

from ...physics import MOST_IMPACTS, MOST_SPEED, MOST_STEPS, Outcome, Trajectory
from ...physics.core.model import note_times
from ...physics.core.vectors import magnitude
from ..base.language import say
from ..base.messages import RefusalError, quoted
from ..base.notices import Notice
from ..base.units import length_text, speed_text
from ..inputs.launching import check_precision
from ..inputs.shot import Shot

# How many intervals of frames a warning lists. The rest are only counted, to keep it short.
_INTERVALS_SHOWN = 5


def diagnose(shot: Shot, trajectory: Trajectory) -> None:
    """Refuses a trajectory that is over a limit, and warns about one that the user would not expect."""
    frame = shot.clock.frame(trajectory.outcome_time)
    if trajectory.outcome is Outcome.TOO_MANY_IMPACTS:
        raise RefusalError(
            say(
                '"{name}" would pass the limit of {limit:,} impacts: it has {count:,} by frame {frame:.2f}. '
                "Lower its speed or bounciness, set Max Impacts, or shorten its range",
                name=shot.name,
                limit=MOST_IMPACTS,
                count=len(trajectory.impacts),
                frame=frame,
            )
        )
    if trajectory.outcome is Outcome.TOO_MANY_STEPS:
        raise RefusalError(
            say(
                '"{name}" passes the limit of {limit:,} steps along surfaces at frame {frame:.2f}. '
                "Collide with a simpler proxy, or shorten its range",
                name=shot.name,
                limit=MOST_STEPS,
                frame=frame,
            )
        )
    if trajectory.outcome is Outcome.TOO_FAST:
        raise RefusalError(
            say(
                '"{name}" is driven past {speed} by frame {frame:.2f}, by a surface that adds speed. '
                'Lower the Bounciness of "{surface}" or its speed, or set Max Impacts',
                name=shot.name,
                speed=speed_text(MOST_SPEED, shot.obj),
                frame=frame,
                surface=trajectory.impacts[-1].surface,
            )
        )
    if farthest := max(trajectory.impacts, key=lambda impact: magnitude(impact.point), default=None):
        check_precision(shot, farthest.point, shot.clock.frame(farthest.time))
    _warn(shot, trajectory, frame)


def _warn(shot: Shot, trajectory: Trajectory, frame: float) -> None:
    """Adds the trajectory's warnings to the shot's. `frame` is that of its outcome."""
    name, notices = shot.name, shot.notices
    if trajectory.pushed_out:
        notices.append(
            Notice(
                say("Pushed out at the start"),
                say(
                    '"{name}" started inside a collider or a body, and was pushed out by {length}',
                    name=name,
                    length=length_text(trajectory.pushed_out, shot.obj),
                ),
                shot.clock.start,
            )
        )
    if trajectory.started_in:
        notices.append(
            Notice(
                say("Starts inside {other}", other=trajectory.started_in),
                say(
                    '"{name}" starts inside "{other}" at frame {start}, and passes through other bodies until it '
                    "is clear of them. Move it, or switch off Collide with Bodies",
                    name=name,
                    other=trajectory.started_in,
                    start=shot.clock.start,
                ),
                shot.clock.start,
            )
        )
    if held := held_frames(shot, trajectory):
        notices.append(
            Notice(
                say("Held back from its path"),
                say('"{name}" is held back from its path in frames {frames}', name=name, frames=_listed(held)),
                held[0][0],
                is_warning=False,
            )
        )
    if trajectory.outcome is Outcome.STUCK:
        remedy = say("Lead its path round the obstacle") if shot.follows else say("Give it more room there")
        notices.append(
            Notice(
                say("Stuck"),
                say('"{name}" is stuck from frame {frame:.2f}. {remedy}', name=name, frame=frame, remedy=remedy),
                frame,
            )
        )
    if trajectory.outcome is Outcome.CRUSHED:
        notices.append(
            Notice(
                say("Crushed"),
                say(
                    '"{name}" is crushed by {names} at frame {frame:.2f}, and stands still from then. '
                    "Give it more room there",
                    name=name,
                    names=quoted(trajectory.crushed_by),
                    frame=frame,
                ),
                frame,
            )
        )
    if trajectory.breach:
        time, other = trajectory.breach
        has_stopped = trajectory.outcome in (Outcome.STOPPED, Outcome.CAUGHT) and time >= trajectory.outcome_time
        remedy = say("Give it more room, and animate without jumps")
        if has_stopped:
            remedy = say("It has stopped, and cannot give way to this or to anything later")
        notices.append(
            Notice(
                say("Enters {other}", other=other),
                say(
                    '"{name}" cannot be kept out of "{other}" at frame {frame:.2f}. {remedy}',
                    name=name,
                    other=other,
                    frame=shot.clock.frame(time),
                    remedy=remedy,
                ),
                shot.clock.frame(time),
            )
        )


def held_frames(shot: Shot, trajectory: Trajectory) -> list[tuple[float, float]]:
    """Returns the first and last frame of each interval in which a Follow body is held back from its path."""
    return [(shot.clock.frame(start), shot.clock.frame(end)) for start, end in trajectory.held]


def _listed(intervals: list[tuple[float, float]]) -> str:
    """Lists intervals for a message, widened to whole frames and joined where they overlap."""
    whole: list[tuple[float, float]] = []
    for start, end in intervals:
        note_times(whole, math.floor(round(start, 3)), math.ceil(round(end, 3)))
    shown = ", ".join(say("{start} to {end}", start=start, end=end) for start, end in whole[:_INTERVALS_SHOWN])
    return (
        shown
        if len(whole) <= _INTERVALS_SHOWN
        else say("{shown} and {count} more times", shown=shown, count=len(whole) - _INTERVALS_SHOWN)
    )
