"""The top of the tab: a body's mode and its main buttons, a collider's surface, or a way to start."""

from typing import Any

from ...operators.clear import unlocked_baked_bodies
from ...operators.common import selection_in
from ...operators.guidance import KINDS
from ...scene.base.language import caption
from ...scene.base.messages import counted
from ...scene.properties.settings import settings_of
from .common import SidebarPanel, button, label, object_label, paragraph, shows_progress
from .roles import Role, role_of
from .scene import draw_leftovers
from .status import draw_status
from .surface import draw_surface

# The height of the buttons that matter most, in rows.
_TALL = 1.4


class CAROM_PT_main(SidebarPanel):
    bl_label = "Carom"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        role, obj = role_of(context), context.active_object
        if role is Role.NONE:
            _draw_welcome(context, layout)
        elif role is Role.BODY:
            _draw_body(context, layout, obj)
        elif role is Role.INSTANCES:
            object_label(layout, obj)
        else:
            object_label(layout, obj)
            if role is Role.COLLIDER:
                draw_surface(context, layout.column(), obj)
                layout.separator()
            if bodies := [body for body in selection_in(context).bodies if settings_of(body).enabled]:
                named = counted(len(bodies), "Body", "Bodies") if bodies[1:] else bodies[0].name
                _draw_bake(context, layout, caption("Bake {bodies}", bodies=named))
            _draw_starts(layout, obj, is_first=role is Role.PLAIN)


def _draw_welcome(context: Any, layout: Any) -> None:
    row = layout.row()
    row.scale_y = _TALL
    if not shows_progress(row):
        row.operator("carom.add_example", icon="ADD")
    paragraph(context, layout, caption("Or select an object to move"), "RESTRICT_SELECT_OFF")
    draw_leftovers(context, layout)


def _draw_starts(layout: Any, obj: Any, is_first: bool) -> None:
    """Draws a button for each kind of quick start, and the tick that makes a body without changing any setting."""
    label(layout, caption("Make it a") if is_first else caption("Or make it a"))
    grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
    grid.scale_y = _TALL if is_first else 1.0
    for kind, name, _, icon, _ in KINDS:
        button(grid, "carom.quick_start", caption(name), icon).kind = kind
    layout.prop(settings_of(obj), "enabled", text=caption("Plain body, to set up by hand"), translate=False)


def _draw_body(context: Any, layout: Any, obj: Any) -> None:
    settings, manager, row = settings_of(obj), context.window_manager, layout.row()
    object_label(row, obj)
    row = row.row()
    row.alignment = "RIGHT"
    row.prop(settings, "enabled")
    row.prop(settings, "locked", text="", icon="LOCKED" if settings.locked else "UNLOCKED", emboss=False)
    layout.row().prop(settings, "mode", expand=True)
    count = len(selection_in(context).bodies)
    text = caption("Bake {bodies}", bodies=counted(count, "Body", "Bodies")) if count > 1 else caption("Bake")
    _draw_bake(context, layout, text, can_bake=count > 0)
    row = layout.row(align=True)
    row.prop(manager, "carom_preview", toggle=True)
    row.prop(manager, "carom_auto_bake", toggle=True)
    row.separator()
    row.operator("carom.aim")
    draw_status(context, layout, obj)


def _draw_bake(context: Any, layout: Any, text: str, can_bake: bool = True) -> None:
    """Draws Bake and Clear, or in their place the progress of long work."""
    row = layout.row(align=True)
    row.scale_y = _TALL
    if shows_progress(row):
        return
    row.enabled = can_bake
    button(row, "carom.bake", text, "PLAY")
    clear = row.row(align=True)
    clear.enabled = bool(unlocked_baked_bodies(context))
    clear.operator("carom.clear", icon="X")
