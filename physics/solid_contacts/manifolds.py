"""A manifold is the contacts of two things that share a normal. This thins them, and hands their forces on."""

import numpy as np

from ..core.graphs import firsts_of
from ..core.tolerances import ROUNDING
from ..core.vector_arrays import dot, ranges
from ..heap.rows import axes_of
from .contacts import ContactPoints
from .members import Members, Poses

# Cells along a unit of the normal's coordinates.
_NORMAL_CELLS = 3.3
# A count: with more contacts than this on one solid, all are thinned.
_MANY_CONTACTS = 12
# In scales: a contact with a wider gap takes over no force.
_BEARING = 0.03
# A contact takes over the force of one that was this near: in reaches of the smaller side, or in radians of the normal.
_SAME_CONTACT = 0.6
# Large odd numbers, by which six whole numbers are mixed into one key.
_MIXERS = np.random.default_rng(0).integers(2**61, size=(6, 1)) | 1
# The directions of the tilts by which a manifold is thinned, and their angles in radians. The large ones find the
# corners that a rolling solid comes to next, and the small ones those that it stands on.
_WAYS = 0.3 + np.pi * np.array((0.0, 0.5, 1.0, 1.5, 0.25, 0.75, 1.25, 1.75, 0.0))
_TILTS = np.array((np.cos(_WAYS), np.sin(_WAYS))) * np.repeat((0.15, 0.01, 0.0), (4, 4, 1))


def thinned(members: Members, contacts: ContactPoints) -> ContactPoints:
    """Keeps of each manifold the deepest contact, and those that would be the deepest after a tilt to any side."""
    is_solid = members.is_solid[contacts.sides[0]]
    if len(contacts) <= _MANY_CONTACTS or np.bincount(contacts.sides[0], is_solid).max() <= _MANY_CONTACTS:
        return contacts
    cells = np.rint(contacts.normal * _NORMAL_CELLS).astype(np.int64)
    keys = (np.concatenate([contacts.labels[:3], cells]) * _MIXERS).sum(axis=0)
    order = np.flatnonzero(is_solid)
    order = order[keys[order].argsort(kind="stable")]
    is_first = firsts_of(keys[order])
    firsts, manifolds = np.flatnonzero(is_first), is_first.cumsum() - 1
    points, leaders = contacts.point.take(order, axis=1), order[firsts]
    tangents = axes_of(contacts.normal.take(leaders, axis=1))[:, 1:].take(manifolds, axis=2)
    across = np.einsum("jim,jm->im", tangents, points - points.take(firsts[manifolds], axis=1))
    # Of contacts in one place, the first is to win.
    depths = -contacts.gap[order] - ROUNDING * contacts.scale[order] * (np.arange(len(order)) - firsts[manifolds])
    depths = np.einsum("it,im->tm", _TILTS, across) + depths
    is_kept = ~is_solid
    is_kept[order] = (depths == np.maximum.reduceat(depths, firsts, axis=1).take(manifolds, axis=1)).any(axis=0)
    return contacts.take(np.flatnonzero(is_kept))


def hand_on_forces(members: Members, old: ContactPoints, new: ContactPoints, poses: Poses) -> None:
    """Gives the force of each old contact to the nearest new one between the same sides, if that is closed and near.

    The old ones are in the members' present poses, and the new ones in `poses`.
    """
    loaded, bearing = np.flatnonzero(old.force.any(axis=0)), np.flatnonzero(new.gap < _BEARING * new.scale)
    if not (len(loaded) and len(bearing)):
        return
    old, count = old.take(loaded), len(members.radius)
    keys, new_keys = old.sides[0] * count + old.sides[1], (new.sides[0] * count + new.sides[1])[bearing]
    order = new_keys.argsort(kind="stable")
    firsts = new_keys.searchsorted(keys, sorter=order)
    counts = new_keys.searchsorted(keys, "right", order) - firsts
    givers, takers = np.arange(len(keys)).repeat(counts), bearing[order[ranges(firsts, counts)]]
    a, b = old.sides
    smaller = np.where(members.reach[a] <= members.reach[b], a, b)
    carried = old.point + (poses.position - members.position).take(smaller, axis=1)
    shifts = (new.point.take(takers, axis=1) - carried.take(givers, axis=1)) / members.reach[smaller[givers]]
    turns = new.normal.take(takers, axis=1) - old.normal.take(givers, axis=1)
    # A ball's point of contact goes with its normal, so the two are not added.
    distances = np.maximum(dot(shifts, shifts), dot(turns, turns))
    order = np.lexsort((distances, givers))
    nearest = order[firsts_of(givers[order])]
    nearest = nearest[distances[nearest] <= _SAME_CONTACT**2]
    new.force[:] += [np.bincount(takers[nearest], each, len(new)) for each in old.force.take(givers[nearest], axis=1)]
