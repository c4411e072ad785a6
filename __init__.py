"""Carom bakes the slide or ricochet of a sphere against meshes as keyframes."""

import importlib
import sys

if "scene" in globals():
    # Reload Scripts reloads this file alone. Modules are listed after those they import.
    for _name, _module in list(sys.modules.items()):
        if _name.startswith(f"{__name__}."):
            importlib.reload(_module)

import bpy

from . import operators, scene, ui

_CLASSES = (*scene.CLASSES, *operators.CLASSES, *ui.CLASSES)


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    scene.attach_settings()


def unregister() -> None:
    scene.detach_settings()
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
