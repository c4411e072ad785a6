"""A walker without ground. It steers as it wants but cannot push itself up, and it slides without friction."""

import math

from ..core.arcs import Arc, travel_time
from ..core.projection import project_to_halfspaces, project_unless_squeezed
from ..core.tolerances import CLEAR_SKINS, GLANCE, HEAD_ON, KINK, LEVEL, LONGEST_TURN, still_speed
from ..core.vectors import ZERO, Vec, across, add_scaled, dot, length, scale, unit
from ..queries.contacts import Contact
from ..queries.sphere import Sphere
from .constrained_arc import guided_arc, unsteered
from .state import State


def _without_twins(contacts: list[Contact]) -> list[Contact]:
    """Keeps the nearest of faces that differ only by rounding. It could not lean on one and stay out of the other."""
    kept: list[Contact] = []
    for contact in sorted(contacts, key=lambda contact: contact.distance):
        if all(math.dist(contact.free_normal, other.free_normal) > GLANCE for other in kept):
            kept.append(contact)
    return [contact for contact in contacts if contact in kept]


class Falling:
    """The law for a walker in the air, or on a slope that is too steep."""

    def __init__(self, sphere: Sphere, gravity: Vec, desired: Vec) -> None:
        """Takes the level velocity that the body wants."""
        self._sphere, self._gravity, self._desired = sphere, gravity, desired
        self._up, self._speed = unit(scale(gravity, -1.0)), length(desired)
        self._still = still_speed(length(gravity), sphere.radius)

    def plan(self, state: State, duration: float) -> Arc | None:
        """Returns the next arc for the event engine, or None if the body is wedged."""
        contacts = _without_twins(state.contacts)
        is_struck = any(c.closing_speed(state.velocity) > KINK * length(state.velocity) for c in contacts)
        velocity, leaned_on = self.steered(state.velocity, contacts, is_struck)
        state.velocity = velocity = ZERO if length(velocity) <= self._still else velocity
        held = [c for c in contacts if c.closing_speed(velocity) >= -GLANCE * length(velocity)]
        acceleration, state.supports = self._acceleration(velocity, held, leaned_on)
        if acceleration == ZERO and leaned_on:
            # Leaning on walls must not hold it up.
            acceleration, state.supports = self._acceleration(velocity, held, [])
        if acceleration == ZERO and length(velocity) <= math.sin(HEAD_ON) * self._speed:
            return None
        if any(wall not in state.supports for wall in leaned_on):
            brief = min(duration, LONGEST_TURN * self._sphere.radius / self._speed)
            # Wedged on the level, it would lose again in each of these arcs what speed it had gained.
            if velocity == ZERO and length(acceleration) * brief <= self._still and state.supports:
                return None
            # A fast walker that falls slowly down a corner must still get somewhere.
            least = travel_time(CLEAR_SKINS * self._sphere.skin, length(velocity), length(acceleration))
            duration = min(duration, max(brief, least))
        if state.supports:
            return guided_arc(self._sphere, state, acceleration, duration, unsteered)
        return Arc(state.position, velocity, acceleration, duration, state.time)

    def steered(self, velocity: Vec, contacts: list[Contact], is_struck: bool) -> tuple[Vec, list[Contact]]:
        """Returns the velocity nearest to the desired one that the surfaces leave it, and those in its way."""
        up, planes = self._up, [contact.velocity_plane() for contact in contacts]
        climb = dot(velocity, up)
        levels = [(unit(level), c.velocity) for c in contacts if length(level := across(c.free_normal, up)) > GLANCE]
        upright = [(level, dot(level, own)) for level, own in levels]
        steering, _ = project_unless_squeezed(self._desired, upright) or (ZERO, ())
        stopped, _ = project_unless_squeezed(add_scaled(steering, up, climb), planes) or (ZERO, ())
        if is_struck:
            climb = min(dot(stopped, up), max(climb, 0.0))
        found = project_to_halfspaces(
            add_scaled(self._desired, up, climb), [*planes, (up, climb), (scale(up, -1.0), -climb)]
        )
        # In a narrowing wedge only a great speed sideways would keep the rate of descent.
        if found is None or length(found[0]) > (1.0 + KINK) * length(velocity) + self._speed:
            return stopped, []
        pushing = [contacts[number] for number in found[1] if number < len(contacts)]
        return found[0], [contact for contact in pushing if contact.closing_speed(self._desired) > GLANCE * self._speed]

    def _acceleration(self, velocity: Vec, held: list[Contact], leaned_on: list[Contact]) -> tuple[Vec, list[Contact]]:
        """Returns the acceleration and the supports.

        It stays on what it leans on, so that the arc ends where that does.
        """
        planes = [contact.acceleration_plane(velocity) for contact in held]
        planes += [(scale(push, -1.0), -least) for push, least in (c.acceleration_plane(velocity) for c in leaned_on)]
        if all(dot(contact.free_normal, self._up) <= GLANCE for contact in held):
            planes.append((scale(self._up, -1.0), length(self._gravity)))
        acceleration, holding = project_to_halfspaces(self._gravity, planes) or (ZERO, ())
        bearing = [held[number] for number in holding if number < len(held) and held[number] not in leaned_on]
        return ZERO if length(acceleration) < LEVEL * length(self._gravity) else acceleration, (leaned_on + bearing)[:3]
