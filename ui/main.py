"""The top of the tab: the mode, Bake and Clear, and what Bake is about to do."""

from typing import Any

from ..operators.clear import baked_bodies
from ..operators.common import selection_in
from ..operators.job import Job
from ..scene.messages import counted, quoted
from ..scene.settings import settings_of
from .common import SidebarPanel, object_label, paragraph


class CAROM_PT_main(SidebarPanel):
    bl_label = "Carom"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        obj, bodies = context.active_object, selection_in(context).bodies
        if not bodies:
            paragraph(context, layout, "Select the meshes to collide with, and then the object to move", "INFO")
            return
        if obj:
            settings = settings_of(obj)
            layout.row().prop(settings, "mode", expand=True)
            row = layout.row()
            object_label(row, obj)
            row.prop(settings, "enabled")
        self._draw_buttons(context, layout, len(bodies))
        if obj not in bodies:
            paragraph(context, layout, f"Bake moves the selected {quoted([body.name for body in bodies])}", "INFO")
        elif not settings_of(obj).enabled:
            paragraph(context, layout, f'Bake makes "{obj.name}" a body', "INFO")

    @staticmethod
    def _draw_buttons(context: Any, layout: Any, body_count: int) -> None:
        row = layout.row(align=True)
        row.scale_y = 1.4
        if running := Job.running:
            row.progress(factor=running.progress, text=f"{running.activity} {running.progress:.0%}, Esc cancels")
            return
        text = "Bake" if body_count == 1 else f"Bake {counted(body_count, 'Body', 'Bodies')}"
        row.operator("carom.bake", text=text, icon="PLAY")
        clear = row.row(align=True)
        clear.enabled = bool(baked_bodies(context))
        clear.operator("carom.clear", icon="X")
