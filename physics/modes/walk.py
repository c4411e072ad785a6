"""Slide with gravity, in the event engine: it walks where it has ground, and otherwise falls."""

from ..core.arcs import Arc
from ..core.model import Slide
from ..core.tolerances import GLANCE
from ..core.vectors import ZERO, Vec, add, dot, length, multiply
from ..queries.contacts import Contact
from ..queries.sphere import Sphere
from .constrained_arc import continues, guided_arc, tangential
from .fall import Falling
from .ground import Following, Ground
from .slide import new_walls
from .state import Mode, State, hardest


class Walking(Mode):
    """The event engine's side of a walker."""

    ground_kind = Ground

    def __init__(self, sphere: Sphere, settings: Slide, desired: Vec, drift: Vec) -> None:
        """Takes the `drift`: the level velocity of ground that it has left, which it keeps until it lands."""
        self._sphere = sphere
        self._ground, self._drift = self.ground_kind(sphere, settings, desired), drift
        self._prepare_fall()

    def take_gravity(self, settings: Slide) -> bool:
        if is_alike := self._ground.take_gravity(self._sphere, multiply(settings.gravity, self._sphere.free)):
            self._prepare_fall()
        return is_alike

    def _prepare_fall(self) -> None:
        ground = self._ground
        self._falling = Falling(self._sphere, ground.gravity, add(ground.desired, self._drift))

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
            return self._falling.plan(state, duration)
        if self._drift != ZERO:
            self._drift = state.drift = ZERO
            self._prepare_fall()
        walk = ground.walk(choices, state.contacts)
        if walk is None or walk.is_blocked:
            state.supports = choices
            return None
        state.velocity, state.supports = walk.velocity, [walk.under, *walk.walls]
        ground.walk_on(walk.under, walk.velocity)
        return guided_arc(self._sphere, state, ZERO, duration, self._steer)

    def arrive(self, state: State, arc: Arc) -> None:
        if self._ground.contact:
            state.velocity = self._along(state.supports)[0]
        else:
            state.velocity = tangential(state.supports, state.velocity)

    def _along(self, supports: list[Contact]) -> tuple[Vec, int]:
        """Returns its velocity on the first of the supports, and how many of them guide it."""
        walk = self._ground.walk_along(supports[0], supports)
        return (walk.velocity, 1 + len(walk.walls)) if walk and not walk.is_blocked else (ZERO, 0)

    def _steer(self, supports: list[Contact], _expected: Vec) -> tuple[Vec, bool]:
        ground = self._ground
        assert ground.contact is not None
        velocity, guiding = self._along(supports)
        # Arcs grow short where an edge gets too steep, or overhangs, so that the change comes at its place.
        same = ground.is_walkable(supports[0]) == ground.is_walkable(ground.contact)
        return velocity, same and dot(supports[0].normal, ground.up) >= -GLANCE and guiding == len(supports)
