"""The triangles that a travelling sphere could touch next, kept for as long as they serve."""

import math

from ..core.arcs import Arc
from ..core.triangle import Triangle
from ..core.vectors import ZERO, Vec
from ..geometry.world import World
from .dense_culling import DenseTriangles
from .time_of_impact import plane_time

# The padding follows the mesh's density, to keep the count of triangles between these two.
_FEW, _MANY = 6, 16
# With more than this, the padding shrinks at once.
_FAR_TOO_MANY = 200
# From so many on, numpy sifts them more quickly than Python.
_DENSE = 150
# The least padding, as a share of the reach.
_LEAST_PADDING = 0.02


class CandidateCache:
    """It holds all that is within `reach` of any point near the last one asked about."""

    def __init__(self, world: World, reach: float) -> None:
        #: A new list whenever they are renewed.
        self.indices: list[int] = []
        self._triangles: list[Triangle] = []
        self._dense: DenseTriangles | None = None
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
            self.indices, self._triangles, self._dense, self._room = [], [], None, clear
            return clear
        indices = world.near(point, reach + self._padding)
        while len(indices) > _FAR_TOO_MANY and self._padding > self._least_padding:
            self._padding = max(0.25 * self._padding, self._least_padding)
            indices = world.near(point, reach + self._padding)
        self.indices, self._room = indices, self._padding
        if len(indices) < _DENSE:
            self._triangles, self._dense = world.triangles(indices), None
        else:
            self._dense = DenseTriangles(world, indices)
        if len(indices) == world.triangle_count:
            self._room = math.inf
        elif len(indices) <= _FEW:
            self._padding = min(2.0 * self._padding, self._most_padding)
        elif len(indices) > _MANY:
            self._padding = max(0.5 * self._padding, self._least_padding)
        return self._room

    def around(self, point: Vec) -> list[Triangle]:
        """All that may be within reach of a point that is covered."""
        if self._dense is None:
            return self._triangles
        near = self._dense.ahead(Arc(point, ZERO), self._reach, 0.0, 0.0)
        return self._world.triangles([index for _, index in near])

    def ahead(self, arc: Arc, radius: float, skin: float, start: float, end: float) -> list[tuple[float, int]]:
        """Those that the arc may touch between these times, as the soonest time and the index."""
        if self._dense is None:
            return [(time, t.index) for t in self._triangles if (time := plane_time(t, arc, radius, skin)) <= end]
        return self._dense.ahead(arc, self._reach + skin, start, end)
