"""The sub-panels of a body that has pins or a loop, and the menu that gives it some."""

import math
from typing import Any

from bpy.types import Menu, UIList

from ...operators.live import Live
from ...scene.base.language import CONTEXT, caption
from ...scene.properties.pin_settings import PIN_KINDS, side_of
from ...scene.properties.record import PinResults
from ...scene.properties.settings import BodySettings, settings_of
from .common import LaunchedPanel, button, fields, label, under_its_name
from .roles import shows_a_solid

# How many rows the list shows, until it is dragged larger. The buttons beside it need as many.
_SHOWN_ROWS = 4
# How many nudged impacts are listed. Of more, the largest are.
_MOST_NUDGES = 12
# The share of a row's width for the pin's number and target.
_SPLIT = 0.68
_ICONS = {kind: icon for kind, _, _, icon, _ in PIN_KINDS}


def _results(obj: Any) -> PinResults:
    """Returns how the body meets its pins: as the preview has it, or else the last bake."""
    picture = Live.preview.pictures.get(obj.session_uid) if Live.preview else None
    record = settings_of(obj).last_bake
    found = picture.pin_results if picture else record.pin_results() if record.is_readable() else None
    return found if found and len(found.frames) == len(settings_of(obj).pins) else PinResults([], [])


class CAROM_MT_add_pin(Menu):
    bl_label = "Pin"
    bl_description = (
        "Say what the body is to do on its way. With the preview on, you can also click an impact to pin it"
    )
    bl_translation_context = CONTEXT

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.operator("carom.pin_impacts", icon="PINNED")
        layout.separator()
        for kind, name, _, icon, _ in PIN_KINDS:
            button(layout, "carom.add_pin", caption(name), icon).kind = kind
        if shows_a_solid(context) and not settings_of(context.active_object).is_jointed():
            adding = button(layout, "carom.add_pin", caption("Rest with a Side Up"), "MESH_CUBE")
            adding.kind, adding.use_side = "REST", True
        layout.separator()
        layout.prop(settings_of(context.active_object), "use_loop")
        button(layout, "carom.remove_pin", caption("Remove All Pins"), "X").every = True


class CAROM_UL_pins(UIList):
    def draw_item(
        self,
        context: Any,
        layout: Any,
        data: Any,
        item: Any,
        icon: Any,
        active_data: Any,
        active_property: Any,
        index: Any,
        flt_flag: Any,
    ) -> None:
        pin, frames = item, _results(data.id_data).frames
        is_missed = index < len(frames) and frames[index] is None
        split = layout.split(factor=_SPLIT)
        split.alert = is_missed or not (pin.target or side_of(pin))
        name = pin.target.name if pin.target else caption("No target")
        if side := side_of(pin):
            name = (
                caption("{side} up at {name}", side=side, name=name) if pin.target else caption("{side} up", side=side)
            )
        label(split, f"{index + 1}  {name}", "ERROR" if is_missed else _ICONS[pin.kind])
        label(split, f"{round(pin.frame, 1) + 0.0:g}" if pin.frame else caption("any"))


class _DirectedPanel(LaunchedPanel):
    bl_parent_id = "CAROM_PT_target"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and settings_of(context.active_object).is_directed()


class CAROM_PT_pins(_DirectedPanel):
    bl_label = "Pins"
    bl_options = {"HIDE_HEADER"}

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        if settings.pins:
            row = layout.row()
            row.template_list("CAROM_UL_pins", "", settings, "pins", settings, "active_pin", rows=_SHOWN_ROWS)
            column = row.column(align=True)
            button(column, "carom.pin_impacts", "", "PINNED")
            button(column, "carom.remove_pin", "", "REMOVE")
            column.separator()
            button(column, "carom.move_pin", "", "TRIA_UP").step = -1
            button(column, "carom.move_pin", "", "TRIA_DOWN").step = 1
        if settings.active_pin < len(settings.pins):
            _draw_pin(context, layout, settings, settings.pins[settings.active_pin])
        fields(layout, settings, "use_loop")


def _draw_pin(context: Any, layout: Any, settings: BodySettings, pin: Any) -> None:
    fields(layout, pin, "kind", "target")
    if side_of(pin) or (pin.kind == "REST" and shows_a_solid(context)):
        fields(layout, pin, "side_up")
    if pin.target and pin.target.type == "ARMATURE":
        layout.prop_search(pin, "bone", pin.target.data, "bones")
    row = layout.row(align=True)
    row.use_property_split = False
    row.prop(pin, "frame")
    if pin.kind == "HOLD":
        row.prop(pin, "end_frame")
        # A body that starts in a hand is thrown by its own Direction and Speed.
        start = context.scene.frame_start if settings.use_scene_range else settings.frame_start
        if pin.end_frame and (pin.frame or pin.solved_frame) > start + settings.subframe:
            under_its_name(layout, pin, "launch")
            if settings.mode == "ROLL" and (settings.solve_spin or any(pin.spin)):
                under_its_name(layout, pin, "spin")


class CAROM_PT_solve_limits(_DirectedPanel):
    bl_label = "What Solve May Change"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        fields(layout, settings, "solve_launch")
        fields(layout, settings, "solve_spin", active=settings.mode == "ROLL")
        fields(layout, settings, "nudge_angle", "nudge_bounce", active=settings.mode != "SLIDE")


class CAROM_PT_nudges(_DirectedPanel):
    bl_label = "Nudged Impacts"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and bool(_results(context.active_object).nudges)

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        nudges = _results(context.active_object).nudges
        largest = sorted(nudges, key=lambda nudge: -math.hypot(nudge.angle, nudge.bounce))[:_MOST_NUDGES]
        rows = [(caption("Frame"), caption("Tilt"), caption("Bounciness"))]
        rows += [
            (f"{frame:.1f}", f"{math.degrees(angle):.1f}°", f"{bounce:+.1%}")
            for frame, angle, bounce in sorted(largest)
        ]
        column = layout.column(align=True)
        for texts in rows:
            row = column.row()
            row.active = texts is not rows[0]
            for text in texts:
                label(row, text)
        if len(nudges) > len(largest):
            label(column, caption("And {count:,} smaller", count=len(nudges) - len(largest)))
