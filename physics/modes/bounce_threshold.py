"""Sorts a body's contacts with still surfaces into impacts and resting contacts, by the height of the hop."""

import math

from ..core.tolerances import GLANCE, ROUNDING
from ..core.vectors import ZERO, Vec, dot, length
from ..queries.contacts import Contact
from ..queries.sphere import Sphere
from ..response.hops import least_hop, rises_to
from .constrained_arc import continues, tangential
from .state import State

# Taking one more surface may cost this many times the speed that it is being left with.
_WEDGING = 2.0


class BounceThreshold:
    """The restitution threshold of one body."""

    def __init__(self, sphere: Sphere, gravity: Vec) -> None:
        self._sphere, self._gravity, self._weight = sphere, gravity, length(gravity)
        self.least = least_hop(sphere.radius, sphere.skin)

    def is_visible(self, speed: float, pull: float) -> bool:
        """Whether a hop would show, given the speed off a surface and the acceleration back towards it."""
        return pull <= ROUNDING * self._weight or rises_to(self.least, speed, pull)

    def strikes(self, contact: Contact, state: State) -> bool:
        """Whether meeting this surface is an impact, or only gliding on to it."""
        closing = contact.closing_speed(state.velocity) / contact.free_scale
        if closing <= GLANCE * length(state.velocity):
            return False
        if self._gravity == ZERO:
            return True
        if state.supports and continues(contact, state.supports, self._sphere):
            return False
        pull = -dot(contact.free_normal, self._gravity)
        if state.arc is not None:
            pull = max(pull, -dot(contact.free_normal, state.arc.acceleration))
        return self.is_visible(closing, pull)

    def pressed(self, contacts: list[Contact], held: list[Contact], velocity: Vec, acceleration: Vec) -> Contact | None:
        """Returns the next surface to rest on: the one it leaves slowest, of those that it cannot visibly leave."""
        slowest, found = math.inf, None
        for contact in contacts:
            if contact not in held:
                normal, least = contact.acceleration_plane(velocity)
                speed = abs(dot(normal, velocity))
                lies = speed < slowest and not self.is_visible(speed, least - dot(normal, acceleration))
                if lies and not (held and self._crosses(contact, held, velocity, speed)):
                    slowest, found = speed, contact
        return found

    def _crosses(self, contact: Contact, held: list[Contact], velocity: Vec, speed: float) -> bool:
        """Whether the body passes over a slight crease. To lie on both its sides would take all the speed across it."""
        lost = math.dist(tangential(held, velocity), tangential([*held, contact], velocity))
        return lost > _WEDGING * speed and self.is_visible(lost / _WEDGING, self._weight)
