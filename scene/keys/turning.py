"""Rotation for a figure or a Follow body, which turns smoothly to face along its way."""

import math
from collections.abc import Callable

import numpy as np
from mathutils import Matrix

from ...physics import Trajectory
from ...physics.core.arrays import Floats
from ...physics.fit.spans import Shape, Span, Track, Values
from ..animation.ramped_spans import keyed_in_frames
from ..base.rotations import nearest_values, turn_matrix
from ..inputs.shot import Shot
from ..inputs.transform_chain import Pose
from .course import STRAY, course_of
from .facing import Facing

# A forward axis whose level part is under this share of it points up or down.
_LEAST_LEVEL = 0.1


class Turning(Facing):
    """Faces along the body's course. A figure only turns about the vertical, from the pose that it starts in."""

    def __init__(self, shot: Shot, trajectory: Trajectory, pose_at: Callable[[float], Pose]) -> None:
        settings, pose, clock = shot.settings, shot.pose, shot.clock
        super().__init__(settings.forward_axis, settings.up_axis, pose_at, pose)
        turn = turn_matrix(pose.rotation, pose.rotation_mode)
        forward = pose.parent[:3, :3] @ pose.delta_turn @ turn[:, self._forward] * self._sign
        forward *= math.copysign(1.0, pose.scale[self._forward]) / np.linalg.norm(forward)
        up = np.array(shot.up if settings.is_upright() else (0.0, 0.0, 1.0))
        side = np.cross(up, np.eye(3)[np.abs(up).argmin()])
        side /= np.linalg.norm(side)
        self._axes = np.array([np.cross(side, up), side, up * (not settings.is_upright())])
        x, y, z = self._axes @ forward
        self._first_yaw = math.atan2(y, x)
        # One that lies with its forward axis up or down is stood on its Up axis.
        is_standing = settings.is_upright() and (math.hypot(x, y) > _LEAST_LEVEL or self._forward == self._up)
        self._standing, self._vertical = pose.space_turn() @ turn if is_standing else None, up.tolist()
        start = np.array((self._first_yaw, math.atan2(z, math.hypot(x, y))))
        seconds = settings.turn_time * (clock.scale if shot.follows else 1.0)
        goes_on = bool(settings.last_bake.kept_shots_json)
        course = course_of(shot.paces(trajectory), trajectory.jumps, self._axes, shot.radius, seconds, start, goes_on)
        self._course = Track(keyed_in_frames(course, clock, STRAY))

    def spans(self, path: list[Span], gap: float, steady: bool) -> list[Span]:
        spans: list[Span] = []
        for part in self._course.spans:
            first = spans[-1].last if spans else self.advance(part, part.start)
            if part.shape is Shape.HELD:
                spans.append(Span.held(part.start, part.end, first, self.advance(part, part.end)))
            elif steady and all(angles == part.first for angles in part.controls):
                spans.append(Span.straight(part.start, part.end, first, first))
            else:
                spans += self._sampled_spans(part, first, gap, steady)
        return spans

    def _heading(self, part: Span, frame: float) -> Floats:
        yaw, pitch, _ = self._course.at(frame)
        level = math.cos(pitch)
        heading: Floats = (math.cos(yaw) * level, math.sin(yaw) * level, math.sin(pitch)) @ self._axes
        return heading

    def _rotation(self, path: Span, frame: float) -> Values:
        if self._standing is None:
            return super()._rotation(path, frame)
        yaw = math.remainder(self._course.at(frame)[0] - self._first_yaw, math.tau)
        turn = np.array(Matrix.Rotation(yaw, 3, self._vertical)) @ self._standing
        return nearest_values(self._pose_at(frame).space_turn().T @ turn, self._mode, self._latest)
