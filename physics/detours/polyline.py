"""Makes a route short and natural: pulls it straight, and eases it away from walls."""

import math
from collections.abc import Generator
from itertools import pairwise

from ..core.vectors import Vec, across, add_scaled, length, sub, unit
from .terrain import BERTH, Terrain

# In radii: the spacing of the places that are tried as corners, and that are eased away from walls.
_SPACING = 2.0
# A count: the most such places on one route. A longer route gets them further apart.
_MOST_PLACES = 600
# A share of the berth. A corner that stands out less than this from a straight line is dropped.
_NEEDLESS = 0.4


def pulled_straight(terrain: Terrain, places: list[Vec]) -> Generator[None, None, list[Vec]]:
    """Returns a route with fewer corners, which lie at the obstacles."""
    corners = yield from _short_cuts(terrain, places)
    # The first pass finds where a straight line has to leave an obstacle, and this one where it has to meet it.
    corners = yield from _short_cuts(terrain, divided(terrain, corners), backwards=True)
    return (yield from _short_cuts(terrain, corners))


def _short_cuts(terrain: Terrain, places: list[Vec], backwards: bool = False) -> Generator[None, None, list[Vec]]:
    """Goes from corner to corner, each time about as far along the places as a straight line gets."""
    order, here = places[::-1] if backwards else places, 0
    corners = [order[0]]

    def is_straight(far: int) -> bool:
        start, end = (order[far], order[here]) if backwards else (order[here], order[far])
        reach = terrain.go(start, end)
        return not reach.toll and terrain.arrives(reach, end)

    while here < len(order) - 1:
        good, stride, is_growing = here + 1, 1, True
        while stride:
            if good + stride < len(order) and is_straight(good + stride):
                good, stride = good + stride, stride * (1 + is_growing)
            else:
                stride, is_growing = stride // 2, False
        corners.append(order[here := good])
        yield
    return corners[::-1] if backwards else corners


def divided(terrain: Terrain, corners: list[Vec]) -> list[Vec]:
    """Returns the corners with more places between them."""
    spacing = max(_SPACING * terrain.radius, sum(map(math.dist, corners, corners[1:])) / _MOST_PLACES)
    places = [corners[0]]
    for start, end in pairwise(corners):
        count = math.ceil(terrain.distance(start, end) / spacing)
        for number in range(1, count):
            reach = terrain.go(places[-1], add_scaled(start, sub(end, start), number / count))
            places += [reach.place] * (reach.share == 1.0)
        places.append(end)
    return places


def with_berth(terrain: Terrain, corners: list[Vec]) -> Generator[None, None, list[Vec]]:
    """Returns a route between the same ends that keeps away from walls and brinks, where there is room."""
    places = divided(terrain, corners)
    for number in range(1, len(places) - 1):
        eased = terrain.eased(places[number])
        if (
            eased != places[number]
            and terrain.joins(places[number - 1], eased)
            and terrain.joins(eased, places[number + 1])
        ):
            places[number] = eased
        yield
    return _simplified(terrain, places)


def _simplified(terrain: Terrain, places: list[Vec]) -> list[Vec]:
    """Drops the places that hardly bend the route, by the method of Douglas and Peucker."""
    kept, pending = [places[0]], [(0, len(places) - 1)]
    while pending:
        first, last = pending.pop()
        way = unit(across(sub(places[last], places[first]), terrain.up))
        offsets = (across(across(sub(place, places[first]), terrain.up), way) for place in places[first + 1 : last])
        worst, number = max(((length(offset), n) for n, offset in enumerate(offsets, first + 1)), default=(0.0, 0))
        is_straight = worst <= _NEEDLESS * BERTH * terrain.radius
        if not number or (is_straight and terrain.joins(places[first], places[last])):
            kept.append(places[last])
        else:
            number = (first + last) // 2 if is_straight else number
            pending += [(number, last), (first, number)]
    return kept
