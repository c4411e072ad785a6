"""Mixes a body's restitution and friction with those of what it touches, and lets them change with speed."""

from typing import Any, NamedTuple

import numpy as np

from ..core.model import Material, ModeSettings


class Mixed(NamedTuple):
    """The coefficients of one contact. Its restitution and its friction are those of a very gentle impact."""

    restitution: float
    friction: float
    spin_bounce: float
    restitution_falloff: float = 0.0
    #: How much friction is lost at a very fast slip, and the slip at which 63 % of that is.
    friction_drop: float = 0.0
    slip_speed: float = 1.0

    def at(self, closing: float, slip: float) -> "Mixed":
        """Returns the coefficients of an impact at these speeds."""
        friction = float(friction_at(self.friction, self.friction_drop, self.slip_speed, slip))
        return Mixed(restitution_at(self.restitution, self.restitution_falloff, closing), friction, self.spin_bounce)


def restitution_at(gentle: Any, falloff: Any, closing: Any) -> Any:
    """Returns the restitution at this closing speed, which is not negative. It takes numbers or arrays."""
    return gentle / (1.0 + falloff * closing)


def friction_at(gentle: Any, drop: Any, slip_speed: Any, slip: Any) -> Any:
    """Returns the friction at this speed of slip. It takes numbers or arrays."""
    return gentle + drop * np.expm1(-slip / slip_speed)


def restitution_on(mode: ModeSettings, material: Material, closing: float = 0.0) -> float:
    gentle = mode.restitution * material.bounce
    return restitution_at(gentle, mode.restitution_falloff, closing) if closing > 0.0 else gentle


def friction_on(mode: ModeSettings, material: Material) -> float:
    return mode.friction * material.friction


def mixed_with_surface(mode: ModeSettings, material: Material) -> Mixed:
    """Returns the products of the body's and the surface's values. Friction there is the same at any slip."""
    return Mixed(
        restitution_on(mode, material), friction_on(mode, material), mode.spin_bounce, mode.restitution_falloff
    )


def mixed_between(a: ModeSettings, b: ModeSettings) -> Mixed:
    """Returns the means of two bodies' values. There is friction only if both can spin."""
    restitution, falloff = 0.5 * (a.restitution + b.restitution), 0.5 * (a.restitution_falloff + b.restitution_falloff)
    if not (a.has_spin and b.has_spin):
        return Mixed(restitution, 0.0, 0.0, falloff)
    slow = 0.5 * (a.friction * a.slow_friction + b.friction * b.slow_friction)
    fast = 0.5 * (a.friction * a.fast_friction + b.friction * b.fast_friction)
    spin_bounce, slip_speed = 0.5 * (a.spin_bounce + b.spin_bounce), 0.5 * (a.slip_speed + b.slip_speed)
    return Mixed(restitution, slow, spin_bounce, falloff, slow - fast, slip_speed)


def resting_friction(a: ModeSettings, b: ModeSettings, mixed: Mixed) -> float:
    """Returns the friction between two bodies that lie on each other, given their `mixed_between`.

    Lossy Reflect bodies rub, in place of the unseen hops that would each cost them speed.
    """
    return 1.0 - mixed.restitution if a.loses_whole_speed and b.loses_whole_speed else mixed.friction


def repeated_restitution(restitution: float) -> float:
    """Returns a contact's restitution when it is struck again within one impact. A surface adds speed only once."""
    return min(restitution, 1.0)
