"""The part of `Object.carom` that says what `carom.solve_aim` is to reach."""

from typing import Any

from bpy.props import BoolProperty, IntProperty, PointerProperty
from bpy.types import Object

from ..base.limits import LAST_FRAME
from .record import STORED


def is_another(settings: Any, obj: Object) -> bool:
    return bool(obj != settings.id_data)


class AimSettings:
    """The settings of Solve Aim, mixed into `BodySettings`."""

    aim_target: PointerProperty(
        name="Target",
        description="The object whose origin the sphere's centre is to reach. It may move",
        type=Object,
        poll=is_another,
        **STORED,
    )
    aim_bounces: IntProperty(
        name="Impacts First",
        description="Exactly how many impacts the body is to have on its way to the target",
        min=0,
        soft_max=10,
        **STORED,
    )
    aim_frame: IntProperty(
        name="On Frame",
        description="The frame on which it is to reach the target. At 0 any frame will do, and Speed stays as it is",
        min=-LAST_FRAME,
        max=LAST_FRAME,
        **STORED,
    )
    aim_keep_speed: BoolProperty(
        name="Move Launch in Time",
        description="To arrive on that frame, launch the body earlier or later, and leave Speed as it is",
        **STORED,
    )
    aim_strike: BoolProperty(
        name="Strike the Target",
        description="Hit the target itself, which must be a collider, the parent of some, or another body",
        **STORED,
    )
    aim_landings: BoolProperty(
        name="Count Landings",
        description="Count bounces on ground that slopes by up to 45 degrees as impacts. "
        "Switch this off to count only cushions and walls",
        default=True,
        **STORED,
    )
