"""A* on a lattice that is made as it is searched. It is tried coarse first, and then finer."""

import heapq
import math
from collections.abc import Generator
from itertools import count, product
from typing import NamedTuple

from ..core.vectors import Vec, add, add_scaled, dot, scale, total
from .terrain import OpenSpace, Terrain

# A count: the queries that go into looking for a shorter way, once a long one is known.
_SECOND_LOOK = 40_000
# A way is long if it is over so many times the straight line.
_LONG = 1.25
# A share of a known way. Only one that is shorter than this is worth taking instead.
_MUCH_SHORTER = 0.85
# In radii: the spacing of the first lattice, at the least. Each later one has half of the last.
_COARSE = 4.0
# In radii: the least spacing. Places are pushed clear of walls, so it finds doors that leave less play than this.
_FINEST = 1.0
# A count: the first lattice has no more cells than this between the start and the goal.
_CELLS = 40
# How much the distance that is left counts, beside that which is done. Above 1 the search is quicker, and less exact.
_GREED = 1.25
# In spacings: how far a place may be pushed from its point of the lattice.
_FURTHEST_PUSH = 0.7
# In spacings: from this near, the search tries to go straight to the goal.
_LAST_STEP = 2.5
# In strides: how much room a place needs all round, for strides of that length from it.
_OPEN = 1.0
# The share of its queries that a search through the air spends on looking from the goal, which may be shut in.
_FROM_THE_GOAL = 0.15
# A count of places that are tried between two chances to show progress or to cancel.
_BETWEEN_YIELDS = 200

_Cell = tuple[int, ...]


class Destination(NamedTuple):
    """Where a way is to end."""

    point: Vec
    #: For a walker: whether the point's height says which floor is meant.
    has_floor: bool = True


class _Node(NamedTuple):
    place: Vec
    cost: float
    before: "_Node | None"

    def places(self) -> list[Vec]:
        """Returns the places from the start to here."""
        node, found = self, [self.place]
        while node.before:
            node = node.before
            found.append(node.place)
        return found[::-1]


def find_way(
    terrain: Terrain, start: Vec, goal: Destination, longest: float, until: int
) -> Generator[None, None, list[Vec] | None]:
    """Returns places from the start to the goal, between which the body can go straight, or None if it finds none.

    It gives up once the obstacles have answered `until` queries.
    """
    obstacles, straight = terrain.obstacles, terrain.distance(start, goal.point)
    spacing = max(_COARSE * terrain.radius, straight / _CELLS)
    best, bound = None, longest
    while obstacles.queries < until:
        if found := (yield from _either_way(terrain, start, goal, spacing, bound, until)):
            best, way = found, sum(map(terrain.distance, found, found[1:]))
            if way <= _LONG * straight:
                break
            bound, until = _MUCH_SHORTER * way, min(until, obstacles.queries + _SECOND_LOOK)
        if spacing <= _FINEST * terrain.radius:
            break
        spacing = max(0.5 * spacing, _FINEST * terrain.radius)
    return best


def _either_way(
    terrain: Terrain, start: Vec, goal: Destination, spacing: float, longest: float, until: int
) -> Generator[None, None, list[Vec] | None]:
    """Searches one lattice. A walker's ways cannot be turned round, since it drops further than it climbs."""
    if isinstance(terrain, OpenSpace):
        now = terrain.obstacles.queries
        backwards = _Lattice(terrain, goal.point, Destination(start), spacing, longest)
        if found := (yield from backwards.search(now + round(_FROM_THE_GOAL * (until - now)))):
            return found[::-1]
        if backwards.is_exhausted:
            return None
    return (yield from _Lattice(terrain, start, goal, spacing, longest).search(until))


class _Lattice:
    """One search. An edge is tested only when it is the most promising, since that is what takes the time."""

    def __init__(self, terrain: Terrain, start: Vec, goal: Destination, spacing: float, longest: float) -> None:
        self._terrain, self._start, self._goal, self._spacing, self._longest = terrain, start, goal, spacing, longest
        steps = (step for step in product((-1, 0, 1), repeat=len(terrain.axes)) if sum(map(abs, step)) < 3)
        self._steps = [(step, self._offset(step)) for step in steps]
        self._queue: list[tuple[float, int, _Cell, Vec, _Node]] = []
        # For each cell, the heights at which it has been reached. A walker's lattice has several floors.
        self._heights: dict[_Cell, list[float]] = {}
        self._freed: dict[tuple[_Cell, int], Vec | None] = {}
        self._order = count()

    @property
    def is_exhausted(self) -> bool:
        return not self._queue

    def _offset(self, cell: _Cell) -> Vec:
        return total(scale(axis, n * self._spacing) for axis, n in zip(self._terrain.axes, cell, strict=True))

    def search(self, until: int) -> Generator[None, None, list[Vec] | None]:
        """Searches until the obstacles have answered so many queries."""
        terrain, tries = self._terrain, 0
        node: _Node | None = _Node(self._start, 0.0, None)
        cell = (0,) * len(terrain.axes)
        while terrain.obstacles.queries < until:
            if node:
                if last := self._last_step(node):
                    return [*node.places(), last]
                self._expand(node, cell)
            if not self._queue:
                break
            node, cell = self._next()
            if (tries := tries + 1) % _BETWEEN_YIELDS == 0:
                yield
        return None

    def _last_step(self, node: _Node) -> Vec | None:
        terrain, (point, has_floor) = self._terrain, self._goal
        distance = terrain.distance(node.place, point)
        if distance > _LAST_STEP * max(self._spacing, terrain.room_at(node.place, distance)):
            return None
        if has_floor:
            return point if terrain.joins(node.place, point) else None
        reach = terrain.go(node.place, point)
        return reach.place if terrain.distance(reach.place, point) <= terrain.radius else None

    def _left(self, point: Vec) -> float:
        goal = self._goal
        return math.dist(point, goal.point) if goal.has_floor else self._terrain.distance(point, goal.point)

    def _expand(self, node: _Node, cell: _Cell) -> None:
        up = self._terrain.up
        height = dot(node.place, up)
        self._heights.setdefault(cell, []).append(height)
        # In open space it takes strides of several cells, on a coarser lattice among the same points.
        room = self._terrain.room_at(node.place, self._longest) / (_OPEN * self._spacing)
        stride = 1 << int(math.log2(max(room, 1.0)))
        base = tuple((number + stride // 2) // stride * stride for number in cell)
        centre = add(self._start, add(self._offset(base), scale(up, height - dot(self._start, up))))
        for step, offset in self._steps:
            other = tuple([number + stride * more for number, more in zip(base, step, strict=True)])
            if not self._is_reached(other, height):
                there = add_scaled(centre, offset, stride)
                cost, left = node.cost + self._terrain.distance(node.place, there), self._left(there)
                # A way along the lattice is longer than it will be when it has been pulled straight.
                if cost / _GREED + left <= self._longest:
                    heapq.heappush(self._queue, (cost + _GREED * left, next(self._order), other, there, node))

    def _is_reached(self, cell: _Cell, height: float) -> bool:
        near = 2.0 * self._terrain.radius
        return any(abs(height - other) < near for other in self._heights.get(cell, ()))

    def _bend(self, before: _Node, target: Vec) -> _Node | None:
        """Returns a place halfway along a blocked edge of the finest lattice, which may lead it round a door's jamb."""
        terrain = self._terrain
        if self._spacing > _FINEST * terrain.radius:
            return None
        middle = terrain.freed(scale(add(before.place, target), 0.5), _FURTHEST_PUSH * self._spacing)
        if middle is None or (reach := terrain.go(before.place, middle)).share < 1.0:
            return None
        return _Node(reach.place, before.cost + math.dist(before.place, reach.place) + reach.toll, before)

    def _next(self) -> tuple[_Node | None, _Cell]:
        """Tests the most promising edge. Returns the node that it leads to, if that is a new one."""
        terrain = self._terrain
        priority, _, cell, point, before = heapq.heappop(self._queue)
        if self._is_reached(cell, height := dot(point, terrain.up)):
            return None, cell
        if (key := (cell, round(height / terrain.radius))) not in self._freed:
            self._freed[key] = terrain.freed(point, _FURTHEST_PUSH * self._spacing)
        if (target := self._freed[key]) is None:
            return None, cell
        if (reach := terrain.go(before.place, target)).share < 1.0 and (bent := self._bend(before, target)):
            before, reach = bent, terrain.go(bent.place, target)
        if reach.share < 1.0:
            return None, cell
        cost = before.cost + math.dist(before.place, reach.place) + reach.toll
        if reach.toll and priority < (tolled := before.cost + reach.toll + _GREED * self._left(point)):
            heapq.heappush(self._queue, (tolled, next(self._order), cell, point, before))
            return None, cell
        is_new = not self._is_reached(cell, dot(reach.place, terrain.up))
        return _Node(reach.place, cost, before) if is_new else None, cell
