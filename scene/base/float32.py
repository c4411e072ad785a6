"""The rounding that Blender applies to key times and values."""

import math

#: About the largest float32, in any unit. A larger value would be stored as infinity.
LARGEST = 3.4e38


def step(value: float) -> float:
    """Returns the gap between neighbouring float32 numbers of this size."""
    return math.ldexp(1.0, math.frexp(value)[1] - 24)


def on_grid(value: float, grid: float) -> float:
    """Rounds a value to the nearest multiple of `grid`."""
    return round(value / grid) * grid


def rounded(value: float) -> float:
    """Rounds a value to float32, as storing it in Blender would."""
    return on_grid(value, step(value))
