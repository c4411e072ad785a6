"""The operators that add, remove and reorder the active body's pins."""

from collections.abc import Generator
from typing import Any

from bpy.props import BoolProperty, EnumProperty, IntProperty

from ...scene.aim.pinning import Course, add_pin, course_of, nearest_impact, new_marker, pin_impacts, remove_pins
from ...scene.animation.timeline import shown_frame
from ...scene.base.language import CONTEXT, phrase, say
from ...scene.base.messages import RefusalError, counted
from ...scene.probe.conflicts import check_editable
from ...scene.properties.collider_settings import collider_settings_of
from ...scene.properties.pin_settings import PIN_KINDS, stored_frame
from ...scene.properties.settings import settings_of
from ..common import CaromOperator, Result, can_edit, selection_in, undoable
from ..job import Job
from .steering import can_be_aimed


class _Pinning(Job):
    """The base of the operators that need the active body's path, as a bake would give it now."""

    activity = phrase("Pinning")

    @classmethod
    def poll(cls, context: Any) -> bool:
        is_free = super().poll(context)
        if is_free:
            cls.poll_message_set(say("Select a body that is launched. A Follow body takes no pins"))
        return is_free and can_be_aimed(context)

    def course(self, context: Any) -> Generator[float, None, Course]:
        check_editable(context.active_object)
        return course_of(context.active_object, context.scene, context.view_layer, selection_in(context))

    def report_result(self, result: str) -> None:
        self.report({"INFO"}, result)


class CAROM_OT_add_pin(_Pinning):
    """Add a pin to the active body, where it is on the current frame. Move the pin, and press Solve"""

    bl_idname = "carom.add_pin"
    bl_label = "Add Pin"

    kind: EnumProperty(name="Kind", description="What the body is to do", items=PIN_KINDS, translation_context=CONTEXT)
    use_side: BoolProperty(
        name="Side Up",
        description="For a Rest: ask for a solid's Z axis to end up, in any place unless a trigger is selected",
        options={"SKIP_SAVE"},
        translation_context=CONTEXT,
    )

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        if properties.use_side:
            return say("Choose the side that is up once the solid is at rest, such as the six of a die")
        return say(properties.bl_rna.properties["kind"].enum_items[properties.kind].description)

    def work(self, context: Any) -> Generator[float, None, str]:
        obj, scene, kind, target = context.active_object, context.scene, self.kind, self._selected_target(context)
        frame, course = shown_frame(scene), (yield from self.course(context))
        clock = course.shot.clock
        if kind == "IMPACT":
            frame = nearest_impact(course, frame) or frame
        is_timed = kind == "HOLD" or (kind in {"PASS", "IMPACT"} and frame > clock.launch)
        place = (
            course.place(clock.end if kind == "REST" else frame)
            if is_timed or kind == "REST"
            else scene.cursor.location[:]
        )
        has_a_side = kind == "REST" and self.use_side
        if target is None and kind != "STRIKE" and not has_a_side:
            target = new_marker(obj, scene, place, course.shot.radius)
        number = add_pin(obj, kind, target, stored_frame(frame) if is_timed else 0.0, course.pin_frames())
        if has_a_side:
            settings_of(obj).pins[number].side_up = "Z"
        return say('Added pin {number} to "{name}"', number=number + 1, name=obj.name)

    def _selected_target(self, context: Any) -> Any:
        """Returns the one other selected object that suits the kind of pin, or None. Colliders often stay selected."""
        others = [obj for obj in context.selected_objects if obj != context.active_object]
        triggers = [obj for obj in others if obj.type == "MESH" and collider_settings_of(obj).response == "TRIGGER"]
        points = [obj for obj in others if obj.type in {"EMPTY", "ARMATURE"} and not settings_of(obj).enabled]
        suited = {"STRIKE": others, "REST": triggers or points}.get(self.kind, points)
        return suited[0] if len(suited) == 1 else None


class CAROM_OT_pin_impacts(_Pinning):
    """Pin each impact up to the current frame where and when it is, so that Solve keeps that part of the shot"""

    bl_idname = "carom.pin_impacts"
    bl_label = "Pin up to Playhead"

    def work(self, context: Any) -> Generator[float, None, str]:
        obj, scene, frame = context.active_object, context.scene, shown_frame(context.scene)
        if not (count := pin_impacts((yield from self.course(context)), scene, frame)):
            text = phrase('"{name}" has no impact to pin up to frame {frame:g}. Go to a later frame')
            raise RefusalError(say(text, name=obj.name, frame=frame))
        return say('Pinned {impacts} of "{name}"', impacts=counted(count, "impact"), name=obj.name)


class _OnAPin(CaromOperator):
    """The base of the operators that change the active pin."""

    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        settings = settings_of(context.active_object) if context.active_object else None
        return bool(settings and settings.active_pin < len(settings.pins) and Job.running is None)


class CAROM_OT_remove_pin(_OnAPin):
    """Remove the active pin, and the empty that was made for it"""

    bl_idname = "carom.remove_pin"
    bl_label = "Remove Pin"

    every: BoolProperty(name="All", description="Remove all pins", options={"SKIP_SAVE"}, translation_context=CONTEXT)

    def execute(self, context: Any) -> Result:
        obj, settings = context.active_object, settings_of(context.active_object)
        try:
            check_editable(obj)
            remove_pins(obj, range(len(settings.pins)) if self.every else [settings.active_pin])
        except RefusalError as refusal:
            self.report({"ERROR"}, str(refusal))
            return {"CANCELLED"}
        return undoable()


class CAROM_OT_move_pin(_OnAPin):
    """Make the active pin come earlier or later in the list"""

    bl_idname = "carom.move_pin"
    bl_label = "Move Pin"

    step: IntProperty(name="Step", description="By how many places", default=1, translation_context=CONTEXT)

    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and not context.active_object.override_library

    def execute(self, context: Any) -> Result:
        settings = settings_of(context.active_object)
        number = settings.active_pin + self.step
        if not (0 <= number < len(settings.pins) and can_edit(self, [context.active_object])):
            return {"CANCELLED"}
        settings.pins.move(settings.active_pin, number)
        settings.active_pin = number
        return undoable()
