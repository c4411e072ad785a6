"""The sub-panel that chooses colliders, and lists those that Bake would use."""

from typing import Any

from bpy.types import Object

from ..operators.common import selection_in
from ..scene.messages import counted
from ..scene.selection import Selection
from ..scene.settings import BodySettings
from .common import SubPanel, object_label, paragraph

_ROWS = 6


class CAROM_PT_colliders(SubPanel):
    bl_label = "Colliders"

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        layout.prop(settings, "collider_source")
        if settings.collider_source == "COLLECTION":
            layout.prop(settings, "collider_collection")
        selection = selection_in(context)
        if (
            settings.collider_source == "SELECTED"
            and settings.remembered_colliders
            and not selection.selected_colliders
        ):
            _draw_remembered(layout.box().column(align=True), settings, selection)
        elif colliders := selection.colliders_of(context.active_object):
            _draw_objects(layout.box().column(align=True), colliders)
        else:
            hint = "Select some with the body" if settings.collider_source == "SELECTED" else "It will fly freely"
            paragraph(context, layout, f"No colliders. {hint}", "INFO")


def _draw_rest(column: Any, count: int) -> None:
    if count > _ROWS:
        column.label(text=f"and {count - _ROWS:,} more", icon="BLANK1")


def _draw_objects(column: Any, colliders: list[Object]) -> None:
    for obj in colliders[:_ROWS]:
        object_label(column, obj)
    _draw_rest(column, len(colliders))


def _draw_remembered(column: Any, settings: BodySettings, selection: Selection) -> None:
    items = settings.remembered_colliders
    heading = column.row()
    heading.label(text=f"Remembers {counted(len(items), 'collider')}")
    heading.operator("carom.forget_collider", text="", icon="TRASH", emboss=False)
    # Deleted ones go first, since they stop the bake.
    entries = sorted((not selection.is_deleted(item.object), index) for index, item in enumerate(items))
    for present, index in entries[:_ROWS]:
        row = column.row()
        row.alert = not present
        if present:
            object_label(row, items[index].object)
        else:
            row.label(text=f"{items[index].name} (deleted)", icon="ERROR", translate=False)
        row.operator("carom.forget_collider", text="", icon="X", emboss=False).index = index
    _draw_rest(column, len(items))
