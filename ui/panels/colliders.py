"""The sub-panel that chooses colliders, and the list of those that Bake would use."""

from typing import Any

from bpy.types import Object

from ...operators.common import selection_in
from ...scene.base.language import caption
from ...scene.base.messages import RefusalError, counted
from ...scene.probe.selection import Selection
from ...scene.properties.settings import BodySettings, settings_of
from .common import BodyPanel, CaromPanel, button, fields, label, object_label

# A count of colliders that the list shows. The rest are only counted, to keep it on the screen.
_ROWS = 20


class CAROM_PT_colliders(BodyPanel):
    bl_label = "Colliders"

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        fields(layout, settings, "collider_source")
        if settings.collider_source == "COLLECTION":
            fields(layout, settings, "collider_collection")
        row = layout.row()
        try:
            names = [obj.name for obj in selection_in(context).colliders_of(context.active_object)]
            text = names[0] if names else caption("No colliders")
            text = caption("{name} and {count:,} more", name=text, count=len(names) - 1) if names[1:] else text
        except RefusalError:
            row.alert, text = True, caption("One has been deleted")
        row.popover("CAROM_PT_collider_list", text=text, icon="MOD_PHYSICS", translate=False)


class CAROM_PT_collider_list(CaromPanel):
    bl_label = "Colliders"
    bl_description = "List the objects that the body collides with"
    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        obj, selection, column = context.active_object, selection_in(context), layout.column(align=True)
        settings = settings_of(obj)
        if settings.collider_source == "SELECTED" and settings.remembered():
            _draw_remembered(column, settings, selection)
            known = {collider for _, collider in settings.remembered()}
            if joining := [other for other in selection.selected_colliders if other not in known]:
                column.separator()
                label(column, caption("Bake adds {colliders}", colliders=counted(len(joining), "collider")))
                _draw_objects(column, joining)
        else:
            _draw_objects(column, selection.colliders_of(obj))
        if settings.collider_source == "SELECTED":
            label(column, caption("To add one, select it too"), "INFO")
        elif not selection.colliders_of(obj):
            label(column, caption("No colliders"), "INFO")


def _draw_rest(column: Any, count: int) -> None:
    """Draws how many of `count` colliders the list leaves out, if any."""
    if count > _ROWS:
        label(column, caption("and {count:,} more", count=count - _ROWS), "BLANK1")


def _draw_objects(column: Any, colliders: list[Object]) -> None:
    for obj in colliders[:_ROWS]:
        object_label(column, obj)
    _draw_rest(column, len(colliders))


def _draw_remembered(column: Any, settings: BodySettings, selection: Selection) -> None:
    """Draws the colliders that the body remembers, each with a button to forget it."""
    entries = settings.remembered()
    # Deleted ones go first, since they stop the bake. Selecting one brings it up in a long list.
    selected = set(selection.selected_colliders)
    rows = sorted((not selection.is_deleted(obj), obj not in selected, index) for index, (_, obj) in enumerate(entries))
    for present, _, index in rows[:_ROWS] if len(rows) > _ROWS else sorted(rows, key=lambda row: row[::2]):
        row, (name, obj) = column.row(), entries[index]
        row.alert = not present
        if obj and present:
            object_label(row, obj)
        else:
            label(row, caption("{name} (deleted)", name=name), "ERROR")
        row.operator("carom.forget_collider", text="", icon="X", emboss=False).index = index
    _draw_rest(column, len(entries))
    button(column, "carom.forget_collider", caption("Forget All"), "TRASH")
