"""Chooses a first launch that suits the size of the scene. Each function returns a velocity in the world."""

import math
from contextlib import suppress

from ...physics import Body, NoRoomError, Reflect, simulate
from ...physics.core.vectors import Vec, add, add_scaled, as_vec, dot, length, scale, sub, unit
from .survey import Survey

# In radii: a ball that is lower than this is tossed up to it, so that it has bounces to show.
_LEAST_DROP = 3.0
# A share of the colliders' diagonal: how far a ball or a walker is to travel at most.
_TRAVEL = 0.3
# A ball with the default Bounciness bounces for this many times as long as its first fall takes.
_BOUNCING = 4.0
# The share of its level speed that a solid ball keeps once it rolls.
_KEPT_BY_ROLLING = 5.0 / 7.0
# The height of a throw to a collider that is not under the ball, as a share of its length.
_LOB = 0.25
# How often the way is halved, if there is no ground at its end.
_HALVINGS = 6
# In radii a second: the pace of a person whose sphere is as tall as they are.
_WALKING_PACE = 1.6
# A ricochet of this many impacts is good enough.
_ENOUGH_IMPACTS = 5
# How many directions are tried for it, besides those towards the colliders.
_DIRECTIONS = 60
# Directions near this are tried first. It is oblique to all the walls of a room.
_FAVOURITE = unit((1.0, 0.6, -0.25))
# In seconds: with few impacts, the first comes this late, so that the way to it can be seen.
_RUN_UP = 0.5


def for_a_ball(site: Survey, gravity: float, resistance: float) -> Vec:
    """A drop or a toss, drifting towards the middle of the ground, and slow enough to come to rest on it."""
    if (height := site.height_at(site.centre)) is None:
        return _lob(site, gravity)
    top = max(height, _LEAST_DROP * site.radius)
    way = _way_over_ground(site)
    # It covers v T while it bounces, and (k v)² / (2 a) while it rolls.
    flight, rolling = _BOUNCING * math.sqrt(2.0 * top / gravity), _KEPT_BY_ROLLING**2 / (2.0 * resistance * gravity)
    speed = 2.0 * length(way) / (flight + math.sqrt(flight**2 + 4.0 * rolling * length(way)))
    return add(scale(unit(way), speed), (0.0, 0.0, math.sqrt(2.0 * gravity * (top - height))))


def for_a_walker(site: Survey, seconds: float) -> Vec:
    """A walk towards the middle of the ground, which does not take it over the edge within the range."""
    way = _way_over_ground(site)
    return scale(unit(way), min(_WALKING_PACE * site.radius, length(way) / seconds))


def for_a_ricochet(site: Survey) -> Vec:
    """A straight shot with several impacts, if any direction has that, which crosses the scene in about a second."""
    towards = [unit(sub(point, site.centre)) for point in site.points()]
    reach = site.world.size + min(math.dist(point, site.centre) for point in site.points())
    most, best = 0, scale(_FAVOURITE, reach)
    for direction in (_FAVOURITE, *sorted([*_spread(), *towards], key=lambda way: -dot(way, _FAVOURITE))):
        body = Body(site.centre, scale(direction, reach), site.radius, Reflect(), max_impacts=_ENOUGH_IMPACTS)
        with suppress(NoRoomError):
            impacts = simulate(site.world, body, _ENOUGH_IMPACTS).impacts
            if len(impacts) > most and impacts[0].time > 0.0:
                most, is_lively = len(impacts), len(impacts) > 2
                best = body.velocity if is_lively else scale(body.velocity, impacts[0].time / _RUN_UP)
        if most >= _ENOUGH_IMPACTS:
            break
    return best


def _spread() -> list[Vec]:
    """Returns directions that are even over the sphere, on a Fibonacci spiral."""
    heights = [1.0 - (2 * number + 1) / _DIRECTIONS for number in range(_DIRECTIONS)]
    turns = [number * math.pi * (3.0 - math.sqrt(5.0)) for number in range(_DIRECTIONS)]
    return [
        (math.sqrt(1.0 - z * z) * math.cos(turn), math.sqrt(1.0 - z * z) * math.sin(turn), z)
        for z, turn in zip(heights, turns, strict=True)
    ]


def _way_over_ground(site: Survey) -> Vec:
    """Returns a level way that starts towards the middle of the colliders, and ends over one."""
    x, y, _ = sub(_middle(site), site.centre)
    way = scale(unit((x, y, 0.0)) if math.hypot(x, y) > site.radius else (1.0, 0.0, 0.0), _TRAVEL * site.world.size)
    for _ in range(_HALVINGS):
        if site.height_at(add_scaled(site.centre, way, 1.0 + _TRAVEL)) is not None:
            break
        way = scale(way, 0.5)
    return way


def _middle(site: Survey) -> Vec:
    return as_vec([0.5 * (min(axis) + max(axis)) for axis in zip(*site.points(), strict=True)])


def _lob(site: Survey, gravity: float) -> Vec:
    """Returns a high throw on to the collider that is nearest to the middle of them all."""
    middle = _middle(site)
    x, y, z = sub(min(site.points(), key=lambda point: math.dist(point, middle)), site.centre)
    top = max(z, 0.0) + max(_LOB * math.hypot(x, y), _LEAST_DROP * site.radius)
    rising, falling = math.sqrt(2.0 * top / gravity), math.sqrt(2.0 * (top - z) / gravity)
    return add_scaled((0.0, 0.0, gravity * rising), (x, y, 0.0), 1.0 / (rising + falling))
