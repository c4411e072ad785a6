"""The sub-panel that chooses colliders, and lists those that Bake would use."""

from typing import Any

from bpy.types import Object

from ..operators.common import selection_in
from ..scene.base.messages import counted
from ..scene.probe.selection import Selection
from ..scene.properties.settings import BodySettings
from .common import SubPanel, object_label, paragraph

# A count of colliders that a list shows. The rest are only counted, to keep the panel short.
_ROWS = 6


class CAROM_PT_colliders(SubPanel):
    bl_label = "Colliders"

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        layout.prop(settings, "collider_source")
        if settings.collider_source == "COLLECTION":
            layout.prop(settings, "collider_collection")
        selection = selection_in(context)
        if settings.collider_source == "SELECTED" and settings.remembered():
            _draw_remembered(layout.box().column(align=True), settings, selection)
            known = {obj for _, obj in settings.remembered()}
            if joining := [obj for obj in selection.selected_colliders if obj not in known]:
                column = layout.box().column(align=True)
                column.label(text=f"Bake adds {counted(len(joining), 'collider')}")
                _draw_objects(column, joining)
        elif colliders := selection.colliders_of(context.active_object):
            _draw_objects(layout.box().column(align=True), colliders)
        else:
            hint = "Select some with the body" if settings.collider_source == "SELECTED" else "It will fly freely"
            paragraph(context, layout, f"No colliders. {hint}", "INFO")
        layout.row().prop(context.scene.carom, "detail", expand=True)


def _draw_rest(column: Any, count: int) -> None:
    """Draws how many of `count` colliders the list leaves out, if any."""
    if count > _ROWS:
        column.label(text=f"and {count - _ROWS:,} more", icon="BLANK1")


def _draw_objects(column: Any, colliders: list[Object]) -> None:
    for obj in colliders[:_ROWS]:
        object_label(column, obj)
    _draw_rest(column, len(colliders))


def _draw_remembered(column: Any, settings: BodySettings, selection: Selection) -> None:
    """Draws the colliders that the body remembers, each with a button to forget it."""
    entries = settings.remembered()
    heading = column.row()
    heading.label(text=f"Remembers {counted(len(entries), 'collider')}")
    heading.operator("carom.forget_collider", text="", icon="TRASH", emboss=False)
    # Deleted ones go first, since they stop the bake. Selecting one brings it up in a long list.
    selected = set(selection.selected_colliders)
    rows = sorted((not selection.is_deleted(obj), obj not in selected, index) for index, (_, obj) in enumerate(entries))
    for present, _, index in rows[:_ROWS] if len(rows) > _ROWS else sorted(rows, key=lambda row: row[::2]):
        row, (name, obj) = column.row(), entries[index]
        row.alert = not present
        if obj and present:
            object_label(row, obj)
        else:
            row.label(text=f"{name} (deleted)", icon="ERROR", translate=False)
        row.operator("carom.forget_collider", text="", icon="X", emboss=False).index = index
    _draw_rest(column, len(entries))
