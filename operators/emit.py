"""`carom.emit`, and the operators that act on an emission through its source."""

from collections.abc import Generator
from typing import Any

from bpy.props import StringProperty
from bpy.types import Object

from ..scene.baking.bake import Summary
from ..scene.base.language import CONTEXT, phrase, say
from ..scene.base.messages import RefusalError, counted
from ..scene.emit.emission import Emission, select_only, source_for
from ..scene.emit.emit import Emitted, bake_emission, emit
from ..scene.properties.emit_settings import EmitSettings
from ..scene.properties.settings import settings_of
from .bake import Baking, report_taken_in, report_warnings
from .common import CaromOperator, Result, undoable
from .job import Job

_PREFIX = "emit_"
# These settings point to an object, and their arguments name it.
_OBJECTS = {"surface", "striker"}


def argument_like(group: type, name: str) -> Any:
    """Returns an operator property like the setting of this name in a group of settings.

    It is never remembered, since the source does that.
    """
    setting = group.__annotations__[name]
    keywords = {key: value for key, value in setting.keywords.items() if key != "override"} | {"options": {"SKIP_SAVE"}}
    if name == "emit_count":
        # Blender would turn a 0 into 1, and say nothing.
        keywords["soft_min"] = keywords.pop("min")
    return setting.function(**keywords)


def _argument(name: str) -> Any:
    return argument_like(EmitSettings, _PREFIX + name)


class CAROM_OT_emit(Job):
    """Make many bodies from the active one, and bake them. They replace those that it emitted before"""

    bl_idname = "carom.emit"
    bl_label = "Emit"
    activity = phrase("Emitting")

    count: _argument("count")
    spread: _argument("spread")
    seed: _argument("seed")
    speed_variation: _argument("speed_variation")
    size: _argument("size")
    size_variation: _argument("size_variation")
    launch_frames: _argument("launch_frames")
    subframes: _argument("subframes")
    lifetime: _argument("lifetime")
    lifetime_variation: _argument("lifetime_variation")
    shrink: _argument("shrink")
    striker: StringProperty(
        name="From Impacts Of",
        description="The name of the baked body at whose impacts the bodies start",
        options={"SKIP_SAVE", "HIDDEN"},
        translation_context=CONTEXT,
    )
    from_faces: _argument("from_faces")
    surface: StringProperty(
        name="Faces Of",
        description="The name of the object whose faces the bodies start on. Giving one switches on Launch from Faces",
        options={"SKIP_SAVE", "HIDDEN"},
        translation_context=CONTEXT,
    )
    along_normals: _argument("along_normals")
    collide: _argument("collide")
    hide: _argument("hide")
    instances: _argument("instances")
    bake: _argument("bake")

    def work(self, context: Any) -> Generator[float, None, Emitted]:
        source, arguments = context.active_object, self.properties
        names = [name.removeprefix(_PREFIX) for name in EmitSettings.__annotations__]
        given = {_PREFIX + name: getattr(arguments, name) for name in names if arguments.is_property_set(name)}
        if given.get("emit_surface"):
            given.setdefault("emit_from_faces", True)
        for setting in given.keys() & {_PREFIX + name for name in _OBJECTS}:
            name = given[setting]
            given[setting] = context.blend_data.objects.get(name)
            if source and name and given[setting] is None:
                raise RefusalError(
                    say(
                        '"{source}" cannot emit from "{name}": no object has that name. Give another',
                        source=source.name,
                        name=name,
                    )
                )
        emitted = yield from emit(context.scene, context.view_layer, context.selected_objects, source, given)
        # For the Adjust Last Operation panel.
        for name in set(names) - _OBJECTS:
            setattr(arguments, name, getattr(settings_of(source), _PREFIX + name))
        return emitted

    def report_result(self, result: Emitted) -> None:
        outcome = say("not baked") if result.impacts is None else counted(result.impacts, "impact")
        self.report(
            {"INFO"},
            say(
                '"{source}" emitted {bodies}: {outcome}',
                source=result.source,
                bodies=counted(result.count, "body", "bodies"),
                outcome=outcome,
            ),
        )
        if result.note:
            self.report({"INFO"}, result.note)
        report_taken_in(self, result.taken_in)
        report_warnings(self, result.warnings)


def active_source(context: Any) -> Object:
    return source_for(context.active_object)


def _is_ready(operator: Any, context: Any) -> bool:
    """Polls an operator that acts on an emission."""
    operator.poll_message_set(say("Make the source of an emission active, in Object Mode"))
    return bool(context.active_object and context.mode == "OBJECT" and Job.running is None)


class CAROM_OT_bake_emission(Baking):
    """Bake the emitted objects again as they are now, hidden ones too. Your changes to them stay"""

    bl_idname = "carom.bake_emission"
    bl_label = "Bake Emission"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return _is_ready(cls, context)

    def work(self, context: Any) -> Generator[float, None, Summary]:
        return bake_emission(context.scene, context.view_layer, context.selected_objects, active_source(context))


class OnEmission(CaromOperator):
    """The base of the operators that act on the active source's emission at once, without progress."""

    bl_options = {"REGISTER", "UNDO"}

    def act(self, context: Any, source: Object) -> str:
        """Does the operator's work, and returns the message to report. It may raise `RefusalError`."""
        raise NotImplementedError

    @classmethod
    def poll(cls, context: Any) -> bool:
        return _is_ready(cls, context)

    def execute(self, context: Any) -> Result:
        try:
            self.report({"INFO"}, self.act(context, active_source(context)))
        except RefusalError as refusal:
            self.report({"ERROR"}, str(refusal))
            return {"CANCELLED"}
        return undoable()


class CAROM_OT_select_emission(OnEmission):
    """Select the emitted objects. Those that are hidden at this frame show until the frame changes"""

    bl_idname = "carom.select_emission"
    bl_label = "Select Emission"

    def act(self, context: Any, source: Object) -> str:
        return say(
            'Selected {objects} of "{source}"',
            objects=counted(Emission(source).select(context.view_layer), "object"),
            source=source.name,
        )


class CAROM_OT_select_source(OnEmission):
    """Select the object that emitted this one"""

    bl_idname = "carom.select_source"
    bl_label = "Select Source"

    def act(self, context: Any, source: Object) -> str:
        if not source.visible_get(view_layer=context.view_layer):
            raise RefusalError(
                say('"{source}" is hidden or deleted. Show it in the Outliner first', source=source.name)
            )
        select_only([source], context.view_layer)
        return f'Selected "{source.name}"'


class CAROM_OT_remove_emission(OnEmission):
    """Delete the emitted objects, with all that their bakes made. The source and its settings stay"""

    bl_idname = "carom.remove_emission"
    bl_label = "Remove Emission"

    def act(self, context: Any, source: Object) -> str:
        text = say('Removed the emission of "{source}"', source=source.name)
        for warning in Emission(source).remove(context.scene, context.view_layer):
            self.report({"WARNING"}, warning)
        return text
