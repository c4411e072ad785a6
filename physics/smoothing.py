"""Fits few spans to a ball's way over many facets, and to a body's steps.

No smooth curve follows facets closely, so these spans may float above them: each is lifted until
it is nowhere too deep. Arcs are compared with spans by their control points, which bound the gap.
"""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from .arc_table import ArcTable
from .arcs import Arc, parabola_through
from .columns import size
from .least_squares import Rows, handle_offsets, pieces_for
from .spans import Span
from .sphere import Sphere
from .tolerances import DEEPEST_FIT, FIT, FLAT, FLOATING_FIT, NEAR, ROUGH_FIT, STEPPED_FIT
from .tree import Flags, Floats, Indices
from .vectors import as_vec
from .world import World

# In seconds. A longer arc is worth a key of its own, and so is a flight longer than the second.
_LONGEST_ARC, _LONGEST_SKIP = 0.25, 0.02
# A brief span may float rather than be split, and a crowded one twice as far. These are not frames, so that
# the frame rate does not change the path.
_BRIEF, _CROWDED = 1 / 8, 1 / 14
_LEAST_CREASES = 4
# It may float by this share of its length, which covers facets and leaves a tight turn exact.
_FLOATING_SLOPE = 0.012
# In radii: twice this stays within what a step has looked at.
_FLOATING_STEPS = 0.4 * NEAR
# Lifting along a direction that leans further than this cosine from a surface's normal is useless.
_LEAST_LIFT = 0.1
_THIRDS = np.array((0.0, 1 / 3, -1 / 3, 0.0))[:, None]

#: For each stretch over facets: its first arc, mapped to the arc after its last and to its spans.
Stretches = dict[int, tuple[int, list[Span]]]


def rough_spans(table: ArcTable, world: World, radius: float) -> Stretches:
    turns = np.sqrt(((table.normals[..., 1:] - table.normals[..., :-1]) ** 2).sum(axis=1).max(axis=0))
    brief = table.duration < np.where(table.supported, _LONGEST_ARC, _LONGEST_SKIP)
    brief &= ~(table.stepped | table.crowded)
    joined = brief[1:] & brief[:-1] & ~table.struck[1:]
    turns = np.append(turns * (joined & table.supported[1:] & table.supported[:-1]), 0.0)
    firsts = np.flatnonzero(np.append(True, ~joined))
    stops = np.append(firsts[1:], len(brief))
    rough = np.add.reduceat(turns > 0.5 * FLAT, firsts, dtype=np.intp) >= _LEAST_CREASES
    if not rough.any():
        return {}
    return _stretches(table, firsts[rough], stops[rough], Sphere(world, radius * (1.0 - DEEPEST_FIT)), radius)


def stepped_spans(table: ArcTable, radius: float) -> Stretches:
    """Other things may be anywhere round a stepped body, so these float only a little, and only over facets."""
    joined = table.stepped[1:] & table.stepped[:-1] & ~table.struck[1:]
    firsts = np.flatnonzero(np.append(True, ~joined))
    stops, stepped = np.append(firsts[1:], len(table.start)), table.stepped[firsts]
    return _stretches(table, firsts[stepped], stops[stepped], None, radius) if stepped.any() else {}


def _stretches(table: ArcTable, firsts: Indices, stops: Indices, probe: Sphere | None, radius: float) -> Stretches:
    rows = Rows.of(firsts, stops)
    fit = _Fit(table, rows.source, probe, radius)
    knots, spans = fit.spans(rows.starts)
    bounds = pairwise([*np.searchsorted(knots, rows.starts).tolist(), len(spans)])
    return {a: (b, spans[i:j]) for a, b, (i, j) in zip(firsts.tolist(), stops.tolist(), bounds, strict=True)}


class _Fit:
    """Arrays end in the axis of arcs or spans. Control points come as (3, 4, n)."""

    def __init__(self, table: ArcTable, arcs: Indices, probe: Sphere | None, radius: float) -> None:
        """Steps have no probe."""
        self._probe, self._radius = probe, radius
        self._start, self._duration = table.start[arcs], table.duration[arcs]
        self._end = self._start + self._duration
        self._controls = table.controls(arcs)
        self._length = size(self._controls[:, 3] - self._controls[:, 0])
        normals = table.normals[..., arcs]
        self._normals = normals[:1] if (normals[0] == normals[1]).all() else normals
        # A move along `_up` raises the ball by as much off both of its surfaces.
        self._up = (normals[0] + normals[1]) / np.maximum(1.0 + (normals[0] * normals[1]).sum(axis=0), _LEAST_LIFT)
        roughness = table.roughness[arcs]
        self._unknown = np.isnan(roughness)
        self._lean = np.where(self._unknown, 0.0, roughness)
        self._depth = radius * np.where(self._unknown, 0.5 * DEEPEST_FIT, DEEPEST_FIT - 0.5 * self._lean**2)
        if probe is None:
            self._depth = radius * (STEPPED_FIT - 0.5 * self._lean**2 * _FLOATING_STEPS)
        self._roomy = ~(self._unknown | table.crowded[arcs])
        self._clear: dict[tuple[float, ...], bool] = {}

    def spans(self, stretches: Indices) -> tuple[Indices, list[Span]]:
        """The first arc of each span, and the spans. Those that fit badly are split until all fit."""
        count = len(self._start)
        pinned, knots = np.zeros(count + 1, bool), stretches
        pinned[stretches] = pinned[count] = True
        while True:
            stops = np.append(knots[1:], count)
            rows = Rows.of(knots, stops)
            controls, gaps = self._lifted(rows, knots, stops, pinned)
            distance = size(gaps).max(axis=0)
            excess = self._excess(rows, knots, stops, gaps, distance)
            if (excess <= 1.0).all():
                doubtful = np.flatnonzero(self._unknown & (distance > DEEPEST_FIT * self._radius))
                blocked = [
                    arc for arc in doubtful.tolist() if not self._is_clear(self._controls[..., arc] + gaps[..., arc])
                ]
                excess[np.searchsorted(knots, blocked, "right") - 1] = 2.0
            single, failed = rows.counts == 1, excess > 1.0
            failed &= ~(single & pinned[knots] & pinned[stops])
            if not failed.any():
                break
            pinned[knots[failed & single]] = pinned[stops[failed & single]] = True
            if (divisible := failed & ~single).any():
                knots = np.union1d(knots, self._splits(knots, stops, excess, divisible))
        times = zip(self._start[knots].tolist(), self._end[stops - 1].tolist(), strict=True)
        points = [zip(*controls[:, i].tolist(), strict=True) for i in range(4)]
        return knots, [Span(start, end, a, b, c, d) for (start, end), a, b, c, d in zip(times, *points, strict=True)]

    def _lifted(self, rows: Rows, knots: Indices, stops: Indices, pinned: Flags) -> tuple[Floats, Floats]:
        """Each span's control points, and how far the part of it that goes with each arc is from that arc's."""
        start = self._start[knots]
        pace = rows.spread(1.0 / np.maximum(self._end[stops - 1] - start, 1e-300))
        share = self._duration * pace
        before = (self._start - rows.spread(start)) * pace
        u = np.array((before, before, before + share, before + share))
        lead, v = _THIRDS * share, 1.0 - u
        along = u + lead
        a, b = 3.0 * v * (u * v + lead * (v - 2.0 * u)), 3.0 * u * (u * v + lead * (2.0 * v - u))
        first, last = self._controls[:, 0, knots], self._controls[:, 3, stops - 1]
        miss = self._controls - rows.spread(first)[:, None] - rows.spread(last - first)[:, None] * along
        wa, wb = a * share, b * share
        sums = (rows.sum((x * y).sum(axis=-2)) for x, y in ((wa, a), (wa, b), (wb, b), (wa, miss), (wb, miss)))
        leaving, arriving = handle_offsets(*sums)
        gaps = rows.spread(leaving)[:, None] * a + rows.spread(arriving)[:, None] * b - miss

        # Both ends rise, as far as either span beside them needs, and then the middle for what is left.
        needs = np.maximum(rows.max(self._sunk(gaps).max(axis=(0, 1))), 0.0)
        rises = np.maximum(needs, np.append(0.0, needs[:-1])) * ~pinned[knots] * self._up[:, knots]
        ends = np.append(rises[:, 1:], np.zeros((3, 1)), axis=1)
        gaps += rows.spread(rises)[:, None] + rows.spread(ends - rises)[:, None] * along
        up = rows.sum(self._up * share)
        reach = (self._normals * rows.spread(up)).sum(axis=1)[:, None] * (a + b)
        bulge = np.where(reach > _LEAST_LIFT * (a + b) + FLAT, self._sunk(gaps), 0.0) / np.maximum(reach, FLAT)
        bulge = up * np.maximum(rows.max(bulge.max(axis=(0, 1))), 0.0)
        gaps += rows.spread(bulge)[:, None] * (a + b)
        first, last = first + rises, last + ends
        third = (last - first) / 3.0
        return np.stack((first, first + third + leaving + bulge, last - third + arriving + bulge, last), axis=1), gaps

    def _sunk(self, gaps: Floats, margin: float = 0.7) -> Floats:
        """How much too deep each control point is in each surface. Facets round about lean into its way."""
        depth = -np.einsum("sin,icn->scn", self._normals, gaps)
        sunk: Floats = depth + self._lean * size(gaps) - margin * self._depth
        return sunk

    def _excess(self, rows: Rows, knots: Indices, stops: Indices, gaps: Floats, distance: Floats) -> Floats:
        """Each span's error, over what it is allowed."""
        radius = self._radius
        most = FLOATING_FIT - ROUGH_FIT if self._probe else _FLOATING_STEPS
        floating = np.minimum(_FLOATING_SLOPE * rows.sum(self._length), most * radius)
        duration = self._end[stops - 1] - self._start[knots]
        floating *= (duration <= _BRIEF) + 1.0 * (duration <= _CROWDED)
        if self._probe:
            excess: Floats = rows.max(distance) / (ROUGH_FIT * radius + floating)
        else:
            excess = rows.max(distance / (STEPPED_FIT * radius + rows.spread(floating) * self._roomy))
        too_deep = rows.max(self._sunk(gaps, 1.0).max(axis=(0, 1))) > 0.0
        return np.where(too_deep, np.maximum(excess, 2.0), excess)

    def _splits(self, knots: Indices, stops: Indices, excess: Floats, chosen: Flags) -> Indices:
        """New knots, at even times. No span is split further than to brief ones at one go."""
        knots, stops = knots[chosen], stops[chosen]
        start, duration = self._start[knots], self._end[stops - 1] - self._start[knots]
        enough = np.maximum(np.ceil(duration / (0.8 * _BRIEF)), 2).astype(np.intp)
        pieces = pieces_for(excess[chosen])
        pieces = np.where(3 * pieces >= enough, enough, pieces)
        rows = Rows.of(np.ones_like(pieces), pieces)
        times = rows.spread(start) + rows.spread(duration / pieces) * rows.source
        nearest = np.searchsorted(self._start + 0.5 * self._duration, times)
        splits: Indices = np.clip(nearest, (knots + 1).repeat(rows.counts), (stops - 1).repeat(rows.counts))
        return splits

    def _is_clear(self, controls: Floats) -> bool:
        """For a cubic that may have strayed towards something that the ball never touched."""
        key, probe = tuple(controls.ravel().tolist()), self._probe
        if key not in self._clear:
            span = Span(0.0, 1.0, key[0::4], key[1::4], key[2::4], key[3::4])
            self._clear[key] = not probe or not any(map(probe.sweep, _parabolas(span, FIT * self._radius)))
        return self._clear[key]


def _parabolas(span: Span, tolerance: float) -> Iterator[Arc]:
    """Each goes through the ends and the middle of its part."""
    jerk = math.hypot(*(d - 3 * c + 3 * b - a for a, b, c, d in zip(*span.controls, strict=True)))
    count = max(math.ceil((jerk / (12 * math.sqrt(3.0) * tolerance)) ** (1 / 3)), 1)
    for number in range(count):
        first, middle, last = (as_vec(span.at((number + share) / count)) for share in (0.0, 0.5, 1.0))
        yield parabola_through(first, middle, last)
