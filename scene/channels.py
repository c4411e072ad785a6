"""From the path of the sphere's centre to the values of a body's own channels."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from ..physics.spans import Shape, Span, Track, Values
from ..physics.tolerances import FIT, FLOAT32_EPSILON
from ..physics.tree import Floats
from . import float32
from .facing import Facing, with_jump
from .key_times import least_gap, safe_gap
from .rig import Pose
from .sampling import sampled_spans
from .shot import Shot


@dataclass
class Keys:
    """The spans for each of a body's baked properties."""

    spans: dict[str, list[Span]] = field(default_factory=dict)
    #: How far turning to face the path moves the origin at the first frame.
    swing: list[float] | None = None


class Keyer:
    def __init__(self, shot: Shot) -> None:
        self.keys = Keys()
        self._shot, self._off_centre = shot, bool(shot.middle.any())
        settings = shot.settings
        self._steady = shot.rig.is_steady(self._off_centre, settings.face_path)
        self._facing = None
        if settings.face_path:
            self._facing = Facing(settings.forward_axis, settings.up_axis, self._pose_at, shot.pose)

    def _pose_at(self, frame: float) -> Pose:
        return self._shot.pose if self._steady else self._shot.rig.played_pose(frame)

    def _locations(self, centres: Floats, pose: Pose, rotation: Values | None) -> Floats:
        """Measured from the start, so that a coordinate which the body keeps is keyed exactly as it was."""
        shot = self._shot
        moved = centres - shot.body.position
        if pose is shot.pose and (rotation is None or not self._off_centre):
            locations: Floats = pose.location + moved @ pose.to_parent.T
            return locations
        return (centres - pose.parent[:3, 3]) @ pose.to_parent.T - pose.arm(shot.middle, rotation)

    def on_frames(self, path: list[Span]) -> Iterator[None]:
        """A key on each whole frame."""
        clock, track = self._shot.clock, Track(path)
        frames = range(clock.start, clock.end + 1)
        locations: list[Values] = []
        rotations: list[Values] = []
        for frame in frames:
            span = path[track.number_at(frame)]
            rotation = self._facing.advance(span, frame) if self._facing else None
            locations.append(tuple(self._locations(np.array(span.at(frame)), self._pose_at(frame), rotation).tolist()))
            rotations += [rotation] if rotation else []
            yield
        for path_name, values in zip(self._shot.paths, (locations, rotations), strict=False):
            self.keys.spans[path_name] = [
                Span.straight(frame, frame + 1, a, b) for frame, (a, b) in zip(frames, pairwise(values), strict=False)
            ]
        self._note_swing()

    def exact(self, path: list[Span]) -> Iterator[None]:
        """Keys where the motion changes."""
        shot, turning = self._shot, None
        gap = safe_gap(shot.clock.start, shot.clock.end)
        self._gap = float32.on_grid(gap, float32.step(max(abs(shot.clock.start), abs(shot.clock.end))))
        locations = self.keys.spans["location"] = []
        if self._facing:
            turning = self.keys.spans[shot.paths[1]] = self._facing.spans(path, self._gap, self._steady)
        if turning and self._off_centre:
            track = Track(path)
            for turn in turning:
                for part in track.between(turn.start, turn.end):
                    self._append(locations, self._swung(part, turn))
                    yield
        elif self._steady:
            locations += self._mapped(path, None)
        else:
            for part in path:
                for span in self._sampled(part, None):
                    locations.append(span)
                    yield
        self._note_swing()

    def _append(self, locations: list[Span], spans: list[Span]) -> None:
        """When the object turns at once about its centre, its origin jumps at the same instant."""
        if locations and math.dist(locations[-1].last, spans[0].first) > FIT * self._local_radius():
            locations[-1:] = with_jump(locations[-1], spans[0].first, self._gap)
        locations += spans

    def _local_radius(self) -> float:
        return self._shot.radius / float(np.linalg.norm(self._shot.pose.parent[:3, :3], 2))

    def _swung(self, part: Span, turn: Span) -> list[Span]:
        if turn.shape is Shape.HELD:
            turn = Span.held(turn.start, turn.end, turn.first, turn.first)
            if self._steady:
                return self._mapped([part], turn.first)
        return list(self._sampled(part, turn))

    def _mapped(self, path: list[Span], rotation: Values | None) -> list[Span]:
        """Under a steady pose, mapping the control points maps the whole span."""
        controls = self._locations(np.array([span.controls for span in path]), self._shot.pose, rotation).tolist()
        return [
            Span(span.start, span.end, tuple(a), tuple(b), tuple(c), tuple(d), span.shape)
            for span, (a, b, c, d) in zip(path, controls, strict=True)
        ]

    def _sampled(self, part: Span, turn: Span | None) -> Iterator[Span]:
        radius = self._shot.radius

        def location(frame: float) -> Values:
            rotation = turn.at(frame) if turn else None
            return tuple(self._locations(np.array(part.at(frame)), self._pose_at(frame), rotation).tolist())

        def is_close(frame: float, values: Values) -> bool:
            parent = self._pose_at(frame).parent[:3]
            rounding = 8 * FLOAT32_EPSILON * (np.abs(parent) @ np.abs((*values, 1.0))).max()
            return bool(np.linalg.norm(parent[:, :3] @ np.subtract(values, location(frame))) <= FIT * radius + rounding)

        shortest = least_gap(max(abs(part.start), abs(part.end)), Shape.CURVED)
        return sampled_spans(location, part.start, part.end, is_close, shortest, not self._steady)

    def _note_swing(self) -> None:
        shot = self._shot
        if self._facing and self._off_centre:
            faced = self.keys.spans[shot.paths[1]][0].first
            self.keys.swing = (shot.pose.arm(shot.middle) - shot.pose.arm(shot.middle, faced)).tolist()
