"""Where bouncing ends and resting contact begins: at a hop too small to see.

A body that leaves a surface at the speed v, and is pulled back at the acceleration a, rises by v² / (2 a).
"""

import math

from ..core.tolerances import HOP


def least_hop(radius: float, skin: float) -> float:
    """Returns the height of the lowest hop that is simulated."""
    return max(HOP * radius, skin)


def hop_speed(pull: float, height: float) -> float:
    """Returns the speed off a surface at which a body rises to this height."""
    return math.sqrt(2.0 * pull * height)


def rises_to(height: float, speed: float, pull: float) -> bool:
    """Whether a body that leaves at this speed gets this high. It does if nothing pulls it back."""
    return speed * speed >= 2.0 * pull * height


def hop_height(speed: float, duration: float) -> float:
    """Returns how high a hop was that took this long, and ended at this speed."""
    return 0.25 * speed * duration
