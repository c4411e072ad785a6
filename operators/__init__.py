"""Thin operators: polling, progress, undo and reports. The work is done in `scene`."""

from .bake import CAROM_OT_bake
from .clear import CAROM_OT_clear
from .settings import CAROM_OT_copy_settings, CAROM_OT_forget_collider

CLASSES = (CAROM_OT_bake, CAROM_OT_clear, CAROM_OT_copy_settings, CAROM_OT_forget_collider)
