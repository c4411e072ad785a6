"""The triangles that a travelling sphere could touch next, kept for as long as they serve."""

import math

from .triangle import Triangle
from .vectors import ZERO, Vec
from .world import World

# The padding follows the mesh's density, to keep the count of triangles between these two.
_FEW, _MANY = 6, 16
_CROWD = 200
# The least padding, as a share of the reach.
_LEAST_PADDING = 0.02


class Neighbourhood:
    """`triangles` holds all that is within `reach` of any point near the last one asked about."""

    def __init__(self, world: World, reach: float) -> None:
        self.triangles: list[Triangle] = []
        self._world, self._reach = world, reach
        self._centre, self._room = ZERO, -1.0
        self._least_padding = _LEAST_PADDING * reach
        self._most_padding = max(2.0 * reach, 4.0 * world.detail)
        self._padding = min(0.5 * reach, max(self._least_padding, world.detail))

    def cover(self, point: Vec, share: float = 0.0) -> float:
        """Returns how far from `point` the triangles serve. Less than `share` of the room renews them."""
        room = self._room - math.dist(point, self._centre)
        if room > share * self._room or room == math.inf:
            return room
        world, reach = self._world, self._reach
        clear = world.clearance(point, reach + 3.0 * max(self._room, self._padding)) - reach
        self._centre = point
        if clear >= 0.5 * self._padding:
            self.triangles, self._room = [], clear
            return clear
        indices = world.near(point, reach + self._padding)
        while len(indices) > _CROWD and self._padding > self._least_padding:
            self._padding = max(0.25 * self._padding, self._least_padding)
            indices = world.near(point, reach + self._padding)
        self.triangles, self._room = world.triangles(indices), self._padding
        if len(indices) == world.triangle_count:
            self._room = math.inf
        elif len(indices) <= _FEW:
            self._padding = min(2.0 * self._padding, self._most_padding)
        elif len(indices) > _MANY:
            self._padding = max(0.5 * self._padding, self._least_padding)
        return self._room
