"""Finds the times of impact along the bodies' paths, and decides how far ahead that is worth doing."""

import math
from collections.abc import Sequence

from ..core.arcs import Arc, parts_between, way_along
from ..core.model import Outcome, note_times
from ..core.tolerances import CLEAR_SKINS, CLOSED, DEEPEST_START, FLOATING_FIT, GLANCE, NEAR, PRESSED_IN
from ..core.vectors import ZERO, add, length
from ..kinematic.collider import KinematicCollider
from ..kinematic.glide import Glide
from ..queries.pair_sweep import pair_time_of_impact
from ..queries.sphere import Sphere
from ..response.precedence import has_precedence
from ..stepped.traveller import Traveller
from .schedule import Schedule

# In radii: keys over facets may float nearly this far, so they must not where something else is as near.
_BERTH = 2.5 * FLOATING_FIT
# In radii: a body that sets off looks this far ahead at first.
_FIRST_LOOK = 2.0
# In radii: one on a parabola that touches nothing and has no movers looks this far, since that is cheap to check.
_FLIGHT_LOOK = 128.0
# It looks at most this many times as long ahead as it is since it last set off.
_LOOK_AHEAD = 4.0
# The same for a flight. To check a long one costs less than to check two short ones.
_FLIGHT_LOOK_AHEAD = 64.0
# In radii: a flight that covers less is short.
_SHORT_FLIGHT = 2.0
# A count: so many short flights in a row are still checked one at a time, as in a corner.
_MOST_SHORT_FLIGHTS = 3
# In radii: however many others are near, it soon looks this far, or it would do little but look.
_NEAR_LOOK = 0.5
# It starts with at least this share of the first look, however soon its last meeting came.
_LEAST_SHARE = 1 / 16
# It looks further while the broad phase finds no more others than this.
_FEW_NEAR = 2
# It looks less far once the broad phase finds more than this, since each costs a sweep.
_MANY_NEAR = 6
# It looks less far, too, once that takes more arcs than this. They are wasted if a meeting comes first.
_MOST_ARCS = 64
# In radii: an impact with a flush mover is answered across this gap and a skin.
_FLUSH = 0.4 * CLOSED
# In radii: a glide ends when anything else comes this near. None begins within `NEAR`, so it stays ended.
_INTRUDING = 0.5 * NEAR


def first_look_ahead(body: Traveller, since_last: float) -> float:
    """Returns how many seconds ahead a body looks when it sets off, so long after it last did."""
    speed = max(
        length(body.velocity if body.glide_run else body.simulation.velocity), math.sqrt(body.weight * body.radius)
    )
    usual = _FIRST_LOOK * body.radius / speed if speed else body.longest_step
    # Work beyond the next meeting is wasted, and that may come as soon as the last did.
    if body.contacts.surfaces or body.contacts.movers or not (body.is_ballistic or body.mode.is_driven):
        return min(usual, max(_LOOK_AHEAD * since_last, usual * _LEAST_SHARE))
    return min(usual * _FLIGHT_LOOK / _FIRST_LOOK, max(_FLIGHT_LOOK_AHEAD * since_last, usual * _LEAST_SHARE))


def run_ahead(schedule: Schedule, start: float, latest: float) -> tuple[list[Arc], float]:
    """Lets the event engine move a body on. Returns the arcs to check next, and their end.

    A flight goes by itself, since the broad phase can then rule out most others. A run of short hops goes together.
    """
    body = schedule.body
    if not body.glide_run and (arc := body.next_flight(start, latest)):
        end = min(start + arc.duration, latest)
        is_short = end < latest and way_along((arc,)) < _SHORT_FLIGHT * body.radius
        schedule.short_flights = (schedule.short_flights + 1) * is_short
        if end > start and schedule.short_flights <= _MOST_SHORT_FLIGHTS:
            return [arc], end
    latest = body.run_ahead(latest)
    return list(parts_between(body.trajectory.arcs, start, latest)), latest


def next_look_ahead(schedule: Schedule, arcs: list[Arc], near: int) -> float:
    """Returns how many seconds ahead a body looks next, having found so many others near these arcs."""
    way, radius = way_along(arcs), schedule.body.radius
    if len(arcs) > _MOST_ARCS or (near > _MANY_NEAR and way > _FIRST_LOOK * radius):
        return 0.5 * schedule.look_ahead
    if near <= _FEW_NEAR or way < _NEAR_LOOK * radius:
        return 2.0 * schedule.look_ahead
    return schedule.look_ahead


def first_mover_met(body: Traveller, arcs: list[Arc], is_asleep: bool) -> tuple[float, KinematicCollider] | None:
    """Returns the first time of impact with a mover, and that mover. It notes where a ball passes close by one."""
    trajectory, radius, movers = body.trajectory, body.radius, body.contacts.movers
    for arc in arcs if movers else ():
        is_fixed = body.is_fixed(arc.start)
        is_reported = body.is_carried and trajectory.breach and trajectory.breach[0] <= arc.start
        if is_fixed and (is_reported or trajectory.outcome is Outcome.CRUSHED):
            break
        if not is_fixed and body.sag == ZERO and _may_touch_both(body, arc):
            times = [_met_or_flush(body, mover, arc, is_asleep) for mover in movers]
        else:
            reach = radius * (1.0 - (PRESSED_IN if body.is_carried else _FLUSH)) if is_fixed else radius
            pressed = arc if is_fixed else arc._replace(position=add(arc.position, body.sag))
            times = [mover.sweep(pressed, reach, body.skin) for mover in movers]
        hits = [(time, number) for number, time in enumerate(times) if time is not None]
        if body.mode.has_spin and body.world.triangle_count and not is_fixed:
            wide = (1.0 + _BERTH) * radius
            if hits or any(mover.sweep(arc, wide, body.skin) is not None for mover in movers):
                note_times(trajectory.crowded, arc.start, arc.start + arc.duration)
        if hits:
            time, number = min(hits)
            return time, movers[number]
    return None


def first_intrusion(body: Traveller, glide: Glide, arcs: list[Arc]) -> float | None:
    """Returns when a collider outside a body's glide first comes near. It notes where one passes close by."""
    others = [mover for mover in body.contacts.movers if mover not in glide.movers]
    if not (others or body.world.triangle_count):
        return None
    reaches = ((1.0 + gap) * body.radius + body.controller.feels_for for gap in (_BERTH, _INTRUDING))
    wide, near = (Sphere(body.world, reach, body.skin) for reach in reaches)
    for arc in arcs:
        if _time_of_impact(wide, others, arc) is not None:
            note_times(body.trajectory.crowded, arc.start, arc.start + arc.duration)
            if (time := _time_of_impact(near, others, arc)) is not None:
                return time
    return None


def _time_of_impact(sphere: Sphere, movers: Sequence[KinematicCollider], arc: Arc) -> float | None:
    """Returns when a sphere first touches its world or any of the movers, also if it does so at the arc's start."""
    if sphere.touches(arc.position):
        return arc.start
    times = [time for mover in movers if (time := mover.sweep(arc, sphere.radius, sphere.skin)) is not None]
    if hit := sphere.sweep(arc):
        times.append(arc.start + hit.time)
    return min(times, default=None)


def _may_touch_both(body: Traveller, arc: Arc) -> bool:
    """Whether the body may touch a still surface and a mover at once: the arc runs along the first, or ends at both."""
    world, reach, end = body.world, (1.0 + 2.0 * CLOSED) * body.radius, arc.position_at(arc.duration)
    if not world.triangle_count or world.clearance(end, reach) >= reach:
        return False
    if world.clearance(arc.position_at(0.5 * arc.duration), reach) < reach:
        return True
    return any(mover.touches(end, arc.start + arc.duration, reach) for mover in body.contacts.movers)


def _met_or_flush(body: Traveller, mover: KinematicCollider, arc: Arc, is_asleep: bool) -> float | None:
    """Returns when the body strikes the mover, or comes to a face of it that acts in place of a still one.

    Such a face lies in the still one's plane, which keeps the body out of it, so that only a wider sphere finds it.
    """
    radius, skin = body.radius, body.skin
    near = mover.sweep(arc, (1.0 + DEEPEST_START) * radius + CLEAR_SKINS * skin, skin)
    if near is None:
        return None
    # One that sleeps on the mover has met it already.
    is_known = is_asleep and any(constraint.mover is mover for constraint in body.contacts.surfaces)
    centre, velocity = arc.position_at(near - arc.start), arc.velocity_at(near - arc.start)
    faces = [] if is_known else body.contacts.margin_query.touches(centre)
    touches = mover.touches(centre, near, (1.0 + NEAR) * radius) if faces else []
    face = next((f for f in faces if any(has_precedence(body.world, t, f, radius, skin) for t in touches)), None)
    if face is None:
        return mover.sweep(arc, radius, skin)
    if face.distance <= radius + skin and abs(face.closing_speed(velocity)) <= GLANCE * length(velocity):
        return near
    # Just before its impact with the still face, and near enough for the gap to count as closed.
    return mover.sweep(arc, radius + _FLUSH * radius + skin, skin)


def swept_reach(body: Traveller) -> float:
    """Returns how far round a body's path its box in the broad phase must reach."""
    return (1.0 + _BERTH) * body.radius


def first_meeting(body: Traveller, other: Traveller, start: float, end: float) -> float | None:
    """Returns the time of impact of two bodies, if it comes by `end`. It notes where they pass close by each other."""
    radii, skin = (body.radius, other.radius), max(body.skin, other.skin)
    ours, theirs = body.trajectory.arcs, other.trajectory.arcs
    berth, segments = _BERTH * (body.radius + other.radius), (body.segment, other.segment)
    time, is_close = pair_time_of_impact(ours, theirs, start, end, radii, skin, berth, segments)
    if is_close:
        until = end if time is None else time
        note_times(body.trajectory.crowded, start, until)
        note_times(other.trajectory.crowded, start, until)
    return time
