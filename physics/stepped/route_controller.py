"""Follow with gravity, in the stepped engine: it keeps to its place on the plan, however its ground moves."""

from collections.abc import Sequence
from typing import cast

from ..core.vectors import ZERO, Vec, across, length, sub
from ..modes.fall import Falling
from ..modes.route import LEG, RouteGround, RouteWalk, Wish
from .constraints import ContactConstraint
from .contact_set import ContactSet
from .walk_controller import WalkController


class RouteController(WalkController):
    """Looks at its route as each step begins, and then walks or falls as any walker does."""

    ground_kind = RouteGround
    _ground: RouteGround

    def __init__(self, contacts: ContactSet, settings: RouteWalk) -> None:
        super().__init__(contacts, settings)
        self._route = settings.route
        # A copy that steers at the end of a step keeps the wish of the step's start.
        self._wish: Wish | None = None
        self._is_trial = False

    @property
    def drift(self) -> Vec:
        return ZERO

    def start_on(self, constraints: Sequence[ContactConstraint]) -> Vec:
        carrier = super().start_on(constraints)
        return sub(carrier, across(carrier, self._ground.up))

    def drift_in_frame(self, velocity: Vec) -> Vec | None:
        # Its route is in the world.
        return None

    def trial(self) -> "RouteController":
        twin = cast(RouteController, super().trial())
        twin._is_trial = True
        return twin

    def steer(self, constraints: Sequence[ContactConstraint], time: float, is_struck: bool = False) -> None:
        body = self.body
        if self._wish is None or not self._is_trial:
            pushed_at = max((length(constraint.contact.velocity) for constraint in constraints), default=0.0)
            self._wish = self._route.wish(body.position, time, pushed_at)
            self.steady_until = time + min(self._wish.arc.duration, LEG)
        arc, arriving, carried = self._wish.arc, body.velocity, self._carried()
        # What it must make good depends on the ground that it takes, so on new ground it is steered again.
        for _ in range(2):
            self._ground.head_for(sub(arc.velocity_at(time - arc.start), carried), self._wish.top_speed)
            self._falling = Falling(self._sphere, body.gravity, self._ground.desired)
            body.velocity = arriving
            super().steer(constraints, time, is_struck)
            if carried == (carried := self._carried()):
                break

    def _carried(self) -> Vec:
        """Returns the level velocity of its ground."""
        return across(self._carrier, self._ground.up) if self._ground.contact else ZERO
