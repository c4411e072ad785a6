"""A short value that is equal for equal inputs to the simulator, and differs if any part of them does."""

from dataclasses import fields, is_dataclass
from hashlib import sha256

import numpy as np

from ..geometry.world import World
from ..kinematic.collider import KinematicCollider

# What a mover works out from its other attributes as it is asked. All the others count, also any that are added later.
_MOVER_CACHES = frozenset(
    {"_triangles", "_vertices", "_clusters", "_tree", "_extruded", "_world", "at_rest", "is_original"}
)


def digest(value: object) -> bytes:
    """Returns a hash of numbers, text, arrays, worlds and movers, in tuples, lists, sets and dataclasses."""
    return _Digests().of(value)


class _Digests:
    """Hashes a nested value, and each object in it only once."""

    def __init__(self) -> None:
        # Bodies share a world, and placements their points. Each value is kept so that its id stays its own.
        self._known: dict[int, tuple[object, bytes]] = {}

    def of(self, value: object) -> bytes:
        if value is None or isinstance(value, int | float | str | np.generic):
            return f"{value!r},".encode()
        if id(value) not in self._known:
            self._known[id(value)] = value, self._of_whole(value)
        return self._known[id(value)][1]

    def _of_whole(self, value: object) -> bytes:
        hashed = sha256(type(value).__name__.encode())
        if isinstance(value, np.ndarray):
            hashed.update(f"{value.dtype}{value.shape}".encode())
            hashed.update(value.tobytes())
        elif isinstance(value, set | frozenset):
            hashed.update(b"".join(sorted(map(self.of, value))))
        else:
            hashed.update(b"".join(map(self.of, _parts_of(value))))
        return hashed.digest()


def _parts_of(value: object) -> list[object]:
    """Returns the values that make up a composite one. Raises `TypeError` for a type that it does not know."""
    if isinstance(value, tuple | list):
        return list(value)
    if isinstance(value, World):
        return list(value.surfaces)
    if isinstance(value, KinematicCollider):
        return [(name, part) for name, part in vars(value).items() if name not in _MOVER_CACHES]
    if is_dataclass(value):
        return [getattr(value, field.name) for field in fields(value)]
    raise TypeError(f"A {type(value).__name__} has no digest")
