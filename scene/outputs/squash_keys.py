"""When a body is squashed and stretched, and by how much.

A true impact takes no time, so no frame would show it. The shape therefore reaches the surface early, waits
there, and catches up afterwards, always on the body's own path. The values of a key are the scale along the
normal, the scale across it, the shape's lag behind the body, and the normal.
"""

import math
from bisect import bisect_left
from collections.abc import Generator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...physics import Arc, Sphere
from ...physics.core.tolerances import FIT, SHORT_CUT
from ...physics.core.vectors import ZERO, Vec, add_scaled, as_vec, dot, length, sub
from ...physics.fit.spans import Shape, Span, Spline, Track, Values
from ..animation.key_tables import KeyTable, tables_of
from ..animation.key_times import safe_gap, storable
from ..animation.ramped_spans import along_ramp
from ..base import float32
from ..inputs.shot import Shot
from ..properties.events import Event

# A multiple of the shape's wait: on each side of an impact, it is back with the body after so long.
# The nearer this is to 1, the faster the shape must move to catch up.
_CATCH_UP = 4.0
# A share of the time from leaving the surface to being back with the body: the shape is stretched most then.
_MOST_STRETCHED = 0.25
# In radii: a body that rises no more than this still lies on the surface, so its shape need not wait there.
_LIES_ON = 0.01
# In radii: a shape cannot wait on what moves, so it is round again once the two have parted by this distance.
_PARTED = 0.2
# A share of the time to the next impact, which a squash may take. It is under a half, so that two never meet.
_MOST_OF_A_FLIGHT = 0.45
# The sine of an angle: a normal within it is that of the struck surface, and not of another that limits the squash.
# Rounding leaves the sphere a little off its surface.
_SAME_SURFACE = 0.05
# How far a scale may stray along a speed ramp.
_RAMP_STRAY = 2e-3


class _Side(NamedTuple):
    """The timing of a squash before its impact, or after it. Its frames run away from the impact."""

    path: Span
    frames: tuple[float, float, float, float]  # the impact, round again, most stretched, and back with the body
    waits: bool
    stretch: float

    def shown(self, frame: float) -> float:
        """Returns the frame of the path at which the shape is drawn, while the body is at `frame`."""
        impact, parted, _, last = self.frames
        return impact + (last - impact) * max((frame - parted) / (last - parted), 0.0) if self.waits else frame


def squash_keys(shot: Shot, impacts: Sequence[Event], centres: list[Span]) -> Generator[None, None, KeyTable]:
    """Returns the keys of the squash modifier, and yields after each impact.

    `centres` is the path as it is keyed, or with a speed ramp in normal frames. Impacts that follow too fast for keys
    are left out.
    """
    if shot.clock.ramp:
        impacts = [impact._replace(frame=shot.clock.to_normal(impact.frame)) for impact in impacts]
        centres = [span for span in centres if span.start < span.end] or centres
    clock, squashes = shot.clock, _Squashes(shot, Track(centres), max((i.speed for i in impacts), default=0.0))
    frames = [-math.inf, *(impact.frame for impact in impacts), math.inf]
    spans: list[Span] = []
    for impact, earlier, later in zip(impacts, frames, frames[2:], strict=False):
        own = squashes.spans(impact, earlier, later)
        if own and spans:
            spans.append(Span.held(spans[-1].end, own[0].start, spans[-1].last, own[0].first))
        spans += own
        yield
    rest = (1.0, 1.0, *ZERO, *ZERO)
    strays = [_RAMP_STRAY] * 2 + [FIT * shot.radius] * 3 + [_RAMP_STRAY] * 3
    spans = (spans and storable(along_ramp(spans, clock, strays), True)) or [
        Span.held(clock.start, clock.end, rest, rest)
    ]
    if shot.settings.key_mode == "EXACT":
        return tables_of(Spline.of(spans))
    track, whole = Track(spans), np.arange(clock.start, clock.end + 1.0)
    return tables_of(Spline.straight(whole, np.array([track.at(frame) for frame in whole.tolist()]).T))


class _Squashes:
    """Works out the squash of each impact of one body. The `hardest` speed gets the full amount."""

    def __init__(self, shot: Shot, path: Track, hardest: float) -> None:
        self._shot, self._path, self._hardest = shot, path, hardest
        self._gap, self._static_names = safe_gap(shot.clock.start, shot.clock.end), set(shot.world.names)
        self._sphere = Sphere(shot.world, shot.radius * (1.0 - SHORT_CUT))
        self._wide_sphere = self._sphere.resized(shot.radius * (1.0 + 1.0 / math.sqrt(1.0 - shot.settings.squash)))

    def spans(self, impact: Event, earlier: float, later: float) -> list[Span]:
        """Returns the spans of one impact's squash, or none if it has no key of the path or too little time.

        `earlier` and `later` are the frames of the impacts on either side.
        """
        knots, normal = self._path.knots, as_vec(impact.normal[:])
        after = min(bisect_left(knots, impact.frame), len(knots) - 1)
        number = min(max(after - 1, 0), after, key=lambda number: abs(knots[number] - impact.frame))
        if not 0 < number < len(knots) - 1 or abs(knots[number] - impact.frame) > self._gap or not self._hardest:
            return []
        spans, frame = self._path.spans, knots[number]
        before = self._side(
            impact, spans[number - 1], frame, max(knots[number - 1] - frame, _MOST_OF_A_FLIGHT * (earlier - frame))
        )
        behind = self._side(
            impact, spans[number], frame, min(knots[number + 1] - frame, _MOST_OF_A_FLIGHT * (later - frame))
        )
        if before is None or behind is None:
            return []
        along = 1.0 - self._shot.settings.squash * impact.speed / self._hardest
        places = {as_vec(side.path.at(side.shown(frame))) for side in (before, behind) for frame in side.frames[:2]}
        squashed = along, min(self._room_across(place, normal, along) for place in places)
        return _side_spans(before, squashed, normal)[::-1] + _side_spans(behind, squashed, normal)

    def _side(self, impact: Event, path: Span, frame: float, room: float) -> _Side | None:
        """Returns the timing of one side of an impact, or None if it is too short to key.

        `room` is how many frames it may take, and is negative before the impact.
        """
        shot, normal, sign = self._shot, as_vec(impact.normal[:]), math.copysign(1.0, room)
        velocity = as_vec(path.rate_at(frame))
        parting, wait = abs(dot(velocity, normal)), min(0.5 * shot.settings.squash_length, abs(room) / _CATCH_UP)
        height = dot(sub(as_vec(path.at(frame + sign * wait)), as_vec(path.at(frame))), normal)
        is_still = impact.other in self._static_names
        waits = is_still and height > _LIES_ON * shot.radius
        if waits:
            # A glancing shot would be seen to halt.
            wait *= min(2.0 * parting / length(velocity), 1.0) if parting else 0.0
        elif not is_still:
            wait = min(wait, max(_PARTED * shot.radius * shot.clock.fps / impact.speed, 2.0 * self._gap))
        if wait < 2.0 * self._gap:
            return None
        shares = 0.0, 1.0, 1.0 + _MOST_STRETCHED * (_CATCH_UP - 1.0), _CATCH_UP
        first, parted, longest, last = (float32.rounded(frame + sign * wait * share) for share in shares)
        stretch = shot.settings.stretch * min(parting * shot.clock.fps / self._hardest, 1.0) if waits else 0.0
        if stretch and not self._is_clear(path, frame, last, normal, 2.0 * shot.radius * stretch):
            stretch = 0.0
        return _Side(path, (first, parted, longest, last), waits, stretch)

    def _is_clear(self, path: Span, start: float, end: float, normal: Vec, further: float) -> bool:
        """Whether a sphere can go along the path this much further from the surface."""
        places = [add_scaled(as_vec(path.at(start + (end - start) * i / 4)), normal, further) for i in range(5)]
        ways = pairwise([as_vec(path.at(start)), *places])
        return all(self._sphere.sweep(Arc(first, sub(last, first))) is None for first, last in ways)

    def _room_across(self, centre: Vec, normal: Vec, along: float) -> float:
        """Returns the scale across the normal that keeps the volume, or as much as other surfaces leave room for."""
        radius, across = self._shot.radius, 1.0 / math.sqrt(along)
        for touch in self._wide_sphere.touches(centre):
            cosine = dot(touch.normal, normal)
            if (sine := math.sqrt(max(1.0 - cosine * cosine, 0.0))) > _SAME_SURFACE:
                room = max(touch.distance / radius, 1.0) + SHORT_CUT - (1.0 - along) * cosine
                across = min(across, math.sqrt(room * room - (along * cosine) ** 2) / sine)
        return across


def _side_spans(side: _Side, squashed: tuple[float, float], normal: Vec) -> list[Span]:
    """Returns the three spans of one side, from the impact outwards: to round, to stretched, and to round again."""
    stretched = 1.0 + side.stretch, 1.0 / math.sqrt(1.0 + side.stretch)
    scales = [squashed, (1.0, 1.0), stretched, (1.0, 1.0)]
    # The shares of each change at a span's four controls. It lingers at its flattest and at its longest.
    eases = [(0.0, 0.0, 1 / 3, 1.0), (0.0, 2 / 3, 1.0, 1.0), (0.0, 0.0, 1.0, 1.0)]
    spans = []
    for (near, far), (first, last), shares in zip(pairwise(side.frames), pairwise(scales), eases, strict=True):
        sizes = [tuple(a + (b - a) * share for a, b in zip(first, last, strict=True)) for share in shares]
        (start, end), sizes = ((near, far), sizes) if near < far else ((far, near), sizes[::-1])
        shown, true = _controls(side.path, side.shown(start), side.shown(end)), _controls(side.path, start, end)
        a, b, c, d = (
            (*size, *sub(as_vec(here), as_vec(there)), *normal)
            for size, here, there in zip(sizes, shown, true, strict=True)
        )
        spans.append(Span(start, end, a, b, c, d, Shape.CURVED))
    return spans


def _controls(path: Span, start: float, end: float) -> Sequence[Values]:
    """Returns the four Bezier controls of a part of the path, which may have no length."""
    return path.between(start, end).controls if start < end else [path.at(start)] * 4
