"""A manifold is the contacts of two things that share a normal. This thins them, and hands their forces on."""

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.graphs import firsts_of
from ..core.tolerances import ROUNDING, TINY
from ..heap.rows import axes_of
from .contacts import ContactPoints
from .members import Members, Poses

# Cells from the middle of a solid's bounds to their side. A contact takes over the force of those in its cell.
# It is no whole number, so that corners and faces do not lie on the cells' borders.
_PLACE_CELLS = 1.3
# Cells along a unit of the normal's coordinates.
_NORMAL_CELLS = 3.3
# A count: with more contacts than this on one solid, all are thinned.
_MANY_CONTACTS = 12
# In scales: a contact with a wider gap takes over no force.
_BEARING = 0.03
# Large odd numbers, by which up to nine whole numbers are mixed into one key.
_MIXERS = np.random.default_rng(0).integers(2**61, size=(9, 1)) | 1
# The directions of the tilts by which a manifold is thinned, and their angles in radians. The large ones find the
# corners that a rolling solid comes to next, and the small ones those that it stands on.
_WAYS = 0.3 + np.pi * np.array((0.0, 0.5, 1.0, 1.5, 0.25, 0.75, 1.25, 1.75, 0.0))
_TILTS = np.array((np.cos(_WAYS), np.sin(_WAYS))) * np.repeat((0.15, 0.01, 0.0), (4, 4, 1))


def thinned(members: Members, contacts: ContactPoints) -> ContactPoints:
    """Keeps of each manifold the deepest contact, and those that would be the deepest after a tilt to any side."""
    is_solid = members.is_solid[contacts.sides[0]]
    if len(contacts) <= _MANY_CONTACTS or np.bincount(contacts.sides[0], is_solid).max() <= _MANY_CONTACTS:
        return contacts
    keys = _keys(contacts, np.zeros((0, len(contacts))))
    order = np.flatnonzero(is_solid)
    order = order[keys[order].argsort(kind="stable")]
    is_first = firsts_of(keys[order])
    firsts, manifolds = np.flatnonzero(is_first), is_first.cumsum() - 1
    points, leaders = contacts.point.take(order, axis=1), order[firsts]
    tangents = axes_of(contacts.normal.take(leaders, axis=1))[:, 1:].take(manifolds, axis=2)
    across = np.einsum("jim,jm->im", tangents, points - points.take(firsts[manifolds], axis=1))
    # Of contacts in one place, the first is to win.
    depths = -contacts.gap[order] - ROUNDING * contacts.scale[order] * np.arange(len(order))
    depths = np.einsum("it,im->tm", _TILTS, across) + depths
    is_kept = ~is_solid
    is_kept[order] = (depths == np.maximum.reduceat(depths, firsts, axis=1).take(manifolds, axis=1)).any(axis=0)
    return contacts.take(np.flatnonzero(is_kept))


def hand_on_forces(members: Members, old: ContactPoints, new: ContactPoints, poses: Poses) -> None:
    """Shares out the forces of the old contacts among the new ones that are closed, cell by cell.

    The old ones are in the members' present poses, and the new ones in `poses`.
    """
    loaded, bearing = np.flatnonzero(old.force.any(axis=0)), np.flatnonzero(new.gap < _BEARING * new.scale)
    if not (len(loaded) and len(bearing)):
        return
    old, closed = old.take(loaded), new.take(bearing)
    keys = [_keys(each, _places(members, each, where)) for each, where in ((old, members.poses), (closed, poses))]
    order = (both := np.concatenate(keys)).argsort()
    cells = np.empty_like(order)
    cells[order] = firsts_of(both[order]).cumsum()
    own, count = cells[len(loaded) :], len(cells) + 1
    weights = _BEARING * closed.scale - np.maximum(closed.gap, 0.0) + TINY
    sums = np.array([np.bincount(cells[: len(loaded)], each, count) for each in old.force])
    new.force[:, bearing] = sums.take(own, axis=1) * (weights / np.bincount(own, weights)[own])


def _places(members: Members, contacts: ContactPoints, poses: Poses) -> Floats:
    """Returns where the contacts are on their smaller sides, in cells. A ball has only one."""
    a, b = contacts.sides
    own = np.where(members.reach[a] <= members.reach[b], a, b)
    places: Floats = poses.in_own_axes(own, contacts.point) - members.middle.take(own, axis=1)
    places *= (members.is_solid[own] * _PLACE_CELLS) / (members.half_sides.take(own, axis=1) + TINY)
    return places


def _keys(contacts: ContactPoints, places: Floats) -> Indices:
    """Returns a key that is shared by the contacts between the same two things, with like normals and in one cell."""
    cells = np.rint(np.concatenate([places, contacts.normal * _NORMAL_CELLS])).astype(np.int64)
    numbers = np.concatenate([contacts.labels[:3], cells])
    keys: Indices = (numbers * _MIXERS[: len(numbers)]).sum(axis=0)
    return keys
