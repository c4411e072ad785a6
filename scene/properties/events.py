"""A bake's events, and the text in which a .blend keeps them."""

import base64
import json
from collections.abc import Sequence
from struct import Struct
from typing import NamedTuple

from mathutils import Vector

# Stored as positions in this list, so only append to it.
KINDS = ("IMPACT", "ENTER", "EXIT")
# The kind, frame, location, normal, speed, and the other's position among the names.
_ROW = Struct("<Bd3f3fdI")


class Event(NamedTuple):
    """One impact of a body, or its entry into or exit from a trigger."""

    kind: str
    frame: float
    location: Vector  # the contact point
    normal: Vector  # towards the body
    speed: float  # closing, along the normal
    other: str  # the collider's or the other body's name at the time of the bake


def pack_events(events: Sequence[tuple[str, float, Sequence[float], Sequence[float], float, str]]) -> str:
    """Returns the text that stores these events. Each is a row in the order of `Event`'s fields."""
    numbers: dict[str, int] = {}
    rows = [
        _ROW.pack(KINDS.index(kind), frame, *location, *normal, speed, numbers.setdefault(other, len(numbers)))
        for kind, frame, location, normal, speed, other in events
    ]
    return json.dumps({"others": list(numbers), "rows": base64.b64encode(b"".join(rows)).decode()})


def unpack_events(text: str) -> list[Event]:
    """Returns the events in a text from `pack_events`."""
    stored = json.loads(text)
    return [
        Event(KINDS[kind], frame, Vector(vectors[:3]), Vector(vectors[3:]), speed, stored["others"][other])
        for kind, frame, *vectors, speed, other in _ROW.iter_unpack(base64.b64decode(stored["rows"]))
    ]


def others_in(text: str) -> list[str]:
    """Returns the names of all the objects that were met, without unpacking the events."""
    names: list[str] = json.loads(text)["others"]
    return names
