"""The operators `carom.build_track` and `carom.remove_track`."""

from collections.abc import Generator
from typing import Any

from ...scene.baking.bake import Summary, bake
from ...scene.base.language import phrase, say
from ...scene.base.messages import RefusalError, counted
from ...scene.base.progress import rescaled
from ...scene.probe.selection import Selection
from ...scene.properties.track_settings import TrackSettings
from ...scene.track.build import Built, build_track
from ...scene.track.members import BuiltTrack, ball_of
from ..bake import report_taken_in, report_warnings
from ..common import CaromOperator, Result, undoable
from ..emit import argument_like
from ..job import Job
from .tune_arguments import TuneArguments

_ARGUMENTS = ("seed", "from_note", "space", "plate_size", "min_speed", "max_speed", "add_speed", "flash", "recoil")
# The share of the progress that is done when the plates are there. The bake takes the rest.
_BUILT = 0.8


def active_ball(context: Any) -> Any:
    """Returns the active object, or its ball if it is a plate."""
    obj = context.active_object
    return obj and (ball_of(obj) or obj)


class CAROM_OT_build_track(TuneArguments, Job):
    """Place a plate for each note of the tune, and bake the active ball. Other selected objects are kept clear of"""

    bl_idname = "carom.build_track"
    bl_label = "Build Track"
    activity = phrase("Building")
    own_settings = {name: f"track_{name}" for name in _ARGUMENTS}

    seed: argument_like(TrackSettings, "track_seed")
    from_note: argument_like(TrackSettings, "track_from_note")
    space: argument_like(TrackSettings, "track_space")
    plate_size: argument_like(TrackSettings, "track_plate_size")
    min_speed: argument_like(TrackSettings, "track_min_speed")
    max_speed: argument_like(TrackSettings, "track_max_speed")
    add_speed: argument_like(TrackSettings, "track_add_speed")
    flash: argument_like(TrackSettings, "track_flash")
    recoil: argument_like(TrackSettings, "track_recoil")

    def work(self, context: Any) -> Generator[float, None, tuple[Built, Summary, list[str]]]:
        scene, view_layer, ball = context.scene, context.view_layer, active_ball(context)
        work = build_track(scene, view_layer, context.selected_objects, ball, self.given_settings())
        built = yield from rescaled(work, 0.0, _BUILT)
        self.has_changed = True
        self.show_settings(ball)
        baking = bake(scene, view_layer, Selection(view_layer, [ball], ball), takes_in=True)
        summary = yield from rescaled(baking, _BUILT, 1.0)
        return built, summary, built.warnings(scene)

    def report_result(self, result: tuple[Built, Summary, list[str]]) -> None:
        built, summary, warnings = result
        made = say('Built {plates} for "{name}"', plates=counted(built.new, "plate"), name=built.ball.name)
        self.report({"INFO"}, ". ".join((made, *built.remarks)))
        report_taken_in(self, summary.taken_in)
        report_warnings(self, summary.warnings + warnings)


class CAROM_OT_remove_track(CaromOperator):
    """Delete the plates that Build Track made for the active ball"""

    bl_idname = "carom.remove_track"
    bl_label = "Remove Track"
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return Job.poll(context) and context.active_object is not None

    def execute(self, context: Any) -> Result:
        try:
            count = BuiltTrack(active_ball(context)).remove(context.scene, context.view_layer)
        except RefusalError as refusal:
            self.report({"ERROR"}, str(refusal))
            return {"CANCELLED"}
        self.report({"INFO"}, say("Removed {plates}", plates=counted(count, "plate")))
        return undoable()
