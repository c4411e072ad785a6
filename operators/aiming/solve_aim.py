"""The operators `carom.solve_aim` and `carom.next_solution`."""

import math
from collections.abc import Generator
from typing import Any, ClassVar

from ...scene.aim.pin_solver import Directed, PinSolver, directed_bodies
from ...scene.aim.solver import Aimed, solve_aim
from ...scene.base.language import phrase, say
from ...scene.base.messages import counted, quoted
from ...scene.properties.settings import settings_of
from ..common import selection_in
from ..job import Job


def directed_text(result: Directed, onwards: bool = False) -> str:
    """Returns the report of a solve of pins."""
    goals = [counted(result.pins, "pin")] * bool(result.pins) + [say("a loop")] * result.loops
    text = say("Solved {goals} of {names}", goals=say(" and ").join(goals), names=quoted(result.bodies))
    if result.is_unchanged:
        return text + (say(". No other solution was found") if onwards else say(". Nothing had to change"))
    if result.launched:
        text += say(". Changed the launch of {names}", names=quoted(result.launched))
    if result.nudged:
        text += say(
            ". Nudged {impacts} by up to {angle:.1f}° and {share:.0%}",
            impacts=counted(result.nudged, "impact"),
            angle=math.degrees(result.angle),
            share=result.bounce,
        )
    return text


class _Solving(Job):
    """The base of the solver's operators. With `onwards`, it takes the solution after the present one."""

    activity = phrase("Aiming")
    onwards: ClassVar[bool]

    def work(self, context: Any) -> Generator[float, None, Aimed | Directed]:
        scene, layer, selection, obj = context.scene, context.view_layer, selection_in(context), context.active_object
        is_trick_shot = obj is not None and settings_of(obj).aim_target and not settings_of(obj).is_directed()
        if directed_bodies(selection) and not is_trick_shot:
            return (yield from PinSolver(scene, layer, selection, obj).solve(self.onwards))
        return (yield from solve_aim(scene, layer, selection, obj, self.onwards))

    def report_result(self, result: Aimed | Directed) -> None:
        if isinstance(result, Directed):
            self.report({"INFO"}, directed_text(result, self.onwards))
            return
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
    """Find the launch that takes the active body to its target, or the launch and nudges that meet its pins"""

    bl_idname = "carom.solve_aim"
    bl_label = "Solve"
    onwards = False


class CAROM_OT_next_solution(_Solving):
    """Go on to another shot that takes the active body to its target, or meets its pins"""

    bl_idname = "carom.next_solution"
    bl_label = "Next Solution"
    onwards = True
