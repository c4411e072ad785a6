"""Where a body can get to in a straight line: through the air, or on foot.

These are estimates for planning. The follower then takes the route, and it alone keeps the body out of things.
"""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

from ..core.model import Follow
from ..core.vectors import AXES, ZERO, Vec, across, add, add_scaled, cross, dot, length, scale, sub, total, unit
from .obstacles import Obstacles

#: In radii: the gap that a route keeps from walls and brinks, where there is room for it.
BERTH = 0.8
# In radii: how deep in a surface a body may seem to be. It covers the rounding of the queries.
_LEEWAY = 0.01
# In radii: the shortest step along a line. What lies between two such steps reaches less than the leeway in.
_LEAST_STEP = 0.2
# In radii: the step on foot in the open. It is less than a stair's tread, and than a hole that a body fits into.
_STRIDE = 0.8
# In radii: a place is pushed this far clear of a surface, so that lines from it are clear too.
_PUSHED_CLEAR = 0.04
# A count: the pushes by which a place is freed. In a narrow door, one from each side is needed.
_PUSHES = 4
# In radii: a walker bridges a gap of this width.
_WIDEST_CRACK = 1.0
# In radii: how far beyond a brink a walker must have dropped clear of it.
_OVERHANG = 2.5
# In radii: the deepest that a route lets a walker drop.
_DEEPEST_DROP = 16.0
# A drop counts as a way of so many times its height, so stairs are preferred to it.
_DROP_COST = 12.0
# A share of the steepest slope that a route uses. At the very limit, a walker slips off as often as not.
_SAFE_SLOPE = 0.97
# A count of directions in which a walker's place is tested for walls and brinks.
_COMPASS = 8


class Headway(NamedTuple):
    """How far a body gets along a line."""

    place: Vec
    share: float  # 1 if it arrives
    toll: float = 0.0  # a length that it counts for, besides its own


class Terrain(ABC):
    """What a search needs to know of a way of moving. Places are those of the sphere's centre."""

    #: The axes of the search's lattice.
    axes: tuple[Vec, ...]
    #: The direction that the body does not choose for itself, or zero.
    up = ZERO

    def __init__(self, obstacles: Obstacles, radius: float) -> None:
        self.obstacles, self.radius, self._least = obstacles, radius, (1.0 - _LEEWAY) * radius

    @abstractmethod
    def go(self, start: Vec, target: Vec) -> Headway:
        """Goes straight towards a target. A walker goes by its level part."""

    @abstractmethod
    def place_at(self, point: Vec) -> Vec | None:
        """Returns a place for the body at this point or close by, or None if there is no room."""

    @abstractmethod
    def eased(self, place: Vec) -> Vec:
        """Returns a place nearby that has more of the berth, and that can be reached from this one."""

    def room_at(self, place: Vec, limit: float) -> float:
        """Returns how far the body is known to be free in all directions, up to a limit."""
        return 0.0

    def distance(self, a: Vec, b: Vec) -> float:
        """Returns the length of the part of a way that the body chooses."""
        return length(across(sub(b, a), self.up))

    def joins(self, start: Vec, end: Vec) -> bool:
        """Whether the body gets from one place to the other, and not to a floor above or below that."""
        return self.arrives(self.go(start, end), end)

    def arrives(self, reach: Headway, end: Vec) -> bool:
        return reach.share == 1.0 and math.dist(reach.place, end) <= 2.0 * self.radius

    def freed(self, point: Vec, furthest: float) -> Vec | None:
        """Pushes a point clear of the surfaces, though not up. Returns None if that takes it too far."""
        place, wanted = point, (1.0 + _PUSHED_CLEAR) * self.radius
        for push in range(_PUSHES):
            distance, nearest = self.obstacles.nearest(place, wanted)
            if distance >= (self._least if push else self.radius):
                return place
            offset = sub(place, nearest)
            level = across(offset, self.up)
            gain = math.sqrt(wanted**2 - min(dot(offset, self.up) ** 2, wanted**2)) - length(level)
            place = add_scaled(place, unit(level), gain)
            if length(level) <= _LEEWAY * self.radius or math.dist(place, point) > furthest:
                break
        return None


class OpenSpace(Terrain):
    """The terrain of a body that flies."""

    axes = AXES

    def go(self, start: Vec, target: Vec) -> Headway:
        whole, way, gone, last = math.dist(start, target), unit(sub(target, start)), 0.0, 0.0
        while True:
            distance = self.obstacles.nearest(add_scaled(start, way, gone), self.radius + whole - gone)[0]
            if distance < self._least:
                return Headway(add_scaled(start, way, last), last / whole if whole else 0.0)
            if gone + distance - self._least >= whole:
                return Headway(target, 1.0)
            last, gone = gone, min(gone + max(distance - self._least, _LEAST_STEP * self.radius), whole)

    def room_at(self, place: Vec, limit: float) -> float:
        return self.obstacles.nearest(place, limit + self.radius)[0] - self.radius

    def place_at(self, point: Vec) -> Vec | None:
        return self.freed(point, self.radius)

    def eased(self, place: Vec) -> Vec:
        wanted = (1.0 + BERTH) * self.radius
        distance, nearest = self.obstacles.nearest(place, wanted)
        for _ in range(_PUSHES):
            if distance >= wanted:
                break
            tries = (add_scaled(place, unit(sub(place, nearest)), share * (wanted - distance)) for share in (1.0, 0.4))
            found = ((*self.obstacles.nearest(each, wanted), each) for each in tries)
            distance, nearest, place = max((distance, nearest, place), *found)
        return place


class Floors(Terrain):
    """The terrain of a body that walks."""

    def __init__(self, obstacles: Obstacles, radius: float, mode: Follow) -> None:
        super().__init__(obstacles, radius)
        self._down = unit(mode.gravity)
        self.up = scale(self._down, -1.0)
        first = unit(max((across(axis, self.up) for axis in AXES), key=length))
        self.axes = first, cross(self.up, first)
        slope = _SAFE_SLOPE * mode.max_slope
        self._level, self._steepest = math.cos(slope), math.tan(slope)
        # A sphere rolls over an edge that it meets at no more than the steepest slope.
        self._step = max(mode.step_height, (1.0 - self._level) * radius) + _LEEWAY * radius

    def go(self, start: Vec, target: Vec) -> Headway:
        up, radius, way = self.up, self.radius, across(sub(target, start), self.up)
        count = max(math.ceil(length(way) / (_STRIDE * radius)), 1)
        stride, size = scale(way, 1.0 / count), length(way) / count
        ground = self._ground_under(start, 0.0)
        foothold, slope = (ground[0], ground[1]) if ground[1] >= self._level else (ground[0], 1.0)
        if foothold < dot(start, up) - 2.0 * radius - self._step:
            foothold = dot(start, up) - radius
        place, firm, hanging, toll = start, Headway(start, 0.0), 0.0, 0.0
        for number in range(1, count + 1):
            ahead = add(place, stride)
            ramp = (size + hanging) * self._steepest
            ahead = add_scaled(ahead, up, max(foothold + self._step + ramp + _LEEWAY * radius - dot(ahead, up), 0.0))
            height, upright = self._ground_under(ahead, 0.0)
            # Beyond a step, only sloping ground can have risen any further.
            rise = height - foothold - (ramp if min(slope, upright) < 1.0 - _LEEWAY**2 else 0.0)
            standing = self._standing(ahead, height, upright) if upright >= self._level and rise <= self._step else None
            if standing and self._is_open(place, standing):
                toll += _DROP_COST * (foothold - height) * (foothold - height > self._step + ramp)
                place, foothold, slope, hanging = standing, height, upright, 0.0
                firm = Headway(place, number / count, toll)
                continue
            # It hangs on to the last foothold over a crack, a leaning riser or a brink.
            hanging += size
            above = self._standing(ahead, foothold, 1.0)
            is_drop = -math.inf < height < foothold - self._step
            if not above or hanging > radius * (_OVERHANG if is_drop else _WIDEST_CRACK):
                break
            place, toll = above, toll + size * (height < foothold - self._step - ramp)
        return firm

    def _ground_under(self, point: Vec, lift: float) -> tuple[float, float]:
        """Returns the height of the first face under a point, and the upward part of its normal."""
        start = add_scaled(point, self.up, lift)
        depth, normal = self.obstacles.first_hit(start, self._down, _DEEPEST_DROP * self.radius)
        return dot(start, self.up) - depth, abs(dot(normal, self.up)) if depth < math.inf else 0.0

    def _standing(self, point: Vec, height: float, upright: float) -> Vec | None:
        """Returns the lowest place with room over ground of this height. The body may rest on the next step's edge."""
        lowest = add_scaled(point, self.up, height + self.radius / upright - dot(point, self.up))
        for lift in (0.0, 0.5 * self._step, self._step):
            place = add_scaled(lowest, self.up, lift)
            distance, nearest = self.obstacles.nearest(place, self.radius)
            if distance >= self._least:
                return place
            if (
                dot(sub(nearest, place), self.up) > -_LEEWAY * self.radius
                and dot(nearest, self.up) > height + self._step
            ):
                break
        return None

    def _is_open(self, a: Vec, b: Vec) -> bool:
        """Whether nothing thin stands between two places that have room, judged at the height of the higher."""
        middle = add_scaled(scale(add(a, b), 0.5), self.up, 0.5 * abs(dot(sub(b, a), self.up)))
        chord = self._least**2 - (0.25 * self.distance(a, b)) ** 2
        return self.obstacles.nearest(middle, self.radius)[0] ** 2 >= chord

    def place_at(self, point: Vec) -> Vec | None:
        """It looks for ground that is at most a step and a radius above or below the body's feet."""
        height, upright = self._ground_under(point, self._step)
        if upright < self._level or height < dot(point, self.up) - 2.0 * self.radius - self._step:
            return None
        raised = add_scaled(point, self.up, height + self.radius / upright + self._step - dot(point, self.up))
        nearby = self._standing(point, height, upright) or self.freed(raised, self.radius)
        return nearby and self._standing(nearby, height, upright)

    def freed(self, point: Vec, furthest: float) -> Vec | None:
        # Raised by a step, it is pushed by walls and not by the ground. Under a low lintel it has to stay down.
        raised = add_scaled(point, self.up, self._step)
        return (
            super().freed(raised, furthest)
            or super().freed(add_scaled(point, self.up, _PUSHED_CLEAR * self.radius), furthest)
            or point
        )

    def eased(self, place: Vec) -> Vec:
        berth, (x, y), pushes = BERTH * self.radius, self.axes, []
        for turn in range(_COMPASS):
            way = add(scale(x, math.cos(angle := math.tau * turn / _COMPASS)), scale(y, math.sin(angle)))
            free = next((share for share in (1.0, 0.5) if self._is_level_walk(place, scale(way, share * berth))), 0.0)
            pushes.append(scale(way, (free - 1.0) * berth))
        # Against a flat wall, the directions that it blocks add up to this.
        push = scale(total(pushes), 1.0 / (1.0 + math.sqrt(2.0)))
        reach = self.go(place, add(place, push))
        return place if reach.toll else reach.place

    def _is_level_walk(self, place: Vec, way: Vec) -> bool:
        reach = self.go(place, add(place, way))
        return reach.share == 1.0 and not reach.toll
