"""Finds where a body that goes along one triangle comes on to another collider that lies in the same plane.

A sweep does not, since nothing is in the way. But the arc must end there, if friction changes or the body is stopped.
"""

import math
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ..core.arcs import Arc, first_downward_root, travel_time
from ..core.arrays import Floats, Indices
from ..core.tolerances import CLEAR_SKINS, FLAT, SAME_POINT, TINY
from ..core.triangle import FACE, Triangle
from ..core.vector_arrays import cross, size
from ..core.vectors import add_scaled, as_vec, dot, sub
from ..geometry.surface import CACHED_TRIANGLES
from ..geometry.world import World
from .contacts import Contact
from .sphere import Sphere

# A multiple of `World.detail`. Round a triangle whose bounding radius is no more, a BVH query is quicker than a test of
# every AABB.
_SMALL_TRIANGLE = 8.0
# A multiple of the padding of a track's AABB. If the diagonal is no longer, halving the track would cull little.
_SHORT_TRACK = 8.0
# A count. A track is halved until its AABB meets no more triangles than this, since each is then tested in Python.
_FEW = 16
# A count: the deepest that this halving goes.
_MOST_HALVINGS = 24


class _Inlays(NamedTuple):
    """The inlays of one triangle, with their AABBs: nearby triangles in its plane whose grip is another.

    Grip is a material's friction, and whether it stops bodies.
    """

    indices: Indices
    lows: Floats
    highs: Floats


# For each world, the inlays found so far, by the triangle's index and the tolerance in height.
_INLAYS: WeakKeyDictionary[World, dict[tuple[int, float], _Inlays | None]] = WeakKeyDictionary()


def inlay_time(sphere: Sphere, arc: Arc, support: Contact) -> float:
    """Returns when the point of contact enters an inlay of the triangle that acts at `support`, or infinity."""
    world, slack = sphere.world, SAME_POINT * sphere.radius
    # Rounded up, so that balls of much the same size share what is found.
    tolerance = 2.0 ** math.ceil(math.log2(CLEAR_SKINS * sphere.skin))
    known, key = _INLAYS.setdefault(world, {}), (support.acting.index, tolerance)
    if key not in known:
        if len(known) > CACHED_TRIANGLES:
            known.clear()
        known[key] = _inlays_of(world, support.acting, tolerance)
    if (inlays := known[key]) is None:
        return math.inf
    track = arc._replace(position=add_scaled(arc.position, support.normal, -support.distance), start=0.0)
    # So that every arc makes progress, even along the very edge of a triangle that turns out not to act. Less than a
    # skin would count as a stall.
    soonest = travel_time(
        max(slack, CLEAR_SKINS * sphere.skin), math.hypot(*arc.velocity), math.hypot(*arc.acceleration)
    )
    return max(_first_entry(world, inlays, track, slack + tolerance, slack, _MOST_HALVINGS), soonest)


def _inlays_of(world: World, triangle: Triangle, tolerance: float) -> _Inlays | None:
    """Returns the inlays that come within `tolerance` of the triangle's plane, or None if there are none."""
    own = world.corners(triangle.index)
    low, high = own.min(axis=0) - tolerance, own.max(axis=0) + tolerance
    if (reach := 0.5 * math.dist(low, high)) <= _SMALL_TRIANGLE * world.detail:
        indices: Indices = np.array(world.near(as_vec((0.5 * (low + high)).tolist()), reach), np.int64)
    else:
        indices = world.overlapping(low, high)
    if not len(indices := world.with_another_grip(indices, triangle)):
        return None
    corners, normal = world.corners(indices), np.array(triangle.normal)
    heights = (corners * normal).sum(axis=2) - triangle.offset
    a, b, c = corners.transpose(1, 2, 0)
    normals = cross(b - a, c - a)
    is_parallel = np.abs((normals * normal[:, None]).sum(axis=0)) > math.cos(FLAT) * size(normals) + TINY
    kept = is_parallel & (heights.min(axis=1) <= tolerance) & (heights.max(axis=1) >= -tolerance)
    return _Inlays(indices[kept], corners[kept].min(axis=1), corners[kept].max(axis=1)) if kept.any() else None


def _first_entry(world: World, inlays: _Inlays, track: Arc, reach: float, slack: float, halvings: int) -> float:
    """Returns when `track`, the path of the point of contact, first enters one of the inlays, or infinity.

    It halves the track recursively, and keeps for each half the inlays that meet its AABB, padded by `reach`.
    """
    box = track.box(reach)
    passed = ((inlays.lows <= box[3:]) & (inlays.highs >= box[:3])).all(axis=1)
    inlays = _Inlays(inlays.indices[passed], inlays.lows[passed], inlays.highs[passed])
    if len(inlays.indices) <= _FEW or not halvings or math.dist(box[:3], box[3:]) <= _SHORT_TRACK * reach:
        triangles = world.triangles(inlays.indices.tolist())
        return track.start + min((_entry_time(triangle, track, slack) for triangle in triangles), default=math.inf)
    middle = track.start + 0.5 * track.duration
    first = _first_entry(world, inlays, track.between(track.start, middle), reach, slack, halvings - 1)
    if first <= middle:
        return first
    return min(first, _first_entry(world, inlays, track.from_time(middle), reach, slack, halvings - 1))


def _entry_time(triangle: Triangle, track: Arc, slack: float) -> float:
    """Returns when the track crosses an edge inwards, no more than `slack` outside the other two, or infinity."""
    sides, first = triangle.region(FACE), math.inf
    for point, inward in sides:
        outside = dot(inward, sub(point, track.position))
        time = first_downward_root(outside, -dot(inward, track.velocity), -dot(inward, track.acceleration))
        if 0.0 <= time < first:
            place = track.position_at(time)
            if all(dot(across, sub(place, corner)) >= -slack for corner, across in sides):
                first = time
    return first
