"""Motion at constant acceleration, and the times at which it gets somewhere."""

import math
from typing import NamedTuple

from .vectors import ZERO, Vec


class Arc(NamedTuple):
    """A line or a parabola. Its methods count time from its own start."""

    position: Vec
    velocity: Vec
    acceleration: Vec = ZERO
    duration: float = 1.0
    start: float = 0.0

    def position_at(self, time: float) -> Vec:
        (x, y, z), (vx, vy, vz), (ax, ay, az), _, _ = self
        half = 0.5 * time
        return (x + (vx + ax * half) * time, y + (vy + ay * half) * time, z + (vz + az * half) * time)

    def velocity_at(self, time: float) -> Vec:
        _, (vx, vy, vz), (ax, ay, az), _, _ = self
        return (vx + ax * time, vy + ay * time, vz + az * time)

    def cut(self, duration: float) -> "Arc":
        return Arc(self.position, self.velocity, self.acceleration, duration, self.start)


def fall_time(height: float, rate: float, acceleration: float) -> float:
    """When `height + rate t + acceleration t² / 2` next falls through zero, or infinity."""
    discriminant = rate * rate - 2.0 * acceleration * height
    if discriminant < 0.0:
        return math.inf
    if rate < 0.0:
        return 2.0 * height / (math.sqrt(discriminant) - rate)
    if acceleration < 0.0:
        return (rate + math.sqrt(discriminant)) / -acceleration
    return math.inf


def travel_time(distance: float, speed: float, acceleration: float) -> float:
    """The soonest that a body can have covered `distance`, given these two magnitudes."""
    return fall_time(distance, -speed, -acceleration)
