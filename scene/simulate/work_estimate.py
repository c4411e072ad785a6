"""Estimates how much of a multi-body simulation's work is done, for the progress bar.

Simulated time is a poor measure: a heap costs nearly all while it piles up, and nothing once it sleeps. So work is
counted in arcs. What is left is the latest rate of arcs, for as long as the bodies are likely to keep moving.
"""

from collections.abc import Sequence

from ...physics import Crowd, Traveller
from ...physics.core.vector_arrays import size
from ...physics.core.vectors import length

# In simulated seconds: how often the estimate is renewed. Each time looks at every body.
_INTERVAL = 0.1
# In simulated seconds: a heap that has nearly stopped is taken to keep its rate for so long.
_SETTLING = 0.5
# Bodies that are at their liveliest are taken to go on for this many times as long as they have moved.
_LASTING = 0.5
# About the fewest arcs that a ball takes to settle in a heap. While the balls still fall, their rate says nothing.
_ARCS_TO_SETTLE = 250


class WorkEstimate:
    """The estimate for one `Crowd`."""

    def __init__(self, crowd: Crowd, bodies: Sequence[Traveller], may_settle: bool) -> None:
        """`may_settle` tells that the bodies lose energy, and that nothing keeps them moving."""
        self._crowd, self._bodies, self._may_settle = crowd, bodies, may_settle
        self._start, self._end = min(body.start for body in bodies), max(body.end for body in bodies)
        self._last_launch = max(body.start for body in bodies)
        self._time, self._arcs, self._top_speed, self._share = self._start, 0, 0.0, 0.0

    def share(self, time: float) -> float:
        """Returns the share of the work that is done when the simulation has reached this time. It never goes back."""
        if time - self._time >= min(_INTERVAL, _INTERVAL * (self._end - self._start)):
            arcs, heap = sum(len(body.trajectory.arcs) for body in self._bodies), self._crowd.heap
            arcs += sum(engine.work for engine in self._crowd.solid_engines) + (heap.work if heap else 0)
            left = (arcs - self._arcs) / (time - self._time) * self._time_left(time)
            left = max(left, _ARCS_TO_SETTLE * len(self._bodies) - arcs) if self._may_settle else left
            self._share = max(self._share, arcs / (arcs + left) if left > 0.0 else 0.0)
            self._time, self._arcs = time, arcs
        self._share = max(self._share, (time - self._start) / (self._end - self._start))
        return self._share

    def _time_left(self, time: float) -> float:
        """Returns for how long the bodies are likely to go on moving."""
        if not self._may_settle:
            return self._end - time
        heap = self._crowd.heap
        arrays = [*(engine.members for engine in self._crowd.solid_engines), *([heap.balls] if heap else [])]
        outside = (body for body in self._bodies if not any(each.is_member[body.number] for each in arrays))
        speed = sum(length(body.trajectory.arcs[-1].velocity) for body in outside if body.trajectory.arcs)
        speed += sum(float(size(each.motion[:3]).sum()) for each in arrays)
        self._top_speed = max(self._top_speed, speed)
        liveliness = speed / self._top_speed if self._top_speed else 1.0
        moving = max(self._last_launch - time, 0.0) + _SETTLING + _LASTING * liveliness * (time - self._start)
        return min(moving, self._end - time)
