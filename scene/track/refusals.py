"""Why a track cannot be built, in words that name the notes and what would help."""

import math
from collections.abc import Sequence

from bpy.types import Object

from ...physics.track.legs import TrackLeg
from ...physics.track.problem import TrackProblem
from ...physics.track.search import NoTrackError
from ..base.language import say
from ..base.messages import RefusalError, counted
from ..base.units import speed_text
from ..music.notes import Note
from ..probe.conflicts import check_editable
from ..properties.settings import settings_of

# In seconds: notes nearer than this are heard as one chord.
_ONE_CHORD = 0.04
# How many notes that are too close a message names.
_NOTES_SHOWN = 3


def check_ball(ball: Object, count: int) -> None:
    """Refuses a body whose settings do not let it play so many notes."""
    settings, name = settings_of(ball), ball.name
    check_editable(ball)
    numbers = settings.track_plate_size + settings.track_min_speed + settings.track_max_speed
    problems = (
        (ball.mode != "OBJECT", say("it is being edited. Go to Object Mode")),
        (settings.locked, say("it is locked. Switch off Lock")),
        (settings.mode not in ("REFLECT", "ROLL"), say("it does not bounce. Set Mode to Roll or Reflect")),
        (settings.must_be_solid(), say("it is a solid. Set Shape to Sphere")),
        (
            not (settings.restitution if settings.mode == "ROLL" else settings.bounciness),
            say("its Bounciness is 0. Raise that"),
        ),
        (sum(settings.lock_axes) > 1, say("it can move along only one axis. Change Lock Axes")),
        (settings.is_directed(), say("it has pins or a loop. Remove them under Target and Pins")),
        (0 < settings.max_bounces < count, say("it stops before the last note. Set Max Impacts to 0")),
        (not math.isfinite(numbers), say("one of its settings is not a number. Type it in again")),
        (0 < settings.track_max_speed <= settings.track_min_speed, say("Min Speed is not below Max Speed. Change one")),
        (
            settings.track_from_note > count,
            say("its tune has only {notes}. Lower From Note", notes=counted(count, "note")),
        ),
    )
    for reason in (reason for is_so, reason in problems if is_so):
        raise RefusalError(say('"{name}" can have no track, since {reason}', name=name, reason=reason))


def check_gaps(ball: Object, problem: TrackProblem, notes: Sequence[Note]) -> None:
    """Refuses notes that follow each other too closely for the ball."""
    if not (close := problem.too_close()):
        return
    gap = min(problem.times[number] - problem.times[number - 1] for number in close)
    named = ", ".join(notes[number].label for number in close[:_NOTES_SHOWN])
    if more := close[_NOTES_SHOWN:]:
        named = say("{shown} and {count:,} more", shown=named, count=len(more))
    if gap <= 0.0:
        remedy = say("Raise Time Scale there, since time is frozen")
    else:
        speed = speed_text(1.01 * problem.speed_for(gap), ball)
        remedy = say("Set Max Speed to {speed}, make the ball or the plates smaller, or slow the tune", speed=speed)
    if 0.0 < gap < _ONE_CHORD and settings_of(ball).tune_source == "MIDI":
        remedy += say(". Or raise Chord Span to play them as chords, or choose one MIDI Track or Channel")
    raise RefusalError(
        say(
            '"{name}" cannot play {notes}: too close to the note before, by as little as {gap:.3g} ms. {remedy}',
            name=ball.name,
            notes=named,
            gap=1000.0 * gap,
            remedy=remedy,
        )
    )


def check_kept(ball: Object, kept: Sequence[str], leg: TrackLeg | None, notes: Sequence[Note]) -> None:
    """Refuses unless the leg strikes the plates of these names in order and nothing else, and ends in the air."""
    struck = [impact.surface for impact in leg.impacts] if leg else []
    goes_on = leg and leg.flights and len(struck) == len(kept)
    for number, name in enumerate(kept):
        if struck[number : number + 1] != [name] or (number + 1 == len(kept) and not goes_on):
            raise RefusalError(
                say(
                    '"{name}" no longer gets through {note} on the plates that are to stay. Set From Note to {number}',
                    name=ball.name,
                    note=notes[number].label,
                    number=number + 1,
                )
            )


def no_track(ball: Object, problem: TrackProblem, error: NoTrackError, notes: Sequence[Note]) -> RefusalError:
    """Returns the refusal for a search that has failed."""
    settings = settings_of(ball)
    remedies = [say("Try another Seed"), say("make the ball or the plates smaller")]
    if error.in_the_way:
        remedies.append(say('make room at "{name}"', name=error.in_the_way))
    for is_so, remedy in (
        (problem.kept and error.note < 2 * problem.kept, say("lower From Note")),
        (settings.track_max_speed or settings.track_min_speed, say("widen the range of speeds")),
        (not settings.track_add_speed, say("switch on Plates May Add Speed")),
        (settings.track_curve, say("lengthen the Curve")),
        (settings.track_space == "FLAT" and not any(settings.lock_axes), say("set Layout to 3D")),
    ):
        remedies += [remedy] if is_so else []
    return RefusalError(
        say(
            'The track of "{name}" finds no way on at {note}. {remedies}, or {last}',
            name=ball.name,
            note=notes[error.note].label,
            remedies=", ".join(remedies[:-1]),
            last=remedies[-1],
        )
    )
