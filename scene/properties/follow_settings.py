"""The part of `Object.carom` for a Follow body's detours, its walk, and the subject that it keeps in sight."""

from bpy.props import BoolProperty

from .record import STORED


class FollowSettings:
    """The settings that only figures and cameras have, mixed into `BodySettings`."""

    use_detours: BoolProperty(
        name="Find a Way Round",
        description="For Follow: where sliding would leave the body stuck, take a detour",
        default=True,
        **STORED,
    )
