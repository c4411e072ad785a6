"""The part of `Object.carom` that says which tune a body plays."""

from typing import Any

from bpy.app import version
from bpy.props import EnumProperty, FloatProperty, IntProperty, StringProperty

from .record import STORED

# From Blender 4.5 on, a path must declare that it may start with //.
_PATH = STORED | {"subtype": "FILE_PATH", "options": {"PATH_SUPPORTS_BLEND_RELATIVE"} if version >= (4, 5) else set()}
_SECONDS: dict[str, Any] = STORED | {"min": 0.0, "precision": 3, "unit": "TIME_ABSOLUTE"}


class TuneSettings:
    """The settings of a tune, mixed into `BodySettings`. A track and the balls for each note both go by them."""

    tune_source: EnumProperty(
        name="Notes From",
        description="Where the notes come from",
        items=[
            ("MIDI", "MIDI File", "The notes of a MIDI file, whose time 0 is the body's first frame", 0),
            ("MARKERS", "Markers", "One note on each timeline marker. Name a marker E4 or F#3 to give it a pitch", 1),
        ],
        default="MIDI",
        **STORED,
    )
    tune_filepath: StringProperty(name="MIDI File", description="The file of the tune", **_PATH)
    tune_track: IntProperty(
        name="MIDI Track",
        description="The track of the file to play, counted from 1. 0 plays them all",
        min=0,
        soft_max=32,
        **STORED,
    )
    tune_channel: IntProperty(
        name="Channel",
        description="The MIDI channel to play. 0 plays them all, but leaves out the drums on channel 10 "
        "if there are other notes",
        min=0,
        max=16,
        **STORED,
    )
    tune_start: FloatProperty(name="From", description="The time in the file at which the tune begins", **_SECONDS)
    tune_end: FloatProperty(
        name="Until", description="Notes from this time in the file on are left out. 0 plays to the end", **_SECONDS
    )
    tune_delay: FloatProperty(
        name="Delay", description="The time from the body's first frame until the tune begins", **_SECONDS
    )
    tune_chord_span: FloatProperty(
        name="Chord Span",
        description="Notes that begin within this time of a first one count as one chord. "
        "Raise it for a tune that was played live",
        default=0.001,
        soft_max=0.2,
        step=1,
        **_SECONDS,
    )
    tune_sound: EnumProperty(
        name="Soundtrack",
        description="What is heard",
        items=[
            ("IMPACTS", "Impacts", "Each impact sounds its note", 0),
            ("RECORDING", "Recording", "Your own recording of the tune. The impacts are silent", 1),
            ("NONE", "None", "Carom adds no sound", 2),
        ],
        default="IMPACTS",
        **STORED,
    )
    tune_recording: StringProperty(
        name="Recording",
        description="A sound file that starts when the MIDI file does, or with markers on the body's first frame. "
        "Leave it empty if your recording is in the sequencer already",
        **_PATH,
    )
