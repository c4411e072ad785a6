"""`Object.carom_collider`: what a surface does to bodies. A .blend stores these names and the enum's numbers."""

import math
from typing import Any, NamedTuple

from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, PointerProperty, StringProperty
from bpy.types import PropertyGroup, Sound

from ...physics import Material
from ..base.language import say
from ..base.messages import RefusalError
from .record import STORED
from .sound_path import SOUND_PATH, file_name
from .used_settings import changed_settings

# The settings that matter only to a body that makes sound.
_OF_SOUND = ("sound", "sound_path", "sound_volume", "pitch", "chord")
# In semitones: the furthest that a note may be from the sound's own pitch. That spans all of MIDI from any note.
_FURTHEST_PITCH = 127.0


class ColliderSettings(PropertyGroup):
    response: EnumProperty(
        name="Response",
        description="What happens to a body that meets this object",
        items=[
            ("SOLID", "Solid", "It bounces, slides or rolls", 0),
            ("STOP", "Stop", "It sticks where it touches", 1),
            ("TRIGGER", "Trigger", "It passes through, and the bake notes when it enters and leaves", 2),
        ],
        default="SOLID",
        **STORED,
    )
    bounce: FloatProperty(
        name="Bounciness (×)",
        description="Multiplies the Bounciness of a body that strikes it. Above 1 it can add speed",
        default=1.0,
        min=0.0,
        soft_max=4.0,
        **STORED,
    )
    friction: FloatProperty(
        name="Friction (×)",
        description="Multiplies the Friction of a Roll body. At 0 it is ice",
        default=1.0,
        min=0.0,
        soft_max=4.0,
        **STORED,
    )
    rolling_resistance: FloatProperty(
        name="Rolling Resistance (×)",
        description="Multiplies the Rolling Resistance of a Roll body. Grass has more than a path",
        default=1.0,
        min=0.0,
        soft_max=20.0,
        **STORED,
    )
    kick: FloatProperty(
        name="Kick",
        description="A Reflect or Roll body leaves at least this fast, however softly it strikes, as from a pinball "
        "bumper",
        min=0.0,
        soft_max=20.0,
        step=10,
        unit="VELOCITY",
        **STORED,
    )
    sound: PointerProperty(
        name="Sound", description="The sound of an impact on it. Without one, it is the body's", type=Sound, **STORED
    )
    sound_path: StringProperty(**SOUND_PATH)
    sound_volume: FloatProperty(
        name="Volume (×)",
        description="Multiplies the Volume of a body that strikes it. At 0 it is silent",
        default=1.0,
        min=0.0,
        max=100.0,
        soft_max=4.0,
        **STORED,
    )
    pitch: FloatProperty(
        name="Pitch",
        description="The semitones by which the sound of an impact on it is shifted. 12 is an octave up",
        min=-_FURTHEST_PITCH,
        max=_FURTHEST_PITCH,
        soft_min=-24.0,
        soft_max=24.0,
        step=100,
        **STORED,
    )
    chord: StringProperty(
        name="Chord",
        description="More notes that sound with it, in semitones from Pitch. 4 7 makes a major chord",
        **STORED,
    )
    use_flash: BoolProperty(
        name="Flash When Struck",
        description="From the next bake on, glow whenever a body strikes this object, or enters it as a trigger",
        **STORED,
    )
    flash_color: FloatVectorProperty(
        name="Flash Color",
        description="The colour of the glow",
        default=(1.0, 0.8, 0.3),
        min=0.0,
        soft_max=1.0,
        subtype="COLOR",
        **STORED,
    )
    flash_strength: FloatProperty(
        name="Flash Strength",
        description="Emission strength at the instant that it is struck",
        default=4.0,
        min=0.0,
        soft_max=100.0,
        **STORED,
    )
    flash_length: FloatProperty(
        name="Fade (frames)",
        description="The frames over which its glow fades to nothing",
        default=6.0,
        min=0.1,
        max=10_000.0,
        soft_max=50.0,
        step=10,
        precision=1,
        **STORED,
    )
    use_recoil: BoolProperty(
        name="Recoil When Struck",
        description="From the next bake on, give way at each impact and spring back. It changes no body's path",
        **STORED,
    )
    recoil_distance: FloatProperty(
        name="Recoil Distance",
        description="How far it gives way at the hardest impact. At 0 that is half the radius of the body",
        min=0.0,
        soft_max=1.0,
        step=1,
        precision=3,
        subtype="DISTANCE",
        **STORED,
    )
    recoil_length: FloatProperty(
        name="Recoil (frames)",
        description="The frames from an impact until it is back in its place",
        default=6.0,
        min=0.1,
        max=10_000.0,
        soft_max=50.0,
        step=10,
        precision=1,
        **STORED,
    )

    def glow(self) -> tuple[float, ...]:
        """Returns the colour, strength and length of its flash as one tuple, which is empty if Flash is off."""
        return (*self.flash_color, self.flash_strength, self.flash_length) if self.use_flash else ()

    def intervals(self) -> list[float] | None:
        """Returns the numbers in Chord, or None if it holds anything else."""
        try:
            numbers = [float(word) for word in self.chord.replace(",", " ").split()]
        except ValueError:
            return None
        return numbers if all(map(math.isfinite, numbers)) else None

    def copy_from(self, other: "ColliderSettings") -> None:
        for name in ColliderSettings.__annotations__:
            if name != "sound_path":
                setattr(self, name, getattr(other, name))


def collider_settings_of(obj: Any) -> ColliderSettings:
    settings: ColliderSettings = obj.carom_collider
    return settings


def surface_values(obj: Any) -> dict[str, Any]:
    """Returns the collider settings that a bake reads and that are not at their defaults, by name.

    Those of its sound are left out. Asking adds nothing to the object.
    """
    if not obj.is_property_set("carom_collider"):
        return {}
    settings = collider_settings_of(obj)
    unused = ("flash_",) * (not settings.use_flash) + ("recoil_",) * (not settings.use_recoil)
    names = (name for name in ColliderSettings.__annotations__ if not name.startswith(unused))
    return changed_settings(settings, (name for name in names if name not in _OF_SOUND))


def sound_values(obj: Any) -> dict[str, Any]:
    """Returns the same for the settings of its sound."""
    if not obj.is_property_set("carom_collider"):
        return {}
    settings = collider_settings_of(obj)
    values = changed_settings(settings, ("sound_volume", "pitch", "chord"))
    return values | {"sound": file_name(settings.sound.filepath)} if settings.sound else values


class Voice(NamedTuple):
    """What a surface sounds like. Without a `sound`, it has the body's."""

    sound: Sound | None
    volume: float
    pitches: list[float]
    #: The object that has the sound, or else one that changes it. It is empty if none does.
    name: str


def voice_of(*objects: Any) -> Voice:
    """Returns the sound settings of these objects, combined: an instancer, and then the object that it shows.

    Pitches add up and volumes multiply. The last sound and the last chord count.
    """
    sound, volume, pitch, chord, name = None, 1.0, 0.0, list[float](), ""
    for obj in filter(sound_values, objects):
        settings = collider_settings_of(obj)
        if (intervals := settings.intervals()) is None:
            raise RefusalError(
                say(
                    'The Chord of "{name}", "{chord}", is no list of numbers. Type semitones from Pitch, such as 4 7',
                    name=obj.name,
                    chord=settings.chord,
                )
            )
        if not math.isfinite(settings.pitch + settings.sound_volume):
            raise RefusalError(
                say('"{name}" has a Pitch or Volume that is not a number. Type it in again', name=obj.name)
            )
        name = obj.name if settings.sound or not sound else name
        sound, chord = settings.sound or sound, intervals or chord
        volume, pitch = volume * settings.sound_volume, pitch + settings.pitch
    pitches = sorted({pitch + interval for interval in (0.0, *chord)})
    if max(map(abs, pitches)) > _FURTHEST_PITCH:
        raise RefusalError(
            say(
                '"{name}" has a note that is shifted by more than {limit:g} semitones. Change its Pitch or its Chord',
                name=name,
                limit=_FURTHEST_PITCH,
            )
        )
    return Voice(sound, volume, pitches, name)


def material_of(*objects: Any) -> Material:
    """Returns the physics' material for the collider settings of these objects, combined.

    An instance has those of its instancer and of the object that it shows.
    """
    bounce, friction, stops, passes, kick, resistance = Material()
    for obj in dict.fromkeys(objects):
        if obj.is_property_set("carom_collider"):
            settings = collider_settings_of(obj)
            if not math.isfinite(settings.bounce + settings.friction):
                raise RefusalError(
                    say('"{name}" has a Bounciness or Friction that is not a number. Type it in again', name=obj.name)
                )
            if not math.isfinite(settings.rolling_resistance):
                raise RefusalError(
                    say('"{name}" has a Rolling Resistance that is not a number. Type it in again', name=obj.name)
                )
            if not math.isfinite(settings.kick + sum(settings.glow())):
                raise RefusalError(
                    say('"{name}" has a Kick or Flash that is not a number. Type it in again', name=obj.name)
                )
            if settings.use_recoil and not math.isfinite(settings.recoil_distance + settings.recoil_length):
                raise RefusalError(say('"{name}" has a Recoil that is not a number. Type it in again', name=obj.name))
            kick = max(kick, settings.kick)
            bounce, friction = bounce * settings.bounce, friction * settings.friction
            resistance *= settings.rolling_resistance
            stops |= settings.response == "STOP"
            passes |= settings.response == "TRIGGER"
    return Material(passes=True) if passes else Material(bounce, friction, stops, False, kick, resistance)
