"""`carom.export_events`."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import Operator
from bpy_extras.io_utils import ExportHelper

from ..scene.event_files import export_events
from ..scene.messages import RefusalError, counted
from .clear import baked_bodies
from .common import Result

_SUFFIXES = {"CSV": ".csv", "JSON": ".json"}


class CAROM_OT_export_events(Operator, ExportHelper):  # type: ignore[misc]
    """Write the impacts and trigger events of the selected bodies to a file"""

    bl_idname = "carom.export_events"
    bl_label = "Export Events"

    filepath: StringProperty(name="File Path", description="The file to write", subtype="FILE_PATH")
    filter_glob: StringProperty(default="*.csv;*.json", options={"HIDDEN"})
    format: EnumProperty(
        name="Format",
        description="Unless it is given, the file's extension decides",
        items=[("CSV", "CSV", "For spreadsheets", 0), ("JSON", "JSON", "For programs", 1)],
        options={"SKIP_SAVE"},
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
                raise RefusalError("No selected object has a bake to export. Select the bodies, and bake them")
            if not path.name:
                raise RefusalError("There is no file to export to. Give a file path")
            count = export_events(bodies, context.scene, path, self._format())
        except RefusalError as refusal:
            self.report({"ERROR"}, str(refusal))
            return {"CANCELLED"}
        self.report({"INFO"}, f'Wrote {counted(count, "event")} to "{path.name}"')
        return {"FINISHED"}
