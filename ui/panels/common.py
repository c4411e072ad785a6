"""What the panels share."""

from typing import Any, ClassVar

import blf
from bpy.types import Object, Panel

from ...operators.job import Job
from ...scene.base.language import CONTEXT, caption
from ...scene.properties.settings import BodySettings, settings_of
from .roles import Role, role_of

# In interface pixels: the panel's margins, and the room for an icon. With less, Blender would cut wrapped lines short.
_MARGINS = 85


class CaromPanel(Panel):
    """The base of Carom's panels."""

    bl_translation_context = CONTEXT


class SidebarPanel(CaromPanel):
    """The base of the panels in the Carom tab."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Carom"


class BodyPanel(SidebarPanel):
    """The base of the sub-panels that show the active body's settings, in `draw_settings`."""

    bl_parent_id = "CAROM_PT_main"
    #: It shows for a body in one of these modes.
    modes: ClassVar[tuple[str, ...]] = ("REFLECT", "SLIDE", "ROLL", "FOLLOW")

    @classmethod
    def poll(cls, context: Any) -> bool:
        return role_of(context) is Role.BODY and settings_of(context.active_object).mode in cls.modes

    def draw(self, context: Any) -> None:
        self.draw_settings(context, with_labels(self.layout), settings_of(context.active_object))

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        raise NotImplementedError


class LaunchedPanel(BodyPanel):
    """The base of the sub-panels for the modes in which a body has a motion of its own, which is all but Follow."""

    modes = ("REFLECT", "SLIDE", "ROLL")


def with_labels(layout: Any) -> Any:
    """Returns a column that puts each setting's label to its left."""
    layout.use_property_split, layout.use_property_decorate = True, False
    return layout.column()


def fields(layout: Any, owner: Any, *names: str, active: bool = True) -> None:
    """Draws settings under their own names, which are those in the manual. Ticks and numbers get the whole width."""
    for name in names:
        row = layout.row()
        row.active = active
        if isinstance(getattr(owner, name), int | float):
            row.use_property_split = False
        row.prop(owner, name)


def draw_sound(layout: Any, settings: Any, without_one: str) -> None:
    """Draws the Sound and the Volume of a body or a surface, and says what plays while no Sound is chosen."""
    layout.template_ID(settings, "sound", open="sound.open")
    if not settings.sound:
        hint = layout.row()
        hint.active = False
        label(hint, without_one)
    fields(layout, settings, "sound_volume")


def under_its_name(layout: Any, settings: Any, name: str) -> None:
    """Draws a setting that needs the whole width, such as a vector, on the line below its name."""
    column = layout.column(align=True)
    column.use_property_split = False
    label(column, caption(settings.bl_rna.properties[name].name))
    column.row(align=True).prop(settings, name, text="")


def button(layout: Any, operator: str, text: str, icon: str = "NONE", **options: Any) -> Any:
    """Draws an operator's button with a text that is translated already, and returns its properties."""
    return layout.operator(operator, text=text, icon=icon, translate=False, **options)


def label(layout: Any, text: str, icon: str = "NONE") -> None:
    """Draws a text that is translated already, or is a user's name."""
    layout.label(text=text, icon=icon, translate=False)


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
        label(column, line, "BLANK1" if number else icon)


def shows_progress(row: Any) -> bool:
    """Draws a progress bar while long work is running, and returns whether it did. Then leave out the row's buttons."""
    if running := Job.running:
        row.progress(factor=running.progress, text=running.text, translate=False)
    return running is not None


def object_label(layout: Any, obj: Object) -> None:
    """Draws an object's name, with the icon of its type."""
    layout.label(text=obj.name, icon_value=layout.enum_item_icon(obj, "type", obj.type), translate=False)
