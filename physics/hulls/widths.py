"""How far points reach in given directions, and the direction in which a polytope is thinnest."""

import numpy as np

from ..core.arrays import Floats
from ..core.tolerances import ROUNDING
from .polytope import Polyhedron

# Points times planes that are worked on at once, so that they stay in the processor's cache.
_AT_ONCE = 2**17


def _chunks(points: Floats, directions: Floats) -> list[Floats]:
    count = max(_AT_ONCE // len(directions), 1)
    return [points[start : start + count] for start in range(0, len(points), count)]


def supports(points: Floats, directions: Floats) -> Floats:
    """Returns how far the points reach along each direction."""
    reaches: Floats = np.max([(directions @ part.T).max(axis=1) for part in _chunks(points, directions)], axis=0)
    return reaches


def heights_over(points: Floats, normals: Floats, offsets: Floats) -> Floats:
    """Returns how far each point is outside the plane that it is furthest outside. It is negative inside them all."""
    planes, points = np.column_stack([normals, -offsets]), np.column_stack([points, np.ones(len(points))])
    return np.concatenate([(planes @ part.T).max(axis=0) for part in _chunks(points, planes)])


def widths(points: Floats, directions: Floats) -> Floats:
    """Returns the width of the points along each unit direction."""
    return supports(points, directions) + supports(points, -directions)


def principal_axes(points: Floats) -> Floats:
    """Returns the unit axes of the points' spread as rows, from the narrowest to the widest."""
    spread = points - points.mean(axis=0)
    axes: Floats = np.linalg.eigh(spread.T @ spread)[1].T
    return axes


def thinnest_direction(hull: Polyhedron) -> Floats:
    """Returns the unit direction of a polytope's least width. That is across a face, or across two opposite edges."""
    ends, sides = hull.edges()
    along = hull.points[ends[:, 1]] - hull.points[ends[:, 0]]
    along /= np.linalg.norm(along, axis=1)[:, None]
    # Two edges can lie on parallel supporting planes only if each runs between the normals of the other's faces.
    is_between = (along @ hull.normals[sides[:, 0]].T) * (along @ hull.normals[sides[:, 1]].T) < 0.0
    first, second = np.nonzero(np.triu(is_between & is_between.T, 1))
    across = np.cross(along[first], along[second])
    sizes = np.linalg.norm(across, axis=1)
    directions = np.concatenate([hull.normals, across[sizes > ROUNDING] / sizes[sizes > ROUNDING, None]])
    thinnest: Floats = directions[widths(hull.points, directions).argmin()]
    return thinnest
