"""Carom's entry in the Object menu. Blender's search finds only the operators that are in a menu."""

from typing import Any

import bpy
from bpy.types import Menu

from ..scene.base.language import CONTEXT

_GROUPS = (
    ("bake", "clear"),
    ("aim", "solve_aim", "next_solution"),
    ("keep_and_continue", "previous_shot"),
    ("emit", "fill", "colour_by_ending", "remove_colours", "flash"),
    ("build_track", "remove_track", "tune_instruments", "ball_per_note"),
    ("export_motion", "export_events"),
    ("copy_settings", "copy_surface", "remove_leftovers"),
    ("add_example",),
)


class CAROM_MT_object(Menu):
    bl_label = "Carom"
    bl_translation_context = CONTEXT

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.operator_context = "INVOKE_REGION_WIN"
        for group in _GROUPS:
            for name in group:
                layout.operator(f"carom.{name}")
            layout.separator()
        layout.operator_enum("carom.quick_start", "kind")


def _draw_entry(menu: Any, _context: Any) -> None:
    menu.layout.separator()
    menu.layout.menu(CAROM_MT_object.__name__)


def attach_menu() -> None:
    bpy.types.VIEW3D_MT_object.append(_draw_entry)


def detach_menu() -> None:
    bpy.types.VIEW3D_MT_object.remove(_draw_entry)
