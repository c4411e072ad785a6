"""Sets up the contact solver for some contacts of solids, with their coefficients."""

from functools import cache

import numpy as np

from ..core.arrays import Floats
from ..core.model import Material
from ..core.vector_arrays import dot
from ..heap.balls import looked_up
from ..heap.coefficients import Coefficients, between_balls, on_surface
from ..heap.collider_table import ColliderTable
from ..heap.rows import ConstraintRows, Limits, Singles, axes_of, contact_jacobian
from ..solid_contacts.contacts import ContactPoints
from ..solid_contacts.members import Members

# A ratio of masses: beyond it, a heavy body that leans on a light one would take the solver too many rounds.
_CONTRAST = 12.0
# A count: the most times that the solver then goes back and forth between evened masses and the true ones.
_MOST_CYCLES = 5
# A count: its rounds each time.
_CYCLE_ROUNDS = 32


def solved(rows: ConstraintRows, masses: Floats, table: Singles, rounds: int) -> Singles:
    """Returns the impulses for a table of 11 rows: three of errors, three of a guess, the `Limits`, and a tolerance.

    `masses` are zero for the bodies that cannot move. Where they differ greatly, what is left of the errors is solved
    again with the light bodies made heavy, which passes loads through them quickly. This is multigrid, in mass.
    """
    errors, limits, settled = table[:3], Limits(*table[6:10]), table[10]
    pairs = masses[rows.sides]
    if not (is_uneven := (pairs > _CONTRAST * pairs[::-1]) & (pairs[::-1] > 0.0)).any():
        return rows.solve(errors, table[3:6], limits, settled, rounds)
    impulses = rows.solve(errors, table[3:6], limits, settled, min(rounds, 2 * _CYCLE_ROUNDS))
    evened = rows.with_mobilities(np.minimum(masses * (_CONTRAST / pairs[is_uneven].max()), 1.0))
    for _ in range(min(_MOST_CYCLES, rounds // _CYCLE_ROUNDS)):
        if rows.is_settled:
            break
        left = errors + rows.speeds(rows.response(impulses)) - evened.speeds(evened.response(impulses))
        impulses = evened.solve(left, impulses, limits, settled, _CYCLE_ROUNDS)
        impulses = rows.solve(errors, impulses, limits, settled, _CYCLE_ROUNDS)
    return impulses


def jacobian_of(members: Members, position: Floats, contacts: ContactPoints) -> tuple[Singles, Singles]:
    """Returns the contacts' axes and their Jacobian. A slider's side of that is projected on to its axis."""
    axes = axes_of(contacts.normal)
    jacobian = contact_jacobian(axes, contacts.point - position.take(contacts.sides, axis=1).swapaxes(0, 1))
    for side, numbers in enumerate(contacts.sides) if members.is_slider.any() else ():
        rows = np.flatnonzero(members.is_slider[numbers])
        along, own = members.freedom[:3, None, numbers[rows]], jacobian[6 * side : 6 * side + 3]
        own[:, :, rows] = along * dot(along, own[:, :, rows])
    return axes, jacobian


class ContactLaws:
    """Looks up the coefficients of contacts. Solids mix theirs as balls do."""

    def __init__(self, members: Members, colliders: ColliderTable) -> None:
        self._members, self._colliders, self._cached = members, colliders, cache(self._of_kinds)

    def of(self, contacts: ContactPoints) -> Coefficients:
        """Returns the coefficients, each as an array."""
        kinds = self._members.kind[contacts.sides].astype(np.intp)
        other = kinds.min(axis=0)
        others = np.where(other < 0, 2 * contacts.parts + 3, 2 * other)
        return Coefficients(*looked_up(self._cached, kinds.max(axis=0), others))

    def _of_kinds(self, kind: int, other: int) -> Coefficients:
        """`other` is twice a body's kind, or else it is odd and counts a plain surface and then the parts."""
        modes, (place, is_surface) = self._members.modes, divmod(other, 2)
        if not is_surface:
            return between_balls(modes[kind], modes[place])
        return on_surface(modes[kind], self._colliders.parts[place - 1].material if place else Material())
