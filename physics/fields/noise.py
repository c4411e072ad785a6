"""The two kinds of noise in Blender's fields: Turbulence, which varies in space, and gusts, which vary by frame."""

import numpy as np
from mathutils.noise import turbulence

from .records import Number

#: How many layers of noise Turbulence has. Each is half as large and half as strong as the one before.
OCTAVES = 3
# One over the sum of their strengths.
_NORMALISED = 4 / 7

# The multiplier of the generator that POSIX calls drand48, from which Blender draws its gusts.
_MULTIPLIER = 0x5DEECE66D
# Its increment.
_INCREMENT = 0xB
# The low bits of its first state.
_LOW_BITS = 0x330E
# A gust is one of this many steps.
_STEPS = 128


def swirl(x: Number, y: Number, z: Number) -> tuple[Number, Number, Number]:
    """Returns Turbulence's vector at one place or at many, for a Size and a Strength of 1."""
    if isinstance(x, np.ndarray):
        rows = np.array(list(map(swirl, x.tolist(), y.tolist(), z.tolist()))).reshape(-1, 3)
        return rows[:, 0], rows[:, 1], rows[:, 2]
    return (
        _NORMALISED * turbulence((x, y, z), OCTAVES, False, noise_basis="PERLIN_NEW"),
        _NORMALISED * turbulence((y, z, x), OCTAVES, False, noise_basis="PERLIN_NEW"),
        _NORMALISED * turbulence((z, x, y), OCTAVES, False, noise_basis="PERLIN_NEW"),
    )


def gusts(seed: int) -> tuple[float, float]:
    """Returns what a Noise Amount of 1 adds to a field's strength, and to its damping."""
    state, draws = (seed << 16) | _LOW_BITS, []
    for _ in range(4):
        state = (state * _MULTIPLIER + _INCREMENT) % 2**48
        draws.append(state >> 17)
    return _gust(*draws[:2]), _gust(*draws[2:])


def _gust(first: int, second: int) -> float:
    step = (first + 1) % _STEPS
    return (step if 2 * step > _STEPS else -step) / _STEPS / (1.0 + second / 2**31)
