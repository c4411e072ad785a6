"""The loads, the friction and the rolling resistance of lasting contact in one step."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Flags, Floats, Indices
from ..core.graphs import firsts_of
from ..core.tolerances import TINY
from ..core.vector_arrays import dot
from ..heap.rows import CoupledRows, Limits, turning_jacobian
from ..heap.velocities import JOLT_KEPT
from ..solid_contacts.contacts import ContactPoints
from ..solid_contacts.members import Members
from .approaches import curving
from .contact_rows import ContactLaws, jacobian_of, solved

# A count: the most rounds of the solver among bodies that move briskly. What it leaves is mended in the next steps.
_ROUNDS = 40
# The same among bodies that have nearly stopped, which would otherwise creep and never sleep.
_CALM_ROUNDS = 320
# In sizes for each longest step: bodies that are all slower have nearly stopped.
_CALM = 0.1
# In scales over a longest step: the solve ends when a round changes no speed by more.
_SETTLED = 5e-5


class Loads(NamedTuple):
    """What the contacts do in a step."""

    change: Floats  # of the motions
    forces: Floats  # for each contact, as a guess for the next step
    resistance: Floats  # for each body: the torque of rolling resistance, likewise
    losses: Floats  # for each contact: the energy that it has taken along its normal


def rounds_for(members: Members, contacts: ContactPoints, motion: Floats) -> int:
    """Returns the most rounds of the solver for these contacts."""
    is_brisk = members.speeds(motion) * members.longest_steps() > _CALM * members.size
    return _ROUNDS if is_brisk[contacts.sides].any() else _CALM_ROUNDS


def solve_loads(members: Members, laws: ContactLaws, contacts: ContactPoints, motion: Floats, duration: float) -> Loads:
    """Finds the impulses with which no contact ends the step deeper than it is, or than touching.

    `motion` is the mean in the step without them. They also answer for what the free forces have done to each body in
    its lag, which is the second half of its last step.
    """
    count, coefficients, steps = len(contacts), laws.of(contacts), members.longest_steps()
    axes, jacobian = jacobian_of(members, members.position, contacts)
    spans, usual = 0.5 * duration + members.lags[contacts.sides].max(axis=0), steps[contacts.sides].min(axis=0)
    guess = dot(axes, contacts.force[:, None])  # type: ignore[arg-type]
    loads = np.maximum(guess[0], 0.0)
    resisted, places, torques = _resisted(members, contacts, loads * coefficients.resistance)
    turning = turning_jacobian(axes.take(places, axis=2))
    turning[9:] = -turning[3:6]
    rows = CoupledRows(
        np.concatenate([contacts.sides, contacts.sides.take(places, axis=1)], axis=1),
        np.concatenate([jacobian, turning], axis=2),
        members.inertia_at(members.turn, members.is_awake),
    )
    table = np.zeros((11, count + len(places)), np.float32)
    errors, impulses, limits, settled = table[:3], table[3:6], Limits(*table[6:10]), table[10]
    errors[:] = rows.speeds(motion)
    own = curving(members, contacts, motion)[1] * (0.5 * duration) - contacts.velocity
    errors[:, :count] += dot(axes, own[:, None])  # type: ignore[arg-type]
    errors[0, :count] += np.maximum(contacts.gap, 0.0) / duration
    errors[:, count:] -= dot(turning[3:6], contacts.spin[:, None, places])  # type: ignore[arg-type]
    limits.most[:count], limits.friction[:count] = np.inf, coefficients.lasting_friction
    limits.most[count:] = limits.grip[count:] = torques * spans[places]
    limits.least[count:] = -limits.most[count:]
    impulses[:, :count] = guess * spans
    impulses[:, count:] = dot(turning[3:6], members.resistance[:, None, resisted]) * spans[places]  # type: ignore[arg-type]
    settled[:count] = contacts.scale * (_SETTLED / usual)
    settled[count:] = settled[places] / members.reach[resisted]
    found = solved(rows, members.mass * members.is_awake, table, rounds_for(members, contacts, members.motion))

    # A jolt is no guide to the next step's load.
    shares = np.minimum(1.0 / spans, loads / np.maximum(found[0, :count], loads * spans + TINY) + JOLT_KEPT / usual)
    resistance = np.zeros_like(members.resistance)
    resistance[:, resisted] = dot(turning[3:6], found[:, count:], 1) / spans[places]  # type: ignore[arg-type]
    change = rows.response(found)
    losses = -found[0, :count] * rows.speeds(members.motion + 0.5 * change)[0, :count]
    return Loads(change, dot(axes, found[:, :count], 1) * shares, resistance, losses)  # type: ignore[arg-type]


def _resisted(members: Members, contacts: ContactPoints, loads: Floats) -> tuple[Indices, Indices, Floats]:
    """Returns the bodies that meet rolling resistance, and for each its contact with the heaviest load, and the torque.

    The torque acts between the two sides of that contact, so that it leaves their angular momentum as it is.
    """
    numbers, loads = contacts.sides.ravel(), np.concatenate([loads, loads])
    torques = np.bincount(numbers, loads, len(members.radius)) * members.resisting_arm * members.is_awake
    is_resisted: Flags = torques[numbers] > 0.0
    order = np.flatnonzero(is_resisted)
    order = order[np.lexsort((-loads[order], numbers[order]))]
    heaviest = order[firsts_of(numbers[order])]
    return numbers[heaviest], heaviest % len(contacts), torques[numbers[heaviest]]
