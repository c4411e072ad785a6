"""The operators `carom.solve_aim` and `carom.next_solution`."""

from collections.abc import Generator
from typing import Any, ClassVar

from ...scene.aim.solver import Aimed, solve_aim
from ...scene.base.language import phrase, say
from ..common import selection_in
from ..job import Job


class _Solving(Job):
    """The base of the solver's operators. With `onwards`, it takes the solution after the present one."""

    activity = phrase("Aiming")
    onwards: ClassVar[bool]

    def work(self, context: Any) -> Generator[float, None, Aimed]:
        return solve_aim(context.scene, context.view_layer, selection_in(context), context.active_object, self.onwards)

    def report_result(self, result: Aimed) -> None:
        frame = f"{result.frame:.2f}".removesuffix(".00")
        verb = say("strikes") if result.strikes else say("reaches")
        text = say(
            '"{body}" {verb} "{target}" on frame {frame}',
            body=result.body,
            verb=verb,
            target=result.target,
            frame=frame,
        )
        if result.is_only:
            text += say(". No other solution was found")
        elif self.onwards:
            text = f"Solution {result.number}: {text}"
        self.report({"INFO"}, text)


class CAROM_OT_solve_aim(_Solving):
    """Find the direction, and with a frame the speed, that takes the active body to its target"""

    bl_idname = "carom.solve_aim"
    bl_label = "Solve"
    onwards = False


class CAROM_OT_next_solution(_Solving):
    """Go on to another shot that takes the active body to its target. After the last comes the first"""

    bl_idname = "carom.next_solution"
    bl_label = "Next Solution"
    onwards = True
