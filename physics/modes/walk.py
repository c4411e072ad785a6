"""Slide with gravity: it walks on ground that is level enough, takes steps, and otherwise falls."""

import math

from ..core.arcs import Arc
from ..core.model import Slide
from ..core.projection import project_to_halfspaces
from ..core.tolerances import FLAT, GLANCE, HEAD_ON, ROUNDING
from ..core.vectors import ZERO, Vec, add, dot, length, with_length
from ..queries.contacts import Contact
from ..queries.sphere import Sphere
from .constrained_arc import continues, guided_arc, tangential
from .fall import Falling
from .ground import Following, Ground
from .slide import new_walls
from .state import Mode, State, hardest


class Walking(Mode):
    def __init__(self, sphere: Sphere, settings: Slide, wish: Vec, drift: Vec) -> None:
        """It keeps `drift`, the level velocity of ground that it has left, until it lands."""
        self._sphere, self._keep_speed = sphere, settings.keep_speed
        self._ground = ground = Ground(sphere, settings, wish)
        self._falling = Falling(sphere, ground.gravity, ground.wish)
        self._drifting = None if drift == ZERO else Falling(sphere, ground.gravity, add(ground.wish, drift))

    def _following(self, state: State) -> Following:
        return lambda contact: continues(contact, state.supports[:1], self._sphere)

    def respond(self, state: State) -> tuple[Contact, float] | None:
        ground = self._ground
        if state.arc is None or ground.is_dropping:
            return None
        walls = new_walls(state, length(state.velocity))
        if ground.contact:
            struck = [wall for wall in walls if not ground.supports(wall, state.velocity, self._following(state))]
        else:
            struck = [wall for wall in walls if ground.threshold.strikes(wall, state)]
        return hardest(struck, state.velocity) if struck else None

    def plan(self, state: State, duration: float) -> Arc | None:
        ground = self._ground
        choices = ground.choices(state.contacts, state.velocity, self._following(state))
        if not choices:
            return (self._drifting or self._falling).plan(state, duration)
        self._drifting, up, heading = None, ground.up, ground.heading
        # The ground that rises most ahead is the one that enters none of the others.
        for contact in sorted(choices, key=lambda c: (round(dot(c.normal, heading) / GLANCE), -dot(c.normal, up))):
            velocity, supports = self._on(contact, state.contacts)
            if velocity != ZERO:
                state.velocity, state.supports = velocity, supports
                ground.walk_on(contact, velocity)
                return guided_arc(self._sphere, state, ZERO, duration, self._steer)
        state.supports = choices
        return None

    def arrive(self, state: State, arc: Arc) -> None:
        if self._ground.contact:
            state.velocity = self._on(state.supports[0], state.supports)[0]
        else:
            state.velocity = tangential(state.supports, state.velocity)

    def _on(self, under: Contact, contacts: list[Contact]) -> tuple[Vec, list[Contact]]:
        """The velocity along the ground that is nearest to its heading, and the surfaces that guide it."""
        ground = self._ground
        ahead, holds = ground.way_on(under)
        others = [contact for contact in contacts if contact is not under and contact.free_scale]
        # A seam in the ground is no wall to go along. If the next face rises a little, it walks on that.
        beside = [contact for contact in others if math.dist(contact.free_normal, under.free_normal) < FLAT]
        others = [contact for contact in others if contact not in beside]
        allowed, holding = project_to_halfspaces(ahead, [*(c.velocity_plane() for c in others), *holds]) or (ZERO, ())
        if not ground.speed or length(allowed) <= math.sin(HEAD_ON) or dot(allowed, ground.heading) < -GLANCE:
            return ZERO, []
        if rising := next((c for c in beside if dot(c.free_normal, allowed) < -ROUNDING), None):
            return self._on(rising, [contact for contact in contacts if contact is not under])
        share = 1.0 if self._keep_speed else length(allowed) * ground.share_of_speed(under, ahead)
        guiding = [others[number] for number in holding if number < len(others)]
        return with_length(allowed, ground.speed * share), [under, *guiding]

    def _steer(self, supports: list[Contact], _expected: Vec) -> tuple[Vec, bool]:
        ground = self._ground
        assert ground.contact is not None
        velocity, guiding = self._on(supports[0], supports)
        # Arcs grow short where an edge gets too steep, or overhangs, so that the change comes at its place.
        same = ground.is_walkable(supports[0]) == ground.is_walkable(ground.contact)
        return velocity, same and dot(supports[0].normal, ground.up) >= -GLANCE and len(guiding) == len(supports)
