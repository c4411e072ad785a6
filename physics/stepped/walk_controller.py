"""A walker in the stepped engine. It chooses ground as it does among still surfaces, and goes with that ground."""

import math
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace

from ..core.model import Slide
from ..core.projection import project_unless_squeezed
from ..core.tolerances import CLOSED, GLANCE, LONE_HOP, MAX_STEP_DISTANCE, NEAR
from ..core.vectors import ZERO, Vec, across, add, add_scaled, dot, length, multiply, sub
from ..kinematic.snapshot_cast import FrozenSphere, Instant
from ..modes.fall import Falling
from ..modes.ground import Ground, Walk
from ..modes.stairs import FURTHEST_FOOT
from ..queries.contacts import Contact
from ..response.hops import hop_speed
from .constraints import ContactConstraint
from .contact_set import ContactSet
from .slide_controller import Sides, SlideController, activate, brushing, sides_of
from .stepped_mode import Surroundings

# In radii. Steps leave a body a little deep or a little clear, so it feels for stairs with a sphere this much smaller.
_LEEWAY = 5.0 * CLOSED
# Ground goes on as a contact within this cosine of it: more than one step can turn round an edge.
_SAME_GROUND = math.cos(2.0 * MAX_STEP_DISTANCE)


class WalkController(SlideController):
    """Sets the velocity by the laws of walking and falling at each step."""

    ground_kind = Ground

    def __init__(self, contacts: ContactSet, settings: Slide) -> None:
        super().__init__(contacts, settings)
        body = self.body
        self._instant = Instant(contacts.movers, body.start)
        self._sphere = sphere = FrozenSphere(
            body.world, (1.0 - _LEEWAY) * body.radius, body.skin, body.free, self._instant
        )
        self.feels_for = FURTHEST_FOOT * settings.step_height + NEAR * body.radius
        self._airborne = self.ground_kind(sphere, settings, body.desired_velocity)
        self._ground, self._falling = copy(self._airborne), Falling(sphere, body.gravity, self._airborne.desired)
        # The velocity of its ground or of the last one, and when that was found.
        self._carrier, self._time = ZERO, body.start
        # The velocity of the last gliding colliders in whose frame it was simulated.
        self._frame_velocity = ZERO
        # The speed by which its ground has outrun a fall. It keeps its feet through a jolt that is like a step.
        self._lag = 0.0
        self._most_lag = hop_speed(body.weight, max(settings.step_height, LONE_HOP * body.radius))

    @property
    def drift(self) -> Vec:
        return ZERO if self._ground.contact else across(self._carrier, self._ground.up)

    @property
    def must_be_stepped(self) -> bool:
        """Whether it is on its way up or down a step."""
        ground = self._ground
        return not ground.is_walkable(ground.contact) if ground.contact else ground.is_dropping

    def start_on(self, constraints: Sequence[ContactConstraint]) -> Vec:
        """Returns the velocity of the ground that it starts on, since a walker goes with its ground."""
        grounds = [contact for contact in sides_of(self.body, constraints) if self._ground.is_walkable(contact)]
        if under := max(grounds, key=lambda contact: dot(contact.velocity, self._ground.up), default=None):
            self._carrier = multiply(under.velocity, self.body.free)
        return self._carrier

    def drift_in_frame(self, velocity: Vec) -> Vec | None:
        self._frame_velocity = velocity
        return ZERO if self._ground.contact else across(sub(self._carrier, velocity), self._ground.up)

    def trial(self) -> "WalkController":
        twin = copy(self)
        twin._ground = copy(self._ground)
        return twin

    def before_impacts(self, island: Surroundings, time: float) -> None:
        """Takes the ground that it walks on to, and the steps that it climbs, as resting contacts."""
        super().before_impacts(island, time)
        body = self.body
        own = [constraint for constraint in island.closed if body in constraint.bodies]
        striking = sides_of(body, [c for c in own if c.other is None and c.strikes()])
        if not body.was_stepped:
            self._take_over([c for c in own if not c.strikes()], time)
        self._keep_up(time)
        ground = self._ground
        for contact, constraint in striking.items():
            if ground.is_dropping or (ground.contact and ground.supports(contact, body.velocity, self._follows)):
                constraint.settle()

    def _take_over(self, constraints: Sequence[ContactConstraint], time: float) -> None:
        """Finds its ground, or its drift, again after the event engine has moved it."""
        ground, velocity = copy(self._airborne), self.body.velocity
        found = sub(across(velocity, ground.up), ground.desired)
        drifts = (across(carrier, ground.up) for carrier in (self._carrier, self._frame_velocity))
        self._carrier = next((drift for drift in drifts if math.dist(found, drift) < GLANCE * length(velocity)), ZERO)
        self._lag, self._ground = 0.0, ground
        self._time = self._instant.time = time
        if choices := ground.choices(list(sides_of(self.body, constraints)), velocity, self._follows):
            self._carrier = choices[0].velocity

    def _keep_up(self, time: float) -> None:
        """Moves what it remembers on to this time."""
        self._ground.rise_by(dot(self._carrier, self._ground.up) * (time - self._time))
        self._lag = max(self._lag - self.body.weight * (time - self._time), -self._most_lag)
        self._time = self._instant.time = time

    def _follows(self, contact: Contact) -> bool:
        """Whether this is its last ground going on."""
        last = self._ground.contact
        return last is not None and dot(contact.normal, last.normal) >= _SAME_GROUND

    def answer_surfaces(
        self, constraints: Sequence[ContactConstraint], struck: Mapping[ContactConstraint, float], time: float
    ) -> bool:
        self.steer(constraints, time, is_struck=True)
        return False

    def steer(self, constraints: Sequence[ContactConstraint], time: float, is_struck: bool = False) -> None:
        body, ground = self.body, self._ground
        self._keep_up(time)
        sides = sides_of(body, constraints)
        if ground.contact and not any(map(self._follows, sides)):
            # A straight step leaves ground that bends away.
            bent = sides_of(body, [c for c in self.contacts.surfaces if c.is_active and self._follows(c.contact)])
            sides.update(sorted(bent.items(), key=lambda side: side[1].gap)[:1])
        footholds = [
            contact
            for contact, constraint in sides.items()
            if (constraint.other is None or ground.is_walkable(contact)) and self._lag_on(contact) <= self._most_lag
        ]
        was_on_foot = ground.contact is not None
        if not (choices := ground.choices(footholds, body.velocity, self._follows)):
            self.ground = None
            body.velocity = self._in_the_air({side: c for side, c in sides.items() if c in constraints}, is_struck)
            return
        squeezed = Walk(choices[0], multiply(choices[0].velocity, body.free), list(sides), True)
        under, body.velocity, walls, _ = ground.walk(choices, list(sides), brushing(sides)) or squeezed
        activate(sides, [under, *walls])
        self._lag = self._lag_on(under) if was_on_foot else 0.0
        self.ground, self._carrier = sides[under], multiply(under.velocity, body.free)
        ground.walk_on(under, sub(body.velocity, self._carrier))

    def _lag_on(self, contact: Contact) -> float:
        """Returns how much faster than a fall it would have to go down, to stand on this."""
        if self._ground.contact is None:
            return 0.0
        return max(self._lag + dot(sub(self._carrier, contact.velocity), self._ground.up), 0.0)

    def _in_the_air(self, sides: Sides, is_struck: bool) -> Vec:
        """Returns its velocity by the law of falling, which holds in the frame of its drift and of what lifts it."""
        up = self._ground.up
        frame = add_scaled(self.drift, up, max((dot(contact.velocity, up) for contact in sides), default=0.0))
        contacts = [replace(contact, velocity=sub(contact.velocity, frame)) for contact in sides]
        velocity = sub(self.body.velocity, frame)
        if (found := project_unless_squeezed(velocity, [contact.velocity_plane() for contact in contacts])) is None:
            activate(sides, sides)
            return frame
        if not is_struck:
            # It slides without friction, but never up.
            velocity = add_scaled(found[0], up, min(max(dot(velocity, up), 0.0) - dot(found[0], up), 0.0))
        velocity, _ = self._falling.steered(velocity, contacts, is_struck)
        for contact, constraint in zip(contacts, sides.values(), strict=True):
            if contact.closing_speed(velocity) >= -GLANCE * length(velocity):
                constraint.idle = 0
        return add(velocity, frame)
