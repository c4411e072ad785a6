"""Tells for how long a stepped body has hardly moved or turned."""

import math

from ..core.tolerances import SLEEPING
from ..core.vectors import Vec

# A sleeping ball's skin may turn this many times as far as the ball may move.
_TURNING = 4.0


class SleepTimer:
    """It starts again whenever the body strays too far from where it last started."""

    def __init__(self, radius: float, position: Vec, time: float) -> None:
        self._reach = SLEEPING * radius
        self.restart(position, time)

    def restart(self, position: Vec, time: float) -> None:
        self.calm_since, self._anchor, self._turned = time, position, 0.0

    def disturb(self, time: float) -> None:
        """Makes the body wait again before it may sleep, as after an impact."""
        self.calm_since = time

    def note_step(self, position: Vec, turned: float, time: float) -> None:
        """Takes the end of a step, and how far the ball's skin has turned in it."""
        self._turned += turned
        if math.dist(position, self._anchor) > self._reach or self._turned > _TURNING * self._reach:
            self.restart(position, time)
