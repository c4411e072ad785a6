"""Keys for the rotation of a ball that spins."""

import math
from collections.abc import Callable, Generator, Iterator
from itertools import pairwise

import numpy as np
from mathutils import Matrix

from ...physics.core.arrays import Floats
from ...physics.core.vector_arrays import merged, size
from ...physics.fit.arc_table import ArcTable
from ...physics.fit.orientation import Orientation, inverse, product
from ...physics.fit.spans import Span, Spline, Values
from ..base import float32
from ..base.language import say
from ..base.notices import Notice
from ..base.rotations import nearest_values, turn_matrix
from ..base.tolerances import SPIN_STRAY
from ..inputs.shot import Shot
from ..inputs.transform_chain import Pose
from .rotation_charts import Chart, chart_of, quaternion_of, times_near
from .rotation_fit import fitted
from .spin_limits import check_turns, first_faster_than, warn_if_too_fast_for_frames

# In radians: the turn between two samples. The fit is checked only at samples, so a larger one could hide errors.
_SAMPLE_TURN = 0.2
# In radians: the most that a ball turns between two keys at the least gap. A faster spin is shown slower.
_FASTEST_TURN = 1.0
# A count: the most rounds of adding samples near gimbal lock. Each charts all samples again.
_MOST_REFINEMENTS = 2
# In radians. A sudden change of spin gets a key if it would show this much within one sample.
_SUDDEN = 0.02
# In seconds. Where two arcs this long meet, a change in angular acceleration can get a key. While a ball spins, samples
# are no further apart.
_LONG_ARC = 0.1
# A count: how often in each frame a moving parent's rotation is read. In between it is interpolated.
_PARENT_READINGS = 4


class Spinning:
    """Samples a ball's orientation, and turns it into keys of its rotation channel.

    `gap` is the least time between keys, in frames. Raises `RefusalError` if the ball turns too many times.
    """

    def __init__(self, shot: Shot, table: ArcTable, gap: float) -> None:
        self._shot, self._gap = shot, gap
        clock, pose = shot.clock, shot.pose
        self._fastest = _FASTEST_TURN * clock.least_fps / gap
        self._space_turn, start = space_turn_of(pose), quaternion_of(pose.rotation, pose.rotation_mode)
        self._orientation = Orientation(
            table, self._fastest, start if self._space_turn[0] == 1.0 else product(self._space_turn, start)
        )
        check_turns(shot, self._orientation)
        # If the channel's space turns: the frames at which it was read. `_space_turn` then has a row for each.
        self._space_frames: Floats | None = None
        # The frames on which that space jumps, so that the channel must too.
        self._switches: list[float] = []

    def follow_parent(self, pose_at: Callable[[float], Pose]) -> Iterator[None]:
        """Reads how a parent, or the delta rotation, turns over the range."""
        clock = self._shot.clock
        frames = np.linspace(clock.start, clock.end, _PARENT_READINGS * (clock.end - clock.start) + 1)
        self._switches = [frame for frame in self._shot.chain.switches if clock.start + self._gap < frame <= clock.end]
        frames = np.union1d(frames, [frame - early for frame in self._switches for early in (0.0, self._gap)])
        turns = [self._space_turn]
        for frame in frames[1:].tolist():
            turn = space_turn_of(pose_at(frame))
            turns.append(turn if turn @ turns[-1] >= 0.0 else -turn)
            yield
        if np.ptp(turns, axis=0).any():
            self._space_turn, self._space_frames = np.array(turns), frames

    def on_frames(self) -> list[Values]:
        """Returns the channel's values on each whole frame. It warns if the ball spins too fast for those."""
        clock = self._shot.clock
        warn_if_too_fast_for_frames(self._shot, self._orientation)
        return self._values_at(np.arange(clock.start, clock.end + 1.0))

    def exact(self, shared: Floats | None = None) -> Generator[None, None, Spline]:
        """Returns a spline with few keys that holds the spin. `shared` are frames that must have keys.

        It yields between steps, which several balls can take in turn.
        """
        if (frame := first_faster_than(self._shot.clock, self._orientation, self._fastest)) is not None:
            text = say(
                '"{name}" spins faster than keys can hold from frame {frame:.2f}, so its spin is shown slower',
                name=self._shot.name,
                frame=frame,
            )
            self._shot.notices.append(Notice(say("Its spin is shown slower"), text, frame))
        knots = self._with_corners(self._kinks() if shared is None else shared)
        if not self._switches:
            return (yield from self._fitted(knots))
        spans: list[Span] = []
        for first, switch in pairwise([knots[0], *self._switches, knots[-1] + self._gap]):
            last = knots[-1] if switch > knots[-1] else float32.rounded(switch - self._gap)
            inner = knots[(knots >= first + self._gap) & (knots <= last - self._gap)]
            part = (yield from self._fitted(np.array([first, *inner, last]))).spans() if last > first else []
            value = part[0].first if part else self._values_at(np.array([first, first + self._gap]))[0]
            spans += [Span.held(spans[-1].end, first, spans[-1].last, value), *part] if spans else part
        return Spline.of(spans)

    def _values_at(self, frames: Floats) -> list[Values]:
        chart = self._chart(self._rotations_at(frames), frames)
        return list(zip(*(chart.to_channel @ chart.values).tolist(), strict=True))

    def _fitted(self, knots: Floats) -> Generator[None, None, Spline]:
        """Returns a spline from the first of the knots to the last, with keys on them all."""
        yield
        frames = merged(knots, self._on_lattice(knots, self._sample_frames(knots)))
        yield
        turns = self._rotations_at(frames)
        yield
        chart = self._chart(turns, frames)
        for _ in range(_MOST_REFINEMENTS):
            yield
            if not len(chart.passes) or not len(fresh := self._samples_near(chart.passes, frames, knots)):
                break
            yield
            order = (frames := np.concatenate([frames, fresh])).argsort(kind="stable")
            frames, turns = frames[order], np.concatenate([turns, self._rotations_at(fresh)]).take(order, axis=0)
            yield
            chart = self._chart(turns, frames)
        return (yield from fitted(frames, chart, np.searchsorted(frames, knots)))

    def _samples_near(self, passes: Floats, frames: Floats, knots: Floats) -> Floats:
        """Returns the frames to sample round these close passes by a singularity, but for those among `frames`."""
        wanted = self._on_lattice(knots, times_near(passes, frames, self._gap))
        fresh: Floats = wanted[frames[frames.searchsorted(wanted)] != wanted]
        return merged(fresh, fresh[:0]) if len(fresh) else fresh

    def _rotations_at(self, frames: Floats) -> Floats:
        """Returns the ball's orientation at these frames, as quaternions in the channel's own space."""
        clock, space_turn = self._shot.clock, self._space_turn
        if self._space_frames is not None:
            space_turn = np.array([np.interp(frames, self._space_frames, part) for part in space_turn.T])
            space_turn = (space_turn / size(space_turn)).T
        times = clock.times(frames)
        orientation, shot = self._orientation, self._shot
        turns = orientation.looping_at(times, shot.held_times()) if shot.is_closed else orientation.at(times)
        return turns if space_turn.size == 4 and space_turn[0] == 1.0 else product(inverse(space_turn), turns)

    def _chart(self, turns: Floats, frames: Floats) -> Chart:
        mode, first = self._shot.pose.rotation_mode, self._shot.pose.rotation
        if frames[0] != self._shot.clock.start:
            first = nearest_values(turn_matrix(turns[0].tolist(), "QUATERNION"), mode, first)
        return chart_of(turns, frames, mode, first)

    def _kinks(self) -> Floats:
        """Returns the frames at which the spin changes suddenly, with the first and the last."""
        clock, orientation, table = self._shot.clock, self._orientation, self._orientation.table
        spin, rate, duration = orientation.spin, orientation.spin_rate, table.duration
        jump = size(spin[:, 1:] - spin[:, :-1] - rate[:, :-1] * duration[:-1])
        shorter = np.minimum(duration[1:], duration[:-1])
        sample = _SAMPLE_TURN / np.maximum(np.maximum(orientation.peaks[1:], orientation.peaks[:-1]), _SAMPLE_TURN)
        sudden = np.where(table.struck[1:], jump * sample > SPIN_STRAY, jump * np.minimum(shorter, sample) > _SUDDEN)
        sudden |= (shorter > _LONG_ARC) & (size(rate[:, 1:] - rate[:, :-1]) * shorter**2 > _SUDDEN)
        grid = float32.step(max(-clock.start, clock.end))
        kinks = [float(clock.start)]
        for time in table.start[1:][sudden].tolist():
            frame = float32.on_grid(clock.frame(time), grid)
            if frame - kinks[-1] >= self._gap and clock.end - frame >= self._gap:
                kinks.append(frame)
        if len(duration) > 1 and not orientation.peaks[-1]:
            # From rest on, the keys must be level.
            rest = math.ceil(clock.frame(table.start[-1]) / grid) * grid
            rest = kinks[-1] if abs(rest - kinks[-1]) <= grid else max(rest, kinks[-1] + self._gap)
            kinks += [rest] if kinks[-1] < rest <= clock.end - self._gap else []
        return np.array([*kinks, clock.end])

    def _with_corners(self, knots: Floats) -> Floats:
        """Adds the corners of a speed ramp at which the ball spins, where there is room for their keys."""
        clock, orientation = self._shot.clock, self._orientation
        for corner in clock.ramp.corners if clock.ramp else ():
            arc = max(int(orientation.table.start.searchsorted(clock.time(corner), "right")) - 1, 0)
            if knots[0] < corner < knots[-1] and orientation.peaks[arc] and np.abs(knots - corner).min() >= self._gap:
                knots = np.insert(knots, knots.searchsorted(corner), corner)
        return knots

    def _sample_frames(self, knots: Floats) -> Floats:
        """Returns the frames to sample: evenly through the turning, or the change of spin where that asks for more.

        They also include the quarters between knots, and the frames at which a turning parent was read.
        """
        clock, orientation, table = self._shot.clock, self._orientation, self._orientation.table
        for_change = table.duration * np.maximum(
            np.sqrt(size(orientation.spin_rate) / (2.0 * _SUDDEN)), (orientation.peaks > 0.0) / _LONG_ARC
        )
        counts = np.append(0.0, np.maximum(orientation.angles / _SAMPLE_TURN, for_change).cumsum())
        times = np.interp(np.arange(counts[-1]), counts, np.append(table.start, clock.duration))
        quarters = knots[:-1] + (knots[1:] - knots[:-1]) * np.array((0.25, 0.5, 0.75))[:, None]
        parent_frames = self._space_frames if self._space_frames is not None else ()
        return np.concatenate([clock.frames(times), quarters.ravel(), parent_frames, self._ramp_frames(knots)])

    def _ramp_frames(self, knots: Floats) -> Floats:
        """Returns frames to sample wherever Time Scale changes, however little the ball turns there."""
        if (ramp := self._shot.clock.ramp) is None:
            return np.zeros(0)
        ends = np.array([knots[0], *ramp.knots_between(knots[0], knots[-1]), knots[-1]])
        return np.asarray(ends[:-1] + np.diff(ends) * np.arange(4)[:, None] / 4).ravel()

    def _on_lattice(self, knots: Floats, wanted: Floats) -> Floats:
        """Returns the wanted frames rounded to a lattice of the least gap, without those within a gap of a knot.

        Any sample may become a key, so no two may be closer than that.
        """
        start, gap = knots[0], self._gap
        wanted = start + gap * np.rint((wanted - start) / gap)
        before = knots[1:-1].searchsorted(wanted)
        clear: Floats = wanted[np.minimum(wanted - knots.take(before), knots[1:].take(before) - wanted) >= gap]
        return clear


def space_turn_of(pose: Pose) -> Floats:
    """Returns the rotation of the space in which the rotation channel acts, as a quaternion."""
    if (pose.parent[:3, :3] @ pose.delta_turn == np.eye(3)).all():
        return np.array((1.0, 0.0, 0.0, 0.0))
    turn = np.array(Matrix(pose.space_turn().tolist()).to_quaternion()[:])
    return np.asarray(turn / math.hypot(*turn), np.float64)
