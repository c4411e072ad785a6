"""The strips that play a scene's tones: one for all the last bakes, and one for each Keep and Continue.

Each strip's Sound is packed, and lists its tones by the token of each bake. So it can be mixed again without one.
"""

import base64
import json
import zlib
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from struct import Struct
from tempfile import TemporaryDirectory
from typing import Any

import bpy
from bpy.types import Scene

from ..animation.own_modifiers import MADE_FOR
from .mixing import Sampler, mixed
from .strips import add_sound_strip, free_channel, strips_of
from .tones import Tone
from .waves import write_wav

_NAME = "Carom Sounds"
# What a strip is made for.
_LAST_BAKES = "Mix"
_KEPT = "Kept Mix"
# On a strip: the name that it was given. Under any other it is the user's.
_GIVEN_NAME = "carom_given_name"
# On a mix's Sound: its tones, the Sounds that they play, and the speed that plays at full volume.
_TONES = "carom_outputs_tones"
_SOUNDS = "carom_sounds"
_HARDEST = "carom_hardest"
# A tone's frame, speed, volume and pitch, and the number of its Sound, which is 0 for the chime.
_ROW = Struct("<4dI")
# What the user may have set on a strip, and its successor takes over.
_HANDED_ON = ("volume", "pan", "mute", "lock", "show_waveform", "color_tag")


@dataclass
class _Mix:
    """The tones of one strip, which may be still to make."""

    purpose: str
    name: str
    strip: Any = None
    tones: dict[str, list[Tone]] = field(default_factory=dict)
    is_changed: bool = False

    def put(self, token: str, tones: list[Tone]) -> None:
        if tones:
            self.tones[token], self.is_changed = tones, True

    def take(self, token: str) -> list[Tone]:
        self.is_changed |= token in self.tones
        return self.tones.pop(token, [])

    def all_tones(self) -> list[Tone]:
        return [tone for own in self.tones.values() for tone in own]


class Mixer:
    """Gathers the changes that one operation makes to the tones of any scenes. `finish` then mixes them, once."""

    def __init__(self) -> None:
        self.sampler = Sampler()
        self._mixes: dict[Scene, list[_Mix]] = {}

    def _mixes_of(self, scene: Scene) -> list[_Mix]:
        if scene not in self._mixes:
            own = (s for s in strips_of(scene) if s.get(_GIVEN_NAME) == s.name and s.sound and _TONES in s.sound)
            self._mixes[scene] = [_Mix(strip[MADE_FOR], strip.name, strip, _read_tones(strip.sound)) for strip in own]
        return self._mixes[scene]

    def _of_last_bakes(self, scene: Scene) -> list[_Mix]:
        """Returns the mix of the last bakes, in a list. The user may have brought a second one out of a meta strip."""
        if not any(mix.purpose == _LAST_BAKES for mix in self._mixes_of(scene)):
            self._mixes_of(scene).append(_Mix(_LAST_BAKES, _NAME))
        return [mix for mix in self._mixes_of(scene) if mix.purpose == _LAST_BAKES]

    def tones_but(self, scene: Scene, tokens: Collection[str]) -> list[Tone]:
        """Returns the tones of the scene's last bakes, without those of these."""
        listed = self._of_last_bakes(scene)[0].tones
        return [tone for token, own in listed.items() if token not in tokens for tone in own]

    def add(self, scene: Scene, token: str, tones: list[Tone]) -> None:
        self._of_last_bakes(scene)[0].put(token, tones)

    def remove(self, scene: Scene, token: str) -> list[Tone]:
        """Removes a bake's tones, and returns them. Those that have been kept stay."""
        return [tone for mix in self._of_last_bakes(scene) for tone in mix.take(token)]

    def keep(self, scene: Scene, token: str, frame: float) -> None:
        """Moves a bake's tones before the frame to the strip of the shots that are being kept, and drops the rest."""
        tones, mixes = self.remove(scene, token), self._mixes_of(scene)
        if mixes[-1].purpose != _KEPT or mixes[-1].strip:
            mixes.append(_Mix(_KEPT, f"{_NAME} to {frame:g}"))
        mixes[-1].put(token, [tone for tone in tones if tone.frame < frame])

    def take_back(self, scene: Scene, kept_token: str, token: str) -> None:
        """Makes a kept shot's tones those of a last bake again."""
        self.add(scene, token, [tone for mix in self._mixes_of(scene) for tone in mix.take(kept_token)])

    def finish(self) -> None:
        """Replaces the strips whose tones have changed, or are now louder or softer beside the hardest impact."""
        for scene, mixes in self._mixes.items():
            hardest = max((tone.speed for mix in mixes for tone in mix.all_tones()), default=0.0)
            for mix in mixes:
                if mix.is_changed or (mix.strip and mix.strip.sound[_HARDEST] != hardest):
                    self._renew(scene, mix, hardest)
        self._mixes = {}

    def _renew(self, scene: Scene, mix: _Mix, hardest: float) -> None:
        if mix.tones and not bpy.app.build_options.audaspace:
            # This Blender cannot mix. The next that does so goes by the list.
            if mix.strip:
                _write_tones(mix.strip.sound, mix.tones)
            return
        settings, channel = {}, None
        if old := mix.strip:
            settings, channel = {name: getattr(old, name) for name in _HANDED_ON}, old.channel
            strips_of(scene).remove(old)
        if unused := [sound for sound in bpy.data.sounds if not sound.users and sound.get(_TONES)]:
            bpy.data.batch_remove(unused)
        if not mix.tones:
            return
        if not channel or any(strip.channel == channel for strip in strips_of(scene)):
            channel = free_channel(scene) or 1
        first, samples = mixed(mix.all_tones(), hardest, self.sampler, scene)
        with TemporaryDirectory() as folder:
            write_wav(path := Path(folder, "mix.wav"), samples)
            strip = add_sound_strip(scene, mix.name, str(path), channel, first)
            strip.sound.pack()
        sound = strip.sound
        # Unpacking takes a file of the same name for the same sound, so each mix needs its own.
        sound.name, sound.filepath = mix.name, f"//carom_{zlib.crc32(samples.data):08x}.wav"
        strip[MADE_FOR], strip[_GIVEN_NAME], sound[_HARDEST] = mix.purpose, strip.name, hardest
        _write_tones(sound, mix.tones)
        for name, value in settings.items():
            setattr(strip, name, value)


def _write_tones(mix: Any, tones: dict[str, list[Tone]]) -> None:
    """Lists the tones on a mix's Sound."""
    numbers: dict[Any, int] = {None: 0}
    rows = {
        token: b"".join(_ROW.pack(*values, numbers.setdefault(sound, len(numbers))) for *values, sound in own)
        for token, own in tones.items()
    }
    mix[_TONES] = json.dumps({token: base64.b64encode(own).decode() for token, own in rows.items()})
    mix[_SOUNDS] = {str(number): sound for sound, number in numbers.items() if sound}


def _read_tones(mix: Any) -> dict[str, list[Tone]]:
    """Returns the tones that are listed on a mix's Sound, but for those whose own Sound has been deleted."""
    sounds = {0: None} | {int(number): sound for number, sound in mix[_SOUNDS].items() if sound}
    tones = {
        token: [
            Tone._make((*values, sounds[number]))
            for *values, number in _ROW.iter_unpack(base64.b64decode(text))
            if number in sounds
        ]
        for token, text in json.loads(mix[_TONES]).items()
    }
    return {token: own for token, own in tones.items() if own}
