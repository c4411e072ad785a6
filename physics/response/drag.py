"""Air drag: a deceleration of `drag` times the square of the speed through the air."""

import math

from ..core.model import ModeSettings
from ..core.tolerances import DRAG_CHANGE, LEVEL
from ..core.vectors import ZERO, Vec, add, add_scaled, length, scale, sub

# Below this share of the speed at which it matches the other forces, drag hardly counts.
_SLIGHT = 0.2


def drag_rate(mode: ModeSettings, speed: float) -> float:
    """Returns the share of its velocity through the air that a body loses in a second, at this speed."""
    return mode.drag * speed


def air_acceleration(mode: ModeSettings, velocity: Vec) -> Vec:
    """Returns the acceleration that the air gives a body."""
    if not mode.drag:
        return ZERO
    through = sub(velocity, mode.wind)
    return scale(through, -drag_rate(mode, length(through)))


def after_drag(mode: ModeSettings, velocity: Vec, duration: float) -> Vec:
    """Returns the velocity after a step in which only the air acts. That is exact however long the step is."""
    rate = drag_rate(mode, math.dist(velocity, mode.wind))
    return add_scaled(velocity, air_acceleration(mode, velocity), duration / (1.0 + rate * duration))


def steady_for(mode: ModeSettings, velocity: Vec, acceleration: Vec) -> float:
    """Returns for how long the drag may count as constant."""
    if not mode.drag or not (pull := length(acceleration)):
        return math.inf
    speed = max(math.dist(velocity, mode.wind), _SLIGHT * math.sqrt(pull / mode.drag))
    return DRAG_CHANGE * min(speed / pull, 1.0 / drag_rate(mode, speed))


def flight(mode: ModeSettings, velocity: Vec, gravity: Vec, duration: float) -> tuple[Vec, float]:
    """Returns the mean acceleration of the next arc through the air, and how long that arc may be."""
    if not mode.drag:
        return gravity, duration
    acceleration = add(gravity, air_acceleration(mode, velocity))
    if length(acceleration) < LEVEL * length(gravity):
        return ZERO, duration
    duration = min(duration, steady_for(mode, velocity, acceleration))
    return add(gravity, air_acceleration(mode, add_scaled(velocity, acceleration, 0.5 * duration))), duration
