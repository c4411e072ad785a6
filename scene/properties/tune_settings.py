"""The part of `Object.carom` that says which tune a body plays."""

from bpy.props import EnumProperty, StringProperty

from .record import STORED


class TuneSettings:
    """The settings of a tune, mixed into `BodySettings`. A track and the balls for each note both go by them."""

    tune_source: EnumProperty(
        name="Notes From",
        description="Where the notes come from",
        items=[
            ("MIDI", "MIDI File", "The notes of a MIDI file, whose time 0 is the body's first frame", 0),
            ("MARKERS", "Markers", "One note on each timeline marker", 1),
        ],
        default="MIDI",
        **STORED,
    )
    tune_filepath: StringProperty(name="MIDI File", description="The file of the tune", subtype="FILE_PATH", **STORED)
