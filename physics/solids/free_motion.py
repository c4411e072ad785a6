"""What happens to the members' motions where nothing touches them: gravity, air, springs, damping and tumbling."""

import numpy as np

from ..core.arrays import Flags, Floats
from ..core.rotation_arrays import applied, mean_spins, undone
from ..core.vector_arrays import cross, dot
from ..response.air import after_air
from ..solid_contacts.members import Members, Poses


def kicked(members: Members, motion: Floats, poses: Poses, duration: float, is_in_flight: Flags) -> Floats:
    """Returns the motions after the forces that act in these poses have done so for a time. Sleepers feel none."""
    after, is_jointed = motion.copy(), members.is_jointed
    is_free = members.is_awake & ~is_jointed
    if len(own := np.flatnonzero(is_free & ~members.is_ballistic)):
        radius, is_spun = members.radius[own], is_in_flight[own] & ~members.is_solid[own]
        spin = motion[3:].take(own, axis=1) * (radius * is_spun)
        velocity, faded = after_air(members.air_of(own), motion[:3].take(own, axis=1), spin, duration)
        after[:3, own] = np.array(velocity) * members.free.take(own, axis=1)
        after[3:, own] += (np.array(faded) - spin) / radius
    after[:3] += members.gravity * (is_free * duration)
    if len(own := np.flatnonzero(members.is_awake & is_jointed)):
        freedom, weight = members.freedom.take(own, axis=1), members.unlocked_gravity[:, own] * members.mass[own]
        arm = applied(poses.turn.take(own, axis=0), members.centre_of_mass.take(own, axis=1))
        rate = dot(freedom, np.concatenate([weight, cross(arm, weight)])) * members.mobility[own]
        rate -= members.stiffness[own] * (poses.coordinate[own] - members.rest[own])
        kept = np.exp(-0.5 * duration * members.damping[own])
        after[:, own] = freedom * ((dot(freedom, motion.take(own, axis=1)) * kept + rate * duration) * kept)
    return after


def tumbling(members: Members, motion: Floats, duration: float) -> Floats:
    """Returns the mean motions over a step. The axis of an uneven solid wanders, and all else keeps its motion."""
    mean = motion.copy()
    if len(own := np.flatnonzero(members.is_uneven & members.is_awake)):
        turn, inertia, inverse = (
            each.take(own, axis=0) for each in (members.turn, members.own_inertia, members.own_inverse)
        )
        mean[3:, own] = applied(turn, mean_spins(undone(turn, motion[3:, own]), inertia, inverse, duration))
    return mean


def turned_with(members: Members, motion: Floats, poses: Poses) -> Floats:
    """Returns the motions that keep the members' angular momenta once they have turned into these poses."""
    after = motion.copy()
    if len(own := np.flatnonzero(members.is_uneven & members.is_awake)):
        before, turn = members.turn.take(own, axis=0), poses.turn.take(own, axis=0)
        momentum = applied(before, applied(members.own_inertia.take(own, axis=0), undone(before, motion[3:, own])))
        after[3:, own] = applied(turn, applied(members.own_inverse.take(own, axis=0), undone(turn, momentum)))
    return after
