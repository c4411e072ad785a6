"""`carom.keep_and_continue`, and `carom.previous_shot`, which takes it back."""

from collections.abc import Generator
from typing import Any

from ..scene.baking.bake import Summary, bake
from ..scene.baking.keep_and_continue import keep_and_continue
from ..scene.baking.previous_shot import go_back
from ..scene.base.interrupts import interrupts_deferred
from ..scene.base.language import say
from ..scene.base.messages import RefusalError, quoted
from ..scene.probe.selection import Selection
from .bake import Baking
from .clear import unlocked_baked_bodies
from .common import CaromOperator, Result, chosen_objects, undoable


class CAROM_OT_keep_and_continue(CaromOperator):
    """Keep the selected bodies' bakes up to this frame as their own animation, and start their next shot from here"""

    bl_idname = "carom.keep_and_continue"
    bl_label = "Keep and Continue"
    bl_options = {"REGISTER", "UNDO"}

    def execute(self, context: Any) -> Result:
        try:
            with interrupts_deferred():
                bodies, frame = keep_and_continue(unlocked_baked_bodies(context), context.scene, context.view_layer)
        except RefusalError as refusal:
            self.report({"ERROR"}, str(refusal))
            return {"CANCELLED"}
        names = quoted([body.name for body in bodies])
        self.report(
            {"INFO"},
            say("Kept {names} up to frame {frame:g}. Set up the next shot, and bake", names=names, frame=frame),
        )
        return undoable()


class CAROM_OT_previous_shot(Baking):
    """Drop this shot, and go back to the one that Keep and Continue kept last, with its launch and its whole length"""

    bl_idname = "carom.previous_shot"
    bl_label = "Back to Previous Shot"

    def work(self, context: Any) -> Generator[float, None, Summary]:
        scene, layer = context.scene, context.view_layer
        bodies = go_back(chosen_objects(context), scene, layer)
        # Going back is done, and worth an undo step, whatever becomes of the rest of the shot.
        self.has_changed = True
        return (yield from bake(scene, layer, Selection(layer, bodies, None), takes_in=True))
