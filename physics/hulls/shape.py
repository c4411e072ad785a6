"""Makes a `SolidShape` from the points and the triangles of a mesh."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.solid import SolidShape
from ..core.tolerances import FLOAT32_EPSILON
from ..core.vectors import as_vec
from .hull import HULL_TOLERANCE, Hull, convex_hull
from .mass import Moments, surface_moments, volume_moments
from .shells import Shells, border, closed_shells, compacted, merged_by_distance, without_empty
from .widths import heights_over, principal_axes, widths

# A share of a mesh's length. One that is no thicker is flat, and one that is no broader is a line.
_NO_WIDTH = 1e-4
# The same in multiples of the rounding of its points.
_ONLY_NOISE = 16.0
#: A share of its breadth: the thickness that a flat mesh is given.
FLAT_THICKNESS = 0.01
# A share of the hull's volume. A closed mesh with less is a sheet with faces on both sides.
_NO_VOLUME = 1e-5
# Triangles that are tried first, to find quickly that a mesh is concave.
_FIRST_TRIED = 500


class NoBreadthError(ValueError):
    """The mesh is a line or a point."""


class TooManyTrianglesError(ValueError):
    """The mesh is concave, and has more triangles than may be kept."""


class ShapeInPlace(NamedTuple):
    """A shape, and where its position is among the points that it was made from."""

    shape: SolidShape
    position: Floats


class _Bulk(NamedTuple):
    """A mesh with a thickness, about the middle of its bounds."""

    points: Floats
    triangles: Indices
    middle: Floats
    noise: float
    hull: Hull
    #: None if it is open.
    moments: Moments | None
    #: The thickness that a flat mesh has been given on each side.
    padding: float = 0.0


def free_shape(points: Floats, triangles: Indices) -> ShapeInPlace:
    """Returns the mesh's convex hull, about its centre of mass. An open mesh has the mass of its hull."""
    bulk = _bulk(points, triangles)
    hull, inner = bulk.hull, bulk.hull.inner
    moments = bulk.moments or volume_moments(inner.points, Shells(inner.triangles, np.zeros(len(inner.areas), int)))
    corners, growth = hull.faces.points - moments.centre, hull.growth + bulk.padding
    shape = SolidShape(corners, hull.faces.triangles, True, moments.inertia(), hull.half_thickness, growth=growth)
    return ShapeInPlace(shape, bulk.middle + moments.centre)


def jointed_shape(points: Floats, triangles: Indices, most_triangles: int) -> ShapeInPlace:
    """Returns the mesh itself about the origin, or its hull if it is convex. An open mesh is a thin shell."""
    bulk = _bulk(points, triangles)
    if is_convex := bulk.moments is not None and _is_convex(bulk):
        points, triangles = bulk.hull.faces.points, bulk.hull.faces.triangles
    elif len(triangles) > most_triangles:
        raise TooManyTrianglesError
    else:
        points, triangles = without_empty(*merged_by_distance(bulk.points, bulk.triangles), bulk.noise)
        if not len(triangles):
            raise NoBreadthError
    moments = bulk.moments or surface_moments(points, triangles)
    centre, half = as_vec((bulk.middle + moments.centre).tolist()), bulk.hull.half_thickness
    return ShapeInPlace(
        SolidShape(points + bulk.middle, triangles, is_convex, moments.inertia(), half, centre), np.zeros(3)
    )


def _bulk(points: Floats, triangles: Indices) -> _Bulk:
    """Measures a mesh whose points have come from float32. A flat one is thickened first."""
    points, triangles = compacted(points, triangles.astype(np.int64))
    low, high = points.min(axis=0), points.max(axis=0)
    middle, noise = (low + high) / 2, FLOAT32_EPSILON * float(np.linalg.norm(np.maximum(-low, high)))
    points = points - middle
    axes = principal_axes(points)
    sizes = widths(points, axes)
    least = max(_NO_WIDTH * sizes.max(), _ONLY_NOISE * noise)
    if (breadth := float(sizes[1:].min())) <= least:
        raise NoBreadthError
    if sizes[0] <= least:
        thickness = max(FLAT_THICKNESS * breadth, least)
        points, triangles, moments = _thickened(points, triangles, axes[0] * thickness / 2, noise)
        return _Bulk(points, triangles, middle, noise, convex_hull(points, noise), moments, thickness / 2)
    hull = convex_hull(points, noise)
    return _Bulk(points, triangles, middle, noise, hull, _enclosed(points, triangles, hull))


def _enclosed(points: Floats, triangles: Indices, hull: Hull) -> Moments | None:
    """Returns the moments of the volume that a mesh encloses, or None if it is open or encloses nothing."""
    if not (shells := closed_shells(triangles)):
        points, triangles = merged_by_distance(points, triangles)
        if not (len(triangles) and (shells := closed_shells(triangles))):
            return None
    moments = volume_moments(points, shells)
    return moments if moments.amount > _NO_VOLUME * float(hull.inner.areas @ hull.inner.offsets) / 3 else None


def _thickened(points: Floats, triangles: Indices, half: Floats, noise: float) -> tuple[Floats, Indices, Moments]:
    """Returns the plate that reaches by `half` to either side of a flat mesh, and its moments."""
    points, triangles = merged_by_distance(points, triangles)
    if len(triangles):
        points, triangles = without_empty(points, triangles, noise)
    if not len(triangles):
        raise NoBreadthError
    area, first, second = surface_moments(points, triangles)
    count, (start, end) = len(points), border(triangles).T
    walls = np.column_stack([end, start, start + count]), np.column_stack([end, start + count, end + count])
    faces = np.concatenate([triangles, triangles[:, ::-1] + count, *walls])
    moments = Moments(area, first, second + area * np.outer(half, half) / 3)
    return np.concatenate([points + half, points - half]), faces, moments


def _is_convex(bulk: _Bulk) -> bool:
    """Whether no corner and no middle of a closed mesh's triangles is deeper in its hull than the tolerance."""
    inner, deepest = bulk.hull.inner, max(HULL_TOLERANCE * bulk.hull.half_thickness, 2.0 * bulk.noise)
    middles = bulk.points[bulk.triangles].mean(axis=1)
    tried = (middles[:: len(middles) // _FIRST_TRIED + 1], bulk.points, middles)
    return all(heights_over(points, inner.normals, inner.offsets).min() >= -deepest for points in tried)
