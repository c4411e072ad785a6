"""Plays the scene, and notes where everything is: for motion that no F-curve tells, and to check what those tell."""

from collections.abc import Callable, Generator, Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from mathutils import Matrix

from ...physics.core.arrays import Floats
from ..animation.timeline import Timeline, time_stretch
from ..probe.animation_probe import AnimationProbe
from .linear_keys import Fitting, LinearTrack, poses_of
from .meshes import MESH_LIKE, Meshes, keeps_shape_keys, shape_sum


class PlayedInstance(NamedTuple):
    """Identifies an instance across frames: its instancer, the object that it shows, and its persistent ID."""

    maker: Any
    shown: Any
    number: tuple[int, ...]


class Moment:
    """The scene at the frame that it shows now."""

    def __init__(self, depsgraph: Any) -> None:
        self.depsgraph = depsgraph

    def evaluated(self, obj: Any) -> Any:
        return obj.evaluated_get(self.depsgraph)

    def local(self, obj: Any, parent: Any) -> Matrix:
        """Returns an object's matrix in the space of `parent`, or in the world if that is None."""
        world: Matrix = self.evaluated(obj).matrix_world
        return self.evaluated(parent).matrix_world.inverted_safe() @ world if parent else world.copy()

    def bone(self, armature: Any, name: str) -> Matrix:
        """Returns the basis matrix that would give a bone its present pose, if it inherited all of its parent's."""
        posed = self.evaluated(armature).pose.bones[name]
        rest: Matrix = posed.bone.matrix_local
        if parent := posed.parent:
            rest = parent.matrix @ parent.bone.matrix_local.inverted() @ rest
        basis: Matrix = rest.inverted_safe() @ posed.matrix
        return basis

    def meshes_instanced(self) -> Iterator[tuple[PlayedInstance, Any, Matrix]]:
        """Yields each mesh instance, its evaluated object, and its matrix in its instancer's space.

        The evaluated object lasts only until the next is yielded.
        """
        for found in self.depsgraph.object_instances:
            if found.is_instance and (evaluated := found.object).type == "MESH":
                maker, shown = found.parent.original, evaluated.original
                # The mesh of a curve or a text is also listed as its own instance.
                is_its_own = shown == maker and maker.type in MESH_LIKE - {"MESH"}
                if is_its_own and found.matrix_world == found.parent.matrix_world:
                    continue
                if shown == maker or maker.instance_type != "COLLECTION" or not shown.hide_render:
                    local = found.parent.matrix_world.inverted_safe() @ found.matrix_world
                    yield PlayedInstance(maker, shown, found.persistent_id[:]), evaluated, local

    @cached_property
    def instances(self) -> dict[PlayedInstance, Matrix]:
        return {instance: local for instance, _, local in self.meshes_instanced()}


class History:
    """A value on each of the frames, stored only where it changes."""

    def __init__(self) -> None:
        self._indices: list[int] = []
        self._values: list[Any] = []

    def note(self, index: int, value: Any) -> None:
        """Records the value on the frame with this index. Indices must come in order."""
        if not self._values or value != self._values[-1]:
            self._indices.append(index)
            self._values.append(value)

    def changes(self) -> bool:
        return len(self._values) > 1

    def on(self, count: int) -> Floats:
        """Returns the values on the first `count` frames. Frames before the first noted value get that value."""
        rows = (np.searchsorted(self._indices, np.arange(count), side="right") - 1).clip(min=0)
        return np.asarray(np.array(self._values, np.float64)[rows])


class InstanceHistory(NamedTuple):
    """An instance's mesh, its matrices in its instancer's space, and the indices of the frames that it exists on."""

    mesh: Any
    local: History
    shown_on: list[int]


class Playback:
    """What the objects do on whole frames, once `play` has run."""

    def __init__(self, timeline: Timeline, objects: Sequence[Any], frames: Floats, meshes: Meshes) -> None:
        self._timeline, self._frames, self._meshes = timeline, frames, meshes
        self.worlds = {obj: History() for obj in objects}
        self.hidden = {obj: History() for obj in objects}
        self.shape_keys = {obj: History() for obj in objects if keeps_shape_keys(obj)}
        self.instances: dict[PlayedInstance, InstanceHistory] = {}
        probe = AnimationProbe()
        #: Those whose instances are followed through the frames.
        self.changing = {obj for obj in objects if probe.remakes_mesh(obj) or _instances_animated_objects(obj)}
        self._probe = probe
        self._shapes: dict[Any, History] = {}

    def moment(self, frame: float) -> Moment:
        """Goes to a frame of the scene, and returns the scene as it is there."""
        self._timeline.go_to(frame * time_stretch(self._timeline.scene))
        return Moment(self._timeline.depsgraph())

    def play(self) -> Generator[float, None, None]:
        """Goes through the frames and records them, yielding its progress."""
        scene = self._timeline.scene
        if self._frames[0] > scene.frame_start:
            for _ in self._timeline.play_through(scene.frame_start, self._frames[0] * time_stretch(scene)):
                yield 0.0
        self._shapes = {obj: History() for obj in self.changing if obj.type in MESH_LIKE and obj not in self.shape_keys}
        for index, frame in enumerate(self._frames.tolist()):
            moment = self.moment(frame)
            for obj, worlds in self.worlds.items():
                evaluated = moment.evaluated(obj)
                worlds.note(index, evaluated.matrix_world.copy())
                self.hidden[obj].note(index, evaluated.hide_render)
            for obj, values in self.shape_keys.items():
                blocks = moment.evaluated(obj.data.shape_keys).key_blocks
                values.note(index, [0.0 if block.mute else block.value for block in blocks])
            if self.changing or not index:
                self._note_instances(index, moment)
            for obj, shapes in self._shapes.items():
                if not shapes.changes() and (mesh := (evaluated := moment.evaluated(obj)).to_mesh()):
                    shapes.note(index, shape_sum(mesh))
                    evaluated.to_mesh_clear()
            yield index / len(self._frames)

    def _note_instances(self, index: int, moment: Moment) -> None:
        """Records the instances: on the first frame those of all objects, and later only those that may change."""
        made: dict[Hashable, Any] = {}
        for instance, evaluated, local in moment.meshes_instanced():
            if instance.maker not in (self.changing if index else self.worlds):
                continue
            if instance not in self.instances:
                if (look := (instance.shown, evaluated.data.as_pointer())) not in made:
                    made[look] = self._meshes.of(evaluated)
                self.instances[instance] = InstanceHistory(made[look], History(), [])
                shown = instance.shown
                if shown not in self.worlds and shown.type in MESH_LIKE and self._probe.remakes_mesh(shown):
                    self._shapes.setdefault(shown, History())
            self.instances[instance].local.note(index, local)
            self.instances[instance].shown_on.append(index)

    def deforming(self) -> list[Any]:
        """Returns the objects whose meshes change in a way that the file cannot play."""
        return [obj for obj, shapes in self._shapes.items() if shapes.changes()]

    def fit_together(self, fittings: Mapping[Fitting, "Reader"]) -> Generator[None, None, dict[Fitting, LinearTrack]]:
        """Runs all the fits, and returns their tracks.

        It works in rounds, so that a time which many ask for is played once.
        """
        asked, tracks = {fitting: next(fitting).tolist() for fitting in fittings}, {}
        while asked:
            askers: dict[float, list[Fitting]] = {}
            for fitting, frames in asked.items():
                for frame in frames:
                    askers.setdefault(frame, []).append(fitting)
            answers: dict[Fitting, list[Any]] = {fitting: [] for fitting in asked}
            for frame in sorted(askers):
                moment = self.moment(frame)
                for fitting in askers[frame]:
                    answers[fitting].append(fittings[fitting](moment, frame))
                yield
            asked = {}
            for fitting, matrices in answers.items():
                try:
                    asked[fitting] = fitting.send(poses_of(np.array(matrices, np.float64))).tolist()
                except StopIteration as finished:
                    tracks[fitting] = finished.value
        return tracks


#: Gives a matrix from the scene as it is at a frame.
Reader = Callable[[Moment, float], Any]


def _instances_animated_objects(obj: Any) -> bool:
    """Whether an object instances a collection with animated members.

    These can come and go with keys on their visibility alone.
    """
    members = (
        obj.instance_collection.all_objects if obj.instance_type == "COLLECTION" and obj.instance_collection else ()
    )
    return any(member.animation_data for member in members)
