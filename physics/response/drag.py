"""Air drag, which grows with the square of the speed, as arcs of constant acceleration."""

import math

from ..core.tolerances import DRAG_CHANGE, LEVEL
from ..core.vectors import ZERO, Vec, add, add_scaled, length, scale

# Below this share of the speed at which it matches the other forces, drag hardly counts.
_SLIGHT = 0.2


def air(velocity: Vec, drag: float) -> Vec:
    return scale(velocity, -drag * length(velocity))


def steady_for(velocity: Vec, acceleration: Vec, drag: float) -> float:
    """How long the drag may count as constant."""
    if not drag:
        return math.inf
    speed, pull = length(velocity), length(acceleration)
    speed = max(speed, _SLIGHT * math.sqrt(pull / drag))
    return DRAG_CHANGE * min(speed / pull, 1.0 / (drag * speed)) if pull else math.inf


def flight(velocity: Vec, gravity: Vec, drag: float, duration: float) -> tuple[Vec, float]:
    """The mean acceleration of the next arc through the air, and its duration."""
    if not drag:
        return gravity, duration
    acceleration = add(gravity, air(velocity, drag))
    if length(acceleration) < LEVEL * length(gravity):
        return ZERO, duration
    duration = min(duration, steady_for(velocity, acceleration, drag))
    return add(gravity, air(add_scaled(velocity, acceleration, 0.5 * duration), drag)), duration
