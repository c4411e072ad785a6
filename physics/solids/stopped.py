"""Solids that have stopped. Nothing moves them but the Stop surface that has caught them, if that is a mover's."""

import numpy as np

from ..core.arrays import Floats
from ..core.model import Outcome
from ..core.rotation_arrays import rotation_vector
from ..core.triangle import Triangle
from ..heap.collider_table import ColliderTable, advanced, corner_motion_at
from ..kinematic.collider import KinematicCollider
from ..kinematic.moving_triangle import axes_of
from ..solid_contacts.contacts import ContactPoints
from ..solid_contacts.members import Members


class StoppedSolids:
    """They stay members, with no inverse mass, so that the others still meet them."""

    def __init__(self, members: Members, colliders: ColliderTable) -> None:
        self._members, self._colliders = members, colliders
        # For those that are carried: the mover and its triangle.
        self._carriers: dict[int, tuple[KinematicCollider, int]] = {}

    def add(self, number: int, outcome: Outcome, contacts: ContactPoints, time: float) -> None:
        """Stops a solid. One that is caught goes with the nearest Stop surface among these contacts."""
        members, colliders = self._members, self._colliders
        trajectory, is_free = members.bodies[number].trajectory, not members.is_jointed[number]
        trajectory.outcome, trajectory.outcome_time = outcome, time
        members.fix(number)
        if outcome is Outcome.CAUGHT and is_free:
            rows = np.flatnonzero((contacts.sides[0] == number) & (contacts.parts >= 0))
            rows = rows[colliders.stops[contacts.parts[rows]]]
            _, _, part, triangle = contacts.labels[:, rows[contacts.gap[rows].argmin()]].tolist()
            if isinstance(owner := colliders.parts[part].owner, KinematicCollider):
                self._carriers[number] = owner, triangle

    def absorb(self, other: "StoppedSolids") -> None:
        """Takes over those of another engine, which have just been made members."""
        for number in np.flatnonzero(other._members.is_fixed & other._members.is_member).tolist():
            self._members.fix(number)
        self._carriers |= other._carriers

    def carry(self, start: float, end: float) -> None:
        """Gives the carried solids that are awake the motions that keep them on their triangles through a step."""
        members, duration = self._members, end - start
        for number, (mover, triangle) in self._carriers.items():
            members.motion[:, number] = 0.0
            if members.is_awake[number] and mover.times[0] <= start < mover.times[-1]:
                motion = corner_motion_at(mover, np.array([triangle]), start)
                before, after = motion[0, :, :, 0], advanced(motion, duration)[0, :, :, 0]
                turn, arm = _axes_of(after) @ _axes_of(before).T, members.position[:, number] - before[:, 0]
                shift = (after[:, 0] - before[:, 0] + turn @ arm - arm) * members.free[:, number]
                members.motion[:, number] = np.append(shift, rotation_vector(turn)) / duration


def _axes_of(corners: Floats) -> Floats:
    """Returns three unit vectors that turn with a triangle, as columns. Its corners are columns too."""
    return np.array(axes_of(Triangle(corners.T.tolist()))).T
