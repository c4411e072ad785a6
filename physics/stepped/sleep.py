"""Tells for how long a stepped body has hardly moved or turned."""

import math

from ..core.tolerances import SLEEPING, SLEEPING_TURN
from ..core.vectors import Vec


class SleepTimer:
    """It starts again whenever the body strays too far from where it last started."""

    def __init__(self, radius: float, position: Vec, time: float) -> None:
        self._reach, self._most_turn = SLEEPING * radius, SLEEPING_TURN * radius
        self.restart(position, time)

    def restart(self, position: Vec, time: float) -> None:
        self.calm_since, self._anchor, self._turned = time, position, 0.0

    def disturb(self, time: float) -> None:
        """Makes the body wait again before it may sleep, as after an impact."""
        self.calm_since = time

    def note_step(self, position: Vec, turned: float, time: float) -> None:
        """Takes the end of a step, and how far the ball's skin has turned in it."""
        self._turned += turned
        if math.dist(position, self._anchor) > self._reach or self._turned > self._most_turn:
            self.restart(position, time)
