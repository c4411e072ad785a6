"""Retimes motion that keeps to its own frames, from the normal pace to the simulated seconds of a speed ramp.

No simulated time passes in a freeze, so whatever moves during one jumps at its end.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...physics import Arc, Piece, Placement
from ...physics.core.vectors import ZERO, length
from ...physics.kinematic.sampled_motion import largest_sums
from ..animation.clock import LEAST_TIME, Clock
from ..base.tolerances import FINEST_GAP, ON_A_FRAME

# Shares of a part's frames at which its parabola is checked.
_CHECKED_SHARES = (0.1, 0.25, 0.5, 0.75, 0.9)
# A factor from the largest coordinate of a vector to a bound on its length.
_DIAGONAL = 3.0**0.5


class _Part(NamedTuple):
    """An interval in which one parabola will do."""

    times: tuple[float, float, float]  # its start, middle and end on the ramp
    normal: tuple[float, float, float]  # the same moments, in seconds at the normal pace
    is_frozen: bool


def ramped_pieces(pieces: Sequence[Piece], clock: Clock, tolerance: float) -> list[Piece]:
    """Returns pieces that were sampled without the clock's ramp in the times of that clock, within `tolerance`."""
    found: list[Piece] = []
    cutter = _Cutter(clock, tolerance)
    for piece in pieces:
        start, _, end = piece.times
        if piece.is_still():
            first, last = cutter.time(start), cutter.time(end)
            found += [Piece.held(first, last, piece.placements[0])] if first < last else []
            continue
        _, rate, bend = piece.parabola(*np.eye(3))
        speed, acceleration = (_DIAGONAL * x for x in largest_sums(np.array((rate, bend)), piece.placements))
        known = dict(zip(piece.times, piece.placements, strict=True))
        for times, normal, is_frozen in cutter.parts(start, end, speed, acceleration):
            first_place, middle, last_place = (
                known.get(time) or known.setdefault(time, _placement_at(piece, time)) for time in normal
            )
            held = Piece.held(times[0], times[2], first_place)
            found.append(held if is_frozen else Piece(times, (first_place, middle, last_place)))
    begin = cutter.time(pieces[0].times[0])
    return found or [Piece.held(begin, begin + LEAST_TIME, pieces[0].placements[0])]


def ramped_arcs(arcs: Sequence[Arc], clock: Clock, tolerance: float) -> list[Arc]:
    """Returns what `ramped_pieces` does, for the path of one point."""
    found, cutter = [], _Cutter(clock, tolerance)
    for arc in arcs:
        parts = cutter.parts(arc.start, arc.start + arc.duration, length(arc.velocity), length(arc.acceleration))
        for times, normal, is_frozen in parts:
            places = [np.array([arc.position_at(time - arc.start)]) for time in normal]
            first, middle, last = (Placement(np.eye(4)[:3], place) for place in places)
            found.append(Piece(times, (first, first, first) if is_frozen else (first, middle, last)).arc())
    return found or [Arc(arcs[0].position, ZERO, ZERO, LEAST_TIME, cutter.time(arcs[0].start))]


def _placement_at(piece: Piece, time: float) -> Placement:
    """Returns the placement that has every point on its parabola at this time."""
    place, rate, bend = piece.parabola(*np.eye(3))
    elapsed, (first, *others) = time - piece.times[0], piece.placements
    weights = (place + (rate + 0.5 * bend * elapsed) * elapsed)[1:]
    # Written as offsets from the first, so that what does not change stays exactly as it is.
    matrix = first.matrix + sum(w * (other.matrix - first.matrix) for w, other in zip(weights, others, strict=True))
    if all(other.points is first.points for other in others):
        return Placement(matrix, first.points, first.is_solid)
    points = first.in_world()
    points = points + sum(w * (other.in_world() - points) for w, other in zip(weights, others, strict=True))
    if np.linalg.matrix_rank(matrix[:, :3]) < 3:
        return Placement(np.eye(4)[:3], points, first.is_solid)
    return Placement(matrix, np.linalg.solve(matrix[:, :3], (points - matrix[:, 3]).T).T, first.is_solid)


class _Cutter:
    """Cuts motion on a parabola at the normal pace into parts that are parabolas along the ramp too."""

    def __init__(self, clock: Clock, tolerance: float) -> None:
        self._clock, self._plain, self._tolerance = clock, clock.without_ramp(), tolerance
        freezes = clock.ramp.freezes if clock.ramp else []
        self._edges = [frame for freeze in freezes for frame in freeze]
        self._cuts = sorted({*self._edges, *(clock.ramp.corners if clock.ramp else ())})

    def time(self, normal: float) -> float:
        """Converts seconds at the normal pace to the simulated seconds of the same frame."""
        return self._clock.time(self._frame(normal))

    def _frame(self, normal: float) -> float:
        # Rounding must not leave a sliver beside a whole frame.
        frame = self._plain.frame(normal)
        return round(frame) if abs(frame - round(frame)) < ON_A_FRAME else frame

    def parts(self, start: float, end: float, speed: float, acceleration: float) -> Iterator[_Part]:
        """Yields the parts between two times at the normal pace. `speed` and `acceleration` are bounds at the start."""
        first, last, cuts = self._frame(start), self._frame(end), self._cuts
        frames = [first, *cuts[bisect_right(cuts, first) : bisect_left(cuts, last)], last]
        moments = [(frame, self._plain.time(frame)) for frame in frames]
        moments[0], moments[-1] = (first, start), (last, end)
        pending = [*pairwise(moments)][::-1]
        while pending:
            (early, before), (late, after) = pending.pop()
            opening, closing = self._clock.time(early), self._clock.time(late)
            if not opening < (middle := 0.5 * (opening + closing)) < closing:
                continue
            halfway = min(max(self._plain.time(self._clock.frame(middle)), before), after)
            is_frozen = bisect_right(self._edges, 0.5 * (early + late)) % 2 == 1
            part = _Part((opening, middle, closing), (before, halfway, after), is_frozen)
            if is_frozen or late - early < FINEST_GAP or self._fits(part, early, late, start, speed, acceleration):
                yield part
            else:
                between = (frame := 0.5 * (early + late)), self._plain.time(frame)
                pending += [(between, (late, after)), ((early, before), between)]

    def _fits(self, part: _Part, early: float, late: float, start: float, speed: float, acceleration: float) -> bool:
        """Whether the parabola through the part's three moments follows the motion from one frame to the other."""
        (opening, _, closing), (a, b, c) = part.times, (time - start for time in part.normal)
        inner = self._clock.ramp.knots_between(early, late) if self._clock.ramp else []
        for frame in (*(early + share * (late - early) for share in _CHECKED_SHARES), *inner):
            u, true = (self._clock.time(frame) - opening) / (closing - opening), self._plain.time(frame) - start
            wa, wb, wc = (1.0 - u) * (1.0 - 2.0 * u), 4.0 * u * (1.0 - u), u * (2.0 * u - 1.0)
            off = speed * abs(wa * a + wb * b + wc * c - true)
            if off + 0.5 * acceleration * abs(wa * a * a + wb * b * b + wc * c * c - true * true) > self._tolerance:
                return False
        return True
