"""The chance in an emission. It goes by Python's own generator, whose numbers are the same in every version."""

import math
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from ...physics.core.vectors import AXES, Vec, add, cross, multiply, scale, unit

# Multiples of it fill the launch frames evenly, however many are taken.
_GOLDEN_SHARE = (math.sqrt(5.0) - 1.0) / 2.0
# And of this one the lifetimes, in an order that has nothing to do with the launches'.
_SILVER_SHARE = math.sqrt(2.0) - 1.0
# A direction with less than this along the free axes has none there.
_NO_DIRECTION = 1e-6


class Draw(NamedTuple):
    """One body's shares, from 0 to 1. All are drawn, used or not, so that no setting changes another's effect."""

    delay: float
    life: float
    tilt: float
    bearing: float
    speed: float
    size: float
    face: float
    depth: float
    across: float


def draws(seed: int, count: int) -> Iterator[Draw]:
    chance = Random(seed).random
    for number in range(count):
        yield Draw(
            number * _GOLDEN_SHARE % 1.0, (0.5 + number * _SILVER_SHARE) % 1.0, *(chance() for _ in Draw._fields[2:])
        )


def varied(value: float, variation: float, share: float) -> float:
    return value * (1.0 + variation * (2.0 * share - 1.0))


def within_cone(axis: Vec, spread: float, free: Vec, draw: Draw) -> Vec:
    """A unit vector, uniform over the cap about a unit `axis`. With one locked axis, it is uniform over a fan."""
    if not any(free):
        return axis
    axis = multiply(axis, free)
    if max(map(abs, axis)) < _NO_DIRECTION:
        axis, spread = AXES[free.index(1.0)], math.pi
    axis = unit(axis)
    if not all(free):
        angle = spread * (2.0 * draw.tilt - 1.0)
        side = multiply(cross(AXES[free.index(0.0)], axis), free)
        return unit(add(scale(axis, math.cos(angle)), scale(side, math.sin(angle))))
    # Its height along the axis is what is uniform.
    drop = 2.0 * math.sin(spread / 2.0) ** 2 * draw.tilt
    first = unit(cross(AXES[0] if abs(axis[2]) > 0.9 else AXES[2], axis))
    turn = math.tau * draw.bearing
    side = add(scale(first, math.cos(turn)), scale(cross(axis, first), math.sin(turn)))
    return add(scale(axis, 1.0 - drop), scale(side, math.sqrt(drop * (2.0 - drop))))
