"""What the panels share."""

from typing import Any

import blf
from bpy.types import Object, Panel

from ..operators.job import Job
from ..scene.properties.settings import BodySettings, settings_of

# In interface pixels: the panel's margins, and the room for an icon. With less, Blender would cut wrapped lines short.
_MARGINS = 85


class SidebarPanel(Panel):
    """The base of the panels in the Carom tab."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Carom"


class SubPanel(SidebarPanel):
    """The base of the sub-panels that show the active object's settings, in `draw_settings`."""

    bl_parent_id = "CAROM_PT_main"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return context.active_object is not None

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        self.draw_settings(context, layout, settings_of(context.active_object))

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        raise NotImplementedError


def paragraph(context: Any, layout: Any, text: str, icon: str) -> None:
    """Draws a label that wraps to the sidebar's width, which Blender's own do not."""
    preferences = context.preferences
    scale = preferences.system.ui_scale
    blf.size(0, preferences.ui_styles[0].widget.points * scale)
    width = context.region.width - _MARGINS * scale
    lines: list[str] = []
    for word in text.split():
        if lines and blf.dimensions(0, f"{lines[-1]} {word}")[0] <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    column = layout.column(align=True)
    column.scale_y = 0.85
    for number, line in enumerate(lines):
        column.label(text=line, icon="BLANK1" if number else icon, translate=False)


def shows_progress(row: Any) -> bool:
    """Draws a progress bar while long work is running, and returns whether it did. Then leave out the row's buttons."""
    if running := Job.running:
        row.progress(factor=running.progress, text=f"{running.activity} {running.progress:.0%}, Esc cancels")
    return running is not None


def object_label(layout: Any, obj: Object) -> None:
    """Draws an object's name, with the icon of its type."""
    layout.label(text=obj.name, icon_value=layout.enum_item_icon(obj, "type", obj.type), translate=False)
