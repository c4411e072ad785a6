"""Keys for the rotation of a ball that spins."""

import math
from collections.abc import Callable, Generator, Iterator

import numpy as np
from mathutils import Matrix

from ...physics.core.arrays import Floats
from ...physics.core.vector_arrays import merged, size
from ...physics.fit.arc_table import ArcTable
from ...physics.fit.orientation import Orientation, inverse, product
from ...physics.fit.spans import Spline, Values
from ..base import float32
from ..base.limits import MOST_TURNS
from ..base.messages import RefusalError
from ..base.tolerances import SPIN_STRAY
from ..inputs.shot import Shot
from ..inputs.transform_chain import Pose
from .rotation_charts import Chart, chart_of, quaternion_of
from .rotation_fit import fitted

# In radians: the turn between two samples, and the most that fits between two keys at the least gap.
_SAMPLE_TURN = 0.2
_FASTEST_TURN = 1.0
# Round a close pass by gimbal lock, samples lie these many least gaps away, out to a few of their usual steps.
_GRADED = np.outer((-1.0, 1.0), np.append(0.0, 1.45 ** np.arange(30))).ravel()
_GRADED_STEPS, _MOST_REFINEMENTS = 3.0, 2
# A sudden change of spin gets a key if it would show this much, in radians, within one sample.
_SUDDEN = 0.02
# In seconds: where two arcs this long meet, the change in their spin's rate gets a key. Samples are no further apart.
_LONG_ARC = 0.1
# A moving parent's turn is read this many times a frame.
_PARENT_READINGS = 4


class Spinning:
    def __init__(self, shot: Shot, table: ArcTable, gap: float) -> None:
        """`gap` is the least time between keys, in frames."""
        self._shot, self._gap = shot, gap
        clock, pose = shot.clock, shot.pose
        self._fastest = _FASTEST_TURN * clock.fps / gap
        self._carrier, start = _carrier_turn(pose), quaternion_of(pose.rotation, pose.rotation_mode)
        self._tumble = Orientation(
            table, self._fastest, start if self._carrier[0] == 1.0 else product(self._carrier, start)
        )
        if (turns := self._tumble.angles.sum() / math.tau) > MOST_TURNS:
            raise RefusalError(
                f'"{shot.name}" would turn {turns:,.0f} times, over the limit of {MOST_TURNS:,}. '
                "Shorten its range, lower its speed or spin, or switch off Key Spin"
            )
        self._carrier_frames: Floats | None = None

    def follow_parent(self, pose_at: Callable[[float], Pose]) -> Iterator[None]:
        """Reads how a parent, or the delta rotation, turns over the range."""
        clock = self._shot.clock
        frames = np.linspace(clock.start, clock.end, _PARENT_READINGS * (clock.end - clock.start) + 1)
        turns = [self._carrier]
        for frame in frames[1:].tolist():
            turn = _carrier_turn(pose_at(frame))
            turns.append(turn if turn @ turns[-1] >= 0.0 else -turn)
            yield
        if np.ptp(turns, axis=0).any():
            self._carrier, self._carrier_frames = np.array(turns), frames

    def on_frames(self) -> list[Values]:
        clock = self._shot.clock
        self._warn(
            math.pi * clock.fps,
            "more than half a turn a frame from frame {:.2f}, which keys on frames cannot hold. Set Keys to Exact",
        )
        frames = np.arange(clock.start, clock.end + 1.0)
        chart = self._chart(self._turns(frames), frames)
        return list(zip(*(chart.to_channel @ chart.values).tolist(), strict=True))

    def exact(self, shared: Floats | None = None) -> Generator[None, None, Spline]:
        """`shared` are frames that must have keys. It yields between steps, which several balls can take in turn."""
        self._warn(self._fastest, "faster than keys can hold from frame {:.2f}, so its spin is shown slower")
        knots = self._kinks() if shared is None else shared
        yield
        frames = merged(knots, self._on_lattice(knots, self._sample_frames(knots)))
        yield
        turns = self._turns(frames)
        yield
        chart = self._chart(turns, frames)
        for _ in range(_MOST_REFINEMENTS):
            yield
            if not len(chart.passes) or not len(fresh := self._round_passes(chart.passes, frames, knots)):
                break
            yield
            order = (frames := np.concatenate([frames, fresh])).argsort(kind="stable")
            frames, turns = frames[order], np.concatenate([turns, self._turns(fresh)]).take(order, axis=0)
            yield
            chart = self._chart(turns, frames)
        return (yield from fitted(frames, chart, np.searchsorted(frames, knots)))

    def _round_passes(self, passes: Floats, frames: Floats, knots: Floats) -> Floats:
        """The samples that are wanted near them, and are not among `frames`."""
        after = np.minimum(frames.searchsorted(passes, "right"), len(frames) - 1)
        steps = ((frames[after] - frames[after - 1]) / self._gap)[:, None]
        near = (np.abs(_GRADED) <= _GRADED_STEPS * steps) & (steps > 2.0)
        wanted = self._on_lattice(knots, (passes[:, None] + _GRADED * self._gap)[near])
        fresh: Floats = wanted[frames[frames.searchsorted(wanted)] != wanted]
        return merged(fresh, fresh[:0]) if len(fresh) else fresh

    def _warn(self, fastest: float, text: str) -> None:
        shot, tumble = self._shot, self._tumble
        if len(over := np.flatnonzero(tumble.peaks > fastest)):
            start, rate = size(tumble.table.spin[:, over[:1]])[0], size(tumble.table.spin_rate[:, over[:1]])[0]
            time = tumble.table.start[over[0]] + ((fastest - start) / rate if start < fastest else 0.0)
            shot.warnings.append(f'"{shot.name}" spins ' + text.format(shot.clock.frame(time)))

    def _turns(self, frames: Floats) -> Floats:
        """In the channel's own space."""
        clock, carrier = self._shot.clock, self._carrier
        if self._carrier_frames is not None:
            carrier = np.array([np.interp(frames, self._carrier_frames, part) for part in carrier.T])
            carrier = (carrier / size(carrier)).T
        turns = self._tumble.at((frames - clock.start) / clock.fps)
        return turns if carrier.size == 4 and carrier[0] == 1.0 else product(inverse(carrier), turns)

    def _chart(self, turns: Floats, frames: Floats) -> Chart:
        pose = self._shot.pose
        return chart_of(turns, frames, pose.rotation_mode, pose.rotation)

    def _kinks(self) -> Floats:
        """The frames at which the spin changes suddenly, with the first and the last."""
        clock, tumble, table = self._shot.clock, self._tumble, self._tumble.table
        spin, rate, duration = tumble.spin, tumble.spin_rate, table.duration
        jump = size(spin[:, 1:] - spin[:, :-1] - rate[:, :-1] * duration[:-1])
        shorter = np.minimum(duration[1:], duration[:-1])
        sample = _SAMPLE_TURN / np.maximum(np.maximum(tumble.peaks[1:], tumble.peaks[:-1]), _SAMPLE_TURN)
        sudden = np.where(table.struck[1:], jump * sample > SPIN_STRAY, jump * np.minimum(shorter, sample) > _SUDDEN)
        sudden |= (shorter > _LONG_ARC) & (size(rate[:, 1:] - rate[:, :-1]) * shorter**2 > _SUDDEN)
        grid = float32.step(max(-clock.start, clock.end))
        kinks = [float(clock.start)]
        for time in table.start[1:][sudden].tolist():
            frame = float32.on_grid(clock.frame(time), grid)
            if frame - kinks[-1] >= self._gap and clock.end - frame >= self._gap:
                kinks.append(frame)
        if len(duration) > 1 and not tumble.peaks[-1]:
            # From rest on, the keys must be level.
            rest = math.ceil(clock.frame(table.start[-1]) / grid) * grid
            rest = kinks[-1] if abs(rest - kinks[-1]) <= grid else max(rest, kinks[-1] + self._gap)
            kinks += [rest] if kinks[-1] < rest <= clock.end - self._gap else []
        return np.array([*kinks, clock.end])

    def _sample_frames(self, knots: Floats) -> Floats:
        """Evenly through the turning, or through the change of spin where that asks for more."""
        clock, tumble, table = self._shot.clock, self._tumble, self._tumble.table
        swerving = table.duration * np.maximum(
            np.sqrt(size(tumble.spin_rate) / (2.0 * _SUDDEN)), (tumble.peaks > 0.0) / _LONG_ARC
        )
        counts = np.append(0.0, np.maximum(tumble.angles / _SAMPLE_TURN, swerving).cumsum())
        times = np.interp(np.arange(counts[-1]), counts, np.append(table.start, clock.duration))
        quarters = knots[:-1] + (knots[1:] - knots[:-1]) * np.array((0.25, 0.5, 0.75))[:, None]
        carried = self._carrier_frames if self._carrier_frames is not None else ()
        return np.concatenate([clock.start + times * clock.fps, quarters.ravel(), carried])

    def _on_lattice(self, knots: Floats, wanted: Floats) -> Floats:
        """Any sample may become a key, so they lie on a lattice of the least gap, clear of the knots."""
        start, gap = knots[0], self._gap
        wanted = start + gap * np.rint((wanted - start) / gap)
        before = knots[1:-1].searchsorted(wanted)
        clear: Floats = wanted[np.minimum(wanted - knots.take(before), knots[1:].take(before) - wanted) >= gap]
        return clear


def _carrier_turn(pose: Pose) -> Floats:
    """The turn of the space in which the rotation channel acts. A mirror turns axes as its opposite does."""
    linear = pose.parent[:3, :3] @ pose.delta_turn
    if (linear == np.eye(3)).all():
        return np.array((1.0, 0.0, 0.0, 0.0))
    left, _, right = np.linalg.svd(linear)
    turn = np.array(Matrix((left @ right * np.sign(np.linalg.det(linear))).tolist()).to_quaternion()[:])
    return np.asarray(turn / math.hypot(*turn), np.float64)
