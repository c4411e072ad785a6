"""Rotations of many bodies at once. Matrices are (n, 3, 3), and vectors are the columns of (3, n)."""

import numpy as np

from .arrays import Floats
from .tolerances import ROUNDING
from .vector_arrays import size

# A count: the most rounds that find the mean spin of a step. Each shrinks the error by about the step's angle.
_SPIN_ROUNDS = 12
# In radians: they end when no body's turn in the step changes by more.
_SPIN_SETTLED = 1e-6
_IDENTITY = np.eye(3)
# A vector times this gives the entries of the matrix that takes its cross product.
_CROSS_ENTRIES = np.cross(_IDENTITY[:, None], _IDENTITY).transpose(0, 2, 1).reshape(3, 9)


def rotations_by(vectors: Floats) -> Floats:
    """Returns the matrices of these rotation vectors, by Rodrigues' formula."""
    angles = np.maximum(size(vectors), ROUNDING * ROUNDING)
    cross = np.einsum("in,ij->nj", vectors / angles, _CROSS_ENTRIES).reshape(-1, 3, 3)
    angles = angles[:, None, None]
    matrices: Floats = _IDENTITY + np.sin(angles) * cross + 2.0 * np.square(np.sin(0.5 * angles)) * (cross @ cross)
    return matrices


def rotation_vector(matrix: Floats) -> Floats:
    """Returns that of one matrix, which turns by less than half a turn."""
    sines = 0.5 * (matrix - matrix.T)[(2, 0, 1), (1, 2, 0)]
    vector: Floats = sines / np.sinc(np.arctan2(size(sines), 0.5 * (matrix.trace() - 1.0)) / np.pi)
    return vector


def applied(matrices: Floats, vectors: Floats) -> Floats:
    products: Floats = np.einsum("nij,jn->in", matrices, vectors)
    return products


def undone(matrices: Floats, vectors: Floats) -> Floats:
    """Returns the vectors under the transposed matrices, which for rotations are the inverses."""
    products: Floats = np.einsum("nji,jn->in", matrices, vectors)
    return products


def mean_spins(spins: Floats, inertia: Floats, inverse_inertia: Floats, duration: float) -> Floats:
    """Returns the constant spins that take free bodies through a step, with the same energy at its end.

    This is the implicit midpoint rule for Euler's equations. All is in the bodies' own axes.
    """
    momentum = applied(inertia, spins)
    for _ in range(_SPIN_ROUNDS):
        before = spins
        spins = applied(inverse_inertia, 0.5 * (momentum + undone(rotations_by(spins * duration), momentum)))
        if np.abs(spins - before).max() * duration <= _SPIN_SETTLED:
            break
    return spins
