"""What a bake tells the user about a trajectory."""

from collections.abc import Iterator

from ...physics import MOST_IMPACTS, MOST_SPEED, MOST_STEPS, Outcome, Trajectory
from ...physics.core.tolerances import PROMISED_OVERLAP
from ...physics.core.vectors import magnitude
from ...physics.heap.heap import MOST_HEAP_STEPS
from ...physics.solids.engine import MOST_SOLID_STEPS
from ..base.language import phrase, say
from ..base.messages import RefusalError, listed_frames, quoted
from ..base.notices import Notice
from ..base.units import length_text, speed_text
from ..inputs.launching import check_precision
from ..inputs.shot import Shot
from .freezes import about_the_ramp


def diagnose(shot: Shot, trajectory: Trajectory) -> None:
    """Refuses a trajectory that is over a limit, and warns about one that the user would not expect."""
    frame = shot.clock.frame(trajectory.outcome_time)
    _check_outcome(shot, trajectory, frame)
    if farthest := max(trajectory.impacts, key=lambda impact: magnitude(impact.point), default=None):
        check_precision(shot, farthest.point, shot.clock.frame(farthest.time))
    shot.notices.extend((*_about_the_start(shot, trajectory), *_about_the_path(shot, trajectory, frame)))


def _check_outcome(shot: Shot, trajectory: Trajectory, frame: float) -> None:
    """Refuses a trajectory that was broken off at this frame."""
    if trajectory.outcome is Outcome.NO_ROOM:
        raise RefusalError(
            say(
                '"{name}" has no room at frame {frame:.6g}, where it overlaps "{other}" and cannot be eased clear. '
                "Use fewer or smaller bodies there, give them more space, or switch off Collide with Bodies",
                name=shot.name,
                frame=frame,
                other=trajectory.started_in,
            )
        )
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
        raise RefusalError(_too_many_steps(shot, frame))
    if trajectory.outcome is Outcome.TOO_MANY_HEAP_STEPS:
        raise RefusalError(
            say(
                'The heap that "{name}" is in passes the limit of {limit:,} steps of all its bodies at frame '
                "{frame:.2f}. Use fewer or larger bodies, or shorten the range",
                name=shot.name,
                limit=MOST_HEAP_STEPS,
                frame=frame,
            )
        )
    if trajectory.outcome is Outcome.TOO_MANY_SOLID_STEPS:
        raise RefusalError(
            say(
                '"{name}" and the bodies that it can meet pass the limit of {limit:,} steps of solids at frame '
                "{frame:.2f}. Use fewer or thicker solids and softer springs, or shorten the range",
                name=shot.name,
                limit=MOST_SOLID_STEPS,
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


def _too_many_steps(shot: Shot, frame: float) -> str:
    if shot.body.exposure and shot.body.exposure.response:
        return say(
            'The force fields whirl "{name}" about so fast at frame {frame:.2f} that it would pass the limit of '
            "{limit:,} steps. Raise its Mass, weaken the fields, or shorten its range",
            name=shot.name,
            limit=MOST_STEPS,
            frame=frame,
        )
    return say(
        '"{name}" passes the limit of {limit:,} steps along surfaces at frame {frame:.2f}. '
        "Collide with a simpler proxy, or shorten its range",
        name=shot.name,
        limit=MOST_STEPS,
        frame=frame,
    )


def is_misplaced(shot: Shot, trajectory: Trajectory) -> bool:
    """Whether the artist has put the body inside something, so that it had to be pushed out.

    A body that goes on from a kept shot may overlap by as much as the promise allows. Emitted bodies are placed at
    random, so they are expected to start in each other. A solid's hull may reach into what its mesh only touches.
    """
    if not trajectory.pushed_out:
        return False
    is_emitted = shot.is_instance or shot.settings.emitted_by() is not None
    pushed_out = trajectory.pushed_out - (trajectory.eased if is_emitted else 0.0)
    pushed_out -= shot.solid.shape.growth if shot.solid else 0.0
    return pushed_out > (PROMISED_OVERLAP * shot.body.radius if shot.settings.last_bake.kept_shots_json else 0.0)


def _about_the_start(shot: Shot, trajectory: Trajectory) -> Iterator[Notice]:
    """Yields the warnings for a body that starts inside something."""
    name, start = shot.name, shot.clock.start
    if is_misplaced(shot, trajectory):
        length = length_text(trajectory.pushed_out, shot.obj)
        text = say(
            '"{name}" started inside a collider or a body, and was pushed out by {length}', name=name, length=length
        )
        yield Notice(say("Pushed out at the start"), text, start)
    if other := trajectory.started_in:
        text = say(
            '"{name}" starts inside "{other}" at frame {start}, and passes through that until it '
            "is clear. Move it, or switch off Collide with Bodies",
            name=name,
            other=other,
            start=start,
        )
        yield Notice(say("Starts inside {other}", other=other), text, start)


def _about_the_path(shot: Shot, trajectory: Trajectory, frame: float) -> Iterator[Notice]:
    """Yields the notices for a body that is held back, stuck, crushed or run into. `frame` is that of its outcome."""
    name = shot.name
    if shot.clock.ramp:
        yield from about_the_ramp(shot, trajectory)
    if detours := [(shot.clock.frame(start), shot.clock.frame(end)) for start, end in trajectory.detours]:
        text = say('"{name}" takes a way round in frames {frames}', name=name, frames=listed_frames(detours))
        yield Notice(say("Takes a way round"), text, detours[0][0], is_warning=False)
    for missed in map(shot.clock.frame, trajectory.missed_floors[:1]):
        text = say(
            '"{name}" finds no way in time to the floor that it is keyed to at frame {frame:.0f}. '
            "Give it stairs, raise Step Height or Catch Up, or key it on the level",
            name=name,
            frame=missed,
        )
        yield Notice(say("On another floor than its keys"), text, missed)
    if trajectory.short_by:
        text = say(
            '"{name}" is still on its way round at the end, {length} from its path. '
            "Raise Catch Up, or give it more frames",
            name=name,
            length=length_text(trajectory.short_by, shot.obj),
        )
        yield Notice(say("Does not arrive in time"), text, detours[-1][1])
    if held := [frames for frames in held_frames(shot, trajectory) if frames not in detours]:
        text = say('"{name}" is held back from its path in frames {frames}', name=name, frames=listed_frames(held))
        yield Notice(say("Held back from its path"), text, held[0][0], is_warning=False)
    if trajectory.outcome is Outcome.STUCK:
        remedy = say("Lead its path round the obstacle") if shot.follows else say("Give it more room there")
        if shot.follows and shot.settings.use_detours:
            remedy = say(
                "It finds no way round that it could take in time. Open one, raise Catch Up, or change its path"
            )
        text = say('"{name}" is stuck from frame {frame:.2f}. {remedy}', name=name, frame=frame, remedy=remedy)
        yield Notice(say("Stuck"), text, frame)
    if trajectory.crushed_by:
        yield _crushed(shot, trajectory)
    if trajectory.breach:
        time, other = trajectory.breach
        remedy, frame = say("Give it more room, and animate without jumps"), shot.clock.frame(time)
        if shot.settings.is_jointed():
            remedy = say("Its joint lets it give way no further. Give it more room, or check its Axis and its limits")
        if trajectory.outcome is Outcome.CAUGHT and time >= trajectory.outcome_time:
            remedy = say("It has stuck, and cannot give way to this or to anything later")
        text = phrase('"{name}" cannot be kept out of "{other}" at frame {frame:.2f}. {remedy}')
        yield Notice(
            say("Enters {other}", other=other), say(text, name=name, other=other, frame=frame, remedy=remedy), frame
        )


def _crushed(shot: Shot, trajectory: Trajectory) -> Notice:
    """Returns the warning for a body that has been left without room, for a time or for good."""
    frame, last = shot.clock.frame(trajectory.first_crushed()), shot.clock.frame(trajectory.outcome_time)
    squeezes = [(shot.clock.frame(start), shot.clock.frame(end)) for start, end in trajectory.squeezed]
    squeezes += [(last, shot.clock.end)] * (trajectory.outcome is Outcome.CRUSHED)
    text = say(
        '"{name}" is crushed by {names} at frame {frame:.2f}, and stands still in frames {frames}. '
        "Give it more room there",
        name=shot.name,
        names=quoted(trajectory.crushed_by),
        frame=frame,
        frames=listed_frames(squeezes),
    )
    return Notice(say("Crushed"), text, frame)


def held_frames(shot: Shot, trajectory: Trajectory) -> list[tuple[float, float]]:
    """Returns the first and last frame of each interval in which a Follow body is held back from its path."""
    return [(shot.clock.frame(start), shot.clock.frame(end)) for start, end in trajectory.held]
