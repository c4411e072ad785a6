"""Balls and surfaces, saved and loaded through Blender's own preset system, and the real size of a ball."""

from collections.abc import Generator
from pathlib import Path
from typing import Any, ClassVar

import bpy
from bl_operators.presets import AddPresetBase

from ..scene.base.language import phrase, say
from ..scene.base.messages import RefusalError
from ..scene.base.units import length_text
from ..scene.presets.files import BALLS, SURFACES, PresetKind, preset_in_use, preset_text
from ..scene.presets.real_size import RealBall, earths_gravity, make_real, real_ball
from .common import CaromOperator, Result, undoable
from .job import Job

_ADD_ON = str(Path(__file__).parents[1])


class _AddingPreset(AddPresetBase):
    """The base of the operators that save and remove presets. It protects those that come with Carom."""

    kind: ClassVar[PresetKind]

    @classmethod
    def poll(cls, context: Any) -> bool:
        return context.object is not None

    def add(self, context: Any, filepath: str) -> None:
        Path(filepath).write_text(preset_text(self.kind, context.object, context.scene), encoding="utf-8")

    def remove(self, context: Any, filepath: str) -> None:
        # Blender protects an extension's own files, but not those of a package that pip has installed.
        if Path(filepath).is_relative_to(_ADD_ON):
            raise PermissionError(say("It comes with Carom"))
        Path(filepath).unlink()


class CAROM_OT_add_preset(_AddingPreset, CaromOperator):  # type: ignore[misc]
    """Save the active body's kind of ball as a preset, or remove a saved one"""

    bl_idname = "carom.add_preset"
    bl_label = "Add Ball Preset"
    preset_menu = "CAROM_PT_presets"
    preset_subdir = BALLS.folder
    kind = BALLS


class CAROM_OT_add_surface_preset(_AddingPreset, CaromOperator):  # type: ignore[misc]
    """Save the active object's surface as a preset, or remove a saved one"""

    bl_idname = "carom.add_surface_preset"
    bl_label = "Add Surface Preset"
    preset_menu = "CAROM_PT_surface_presets"
    preset_subdir = SURFACES.folder
    kind = SURFACES


class CAROM_OT_real_size(Job):
    """Give the active body the size and the mass of its preset's real ball. One that lies on a floor stays on it"""

    bl_idname = "carom.real_size"
    bl_label = "Use Real Size and Mass"
    activity = phrase("Measuring")

    def work(self, context: Any) -> Generator[float, None, tuple[Any, RealBall]]:
        obj, scene = context.active_object, context.scene
        if obj is None:
            raise RefusalError(say("There is no active object. Select the ball"))
        if (ball := real_ball(preset_in_use(BALLS, obj, scene), scene)) is None:
            raise RefusalError(say('"{name}" is no real ball. Choose a Preset such as Football first', name=obj.name))
        yield from make_real(obj, ball, scene, context.view_layer)
        return obj, ball

    def report_result(self, result: tuple[Any, RealBall]) -> None:
        obj, ball = result
        size = length_text(2.0 * ball.radius, obj)
        self.report({"INFO"}, say('"{name}" is {size} across, and has its real mass', name=obj.name, size=size))


class CAROM_OT_real_gravity(CaromOperator):
    """Give the scene the Earth's gravity. Blender leaves gravity as it is when the Unit Scale changes"""

    bl_idname = "carom.real_gravity"
    bl_label = "Fit Gravity to Unit Scale"
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set(say("The scene is in metres, or has a gravity of its own"))
        return earths_gravity(context.scene) is not None

    def execute(self, context: Any) -> Result:
        context.scene.gravity = earths_gravity(context.scene)
        return undoable()


def offer_presets() -> None:
    """Adds the presets that come with Carom to those that Blender finds."""
    bpy.utils.register_preset_path(_ADD_ON)


def withdraw_presets() -> None:
    bpy.utils.unregister_preset_path(_ADD_ON)
