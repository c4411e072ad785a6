"""The operators that get a new user going: `carom.quick_start`, `carom.add_example` and `carom.cure`."""

from collections.abc import Generator
from typing import Any

import bpy
from bpy.props import EnumProperty, IntProperty

from ..scene.aim.pin_solver import PinSolver
from ..scene.baking.bake import Summary, bake
from ..scene.base.language import CONTEXT, say
from ..scene.base.messages import RefusalError, quoted
from ..scene.emit.emission import select_only
from ..scene.guidance.cures import cure_for
from ..scene.guidance.example import build_example
from ..scene.guidance.quick_start import quick_start
from ..scene.guidance.solid_start import SOLID_KINDS, start_solids
from ..scene.probe.animation_probe import AnimationProbe
from ..scene.probe.conflicts import check_editable
from ..scene.probe.selection import Selection
from ..scene.properties.settings import settings_of
from .bake import Baking
from .common import CaromOperator, Result, selection_in, undoable
from .job import Job
from .status import notices_of

#: The kinds of quick start, with their icons.
KINDS = [
    ("BALL", "Bouncing Ball", "Fall, bounce, roll and come to rest, like a real ball", "SPHERE", 0),
    ("RICOCHET", "Ricochet", "Fly straight and glance off surfaces, like a bullet or a laser", "IPO_BOUNCE", 1),
    ("WALKER", "Walker", "Walk over the ground, up steps and along walls", "ARMATURE_DATA", 2),
    ("CAMERA", "Camera", "Keep to the object's own animation, but stay out of walls", "CAMERA_DATA", 3),
    ("FIGURE", "Figure", "Walk the object's own animation on the ground, upright and facing its way", "USER", 4),
    ("SOLID", "Domino or Die", "Make the selected objects solids that lie still until they are hit", "MESH_CUBE", 5),
    ("HINGE", "Hinged Part", "Make the selected objects turn about their origins, like see-saws", "CON_ROTLIMIT", 6),
]


class CAROM_OT_quick_start(CaromOperator):
    """Make the active object a body of this kind, among the selected meshes or else all visible ones"""

    bl_idname = "carom.quick_start"
    bl_label = "Quick Start"
    bl_options = {"REGISTER", "UNDO"}

    kind: EnumProperty(name="Kind", description="What the body is to do", items=KINDS, translation_context=CONTEXT)

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return say(properties.bl_rna.properties["kind"].enum_items[properties.kind].description)

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set(say("Select the object to move"))
        return context.active_object is not None and Job.running is None

    def execute(self, context: Any) -> Result:
        obj = context.active_object
        site = self.kind, obj, context.selected_objects, context.scene, context.view_layer
        try:
            bodies, floor = start_solids(*site) if self.kind in SOLID_KINDS else ([obj], quick_start(*site))
        except RefusalError as refusal:
            self.report({"ERROR"}, str(refusal))
            return {"CANCELLED"}
        obj.select_set(True)
        context.window_manager.carom_preview = True
        if self.kind in ("CAMERA", "FIGURE") and not AnimationProbe().changes(obj):
            self.report({"INFO"}, say('"{name}" is a body. Key its location, and press Bake', name=obj.name))
        elif self.kind in SOLID_KINDS:
            names = quoted([body.name for body in bodies])
            self.report(
                {"INFO"},
                say("{names} will lie still until pushed. Select what pushes too, and press Bake", names=names),
            )
        elif floor:
            self.report({"INFO"}, say('"{name}" had nothing to meet, so it got a floor. Press Bake', name=obj.name))
        else:
            self.report({"INFO"}, say('"{name}" is a body. Press Bake to key the path that you see', name=obj.name))
        return undoable()


class CAROM_OT_add_example(Baking):
    """Add a small finished shot to take apart: a ball that bounces down some stairs"""

    bl_idname = "carom.add_example"
    bl_label = "Add Example"

    @classmethod
    def poll(cls, context: Any) -> bool:
        is_free = super().poll(context)
        if is_free:
            cls.poll_message_set(say("Go to Object Mode"))
        return is_free and context.mode == "OBJECT"

    def work(self, context: Any) -> Generator[float, None, Summary]:
        scene, layer = context.scene, context.view_layer
        ball, self.has_changed = build_example(scene, layer), True
        layer.update()
        select_only(list(ball.users_collection[0].objects), layer)
        if context.area and context.area.type == "VIEW_3D":
            with context.temp_override(region=next(r for r in context.area.regions if r.type == "WINDOW")):
                bpy.ops.view3d.view_selected()
        select_only([ball], layer)
        context.window_manager.carom_preview = True
        return (yield from bake(scene, layer, Selection(layer, [ball], ball)))


class CAROM_OT_cure(Baking):
    """Make the change that is likely to help. A body that has a bake is baked again"""

    bl_idname = "carom.cure"
    bl_label = "Cure"
    bl_options = {"UNDO", "INTERNAL"}

    index: IntProperty(
        name="Index",
        description="The notice's place in the list",
        min=0,
        options={"SKIP_SAVE"},
        translation_context=CONTEXT,
    )

    def work(self, context: Any) -> Generator[float, None, Summary]:
        obj, scene, layer = context.active_object, context.scene, context.view_layer
        notice = next(iter(notices_of(obj)[self.index :]), None) if obj else None
        if notice is None or (cure := cure_for(notice, obj, layer)) is None:
            raise RefusalError(say("The active object has no such notice. Bake it, and look at the panel"))
        check_editable(obj)
        if cure.apply:
            cure.apply(obj, notice.cure_values, scene, layer)
        else:
            yield from PinSolver(scene, layer, selection_in(context), obj).solve()
        self.has_changed = True
        if not settings_of(obj).last_bake.exists():
            return Summary()
        return (yield from bake(scene, layer, Selection(layer, [obj], obj), takes_in=True))

    def report_result(self, result: Summary) -> None:
        if result.bodies:
            super().report_result(result)
