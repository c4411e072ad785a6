"""The switches of the preview, the gizmo and Auto Bake. They belong to no file, so they make no undo step."""

from typing import Any

import bpy
from bpy.props import BoolProperty
from bpy.types import WindowManager

from ..operators import live
from ..operators.auto_bake import AutoBake, switch_auto_bake
from ..operators.common import redraw, selection_in
from ..scene.base.language import CONTEXT
from .viewport.overlay import hide_overlay, show_overlay


class _Gizmo:
    """Holds the gizmo's switch, outside any file."""

    is_on = True


def _set_preview(_manager: Any, is_on: bool) -> None:
    if not is_on:
        live.switch_off()
        hide_overlay()
    elif not live.Live.preview:
        context: Any = bpy.context
        active = getattr(context, "active_object", None)
        live.switch_on(active if active and active in selection_in(context).bodies else None)
        show_overlay()


def _set_gizmo(_manager: Any, is_on: bool) -> None:
    _Gizmo.is_on = is_on
    redraw()


def attach_switches() -> None:
    """Adds the switches to the window manager."""
    manager: Any = WindowManager
    manager.carom_preview = BoolProperty(  # type: ignore[func-returns-value]
        name="Preview",
        description="Draw the path that Bake would give the selected bodies, and keep it up with every change",
        translation_context=CONTEXT,
        get=lambda _manager: live.Live.preview is not None,
        set=_set_preview,
    )
    manager.carom_gizmo = BoolProperty(  # type: ignore[func-returns-value]
        name="Show Launch Gizmo",
        description="With the preview, show handles for the active body's direction and speed",
        translation_context=CONTEXT,
        default=True,
        get=lambda _manager: _Gizmo.is_on,
        set=_set_gizmo,
    )
    manager.carom_auto_bake = BoolProperty(  # type: ignore[func-returns-value]
        name="Auto Bake",
        description="When an edit ends, bake the bodies that it has put out of date, if that takes under a second",
        translation_context=CONTEXT,
        get=lambda _manager: AutoBake.is_on,
        set=lambda _manager, is_on: switch_auto_bake(is_on),
    )


def detach_switches() -> None:
    """Switches the preview off, and removes the switches."""
    _set_preview(None, False)
    switch_auto_bake(False)
    manager: Any = WindowManager
    del manager.carom_preview, manager.carom_gizmo, manager.carom_auto_bake
