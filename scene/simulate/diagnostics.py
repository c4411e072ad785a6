"""What a bake tells the user about a trajectory."""

import math

from ...physics import MOST_IMPACTS, MOST_SPEED, MOST_STEPS, Outcome, Trajectory
from ...physics.core.model import note_times
from ...physics.core.vectors import magnitude
from ..base.messages import RefusalError, quoted
from ..inputs.launching import check_precision
from ..inputs.shot import Shot

# How many intervals of frames a warning lists. The rest are only counted, to keep it short.
_INTERVALS_SHOWN = 5


def diagnose(shot: Shot, trajectory: Trajectory) -> None:
    """Refuses a trajectory that is over a limit, and warns about one that the user would not expect."""
    frame = shot.clock.frame(trajectory.outcome_time)
    if trajectory.outcome is Outcome.TOO_MANY_IMPACTS:
        raise RefusalError(
            f'"{shot.name}" would pass the limit of {MOST_IMPACTS:,} impacts: it has {len(trajectory.impacts):,} '
            f"by frame {frame:.2f}. Lower its speed or bounciness, set Max Impacts, or shorten its range"
        )
    if trajectory.outcome is Outcome.TOO_MANY_STEPS:
        raise RefusalError(
            f'"{shot.name}" passes the limit of {MOST_STEPS:,} steps along surfaces at frame {frame:.2f}. '
            "Collide with a simpler proxy, or shorten its range"
        )
    if trajectory.outcome is Outcome.TOO_FAST:
        raise RefusalError(
            f'"{shot.name}" is driven past {MOST_SPEED:,.0f} units a second by frame {frame:.2f}, by a surface '
            f'that adds speed. Lower the Bounce of "{trajectory.impacts[-1].surface}" or its speed, or set Max Impacts'
        )
    if farthest := max(trajectory.impacts, key=lambda impact: magnitude(impact.point), default=None):
        check_precision(shot, farthest.point, shot.clock.frame(farthest.time))
    _warn(shot, trajectory, frame)


def _warn(shot: Shot, trajectory: Trajectory, frame: float) -> None:
    """Adds the trajectory's warnings to the shot's. `frame` is that of its outcome."""
    name, warnings = shot.name, shot.warnings
    if trajectory.pushed_out:
        warnings.append(
            f'"{name}" started inside a collider or a body, and was pushed out by {trajectory.pushed_out:.3g}'
        )
    if trajectory.started_in:
        warnings.append(
            f'"{name}" starts inside "{trajectory.started_in}" at frame {shot.clock.start}, and passes through other '
            "bodies until it is clear of them. Move it, or switch off Collide with Bodies"
        )
    if held := held_frames(shot, trajectory):
        warnings.append(f'"{name}" is held back from its path in frames {_listed(held)}')
    if trajectory.outcome is Outcome.STUCK:
        remedy = "Lead its path round the obstacle" if shot.follows else "Give it more room there"
        warnings.append(f'"{name}" is stuck from frame {frame:.2f}. {remedy}')
    if trajectory.outcome is Outcome.CRUSHED:
        warnings.append(
            f'"{name}" is crushed by {quoted(trajectory.crushed_by)} at frame {frame:.2f}, and stands still from then. '
            "Give it more room there"
        )
    if trajectory.breach:
        time, other = trajectory.breach
        has_stopped = trajectory.outcome in (Outcome.STOPPED, Outcome.CAUGHT) and time >= trajectory.outcome_time
        remedy = "Give it more room, and animate without jumps"
        if has_stopped:
            remedy = "It has stopped, and cannot give way to this or to anything later"
        warnings.append(f'"{name}" cannot be kept out of "{other}" at frame {shot.clock.frame(time):.2f}. {remedy}')


def held_frames(shot: Shot, trajectory: Trajectory) -> list[tuple[float, float]]:
    """Returns the first and last frame of each interval in which a Follow body is held back from its path."""
    return [(shot.clock.frame(start), shot.clock.frame(end)) for start, end in trajectory.held]


def _listed(intervals: list[tuple[float, float]]) -> str:
    """Lists intervals for a message, widened to whole frames and joined where they overlap."""
    whole: list[tuple[float, float]] = []
    for start, end in intervals:
        note_times(whole, math.floor(round(start, 3)), math.ceil(round(end, 3)))
    shown = ", ".join(f"{start} to {end}" for start, end in whole[:_INTERVALS_SHOWN])
    return shown if len(whole) <= _INTERVALS_SHOWN else f"{shown} and {len(whole) - _INTERVALS_SHOWN} more times"
