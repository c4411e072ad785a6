"""Finds all that the members touch, from the broad phase to the narrow one."""

import numpy as np

from ..core.arrays import Flags, Floats, Indices
from ..core.model import Material
from ..heap.collider_table import ColliderPart, ColliderTable
from ..kinematic.moving_ball import MovingBall
from ..stepped.traveller import Traveller
from .broad_phase import SolidBroadPhase
from .candidates import NO_PART
from .contacts import ContactPoints, Gaps, Touches
from .manifolds import thinned
from .members import Members, Poses
from .mounts import Mounts
from .narrow_phase import NarrowPhase
from .passing import Passing
from .pushers import Pushers


class TouchFinder:
    """It knows what each member can meet."""

    def __init__(self, members: Members) -> None:
        self._members, self.colliders = members, ColliderTable(len(members.radius))
        self.pushers, self.mounts, self.passing = Pushers(members), Mounts(members), Passing()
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

    def absorb(self, other: "TouchFinder") -> None:
        """Takes over the pushers and the mounts of another engine, whose members have been added."""
        for body in other.pushers.bodies():
            self.pushers.add(body)
        places = {part: place for place, part in enumerate(self.colliders.parts)}
        self.mounts.absorb(other.mounts, np.array([places.get(part, NO_PART) for part in other.colliders.parts]))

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
        contacts, gaps = ContactPoints.joined([each for each, _ in found]), [each for _, each in found]
        unguarded = narrow.unguarded
        if passing := self.passing:
            passing.note(contacts)
            contacts, gaps = contacts.take(passing.others(contacts)), [each.take(passing.others(each)) for each in gaps]
            unguarded = [each.take(rows) for each in unguarded if len(rows := passing.others(each.gaps))]
        all_contacts = [thinned(self._members, self.mounts.unhidden(contacts)), narrow.of_limits(self._limit_parts)]
        if before and not is_active[self._members.is_member].all():
            all_contacts.append(before.contacts.take(self._unchanged(before.contacts, is_active)))
            gaps.append(before.gaps.take(self._unchanged(before.gaps, is_active)))
        room = 0.5 * self.broad_phase.skin
        return Touches(ContactPoints.joined(all_contacts), Gaps.joined(gaps), unguarded, room)

    def are_on_movers(self, rows: ContactPoints | Gaps) -> Flags:
        are_on_movers: Flags = self._is_movers[rows.parts]
        return are_on_movers

    def are_pressing(self, contacts: ContactPoints) -> Flags:
        """Whether each contact is with a mover or a pusher, which nothing holds back."""
        is_pusher = ~self._members.is_member
        is_pusher[self._members.ground] = False
        are_pressing: Flags = self.are_on_movers(contacts) | is_pusher[contacts.sides].any(axis=0)
        return are_pressing

    def _unchanged(self, rows: ContactPoints | Gaps, is_active: Flags) -> Indices:
        is_there = self._members.is_present & ~is_active
        is_there[self._members.ground] = True
        return np.flatnonzero(is_there[rows.sides[0]] & is_there[rows.sides[1]] & ~self.are_on_movers(rows))
