"""Finds the inside of a container: a basin that balls could leave only by rising, or else a closed cavity."""

import math
from collections.abc import Generator, Sequence
from typing import Any

import numpy as np

from ...physics import Surface, World
from ...physics.core.arrays import Flags, Floats
from ...physics.core.vectors import Vec
from ...physics.core.work import measured
from ...physics.geometry.surface import joined
from ..base.progress import rescaled
from .voxels import VoxelGrid, regions_of, spill_layers

# A count of cells. A smaller region is only a stray corner of the grid.
_FEWEST_CELLS = 4
# A count: only so many of the largest closed regions are looked into, since each takes a pass over all triangles.
_MOST_CLOSED = 64
# A share of a closed mesh's cells. If it wraps round so many that are outside it, it is a wall and no box.
_WRAPPED = 0.05
# A share of the thickest closed mesh. Thinner ones beside it are slabs, such as a table or a lid.
_THICK = 0.75
# A ratio of cell sizes. The smaller parts of a container get a grid of their own only if that is so much finer.
_FINER = 1.5


class Interior:
    """The cells of a grid in which a container holds balls. Heights are along the grid's upward axis."""

    def __init__(self, grid: VoxelGrid, regions: Sequence[Any], spills: Floats) -> None:
        self.grid = grid
        #: For each cell, the heights of the bottom and the brim of its region. They are NaN for a cell outside.
        self.bottoms, self.brims = np.full((2, *grid.shape), math.nan)
        #: Whether it is open at the top.
        self.is_basin = False
        self.volume = sum(map(len, regions)) * grid.step**3
        beyond = grid.room + grid.step / 2
        for cells in regions:
            heights, spill = grid.upright(cells)[:, 2], float(spills[tuple(cells[0])])
            self.is_basin = math.isfinite(spill)
            self.bottoms[tuple(cells.T)] = heights.min() - beyond
            self.brims[tuple(cells.T)] = (
                grid.origin[2] + spill * grid.step - beyond if self.is_basin else heights.max() + beyond
            )

    def cell_near(self, point: Vec) -> tuple[int, ...] | None:
        """Returns a cell of the interior at or beside a point in the world, or None if that is outside."""
        grid = self.grid
        low = np.rint((grid.axes @ point - grid.origin) / grid.step).clip(-2, max(grid.shape) + 1).astype(int) - 1
        block = self.bottoms[tuple(slice(max(first, 0), max(first + 3, 0)) for first in low)]
        found = np.argwhere(~np.isnan(block))
        return tuple(found[0] + low.clip(0)) if len(found) else None

    def cells_up_to(self, level: float, least: float = 0.0) -> Flags:
        """Flags the cells up to this share of their region's depth, and at `least` up to that height in it."""
        grid = self.grid
        heights = grid.origin[2] + grid.step * np.arange(grid.shape[2])
        cells: Flags = heights <= self.bottoms + np.maximum(level * (self.brims - self.bottoms), least)
        return cells


def find_interior(
    world: World, parts: Sequence[Sequence[Surface]], axes: Floats, smallest: float, usual: float
) -> Generator[float, None, Interior | None]:
    """Returns the interior of a container, or None if it holds no ball. It yields its progress.

    `parts` are the surfaces of each of its objects, and `world` has all that a ball can touch. `smallest` and `usual`
    are radii of the balls.
    """
    grids, found = _grids_for(parts, axes, smallest, usual), []
    for number, grid in enumerate(grids):
        search = _interior_in(grid, world)
        found.append((yield from rescaled(search, number / len(grids), (number + 1) / len(grids))))
    return max(filter(None, found), key=lambda interior: (interior.is_basin, interior.volume), default=None)


def _grids_for(parts: Sequence[Sequence[Surface]], axes: Floats, smallest: float, usual: float) -> list[VoxelGrid]:
    """Returns a grid round the whole container, and finer ones without its largest parts while that is too coarse.

    So a small jar is still found on a large table. A flat part, such as a floor, never widens a grid.
    """
    points = (joined([surface.copied() for surface in part])[0] @ axes.T for part in parts)
    boxes = [np.array([each.min(axis=0), each.max(axis=0)]) for each in points]
    boxes = sorted(boxes, key=lambda box: float(np.ptp(box, axis=0).max()))
    boxes, grids = [box for box in boxes if np.ptp(box[:, 2]) > 0.1 * smallest], list[VoxelGrid]()
    while boxes and not (grids and grids[-1].step <= usual):
        corners = np.concatenate(boxes)
        grid = VoxelGrid.around(np.array([corners.min(axis=0), corners.max(axis=0)]), axes, smallest)
        if not grids or _FINER * grid.step <= grids[-1].step:
            grids.append(grid)
        boxes.pop()
    return grids


def _interior_in(grid: VoxelGrid, world: World) -> Generator[float, None, Interior | None]:
    free = yield from rescaled(grid.free_cells(world), 0.0, 0.8)
    spills = yield from measured(spill_layers(free), lambda _: 0.8)
    is_held = free & (spills > np.arange(grid.shape[2]))
    regions = yield from measured(regions_of(is_held), lambda _: 0.9)
    regions = [cells for cells in regions if len(cells) >= _FEWEST_CELLS]
    basins = [cells for cells in regions if math.isfinite(spills[tuple(cells[0])])]
    chosen = basins or _cavities(regions[:_MOST_CLOSED], grid, world, free & ~is_held)
    return Interior(grid, chosen, spills) if chosen else None


def _cavities(closed: Sequence[Any], grid: VoxelGrid, world: World, outside: Flags) -> list[Any]:
    """Returns those of the closed regions that are meant to be filled, and are not the inside of a wall.

    They are those that lie in no closed mesh, as between the walls of a hollow box. Failing that, a plain closed mesh
    is a box itself.
    """
    depths = [_meshes_around(grid.upright(cells[len(cells) // 2]) @ grid.axes, world) for cells in closed]
    outermost = [cells for cells, depth in zip(closed, depths, strict=True) if depth == min(depths)]
    if not (closed and min(depths)):
        return outermost
    thickest = max(map(_thickness, outermost))
    return [cells for cells in outermost if _thickness(cells) >= _THICK * thickest and not _is_wall(cells, outside)]


def _meshes_around(point: Floats, world: World) -> int:
    """Returns how many closed meshes a point lies in, by their winding numbers. Their normals may face either way."""
    count = 0
    for surface in map(Surface.copied, world.surfaces):
        a, b, c = (surface.points[surface.triangles] - point).transpose(1, 0, 2)
        la, lb, lc = (np.linalg.norm(corner, axis=1) for corner in (a, b, c))
        below = la * lb * lc + (a * b).sum(axis=1) * lc + (b * c).sum(axis=1) * la + (c * a).sum(axis=1) * lb
        count += round(abs(np.arctan2((a * np.cross(b, c)).sum(axis=1), below).sum()) / math.tau)
    return count


def _thickness(cells: Any) -> int:
    """Returns the shortest side of a region's bounds, in cells."""
    return int(np.ptp(cells, axis=0).min()) + 1


def _is_wall(cells: Any, outside: Flags) -> bool:
    """Whether a region wraps round cells that are `outside`, as the wall of a glass that lies on its side does."""
    region, between = np.zeros(outside.shape, bool), np.zeros(outside.shape, int)
    region[tuple(cells.T)] = True
    for axis in range(3):
        before, after = (np.logical_or.accumulate(each, axis) for each in (region, np.flip(region, axis)))
        between += before & np.flip(after, axis)
    return bool((outside & (between >= 2)).sum() > _WRAPPED * len(cells))
