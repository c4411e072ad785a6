"""A sound strip on the sequencer at each impact."""

import math
import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bpy
from bpy.types import Object

from ..animation.own_modifiers import MADE_FOR
from ..animation.timeline import frame_rate, time_stretch
from ..base.language import say
from ..base.messages import RefusalError
from ..properties.events import Event
from ..properties.settings import BodySettings, settings_of
from ..properties.sound_path import load_stored_path
from .markers import hardest_on_each_frame, impact_name

_SOUND = "Sound"
# The number of channels in Blender's sequencer. The top one is kept free, for making each new strip in.
_CHANNELS = 128


def check_sound(obj: Object) -> None:
    """Refuses a body whose sound is not chosen, is missing, or cannot be read."""
    settings, body = settings_of(obj), obj.name
    if not bpy.app.build_options.audaspace:
        raise RefusalError(
            say('"{body}" is to make a sound, but this Blender was built without audio. Switch off Sound', body=body)
        )
    if not (shown := settings.sound_path):
        raise RefusalError(
            say(
                '"{body}" is to make a sound, but has no Sound File. Choose one, or switch off Sound at Impacts',
                body=body,
            )
        )
    with _file_of(settings) as path:
        if not Path(path).is_file():
            raise RefusalError(
                say('The Sound File of "{body}", "{shown}", does not exist. Choose another', body=body, shown=shown)
            )
        sound: Any = bpy.data.sounds.load(path)
        is_readable = bool(sound.samplerate)
        bpy.data.sounds.remove(sound)
    if not is_readable:
        raise RefusalError(
            say(
                'The Sound File of "{body}", "{shown}", holds no sound that Blender reads. Choose another',
                body=body,
                shown=shown,
            )
        )


@contextmanager
def _file_of(settings: BodySettings) -> Iterator[str]:
    """Gives the path of the body's sound file.

    Blender makes a strip only from a file, so a packed sound is written to a temporary one.
    """
    if not (settings.sound and settings.sound.packed_file):
        yield bpy.path.abspath(settings.sound_path).replace("\\", os.sep)
        return
    with TemporaryDirectory() as folder:
        (path := Path(folder, "sound")).write_bytes(settings.sound.packed_file.data)
        yield str(path)


def _strips(editor: Any) -> Any:
    """Returns the editor's top-level strips, under the name that this version of Blender has for them."""
    return editor.strips if hasattr(editor, "strips") else editor.sequences


def _extent(strip: Any) -> tuple[int, int]:
    """Returns a strip's start and end frames, under the names that this version of Blender has for them."""
    if hasattr(strip, "left_handle"):
        return strip.left_handle, strip.right_handle
    return strip.frame_final_start, strip.frame_final_end


class Sequencer:
    """Adds strips on channels that hold none of the user's."""

    def __init__(self, scene: Any) -> None:
        self._scene = scene

    @cached_property
    def _taken(self) -> dict[int, list[tuple[float, float]]]:
        """The ranges of frames that are occupied on each channel. A strip of the user's occupies all of its channel."""
        taken = defaultdict(list)
        for strip in _strips(self._scene.sequence_editor_create()):
            taken[strip.channel].append(_extent(strip) if MADE_FOR in strip else (-math.inf, math.inf))
        return taken

    def add(self, obj: Object, impacts: Sequence[Event], gain: float) -> tuple[list[str], int]:
        """Adds a strip for the hardest impact on each frame.

        `gain` is the volume for a unit of speed. Returns the strips' names, and how many found no channel.
        """
        settings, chosen = settings_of(obj), hardest_on_each_frame(impacts, self._scene)
        load_stored_path(settings)
        known, names = set(bpy.data.sounds), []
        with _file_of(settings) as path:
            for number, impact in enumerate(chosen.values(), 1):
                if strip := self._add_strip(impact_name(obj.name, number, impact), path, impact.frame):
                    strip.sound, strip.volume = settings.sound, gain * impact.speed
                    names.append(strip.name)
        # Each new strip came with a Sound of its own.
        if spare := [sound for sound in bpy.data.sounds if sound not in known]:
            bpy.data.batch_remove(spare)
        _show_in_sequencer(self._scene)
        return names, len(chosen) - len(names)

    def _add_strip(self, name: str, path: str, frame: float) -> Any:
        """Adds one strip on the lowest free channel, and returns it. Returns None if there is no channel for it."""
        scene, taken, frame = self._scene, self._taken, frame / time_stretch(self._scene)
        # Before Blender 4.3 a sound starts on a whole frame.
        first = math.floor(frame) if bpy.app.version >= (4, 3, 0) else round(frame)
        strip = _strips(scene.sequence_editor).new_sound(name, path, _CHANNELS, first)
        start, end = _extent(strip)
        # Blender rounds the length to whole frames, and an offset moves the sound but not the strip's end.
        end += math.ceil(0.5 + max(frame - first, 0.0))
        free = (c for c in range(1, _CHANNELS) if all(b <= start or a >= end for a, b in reversed(taken[c])))
        if start != first or (channel := next(free, None)) is None:
            _strips(scene.sequence_editor).remove(strip)
            return None
        setattr(strip, "right_handle" if hasattr(strip, "right_handle") else "frame_final_end", end)
        strip.channel, strip.select, strip[MADE_FOR] = channel, False, _SOUND
        if bpy.app.version >= (4, 3, 0):
            strip.sound_offset = (frame - first) / frame_rate(scene)
        taken[channel].append((start, end))
        return strip


def _show_in_sequencer(scene: Any) -> None:
    """Makes this the sequencer's scene in the workspaces that have none.

    From Blender 5 on, a sequencer shows the scene that its workspace names, and at first there is none.
    """
    workspaces: Any = bpy.data.workspaces
    for workspace in workspaces:
        if getattr(workspace, "sequencer_scene", scene) is None and not workspace.library:
            workspace.sequencer_scene = scene


def remove_sounds(scene: Any, names: Collection[str]) -> None:
    """Removes Carom's strips of these names. One that was renamed, or put in a meta strip, is the user's and stays."""
    if not names or not scene.sequence_editor:
        return
    strips, used = _strips(scene.sequence_editor), set()
    for strip in [strip for strip in strips if strip.name in names and MADE_FOR in strip]:
        used.add(strip.sound.session_uid if strip.sound else None)
        strips.remove(strip)
    _drop_unused([sound for sound in bpy.data.sounds if sound.session_uid in used])


def starting_after(scene: Any, names: Collection[str], frame: float) -> list[str]:
    """Returns the names of those of these strips whose sound starts at or after a frame of the scene."""
    strips = _strips(scene.sequence_editor) if scene.sequence_editor else ()
    starts = {
        s.name: _extent(s)[0] + getattr(s, "sound_offset", 0.0) * frame_rate(scene) for s in strips if s.name in names
    }
    return [name for name, start in starts.items() if start >= frame]


def _drop_unused(sounds: Collection[Any]) -> None:
    """Deletes those of the Sounds that Carom made and nothing uses. Only the strips of format 1 have such."""
    if unused := [sound for sound in sounds if not sound.users and MADE_FOR in sound]:
        bpy.data.batch_remove(unused)
