"""The impacts at one instant.

The contacts that are struck answer together with those that bear a load, or that touch a collider. Other bodies that
only touch are struck in a later round, which is how a blow runs through a row of them.
"""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Flags, Floats, Indices
from ..core.graphs import components
from ..core.tolerances import TINY
from ..core.vector_arrays import dot
from ..heap.rows import CoupledRows, Limits, Singles
from ..response.materials import friction_at, restitution_at
from ..solid_contacts.contacts import ContactPoints
from ..solid_contacts.members import Members
from .approaches import Approaches, approaches_of
from .contact_rows import ContactLaws, jacobian_of, solved
from .wedges import shares_kept

# A count: the most rounds of impacts. The next step absorbs what is still closing after them.
_MOST_ROUNDS = 40
# A share of the hardest blow so far in its group: a contact that closes more slowly is left to the next step.
_FAINT = 0.1
# A count: the most rounds of the solver in each.
_SOLVER_ROUNDS = 96
# A share of the hardest blow among the bodies that answer together: the solve ends when no speed changes by more.
_SETTLED = 3e-4


class Blows(NamedTuple):
    """What the impacts have done."""

    #: For each contact: its closing speed if it was struck or else 0, and the impulse along its normal.
    speeds: Floats
    impulses: Floats
    #: For each body: whether it has answered.
    has_answered: Flags


def solve_impacts(members: Members, laws: ContactLaws, contacts: ContactPoints, approaches: Approaches) -> Blows:
    """Changes the members' motions, so that none of these closed contacts is struck any more."""
    blows = Blows(np.zeros(len(contacts)), np.zeros(len(contacts)), np.zeros_like(members.is_awake))
    is_pair = members.is_awake[contacts.sides].all(axis=0)
    takes_part, faint = approaches.is_loaded | ~is_pair, np.zeros(len(contacts))
    arriving = members.motion.copy()
    for number in range(_MOST_ROUNDS):
        is_struck = approaches.is_blow & (approaches.closing > faint) & members.is_awake[contacts.sides].any(axis=0)
        if not is_struck.any():
            break
        takes_part |= is_struck
        groups = components(contacts.sides.compress(takes_part & is_pair, axis=1), len(members.radius))
        groups = np.where(members.is_awake, groups, -1)[contacts.sides].max(axis=0)
        hardest = np.zeros(len(members.radius) + 1)
        np.maximum.at(hardest, groups[is_struck], approaches.closing[is_struck])
        chosen = np.flatnonzero(takes_part & (hardest[groups] > 0.0))
        is_first, speeds = blows.speeds[chosen] == 0.0, (approaches.closing * is_struck)[chosen]
        own = _Round(members, laws, contacts.take(chosen), speeds, is_first, not number)
        blows.impulses[chosen] += own.answer(groups[chosen], _SETTLED * hardest[groups[chosen]])
        faint = np.maximum(faint, _FAINT * hardest[groups])
        blows.speeds[chosen[is_first]] = speeds[is_first]
        blows.has_answered[contacts.sides.take(chosen, axis=1)] = True
        approaches = approaches_of(members, contacts, members.motion)
    members.motion *= shares_kept(members, laws, contacts, arriving, members.motion)
    return blows


class _Round:
    """Contacts that answer together. `speeds` has the closing speeds of those that are struck, and 0 for the rest."""

    def __init__(
        self,
        members: Members,
        laws: ContactLaws,
        contacts: ContactPoints,
        speeds: Floats,
        is_first: Flags,
        may_close: bool,
    ) -> None:
        self._members, coefficients = members, laws.of(contacts)
        axes, jacobian = jacobian_of(members, members.position, contacts)
        self._rows = CoupledRows(contacts.sides, jacobian, members.inertia_at(members.turn, members.is_awake))
        self._before = self._rows.speeds(members.motion) - dot(axes, contacts.velocity[:, None])  # type: ignore[arg-type]
        is_struck, slip = speeds > 0.0, np.hypot(*self._before[1:])
        restitution = restitution_at(coefficients.restitution, coefficients.restitution_falloff, speeds)
        friction = friction_at(coefficients.friction, coefficients.friction_drop, coefficients.slip_speed, slip)
        # A surface adds speed only once, as in `repeated_restitution`.
        powered = np.maximum(speeds * restitution, coefficients.kick * is_struck)
        self._leaving = np.where(is_first, powered, speeds * np.minimum(restitution, 1.0))
        self._is_powered = self._leaving > speeds
        # A contact that was opening may be left closing, for the next round. Held shut, it would cost an elastic solid.
        is_parting = may_close & ~(is_struck | contacts.force.any(axis=0)) & (self._before[0] > 0.0)
        self._leaving -= is_parting * np.minimum(restitution, 1.0) * self._before[0]
        self._friction = np.where(is_struck, friction, coefficients.lasting_friction)
        self._slip_share = np.where(is_struck, coefficients.slip_share, 1.0)

    def answer(self, groups: Indices, settled: Floats) -> Floats:
        """Applies the impulses, and returns their parts along the normals."""
        members, rows, table = self._members, self._rows, np.zeros((11, len(groups)), np.float32)
        errors, limits = table[:3], Limits(*table[6:10])
        errors[0], errors[1:] = self._before[0] - self._leaving, self._before[1:] * self._slip_share
        limits.most[:], limits.friction[:], table[10] = np.inf, self._friction, settled
        impulses = solved(rows, members.mass * members.is_awake, table, _SOLVER_ROUNDS)
        impulses *= self._without_gain(impulses, groups)
        members.motion += rows.response(impulses)
        return np.asarray(impulses[0], np.float64)

    def _without_gain(self, impulses: Singles, groups: Indices) -> Floats:
        """Returns the share of its impulse that each contact may have, so that no group gains energy.

        With friction or several contacts, Newton's law of restitution alone can ask for a gain.
        """
        changes = self._rows.speeds(self._rows.response(impulses))
        taken, given = (
            np.bincount(groups, (impulses * each).sum(axis=0))[groups] for each in (-2.0 * self._before, changes)
        )
        shares = np.maximum(taken, 0.0) / np.maximum(np.maximum(given, taken), TINY)
        return np.where(np.bincount(groups, self._is_powered)[groups] > 0.0, 1.0, shares)
