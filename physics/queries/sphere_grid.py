"""Finds the overlaps between two sets of spheres or capsules with sorted grids. Vectors' first axis is x, y, z."""

from collections.abc import Iterator

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.segments import offsets_between
from ..core.vector_arrays import dot, ranges, size

# A count: with no more pairs than this, testing them all is quicker than building a grid.
_FEW_PAIRS = 20_000
# A ratio of radii. Spheres that differ by more go into separate grids, or a large one would coarsen the cells of all.
_SIZE_STEP = 2.0
# A count: the most cells along one axis, so that the number of any cell fits 64 bits.
_MOST_CELLS = 2**20
# The nine columns of cells round a cell, as offsets in x and y.
_COLUMNS = np.array([(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)])


def overlapping_spheres(centres: Floats, radii: Floats, others: Floats, other_radii: Floats) -> tuple[Indices, Indices]:
    """Returns the columns in the first set and in the second of all the pairs that overlap."""
    if len(radii) * len(other_radii) <= _FEW_PAIRS:
        offsets = centres[:, :, None] - others[:, None]
        rows, columns = (dot(offsets, offsets) < np.square(radii[:, None] + other_radii)).nonzero()
        return rows, columns
    found, other_classes = [], list(_size_classes(other_radii))
    for own in _size_classes(radii):
        for other in other_classes:
            cell = radii[own].max() + other_radii[other].max()
            ours, theirs = _in_neighbouring_cells(centres.take(own, axis=1), others.take(other, axis=1), cell)
            ours, theirs = own[ours], other[theirs]
            offsets = centres.take(ours, axis=1) - others.take(theirs, axis=1)
            overlaps = dot(offsets, offsets) < np.square(radii[ours] + other_radii[theirs])
            found.append((ours[overlaps], theirs[overlaps]))
    ours, theirs = map(np.concatenate, zip(*found, strict=True))
    return ours, theirs


def overlapping_capsules(
    centres: Floats, radii: Floats, segments: Floats, others: Floats, other_radii: Floats, other_segments: Floats
) -> tuple[Indices, Indices]:
    """Returns `overlapping_spheres` for spheres that are swept along parallel segments."""
    if not (segments.any() or other_segments.any()):
        return overlapping_spheres(centres, radii, others, other_radii)
    half, other_half = 0.5 * segments, 0.5 * other_segments
    ours, theirs = overlapping_spheres(
        centres + half, radii + size(half), others + other_half, other_radii + size(other_half)
    )
    offsets = offsets_between(centres[:, ours] - others[:, theirs], segments[:, ours], other_segments[:, theirs])
    overlaps = size(offsets) < radii[ours] + other_radii[theirs]
    return ours[overlaps], theirs[overlaps]


def _size_classes(radii: Floats) -> Iterator[Indices]:
    """Yields groups of spheres whose radii are alike."""
    classes = (np.log(radii / radii.min()) / np.log(_SIZE_STEP)).astype(np.intp)
    for number in np.flatnonzero(np.bincount(classes)):
        yield np.flatnonzero(classes == number)


def _in_neighbouring_cells(points: Floats, others: Floats, cell: float) -> tuple[Indices, Indices]:
    """Returns the pairs that lie in the same cell of a grid or in adjacent ones."""
    low, high = points.min(axis=1, keepdims=True) - cell, points.max(axis=1, keepdims=True) + cell
    near = np.flatnonzero(((others >= low) & (others <= high)).all(axis=0))
    cell = max(cell, float((high - low).max()) / _MOST_CELLS)
    _, rows, layers = ((high - low)[:, 0] / cell).astype(np.int64) + 3
    strides = np.array((rows * layers, layers, 1))
    keys, other_keys = (
        (((each - low) / cell).astype(np.int64) * strides[:, None]).sum(axis=0)
        for each in (points, others.take(near, axis=1))
    )
    order, other_order = keys.argsort(kind="stable"), other_keys.argsort(kind="stable")
    # The three cells of a column follow each other, so two searches find all that they hold.
    middles, other_keys = ((_COLUMNS @ strides[:2])[:, None] + keys[order]).ravel(), other_keys[other_order]
    firsts = other_keys.searchsorted(middles - 1)
    counts = other_keys.searchsorted(middles + 2) - firsts
    return np.tile(order, len(_COLUMNS)).repeat(counts), near[other_order][ranges(firsts, counts)]
