"""The part of `Object.carom` that says what a bake makes besides the motion."""

from bpy.props import BoolProperty, FloatProperty, FloatVectorProperty, PointerProperty, StringProperty
from bpy.types import Sound

from .record import STORED
from .sound_path import SOUND_PATH, drop_stored_path


class FlashSettings:
    """The settings of a body's flash, mixed into `BodySettings`. A flash can be made without a new bake."""

    use_flash: BoolProperty(
        name="Flash at Impacts",
        description="Make the body glow at each impact. Its materials are left alone",
        **STORED,
    )
    flash_color: FloatVectorProperty(
        name="Flash Color",
        description="The colour of the glow",
        default=(1.0, 0.3, 0.05),
        min=0.0,
        soft_max=1.0,
        subtype="COLOR",
        **STORED,
    )
    flash_strength: FloatProperty(
        name="Flash Strength",
        description="Emission strength at the instant of an impact",
        default=4.0,
        min=0.0,
        soft_max=100.0,
        **STORED,
    )


class OutputSettings:
    """The settings of all else that a bake builds on its impacts and its path, mixed into `BodySettings`."""

    min_impact_speed: FloatProperty(
        name="Min Impact Speed",
        description="Softer impacts than this get no effect, and no row in the list under Result",
        min=0.0,
        soft_max=10.0,
        step=1,
        unit="VELOCITY",
        **STORED,
    )
    use_pulse: BoolProperty(
        name="Pulse at Impacts",
        description='Key the custom property "carom_pulse", for shaders and drivers. It is 1 at each impact, and fades',
        **STORED,
    )
    use_distance: BoolProperty(
        name="Distance Walked",
        description='For a body that walks: key the custom property "carom_distance", to drive a walk cycle with',
        **STORED,
    )
    pulse_length: FloatProperty(
        name="Fade (frames)",
        description="The frames over which a pulse or a flash fades to nothing",
        default=6.0,
        min=0.1,
        max=10_000.0,
        soft_max=50.0,
        step=10,
        precision=1,
        **STORED,
    )
    use_squash: BoolProperty(
        name="Squash and Stretch",
        description="Flatten the body against what it strikes, and stretch it on its way there and back",
        **STORED,
    )
    squash: FloatProperty(
        name="Squash",
        description="Share of its size that the body loses along the normal, at its hardest impact",
        default=0.35,
        min=0.0,
        max=0.9,
        subtype="FACTOR",
        **STORED,
    )
    stretch: FloatProperty(
        name="Stretch",
        description="Share of its size that the body gains along the normal, before and after its hardest impact",
        default=0.2,
        min=0.0,
        max=1.0,
        subtype="FACTOR",
        **STORED,
    )
    squash_length: FloatProperty(
        name="Contact (frames)",
        description="For how many frames the squashed shape stays on the surface",
        default=2.0,
        min=0.1,
        max=10_000.0,
        soft_max=10.0,
        step=10,
        precision=1,
        **STORED,
    )
    use_markers: BoolProperty(
        name="Markers at Impacts", description="Put a timeline marker on each impact's frame", **STORED
    )
    use_points: BoolProperty(
        name="Points at Impacts",
        description="Make an object with a point at each impact, and the attributes frame, normal and speed",
        **STORED,
    )
    use_path: BoolProperty(
        name="Path as a Curve",
        description="Make a curve of the centre's path, with the attributes time and frame",
        **STORED,
    )
    use_tracer: BoolProperty(
        name="Glowing Tracer", description="Make the path a glowing streak that follows the body", **STORED
    )
    tracer_length: FloatProperty(
        name="Length (frames)",
        description="The frames over which the streak fades behind the body",
        default=4.0,
        min=0.001,
        max=100_000.0,
        soft_max=50.0,
        step=10,
        precision=1,
        **STORED,
    )
    tracer_width: FloatProperty(
        name="Width (×)",
        description="The streak's width at the body, as a multiple of the body's",
        default=1.0,
        min=0.0,
        soft_max=10.0,
        **STORED,
    )
    tracer_color: FloatVectorProperty(
        name="Tracer Color",
        description="The colour of the streak",
        default=(1.0, 0.3, 0.05),
        min=0.0,
        soft_max=1.0,
        subtype="COLOR",
        **STORED,
    )
    tracer_strength: FloatProperty(
        name="Tracer Strength",
        description="Emission strength of the streak at the body",
        default=10.0,
        min=0.0,
        soft_max=100.0,
        **STORED,
    )
    use_sound: BoolProperty(
        name="Sound at Impacts",
        description="Play a sound at each impact, louder for harder ones. All are mixed into one sequencer strip",
        **STORED,
    )
    sound: PointerProperty(
        name="Sound",
        description="The sound of one impact. Without one, it is a chime",
        type=Sound,
        update=drop_stored_path,
        **STORED,
    )
    sound_path: StringProperty(**SOUND_PATH)
    sound_once: BoolProperty(
        name="First Impact Only", description="Sound only the body's first impact, and not its later bounces", **STORED
    )
    sound_volume: FloatProperty(
        name="Volume (×)",
        description="Volume of the scene's hardest impact. The others are quieter in proportion to their speed",
        default=1.0,
        min=0.0,
        max=100.0,
        soft_max=4.0,
        **STORED,
    )
