"""The panel with what all the bodies of a scene share."""

from typing import Any

from ...operators.staleness import deleted_bodies
from ...scene.base.language import caption
from ...scene.base.messages import quoted
from .common import SidebarPanel, fields, paragraph, with_labels


def draw_leftovers(context: Any, layout: Any) -> None:
    """Offers to remove what deleted bodies have left, if there is any."""
    if gone := deleted_bodies(context.scene):
        box = layout.box()
        paragraph(
            context, box, caption("The deleted {names} left markers, sounds or traces", names=quoted(gone)), "TRASH"
        )
        box.operator("carom.remove_leftovers")


class CAROM_PT_scene(SidebarPanel):
    bl_label = "Scene"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Any) -> None:
        scene, column = context.scene, with_labels(self.layout)
        fields(column, scene.carom, "time_scale")
        column.row().prop(scene.carom, "detail", expand=True)
        fields(column, context.window_manager, "carom_gizmo")
        draw_leftovers(context, column)
