"""The velocity that a Slide body takes among links that move."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from .links import Link
from .model import Slide
from .planes import Plane, nearest_allowed, nearest_on, nearest_unless_squeezed
from .tolerances import FLAT, GLANCE, HEAD_ON, LEAST_LEVERAGE
from .traveller import Traveller
from .vectors import ZERO, Vec, across, add, add_scaled, as_vec, dot, length, multiply, scale, sub, unit, with_length


class _Side(NamedTuple):
    """A link as the body sees it."""

    link: Link
    normal: Vec
    velocity: Vec


def steer(body: Traveller, mode: Slide, links: Sequence[Link]) -> None:
    """Sets its velocity, and marks the links that guide it. `links` are closed."""
    free, wish = body.body.free, multiply(body.body.velocity, body.body.free)
    sides = [
        _Side(link, link.normal, as_vec(link.motion))
        if link.body is body
        else _Side(link, scale(link.normal, -1.0), link.body.velocity)
        for link in links
    ]
    sides = [side for side in sides if length(multiply(side.normal, free)) >= LEAST_LEVERAGE]
    if not body.weight:
        body.velocity = _nearest(wish, sides, ZERO, free, mode.keep_speed)
        return
    up = unit(scale(body.gravity, -1.0))
    wish = across(wish, up) if length(across(wish, up)) > GLANCE * length(wish) else ZERO
    heading, grounds = unit(wish), [side for side in sides if _is_ground(body, mode, side, up, sides)]
    # It cannot push itself up a wall.
    walls = [s for s in sides if s not in grounds and dot(s.normal, up) > GLANCE and dot(s.normal, heading) < 0.0]
    upright = [_Side(s.link, unit(across(s.normal, up)), across(s.velocity, up)) for s in walls]
    if not grounds:
        level = _nearest(wish, upright, ZERO, free, False)
        body.velocity = _nearest(add_scaled(level, up, dot(body.velocity, up)), sides, ZERO, free, False)
        return
    ground = min(grounds, key=lambda side: dot(side.normal, heading))
    ground.link.idle, normal = 0, ground.normal
    ahead = unit(add_scaled(scale(heading, dot(normal, up)), up, -dot(normal, heading)))
    walking = scale(ahead, length(wish) * (1.0 if mode.keep_speed else dot(ahead, heading)))
    body.velocity = _nearest(walking, sides + upright, multiply(ground.velocity, free), free, mode.keep_speed)


def _is_ground(body: Traveller, mode: Slide, side: _Side, up: Vec, sides: list[_Side]) -> bool:
    link, height = side.link, dot(side.normal, up)
    if not link.bears and -link.closing() > link.unseen_speed():
        return False
    if height >= math.cos(mode.max_slope + FLAT):
        return True
    # The rim of a step, met on foot.
    on_foot = link.bears or any(s.link.bears and dot(s.normal, up) > height for s in sides)
    is_rim = link.other is None and bool(link.contact.feature)
    return on_foot and is_rim and height > GLANCE and body.radius * (1.0 - height) <= mode.step_height


def _nearest(wish: Vec, sides: list[_Side], carrier: Vec, free: Vec, keep_speed: bool) -> Vec:
    """`wish` is in relation to the velocity `carrier`."""
    planes: list[Plane] = []
    for _, normal, velocity in sides:
        push = multiply(normal, free)
        planes.append((unit(push), dot(normal, sub(velocity, carrier)) / length(push)))
    found = nearest_unless_squeezed(wish, planes)
    if found is None:
        for side in sides:
            side.link.idle = 0
        return carrier
    allowed, holding = found
    for number in holding:
        sides[number].link.idle = 0
    if holding:
        # What the surfaces force on it stays as it is. The rest is its own doing.
        forced = nearest_on(ZERO, [planes[number] for number in holding]) or ZERO
        own, spare = sub(allowed, forced), dot(wish, wish) - dot(forced, forced)
        if length(own) <= math.sin(HEAD_ON) * length(wish):
            own = ZERO
        elif keep_speed and spare > dot(own, own):
            own = with_length(own, math.sqrt(spare))
        allowed = (nearest_allowed(add(forced, own), planes) or found)[0]
    return add(allowed, carrier)
