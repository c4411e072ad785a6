"""Reads the samples of a Sound, in any format that Blender plays."""

import os
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bpy
import numpy as np

from ..base.language import say
from ..base.limits import LONGEST_SOUND
from ..base.messages import RefusalError
from .strips import extent, set_end, strips_of
from .waves import MONO_SHARE, RATE, Wave, read_wav

# Of the resampler in `aud`, from 0 to 3.
_QUALITY = 2


def read_sound(sound: Any, owner: str) -> Wave:
    """Returns a Sound's samples, in mono or stereo. It refuses in the name of the `owner`."""
    names = {"body": owner, "shown": sound.filepath}
    with TemporaryDirectory() as folder:
        path = Path(bpy.path.abspath(sound.filepath, library=sound.library).replace("\\", os.sep))
        if sound.packed_file:
            (path := Path(folder, "packed")).write_bytes(sound.packed_file.data)
        if not path.is_file():
            raise RefusalError(say('The Sound File of "{body}", "{shown}", does not exist. Choose another', **names))
        # Some builds of Blender 4 play sound but have no `aud` module. After 5.0 a mixdown does not wait for its end.
        if bpy.app.version < (5, 0, 0):
            samples = _mixed_down(path, sound.use_mono, Path(folder, "played.wav"))
        else:
            samples = _decoded(path, sound.use_mono)
    if samples is None:
        raise RefusalError(
            say('The Sound File of "{body}", "{shown}", holds no sound that Blender reads. Choose another', **names)
        )
    if len(samples) > LONGEST_SOUND * RATE:
        raise RefusalError(
            say(
                'The Sound File of "{body}", "{shown}", is longer than the limit of {limit} seconds. '
                "Choose the sound of one impact",
                limit=LONGEST_SOUND,
                **names,
            )
        )
    return samples[: np.flatnonzero(samples.any(axis=1)).max(initial=0) + 1]


def _decoded(path: Path, as_mono: bool) -> Wave | None:
    """Returns a file's samples up to just past the limit, or None if Blender cannot read it."""
    try:
        aud: Any = import_module("aud")
    except ModuleNotFoundError:
        return None
    try:
        rate, channels = (sound := aud.Sound(str(path))).specs
        sound = sound.limit(0, LONGEST_SOUND + 1).rechannel(1 if as_mono else min(channels, 2))
        return np.asarray((sound if rate == RATE else sound.resample(RATE, _QUALITY)).data())
    except aud.error:
        return None


def _mixed_down(path: Path, as_mono: bool, mixdown: Path) -> Wave | None:
    """Returns the same as `_decoded`, from the mixdown of a scene that holds nothing else."""
    scene: Any = bpy.data.scenes.new("Carom Sound")
    made = [scene]
    try:
        probe: Any = bpy.data.sounds.load(str(path))
        made.append(probe)
        if not probe.samplerate:
            return None
        scene.sequence_editor_create()
        strip = strips_of(scene).new_sound("Sound", str(path), 1, scene.frame_start)
        made.append(strip.sound)
        strip.sound.use_mono = as_mono
        # Blender rounds a strip's length to whole frames.
        scene.frame_end = min(extent(strip)[1], (LONGEST_SOUND + 1) * scene.render.fps)
        set_end(strip, scene.frame_end + 1)
        with bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
            bpy.ops.sound.mixdown(filepath=str(mixdown), container="WAV", codec="PCM", format="S16")
        stereo = read_wav(mixdown)
        return np.asarray(stereo[:, :1] / MONO_SHARE) if as_mono or probe.channels == "MONO" else stereo
    finally:
        bpy.data.batch_remove(made)
