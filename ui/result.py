"""The sub-panel with the last bake's result, and the buttons that export it."""

from functools import lru_cache
from typing import Any

from ..operators.clear import baked_bodies
from ..scene.base.messages import counted
from ..scene.emit.emission import source_of
from ..scene.properties.events import unpack_events
from ..scene.properties.settings import BodySettings, settings_of
from .common import SubPanel, paragraph

# A count of triggers that get a line each. The rest are only counted, to keep the panel short.
_TRIGGERS_SHOWN = 5
_OUTCOMES = {
    "FINISHED": ("Still moving at frame {:.6g}", "PLAY"),
    "AT_REST": ("At rest from frame {:.1f}", "PAUSE"),
    "STOPPED": ("Reached Max Impacts at frame {:.1f}", "PAUSE"),
    "CAUGHT": ("On a Stop surface from frame {:.1f}", "PAUSE"),
    "STUCK": ("Stuck from frame {:.1f}", "ERROR"),
    "CRUSHED": ("Crushed at frame {:.1f}", "ERROR"),
}


class CAROM_PT_result(SubPanel):
    bl_label = "Last Bake"

    @classmethod
    def poll(cls, context: Any) -> bool:
        obj = context.active_object
        if obj is None:
            return False
        # An emission of instances has no bake record, but is there to be exported.
        return bool(settings_of(obj).last_bake.exists() or settings_of(obj).emission.has_emitted or source_of(obj))

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        if settings.last_bake.exists():
            self._draw_record(context, layout, settings)
        row = layout.row(align=True)
        row.operator("carom.export_motion")
        events = row.row(align=True)
        events.enabled = bool(baked_bodies(context))
        events.operator("carom.export_events")

    @staticmethod
    def _draw_record(context: Any, layout: Any, settings: BodySettings) -> None:
        record = settings.last_bake
        if not record.is_readable():
            paragraph(context, layout, "Baked by a newer Carom. Update the add-on", "ERROR")
            return
        counts = f"{counted(record.impact_count, 'impact')}, {counted(record.key_count, 'key')}"
        paragraph(context, layout, counts, "KEYFRAME_HLT")
        text, icon = _OUTCOMES[record.outcome]
        paragraph(context, layout, text.format(record.outcome_frame), icon)
        for line in _trigger_lines(record.events_json) if record.crossing_count else ():
            paragraph(context, layout, line, "MARKER")
        if count := record.put_aside_count():
            paragraph(context, layout, f"{counted(count, 'key')} of yours put aside until Clear", "KEYFRAME")
        for warning in record.warnings():
            paragraph(context, layout, warning, "ERROR")
        if settings.mode != "FOLLOW" and not settings.locked:
            layout.operator("carom.keep_and_continue", icon="NEXT_KEYFRAME")


@lru_cache(maxsize=1)
def _trigger_lines(events_json: str) -> list[str]:
    """Returns a line for each trigger that was entered, the earliest first."""
    entered: dict[str, list[float]] = {}
    for event in unpack_events(events_json):
        if event.kind == "ENTER":
            entered.setdefault(event.other, []).append(event.frame)
    lines = [
        f'Enters "{name}" at frame {first:.1f}' + (f", and {counted(len(later), 'time')} more" if later else "")
        for name, (first, *later) in entered.items()
    ]
    if len(lines) > _TRIGGERS_SHOWN:
        lines[_TRIGGERS_SHOWN:] = [f"and {counted(len(lines) - _TRIGGERS_SHOWN, 'other trigger')}"]
    return lines
