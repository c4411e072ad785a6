"""A route: the level part of a Follow body's path, and the velocity with which a walker keeps to it."""

import math
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field
from typing import NamedTuple

from ..core.arcs import Arc, number_at
from ..core.model import Slide
from ..core.projection import project_to_halfspaces
from ..core.tolerances import ON_PATH, SLOWEST_CATCH_UP
from ..core.vectors import (
    ZERO,
    Vec,
    across,
    add,
    add_scaled,
    at_most,
    dot,
    length,
    multiply,
    scale,
    sub,
    unit,
    with_length,
)
from ..queries.contacts import Contact
from ..response.sliding import Brushes, clip_velocity
from .ground import Ground, Walk

#: In seconds: a walker that is off its route heads for the place that the route has at most this much later.
LEG = 0.05
#: It goes up or down a step at most this many times as fast as it goes along, so that a riser takes some time.
CLIMB = 6.0
# In seconds: what is left of a leg or an arc after rounding is less than this, and counts as nothing.
_INSTANT = 1e-9
# It heads at most this many times as fast into a wall as along it, which is well short of head-on.
_SQUAREST = 20.0


class Wish(NamedTuple):
    """The level motion that takes a walker along its route, or back to it."""

    arc: Arc  # from where it is, for as long as the wish holds
    top_speed: float

    def leg(self) -> Arc:
        """Returns the straight way along as much of it as may be taken without a look at the route."""
        arc = self.arc
        if arc.velocity == arc.acceleration == ZERO:
            return arc
        duration = min(arc.duration, LEG)
        return Arc(arc.position, arc.velocity_at(0.5 * duration), ZERO, duration, arc.start)


class Route:
    """The arcs of a reference path, as seen from above, and how one walker is doing on them."""

    def __init__(self, reference: Sequence[Arc], up: Vec, radius: float, catch_up: float, own_pace: float) -> None:
        self._own_pace = own_pace
        self._reference, self._up, self._radius, self._catch_up = reference, up, radius, catch_up
        # The speed of what has held the walker back, and the end of its leg.
        self._pace, self._due = 0.0, -math.inf

    def lag(self, position: Vec, time: float) -> Vec:
        """Returns the level way from a position to the route's place at this time."""
        return across(sub(self._ahead(time).position, position), self._up)

    def wish(self, position: Vec, time: float, pushed_at: float = 0.0) -> Wish:
        """Returns how a walker should go on from here. `pushed_at` is the speed of any surface that it touches."""
        ahead, up = self._ahead(time), self._up
        velocity, bend, duration = across(ahead.velocity, up), across(ahead.acceleration, up), ahead.duration
        lag = across(sub(ahead.position, position), up)
        if is_off := length(lag) > 0.5 * ON_PATH * self._radius:
            if not _INSTANT < self._due - time <= LEG:
                self._due = time + LEG
            duration = min(duration, self._due - time)
        own = min(max(length(velocity), length(add_scaled(velocity, bend, duration))), self._own_pace)
        pace = max(own, self._radius / SLOWEST_CATCH_UP, pushed_at, self._pace)
        self._pace = pace if is_off else 0.0
        if is_off:
            velocity = add_scaled(velocity, lag, 1.0 / (self._due - time))
        return Wish(Arc(position, velocity, bend, duration, time), self._catch_up * pace)

    def _ahead(self, time: float) -> Arc:
        """Returns the rest of the arc that holds this time."""
        arcs = self._reference
        number = number_at(arcs, time + _INSTANT)
        arc = arcs[number]
        end = arcs[number + 1].start if number + 1 < len(arcs) else max(arc.start + arc.duration, time + _INSTANT)
        return arc.between(time, end)


@dataclass(frozen=True)
class RouteWalk(Slide):
    """A walker that wants whatever velocity keeps it on its route."""

    route: Route = field(kw_only=True)

    may_stop = False


class RouteGround(Ground):
    """The ground of a walker on a route. It keeps its level speed, and not its speed along the ground."""

    _urge = _top_speed = 0.0

    def head_for(self, velocity: Vec, top_speed: float) -> None:
        """Sets the level velocity that it wants. The limit holds for what the walls leave of that."""
        self._urge, self._top_speed = length(velocity), top_speed
        self.desired = at_most(velocity, top_speed)
        self.heading, self.speed = unit(velocity) if self._urge else self.heading, length(self.desired)

    def speed_along(self, ahead: Vec, under: Contact) -> float:
        return self._urge / max(dot(ahead, self.heading), 1.0 / CLIMB)

    def walk_along(self, under: Contact, contacts: list[Contact], brushes: Brushes | None = None) -> Walk | None:
        walk = super().walk_along(under, contacts, brushes)
        if walk and walk.is_blocked and (aslant := self._aslant(walk.walls)):
            walk = Ground.walk_along(aslant, under, contacts, brushes)
        if walk is None:
            return None
        forced, normal = multiply(under.velocity, under.free), under.free_normal
        if any(wall.velocity != forced for wall in walk.walls):
            # Behind a wall that draws back it keeps up, or it would run into that at every step.
            wanted, holds = self.desired if walk.is_blocked else ZERO, [(normal, 0.0), (scale(normal, -1.0), 0.0)]
            forced = (clip_velocity(wanted, walk.walls, False, forced, holds) or walk).velocity
        if walk.is_blocked:
            return walk._replace(velocity=forced)
        own = at_most(sub(walk.velocity, forced), CLIMB * self.speed)
        if (level := length(across(own, self.up))) > self._top_speed:
            own = scale(own, self._top_speed / level)
        return walk._replace(velocity=add(forced, own))

    def _aslant(self, walls: list[Contact]) -> "RouteGround | None":
        """Returns a copy that heads less squarely into the walls, and as fast along them, if it has a way along.

        A place far behind a wall is nearly head-on, and the walker would go after it by fits and starts.
        """
        wanted = scale(self.heading, self._urge)
        planes = [(level, 0.0) for wall in walls if (level := unit(across(wall.normal, self.up))) != ZERO]
        along, _ = project_to_halfspaces(wanted, planes) or (ZERO, ())
        if not self._skin / LEG < length(along) < self._urge / _SQUAREST:
            return None
        twin = copy(self)
        twin.head_for(add(along, with_length(sub(wanted, along), _SQUAREST * length(along))), self._top_speed)
        return twin
