"""Plans one detour: where the body leaves its path, which way it takes, and where it is back on it."""

from collections.abc import Generator, Iterator, Sequence
from typing import NamedTuple

from ..core.arcs import Arc, parts_between, position_on, velocity_on
from ..core.model import Follow, Trajectory
from ..core.vectors import ZERO, Vec, add_scaled, dot, sub
from ..stepped.dynamic_body import Entry
from .blends import timed
from .blockages import Blockage, changes_floor, floor_gap
from .lattice import Destination, find_way
from .obstacles import Obstacles
from .path_table import PathTable
from .polyline import pulled_straight, with_berth
from .terrain import Air, Floors, Terrain
from .trimming import ON_THE_PATH, Trimmer, WayRound

# A share of the speed that Catch Up allows. The rest is for the follower, should it fall behind.
_PLANNED_SPEED = 0.92
# A share of a way round. If the body cannot go so much of it before its range ends, it does not set out.
_WORTH_STARTING = 0.6
# A count of waypoints that are tried as the destination, if the first cannot be reached.
_DESTINATIONS = 3
# In radii: the way in which it turns off its path, and on to it.
_EASING = 8.0
# In seconds: a part of the path that is shorter than this is only rounding.
_SPLICE = 1e-9
# A share of its first and its last line that the body may spend on turning. The rest is for the next corner.
_TURNING = 0.9


class Detour(NamedTuple):
    """A reference path with one more way round."""

    reference: list[Arc]
    start: float
    end: float
    #: Up to this time the new path has been searched. After it the body only catches up along the old one.
    searched: float
    #: How far from its path the body still is when the range ends.
    short_by: float


class Planner:
    """Plans detours from one reference path, given the trajectory that sliding along that has led to."""

    _terrain: Terrain

    def __init__(
        self, entry: Entry, mode: Follow, reference: Sequence[Arc], table: PathTable, path: Trajectory
    ) -> None:
        self._entry, self._mode, self._reference, self._table, self._path = entry, mode, reference, table, path
        self._radius, self._speed = entry.body.radius, 0.0

    def plan(self, blockage: Blockage, earliest: float, queries: int) -> Generator[None, None, Detour | None]:
        """Returns a detour that leaves the path no sooner than `earliest`, or None if so many queries find none."""
        table = self._table
        before = [row for row in table.waypoints if row <= blockage.since and row < blockage.noticed]
        anchor = min(max(before[-1] if before else 0, table.row_at(earliest)), table.last - 1)
        ahead = [row for row in table.waypoints if row >= blockage.noticed]
        goals = [row for row in ahead if row <= blockage.until][:_DESTINATIONS] or ahead[:1]
        self._speed = (
            _PLANNED_SPEED * self._mode.catch_up * min(table.top_speed(anchor, goals[-1]), self._mode.own_pace)
        )
        start, longest = self._place(anchor), self._speed * (self._entry.end - table.time(anchor)) / _WORTH_STARTING
        terrain = self._terrain = self._terrain_for(start, longest, table.time(blockage.noticed))
        for goal in goals:
            for destination in self._destinations(anchor, goal, blockage):
                if places := (yield from find_way(terrain, start, destination, longest, queries)):
                    corners = yield from pulled_straight(terrain, places)
                    trimmer = Trimmer(terrain, table, blockage.since, self._is_in_time)
                    route = trimmer.trimmed(WayRound(anchor, corners, goal), self._place)
                    corners = yield from with_berth(terrain, route.corners)
                    return self._in_time(route._replace(corners=corners))
        return None

    def _place(self, row: int) -> Vec:
        return position_on(self._path.arcs, self._table.time(row))

    def _terrain_for(self, start: Vec, reach: float, time: float) -> Terrain:
        entry = self._entry
        obstacles = Obstacles(entry.world, entry.movers, time, start, reach + _EASING * self._radius)
        return Floors(obstacles, self._radius, self._mode) if any(self._mode.gravity) else Air(obstacles, self._radius)

    def _destinations(self, anchor: int, goal: int, blockage: Blockage) -> Iterator[Destination]:
        """Yields where to go for a waypoint. A walker keeps to its floor, unless its keys go to another."""
        terrain, keyed = self._terrain, self._table.point(goal)
        points, up = [keyed], terrain.up
        if up != ZERO and not blockage.is_about_floor:
            stays = add_scaled(keyed, up, dot(sub(self._place(blockage.since), keyed), up))
            is_keyed = changes_floor(self._table, anchor, goal, up, floor_gap(self._radius, self._mode))
            points = [keyed, stays] if is_keyed else [stays, keyed]
        if place := next(filter(None, map(terrain.place_at, points)), None):
            yield Destination(place)
        if up != ZERO and not blockage.is_about_floor:
            yield Destination(keyed, has_floor=False)

    def _length(self, corners: list[Vec]) -> float:
        """Returns a route's length, with an allowance for its berth and for easing out of the path and into it."""
        return sum(map(self._terrain.distance, corners, corners[1:])) + _EASING * self._radius

    def _is_in_time(self, route: WayRound) -> bool:
        return self._length(route.corners) <= self._speed * (
            self._table.time(route.last) - self._table.time(route.first)
        )

    def _in_time(self, route: WayRound) -> Detour | None:
        """Times a route. A body that is late at its end hurries on along the path, until it has caught up."""
        table, start, way = self._table, self._table.time(route.first), self._length(route.corners)
        needed = start + (way + table.ways[route.last :] - table.ways[route.last]) / self._speed
        is_back = needed <= table.times[route.last :]
        row = route.last + int(is_back.argmax()) if is_back.any() else table.last
        end = table.time(row) if is_back.any() else float(needed[-1])
        if self._speed * (self._entry.end - start) < _WORTH_STARTING * way:
            return None
        chase = (
            [table.point(each) for each in table.corners(route.last, row, ON_THE_PATH * self._radius)]
            if row > route.last
            else []
        )
        corners = self._without_twins([*route.corners, *chase])
        if len(corners) < 2:
            return None
        arcs = self._arcs(corners, start, end)
        searched = min(start + (end - start) * way / self._length(corners), self._entry.end)
        last = table.time(table.last)
        short_by = self._terrain.distance(position_on(arcs, last), table.point(table.last)) if end > last else 0.0
        return Detour(
            self._spliced(arcs), arcs[0].start, min(arcs[-1].start + arcs[-1].duration, last), searched, short_by
        )

    def _without_twins(self, corners: list[Vec]) -> list[Vec]:
        """Drops corners that are too near to the next for a direction."""
        kept = [corners[-1]]
        for corner in corners[-2:0:-1]:
            kept += [corner] * (self._terrain.distance(corner, kept[-1]) > ON_THE_PATH * self._radius)
        if self._terrain.distance(corners[0], kept[-1]) <= ON_THE_PATH * self._radius:
            kept.pop()
        return [corners[0], *kept[::-1]]

    def _arcs(self, corners: list[Vec], start: float, end: float) -> list[Arc]:
        """Returns the motion along the corners. It eases off the path and on to it inside the two times."""
        table, distance, reference = self._table, self._terrain.distance, self._reference
        speed = self._length(corners) / (end - start)
        ends = []
        for time, side, (corner, neighbour) in ((start, 1.0, corners[:2]), (end, -1.0, corners[:-3:-1])):
            if not table.time(0) < time < table.time(table.last):
                # The range begins or ends here, so there is nothing to ease from.
                place = position_on(reference, time) if time <= table.time(table.last) else table.point(table.last)
                ends.append(Arc(place, ZERO, ZERO, 0.0, time))
                continue
            easing = min(_EASING * self._radius, distance(corner, neighbour)) / speed
            # It begins to turn before the corner, as far as the range allows.
            room = time - table.time(0) if side > 0.0 else table.time(table.last) - time
            easing = min(_TURNING * easing, 2.0 * room)
            time -= 0.5 * side * easing
            ends.append(Arc(position_on(reference, time), velocity_on(reference, time), ZERO, easing, time))
        return timed(self._terrain, corners, *ends)

    def _spliced(self, arcs: list[Arc]) -> list[Arc]:
        first, last = self._table.time(0), self._table.time(self._table.last)
        start, end = arcs[0].start, arcs[-1].start + arcs[-1].duration
        before = parts_between(self._reference, first, start) if first < start else ()
        after = parts_between(self._reference, end, last) if end < last - _SPLICE else ()
        return [*before, *parts_between(arcs, start, last), *after]
