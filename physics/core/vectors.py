"""Three-vectors as tuples of floats, since `mathutils.Vector` is float32."""

import math
from collections.abc import Iterable, Sequence

Vec = tuple[float, float, float]

ZERO: Vec = (0.0, 0.0, 0.0)
ONES: Vec = (1.0, 1.0, 1.0)
AXES: tuple[Vec, Vec, Vec] = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))


def as_vec(values: Sequence[float]) -> Vec:
    return (values[0], values[1], values[2])


def add(a: Vec, b: Vec) -> Vec:
    return (a[0] + b[0], a[1] + b[1], a[2] + b[2])


def sub(a: Vec, b: Vec) -> Vec:
    return (a[0] - b[0], a[1] - b[1], a[2] - b[2])


def scale(a: Vec, factor: float) -> Vec:
    return (a[0] * factor, a[1] * factor, a[2] * factor)


def add_scaled(a: Vec, b: Vec, factor: float) -> Vec:
    return (a[0] + b[0] * factor, a[1] + b[1] * factor, a[2] + b[2] * factor)


def multiply(a: Vec, b: Vec) -> Vec:
    return (a[0] * b[0], a[1] * b[1], a[2] * b[2])


def dot(a: Vec, b: Vec) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vec, b: Vec) -> Vec:
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


def length(a: Vec) -> float:
    return math.hypot(*a)


def magnitude(a: Vec) -> float:
    """Returns the size of the largest coordinate, which is what decides float32 rounding."""
    return max(abs(a[0]), abs(a[1]), abs(a[2]))


def with_length(a: Vec, wanted: float) -> Vec:
    """Scales a vector to this length. The zero vector stays zero."""
    size = math.hypot(*a)
    return (a[0] / size * wanted, a[1] / size * wanted, a[2] / size * wanted) if size else ZERO


def unit(a: Vec) -> Vec:
    return with_length(a, 1.0)


def at_most(a: Vec, limit: float) -> Vec:
    """Shortens a vector to this length, if it is longer."""
    size = math.hypot(*a)
    return a if size <= limit else scale(a, limit / size)


def total(vectors: Iterable[Vec]) -> Vec:
    x = y = z = 0.0
    for a in vectors:
        x, y, z = x + a[0], y + a[1], z + a[2]
    return (x, y, z)


def angle_between(a: Vec, b: Vec) -> float:
    """Returns the angle between two unit vectors. Unlike an arc cosine, this is precise for small angles."""
    return 2.0 * math.asin(min(0.5 * math.dist(a, b), 1.0))


def swung(a: Vec, start: Vec, end: Vec) -> Vec:
    """Turns `a` by the least rotation that takes the unit vector `start` to `end`."""
    middle = unit(add(start, end))
    mirrored = add_scaled(a, middle, -2.0 * dot(a, middle))
    return add_scaled(mirrored, end, -2.0 * dot(mirrored, end))


def across(a: Vec, axis: Vec) -> Vec:
    """Returns the part of `a` that is at right angles to the unit vector `axis`."""
    return add_scaled(a, axis, -dot(a, axis))
