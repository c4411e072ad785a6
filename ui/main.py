"""The top of the tab: the mode, Bake and Clear, the preview, and what Bake is about to do."""

from typing import Any

from ..operators.clear import unlocked_baked_bodies
from ..operators.common import selection_in
from ..operators.live import Live
from ..scene.base.messages import counted, quoted
from ..scene.properties.settings import settings_of
from .common import SidebarPanel, object_label, paragraph, shows_progress
from .staleness import deleted_bodies, what_has_changed


class CAROM_PT_main(SidebarPanel):
    bl_label = "Carom"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        obj, selection = context.active_object, selection_in(context)
        bodies = selection.bodies
        if gone := deleted_bodies(context.scene):
            box = layout.box()
            paragraph(context, box, f"The deleted {quoted(gone)} left markers, sounds or traces", "TRASH")
            box.operator("carom.remove_leftovers")
        if not (bodies or selection.locked):
            paragraph(context, layout, "Select the meshes to collide with, and then the object to move", "INFO")
            return
        if obj:
            settings = settings_of(obj)
            layout.row().prop(settings, "mode", expand=True)
            row = layout.row()
            object_label(row, obj)
            row.prop(settings, "enabled")
            if settings.enabled or settings.locked:
                row.prop(settings, "locked", text="", icon="LOCKED" if settings.locked else "UNLOCKED", emboss=False)
        self._draw_buttons(context, layout, len(bodies))
        self._draw_aiming(context, layout)
        if obj and (changed := what_has_changed(context, obj)):
            box = layout.box()
            box.alert = True
            paragraph(context, box, f"The bake is out of date: {' and '.join(changed)} changed", "FILE_REFRESH")
        if obj in selection.locked:
            paragraph(context, layout, "Locked: it keeps its keys, and is an obstacle to other bodies", "LOCKED")
        if obj not in bodies:
            if bodies:
                paragraph(context, layout, f"Bake moves the selected {quoted([body.name for body in bodies])}", "INFO")
        elif not settings_of(obj).enabled:
            paragraph(context, layout, f'Bake makes "{obj.name}" a body', "INFO")

    @staticmethod
    def _draw_buttons(context: Any, layout: Any, body_count: int) -> None:
        row = layout.row(align=True)
        row.scale_y = 1.4
        if shows_progress(row):
            return
        row.enabled = body_count > 0
        text = "Bake" if body_count <= 1 else f"Bake {counted(body_count, 'Body', 'Bodies')}"
        row.operator("carom.bake", text=text, icon="PLAY")
        clear = row.row(align=True)
        clear.enabled = bool(unlocked_baked_bodies(context))
        clear.operator("carom.clear", icon="X")

    @staticmethod
    def _draw_aiming(context: Any, layout: Any) -> None:
        manager, preview, obj = context.window_manager, Live.preview, context.active_object
        row = layout.row(align=True)
        row.prop(manager, "carom_preview", icon="HIDE_OFF" if preview else "HIDE_ON")
        gizmo = row.row(align=True)
        gizmo.active = preview is not None
        gizmo.prop(manager, "carom_gizmo", text="", icon="GIZMO")
        row.separator()
        row.operator("carom.aim", icon="TRACKER")
        if preview is None:
            return
        picture = preview.pictures.get(obj.session_uid) if obj else None
        if preview.refusal:
            paragraph(context, layout, preview.refusal, "CANCEL")
        elif picture and picture.ending:
            paragraph(context, layout, f"{counted(picture.impact_count, 'impact')}. {picture.ending}", "CURVE_PATH")
            for warning in preview.notices.get(obj.session_uid, ()):
                paragraph(context, layout, warning.text, "ERROR")
        elif not preview.is_done:
            paragraph(context, layout, "Working out the path", "TIME")
        elif not preview.pictures:
            paragraph(context, layout, "Tick Body to see its path", "INFO")
