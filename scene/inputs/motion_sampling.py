"""Samples all that moves in one pass through the frames, each thing as finely as it needs.

Each interval between whole frames and keys is sampled five times. A parabola through the ends and the middle is checked
against the other two samples, and an interval that does not fit is halved. The result is a list of pieces.
"""

import math
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from copy import copy
from functools import partial
from itertools import pairwise
from typing import Self

import numpy as np
from bpy.types import Depsgraph, Object
from mathutils import Matrix

from ...physics import Piece, Placement
from ...physics.core.arrays import Floats
from ...physics.core.tolerances import FLOAT32_EPSILON, SHORT_CUT
from ...physics.kinematic.sampled_motion import box_corners, largest_sums
from ..animation.clock import Clock
from ..animation.timeline import Timeline
from ..base import float32
from ..base.language import say
from ..base.limits import MOST_PIECES, MOST_POINT_SAMPLES
from ..base.messages import RefusalError
from ..base.notices import Notice
from ..base.tolerances import FINEST_GAP, JUMP
from ..base.visibility import revealed
from ..pace.ramped_motion import ramped_pieces
from ..probe.dependencies import influences, simulation_starts
from ..probe.detail import RenderDetail
from ..probe.frame_handlers import foreign_handlers
from .geometry import Reading
from .rigid_bodies import unfelt
from .side_scene import Player, plays_anywhere, side_scene

# A piece is checked at this share of each of its halves. No whole number of turns looks still from there.
_CHECKED_SHARE = 2.0 * (math.sqrt(5.0) - 2.0)
# In frames. What does not fit a piece as short as this is a jump.
_SHORTEST_PIECE = 2.0**-9
# So that velocities are right too, an interval is kept as two halves only if it strays by at most this share of the
# distance travelled.
_SHARE_OF_DISTANCE = 5e-4
# An interval is kept as one piece only if it strays by at most this share of the tolerance, for the same reason.
# It is also the share of a parabola's error that is left when its interval is halved.
_FINE_SHARE = 1 / 8
# Rounding in five samples can look like an error of this share of their coordinates.
_SAMPLE_ROUNDING = 4.0 * FLOAT32_EPSILON
# A mesh with more deforming points than this gets the whole tolerance, since finer samples would fill the memory.
_MANY_POINTS = 2000
# More pieces than this in one frame only follow the rounding in an animation, so the tolerance is then doubled.
_MOST_PIECES_A_FRAME = 256

# A row of weights for each of the five samples, which gives just that one.
_EACH_SAMPLE = np.eye(5)
# Rows of weights that give the first sample, and then each step from one to the next.
_FIRST_AND_STEPS = _EACH_SAMPLE - np.eye(5, k=-1)

_Samples = dict["MotionTrack", Placement]


class MotionTrack:
    """The base class for something whose placement is sampled over a range of frames. `sample` fills its pieces."""

    #: Whether a script moves it on whole frames alone, so that there is nothing to sample between them.
    is_stepped = False
    #: Whether its geometry is read, and not just one point.
    has_shape = False
    #: The property whose keys take it away, if any do.
    hiding_path = ""
    #: The object whose matrix is all that changes, if there is one.
    anchor: Object | None = None
    #: The same track, timed without the clock's ramp, if that has one.
    unramped: Self | None = None

    def __init__(
        self, obj: Object, frames: tuple[int, int], radius: float, tolerance: float, knots: set[float]
    ) -> None:
        """Makes a track without pieces yet.

        `tolerance` is a share of the radius. `knots` are frames at which the motion may change suddenly.
        """
        self.obj, self.frames, self.knots = obj, frames, knots
        #: All the objects that it reads, of which `obj` is the first.
        self.objects: Sequence[Object] = (obj,)
        self.pieces: list[Piece] = []
        self.notices: list[Notice] = []
        self.radius, self._tolerance = radius, tolerance * radius
        self._in_this_frame = 0, 0
        self._corners: tuple[object, Floats] | None = None
        self._hidden: Placement | None = None

    def follow_ramp(self, clock: Clock) -> None:
        """Retimes its pieces, which are at the normal pace, to a clock with a ramp."""
        self.unramped = copy(self)  # type: ignore[assignment]
        self.pieces = ramped_pieces(self.pieces, clock, _FINE_SHARE * self._tolerance)

    def fastest_name(self) -> str:
        """Returns the name that messages give: that of the object which is fastest in the latest piece."""
        return self.obj.name

    def needs_only_matrix(self) -> bool:
        """Whether the next `read` looks at nothing but the matrix of its `anchor`."""
        return False

    def shown_values(self, frame: float) -> dict[str, list[float]]:
        """Returns the properties to set on the object before it is read. It may change the scene's frame."""
        return {}

    def read(self, reading: Reading, frame: float) -> Placement:
        """Returns its placement at this frame, which the scene shows."""
        raise NotImplementedError

    def read_hidden(self, reading: Reading, frame: float) -> Placement:
        """Returns its placement while it is hidden. Its motion does not matter then, so that is always the same."""
        if self._hidden is None:
            self._hidden = self.read(reading, frame)._replace(is_solid=False)
        return self._hidden

    def take(self, frames: Sequence[float], samples: Sequence[Placement], clock: Clock, is_shortest: bool) -> bool:
        """Fits one or two pieces to five samples, and adds them.

        Returns False if they do not fit, or hold a jump. `is_shortest` says that the interval cannot be halved again,
        so that a poor fit has to do.
        """
        times = [clock.time(frame) for frame in frames]
        first = samples[0]
        if all(first.equals(sample) for sample in samples[1:]):
            self._hold(times[0], times[4], first)
            return True
        if any(sample.is_solid != first.is_solid for sample in samples):
            return False
        whole = Piece((times[0], times[2], times[4]), (first, samples[2], samples[4]))
        tested = self._tested(samples)
        # The parabola is linear in the samples, so its errors are weighted sums of them.
        place, rate, bend = whole.parabola(*_EACH_SAMPLE[::2])
        inner = (np.array(times[1::2]) - times[0])[:, None]
        errors = place + (rate + 0.5 * bend * inner) * inner - _EACH_SAMPLE[1::2]
        magnitude, *steps, early, late = largest_sums(np.concatenate([_FIRST_AND_STEPS, errors]), tested)
        error, steps = max(early, late) * math.sqrt(2.0) - _SAMPLE_ROUNDING * magnitude, sorted(steps)
        time_rounding = float32.step(max(-frames[0], frames[4], 1.0)) / (frames[4] - frames[0])
        # Late in the timeline Blender plays curves off their time, which finer samples would not mend.
        reducible = error - time_rounding * 4.0 * steps[-2]
        share = 1.0 if len(tested[0].points) > _MANY_POINTS else _FINE_SHARE
        halves_tolerance = min(self._tolerance, _SHARE_OF_DISTANCE * sum(steps))
        if error <= self._tolerance and reducible <= share * self._tolerance:
            self._add(frames[0], whole)
        elif is_shortest and steps[-1] > JUMP * steps[-2] + self._tolerance:
            return self._take_jump(Piece.held(times[0], times[4], first))
        elif is_shortest or (error * _FINE_SHARE <= self._tolerance and reducible <= halves_tolerance):
            self._add(frames[0], Piece((times[0], times[1], times[2]), (first, samples[1], samples[2])))
            self.pieces.append(Piece((times[2], times[3], times[4]), (samples[2], samples[3], samples[4])))
            if is_shortest and self._is_rough(error, frames[0], frames[4]):
                self._warn(frames[0])
        else:
            return False
        return True

    def _is_rough(self, error: float, start: float, end: float) -> bool:
        """Whether two halves are still too far off. They gain much on a smooth curve, but little at a corner."""
        most = SHORT_CUT * self.radius
        return error * _FINE_SHARE > most or (error > most and any(start < knot < end for knot in self.knots))

    def _take_jump(self, held: Piece) -> bool:
        """Adds the piece `held` for an interval with a jump in it, if that will do, and returns whether it did.

        By default it does not, so the sampler narrows the jump down.
        """
        return False

    def take_held(self, frames: Sequence[float], samples: Sequence[Placement], clock: Clock, is_shortest: bool) -> bool:
        """Adds a piece that holds the first of two samples. Returns False instead if they differ too much."""
        magnitude, step = largest_sums(_FIRST_AND_STEPS[:2, :2], self._tested(samples))
        if not is_shortest and samples[0].is_solid != samples[1].is_solid:
            return False
        if not is_shortest and step > self._tolerance + _SAMPLE_ROUNDING * magnitude:
            return False
        self._hold(clock.time(frames[0]), clock.time(frames[1]), samples[0])
        return True

    def take_steps(self, samples: Sequence[Placement], clock: Clock) -> None:
        """Adds pieces that interpolate from each whole frame's sample to the next. A lone change is a jump."""
        moves = [False, *(not first.equals(last) for first, last in pairwise(samples)), False]
        for number, (first, last) in enumerate(pairwise(samples)):
            start, end = (clock.time(self.frames[0] + number + step) for step in (0, 1))
            before, now, after = moves[number : number + 3]
            if now and (before or after) and first.is_solid and last.is_solid:
                self.pieces.append(Piece((start, 0.5 * (start + end), end), (first, _halfway(first, last), last)))
            else:
                self._hold(start, end, first)

    def _hold(self, start: float, end: float, placement: Placement) -> None:
        """Adds a piece that stands still, or extends the last one if that is the same."""
        goes_on = self.pieces and self.pieces[-1].is_still() and self.pieces[-1].placements[0].equals(placement)
        self.pieces.append(Piece.held(self.pieces.pop().times[0] if goes_on else start, end, placement))

    def _tested(self, samples: Sequence[Placement]) -> Sequence[Placement]:
        """Returns the samples with only the points that a fit is tested at.

        For a rigid shape, the corners of its box will do, since their errors bound all others.
        """
        points = samples[0].points
        if any(sample.points is not points for sample in samples):
            return samples
        if self._corners is None or self._corners[0] is not points:
            self._corners = points, box_corners(points)
        return [Placement(sample.matrix, self._corners[1]) for sample in samples]

    def _add(self, frame: float, piece: Piece) -> None:
        """Adds a piece, and doubles the tolerance whenever one frame has got too many."""
        self.pieces.append(piece)
        whole, count = self._in_this_frame
        count = count + 1 if math.floor(frame) == whole else 1
        if count > _MOST_PIECES_A_FRAME:
            self._tolerance, count = 2.0 * self._tolerance, 0
            if self._tolerance * _FINE_SHARE > SHORT_CUT * self.radius:
                self._warn(frame)
        self._in_this_frame = math.floor(frame), count

    def _warn(self, frame: float) -> None:
        if self.notices:
            return
        name = self.fastest_name()
        self.notices = [
            Notice(
                say("{name} moves too fast", name=name),
                say(
                    '"{name}" moves too fast or too jerkily to be followed closely from frame {frame:.2f}, so bodies '
                    "may sink into it or stray. Slow it down, or use a larger radius",
                    name=name,
                    frame=frame,
                ),
                frame,
            )
        ]


def _halfway(first: Placement, last: Placement) -> Placement:
    """Returns the placement halfway between two, with the rotation interpolated as a rotation."""
    ends = [Matrix([*placement.matrix.tolist(), (0.0, 0.0, 0.0, 1.0)]) for placement in (first, last)]
    matrix = 0.5 * (first.matrix + last.matrix)
    if (first.matrix[:, :3] != last.matrix[:, :3]).any():
        matrix[:, :3] = np.array(ends[0].lerp(ends[1], 0.5))[:3, :3]
    return Placement(matrix, first.points if first.points is last.points else 0.5 * (first.points + last.points))


def sample(
    tracks: Sequence[MotionTrack],
    timeline: Timeline,
    clock: Clock,
    knots: Iterable[float] = (),
    knocking: Sequence[Object] = (),
) -> Generator[float, None, None]:
    """Fills the tracks' pieces, in the times of `clock`. It changes the frame, and yields the share that is done.

    They are sampled at `knots` as well as at their own. Rigid body simulations run without the bodies in `knocking`.
    """
    objects = [obj for track in tracks for obj in track.objects]
    scene, sources = timeline.scene, {source for obj in objects for source in influences(obj)}
    starts = [frame for source in sources for frame in simulation_starts(source, scene)]
    detail = RenderDetail([obj for track in tracks if track.has_shape for obj in track.objects], timeline)
    showing = partial(revealed, scene, timeline.view_layer, objects)
    # Taking them out again after each pause would empty the simulation's cache.
    with (
        timeline.holding(showing),
        unfelt(knocking if starts and not timeline.may_pause else ()),
        _played_aside(tracks, timeline) as player,
    ):
        detail.show()
        if starts:
            yield from (0.0 for _ in timeline.play_through(min(starts), max(track.frames[1] for track in tracks)))
        sampler = _Sampler(tracks, timeline, clock.without_ramp(), detail, player)
        yield from sampler.run_steps()
        yield from sampler.run(knots)
    for track in tracks if clock.ramp else ():
        track.follow_ramp(clock)
        yield 1.0


def _played_aside(tracks: Sequence[MotionTrack], timeline: Timeline) -> AbstractContextManager[Player | None]:
    """Gives a player for the tracks' anchors, or None if the scene itself has to visit the frames."""
    anchors = [track.anchor for track in tracks if track.anchor and plays_anywhere(track.anchor)]
    # The user would see a side scene during a pause, and another script's handler would take it for the real one.
    if len(anchors) < len(tracks) or timeline.may_pause or foreign_handlers():
        return nullcontext()
    return side_scene(dict.fromkeys(anchors), timeline.scene)


class _Sampler:
    """Visits the frames for all the tracks together, since changing the frame is the slow part."""

    def __init__(
        self,
        tracks: Sequence[MotionTrack],
        timeline: Timeline,
        clock: Clock,
        detail: RenderDetail,
        player: Player | None,
    ) -> None:
        self._tracks, self._timeline, self._clock, self._detail = tracks, timeline, clock, detail
        self._player, self._points_kept = player, 0

    def run_steps(self) -> Iterator[float]:
        """Samples the tracks that change only on whole frames."""
        samples: dict[MotionTrack, list[Placement]] = {track: [] for track in self._tracks if track.is_stepped}
        for frame in sorted({frame for track in samples for frame in range(track.frames[0], track.frames[1] + 1)}):
            in_range = [track for track in samples if track.frames[0] <= frame <= track.frames[1]]
            for track, placement in self._read(frame, in_range).items():
                samples[track].append(placement)
            yield 0.0
        for track, placements in samples.items():
            track.take_steps(placements, self._clock)
            self._check_size([track], [0], track.frames[1])

    def run(self, knots: Iterable[float]) -> Iterator[float]:
        """Samples all other tracks, one interval after another, and yields the share that is done."""
        if not (smooth := [track for track in self._tracks if not track.is_stepped]):
            return
        first, last = min(track.frames[0] for track in smooth), max(track.frames[1] for track in smooth)
        lasts: _Samples = {}
        for start, end in pairwise(_interval_ends(set(knots).union(*(track.knots for track in smooth)), first, last)):
            tracks = [track for track in smooth if track.frames[0] <= start and end <= track.frames[1]]
            firsts = lasts | self._read(start, [track for track in tracks if track not in lasts])
            middle = float32.rounded(0.5 * (start + end))
            counts = [len(track.pieces) for track in tracks]
            middles, lasts = self._read(middle, tracks), self._read(end, tracks)
            for _ in self._refine(tracks, (start, middle, end), (firsts, middles, lasts)):
                yield (start - first) / (last - first)
            self._check_size(tracks, counts, end)

    def _refine(
        self, tracks: list[MotionTrack], frames: tuple[float, float, float], known: Sequence[_Samples]
    ) -> Iterator[None]:
        """Samples an interval twice more, and halves it for the tracks that do not fit.

        `frames` are its start, middle and end, and `known` the samples there.
        """
        start, middle, end = frames
        early, late = (
            float32.rounded(start + _CHECKED_SHARE * (middle - start)),
            float32.rounded(end - _CHECKED_SHARE * (end - middle)),
        )
        if not start < early < middle < late < end:
            early, late = 0.5 * (start + middle), 0.5 * (middle + end)
        five = known[0], self._read(early, tracks), known[1], self._read(late, tracks), known[2]
        yield
        times, is_shortest = (start, early, middle, late, end), end - start < 2.0 * _shortest_piece(start, end)
        unfitted = [t for t in tracks if not t.take(times, [samples[t] for samples in five], self._clock, is_shortest)]
        if unfitted and is_shortest:
            yield from self._find_jump(unfitted, frames[:2], known[:2])
            yield from self._find_jump(unfitted, frames[1:], known[1:])
        elif unfitted:
            yield from self._refine(unfitted, times[:3], five[:3])
            yield from self._refine(unfitted, times[2:], five[2:])

    def _find_jump(
        self, tracks: list[MotionTrack], frames: Sequence[float], known: Sequence[_Samples]
    ) -> Iterator[None]:
        """Narrows a jump down by bisection, to the closest times that keys can have."""
        start, end = frames
        middle = float32.rounded(0.5 * (start + end))
        is_shortest = end - start < 2.0 * FINEST_GAP or not start < middle < end
        if unfitted := [t for t in tracks if not t.take_held(frames, [s[t] for s in known], self._clock, is_shortest)]:
            middles = self._read(middle, unfitted)
            yield
            yield from self._find_jump(unfitted, (start, middle), (known[0], middles))
            yield from self._find_jump(unfitted, (middle, end), (middles, known[1]))

    def _read(self, frame: float, tracks: list[MotionTrack]) -> _Samples:
        """Goes to a frame, and returns the placement of each of these tracks."""
        if not tracks:
            return {}
        if self._player and all(track.needs_only_matrix() for track in tracks):
            reading = Reading(self._player(frame), set())
            return {track: track.read(reading, frame) for track in tracks}
        values = [track.shown_values(frame) for track in tracks]
        self._timeline.go_to(frame)
        self._detail.show()
        hidden = {track for track in tracks if track.hiding_path and getattr(track.obj, track.hiding_path)}
        for track, shown in zip(tracks, values, strict=True):
            self._timeline.show(track.obj, shown)
            if track.obj.hide_viewport:
                self._timeline.show(track.obj, {"hide_viewport": False})
        depsgraph: Depsgraph = self._timeline.depsgraph()
        reading = Reading(depsgraph, {obj for track in tracks for obj in track.objects})
        return {
            track: track.read_hidden(reading, frame) if track in hidden else track.read(reading, frame)
            for track in tracks
        }

    def _check_size(self, tracks: list[MotionTrack], counts: list[int], frame: float) -> None:
        """Refuses motion that is over a limit. `counts` says how many of each track's pieces are counted already."""
        for track, count in zip(tracks, counts, strict=True):
            for first, *others in (piece.placements for piece in track.pieces[count:]):
                self._points_kept += sum(len(other.points) for other in others if other.points is not first.points)
        pieces = sum(len(track.pieces) for track in self._tracks)
        if self._points_kept > MOST_POINT_SAMPLES:
            name = max(
                tracks, key=lambda track: len(track.pieces) * len(track.pieces[-1].placements[0].points)
            ).obj.name
            raise RefusalError(
                say(
                    '"{name}" deforms too much to keep: its vertices pass the limit of {limit:,} samples at frame '
                    "{frame:.6g}. Collide with a simpler proxy, or shorten the range",
                    name=name,
                    limit=MOST_POINT_SAMPLES,
                    frame=frame,
                )
            )
        if pieces > MOST_PIECES:
            name = max(tracks, key=lambda track: len(track.pieces)).fastest_name()
            raise RefusalError(
                say(
                    'The motion of "{name}" passes the limit of {limit:,} pieces at frame {frame:.6g}. '
                    "Slow it down, leave it out, or shorten the range",
                    name=name,
                    limit=MOST_PIECES,
                    frame=frame,
                )
            )


def _interval_ends(wanted: set[float], first: int, last: int) -> list[float]:
    """Returns in order every whole frame of the range, and those `wanted` frames that are not too near another."""
    least = 2.0 * _shortest_piece(first, last)
    knots = [float(first)]
    keyed = {float32.rounded(knot) for knot in wanted if first < knot < last}
    for knot in sorted(keyed.union(range(first + 1, last + 1))):
        if knot % 1.0 == 0.0 or min(knot - knots[-1], math.ceil(knot) - knot) >= least:
            knots.append(knot)
    return knots


def _shortest_piece(start: float, end: float) -> float:
    """Returns the shortest piece in frames. That is longer late in the timeline, where float32 frames are coarse."""
    return max(_SHORTEST_PIECE, 8.0 * float32.step(max(abs(start), abs(end))))
