"""From a solid's simulated pose to the values of its own location and rotation channels, at many frames at once."""

import math
from collections.abc import Callable, Generator

import numpy as np

from ...physics.core.arrays import Floats
from ...physics.core.vector_arrays import size
from ...physics.fit.orientation import inverse, product, turned
from ...physics.fit.solid_motion import SolidMotion
from ..inputs.shot import Shot
from ..inputs.transform_chain import Pose
from .rotation_charts import Chart, axes_of, chart_of, quaternion_of
from .spin_keys import space_turn_of

#: The rows of a table of samples: the location.
LOCATION = slice(0, 3)
#: The next row: the length in the world of one of the location's units.
UNIT = 3
# The other rows: the rotation as a quaternion, or else only a hinge's angle.
_TURN = slice(4, None)
# A share of the rotation's tolerance: how near to a singularity counts as on it, and to an axis as along it.
_SLACK = 0.04


class SolidChannels:
    """Samples the channels that put the point `middle` of the object's own space, and its axes, where the solid is.

    Give `pose_at` if a parent or a delta transform moves it too. `tolerance` is a distance in the world.
    """

    def __init__(
        self, shot: Shot, motion: SolidMotion, tolerance: float, pose_at: Callable[[float], Pose] | None = None
    ) -> None:
        assert shot.body.solid
        self._shot, self._motion, self._pose_at, pose = shot, motion, pose_at, shot.pose
        #: No point of it is further from its origin, about which its keys turn it.
        self.reach = shot.body.solid.shape.reach + math.hypot(
            *pose.parent[:3, :3] @ (pose.arm(shot.middle) - pose.delta_location)
        )
        self._slack = _SLACK * tolerance / self.reach
        self._start, self._space = quaternion_of(pose.rotation, pose.rotation_mode), space_turn_of(pose)
        # If it turns about one of the rotation channel's own axes: the values at the angle 0, and those of a radian.
        self._own_axis: tuple[Floats, Floats] | None = None
        joint = shot.body.solid.joint
        self._axis = np.array(joint.axis) if joint else np.zeros(3)
        if not (pose_at or motion.orientation.peaks.any()):
            self._own_axis = np.array(pose.rotation), np.zeros(len(pose.rotation))
        elif joint and joint.is_hinge:
            self._own_axis = self._along_own_axis()

    @property
    def has_one_angle(self) -> bool:
        """Whether at most one value of the rotation changes, in step with the angle."""
        return self._own_axis is not None

    def _along_own_axis(self) -> tuple[Floats, Floats] | None:
        """Returns the value for `_own_axis`."""
        pose, axis = self._shot.pose, turned(inverse(self._space), self._axis)
        values, unit = np.array(pose.rotation), np.eye(len(pose.rotation))
        if pose.rotation_mode == "AXIS_ANGLE" and math.hypot(*self._start[1:]) <= self._slack:
            return np.append(0.0, axis), unit[0]
        for index, own in axes_of(pose.rotation, pose.rotation_mode):
            for sign in (1.0, -1.0):
                if math.dist(sign * own, axis) <= self._slack:
                    return values, sign * unit[index]
        return None

    def sampled(self, frames: Floats) -> Generator[None, None, Floats]:
        """Returns a table with a column for each of the frames. It yields whenever it has read a pose."""
        shot, motion, pose = self._shot, self._motion, self._shot.pose
        times = np.where(frames <= shot.clock.launch, 0.0, shot.clock.times(frames))
        positions = motion.positions_at(times)
        if self._pose_at:
            poses = []
            for frame in frames.tolist():
                poses.append(self._pose_at(frame))
                yield
            return self._under(poses, positions, times)
        # Measured from the start, so that a coordinate which the body keeps is keyed exactly as it was.
        moves = _mapped(pose.to_parent, positions - np.array(shot.body.position)[:, None])
        if self._own_axis:
            turns = motion.angles_at(times, self._axis)[:, None]
        else:
            turns = self._turns(times, self._space)
            if shot.middle.any():
                arm = (pose.scale * shot.middle)[:, None]
                moves -= _mapped(pose.delta_turn, turned(turns, arm) - turned(self._start, arm))
        unit = np.full((1, len(frames)), size(pose.parent[:3, :3]).max())
        return np.concatenate([pose.location[:, None] + moves, unit, turns.T])

    def _turns(self, times: Floats, spaces: Floats) -> Floats:
        """Returns the rotation channel's quaternions, in spaces that are turned by `spaces`."""
        in_world = product(self._motion.orientation.at(times), product(self._space, self._start))
        return product(inverse(spaces), in_world)

    def _under(self, poses: list[Pose], positions: Floats, times: Floats) -> Floats:
        """Returns the table of `sampled` for a body that has another pose at each of the times."""
        turns = self._turns(times, np.array([*map(space_turn_of, poses)]))
        parts = ((pose.parent, pose.to_parent, pose.delta_location, pose.delta_turn, pose.scale) for pose in poses)
        parent, to_parent, delta, delta_turn, scale = (
            np.moveaxis(part, 0, -1) for part in map(np.array, zip(*parts, strict=True))
        )
        arms = (delta_turn * turned(turns, scale * self._shot.middle[:, None])).sum(axis=1)
        locations = (to_parent * (positions - parent[:3, 3])).sum(axis=1) - delta - arms
        return np.concatenate([locations, size(parent[:3, :3]).max(axis=0)[None], turns.T])

    def chart(self, frames: Floats, table: Floats) -> Chart:
        """Returns the chart of the rotation in a table of samples. Its values are added to `zero`."""
        pose, turns = self._shot.pose, table[_TURN]
        if self._own_axis:
            return Chart(turns, np.ones_like(turns), frames[:0], self._own_axis[1][:, None])
        # An angle that means nothing at gimbal lock is interpolated. By the way turned, it keeps still during a rest.
        chords = np.minimum(size(turns[:, 1:] - turns[:, :-1]), size(turns[:, 1:] + turns[:, :-1]))
        ways = np.append(0.0, chords.cumsum())
        first = turns[:, :1] * math.copysign(1.0, turns[:, 0] @ self._start)
        chart = chart_of(
            np.concatenate([first, turns[:, 1:]], axis=1).T, ways, pose.rotation_mode, pose.rotation, self._slack
        )
        return chart._replace(passes=np.interp(chart.passes, ways, frames))

    @property
    def zero(self) -> Floats:
        """The rotation channel's values where those of its chart are all 0."""
        return self._own_axis[0] if self._own_axis else np.zeros(len(self._shot.pose.rotation))


def _mapped(matrix: Floats, vectors: Floats) -> Floats:
    """Returns the matrix times the columns. Numpy's own product may wait long for threads on a busy machine."""
    return np.asarray(np.einsum("ij,jk", matrix, vectors))
