"""Decides what each impact sounds like, from the settings of the body and of what it strikes."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import bpy
from bpy.types import Object, Scene, Sound

from ..inputs.geometry import InstanceName
from ..properties.collider_settings import voice_of
from ..properties.settings import settings_of

# In frames. A body sounds the same note only once in such a time, so that a corner or a rattle is not twice as loud.
_AT_ONCE = 1 / 8


class HeardImpact(NamedTuple):
    """An impact, as far as it decides a sound."""

    frame: float
    speed: float
    surface: str  # as the simulator names it, which may be an `InstanceName`


class Tone(NamedTuple):
    """One note of an impact. It is as loud as its volume, times its speed over that of the scene's hardest impact."""

    frame: float
    speed: float
    volume: float
    pitch: float
    sound: Sound | None  # None is the chime


class Sounded(NamedTuple):
    """The tones of a bake."""

    tones: dict[Object, list[Tone]]
    #: For each sound and pitch: the name of an object that asks for it, for refusals.
    askers: dict[tuple[Sound | None, float], str]


def tones_of(impacts: Mapping[Object, Sequence[HeardImpact]], baked: Sequence[Object], scene: Scene) -> Sounded:
    """Returns the tones of these bodies' impacts. `baked` are all the bodies of the bake, the silent ones too."""
    objects: dict[str, Any] = {obj.name: obj for obj in (*bpy.data.objects, *scene.objects)}
    bodies, voices, found = set(baked), cache(voice_of), Sounded({}, {})
    for body, own in impacts.items():
        settings, loudest = settings_of(body), dict[object, Tone]()
        for frame, speed, name in own:
            other, volume = objects.get(name), settings.sound_volume
            if other in impacts and settings_of(other).sound == settings.sound:
                volume /= 2.0  # each of the two has this impact
            is_surface = other and other not in bodies and not (other.is_property_set("carom") and other.carom.enabled)
            shown = [name.shown] if isinstance(name, InstanceName) else []
            voice = voices(other, *shown) if is_surface else voices()
            sound = voice.sound or settings.sound
            for pitch in voice.pitches:
                # The notes of a chord share the power of one.
                tone = Tone(frame, speed, volume * voice.volume / len(voice.pitches) ** 0.5, pitch, sound)
                key = round(frame / _AT_ONCE), pitch, sound
                loudest[key] = max(loudest.get(key, tone), tone, key=lambda tone: tone.speed * tone.volume)
                found.askers.setdefault((sound, pitch), voice.name or body.name)
        found.tones[body] = [tone for tone in loudest.values() if tone.speed * tone.volume > 0.0]
    return found
