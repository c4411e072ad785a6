"""The sub-panel that emits many bodies from one."""

from typing import Any

from ..operators.emit import active_source
from ..operators.job import Job
from ..scene.base.limits import MOST_BODIES
from ..scene.base.messages import counted
from ..scene.emit.emission import Emission, collection_of, source_of
from ..scene.properties.settings import BodySettings, settings_of
from .common import paragraph, shows_progress
from .settings import LaunchedPanel

# A count of bodies. From about here, objects make Blender slow, so the panel suggests Instances.
_MANY = 2000


class CAROM_PT_emit(LaunchedPanel):
    bl_label = "Emit"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        obj, source = context.active_object, active_source(context)
        if source != obj and settings.emission.given_name == obj.name:
            paragraph(context, layout, f'Emitted by "{source.name}"', "PARTICLES")
            layout.operator("carom.select_source", icon="RESTRICT_SELECT_OFF")
        else:
            row = layout.row()
            row.scale_y = 1.4
            if not shows_progress(row):
                row.operator("carom.emit", icon="PARTICLES")
        if settings_of(source).emission.has_emitted and not Job.running:
            _draw_emission(layout, source)
        if source == obj or settings.emission.given_name != obj.name:
            _draw_options(context, layout, settings)


def _draw_emission(layout: Any, source: Any) -> None:
    """Draws the size of a source's emission, and the buttons that act on it."""
    # Finding the members takes a walk over every object, which is too slow for each redraw.
    collection = collection_of(source)
    objects = collection.objects if collection else ()
    if not objects and source.users > 1:
        objects = Emission(source).members
    if not objects:
        return
    first = next((obj for obj in objects if source_of(obj) == source), None)
    instances = settings_of(first).emission.instance_count if first else 0
    box = layout.box()
    box.label(text=counted(instances, "instance") if instances else counted(len(objects), "object"), icon="GROUP")
    row = box.row(align=True)
    row.operator("carom.select_emission", text="Select")
    if not instances:
        row.operator("carom.bake_emission", text="Rebake")
    row.operator("carom.remove_emission", text="Remove")


def _draw_options(context: Any, layout: Any, settings: BodySettings) -> None:
    column = layout.column()
    for name in ("emit_count", "emit_seed", "emit_spread"):
        column.prop(settings, name)
    column.prop(settings, "emit_speed_variation", text="Vary Speed")
    column = layout.column(align=True)
    column.prop(settings, "emit_size")
    column.prop(settings, "emit_size_variation", text="Vary Size")
    column = layout.column(align=True)
    column.prop(settings, "emit_launch_frames")
    if settings.emit_launch_frames > 1 and not settings.emit_striker:
        column.prop(settings, "emit_subframes")
    column = layout.column(align=True)
    column.prop(settings, "emit_lifetime")
    if settings.emit_lifetime:
        column.prop(settings, "emit_lifetime_variation", text="Vary Lifetime")
    column = layout.column()
    column.prop(settings, "emit_striker")
    if not settings.emit_striker:
        column.prop(settings, "emit_from_faces")
        if settings.emit_from_faces:
            column.prop(settings, "emit_surface")
    if settings.emit_striker or settings.emit_from_faces:
        column.prop(settings, "emit_along_normals")
    column = layout.column(heading="Bodies")
    for name in ("emit_hide", "emit_collide", "emit_instances"):
        column.prop(settings, name)
    if settings.emit_instances:
        column.prop(settings, "emit_shrink")
    else:
        column.prop(settings, "emit_bake")
        if settings.emit_count > MOST_BODIES:
            paragraph(context, layout, f"Over {MOST_BODIES:,} bodies need Instances", "ERROR")
        elif settings.emit_count > _MANY:
            paragraph(context, layout, "So many play far faster as Instances", "INFO")
