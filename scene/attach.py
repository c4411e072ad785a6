"""Puts the settings on every object and scene."""

from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.props import PointerProperty
from bpy.types import Object, Scene

from .properties.collider_settings import ColliderSettings, collider_settings_of
from .properties.record import STORED
from .properties.scene_settings import SceneSettings
from .properties.settings import BodySettings, settings_of
from .staleness.migration import upgrade_file


@persistent  # type: ignore[untyped-decorator]
def _prepare_overrides(*_: Any) -> None:
    """Creates the settings groups on the references of library overrides, by reading them.

    Blender 5 saves an override's changes only in groups that its reference has too.
    """
    for obj in bpy.data.objects:
        if reference := obj.override_library and obj.override_library.reference:
            if obj.is_property_set("carom"):
                settings_of(reference).last_bake.exists()
            if obj.is_property_set("carom_collider"):
                collider_settings_of(reference)


@persistent  # type: ignore[untyped-decorator]
def _upgrade(*_: Any) -> None:
    upgrade_file()


def attach_settings() -> None:
    """Adds Carom's property groups to Object and Scene, and its handlers for saving and loading."""
    Object.carom = PointerProperty(name="Carom", type=BodySettings, **STORED)  # type: ignore[attr-defined, func-returns-value]
    Object.carom_collider = PointerProperty(name="Carom Collider", type=ColliderSettings, **STORED)  # type: ignore[attr-defined, func-returns-value]
    Scene.carom = PointerProperty(name="Carom", type=SceneSettings, **STORED)  # type: ignore[attr-defined, func-returns-value]
    bpy.app.handlers.save_pre.append(_prepare_overrides)
    bpy.app.handlers.load_post.append(_upgrade)


def detach_settings() -> None:
    bpy.app.handlers.save_pre.remove(_prepare_overrides)
    bpy.app.handlers.load_post.remove(_upgrade)
    del Object.carom, Object.carom_collider, Scene.carom  # type: ignore[attr-defined]
