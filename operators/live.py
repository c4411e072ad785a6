"""Keeps the preview running between the interface's events. While it is off, nothing of it is registered."""

from typing import Any

import bpy
from bpy.app.handlers import persistent

from ..scene.preview.preview import Preview
from .common import redraw
from .job import Job
from .tracking import Tracking, running_tracker, stop_tracking

# In seconds: one slice of work. The interface waits for so long, so a longer one makes a drag jerky.
_SLICE = 0.025
# In seconds: the pause after a slice, in which the interface handles its events.
_PAUSE = 0.005
# In seconds: how often to look, while there is no work, for changes that a script has made.
_IDLE = 0.2


class Live:
    """The state of the one preview, which all viewports share."""

    #: None while it is off.
    preview: Preview | None = None
    #: The session number of the scene that it shows.
    scene: int | None = None
    _is_ticking = False


def switch_on(guest: Any = None) -> None:
    """Starts the preview, if it is off. `guest` is an object to show although it is no body."""
    if Live.preview is None:
        Live.preview, Tracking.on_edit = Preview(running_tracker()), wake
        Tracking.tracker.need("preview", True)
        for handlers in _handlers_before_data_is_freed():
            handlers.append(_forget_scene)
    if guest is not None:
        Live.preview.watcher.guest = guest.session_uid
    wake()


def switch_off() -> None:
    """Stops the preview, and removes its timer and handlers."""
    if Live.preview is None:
        return
    Live.preview.forget()
    Live.preview, Tracking.on_edit = None, None
    Tracking.tracker.need("preview", False)
    if not Tracking.tracker.is_needed:
        stop_tracking()
    for handlers in _handlers_before_data_is_freed():
        handlers.remove(_forget_scene)
    if bpy.app.timers.is_registered(_tick):
        bpy.app.timers.unregister(_tick)
    redraw()


def wake() -> None:
    """Makes the preview's timer run as soon as it can."""
    if Live.preview is None or Live._is_ticking:
        return
    if bpy.app.timers.is_registered(_tick):
        bpy.app.timers.unregister(_tick)
    bpy.app.timers.register(_tick, persistent=True)


def advance(scene: Any, view_layer: Any, seconds: float = _SLICE) -> None:
    """Lets the preview work for about this long, and redraws if it has anything new to show."""
    assert Live.preview
    running_tracker()
    Live.scene, Live._is_ticking = scene.session_uid, True
    try:
        if Live.preview.advance(scene, view_layer, seconds):
            redraw()
    finally:
        Live._is_ticking = False


def _tick() -> float | None:
    """Advances the preview, as its timer. Returns the seconds until the next call, or None to stop."""
    manager: Any = bpy.context.window_manager
    app: Any = bpy.app
    windows = [window for window in manager.windows if any(area.type == "VIEW_3D" for area in window.screen.areas)]
    if Live.preview is None:
        return None
    # Reading visits other frames, which a render or a bake must not see.
    if not windows or Job.running or manager.is_interface_locked or app.is_job_running("RENDER"):
        return _IDLE
    advance(windows[0].scene, windows[0].view_layer)
    return _IDLE if Live.preview.is_done else _PAUSE


@persistent  # type: ignore[untyped-decorator]
def _forget_scene(*_: Any) -> None:
    if Live.preview:
        Live.preview.forget()


def _handlers_before_data_is_freed() -> list[Any]:
    return [bpy.app.handlers.undo_pre, bpy.app.handlers.redo_pre, bpy.app.handlers.load_pre]
