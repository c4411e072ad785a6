"""The part of `Object.carom` that steers Build Track."""

from typing import Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, PointerProperty
from bpy.types import Object

from .record import STORED

_SPEED: dict[str, Any] = STORED | {"min": 0.0, "soft_max": 30.0, "step": 10, "unit": "VELOCITY"}


def _is_curve(_settings: Any, obj: Object) -> bool:
    return obj.type == "CURVE"


class TrackSettings:
    """The settings of a track, mixed into `BodySettings`."""

    track_seed: IntProperty(name="Seed", description="Each number gives another track", min=0, **STORED)
    track_from_note: IntProperty(
        name="From Note",
        description="The first note that gets a new plate. The plates before it stay as they are",
        default=1,
        min=1,
        **STORED,
    )
    track_space: EnumProperty(
        name="Layout",
        description="Whether the track keeps to a plane. With a locked axis it always does",
        items=[
            ("AUTO", "Automatic", "Flat, unless it follows a curve or finds no room in a plane", 0),
            ("FLAT", "Flat", "In the upright plane of the launch, or else in that of the front view", 1),
            ("SPACE", "3D", "In all directions", 2),
        ],
        default="AUTO",
        **STORED,
    )
    track_plate: PointerProperty(
        name="Plate",
        description="Your own object, which each plate is a linked copy of. The ball strikes the side that its Z axis "
        "points out of. Without one, the plates are plain bars",
        type=Object,
        **STORED,
    )
    track_plate_size: FloatProperty(
        name="Size (×)",
        description="Multiplies the size of the plates. Smaller ones can play faster notes",
        default=1.0,
        min=0.01,
        max=100.0,
        soft_min=0.3,
        soft_max=4.0,
        **STORED,
    )
    track_region: PointerProperty(
        name="Region",
        description="The track stays inside this object: a closed mesh, or else the box round a mesh or an empty",
        type=Object,
        **STORED,
    )
    track_curve: PointerProperty(
        name="Curve",
        description="The track runs along this curve, from the end that is nearer to the ball",
        type=Object,
        poll=_is_curve,
        **STORED,
    )
    track_min_speed: FloatProperty(
        name="Min Speed", description="The ball strikes each plate at least this fast", **_SPEED
    )
    track_max_speed: FloatProperty(
        name="Max Speed",
        description="The ball is never faster than this. With less, it rolls through more of the rests. 0 is automatic",
        **_SPEED,
    )
    track_add_speed: BoolProperty(
        name="Plates May Add Speed",
        description="A plate may be bouncier than the ball. Without that, the track can only go down",
        default=True,
        **STORED,
    )
    track_flash: BoolProperty(name="Plates Flash", description="The new plates glow when they are struck", **STORED)
    track_recoil: BoolProperty(
        name="Plates Recoil", description="The new plates give way when they are struck", **STORED
    )
