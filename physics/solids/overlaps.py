"""Pushes bodies out of each other. Only their poses change, so they do not burst apart."""

import numpy as np

from ..core.arrays import Flags, Floats
from ..core.graphs import connected
from ..heap.rows import ConstraintRows, Inertia, Limits
from ..solid_contacts.contacts import ContactPoints
from ..solid_contacts.members import Members, Poses
from ..solid_contacts.tolerances import DEEPEST_OVERLAP, KEPT_OVERLAP, TOUCHING
from .contact_rows import jacobian_of, solved

# A count: the most rounds of the solver.
_ROUNDS = 100
# In scales: the solve ends when a round changes no gap by more.
_SETTLED = 1e-4
# An exponent: bodies give way by this power of their inverse mass. With 1, it would take too long to lift a heavy one
# off light ones.
_BY_MASS = 0.5


def are_too_deep(contacts: ContactPoints, gaps: Floats) -> Flags:
    is_deep: Flags = gaps < -DEEPEST_OVERLAP * contacts.scale
    return is_deep


def _deep_bodies(members: Members, contacts: ContactPoints, gaps: Floats) -> Flags:
    """Returns the bodies on either side of the contacts that are too deep with these gaps."""
    is_deep: Flags = np.zeros_like(members.is_member)
    is_deep[contacts.sides.compress(are_too_deep(contacts, gaps), axis=1)] = True
    return is_deep


def jammed(members: Members, contacts: ContactPoints) -> Flags:
    """Returns the members that overlap something too deeply, and all that they touch through other members."""
    is_deep = _deep_bodies(members, contacts, contacts.gap)
    is_link = members.is_member[contacts.sides].all(axis=0) & (contacts.gap <= TOUCHING * contacts.scale)
    return connected(is_deep & members.is_member, contacts.sides.compress(is_link, axis=1))


def pushed_apart(
    members: Members, poses: Poses, contacts: ContactPoints, gaps: Floats, may_move: Flags, may_turn: bool = True
) -> Floats:
    """Returns the least moves that undo the overlaps of contacts with these gaps. Only bodies near a deep one move."""
    is_deep = _deep_bodies(members, contacts, gaps)
    is_moved = connected(is_deep & may_move, contacts.sides.compress(may_move[contacts.sides].all(axis=0), axis=1))
    if not len(chosen := np.flatnonzero(is_moved[contacts.sides].any(axis=0))):
        return np.zeros_like(members.motion)
    contacts = contacts.take(chosen)
    inertia = members.inertia_at(poses.turn, is_moved * members.mass ** (1.0 - _BY_MASS))
    rows = ConstraintRows(
        contacts.sides,
        jacobian_of(members, poses.position, contacts)[1],
        inertia if may_turn else Inertia(inertia.inverse_mass, np.zeros_like(inertia.inverse_inertia)),
    )
    table = np.zeros((11, len(chosen)), np.float32)
    table[0], table[10] = gaps[chosen] + KEPT_OVERLAP * contacts.scale, _SETTLED * contacts.scale
    Limits(*table[6:10]).most[:] = np.inf
    return rows.response(solved(rows, is_moved * members.mass**_BY_MASS, table, _ROUNDS)).astype(np.float64)
