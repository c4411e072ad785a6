"""The sub-panel that holds Emit, Fill and Colour by Ending, so that they take one line of the sidebar."""

from typing import Any

from .common import SidebarPanel
from .emit import CAROM_PT_emit
from .heaps import CAROM_PT_colour, CAROM_PT_fill


class CAROM_PT_many(SidebarPanel):
    bl_label = "Many Bodies"
    bl_parent_id = "CAROM_PT_main"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return any(panel.poll(context) for panel in (CAROM_PT_emit, CAROM_PT_fill, CAROM_PT_colour))

    def draw(self, context: Any) -> None:
        pass
