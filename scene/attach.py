"""Puts the settings on every object."""

from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.props import PointerProperty
from bpy.types import Object

from .record import STORED
from .settings import BodySettings, settings_of


@persistent  # type: ignore[untyped-decorator]
def _prepare_overrides(*_: Any) -> None:
    """Blender 5 saves an override's changes only in groups that its reference has too. Reading makes them."""
    for obj in bpy.data.objects:
        if obj.override_library and obj.override_library.reference and obj.is_property_set("carom"):
            settings_of(obj.override_library.reference).last_bake.exists()


def attach_settings() -> None:
    Object.carom = PointerProperty(name="Carom", type=BodySettings, **STORED)  # type: ignore[attr-defined, func-returns-value]
    bpy.app.handlers.save_pre.append(_prepare_overrides)


def detach_settings() -> None:
    bpy.app.handlers.save_pre.remove(_prepare_overrides)
    del Object.carom  # type: ignore[attr-defined]
