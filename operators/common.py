"""What the operators and the panel share."""

from typing import Any, Literal

from ..scene.selection import Selection

Result = set[Literal["RUNNING_MODAL", "CANCELLED", "FINISHED", "PASS_THROUGH", "INTERFACE"]]


def selection_in(context: Any) -> Selection:
    return Selection(context.view_layer, context.selected_objects, context.active_object)
