"""The operator `carom.flash`."""

from collections.abc import Generator
from typing import Any

from ..scene.baking.bake import Summary
from ..scene.baking.flash_now import flash
from ..scene.base.language import say
from ..scene.base.messages import quoted
from .bake import Baking, report_warnings
from .common import selection_in


class CAROM_OT_flash(Baking):
    """Make the selected bodies flash at each impact, in their Flash Color. They are baked if they are not yet"""

    bl_idname = "carom.flash"
    bl_label = "Flash Now"

    def work(self, context: Any) -> Generator[float, None, Summary]:
        return flash(context.scene, context.view_layer, selection_in(context))

    def report_result(self, result: Summary) -> None:
        if result.keys:
            super().report_result(result)
        else:
            self.report({"INFO"}, say("{names} will flash at each impact", names=quoted(result.bodies)))
            report_warnings(self, result.warnings)
