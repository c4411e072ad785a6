"""Finds overlaps that only playback has: rounded key times can let something that moves get into a body."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from ...physics import Trajectory, Traveller
from ...physics.core.arcs import position_on
from ...physics.core.arrays import Floats
from ...physics.core.segments import offsets_between
from ...physics.core.solid import PROMISED_SOLID_DEPTH
from ...physics.core.tolerances import FIT, PROMISED_DEPTH, PROMISED_OVERLAP, SAMPLING, SHORT_CUT
from ...physics.core.vector_arrays import size
from ...physics.core.vectors import Vec, as_vec, length
from ...physics.fit.spans import Shape, Span, Spline, Track
from ...physics.kinematic.collider import KinematicCollider
from ..animation.key_times import held_for, played
from ..base import float32
from ..base.language import say
from ..base.notices import Notice
from ..base.tolerances import FINEST_GAP, SNAP
from ..inputs.shot import Shot

# Shares of a span's time at which it is checked against movers, besides its ends and the times next to those.
_CHECKED_SHARES = (0.25, 0.5, 0.75)
# A count: about so many positions of bodies are compared at once, which bounds memory and the time between pauses.
_BATCH_POSITIONS = 500_000


def _warning(name: str, other: str, frame: float) -> Notice:
    return Notice(
        say("Enters {other}", other=other),
        say(
            '"{name}" cannot be kept out of "{other}" at frame {frame:.2f}. They meet faster than keys can keep time: '
            "lower the speed or the bounciness, or bake earlier in the timeline",
            name=name,
            other=other,
            frame=frame,
        ),
        frame,
    )


def is_run_into(shot: Shot, place: Vec, frame: float) -> bool:
    """Whether something that moves would be well inside the body by this frame, if it waited at this place."""
    time, reach = shot.launched + shot.clock.time(frame), (1.0 - SHORT_CUT) * shot.body.radius
    if any(mover.touches(place, time, reach) for mover in shot.movers):
        return True
    for other in others_at(shot, time):
        distance = other.distance_from(place, shot.body.segment, time)
        if not other.solid and distance < reach + other.radius:
            return True
        # The surface of a solid may be anywhere within its reach, so there the body must keep to its path.
        if other.solid and distance < reach + other.solid.shape.reach and _strays(shot, place, time, other.radius):
            return True
    return False


def _strays(shot: Shot, place: Vec, time: float, size: float) -> bool:
    """Whether a place is too far from where a body with company truly is, beside something of this size."""
    flights = (each for each in shot.company if each.name == shot.name and each.is_there(time))
    return any(math.dist(place, each.position_at(time)) > SHORT_CUT * min(shot.body.radius, size) for each in flights)


def others_at(shot: Shot, time: float) -> Iterator[Traveller]:
    """Yields the other bodies that this one could meet at this time."""
    for other in shot.company:
        if other.name != shot.name and other.layers & shot.body.layers and other.is_there(time):
            yield other


def _fast_movers(shot: Shot, start: float, end: float, time_error: float) -> list[KinematicCollider]:
    """Returns the movers that may be fast enough between two frames for an error of `time_error` frames to matter."""
    if not time_error:
        return []
    harmless = FIT * shot.body.radius * shot.clock.least_fps / time_error
    first, last = (shot.launched + shot.clock.time(frame) for frame in (start - time_error, end + time_error))
    return [mover for mover in shot.movers if mover.may_exceed(harmless, first, last)]


def _overlapping_movers(shot: Shot, place: Vec, frame: float, time_error: float) -> Iterator[str]:
    """Yields the names of colliders that are too deep in the body because it is `time_error` frames early or late."""
    radius, time = shot.body.radius, shot.launched + shot.clock.time(frame)
    fps = shot.clock.fps_at(frame)
    for mover in _fast_movers(shot, frame, frame, time_error):
        touches = mover.touches(place, time, (1.0 - PROMISED_DEPTH + SAMPLING) * radius)
        too_deep = dict.fromkeys(mover.name_of(touch.triangle) for touch in touches)
        # It may have stopped by now, or be about to set off.
        for then in (time - time_error / fps, time + time_error / fps) if touches else ():
            touches += mover.touches(place, then, 2.0 * radius)
        fast = [touch for touch in touches if length(touch.velocity) * time_error > FIT * radius * fps]
        yield from (name for name in too_deep if any(mover.name_of(touch.triangle) == name for touch in fast))


def overtaken_by_movers(shot: Shot, trajectory: Trajectory, wanted: list[Span], stored: list[Span]) -> list[Notice]:
    """Returns a warning for each mover that gets into the body because its keys' times were rounded or moved.

    `wanted` and `stored` are the same spans, but for their times.
    """
    until, since = _already_warned_from(shot, trajectory), shot.clock.start + shot.clock.subframe
    firsts: dict[str, float] = {}
    for true, span in zip(wanted, stored, strict=True) if shot.movers else ():
        step = float32.step(span.end)
        shift = max(abs(true.start - span.start), abs(true.end - span.end), step * (span.shape is Shape.CURVED))
        # The frames that are checked reach up to a step or a hold beyond a very short span.
        longest_hold = max(held_for(span.start), held_for(span.end))
        beyond = max(step, longest_hold)
        if not _fast_movers(shot, span.start - beyond, span.end + beyond, shift + longest_hold):
            continue
        inner = [float32.rounded(span.start + share * (span.end - span.start)) for share in _CHECKED_SHARES]
        checks = {
            frame: (played(span, frame), shift) for frame in (span.start, span.start + step, *inner, span.end - step)
        }
        for key, place, side in ((span.start, span.first, 1), (span.end, span.last, -1)):
            if hold := held_for(key):
                checks[key + side * hold] = place, shift + hold
        for frame, (place, time_error) in sorted(checks.items()):
            for name in _overlapping_movers(shot, as_vec(place), frame, time_error) if since <= frame < until else ():
                firsts.setdefault(name, frame)
    return [_warning(shot.name, name, frame) for name, frame in firsts.items()]


def overtaken_in_pauses(
    shot: Shot, trajectory: Trajectory, pauses: Sequence[tuple[float, float]], path: Track
) -> list[Notice]:
    """Returns a warning for each mover that gets into the body while its location is held over these frames."""
    until = _already_warned_from(shot, trajectory)
    firsts: dict[str, float] = {}
    for start, end in pauses if shot.movers else ():
        for name in _overlapping_movers(shot, as_vec(path.at(start)), end, end - start) if start < until else ():
            firsts.setdefault(name, start)
    return [_warning(shot.name, name, frame) for name, frame in firsts.items()]


def _already_warned_from(shot: Shot, trajectory: Trajectory) -> float:
    """Returns the frame from which the simulation's own warnings cover any overlap, or infinity."""
    if trajectory.started_in:
        return -math.inf
    times = [trajectory.breach[0]] if trajectory.breach else []
    return shot.clock.frame(min([*times, trajectory.first_crushed()]))


def _entered_by_solids(shot: Shot, trajectory: Trajectory, centres: list[Span]) -> Iterator[Notice]:
    """Yields a warning for each solid that a ball is too deep in at an impact, late in the timeline."""
    if not (solids := {other.name: other.radius for other in shot.company if other.solid}):
        return
    spline, until = Spline.of(centres), _already_warned_from(shot, trajectory)
    for impact in (impact for impact in trajectory.impacts if impact.surface in solids):
        frame = shot.clock.frame(impact.time)
        if frame >= until or float32.step(frame) <= SNAP:
            continue
        frames = float32.rounded(frame) + float32.step(frame) * np.arange(-1.0, 2.0)
        times = [shot.clock.time(each) for each in frames.tolist()]
        lags = [position_on(trajectory.arcs, time) for time in times] - _played_positions(spline, frames)
        gaps = impact.speed * np.maximum(impact.time - np.array(times), 0.0)
        allowed = min(PROMISED_DEPTH * shot.body.radius, PROMISED_SOLID_DEPTH * solids[impact.surface])
        if (lags @ impact.normal - gaps).max() > allowed:
            yield _warning(shot.name, impact.surface, frames[0])
            del solids[impact.surface]


class PlaybackOverlapCheck:
    """Compares the keys of spheres and capsules that meet, if a rounded time can matter at their speeds."""

    def __init__(self) -> None:
        self._bodies: list[tuple[Shot, list[Span], float]] = []
        self._is_coarse = self._snap_matters = False

    def add(self, shot: Shot, trajectory: Trajectory, centres: list[Span]) -> None:
        """Takes in a body and its centre's path as it will be played, if it can meet others."""
        if not (shot.company or shot.leads) or not shot.body.layers:
            return
        self._bodies.append((shot, centres, _already_warned_from(shot, trajectory)))
        if shot.settings.key_mode == "FRAMES":
            return
        shot.notices.extend(_entered_by_solids(shot, trajectory, centres))
        step = float32.step(max(abs(shot.clock.start), abs(shot.clock.end)))
        fastest = max(length(arc.velocity) for arc in trajectory.arcs) / shot.clock.least_fps
        # Keys that had to be parted are off by more than a step.
        is_parted = any(span.end - span.start <= 3 * max(step, FINEST_GAP) for span in centres)
        self._snap_matters |= step <= SNAP and fastest * SNAP > SHORT_CUT * shot.body.radius
        self._is_coarse |= is_parted or self._snap_matters or fastest * step > FIT * shot.body.radius

    def check(self) -> Iterator[None]:
        """Adds a warning for each pair of bodies that overlap too much in playback. It yields after each batch."""
        if not self._is_coarse or len(self._bodies) < 2:
            return
        shots = [shot for shot, _, _ in self._bodies]
        splines = [Spline.of(centres) for _, centres, _ in self._bodies]
        firsts = np.array([shot.clock.start + shot.clock.subframe for shot in shots])
        lasts = np.array([min(shot.clock.end, until) for shot, _, until in self._bodies])
        frames, warned = _frames_to_check(splines, self._snap_matters), set[tuple[int, int]]()
        # A body with a key on every frame is on its path only on whole frames.
        on_frames = np.array([shot.settings.key_mode == "FRAMES" for shot in shots])
        if on_frames.any():
            frames = np.union1d(frames, np.arange(math.ceil(frames[0]), frames[-1]))
        for part in np.array_split(frames, math.ceil(len(frames) * len(shots) / _BATCH_POSITIONS)):
            places = np.stack([_played_positions(spline, part) for spline in splines], axis=1)
            times = part[:, None]
            places[(times < firsts) | (times > lasts) | (on_frames & (times % 1.0 != 0.0))] = np.nan
            for row, a, b in sorted(_overlaps(places, shots)):
                if (a, b) not in warned and shots[a].body.layers & shots[b].body.layers:
                    warned.add((a, b))
                    last_clear = frames[max(np.searchsorted(frames, part[row]) - 1, 0)]
                    shots[a].notices.append(_warning(shots[a].name, shots[b].name, last_clear))
            yield


def _frames_to_check(splines: Sequence[Spline], with_holds: bool) -> Floats:
    """Returns the frames at which an overlap would show: every key, the float32 times beside it, and midpoints.

    `with_holds` adds both ends of each key's hold.
    """
    keys = np.unique(np.concatenate([spline.times for spline in splines])).astype(np.float32)
    beside = [np.nextafter(keys, np.float32(way)) for way in (-np.inf, np.inf)]
    if with_holds:
        holds = np.array([held_for(key) for key in keys.tolist()], np.float32)
        beside += [keys - holds, keys + holds]
    frames: Floats = np.unique(np.concatenate([keys, *beside, keys[:-1] + np.diff(keys) / 2])).astype(np.float64)
    return frames


def _played_positions(spline: Spline, frames: Floats) -> Floats:
    """Returns the spline's positions at these frames as Blender plays them, with each key's hold, as (n, 3)."""
    numbers = (np.searchsorted(spline.times, frames, "right") - 1).clip(0, len(spline.shapes) - 1)
    start, end = spline.times[numbers], spline.times[numbers + 1]
    u = ((frames - start) / (end - start)).clip(0.0, 1.0)
    u = np.where(frames - start <= SNAP, 0.0, np.where(end - frames <= SNAP, 1.0, u))
    u = np.where(spline.shapes[numbers] == Shape.HELD.value, np.floor(u), u)
    a, b, c, d = spline.controls[:, :, numbers]
    places: Floats = ((1 - u) ** 3 * a + 3 * u * (1 - u) ** 2 * b + 3 * u**2 * (1 - u) * c + u**3 * d).T
    return places


def _overlaps(places: Floats, shots: Sequence[Shot]) -> Iterator[tuple[int, ...]]:
    """Yields (row of `places`, body, body) for each pair that overlaps too much.

    This is sweep and prune: only neighbours along the widest axis are compared.
    """
    radii, segments = np.array([shot.body.radius for shot in shots]), np.array([shot.body.segment for shot in shots]).T
    axis = int(np.ptp([shot.body.position for shot in shots], axis=0).argmax())
    order = np.argsort(places[:, :, axis], axis=1)
    places, sizes = np.take_along_axis(places, order[:, :, None], axis=1), radii[order]
    widest = 2.0 * radii.max() + np.abs(segments[axis]).max()
    for apart in range(1, len(shots)):
        rows, columns = np.nonzero(places[:, apart:, axis] - places[:, :-apart, axis] < widest)
        if not len(rows):
            return
        one, other = (rows, columns), (rows, columns + apart)
        least = sizes[one] + sizes[other] - (PROMISED_OVERLAP - FIT) * np.minimum(sizes[one], sizes[other])
        offsets = (places[one] - places[other]).T
        if segments.any():
            offsets = offsets_between(offsets, segments[:, order[one]], segments[:, order[other]])
        is_deep = size(offsets) < least
        pairs = np.sort([order[one][is_deep], order[other][is_deep]], axis=0)
        yield from zip(rows[is_deep].tolist(), *pairs.tolist(), strict=True)
