"""Keeps a way round to where it is needed: the body leaves its path late, and is back on it soon."""

import math
from collections.abc import Callable
from typing import NamedTuple

from ..core.vectors import Vec
from .path_table import PathTable
from .polyline import divided
from .terrain import Terrain

#: In radii: straight lines that stand for a part of the path keep so near to it.
ON_THE_PATH = 0.25
# How far along its path a body takes to get a unit of length away from it, or back.
_GENTLE = 2.0
# In radii: it takes at least this far.
_LEAST_LEAD = 6.0
# In radii: between two obstacles it goes back to its path only if it can stay there for so long.
_WORTH_RETURNING = 16.0


class WayRound(NamedTuple):
    """Corners between two rows of the path's table. The first and the last are the body's places there."""

    first: int
    corners: list[Vec]
    last: int


class Trimmer:
    """Trims ways round one blockage."""

    def __init__(
        self, terrain: Terrain, table: PathTable, blocked: int, is_in_time: Callable[[WayRound], bool]
    ) -> None:
        """`blocked` is the last row on which the body is on its path."""
        self._terrain, self._table, self._blocked, self._is_in_time = terrain, table, blocked, is_in_time

    def trimmed(self, way: WayRound, place_on: Callable[[int], Vec]) -> WayRound:
        """Returns a way that is as short as is gentle and in time. `place_on` gives the body's place on a row."""
        way = way._replace(corners=divided(self._terrain, way.corners))
        way = self._leaving_later(way, place_on) or way
        sooner = (self._rejoining_after(way, number) for number in range(1, len(way.corners) - 1))
        return next(filter(None, sooner), way)

    def _lead(self, offset: float) -> float:
        return max(_GENTLE * offset, _LEAST_LEAD * self._terrain.radius)

    def _leaving_later(self, way: WayRound, place_on: Callable[[int], Vec]) -> WayRound | None:
        """Returns the way that leaves just in time for its first place that is abreast of the blockage."""
        table, blocked = self._table, min(self._blocked, way.last)
        rows = (table.nearest(place, way.first, way.last) for place in way.corners[1:-1])
        for number, (_, offset) in ((n, each) for n, each in enumerate(rows, 1) if each[0] >= blocked):
            lead = self._lead(offset)
            while (row := table.row_on(blocked, -lead)) > way.first:
                later = WayRound(row, [place_on(row), *way.corners[number:]], way.last)
                if self._is_in_time(later) and self._terrain.joins(*later.corners[:2]):
                    return later
                lead *= 2.0
            break
        return None

    def _rejoining_after(self, way: WayRound, number: int) -> WayRound | None:
        """Returns the way that goes back to the path after one of its places, if the path leads on from there too."""
        table, terrain, corner = self._table, self._terrain, way.corners[number]
        beside, offset = table.nearest(corner, way.first, way.last)
        row = table.row_on(beside, self._lead(offset))
        if beside <= self._blocked or row >= way.last:
            return None
        back = terrain.go(corner, table.point(row))
        sooner = WayRound(way.first, [*way.corners[: number + 1], back.place], row)
        if back.share < 1.0 or back.toll or not self._is_in_time(sooner):
            return None
        return sooner if self._leads_on(back.place, row, way.corners[number + 1 :], way.last) else None

    def _leads_on(self, place: Vec, row: int, rest: list[Vec], last: int) -> bool:
        """Whether the path is open from a row to the way's end, or for long enough and to where the way can go on."""
        terrain, table, open_for = self._terrain, self._table, 0.0
        for bend in table.corners(row, last, ON_THE_PATH * terrain.radius):
            reach = terrain.go(place, table.point(bend))
            if reach.toll:
                return False
            open_for, place = open_for + terrain.distance(place, reach.place), reach.place
            if reach.share < 1.0:
                break
        else:
            return terrain.joins(place, rest[-1])
        number = min(range(len(rest)), key=lambda n: math.dist(rest[n], place))
        spare = open_for - self._lead(terrain.distance(place, rest[number]))
        if spare < _WORTH_RETURNING * terrain.radius:
            return False
        leaves = table.row_on(row, spare)
        onward = WayRound(leaves, [terrain.go(place, table.point(leaves)).place, *rest[number:]], last)
        return self._is_in_time(onward) and terrain.joins(*onward.corners[:2])
