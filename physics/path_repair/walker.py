"""A body that walks the level part of its reference path, on the ground."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from ..core.arcs import Arc
from ..core.model import Follow, Outcome, note_times
from ..core.tolerances import CLOSED, NEAR
from ..core.vectors import ZERO, Vec, across, dot, length, scale, sub, unit
from ..modes.route import CLIMB, LEG, Route, RouteWalk
from ..multibody.scheduler import Crowd
from ..queries.depenetration import NoRoomError
from ..stepped.dynamic_body import Entry
from ..stepped.traveller import Traveller
from .follower import Follower
from .footing import Footing

# A walker whose heading is within this cosine of the way to its route's place is only late, and not cut off.
_STRAIGHT_BACK = 0.99


def follower_for(entry: Entry, mode: Follow) -> "Follower | Walker":
    """Makes what takes a body along a path. Raises `NoRoomError` if it has no room to start."""
    return Follower(entry, mode) if mode.gravity == ZERO else Walker(entry, mode)


class Walker:
    """Walks one stretch of a reference path that has no cuts. It is used as a `Follower` is."""

    def __init__(self, entry: Entry, mode: Follow) -> None:
        """Starts on the ground at the body's position. Raises `NoRoomError` if there is no room."""
        self._mode, self._up = mode, unit(scale(mode.gravity, -1.0))
        body = replace(entry.body, velocity=ZERO, max_impacts=0, exposure=None)
        footing = Footing(entry, self._up)
        freed = self._freed(entry._replace(body=body), footing.out_of_the_ground(body.position))
        self.position, self.slid, self.trajectory = footing.on_the_ground(freed.position), freed.slid, freed.trajectory
        self._entry = entry._replace(body=replace(body, position=self.position))

    def _freed(self, entry: Entry, lifted: Vec) -> Follower:
        """Frees it from walls and other bodies as any Follow body is freed, after it has been lifted out of the ground.

        One that only grazes a desk is not lifted on to that, but pushed aside.
        """
        body, mode = entry.body, self._mode
        if (climb := math.dist(lifted, body.position) - mode.step_height) > 0.0:
            with suppress(NoRoomError):
                aside = Follower(entry, mode)
                rise = dot(sub(aside.position, body.position), self._up)
                if aside.trajectory.pushed_out and -CLOSED * body.radius <= rise < climb - body.radius:
                    return aside
        return Follower(entry._replace(body=replace(body, position=lifted)), mode)

    def run(self, reference: Sequence[Arc]) -> Iterator[float]:
        """Makes `trajectory`, yielding the time reached."""
        entry, mode, last = self._entry, self._mode, reference[-1]
        route = Route(reference, self._up, entry.body.radius, mode.catch_up, mode.own_pace)
        walk = RouteWalk(False, mode.gravity, mode.max_slope, mode.step_height, route=route)
        body = Traveller(0, entry._replace(body=replace(entry.body, mode=walk), end=last.start + last.duration))
        body.trajectory.pushed_out, self.trajectory = self.trajectory.pushed_out, body.trajectory
        yield from Crowd([body]).run()
        cut_off = self._compare_with(route)
        if self.trajectory.outcome in (Outcome.FINISHED, Outcome.AT_REST):
            self.trajectory.outcome = Outcome.STUCK if cut_off < math.inf else Outcome.FINISHED
            self.trajectory.outcome_time = min(cut_off, body.end)

    def _compare_with(self, route: Route) -> float:
        """Notes when it was held back. Returns the time from which it has been cut off from its route, or infinity."""
        radius, trajectory = self._entry.body.radius, self.trajectory
        # A riser keeps it back for a moment, but is not in its way.
        noticed = max(NEAR * radius, 2.0 * self._mode.step_height / CLIMB)
        left, furthest, cut_off = math.inf, 0.0, math.inf
        for start, end, place, velocity in _legs(trajectory.arcs):
            lag = route.lag(place, end)
            left, furthest = min(left, start), max(furthest, length(lag))
            if furthest > noticed:
                note_times(trajectory.held, left, end)
            if length(lag) <= CLOSED * radius:
                left, furthest = math.inf, 0.0
            is_on_its_way = dot(unit(lag), unit(across(velocity, self._up))) > _STRAIGHT_BACK
            cut_off = math.inf if is_on_its_way or length(lag) <= radius else min(cut_off, end)
        return cut_off


def _legs(arcs: Sequence[Arc]) -> Iterator[tuple[float, float, Vec, Vec]]:
    """Yields the times of short parts of the arcs, with the place and the velocity at the end of each."""
    for arc in arcs:
        count = math.ceil(arc.duration / LEG) or 1
        for number in range(count):
            first, last = arc.duration * number / count, arc.duration * (number + 1) / count
            yield arc.start + first, arc.start + last, arc.position_at(last), arc.velocity_at(last)
