"""Looks along the paths of a crowd's bodies for their next meetings, and decides how far ahead that is worth doing."""

import math
from collections.abc import Iterator, Sequence

from ..core.arcs import Arc
from ..core.model import note_times
from ..core.tolerances import CLEAR_SKINS, CLOSED, DEEPEST_START, FLOATING_FIT, GLANCE, NEAR, PRESSED_IN
from ..core.vectors import ZERO, add, length
from ..kinematic.collider import KinematicCollider
from ..queries.pair_sweep import pair_time_of_impact
from ..response.precedence import has_precedence
from ..stepped.dynamic_body import Traveller
from .broad_phase import BroadPhase

# In radii: keys over facets may float nearly this far, so they must not where something else is as near.
_BERTH = 2.5 * FLOATING_FIT
# In radii: a body looks this far ahead at first. However many are in sight, it soon looks as far as the second.
_FIRST_SIGHT, _NEAR_SIGHT = 2.0, 0.5
# It starts with at least this share of the first, however soon its last meeting came.
_LEAST_SHARE = 1 / 16
# It looks further while no more than the first are in sight, and less far with more than the second.
_FEW_IN_SIGHT, _MANY_IN_SIGHT = 2, 6
# It looks less far, too, once that takes more arcs than this.
_MOST_ARCS = 64
# In radii: an impact with a flush mover is answered across this gap and a skin.
_FLUSH = 0.4 * CLOSED


def first_look_ahead(body: Traveller, time: float) -> float:
    """In seconds, for one that sets off now."""
    speed = max(length(body.simulation.velocity), math.sqrt(body.weight * body.radius))
    first_sight = _FIRST_SIGHT * body.radius / speed if speed else body.longest_step
    # Work beyond the next meeting is wasted, and that may come as soon as the last did.
    return min(first_sight, max(2.0 * (time - body.set_off), first_sight * _LEAST_SHARE))


def next_look_ahead(body: Traveller, arcs: list[Arc], in_sight: int) -> float:
    """After it has looked along these arcs, and had so many others in sight."""
    way = sum(length(arc.velocity) * arc.duration + 0.5 * length(arc.acceleration) * arc.duration**2 for arc in arcs)
    if len(arcs) > _MOST_ARCS or (in_sight > _MANY_IN_SIGHT and way > _FIRST_SIGHT * body.radius):
        return 0.5 * body.look_ahead
    if in_sight <= _FEW_IN_SIGHT or way < _NEAR_SIGHT * body.radius:
        return 2.0 * body.look_ahead
    return body.look_ahead


def first_mover_met(body: Traveller, arcs: list[Arc]) -> tuple[float, KinematicCollider] | None:
    """With the time. It notes where a ball is crowded by one on the way."""
    trajectory, radius, movers = body.trajectory, body.radius, body.movers
    for arc in arcs if movers else ():
        is_fixed = body.is_fixed(arc.start)
        if is_fixed and trajectory.breach and trajectory.breach[0] <= arc.start:
            break
        reach = radius * (1.0 - PRESSED_IN) if is_fixed else radius
        pressed = arc if is_fixed else arc._replace(position=add(arc.position, body.sag))
        may_be_flush = not is_fixed and body.sag == ZERO and _may_touch_both(body, arc)
        times = (_met_or_flush(body, m, arc) if may_be_flush else m.sweep(pressed, reach, body.skin) for m in movers)
        hits = [(time, number) for number, time in enumerate(times) if time is not None]
        if body.ball and body.world.triangle_count and not is_fixed:
            wide = (1.0 + _BERTH) * radius
            if hits or any(mover.sweep(arc, wide, body.skin) is not None for mover in movers):
                note_times(trajectory.crowded, arc.start, arc.start + arc.duration)
        if hits:
            time, number = min(hits)
            return time, movers[number]
    return None


def _may_touch_both(body: Traveller, arc: Arc) -> bool:
    """A still surface and a mover at once: the arc runs along the first, or ends where it touches the two."""
    world, reach, end = body.world, (1.0 + 2.0 * CLOSED) * body.radius, arc.position_at(arc.duration)
    if not world.triangle_count or world.clearance(end, reach) >= reach:
        return False
    if world.clearance(arc.position_at(0.5 * arc.duration), reach) < reach:
        return True
    return any(mover.touches(end, arc.start + arc.duration, reach) for mover in body.movers)


def _met_or_flush(body: Traveller, mover: KinematicCollider, arc: Arc) -> float | None:
    """When the body strikes the mover, or comes to a face of it that acts in place of a still one in the same plane.

    The still face keeps the body out of such a one, so that only a wider sphere finds it.
    """
    radius, skin = body.radius, body.skin
    near = mover.sweep(arc, (1.0 + DEEPEST_START) * radius + CLEAR_SKINS * skin, skin)
    if near is None:
        return None
    # One that sleeps on the mover has met it already.
    is_known = body.island is not None and any(constraint.mover is mover for constraint in body.surfaces)
    centre, velocity = arc.position_at(near - arc.start), arc.velocity_at(near - arc.start)
    faces = [] if is_known else body.margin_query.touches(centre)
    touches = mover.touches(centre, near, (1.0 + NEAR) * radius) if faces else []
    face = next((f for f in faces if any(has_precedence(body.world, t, f, radius, skin) for t in touches)), None)
    if face is None:
        return mover.sweep(arc, radius, skin)
    if face.distance <= radius + skin and abs(face.closing_speed(velocity)) <= GLANCE * length(velocity):
        return near
    # Just before its impact with the still face, and near enough for the gap to count as closed.
    return mover.sweep(arc, radius + _FLUSH * radius + skin, skin)


def bodies_in_sight(
    broad_phase: BroadPhase, bodies: Sequence[Traveller], paths: Sequence[list[Arc]], now: float
) -> Iterator[tuple[Traveller, Traveller, float | None]]:
    """For the new paths of one body or one huddle: each, with each other in its sight, and when they meet if they do.

    It notes where they crowd each other.
    """
    for body, arcs in zip(bodies, paths, strict=True):
        broad_phase.update(body, arcs, (1.0 + _BERTH) * body.radius)
    for body, other in broad_phase.pairs(bodies):
        end, radii, skin = min(body.horizon, other.horizon), (body.radius, other.radius), max(body.skin, other.skin)
        ours, theirs = body.trajectory.arcs, other.trajectory.arcs
        time, is_close = pair_time_of_impact(ours, theirs, now, end, radii, skin, _BERTH * sum(radii))
        for side in (body, other) if is_close else ():
            note_times(side.trajectory.crowded, now, end if time is None else time)
        yield body, other, time
