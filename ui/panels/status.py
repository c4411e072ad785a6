"""The box that tells how the active body stands. It always has three lines, so that nothing below it moves."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ...operators.auto_bake import AutoBake
from ...operators.live import Live
from ...operators.staleness import what_has_changed
from ...operators.status import is_previewed, notices_of
from ...scene.base.language import caption, phrase
from ...scene.base.messages import counted
from ...scene.base.notices import Notice
from ...scene.guidance.cures import cure_for
from ...scene.properties.settings import settings_of
from .common import CaromPanel, button, label

# The lines of the box. The first is the state of the bake.
_LINES = 3
# In Blender's interface units: the width of the list of all notices.
_LIST_WIDTH = 14
_OUTCOMES = {
    "FINISHED": (phrase("Still moving at frame {frame:.0f}"), "PLAY"),
    "AT_REST": (phrase("At rest from frame {frame:.0f}"), "PAUSE"),
    "STOPPED": (phrase("Max Impacts at frame {frame:.0f}"), "PAUSE"),
    "CAUGHT": (phrase("On a Stop surface from frame {frame:.0f}"), "PAUSE"),
}

#: Draws one line into a row.
_Line = Callable[[Any], None]


def draw_status(context: Any, layout: Any, obj: Any) -> None:
    """Draws the state of the bake, and then as much as fits of the refusal, the notices and the ending."""
    notices = notices_of(obj)
    lines = [_state(context, obj), *_problems(context, obj, notices)]
    if len(lines) < _LINES and (ending := _ending(obj)):
        lines.insert(1, ending)
    column = layout.box().column(align=True)
    rows = [column.row(align=True) for _ in range(_LINES)]
    for row, line in zip(rows, [*lines, *[_text("", "BLANK1")] * _LINES], strict=False):
        line(row)
    if len(lines) > _LINES:
        more = rows[-1].row(align=True)
        more.alignment = "RIGHT"
        more.popover("CAROM_PT_notices", text=f"{len(notices):,}", translate=False)


def _text(text: str, icon: str) -> _Line:
    return lambda row: label(row, text, icon)


def _state(context: Any, obj: Any) -> _Line:
    record = settings_of(obj).last_bake
    if not record.is_readable():
        return partial(_draw_alert, caption("Baked by a newer Carom"), caption("Update the add-on"), "ERROR")
    if settings_of(obj).locked:
        return _text(caption("Locked: it keeps its keys"), "LOCKED")
    if not record.exists():
        return _text(caption("Not baked yet"), "KEYFRAME")
    if changed := what_has_changed(context, obj):
        parts = ", ".join(changed)
        line = AutoBake.waiting.get(obj.session_uid) or caption("Out of date: {part}", part=changed[0])
        return partial(
            _draw_alert, line, caption("Changed since the bake: {parts}. Press Bake", parts=parts), "FILE_REFRESH"
        )
    counts = {"impacts": counted(record.impact_count, "impact"), "keys": counted(record.key_count, "key")}
    return _text(caption("Baked: {impacts}, {keys}", **counts), "KEYFRAME_HLT")


def _problems(context: Any, obj: Any, notices: list[Notice]) -> list[_Line]:
    """Returns a line for a refusal, or else one for each notice. The first notice's cure gets a line too."""
    refusal = Live.preview.refusal if Live.preview else ""
    if refusal or (AutoBake.refusal and what_has_changed(context, obj)):
        return [partial(_draw_alert, caption("Cannot be baked. See why"), refusal or AutoBake.refusal, "CANCEL")]
    lines: list[_Line] = [partial(_draw_notice, notice) for notice in notices]
    if notices and not settings_of(obj).locked and (cure := cure_for(notices[0], obj, context.view_layer)):
        lines.insert(1, lambda row: button(row, "carom.cure", caption(cure.label)))
    return lines


def _ending(obj: Any) -> _Line | None:
    """Returns the line that tells how the shot ends. A failure has a warning in its place."""
    record = settings_of(obj).last_bake
    if Live.preview and is_previewed(obj):
        picture = Live.preview.pictures[obj.session_uid]
        if not picture.ending:
            return None if Live.preview.refusal else _text(caption("Working out the path"), "TIME")
        impacts = counted(picture.impact_count, "impact")
        return _text(caption("{impacts}. {ending}", impacts=impacts, ending=picture.ending), "CURVE_PATH")
    if record.exists() and record.is_readable() and record.outcome in _OUTCOMES:
        text, icon = _OUTCOMES[record.outcome]
        return _text(caption(text, frame=record.outcome_frame), icon)
    return None


def _draw_alert(line: str, message: str, icon: str, row: Any) -> None:
    row.alert = True
    _draw_message(row, line, message, icon)


def _draw_message(row: Any, line: str, message: str, icon: str) -> None:
    """Draws a few words, which show the whole message as their tooltip and when they are clicked."""
    left = row.row()
    left.alignment = "LEFT"
    button(left, "carom.explain", line, icon, emboss=False).message = message


def _draw_notice(notice: Notice, row: Any) -> None:
    _draw_message(row, notice.line, notice.text, "ERROR" if notice.is_warning else "INFO")
    if notice.frame is not None:
        right = row.row()
        right.alignment = "RIGHT"
        button(right, "carom.go_to_frame", f"{notice.frame:.0f}", "TIME").frame = notice.frame


class CAROM_PT_notices(CaromPanel):
    bl_label = "Notices"
    bl_description = "All the warnings and notes about this body"
    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"
    bl_ui_units_x = _LIST_WIDTH

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        for notice in notices_of(context.active_object):
            _draw_notice(notice, layout.row())
