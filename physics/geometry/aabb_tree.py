"""A tree of boxes that many arcs go down at once, in numpy. Vectors start with x, y, z."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Flags, Floats, Indices

# A node has 2 to this power of children.
_SPLITS = 2
# The direction in which to split a node is judged from so many of its boxes.
_SAMPLES = 16
# Stands in for a speed of zero. Its square must not round to zero.
_SLOWEST = 1e-150


class Legs(NamedTuple):
    """Parts of arcs, in which no coordinate turns back."""

    arc: Indices
    start: Floats  # on its arc
    #: In rows of three: the position, the sign of the motion, and half the speed and acceleration along that.
    #: Then the duration and the reach.
    motion: Floats

    @classmethod
    def of(cls, position: Floats, velocity: Floats, acceleration: Floats, duration: Floats, reach: Floats) -> "Legs":
        turns = velocity * acceleration < 0.0
        turning = np.where(turns, -velocity / np.where(turns, acceleration, 1.0), duration)
        cuts = np.vstack([np.zeros_like(duration), np.sort(np.minimum(turning, duration), axis=0), duration])
        lasts = cuts[1:] > cuts[:-1]
        lasts[0] = True
        part, arc = np.nonzero(lasts)
        start, length = cuts[part, arc], cuts[part + 1, arc] - cuts[part, arc]
        velocity, acceleration = velocity[:, arc], acceleration[:, arc]
        position = position[:, arc] + (velocity + 0.5 * start * acceleration) * start
        velocity = velocity + start * acceleration
        sign = np.where(velocity + 0.5 * length * acceleration < 0.0, -1.0, 1.0)
        speed = np.maximum(0.5 * sign * velocity, _SLOWEST)
        return cls(arc, start, np.vstack([position, sign, speed, 0.5 * sign * acceleration, length, reach[arc]]))

    def passing(self, chosen: Indices, boxes: Floats) -> tuple[Floats, Floats]:
        """When each chosen leg comes within reach of boxes, and when it leaves. If it misses, it leaves sooner.

        `boxes` are (6, any, chosen): middles and half sizes.
        """
        motion = self.motion.take(chosen, axis=1)[:, None]
        speed = motion[6:9]
        ahead, extent = boxes[:3] - motion[:3], boxes[3:] + motion[13]
        ahead *= motion[3:6]
        ways = np.empty((2, *ahead.shape))
        np.subtract(ahead, extent, out=ways[0])
        np.add(ahead, extent, out=ways[1])
        # The mean speed over each way. Past the turning point this gives a time after the leg's end.
        means = ways * motion[9:12]
        means += speed * speed
        np.sqrt(np.maximum(means, 0.0, out=means), out=means)
        means += speed
        ways /= means
        return ways[0].max(axis=0, initial=0.0), np.minimum(ways[1].min(axis=0), motion[12])


class Passes(NamedTuple):
    """One for each time that an arc is within reach of a box."""

    arc: Indices
    item: Indices
    start: Floats
    end: Floats


class AabbTree:
    def __init__(self, lows: Floats, highs: Floats) -> None:
        count = lows.shape[1]
        depth = max((count - 1).bit_length() - _SPLITS - 1, 0)
        # Every node is full, so a few items are there twice.
        self._items = _halved(lows + highs, np.arange(-(-count >> depth) << depth) % count, depth).reshape(2**depth, -1)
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
        """An arc that is near more than `most` nodes of one level is flagged in `given_up`, and followed no further."""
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


def _halved(middles: Floats, items: Indices, depth: int) -> Indices:
    """In an order in which every half, quarter, and so on lies close together."""
    for level in range(depth):
        items = items.reshape(2**level, -1)
        size = items.shape[1]
        sample = middles.take(items[:, :: max(size // _SAMPLES, 1) | 1].T, axis=1)
        axes = (sample.max(axis=1) - sample.min(axis=1)).argmax(axis=0)
        order = middles.take(items + (axes * middles.shape[1])[:, None]).argpartition(size // 2, axis=1)
        items = items.take(order + np.arange(0, items.size, size)[:, None])
    return items
