"""The part of `Object.carom` that directs a shot: its pins, what Solve may change, and what Solve has found."""

import json
import math
from typing import Any

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Object, PropertyGroup

from ...physics.core.model import Nudge, Nudges
from ..base.language import CONTEXT, phrase
from ..base.limits import LAST_FRAME
from ..base.plain_values import plain
from .aim_settings import is_another
from .record import STORED

#: The settings that say what Solve may change.
SOLVE_SETTINGS = ("solve_launch", "solve_spin", "nudge_angle", "nudge_bounce", "use_loop")
# What a pin stores for frame 0, since 0 itself means any frame.
_FRAME_ZERO = -1e-30
PIN_KINDS = [
    ("PASS", phrase("Pass"), phrase("Its centre passes through the target's origin"), "CURVE_PATH", 0),
    (
        "IMPACT",
        phrase("Impact"),
        phrase("It has an impact while its centre is at the target's origin"),
        "IPO_BOUNCE",
        1,
    ),
    (
        "STRIKE",
        phrase("Strike"),
        phrase("It strikes the target, a collider or a body, or enters a trigger"),
        "MOD_PHYSICS",
        2,
    ),
    (
        "REST",
        phrase("Rest"),
        phrase("It ends at rest inside a trigger, or else at the target's origin"),
        "SNAP_NORMAL",
        3,
    ),
    ("HOLD", phrase("Hold"), phrase("It is caught at the target's origin, carried, and thrown again"), "VIEW_PAN", 4),
]


class Pin(PropertyGroup):
    kind: EnumProperty(
        name="Kind",
        description="What the body is to do at the target",
        items=PIN_KINDS,
        **STORED,
    )
    target: PointerProperty(
        name="Target",
        description="The object that marks the place. It may move",
        type=Object,
        poll=is_another,
        **STORED,
    )
    bone: StringProperty(
        name="Bone", description="If the target is an armature: the bone whose head marks the place", **STORED
    )
    frame: FloatProperty(
        name="Frame",
        description="The frame on which the pin is to be met. At 0 any frame will do",
        min=-LAST_FRAME,
        max=LAST_FRAME,
        step=100,
        **STORED,
    )
    end_frame: FloatProperty(
        name="Let Go",
        description="For Hold: the frame on which the body is thrown again. At 0 it is held to the end. "
        "On the frame of the catch, it is a bat's stroke",
        min=-LAST_FRAME,
        max=LAST_FRAME,
        step=100,
        **STORED,
    )
    launch: FloatVectorProperty(
        name="Throw",
        description="For Hold: the velocity that the body gets when it is let go, besides the target's own. "
        "Solve sets it, if a pin follows",
        subtype="VELOCITY",
        **STORED,
    )
    spin: FloatVectorProperty(
        name="Spin (rad/s)",
        description="For Hold: the spin that a Roll body gets when it is let go, besides the target's own",
        step=100,
        subtype="XYZ",
        **STORED,
    )
    side_up: EnumProperty(
        name="Side Up",
        description="For the Rest of a solid: the object's own axis that is to point up in the end",
        items=[
            ("ANY", "Any", "", 0),
            ("X", "X", "", 1),
            ("Y", "Y", "", 2),
            ("Z", "Z", "", 3),
            ("NEGATIVE_X", "-X", "", 4),
            ("NEGATIVE_Y", "-Y", "", 5),
            ("NEGATIVE_Z", "-Z", "", 6),
        ],
        default="ANY",
        **STORED,
    )
    solved_frame: FloatProperty(description="The frame on which the last Solve met it, or 0", **STORED)
    nudges_json: StringProperty(description="For Hold: the nudges of the flight that follows", **STORED)


class PinSettings:
    """The settings of pins and loops, mixed into `BodySettings`."""

    pins: CollectionProperty(
        name="Pins",
        description="What the body is to do on its way, in order. Solve meets them",
        type=Pin,
        translation_context=CONTEXT,
        options=set(),
        override={"LIBRARY_OVERRIDABLE", "USE_INSERTION"},
    )
    active_pin: IntProperty(name="Active Pin", description="The pin that the panel shows", min=0, **STORED)
    solve_launch: BoolProperty(
        name="Change Launch",
        description="To meet pins, Solve may change Direction and Speed",
        default=True,
        **STORED,
    )
    solve_spin: BoolProperty(
        name="Change Spin",
        description="Solve may change the spin of a Roll body's launch: to meet pins, or to bend a ball with Lift "
        "to its target",
        **STORED,
    )
    nudge_angle: FloatProperty(
        name="Nudge Angle",
        description="The most by which Solve may tilt the surface at an impact. A few degrees do not show",
        default=math.radians(5.0),
        min=0.0,
        max=math.radians(45.0),
        subtype="ANGLE",
        **STORED,
    )
    nudge_bounce: FloatProperty(
        name="Nudge Bounciness",
        description="The share by which Solve may make an impact livelier or deader, to meet pins",
        default=0.1,
        min=0.0,
        max=1.0,
        subtype="FACTOR",
        **STORED,
    )
    use_loop: BoolProperty(
        name="Make a Loop",
        description="Have Solve make the frame after the last the same as the first, in place, velocity and rotation. "
        "The bake keys that frame too",
        **STORED,
    )
    nudges_json: StringProperty(description="The nudges that Solve has found for the first flight", **STORED)

    def is_directed(self: Any) -> bool:
        """Whether it has pins or a loop. Otherwise its nudges are left out of the bake."""
        return bool((self.use_loop or self.pins) and self.mode != "FOLLOW")

    def loops(self: Any) -> bool:
        return bool(self.use_loop and self.mode != "FOLLOW")

    def pin_values(self: Any) -> dict[str, Any]:
        """Returns all that a bake reads of its pins and nudges, but the targets. It is empty if it is not directed."""
        if not self.is_directed():
            return {}
        names = [name for name in Pin.__annotations__ if name not in ("target", "side_up")]
        # A side is listed only if one is asked for, so that bakes from before that setting stay up to date.
        pins = [
            [plain(getattr(pin, name)) for name in names] + [pin.side_up] * (pin.side_up != "ANY") for pin in self.pins
        ]
        limits = self.nudge_angle, self.nudge_bounce
        return {"pins": pins, "nudges": self.nudges_json, "nudge_limits": limits, "use_loop": self.use_loop}

    def pin_targets(self: Any) -> list[Object | None]:
        return [pin.target for pin in self.pins] if self.is_directed() else []

    def pinned_colliders(self: Any) -> frozenset[Object]:
        """Returns what it is to strike or to end in, with the children. They are among its colliders in any case."""
        pins = [pin for pin in self.pins if pin.target and self.mode != "FOLLOW"]
        struck = [obj for pin in pins if pin.kind == "STRIKE" for obj in (pin.target, *pin.target.children_recursive)]
        bins = (obj for pin in pins if pin.kind == "REST" for obj in (pin.target, *pin.target.children_recursive))
        return frozenset([*struck, *(obj for obj in bins if obj.carom_collider.response == "TRIGGER")])

    def holders(self: Any) -> frozenset[Object]:
        """Returns the objects that hold or bat the body, with their children. Only a pin makes them its colliders."""
        targets = [pin.target for pin in self.pins if pin.kind == "HOLD" and pin.target and self.mode != "FOLLOW"]
        return frozenset(obj for target in targets for obj in (target, *target.children_recursive))


def side_of(pin: Any) -> str:
    """Returns the axis that a pin wants to point up, such as "-Z", or "" if it is no Rest or any side will do."""
    return str(pin.side_up).replace("NEGATIVE_", "-") if pin.kind == "REST" and pin.side_up != "ANY" else ""


def stored_frame(frame: float) -> float:
    """Returns the value by which a pin names this very frame."""
    return frame or _FRAME_ZERO


def pack_nudges(nudges: Nudges) -> str:
    """Returns the text that stores these nudges: a row of the impact's number, the tilt and the bounce for each."""
    rows = [(number, *nudge.tilt, nudge.bounce) for number, nudge in enumerate(nudges) if nudge]
    return json.dumps(rows) if rows else ""


def unpack_nudges(text: str) -> Nudges:
    known = {number: Nudge((x, y, z), bounce) for number, x, y, z, bounce in json.loads(text or "[]")}
    return tuple(known.get(number) for number in range(max(known, default=-1) + 1))
