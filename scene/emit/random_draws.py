"""The random numbers of an emission. They come from Python's own generator, which is the same in every version."""

import math
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from ...physics.core.vectors import AXES, Vec, add, cross, multiply, scale, unit

# A share of the launch frames, from one body to the next. Multiples of the golden ratio fill them evenly at any count.
_GOLDEN_SHARE = (math.sqrt(5.0) - 1.0) / 2.0
# A share of the range of lifetimes, likewise. It is another irrational, so that lifetime does not follow launch time.
_SILVER_SHARE = math.sqrt(2.0) - 1.0
# A component of a unit vector. With less along each free axis, what is left of a direction may be only rounding.
_NO_DIRECTION = 1e-6


class Draw(NamedTuple):
    """One body's random numbers, from 0 to 1.

    All are drawn, used or not, so that no setting changes another's effect. `tilt` and `bearing` pick a direction,
    `face` a triangle or an impact, and `depth` and `across` a point in it.
    """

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
    """Yields the random numbers of each body. A larger count leaves those of the earlier bodies as they are."""
    chance = Random(seed).random
    for number in range(count):
        yield Draw(
            number * _GOLDEN_SHARE % 1.0, (0.5 + number * _SILVER_SHARE) % 1.0, *(chance() for _ in Draw._fields[2:])
        )


def varied(value: float, variation: float, share: float) -> float:
    """Returns the value changed by up to `variation` of itself: down for a `share` of 0, and up for 1."""
    return value * (1.0 + variation * (2.0 * share - 1.0))


def within_cone(axis: Vec, spread: float, free: Vec, draw: Draw) -> Vec:
    """Returns a unit vector, uniform over the cap within `spread` radians of a unit `axis`.

    `free` is 1 for each free axis and 0 for a locked one. With one locked axis, it is uniform over a fan.
    """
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


def any_turn(draw: Draw) -> tuple[float, float, float, float]:
    """Returns a unit quaternion, uniform over all rotations."""
    first, second = math.tau * draw.bearing, math.tau * draw.across
    a, b = math.sqrt(draw.tilt), math.sqrt(1.0 - draw.tilt)
    return a * math.cos(first), a * math.sin(first), b * math.cos(second), b * math.sin(second)
