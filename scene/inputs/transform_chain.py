"""How a body's own channels place its sphere in the world, at any frame."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...physics.core.arrays import Floats
from ...physics.core.vectors import ONES, Vec
from ..animation.actions import curves_for, strips_animate
from ..animation.own_animation import OwnAnimation
from ..animation.timeline import Timeline
from ..base import float32
from ..base.language import say
from ..base.messages import RefusalError
from ..base.rotations import ROTATION_PATHS, nearest_values, rotation_path, turn_matrix
from ..base.tolerances import JUMP, SHORTEST_KEPT
from ..probe.animation_probe import DELTA_ROTATION_PATHS, SCALE_PATHS, AnimationProbe, is_animated
from ..probe.conflicts import guiding_constraints, parenting_constraints, reshaping_constraints
from ..probe.dependencies import switch_frames
from ..probe.parent_motion import undoing
from ..properties.settings import settings_of

# The velocity at the first frame is a cubic's slope through samples this many frames apart.
# Closer samples would magnify float32 rounding, and wider ones would miss quick changes.
_VELOCITY_STEP = 0.25
# In frames: so long before a key, Blender does not yet play that key.
_JUST_BEFORE = 2.0**-9
# The weights of four evenly spaced samples that give the cubic's slope, per step, at the first of them.
_SLOPE_AT_FIRST = np.array((-11.0, 18.0, -9.0, 2.0)) / 6.0
# The weights that give its slope one step before the first.
_SLOPE_BEFORE_FIRST = np.array((-26.0, 57.0, -42.0, 11.0)) / 6.0


@dataclass(frozen=True)
class Pose:
    """The parts of a body's transform at one frame. With `middle` as the sphere's centre in the object's own space:

    centre = parent @ (location + delta_location + delta_turn @ turn @ (scale * middle))
    """

    parent: Floats  # 4 x 4
    location: Floats
    delta_location: Floats
    rotation: tuple[float, ...]  # the rotation channel's values
    delta_turn: Floats  # 3 x 3
    scale: Floats
    rotation_mode: str

    @cached_property
    def to_parent(self) -> Floats:
        """The 3 x 3 matrix that takes a vector from the world's space into the location's."""
        back = undoing(self.parent)
        assert back is not None
        return back

    def arm(self, middle: Floats, rotation: Sequence[float] | None = None) -> Floats:
        """Returns the offset from the location to the sphere's centre, in the location's space.

        `rotation` stands in for the pose's own, if it is given.
        """
        if not middle.any():
            return self.delta_location
        turn = turn_matrix(rotation or self.rotation, self.rotation_mode)
        arm: Floats = self.delta_location + self.delta_turn @ turn @ (self.scale * middle)
        return arm

    def centre(self, middle: Floats) -> Floats:
        """Returns the sphere's centre in the world."""
        centre: Floats = self.parent[:3, :3] @ (self.location + self.arm(middle)) + self.parent[:3, 3]
        return centre

    def in_own_space(self, vector: Vec) -> Floats:
        """Returns a vector of the world in the object's own space."""
        turn = self.delta_turn @ turn_matrix(self.rotation, self.rotation_mode)
        own: Floats = np.linalg.pinv(self.parent[:3, :3] @ turn * self.scale) @ vector
        return own

    def space_turn(self) -> Floats:
        """Returns the rotation of the space in which the rotation channel acts, as a 3 x 3 matrix.

        It is the rotation nearest to the parent's matrix times the delta rotation. A mirror turns axes as its negative
        does.
        """
        linear = self.parent[:3, :3] @ self.delta_turn
        left, _, right = np.linalg.svd(linear)
        turn: Floats = left @ right * np.sign(np.linalg.det(linear))
        return turn

    def world_turn(self) -> Floats:
        """Returns the object's rotation in the world, as a 3 x 3 matrix."""
        turn: Floats = self.space_turn() @ turn_matrix(self.rotation, self.rotation_mode)
        return turn

    def turned_like(self, other: "Pose") -> "Pose":
        """Returns this pose with the rotation that gives it the other's orientation in the world."""
        turn = self.space_turn().T @ other.world_turn()
        return replace(self, rotation=nearest_values(turn, self.rotation_mode, self.rotation))

    def centred_on(self, centre: Floats, middle: Floats) -> "Pose":
        """Returns this pose with the location that puts the sphere's centre at a point of the world."""
        return replace(self, location=self.location + self.to_parent @ (centre - self.centre(middle)))


class TransformChain:
    """Reads a body's pose at any frame, through its parent, its constraints and its delta transform."""

    def __init__(self, obj: Any, timeline: Timeline, probe: AnimationProbe) -> None:
        self.obj, self._timeline, self._probe = obj, timeline, probe
        self.own = OwnAnimation(obj, timeline)
        self._child_of = parenting_constraints(obj)
        #: The frames on which a Child Of constraint takes hold of it, or lets it go.
        self.switches = switch_frames(obj) if self._child_of else []
        parent = obj.parent
        follows_a_curve = parent and parent.type == "CURVE" and parent.data.use_path
        self._plain_parent = not self._child_of and (
            not parent or (obj.parent_type == "OBJECT" and not follows_a_curve)
        )
        self._guides, reshaping = guiding_constraints(obj), reshaping_constraints(obj)
        # Where constraints hide the parent's matrix, it is found by trying out the location.
        self._is_probed = settings_of(obj).mode == "FOLLOW" and bool(
            self._guides or (reshaping and not self._plain_parent)
        )
        if reshaping and not (self._plain_parent or self._is_probed):
            raise RefusalError(
                say(
                    '"{name}" has the constraint "{constraint}" as well as a parent that is not a plain object. '
                    "Disable the constraint for the bake",
                    name=obj.name,
                    constraint=reshaping[0].name,
                )
            )

    def is_steady(self, off_centre: bool, turned: bool) -> bool:
        """Whether one pose serves for every frame. `turned` is whether the bake keys the rotation."""
        obj, probe = self.obj, self._probe
        if self._guides or probe.changes(obj.parent) or any(probe.follows_something(obj, c) for c in self._child_of):
            return False
        return self._has_constant_arm(off_centre, turned)

    def only_rides(self, off_centre: bool, turned: bool) -> bool:
        """Whether its poses differ only by its parent's matrix, which other bodies may share."""
        is_held_otherwise = self._guides or self._child_of or self._is_probed
        return bool(self.obj.parent) and not is_held_otherwise and self._has_constant_arm(off_centre, turned)

    def _has_constant_arm(self, off_centre: bool, turned: bool) -> bool:
        """Whether nothing is animated that changes `Pose.arm`, or the rotation that the bake has to key."""
        obj = self.obj
        paths: tuple[str, ...] = ("delta_location",)
        if off_centre or turned:
            paths += DELTA_ROTATION_PATHS
        if off_centre:
            paths += SCALE_PATHS if turned else SCALE_PATHS + ROTATION_PATHS
        # Even a constant rotation key undoes an unkeyed turn, and so moves an origin that is off centre.
        turned_back = off_centre and not turned and curves_for(obj, rotation_path(obj.rotation_mode))
        return not turned_back and not is_animated(obj, paths)

    def shown_pose(self, frame: float, depsgraph: Any) -> Pose:
        """Returns the pose that the scene shows now, and refuses one that cannot be keyed. `frame` is for messages."""
        obj = self.obj
        mode = obj.rotation_mode
        delta = {"QUATERNION": obj.delta_rotation_quaternion, "AXIS_ANGLE": (0.0, 0.0, 0.0, 1.0)}
        delta_rotation = tuple(delta.get(mode, obj.delta_rotation_euler))
        pose = Pose(
            self._parent_matrix(depsgraph),
            np.array(obj.location[:]),
            np.array(obj.delta_location[:]),
            tuple(getattr(obj, rotation_path(obj.rotation_mode))),
            turn_matrix(delta_rotation, mode) if any(delta_rotation) else np.eye(3),
            np.multiply(obj.scale[:], obj.delta_scale[:]),
            mode,
        )
        numbers = np.concatenate((pose.parent, pose.location, pose.delta_location, pose.scale), axis=None).tolist()
        if not math.isfinite(sum(numbers) + sum(pose.rotation)):
            raise RefusalError(
                say('"{name}" has a transform that is infinite or not a number. Reset it', name=obj.name)
            )
        if (obj.parent or self._child_of or self._guides) and np.linalg.matrix_rank(pose.parent[:3, :3]) < 3:
            raise RefusalError(
                say(
                    '"{name}" or its parent is scaled to zero at frame {frame:g}, so its place cannot be keyed. '
                    "Give it a scale, or clear the parent",
                    name=obj.name,
                    frame=frame,
                )
            )
        if partial := next((c for c in self._child_of if c.enabled and 0.0 < c.influence < 1.0), None):
            raise RefusalError(
                say(
                    '"{name}" is partly held by the constraint "{constraint}" at frame {frame:g}. '
                    "Keep its Influence at 0 or 1, with Constant interpolation",
                    name=obj.name,
                    constraint=partial.name,
                    frame=frame,
                )
            )
        return pose

    def _parent_matrix(self, depsgraph: Any) -> Floats:
        """Returns the 4 x 4 matrix from the location's space to the world."""
        obj = self.obj
        if self._is_probed:
            return self._probed_matrix(depsgraph)
        if self._plain_parent:
            if not obj.parent:
                return np.eye(4)
            outer, inner = obj.parent.evaluated_get(depsgraph).matrix_world, obj.matrix_parent_inverse
            return np.array(outer, np.float64) @ np.array(inner, np.float64)
        # Any other parent shows only in the object's own matrix, which a scale of zero would flatten.
        scales = {path: getattr(obj, path)[:] for path in SCALE_PATHS if not all(getattr(obj, path))}
        self._timeline.show(obj, dict.fromkeys(scales, ONES))
        evaluated = obj.evaluated_get(self._timeline.depsgraph() if scales else depsgraph)
        world, basis = np.array(evaluated.matrix_world, np.float64), np.array(evaluated.matrix_basis, np.float64)
        self._timeline.show(obj, scales)
        return np.asarray(world @ np.linalg.inv(basis), np.float64)

    def _probed_matrix(self, depsgraph: Any) -> Floats:
        """Finds that matrix by moving the location along each axis, and seeing where the origin goes."""
        obj, home = self.obj, np.array(self.obj.location[:])
        origin = np.array(obj.evaluated_get(depsgraph).matrix_world.translation, np.float64)
        matrix, step = np.eye(4), 2.0 ** math.frexp(max(np.abs(home).max(), np.abs(origin).max(), 1.0))[1]
        for axis in range(3):
            self._timeline.show(obj, {"location": (home + step * np.eye(3)[axis]).tolist()})
            moved = obj.evaluated_get(self._timeline.depsgraph()).matrix_world.translation
            matrix[:3, axis] = (np.array(moved, np.float64) - origin) / step
        self._timeline.show(obj, {"location": home.tolist()})
        self._timeline.depsgraph()
        matrix[:3, 3] = origin - matrix[:3, :3] @ (home + obj.delta_location[:])
        return matrix

    def played_pose(self, frame: float) -> Pose:
        """Returns the pose that the scene would play at this frame without the last bake. It changes the frame."""
        values = self.own.values(frame)
        self._timeline.go_to(frame)
        self._timeline.show(self.obj, values)
        return self.shown_pose(frame, self._timeline.depsgraph())

    def arriving_pose(self, frame: float) -> Pose:
        """Returns the pose that the scene tends to just before a frame on which it jumps. It changes the frame."""
        step = max(_JUST_BEFORE, 2.0 * float32.step(abs(frame)))
        early, late = self.played_pose(frame - 2.0 * step), self.played_pose(frame - step)
        return replace(late, parent=2.0 * late.parent - early.parent, location=2.0 * late.location - early.location)

    @cached_property
    def _parent_inverse(self) -> Floats:
        return np.array(self.obj.matrix_parent_inverse, np.float64)

    def _played_parent(self, frame: float) -> Floats:
        """Returns the parent's matrix at this frame, without the parent inverse. It changes the frame."""
        matrix: Floats = self.played_pose(frame).parent @ np.linalg.inv(self._parent_inverse)
        return matrix

    def ridden_pose(self, start: Pose, frame: float, centre: Floats, tolerance: float) -> Pose:
        """Returns the pose `start` with the parent's matrix at this frame, for a body that `only_rides`.

        It is true to `tolerance` at `centre`, and may change the scene's frame.
        """
        matrix = self._probe.of_parent(self.obj).near(frame, self._played_parent, centre, tolerance)
        return replace(start, parent=matrix @ self._parent_inverse)

    def velocity(self, start: Pose, frame: float, middle: Floats) -> Floats:
        """Returns the velocity that its animation gives the sphere's centre, per frame. It may change the frame."""
        keys = self.own.key_frames("location")
        since = frame - max((key for key in keys if key < frame - SHORTEST_KEPT / 2), default=-math.inf)
        rides = not (keys or strips_animate(self.obj, "location")) and self.only_rides(bool(middle.any()), False)

        def pose_at(frame: float) -> Pose:
            if not rides:
                return self.played_pose(frame)
            matrix = self._probe.of_parent(self.obj).played(frame, self._played_parent)
            return replace(start, parent=matrix @ self._parent_inverse)

        return velocity_of(lambda frame: pose_at(frame).centre(middle), frame, since)


def velocity_of(place_at: Callable[[float], Floats], frame: float, since: float = math.inf) -> Floats:
    """Returns a point's velocity per frame on arriving at `frame`, or on leaving it if it stood still or jumped before.

    There may be a corner `since` frames earlier, such as a bounce, which the samples keep clear of.
    """
    back = _VELOCITY_STEP if since >= 3.0 * _VELOCITY_STEP else 2.0 ** math.floor(math.log2(since / 3.0))
    for step in (-back, _VELOCITY_STEP):
        places = np.array([place_at(frame + i * step) for i in range(5)])
        # Across a jump at the frame itself, the motion next to it is the answer.
        for samples, weights in ((places[:4], _SLOPE_AT_FIRST), (places[1:], _SLOPE_BEFORE_FIRST)):
            _, middling, longest = np.sort(np.linalg.norm(np.diff(samples, axis=0), axis=1))
            if 0.0 < longest <= JUMP * middling:
                velocity: Floats = weights @ (samples - samples[0]) / step
                return velocity
    return np.zeros(3)
