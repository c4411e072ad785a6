"""From the path of the sphere's centre to the values of a body's own channels."""

import math
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import pairwise

import numpy as np

from ...physics import Trajectory
from ...physics.core.arcs import position_on
from ...physics.core.arrays import Floats
from ...physics.core.tolerances import FIT, FLOAT32_EPSILON, SHORT_CUT
from ...physics.core.vectors import Vec, as_vec
from ...physics.fit.arc_table import ArcTable
from ...physics.fit.spans import Shape, Span, Spline, Track, Values
from ..animation.key_times import least_gap, played
from ..base import float32
from ..inputs.shot import Shot
from ..inputs.transform_chain import Pose
from ..probe.dependencies import jump_frames
from .adaptive_fit import sampled_spans
from .drift_warnings import check_swing, warn_too_fast
from .follow_keys import own_spans, stretches_of
from .key_hold import check_carried
from .path_keys import keyable_spans, on_ramp
from .playback_overlap import is_run_into, overtaken_in_pauses
from .rotation_keys import RotationKeys, key_gap

# A count. Whenever so many sampled keys fall within one frame, the tolerance doubles, so that the fit comes to an end.
_MOST_KEYS_A_FRAME = 32
# In radii: how far a parent's sampled motion may be from the true one. It adds to the fit's error, so is far smaller.
_PARENT_FIT = 0.1 * FIT


def pose_reader(shot: Shot, trajectory: Trajectory, tolerance: float) -> Callable[[float], Pose] | None:
    """Returns the function that gives a body's pose at a frame, or None if one pose serves for all.

    A parent's motion may be interpolated, and is then true to `tolerance` where the body is.
    """
    chain, off_centre, is_turned = shot.chain, bool(shot.middle.any()), len(shot.paths) > 1

    def ridden_pose(frame: float) -> Pose:
        centre = position_on(trajectory.arcs, shot.clock.time(frame))
        return chain.ridden_pose(shot.pose, frame, np.array(centre), tolerance)

    if chain.is_steady(off_centre, is_turned):
        return None
    return cache(ridden_pose if chain.only_rides(off_centre, is_turned) else chain.played_pose)


class ChannelFitter:
    """Turns the path of one body's centre into splines for its location and rotation channels.

    It allows for a parent, for delta transforms, and for an origin that is off the sphere's centre. A Roll body has a
    `table`. Call `exact` or `on_frames`, which yield wherever they can be paused, and then read `splines`.
    """

    def __init__(self, shot: Shot, trajectory: Trajectory, table: ArcTable | None, path: list[Span]) -> None:
        #: The path of the centre in normal frames, from `exact_spans`.
        self.normal_path = path
        #: The result, for each baked property.
        self.splines: dict[str, Spline] = {}
        #: The path of the centre, at the times of its keys.
        self.centres: list[Span] = []
        # The intervals of frames in which the location waits for a jump of the rotation.
        self._pauses: list[tuple[float, float]] = []
        self._shot, self._trajectory, self._off_centre = shot, trajectory, bool(shot.middle.any())
        self._gap = key_gap(shot.clock)
        pose_at = pose_reader(shot, trajectory, _PARENT_FIT * shot.bare_fit_radius)
        #: Whether it can be keyed without a look at other frames.
        self.is_steady = pose_at is None
        self._pose_at: Callable[[float], Pose] = pose_at or (lambda _: shot.pose)
        self._jumps = [] if self.is_steady else jump_frames(shot.obj)
        # In radii: how far sampled keys may miss the path.
        self._tolerance = FIT
        self._rotation = RotationKeys(shot, trajectory, table, path, pose_at)

    def _locations(self, centres: Floats, pose: Pose, rotation: Values | None) -> Floats:
        """Returns the values of the location channel that put the sphere's centre at these points of the world."""
        shot = self._shot
        if pose is shot.pose and (rotation is None or not self._off_centre):
            # Measured from the start, so that a coordinate which the body keeps is keyed exactly as it was.
            locations: Floats = pose.location + (centres - shot.body.position) @ pose.to_parent.T
            return locations
        return (centres - shot.offset - pose.parent[:3, 3]) @ pose.to_parent.T - pose.arm(shot.middle, rotation)

    def on_frames(self) -> Iterator[None]:
        """Fills `splines` with a key on each whole frame."""
        path = on_ramp(self.normal_path, self._shot)
        clock, track, self.centres = self._shot.clock, Track(path), path
        frames = range(clock.start, clock.end + 1)
        locations: list[Values] = []
        rotations = yield from self._rotation.on_frames(path)
        for number, frame in enumerate(frames):
            span = path[track.number_at(frame)]
            locations.append(self._location(span.at(frame), frame, rotations[number] if rotations else None))
            yield
        for path_name, values in zip(self._shot.paths, (locations, rotations), strict=False):
            self.splines[path_name] = Spline.straight(np.array(frames, np.float64), np.array(values).T)

    def exact(self) -> Iterator[None]:
        """Fills `splines` with keys where the motion changes, also between frames."""
        path = on_ramp(self.normal_path, self._shot)
        # An origin that is off centre swings as the body faces its way, so it cannot keep its own keys.
        if self._shot.follows and not (self._off_centre and self._shot.settings.face_path):
            self.centres = []
            yield from self._collect(self._follow_spans(Track(path)))
            if turning := (yield from self._rotation.exact(path)):
                self.splines[self._shot.paths[1]] = turning
        else:
            yield from self._fit_launched(path)
        if not self.is_steady:
            track, keys = Track(self.centres), self.splines["location"].times.tolist()
            yield from check_carried(self._shot, track, keys, partial(self._centre_in_hold, track))

    def played_centres(self) -> list[Span]:
        """Returns `centres`, but standing still wherever the location waits for a jump of the rotation."""
        if not self._pauses:
            return self.centres
        path, spans, frame = Track(self.centres), [], self.centres[0].start
        for start, end in self._pauses:
            spans += path.between(frame, start) if frame < start else []
            spans.append(Span.held(start, end, path.at(start), path.at(end)))
            frame = end
        return spans + (path.between(frame, path.knots[-1]) if frame < path.knots[-1] else [])

    def _centre_in_hold(self, path: Track, key: float, frame: float) -> Vec:
        """Returns where the centre is at `frame`, if the location still has the value that it has at `key`."""
        centre = path.at(frame)
        miss = np.subtract(self._location(path.at(key), key, None), self._location(centre, frame, None))
        return as_vec((centre + self._pose_at(frame).parent[:3, :3] @ miss).tolist())

    def _fit_launched(self, path: list[Span]) -> Iterator[None]:
        """Fits the location, and any rotation, of a body that keeps none of its own keys."""
        shot = self._shot
        may_curve = not self.is_steady or (self._rotation.spins and self._off_centre)
        self.centres = path = keyable_spans(path, shot, self._trajectory, may_curve)
        centres = Spline.of(path)
        turning = yield from self._rotation.exact(path, centres.times if self._off_centre else None)
        if turning and self._off_centre:
            yield from self._collect(self._off_centre_spans(Track(path), turning.spans()))
            check_swing(shot, turning, self.splines["location"])
            shot.notices.extend(overtaken_in_pauses(shot, self._trajectory, self._pauses, Track(path)))
        elif self.is_steady:
            self.splines["location"] = self._mapped(centres, None)
        else:
            yield from self._collect(span for part in path for span in self._sampled(part, None))
        if turning:
            self.splines[shot.paths[1]] = turning

    def _follow_spans(self, path: Track) -> Iterator[Span]:
        """Yields a Follow body's location spans: its own animation, and the repaired path where it left that.

        It also fills `centres`.
        """
        shot = self._shot
        for start, end, offset in stretches_of(self._trajectory, shot):
            if offset is not None:
                self.centres += path.between(start, end)
                yield from own_spans(shot, start, end, offset, self._pose_at)
                continue
            parts = keyable_spans(path.between(start, end), shot, self._trajectory, not self.is_steady)
            self.centres += parts
            if self.is_steady:
                yield from self._mapped(Spline.of(parts), None).spans()
            else:
                yield from (span for part in parts for span in self._sampled(part, None))

    def _collect(self, spans: Iterator[Span]) -> Iterator[None]:
        """Stores these spans as the location's spline. Sampled ones are slow to come, so it pauses after each."""
        locations: list[Span] = []
        for span in spans:
            locations.append(span)
            yield
        self.splines["location"] = Spline.of(locations)

    def _location(self, centre: Values, frame: float, rotation: Values | None) -> Values:
        """Returns the value of the location channel that puts the sphere at `centre` at this frame."""
        return tuple(self._locations(np.array(centre), self._pose_at(frame), rotation).tolist())

    def _off_centre_spans(self, path: Track, turning: list[Span]) -> Iterator[Span]:
        """Yields the location spans of an origin that circles the sphere's centre. It jumps when the rotation does."""
        for turn in turning:
            held = turn.shape is Shape.HELD
            stop = self._pause_start(turn, path) if held and turn.last != turn.first else turn.end
            for part in path.between(turn.start, stop) if stop > turn.start else ():
                if held and self.is_steady:
                    yield from self._mapped(Spline.of([part]), turn.first).spans()
                else:
                    yield from self._sampled(part, turn._replace(last=turn.first) if held else turn)
            if stop < turn.end:
                self._pauses.append((stop, turn.end))
                before = self._location(path.at(stop), stop, turn.first)
                yield Span.held(stop, turn.end, before, self._location(path.at(turn.end), turn.end, turn.last))

    def _pause_start(self, turn: Span, path: Track) -> float:
        """Returns the frame from which the location holds, before the rotation jumps at the end of `turn`.

        The hold is shortened if a parent would carry the body off in it, or something would run into the body.
        """
        pause = self._gap if turn.end - turn.start >= 2 * self._gap else turn.end - turn.start
        centre = path.at(turn.end)
        at_end = self._location(centre, turn.end, turn.first)
        while pause >= 2 * least_gap(turn.end, Shape.HELD):
            start = float32.rounded(turn.end - pause)
            is_overtaken = is_run_into(self._shot, as_vec(path.at(start)), turn.end)
            if not is_overtaken and self._is_close(start, at_end, centre, turn.first):
                break
            pause /= 2
        return float32.rounded(turn.end - pause)

    def _mapped(self, centres: Spline, rotation: Values | None) -> Spline:
        """Returns the location spline for a spline of centres, under a steady pose.

        The map is then affine, so mapping the control points maps the whole span.
        """
        controls = self._locations(centres.controls.transpose(0, 2, 1), self._shot.pose, rotation)
        return centres._replace(controls=controls.transpose(0, 2, 1))

    def _sampled(self, part: Span, turn: Span | None) -> Iterator[Span]:
        """Yields location spans for one span of the centre's path, fitted to samples. `turn` is the rotation then."""

        def wanted(frame: float) -> tuple[Values, Values | None]:
            return part.at(frame), played(turn, frame) if turn else None

        def location(frame: float) -> Values:
            centre, rotation = wanted(frame)
            return self._location(centre, frame, rotation)

        def is_close(frame: float, values: Values) -> bool:
            return self._is_close(frame, values, *wanted(frame))

        shortest = least_gap(max(abs(part.start), abs(part.end)), Shape.STRAIGHT)
        recent: deque[float] = deque(maxlen=_MOST_KEYS_A_FRAME)
        for start, end in pairwise(self._knots(part, 2.0 * shortest)):
            for span in sampled_spans(location, start, end, is_close, shortest, not self.is_steady):
                recent.append(span.start)
                if len(recent) == _MOST_KEYS_A_FRAME and span.start - recent[0] < 1.0:
                    recent.clear()
                    self._double_tolerance(span.start)
                yield span

    def _knots(self, part: Span, gap: float) -> list[float]:
        """Returns the span's ends and the frames between at which a parent jumps, at least `gap` apart.

        Only a key at the very time of a parent's jump is played in step with it.
        """
        knots = [part.start]
        for frame in self._jumps[bisect_left(self._jumps, part.start) : bisect_left(self._jumps, part.end - gap)]:
            if frame - knots[-1] >= gap:
                knots.append(frame)
        return [*knots, part.end]

    def _is_close(self, frame: float, location: Values, centre: Values, rotation: Values | None) -> bool:
        """Whether this location puts the sphere at `centre`."""
        linear = self._pose_at(frame).parent[:3, :3]
        miss = linear @ np.subtract(location, self._location(centre, frame, rotation))
        tolerance = self._tolerance * self._shot.bare_fit_radius
        return math.hypot(*miss) <= tolerance + FLOAT32_EPSILON * math.hypot(*centre)

    def _double_tolerance(self, frame: float) -> None:
        """Doubles the tolerance of sampled keys, and warns as it passes `SHORT_CUT`.

        Keys this dense are following the rounding in a parent's animation, and would never end.
        """
        if self._tolerance <= SHORT_CUT < 2 * self._tolerance:
            warn_too_fast(self._shot, frame)
        self._tolerance *= 2
