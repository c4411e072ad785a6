"""The sub-panels for how a body sets off."""

from typing import Any

from ...scene.base.language import caption
from ...scene.properties.settings import BodySettings
from .common import LaunchedPanel, fields, label


def _vector(layout: Any, settings: BodySettings, name: str) -> None:
    """Draws X, Y and Z on one line, under the setting's name."""
    column = layout.column(align=True)
    column.use_property_split = False
    label(column, caption(settings.bl_rna.properties[name].name))
    column.row(align=True).prop(settings, name, text="")


class CAROM_PT_launch(LaunchedPanel):
    bl_label = "Launch"

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        fields(layout, settings, "speed")
        _vector(layout, settings, "direction")


class CAROM_PT_launch_more(LaunchedPanel):
    bl_label = "More"
    bl_parent_id = "CAROM_PT_launch"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_settings(self, context: Any, layout: Any, settings: BodySettings) -> None:
        layout.row().prop(settings, "direction_space", expand=True)
        row = layout.row(align=True, heading=caption("Lock Axes"), translate=False)
        for index, axis in enumerate("XYZ"):
            row.prop(settings, "lock_axes", index=index, text=axis, toggle=True, translate=False)
        fields(layout, settings, "inherit_velocity")
        if settings.mode == "ROLL":
            _vector(layout, settings, "spin")
