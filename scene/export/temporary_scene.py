"""A temporary scene with an object for each node, which Blender's exporters are given in place of the user's."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
import numpy as np

from ..animation.actions import active_curves, editable_bag, ensure_curve
from ..animation.key_tables import INTERPOLATION, LINEAR, TIME, VALUE, WIDTH, write_keys
from ..animation.timeline import frame_rate
from .linear_keys import Keys, LinearTrack
from .nodes import Node

_PATHS = ("location", "rotation_quaternion", "scale")
# All that is made here, or that an exporter leaves behind when it fails.
_KINDS = ("scenes", "objects", "meshes", "armatures", "actions", "materials", "images", "node_groups")


@contextmanager
def removing_new_data() -> Iterator[None]:
    """Deletes, when the block ends, the data blocks of the kinds in `_KINDS` that were made inside it."""
    before = _blocks()
    try:
        yield
    finally:
        bpy.data.batch_remove(list(_blocks() - before))


def _blocks() -> set[Any]:
    return {block for kind in _KINDS for block in getattr(bpy.data, kind)}


@contextmanager
def export_scene(
    model: Any, nodes: Sequence[Node], meshes: Mapping[Any, Any], frames: tuple[int, int]
) -> Iterator[None]:
    """Builds a scene from the nodes, which is the active one inside the block and is deleted after it.

    It has the name and the units of `model`. `meshes` has the original of each mesh.
    """
    with ExitStack() as names, removing_new_data():
        scene: Any = bpy.data.scenes.new(_borrow_name(model, names))
        # The glTF exporter and the FBX importer misread a rate such as 29.97, so the keys' times make up for it.
        scene.render.fps = max(round(frame_rate(model)), 1)
        for name in ("system", "scale_length"):
            setattr(scene.unit_settings, name, getattr(model.unit_settings, name))
        # A file has no times before zero.
        writer = _KeyWriter(max(-frames[0], 0), scene.render.fps / frame_rate(model), frames)
        scene.frame_start, scene.frame_end = math.floor(writer.time(frames[0])), math.ceil(writer.time(frames[1]))
        scene.frame_current = scene.frame_start
        # Of the meshes that were made from one original, the first gets its name.
        for original, mesh in {original: mesh for mesh, original in reversed(list(meshes.items())) if original}.items():
            own, name = mesh.name, _borrow_name(original, names)
            names.callback(setattr, mesh, "name", own)
            mesh.name = name
        made: dict[Node, Any] = {}
        for node in nodes:
            name = _borrow_name(node.original, names) if node.original else node.name
            made[node] = obj = bpy.data.objects.new(name, node.data.copy() if node.shape_keys else node.data)
            obj.parent = made[node.parent] if node.parent else None
            scene.collection.objects.link(obj)
        with _showing(scene):
            bpy.context.evaluated_depsgraph_get()  # which gives the armatures their poses
            for node, obj in made.items():
                writer.animate(obj, node)
                for armature in node.armatures:
                    obj.modifiers.new("Armature", "ARMATURE").object = made[armature]
            scene.frame_set(scene.frame_start)
            yield


def _borrow_name(block: Any, undo: ExitStack) -> str:
    """Renames a data block until `undo` closes, and returns its name for a stand-in to take.

    The exporters write the names that Blender has. A linked block keeps its name.
    """
    name: str = block.name
    if not block.library:
        undo.callback(setattr, block, "name", name)
        block.name = f"~{block.session_uid}"
    return name


@contextmanager
def _showing(scene: Any) -> Iterator[None]:
    """Makes a scene the window's inside the block, and restores the viewports afterwards.

    The glTF exporter goes by the window's scene, and a change of that takes the viewports off their cameras.
    """
    context: Any = bpy.context
    window = context.window or context.window_manager.windows[0]
    spaces = (space for screen in bpy.data.screens for area in screen.areas for space in area.spaces)
    viewports: list[Any] = [space for space in spaces if space.type == "VIEW_3D"]
    views = [view for space in viewports for view in (space.region_3d, *space.region_quadviews) if view]
    with ExitStack() as undo:
        for owners, name in ((views, "view_perspective"), (viewports, "camera"), ([window], "view_layer")):
            for owner in owners:
                undo.callback(_put_back, owner, name, getattr(owner, name))
        undo.callback(setattr, window, "scene", window.scene)
        window.scene = scene
        with context.temp_override(window=window, scene=scene, view_layer=scene.view_layers[0]):
            yield


def _put_back(owner: Any, name: str, value: Any) -> None:
    # Setting a viewport's camera also sets the scene's.
    if getattr(owner, name) != value:
        setattr(owner, name, value)


class _KeyWriter:
    """Writes the nodes' keys to the temporary scene's objects, on that scene's frames."""

    def __init__(self, shift: float, rate_ratio: float, frames: tuple[int, int]) -> None:
        self._shift, self._rate_ratio, self._frames = shift, rate_ratio, frames

    def time(self, frames: Any) -> Any:
        """Returns the temporary scene's frames for those of the user's scene."""
        return (frames + self._shift) * self._rate_ratio

    def animate(self, obj: Any, node: Node) -> None:
        """Keys an object's transform, bones and shape keys as its node has them."""
        self._write_track(obj, node.track)
        for name, track in node.bones.items():
            self._write_track(obj.pose.bones[name], track)
        if node.shape_keys:
            shapes = obj.data.shape_keys
            shapes.animation_data_clear()
            for block, value in zip(shapes.key_blocks, node.shape_keys.values[0], strict=True):
                block.value, block.mute = value, False
            if len(node.shape_keys.frames) > 1:
                for block in shapes.key_blocks[1:]:
                    block.keyframe_insert("value")
                self._write(active_curves(shapes), Keys(node.shape_keys.frames, node.shape_keys.values[:, 1:]))

    def _write_track(self, owner: Any, track: LinearTrack) -> None:
        owner.rotation_mode = "QUATERNION"
        for name, keys in zip(_PATHS, track, strict=True):
            setattr(owner, name, keys.values[0])
            if len(keys.frames) > 1:
                bag, path = editable_bag(owner.id_data), owner.path_from_id(name)
                self._write([ensure_curve(bag, path, index) for index in range(keys.values.shape[1])], keys)

    def _write(self, curves: Sequence[Any], keys: Keys) -> None:
        frames = np.clip(keys.frames, *self._frames)
        # Keys that float32 cannot tell apart would make a glTF file invalid.
        _, rows = np.unique(self.time(frames).astype(np.float32), return_index=True)
        table = np.zeros((len(rows), WIDTH))
        table[:, TIME], table[:, INTERPOLATION] = self.time(frames[rows]), LINEAR
        for curve, values in zip(curves, keys.at(frames[rows]).T, strict=True):
            table[:, VALUE] = values
            write_keys(curve, table, with_selection=False)
