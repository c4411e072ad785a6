"""Operators that edit settings."""

from typing import Any

from bpy.props import IntProperty
from bpy.types import Object, Operator

from ..scene.base.language import CONTEXT, say
from ..scene.base.messages import quoted
from ..scene.properties.collider_settings import collider_settings_of
from ..scene.properties.settings import settings_of
from .common import CaromOperator, Result, can_edit, undoable


def _others(context: Any) -> list[Object]:
    return [obj for obj in context.selected_objects if obj != context.active_object]


def _has_others(operator: type[Operator], context: Any) -> bool:
    operator.poll_message_set(say("Select the objects to copy to, and then the one to copy from"))
    return bool(context.active_object and _others(context))


class CAROM_OT_copy_settings(CaromOperator):
    """Give the other selected objects the active one's settings, and make them bodies. Its colliders are left alone"""

    bl_idname = "carom.copy_settings"
    bl_label = "Copy Settings to Selected"
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return _has_others(cls, context)

    def execute(self, context: Any) -> Result:
        source = settings_of(context.active_object)
        colliders = {collider for _, collider in source.remembered()}
        if source.collider_source == "COLLECTION" and source.collider_collection:
            colliders.update(source.collider_collection.all_objects)
        targets = [obj for obj in _others(context) if settings_of(obj).enabled or obj not in colliders]
        if not targets:
            self.report({"INFO"}, say("Only its colliders are selected, so nothing was copied"))
            return {"CANCELLED"}
        if not can_edit(self, (context.active_object, *targets)):
            return {"CANCELLED"}
        source.enabled = True
        for obj in targets:
            settings_of(obj).copy_from(source)
        self.report({"INFO"}, say("Copied the settings to {names}", names=quoted([obj.name for obj in targets])))
        return undoable()


class CAROM_OT_copy_surface(CaromOperator):
    """Give the other selected objects all of the active one's settings as a collider"""

    bl_idname = "carom.copy_surface"
    bl_label = "Copy Surface to Selected"
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return _has_others(cls, context)

    def execute(self, context: Any) -> Result:
        targets = _others(context)
        if not can_edit(self, targets):
            return {"CANCELLED"}
        for obj in targets:
            collider_settings_of(obj).copy_from(collider_settings_of(context.active_object))
        self.report({"INFO"}, say("Copied the surface to {names}", names=quoted([obj.name for obj in targets])))
        return undoable()


class CAROM_OT_forget_collider(CaromOperator):
    """Take this object off the active body's remembered colliders"""

    bl_idname = "carom.forget_collider"
    bl_label = "Forget Collider"
    bl_options = {"UNDO", "INTERNAL"}

    index: IntProperty(
        name="Index",
        description="Its place in the list, or -1 for all",
        default=-1,
        min=-1,
        options={"SKIP_SAVE"},
        translation_context=CONTEXT,
    )

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return say("Forget all of the active body's remembered colliders") if properties.index < 0 else str(cls.__doc__)

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.active_object and not context.active_object.library)

    def execute(self, context: Any) -> Result:
        settings = settings_of(context.active_object)
        settings.remember([entry for index, entry in enumerate(settings.remembered()) if self.index not in (index, -1)])
        return undoable()
