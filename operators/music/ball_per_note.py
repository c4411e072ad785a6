"""The operators `carom.ball_per_note` and `carom.tune_instruments`."""

from collections.abc import Generator
from contextlib import ExitStack
from typing import Any

from bpy.props import StringProperty
from bpy.types import Object

from ...scene.base.language import CONTEXT, phrase, say
from ...scene.base.messages import RefusalError, counted
from ...scene.emit.emit import set_until_undone
from ...scene.music.ball_per_note import Played, ball_per_note
from ...scene.music.instruments import tune_instruments
from ...scene.properties.settings import settings_of
from ...scene.properties.throw_settings import ThrowSettings
from ..bake import report_warnings
from ..emit import OnEmission, argument_like
from ..job import Job
from .tune_arguments import TuneArguments

# Those of an argument that names a collection.
_BY_NAME: dict[str, Any] = {"options": {"SKIP_SAVE", "HIDDEN"}, "translation_context": CONTEXT}


class CAROM_OT_ball_per_note(TuneArguments, Job):
    """Throw a copy of the active ball for each note, on to the selected instruments. They replace its last copies"""

    bl_idname = "carom.ball_per_note"
    bl_label = "Throw Balls"
    activity = phrase("Throwing")
    own_settings = {name: f"throw_{name}" for name in ("by", "arc", "time", "linger", "missing")}

    by: argument_like(ThrowSettings, "throw_by")
    arc: argument_like(ThrowSettings, "throw_arc")
    time: argument_like(ThrowSettings, "throw_time")
    linger: argument_like(ThrowSettings, "throw_linger")
    missing: argument_like(ThrowSettings, "throw_missing")
    launchers: StringProperty(
        name="Launchers", description="The name of the collection whose objects throw the balls", **_BY_NAME
    )
    instruments: StringProperty(
        name="Instruments", description="The name of the collection whose objects are played", **_BY_NAME
    )

    def work(self, context: Any) -> Generator[float, None, Played]:
        source, given = context.active_object, self.given_settings()
        if given.keys() & {"throw_arc", "throw_time"}:
            given.setdefault("throw_by", "ARC" if "throw_arc" in given else "TIME")
        for argument in filter(self.properties.is_property_set, ("launchers", "instruments")):
            name = getattr(self, argument)
            given[f"throw_{argument}"] = collection = context.blend_data.collections.get(name)
            if name and collection is None:
                raise RefusalError(say('No collection is named "{name}". Give another', name=name))
        played = yield from ball_per_note(context.scene, context.view_layer, context.selected_objects, source, given)
        self.show_settings(source)
        return played

    def report_result(self, result: Played) -> None:
        balls, instruments = counted(result.emitted.count, "ball"), counted(result.instruments, "instrument")
        parts = [say("Threw {balls} at {instruments}", balls=balls, instruments=instruments)]
        if result.other_arcs:
            parts.append(say("{count:,} took another arc", count=result.other_arcs))
        if result.new_end is not None:
            parts.append(say("The scene now ends at frame {frame}", frame=result.new_end))
        self.report({"INFO"}, ". ".join(parts))
        report_warnings(self, result.emitted.warnings)


class CAROM_OT_tune_instruments(TuneArguments, OnEmission):
    """Give the selected objects the pitches of the active ball's tune, rising along their row"""

    bl_idname = "carom.tune_instruments"
    bl_label = "Tune Instruments"

    def act(self, context: Any, source: Object) -> str:
        with ExitStack() as undo:
            set_until_undone(settings_of(source), self.given_settings(), undo)
            lines = tune_instruments(context.scene, context.view_layer, context.selected_objects, source)
            undo.pop_all()
        self.show_settings(source)
        return ". ".join(lines)
