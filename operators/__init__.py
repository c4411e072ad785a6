"""Thin operators: polling, progress, undo and reports. The work is done in `scene`."""

from .bake import CAROM_OT_bake
from .clear import CAROM_OT_clear
from .presets import CAROM_OT_add_preset, offer_presets, withdraw_presets
from .settings import CAROM_OT_copy_settings, CAROM_OT_copy_surface, CAROM_OT_forget_collider
from .solve_aim import CAROM_OT_next_solution, CAROM_OT_solve_aim

CLASSES = (
    CAROM_OT_bake,
    CAROM_OT_clear,
    CAROM_OT_solve_aim,
    CAROM_OT_next_solution,
    CAROM_OT_copy_settings,
    CAROM_OT_copy_surface,
    CAROM_OT_forget_collider,
    CAROM_OT_add_preset,
)

__all__ = ["CLASSES", "offer_presets", "withdraw_presets"]
