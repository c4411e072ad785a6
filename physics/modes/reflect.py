"""Reflect in the event engine: it flies, is reflected, and glides once the hops are too small to see."""

from ..core.arcs import Arc
from ..core.model import Reflect
from ..core.tolerances import ROUNDING
from ..core.vectors import ZERO, length, multiply
from ..queries.contacts import Contact
from ..queries.sphere import Sphere
from ..response.bumpers import apply_still_bumpers
from ..response.reflection import Reflection, allowed, redirected, reflected
from .bounce_threshold import BounceThreshold
from .glide import Gliding
from .state import Mode, State, hardest, shown_normals


class Reflecting(Mode):
    """The event engine's side of a Reflect body."""

    has_memory = False

    def __init__(self, sphere: Sphere, settings: Reflect) -> None:
        self._sphere, self._settings = sphere, settings
        self._gravity = multiply(settings.gravity, sphere.free)
        self._threshold = BounceThreshold(sphere, self._gravity)
        self._law = Reflection(settings, sphere.radius, sphere.skin, sphere.free)
        self._gliding = Gliding(sphere, self._gravity, self._threshold)

    def respond(self, state: State) -> tuple[Contact, float] | None:
        velocity, contacts, world = state.velocity, state.contacts, self._sphere.world
        if not contacts:
            return None
        is_plain = len(contacts) == 1 and not self._settings.smooth_normals and not state.just_struck
        if is_plain and self._threshold.strikes(only := contacts[0], state):
            # The commonest impact, without the bookkeeping for several.
            leaving = reflected(velocity, [(only.free_normal, 0.0)])
            leaving = self._law.slowed(leaving, contacts, (world.material_of(only.acting),))
            state.velocity = apply_still_bumpers(world, leaving, contacts, contacts)
            return only, only.closing_speed(velocity)
        speed = length(velocity)
        closing = [c for c in contacts if c.closing_speed(velocity) > ROUNDING * speed * c.free_scale]
        if not closing:
            return None
        struck = [contact for contact in closing if self._threshold.strikes(contact, state)]
        if not struck:
            state.velocity = redirected(velocity, allowed(velocity, [c.velocity_plane() for c in contacts]))
            return None
        shown = shown_normals(self._sphere, state, contacts, struck if self._settings.smooth_normals else ())
        leaving = self._law.mirrored(velocity, contacts, shown)
        if not state.just_struck:
            leaving = self._law.slowed(leaving, struck, [world.material_of(contact.acting) for contact in struck])
        state.velocity = apply_still_bumpers(world, leaving, struck, contacts)
        return hardest(struck, velocity)

    def plan(self, state: State, duration: float) -> Arc | None:
        if self._gravity == ZERO:
            state.supports, moving = [], state.velocity != ZERO
            return Arc(state.position, state.velocity, ZERO, duration, state.time) if moving else None
        return self._gliding.plan(state, duration)

    def arrive(self, state: State, arc: Arc) -> None:
        self._gliding.arrive(state, arc)
