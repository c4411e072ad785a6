"""What a step of the solids means for single bodies: their impacts and nudges, how they end, and any breach."""

import numpy as np

from ..core.arrays import Flags, Floats
from ..core.graphs import firsts_of
from ..core.model import Impact, Nudge, Outcome
from ..core.tolerances import PROMISED_DEPTH
from ..core.vector_arrays import size
from ..core.vectors import Vec, add_scaled, as_vec, dot, scale, sub
from ..heap.rows import ConstraintRows
from ..response.materials import Mixed
from ..response.nudges import Blow, Motion, nudged, nudging_impulse
from ..solid_contacts.candidates import NO_PART
from ..solid_contacts.contacts import ContactPoints
from ..solid_contacts.members import Members
from ..solid_contacts.touch_finder import TouchFinder
from .contact_rows import ContactLaws, jacobian_of
from .impacts import Blows


class SolidEvents:
    """Writes them into the bodies' trajectories."""

    def __init__(self, members: Members, finder: TouchFinder, laws: ContactLaws) -> None:
        self._members, self._finder, self._laws = members, finder, laws

    def note_impacts(self, contacts: ContactPoints, blows: Blows, arriving: Floats, time: float) -> dict[int, Outcome]:
        """Records each body's hardest impact, and nudges it. Returns the outcomes of those that end there.

        `arriving` are the motions before the impacts.
        """
        members, speeds, endings = self._members, np.concatenate([blows.speeds, blows.speeds]), {}
        numbers = contacts.sides.ravel()
        order = np.flatnonzero((speeds > 0.0) & (members.is_awake & ~members.is_fixed)[numbers])
        order = order[np.lexsort((-speeds[order], numbers[order]))]
        before, after = members.speeds(arriving), size(members.motion[:3])
        for place in order[firsts_of(numbers[order])].tolist():
            (side, row), body = divmod(place, len(contacts)), members.bodies[numbers[place]]
            point, normal = (
                as_vec(contacts.point[:, row].tolist()),
                scale(contacts.normal[:, row].tolist(), 1 - 2 * side),
            )
            impact = Impact(time, point, normal, float(speeds[place]), self._finder.name_of(contacts, row, 1 - side))
            count = len(body.trajectory.impacts)
            if ending := body.note_impact(impact, before[body.number], after[body.number]):
                endings[body.number] = ending
            elif (nudge := body.nudge_at(count)) and len(body.trajectory.impacts) > count:
                contact = contacts.take(np.array([row]))
                if body.solid:
                    self._nudge_solid(contact, side, nudge, float(blows.impulses[row]))
                else:
                    self._nudge_ball(contact, side, nudge, arriving)
        return endings

    def _nudge_solid(self, contact: ContactPoints, side: int, nudge: Nudge, impulse: float) -> None:
        members, sign = self._members, 1 - 2 * side
        restitution = float(np.asarray(self._laws.of(contact).restitution)[0])
        change = nudging_impulse(nudge, scale(contact.normal[:, 0].tolist(), sign), impulse, restitution)
        axes, jacobian = jacobian_of(members, members.position, contact)
        inertia = members.inertia_at(members.turn, np.arange(len(members.radius)) == contact.sides[side, 0])
        impulses = np.einsum("jim,j->im", axes, scale(change, sign)).astype(np.float32)
        members.motion += ConstraintRows(contact.sides, jacobian, inertia).response(impulses)

    def _nudge_ball(self, contact: ContactPoints, side: int, nudge: Nudge, arriving: Floats) -> None:
        members, (number, other) = self._members, contact.sides[:: 1 - 2 * side, 0].tolist()
        body, law = members.store(number), self._laws.of(contact)
        restitution, friction, slip_share, kick, *rest = (float(np.asarray(each)[0]) for each in law[:7])
        mixed, normal = Mixed(restitution, friction, slip_share - 1.0, *rest), body.trajectory.impacts[-1].normal
        swing = np.cross(members.motion[3:, other], contact.point[:, 0] - members.position[:, other])
        velocity: Vec = as_vec((members.motion[:3, other] + swing + contact.velocity[:, 0]).tolist())
        may_yield = members.is_awake[other] and not members.is_fixed[other]
        share = members.mass[other] / (members.mass[number] + members.mass[other]) if may_yield else 1.0
        carrier, before = add_scaled(body.velocity, sub(velocity, body.velocity), share), arriving[:, number].tolist()
        motions = Motion(as_vec(before), scale(before[3:], body.radius)), Motion(body.velocity, body.spin)
        is_mirrored = body.mode.loses_whole_speed and other == members.ground
        blow = Blow(*motions, normal, carrier, mixed, kick, is_mirrored, [(normal, dot(normal, velocity))])
        velocity, spin = nudged(blow, nudge, body.mode, body.free)
        members.motion[:, number] = *velocity, *scale(spin, 1.0 / body.radius)

    def caught(self, contacts: ContactPoints, is_pressed: Flags) -> list[int]:
        """Returns the bodies that are pressed on a Stop surface, or have struck one."""
        if not (stops := self._finder.colliders.stops).any():
            return []
        may_stop = self._members.is_member & ~self._members.is_fixed
        is_caught = is_pressed & (contacts.parts >= 0) & stops[contacts.parts] & may_stop[contacts.sides[0]]
        numbers: list[int] = np.unique(contacts.sides[0, is_caught]).tolist()
        return numbers

    def note_breaches(self, contacts: ContactPoints, time: float) -> None:
        """Notes the overlaps that could not be undone, where they may break the promise."""
        members = self._members
        for row in np.flatnonzero(contacts.gap < -PROMISED_DEPTH * contacts.scale).tolist():
            side = int(not members.is_member[contacts.sides[0, row]])
            if (number := int(contacts.sides[side, row])) < len(members.bodies):
                members.bodies[number].note_breach(self._cause_of(contacts, row, number), time)

    def _cause_of(self, contacts: ContactPoints, row: int, number: int) -> str:
        """Names what a body overlaps in one contact. For a joint's limit, that is what presses it hardest."""
        is_limit = (contacts.sides[1] == self._members.ground) & (contacts.labels[3] == NO_PART)
        others = np.flatnonzero((contacts.sides == number).any(axis=0) & ~is_limit & (contacts.gap < 0.0))
        if is_limit[row] and len(others):
            row = int(others[contacts.gap[others].argmin()])
        return self._finder.name_of(contacts, row, int(contacts.sides[0, row] == number))
