"""Carom bakes the slide or ricochet of a sphere against meshes as keyframes."""

import atexit
import importlib
import sys
from typing import Any

if "scene" in globals():
    # Reload Scripts reloads this file alone. Modules are listed after those they import.
    for _name, _module in list(sys.modules.items()):
        if _name.startswith(f"{__name__}."):
            importlib.reload(_module)

import bpy

from . import operators, scene, ui
from .operators.headless.command import main, offer_command, withdraw_command
from .operators.tracking import stop_tracking
from .scene.base.messages import RefusalError
from .scene.headless.api import bake

__all__ = ["RefusalError", "bake", "main", "register", "unregister"]

_CLASSES: tuple[Any, ...] = (*scene.CLASSES, *operators.CLASSES, *ui.CLASSES)


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    scene.attach_settings()
    ui.attach()
    operators.offer_presets()
    offer_command()
    if not __name__.startswith("bl_ext."):
        # Blender unregisters only extensions at exit, and the bpy wheel crashes or hangs on what is left.
        atexit.register(unregister)


def unregister() -> None:
    atexit.unregister(unregister)
    ui.detach()
    stop_tracking()
    withdraw_command()
    operators.withdraw_presets()
    scene.detach_settings()
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
