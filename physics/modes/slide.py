"""Slide without gravity, in the event engine."""

import math

from ..core.arcs import Arc
from ..core.model import Slide
from ..core.tolerances import GLANCE, SAME_WALL
from ..core.vectors import ZERO, Vec, dot, length, with_length
from ..queries.contacts import Contact
from ..queries.sphere import Sphere
from ..response.sliding import Clipped, clip_velocity
from .constrained_arc import guided_arc, tangential
from .state import Mode, State, hardest

# A count: after so many arcs in a row that turn back, it keeps to the crease between them.
_MOST_REVERSALS = 8


def _turns_back(last: Arc, clipped: Clipped) -> bool:
    return dot(last.velocity, clipped.velocity) < 0.0


def new_walls(state: State, speed: float) -> list[Contact]:
    """Returns the surfaces that a body of this speed runs into, other than those that it is following."""
    return [
        contact
        for contact in state.contacts
        if contact.closing_speed(state.velocity) > GLANCE * speed
        and all(dot(contact.normal, support.normal) < math.cos(SAME_WALL) for support in state.supports)
    ]


class Sliding(Mode):
    """The event engine's side of a Slide body without gravity."""

    def __init__(self, sphere: Sphere, settings: Slide, desired: Vec) -> None:
        self._sphere, self._keep_speed = sphere, settings.keep_speed
        self._desired, self._speed = desired, length(desired)
        self._reversals = 0

    def respond(self, state: State) -> tuple[Contact, float] | None:
        # A body that starts against a wall has not struck it.
        if state.arc is None:
            return None
        struck = new_walls(state, self._speed)
        return hardest(struck, state.velocity) if struck else None

    def plan(self, state: State, duration: float) -> Arc | None:
        clipped = self._clip(state.contacts)
        self._reversals = self._reversals + 1 if state.arc and _turns_back(state.arc, clipped) else 0
        if state.arc and self._reversals > _MOST_REVERSALS:
            # A hollow crease is too slight for both sides to be touched at once, and each sends it back to the other.
            clipped = self._clip([*state.contacts, *state.supports])
            clipped = clipped._replace(is_blocked=clipped.is_blocked or _turns_back(state.arc, clipped))
        if clipped.is_blocked:
            return None
        state.velocity, state.supports = clipped.velocity, clipped.guides
        if not state.supports:
            return Arc(state.position, state.velocity, ZERO, duration, state.time)
        return guided_arc(self._sphere, state, ZERO, duration, self._steer)

    def arrive(self, state: State, arc: Arc) -> None:
        state.velocity = self._along(state.supports)

    def _clip(self, contacts: list[Contact]) -> Clipped:
        blocking = [contact for contact in contacts if contact.free_scale]
        return clip_velocity(self._desired, blocking, self._keep_speed) or Clipped(ZERO, [], True)

    def _along(self, supports: list[Contact]) -> Vec:
        """Returns its velocity while it is held to these surfaces."""
        velocity = tangential(supports, self._desired)
        return with_length(velocity, self._speed) if self._keep_speed else velocity

    def _steer(self, supports: list[Contact], _expected: Vec) -> tuple[Vec, bool]:
        return self._along(supports), len(self._clip(supports).guides) == len(supports)
