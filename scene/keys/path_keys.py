"""From a trajectory to the spans that the sphere's centre will follow, in frames and world space."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from ...physics import Arc, Sphere, Trajectory
from ...physics.core.tolerances import ARRIVAL, FIT, FLOAT32_EPSILON, SHORT_CUT
from ...physics.core.vectors import ZERO, Vec, add, as_vec, magnitude, scale, sub
from ...physics.fit.arc_table import ArcTable
from ...physics.fit.fitting import fitted_spans
from ...physics.fit.gliding_runs import gliding_spans
from ...physics.fit.open_air import open_air_spans, open_air_tolerance
from ...physics.fit.smoothed_runs import Rolled, Stretches, rough_spans, stepped_spans
from ...physics.fit.spans import Shape, Span, Track
from ...physics.response.air import feels_spin
from ..animation.clock import LEAST_TIME
from ..animation.key_times import safe_gap, storable, thinned
from ..animation.ramped_spans import along_ramp
from ..base import float32
from ..base.language import say
from ..base.messages import RefusalError
from ..base.notices import Notice
from ..base.tolerances import CURVED_PLAYBACK, STRAIGHT_PLAYBACK
from ..inputs.shot import Shot
from .key_hold import key_shifts
from .playback_overlap import others_at, overtaken_by_movers

# A share of a span's length, for each shape: how far Blender's float32 playback strays.
_PLAYBACK_ERROR = {Shape.HELD: 0.0, Shape.STRAIGHT: STRAIGHT_PLAYBACK, Shape.CURVED: CURVED_PLAYBACK}
# In frames. Keys that had to be moved by more than this, to part them, are worth a warning.
_MOST_SHIFT = 0.5
# In radii, from the centre: a span that ends this far from any surface is in no danger from rounding.
_SAFE_CLEARANCE = 1.5
# In units: a large body strays no further than this along a speed ramp, so that it still meets its pins.
_RAMP_STRAY = 0.25 * ARRIVAL
# A share of `FIT`. A huge one is fitted no finer than this, or it would get too many keys.
_FINEST_SHARE = 0.1


def table_of(trajectory: Trajectory) -> ArcTable | None:
    """Returns the arcs of a body that rolls or was stepped as arrays.

    Others have too few to need that, and get None.
    """
    return ArcTable(trajectory) if trajectory.strides or trajectory.stepped else None


def rough_stretches(bodies: Sequence[tuple[Trajectory, ArcTable | None, Shot]]) -> list[Stretches]:
    """Returns each body's smoothed stretches, over facets and in steps, all fitted at once."""
    rolled = {shot: Rolled(table, shot.world, shot.body.radius) for t, table, shot in bodies if table and t.strides}
    found = dict(zip(rolled, rough_spans([*rolled.values()]), strict=True)) if rolled else {}
    if stepped := {shot: table for trajectory, table, shot in bodies if table and trajectory.stepped}:
        fitted = stepped_spans([*stepped.values()], [shot.fit_radius for shot in stepped])
        found |= {shot: found.get(shot, {}) | stretches for shot, stretches in zip(stepped, fitted, strict=True)}
    return [found.get(shot, {}) for _, _, shot in bodies]


def exact_spans(
    trajectory: Trajectory, table: ArcTable | None, shot: Shot, rough: Stretches | None = None
) -> list[Span]:
    """Returns the spans of the centre's path, timed in normal frames: see `on_ramp`.

    Raises `RefusalError` if it leaves float32's range. A body that rolls or was stepped has a `table`.
    `rough` is its part of `rough_stretches`, if that is known.
    """
    clock, radius = shot.clock.without_ramp(), shot.body.radius
    stretches = rough_stretches([(trajectory, table, shot)])[0] if rough is None else rough
    stretches |= gliding_spans(trajectory, radius)
    if shot.body.exposure or feels_spin(shot.body.mode):
        stretches |= open_air_spans(trajectory, radius, stretches, _open_air_test(shot))
    fitted = fitted_spans(trajectory, shot.fit_radius if shot.leads else radius, stretches)
    spans = [span.retimed(clock.frame(span.start), clock.frame(span.end)) for span in fitted]
    spans[-1] = spans[-1].retimed(spans[-1].start, clock.frame(shot.clock.duration) if shot.clock.ramp else clock.end)
    check_within_float32(shot, max(map(abs, chain.from_iterable([span.last for span in spans]))))
    return spans


def check_within_float32(shot: Shot, coordinate: float) -> None:
    """Refuses a body that gets to a coordinate of this size, if a key cannot hold that."""
    if coordinate > float32.LARGEST:
        raise RefusalError(say('"{name}" flies further than a key can hold. Lower its speed', name=shot.name))


def on_ramp(spans: list[Span], shot: Shot) -> list[Span]:
    """Returns the spans of `exact_spans` in the frames that show them, which differ only with a speed ramp."""
    usual = FIT * shot.fit_radius
    return along_ramp(spans, shot.clock, max(min(usual, _RAMP_STRAY), _FINEST_SHARE * usual))


def _open_air_test(shot: Shot) -> Callable[[Arc], bool]:
    """Returns the test of whether an arc keeps far enough from all colliders for a loose fit."""
    sphere = Sphere(shot.world, (1.0 + SHORT_CUT) * shot.body.radius + open_air_tolerance(shot.body.radius))

    def is_clear(arc: Arc) -> bool:
        shared = arc._replace(start=arc.start + shot.launched)
        if sphere.touches(arc.position) or sphere.sweep(arc):
            return False
        return not any(
            mover.touches(arc.position, shared.start, sphere.radius)
            or mover.sweep(shared, sphere.radius, sphere.skin) is not None
            for mover in shot.movers
        )

    return is_clear


def keyable_spans(spans: list[Span], shot: Shot, trajectory: Trajectory, may_curve: bool) -> list[Span]:
    """Returns the same path, with key times that Blender can store and, where possible, will not merge.

    It adds a warning wherever that costs the path its shape or its timing. `may_curve` leaves room for handles in
    straight spans too.
    """
    name, notices, gap = shot.name, shot.notices, safe_gap(spans[0].start, spans[-1].end)
    wanted = thinned(spans, _ShortCuts(shot, trajectory).is_clear)
    longest = max([math.dist(span.first, span.last) for span in wanted])
    if CURVED_PLAYBACK * longest > SHORT_CUT * shot.body.radius:
        wanted = [part for span in wanted for part in _split_far_approach(span, shot, gap)]
    stored = storable(wanted, may_curve, key_shifts(shot, wanted) if shot.movers else ())
    if stored is None:
        frame = next(span.start for span in wanted if span.end - span.start < gap)
        notices.append(
            Notice(
                say("May pass through surfaces"),
                say(
                    '"{name}" turns more often than keys can be stored, and may pass through surfaces from frame '
                    "{frame:.2f}. Lower its speed, or bake it earlier in the timeline",
                    name=name,
                    frame=frame,
                ),
                frame,
            )
        )
        return storable(thinned(spans, lambda _cut, _track: True), may_curve) or spans
    shifts = [abs(a.start - b.start) for a, b in zip(wanted, stored, strict=True)]
    notices += overtaken_by_movers(shot, trajectory, wanted, stored)
    if max(shifts) > _MOST_SHIFT:
        late = next(span.start for span, shift in zip(wanted, shifts, strict=True) if shift > _MOST_SHIFT)
        notices.append(
            Notice(
                say("Its keys cannot keep time"),
                say(
                    '"{name}" turns too often for keys to keep time near frame {frame:.2f}: its path is right, but not '
                    "its pace. Lower its speed, or bake it earlier in the timeline",
                    name=name,
                    frame=late,
                ),
                late,
            )
        )
    return stored


class _ShortCuts:
    """Judges short cuts: straight spans that replace keys so close together that Blender would merge them."""

    def __init__(self, shot: Shot, trajectory: Trajectory) -> None:
        self._shot, self._sphere = shot, Sphere(shot.world, shot.body.radius * (1.0 - SHORT_CUT))
        # A camera that crossed its cut in a straight line would lose sight of its subject on the way.
        self._jumps = [shot.clock.frame(time) for time in trajectory.jumps] if shot.subject else []
        company = trajectory.crowded + trajectory.stepped if shot.company else []
        self._close = [(shot.clock.frame(start), shot.clock.frame(end)) for start, end in company]

    def is_clear(self, cut: Span, path: Track) -> bool:
        """Whether the body can take `cut` instead of `path` without going too deep into a collider or another body."""
        shot, sphere, first = self._shot, self._sphere, as_vec(cut.first)
        way, duration = sub(as_vec(cut.last), first), shot.clock.seconds(cut.start, cut.end) or LEAST_TIME
        if any(cut.start <= jump < cut.end for jump in self._jumps) or sphere.sweep(Arc(first, way, ZERO)) is not None:
            return False
        arc = Arc(first, scale(way, 1.0 / duration), ZERO, duration, shot.launched + shot.clock.time(cut.start))
        if any(mover.sweep(arc, sphere.radius, sphere.skin) is not None for mover in shot.movers):
            return False
        if not shot.leads and not any(start <= cut.end and end >= cut.start for start, end in self._close):
            return True
        skipped = path.knots[bisect_left(path.knots, cut.start) : bisect_left(path.knots, cut.end)]
        return all(self._leaves_room(frame, as_vec(path.at(frame)), as_vec(cut.at(frame))) for frame in skipped)

    def _leaves_room(self, frame: float, true: Vec, cut: Vec) -> bool:
        """Whether being at `cut` instead of `true` at this frame keeps the body out of the others.

        Another body may be taking a short cut too, so each may use only half of the gap between them.
        """
        shot, radius = self._shot, self._shot.body.radius
        if math.dist(true, cut) <= 0.5 * SHORT_CUT * shot.fit_radius:
            return True
        if shot.leads:
            return False
        time, doubled = shot.launched + shot.clock.time(frame), add(cut, sub(cut, true))
        for other in others_at(shot, time):
            before, after = (other.distance_from(place, shot.body.segment, time) for place in (true, doubled))
            # The surface of a solid may be anywhere within its reach.
            if other.solid and min(before, after) < radius + other.solid.shape.reach:
                return False
            if after < min(before, radius + other.radius) - SHORT_CUT * min(radius, other.radius):
                return False
        return True


def _split_far_approach(span: Span, shot: Shot, gap: float) -> Iterator[Span]:
    """Yields the span, split near its end if it is so long that rounding could carry it into a surface there."""
    world, radius = shot.world, shot.body.radius
    while True:
        error = _PLAYBACK_ERROR[span.shape] * math.dist(span.first, span.last)
        if error <= SHORT_CUT * radius:
            break
        last, tail = as_vec(span.last), (span.end - span.start) / 16
        rounded_anyway = error <= FLOAT32_EPSILON * magnitude(last)
        if (
            rounded_anyway
            or tail < gap
            or (world.clearance(last, 2 * radius) >= _SAFE_CLEARANCE * radius and not shot.movers)
        ):
            break
        yield span.between(span.start, span.end - tail)
        span = span.between(span.end - tail, span.end)
    yield span
