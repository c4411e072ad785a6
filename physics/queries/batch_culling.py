"""For many arcs at once: the few triangles that each may meet, and the soonest that it could.

This only rules triangles out, with room to spare. `Sphere` decides about the rest, so the result
does not depend on whether this was used.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ..core.arcs import Arc
from ..core.arrays import Floats
from ..core.tolerances import TINY
from ..core.vector_arrays import cross
from ..geometry.aabb_tree import Legs
from ..geometry.world import World

#: The triangles that an arc may meet, soonest first, as (earliest time within reach, latest time, index). A triangle
#: may be there twice. They can be read only once.
Candidates = Iterable[tuple[float, float, int]]

# A share of the coordinates and distances involved that is added to the reach: far more than float64 can lose.
_SLACK = 1e-12


def candidates_for(world: World, arcs: Sequence[Arc], reaches: Sequence[float], most: int) -> list[Candidates | None]:
    """Returns for each arc the triangles that may come within its reach. Instances are left out.

    An arc that passes more than about `most` groups of triangles gets None, and must be swept by itself.
    """
    motion, given_up = motion_of(world, arcs, reaches), np.zeros(len(arcs), bool)
    with np.errstate(all="ignore"):
        legs = Legs.of(motion[:3], motion[3:6], motion[6:9], motion[9], motion[10])
        arc, index, soonest, latest = world.passes(legs, most, given_up)
    soonest = advance_lower_bound(motion.take(arc, axis=1), np.ascontiguousarray(world.corners(index).T), soonest)
    kept = np.flatnonzero(soonest <= latest)
    arc, index, soonest, latest = arc[kept], index[kept], soonest[kept], latest[kept]
    order = np.lexsort((soonest, arc))
    # Most lie beyond the first hit, so they become Python's numbers only as they are read.
    columns: list[Any] = [column[order].data for column in (soonest, latest, index)]
    (starts, ends, indices), stops = columns, np.bincount(arc, minlength=len(arcs)).cumsum().tolist()
    return [
        None if is_given_up else zip(starts[a:b], ends[a:b], indices[a:b], strict=True)
        for a, b, is_given_up in zip([0, *stops], stops, given_up.tolist(), strict=False)
    ]


def motion_of(world: World, arcs: Sequence[Arc], reaches: Sequence[float]) -> Floats:
    """Returns the arcs as columns of 11 rows: position, velocity, acceleration, duration, and reach with slack."""
    rows = [(*p, *v, *a, duration, reach) for (p, v, a, duration, _), reach in zip(arcs, reaches, strict=True)]
    motion = np.array(rows, np.float64).T.copy()
    sizes, duration = np.abs(motion[:9]).reshape(3, 3, -1).max(axis=1), motion[9]
    motion[10] += _SLACK * (world.magnitude + sizes[0] + (sizes[1] + sizes[2] * duration) * duration)
    return motion


@np.errstate(all="ignore")
def advance_lower_bound(motion: Floats, corners: Floats, time: Floats) -> Floats:
    """Returns a later lower bound than `time` on when each arc comes within reach of its triangle, or infinity.

    It takes two steps of conservative advancement: to the triangle's plane, and then to a plane that faces its
    nearest edge. `motion` is from `motion_of`, and `corners` has the shape (xyz, corner, n).
    """
    edges = corners[:, (1, 2, 0)] - corners
    normal, offsets = cross(edges[:, 0], edges[:, 1]), _offsets(motion, time, corners)
    time = _advance_to_plane(motion, time, offsets, normal * np.sign((normal * offsets[:, 0]).sum(axis=0)))
    offsets = _offsets(motion, time, corners)
    along = (offsets * edges).sum(axis=0) / np.maximum((edges * edges).sum(axis=0), TINY)
    aside = offsets - edges * along.clip(0.0, 1.0)
    a, b, c = (aside * aside).sum(axis=0)
    nearest = np.where(a < np.minimum(b, c), aside[:, 0], np.where(b < c, aside[:, 1], aside[:, 2]))
    return _advance_to_plane(motion, time, offsets, nearest)


def _offsets(motion: Floats, time: Floats, corners: Floats) -> Floats:
    """Returns the vectors from each triangle's corners to its arc's position at `time`."""
    offsets: Floats = (motion[:3] + (motion[3:6] + motion[6:9] * (0.5 * time)) * time)[:, None] - corners
    return offsets


def _advance_to_plane(motion: Floats, time: Floats, offsets: Floats, direction: Floats) -> Floats:
    """Returns when the arc is next within reach of the triangle's supporting plane with the normal `direction`.

    The triangle lies behind that plane, so any direction gives a true lower bound.
    """
    gap = (offsets * direction[:, None]).sum(axis=0).min(axis=0) - motion[10] * np.sqrt((direction**2).sum(axis=0))
    acceleration = (motion[6:9] * direction).sum(axis=0)
    rate = (motion[3:6] * direction).sum(axis=0) + acceleration * time
    root = np.sqrt(rate * rate - 2.0 * acceleration * gap)
    wait = np.where(rate < 0.0, 2.0 * gap / (root - rate), (rate + root) / -acceleration)
    # With no root, or none ahead, it never gets there.
    later: Floats = np.where(gap > 0.0, np.where(wait > 0.0, time + wait, np.inf), time)
    return later
