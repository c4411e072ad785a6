"""Keeps the preview running between the interface's events. While it is off, nothing of it is registered."""

from typing import Any

import bpy
from bpy.app.handlers import persistent

from ..scene.preview.preview import Preview
from .common import redraw
from .job import Job
from .tracking import Tracking, running_tracker, stop_tracking

# In seconds: one slice of work, the pause after it, and how often to look for changes that a script has made.
_SLICE, _BREATH, _IDLE = 0.025, 0.005, 0.2


class Live:
    #: None while it is off.
    preview: Preview | None = None
    #: The session number of the scene that it shows.
    scene: int | None = None
    _is_ticking = False


def switch_on(guest: Any = None) -> None:
    """`guest` is an object to show although it is no body."""
    if Live.preview is None:
        Live.preview, Tracking.on_edit = Preview(running_tracker()), wake
        Tracking.tracker.is_needed = True
        for handlers in _before_data_goes():
            handlers.append(_let_go)
    if guest is not None:
        Live.preview.watcher.guest = guest.session_uid
    wake()


def switch_off() -> None:
    if Live.preview is None:
        return
    Live.preview.forget()
    Live.preview, Tracking.on_edit, Tracking.tracker.is_needed = None, None, False
    stop_tracking()
    for handlers in _before_data_goes():
        handlers.remove(_let_go)
    if bpy.app.timers.is_registered(_tick):
        bpy.app.timers.unregister(_tick)
    redraw()


def wake() -> None:
    if Live.preview is None or Live._is_ticking:
        return
    if bpy.app.timers.is_registered(_tick):
        bpy.app.timers.unregister(_tick)
    bpy.app.timers.register(_tick, persistent=True)


def advance(scene: Any, view_layer: Any, seconds: float = _SLICE) -> None:
    assert Live.preview
    running_tracker()
    Live.scene, Live._is_ticking = scene.session_uid, True
    try:
        if Live.preview.advance(scene, view_layer, seconds):
            redraw()
    finally:
        Live._is_ticking = False


def _tick() -> float | None:
    manager: Any = bpy.context.window_manager
    app: Any = bpy.app
    windows = [window for window in manager.windows if any(area.type == "VIEW_3D" for area in window.screen.areas)]
    if Live.preview is None:
        return None
    # Reading visits other frames, which a render or a bake must not see.
    if not windows or Job.running or manager.is_interface_locked or app.is_job_running("RENDER"):
        return _IDLE
    advance(windows[0].scene, windows[0].view_layer)
    return _IDLE if Live.preview.is_done else _BREATH


@persistent  # type: ignore[untyped-decorator]
def _let_go(*_: Any) -> None:
    if Live.preview:
        Live.preview.forget()


def _before_data_goes() -> list[Any]:
    return [bpy.app.handlers.undo_pre, bpy.app.handlers.redo_pre, bpy.app.handlers.load_pre]
