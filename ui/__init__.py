"""The Carom tab of the 3D viewport's sidebar, the preview's overlay, and the gizmo."""

from .aim import CAROM_PT_aim
from .ball import CAROM_PT_ball, CAROM_PT_presets
from .colliders import CAROM_PT_colliders
from .emit import CAROM_PT_emit
from .gizmo import CAROM_GGT_launch, CAROM_GT_handle
from .impacts import CAROM_PT_impacts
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
from .surface import CAROM_PT_surface, CAROM_PT_surface_physics, CAROM_PT_surface_presets
from .switches import attach_switches, detach_switches

CLASSES = (
    CAROM_PT_main,
    CAROM_PT_result,
    CAROM_PT_surface_presets,
    CAROM_PT_surface,
    CAROM_PT_follow,
    CAROM_PT_launch,
    CAROM_PT_aim,
    CAROM_PT_presets,
    CAROM_PT_ball,
    CAROM_PT_response,
    CAROM_PT_colliders,
    CAROM_PT_impacts,
    CAROM_PT_emit,
    CAROM_PT_bodies,
    CAROM_PT_sphere,
    CAROM_PT_keys,
    CAROM_PT_facing,
    CAROM_PT_copy,
    CAROM_PT_surface_physics,
    CAROM_GT_handle,
    CAROM_GGT_launch,
)

__all__ = ["CLASSES", "attach_switches", "detach_switches"]
