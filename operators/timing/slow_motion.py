"""The operator `carom.slow_motion`."""

from typing import Any

from bpy.props import FloatProperty, IntProperty

from ...scene.animation.timeline import shown_frame
from ...scene.base.interrupts import interrupts_deferred
from ...scene.base.language import CONTEXT, say
from ...scene.base.messages import RefusalError
from ...scene.properties.settings import settings_of
from ...scene.revision.slowing import slow_down
from ..common import CaromOperator, Result, undoable


class CAROM_OT_slow_motion(CaromOperator):
    """Key Time Scale so that it eases into slow motion round the chosen impact, and out again"""

    bl_idname = "carom.slow_motion"
    bl_label = "Slow Motion at Impact"
    bl_options = {"REGISTER", "UNDO"}

    impact: IntProperty(
        name="Impact",
        description="Its row in the list of impacts, counted from 0. At -1 it is the nearest to the current frame",
        default=-1,
        min=-1,
        options={"SKIP_SAVE", "HIDDEN"},
        translation_context=CONTEXT,
    )
    speed: FloatProperty(
        name="Speed (×)",
        description="How fast time runs in the slow part, as a share of how fast it ran there",
        default=0.1,
        min=0.001,
        max=1.0,
        step=1,
        precision=3,
        translation_context=CONTEXT,
    )
    length: IntProperty(
        name="Length",
        description="How many frames the slow part lasts. The impact is in its middle",
        default=24,
        min=1,
        max=10_000,
        soft_max=240,
        translation_context=CONTEXT,
    )
    ease: IntProperty(
        name="Ease",
        description="How many frames it takes to slow down, and to speed up again",
        default=6,
        min=1,
        max=10_000,
        soft_max=48,
        translation_context=CONTEXT,
    )

    def execute(self, context: Any) -> Result:
        obj, scene = context.active_object, context.scene
        try:
            frame = self._chosen_frame(obj, shown_frame(scene))
            with interrupts_deferred():
                slowed = slow_down(obj, frame, self.speed, self.length, self.ease, scene, context.view_layer)
        except RefusalError as refusal:
            self.report({"ERROR"}, str(refusal))
            return {"CANCELLED"}
        text = say(
            "The impact moves to frame {frame:.0f}, and the scene ends at {end}. Bake again",
            frame=slowed.frame,
            end=scene.frame_end,
        )
        self.report({"INFO"}, text)
        for warning in slowed.warnings:
            self.report({"WARNING"}, warning)
        return undoable()

    def _chosen_frame(self, obj: Any, now: float) -> float:
        """Returns the frame that the chosen impact has in the body's bake."""
        if obj is None:
            raise RefusalError(say("No body is active. Select one that has been baked"))
        events = settings_of(obj).last_bake.events() if obj.is_property_set("carom") else []
        if not events or self.impact >= len(events):
            raise RefusalError(say('"{name}" has no such impact. Bake it, and choose one in the list', name=obj.name))
        frames = [event.frame for event in events]
        return float(frames[self.impact] if self.impact >= 0 else min(frames, key=lambda frame: abs(frame - now)))
