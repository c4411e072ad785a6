"""Chooses where a way round is to lead."""

from collections.abc import Iterator
from itertools import islice

from ..core.vectors import ZERO, Vec, add_scaled, dot, sub
from .blockages import Blockage, changes_floor
from .lattice import Destination
from .path_table import PathTable
from .terrain import Terrain

# A count of waypoints that are tried, if the first cannot be reached.
_WAYPOINTS = 3
# A count of earlier stretches of the path that are tried, if no waypoint can be reached.
_STRETCHES = 2
# In radii: such a stretch has to be at least this long, and is joined this far before its end.
_STRETCH = 4.0
# A count: at most so many rows are looked at for those.
_MOST_ROWS = 200


class Destinations:
    """The places that would get a body past one blockage."""

    def __init__(
        self, terrain: Terrain, table: PathTable, blockage: Blockage, anchor: int, held_at: Vec, floor_gap: float
    ) -> None:
        """The way begins on the row `anchor`. `held_at` is where the body left its path."""
        self._terrain, self._table, self._blockage = terrain, table, blockage
        self._anchor, self._held_at, self._floor_gap = anchor, held_at, floor_gap

    def at_waypoints(self) -> Iterator[tuple[int, Destination]]:
        """Yields the next waypoints that the body misses, each with its row. A walker may have to take any floor."""
        rows = next_waypoints(self._table, self._blockage)
        for row in dict.fromkeys([self._table.bend_beyond(self._blockage.noticed, rows[0]), *rows]):
            if place := self._place_on(row):
                yield row, Destination(place)
            if self._terrain.up != ZERO and not self._blockage.is_about_floor:
                yield row, Destination(self._table.point(row), has_floor=False)

    def short_of_those(self) -> Iterator[tuple[int, Destination]]:
        """Yields places on the path between the blockage and its first waypoint, the latest first.

        With those, a path that ends in a wall or in a locked room is still followed as far as it can be.
        """
        return islice(self._open_stretches(), 0 if self._blockage.is_about_floor else _STRETCHES)

    def _open_stretches(self) -> Iterator[tuple[int, Destination]]:
        table, terrain, blockage = self._table, self._terrain, self._blockage
        last = next_waypoints(table, blockage)[0]
        # The waypoint's own stretch has been tried, if it has one.
        later, is_tried, way = self._place_on(last), True, 0.0
        for row in range(last - 1, blockage.since, -1 - (last - blockage.since) // _MOST_ROWS):
            place = self._place_on(row)
            if place and later and terrain.joins(place, later):
                way += terrain.distance(place, later)
            else:
                is_tried, way = False, 0.0
            if place and not is_tried and way >= _STRETCH * terrain.radius:
                if terrain.joins(self._held_at, place):
                    return
                is_tried = True
                yield row, Destination(place)
            later = place

    def _place_on(self, row: int) -> Vec | None:
        """Returns the body's place for a row. A walker keeps to its floor, unless its keys go to another."""
        keyed, up = self._table.point(row), self._terrain.up
        points = [keyed]
        if up != ZERO and not self._blockage.is_about_floor:
            stays = add_scaled(keyed, up, dot(sub(self._held_at, keyed), up))
            is_keyed = changes_floor(self._table, self._anchor, row, up, self._floor_gap)
            points = [keyed, stays] if is_keyed else [stays, keyed]
        places = filter(None, map(self._terrain.place_at, points))
        return next((place for place in places if not self._terrain.obstacles.pierces(place)), None)


def next_waypoints(table: PathTable, blockage: Blockage) -> list[int]:
    """Returns the rows of the first few waypoints that a blockage keeps the body from, or else of the next one."""
    ahead = [row for row in table.waypoints if row >= blockage.noticed]
    return [row for row in ahead if row <= blockage.until][:_WAYPOINTS] or ahead[:1]
