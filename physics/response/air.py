"""The air's law: drag, the lift of a spinning ball, and the fading of its spin. Spin is times the radius.

With v the speed through the air, and S the spin across that way over v, spin has the share S / (S + half_lift_spin) of
its full effect. The lift is `lift` share v², and the drag is (`drag` + `spin_drag` share²) v². The spin falls at the
rate `spin_fade` v. A ball that lies on something feels only the plain drag, unless its lift takes it off that.
"""

import math
from typing import Any

from ..core.model import ModeSettings
from ..core.tolerances import DRAG_CHANGE, LEVEL, TINY
from ..core.vectors import ZERO, Vec, add, add_scaled, cross, dot, length, multiply, scale, sub

# Below this share of the speed at which it matches the other forces, drag hardly counts.
_SLIGHT = 0.2


def feels_spin(mode: ModeSettings) -> bool:
    """Whether the air does anything to a ball's spin, or because of it."""
    return bool(mode.lift or mode.spin_drag or mode.spin_fade)


def spin_share(air: Any, ratio: Any) -> Any:
    """Returns the share of its full effect that spin has at this S. It takes numbers or arrays, like `_rates`."""
    return ratio / (ratio + air.half_lift_spin)


def spin_ratio_for(mode: ModeSettings, share: float) -> float:
    """Returns the S at which spin has this share of its full effect."""
    return mode.half_lift_spin * share / (1.0 - share)


def drag_rate(mode: ModeSettings, speed: float) -> float:
    """Returns the share of its velocity through the air that a body without spin loses in a second, at this speed."""
    return mode.drag * speed


def air_acceleration(mode: ModeSettings, velocity: Vec) -> Vec:
    """Returns the acceleration that the air gives a body without spin, or one that lies on something."""
    if not mode.drag:
        return ZERO
    through = sub(velocity, mode.wind)
    return scale(through, -drag_rate(mode, length(through)))


def _rates(air: Any, through: Any, spin: Any) -> tuple[Any, Any, Any]:
    """Returns the lift, and the shares of the velocity and of the spin that are lost in a second.

    `air` has a mode's coefficients. They and the vectors' parts may be numbers, or arrays with one for each ball.
    """
    squared, aside = dot(through, through), cross(spin, through)
    speed, across = squared**0.5, dot(aside, aside) ** 0.5
    share = spin_share(air, across / (squared + TINY))
    lift = scale(aside, air.lift * share * squared / (across + TINY))
    return lift, (air.drag + air.spin_drag * share * share) * speed, air.spin_fade * speed


def lift_of(air: Any, through: Any, spin: Any) -> Any:
    """Returns the acceleration that lift gives a ball in flight. It takes numbers or arrays, like `_rates`."""
    return _rates(air, through, spin)[0]


def lifts_off(lift: Any, gravity: Any, normal: Any) -> Any:
    """Whether a lift takes a ball off a surface, against a gravity. It flies once that holds for all that it lies on.

    The normal points to the ball. It takes numbers or arrays, like `_rates`.
    """
    rise = dot(lift, normal)
    return (rise > 0.0) & (rise > -dot(gravity, normal))


def after_air(air: Any, through: Any, spin: Any, duration: float) -> tuple[Any, Any]:
    """Returns the velocity through the air and the spin, after a step in which only the air acts.

    However long the step is, it adds no energy, and the plain drag is exact. It takes numbers or arrays, like `_rates`.
    """
    lift, slowing, fading = _rates(air, through, spin)
    lengthened = (1.0 + dot(lift, lift) * duration * duration / (dot(through, through) + TINY)) ** 0.5
    turned = add_scaled(through, lift, duration)
    return scale(turned, 1.0 / (lengthened * (1.0 + slowing * duration))), scale(spin, 1.0 / (1.0 + fading * duration))


def steady_for(mode: ModeSettings, velocity: Vec, acceleration: Vec) -> float:
    """Returns for how long the plain drag may count as constant."""
    return _steady_for(mode.drag, math.dist(velocity, mode.wind), length(acceleration))


def lift_steady_for(mode: ModeSettings, velocity: Vec, acceleration: Vec) -> float:
    """Returns for how long the lift may count as constant."""
    return _steady_for(mode.lift, math.dist(velocity, mode.wind), length(acceleration))


def _steady_for(coefficient: float, speed: float, pull: float) -> float:
    if not (coefficient and pull):
        return math.inf
    speed = max(speed, _SLIGHT * math.sqrt(pull / coefficient))
    return DRAG_CHANGE * min(speed / pull, 1.0 / (coefficient * speed))


def flight(
    mode: ModeSettings, velocity: Vec, spin: Vec, gravity: Vec, free: Vec, longest: float
) -> tuple[Vec, Vec, float]:
    """Returns the mean rates of the velocity and the spin for the next arc through the air, and its duration."""
    if not (mode.drag or feels_spin(mode)):
        return gravity, ZERO, longest
    speed = math.dist(velocity, mode.wind)
    acceleration, spin_rate = _flight_rates(mode, velocity, spin, gravity, free)
    strength = mode.drag + (mode.lift + mode.spin_drag + mode.spin_fade if spin != ZERO else 0.0)
    if spin_rate != ZERO:
        longest = min(longest, DRAG_CHANGE / (mode.spin_fade * speed))
    elif length(acceleration) < LEVEL * length(gravity):
        return ZERO, ZERO, longest
    duration = min(longest, _steady_for(strength, speed, length(acceleration)))
    velocity, spin = add_scaled(velocity, acceleration, 0.5 * duration), add_scaled(spin, spin_rate, 0.5 * duration)
    return *_flight_rates(mode, velocity, spin, gravity, free), duration


def _flight_rates(mode: ModeSettings, velocity: Vec, spin: Vec, gravity: Vec, free: Vec) -> tuple[Vec, Vec]:
    if spin == ZERO or not feels_spin(mode):
        return add(gravity, air_acceleration(mode, velocity)), ZERO
    through = sub(velocity, mode.wind)
    lift, slowing, fading = _rates(mode, through, spin)
    return add_scaled(add(gravity, multiply(lift, free)), through, -slowing), scale(spin, -fading)
