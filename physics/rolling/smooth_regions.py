"""Finds smooth regions: blocks of space in which the world is one gently curved surface, and nothing else.

A ball in such a region can meet nothing but the next facet, so it needs no sweep. Its centre passes from facet to facet
at the plane that halves their crease.
"""

import math
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.vector_arrays import cross, size
from ..geometry.world import World

# A block's side, in the lengths of the triangle at which it is asked for. A larger one is less often smooth throughout.
_SIDE_IN_TRIANGLES = 16.0
# Its least side, in radii. A smaller one would be mostly border.
_SIDE_IN_RADII = 8.0
# Where a block is not one smooth region, it is halved this often.
_HALVINGS = 2
# Triangles are read this share of the side beyond the block, so that those which start in it end within what is read.
_BORDER = 1 / 8
# In radii: how far round a triangle the ball can reach while it is on that.
_REACH = 2.2
# With fewer triangles in a block, the general step is quick enough.
_FEWEST_TRIANGLES = 16
# With more, the block takes too long to check.
_MOST_TRIANGLES = 50_000
# The blocks that are kept for one world, which bounds their memory.
_MOST_BLOCKS = 4000
# In radians: the sharpest crease. The fast path turns a ball by formulas for small angles.
_SHARPEST = 0.25
# In radians: no normal may be further from the mean, or the region could fold over the ball.
_WIDEST = math.radians(50.0)
# Near a vertex the halving planes do not quite meet. The ball may sink by half of this squared, in radii.
_ROUGHEST = 0.11
# A side is a power of two. One that would be over by this share of a doubling takes the smaller.
_ROUNDED_DOWN = 0.25


#: The columns of a facet's row. The first three are its normal, and this is its plane's offset.
OFFSET = 3
#: For each edge: the normal and the offset of the plane that halves its crease, and the row of the facet beyond.
EDGES = (slice(4, 9), slice(9, 14), slice(14, 19))
#: The column of its least width.
WIDTH = 19
#: The column of the widest angle to the facets round it. That is negative where the fast path may not go.
ROUGHNESS = 20


class SmoothRegion(NamedTuple):
    """The triangles of one block, as a table with a row for each."""

    indices: Indices  # the world's, in order
    rows: Floats


class SmoothRegions:
    """The smooth regions of a world for one size of ball, found as they are asked for."""

    def __init__(self, world: World, radius: float) -> None:
        # Rounded up, so that balls of much the same size share their blocks.
        self._world, self._radius = world, 2.0 ** (math.ceil(2.0 * math.log2(radius)) / 2.0)
        self._blocks = _BLOCKS.setdefault(world, {})

    def find(self, index: int) -> tuple[SmoothRegion, int] | None:
        """Returns a region in which a ball may be on this triangle, and the triangle's row, if there is one."""
        corners = self._world.corners(index).tolist()
        longest = max(math.dist(corners[i - 1], corners[i]) for i in range(3))
        side = 2.0 ** math.ceil(
            math.log2(max(_SIDE_IN_TRIANGLES * longest, _SIDE_IN_RADII * self._radius)) - _ROUNDED_DOWN
        )
        for _ in range(_HALVINGS + 1):
            x, y, z = (math.floor(coordinate / side) for coordinate in corners[0])
            key = self._radius, side, x, y, z
            if key not in self._blocks:
                if len(self._blocks) > _MOST_BLOCKS:
                    self._blocks.clear()
                low, border = np.array((x, y, z)) * side, _BORDER * side + _REACH * self._radius
                self._blocks[key] = _region_in(self._world, low - border, low + side + border, self._radius)
            if region := self._blocks[key]:
                row = int(region.indices.searchsorted(index))
                return (region, row) if region.rows[row, ROUGHNESS] >= 0.0 else None
            side /= 2.0
        return None


_BLOCKS: WeakKeyDictionary[World, dict[tuple[float, float, int, int, int], SmoothRegion | None]] = WeakKeyDictionary()


def _region_in(world: World, low: Floats, high: Floats, radius: float) -> SmoothRegion | None:
    """Makes the region of a box, or returns None if its triangles are not one smooth surface.

    Arrays here end in the axis of triangles. Vectors start with x, y, z, and then may have one for each edge.
    """
    indices = world.overlapping(low, high)
    if not _FEWEST_TRIANGLES <= len(indices) <= _MOST_TRIANGLES or not world.is_one_surface(indices):
        return None
    starts = np.ascontiguousarray(world.corners(indices).T)
    ends, low, high = starts[:, (1, 2, 0)], low[:, None, None], high[:, None, None]
    lengths = size(edges := ends - starts)
    double_area = size(normals := cross(edges[:, 0], edges[:, 1]))
    if not double_area.all():
        return None
    normals /= double_area
    mean = normals.sum(axis=1)
    # A matrix product would wake BLAS's threads, which then spin.
    if (mean[:, None] * normals).sum(axis=0).min() <= math.cos(_WIDEST) * math.hypot(*mean):
        return None

    vertices = np.unique(world.vertices(indices).T, return_inverse=True)[1].reshape(3, -1)
    twins = _twins(vertices)
    outside = ((np.minimum(starts, ends) > high) | (np.maximum(starts, ends) < low)).any(axis=0)
    if twins is None or ((open_edges := twins < 0) & ~outside).any():
        return None
    neighbours = np.where(open_edges, np.arange(len(indices)), twins % len(indices))
    widths = double_area / lengths.max(axis=0)
    creases = size(normals[:, neighbours] - normals[:, None])
    if (creases > np.minimum(_SHARPEST, 0.5 * widths / radius)).any() or not _is_connected(neighbours):
        return None

    inward = cross(normals[:, None], edges / lengths)
    halving = inward - inward.reshape(3, -1)[:, twins] * ~open_edges
    halving /= size(halving)
    roughness = _roughness(normals, vertices)
    reach = _REACH * radius
    inside = ((starts >= low + reach) & (starts <= high - reach)).all(axis=(0, 1))
    planes = np.concatenate([halving, (halving * starts).sum(axis=0)[None], neighbours[None]]).transpose(1, 0, 2)
    offsets = (normals * starts[:, 0]).sum(axis=0)
    roughness = np.where(inside & (roughness <= _ROUGHEST), roughness, -1.0)
    return SmoothRegion(indices, np.vstack([normals, offsets, planes.reshape(15, -1), widths, roughness]).T.copy())


def _twins(vertices: Indices) -> Indices | None:
    """Returns for each edge the flat index of the one that runs back along it, or -1. None if any edge has a double."""
    starts, ends = vertices.ravel(), vertices[(1, 2, 0), :].ravel()
    names = 2 * (np.minimum(starts, ends) * len(starts) + np.maximum(starts, ends)) + (starts > ends)
    order = names.argsort()
    names = names[order]
    if (names[1:] == names[:-1]).any():
        return None
    pairs = np.flatnonzero(names[1:] == names[:-1] | 1)
    twins = np.full(len(names), -1)
    twins[order[pairs]], twins[order[pairs + 1]] = order[pairs + 1], order[pairs]
    return twins.reshape(3, -1)


def _is_connected(neighbours: Indices) -> bool:
    """Whether the triangles are one piece. Each takes the lowest label among its neighbours, until none changes."""
    labels = np.arange(neighbours.shape[1])
    while labels.any():
        lowest = labels[neighbours].min(axis=0)
        joining = lowest < labels
        if not joining.any():
            return False
        labels[labels[joining]] = lowest[joining]
        while ((onward := labels[labels]) != labels).any():
            labels = onward
    return True


def _roughness(normals: Floats, vertices: Indices) -> Floats:
    """Returns a bound on the angle between each triangle and any that shares a vertex with it."""
    flat = vertices.ravel()
    means: Floats = np.array([np.bincount(flat, np.tile(part, 3)) for part in normals])
    leans = size((means / size(means))[:, vertices] - normals[:, None])
    widest = np.zeros(means.shape[1])
    np.maximum.at(widest, flat, leans.ravel())
    roughness: Floats = (leans + widest[vertices]).max(axis=0)
    return roughness
