"""Turns the objects of a scene into the nodes of an exported file."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ...physics.core.arrays import Floats
from ...physics.core.vectors import ZERO
from ...physics.core.work import measured
from ..animation.actions import played_curves
from ..animation.timeline import Timeline, time_stretch
from ..base.language import say
from ..base.messages import RefusalError, quoted
from ..base.progress import rescaled
from ..base.visibility import revealed
from ..probe.animation_probe import ancestors, live_drivers
from ..revision.kept_shots import baked_shape
from .curve_reading import Curves
from .emission_keys import emission_modifier, instance_tracks, shape_of
from .linear_keys import (
    PARENT_STRAY_ANGLE,
    STRAY,
    STRAY_ANGLE,
    Fitting,
    Keys,
    LinearTrack,
    Visibility,
    fitted,
    fitting,
    matrices_of,
    poses_of,
)
from .meshes import MESH_LIKE, Meshes, armatures_of, show_as_exported
from .nodes import Node
from .playback import Moment, Playback, PlayedInstance, Reader
from .squash_nodes import squash_nodes

# A share of half a solid's least thickness: how far its location, and its rotation too, may take a point of it.
_SOLID_STRAY = 3e-3
# A share of a matrix column's length. Matrices that differ by less count as equal, which allows for Blender's float32.
_SAME = 2e-5
# The share of the progress that is done once the scene has been played.
_PLAYED = 0.3
# The share of the progress that is done once the objects that only F-curves move have their keys.
_KEYED = 0.6
# The share of the progress that is done once all others have theirs. Adding the nodes takes the rest.
_FITTED = 0.7


class NodeReader:
    """Reads objects over a range of frames into `nodes`, parents before children.

    It leaves new meshes and armatures in the file.
    """

    def __init__(self, timeline: Timeline, shown: Sequence[Any], frames: Floats) -> None:
        self.nodes: list[Node] = []
        self.warnings: list[str] = []
        self.meshes = Meshes()
        self._timeline, self._frames, self._stretch = timeline, frames, time_stretch(timeline.scene)
        self._shown = set(shown)
        needed = [*shown, *(armature for obj in shown for armature in armatures_of(obj))]
        self._objects = list(dict.fromkeys(o for obj in needed for o in (*reversed(list(ancestors(obj))), obj)))
        self._parents = {obj.parent for obj in self._objects}
        self._node_of = {obj: Node(obj.name, original=obj) for obj in self._objects}
        self._emissions = {obj: modifier for obj in shown if (modifier := emission_modifier(obj))}
        #: The fittings that need the scene played, how each reads it, and what takes its result.
        self._readers: dict[Fitting, Reader] = {}
        self._receivers: dict[Fitting, Callable[[LinearTrack], None]] = {}

    def read(self) -> Generator[float, None, None]:
        """Plays the scene and fills `nodes` and `warnings`, yielding its progress."""
        timeline = self._timeline
        objects = list(dict.fromkeys([*self._objects, *map(shape_of, self._emissions.values())]))
        _check_not_edited(objects)
        with _never_hidden(objects), revealed(timeline.scene, timeline.view_layer, objects):
            evaluated = [block.original for block in timeline.depsgraph().ids if block.id_type == "OBJECT"]
            show_as_exported(evaluated, {obj for obj in self._shown if armatures_of(obj)}, timeline)
            self._playback = playback = Playback(timeline, objects, self._frames, self.meshes)
            yield from rescaled(playback.play(), 0.0, _PLAYED)
            moment = playback.moment(self._frames[0])
            self._data = {obj: self._data_of(obj, moment) for obj in objects}
            for index, obj in enumerate(self._objects):
                self._fit_motion(obj)
                yield _PLAYED + (_KEYED - _PLAYED) * index / len(self._objects)
            self._instances: dict[Any, list[Node]] = {}
            for instance in playback.instances:
                self._add_instance(instance)
            tracks = yield from measured(playback.fit_together(self._readers), lambda _: _KEYED)
            for work, track in tracks.items():
                self._receivers[work](track)
            for index, obj in enumerate(self._objects):
                for _ in self._add_nodes(obj):
                    yield _FITTED + (1.0 - _FITTED) * index / len(self._objects)
        if names := sorted(obj.name for obj in playback.deforming() if obj in self._shown or obj not in self._node_of):
            self.warnings.append(
                say(
                    "The file has {names} only in the shape of the first frame. "
                    "It can play armatures and shape keys, but no other change of shape: use Alembic for that",
                    names=quoted(names),
                )
            )

    def _data_of(self, obj: Any, moment: Moment) -> Any:
        """Returns the mesh, armature, camera or light that an object's node holds, or None."""
        if obj.type == "ARMATURE":
            return _plain_armature(obj)
        if obj in self._node_of and obj not in self._shown:
            return None
        if obj.type in {"CAMERA", "LIGHT"}:
            return obj.data
        has_mesh = obj.type in MESH_LIKE and obj not in self._emissions
        is_drawn = obj.show_instancer_for_render or not (obj.is_instancer or obj.particle_systems)
        return self.meshes.of(moment.evaluated(obj), obj in self._node_of) if has_mesh and is_drawn else None

    def _fit_motion(self, obj: Any) -> None:
        """Gives an object's node a parent and a track, now or once the scene has been played again."""
        node, frames, curves = self._node_of[obj], self._frames, Curves(obj, self._stretch)
        worlds, parent = self._playback.worlds[obj].on(len(frames)), obj.parent
        outer = self._playback.worlds[parent].on(len(frames)) if parent else np.eye(4)[None]
        local = curves.local(frames)
        is_keyed = _are_same(outer @ local, worlds)
        if not is_keyed:
            local = np.linalg.pinv(outer) @ worlds
        if parent and _must_leave_parent(obj, local, worlds):
            parent, outer, is_keyed = None, np.eye(4)[None], False
        node.parent = parent and self._node_of[parent]
        stray, angle = _tolerances(obj, worlds[0])
        stray /= max(np.abs(outer[:, :3, :3]).max(), 1.0)
        angle = min(angle, PARENT_STRAY_ANGLE) if obj in self._parents else angle
        if is_keyed:
            node.track = fitted(lambda times: poses_of(curves.local(times)), curves.corners(frames), stray, angle)
        else:
            work = fitting(curves.corners(frames, always=True), stray, angle)
            self._queue_fitting(work, lambda moment, _: moment.local(obj, parent), partial(setattr, node, "track"))
        for bone in obj.pose.bones if obj.type == "ARMATURE" else ():
            self._queue_fitting(
                fitting(frames), partial(_bone, obj, bone.name), partial(node.bones.__setitem__, bone.name)
            )

    def _queue_fitting(self, work: Fitting, reader: Reader, receiver: Callable[[LinearTrack], None]) -> None:
        """Queues a fit that needs the scene played. `reader` gives it matrices, and `receiver` gets its track."""
        self._readers[work], self._receivers[work] = reader, receiver

    def _add_instance(self, instance: PlayedInstance) -> None:
        """Makes the node of one instance, which `_add_nodes` later puts below its instancer."""
        mesh, history, shown_on = self._playback.instances[instance]
        if mesh is None:
            return
        frames, siblings = self._frames, self._instances.setdefault(instance.maker, [])
        node = Node(f"{instance.maker.name} {len(siblings) + 1}", data=mesh)
        siblings.append(node)
        is_shown = np.isin(np.arange(len(frames)), shown_on) | (instance.maker not in self._playback.changing)
        visibility, local = Visibility.of(frames, is_shown), history.on(len(frames) if history.changes() else 1)

        def read(moment: Moment, frame: float) -> Any:
            return moment.instances.get(instance, local[int(frame - frames[0])])

        def take(track: LinearTrack) -> None:
            node.track = track.hidden_by(visibility)

        if history.changes():
            self._queue_fitting(fitting(frames[is_shown]), read, take)
        else:
            take(LinearTrack.still(poses_of(local)[0]))

    def _add_nodes(self, obj: Any) -> Iterator[None]:
        """Adds an object's own node, and those below it for its squash, its mesh and its instances."""
        node, data, curves = self._node_of[obj], self._data[obj], Curves(obj, self._stretch)
        self.nodes.append(node)
        visibility = self._visibility(curves)
        if obj not in self._shown or not (visibility.at_first or len(visibility.switches)):
            node.data = data if obj.type == "ARMATURE" else None
            return
        node.armatures = [self._node_of[armature] for armature in armatures_of(obj)]
        has_shape = obj in self._instances or obj in self._emissions or (data and obj.type in MESH_LIKE)
        if has_shape and not node.armatures:
            below = squash_nodes(node, curves, self._frames, visibility)
            if not below and obj in self._parents and len(visibility.switches):
                # Its children stay in view while it is hidden.
                below = [Node(f"{obj.name} Mesh", node, LinearTrack.still().hidden_by(visibility))]
            if not below:
                node.track = node.track.hidden_by(visibility)
            self.nodes += below
        holder = self.nodes[-1]
        holder.data = data
        if data and obj in self._playback.shape_keys:
            holder.shape_keys = Keys(self._frames, self._playback.shape_keys[obj].on(len(self._frames))).thinned()
        self.nodes += [replace(instance, parent=holder) for instance in self._instances.get(obj, ())]
        yield
        if modifier := self._emissions.get(obj):
            shape = shape_of(modifier)
            for number, track in instance_tracks(modifier, self._frames, self._stretch):
                self.nodes.append(body := Node(f"{obj.name} {number}", holder, track, self._data[shape]))
                for index, part in enumerate(self._instances.get(shape, ()), 1):
                    self.nodes.append(replace(part, name=f"{body.name} {index}", parent=body))
                yield

    def _visibility(self, curves: Curves) -> Visibility:
        """Returns when an object shows in renders. Its keys give the exact times, unless something else decides."""
        frames = self._frames
        is_shown = self._playback.hidden[curves.obj].on(len(frames)) < 0.5
        times = np.union1d(frames, curves.times("hide_render").clip(frames[0], frames[-1]))
        keyed = Visibility.of(times, curves.values("hide_render", times)[:, 0] < 0.5)
        return keyed if (keyed.at(frames) == is_shown).all() else Visibility.of(frames, is_shown)


def _bone(armature: Any, name: str, moment: Moment, frame: float) -> Any:
    return moment.bone(armature, name)


def _plain_armature(obj: Any) -> Any:
    """Returns a copy of the armature whose bones inherit all of their parents' poses, as those in a file do."""
    armature = obj.data.copy()
    armature.animation_data_clear()
    armature.pose_position = "POSE"
    for bone in armature.bones:
        bone.use_inherit_rotation, bone.inherit_scale, bone.use_local_location = True, "FULL", True
    return armature


def _must_leave_parent(obj: Any, local: Floats, worlds: Floats) -> bool:
    """Whether the file can play an object's motion only if its node has no parent."""
    # Through FBX, the child of an armature loses its own motion.
    if obj.parent.type == "ARMATURE" and not armatures_of(obj) and not _are_same(local[:1], local):
        return True
    # No node can undo its parent's uneven scale.
    return _is_sheared(local) and not _is_sheared(worlds)


def _tolerances(obj: Any, world: Floats) -> tuple[float, float]:
    """Returns how far an object's location and its rotation may stray. For a solid, that goes by its thickness."""
    shape = baked_shape(obj) if obj.is_property_set("carom") else {}
    if not shape.get("reach"):
        return STRAY, STRAY_ANGLE
    stray = _SOLID_STRAY * shape["radius"]
    reach = shape["reach"] + np.linalg.norm(world[:3, :3] @ shape.get("middle", ZERO))
    return min(stray, STRAY), min(stray / reach, STRAY_ANGLE)


def _are_same(first: Floats, second: Floats) -> bool:
    columns = np.linalg.norm(second[:, :3], axis=1, keepdims=True)
    columns[..., 3] += 1.0
    return bool((np.abs(first - second)[:, :3] <= _SAME * columns).all())


def _is_sheared(matrices: Floats) -> bool:
    return not _are_same(matrices_of(poses_of(matrices)), matrices)


def _check_not_edited(objects: Sequence[Any]) -> None:
    for obj in objects:
        if obj.mode == "EDIT" and (obj.type == "ARMATURE" or getattr(obj.data, "shape_keys", None)):
            raise RefusalError(
                say('"{name}" is being edited, so Blender does not animate it. Go to Object Mode', name=obj.name)
            )


@contextmanager
def _never_hidden(objects: Sequence[Any]) -> Iterator[None]:
    """Mutes the keys and drivers on viewport visibility inside the block.

    Blender does not move an object on the frames on which keys hide it in the viewport.
    """
    with ExitStack() as undo:
        for curve in (curve for obj in objects for curve in (*played_curves(obj), *live_drivers(obj))):
            if curve.data_path == "hide_viewport" and not curve.mute:
                undo.callback(setattr, curve, "mute", False)
                curve.mute = True
        yield
