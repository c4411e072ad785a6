"""The operator `carom.bake`, and the base class and reports of all that bake."""

from collections.abc import Generator
from typing import Any

from ..scene.baking.bake import Summary, bake
from ..scene.base.language import phrase, say
from ..scene.base.messages import counted, quoted
from .auto_bake import note_bake_by_hand
from .common import selection_in
from .job import Job

# A count of warnings that are reported one by one. The rest are only counted, since each body may have its own.
_WARNINGS_SHOWN = 20


def report_warnings(operator: Job, warnings: list[str]) -> None:
    for warning in warnings[:_WARNINGS_SHOWN]:
        operator.report({"WARNING"}, warning)
    if (more := len(warnings) - _WARNINGS_SHOWN) > 0:
        operator.report(
            {"WARNING"}, say("{warnings}: select a body to see its own", warnings=counted(more, "more warning"))
        )


def report_taken_in(operator: Job, names: list[str]) -> None:
    """Reports the bodies that were baked without being selected, if there are any."""
    if names:
        operator.report({"INFO"}, say("Also baked {names}, in the same shot", names=quoted(names)))


class Baking(Job):
    """The base of the operators that bake, and report a `Summary`."""

    activity = phrase("Baking")

    def work(self, context: Any) -> Generator[float, None, Summary]:
        return bake(context.scene, context.view_layer, selection_in(context), takes_in=True)

    def report_result(self, result: Summary) -> None:
        counts = f"{counted(result.impacts, 'impact')}, {counted(result.keys, 'key')}"
        self.report({"INFO"}, say("Baked {names}: {counts}", names=quoted(result.bodies), counts=counts))
        report_taken_in(self, result.taken_in)
        for note in result.notes[:_WARNINGS_SHOWN]:
            self.report({"INFO"}, note)
        report_warnings(self, result.warnings)


class CAROM_OT_bake(Baking):
    """Key the motion of the selected bodies, and of baked ones that they meet. With none, the active object is one"""

    bl_idname = "carom.bake"
    bl_label = "Bake"

    def report_result(self, result: Summary) -> None:
        super().report_result(result)
        note_bake_by_hand(sum(result.seconds.values()))
