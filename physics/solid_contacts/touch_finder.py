"""Finds all that the members touch, from the broad phase to the forces that each contact takes over from the last."""

import numpy as np

from ..core.arrays import Flags, Floats, Indices
from ..core.graphs import firsts_of
from ..core.model import Material
from ..core.tolerances import TINY
from ..heap.collider_table import ColliderPart, ColliderTable
from ..kinematic.moving_ball import MovingBall
from ..stepped.traveller import Traveller
from .broad_phase import SolidBroadPhase
from .contacts import ContactPoints, Gaps, Touches
from .members import Members, Poses
from .mounts import Mounts
from .narrow_phase import NarrowPhase
from .pushers import Pushers

# Cells from the middle of a solid's bounds to their side. A contact takes over the force of those in its cell.
# It is no whole number, so that corners and faces do not lie on the cells' borders.
_FORCE_CELLS = 1.3
# The same for the finer cells in each of which only one contact is kept, where a body has very many.
_THINNING_CELLS = 8.3
# Cells along a unit of the normal's coordinates, for both.
_NORMAL_CELLS = 1.7
# A count: with more contacts than this on one body, they are thinned.
_MANY_CONTACTS = 40
# In scales: a contact with a wider gap takes over no force.
_BEARING = 0.03
# Large odd numbers, by which nine whole numbers are mixed into one key.
_MIXERS = np.random.default_rng(0).integers(2**61, size=(9, 1)) | 1


class TouchFinder:
    """It knows what each member can meet."""

    def __init__(self, members: Members) -> None:
        self._members, self.colliders = members, ColliderTable(len(members.radius))
        self.pushers, self.mounts = Pushers(members), Mounts(members)
        self.broad_phase = SolidBroadPhase(members, self.colliders, self.pushers, self.mounts)
        # For each joint: the part that its limits stand for.
        self._limit_parts = np.zeros_like(members.layers)
        # For each part, and last for none: whether it is a mover's.
        self._is_movers: Flags = np.zeros(1, bool)

    def add(self, body: Traveller) -> None:
        """Makes a new member meet its colliders, and the limits of its joint."""
        colliders = self.colliders
        colliders.add(body.entry.world, body.number)
        for mover in body.entry.movers if body.solid else body.contacts.movers:
            if isinstance(mover, MovingBall):
                self.pushers.add(mover, body.number)
            else:
                colliders.add(mover, body.number)
        if body.solid and body.solid.joint:
            stop = ColliderPart(body.entry.world, body.name, Material(friction=0.0))
            self._limit_parts[body.number] = colliders.add_parts([stop])
        if len(self._is_movers) != len(colliders.parts) + 1:
            self._is_movers = np.array([part.owner in colliders.movers for part in colliders.parts] + [False])
        self.broad_phase.forget()

    def name_of(self, contacts: ContactPoints, row: int, side: int) -> str:
        """Returns the name of what is on one side of a contact."""
        bodies, column = self._members.bodies, int(contacts.sides[side, row])
        if column == self._members.ground:
            return self.colliders.parts[int(contacts.parts[row])].name
        return bodies[column].name if column < len(bodies) else self.pushers.names[column - len(bodies)]

    def find(self, poses: Poses, motion: Floats, time: float, is_active: Flags, before: Touches | None) -> Touches:
        """Returns what is near in these poses, with no forces yet.

        Pairs without an active side have not moved, and are taken from `before` with their forces.
        """
        narrow = NarrowPhase(self._members, poses, motion, is_active)
        found = list(narrow.measure(self.broad_phase.near_pairs(poses, motion, time)))
        contacts = self._thinned(ContactPoints.joined([each for each, _ in found]), poses)
        all_contacts, gaps = [contacts, narrow.of_limits(self._limit_parts)], [each for _, each in found]
        if before and not is_active[self._members.is_member].all():
            all_contacts.append(before.contacts.take(self._unchanged(before.contacts, is_active)))
            gaps.append(before.gaps.take(self._unchanged(before.gaps, is_active)))
        room = 0.5 * self.broad_phase.skin
        return Touches(ContactPoints.joined(all_contacts), Gaps.joined(gaps), narrow.unguarded, room)

    def are_on_movers(self, rows: ContactPoints | Gaps) -> Flags:
        are_on_movers: Flags = self._is_movers[rows.parts]
        return are_on_movers

    def _unchanged(self, rows: ContactPoints | Gaps, is_active: Flags) -> Indices:
        is_there = self._members.is_present & ~is_active
        is_there[self._members.ground] = True
        return np.flatnonzero(is_there[rows.sides[0]] & is_there[rows.sides[1]] & ~self.are_on_movers(rows))

    def _thinned(self, contacts: ContactPoints, poses: Poses) -> ContactPoints:
        """Keeps only the deepest contact in each small cell, if a body lies on a very dense mesh."""
        if len(contacts) <= _MANY_CONTACTS or np.bincount(contacts.sides[0]).max() <= _MANY_CONTACTS:
            return contacts
        keys = self._keys(contacts, poses, _THINNING_CELLS)
        order = np.lexsort((contacts.gap, keys))
        return contacts.take(np.sort(order[firsts_of(keys[order])]))

    def _keys(self, contacts: ContactPoints, poses: Poses, cells: float) -> Indices:
        """Returns a key that the contacts share which are between the same sides, in one cell and with like normals.

        The cells go with the smaller side. A ball has only one.
        """
        members, (a, b) = self._members, contacts.sides
        own = np.where(members.reach[a] <= members.reach[b], a, b)
        places = poses.in_own_axes(own, contacts.point) - members.middle.take(own, axis=1)
        places *= (members.is_solid[own] * cells) / np.maximum(
            members.half_sides.take(own, axis=1), members.radius[own]
        )
        numbers = np.rint(np.concatenate([places, contacts.normal * _NORMAL_CELLS])).astype(np.int64)
        keys: Indices = (np.concatenate([contacts.labels[:3], numbers]) * _MIXERS).sum(axis=0)
        return keys

    def hand_on_forces(self, old: ContactPoints, old_poses: Poses, new: ContactPoints, poses: Poses) -> None:
        """Shares out the forces of the old contacts among the new ones that are closed, cell by cell."""
        loaded, bearing = np.flatnonzero(old.force.any(axis=0)), np.flatnonzero(new.gap < _BEARING * new.scale)
        if not (len(loaded) and len(bearing)):
            return
        old = old.take(loaded)
        keys = [self._keys(old, old_poses, _FORCE_CELLS), self._keys(new.take(bearing), poses, _FORCE_CELLS)]
        order = (both := np.concatenate(keys)).argsort()
        cells = np.empty_like(order)
        cells[order] = firsts_of(both[order]).cumsum()
        own, count = cells[len(loaded) :], len(cells) + 1
        weights = _BEARING * new.scale[bearing] - np.maximum(new.gap[bearing], 0.0) + TINY
        sums = np.array([np.bincount(cells[: len(loaded)], each, count) for each in old.force])
        new.force[:, bearing] = sums.take(own, axis=1) * (weights / np.bincount(own, weights)[own])
