"""How a field fades with distance, and where it ends."""

import math

import numpy as np

from ..core.vectors import dot
from .bearings import Bearing
from .records import FieldSetup, FieldValues, Number

# Degrees in a radian.
_DEGREES = math.degrees(1.0)


def falloff_at(setup: FieldSetup, values: FieldValues, bearing: Bearing, distance: Number) -> Number:
    """Returns the share of the field that acts. `distance` is that from its shape."""
    share: Number = values.weight
    if setup.falloff == "SPHERE":
        if values.power or setup.has_most:
            share = share * _faded(distance, values.power, values.least, values.most, setup.has_most)
        return share * (setup.side * dot(bearing[1], bearing[2]) >= 0.0) if setup.side else share
    height, aside = height_and_aside(bearing)
    if setup.falloff == "CONE":
        aside = _DEGREES * (np.arctan2 if isinstance(aside, np.ndarray) else math.atan2)(aside, height)
    share = share * _faded(abs(height), values.power, values.least, values.most, setup.has_most)
    share = share * _faded(aside, values.radial_power, values.radial_least, values.radial_most, setup.has_radial_most)
    return share * (setup.side * height >= 0.0)


def height_and_aside(bearing: Bearing) -> tuple[Number, Number]:
    """Returns how far a place is from the field's origin along the normal, and how far across that."""
    _, (nx, ny, nz), (x, y, z), _ = bearing
    height = x * nx + y * ny + z * nz
    x, y, z = x - nx * height, y - ny * height, z - nz * height
    return height, (x * x + y * y + z * z) ** 0.5


def _faded(distance: Number, power: float, least: float, most: float, has_most: bool) -> Number:
    """Returns 1 up to `least`, then a power of one more than the distance from there, and 0 beyond `most`."""
    share = (1.0 + (distance - least) * (distance > least)) ** -power if power else 1.0
    return share * (distance <= most) if has_most else share
