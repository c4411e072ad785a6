"""When a solid enters a trigger and leaves it: at its mesh's first touch, and once all of it is outside."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from mathutils.bvhtree import BVHTree

from ..core.arrays import Floats
from ..core.model import Crossing, Trajectory
from ..core.solid import Solid
from ..core.vector_arrays import size
from ..core.vectors import Vec, as_vec, dot, length, scale, unit
from ..fit.solid_points import SolidPoints
from ..kinematic.moving_meshes import MovingMesh
from ..kinematic.triggers import crossings, encloses
from ..solid_contacts.tolerances import LONGEST_STEP

# In half thicknesses: how far any point of the solid moves between two checks. It cannot skip a trigger in that.
_CHECK_SPACING = 1.5
# A count: the most checks in each longest step. It bounds the cost of a thin solid that spins fast.
_MOST_CHECKS = 32
# A count: the halvings of the time between two checks that place a crossing.
_BISECTIONS = 20
# In seconds: the time over which a point's velocity is measured.
_INSTANT = 1e-5
_ORIGIN_AND_AXES = np.vstack([np.zeros(3), np.eye(3)])


def solid_crossings(trajectory: Trajectory, solid: Solid, trigger: MovingMesh) -> list[Crossing]:
    """Does what `crossings` does for a sphere. The mesh is checked only while its bounding sphere is in the trigger."""
    times = [crossing.time for crossing in crossings(trajectory, solid.shape.reach, trigger)]
    if not times:
        return []
    finder, last = _SolidCrossingFinder(trajectory, solid, trigger), trajectory.arcs[-1]
    spells = zip(times[::2], [*times[1::2], last.start + last.duration], strict=False)
    return [crossing for start, end in spells for crossing in finder.between(start, end)]


class _SolidCrossingFinder:
    """It compares the two meshes in the solid's own axes."""

    def __init__(self, trajectory: Trajectory, solid: Solid, trigger: MovingMesh) -> None:
        self._shape, self._points, self._trigger = solid.shape, SolidPoints(solid, trajectory), trigger
        self._tree = _tree_of(solid.shape.points[solid.shape.triangles])
        self._is_in = False

    def between(self, start: float, end: float) -> Iterator[Crossing]:
        """Yields the crossings between two times."""
        times = self._check_times(start, end)
        for number, (time, pose) in enumerate(zip(times.tolist(), self._poses(times), strict=True)):
            if self._is_in_at(time, pose) != self._is_in:
                self._is_in = not self._is_in
                yield self._crossing(self._change_between(float(times[max(number - 1, 0)]), time))

    def _poses(self, times: Floats) -> Floats:
        """Returns for each time the solid's position, and then its three axes."""
        poses = self._points.at(times, _ORIGIN_AND_AXES)
        poses[:, 1:] -= poses[:, :1]
        return poses

    def _check_times(self, start: float, end: float) -> Floats:
        """Returns times a longest step apart, and more of them where the solid is fast."""
        steps = math.ceil((end - start) / LONGEST_STEP) + 1
        fine = np.linspace(start, end, steps * _MOST_CHECKS)
        moves = size(np.diff(self._poses(fine), axis=0).T)
        ways = np.append(0.0, (moves[0] + self._shape.reach * moves[1:].max(axis=0)).cumsum())
        is_checked = np.diff(ways // (_CHECK_SPACING * self._shape.half_thickness), append=math.inf) > 0.0
        is_checked[::_MOST_CHECKS] = True
        checked: Floats = fine[is_checked]
        return checked

    def _is_in_at(self, time: float, pose: Floats) -> bool:
        if not len(corners := self._trigger.faces_at(time)):
            return False
        corners = (corners - pose[0]) @ pose[1:].T
        return bool(self._tree.overlap(_tree_of(corners))) or encloses(corners - self._shape.points[0])

    def _change_between(self, before: float, after: float) -> float:
        for _ in range(_BISECTIONS):
            middle = 0.5 * (before + after)
            has_changed = self._is_in_at(middle, self._poses(np.array([middle]))[0]) == self._is_in
            before, after = (before, middle) if has_changed else (middle, after)
        return after

    def _crossing(self, time: float) -> Crossing:
        """Makes the event, at the solid's corner that is nearest to the trigger's surface."""
        trigger = self._trigger
        earlier, places = self._points.at(np.array((time - _INSTANT, time)), self._shape.points)
        nearest, point, normal = 0, places[0], None
        if len(corners := trigger.faces_at(time)):
            find = _tree_of(corners - places[0]).find_nearest
            found = [find(place) for place in (places - places[0]).tolist()]
            nearest = min(range(len(found)), key=lambda number: found[number][3])
            point, normal = places[0] + found[nearest][0], found[nearest][1]
        velocity = as_vec(((places - earlier)[nearest] / _INSTANT).tolist())
        facing: Vec = as_vec(normal) if normal else unit(velocity) if length(velocity) else (0.0, 0.0, 1.0)
        facing = scale(facing, math.copysign(1.0, dot(facing, (places.mean(axis=0) - point).tolist())))
        return Crossing(time, as_vec(point.tolist()), facing, abs(dot(facing, velocity)), trigger.name, self._is_in)


def _tree_of(corners: Floats) -> Any:
    build: Any = BVHTree.FromPolygons
    return build(corners.reshape(-1, 3).tolist(), np.arange(3 * len(corners)).reshape(-1, 3).tolist())
