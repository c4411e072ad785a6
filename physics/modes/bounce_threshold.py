"""Where bouncing ends and contact begins: at a hop too small to see."""

import math

from ..core.tolerances import GLANCE, HOP, ROUNDING
from ..core.vectors import ZERO, Vec, dot, length
from ..queries.contacts import Contact
from ..queries.sphere import Sphere
from .constrained_arc import continues, tangential
from .state import State

# Taking one more surface may cost this many times the speed that it is being left with.
_WEDGING = 2.0


class BounceThreshold:
    def __init__(self, sphere: Sphere, gravity: Vec) -> None:
        self._sphere, self._gravity, self._weight = sphere, gravity, length(gravity)
        self.least = max(HOP * sphere.radius, sphere.skin)

    def is_visible(self, speed: float, pull: float) -> bool:
        """For a speed off a surface and an acceleration back towards it."""
        return pull <= ROUNDING * self._weight or speed * speed >= 2.0 * pull * self.least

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
        """Of the other surfaces that the body could not visibly leave, the one that it is leaving slowest."""
        slowest, found = math.inf, None
        for contact in contacts:
            if contact not in held:
                push, least = contact.acceleration_plane(velocity)
                speed = abs(dot(push, velocity))
                lies = speed < slowest and not self.is_visible(speed, least - dot(push, acceleration))
                if lies and not (held and self._crosses(contact, held, velocity, speed)):
                    slowest, found = speed, contact
        return found

    def _crosses(self, contact: Contact, held: list[Contact], velocity: Vec, speed: float) -> bool:
        """Lying on two surfaces that are nearly one would take all the speed across their crease."""
        lost = math.dist(tangential(held, velocity), tangential([*held, contact], velocity))
        return lost > _WEDGING * speed and self.is_visible(lost / _WEDGING, self._weight)
