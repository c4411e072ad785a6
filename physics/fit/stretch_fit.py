"""Fits few spans to stretches of many short arcs, those of many bodies at once.

No smooth curve follows facets closely, so these spans may float above them: each is lifted until
it is nowhere too deep. Arcs are compared with spans by their control points, which bound the gap.
"""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple, cast

import numpy as np

from ..core.arcs import Arc, parabola_through
from ..core.arrays import Flags, Floats, Indices
from ..core.tolerances import DEEPEST_FIT, FIT, FLAT, FLOATING_FIT, NEAR, ROUGH_FIT, STEPPED_FIT, TINY
from ..core.vector_arrays import size
from ..core.vectors import as_vec
from ..queries.sphere import Sphere
from .arc_table import ArcTable
from .least_squares import Rows, handle_offsets, pieces_for
from .spans import Span

# In seconds. A span no longer than this may float rather than be split. It is not in frames, so that the frame rate
# does not change the path.
_BRIEF = 1 / 8
# In seconds. A span no longer than this may float twice as far.
_VERY_BRIEF = 1 / 14
# A share of its length: how far a brief span may float. That covers facets, and leaves a tight turn exact.
_FLOATING_SLOPE = 0.012
# In radii: the most that a brief span of steps may float. Twice this is within the margin that a step has searched.
_STEPPED_FLOAT = 0.4 * NEAR
# A cosine. Lifting along a direction that leans further than this from a surface's normal is useless.
_LEAST_LIFT = 0.1
# A share of the depth that a span may have. It is lifted to this, so that most pass the check afterwards.
_LIFTED_DEPTH = 0.7
# In seconds: spans are cut to this, so that they are still brief once their ends have moved to those of arcs.
_SPLIT_DURATION = 0.8 * _BRIEF
# Shares of an arc's duration: how far along the tangent each of its control points lies from the nearer end.
_THIRDS = np.array((0.0, 1 / 3, -1 / 3, 0.0))[:, None]

#: Gives the sphere with which to sweep a body's spans, from the body's number. It is None when steps are fitted.
Probes = Callable[[int], Sphere] | None


class FittedArcs(NamedTuple):
    """The arcs to be fitted, with what is known of the surfaces round each. The last axis runs through the arcs."""

    source: Indices  # in the table
    owner: Indices  # the number of the body
    radius: Floats
    start: Floats
    duration: Floats
    end: Floats
    controls: Floats  # (3, 4, n)
    length: Floats  # of the chord
    normals: Floats  # (1 or 2, 3, n): of the surfaces that the ball lies on
    up: Floats  # a move along this raises the ball by as much off both of its surfaces
    unknown: Flags  # whether other surfaces may be near
    lean: Floats  # in radians: the widest angle between the facets round about, or 0 if that is unknown
    depth: Floats  # how far a span may sink below the arc
    roomy: Flags  # whether it is known that no other surface, and nothing that moves, is near

    @classmethod
    def of(cls, table: ArcTable, arcs: Indices, owner: Indices, radii: Floats, are_steps: bool) -> "FittedArcs":
        """Gathers these arcs from the table. `owner` is the body of each, and `radii` has each body's radius."""
        start, duration, controls, radius = table.start[arcs], table.duration[arcs], table.controls(arcs), radii[owner]
        normals, roughness = table.normals.take(arcs, axis=2), table.roughness[arcs]
        up = (normals[0] + normals[1]) / np.maximum(1.0 + (normals[0] * normals[1]).sum(axis=0), _LEAST_LIFT)
        normals = normals[:1] if (normals[0] == normals[1]).all() else normals
        lean = np.where(unknown := np.isnan(roughness), 0.0, roughness)
        depth = radius * np.where(unknown, 0.5 * DEEPEST_FIT, DEEPEST_FIT - 0.5 * lean**2)
        if are_steps:
            depth = radius * (STEPPED_FIT - 0.5 * lean**2 * _STEPPED_FLOAT)
        length, roomy = size(controls[:, 3] - controls[:, 0]), ~(unknown | table.crowded[arcs])
        times = start, duration, start + duration
        return cls(arcs, owner, radius, *times, controls, length, normals, up, unknown, lean, depth, roomy)


class StretchFit:
    """Fits spans by least squares, and splits those that fit badly until all fit.

    `stretches` are the numbers of the arcs that begin one. Each starts as a single span. The last axis of an array
    runs through arcs or spans, and control points come as (3, 4, n).

    In its methods, a span covers the arcs from its entry in `knots` up to that in `stops`. `gaps` are the vectors
    from each arc's control points to those of the part of the span that goes with it.
    """

    def __init__(self, arcs: FittedArcs, stretches: Indices, probes: Probes) -> None:
        self._arcs, self._probes = arcs, probes
        # Whether each arc begins a stretch, whether it begins a span, and whether it starts on the true path.
        self._flags = np.zeros((3, len(arcs.start) + 1), bool)
        self._flags[:, stretches] = self._flags[:, -1] = True
        self._sweep_results: dict[tuple[int, tuple[float, ...]], bool] = {}

    def spans(self) -> Iterator[tuple[int, list[Span]]]:
        """Yields each stretch as the number of its first arc in the table and its spans, once all of those fit."""
        while len((arcs := self._arcs).start):
            opens, is_knot, pinned = self._flags
            bounds = np.flatnonzero(is_knot)
            knots, stops = bounds[:-1], bounds[1:]
            rows, stretch = Rows.of(knots, stops), opens[knots].cumsum() - 1
            controls, gaps = self._fit_and_lift(rows, knots, stops, pinned)
            distance = size(gaps).max(axis=0)
            excess = self._error_ratio(rows, knots, stops, gaps, distance)
            fits = ~_any_in(stretch, excess > 1.0)
            # Sweeps are slow, so they wait until a stretch has passed the other tests.
            doubtful = np.flatnonzero(fits.repeat(rows.counts) & arcs.unknown & (distance > DEEPEST_FIT * arcs.radius))
            blocked = [arc for arc in doubtful.tolist() if not self._sweeps_clear(arc, gaps[..., arc])]
            excess[knots.searchsorted(blocked, "right") - 1] = 2.0
            # A span of one arc cannot be split, so its ends are pinned to the true path, and then it is accepted.
            single, failed = rows.counts == 1, excess > 1.0
            failed &= ~(single & pinned[knots] & pinned[stops])
            done = ~_any_in(stretch, failed)
            yield from self._finished(knots[done], stops[done], controls.compress(done, axis=2))
            if done.all():
                return
            pinned[knots[failed & single]] = pinned[stops[failed & single]] = True
            if (divisible := failed & ~single).any():
                is_knot[self._splits(knots, stops, excess, divisible)] = True
            if done.any():
                left = ~done.repeat(rows.counts)
                self._arcs = FittedArcs._make(column.compress(left, axis=-1) for column in cast(Any, arcs))
                self._flags = self._flags.compress(np.append(left, True), axis=1)

    def _finished(self, knots: Indices, stops: Indices, controls: Floats) -> Iterator[tuple[int, list[Span]]]:
        """Returns these spans as `Span` objects, grouped by stretch in the form that `spans` yields."""
        arcs, openings = self._arcs, np.flatnonzero(self._flags[0, knots])
        points = [zip(*controls[:, i].tolist(), strict=True) for i in range(4)]
        spans = list(map(Span, arcs.start[knots].tolist(), arcs.end[stops - 1].tolist(), *points))
        parts = (spans[a:b] for a, b in pairwise([*openings.tolist(), len(spans)]))
        return zip(arcs.source[knots[openings]].tolist(), parts, strict=True)

    def _fit_and_lift(self, rows: Rows, knots: Indices, stops: Indices, pinned: Flags) -> tuple[Floats, Floats]:
        """Fits each span by least squares and lifts it out of the surfaces. Returns control points and `gaps`."""
        arcs = self._arcs
        start = arcs.start[knots]
        pace = rows.spread(1.0 / np.maximum(arcs.end[stops - 1] - start, TINY))
        share = arcs.duration * pace
        before = (arcs.start - rows.spread(start)) * pace
        # Each arc covers `share` of its span, from `before` on. At the arc's four control points, `along` is the share
        # of the span's chord, and `a` and `b` are the weights of the span's two inner control points.
        u = np.array((before, before, before + share, before + share))
        lead, v = _THIRDS * share, 1.0 - u
        along = u + lead
        a, b = 3.0 * v * (u * v + lead * (v - 2.0 * u)), 3.0 * u * (u * v + lead * (2.0 * v - u))
        first, last = arcs.controls[:, 0, knots], arcs.controls[:, 3, stops - 1]
        miss = arcs.controls - rows.spread(first)[:, None] - rows.spread(last - first)[:, None] * along
        wa, wb = a * share, b * share
        sums = (rows.sum((x * y).sum(axis=-2)) for x, y in ((wa, a), (wa, b), (wb, b), (wa, miss), (wb, miss)))
        leaving, arriving = handle_offsets(*sums)
        gaps = rows.spread(leaving)[:, None] * a + rows.spread(arriving)[:, None] * b - miss

        # Both ends rise, as far as either span beside them needs, and then the middle for what is left.
        needs = np.maximum(rows.max(self._excess_depth(gaps).max(axis=(0, 1))), 0.0)
        rises = np.maximum(needs, np.append(0.0, needs[:-1])) * ~pinned[knots] * arcs.up[:, knots]
        ends = np.append(rises[:, 1:], np.zeros((3, 1)), axis=1)
        gaps += rows.spread(rises)[:, None] + rows.spread(ends - rises)[:, None] * along
        up = rows.sum(arcs.up * share)
        reach = (arcs.normals * rows.spread(up)).sum(axis=1)[:, None] * (a + b)
        bulge = np.where(reach > _LEAST_LIFT * (a + b) + FLAT, self._excess_depth(gaps), 0.0) / np.maximum(reach, FLAT)
        bulge = up * np.maximum(rows.max(bulge.max(axis=(0, 1))), 0.0)
        gaps += rows.spread(bulge)[:, None] * (a + b)
        first, last = first + rises, last + ends
        third = (last - first) / 3.0
        return np.stack((first, first + third + leaving + bulge, last - third + arriving + bulge, last), axis=1), gaps

    def _excess_depth(self, gaps: Floats, margin: float = _LIFTED_DEPTH) -> Floats:
        """Returns how much deeper each control point is in each surface than `margin` times what is allowed.

        It allows for the facets round about, which may lean into the span's way.
        """
        arcs, normals = self._arcs, self._arcs.normals[:, :, None]
        height = normals[:, 0] * gaps[0] + normals[:, 1] * gaps[1] + normals[:, 2] * gaps[2]
        sunk: Floats = arcs.lean * size(gaps) - height - margin * arcs.depth
        return sunk

    def _error_ratio(self, rows: Rows, knots: Indices, stops: Indices, gaps: Floats, distance: Floats) -> Floats:
        """Returns each span's error over what it is allowed. For one that is too deep, that is at least 2."""
        arcs = self._arcs
        radius = arcs.radius[knots]
        most = FLOATING_FIT - ROUGH_FIT if self._probes else _STEPPED_FLOAT
        floating = np.minimum(_FLOATING_SLOPE * rows.sum(arcs.length), most * radius)
        duration = arcs.end[stops - 1] - arcs.start[knots]
        floating *= (duration <= _BRIEF) + 1.0 * (duration <= _VERY_BRIEF)
        if self._probes:
            excess: Floats = rows.max(distance) / (ROUGH_FIT * radius + floating)
        else:
            excess = rows.max(distance / (STEPPED_FIT * arcs.radius + rows.spread(floating) * arcs.roomy))
        too_deep = rows.max(self._excess_depth(gaps, 1.0).max(axis=(0, 1))) > 0.0
        return np.where(too_deep, np.maximum(excess, 2.0), excess)

    def _splits(self, knots: Indices, stops: Indices, excess: Floats, chosen: Flags) -> Indices:
        """Returns the arcs at which to split the chosen spans, at about even times.

        No span is split further than to brief ones at one go.
        """
        arcs, knots, stops = self._arcs, knots[chosen], stops[chosen]
        start, duration = arcs.start[knots], arcs.end[stops - 1] - arcs.start[knots]
        enough = np.maximum(np.ceil(duration / (_SPLIT_DURATION)), 2).astype(np.intp)
        pieces = pieces_for(excess[chosen])
        pieces = np.where(3 * pieces >= enough, enough, pieces)
        rows = Rows.of(np.ones_like(pieces), pieces)
        times = rows.spread(start) + rows.spread(duration / pieces) * rows.source
        # Complex numbers sort by their real parts first.
        middles = arcs.owner + 1j * (arcs.start + 0.5 * arcs.duration)
        nearest = middles.searchsorted(arcs.owner[knots].repeat(rows.counts) + 1j * times)
        splits: Indices = np.clip(nearest, (knots + 1).repeat(rows.counts), (stops - 1).repeat(rows.counts))
        return splits

    def _sweeps_clear(self, arc: int, gaps: Floats) -> bool:
        """Whether a sweep along this arc's part of its span hits nothing.

        The cubic may have strayed towards something that the ball never touched.
        """
        if self._probes is None:
            return True
        arcs = self._arcs
        owner, values = key = int(arcs.owner[arc]), tuple((arcs.controls[..., arc] + gaps).ravel().tolist())
        if key not in self._sweep_results:
            span = Span(0.0, 1.0, values[0::4], values[1::4], values[2::4], values[3::4])
            self._sweep_results[key] = not any(map(self._probes(owner).sweep, _parabolas(span, FIT * arcs.radius[arc])))
        return self._sweep_results[key]


def _any_in(groups: Indices, flags: Flags) -> Flags:
    """Returns for each item whether any item of its group is flagged."""
    flagged: Flags = np.bincount(groups, flags)[groups] > 0
    return flagged


def _parabolas(span: Span, tolerance: float) -> Iterator[Arc]:
    """Yields parabolas that follow a span from time 0 to 1 within `tolerance`, for sweeps, which take no cubics.

    Each goes through the ends and the middle of its part.
    """
    jerk = math.hypot(*(d - 3 * c + 3 * b - a for a, b, c, d in zip(*span.controls, strict=True)))
    count = max(math.ceil((jerk / (12 * math.sqrt(3.0) * tolerance)) ** (1 / 3)), 1)
    for number in range(count):
        first, middle, last = (as_vec(span.at((number + share) / count)) for share in (0.0, 0.5, 1.0))
        yield parabola_through(first, middle, last)
