"""Where the points of a solid are along its trajectory."""

import math

import numpy as np

from ..core.arrays import Floats
from ..core.model import Trajectory
from ..core.solid import Solid
from .arc_table import ArcTable
from .orientation import Orientation, turned
from .polyline import Polyline

# A count: the most points on the path of a hinged part, however often it turns. It bounds the cost of drawing that.
_MOST_POINTS = 50_000
# A share of the furthest point's distance from the axis. All points so near to that one make up the tip.
_TIP = 0.5
# Of ends that are as far to within about this share, the tip is the one on the positive side, as the joint's guide is.
_TIE = 1e-4


class SolidPoints:
    """Places points that are given in a solid's own axes. The trajectory must have a stride for each arc."""

    def __init__(self, solid: Solid, trajectory: Trajectory) -> None:
        self._solid, self._line = solid, Polyline(trajectory.arcs)
        self._orientation = Orientation(ArcTable(trajectory))

    def at(self, times: Floats, points: Floats) -> Floats:
        """Returns where the points are in the world at each of these times, as (times, points, 3)."""
        turns, arms = self._orientation.at(times), np.tile(self._solid.turn @ points.T, len(times))
        arms = turned(turns.repeat(len(points), axis=0), arms).T.reshape(len(times), len(points), 3)
        return self._line.at(times)[:, None] + arms

    def tip_at(self, times: Floats) -> Floats:
        """Returns where the tip of a hinged part is at these times, as (n, 3)."""
        return self.at(times, _tip_of(self._solid)[None])[:, 0]

    def tip_times(self, tolerance: float) -> Floats:
        """Returns sample times between which straight lines stay within `tolerance` of the tip's path."""
        table = self._orientation.table
        angles, ends = np.append(0.0, self._orientation.angles.cumsum()), np.append(table.start, self._line.end)
        step = max(math.sqrt(8.0 * tolerance / self._solid.shape.reach), angles[-1] / _MOST_POINTS)
        return np.union1d(ends, np.interp(np.arange(step, angles[-1], step), angles, ends))


def _tip_of(solid: Solid) -> Floats:
    """Returns the middle of a hinged part's end that is furthest from its axis, in its own axes."""
    assert solid.joint
    points, axis = solid.shape.points, np.array(solid.joint.axis) @ solid.turn
    arms = points - np.outer(points @ axis, axis)
    furthest = arms[(np.linalg.norm(arms, axis=1) + _TIE * arms.sum(axis=1)).argmax()]
    is_near = np.linalg.norm(arms - furthest, axis=1) <= _TIP * np.linalg.norm(furthest)
    tip: Floats = points[is_near].mean(axis=0)
    return tip
