"""The part of `Object.carom` that says how One Ball per Note throws its balls."""

from bpy.props import EnumProperty, FloatProperty, PointerProperty
from bpy.types import Collection

from .record import STORED


class ThrowSettings:
    """The settings of One Ball per Note, mixed into `BodySettings`."""

    throw_launchers: PointerProperty(
        name="Launchers",
        description="The objects from whose origins the balls are thrown. Without any, they start where this ball is",
        type=Collection,
        **STORED,
    )
    throw_instruments: PointerProperty(
        name="Instruments",
        description="The objects that are played. All other colliders are scenery. Without this, their Pitch tells",
        type=Collection,
        **STORED,
    )
    throw_by: EnumProperty(
        name="Throw By",
        description="What decides the shape of each throw. One that is blocked takes another",
        items=[
            ("ARC", "Arc", "All throws have the same shape, and longer ones take longer", 0),
            ("TIME", "Time", "All throws take the same time, so the launches have the tune's rhythm", 1),
        ],
        default="ARC",
        **STORED,
    )
    throw_arc: FloatProperty(
        name="Arc Height (×)",
        description="How far a ball rises above the higher end of its throw, as a multiple of the throw's length",
        default=0.4,
        min=0.0,
        max=100.0,
        soft_max=2.0,
        step=5,
        **STORED,
    )
    throw_time: FloatProperty(
        name="Flight Time",
        description="How long each ball flies before its note. Without gravity, throws always go by this",
        default=1.0,
        min=0.01,
        max=60.0,
        soft_max=5.0,
        step=5,
        subtype="TIME_ABSOLUTE",
        **STORED,
    )
    throw_linger: FloatProperty(
        name="Linger",
        description="How long a ball bounces on after its note. It vanishes sooner if it would strike an instrument",
        default=1.5,
        min=0.0,
        max=600.0,
        soft_max=10.0,
        step=10,
        subtype="TIME_ABSOLUTE",
        **STORED,
    )
    throw_missing: EnumProperty(
        name="Missing Notes",
        description="What plays a note that no instrument is tuned to",
        items=[
            ("OCTAVE", "Other Octave", "The same note in the nearest octave. Without one, the tune is refused", 0),
            ("NEAREST", "Nearest", "The same note in the nearest octave, or else the nearest pitch", 1),
        ],
        default="OCTAVE",
        **STORED,
    )
