"""`Object.carom_collider`: what a surface does to bodies. A .blend stores these names and the enum's numbers."""

import math
from typing import Any

from bpy.props import EnumProperty, FloatProperty
from bpy.types import PropertyGroup

from ..physics import Material
from .messages import RefusalError
from .record import STORED


class ColliderSettings(PropertyGroup):
    response: EnumProperty(
        name="Response",
        description="What happens to a body that meets this object",
        items=[
            ("SOLID", "Solid", "It bounces, slides or rolls", 0),
            ("STOP", "Stop", "It sticks where it touches", 1),
            ("TRIGGER", "Trigger", "It passes through, and the bake notes when it enters and leaves", 2),
        ],
        default="SOLID",
        **STORED,
    )
    bounce: FloatProperty(
        name="Bounce",
        description="Multiplies a body's Restitution or Bounciness. Above 1 it can add speed, like a pinball bumper",
        default=1.0,
        min=0.0,
        soft_max=4.0,
        **STORED,
    )
    friction: FloatProperty(
        name="Friction",
        description="Multiplies a Roll body's Friction. 0 is ice",
        default=1.0,
        min=0.0,
        soft_max=4.0,
        **STORED,
    )

    def copy_from(self, other: "ColliderSettings") -> None:
        for name in ColliderSettings.__annotations__:
            setattr(self, name, getattr(other, name))


def collider_settings_of(obj: Any) -> ColliderSettings:
    settings: ColliderSettings = obj.carom_collider
    return settings


def surface_values(obj: Any) -> tuple[Any, ...]:
    """Empty for the defaults. Asking adds nothing to the object."""
    if not obj.is_property_set("carom_collider"):
        return ()
    settings = collider_settings_of(obj)
    values = settings.response, settings.bounce, settings.friction
    return () if values == ("SOLID", 1.0, 1.0) else values


def material_of(*objects: Any) -> Material:
    """An instance has the settings of its instancer and of the object that it shows, together."""
    bounce, friction, stops, passes = Material()
    for obj in dict.fromkeys(objects):
        if obj.is_property_set("carom_collider"):
            settings = collider_settings_of(obj)
            if not math.isfinite(settings.bounce + settings.friction):
                raise RefusalError(f'"{obj.name}" has a Bounce or Friction that is not a number. Type it in again')
            bounce, friction = bounce * settings.bounce, friction * settings.friction
            stops |= settings.response == "STOP"
            passes |= settings.response == "TRIGGER"
    return Material(passes=True) if passes else Material(bounce, friction, stops)
