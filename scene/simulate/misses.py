"""Explains a path that touches nothing or falls off everything, and names the change that is likely to help."""

import math

from ...physics import Arc, Sphere, Trajectory
from ...physics.core.model import Outcome
from ...physics.core.vectors import ONES, ZERO, Vec, as_vec, dot, length, multiply, scale, sub, unit
from ...physics.kinematic.snapshot_cast import FrozenSphere, Instant
from ...physics.queries.sphere import Hit
from ..base.language import say
from ..base.notices import Notice
from ..inputs.shot import Shot

# In a larger bake, such as one of sparks, some bodies are expected to miss.
_MOST_BODIES = 16
# In radii: a surface this near counts as touched.
_TOUCHING = 1.01
# In lengths of the range: how far past its end a collider is looked for.
_LOOK_AHEAD = 10.0
# In radii: how far under the body a floor is looked for.
_LOOK_DOWN = 10_000.0
# How many places on each collider are tried as the one to aim at.
_PLACES = 8
# How many colliders are tried.
_MOST_COLLIDERS = 200


def explain_miss(shot: Shot, trajectory: Trajectory, has_crossings: bool, among: int) -> None:
    """Adds a note if the body has colliders, and touches none or falls off them. `among` is how many are baked."""
    has_colliders = shot.world.triangle_count or shot.movers or shot.triggers
    if among > _MOST_BODIES or not has_colliders or has_crossings or trajectory.held or shot.pins:
        return
    if shot.solid and shot.solid.joint:
        return
    is_touching = trajectory.impacts or any(
        _is_touching(shot, arc) for arc in (*trajectory.arcs[:2], trajectory.arcs[-1])
    )
    if is_touching or (shot.follows and shot.body.mode.gravity != ZERO):
        _note_a_fall(shot, trajectory)
    elif shot.follows:
        text = say('Nothing is in the way of "{name}", so it keeps its own path', name=shot.name)
        shot.notices.append(Notice(say("Nothing is in its way"), text, is_warning=False))
    elif any(last == shot.clock.end for _, last in shot.clock.freezes()):
        text = say('"{name}" touches nothing before time is frozen. Raise Time Scale', name=shot.name)
        shot.notices.append(Notice(say("Time is frozen"), text, shot.clock.freezes()[-1][0], is_warning=False))
    else:
        line, reason, cure, values = _reason(shot, trajectory)
        text = say('"{name}" touches nothing. {reason}', name=shot.name, reason=reason)
        shot.notices.append(Notice(line, text, None, False, cure, values))


def _note_a_fall(shot: Shot, trajectory: Trajectory) -> None:
    """Adds a note if the body ends in free fall, further below its start than its still colliders are wide."""
    arcs, gravity = trajectory.arcs, shot.body.mode.gravity
    if gravity == ZERO or shot.movers or trajectory.outcome is not Outcome.FINISHED:
        return
    end = arcs[-1].position_at(arcs[-1].duration)
    if dot(sub(end, shot.body.position), unit(gravity)) < shot.world.size or _floor_under(shot, end):
        return
    landed = trajectory.impacts[-1].time if trajectory.impacts else 0.0
    left = next(
        (arc.start + arc.duration for arc in reversed(arcs) if arc.start < landed or _is_touching(shot, arc)), 0.0
    )
    frame = shot.clock.frame(left)
    text = say(
        '"{name}" falls off its colliders at frame {frame:.0f}. Slow it, or make them larger',
        name=shot.name,
        frame=frame,
    )
    shot.notices.append(Notice(say("Falls off the edge"), text, frame, is_warning=False))


def _is_touching(shot: Shot, arc: Arc) -> bool:
    """Whether the body is on a surface or a solid in the middle of an arc. For a solid: whether it may be."""
    place, reach = arc.position_at(0.5 * arc.duration), _TOUCHING * shot.body.reach
    time = shot.launched + arc.start + 0.5 * arc.duration
    if Sphere(shot.world, reach).overlaps(place) or any(mover.touches(place, time, reach) for mover in shot.movers):
        return True
    solids = (other for other in shot.company if other.solid and other.entry.body is not shot.body)
    met = (other for other in solids if other.entry.body.layers & shot.body.layers and other.is_there(time))
    return any(math.dist(place, other.position_at(time)) < reach + other.entry.body.reach for other in met)


def _reason(shot: Shot, trajectory: Trajectory) -> tuple[str, str, str, tuple[float, ...]]:
    """Returns a few words on why the body misses, the reason in full with its remedy, and the cure with its values."""
    body, clock, last = shot.body, shot.clock, trajectory.arcs[-1]
    if body.exposure:
        # The reasons below reckon with straight lines and parabolas.
        if body.exposure.response:
            reason = say("Force fields act on it. Change those or its launch, or move a collider into its way")
        else:
            reason = say("The scene's gravity is animated. Change that or its launch, or move a collider into its way")
        return say("It touches nothing"), reason, "", ()
    sphere = Sphere(shot.world, body.radius)
    onward = Arc(last.position, last.velocity, last.acceleration, last.duration + _LOOK_AHEAD * clock.duration)
    if hit := sphere.sweep(onward):
        frame = math.ceil(clock.frame(last.start + hit.time))
        reason = say("Its range ends before it gets to a collider at frame {frame}. Set a later end", frame=frame)
        return say("Its range ends too soon"), reason, "LONGER_RANGE", (frame,)
    if _floor_under(shot, body.position):
        if shot.settings.falls() and body.mode.gravity != ZERO:
            return say("It flies past everything"), say("It flies past its colliders. Lower its Speed"), "DROP", ()
        if not shot.settings.falls():
            reason = say("Gravity is off, so it does not fall on to the collider under it. Tick Use Gravity")
            return say("No gravity, so it misses"), reason, "FALL" if _lands(shot) else "DROP", ()
    if body.mode.gravity != ZERO or not (way := _way_to_a_collider(shot)):
        reason = say("No collider is under it or in its way. Add one, or move the body")
        return say("Nothing is under it"), reason, "COLLIDERS", body.position
    if body.velocity == ZERO:
        return say("It has no speed"), say("It has no speed and no gravity. Set Speed, or tick Use Gravity"), "AIM", way
    return say("It heads away from everything"), say("No collider is in its way. Change Direction"), "AIM", way


def _lands(shot: Shot) -> bool:
    """Whether the body would strike a collider if it had gravity."""
    body, gravity = shot.body, multiply(as_vec(shot.obj.users_scene[0].gravity[:]), shot.body.free)
    return (
        Sphere(shot.world, body.radius).sweep(Arc(body.position, body.velocity, gravity, shot.clock.duration))
        is not None
    )


def _floor_under(shot: Shot, place: Vec) -> Hit | None:
    """Returns what the body would land on if it were dropped from this place, still or moving."""
    body, skin = shot.body, Sphere(shot.world, shot.body.radius).skin
    down = multiply(unit(body.mode.gravity) if body.mode.gravity != ZERO else (0.0, 0.0, -1.0), body.free)
    sphere = FrozenSphere(
        shot.world, body.radius, skin, ONES, Instant(shot.movers, shot.launched + shot.clock.duration)
    )
    return sphere.sweep(Arc(place, scale(down, _LOOK_DOWN * body.radius), ZERO)) if down != ZERO else None


def _way_to_a_collider(shot: Shot) -> Vec | None:
    """Returns the way to a near point of a still collider, along the free axes, if there is one."""
    world, body = shot.world, shot.body
    places = (
        world.point_on(surface, (number + 0.5) / _PLACES, 1 / 3, 1 / 3)
        for surface in range(min(len(world.surfaces), _MOST_COLLIDERS))
        for number in range(_PLACES)
    )
    ways = (multiply(sub(place, body.position), body.free) for place in places)
    return min((way for way in ways if way != ZERO), key=length, default=None)
