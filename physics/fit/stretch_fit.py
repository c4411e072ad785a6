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

# A brief span may float rather than be split, and a crowded one twice as far. These are not frames, so that
# the frame rate does not change the path.
_BRIEF, _CROWDED = 1 / 8, 1 / 14
# It may float by this share of its length, which covers facets and leaves a tight turn exact.
_FLOATING_SLOPE = 0.012
# In radii: twice this stays within what a step has looked at.
_FLOATING_STEPS = 0.4 * NEAR
# Lifting along a direction that leans further than this cosine from a surface's normal is useless.
_LEAST_LIFT = 0.1
# Spans are lifted to this share of the depth that they may have, so that most pass the check afterwards.
_LIFTED_TO = 0.7
# Spans are cut to this length, so that they are still brief once their ends have moved to those of arcs.
_WELL_BRIEF = 0.8 * _BRIEF
_THIRDS = np.array((0.0, 1 / 3, -1 / 3, 0.0))[:, None]

# Gives the sphere with which to test a body's spans, from its number. Steps have none.
Probes = Callable[[int], Sphere] | None


class FittedArcs(NamedTuple):
    """Arrays end in the axis of arcs."""

    source: Indices  # in the table
    owner: Indices  # the number of the body
    radius: Floats
    start: Floats
    duration: Floats
    end: Floats
    controls: Floats  # (3, 4, n)
    length: Floats
    normals: Floats
    up: Floats  # a move along this raises the ball by as much off both of its surfaces
    unknown: Flags  # whether anything may be round about
    lean: Floats
    depth: Floats
    roomy: Flags

    @classmethod
    def of(cls, table: ArcTable, arcs: Indices, owner: Indices, radii: Floats, are_steps: bool) -> "FittedArcs":
        start, duration, controls, radius = table.start[arcs], table.duration[arcs], table.controls(arcs), radii[owner]
        normals, roughness = table.normals.take(arcs, axis=2), table.roughness[arcs]
        up = (normals[0] + normals[1]) / np.maximum(1.0 + (normals[0] * normals[1]).sum(axis=0), _LEAST_LIFT)
        normals = normals[:1] if (normals[0] == normals[1]).all() else normals
        lean = np.where(unknown := np.isnan(roughness), 0.0, roughness)
        depth = radius * np.where(unknown, 0.5 * DEEPEST_FIT, DEEPEST_FIT - 0.5 * lean**2)
        if are_steps:
            depth = radius * (STEPPED_FIT - 0.5 * lean**2 * _FLOATING_STEPS)
        length, roomy = size(controls[:, 3] - controls[:, 0]), ~(unknown | table.crowded[arcs])
        times = start, duration, start + duration
        return cls(arcs, owner, radius, *times, controls, length, normals, up, unknown, lean, depth, roomy)


class StretchFit:
    """Arrays end in the axis of arcs or spans. Control points come as (3, 4, n)."""

    def __init__(self, arcs: FittedArcs, stretches: Indices, probes: Probes) -> None:
        self._arcs, self._probes = arcs, probes
        # Whether each arc begins a stretch, whether it begins a span, and whether it starts on the true path.
        self._flags = np.zeros((3, len(arcs.start) + 1), bool)
        self._flags[:, stretches] = self._flags[:, -1] = True
        self._clear: dict[tuple[int, tuple[float, ...]], bool] = {}

    def spans(self) -> Iterator[tuple[int, list[Span]]]:
        """Each stretch's first arc in the table, and its spans. Those that fit badly are split until all fit."""
        while len((arcs := self._arcs).start):
            opens, is_knot, pinned = self._flags
            bounds = np.flatnonzero(is_knot)
            knots, stops = bounds[:-1], bounds[1:]
            rows, stretch = Rows.of(knots, stops), opens[knots].cumsum() - 1
            controls, gaps = self._lifted(rows, knots, stops, pinned)
            distance = size(gaps).max(axis=0)
            excess = self._excess(rows, knots, stops, gaps, distance)
            fits = ~_any_in(stretch, excess > 1.0)
            doubtful = np.flatnonzero(fits.repeat(rows.counts) & arcs.unknown & (distance > DEEPEST_FIT * arcs.radius))
            blocked = [arc for arc in doubtful.tolist() if not self._is_clear(arc, gaps[..., arc])]
            excess[knots.searchsorted(blocked, "right") - 1] = 2.0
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
        arcs, openings = self._arcs, np.flatnonzero(self._flags[0, knots])
        points = [zip(*controls[:, i].tolist(), strict=True) for i in range(4)]
        spans = list(map(Span, arcs.start[knots].tolist(), arcs.end[stops - 1].tolist(), *points))
        parts = (spans[a:b] for a, b in pairwise([*openings.tolist(), len(spans)]))
        return zip(arcs.source[knots[openings]].tolist(), parts, strict=True)

    def _lifted(self, rows: Rows, knots: Indices, stops: Indices, pinned: Flags) -> tuple[Floats, Floats]:
        """Each span's control points, and how far the part of it that goes with each arc is from that arc's."""
        arcs = self._arcs
        start = arcs.start[knots]
        pace = rows.spread(1.0 / np.maximum(arcs.end[stops - 1] - start, TINY))
        share = arcs.duration * pace
        before = (arcs.start - rows.spread(start)) * pace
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
        needs = np.maximum(rows.max(self._sunk(gaps).max(axis=(0, 1))), 0.0)
        rises = np.maximum(needs, np.append(0.0, needs[:-1])) * ~pinned[knots] * arcs.up[:, knots]
        ends = np.append(rises[:, 1:], np.zeros((3, 1)), axis=1)
        gaps += rows.spread(rises)[:, None] + rows.spread(ends - rises)[:, None] * along
        up = rows.sum(arcs.up * share)
        reach = (arcs.normals * rows.spread(up)).sum(axis=1)[:, None] * (a + b)
        bulge = np.where(reach > _LEAST_LIFT * (a + b) + FLAT, self._sunk(gaps), 0.0) / np.maximum(reach, FLAT)
        bulge = up * np.maximum(rows.max(bulge.max(axis=(0, 1))), 0.0)
        gaps += rows.spread(bulge)[:, None] * (a + b)
        first, last = first + rises, last + ends
        third = (last - first) / 3.0
        return np.stack((first, first + third + leaving + bulge, last - third + arriving + bulge, last), axis=1), gaps

    def _sunk(self, gaps: Floats, margin: float = _LIFTED_TO) -> Floats:
        """How much too deep each control point is in each surface. Facets round about lean into its way."""
        arcs, normals = self._arcs, self._arcs.normals[:, :, None]
        height = normals[:, 0] * gaps[0] + normals[:, 1] * gaps[1] + normals[:, 2] * gaps[2]
        sunk: Floats = arcs.lean * size(gaps) - height - margin * arcs.depth
        return sunk

    def _excess(self, rows: Rows, knots: Indices, stops: Indices, gaps: Floats, distance: Floats) -> Floats:
        """Each span's error, over what it is allowed."""
        arcs = self._arcs
        radius = arcs.radius[knots]
        most = FLOATING_FIT - ROUGH_FIT if self._probes else _FLOATING_STEPS
        floating = np.minimum(_FLOATING_SLOPE * rows.sum(arcs.length), most * radius)
        duration = arcs.end[stops - 1] - arcs.start[knots]
        floating *= (duration <= _BRIEF) + 1.0 * (duration <= _CROWDED)
        if self._probes:
            excess: Floats = rows.max(distance) / (ROUGH_FIT * radius + floating)
        else:
            excess = rows.max(distance / (STEPPED_FIT * arcs.radius + rows.spread(floating) * arcs.roomy))
        too_deep = rows.max(self._sunk(gaps, 1.0).max(axis=(0, 1))) > 0.0
        return np.where(too_deep, np.maximum(excess, 2.0), excess)

    def _splits(self, knots: Indices, stops: Indices, excess: Floats, chosen: Flags) -> Indices:
        """New knots, at even times. No span is split further than to brief ones at one go."""
        arcs, knots, stops = self._arcs, knots[chosen], stops[chosen]
        start, duration = arcs.start[knots], arcs.end[stops - 1] - arcs.start[knots]
        enough = np.maximum(np.ceil(duration / (_WELL_BRIEF)), 2).astype(np.intp)
        pieces = pieces_for(excess[chosen])
        pieces = np.where(3 * pieces >= enough, enough, pieces)
        rows = Rows.of(np.ones_like(pieces), pieces)
        times = rows.spread(start) + rows.spread(duration / pieces) * rows.source
        # Complex numbers sort by their real parts first.
        middles = arcs.owner + 1j * (arcs.start + 0.5 * arcs.duration)
        nearest = middles.searchsorted(arcs.owner[knots].repeat(rows.counts) + 1j * times)
        splits: Indices = np.clip(nearest, (knots + 1).repeat(rows.counts), (stops - 1).repeat(rows.counts))
        return splits

    def _is_clear(self, arc: int, gaps: Floats) -> bool:
        """For a cubic that may have strayed towards something that the ball never touched."""
        if self._probes is None:
            return True
        arcs = self._arcs
        owner, values = key = int(arcs.owner[arc]), tuple((arcs.controls[..., arc] + gaps).ravel().tolist())
        if key not in self._clear:
            span = Span(0.0, 1.0, values[0::4], values[1::4], values[2::4], values[3::4])
            self._clear[key] = not any(map(self._probes(owner).sweep, _parabolas(span, FIT * arcs.radius[arc])))
        return self._clear[key]


def _any_in(groups: Indices, flags: Flags) -> Flags:
    """For each item, whether any of its group is flagged."""
    flagged: Flags = np.bincount(groups, flags)[groups] > 0
    return flagged


def _parabolas(span: Span, tolerance: float) -> Iterator[Arc]:
    """Each goes through the ends and the middle of its part."""
    jerk = math.hypot(*(d - 3 * c + 3 * b - a for a, b, c, d in zip(*span.controls, strict=True)))
    count = max(math.ceil((jerk / (12 * math.sqrt(3.0) * tolerance)) ** (1 / 3)), 1)
    for number in range(count):
        first, middle, last = (as_vec(span.at((number + share) / count)) for share in (0.0, 0.5, 1.0))
        yield parabola_through(first, middle, last)
