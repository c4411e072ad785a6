"""The rounding that Blender applies to key times and values."""

import math

#: A larger value would be stored as infinity.
LARGEST = 3.4e38


def step(value: float) -> float:
    """The gap between float32 numbers of this size."""
    return math.ldexp(1.0, math.frexp(value)[1] - 24)


def on_grid(value: float, grid: float) -> float:
    return round(value / grid) * grid


def rounded(value: float) -> float:
    return on_grid(value, step(value))
