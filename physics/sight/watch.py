"""Turns a camera's path into one from which its subject is seen, and has Follow repair that."""

import math
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple, cast

import numpy as np

from ..core.arcs import Arc, cuts_in, parabola_through, parts_between
from ..core.arrays import Floats
from ..core.model import Follow, Outcome, Trajectory, merged_times, note_times
from ..core.tolerances import CLOSED, PROMISED_DEPTH, TINY
from ..core.vector_arrays import size
from ..core.vectors import ZERO, Vec, as_vec
from ..kinematic.moving_meshes import MovingMesh
from ..path_repair.follow import follow
from ..queries.sphere import Sphere
from ..stepped.dynamic_body import Entry
from .easing import Envelope
from .occlusion import Occluders, SightLines

# In radii: the room that a camera keeps round its centre when it comes in, so that Follow finds nothing to repair.
_ROOM = 1.05
# In radii: the stride in which it looks along its line for a place with room.
_STRIDE = 0.25
# A count: so many times it comes in further, or sooner, where its eased path has no room.
_ROOM_ROUNDS = 4
# A count: sliding may take a camera out of its line, so what Follow has made is brought in again, up to so many times.
_MOST_PASSES = 3
# In the camera's radii: a subject that is moved further than this in an instant has been cut to another place.
_JUMP = 0.1
# A count: the steps of the line of sight in one frame.
_STEPS_A_FRAME = 4
# In frames: no arc is made shorter than this, since rounding would bend it.
_SHORTEST_ARC = 1e-5

Intervals = list[tuple[float, float]]


class Sight(NamedTuple):
    """What a camera is to keep in sight, and how."""

    subject: Sequence[Arc]
    own_names: frozenset[str]  # of the surfaces that are part of the subject
    least: float  # the distance within which the camera does not come in
    ease: float  # in seconds
    frame_time: float  # in seconds


class Watched(NamedTuple):
    """A camera's trajectory, the times in which its subject is hidden, and those in which it is pushed too near."""

    trajectory: Trajectory
    hidden: Intervals
    too_near: Intervals


def watch(entry: Entry, wish: Sequence[Arc], sight: Sight) -> Generator[float, None, Watched]:
    """Does what `follow` does, for a camera that keeps a subject in sight."""
    mode, camera, own = cast(Follow, entry.body.mode), _Camera(entry, sight), wish
    repairs = []
    if mode.gravity != ZERO:
        # Only its walk tells where a walker is. It leaves the ground to come in.
        repairs.append((yield from follow(entry, wish)))
        own = wish = repairs[0].arcs
        entry = entry._replace(body=replace(entry.body, mode=replace(mode, gravity=ZERO)))
    changes: Intervals = []
    for _ in range(_MOST_PASSES):
        wish, changed = yield from camera.come_in(wish)
        if repairs and not changed:
            break
        changes += changed
        repairs.append((yield from follow(entry, wish)))
        wish = repairs[-1].arcs
        if not repairs[-1].held:
            break
        entry = entry._replace(body=replace(entry.body, mode=replace(mode, gravity=ZERO, smoothing=0.0)))
    hidden, too_near = yield from camera.faults(wish, own)
    return Watched(_combined(repairs, changes), hidden, too_near)


def _combined(repairs: list[Trajectory], changes: Intervals) -> Trajectory:
    """Returns the last repair's path, with all that has happened to the camera in any of them."""
    # The later repairs start from the earlier ones' paths, so they know nothing of their trouble.
    told = next((each for each in repairs if each.outcome is not Outcome.FINISHED or each.squeezed), repairs[0])
    return replace(
        told,
        arcs=repairs[-1].arcs,
        jumps=repairs[-1].jumps,
        impacts=repairs[-1].impacts or told.impacts,
        stepped=merged_times([times for repair in repairs for times in repair.stepped]),
        held=merged_times(changes + [times for repair in repairs for times in repair.held]),
    )


class _Take(NamedTuple):
    """A camera's path and its subject's between two cuts, with the lines between them."""

    path: list[Arc]
    subject: list[Arc]
    lines: SightLines
    until: float  # the end of the instant before the next cut, or of the path


class _Camera:
    """A camera among its colliders. Its reach is 1 on its path, and 0 at the least distance from its subject."""

    def __init__(self, entry: Entry, sight: Sight) -> None:
        self._sight, self._radius, self._movers = sight, entry.body.radius, entry.movers
        self._sphere = Sphere(entry.world, _ROOM * self._radius)
        meshes = [mover for mover in entry.movers if isinstance(mover, MovingMesh)]
        self._occluders = Occluders(entry.world, meshes, sight.own_names, PROMISED_DEPTH * self._radius)

    def _takes(self, path: Sequence[Arc]) -> Iterator[_Take]:
        """Yields the stretches between the cuts of the camera and of its subject, without the instants before those."""
        subject, first, last = self._sight.subject, path[0].start, path[-1].start + path[-1].duration
        cuts = [(path[n].start, path[n + 1].start) for n in cuts_in(path, CLOSED * self._radius)]
        cuts += [(subject[n].start, subject[n + 1].start) for n in cuts_in(subject, _JUMP * self._radius)]
        step = self._sight.frame_time / _STEPS_A_FRAME
        for (_, start), (end, until) in pairwise([(first, first), *merged_times(cuts), (last, last)]):
            if (start := max(start, first)) < (end := min(end, last)):
                steps = np.arange(math.floor(start / step + 1.5), math.ceil(end / step - 0.5))
                own, seen = (_between(arcs, start, end) for arcs in (path, subject))
                yield _Take(
                    own,
                    seen,
                    SightLines.of(seen, own, np.concatenate([[start], step * steps, [end]])),
                    min(until, last),
                )

    def come_in(self, path: Sequence[Arc]) -> Generator[float, None, tuple[list[Arc], Intervals]]:
        """Returns the path from which the subject is seen, and the times in which that differs from `path`."""
        arcs: list[Arc] = []
        changes: Intervals = []
        before_cut = path[0].start
        for take in self._takes(path):
            envelope = yield from self._envelope(take.lines)
            first, stop = take.lines.times[[0, -1]].tolist()
            time = first
            for start, end in merged_times([(a, min(b, stop)) for a, b in envelope.dips() if a < stop]):
                arcs += _between(path, time, start)
                arcs += self._eased(take, envelope, start, end)
                changes.append((start if start > first else before_cut, end if end < stop else take.until))
                time = end
            arcs += _between(path, time, stop)
            if stop < take.until:
                arcs.append(Arc(arcs[-1].position_at(arcs[-1].duration), ZERO, ZERO, take.until - stop, stop))
            before_cut = stop
        return arcs if changes else list(path), changes

    def _envelope(self, lines: SightLines) -> Generator[float, None, Envelope]:
        """Returns the eased reach, at which the camera sees its subject and, as far as can be, has room."""
        sight, lengths = self._sight, size(lines.ways)
        clear = (yield from self._occluders.distances(lines)) - self._sphere.radius - sight.least
        is_hidden = np.isfinite(clear)
        # It does not come in for something that it cannot get in front of at any time while that hides the subject.
        runs = np.cumsum(~is_hidden)
        is_hidden &= np.isin(runs, runs[is_hidden & (clear >= 0.0)])
        spare = np.maximum(np.maximum(lengths[:-1], lengths[1:]) - sight.least, TINY)
        limits = np.where(is_hidden, clear.clip(0.0, spare) / spare, 1.0)
        for _ in range(_ROOM_ROUNDS):
            envelope, before = Envelope(lines.times, limits, sight.ease), limits.copy()
            reaches = envelope.at(lines.times)
            for number in np.flatnonzero(reaches[:-1] < 1.0).tolist():
                line = lines.take(slice(number, number + 1))
                if (reach := self._with_room(line, reaches[number], is_hidden[number])) < reaches[number]:
                    limits[number] = min(limits[number], reach)
            yield float(lines.times[-1])
            if (limits == before).all():
                return envelope
        return Envelope(lines.times, limits, sight.ease)

    def _places(self, lines: SightLines, reaches: Floats) -> list[Vec]:
        """Returns where the camera is on these lines, at these reaches."""
        share = 1.0 - (1.0 - reaches) * np.maximum(1.0 - self._sight.least / (size(lines.ways) + TINY), 0.0)
        return [*map(as_vec, (lines.origins + lines.ways * share).T.tolist())]

    def _with_room(self, line: SightLines, reach: float, is_hidden: bool) -> float:
        """Returns the greatest reach up to this one at which the camera has room, or this one if there is none.

        Where its own path has no room and is not hidden, it only slides, as any Follow body would.
        """
        if self._has_room(line, reach) or not (is_hidden or self._has_room(line, 1.0)):
            return reach
        stride = _STRIDE * self._radius / max(float(size(line.ways)[0]) - self._sight.least, self._radius)
        tries = np.arange(reach - stride, 0.0, -stride).tolist()
        return next((tried for tried in tries if self._has_room(line, tried)), reach)

    def _has_room(self, line: SightLines, reach: float) -> bool:
        sphere, time, (place,) = self._sphere, float(line.times[0]), self._places(line, np.array([reach]))
        return not (sphere.overlaps(place) or any(mover.touches(place, time, sphere.radius) for mover in self._movers))

    def _eased(self, take: _Take, envelope: Envelope, start: float, end: float) -> Iterator[Arc]:
        """Yields the camera's arcs between two times, none of which has a corner of either path in it."""
        knots = [*envelope.knots.tolist(), *take.lines.times[::_STEPS_A_FRAME].tolist()]
        knots += [arc.start for arc in (*take.path, *take.subject)]
        ends, least = [start], _SHORTEST_ARC * self._sight.frame_time
        for knot in sorted(knots):
            if ends[-1] + least < knot < end - least:
                ends.append(knot)
        ends.append(end)
        times = np.interp(np.arange(2 * len(ends) - 1) / 2, np.arange(len(ends)), ends)
        places = self._places(SightLines.of(take.subject, take.path, times), envelope.at(times))
        for number, (first, last) in enumerate(pairwise(ends)):
            before, middle, after = places[2 * number : 2 * number + 3]
            yield parabola_through(before, middle, after, last - first, first)

    def faults(self, path: Sequence[Arc], own: Sequence[Arc]) -> Generator[float, None, tuple[Intervals, Intervals]]:
        """Returns the times in which the subject is hidden from `path`, and those in which that is too near to it.

        It may be as near as the camera's `own` path is.
        """
        hidden: Intervals = []
        too_near: Intervals = []
        for _, subject, lines, _ in self._takes(path):
            allowed = np.minimum(size(SightLines.of(subject, own, lines.times[:-1]).ways), self._sight.least)
            is_hidden = np.isfinite((yield from self._occluders.distances(lines)))
            is_near = size(lines.ways)[:-1] < allowed - _STRIDE * self._radius
            for intervals, flags in ((hidden, is_hidden), (too_near, is_near)):
                for step in np.flatnonzero(flags):
                    note_times(intervals, *lines.times[step : step + 2].tolist())
        return hidden, too_near


def _between(arcs: Sequence[Arc], start: float, end: float) -> list[Arc]:
    return list(parts_between(arcs, start, end)) if start < end else []
