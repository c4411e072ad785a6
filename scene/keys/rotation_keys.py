"""A body's rotation keys, whether it faces along its path or spins. Objects and instances both get theirs here."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import replace

from ...physics import Trajectory
from ...physics.core.arrays import Floats
from ...physics.fit.arc_table import ArcTable
from ...physics.fit.spans import Span, Spline, Track, Values
from ..animation.clock import Clock
from ..animation.key_times import safe_gap
from ..base import float32
from ..inputs.shot import Shot
from ..inputs.transform_chain import Pose
from .facing import Facing
from .spin_keys import Spinning
from .turning import Turning


def key_gap(clock: Clock) -> float:
    """Returns the least time between two keys in this range that Blender will not merge, in frames."""
    return float32.on_grid(safe_gap(clock.start, clock.end), float32.step(max(-clock.start, clock.end)))


class RotationKeys:
    """Fits one body's rotation, by `Facing` or by `Spinning` as its settings say, or only against a pop, or not at all.

    A Roll body has a `table`. `normal_path` is from `exact_spans`.
    Give `pose_at` if a parent or a delta transform turns the body too.
    """

    def __init__(
        self,
        shot: Shot,
        trajectory: Trajectory,
        table: ArcTable | None,
        normal_path: list[Span],
        pose_at: Callable[[float], Pose] | None = None,
    ) -> None:
        settings = shot.settings
        self._shot, self._gap, self._pose_at = shot, key_gap(shot.clock), pose_at
        self._facing: Facing | None = None
        if settings.face_path and settings.turns_smoothly():
            self._facing = Turning(shot, trajectory, pose_at or (lambda _: shot.pose))
        elif settings.face_path:
            self._facing = Facing(settings.forward_axis, settings.up_axis, pose_at or (lambda _: shot.pose), shot.pose)
            if shot.clock.ramp:
                self._facing.steer_by(Track(normal_path), shot.clock.to_normal)
        self._spinning = Spinning(shot, table, self._gap) if table and settings.spins() else None

    @property
    def spins(self) -> bool:
        return self._spinning is not None

    def exact(self, path: list[Span], times: Floats | None = None) -> Generator[None, None, Spline | None]:
        """Returns a spline with as few keys as hold the rotation, or None if it gets none.

        A spin also gets keys at `times`.
        """
        yield from self._prepare(path)
        if self._facing:
            return Spline.of(self._facing.spans(path, self._gap, self._pose_at is None))
        if self._spinning:
            return (yield from self._spinning.exact(times))
        return Spline.of(self._unturned_spans()) if len(self._shot.paths) > 1 else None

    def _unturned_spans(self) -> list[Span]:
        """Returns the spans of a rotation that changes only to make up for each switch of a Child Of constraint."""
        shot, spans = self._shot, []
        start, values = float(shot.clock.start), shot.pose.rotation
        for frame in (frame for frame in shot.chain.switches if start < frame <= shot.clock.end):
            before, after = (
                replace(pose, rotation=values)
                for pose in (shot.chain.arriving_pose(frame), shot.chain.played_pose(frame))
            )
            spans.append(Span.held(start, frame, values, values := after.turned_like(before).rotation))
            start = frame
        return spans + [Span.held(start, shot.clock.end, values, values)] * (start < shot.clock.end)

    def on_frames(self, path: list[Span]) -> Generator[None, None, list[Values]]:
        """Returns the rotation on each whole frame, or nothing if it gets no keys."""
        yield from self._prepare(path)
        frames = range(self._shot.clock.start, self._shot.clock.end + 1)
        if self._spinning:
            return self._spinning.on_frames()
        if self._facing is None:
            return list(map(Track(self._unturned_spans()).at, frames)) if len(self._shot.paths) > 1 else []
        rotations, track = [], Track(path)
        for frame in frames:
            rotations.append(self._facing.advance(path[track.number_at(frame)], frame))
            yield
        return rotations

    def _prepare(self, path: list[Span]) -> Iterator[None]:
        """Sets the headings in holds and before a launch between frames, and reads the turning of a parent."""
        if self._facing and self._shot.holds:
            frame = self._shot.clock.frame
            self._facing.turn_in_hand(path, [(frame(start), frame(end)) for start, end in self._shot.held_times()])
        if self._facing and self._shot.clock.subframe:
            self._facing.face_launch(path)
        if self._spinning and self._pose_at:
            yield from self._spinning.follow_parent(self._pose_at)
