"""Thin operators: polling, progress, undo and reports. The work is done in `scene`."""

from .aiming.aim_tool import CAROM_OT_aim
from .aiming.drag_aim import CAROM_OT_drag_aim
from .aiming.drag_pin import CAROM_OT_drag_pin
from .aiming.pins import CAROM_OT_add_pin, CAROM_OT_move_pin, CAROM_OT_pin_impacts, CAROM_OT_remove_pin
from .aiming.solve_aim import CAROM_OT_next_solution, CAROM_OT_solve_aim
from .auto_bake import CAROM_OT_auto_bake
from .bake import CAROM_OT_bake
from .clear import CAROM_OT_clear
from .emit import (
    CAROM_OT_bake_emission,
    CAROM_OT_emit,
    CAROM_OT_remove_emission,
    CAROM_OT_select_emission,
    CAROM_OT_select_source,
)
from .export import CAROM_OT_export_events, CAROM_OT_export_motion
from .flash import CAROM_OT_flash
from .guidance import CAROM_OT_add_example, CAROM_OT_cure, CAROM_OT_quick_start
from .heaps.colour import CAROM_OT_colour_by_ending, CAROM_OT_remove_colours
from .heaps.fill import CAROM_OT_fill
from .keep import CAROM_OT_keep_and_continue, CAROM_OT_previous_shot
from .leftovers import CAROM_OT_remove_leftovers
from .music.ball_per_note import CAROM_OT_ball_per_note, CAROM_OT_tune_instruments
from .music.track import CAROM_OT_build_track, CAROM_OT_remove_track
from .presets import (
    CAROM_OT_add_preset,
    CAROM_OT_add_surface_preset,
    CAROM_OT_real_gravity,
    CAROM_OT_real_size,
    offer_presets,
    withdraw_presets,
)
from .settings import CAROM_OT_copy_settings, CAROM_OT_copy_surface, CAROM_OT_forget_collider
from .status import CAROM_OT_explain, CAROM_OT_go_to_frame
from .timing.slow_motion import CAROM_OT_slow_motion

CLASSES = (
    CAROM_OT_quick_start,
    CAROM_OT_add_example,
    CAROM_OT_bake,
    CAROM_OT_auto_bake,
    CAROM_OT_cure,
    CAROM_OT_go_to_frame,
    CAROM_OT_explain,
    CAROM_OT_clear,
    CAROM_OT_keep_and_continue,
    CAROM_OT_previous_shot,
    CAROM_OT_remove_leftovers,
    CAROM_OT_aim,
    CAROM_OT_drag_aim,
    CAROM_OT_solve_aim,
    CAROM_OT_next_solution,
    CAROM_OT_add_pin,
    CAROM_OT_pin_impacts,
    CAROM_OT_remove_pin,
    CAROM_OT_move_pin,
    CAROM_OT_drag_pin,
    CAROM_OT_emit,
    CAROM_OT_bake_emission,
    CAROM_OT_select_emission,
    CAROM_OT_select_source,
    CAROM_OT_remove_emission,
    CAROM_OT_fill,
    CAROM_OT_colour_by_ending,
    CAROM_OT_remove_colours,
    CAROM_OT_build_track,
    CAROM_OT_remove_track,
    CAROM_OT_ball_per_note,
    CAROM_OT_tune_instruments,
    CAROM_OT_flash,
    CAROM_OT_slow_motion,
    CAROM_OT_export_events,
    CAROM_OT_export_motion,
    CAROM_OT_copy_settings,
    CAROM_OT_copy_surface,
    CAROM_OT_forget_collider,
    CAROM_OT_add_preset,
    CAROM_OT_add_surface_preset,
    CAROM_OT_real_size,
    CAROM_OT_real_gravity,
)

__all__ = ["CLASSES", "offer_presets", "withdraw_presets"]
