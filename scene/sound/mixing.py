"""Adds tones up to one wave that does not clip."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from bpy.types import Scene, Sound

from ..animation.timeline import frame_rate, time_stretch
from ..base.language import say
from ..base.messages import RefusalError
from .chime import chime, chime_seconds
from .files import read_sound
from .tones import Tone
from .waves import MONO_SHARE, RATE, Wave, pitch_ratio, shifted

# The highest amplitude of a mix, as a share of full scale. The rest is room for Blender's resampler.
_CEILING = 0.97
# In samples: how long before a peak the limiter starts to turn down.
_BLOCK = RATE // 50
# In decibels a second: how fast it turns up again. Any faster, and the ring of a chord would swell.
_RELEASE = 12.0


class Sampler:
    """Gives the wave of a sound at any pitch. It reads each file once, so make a new one for each operation."""

    def __init__(self) -> None:
        self._read: dict[Sound, Wave] = {}
        #: One for each Sound that could not be read for a mix.
        self.warnings: list[str] = []

    def check(self, sound: Sound, owner: str) -> None:
        """Refuses a Sound that cannot be played, in the name of the object that has it."""
        if sound not in self._read:
            self._read[sound] = read_sound(sound, owner)

    def _samples(self, sound: Sound) -> Wave:
        """Returns a Sound's samples, or silence: an earlier bake's file may be gone, which must not stop a Clear."""
        try:
            self.check(sound, sound.name)
        except RefusalError:
            self._read[sound] = np.zeros((1, 1), np.float32)
            self.warnings.append(
                say(
                    'The sound "{shown}" of an earlier bake cannot be read, so it is silent. Find it, and bake again',
                    shown=sound.filepath,
                )
            )
        return self._read[sound]

    def channels(self, sound: Sound | None) -> int:
        return int(self._samples(sound).shape[1]) if sound else 1

    def seconds(self, sound: Sound | None, pitch: float) -> float:
        return len(self._samples(sound)) / pitch_ratio(pitch) / RATE if sound else chime_seconds(pitch)

    def wave(self, sound: Sound | None, pitch: float) -> Wave:
        return shifted(self._samples(sound), pitch) if sound else chime(pitch)


def by_note(tones: Sequence[Tone]) -> dict[tuple[Sound | None, float], list[Tone]]:
    """Groups tones by their sound and pitch."""
    groups = defaultdict(list)
    for tone in tones:
        groups[tone.sound, tone.pitch].append(tone)
    return groups


def frames_of(tones: Sequence[Tone], sampler: Sampler, scene: Scene) -> tuple[int, int]:
    """Returns the whole frames of the scene between which the tones ring, with one to spare at the end."""
    stretch, fps = time_stretch(scene), frame_rate(scene)
    latest = {note: max(tone.frame for tone in own) for note, own in by_note(tones).items()}
    end = max(frame / stretch + sampler.seconds(*note) * fps for note, frame in latest.items())
    return math.floor(min(tone.frame for tone in tones) / stretch), math.ceil(end) + 1


def mixed(tones: Sequence[Tone], hardest: float, sampler: Sampler, scene: Scene) -> tuple[int, Wave]:
    """Returns the frame of the scene on which the tones' mix starts, and the mix.

    A tone whose speed is the `hardest` plays at its volume.
    """
    (first, last), groups = frames_of(tones, sampler, scene), by_note(tones)
    stretch, per_frame = time_stretch(scene), RATE / frame_rate(scene)
    channels = max(sampler.channels(sound) for sound, _ in groups)
    mix = np.zeros((math.ceil((last - first) * per_frame / _BLOCK) * _BLOCK, channels), np.float32)
    for note, own in groups.items():
        wave = sampler.wave(*note)
        if wave.shape[1] < channels:
            wave = np.repeat(wave * MONO_SHARE, channels, axis=1)
        scaled = np.empty_like(wave)
        for tone in own:
            start = round((tone.frame / stretch - first) * per_frame)
            mix[start : start + len(wave)] += np.multiply(wave, tone.volume * tone.speed / hardest, out=scaled)
    _limit(mix.reshape(-1, _BLOCK, channels))
    return first, mix


def _limit(blocks: Wave) -> None:
    """Turns a mix down, in place and smoothly, where it would pass the ceiling."""
    peaks = np.maximum(blocks.max(axis=(1, 2)), -blocks.min(axis=(1, 2))).astype(np.float64)
    needed = 20.0 * np.log10(np.maximum(peaks / _CEILING, 1.0))
    # The cut in decibels where two blocks meet must do for both.
    cuts = np.maximum(np.append(needed, 0.0), np.append(0.0, needed))
    released = np.arange(len(cuts)) * (_RELEASE * _BLOCK / RATE)
    gains = 10.0 ** ((released - np.maximum.accumulate(cuts + released)) / 20.0)
    ramp = np.linspace(0.0, 1.0, _BLOCK, endpoint=False)[:, None]
    for number in np.flatnonzero(np.minimum(gains[:-1], gains[1:]) < 1.0):
        blocks[number] *= gains[number] + (gains[number + 1] - gains[number]) * ramp
