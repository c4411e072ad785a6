"""The operators `carom.export_events` and `carom.export_motion`."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy_extras.io_utils import ExportHelper

from ..scene.base.language import CONTEXT, say
from ..scene.base.messages import RefusalError, counted
from ..scene.export.export import FORMATS, exporting, format_of
from ..scene.outputs.event_files import export_events
from .clear import baked_bodies
from .common import CaromOperator, Result
from .job import Job

_SUFFIXES = {"CSV": ".csv", "JSON": ".json"}


class CAROM_OT_export_events(CaromOperator, ExportHelper):  # type: ignore[misc]
    """Write the impacts and trigger events of the selected bodies to a file"""

    bl_idname = "carom.export_events"
    bl_label = "Export Events"

    filepath: StringProperty(
        name="File Path", description="The file to write", subtype="FILE_PATH", translation_context=CONTEXT
    )
    filter_glob: StringProperty(default="*.csv;*.json", options={"HIDDEN"})
    format: EnumProperty(
        name="Format",
        description="Unless it is given, the file's extension decides",
        items=[("CSV", "CSV", "For spreadsheets", 0), ("JSON", "JSON", "For programs", 1)],
        options={"SKIP_SAVE"},
        translation_context=CONTEXT,
    )

    @property
    def filename_ext(self) -> str:
        return _SUFFIXES[self._format()]

    def _format(self) -> str:
        if self.properties.is_property_set("format"):
            return str(self.format)
        return "JSON" if self.filepath.lower().endswith(_SUFFIXES["JSON"]) else "CSV"

    def execute(self, context: Any) -> Result:
        bodies, path = baked_bodies(context), Path(bpy.path.abspath(self.filepath))
        try:
            if not bodies:
                raise RefusalError(say("No selected object has a bake to export. Select the bodies, and bake them"))
            if not path.name:
                raise RefusalError(say("There is no file to export to. Give a file path"))
            count = export_events(bodies, context.scene, path, self._format())
        except RefusalError as refusal:
            self.report({"ERROR"}, str(refusal))
            return {"CANCELLED"}
        self.report({"INFO"}, say('Wrote {events} to "{path}"', events=counted(count, "event"), path=path.name))
        return {"FINISHED"}


class CAROM_OT_export_motion(CaromOperator, ExportHelper):  # type: ignore[misc]
    """Write the scene and its motion as glTF or FBX, with the impacts between frames"""

    bl_idname = "carom.export_motion"
    bl_label = "Export Motion"

    filepath: StringProperty(
        name="File Path", description="The file to write", subtype="FILE_PATH", translation_context=CONTEXT
    )
    filter_glob: StringProperty(default="*.glb;*.fbx", options={"HIDDEN"})
    format: EnumProperty(
        name="Format",
        description="Unless it is given, the file's extension decides",
        items=[
            ("GLB", "glTF (.glb)", "With a key at the exact time of each impact", 0),
            ("FBX", "FBX", "With 50 samples a frame", 1),
        ],
        options={"SKIP_SAVE"},
        translation_context=CONTEXT,
    )
    use_selection: BoolProperty(
        name="Selected Only",
        description="Export only the selected objects, with their children and their emissions",
        translation_context=CONTEXT,
    )

    @classmethod
    def poll(cls, context: Any) -> bool:
        return Job.running is None

    @property
    def filename_ext(self) -> str:
        return FORMATS[self._format() or "GLB"].suffix

    def _format(self) -> str | None:
        return str(self.format) if self.properties.is_property_set("format") else format_of(Path(self.filepath))

    def execute(self, context: Any) -> Result:
        path, kind, manager = Path(bpy.path.abspath(self.filepath)).absolute(), self._format(), context.window_manager
        selected = context.selected_objects if self.use_selection else None
        manager.progress_begin(0.0, 1.0)
        try:
            if not self.filepath:
                raise RefusalError(say("There is no file to export to. Give a file path"))
            if kind is None:
                raise RefusalError(
                    say('"{path}" is neither glTF nor FBX. End its name in .glb or .fbx', path=path.name)
                )
            with exporting(
                {path: kind}, context.scene, context.view_layer, selected=selected, progress=manager.progress_update
            ) as exported:
                for warning in exported.warnings:
                    self.report({"WARNING"}, warning)
        except RefusalError as refusal:
            self.report({"ERROR"}, str(refusal))
            return {"CANCELLED"}
        finally:
            manager.progress_end()
        self.report(
            {"INFO"}, say('Wrote {objects} to "{path}"', objects=counted(exported.objects, "object"), path=path.name)
        )
        return {"FINISHED"}
