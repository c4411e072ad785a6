"""Refuses sounds that cannot be played, and a mix that would pass a limit."""

from collections.abc import Sequence

import bpy
from bpy.types import Object, Scene

from ..animation.timeline import frame_rate
from ..base.language import say
from ..base.limits import LONGEST_MIX, LONGEST_SOUND, MOST_RINGING, MOST_SHIFTED, MOST_TONES
from ..base.messages import RefusalError, quoted
from ..properties.settings import settings_of
from ..properties.sound_path import load_stored_path
from .mixing import Sampler, by_note, frames_of
from .tones import Sounded, Tone


def check_sound(obj: Object, sampler: Sampler) -> None:
    """Refuses a body whose own sound cannot be played."""
    if not bpy.app.build_options.audaspace:
        raise RefusalError(
            say(
                '"{body}" is to make a sound, but this Blender was built without audio. Switch off Sound', body=obj.name
            )
        )
    load_stored_path(settings := settings_of(obj))
    if settings.sound:
        sampler.check(settings.sound, obj.name)


def check_mix(sounded: Sounded, others: Sequence[Tone], sampler: Sampler, scene: Scene) -> None:
    """Refuses a bake's tones if they cannot be played, or cannot be mixed with the `others` of the scene."""
    for (sound, pitch), name in sounded.askers.items():
        if sound:
            sampler.check(sound, name)
        if (seconds := sampler.seconds(sound, pitch)) > LONGEST_SOUND:
            raise RefusalError(
                say(
                    'At its pitch, the sound of "{name}" lasts {seconds:,.0f} seconds, over the limit of {limit}. '
                    "Raise its Pitch, or choose a shorter sound",
                    name=name,
                    seconds=seconds,
                    limit=LONGEST_SOUND,
                )
            )
    if not (tones := [*others, *(tone for own in sounded.tones.values() for tone in own)]):
        return
    (first, last), notes = frames_of(tones, sampler, scene), by_note(tones)
    ringing = sum(sampler.seconds(*note) * len(own) for note, own in notes.items())
    # Shifting a sound up is as much work as the sound is long.
    shifted = sum(sampler.seconds(sound, min(pitch, 0.0)) for sound, pitch in notes if pitch)
    fewer = say("Raise Min Impact Speed under Effects, shorten the range")
    for count, limit, what, remedy in (
        (len(tones), MOST_TONES, say("notes"), fewer),
        ((last - first) / frame_rate(scene), LONGEST_MIX, say("seconds from first to last"), fewer),
        (ringing, MOST_RINGING, say("seconds in all their notes"), say("Choose shorter sounds, have fewer impacts")),
        (shifted, MOST_SHIFTED, say("seconds in all their pitches"), say("Choose shorter sounds, use fewer pitches")),
    ):
        if count > limit:
            raise RefusalError(
                say(
                    "With {names}, the scene's sounds would have {count:,.0f} {what}, over the limit of {limit:,}. "
                    "{remedy}, or switch off Sound at Impacts",
                    names=quoted([obj.name for obj in sounded.tones]),
                    count=count,
                    what=what,
                    limit=limit,
                    remedy=remedy,
                )
            )
