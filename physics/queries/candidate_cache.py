"""A cache of the triangles that a moving sphere could touch next, which saves most queries of the broad phase."""

import math

from ..core.arcs import Arc
from ..core.triangle import Triangle
from ..core.vectors import ZERO, Vec
from ..geometry.world import World
from .dense_culling import DenseTriangles
from .time_of_impact import plane_time

# A count of triangles. With no more than this the padding doubles, so that the cache is refilled less often.
_FEW = 6
# A count of triangles. With more the padding halves, since every query tests each of them.
_MANY = 16
# A count of triangles. With more the padding shrinks at once, and the search is repeated.
_FAR_TOO_MANY = 200
# A count of triangles. From so many on, numpy culls them more quickly than Python.
_DENSE = 150
# A share of the reach: the least padding. With none, every move would refill the cache.
_LEAST_PADDING = 0.02


class CandidateCache:
    """The triangles within `reach` of any point in a ball round the place at which it was last filled.

    Like a fat AABB, it is padded so that it stays valid while the sphere moves a little. The padding adapts to the
    density of the mesh.
    """

    def __init__(self, world: World, reach: float) -> None:
        #: The cached triangles. It is a new list after every refill.
        self.indices: list[int] = []
        self._triangles: list[Triangle] = []
        self._dense: DenseTriangles | None = None
        self._world, self._reach = world, reach
        # The centre and the radius of the ball in which the cache is valid.
        self._centre, self._room = ZERO, -1.0
        self._least_padding = _LEAST_PADDING * reach
        self._most_padding = max(2.0 * reach, 4.0 * world.detail)
        self._padding = min(0.5 * reach, max(self._least_padding, world.detail))

    @property
    def is_dense(self) -> bool:
        """Whether it has so many triangles that `ahead` gives rougher times than `plane_time`."""
        return self._dense is not None

    def cover(self, point: Vec, share: float = 0.0) -> float:
        """Makes the cache valid at `point`, and returns how far from there it stays valid.

        It is refilled unless more than `share` of its valid radius is left.
        """
        if self._room == math.inf:
            return math.inf
        if (room := self._room - math.dist(point, self._centre)) > share * self._room:
            return room
        world, reach = self._world, self._reach
        if world.triangle_count <= _MANY:
            self.indices, self._room = list(range(world.triangle_count)), math.inf
            self._triangles = world.triangles(self.indices)
            return self._room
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
        """Returns the triangles that may be within reach of a point. Call `cover` for that point first."""
        if self._dense is None:
            return self._triangles
        near = self._dense.ahead(Arc(point, ZERO), self._reach, 0.0, 0.0)
        return self._world.triangles([index for _, index in near])

    def ahead(self, arc: Arc, radius: float, skin: float, start: float, end: float) -> list[tuple[float, int]]:
        """Returns the cached triangles that the arc may touch between these times, as (soonest time, index)."""
        if self._dense is not None:
            return self._dense.ahead(arc, self._reach + skin, start, end)
        found, normal, offset, time = [], ZERO, math.nan, math.inf
        for triangle in self._triangles:
            # The triangles of one face mostly follow each other, and share a plane.
            if triangle.offset != offset or triangle.normal != normal:
                normal, offset, time = triangle.normal, triangle.offset, plane_time(triangle, arc, radius, skin)
            if time <= end:
                found.append((time, triangle.index))
        return found
