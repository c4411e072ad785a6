"""Rotation that keeps an object pointing along its path."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from mathutils import Matrix

from ...physics.core.arrays import Floats
from ...physics.core.vectors import cross
from ...physics.fit.spans import Shape, Span, Track, Values
from ..base import float32
from ..base.rotations import nearest_values, turn_matrix
from ..inputs.transform_chain import Pose
from .adaptive_fit import sampled_spans
from .pitch_fit import pitch_along, pitch_spans

# In radians: how far the keyed rotation may stray. Less takes more keys.
_TOLERANCE = 2e-3
# In radians. A heading this near the vertical does not define an "up", so the one before is carried on.
_VERTICAL = 1e-4
# A share of a span's extent over its duration. At a lower speed the heading is only rounding.
_STANDSTILL = 1e-4
# A share of a span's duration: so long before or after a standstill, a body has a heading again.
_HEADING_OFFSET = 1e-3
# In frames: the headings at the ends of a hold are taken so far outside it, clear of the rounding in its keys' times.
_BESIDE_A_HOLD = 2e-3


class _HeldHeading(NamedTuple):
    """The frames of a hold, and the yaw and the pitch of the body's heading at both its ends."""

    start: float
    end: float
    first: tuple[float, float]
    last: tuple[float, float]

    def heading_at(self, frame: float) -> Floats:
        share = min(max((frame - self.start) / (self.end - self.start), 0.0), 1.0)
        share = share * share * (3.0 - 2.0 * share)
        yaw = self.first[0] + share * math.remainder(self.last[0] - self.first[0], math.tau)
        pitch = self.first[1] + share * (self.last[1] - self.first[1])
        return np.array((math.cos(yaw) * math.cos(pitch), math.sin(yaw) * math.cos(pitch), math.sin(pitch)))


class Facing:
    """Works out the rotation that points an object's forward axis along its path, with its up axis towards +Z.

    It remembers the latest rotation and keeps the next one near that, so that keys do not flip.
    """

    def __init__(self, forward_axis: str, up_axis: str, pose_at: Callable[[float], Pose], start: Pose) -> None:
        self._forward, self._up = "XYZ".index(forward_axis[-1]), "XYZ".index(up_axis)
        self._sign = -1.0 if forward_axis.startswith("NEGATIVE") else 1.0
        self._pose_at, self._mode = pose_at, start.rotation_mode
        self._latest = start.rotation
        self._holds: list[_HeldHeading] = []
        self._normal_path: Track | None = None
        self._to_normal: Callable[[float], float] = float

    def steer_by(self, normal_path: Track, to_normal: Callable[[float], float]) -> None:
        """Takes the headings from the path at its normal pace, since a frozen body's keys have none."""
        self._normal_path, self._to_normal = normal_path, to_normal

    def _source(self, part: Span) -> Span:
        """Returns the span that gives the headings for this one of the path."""
        if (path := self._normal_path) is None:
            return part
        return path.spans[path.number_at(0.5 * (self._to_normal(part.start) + self._to_normal(part.end)))]

    def _heading(self, part: Span, frame: float) -> Floats | None:
        return _heading(self._source(part), self._to_normal(frame))

    def turn_in_hand(self, path: list[Span], holds: Sequence[tuple[float, float]]) -> None:
        """Has the body turn smoothly between these pairs of frames, from the way it came to the way it will leave."""
        track = Track(path)
        for start, end in holds:
            times = [start - _BESIDE_A_HOLD, end + _BESIDE_A_HOLD]
            seen = (
                self._heading(path[track.number_at(t)], t) if track.knots[0] < t < track.knots[-1] else None
                for t in times
            )
            if angles := [
                (math.atan2(h[1], h[0]), math.atan2(h[2], math.hypot(h[0], h[1]))) for h in seen if h is not None
            ]:
                self._holds.append(_HeldHeading(start, end, angles[0], angles[-1]))

    def _hold_in(self, start: float, end: float) -> "_HeldHeading | None":
        """Returns a hold that overlaps these frames, with its own ends but for rounding."""
        return next(
            (each for each in self._holds if each.start - _BESIDE_A_HOLD < end and start < each.end + _BESIDE_A_HOLD),
            None,
        )

    def advance(self, path: Span, frame: float) -> Values:
        """Returns the rotation at a frame of this span of the path, and remembers it. Call it in time order."""
        self._latest = self._rotation(path, frame)
        return self._latest

    def face_launch(self, path: list[Span]) -> None:
        """Points a body that waits at first the way that it will go."""
        if launch := next((span for span in path[:2] if self._source(span).first != self._source(span).last), None):
            self.advance(launch, launch.start)

    def spans(self, path: list[Span], gap: float, steady: bool) -> list[Span]:
        """Returns the rotation's spans for the whole path. `steady` is whether one pose serves for every frame.

        An impact turns the body at once: the span before holds, for `gap` frames if it was turning, and then jumps.
        """
        spans: list[Span] = []
        for part in path:
            first = self.advance(part, part.start)
            if spans and self._is_close(spans[-1].last, first):
                self._latest = first = spans[-1].last
            elif spans:
                spans[-1:] = _with_jump(spans[-1], first, gap)
            if self._hold_in(part.start + 2.0 * _BESIDE_A_HOLD, part.end - 2.0 * _BESIDE_A_HOLD):
                spans += self._sampled_spans(part, first, gap, steady)
            elif steady and Shape.STRAIGHT in (part.shape, self._source(part).shape):
                spans.append(Span.held(part.start, part.end, first, first))
            else:
                spans += (steady and self._pitch_only_spans(part, first, gap)) or self._sampled_spans(
                    part, first, gap, steady
                )
        return spans

    def _pitch_only_spans(self, part: Span, first: Values, gap: float) -> list[Span] | None:
        """Returns spans fitted to the pitch alone, or None unless just one Euler angle changes, with the pitch.

        The usual Euler angles do so in a throw.
        """
        pitch = along = pitch_along(self._source(part)) if len(first) == 3 else None
        if along and self._normal_path:
            pitch = lambda frame: along(self._to_normal(frame))  # noqa: E731
        if not (pitch and (angles := pitch_spans(pitch, part.start, part.end, 0.5 * _TOLERANCE, gap))):
            return None
        low, turn = angles[0].first[0], angles[-1].last[0] - angles[0].first[0]
        if abs(turn) <= _TOLERANCE:
            return None
        last = self._rotation(part, part.end)
        rates = [(b - a) / turn for a, b in zip(first, last, strict=True)]
        # The turn is then about one axis, which the path's plane and a single angle have in common.
        if (
            sorted(map(abs, rates))[1] * abs(turn) > _TOLERANCE
            or abs(max(map(abs, rates)) - 1.0) * abs(turn) > _TOLERANCE
        ):
            return None

        def values(angle: Values) -> Values:
            return tuple([value + rate * (angle[0] - low) for value, rate in zip(first, rates, strict=True)])

        self._latest = values(angles[-1].last)
        return [Span(start, end, values(a), values(b), values(c), values(d)) for start, end, a, b, c, d, _ in angles]

    def _sampled_spans(self, part: Span, first: Values, gap: float, steady: bool) -> list[Span]:
        """Returns spans fitted to samples of the whole rotation, which serves for any path and rotation mode."""
        spans: list[Span] = []

        def rotation(frame: float) -> Values:
            return self._latest if frame == (spans[-1].end if spans else part.start) else self._rotation(part, frame)

        def is_close(frame: float, values: Values) -> bool:
            return self._is_close(rotation(frame), values)

        self._latest = first
        for span in sampled_spans(rotation, part.start, part.end, is_close, gap, not steady):
            spans.append(span)
            self._latest = span.last
        return spans

    def _is_close(self, a: Values, b: Values) -> bool:
        """Whether two values of the channel give the same rotation, within the tolerance."""
        return bool(np.abs(turn_matrix(a, self._mode) - turn_matrix(b, self._mode)).max() <= _TOLERANCE)

    def _rotation(self, path: Span, frame: float) -> Values:
        """Returns the channel's values that face along the path, nearest to the latest. At rest they are the latest."""
        hold = self._hold_in(frame, frame)
        heading = hold.heading_at(frame) if hold else self._heading(path, frame)
        if heading is None:
            return self._latest
        pose = self._pose_at(frame)
        to_own = pose.delta_turn.T @ pose.to_parent
        signs = np.where(pose.scale < 0.0, -1.0, 1.0)
        forward = _unit(to_own @ heading) * self._sign * signs[self._forward]
        up = _unit(to_own[:, 2]) * signs[self._up]
        up -= forward * (up @ forward)
        if math.hypot(*up) < _VERTICAL:
            before = turn_matrix(self._latest, self._mode)
            swing = Matrix(before.tolist()).col[self._forward].rotation_difference(forward.tolist())
            up = np.array(swing.to_matrix(), np.float64) @ before[:, self._up]
            up -= forward * (up @ forward)
        axes = np.empty((3, 3))
        axes[self._forward], axes[self._up] = forward, _unit(up)
        side = 3 - self._forward - self._up
        axes[side] = cross(axes[(side + 1) % 3].tolist(), axes[(side + 2) % 3].tolist())
        return nearest_values(axes.T, self._mode, self._latest)


def _with_jump(span: Span, target: Values, gap: float) -> list[Span]:
    """Returns the span as one or two that end in a hold of `gap` frames and a jump to `target`."""
    if span.shape is Shape.HELD or span.end - span.start < 2 * gap:
        return [Span.held(span.start, span.end, span.first, target)]
    moving = span.between(span.start, float32.rounded(span.end - gap))
    return [moving, Span.held(moving.end, span.end, moving.last, target)]


def _unit(vector: Floats) -> Floats:
    return vector / math.hypot(*vector)


def _heading(path: Span, frame: float) -> Floats | None:
    """Returns the direction of motion, at any length, or None if the body stands still.

    Where the speed is zero, as at the top of a throw, it is the direction a moment away.
    """
    if path.end <= path.start or all(point == path.first for point in path.controls):
        return None
    duration = path.end - path.start
    rate = path.rate_at(frame)
    if math.hypot(*rate) * duration <= _STANDSTILL * max(math.dist(point, path.first) for point in path.controls):
        rate = path.rate_at(frame + math.copysign(_HEADING_OFFSET * duration, path.start + duration / 2 - frame))
    return np.array(rate) if any(rate) else None
