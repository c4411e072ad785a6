"""The operator `carom.clear`, and the bodies that it acts on."""

from typing import Any

from bpy.types import Object

from ..scene.animation.timeline import Timeline
from ..scene.baking.writing import clear_bakes
from ..scene.base.interrupts import interrupts_deferred
from ..scene.base.language import say
from ..scene.base.messages import quoted
from ..scene.properties.settings import settings_of
from ..scene.revision.bake_island import leave_companies_unless_met
from .common import CaromOperator, Result, can_edit, chosen_objects, undoable


def baked_bodies(context: Any) -> list[Object]:
    """Returns those of the selected objects, or else of the active one, that have a bake."""
    return [obj for obj in chosen_objects(context) if settings_of(obj).last_bake.exists()]


def unlocked_baked_bodies(context: Any) -> list[Object]:
    return [obj for obj in baked_bodies(context) if not settings_of(obj).locked]


class CAROM_OT_clear(CaromOperator):
    """Give the selected bodies back the transform and animation they had before baking. Their settings stay"""

    bl_idname = "carom.clear"
    bl_label = "Clear"
    bl_options = {"REGISTER", "UNDO"}

    def execute(self, context: Any) -> Result:
        bodies = unlocked_baked_bodies(context)
        if not bodies:
            locked = quoted([obj.name for obj in baked_bodies(context)]) if baked_bodies(context) else ""
            self.report(
                {"INFO"},
                say("Switch off Lock on {locked} first", locked=locked)
                if locked
                else say("No selected object has a bake to clear"),
            )
            return {"CANCELLED"}
        if not can_edit(self, bodies):
            return {"CANCELLED"}
        with interrupts_deferred():
            leave_companies_unless_met(bodies, context.scene, context.view_layer)
            timeline = Timeline(context.scene, context.view_layer)
            clear_bakes(bodies, timeline)
            timeline.restore()
        self.report({"INFO"}, say("Cleared {names}", names=quoted([body.name for body in bodies])))
        return undoable()
