"""Runs long work at once from a script, and in slices with progress from the interface."""

import math
import time
from collections.abc import Callable, Generator
from typing import Any, ClassVar, NamedTuple

import bpy

from ..scene.base.interrupts import interrupts_deferred
from ..scene.base.language import caption, say
from ..scene.base.messages import RefusalError
from .common import CaromOperator, Result, redraw, undoable
from .guard import Guard
from .navigation import DEVICES, moves_the_view

# In seconds: the first slice of work. It is longer, since work that ends within it need show no progress at all.
_FIRST_SLICE = 0.3
# In seconds: each later slice. The interface, and so Esc, must wait for so long.
_SLICE = 0.1
# In seconds: the step of the timer that starts the slices, between which the interface handles its events.
_PAUSE = 0.01


class Running(NamedTuple):
    """What the running job is doing, for the panel and the status bar."""

    # It has no method: `typing` keeps this class until exit, and the wheels crash if `bpy` is within its reach then.
    text: str
    progress: float  # from 0 to 1


class Job(CaromOperator):
    """The base of the operators with long work.

    Its work is a generator that has changed nothing if it is closed, or refuses.
    """

    bl_options = {"REGISTER", "UNDO"}

    #: Set while one runs in the interface.
    running: ClassVar[Running | None] = None
    activity: ClassVar[str]
    #: Work sets this if it has made a change that stays, though the rest be cancelled or refused.
    has_changed = False

    def work(self, context: Any) -> Generator[float, None, Any]:
        """Returns a generator that does the work, yields its progress from 0 to 1, and returns the result."""
        raise NotImplementedError

    def report_result(self, result: Any) -> None:
        """Reports what `work` has returned."""
        raise NotImplementedError

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set(say("Wait for the render or for Carom's other work to finish"))
        return is_free_to_work()

    def execute(self, context: Any) -> Result:
        self._work = self.work(context)
        return self._advance(math.inf)

    def invoke(self, context: Any, event: Any) -> Result:
        result = self.start_work(context)
        if "RUNNING_MODAL" in result:
            context.window_manager.modal_handler_add(self)
        return result

    def start_work(self, context: Any) -> Result:
        """Does the first slice of work, and starts the timer if more is left. It adds no modal handler."""
        self._work = self.work(context)
        result = self._advance(_FIRST_SLICE)
        if "RUNNING_MODAL" in result:
            self._timer = context.window_manager.event_timer_add(_PAUSE, window=context.window)
        _show_progress(context)
        return result

    def modal(self, context: Any, event: Any) -> Result:
        if event.type == "ESC":
            self.cancel(context)
            self.report({"INFO"}, say("Cancelled") if self.has_changed else say("Cancelled. Nothing was changed"))
            return self._unfinished_result()
        if event.type != "TIMER":
            # Only the view may change, since the work holds on to the scene's data.
            is_free = (event.type == "MOUSEMOVE" or moves_the_view(context, event)) and _is_over_a_view(context, event)
            return {"PASS_THROUGH"} if is_free else {"RUNNING_MODAL"}
        if not self._guard.release():
            self.cancel(context)
            self.report({"WARNING"}, say("Cancelled, since the file changed meanwhile. Start it again"))
            return self._unfinished_result()
        try:
            return self._advance(_SLICE)
        finally:
            if Job.running is None:
                context.window_manager.event_timer_remove(self._timer)
            _show_progress(context)

    def cancel(self, context: Any) -> None:
        Job.running = None
        context.window_manager.event_timer_remove(self._timer)
        self._guard.release()
        self._guard.stop()
        _show_progress(context)

    def _unfinished_result(self) -> Result:
        """Returns the result of work that was cancelled or refused. A change that stays still needs its undo step."""
        return undoable() if self.has_changed else {"CANCELLED"}

    def _advance(self, seconds: float) -> Result:
        """Works for about this long, and returns the operator's result. It reports a refusal as an error."""
        deadline = time.perf_counter() + seconds
        Job.running = None
        try:
            with interrupts_deferred() as stop_if_interrupted:
                return self._work_until(deadline, stop_if_interrupted)
        except RefusalError as refusal:
            self.report({"ERROR"}, str(refusal))
            return self._unfinished_result()
        except KeyboardInterrupt:
            Job.running = None
            self._work.close()
            raise

    def _work_until(self, deadline: float, stop_if_interrupted: Callable[[], None]) -> Result:
        while True:
            try:
                progress = next(self._work)
            except StopIteration as finished:
                self.report_result(finished.value)
                return undoable()
            stop_if_interrupted()
            if time.perf_counter() > deadline:
                text = caption("{activity} {share:.0%}, Esc cancels", activity=caption(self.activity), share=progress)
                Job.running, self._guard = Running(text, progress), Guard(self._work)
                return {"RUNNING_MODAL"}


def is_free_to_work() -> bool:
    """Whether no job and no render is running. Work changes the frame and the keys that a render is reading."""
    app: Any = bpy.app
    return Job.running is None and not app.is_job_running("RENDER")


def _is_over_a_view(context: Any, event: Any) -> bool:
    """Whether the mouse is over a 3D view, and not over a button that the same click would press.

    A mouse move would make the progress bar the active button, which Blender then goes on drawing after the job.
    """
    regions = ((area, region) for area in context.screen.areas for region in area.regions)
    under = [
        (area.type, region.type)
        for area, region in regions
        if 0 <= event.mouse_x - region.x < region.width and 0 <= event.mouse_y - region.y < region.height
    ]
    return under == [("VIEW_3D", "WINDOW")] or event.type in DEVICES


def _show_progress(context: Any) -> None:
    running = Job.running
    if context.workspace:
        context.workspace.status_text_set(running and caption("Carom: {progress}", progress=running.text))
    redraw({"UI"})
