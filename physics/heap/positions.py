"""Changes the moves of a heap's step until no ball ends in a surface or in another. Velocities stay as they are."""

import numpy as np

from ..core.arrays import Flags, Floats, Indices
from ..core.tolerances import EASED_OVERLAP, LEAST_LEVERAGE, MOST_OVERLAP, TINY
from ..core.vector_arrays import dot
from .contacts import Contacts

# In radii: the most by which a step may end in a surface. The rest of the promise is for sampling and for keys.
_MOST_DEPTH = 2.5e-3
# In radii: contacts with a wider gap are left out, until the others have been solved and they turn out too deep.
_IN_REACH = 0.08
# In radii: the most by which a contact may be pushed too far, or an impact would show a gap.
_MOST_SLACK = 0.01
# A count: the rounds between two tests for convergence.
_ROUNDS_BETWEEN_TESTS = 3
_AXES = np.arange(3)[:, None]


def solve_positions(contacts: Contacts, moves: Floats, mobility: Floats, rounds: int) -> tuple[Floats, Floats]:
    """Changes `moves`. Returns the gaps at the end, and each contact's push.

    `mobility` is how readily each slot gives way along each axis. A push is negative where the gap is still too deep.
    """
    allowed = _least_gaps(contacts)
    gaps = expected = contacts.gaps_after(moves)
    pushes, is_chosen, shifts = np.zeros_like(gaps), np.zeros(len(gaps), bool), np.zeros_like(moves)
    while rounds > 0 and (gaps < allowed).any():
        is_chosen |= gaps < _IN_REACH * contacts.radius
        chosen = np.flatnonzero(is_chosen)
        pushes[chosen], shifts, used = _iterate(
            contacts, chosen, expected[chosen], allowed[chosen], pushes[chosen], mobility, rounds
        )
        gaps, rounds = contacts.gaps_after(moves + shifts), rounds - used
    moves += shifts
    return gaps, np.where(gaps < allowed, -pushes - TINY, pushes)


def hold_back(contacts: Contacts, moves: Floats, is_held: Flags) -> Flags:
    """Takes away the moves of the slots `is_held`, and of all that would then end too deep, and adds those to it.

    It is the last resort in a jam. Returns which contacts are still too deep, as only a mover can make them.
    """
    allowed = np.minimum(_least_gaps(contacts), contacts.gap)
    while True:
        moves[:, is_held] = 0.0
        is_deep = contacts.gaps_after(moves) < allowed
        if is_held[sides := contacts.sides.compress(is_deep, axis=1)].all():
            return is_deep
        is_held[sides] = True


def _least_gaps(contacts: Contacts) -> Floats:
    gaps: Floats = contacts.radius * -MOST_OVERLAP
    gaps[contacts.pair_count :] *= _MOST_DEPTH / MOST_OVERLAP
    return gaps


def _iterate(
    contacts: Contacts, chosen: Indices, gaps: Floats, allowed: Floats, guess: Floats, mobility: Floats, rounds: int
) -> tuple[Floats, Floats, int]:
    """Iterates as `ConstraintRows.solve` does. Returns the pushes, the slots' shifts and the rounds used."""
    sides, normal, count = contacts.sides.take(chosen, axis=1), contacts.normal.take(chosen, axis=1), mobility.shape[1]
    places = (sides[:, None] + count * _AXES).reshape(6, -1)
    jacobian = np.concatenate([normal, -normal])
    response = jacobian * mobility.take(places)
    # A ball's mobility is multiplied by a bound on how many of its contacts push the same way.
    products = normal[(0, 1, 2, 0, 1, 2), :] * normal[(0, 1, 2, 1, 2, 0), :]
    sums = np.bincount(
        (sides[:, None] + count * np.arange(6)[:, None]).ravel(), np.tile(products.ravel(), 2), 6 * count
    )
    squares = np.square(sums.reshape(6, -1))
    splits = np.sqrt(squares[:3].sum(axis=0) + 2.0 * squares[3:].sum(axis=0))
    inverse = dot(dot(jacobian.reshape(2, 3, -1), response.reshape(2, 3, -1), 1), splits[sides])
    can_move = inverse > LEAST_LEVERAGE**2 * mobility.max(axis=0)[sides].sum(axis=0)
    masses = can_move / np.maximum(inverse, TINY)
    eased = contacts.radius[chosen] * EASED_OVERLAP
    eased[chosen.searchsorted(contacts.pair_count) :] = 0.0
    # The errors are aimed a little past what is allowed, so that rounding cannot leave them just short.
    errors, enough = (gaps + eased) * masses, (0.9 * allowed + eased) * masses
    loose = _MOST_SLACK * contacts.radius[chosen] * masses
    jacobian *= masses
    flat, pushes, ahead = places.ravel(), guess, guess
    for number in range(1, rounds + 1):
        shifts = np.bincount(flat, (response * ahead).ravel(), 3 * count)
        left = np.einsum("jm,jm->m", jacobian, shifts.take(places, mode="wrap")) + errors
        if not number % _ROUNDS_BETWEEN_TESTS and (left >= enough).all() and ((left <= loose) | (ahead <= 0.0)).all():
            break
        found = np.maximum(ahead - left, 0.0)
        change, pushes = found - pushes, found
        has_overshot = np.einsum("m,m,m->", ahead - found, change, inverse) > 0.0
        ahead = found if has_overshot or number == 1 else found + change
    return pushes, np.asarray(shifts, np.float64).reshape(3, -1), number
