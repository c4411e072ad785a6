"""A broad phase for many arcs or spheres at once: an AABB tree that numpy descends a level at a time.

In arrays of vectors, the first axis is x, y, z.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..core.arrays import Flags, Floats, Indices
from ..core.tolerances import ROUNDING

# A count: the median splits between two levels, so a node has 2 to this power of children. More make for fewer numpy
# calls, but more box tests.
_SPLITS = 2
# A count: about so many of a node's boxes choose the axis on which it is split. Looking at all would slow the build.
_SPLIT_SAMPLES = 16
# In units a second: stands in for a speed of zero, which would be divided by. Its square must not round to zero.
_TINY_SPEED = 1e-150


class Legs(NamedTuple):
    """Parts of arcs in which every coordinate is monotonic, so that the slab test of a ray applies to them."""

    arc: Indices  # the number of the arc that each is a part of
    start: Floats  # the time on that arc
    #: A column for each leg. Three rows each hold the position, the sign of the motion, half the speed, and half the
    #: acceleration in the direction of motion. Row 12 is the duration and row 13 the reach.
    motion: Floats

    @classmethod
    def of(cls, position: Floats, velocity: Floats, acceleration: Floats, duration: Floats, reach: Floats) -> "Legs":
        """Splits arcs wherever one component of the velocity changes sign. Each argument has a column for each arc."""
        turns = velocity * acceleration < 0.0
        turning = np.where(turns, -velocity / np.where(turns, acceleration, 1.0), duration)
        cuts = np.vstack([np.zeros_like(duration), np.sort(np.minimum(turning, duration), axis=0), duration])
        is_nonempty = cuts[1:] > cuts[:-1]
        is_nonempty[0] = True
        part, arc = np.nonzero(is_nonempty)
        start, length = cuts[part, arc], cuts[part + 1, arc] - cuts[part, arc]
        velocity, acceleration = velocity[:, arc], acceleration[:, arc]
        position = position[:, arc] + (velocity + 0.5 * start * acceleration) * start
        velocity = velocity + start * acceleration
        sign = np.where(velocity + 0.5 * length * acceleration < 0.0, -1.0, 1.0)
        speed = np.maximum(0.5 * sign * velocity, _TINY_SPEED)
        return cls(arc, start, np.vstack([position, sign, speed, 0.5 * sign * acceleration, length, reach[arc]]))

    def passing(self, chosen: Indices, boxes: Floats) -> tuple[Floats, Floats]:
        """Returns the times at which each chosen leg comes within reach of its boxes, and at which it leaves them.

        This is the slab test. For a miss, the second time is before the first. `boxes` has the shape (6, any, chosen)
        and holds centres and half extents.
        """
        motion = self.motion.take(chosen, axis=1)[:, None]
        speed = motion[6:9]
        ahead, extent = boxes[:3] - motion[:3], boxes[3:] + motion[13]
        ahead *= motion[3:6]
        distances = np.empty((2, *ahead.shape))
        np.subtract(ahead, extent, out=distances[0])
        np.add(ahead, extent, out=distances[1])
        # The mean speed on the way to each side of a slab. Past the turning point this gives a time after the leg's
        # end.
        mean_speeds = distances * motion[9:12]
        mean_speeds += speed * speed
        np.sqrt(np.maximum(mean_speeds, 0.0, out=mean_speeds), out=mean_speeds)
        mean_speeds += speed
        distances /= mean_speeds
        return distances[0].max(axis=0, initial=0.0), np.minimum(distances[1].min(axis=0), motion[12])


class Passes(NamedTuple):
    """The broad phase's result: an entry for each interval of time in which an arc is within reach of an item's box."""

    arc: Indices
    item: Indices
    start: Floats
    end: Floats


class AabbTree:
    """A balanced tree over boxes, which are given as their lowest and highest corners in columns."""

    def __init__(self, lows: Floats, highs: Floats, like: "AabbTree | None" = None) -> None:
        """Builds the tree. `like` is one of the same items at another time, whose order is quicker to keep."""
        self._items: Indices = like._items if like else compact_groups(lows + highs, 2 ** (_SPLITS + 1))
        lows, highs = (np.ascontiguousarray(corners[:, self._items.T]) for corners in (lows, highs))
        #: From the root down, the children of each node as (6, children, nodes).
        self._levels: list[Floats] = []
        while True:
            self._levels.insert(0, np.concatenate([0.5 * (lows + highs), 0.5 * (highs - lows)]))
            if (nodes := lows.shape[2]) == 1:
                break
            shape = (3, -1, nodes if nodes < 4**_SPLITS else 2**_SPLITS)
            lows, highs = (
                np.ascontiguousarray(corners.reshape(shape).transpose(0, 2, 1))
                for corners in (lows.min(axis=1), highs.max(axis=1))
            )

    def passes(self, legs: Legs, chosen: Indices, most: int, given_up: Flags) -> Passes:
        """Returns when the chosen legs are within reach of which items.

        An arc that is near more than `most` nodes of one level is flagged in `given_up`, and followed no further.
        """
        nodes = np.zeros_like(chosen)
        for level in self._levels:
            if len(chosen) > most:
                arcs = legs.arc[chosen]
                given_up |= np.bincount(arcs, minlength=len(given_up)) > most
                kept = ~given_up[arcs]
                chosen, nodes = chosen[kept], nodes[kept]
            enters, leaves = legs.passing(chosen, level.take(nodes, axis=2))
            child, parent = np.nonzero(enters <= leaves)
            chosen, nodes = chosen[parent], nodes[parent] * level.shape[1] + child
        start = legs.start[chosen]
        return Passes(
            legs.arc[chosen], self._items.ravel()[nodes], start + enters[child, parent], start + leaves[child, parent]
        )

    @cached_property
    def _is_counted(self) -> Flags:
        """A flag for each leaf, which is set for only one of the leaves that hold the same item."""
        flags = np.zeros(self._items.size, bool)
        leaves = np.empty(self._items.max() + 1, np.intp)
        leaves[self._items.ravel()] = np.arange(self._items.size)
        flags[leaves] = True
        return flags

    def near_many(self, centres: Floats, reaches: Floats) -> tuple[Indices, Indices]:
        """Returns (column, item) for each item whose box is within a column's reach of its centre, each pair once."""
        columns = np.arange(len(reaches))
        # The boxes' centres and half extents are rounded.
        nodes, limits = np.zeros_like(columns), (reaches * (1.0 + ROUNDING)) ** 2
        for level in self._levels:
            boxes = level if level.shape[2] == 1 else level.take(nodes, axis=2)
            gaps = boxes[:3] - centres.take(columns, axis=1)[:, None]
            np.abs(gaps, out=gaps)
            gaps -= boxes[3:]
            np.maximum(gaps, 0.0, out=gaps)
            gaps *= gaps
            child, parent = np.nonzero(gaps[0] + gaps[1] + gaps[2] <= limits[columns])
            columns, nodes = columns[parent], nodes[parent] * level.shape[1] + child
        kept = self._is_counted[nodes]
        return columns[kept], self._items.ravel()[nodes[kept]]


def no_pairs() -> tuple[Indices, Indices]:
    """Returns the answer of a `near_many` that finds nothing."""
    return np.empty(0, np.intp), np.empty(0, np.intp)


def columns_near(box: Sequence[float], centres: Floats, reaches: Floats) -> Indices:
    """Returns the columns of the spheres whose AABBs meet a box, which is its lowest and then its highest corner."""
    sides = np.array(box)[:, None]
    return np.flatnonzero(np.maximum(sides[:3] - centres, centres - sides[3:]).max(axis=0) <= reaches)


def compact_groups(middles: Floats, most: int) -> Indices:
    """Sorts items into groups of neighbours, and returns a row of at most `most`, a power of two, for each group.

    `middles` has a column for each item. Every row is full, so a few items are there twice.
    """
    count = middles.shape[1]
    depth = max((count - 1).bit_length() - (most - 1).bit_length(), 0)
    return _median_split(middles, np.arange(-(-count >> depth) << depth) % count, depth).reshape(2**depth, -1)


def _median_split(middles: Floats, items: Indices, depth: int) -> Indices:
    """Orders the items by `depth` rounds of median splits, so that every half, quarter and so on is compact."""
    for level in range(depth):
        items = items.reshape(2**level, -1)
        size = items.shape[1]
        sample = middles.take(items[:, :: max(size // _SPLIT_SAMPLES, 1) | 1].T, axis=1)
        axes = (sample.max(axis=1) - sample.min(axis=1)).argmax(axis=0)
        order = middles.take(items + (axes * middles.shape[1])[:, None]).argpartition(size // 2, axis=1)
        items = items.take(order + np.arange(0, items.size, size)[:, None])
    return items
