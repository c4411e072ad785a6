"""The objects that plates are copied from, and the plates themselves."""

import colorsys
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Euler, Matrix

from ...physics.core.arrays import Floats
from ...physics.track.boxes import box_mesh
from ...physics.track.plates import Plate, PlateKind, PlatePose, PlateShape, shape_of
from ...physics.track.space import GAP
from ..animation.own_modifiers import MADE_FOR
from ..animation.timeline import Timeline
from ..base.language import say
from ..base.limits import MOST_PLATE_TRIANGLES
from ..base.messages import RefusalError
from ..base.visibility import revealed
from ..emit.objects import still_copy
from ..inputs.geometry import Reading, instanced
from ..music.notes import MIDDLE_C, Note
from ..probe.detail import RenderDetail
from ..properties.collider_settings import collider_settings_of
from ..properties.settings import settings_of
from .members import NUMBER, PLAIN_PLATE, ball_of, delete_plates, mark

# In radii of the ball: the sides of a plain plate.
_PLAIN_SIZE = (3.0, 4.0, 0.5)
# The saturation and the value of a plain plate's colour. Its hue goes once round in an octave.
_TINT = (0.9, 0.9)
# The colour of the rail that the ball starts on.
_GREY = (0.5, 0.5, 0.5, 1.0)
# It comes last by name, which is where Blender starts to look for the place of a new object.
_MODEL_NAME = "~~Carom Plate"


class Model(NamedTuple):
    """An object that is in no scene, and its shape."""

    obj: Any
    shape: PlateShape


class Models:
    """The models of a ball's plates and rails. `undo` deletes them."""

    def __init__(self, ball: Object, radius: float, timeline: Timeline, undo: ExitStack) -> None:
        self._ball, self._radius, self._timeline = ball, radius, timeline
        settings, made = settings_of(ball), list[Any]()
        undo.callback(delete_plates, made)
        made.append(_plain_plate(ball, radius * settings.track_plate_size))
        self.plate = self.rail = self._read(made[0], np.ones(3))
        if own := settings.track_plate:
            made.append(still_copy(own, _MODEL_NAME, timeline))
            made[1].property_unset("carom")
            collider_settings_of(made[1]).response = "SOLID"
            self.plate = self._read(made[1], np.array(own.matrix_world.to_scale()) * settings.track_plate_size)

    def _read(self, obj: Any, scale: Floats) -> Model:
        """Reads a model as a bake would read a plate, and refuses one that cannot be struck."""
        timeline, settings = self._timeline, settings_of(self._ball)
        obj.rotation_mode, obj.matrix_basis = "XYZ", Matrix()
        RenderDetail([obj], timeline).show()
        with revealed(timeline.scene, timeline.view_layer, [obj]):
            parts = Reading(timeline.depsgraph(), {obj}).parts(obj, lambda _: False, settings.normals == "SMOOTH")
        timeline.restore()
        name = settings.track_plate.name if settings.track_plate else ""
        if len(parts) != 1 or not parts[0].is_at(np.eye(4)):
            text = say(
                'The Plate "{plate}" has no faces, or has instances. Choose one mesh, or join its parts', plate=name
            )
            raise RefusalError(text)
        if (count := len(parts[0].mesh.triangles)) > MOST_PLATE_TRIANGLES:
            raise RefusalError(
                say(
                    'The Plate "{plate}" has {count:,} triangles, over the limit of {limit:,}. Choose a simpler one',
                    plate=name,
                    count=count,
                    limit=MOST_PLATE_TRIANGLES,
                )
            )
        surface = replace(instanced(name, parts[0]), name="", matrices=None)
        is_usable = np.isfinite(scale).all() and scale.all() and surface.material.bounce
        if not (is_usable and (shape := shape_of(surface, scale, self._radius))):
            raise RefusalError(
                say(
                    'The Plate "{plate}" has no face on top that "{name}" can bounce off. '
                    "Give it a flat top along its Z axis, a Scale and a Bounciness",
                    plate=name,
                    name=self._ball.name,
                )
            )
        return Model(obj, shape)

    def make(self, plate: Plate, number: int, note: Note | None, digits: int) -> Any:
        """Returns the object for a plate. It is in no collection yet."""
        ball, is_rail = self._ball, plate.kind in (PlateKind.RAIL, PlateKind.START)
        model = self.rail if is_rail else self.plate
        obj = model.obj.copy()
        obj.name = f"{ball.name} Plate {number:0{digits}}" if note else f"{ball.name} Start"
        obj.location, obj.rotation_euler, obj.scale = _channels(plate.pose)
        mark(obj, ball)
        obj[NUMBER] = number
        surface = collider_settings_of(obj)
        surface.bounce, surface.rolling_resistance = plate.material.bounce, plate.material.rolling_resistance
        surface.response = "STOP" if plate.material.stops else "SOLID"
        if note:
            self._give_note(obj, note, is_plain=model is self.rail)
        else:
            obj.color = _GREY
        return obj

    def _give_note(self, obj: Any, note: Note, is_plain: bool) -> None:
        settings, surface, (top, *others) = settings_of(self._ball), collider_settings_of(obj), note.pitches
        obj["carom_note"], obj["carom_frame"] = top, float(note.frame)
        surface.pitch, surface.chord = top - MIDDLE_C, " ".join(str(pitch - top) for pitch in others)
        surface.use_flash |= settings.track_flash
        surface.use_recoil |= settings.track_recoil
        if surface.use_recoil and not surface.recoil_distance:
            # No further than the gap that the path keeps from it.
            surface.recoil_distance = GAP * self._radius
        if is_plain:
            surface.flash_color = colour = colorsys.hsv_to_rgb(top % 12 / 12, *_TINT)
            obj.color = (*colour, 1.0)


def stored_matrix(pose: PlatePose) -> Floats:
    """Returns the matrix that Blender works out for a plate in this pose, to the last bit."""
    return np.array(Matrix.LocRotScale(*_channels(pose)), np.float64)[:3]


def _channels(pose: PlatePose) -> tuple[Any, Euler, Any]:
    return pose.location.tolist(), Matrix(pose.rotation.tolist()).to_euler("XYZ"), pose.scale.tolist()


def _plain_plate(ball: Object, radius: float) -> Any:
    """Returns a new bar whose top is at its origin, with the material of the ball's last plain plates if it had any."""
    x, y, z = np.multiply(_PLAIN_SIZE, radius)
    points, faces = box_mesh(np.array((-0.5 * x, -0.5 * y, -z)), np.array((0.5 * x, 0.5 * y, 0.0)))
    earlier = (obj.data for obj in bpy.data.objects if ball_of(obj) == ball and obj.data)
    last: Any = next((mesh for mesh in earlier if mesh.get(MADE_FOR) == PLAIN_PLATE), None)
    mesh: Any = bpy.data.meshes.new(f"{ball.name} Plate")
    mesh.from_pydata(points.tolist(), [], faces)
    mesh[MADE_FOR] = PLAIN_PLATE
    for material in last.materials if last else [_coloured_by_object(mesh.name)]:
        mesh.materials.append(material)
    return bpy.data.objects.new(_MODEL_NAME, mesh)


def _coloured_by_object(name: str) -> Any:
    """Returns a new material whose colour is that of the object."""
    material: Any = bpy.data.materials.new(name)
    material[MADE_FOR] = PLAIN_PLATE
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    tree = material.node_tree
    shader = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")
    source = tree.nodes.new("ShaderNodeObjectInfo")
    source.location = shader.location.x - shader.width, shader.location.y
    tree.links.new(source.outputs["Color"], shader.inputs["Base Color"])
    return material
