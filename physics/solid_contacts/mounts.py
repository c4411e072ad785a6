"""What a jointed solid is mounted in: an axle, a post, a housing, or the wall beside it. It passes through those."""

import numpy as np

from ..core.arrays import Flags, Indices
from ..core.vector_arrays import cross, dot, size
from .candidates import NO_PART
from .contacts import ContactPoints
from .members import Members
from .tolerances import LIP

# In scales: what is this near to a jointed solid at its launch touches it.
_TOUCHED = 0.05
# A sine: a surface that the joint's motion meets at a smaller angle is only rubbed.
_RUBBING = 0.1
# A count of bits: a triangle's index in its collider has no more.
_INDEX_BITS = 42


class Mounts:
    """The triangles and the other jointed solids that each jointed solid does not meet."""

    def __init__(self, members: Members) -> None:
        self._members = members
        self._triangles: dict[int, Indices] = {}
        self._pairs = np.zeros(0, np.int64)

    def add(self, number: int, contacts: ContactPoints) -> bool:
        """Takes the contacts at a jointed solid's launch. Returns whether it is mounted in any that it touches.

        It is mounted in what it overlaps, in what it only rubs, and in what would keep it from moving either way.
        """
        members, (a, b) = self._members, contacts.sides
        is_fixture = members.is_jointed[contacts.sides].all(axis=0) | (contacts.labels[3] != NO_PART)
        contacts = contacts.take(
            np.flatnonzero(((a == number) | (b == number)) & is_fixture & (contacts.gap < _TOUCHED * contacts.scale))
        )
        freedom, other = members.freedom[:, number, None], contacts.sides.sum(axis=0) - number
        ways = freedom[:3] + cross(freedom[3:], contacts.point - members.position[:, number, None])
        leverage = dot(ways, contacts.normal)
        is_mount = (contacts.gap < -LIP * contacts.scale) | (np.abs(leverage) <= _RUBBING * size(ways))
        is_collider = contacts.parts != NO_PART
        blocking = [contacts.parts[is_collider & ~is_mount & (leverage * sign > 0.0)] for sign in (-1.0, 1.0)]
        is_mount |= np.isin(contacts.parts, np.intersect1d(*blocking))
        if (is_mount & is_collider).any():
            keys = _triangle_keys(*contacts.labels[2:, is_mount & is_collider])
            self._triangles[number] = np.union1d(self._triangles.get(number, keys), keys)
        pairs = np.sort(contacts.sides[:, is_mount & (other != members.ground)], axis=0)
        self._pairs = np.union1d(self._pairs, self._pair_keys(pairs))
        return bool(is_mount.any())

    def absorb(self, other: "Mounts", parts: Indices) -> None:
        """Adds the mounts of another engine. `parts` has this engine's number for each of that one's parts."""
        self._pairs = np.union1d(self._pairs, other._pairs)
        for number, keys in other._triangles.items():
            own_parts, triangles = np.divmod(keys, 1 << _INDEX_BITS)
            self._triangles[number] = _triangle_keys(parts[own_parts], triangles)

    def are_free(self, labels: Indices) -> Flags:
        """Whether each pair of a body and a collider's triangle is no mount."""
        is_free = np.ones(labels.shape[1], bool)
        for number, keys in self._triangles.items():
            own = np.flatnonzero(labels[0] == number)
            is_free[own] = ~np.isin(_triangle_keys(*labels[2:4, own]), keys)
        return is_free

    def are_apart(self, pairs: Indices) -> Flags:
        """Whether neither of each two members is mounted in the other. The lower number must come first."""
        return ~np.isin(self._pair_keys(pairs), self._pairs) if len(self._pairs) else np.ones(pairs.shape[1], bool)

    def _pair_keys(self, pairs: Indices) -> Indices:
        keys: Indices = pairs[0] * len(self._members.radius) + pairs[1]
        return keys


def _triangle_keys(parts: Indices, triangles: Indices) -> Indices:
    keys: Indices = (parts.astype(np.int64) << _INDEX_BITS) + triangles
    return keys
