"""Lasting contact: arcs along up to three surfaces.

Along faces, and along an edge, the arc is exact and runs to the end of that feature. Round an edge
or a vertex the centre moves on a curve, which is followed in short arcs of bounded error.
"""

import math
from collections.abc import Callable
from dataclasses import replace

from ..core.arcs import Arc, first_downward_root, travel_time
from ..core.projection import project_to_halfspaces, project_to_planes
from ..core.tolerances import CRUSH_SKINS, GLANCE, LONGEST_TURN, OVERSHOOT, SHALLOW_SKINS, SHORTEST_TURN, TURN_ERROR
from ..core.triangle import FACE
from ..core.vectors import ZERO, Vec, across, add, add_scaled, dot, length, scale, sub, unit, with_length
from ..queries.contacts import Contact, seam_angle, sharing
from ..queries.coplanar_entry import inlay_time
from ..queries.sphere import Sphere
from .state import State

# In skins: a wider gap to a support is closed, well before the contact would be lost.
_WIDEST_GAP = 0.25
# In skins: how far an arc round an edge may stray. It is under `SHALLOW_SKINS`, so the body needs no easing out.
_TURN_STRAY = 0.4
# Such an arc is checked where a cubic error is greatest, and at its end.
_CHECKED_SHARES = (0.67, 1.0)

#: From the supports at a place and the velocity expected there: the body's velocity, and whether
#: every support still bears.
Steering = Callable[[list[Contact], Vec], tuple[Vec, bool]]


def tangential(supports: list[Contact], velocity: Vec) -> Vec:
    """Returns the part of `velocity` that neither enters nor leaves any of the supports."""
    blocked: list[Vec] = []
    for support in supports:
        direction = support.free_normal
        for earlier in blocked:
            direction = across(direction, earlier)
        if length(direction) > GLANCE:
            blocked.append(unit(direction))
            velocity = across(velocity, blocked[-1])
    return ZERO if len(blocked) == 3 else velocity


def after_work(state: State, arc: Arc, pull: Vec) -> Vec:
    """Returns the velocity along the supports after an arc round an edge.

    Such an arc is approximate, so the speed is taken from the work that `pull` has done.
    """
    squared = dot(arc.velocity, arc.velocity) + 2.0 * dot(pull, sub(state.position, arc.position))
    return with_length(tangential(state.supports, state.velocity), math.sqrt(max(squared, 0.0)))


def unsteered(supports: list[Contact], expected: Vec) -> tuple[Vec, bool]:
    """Steers a body that is held to its supports whatever they bear."""
    return tangential(supports, expected), True


def continues(contact: Contact, supports: list[Contact], sphere: Sphere) -> bool:
    """Whether the contact is one of the supports going on, perhaps on another triangle."""
    same = math.cos(seam_angle(sphere.radius, sphere.skin))
    return any(dot(contact.free_normal, support.free_normal) > same for support in supports)


def correct_overlap(sphere: Sphere, position: Vec, contacts: list[Contact]) -> Vec:
    """Undoes the sinking that grazes allow, where a move of a few skins is enough."""
    found = project_to_halfspaces(ZERO, [contact.shift_plane(sphere.radius) for contact in contacts])
    if found is None or length(found[0]) > CRUSH_SKINS * sphere.skin:
        return position
    return add(position, found[0])


def guided_arc(sphere: Sphere, state: State, acceleration: Vec, duration: float, steer: Steering) -> Arc:
    """Returns the next arc along `state.supports`, which starts with this acceleration."""
    supports, velocity, radius = state.supports, state.velocity, sphere.radius
    arc = Arc(_seated(sphere, state), velocity, acceleration, duration, state.time)
    features = [support for support in supports if support.feature == FACE]
    if curved := [support for support in supports if support.feature != FACE]:
        features += [touch for support in curved for touch in sharing(support, state.touches, sphere.skin)]
        straight = min(
            travel_time(OVERSHOOT * radius, length(c.turning(velocity)), length(c.turning(acceleration)))
            for c in curved
        )
        turn = travel_time(LONGEST_TURN * radius, length(velocity), length(acceleration))
        if straight > turn:
            arc = arc.cut(min(straight, duration))
        else:
            arc = _turn(sphere, arc.cut(min(turn, duration)), supports, steer)
    overshoot = max(OVERSHOOT * radius, sphere.skin)
    arc = arc.cut(min([arc.duration] + [exit_time(arc, feature, overshoot) for feature in features]))
    return _on_one_grip(sphere, arc, supports, overshoot) if sphere.world.has_several_grips else arc


def _on_one_grip(sphere: Sphere, arc: Arc, supports: list[Contact], overshoot: float) -> Arc:
    """Cuts the arc where it leaves a collider that lies in the plane of a support, or comes on to one."""
    for support in supports:
        if support.overlay and support.feature == FACE:
            leaves = exit_time(arc, replace(support, triangle=support.overlay), overshoot)
            arc = arc.cut(min(arc.duration, leaves))
        arc = arc.cut(min(arc.duration, inlay_time(sphere, arc, support)))
    return arc


def _seated(sphere: Sphere, state: State) -> Vec:
    """Closes a gap to the supports before it can grow past the skin and end the contact."""
    if all(support.distance <= sphere.radius + _WIDEST_GAP * sphere.skin for support in state.supports):
        return state.position
    shift = project_to_planes(ZERO, [support.shift_plane(sphere.radius) for support in state.supports])
    if shift is None or length(shift) > CRUSH_SKINS * sphere.skin:
        return state.position
    if any(c.distance + dot(c.normal, shift) < sphere.radius - SHALLOW_SKINS * sphere.skin for c in state.touches):
        return state.position
    return add(state.position, shift)


def exit_time(arc: Arc, contact: Contact, overshoot: float) -> float:
    """Returns when the centre is clearly beyond the region in which this feature is the closest."""
    triangle, region = contact.triangle, contact.triangle.region(contact.feature)
    if contact.feature == FACE and (heading := unit(across(arc.velocity, contact.normal))) != ZERO:
        # A little beyond both long sides of a sliver is far beyond its tip.
        region.append(
            (max(map(triangle.corner, range(3)), key=lambda corner: dot(corner, heading)), scale(heading, -1.0))
        )
    return min(
        first_downward_root(
            max(dot(inward, sub(arc.position, point)), 0.0) + overshoot,
            dot(inward, arc.velocity),
            dot(inward, arc.acceleration),
        )
        for point, inward in region
    )


def _turn(sphere: Sphere, guess: Arc, supports: list[Contact], steer: Steering) -> Arc:
    """Returns the longest half, quarter and so on of `guess` that can be bent to stay on the supports."""
    supports = [support.seen_from(guess.position) for support in supports]
    duration = guess.duration
    shortest = travel_time(SHORTEST_TURN * sphere.radius, length(guess.velocity), length(guess.acceleration))
    while True:
        halfway = _seen_from(supports, guess.position_at(0.5 * duration))
        mean_velocity, _ = steer(halfway, guess.velocity_at(0.5 * duration))
        end = _onto(supports, add_scaled(guess.position, mean_velocity, duration), sphere.radius)
        if end is not None:
            bend = add_scaled(sub(end, guess.position), guess.velocity, -duration)
            arc = Arc(guess.position, guess.velocity, scale(bend, 2.0 / duration**2), duration, guess.start)
            if _follows(arc, supports, steer, sphere.skin):
                return arc
        if duration <= shortest:
            return guess.cut(duration)
        duration *= 0.5


def _seen_from(supports: list[Contact], position: Vec) -> list[Contact]:
    return [support.seen_from(position) for support in supports]


def _onto(supports: list[Contact], position: Vec, radius: float) -> Vec | None:
    """Returns the nearby place that is as far from each support as the arc's start was."""
    for _ in range(3):
        here = _seen_from(supports, position)
        if not all(contact.free_scale for contact in here):
            return None
        shift = project_to_planes(
            ZERO, [now.shift_plane(then.distance) for now, then in zip(here, supports, strict=True)]
        )
        if shift is None or length(shift) > LONGEST_TURN * radius:
            return None
        position = add(position, shift)
    return position


def _follows(arc: Arc, supports: list[Contact], steer: Steering, skin: float) -> bool:
    """Whether an arc round an edge stays on the supports, and ends with the velocity that they give."""
    for share in _CHECKED_SHARES:
        here = _seen_from(supports, arc.position_at(share * arc.duration))
        if any(
            abs(now.distance - then.distance) > _TURN_STRAY * skin for now, then in zip(here, supports, strict=True)
        ):
            return False
    arriving = arc.velocity_at(arc.duration)
    wanted, bearing = steer(here, arriving)
    return bearing and math.dist(wanted, arriving) <= TURN_ERROR * max(length(arriving), length(arc.velocity))
