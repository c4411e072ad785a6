"""The rounding that Blender applies to key times and values."""

import math

import numpy as np

from ...physics.core.arrays import Floats

#: About the largest float32, in any unit. A larger value would be stored as infinity.
LARGEST = 3.4e38


def step(value: float) -> float:
    """Returns the gap between neighbouring float32 numbers of this size."""
    return math.ldexp(1.0, math.frexp(value)[1] - 24)


def steps(values: Floats) -> Floats:
    """Returns `step` for each of the values."""
    found: Floats = np.ldexp(1.0, np.frexp(values)[1] - 24)
    return found


def on_grid(value: float, grid: float) -> float:
    """Rounds a value to the nearest multiple of `grid`."""
    return round(value / grid) * grid


def rounded(value: float) -> float:
    """Rounds a value to float32, as storing it in Blender would."""
    return on_grid(value, step(value))
