"""The sub-panel with the last bake's result."""

from typing import Any

from ..scene.messages import counted
from ..scene.settings import BodySettings, settings_of
from .common import SubPanel, paragraph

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
        return bool(context.active_object and settings_of(context.active_object).last_bake.exists())

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        record = settings.last_bake
        if not record.is_readable():
            paragraph(context, layout, "Baked by a newer Carom. Update the add-on", "ERROR")
            return
        counts = f"{counted(record.impact_count, 'impact')}, {counted(record.key_count, 'key')}"
        paragraph(context, layout, counts, "KEYFRAME_HLT")
        text, icon = _OUTCOMES[record.outcome]
        if record.crossing_count:
            paragraph(context, layout, counted(record.crossing_count, "trigger event"), "MARKER")
        paragraph(context, layout, text.format(record.outcome_frame), icon)
        for warning in record.warnings():
            paragraph(context, layout, warning, "ERROR")
