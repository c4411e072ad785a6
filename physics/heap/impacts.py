"""The impacts at the end of a heap's step.

As in a small island, all contacts that are closing answer together, and then those that are closing after that. Where
several share a ball, each gets a part of its mass by its closing speed. So no round can add energy.
"""

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.tolerances import REST_CLIMB, TINY
from ..core.vector_arrays import dot
from ..response.materials import friction_at, restitution_at
from .coefficients import ANY_FRICTION, LASTING_FRICTION
from .contacts import Awake, Contacts
from .rows import TINY_SINGLE, ConstraintRows

# A count: the most rounds. The next step absorbs what is still closing after them.
_MOST_ROUNDS = 20
# They also end once no contact closes by more than this share of the fastest at first.
_FAINT = 0.1
# In steps: a hop that is briefer may end while its contact still counts as touched, and so give no impact.
_BRIEFEST_HOP = 4.0


def solve_impacts(
    awake: Awake, contacts: Contacts, touched: Indices, motion: Floats, residual: Floats, duration: float
) -> Floats:
    """Changes `motion`. Returns for each of the `touched` contacts its closing speed if it was struck, or else 0.

    `residual` is the closing speed that the step has left in each, which is no impact.
    """
    struck, least = np.zeros(len(touched)), residual + contacts.unseen_speed[touched]
    if not (contacts.closing(motion)[touched] > least).any():
        return struck
    sides, (_, jacobian, own) = contacts.sides.take(touched, axis=1), contacts.jacobian(touched)
    every = ConstraintRows(sides, jacobian, awake.inertia)
    coefficients = contacts.coefficients[:LASTING_FRICTION].take(touched, axis=1)
    inverse, faint = every.inverse_masses(), 0.0
    least[inverse[:, 0].sum(axis=0) == 0.0] = np.inf
    for _ in range(_MOST_ROUNDS):
        speeds = every.speeds(motion) - own
        chosen = np.flatnonzero(-speeds[0] > least)
        closing, slip = -speeds[0, chosen], speeds[1:].take(chosen, axis=1)
        if not len(chosen) or closing.max() < (faint := faint or _FAINT * closing.max()):
            break
        restitution, friction, slip_share, kick, falloff, drop, slip_speed = coefficients.take(chosen, axis=1)
        if falloff.any() or drop.any():
            restitution = restitution_at(restitution, falloff, closing)
            friction = friction_at(friction, drop, slip_speed, np.hypot(*slip))
        is_repeated, own_sides = struck[chosen] > 0.0, sides.take(chosen, axis=1)
        struck[chosen] = np.where(is_repeated, struck[chosen], closing)
        # A surface adds speed only once, as in `repeated_restitution`.
        leaving = np.where(is_repeated, closing * np.minimum(restitution, 1.0), np.maximum(closing * restitution, kick))
        if len(rows := np.flatnonzero(friction >= ANY_FRICTION)):
            leaving[rows], slip_share[rows] = _last_hops(
                awake, contacts, touched[chosen[rows]], leaving[rows], slip_share[rows], np.hypot(*slip)[rows], duration
            )
        splits = np.bincount(own_sides.ravel(), np.tile(closing, 2))[own_sides] / closing
        along, across = np.einsum("sim,sm->im", inverse.take(chosen, axis=2), splits)
        push, wanted = (closing + leaving) / along, slip * (slip_share / np.maximum(across, TINY))
        impulses = np.zeros((3, len(touched)), np.float32)
        impulses[0, chosen] = push
        impulses[1:, chosen] = -wanted * np.minimum(friction * push / np.maximum(np.hypot(*wanted), TINY_SINGLE), 1.0)
        motion += every.response(impulses)
    return struck


def _last_hops(
    awake: Awake, contacts: Contacts, rows: Indices, leaving: Floats, lost: Floats, slip: Floats, duration: float
) -> tuple[Floats, Floats]:
    """Returns the speeds at which Reflect balls leave surfaces, and the shares of their slip that they lose.

    Hops that are too brief for steps would each have cost the whole speed its share. So that is taken at once, and a
    ball that is then too slow rests, as in `Reflection.slowed`.
    """
    slots = contacts.sides[0, rows]
    pull = -dot(contacts.normal.take(rows, axis=1), awake.gravity.take(slots, axis=1))
    is_last = (leaving < _BRIEFEST_HOP * 0.5 * pull * duration) & (lost > 0.0)
    kept = (1.0 - lost) * np.minimum(contacts.unseen_speed[rows] / np.maximum(leaving, TINY), 1.0)
    kept *= np.square(kept * slip) >= 2.0 * awake.weight[slots] * REST_CLIMB * awake.radius[slots]
    return np.where(is_last, 0.0, leaving), np.where(is_last, 1.0 - kept, lost)
