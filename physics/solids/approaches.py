"""How fast the contacts close, and which of them are impacts."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Flags, Floats
from ..core.vector_arrays import cross, dot, size
from ..solid_contacts.contacts import ContactPoints
from ..solid_contacts.members import Members
from ..solid_contacts.tolerances import TOUCHING
from .smooth_rolling import crease_sines, facet_jolts

# A contact that closes more slowly than gravity makes it in so many longest steps does not bounce. Steps could not show
# such a hop.
_UNSEEN_STEPS = 1.5
# The share of that speed which also holds across gravity.
_UNSEEN_ACROSS = 0.1
# In scales for each longest step: the same without any gravity.
_UNSEEN_DRIFT = 1e-3
# In scales: a ball that is this near to a facet, and does not strike it, rolls on it.
_SKIMMING = 0.03


class Approaches(NamedTuple):
    """For each contact."""

    closing: Floats
    #: The closing speed up to which it is resting contact.
    unseen: Floats
    #: How gravity speeds up its closing, if one side is a collider.
    pull: Floats
    is_closed: Flags
    is_loaded: Flags
    #: Whether it is a ball's, with the facet beyond a gentle crease.
    is_crease: Flags

    @property
    def is_blow(self) -> Flags:
        """Whether it is an impact, now or once it is closed."""
        return (self.closing > self.unseen) & ~self.is_loaded


def point_velocities(members: Members, contacts: ContactPoints, motion: Floats) -> tuple[Floats, Floats, Floats]:
    """Returns the arms and the spins of both sides, as (xyz, side, n), and the first's velocity against the second's.

    A ball's arm is zero, since its turning neither opens a gap nor closes one.
    """
    sides, own = contacts.sides, motion.take(contacts.sides, axis=1)
    arms = (contacts.point[:, None] - members.position.take(sides, axis=1)) * members.is_solid[sides]
    velocities = own[:3] + cross(own[3:], arms)
    return arms, own[3:], velocities[:, 0] - velocities[:, 1] - contacts.velocity


def approaches_of(members: Members, contacts: ContactPoints, motion: Floats) -> Approaches:
    (a, b), steps = contacts.sides, members.longest_steps()
    step, pull = np.minimum(steps[a], steps[b]), -dot(members.gravity.take(a, axis=1), contacts.normal)
    unseen = _UNSEEN_STEPS * step * np.maximum(np.abs(pull), _UNSEEN_ACROSS * members.weight[a])
    unseen += _UNSEEN_DRIFT * contacts.scale / step
    velocities = point_velocities(members, contacts, motion)[2]
    closing, is_loaded = -dot(velocities, contacts.normal), contacts.force.any(axis=0)
    if members.is_fixed.any():
        closing *= (members.is_member & ~members.is_fixed)[contacts.sides].any(axis=0)
    is_closed = contacts.gap <= TOUCHING * contacts.scale
    is_bearing = is_loaded | ((contacts.gap <= _SKIMMING * contacts.scale) & (closing <= unseen))
    sines = crease_sines(members, contacts, is_bearing)
    unseen += sines * size(velocities) + facet_jolts(members, contacts, motion, closing - unseen)
    return Approaches(closing, unseen, pull * (b == members.ground), is_closed, is_loaded, sines > 0.0)


def curving(members: Members, contacts: ContactPoints, motion: Floats) -> tuple[Floats, Floats]:
    """Returns the velocity and the acceleration of the first side's point against the second's.

    The acceleration is for bodies which keep their motions: it comes of their turning, and of a mover's acceleration.
    """
    (arms, spins, velocity), normal = point_velocities(members, contacts, motion), contacts.normal
    inwards = spins * dot(spins, arms) - arms * dot(spins, spins)
    acceleration = inwards[:, 0] - inwards[:, 1] - contacts.acceleration
    # A ball touches with ever new points, so none of it stays with the other side's point as that swings round.
    if not (is_solid := members.is_solid[contacts.sides[0]]).all():
        acceleration = np.where(is_solid, acceleration, normal * dot(acceleration, normal))
    other = spins[:, 1] + contacts.spin
    turning = cross(other + (spins[:, 0] - other) * contacts.share, normal)
    return velocity, acceleration + normal * (2.0 * dot(turning, velocity))
