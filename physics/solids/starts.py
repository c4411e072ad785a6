"""Finds room for bodies that start in something. They are shifted, and never turned."""

import numpy as np

from ..core.arrays import Flags, Floats, Indices
from ..core.solid import PROMISED_SOLID_DEPTH
from ..core.tolerances import TINY
from ..core.vector_arrays import size
from ..solid_contacts.contacts import ContactPoints
from ..solid_contacts.members import Members
from ..solid_contacts.touch_finder import TouchFinder
from .overlaps import are_too_deep, pushed_apart

# A count: the most rounds of pushing, each along the contacts that there are then.
_MOST_ROUNDS = 150
# Headway is a fall in the sum of all overlaps to this share of the least so far.
_HEADWAY = 0.95
# A count: after so many rounds without headway, the bodies that are stuck are lifted.
_PATIENCE = 4
# In sizes: by so much, times a share that differs from body to body.
_LIFT = 0.5


class Starts:
    """Eases the bodies that are launched at one time out of all else, and finds the mounts of the jointed ones."""

    def __init__(self, members: Members, finder: TouchFinder, is_new: Flags, time: float) -> None:
        self._members, self._finder, self._is_new, self._time = members, finder, is_new, time
        #: After `run`: a body that has no room, and the name of what it overlaps.
        self.stuck: tuple[int, str] | None = None
        #: After `run`: the contacts in which a jointed solid starts too deep in a pusher, since neither can be moved.
        self.left_over = ContactPoints.joined([])

    def _contacts(self) -> ContactPoints:
        members = self._members
        contacts = self._finder.find(members.poses, members.motion * 0.0, self._time, self._is_new, None).contacts
        return contacts.take(np.flatnonzero(self._is_new[contacts.sides].any(axis=0)))

    def run(self) -> None:
        """Moves the bodies, and notes in their trajectories how far."""
        members, finder, contacts = self._members, self._finder, self._contacts()
        for number in np.flatnonzero(self._is_new & members.is_jointed).tolist():
            # Where contacts have been thinned, each look finds only some of a mount's triangles.
            while finder.mounts.add(number, contacts):
                finder.broad_phase.forget()
                contacts = self._contacts()
        is_deep = contacts.gap < -PROMISED_SOLID_DEPTH * contacts.scale
        is_held = (members.is_jointed | ~members.is_member)[contacts.sides].all(axis=0)
        self.left_over = contacts.take(np.flatnonzero(is_deep & is_held))
        may_move, origins = self._is_new & ~members.is_jointed, members.position.copy()
        least, stale, random = np.inf, 0, np.random.default_rng(0)
        for _ in range(_MOST_ROUNDS):
            contacts = contacts.take(np.flatnonzero(may_move[contacts.sides].any(axis=0)))
            # The first step mends an overlap within the promise, as a kept shot may have, and may turn bodies for that.
            if not (is_deep := contacts.gap < -PROMISED_SOLID_DEPTH * contacts.scale).any():
                self._note_shifts(origins)
                return
            depth = -float((contacts.gap / contacts.scale)[are_too_deep(contacts, contacts.gap)].sum())
            least, stale = (depth, 0) if depth < _HEADWAY * least else (least, stale + 1)
            if stale < _PATIENCE:
                members.position += self._pushes(contacts, may_move)
            else:
                stuck = np.intersect1d(contacts.sides[:, is_deep], np.flatnonzero(may_move))
                members.position[:, stuck] += self._lifts(stuck, random)
                least, stale = np.inf, 0
            contacts = self._contacts()
        depths = np.where(may_move[contacts.sides].any(axis=0), contacts.gap / contacts.scale, np.inf)
        if depths.min(initial=0.0) < -PROMISED_SOLID_DEPTH:
            row = int(depths.argmin())
            side = int(not may_move[contacts.sides[0, row]])
            self.stuck = int(contacts.sides[side, row]), finder.name_of(contacts, row, 1 - side)
        self._note_shifts(origins)

    def _pushes(self, contacts: ContactPoints, may_move: Flags) -> Floats:
        members = self._members
        shifts = pushed_apart(members, members.poses, contacts, contacts.gap, may_move, may_turn=False)[:3]
        limited: Floats = shifts * (1.0 / np.maximum(size(shifts) / members.reach, 1.0))
        return limited

    def _lifts(self, numbers: Indices, random: np.random.Generator) -> Floats:
        """Returns shifts that lead against gravity, and a little to a side."""
        members = self._members
        up = -members.gravity[:, numbers] / np.maximum(members.weight[numbers], TINY)
        ways = (up * random.uniform(0.5, 1.5, len(numbers)) + random.uniform(-0.1, 0.1, up.shape)) * members.free[
            :, numbers
        ]
        lifts: Floats = ways * (_LIFT * members.size[numbers])
        return lifts

    def _note_shifts(self, origins: Floats) -> None:
        members = self._members
        for number in np.flatnonzero((members.position != origins).any(axis=0)).tolist():
            trajectory, shift = members.bodies[number].trajectory, float(size(members.position - origins)[number])
            trajectory.pushed_out += shift
            trajectory.eased += shift
