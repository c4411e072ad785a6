"""What a body keeps of its last bake: the result, and all that is needed to take the bake back."""

import json
import math
import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from bpy.props import (
    BoolProperty,
    BoolVectorProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Action, Object, PropertyGroup

from ..base.language import CONTEXT, say
from ..base.messages import RefusalError
from ..base.notices import Notice, warnings_among
from .events import Event, unpack_events

#: The version of the stored data. Raise it, and add a migration, when a stored name or layout changes.
FORMAT_VERSION = 9
#: The first format in which a body could be a solid.
SOLIDS_FORMAT = 9

#: For every stored property: it cannot be keyed, a library override can change it, and its label is in our context.
STORED: dict[str, Any] = {"options": set(), "override": {"LIBRARY_OVERRIDABLE"}, "translation_context": CONTEXT}

_ENCODER = json.JSONEncoder(default=vars, check_circular=False)


@dataclass
class Displaced:
    """What the bake took from one F-curve, as rows of a key table."""

    had_curve: bool
    keys: list[list[float]]
    #: The last key before the range, as it was before its handle was shortened.
    neighbour: list[float] | None = None
    #: In format 1: how many keys of the baked ones' type lie before and after the range.
    generated_before: int = 0
    generated_after: int = 0
    #: The first key after the range, if its handle was shortened too.
    successor: list[float] | None = None
    #: The times and values of the bake's own keys, packed. Format 1 has none.
    written: str | None = None


@dataclass
class Channel:
    """One baked property, such as the location."""

    path: str
    start: float
    end: int
    rotation_mode: str
    home: list[float]  # its value at the first frame, without the bake
    first_key: list[float]  # as written; any other value there means that the user moved the body
    displaced: list[Displaced]
    #: See `OwnAnimation.lead_in`. Once that changes, `home` no longer holds. Format 1 has none.
    lead_in: int | None = None


@dataclass
class Made:
    """What the bake made besides the motion, as far as that cannot be told by looking."""

    # A duplicate of the body has the same token. The next two tell the original.
    token: str = ""
    identity: str = ""
    owner: str = ""
    scene: str = ""
    markers: list[tuple[str, int]] = field(default_factory=list)
    strips: list[str] = field(default_factory=list)  # in formats 1 to 6, one for each impact
    has_tones: bool = False  # in the scene's mix of sounds
    pulse: bool = False
    own_pulse: float | None = None  # the value that the property had before
    distance: bool = False
    own_distance: float | None = None

    def on_the_body(self) -> "Made":
        """Returns the part that tells of the body's own custom properties."""
        return Made(pulse=self.pulse, own_pulse=self.own_pulse, distance=self.distance, own_distance=self.own_distance)


class NudgedImpact(NamedTuple):
    """How much one impact was changed. A .blend stores these fields in order."""

    frame: float
    angle: float  # in radians
    bounce: float  # as a share of the rebound


class PinResults(NamedTuple):
    """How a simulation meets a body's pins. A .blend stores these fields in order."""

    #: For each pin: the frame on which it is met, or None if it is missed.
    frames: list[float | None]
    nudges: list[NudgedImpact]


def pack_channels(channels: list[Channel]) -> str:
    """Returns the JSON text that stores these channels."""
    return _ENCODER.encode(channels)


def unpack_channels(text: str) -> dict[str, Channel]:
    """Returns the channels in a text from `pack_channels`, by data path. An empty text has none."""
    return {
        fields["path"]: Channel(**fields | {"displaced": [Displaced(**curve) for curve in fields["displaced"]]})
        for fields in json.loads(text or "[]")
    }


def _notice_from_text(text: str) -> Notice:
    """Converts a warning of formats 1 and 2, which stored only its English text."""
    frame = re.search(r"frames? (-?\d+(\.\d+)?)", re.sub(r'"[^"]*"', "", text))
    return Notice(text, text, float(frame[1]) if frame else None)


class BakeRecord(PropertyGroup):
    format_version: IntProperty(description="0 when there is no bake", **STORED)
    is_upgraded: BoolProperty(
        description="The settings of a bake before format 8 have been brought up to date", **STORED
    )
    outcome: EnumProperty(
        name="Outcome",
        items=[
            ("FINISHED", "Still moving", "", 0),
            ("AT_REST", "At rest", "", 1),
            ("STOPPED", "Stopped by Max Impacts", "", 2),
            ("STUCK", "Stuck", "", 3),
            ("CAUGHT", "Caught by a Stop surface", "", 4),
            ("CRUSHED", "Crushed", "", 5),
        ],
        **STORED,
    )
    outcome_frame: FloatProperty(**STORED)
    radius: FloatProperty(
        name="Radius at Last Bake",
        description="Radius that the last bake used",
        precision=4,
        subtype="DISTANCE",
        **STORED,
    )
    middle: FloatVectorProperty(description="The sphere's centre in the object's own space", subtype="XYZ", **STORED)
    offset: FloatVectorProperty(description="From there to a capsule's lower centre, in the world", **STORED)
    segment: FloatVectorProperty(description="From a capsule's lower centre to its upper one, in the world", **STORED)
    reach: FloatProperty(description="From there to a solid's furthest point, in the world. Others have 0", **STORED)
    impact_count: IntProperty(**STORED)
    crossing_count: IntProperty(**STORED)
    key_count: IntProperty(**STORED)
    warnings_json: StringProperty(**STORED)
    events_json: StringProperty(**STORED)
    kept_events_json: StringProperty(description="Those of the shots that were kept before this bake", **STORED)
    kept_shots_json: StringProperty(description="All that is needed to go back to each of those", **STORED)
    held_json: StringProperty(**STORED)
    pins_json: StringProperty(description="Where each pin was met, and how much each impact was nudged", **STORED)
    pace_json: StringProperty(description="How simulated time passed over the bake's frames", **STORED)
    channels_json: StringProperty(**STORED)
    outputs_json: StringProperty(**STORED)
    inputs_json: StringProperty(**STORED)
    points_object: PointerProperty(name="Points", type=Object, **STORED)
    path_object: PointerProperty(name="Path", type=Object, **STORED)
    made_action: BoolProperty(description="The body had no action before", **STORED)
    made_way: BoolProperty(description="The bake set Hold Forward, to let NLA strips play before it", **STORED)
    made_rigid_body: BoolProperty(description="The body was no rigid body before", **STORED)
    made_rigid_world: BoolProperty(description="The scene had no Rigid Body World before", **STORED)
    made_animated: BoolProperty(description="The bake ticked Animated on the body's own rigid body", **STORED)
    made_hiding: BoolProperty(description="The bake keyed the body's visibility", **STORED)
    hidden_before: BoolVectorProperty(description="In the viewport and in renders, before that", size=2, **STORED)
    shared_action: PointerProperty(description="The action that the bake's own is a copy of", type=Action, **STORED)

    def exists(self) -> bool:
        return bool(self.format_version)

    def is_readable(self) -> bool:
        """Whether this version of Carom knows the record's format."""
        return bool(self.format_version <= FORMAT_VERSION)

    def check_readable(self) -> None:
        if not self.is_readable():
            body: Any = self.id_data
            raise RefusalError(say('"{name}" was baked by a newer Carom. Update the add-on', name=body.name))

    def events(self) -> list[Event]:
        self.check_readable()
        return unpack_events(self.events_json) if self.exists() else []

    def kept_events(self) -> list[Event]:
        """Returns the events of the kept shots, as far as they come before the last bake's start."""
        if not self.kept_events_json:
            return []
        start = min((channel.start for channel in unpack_channels(self.channels_json).values()), default=math.inf)
        return [event for event in unpack_events(self.kept_events_json) if event.frame < start]

    def all_events(self) -> list[Event]:
        """Returns the events of the kept shots, and then those of the last bake."""
        return self.kept_events() + self.events()

    def notices(self) -> list[Notice]:
        """Returns the last bake's warnings and notes."""
        rows = json.loads(self.warnings_json) if self.exists() else []
        return [_notice_from_text(row) if isinstance(row, str) else Notice(*row) for row in rows]

    def warnings(self) -> list[str]:
        return warnings_among(self.notices())

    def notes(self) -> list[str]:
        """Returns what is worth knowing about the last bake, but needs no action."""
        return [notice.text for notice in self.notices() if not notice.is_warning]

    def held_frames(self) -> list[tuple[float, float]]:
        """Returns the first and last frame of each interval in which a Follow body was held back from its path."""
        return [(start, end) for start, end in json.loads(self.held_json or "[]")]

    def pin_results(self) -> PinResults:
        """Returns how the last bake met the body's pins."""
        frames, nudges = json.loads(self.pins_json or "[[], []]")
        return PinResults(frames, [NudgedImpact(*row) for row in nudges])

    def put_aside_count(self) -> int:
        """Returns on how many frames after its start the bake has put the artist's keys aside."""
        channels = unpack_channels(self.channels_json).values()
        return len(
            {key[0] for c in channels for curve in c.displaced for key in curve.keys if c.start < key[0] <= c.end}
        )

    def made(self) -> Made:
        """Returns what the bake made besides the motion. Changes to it last only through `keep_made`."""
        return Made(**json.loads(self.outputs_json or "{}"))

    def keep_made(self, made: Made | None) -> None:
        """Stores what the bake made besides the motion. None erases that."""
        self.outputs_json = json.dumps(vars(made)) if made else ""

    def forget_bake(self) -> None:
        """Erases the record of the last bake, but not that of the kept shots."""
        kept = {name: getattr(self, name) for name in ("kept_events_json", "kept_shots_json") if getattr(self, name)}
        self.forget()
        for name, text in kept.items():
            setattr(self, name, text)

    def forget(self) -> None:
        """Erases the whole record. It removes no keys."""
        self.shared_action = None
        for name in BakeRecord.__annotations__:
            self.property_unset(name)
