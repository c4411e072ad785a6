"""The Carom tab of the 3D viewport's sidebar, the Object menu's entry, and what the viewport draws."""

from .menus import CAROM_MT_object, attach_menu, detach_menu
from .panels.advanced import CAROM_PT_advanced, CAROM_PT_bodies, CAROM_PT_keys, CAROM_PT_range, CAROM_PT_shape
from .panels.colliders import CAROM_PT_collider_list, CAROM_PT_colliders
from .panels.effects import CAROM_PT_effects
from .panels.emit import CAROM_PT_emit, CAROM_PT_emit_more
from .panels.heaps import CAROM_PT_colour, CAROM_PT_fill
from .panels.impact_list import CAROM_UL_impacts, ImpactRow, attach_impact_list, detach_impact_list
from .panels.main import CAROM_PT_main
from .panels.many import CAROM_PT_many
from .panels.motion import CAROM_PT_air, CAROM_PT_at_speed, CAROM_PT_motion, CAROM_PT_motion_more
from .panels.music.ball_per_note import CAROM_PT_ball_per_note
from .panels.music.track import CAROM_PT_track, CAROM_PT_track_plates, CAROM_PT_track_shape
from .panels.music.tune import CAROM_PT_choose_notes, CAROM_PT_music
from .panels.pins import CAROM_MT_add_pin, CAROM_PT_nudges, CAROM_PT_pins, CAROM_PT_solve_limits, CAROM_UL_pins
from .panels.presets import CAROM_PT_presets, CAROM_PT_surface_presets
from .panels.result import CAROM_PT_result
from .panels.scene import CAROM_PT_scene
from .panels.sight import CAROM_PT_sight
from .panels.status import CAROM_PT_notices
from .panels.surface import CAROM_PT_surface, CAROM_PT_surface_physics
from .panels.target import CAROM_PT_target, CAROM_PT_target_more
from .switches import attach_switches, detach_switches
from .viewport.gizmo import CAROM_GGT_launch, CAROM_GT_handle, CAROM_GT_pin
from .viewport.joints import attach_joints, detach_joints

# Blender shows the panels in this order.
CLASSES = (
    CAROM_PT_main,
    CAROM_PT_surface,
    CAROM_PT_motion,
    CAROM_PT_motion_more,
    CAROM_PT_air,
    CAROM_PT_at_speed,
    CAROM_PT_sight,
    CAROM_PT_colliders,
    CAROM_PT_target,
    CAROM_PT_target_more,
    CAROM_PT_pins,
    CAROM_PT_solve_limits,
    CAROM_PT_nudges,
    CAROM_PT_result,
    CAROM_PT_effects,
    CAROM_PT_many,
    CAROM_PT_emit,
    CAROM_PT_emit_more,
    CAROM_PT_fill,
    CAROM_PT_colour,
    CAROM_PT_music,
    CAROM_PT_choose_notes,
    CAROM_PT_track,
    CAROM_PT_track_shape,
    CAROM_PT_track_plates,
    CAROM_PT_ball_per_note,
    CAROM_PT_advanced,
    CAROM_PT_shape,
    CAROM_PT_range,
    CAROM_PT_keys,
    CAROM_PT_bodies,
    CAROM_PT_scene,
    CAROM_PT_notices,
    CAROM_PT_collider_list,
    CAROM_PT_presets,
    CAROM_PT_surface_presets,
    CAROM_PT_surface_physics,
    ImpactRow,
    CAROM_UL_impacts,
    CAROM_UL_pins,
    CAROM_MT_add_pin,
    CAROM_MT_object,
    CAROM_GT_handle,
    CAROM_GT_pin,
    CAROM_GGT_launch,
)

__all__ = ["CLASSES", "attach", "detach"]


def attach() -> None:
    """Adds what the interface needs besides its classes."""
    attach_switches()
    attach_impact_list()
    attach_menu()
    attach_joints()


def detach() -> None:
    detach_joints()
    detach_menu()
    detach_impact_list()
    detach_switches()
