"""The operator `carom.remove_leftovers`."""

from typing import Any

from ..scene.animation.timeline import Timeline
from ..scene.base.interrupts import interrupts_deferred
from ..scene.base.language import say
from ..scene.base.messages import RefusalError, quoted
from ..scene.outputs.collider_effects import renew_collider_effects
from ..scene.outputs.orphans import remove_leftovers
from .common import CaromOperator, Result, undoable


class CAROM_OT_remove_leftovers(CaromOperator):
    """Remove the markers, sounds, points and paths of bodies that have been deleted"""

    bl_idname = "carom.remove_leftovers"
    bl_label = "Remove Leftovers"
    bl_options = {"REGISTER", "UNDO"}

    def execute(self, context: Any) -> Result:
        try:
            with interrupts_deferred():
                if names := remove_leftovers(context.scene):
                    renew_collider_effects(timeline := Timeline(context.scene, context.view_layer))
                    timeline.restore()
        except RefusalError as refusal:
            self.report({"ERROR"}, str(refusal))
            return {"CANCELLED"}
        self.report(
            {"INFO"},
            say("Removed what {names} left", names=quoted(names))
            if names
            else say("No deleted body has left anything"),
        )
        return undoable() if names else {"CANCELLED"}
