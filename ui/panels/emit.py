"""The sub-panel that emits many bodies from one."""

from typing import Any

from ...operators.emit import active_source
from ...operators.job import Job
from ...scene.base.language import caption
from ...scene.base.limits import MOST_BODIES
from ...scene.base.messages import counted
from ...scene.emit.emission import Emission, collection_of, source_of
from ...scene.properties.settings import BodySettings, settings_of
from .common import LaunchedPanel, button, fields, label, paragraph, shows_progress, under_its_name
from .roles import Role, role_of

# A count of bodies. From about here, objects make Blender slow, so the panel suggests Instances.
_MANY = 2000


class CAROM_PT_emit(LaunchedPanel):
    bl_label = "Emit"
    bl_parent_id = "CAROM_PT_many"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) or role_of(context) is Role.INSTANCES

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        source = active_source(context)
        if not is_source(context):
            paragraph(context, layout, caption('Emitted by "{source}"', source=source.name), "PARTICLES")
            layout.operator("carom.select_source", icon="RESTRICT_SELECT_OFF")
        else:
            row = layout.row()
            row.scale_y = 1.4
            if not shows_progress(row):
                row.operator("carom.emit", icon="PARTICLES")
        if settings_of(source).emission.has_emitted and not Job.running:
            draw_emission(layout, source)
        if is_source(context):
            _draw_options(layout, settings)


def draw_emission(layout: Any, source: Any) -> None:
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
    label(box, counted(instances, "instance") if instances else counted(len(objects), "object"), "GROUP")
    row = box.row(align=True)
    button(row, "carom.select_emission", caption("Select"))
    if not instances:
        button(row, "carom.bake_emission", caption("Rebake"))
    button(row, "carom.remove_emission", caption("Remove"))


def _draw_options(layout: Any, settings: BodySettings) -> None:
    fields(layout, settings, "emit_count", "emit_spread", "emit_speed_variation", "emit_launch_frames", "emit_lifetime")
    under_its_name(layout, settings, "emit_striker")
    fields(layout, settings, "emit_instances")
    if not settings.emit_instances and settings.emit_count > MOST_BODIES:
        label(layout, caption("Over {limit:,} need instances", limit=MOST_BODIES), "ERROR")
    elif not settings.emit_instances and settings.emit_count > _MANY:
        label(layout, caption("Instances would play far faster"), "INFO")


def is_source(context: Any) -> bool:
    """Whether the active object can emit: it is not itself one of the objects of an emission."""
    obj = context.active_object
    return bool(active_source(context) == obj or settings_of(obj).emission.given_name != obj.name)


class CAROM_PT_emit_more(LaunchedPanel):
    bl_label = "More"
    bl_parent_id = "CAROM_PT_emit"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and is_source(context)

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        is_thrown, is_instanced = settings.emit_striker is not None, settings.emit_instances
        fields(layout, settings, "emit_seed", "emit_size", "emit_size_variation")
        fields(layout, settings, "emit_lifetime_variation", active=settings.emit_lifetime > 0)
        fields(layout, settings, "emit_shrink", active=is_instanced)
        fields(layout, settings, "emit_subframes", active=settings.emit_launch_frames > 1 and not is_thrown)
        fields(layout, settings, "emit_from_faces", active=not is_thrown)
        fields(layout, settings, "emit_surface", active=settings.emit_from_faces and not is_thrown)
        fields(layout, settings, "emit_along_normals", active=is_thrown or settings.emit_from_faces)
        fields(layout, settings, "emit_hide", "emit_collide")
        fields(layout, settings, "emit_bake", active=not is_instanced)
