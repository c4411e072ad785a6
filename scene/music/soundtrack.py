"""What is heard of a tune: its impacts, or the artist's recording as a strip on the sequencer."""

import math
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object, Scene

from ..animation.timeline import frame_rate, time_stretch
from ..base.language import say
from ..base.messages import RefusalError
from ..properties.settings import settings_of
from ..sound.strips import add_sound_strip, extent, free_channel, set_end, set_start, strips_of
from .tune import file_path, tune_times

# A recording's strip has this property. It holds the name of the body that it was placed for.
_PLAYED_BY = "carom_soundtrack"


def wants_impact_sound(obj: Object) -> bool:
    """Whether a build is to switch on Sound at Impacts.

    If not, it must unset `use_sound` on this body and not set it to False, which counts as the artist's choice.
    """
    settings = settings_of(obj)
    is_declined = settings.is_property_set("use_sound") and not settings.use_sound
    return bool(settings.tune_sound == "IMPACTS" and bpy.app.build_options.audaspace and not is_declined)


def check_soundtrack(obj: Object) -> None:
    """Refuses a recording that `write_soundtrack` could not place in the current scene. It changes nothing."""
    if not (stored := _recording(obj)):
        return
    names, scene = {"body": obj.name, "file": stored}, bpy.context.scene
    if not bpy.app.build_options.audaspace:
        raise RefusalError(
            say('"{body}" has a Recording, but this Blender was built without audio. Set Soundtrack to None', **names)
        )
    if not (path := file_path(obj, stored)).is_file():
        raise RefusalError(say('The Recording of "{body}", "{file}", does not exist. Choose another', **names))
    if not (seconds := _duration(path)):
        raise RefusalError(
            say('The Recording of "{body}", "{file}", holds no sound that Blender reads. Choose another', **names)
        )
    if seconds <= tune_times(obj).start:
        raise RefusalError(
            say('The Recording of "{body}", "{file}", ends before the tune begins. Choose one of all of it', **names)
        )
    if free_channel(scene) is None and not _earlier_strips(obj, scene):
        raise RefusalError(say('The sequencer has no free channel for the Recording of "{body}". Clear one', **names))


def write_soundtrack(obj: Object, scene: Scene, first_frame: float) -> None:
    """Replaces the strip of the body's recording, or removes it if none is chosen. Call `check_soundtrack` first."""
    earlier = _earlier_strips(obj, scene)
    channel, volume = (earlier[0].channel, earlier[0].volume) if earlier else (None, 1.0)
    _remove(scene, earlier)
    if not (stored := _recording(obj)) or (channel := free_channel(scene) or channel) is None:
        return
    strip = _place(obj, scene, first_frame, channel)
    strip.volume, strip[_PLAYED_BY] = volume, obj.name
    # Blender 5 shares the Sound with any strip that plays the same file, which may be the artist's.
    if strip.sound.users == 1 and not obj.library:
        strip.sound.filepath = stored
    # Bodies that play the parts of one piece share its recording.
    others = (other for other in strips_of(scene) if _PLAYED_BY in other and other != strip and other.sound)
    _remove(scene, [other for other in others if _heard(other) == _heard(strip)])


def _recording(obj: Object) -> str:
    """Returns the file that is to be heard, as it is stored, or an empty string."""
    settings = settings_of(obj)
    return str(settings.tune_recording) if settings.tune_sound == "RECORDING" else ""


def _duration(path: Path) -> float:
    """Returns a sound file's length in seconds, or 0 if Blender cannot read it."""
    # Only a strip tells it in the builds that have no `aud` module.
    scene: Any = bpy.data.scenes.new("Carom Recording")
    try:
        scene.sequence_editor_create()
        start, end = extent(strip := strips_of(scene).new_sound("Recording", str(path), 1, 1))
        seconds = (end - start) / frame_rate(scene) if strip.sound.samplerate else 0.0
        _remove(scene, [strip])
    except RuntimeError:
        seconds = 0.0
    finally:
        bpy.data.scenes.remove(scene)
    return seconds


def _earlier_strips(obj: Object, scene: Any) -> list[Any]:
    """Returns the recordings that were placed for this body, or under a name that no object has any longer."""
    ours = (strip for strip in strips_of(scene) if _PLAYED_BY in strip)
    return [strip for strip in ours if strip[_PLAYED_BY] == obj.name or strip[_PLAYED_BY] not in scene.objects]


def _place(obj: Object, scene: Scene, first_frame: float, channel: int) -> Any:
    """Adds the recording in time with the notes, cut to From and Until, and returns its strip."""
    times, rate, path = tune_times(obj), frame_rate(scene), file_path(obj, _recording(obj))
    begins = first_frame / time_stretch(scene) + times.delay * rate
    zero = begins - times.start * rate
    # Before Blender 4.3 a sound starts on a whole frame.
    is_exact = bpy.app.version >= (4, 3, 0)
    first = math.floor(zero) if is_exact else round(zero)
    strip = add_sound_strip(scene, path.name, str(path), channel, first)
    if is_exact:
        strip.sound_offset = (zero - first) / rate
    # Blender rounds the length to whole frames, and the offset does not move the strip's end.
    set_end(strip, math.ceil(min(extent(strip)[1] + 1, zero + times.end * rate)))
    set_start(strip, max(first, math.floor(begins)))
    return strip


def _heard(strip: Any) -> tuple[Any, ...]:
    return bpy.path.abspath(strip.sound.filepath), extent(strip)


def _remove(scene: Scene, strips: list[Any]) -> None:
    for strip in strips:
        sound = strip.sound
        strips_of(scene).remove(strip)
        if sound and not sound.users:
            bpy.data.sounds.remove(sound)
