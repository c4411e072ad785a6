"""Plans one detour: where the body leaves its path, which way it takes, and where it is back on it."""

from collections.abc import Generator, Iterator, Sequence
from typing import NamedTuple

from ..core.arcs import Arc, parts_between, position_on, velocity_on
from ..core.model import Follow, Trajectory
from ..core.vectors import ZERO, Vec, across, length, sub, unit
from ..kinematic.collider import KinematicCollider
from ..stepped.dynamic_body import Entry
from .blends import timed
from .blockages import Blockage, floor_gap
from .destinations import Destinations, next_waypoints
from .lattice import Destination, find_way
from .obstacles import Obstacles
from .path_table import PathTable
from .polyline import pulled_straight, with_berth
from .terrain import Floors, OpenSpace, Terrain
from .trimming import ON_THE_PATH, Trimmer, WayRound

# A share of the speed that Catch Up allows. The rest is for the follower, should it fall behind.
_PLANNED_SPEED = 0.92
# The share of its queries that a search gets once more, to get at least nearer to a waypoint that it cannot reach.
_SECOND_CHOICE = 0.2
# In radii: the way in which it turns off its path, and on to it.
_EASING = 8.0
# The share of its time that a detour may spend on setting off from a pause, and on stopping for one.
_FROM_REST = 0.07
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


class DetourPlanner:
    """Plans detours from one reference path, given the trajectory that sliding along that has led to."""

    _terrain: Terrain

    def __init__(
        self, entry: Entry, mode: Follow, reference: Sequence[Arc], table: PathTable, path: Trajectory
    ) -> None:
        self._entry, self._mode, self._reference, self._table, self._path = entry, mode, reference, table, path
        self._radius, self._speed = entry.body.radius, 0.0
        #: Whether the last `plan` had any place to look for a way to.
        self.has_searched = False

    def plan(self, blockage: Blockage, earliest: float, queries: int) -> Generator[None, None, Detour | None]:
        """Returns a detour that leaves the path no sooner than `earliest`, or None if so many queries find none."""
        table, self.has_searched = self._table, False
        before = [row for row in table.waypoints if row <= blockage.since and row < blockage.noticed]
        anchor = before[-1] if before else 0
        if not blockage.is_about_floor:
            anchor = table.bend_beyond(blockage.since, anchor)
        anchor = min(max(anchor, table.row_at(earliest)), table.last - 1)
        pace = min(table.top_speed(anchor, next_waypoints(table, blockage)[-1]), self._mode.own_pace)
        self._speed = _PLANNED_SPEED * self._mode.catch_up * pace
        start, longest = self._place(anchor), self._longest_from(table.time(anchor))
        for terrain, goals, share in self._attempts(blockage, anchor, longest):
            self._terrain, until = terrain, terrain.obstacles.queries + round(share * queries)
            for row, destination in goals:
                self.has_searched = True
                if places := (yield from find_way(terrain, start, destination, longest, until)):
                    corners = yield from pulled_straight(terrain, places)
                    trimmer = Trimmer(terrain, table, blockage.since, self._is_in_time)
                    route = trimmer.trimmed(WayRound(anchor, corners, row), self._place)
                    detour = self._in_time(route._replace(corners=(yield from with_berth(terrain, route.corners))))
                    # It has been seen that there is no way on from a second choice.
                    return detour._replace(searched=table.time(blockage.until)) if detour and share < 1.0 else detour
        return None

    def _attempts(
        self, blockage: Blockage, anchor: int, reach: float
    ) -> Iterator[tuple[Terrain, Iterator[tuple[int, Destination]], float]]:
        """Yields the searches to make in turn: the terrain, the destinations, and the share of the queries."""
        entry, mode, radius, time = self._entry, self._mode, self._radius, self._table.time(blockage.noticed)

        def among(movers: Sequence[KinematicCollider]) -> tuple[Terrain, Destinations]:
            obstacles = Obstacles(entry, movers, time, self._place(anchor), reach + _EASING * radius)
            terrain = Floors(obstacles, radius, mode) if any(mode.gravity) else OpenSpace(obstacles, radius)
            held_at = self._place(blockage.since)
            return terrain, Destinations(terrain, self._table, blockage, anchor, held_at, floor_gap(radius, mode))

        terrain, goals = among(entry.movers)
        yield terrain, goals.at_waypoints(), 1.0
        # What is still to move may be a door that opens. That goes for all but what holds the body now.
        here = self._place(blockage.noticed)
        staying = [m for m in entry.movers if m.still_until(time) >= m.times[-1] or m.touches(here, time, 2.0 * radius)]
        if len(staying) < len(entry.movers):
            opened, its_goals = among(staying)
            yield opened, its_goals.at_waypoints(), 1.0
        yield terrain, goals.short_of_those(), _SECOND_CHOICE

    def _longest_from(self, time: float) -> float:
        """Returns the longest way that is worth setting out on: it must leave less to go than being stuck does."""
        table, up = self._table, unit(self._mode.gravity)
        stuck = length(across(sub(self._place(table.last), table.point(table.last)), up))
        return self._speed * (self._entry.end - time) + stuck

    def _place(self, row: int) -> Vec:
        return position_on(self._path.arcs, self._table.time(row))

    def _length(self, corners: list[Vec]) -> float:
        return sum(map(self._terrain.distance, corners, corners[1:]))

    def _is_in_time(self, route: WayRound) -> bool:
        """Whether the body gets to a route's end on time, also when that has been given its berth."""
        time = self._table.time(route.last) - self._table.time(route.first)
        return self._length(route.corners) <= _PLANNED_SPEED * self._speed * time

    def _in_time(self, route: WayRound) -> Detour | None:
        """Times a route. A body that is late at its end hurries on along the path, until it has caught up."""
        table, start, way = self._table, self._table.time(route.first), self._length(route.corners)
        needed = start + (way + table.ways[route.last :] - table.ways[route.last]) / self._speed
        is_back = needed <= table.times[route.last :]
        row = route.last + int(is_back.argmax()) if is_back.any() else table.last
        end = table.time(row) if is_back.any() else float(needed[-1])
        if way > self._longest_from(start):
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
            easing = _TURNING * min(_EASING * self._radius, distance(corner, neighbour)) / speed
            if table.is_still(table.row_at(time) - (side > 0.0)):
                # It keeps to a pause, and so has to gather speed on the way.
                ends.append(
                    Arc(position_on(reference, time), ZERO, ZERO, min(easing, _FROM_REST * (end - start)), time)
                )
                continue
            # It begins to turn before the corner, as far as the range allows.
            room = time - table.time(0) if side > 0.0 else table.time(table.last) - time
            easing = min(easing, 2.0 * room)
            time -= 0.5 * side * easing
            ends.append(Arc(position_on(reference, time), velocity_on(reference, time), ZERO, easing, time))
        return timed(self._terrain, corners, *ends)

    def _spliced(self, arcs: list[Arc]) -> list[Arc]:
        first, last = self._table.time(0), self._table.time(self._table.last)
        start, end = arcs[0].start, arcs[-1].start + arcs[-1].duration
        before = parts_between(self._reference, first, start) if first < start else ()
        after = parts_between(self._reference, end, last) if end < last - _SPLICE else ()
        return [*before, *parts_between(arcs, start, last), *after]
