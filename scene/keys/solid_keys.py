"""Keys for a solid: a location and a rotation that together keep every point of it where it was simulated."""

from collections.abc import Generator, Iterable, Iterator
from functools import cached_property

import numpy as np

from ...physics import Trajectory
from ...physics.core.arrays import Floats
from ...physics.core.tolerances import FLOAT32_EPSILON
from ...physics.core.vector_arrays import merged, size
from ...physics.fit.arc_table import ArcTable
from ...physics.fit.least_squares import divided
from ...physics.fit.pose_fit import PoseFit
from ...physics.fit.solid_motion import SolidMotion
from ...physics.fit.spans import Shape, Span, Spline
from ...physics.kinematic.moving_ball import MovingBall
from ..animation.key_times import least_gaps, on_shared_grids, on_stored_frames
from ..base import float32
from ..base.rotations import rotation_path
from ..base.tolerances import COMPANY_STRAY, FINEST_GAP, SNAP, SOLID_STRAY
from ..inputs.shot import Shot
from ..probe.dependencies import jump_frames
from .channels import pose_reader
from .drift_warnings import check_solid_swing, check_solid_turns, warn_too_fast
from .key_hold import SolidKeyShifts
from .path_keys import check_within_float32, exact_spans, on_ramp
from .rotation_charts import Chart, times_near
from .rotation_keys import key_gap
from .solid_channels import LOCATION, UNIT, SolidChannels
from .spin_limits import check_turns, warn_if_too_fast_for_frames

# A share of the tolerance that the error may reach at the samples. The rest is for the frames between, for the chart
# and for rounding.
_AT_SAMPLES = 0.75
# A count: the most rounds of adding samples near gimbal lock, before each fit.
_MOST_REFINEMENTS = 4
# A count: how often in each frame a moving parent is read at the least.
_PARENT_READINGS = 4
# A share of the tolerance: how far a parent's sampled motion may be from the true one.
_PARENT_FIT = 0.05
# In float32 steps of the coordinates: the noise in what is read of a moving parent, which no fit should follow.
_PARENT_NOISE = 4.0
# A count. A fit under a parent that asks for so many samples a frame is following jitter, and is ended.
_MOST_SAMPLES_A_FRAME = 200
# A factor: besides those, it may have so many times the samples that it began with.
_MOST_GROWTH = 8
# A count: the samples in each stretch of a speed ramp, any of which may have a detail of its own.
_RAMP_SAMPLES = 4


def tolerance_of(shot: Shot) -> float:
    """Returns how far the keys may take any point of a solid from where it was simulated."""
    layers, name = shot.body.layers, shot.name
    radii = [other.radius for other in shot.company if other.layers & layers and other.name != name]
    radii += [mover.thickness for mover in shot.movers if isinstance(mover, MovingBall)]
    return min(SOLID_STRAY * shot.body.radius, COMPANY_STRAY * min(radii, default=np.inf))


class SolidFitter:
    """Does for a solid what `ChannelFitter` does for a sphere. Raises `RefusalError` if keys cannot hold its motion.

    Both channels are fitted to the same samples, on frames that Blender can show. Where they both change quickly they
    have the same keys, so that a key's hold or a rounded handle only shows a true pose a little early or late.
    """

    def __init__(self, shot: Shot, trajectory: Trajectory) -> None:
        #: The result, for each baked property.
        self.splines: dict[str, Spline] = {}
        self._shot, self._trajectory, self._table = shot, trajectory, ArcTable(trajectory)
        self._motion, self._tolerance = SolidMotion(self._table), tolerance_of(shot)
        # A joint is refused if its parent moves it.
        is_fixed = shot.is_instance or (shot.body.solid and shot.body.solid.joint)
        pose_at = None if is_fixed else pose_reader(shot, trajectory, _PARENT_FIT * self._tolerance)
        #: Whether it can be keyed without a look at other frames.
        self.is_steady = pose_at is None
        self._channels = SolidChannels(shot, self._motion, self._tolerance, pose_at)
        if not self._channels.has_one_angle:
            check_turns(shot, self._motion.orientation)
        self._jumps = np.array([] if self.is_steady else jump_frames(shot.obj), np.float64)
        self._jumps = self._jumps[(self._jumps > shot.clock.start) & (self._jumps <= shot.clock.end)]

    @cached_property
    def normal_path(self) -> list[Span]:
        """The path of its position in normal frames. Only outputs need it."""
        return exact_spans(self._trajectory, self._table, self._shot)

    @property
    def centres(self) -> list[Span]:
        """The same path in the frames that show it."""
        return on_ramp(self.normal_path, self._shot)

    def on_frames(self) -> Iterator[None]:
        """Fills `splines` with a key on each whole frame."""
        shot, channels = self._shot, self._channels
        if not channels.has_one_angle:
            warn_if_too_fast_for_frames(shot, self._motion.orientation)
        frames = np.arange(shot.clock.start, shot.clock.end + 1.0)
        table = yield from self._sampled(frames)
        chart = channels.chart(frames, table)
        self._store(Spline.straight(frames, table[LOCATION]), Spline.straight(frames, chart.values), chart)

    def exact(self) -> Iterator[None]:
        """Fills `splines` with keys where the motion changes, also between frames."""
        clock, needed = self._shot.clock, self._needed_frames()
        kinks, sharpness, frames = self._first_samples(needed)
        table, keys = (yield from self._sampled(frames)), needed
        most = _MOST_GROWTH * len(frames) + _MOST_SAMPLES_A_FRAME * (clock.end - clock.start)
        while True:
            frames, table, chart = yield from self._charted(frames, table)
            fit = self._fit(frames, table, chart, _at_nearest(frames, kinks, sharpness))
            knots = fit.split(frames.searchsorted(keys))
            yield
            if not len(fresh := _with_room(fit.times_needed(knots), frames)):
                break
            if len(frames) + len(fresh) > most and not self.is_steady:
                warn_too_fast(self._shot, float(fresh[0]))
                break
            keys = frames[knots]
            frames, table = yield from self._with_samples(frames, table, fresh)
        knots = fit.thinned(knots, frames.searchsorted(needed))
        time_error = max(SNAP, float32.step(max(-clock.start, clock.end)))
        location, turning = map(self._playable, self._shifted(fit.splines(knots, time_error)))
        self._store(location, turning, chart)
        if not self._channels.has_one_angle:
            self._check_crowded(frames)

    def _check_crowded(self, frames: Floats) -> None:
        """Looks how far it turns between the samples that have no room for another."""
        places, clock = np.flatnonzero(np.diff(frames) < 2.0 * least_gaps(frames[1:])), self._shot.clock
        ends = np.array([[clock.time(frame) for frame in frames[each].tolist()] for each in (places, places + 1)])
        before, after = self._motion.turned_by(ends)
        check_solid_turns(self._shot, frames[places], after - before, self._channels.reach)

    def _sampled(self, frames: Floats) -> Generator[None, None, Floats]:
        table = yield from self._channels.sampled(frames)
        check_within_float32(self._shot, np.abs(table[LOCATION]).max())
        return table

    def _needed_frames(self) -> Floats:
        """Returns the frames that get keys in any case: at the ends of the range and of each rest, and at each jump."""
        clock, jumps = self._shot.clock, self._jumps
        begins, ends = self._motion.rests().tolist()
        # They are rounded into the rest, so that its keys are level.
        begins = on_stored_frames(np.array([clock.frame(time) for time in begins]), np.ceil)
        ends = on_stored_frames(np.array([clock.frame(time, latest=True) for time in ends]), np.floor)
        needed = np.array((clock.start, clock.end), np.float64)
        corners = clock.ramp.corners if clock.ramp else ()
        for wanted in ([clock.launch], jumps, jumps - least_gaps(jumps), corners, begins, ends):
            needed = merged(needed, _with_room(np.array(wanted, np.float64), needed))
        return needed

    def _first_samples(self, needed: Floats) -> tuple[Floats, Floats, Floats]:
        """Returns the frames of the kinks, their sharpness as `PoseFit` takes it, and all the frames to begin with."""
        clock, channels = self._shot.clock, self._channels
        times, sharpness, inner = self._motion.samples(channels.reach, self._tolerance, not channels.has_one_angle)
        kinks, others = clock.frames(times), [clock.frames(inner)]
        if clock.ramp:
            ends = np.array([clock.start, *clock.ramp.knots_between(clock.start, clock.end), clock.end], np.float64)
            others += [ends, divided(ends[:-1], np.diff(ends), np.full(len(ends) - 1, _RAMP_SAMPLES))]
        if not self.is_steady:
            others.insert(0, np.arange(clock.start, clock.end, 1 / _PARENT_READINGS))
        # Late in the timeline a kink may lie well between two frames that Blender can show, and then it takes both.
        coarse = kinks[least_gaps(kinks) > FINEST_GAP]
        frames = needed
        for wanted in (kinks, on_stored_frames(coarse, np.floor), on_stored_frames(coarse, np.ceil), *others):
            frames = merged(frames, _with_room(wanted, frames))
        return kinks, sharpness / (clock.fps * self._tolerance), frames

    def _with_samples(
        self, frames: Floats, table: Floats, fresh: Floats
    ) -> Generator[None, None, tuple[Floats, Floats]]:
        """Returns the frames and the table of their samples, with those of the `fresh` frames among them."""
        more = yield from self._sampled(fresh)
        order = (frames := np.concatenate([frames, fresh])).argsort(kind="stable")
        return frames[order], np.concatenate([table, more], axis=1).take(order, axis=1)

    def _charted(self, frames: Floats, table: Floats) -> Generator[None, None, tuple[Floats, Floats, Chart]]:
        """Adds samples wherever the rotation passes close by a singularity. Returns all, with their chart."""
        chart = self._channels.chart(frames, table)
        for _ in range(_MOST_REFINEMENTS):
            if not len(chart.passes) or not len(
                fresh := _with_room(times_near(chart.passes, frames, FINEST_GAP), frames)
            ):
                break
            frames, table = yield from self._with_samples(frames, table, fresh)
            chart = self._channels.chart(frames, table)
        return frames, table, chart

    def _fit(self, frames: Floats, table: Floats, chart: Chart, sharpness: Floats) -> PoseFit:
        shot, tolerance = self._shot, _AT_SAMPLES * self._tolerance
        if not self.is_steady:
            furthest = (size(table[LOCATION]) * table[UNIT]).max() + np.abs(shot.pose.parent[:3, 3]).max()
            tolerance += _PARENT_NOISE * FLOAT32_EPSILON * (furthest + self._channels.reach)
        weights = np.concatenate([table[[UNIT] * 3], chart.weights * self._channels.reach]) / tolerance
        return PoseFit(frames, np.concatenate([table[LOCATION], chart.values]), weights, sharpness, key_gap(shot.clock))

    def _shifted(self, splines: Iterable[Spline]) -> Iterable[Spline]:
        """Returns the splines with their keys moved, where a mover would get in while Blender holds them."""
        # A key must stay in step with a parent that moves.
        if not (self._shot.movers and self.is_steady):
            return splines
        shifts = SolidKeyShifts(self._shot, self._motion, self._trajectory.impacts)
        return [spline._replace(times=shifts.shifted(spline.times)) for spline in splines]

    def _playable(self, spline: Spline) -> Spline:
        """Returns the spline with a hold before each jump of a parent, and with handles only where there is room."""
        times, controls, shapes = spline
        lengths, least = np.diff(times), least_gaps(times[1:])
        is_held = np.isin(times[1:], self._jumps) & (lengths < 2.0 * least) if len(self._jumps) else False
        is_brief = lengths < 3.0 * least
        controls = np.where(
            is_brief, Spline.straight(times, np.append(controls[0], controls[3, :, -1:], 1)).controls, controls
        )
        shapes = np.where(is_held, Shape.HELD.value, np.where(is_brief, Shape.STRAIGHT.value, shapes))
        return Spline(on_shared_grids(times, (controls != controls[0]).any(axis=(0, 1)) & ~is_brief), controls, shapes)

    def _store(self, location: Spline, charted: Spline, chart: Chart) -> None:
        controls = np.einsum("ij,cjn->cin", chart.to_channel, charted.controls) + self._channels.zero[:, None]
        turn = rotation_path(self._shot.pose.rotation_mode)
        self.splines = {"location": location, turn: charted._replace(controls=controls)}
        check_solid_swing(self._shot, self.splines[turn])


def _at_nearest(frames: Floats, times: Floats, amounts: Floats) -> Floats:
    """Returns for each frame the sum of the amounts whose times are nearest to it."""
    nearest = (0.5 * (frames[1:] + frames[:-1])).searchsorted(times)
    return np.asarray(np.bincount(nearest, amounts, len(frames)), np.float64)


def _with_room(wanted: Floats, frames: Floats) -> Floats:
    """Returns the wanted frames as Blender stores them, in order, if they lie among `frames` with room for a key."""
    if not len(wanted):
        return wanted
    wanted = np.sort(on_stored_frames(wanted))
    after, least = frames[1:-1].searchsorted(wanted), least_gaps(wanted)
    has_room = np.minimum(wanted - frames[after], frames[1:][after] - wanted) >= least
    wanted, least = wanted[has_room], least[has_room]
    # Of several in a row that are too close, every other one goes in each round.
    while len(close := np.flatnonzero(wanted[1:] - wanted[:-1] < least[1:]) + 1):
        close = close[np.append(True, close[1:] - close[:-1] > 1) | ((close - close[0]) % 2 == 0)]
        wanted, least = np.delete(wanted, close), np.delete(least, close)
    return wanted
