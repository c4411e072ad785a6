"""The part of `Object.carom` that says what `carom.solve_aim` is to reach."""

from typing import Any

from bpy.props import BoolProperty, IntProperty, PointerProperty
from bpy.types import Object

from ..base.limits import LAST_FRAME
from .record import STORED


def _is_another(settings: Any, obj: Object) -> bool:
    return bool(obj != settings.id_data)


class AimSettings:
    """The settings of Solve Aim, mixed into `BodySettings`."""

    aim_target: PointerProperty(
        name="Target",
        description="The object whose origin the sphere's centre is to reach. It may move",
        type=Object,
        poll=_is_another,
        **STORED,
    )
    aim_bounces: IntProperty(
        name="Impacts",
        description="Exactly how many impacts the body is to have before it reaches the target",
        min=0,
        soft_max=10,
        **STORED,
    )
    aim_frame: IntProperty(
        name="On Frame",
        description="The frame on which it is to reach the target. 0 is whenever",
        min=-LAST_FRAME,
        max=LAST_FRAME,
        **STORED,
    )
    aim_keep_speed: BoolProperty(
        name="Keep Speed",
        description="To arrive on that frame, change the time of the launch and not Speed",
        **STORED,
    )
    aim_strike: BoolProperty(
        name="Strike the Target",
        description="The target is a collider or another selected body. Head for its origin, and strike it next "
        "after those impacts",
        **STORED,
    )
    aim_landings: BoolProperty(
        name="Count Landings",
        description="Bounces on the ground count among the impacts. Switch this off to count only cushions and walls",
        default=True,
        **STORED,
    )
