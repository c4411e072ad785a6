"""Bounds the speed that a mover or a pusher can give a body. In a wedge, or at a hinge's dead centre, it has no end."""

import numpy as np

from ..core.arrays import Floats
from ..core.vector_arrays import size
from ..solid_contacts.contacts import ContactPoints
from ..solid_contacts.members import Members
from .contact_rows import ContactLaws

#: A multiple of the speed of what presses it: the most that a body gains. Beyond that it jams.
MOST_GAIN = 20.0
# A factor: one bounce at such a speed cannot raise the energy by so much, and only a wedge can.
_WEDGED = 1.5


def shares_kept(members: Members, laws: ContactLaws, contacts: ContactPoints, before: Floats, after: Floats) -> Floats:
    """Returns for each body the share of its motion that it may keep, after these contacts have changed that.

    One that is pressed may have all the energy that there was before, or that of the greatest gain. In a wedge it
    keeps none, since it would only rattle there.
    """
    shares: Floats = np.ones(len(members.mass))
    pushers = size(before[:3]) * ~members.is_member
    speeds = size(contacts.velocity) + pushers[contacts.sides].sum(axis=0)
    if not len(rows := np.flatnonzero(speeds)):
        return shares
    pressing, fastest = contacts.take(rows), np.zeros_like(shares)
    np.maximum.at(fastest, pressing.sides.ravel(), np.tile(speeds[rows], 2))
    energies, total = members.energies(after) * members.is_awake, members.energies(before) @ members.is_awake
    most = np.maximum(0.5 * members.mass * np.square(MOST_GAIN * fastest), total)
    if (is_over := (fastest > 0.0) & (energies > most) & ~members.is_fixed).any():
        law = laws.of(pressing)
        is_over[pressing.sides[:, (np.asarray(law.kick) > 0.0) | (np.asarray(law.restitution) > 1.0)]] = False
        shares[is_over] = np.sqrt(most[is_over] / energies[is_over]) * (energies[is_over] < _WEDGED * total)
    return shares
