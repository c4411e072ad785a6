"""The part of `Object.carom` for a Follow body's detours, its walk, and the subject that it keeps in sight."""

from typing import Any

from bpy.props import BoolProperty, FloatProperty, PointerProperty, StringProperty
from bpy.types import Object

from .aim_settings import is_another
from .record import STORED


def _subject_chosen(settings: Any, _context: Any) -> None:
    settings.use_sight = settings.sight_subject is not None


class FollowSettings:
    """The settings that only figures and cameras have, mixed into `BodySettings`."""

    use_detours: BoolProperty(
        name="Find a Way Round",
        description="For Follow: where sliding would leave the body stuck, take a detour",
        default=True,
        **STORED,
    )
    use_sight: BoolProperty(
        name="Keep in Sight",
        description="For Follow: come in along the line to a subject before anything would hide it. "
        "Choosing a subject switches this on",
        **STORED,
    )
    sight_subject: PointerProperty(
        name="Subject",
        description="The object whose middle is kept in sight",
        type=Object,
        poll=is_another,
        update=_subject_chosen,
        **STORED,
    )
    sight_bone: StringProperty(
        name="Bone", description="If the subject is an armature: the bone whose head is kept in sight", **STORED
    )
    sight_distance: FloatProperty(
        name="Least Distance",
        description="The camera comes no nearer to its subject than this",
        default=0.5,
        min=0.0,
        soft_max=10.0,
        subtype="DISTANCE",
        **STORED,
    )
    sight_ease: FloatProperty(
        name="Ease Time",
        description="How long the camera takes to come in, and to go out again",
        default=1.0,
        min=0.05,
        soft_max=4.0,
        step=10,
        subtype="TIME_ABSOLUTE",
        **STORED,
    )
    step_smoothing: FloatProperty(
        name="Smooth Steps",
        description="For a Follow body that walks: the length over which it glides up and down stairs, as a camera "
        "should. Try four treads. At 0 it stays on each step",
        min=0.0,
        soft_max=3.0,
        step=10,
        subtype="DISTANCE",
        **STORED,
    )
    turn_time: FloatProperty(
        name="Turn Time",
        description="How long a capsule or a Follow body takes to face a new way. It is halfway round at the corner",
        default=0.8,
        min=0.05,
        soft_max=3.0,
        step=10,
        subtype="TIME_ABSOLUTE",
        **STORED,
    )
