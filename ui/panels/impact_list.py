"""The list of the active body's impacts and trigger events. Choosing a row goes to its frame.

Blender's lists need a collection to show. So the window manager has one of empty rows, which no file saves.
"""

from bisect import bisect_right
from functools import lru_cache
from typing import Any

import bpy
from bpy.props import CollectionProperty, IntProperty
from bpy.types import PropertyGroup, UIList, WindowManager

from ...operators.job import Job
from ...operators.status import go_to
from ...scene.animation.timeline import time_stretch
from ...scene.base.language import CONTEXT, caption
from ...scene.base.units import speed_text
from ...scene.properties.events import Event, unpack_events
from ...scene.properties.settings import settings_of
from .common import label

# How many events get a row. Blender goes through all rows at each redraw.
_MOST_ROWS = 5000
# How many rows show, until the list is dragged larger.
_SHOWN_ROWS = 4
# The shares of a row's width for the frame, and of the rest for the name.
_SPLITS = (0.32, 0.45)
_ICONS = {"IMPACT": "KEYTYPE_EXTREME_VEC", "ENTER": "IMPORT", "EXIT": "EXPORT"}


@lru_cache(maxsize=1)
def _unpacked(text: str) -> list[Event]:
    return unpack_events(text)[:_MOST_ROWS] if text else []


def _events(context: Any) -> list[Event]:
    record = settings_of(context.active_object).last_bake if context.active_object else None
    return _unpacked(record.events_json if record and record.exists() and record.is_readable() else "")


def _what_was_met(obj: Any, event: Event) -> str:
    """An impact on a limit of a joint has the name of the body itself."""
    return caption("Its limit") if event.other == obj.name else event.other


class _Choice:
    """The row that was clicked last. Several may share a frame."""

    row = -1


def _current_row(_manager: Any) -> int:
    """Returns the row that was chosen, while its frame shows. Otherwise that of the latest event so far."""
    context: Any = bpy.context
    events, stretch = _events(context), time_stretch(context.scene)
    now = context.scene.frame_float * stretch
    if 0 <= _Choice.row < len(events) and abs(events[_Choice.row].frame - now) <= 0.5 * stretch:
        return _Choice.row
    return bisect_right(events, now + 0.5 * stretch, key=lambda event: event.frame) - 1


def _choose_row(_manager: Any, row: int) -> None:
    events = _events(bpy.context)
    if 0 <= row < len(events) and Job.running is None:
        _Choice.row = row
        go_to(bpy.context.scene, events[row].frame)


class ImpactRow(PropertyGroup):
    """A row of the list. Its place is all that it tells."""


class CAROM_UL_impacts(UIList):
    def draw_item(
        self,
        context: Any,
        layout: Any,
        data: Any,
        item: Any,
        icon: Any,
        active_data: Any,
        active_property: Any,
        index: Any,
        flt_flag: Any,
    ) -> None:
        if index < len(events := _events(context)):
            event, split = events[index], layout.split(factor=_SPLITS[0])
            label(split, f"{event.frame:.1f}", _ICONS[event.kind])
            split = split.split(factor=_SPLITS[1])
            label(split, _what_was_met(context.active_object, event))
            label(split, speed_text(event.speed))

    def filter_items(self, context: Any, data: Any, property: Any) -> Any:
        wanted, shown = self.filter_name.lower(), self.bitflag_filter_item
        softest = settings_of(obj := context.active_object).min_impact_speed
        return [
            shown * (wanted in _what_was_met(obj, event).lower() and (event.speed >= softest or event.kind != "IMPACT"))
            for event in _events(context)
        ], []


def draw_impacts(context: Any, layout: Any) -> None:
    manager, record, count = context.window_manager, settings_of(context.active_object).last_bake, len(_events(context))
    rows = manager.carom_impact_rows
    if len(rows) != count:
        rows.clear()
        for _ in range(count):
            rows.add()
    layout.template_list(
        "CAROM_UL_impacts", "", manager, "carom_impact_rows", manager, "carom_impact", rows=_SHOWN_ROWS
    )
    if count and settings_of(context.active_object).mode != "FOLLOW":
        layout.operator("carom.slow_motion", icon="TIME").impact = max(manager.carom_impact, 0)
    if record.impact_count + record.crossing_count > count:
        label(layout, caption("These are the first {count:,}", count=count), "INFO")


def attach_impact_list() -> None:
    manager: Any = WindowManager
    manager.carom_impact_rows = CollectionProperty(type=ImpactRow, options={"HIDDEN", "SKIP_SAVE"})  # type: ignore[func-returns-value]
    manager.carom_impact = IntProperty(  # type: ignore[func-returns-value]
        name="Impact",
        description="Go to the frame of this impact",
        translation_context=CONTEXT,
        get=_current_row,
        set=_choose_row,
    )


def detach_impact_list() -> None:
    manager: Any = WindowManager
    del manager.carom_impact_rows, manager.carom_impact
