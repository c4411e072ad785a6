"""The centre of mass and the inertia of an even solid, or of an even thin shell."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Indices
from .overlaps import RayHits, cast_rays
from .shells import Shells, area_vectors

# A share of a mesh's size. Rays find its centre of mass no more exactly, so a smaller change to that is left out.
# It would set a balanced wheel rocking.
_RAY_NOISE = 5e-4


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
    """Returns the moments of all that the shells enclose, whichever way they face.

    What several enclose counts once. A shell that lies in another and faces the other way is a hollow.
    """
    a, b, c = corners = [points[corner] for corner in shells.triangles.T]
    volumes = np.einsum("ij,ij->i", a, np.cross(b, c)) / 6
    of_shells = np.bincount(shells.numbers, volumes)
    signs = np.sign(of_shells)
    if len(signs) == 1:
        return _moments(corners, volumes * signs, 4)
    hits = cast_rays(points, shells)
    signs[hits.enclosed(signs, signs != signs[np.abs(of_shells).argmax()])] *= -1.0
    summed = _moments(corners, volumes * signs[shells.numbers], 4)
    return _without_overlaps(summed, hits, signs, float(np.ptp(points, axis=0).max()))


def _without_overlaps(summed: Moments, hits: RayHits, signs: Floats, size: float) -> Moments:
    """Takes out of the sum of some shells' moments what it counts more than once."""
    starts, ends, surplus = hits.miscounted(signs)
    middles, along = (starts + ends) / 2, ends - starts
    amounts = surplus * np.linalg.norm(along, axis=1) * hits.cell
    second = summed.second - (middles.T * amounts) @ middles - (along.T * amounts) @ along / 12
    moments = Moments(summed.amount - float(amounts.sum()), summed.first - amounts @ middles, second)
    if moments.amount > 0.0 and np.linalg.norm(moments.centre - summed.centre) < _RAY_NOISE * size:
        return moments._replace(first=moments.amount * summed.centre)
    return moments
