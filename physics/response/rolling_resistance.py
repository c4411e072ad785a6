"""Rolling resistance: a torque against a ball's spin, in proportion to its load. The mass and the radius are 1.

The coefficient is the deceleration over the load, for a ball that rolls on a floor. Slowing it by that much takes a
torque of (1 + inertia) times the coefficient times the load. A torque of the same size ends spinning in place.
"""

from ..core.model import ModeSettings
from ..core.vectors import Vec, length, scale
from .friction import energy


def resisting_torque(mode: ModeSettings) -> float:
    """Returns the torque for a unit of load. Each load counts times its surface's own `rolling_resistance`."""
    return (1.0 + mode.inertia) * mode.rolling_resistance


def kept_after_jolt(torque: float, jolt: float, speed: float, kinetic: float) -> float:
    """Returns the share of its motion that a ball with this energy keeps, when a crease gives it a jolt of load."""
    lost = 0.5 * torque * jolt * speed / kinetic if kinetic else 0.0
    return 1.0 - lost if lost < 1.0 else 0.0


def apply_rolling_resistance(mode: ModeSettings, velocity: Vec, spin: Vec, jolt: float) -> tuple[Vec, Vec]:
    """Returns the velocity and the spin after a jolt of load, which has its surface's factor already."""
    speed = min(length(velocity), length(spin))
    kept = kept_after_jolt(resisting_torque(mode), jolt, speed, energy(velocity, spin, mode.inertia))
    return scale(velocity, kept), scale(spin, kept)
