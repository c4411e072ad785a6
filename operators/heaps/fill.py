"""The operator `carom.fill`."""

from collections.abc import Generator
from typing import Any

from ...scene.base.language import phrase, say
from ...scene.base.messages import counted, quoted
from ...scene.fill.fill import Filled, fill
from ...scene.properties.emit_settings import EmitSettings
from ...scene.properties.heap_settings import FillSettings
from ...scene.properties.settings import settings_of
from ..bake import report_taken_in, report_warnings
from ..emit import argument_like
from ..job import Job

# Each argument, and the setting that it is a copy of.
_SETTINGS = {
    "by": "fill_by",
    "level": "fill_level",
    **{name: f"emit_{name}" for name in ("count", "size", "size_variation", "seed", "instances", "bake")},
}


class CAROM_OT_fill(Job):
    """Fill the selected container with settled copies of the active ball. They replace those that it made before"""

    bl_idname = "carom.fill"
    bl_label = "Fill"
    activity = phrase("Filling")

    by: argument_like(FillSettings, "fill_by")
    level: argument_like(FillSettings, "fill_level")
    count: argument_like(EmitSettings, "emit_count")
    size: argument_like(EmitSettings, "emit_size")
    size_variation: argument_like(EmitSettings, "emit_size_variation")
    seed: argument_like(EmitSettings, "emit_seed")
    instances: argument_like(EmitSettings, "emit_instances")
    bake: argument_like(EmitSettings, "emit_bake")

    def work(self, context: Any) -> Generator[float, None, Filled]:
        source, arguments = context.active_object, self.properties
        given = {full: getattr(arguments, name) for name, full in _SETTINGS.items() if arguments.is_property_set(name)}
        if given.keys() & {"fill_level", "emit_count"}:
            given.setdefault("fill_by", "LEVEL" if "fill_level" in given else "COUNT")
        filled = yield from fill(context.scene, context.view_layer, context.selected_objects, source, given)
        # For the Adjust Last Operation panel.
        for name, full in _SETTINGS.items():
            setattr(arguments, name, getattr(settings_of(source), full))
        return filled

    def report_result(self, result: Filled) -> None:
        emitted = result.emitted
        balls = counted(emitted.count, "ball")
        self.report({"INFO"}, say("Filled {container} with {balls}", container=quoted(result.container), balls=balls))
        report_taken_in(self, emitted.taken_in)
        report_warnings(self, emitted.warnings)
