"""The centre of mass and the inertia of an even solid, or of an even thin shell."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Indices
from .shells import Shells, area_vectors


class Moments(NamedTuple):
    """The integrals of 1, of the position and of its outer square, over a volume or a surface."""

    amount: float
    first: Floats
    second: Floats

    @property
    def centre(self) -> Floats:
        return self.first / self.amount

    def inertia(self) -> Floats:
        """Returns the inertia tensor about the centre, for a unit of mass."""
        spread = self.second / self.amount - np.outer(self.centre, self.centre)
        inertia: Floats = np.trace(spread) * np.eye(3) - spread
        return inertia


def _moments(corners: list[Floats], amounts: Floats, order: int) -> Moments:
    """Sums simplices with `order` corners each, of which any beyond the three given is the origin."""
    sums = corners[0] + corners[1] + corners[2]
    second = sum(((each.T * amounts) @ each for each in (*corners, sums)), np.zeros((3, 3)))
    return Moments(float(amounts.sum()), amounts @ sums / order, second / (order * (order + 1)))


def surface_moments(points: Floats, triangles: Indices) -> Moments:
    areas = np.linalg.norm(area_vectors(points, triangles), axis=1)
    return _moments([points[corner] for corner in triangles.T], areas, 3)


def volume_moments(points: Floats, shells: Shells) -> Moments:
    """Returns the moments of all that the shells enclose, whichever way they face."""
    a, b, c = corners = [points[corner] for corner in shells.triangles.T]
    volumes = np.einsum("ij,ij->i", a, np.cross(b, c)) / 6
    signs = np.sign(np.bincount(shells.numbers, volumes))
    return _moments(corners, volumes * signs[shells.numbers], 4)
