"""The events of baked bodies as CSV or JSON."""

import csv
import io
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bpy.types import Object, Scene

from ..animation.timeline import frame_rate
from ..base.atomic_write import replacing
from ..properties.settings import settings_of

_COLUMNS = ("body", "kind", "frame", "time", "x", "y", "z", "normal_x", "normal_y", "normal_z", "speed", "other")
# A spreadsheet leaves a cell alone if it starts with a letter, unless it is a truth value or a date.
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
_PLAIN_TEXT = re.compile(rf"(?!(?:true|false)\s*$)(?!{_MONTH}[\s./-]*\d[\d\s,./-]*$)[^\W\d]", re.IGNORECASE)


def export_events(bodies: Sequence[Object], scene: Scene, path: Path, kind: str) -> int:
    """Writes the bodies' events to a file, in order of frame, and returns their number.

    `kind` is "CSV" or "JSON". If it fails, a file that was there stays whole.
    """
    fps = frame_rate(scene)
    events: list[dict[str, Any]] = [
        {
            "body": obj.name,
            "kind": event.kind,
            "frame": event.frame,
            "time": event.frame / fps,
            "location": _float32_digits(event.location),
            "normal": _float32_digits(event.normal),
            "speed": event.speed,
            "other": event.other,
        }
        for obj in bodies
        for event in settings_of(obj).last_bake.all_events()
    ]
    events.sort(key=lambda event: (event["frame"], event["body"]))
    text = _as_csv(events) if kind == "CSV" else json.dumps({"version": 1, "fps": fps, "events": events}, indent=1)
    with replacing(path) as partial:
        # The byte order mark tells a spreadsheet that the names are UTF-8.
        partial.write_text(text, encoding="utf-8-sig" if kind == "CSV" else "utf-8", newline="")
    return len(events)


def _float32_digits(vector: Any) -> list[float]:
    """Returns the vector with only the digits that float32 has, and without negative zeros."""
    return [float(f"{value:.9g}") + 0.0 for value in vector]


def _as_csv(events: list[dict[str, Any]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(_COLUMNS)
    for event in events:
        body, kind, frame, time, location, normal, speed, other = event.values()
        writer.writerow((_as_text(body), kind, frame, time, *location, *normal, speed, _as_text(other)))
    return text.getvalue()


def _as_text(name: str) -> str:
    """Returns the name, behind an apostrophe if a spreadsheet might take it for a formula, a number or a date."""
    return name if _PLAIN_TEXT.match(name) else f"'{name}"
