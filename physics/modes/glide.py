"""Flight under gravity, and gliding without friction once the hops are too small to see."""

from ..core.arcs import Arc
from ..core.projection import project_to_halfspaces
from ..core.tolerances import LEVEL, still_speed
from ..core.triangle import FACE
from ..core.vectors import ZERO, Vec, length
from ..queries.contacts import Contact
from ..queries.sphere import Sphere
from ..response.reflection import redirected
from .bounce_threshold import BounceThreshold
from .constrained_arc import after_work, guided_arc, tangential
from .state import State


class Gliding:
    """Plans the arcs of a Reflect body under gravity."""

    def __init__(self, sphere: Sphere, gravity: Vec, threshold: BounceThreshold) -> None:
        self._sphere, self._gravity, self._weight = sphere, gravity, length(gravity)
        self._threshold = threshold

    def plan(self, state: State, duration: float) -> Arc | None:
        acceleration = self._take_hold(state)
        if not state.supports:
            return Arc(state.position, state.velocity, acceleration, duration, state.time)
        if length(acceleration) < LEVEL * self._weight:
            acceleration = ZERO
            if length(state.velocity) <= still_speed(self._weight, self._sphere.radius):
                return None
        return guided_arc(self._sphere, state, acceleration, duration, self._steer)

    def arrive(self, state: State, arc: Arc) -> None:
        if any(support.feature != FACE for support in state.supports):
            state.velocity = after_work(state, arc, self._gravity)

    def _take_hold(self, state: State) -> Vec:
        """Lets the body lie on each surface that it could not visibly leave. Returns its acceleration."""
        held: list[Contact] = []
        acceleration, state.supports = self._gravity, []
        while pressed := self._threshold.pressed(state.contacts, held, state.velocity, acceleration):
            held.append(pressed)
            state.velocity = redirected(state.velocity, tangential(held, state.velocity))
            acceleration, holding = self._supported(held, state.velocity)
            state.supports = [held[number] for number in holding]
        return acceleration

    def _supported(self, contacts: list[Contact], velocity: Vec) -> tuple[Vec, tuple[int, ...]]:
        """Returns the acceleration that the contacts leave of gravity, and the indices of those that bear a load."""
        planes = [contact.acceleration_plane(velocity) for contact in contacts if contact.free_scale]
        return project_to_halfspaces(self._gravity, planes) or (ZERO, tuple(range(min(len(planes), 3))))

    def _steer(self, supports: list[Contact], expected: Vec) -> tuple[Vec, bool]:
        velocity = tangential(supports, expected)
        return velocity, len(self._supported(supports, velocity)[1]) == len(supports)
