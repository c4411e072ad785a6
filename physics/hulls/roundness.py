"""Tells a ball from a mesh that is plainly none."""

import math

import numpy as np

from ..core.arrays import Floats
from .hull import convex_hull
from .widths import supports

# Directions in which a mesh is measured.
_COUNT = 128
# No ball reaches less far in one direction than this share of its furthest. An icosahedron has 0.79, a cylinder 0.71.
_FLATTEST = 0.75
# A share of the radius. A smooth ball's radii are within this of each other, but for seams, holes and logos.
_ROUND = 0.1
# The directions in which those may stand out, and those in which they may fall short.
_STRAYS = 6
# A coarse ball has at most so many points. Its faces are far from its sphere, but its points are on it.
_COARSE = 100
# A share of the radius: how much the distances of those points from its middle may differ.
_ON_A_SPHERE = 0.06
# A share of its area: the largest flat side of a coarse ball. An icosahedron has 0.05, and a dodecahedron 0.083.
_LARGEST_SIDE = 0.066
# The cosine of the angle within which two faces are one flat side.
_SAME_SIDE = math.cos(math.radians(1.0))
# A mesh with more points is measured by just one in each cell of a grid.
_MANY_POINTS = 20_000
# The cells along each side of that grid.
_CELLS = 64


def _even_directions() -> Floats:
    """Returns unit vectors that are spread evenly over a sphere, along a Fibonacci spiral, and their opposites."""
    numbers = np.arange(_COUNT // 2)
    heights, angles = (2 * numbers + 1) / _COUNT, numbers * math.pi * (3.0 - math.sqrt(5.0))
    across = np.sqrt(1.0 - heights * heights)
    half = np.column_stack([across * np.cos(angles), across * np.sin(angles), heights])
    return np.concatenate([half, -half])


_DIRECTIONS = _even_directions()
# Takes the reaches along those to the centre of the sphere that fits them best.
_TO_CENTRE = np.linalg.pinv(_DIRECTIONS)


def _thinned(points: Floats) -> Floats:
    """Returns one point of each cell that has any."""
    cells = np.zeros(len(points), np.int64)
    for axis in points.T:
        low, size = axis.min(), np.ptp(axis) or 1.0
        cells = cells * (_CELLS + 1) + ((axis - low) * (_CELLS / size)).astype(np.int64)
    rows = np.full((_CELLS + 1) ** 3, -1)
    rows[cells] = np.arange(len(points))
    thinned: Floats = points[rows[rows >= 0]]
    return thinned


def is_ball(points: Floats) -> bool:
    """Whether a sphere can stand for the hull of these points."""
    points = _thinned(points) if len(points) > _MANY_POINTS else points
    reaches = supports(points, _DIRECTIONS)
    centre = _TO_CENTRE @ reaches
    radii = np.sort(reaches - _DIRECTIONS @ centre)
    if radii[0] < _FLATTEST * radii[-1]:
        return False
    if radii[_STRAYS] >= (1.0 - _ROUND) * radii[-1 - _STRAYS]:
        return True
    corners = points[np.unique([(points @ direction).argmax() for direction in _DIRECTIONS])]
    distances = np.linalg.norm(corners - centre, axis=1)
    is_on_a_sphere = len(corners) <= _COARSE and distances.min() >= (1.0 - _ON_A_SPHERE) * distances.max()
    return bool(is_on_a_sphere and _largest_side(points - centre) <= _LARGEST_SIDE)


def _largest_side(points: Floats) -> float:
    """Returns the share of their hull's area that its largest flat side has."""
    faces = convex_hull(points, 0.0).inner
    return float(((faces.normals @ faces.normals.T > _SAME_SIDE) @ faces.areas).max() / faces.areas.sum())
