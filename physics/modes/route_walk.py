"""Follow with gravity, in the event engine: a walker that is steered along its route."""

from ..core.arcs import Arc
from ..core.triangle import FACE
from ..core.vectors import ZERO, Vec, add_scaled, dot, length
from ..queries.contacts import Contact
from ..queries.sphere import Sphere
from .constrained_arc import guided_arc, unsteered
from .route import LEG, RouteGround, RouteWalk, Wish
from .state import State
from .walk import Walking


class RouteWalking(Walking):
    """Walks in short, straight legs. On an open face it takes its route's own curve, for as long as that lasts."""

    ground_kind = RouteGround
    _ground: RouteGround

    def __init__(self, sphere: Sphere, settings: RouteWalk) -> None:
        super().__init__(sphere, settings, ZERO, ZERO)
        self._route, self._is_in_the_open, self._leg_end = settings.route, False, 0.0

    def plan(self, state: State, duration: float) -> Arc | None:
        wish = self._route.wish(state.position, state.time)
        leg = wish.leg()
        self._leg_end = state.time + leg.duration
        self._ground.head_for(leg.velocity, wish.top_speed)
        self._prepare_fall()
        arc = super().plan(state, min(duration, leg.duration))
        self._is_in_the_open = arc is not None and self._is_free_to(wish, state)
        if arc is None:
            state.velocity = ZERO
        elif self._is_in_the_open:
            state.velocity, bend = (self._on(state.supports[0], level) for level in wish.arc[1:3])
            return guided_arc(self._sphere, state, bend, min(duration, wish.arc.duration), unsteered)
        return arc

    def arrive(self, state: State, arc: Arc) -> None:
        if not self._is_in_the_open:
            super().arrive(state, arc)

    def waits_until(self, state: State) -> float:
        return self._leg_end if self._leg_end > state.time else state.time + LEG

    def _is_free_to(self, wish: Wish, state: State) -> bool:
        """Whether it walks on one face, touches nothing else, and may go as fast as it wishes."""
        arc, under = wish.arc, self._ground.contact
        if under is None or state.contacts != [under] or under.feature != FACE or not self._ground.is_walkable(under):
            return False
        return max(length(arc.velocity), length(arc.velocity_at(arc.duration))) <= wish.top_speed

    def _on(self, face: Contact, level: Vec) -> Vec:
        """Returns the vector along a face that has this level part."""
        up = self._ground.up
        return add_scaled(level, up, -dot(face.normal, level) / dot(face.normal, up))
