"""Reflect: angle out equals angle in, until the hops are too small to see."""

from ..core.arcs import Arc
from ..core.model import Reflect
from ..core.projection import Plane, project_to_halfspaces
from ..core.tolerances import REST_CLIMB, ROUNDING
from ..core.vectors import ZERO, Vec, add_scaled, dot, length, multiply, scale, unit
from ..queries.contacts import Contact
from ..queries.shading import shading_normal
from ..queries.sphere import Sphere
from ..response.bumpers import apply_still_bumpers
from .bounce_threshold import BounceThreshold
from .glide import Gliding, redirected
from .state import Mode, State, hardest

# A wedge takes about 180 / its angle in degrees; a slot as wide as the sphere would never end.
_MOST_REFLECTIONS = 2000


class Reflecting(Mode):
    def __init__(self, sphere: Sphere, settings: Reflect) -> None:
        self._sphere, self._settings = sphere, settings
        self._gravity = multiply(settings.gravity, sphere.free)
        self._threshold = BounceThreshold(sphere, self._gravity)
        self._gliding = Gliding(sphere, self._gravity, self._threshold)

    def respond(self, state: State) -> tuple[Contact, float] | None:
        velocity = state.velocity
        is_plain = len(state.contacts) == 1 and not self._settings.smooth_normals and not state.just_struck
        if is_plain and self._threshold.strikes(only := state.contacts[0], state):
            leaving = self._slowed(reflected(velocity, [(only.free_normal, 0.0)]), state.contacts)
            state.velocity = apply_still_bumpers(self._sphere.world, leaving, state.contacts, state.contacts)
            return only, only.closing_speed(velocity)
        speed = length(velocity)
        closing = [c for c in state.contacts if c.closing_speed(velocity) > ROUNDING * speed * c.free_scale]
        if not closing:
            return None
        planes = [contact.velocity_plane() for contact in state.contacts]
        struck = [contact for contact in closing if self._threshold.strikes(contact, state)]
        if not struck:
            state.velocity = redirected(velocity, _allowed(velocity, planes))
            return None
        impact = hardest(struck, velocity)
        leaving = self._off_shading_normals(state, struck, planes) or reflected(velocity, planes)
        leaving = leaving if state.just_struck else self._slowed(leaving, struck)
        state.velocity = apply_still_bumpers(self._sphere.world, leaving, struck, state.contacts)
        return impact

    def plan(self, state: State, duration: float) -> Arc | None:
        if self._gravity == ZERO:
            moving = state.velocity != ZERO
            return Arc(state.position, state.velocity, ZERO, duration, state.time) if moving else None
        return self._gliding.plan(state, duration)

    def arrive(self, state: State, arc: Arc) -> None:
        self._gliding.arrive(state, arc)

    def _slowed(self, leaving: Vec, struck: list[Contact]) -> Vec:
        bounce = sum(self._sphere.world.material_of(contact.acting).bounce for contact in struck) / len(struck)
        bounciness, gravity = self._settings.bounciness * bounce, self._gravity
        if bounciness == 1.0:
            return leaving
        leaving = scale(leaving, bounciness)
        # The hops left out would each have cost the whole speed its share, and ended in rest.
        slow = dot(leaving, leaving) < 2.0 * length(gravity) * REST_CLIMB * self._sphere.radius
        if slow and not all(
            self._threshold.is_visible(dot(c.free_normal, leaving), -dot(c.free_normal, gravity)) for c in struck
        ):
            return ZERO
        return leaving

    def _off_shading_normals(self, state: State, struck: list[Contact], planes: list[Plane]) -> Vec | None:
        """The velocity that the shading normals give, unless it would enter a true surface."""
        if not self._settings.smooth_normals:
            return None
        sphere = self._sphere
        mirrors = [
            (unit(multiply(shading_normal(sphere.world, contact, state.touches, sphere.skin), sphere.free)), offset)
            if contact in struck
            else (push, offset)
            for contact, (push, offset) in zip(state.contacts, planes, strict=True)
        ]
        leaving = reflected(state.velocity, mirrors)
        least = -ROUNDING * length(leaving)
        return leaving if all(dot(push, leaving) - offset >= least for push, offset in planes) else None


def _allowed(velocity: Vec, planes: list[Plane]) -> Vec:
    found = project_to_halfspaces(velocity, planes)
    return ZERO if found is None else found[0]


def reflected(velocity: Vec, planes: list[Plane]) -> Vec:
    """Reflects off all approached planes together, again and again until none is approached."""
    if len(planes) == 1:
        normal, offset = planes[0]
        return add_scaled(velocity, normal, 2.0 * max(offset - dot(normal, velocity), 0.0))
    for _ in range(_MOST_REFLECTIONS):
        allowed = _allowed(velocity, planes)
        if allowed is velocity:
            return velocity
        velocity = add_scaled(scale(allowed, 2.0), velocity, -1.0)
    return _allowed(velocity, planes)
