"""How friction ties a ball's spin to its velocity. The mass is 1, and spin is times the radius."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..core.tolerances import PINCH, ROUNDING
from ..core.vectors import (
    ZERO,
    Vec,
    across,
    add,
    add_scaled,
    angle_between,
    at_most,
    cross,
    dot,
    length,
    multiply,
    scale,
    sub,
    unit,
)

# Sweeps over the contacts of one impact. One contact needs two, and a wedge dozens.
_MOST_ROUNDS = 60


def slip(velocity: Vec, spin: Vec, normal: Vec) -> Vec:
    """Returns the velocity with which the ball's skin moves over the surface."""
    return across(sub(velocity, cross(spin, normal)), normal)


def energy(velocity: Vec, spin: Vec, inertia: float) -> float:
    """Returns the kinetic energy of moving and of spinning."""
    return 0.5 * (dot(velocity, velocity) + inertia * dot(spin, spin))


def apply_friction(
    velocity: Vec, spin: Vec, limits: Sequence[tuple[Vec, float]], inertia: float, free: Vec, rebound: float = 0.0
) -> tuple[Vec, Vec]:
    """Returns the velocity and spin after friction impulses at each (normal, greatest impulse).

    `rebound` is the share of the slip that is reversed. The impulses leave the least energy that their limits allow, so
    the order of the contacts does not matter.
    """
    impulses = [ZERO] * len(limits)
    moving, turning, mass = velocity, spin, inertia / (1.0 + inertia)
    for _ in range(_MOST_ROUNDS):
        change = 0.0
        for number, (normal, limit) in enumerate(limits):
            wanted = at_most(add_scaled(impulses[number], slip(moving, turning, normal), -mass), limit / (1 + rebound))
            step, impulses[number] = sub(wanted, impulses[number]), wanted
            moving = add(moving, multiply(step, free))
            turning = add_scaled(turning, cross(step, normal), 1.0 / inertia)
            change += length(step)
        if change <= ROUNDING * (length(velocity) + length(spin)):
            break
    return add_scaled(moving, sub(moving, velocity), rebound), add_scaled(turning, sub(turning, spin), rebound)


class RollingConstraint(NamedTuple):
    """The tie between velocity and spin of a ball that rolls without slip, on one surface or on two."""

    up: Vec  # the normal, or halfway between the two
    height: float  # of the centre above the line through both contacts, in radii
    pivots: bool  # on one surface it may also spin about the normal

    @classmethod
    def on(cls, normals: Sequence[Vec]) -> "RollingConstraint | None":
        """Makes the constraint for these contact normals, or returns None if a ball cannot roll on them all."""
        distinct = list(dict.fromkeys(normals))
        if len(distinct) == 1:
            return cls(distinct[0], 1.0, True)
        if len(distinct) > 2:
            return None
        middle = add(distinct[0], distinct[1])
        return cls(unit(middle), 0.5 * length(middle), False) if length(middle) > 2.0 * PINCH else None

    def mass(self, inertia: float) -> float:
        """Returns the effective mass for a force along the path, which has to speed up the spin too."""
        return 1.0 + inertia / self.height**2

    def spin_for(self, velocity: Vec) -> Vec:
        """Returns the spin that goes with this velocity."""
        return scale(cross(self.up, velocity), 1.0 / self.height)

    def gripped(self, velocity: Vec, spin: Vec, inertia: float) -> Vec:
        """Returns the velocity once friction has ended the slip."""
        return scale(add_scaled(velocity, cross(spin, self.up), inertia / self.height), 1.0 / self.mass(inertia))

    def rolling_spin(self, velocity: Vec, spin: Vec) -> Vec:
        """Returns the spin that goes with this velocity, with any spin in place that the ball may keep."""
        return add_scaled(self.spin_for(velocity), self.up, dot(spin, self.up) if self.pivots else 0.0)


def transport_spin(velocity: Vec, spin: Vec, before: Vec, after: Vec, inertia: float) -> tuple[Vec, Vec]:
    """Returns a rolling ball's velocity and spin once the normal has turned. `velocity` has swung with it already.

    The speed along the axis of the turn and the spin about the normal trade places, as in a gyroscope. That is what
    brings a golf ball back out of its cup.
    """
    axis, ratio = unit(cross(before, after)), math.sqrt(inertia / (1.0 + inertia))
    angle, sideways, pivot = ratio * angle_between(before, after), dot(velocity, axis), dot(spin, before)
    gained = sideways * (math.cos(angle) - 1.0) + ratio * pivot * math.sin(angle)
    velocity, pivot = add_scaled(velocity, axis, gained), pivot * math.cos(angle) - sideways / ratio * math.sin(angle)
    return velocity, add_scaled(cross(after, velocity), after, pivot)


def with_energy(velocity: Vec, spin: Vec, inertia: float, wanted: float) -> tuple[Vec, Vec]:
    """Scales the velocity and the spin to this kinetic energy."""
    present = energy(velocity, spin, inertia)
    factor = math.sqrt(max(wanted, 0.0) / present) if present else 0.0
    return scale(velocity, factor), scale(spin, factor)
