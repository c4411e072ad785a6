"""Slide without gravity, in the stepped engine."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..core.model import Slide
from ..core.tolerances import LEAST_LEVERAGE
from ..core.triangle import FACE, Triangle
from ..core.vectors import ZERO, Vec, scale
from ..queries.contacts import Contact
from ..response.sliding import Brushes, clip_velocity
from .constraints import ContactConstraint
from .contact_set import ContactSet
from .dynamic_body import DynamicBody
from .stepped_mode import SteppedMode, Surroundings

#: A body's constraints, each under the contact that it is from that body's side.
Sides = dict[Contact, ContactConstraint]


def sides_of(body: DynamicBody, constraints: Sequence[ContactConstraint]) -> Sides:
    """Turns the constraints that can block a body into contacts, which the laws of sliding and walking take."""
    sides = {_side(body, constraint): constraint for constraint in constraints}
    return {contact: constraint for contact, constraint in sides.items() if contact.free_scale >= LEAST_LEVERAGE}


def _side(body: DynamicBody, constraint: ContactConstraint) -> Contact:
    if constraint.other is None:
        return replace(constraint.contact, distance=body.radius)
    other, sign = (constraint.other, 1.0) if constraint.body is body else (constraint.body, -1.0)
    offset = scale(constraint.normal, sign * body.radius)
    contact = Contact.at(Triangle([other.position] * 3), FACE, body.position, offset, body.free)
    contact.velocity = other.velocity
    return contact


def brushing(sides: Sides) -> Brushes:
    """Makes the test for an edge that the body only brushes."""
    return lambda contact, velocity: sides[contact].is_brushed(velocity)


def activate(sides: Sides, contacts: Iterable[Contact]) -> None:
    """Keeps the constraints of these contacts active, so that the body goes on being stepped along them."""
    for contact in contacts:
        sides[contact].idle = 0


class SlideController(SteppedMode):
    """Sets the velocity by Slide's law at each step."""

    def __init__(self, contacts: ContactSet, settings: Slide) -> None:
        super().__init__(contacts)
        self._keep_speed = settings.keep_speed

    def drift_in_frame(self, velocity: Vec) -> Vec | None:
        # The velocity that it wants, and the speed that it keeps, are the world's.
        return None

    def before_impacts(self, island: Surroundings, time: float) -> None:
        # A body that starts against a surface has not struck it.
        body = self.body
        for constraint in self.contacts.surfaces:
            is_at_start = constraint.is_closed and constraint.closing() * (time - body.start) <= body.skin
            if is_at_start and constraint.strikes():
                constraint.settle()

    def steer(self, constraints: Sequence[ContactConstraint], time: float) -> None:
        body, sides = self.body, sides_of(self.body, constraints)
        clipped = clip_velocity(body.desired_velocity, list(sides), self._keep_speed, brushes=brushing(sides))
        body.velocity = clipped.velocity if clipped else ZERO
        activate(sides, clipped.guides if clipped else sides)
