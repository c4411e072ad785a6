"""A voxel grid of the places where a ball has room, with its third axis against gravity."""

import math
from collections.abc import Generator, Iterator
from typing import Any, NamedTuple

import numpy as np

from ...physics import World
from ...physics.core.arrays import Flags, Floats

# A count of cells. A grid takes about a second to search at this size, so a larger box gets larger cells.
_MOST_CELLS = 300_000
# In radii: the smallest cell.
_FINEST = 1 / 3
# In cells: how far the middle of a tube may be from the nearest cell. A cell needs that much less room than a ball.
_OFF_CENTRE = 0.75
# In cells: the least room that a free cell has. It is over a half, so that no face passes between two free ones.
_LEAST_ROOM = 0.51


class VoxelGrid(NamedTuple):
    """Cubic cells in upright coordinates, which `axes` gives the world's points."""

    axes: Floats  # as rows. The last points up
    origin: Floats  # the middle of the first cell
    step: float
    shape: tuple[int, ...]
    room: float  # a cell is free if no face is nearer than this

    @classmethod
    def around(cls, box: Floats, axes: Floats, radius: float) -> "VoxelGrid":
        """Makes a grid for balls of this radius, whose outermost cells are clear of a box in upright coordinates."""
        step = _FINEST * radius
        while True:
            room = max(radius - _OFF_CENTRE * step, _LEAST_ROOM * step)
            shape = np.ceil((box[1] - box[0] + 2 * (room + step)) / step) + 1
            if shape.prod() <= _MOST_CELLS:
                origin = box.mean(axis=0) - step * (shape - 1) / 2
                return cls(axes, origin, step, tuple(map(int, shape)), room)
            step *= 1.1

    def upright(self, cells: Any) -> Floats:
        """Returns the middles of cells, given by their three indices, in upright coordinates."""
        places: Floats = self.origin + self.step * np.asarray(cells)
        return places

    def free_cells(self, world: World) -> Generator[float, None, Flags]:
        """Flags the free cells, yielding its progress. Each query decides all the cells that its distance covers."""
        free, (_, _, layers) = np.zeros(self.shape, bool), self.shape
        (ux, uy, uz), step, room = (self.axes[2] * self.step).tolist(), self.step, self.room
        for i, j in np.ndindex(self.shape[:2]):
            (x, y, z), k = (self.upright((i, j, 0)) @ self.axes).tolist(), 0
            while k < layers:
                spare = world.clearance((x + k * ux, y + k * uy, z + k * uz), room + step * layers) - room
                decided = 1 + int(abs(spare) / step)
                if spare >= 0.0:
                    free[i, j, k : k + decided] = True
                k += decided
            if not j:
                yield i / self.shape[0]
        return free


def upright_axes(gravity: Floats) -> Floats:
    """Returns three unit axes as rows, of which the last points against gravity."""
    up = -gravity / np.linalg.norm(gravity)
    across = np.eye(3)[np.abs(up).argmin()]
    across -= (across @ up) * up
    across /= np.linalg.norm(across)
    return np.array([across, np.cross(up, across), up])


def spill_layers(free: Flags) -> Generator[None, None, Floats]:
    """Returns for each free cell the layer to which a ball must rise to leave the grid. It is infinite if none can."""
    layers = np.where(free, np.arange(free.shape[2], dtype=np.float32), np.float32(math.inf))
    spills: Floats = layers.copy()
    spills[1:-1, 1:-1, 1:-1] = math.inf
    yield from _spread(spills, layers)
    return spills


def regions_of(cells: Flags) -> Generator[None, None, list[Any]]:
    """Returns the connected regions of the flagged cells, each as rows of three indices, the largest first."""
    walls = np.where(cells, np.float32(0.0), np.float32(math.inf))
    numbers = walls + np.arange(cells.size, dtype=np.float32).reshape(cells.shape)
    yield from _spread(numbers, walls)
    labels = numbers[cells]
    order = labels.argsort(kind="stable")
    regions = np.split(np.argwhere(cells)[order], np.flatnonzero(np.diff(labels[order])) + 1)
    return sorted(regions, key=len, reverse=True)


def _spread(values: Any, least: Any) -> Iterator[None]:
    """Lowers each value in place to those of its six neighbours, but not below `least`, until nothing changes."""
    while True:
        before = values.copy()
        for these, neighbours in _shifts():
            np.minimum(values[these], np.maximum(values[neighbours], least[these]), out=values[these])
        if np.array_equal(values, before):
            return
        yield


def _shifts() -> Iterator[tuple[tuple[slice, ...], tuple[slice, ...]]]:
    """Yields the pairs of slices that put each cell beside one of its six neighbours."""
    for axis in range(3):
        early, late = ((*[slice(None)] * axis, part) for part in (slice(None, -1), slice(1, None)))
        yield from ((early, late), (late, early))
