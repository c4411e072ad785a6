"""A bake's events, and the text in which a .blend keeps them."""

import base64
import json
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from mathutils import Vector

# Stored as positions in this list, so only append to it.
KINDS = ("IMPACT", "ENTER", "EXIT")
_ROW = np.dtype(
    [("kind", "u1"), ("frame", "<f8"), ("location", "<f4", 3), ("normal", "<f4", 3), ("speed", "<f8"), ("other", "<u4")]
)


class Event(NamedTuple):
    kind: str
    frame: float
    location: Vector  # the contact point
    normal: Vector  # towards the body
    speed: float  # closing, along the normal
    other: str  # the collider's or the other body's name at the time of the bake


def pack_events(events: Sequence[tuple[str, float, Sequence[float], Sequence[float], float, str]]) -> str:
    """Takes rows in the order of `Event`'s fields."""
    numbers: dict[str, int] = {}
    rows = [
        (KINDS.index(kind), frame, location, normal, speed, numbers.setdefault(other, len(numbers)))
        for kind, frame, location, normal, speed, other in events
    ]
    return json.dumps({"others": list(numbers), "rows": base64.b64encode(np.array(rows, _ROW).tobytes()).decode()})


def unpack_events(text: str) -> list[Event]:
    stored = json.loads(text)
    rows = np.frombuffer(base64.b64decode(stored["rows"]), _ROW).tolist()
    return [
        Event(KINDS[kind], frame, Vector(location), Vector(normal), speed, stored["others"][other])
        for kind, frame, location, normal, speed, other in rows
    ]
