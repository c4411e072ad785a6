"""Mixes a body's restitution and friction with those of what it touches."""

from typing import NamedTuple

from ..core.model import Material, ModeSettings


class Mixed(NamedTuple):
    """The coefficients of one contact."""

    restitution: float
    friction: float
    spin_bounce: float


def restitution_on(mode: ModeSettings, material: Material) -> float:
    return mode.restitution * material.bounce


def friction_on(mode: ModeSettings, material: Material) -> float:
    return mode.friction * material.friction


def mixed_with_surface(mode: ModeSettings, material: Material) -> Mixed:
    """Returns the products of the body's and the surface's values."""
    return Mixed(restitution_on(mode, material), friction_on(mode, material), mode.spin_bounce)


def mixed_between(a: ModeSettings, b: ModeSettings) -> Mixed:
    """Returns the means of two bodies' values. There is friction only if both can spin."""
    restitution = 0.5 * (a.restitution + b.restitution)
    if a.has_spin and b.has_spin:
        return Mixed(restitution, 0.5 * (a.friction + b.friction), 0.5 * (a.spin_bounce + b.spin_bounce))
    return Mixed(restitution, 0.0, 0.0)


def resting_friction(a: ModeSettings, b: ModeSettings) -> float:
    """Returns the friction between two bodies that lie on each other.

    Lossy Reflect bodies rub, in place of the unseen hops that would each cost them speed.
    """
    mixed = mixed_between(a, b)
    return 1.0 - mixed.restitution if a.loses_whole_speed and b.loses_whole_speed else mixed.friction


def repeated_restitution(restitution: float) -> float:
    """Returns a contact's restitution when it is struck again within one impact. A surface adds speed only once."""
    return min(restitution, 1.0)
