"""Between Blender's data and the physics: settings and colliders in, keys and events out."""

from .attach import attach_settings, detach_settings
from .properties.collider_settings import ColliderSettings
from .properties.emit_settings import EmissionRecord
from .properties.heap_settings import ColouringRecord
from .properties.pin_settings import Pin
from .properties.record import BakeRecord
from .properties.scene_settings import SceneSettings
from .properties.settings import BodySettings, RememberedCollider

CLASSES = (
    BakeRecord,
    EmissionRecord,
    ColouringRecord,
    RememberedCollider,
    Pin,
    BodySettings,
    ColliderSettings,
    SceneSettings,
)

__all__ = ["CLASSES", "attach_settings", "detach_settings"]
