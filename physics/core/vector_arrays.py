"""Many vectors at once, in arrays whose first axis is x, y, z."""

from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from .arcs import Box
from .arrays import Floats, Indices

_Array = TypeVar("_Array", bound=NDArray[Any])


def size(vectors: Floats) -> Floats:
    sizes: Floats = np.sqrt(np.add.reduce(vectors * vectors))
    return sizes


def dot(a: Floats, b: NDArray[Any], axis: int = 0) -> Floats:
    products: Floats = np.add.reduce(a * b, axis)
    return products


def merged(a: _Array, b: _Array) -> _Array:
    """Returns the union of two arrays, in order. It is quick for those that are mostly in order already."""
    both = np.concatenate([a, b])
    both.sort(kind="stable")
    return cast(_Array, both[np.concatenate([[True], both[1:] != both[:-1]])])


def cross(a: Floats, b: Floats) -> Floats:
    return np.array((a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]))


def box_round(centres: Floats, radii: Floats) -> Box:
    """Returns the bounds of some spheres. Those of none meet no other box."""
    low, high = (centres - radii).min(axis=1, initial=np.inf), (centres + radii).max(axis=1, initial=-np.inf)
    return (*low.tolist(), *high.tolist())


def ranges(firsts: Indices, counts: Indices) -> Indices:
    """Returns runs of consecutive numbers, end to end. Each begins at one of `firsts`, and is one of `counts` long."""
    numbers: Indices = (firsts - counts.cumsum() + counts).repeat(counts) + np.arange(counts.sum())
    return numbers
