"""Records the steps of solids. Unlike a ball's, every slightest turn of theirs counts."""

import numpy as np

from ..core.arrays import Flags, Floats, Indices
from ..core.vector_arrays import size
from ..heap.recorder import UNMOVED, UNTURNED, Recorder
from ..solid_contacts.members import Members


class SolidRecorder(Recorder):
    """It holds back the moves of a body that is shown at rest, and adds them to the step in which that sets off."""

    def __init__(self, members: Members) -> None:
        super().__init__(members)
        self._members, self._held_back = members, np.zeros_like(members.motion)

    def begin(self, numbers: Indices) -> None:
        super().begin(numbers)
        self._held_back[:, numbers] = 0.0

    def copy_rests(self, other: "SolidRecorder", numbers: Indices) -> None:
        """Goes on showing at rest those of these bodies that another recorder does."""
        self.resting_since[numbers] = other.resting_since[numbers]
        self._resting_at[:, numbers] = other._resting_at[:, numbers]
        self._held_back[:, numbers] = other._held_back[:, numbers]

    def end_flights(self, chosen: Flags | Indices) -> None:
        """Makes these bodies start a new arc with their next step, since their motions have changed."""
        self._flies[chosen] = False

    def add_moves(self, start: float, duration: float, moves: Floats, is_free: Flags, of_joints: Floats) -> None:
        """Takes a step that begins where the members are. `of_joints` are the accelerations of joints."""
        members, is_resting = self._members, self.resting_since <= start
        moves, positions = moves + self._held_back, members.position - self._held_back[:3]
        stays = is_resting & (members.speeds(moves) <= UNMOVED * members.radius) & (size(moves[3:]) <= UNTURNED)
        self._held_back = moves * stays
        own = np.flatnonzero(members.is_awake & ~stays)
        flies = (is_free & ~is_resting & members.is_ballistic & ~(members.is_jointed | members.is_fixed))[own]
        pull = of_joints.take(own, axis=1)
        pull[:3] += members.gravity.take(own, axis=1) * (is_free & ~members.is_jointed)[own]
        motion = moves.take(own, axis=1) / duration - pull * (0.5 * duration)
        # A flight at a steady spin is one arc.
        is_new = ~(flies & self._flies[own]) | members.is_uneven[own]
        self._flies[own], self.resting_since[own] = flies, np.nan
        arcs = self._add(own[is_new], start, positions.take(own[is_new], axis=1))
        arcs["motion"] = np.concatenate([motion[:3], pull[:3], motion[3:], pull[3:]]).T[is_new].reshape(-1, 4, 3)
        arcs["is_step"] = True
