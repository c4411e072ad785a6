"""Levels to find a way through, and an independent judge of which of their places are connected."""

import math
import random

import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from support.build import add, key, launch, polygons, scene, terrain
from support.judge import triangles_of

RADIUS, HEIGHT, STEP, SLOPE = 0.3, 1.8, 0.3, math.radians(45)
_CORNERS = np.array([(x, y, z) for x in (0, 1) for y in (0, 1) for z in (0, 1)])
_FACES = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])


def boxes(ranges, name="Level"):
    """One mesh from a pair of coordinates on each axis for each box."""
    points = [np.where(_CORNERS, *np.transpose(each)[::-1]) for each in ranges]
    return polygons(np.concatenate(points), np.concatenate([_FACES + 8 * n for n in range(len(points))]), name)


def _wall(along, at, start, end, z, door=None):
    """Along the axis 0 or 1, with a door of 0.9 by 2.1 m that begins at `door`."""
    spans = [((start, end), (z, z + 2.8))]
    if door is not None:
        spans = [
            ((start, door), (z, z + 2.8)),
            ((door + 0.9, end), (z, z + 2.8)),
            ((door, door + 0.9), (z + 2.1, z + 2.8)),
        ]
    across = (at - 0.06, at + 0.06)
    return [(span, across, height) if along == 0 else (across, span, height) for span, height in spans]


def _maze(draw, count, size, z):
    """The walls and tables of a storey. Its doors join all rooms, and a few more make loops."""
    groups, parts = {(i, j): {(i, j)} for i in range(count) for j in range(count)}, []
    borders = [(room, along) for room in groups for along in (0, 1) if room[1 - along] < count - 1]
    for room, along in draw.sample(borders, len(borders)):
        other, start = (room[0] + along, room[1] + 1 - along), room[along] * size
        has_door = groups[room] is not groups[other] or draw.random() < 0.2
        if has_door:
            groups.update(dict.fromkeys(joined := groups[room] | groups[other], joined))
        door = start + draw.uniform(0.3, size - 1.2) if has_door else None
        parts += _wall(along, (room[1 - along] + 1) * size, start, start + size, z, door)
    for i, j in list(groups)[1:]:
        x, y = i * size + draw.uniform(1.1, size - 2.6), j * size + draw.uniform(1.1, size - 2)
        parts.append(((x, x + 1.5), (y, y + 0.9), (z + 0.7, z + 0.75)))
    return parts


def offices(seed=0, count=5, size=5):
    """Two storeys of rooms with tables. Open stairs join them, in a hall along one side."""
    draw, width = random.Random(seed), count * size
    parts = [((-3, width), (0, width), (-0.2, 0)), ((-3, width), (0, width), (5.8, 6))]
    parts += [((0, width), (0, width), (2.8, 3)), ((-3, 0), (7.5, width), (2.8, 3))]
    parts += [((-2.9, -1.6), (3 + 0.3 * n, 3.32 + 0.3 * n), (0.1875 * n + 0.14, 0.1875 * (n + 1))) for n in range(15)]
    for z in (0, 3):
        parts += _maze(draw, count, size, z) + _wall(1, 0, 0, width, z, width - 3)
        parts += [part for at in (-3, width) for part in _wall(1, at, 0, width, z)]
        parts += [part for at in (0, width) for part in _wall(0, at, -3, width, z)]
    return boxes(parts)


def hills(reach=30):
    """Rolling ground with knolls that are too steep to climb."""
    return terrain(
        reach, 60, lambda x, y: 0.8 * math.sin(x / 4) + 4 * max(math.sin(x / 2.3) * math.sin(y / 2.9), 0) ** 2
    )


class Places:
    """A grid of the places where a figure can stand with room to spare, found by rays alone."""

    def __init__(self, level, spacing=0.3):
        triangles = triangles_of(level).astype(float)
        self._origin, high = triangles.min(axis=(0, 1)), triangles.max(axis=(0, 1))
        points = (triangles - self._origin).reshape(-1, 3)
        self._tree = BVHTree.FromPolygons(points.tolist(), np.arange(len(points)).reshape(-1, 3).tolist())
        self._spacing, (x, y, top) = spacing, high - self._origin
        cells = ((i, j) for i in range(int(x / spacing)) for j in range(int(y / spacing)))
        self._floors = {cell: list(self._heights(*cell, top + 1)) for cell in cells}
        self._all = [(*cell, z) for cell, heights in self._floors.items() for z in heights]

    def _heights(self, i, j, z):
        x, y = i * self._spacing, j * self._spacing
        while (hit := self._tree.ray_cast((x, y, z), (0, 0, -1)))[0]:
            z, spine = hit[0].z - 0.01, np.linspace(STEP + 1.1 * RADIUS, HEIGHT - 0.5 * RADIUS, 6)
            has_room = not any(self._tree.find_nearest((x, y, hit[0].z + up), 1.05 * RADIUS)[0] for up in spine)
            if hit[1].z > math.cos(0.9 * SLOPE) and has_room:
                yield hit[0].z

    def _neighbours(self, place):
        i, j, z = place
        for a, b in ((i + 1, j), (i - 1, j), (i, j + 1), (i, j - 1)):
            yield from ((a, b, other) for other in self._floors.get((a, b), ()) if abs(other - z) < 0.8 * STEP)

    def ways_from(self, start):
        """The length of the way along the grid to each place that is connected with this one."""
        ways, queue = {start: 0.0}, [start]
        for place in queue:
            for other in self._neighbours(place):
                if other not in ways:
                    ways[other] = ways[place] + self._spacing
                    queue.append(other)
        return ways

    def routes(self, count, seed):
        """Yields the two ends of each, and the length of the way between them along the grid."""
        draw = random.Random(seed)
        while count:
            ways = self.ways_from(start := draw.choice(self._all))
            end = draw.choice(list(ways))
            # At the rim of the grid, a capsule's round foot may lean on a slope that the rays miss.
            if len(ways) > 0.1 * len(self._all) and all(len([*self._neighbours(each)]) == 4 for each in (start, end)):
                count -= 1
                yield self._in_world(start), self._in_world(end), ways[end]

    def _in_world(self, place):
        return Vector(self._origin + np.multiply(place, (self._spacing, self._spacing, 1)))


def traveller(start, end, way, walks, speed=1.4):
    """A figure, or a camera at eye height, keyed straight from one place to the other. It then has time to catch up."""
    raised = Vector((0, 0, 0 if walks else 1.4))
    body = boxes([((-RADIUS, RADIUS), (-0.2, 0.2), (0, HEIGHT))], "Figure") if walks else add("Camera")
    shape = {"shape": "CAPSULE", "step_height": STEP, "max_slope": SLOPE} if walks else {"radius": 0.25}
    launch(body, (0, 0, 0), mode="FOLLOW", use_gravity=walks, **shape)
    arrival = 2 + round(24 * (end - start).length / speed)
    key(body, "location", {1: start + raised, arrival: end + raised})
    scene().frame_end = 48 + max(arrival, round(24 * way / (1.5 * speed)))
    return body, end + raised
