"""Slide: always the direction nearest to the wish that enters no surface."""

import math

from ..core.arcs import Arc
from ..core.model import Slide
from ..core.projection import project_to_halfspaces
from ..core.tolerances import GLANCE, HEAD_ON, SAME_WALL
from ..core.vectors import ZERO, Vec, dot, length, with_length
from ..queries.contacts import Contact
from ..queries.sphere import Sphere
from .constrained_arc import guided_arc, tangential
from .state import Mode, State, hardest


def new_walls(state: State, speed: float) -> list[Contact]:
    """The surfaces that a body of this speed runs into, other than those that it is following."""
    return [
        contact
        for contact in state.contacts
        if contact.closing_speed(state.velocity) > GLANCE * speed
        and all(dot(contact.normal, support.normal) < math.cos(SAME_WALL) for support in state.supports)
    ]


class Sliding(Mode):
    def __init__(self, sphere: Sphere, settings: Slide, wish: Vec) -> None:
        self._sphere, self._keep_speed = sphere, settings.keep_speed
        self._wish, self._speed = wish, length(wish)

    def respond(self, state: State) -> tuple[Contact, float] | None:
        # A body that starts against a wall has not struck it.
        if state.arc is None:
            return None
        struck = new_walls(state, self._speed)
        return hardest(struck, state.velocity) if struck else None

    def plan(self, state: State, duration: float) -> Arc | None:
        allowed, holding = self._nearest_to_the_wish(state.contacts)
        if length(allowed) <= math.sin(HEAD_ON) * self._speed:
            return None
        state.supports = [state.contacts[number] for number in holding]
        if not holding:
            state.velocity = self._wish
            return Arc(state.position, self._wish, ZERO, duration, state.time)
        state.velocity = self._paced(allowed)
        return guided_arc(self._sphere, state, ZERO, duration, self._steer)

    def arrive(self, state: State, arc: Arc) -> None:
        state.velocity = self._paced(tangential(state.supports, self._wish))

    def _nearest_to_the_wish(self, contacts: list[Contact]) -> tuple[Vec, tuple[int, ...]]:
        planes = [contact.velocity_plane() for contact in contacts if contact.free_scale]
        return project_to_halfspaces(self._wish, planes) or (ZERO, ())

    def _paced(self, velocity: Vec) -> Vec:
        return with_length(velocity, self._speed) if self._keep_speed else velocity

    def _steer(self, supports: list[Contact], _expected: Vec) -> tuple[Vec, bool]:
        _, holding = self._nearest_to_the_wish(supports)
        return self._paced(tangential(supports, self._wish)), len(holding) == len(supports)
