"""Which members are awake: those that have moved of late, and those near them or near anything else that moves."""

import numpy as np

from ..core.arrays import Flags, Floats, Indices
from ..core.graphs import connected, grown
from ..core.tolerances import CALM_STEPS, SLEEPING, SLEEPING_TURN
from ..core.vector_arrays import size
from ..solid_contacts.contacts import ContactPoints
from ..solid_contacts.members import Members

# In longest steps: a body stays awake so long after a neighbour has calmed or gone, which shows whether it now falls.
_WATCHED_STEPS = 8.0
# A count: how many bodies deep the neighbours of a restless one stay awake. Those beyond bear their loads as if fixed.
_DEPTH = 2


class SolidSleep:
    """Keeps `is_awake` of the members."""

    def __init__(self, members: Members) -> None:
        self._members = members
        # For each body: how it has moved since it last counted as moving, and until when it is restless and awake.
        self._moved = np.zeros_like(members.motion)
        self._restless_until, self._awake_until = np.full((2, len(members.radius)), -np.inf)

    def stir(self, chosen: Indices | Flags, time: float) -> None:
        """Makes these bodies restless."""
        self._moved[:, chosen] = 0.0
        self._restless_until[chosen] = time + CALM_STEPS * self._members.longest_steps()[chosen]

    def note_step(self, moves: Floats, time: float) -> None:
        """Takes the moves of a step that has ended at this time."""
        members = self._members
        self._moved += moves
        has_turned = size(self._moved[3:]) > SLEEPING_TURN
        self.stir(((members.speeds(self._moved) > SLEEPING * members.radius) | has_turned) & members.is_member, time)

    def update(self, contacts: ContactPoints, is_struck: Flags, is_moving: Flags, time: float) -> Indices:
        """Wakes bodies and puts others to sleep, and returns those. `is_moving` has the pushers that move.

        A blow can run through all the calm bodies that touch the one that is struck, so those wake.
        """
        members, sides = self._members, contacts.sides
        is_restless = (self._restless_until > time) & members.is_member
        is_needed = grown(is_restless | is_moving, sides) & members.is_member
        is_needed[sides[0, contacts.surface.any(axis=0)]] = True
        links = sides.compress(members.is_member[sides].all(axis=0), axis=1)
        for _ in range(_DEPTH - 1):
            is_needed = grown(is_needed, links)
        is_hit = np.zeros_like(is_needed)
        is_hit[sides.compress(is_struck, axis=1)] = True
        if (is_hit := is_hit & members.is_member & ~is_restless).any():
            is_needed |= connected(is_hit, links.compress(~is_restless[links].any(axis=0), axis=1))
        np.copyto(self._awake_until, time + _WATCHED_STEPS * members.longest_steps(), where=is_needed)
        is_awake = (self._awake_until > time) & members.is_member
        calm = np.flatnonzero(members.is_awake & ~is_awake)
        members.is_awake[:], members.motion[:, calm] = is_awake, 0.0
        return calm
