"""`carom.bake`: at once from a script, and in slices with progress from the interface."""

import math
import time
from collections.abc import Generator
from typing import Any, ClassVar

from bpy.types import Operator

from ..scene.bake import Summary, bake
from ..scene.messages import RefusalError, counted, quoted
from .common import Result, selection_in

# In seconds. A bake that ends within the first slice shows no progress at all.
_FIRST_SLICE = 0.3
_SLICE = 0.1
_WARNINGS_SHOWN = 20
# Only the view may change during a bake, since it holds on to the scene's data.
_NAVIGATION = {"MIDDLEMOUSE", "TRACKPADPAN", "TRACKPADZOOM", "NDOF_MOTION", "MOUSEMOVE"}


class CAROM_OT_bake(Operator):
    """Key the motion of the selected bodies. If none is selected, the active object becomes one"""

    bl_idname = "carom.bake"
    bl_label = "Bake"
    bl_options = {"REGISTER", "UNDO"}

    #: From 0 to 1 while a bake runs in the interface.
    progress: ClassVar[float | None] = None

    _job: Generator[float, None, Summary]
    _timer: Any

    @classmethod
    def poll(cls, context: Any) -> bool:
        return cls.progress is None

    def execute(self, context: Any) -> Result:
        self._job = bake(context.scene, context.view_layer, selection_in(context))
        return self._work(math.inf)

    def invoke(self, context: Any, event: Any) -> Result:
        self._job = bake(context.scene, context.view_layer, selection_in(context))
        result = self._work(_FIRST_SLICE)
        if "RUNNING_MODAL" in result:
            manager = context.window_manager
            self._timer = manager.event_timer_add(0.01, window=context.window)
            manager.modal_handler_add(self)
            _show_progress(context)
        return result

    def modal(self, context: Any, event: Any) -> Result:
        if event.type == "ESC":
            self.cancel(context)
            self.report({"INFO"}, "Bake cancelled. Nothing was changed")
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"PASS_THROUGH"} if event.type in _NAVIGATION else {"RUNNING_MODAL"}
        try:
            return self._work(_SLICE)
        finally:
            if CAROM_OT_bake.progress is None:
                context.window_manager.event_timer_remove(self._timer)
            _show_progress(context)

    def cancel(self, context: Any) -> None:
        CAROM_OT_bake.progress = None
        context.window_manager.event_timer_remove(self._timer)
        self._job.close()
        _show_progress(context)

    def _work(self, seconds: float) -> Result:
        deadline = time.perf_counter() + seconds
        CAROM_OT_bake.progress = None
        try:
            while True:
                progress = next(self._job)
                if time.perf_counter() > deadline:
                    CAROM_OT_bake.progress = progress
                    return {"RUNNING_MODAL"}
        except RefusalError as refusal:
            self.report({"ERROR"}, str(refusal))
            return {"CANCELLED"}
        except StopIteration as finished:
            self._report_summary(finished.value)
            return {"FINISHED"}

    def _report_summary(self, summary: Summary) -> None:
        counts = f"{counted(summary.impacts, 'impact')}, {counted(summary.keys, 'key')}"
        self.report({"INFO"}, f"Baked {quoted(summary.bodies)}: {counts}")
        for warning in summary.warnings[:_WARNINGS_SHOWN]:
            self.report({"WARNING"}, warning)
        if (more := len(summary.warnings) - _WARNINGS_SHOWN) > 0:
            self.report({"WARNING"}, f"{counted(more, 'more warning')}: see each body's Last Bake panel")


def _show_progress(context: Any) -> None:
    progress = CAROM_OT_bake.progress
    if context.workspace:
        context.workspace.status_text_set(
            None if progress is None else f"Carom is baking: {progress:.0%}.  Esc cancels"
        )
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                for region in area.regions:
                    if region.type == "UI":
                        region.tag_redraw()
