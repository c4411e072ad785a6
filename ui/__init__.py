"""The Carom tab of the 3D viewport's sidebar."""

from .ball import CAROM_PT_ball, CAROM_PT_presets
from .colliders import CAROM_PT_colliders
from .main import CAROM_PT_main
from .result import CAROM_PT_result
from .settings import (
    CAROM_PT_bodies,
    CAROM_PT_copy,
    CAROM_PT_facing,
    CAROM_PT_follow,
    CAROM_PT_keys,
    CAROM_PT_launch,
    CAROM_PT_response,
    CAROM_PT_sphere,
)
from .surface import CAROM_PT_surface, CAROM_PT_surface_physics

CLASSES = (
    CAROM_PT_main,
    CAROM_PT_result,
    CAROM_PT_surface,
    CAROM_PT_follow,
    CAROM_PT_launch,
    CAROM_PT_presets,
    CAROM_PT_ball,
    CAROM_PT_response,
    CAROM_PT_colliders,
    CAROM_PT_bodies,
    CAROM_PT_sphere,
    CAROM_PT_keys,
    CAROM_PT_facing,
    CAROM_PT_copy,
    CAROM_PT_surface_physics,
)
