"""What the operators and the panel share."""

from collections.abc import Collection, Iterable
from typing import Any, Literal

import bpy
from bpy.types import Object, Operator

from ..scene.base.language import CONTEXT
from ..scene.base.messages import RefusalError
from ..scene.probe.conflicts import check_editable
from ..scene.probe.selection import Selection

Result = set[Literal["RUNNING_MODAL", "CANCELLED", "FINISHED", "PASS_THROUGH", "INTERFACE"]]


class CaromOperator(Operator):
    """The base of Carom's operators."""

    bl_translation_context = CONTEXT


def redraw(regions: Collection[str] = ("WINDOW", "UI")) -> None:
    """Tags these kinds of region for redrawing, in every 3D viewport."""
    for manager in bpy.data.window_managers:
        for area in (area for window in manager.windows for area in window.screen.areas if area.type == "VIEW_3D"):
            for region in area.regions:
                if region.type in regions:
                    region.tag_redraw()


def undoable() -> Result:
    """Returns the result of an operator that has changed something, and makes sure that undo will cover it.

    An undo step in Edit Mode holds only what is being edited, unless a data-block has been made since the last one.
    """
    if bpy.context.mode.startswith("EDIT"):
        bpy.data.texts.remove(bpy.data.texts.new("Carom undo"))
    return {"FINISHED"}


def chosen_objects(context: Any) -> list[Object]:
    """Returns the selected objects, or else the active one."""
    return list(context.selected_objects or ([context.active_object] if context.active_object else []))


def selection_in(context: Any) -> Selection:
    """Returns the context's selection, sorted into bodies and colliders."""
    return Selection(context.view_layer, context.selected_objects, context.active_object)


def can_edit(operator: Operator, objects: Iterable[Object]) -> bool:
    """Whether all the objects can be changed. If not, it reports the first that cannot."""
    try:
        for obj in objects:
            check_editable(obj)
    except RefusalError as refusal:
        operator.report({"ERROR"}, str(refusal))
        return False
    return True
