"""Constraint rows between rigid bodies, and the solver that finds their impulses.

A row acts along a normal and two tangents. It has a lever arm on either side, and each body has a full inverse
inertia, so nothing here is particular to spheres. A motion is a column of six: a velocity and an angular velocity.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Floats, Indices
from ..core.tolerances import LEAST_LEVERAGE
from ..core.vector_arrays import cross

Singles = NDArray[np.float32]

# A count: the rounds between two tests for convergence.
_ROUNDS_BETWEEN_TESTS = 4
#: Stands in for a divisor of zero in float32.
TINY_SINGLE = 1e-30
_SIX = np.arange(6)[:, None]


class Inertia(NamedTuple):
    """What an impulse does to each body. The last body stands for all that is fixed, and has zeros."""

    inverse_mass: Singles  # (3, n): along each axis, since one may be locked
    inverse_inertia: Singles  # (3, 3, n), in the world's axes


class Limits(NamedTuple):
    """The impulses that rows may have. Across the normal, that is up to `friction` times the normal's, plus `grip`."""

    least: Singles
    most: Singles
    friction: Singles
    grip: Singles


def axes_of(normals: Floats) -> Singles:
    """Returns orthonormal axes as (xyz, 3, n). The first of each three is the normal."""
    x, y, z = normal = normals.astype(np.float32)
    sign, axes = np.copysign(np.float32(1.0), z), np.empty((3, 3, len(z)), np.float32)
    lean = normal[:2] / (-sign - z)
    axes[:, 0], axes[:2, 1], axes[:2, 2], axes[2, 1:] = normal, lean * x, lean * y, -normal[:2]
    axes[0, 1] += sign
    axes[1, 2] += sign
    return axes


def contact_jacobian(axes: Singles, arms: Floats) -> Singles:
    """Returns the Jacobian, as (12, 3, n), of contacts with these lever arms from the two bodies' centres."""
    own, other = arms.astype(np.float32)[:, :, None]
    return np.concatenate([axes, cross(own, axes), -axes, cross(axes, other)])  # type: ignore[arg-type]


def turning_jacobian(axes: Singles) -> Singles:
    """Returns the Jacobian of rows that act on the first body's angular velocity alone."""
    jacobian = np.zeros((12, *axes.shape[1:]), np.float32)
    jacobian[3:6] = axes
    return jacobian


class ConstraintRows:
    """Rows between the bodies `sides[0]` and `sides[1]`. Speeds and impulses are (3, n), with the normal's first."""

    def __init__(self, sides: Indices, jacobian: Singles, inertia: Inertia) -> None:
        self.sides, self._jacobian, self._inertia = sides, jacobian, inertia
        #: Whether the last `solve` ended early.
        self.is_settled = False
        self._count = count = inertia.inverse_mass.shape[1]
        self._places = (sides[:, None] + count * _SIX).reshape(12, -1)
        self._inverse = np.zeros((6, 6, count), np.float32)
        self._inverse[(0, 1, 2), (0, 1, 2)], self._inverse[3:, 3:] = inertia

    def with_mobilities(self, factors: Floats) -> Self:
        """Returns the same rows between bodies whose inverse masses are so many times as great."""
        inertia = Inertia._make((each * factors).astype(np.float32) for each in self._inertia)
        return type(self)(self.sides, self._jacobian, inertia)

    def speeds(self, motion: Floats | Singles) -> Singles:
        """Returns how fast the first side moves in relation to the second."""
        gathered = motion.astype(np.float32, copy=False).take(self._places, mode="wrap")
        speeds: Singles = np.einsum("jim,jm->im", self._jacobian, gathered)
        return speeds

    def response(self, impulses: Singles) -> Singles:
        """Returns the change that these impulses make to the bodies' motions."""
        parts = np.einsum("jim,im->jm", self._jacobian, impulses)
        sums = np.bincount(self._places.ravel(), parts.ravel(), 6 * self._count).astype(np.float32)
        changes: Singles = np.einsum("ijn,jn->in", self._inverse, sums.reshape(6, -1))
        return changes

    def _per_side(self) -> tuple[Singles, Singles, Singles, Singles]:
        """Returns the inverse masses, the Jacobian's linear and angular parts, and the spins that the rows give."""
        inverse_inertia = self._inertia.inverse_inertia.take(self.sides, axis=2)
        linear, angular = self._jacobian.reshape(2, 2, 3, 3, -1).swapaxes(0, 1)
        turning = np.einsum("jksm,skim->sjim", inverse_inertia, angular)
        return self._inertia.inverse_mass.take(self.sides, axis=1), linear, angular, turning

    def inverse_masses(self) -> Singles:
        """Returns the speed that a unit of impulse gives, as (side, along or across the normal, n).

        Across it, that is the greater of the two tangents', so that friction opposes the slip. It is 0 where locks
        allow no motion.
        """
        inverse_mass, linear, angular, turning = self._per_side()
        inverse: Singles = np.einsum("sjim,sjim->sim", turning, angular)
        inverse += np.einsum("sjim,jsm->sim", linear * linear, inverse_mass)
        np.maximum(inverse[:, 1], inverse[:, 2], out=inverse[:, 1])
        inverse[:, 0] *= inverse[:, 0] > LEAST_LEVERAGE**2 * inverse[:, 1]
        return inverse[:, :2]

    def solve(self, errors: Singles, impulses: Singles, limits: Limits, settled: Singles, rounds: int) -> Singles:
        """Returns the impulses that remove these errors of speed, as far as the limits allow, from a first guess.

        This is projected Jacobi with full momentum, which is dropped whenever it has carried the impulses uphill: the
        greedy FISTA of Liang, Luo and Schönlieb (2022). It ends early once no round changes a speed by `settled`.
        """
        # With each body's mass split over all its rows, they can be solved at once without overshooting.
        splits = np.bincount(self.sides.ravel()).astype(np.float32)[self.sides]
        inverse = np.einsum("sim,sm->im", self.inverse_masses(), splits).take((0, 1, 1), axis=0)
        masses = (inverse > 0.0) / np.maximum(inverse, TINY_SINGLE)
        jacobian, errors, tolerance, ahead = self._jacobian * masses, errors * masses, settled * masses, impulses
        self.is_settled = False
        for number in range(1, rounds + 1):
            found = np.einsum("jim,jm->im", jacobian, self.response(ahead).take(self._places, mode="wrap"))
            found += errors
            np.subtract(ahead, found, out=found)
            project(found, limits)
            change, impulses = found - impulses, found
            if not number % _ROUNDS_BETWEEN_TESTS and (np.abs(change) <= tolerance).all():
                self.is_settled = True
                break
            has_overshot = np.einsum("im,im,im->", ahead - found, change, inverse) > 0.0
            ahead = found if has_overshot else found + change
        return impulses


class CoupledRows(ConstraintRows):
    """Rows with friction on bodies that are no balls, where a push along the normal also makes the contact slip."""

    def inverse_masses(self) -> Singles:
        """Returns values raised by as much as a contact's three rows can add up, or `solve` would overshoot."""
        inverse_mass, linear, angular, turning = self._per_side()
        block = np.einsum("sjim,sjkm->iksm", turning, angular)
        block += np.einsum("sjim,sjkm->iksm", linear * inverse_mass.swapaxes(0, 1)[:, :, None], linear)
        # Where a joint allows no motion, rounding can leave these below zero.
        along, across = np.maximum(block[0, 0], 0.0), np.maximum(0.5 * (block[1, 1] + block[2, 2]), 0.0)
        across += np.hypot(block[1, 1] - across, block[1, 2])
        coupling = np.hypot(block[0, 1], block[0, 2]) / np.maximum(np.sqrt(along) * np.sqrt(across), TINY_SINGLE)
        inverse: Singles = np.stack([along, across], axis=1) * (1.0 + np.minimum(coupling, 1.0))[:, None]
        inverse *= inverse > LEAST_LEVERAGE**2 * inverse[:, ::-1]
        return inverse


def project(impulses: Singles, limits: Limits) -> None:
    """Cuts the impulses down to their limits, in place."""
    along, across = impulses[0], impulses[1:]
    np.minimum(np.maximum(along, limits.least, out=along), limits.most, out=along)
    most, squares = along * limits.friction + limits.grip, across * across
    across *= most / np.maximum(np.sqrt(squares[0] + squares[1]), most + TINY_SINGLE)
