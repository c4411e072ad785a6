"""The scene's frames, and visiting other frames without disturbing the scene."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from typing import Any, cast

import bpy
from bpy.types import ID, Depsgraph, Object, Scene, ViewLayer

from .actions import Scratch, played_curves

_CUSTOM_PROPERTY = re.compile(r'\["((?:[^"\\]|\\.)*)"\]$')


def time_stretch(scene: Scene) -> float:
    """Returns how many of the keys' frames pass in one of the scene's, by Blender's Time Stretching."""
    return scene.render.frame_map_old / scene.render.frame_map_new


def frame_rate(scene: Scene) -> float:
    return scene.render.fps / scene.render.fps_base


def shown_frame(scene: Scene) -> float:
    """Returns the frame that the user is looking at, in the frames that keys are on."""
    return (scene.frame_current + scene.frame_subframe) * time_stretch(scene)


def set_frame(scene: Scene, frame: float) -> None:
    """Evaluates the scene at one of the frames that keys are on."""
    frame /= time_stretch(scene)
    scene.frame_set(math.floor(frame), subframe=frame % 1.0)


class Timeline:
    """Visits other frames and sets properties for a while, and then puts the scene back as the user had it.

    `frame_set` discards unkeyed edits of animated properties, so this keeps and restores them. `may_pause` says that
    the work may give the scene back between its steps, as the preview does.
    """

    def __init__(self, scene: Scene, view_layer: ViewLayer, may_pause: bool = False) -> None:
        self.scene, self.view_layer, self.may_pause = scene, view_layer, may_pause
        #: Holds keys that are in no curve, until `pause` or `close`.
        self.scratch = Scratch()
        self._held_change: Callable[[], AbstractContextManager[None]] = nullcontext
        self._held = ExitStack()
        self._simulated_to: int | None = None
        self._note_scene()

    def _note_scene(self) -> None:
        """Saves all that `restore` puts back."""
        scene = self.scene
        self.view_layer.update()
        self._frame, self._subframe = scene.frame_current, scene.frame_subframe
        self._stretch = time_stretch(scene)
        self.now = shown_frame(scene)
        self._values = {
            (owner, path): value
            for owner in _animated_blocks()
            for path in {curve.data_path for curve in played_curves(owner)}
            if (value := _read(owner, path)) is not None
        }
        # Keyed visibility deselects, and markers switch cameras.
        self._selected = [o for o, path in self._values if path == "hide_viewport" and self._is_selected(o)]
        self._camera = scene.camera
        # What `restore` has to put back: the frame, or only some values.
        self._frame_is_dirty = self._values_are_dirty = False

    def _is_selected(self, owner: ID) -> bool:
        return isinstance(owner, Object) and owner.select_get(view_layer=self.view_layer)

    def keyed(self) -> Iterable[tuple[ID, str]]:
        """Returns the owner and data path of each property that has keys, or that `show` has set."""
        return self._values.keys()

    def show(self, owner: ID, values: Mapping[str, Any]) -> None:
        """Sets properties until `restore`."""
        for path, value in values.items():
            self._values.setdefault((owner, path), _read(owner, path))
            self._values_are_dirty = True
            write_property(owner, path, value)

    def depsgraph(self) -> Depsgraph:
        """Returns the dependency graph, evaluated for the scene as it is now."""
        self.view_layer.update()
        return cast(Depsgraph, self.view_layer.depsgraph)

    def go_to(self, frame: float) -> None:
        """Shows the scene as it plays at this frame."""
        if frame == self.now and not self._values and not self._frame_is_dirty:
            return
        self._frame_is_dirty = True
        set_frame(self.scene, frame)

    def play_through(self, first: int, frame: float) -> Iterator[None]:
        """Visits each of the scene's frames from `first` until past `frame`, so that simulations fill their caches."""
        self._frame_is_dirty = True
        for whole in range(first, math.ceil(frame / self._stretch) + 2):
            self.scene.frame_set(whole)
            self._simulated_to = whole
            yield
        self._simulated_to = None

    @contextmanager
    def holding(self, condition: Callable[[], AbstractContextManager[None]]) -> Iterator[None]:
        """Keeps a change to the scene in force inside the block, except during pauses.

        `condition` returns a context manager that makes the change, and is called again at each `resume`.
        """
        self._held_change = condition
        try:
            self._held.enter_context(condition())
            yield
        finally:
            self._held_change = nullcontext
            self._held.close()

    def pause(self) -> None:
        """Gives the scene back to the user, who may change the frame before `resume`."""
        self._held.close()
        self.close()

    def resume(self) -> None:
        """Takes the scene over again after `pause`, as the user has left it."""
        self._note_scene()
        self._held.enter_context(self._held_change())
        if self._simulated_to is not None:
            self._frame_is_dirty = True
            self.scene.frame_set(self._simulated_to)

    def release(self, owner: ID, path: str) -> None:
        """Forgets the saved value of a property that has new keys, so that `restore` plays those."""
        self._values.pop((owner, path), None)
        self._frame_is_dirty = True

    def close(self) -> None:
        """Removes the scratch action, and restores the scene."""
        self.scratch.remove()
        self.restore()

    def restore(self) -> None:
        """Puts back the frame, the unkeyed edits, the selection and the camera, and undoes `show`."""
        if not (self._frame_is_dirty or self._values_are_dirty):
            return
        if self._frame_is_dirty:
            self.scene.frame_set(self._frame, subframe=self._subframe)
        self._frame_is_dirty = self._values_are_dirty = False
        kept = self._values.items()
        edits = [(owner, path, value) for (owner, path), value in kept if _read(owner, path) not in (value, None)]
        for edit in edits:
            write_property(*edit)
        if edits:
            self.view_layer.update()
        for obj in self._selected:
            obj.select_set(True, view_layer=self.view_layer)
        if self.scene.camera != self._camera:
            self.scene.camera = self._camera


def _animated_blocks() -> Iterator[Any]:
    """Yields every data block in the file that has animation data, and each such embedded node tree."""
    for collection in bpy.data.bl_rna.properties:
        if collection.type != "COLLECTION" or collection.identifier == "all_ids":
            continue
        for block in getattr(bpy.data, collection.identifier):
            for owner in (block, getattr(block, "node_tree", None)):
                if getattr(owner, "animation_data", None):
                    yield owner


def _read(owner: ID, path: str) -> Any:
    """Returns a copy of a property's value, or None if it is gone or has no plain value."""
    try:
        value = owner.path_resolve(path)
    except (ValueError, ReferenceError):
        return None  # the curve outlived its property, or the work has removed the owner
    if isinstance(value, bool | int | float | str | set):
        return value
    try:
        return tuple(value)
    except TypeError:
        return None


def write_property(owner: Any, path: str, value: Any) -> None:
    """Sets a property by its data path, which may end in a custom property."""
    if custom := _CUSTOM_PROPERTY.search(path):
        holder = owner.path_resolve(path[: custom.start()]) if custom.start() else owner
        key = bpy.utils.unescape_identifier(custom[1])
        if isinstance(value, tuple):
            holder[key][:] = value
        else:
            holder[key] = value
        owner.update_tag()
    else:
        holder_path, _, name = path.rpartition(".")
        setattr(owner.path_resolve(holder_path) if holder_path else owner, name, value)
