"""What a jointed solid is mounted in: an axle, a post, a housing, or the wall beside it. It passes through those.

A collider that a hinge turns on, such as an axle or the floor under a flap's edge, is a seat. All its contacts near the
axis are hidden, and no others, so that the flap still comes to lie on the floor.
"""

import numpy as np

from ..core.arrays import Flags, Floats, Indices
from ..core.vector_arrays import cross, dot, size
from .candidates import NO_PART
from .contacts import ContactPoints
from .members import Members
from .tolerances import LIP

# In scales: what is this near to a jointed solid at its launch touches it.
_TOUCHED = 0.05
# A sine: a surface that the joint's motion meets at a smaller angle is only rubbed.
_RUBBING = 0.1
# In scales: a triangle that is deeper in a hinge than this runs through it, and is not measured again.
_PIERCED = 1.1
# A cosine: a surface whose normal is nearer to the axis than this lies beside the hinge, and is no seat.
_BESIDE = 0.9
# In the hinge's radii: a seat hides the contacts that are up to so much further from the axis than the first ones.
_SEAT = 4.0
# In its reaches: it hides none that are further from the axis than this.
_WIDEST_SEAT = 0.3
# A count of bits: a triangle's index in its collider has no more.
_INDEX_BITS = 42


class Mounts:
    """The triangles and the other jointed solids that each jointed solid does not meet."""

    def __init__(self, members: Members) -> None:
        self._members = members
        self._triangles: dict[int, Indices] = {}
        # By the hinge and the collider's part: the distance from the axis within which contacts are hidden.
        self._seats: dict[tuple[int, int], float] = {}
        self._pairs = np.zeros(0, np.int64)

    def add(self, number: int, contacts: ContactPoints) -> bool:
        """Takes the contacts at a jointed solid's launch. Returns whether it is mounted in any that it touches."""
        members, (a, b) = self._members, contacts.sides
        is_fixture = members.is_jointed[contacts.sides].all(axis=0) | (contacts.labels[3] != NO_PART)
        is_touched = ((a == number) | (b == number)) & is_fixture & (contacts.gap < _TOUCHED * contacts.scale)
        contacts = contacts.take(np.flatnonzero(is_touched))
        ways = self._ways(number, contacts.point)
        is_mount, is_collider = _are_mounts(contacts, ways), contacts.parts != NO_PART
        is_beside = np.abs(dot(members.freedom[3:, number, None], contacts.normal)) > _BESIDE
        is_seat = is_mount & is_collider & members.is_hinge[number] & ~is_beside
        is_seat &= size(ways) <= (widest := _WIDEST_SEAT * members.reach[number])
        for part, arm in zip(contacts.parts[is_seat].tolist(), size(ways)[is_seat].tolist(), strict=True):
            radius = min(arm + _SEAT * members.radius[number], widest)
            self._seats[number, part] = max(self._seats.get((number, part), 0.0), radius)
        is_dropped = is_mount & is_collider & ~(is_seat & (contacts.gap > -_PIERCED * contacts.scale))
        if len(keys := _triangle_keys(*contacts.labels[2:, is_dropped])):
            self._triangles[number] = np.union1d(self._triangles.get(number, keys), keys)
        pairs = np.sort(contacts.sides[:, is_mount & ~is_collider], axis=0)
        self._pairs = np.union1d(self._pairs, self._pair_keys(pairs))
        return bool(is_mount.any())

    def _ways(self, number: int, points: Floats) -> Floats:
        """Returns how some points of a solid move for a unit of its joint's coordinate."""
        freedom = self._members.freedom[:, number, None]
        return freedom[:3] + cross(freedom[3:], points - self._members.position[:, number, None])

    def absorb(self, other: "Mounts", parts: Indices) -> None:
        """Adds the mounts of another engine. `parts` has this engine's number for each of that one's parts."""
        self._pairs = np.union1d(self._pairs, other._pairs)
        self._seats |= {(number, int(parts[part])): radius for (number, part), radius in other._seats.items()}
        for number, keys in other._triangles.items():
            own_parts, triangles = np.divmod(keys, 1 << _INDEX_BITS)
            self._triangles[number] = _triangle_keys(parts[own_parts], triangles)

    def are_free(self, labels: Indices) -> Flags:
        """Whether each pair of a body and a collider's triangle is to be measured."""
        is_free = np.ones(labels.shape[1], bool)
        for number, keys in self._triangles.items():
            own = np.flatnonzero(labels[0] == number)
            is_free[own] = ~np.isin(_triangle_keys(*labels[2:4, own]), keys)
        return is_free

    def unhidden(self, contacts: ContactPoints) -> ContactPoints:
        """Returns the contacts that no seat hides."""
        is_hidden = np.zeros(len(contacts), bool)
        for (number, part), radius in self._seats.items():
            own = np.flatnonzero((contacts.sides[0] == number) & (contacts.parts == part))
            is_hidden[own] = size(self._ways(number, contacts.point[:, own])) <= radius
        return contacts.take(np.flatnonzero(~is_hidden)) if is_hidden.any() else contacts

    def are_apart(self, pairs: Indices) -> Flags:
        """Whether neither of each two members is mounted in the other. The lower number must come first."""
        return ~np.isin(self._pair_keys(pairs), self._pairs) if len(self._pairs) else np.ones(pairs.shape[1], bool)

    def _pair_keys(self, pairs: Indices) -> Indices:
        keys: Indices = pairs[0] * len(self._members.radius) + pairs[1]
        return keys


def _are_mounts(contacts: ContactPoints, ways: Floats) -> Flags:
    """Whether each contact overlaps, only rubs, or helps to keep the joint from moving either way.

    Of a collider that holds it both ways, those are the contacts out to the shorter of the two arms.
    """
    leverage, arms = dot(ways, contacts.normal), size(ways)
    is_mount: Flags = (contacts.gap < -LIP * contacts.scale) | (np.abs(leverage) <= _RUBBING * arms)
    for part in set(contacts.parts[~is_mount].tolist()) - {NO_PART}:
        is_own = (contacts.parts == part) & ~is_mount
        shorter = min(arms.max(where=is_own & (leverage * sign > 0.0), initial=-1.0) for sign in (-1.0, 1.0))
        is_mount |= is_own & (arms <= shorter)
    return is_mount


def _triangle_keys(parts: Indices, triangles: Indices) -> Indices:
    keys: Indices = (parts.astype(np.int64) << _INDEX_BITS) + triangles
    return keys
