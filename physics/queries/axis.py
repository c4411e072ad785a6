"""A capsule's axis against triangles. The axis runs from its `foot` by a `segment`."""

import math
from collections.abc import Iterable

from ..core.triangle import Triangle
from ..core.vectors import Vec, across, add_scaled, dot, length, sub

# A count: the most spheres that stand for a line in a search. Fewer are larger, and find more that is not wanted.
_MOST_SPHERES = 16
#: A share of the axis's length. Distances that differ by less are equal, as they are along an upright wall.
ON_AXIS = 1e-6


def cover(foot: Vec, segment: Vec, reach: float) -> list[tuple[Vec, float]]:
    """Returns the centres and radii of spheres that hold all the points within `reach` of the axis."""
    count = min(max(math.ceil(length(segment) / reach), 1), _MOST_SPHERES) if reach else _MOST_SPHERES
    radius = reach + 0.5 * length(segment) / count
    return [(add_scaled(foot, segment, (number + 0.5) / count), radius) for number in range(count)]


def closest_share(triangle: Triangle, foot: Vec, segment: Vec) -> float:
    """Returns how far along the axis it is closest to the triangle, from 0 to 1.

    Where a stretch of it is equally close, that is the point nearest to its middle.
    """
    if not (squared := dot(segment, segment)):
        return 0.0
    # The least distance is at an end, or where that from the plane, an edge's line or a corner is least.
    shares = [0.5, 0.0, 1.0]
    if rise := dot(triangle.normal, segment):
        shares.append((triangle.offset - dot(triangle.normal, foot)) / rise)
    for number in range(3):
        offset, slant = sub(triangle.corner(number), foot), across(segment, triangle.direction(number))
        shares.append(dot(offset, segment) / squared)
        if steepness := dot(slant, slant):
            shares.append(dot(offset, slant) / steepness)
    distances = {share: _distance(triangle, add_scaled(foot, segment, share)) for share in shares if 0 <= share <= 1}
    least = min(distances.values()) + ON_AXIS * math.sqrt(squared)
    return min(
        (share for share, distance in distances.items() if distance <= least), key=lambda share: abs(share - 0.5)
    )


def meetings(triangles: Iterable[Triangle], foot: Vec, segment: Vec, slack: float) -> list[tuple[Triangle, Vec]]:
    """Returns the triangles that are within `slack` of the axis, each with the point of the axis where it is.

    Those nearest to the middle of the axis come first.
    """
    shares = sorted(((closest_share(each, foot, segment), each) for each in triangles), key=lambda s: abs(s[0] - 0.5))
    points = ((each, add_scaled(foot, segment, share)) for share, each in shares)
    return [(each, point) for each, point in points if _distance(each, point) <= slack]


def _distance(triangle: Triangle, point: Vec) -> float:
    return math.hypot(*triangle.offset_to(*point)[:3])
