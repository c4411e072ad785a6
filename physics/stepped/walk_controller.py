"""A walker among links that move. It chooses ground as it does among still surfaces, and goes with that ground."""

import math
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING

from ..core.model import Slide
from ..core.projection import project_unless_squeezed
from ..core.tolerances import CLOSED, GLANCE, LONE_HOP, MAX_STEP_DISTANCE
from ..core.vectors import ZERO, Vec, across, add, add_scaled, dot, length, multiply, scale, sub
from ..kinematic.snapshot_cast import FrozenSphere, Instant
from ..modes.fall import Falling
from ..modes.ground import Ground
from ..queries.contacts import Contact
from .slide_controller import Sides, clip_velocity, hold_all, sides_of

if TYPE_CHECKING:
    from .constraints import ContactConstraint
    from .dynamic_body import Traveller

# Steps leave a body a little deep or a little clear, so it feels its way with a sphere this much smaller.
_LEEWAY = 5.0 * CLOSED
# Ground goes on as a contact within this cosine of it: more than one step can turn round an edge.
_SAME_GROUND = math.cos(2.0 * MAX_STEP_DISTANCE)


class WalkController:
    def __init__(self, body: "Traveller", mode: Slide) -> None:
        self._body, self._keep_speed, free = body, mode.keep_speed, body.body.free
        self._instant = Instant(body.movers, body.start)
        sphere = FrozenSphere(body.world, (1.0 - _LEEWAY) * body.radius, body.skin, free, self._instant)
        self._airborne = Ground(sphere, mode, multiply(body.body.velocity, free))
        self._ground, self._falling = copy(self._airborne), Falling(sphere, body.gravity, self._airborne.wish)
        #: The link that it stands on, that ground's velocity or the last one's, and when they were found.
        self.under: ContactConstraint | None = None
        self._carrier, self._time = ZERO, body.start
        # The speed by which its ground has outrun a fall. It keeps its feet through a jolt that is like a step.
        self._lift, self._most_lift = 0.0, math.sqrt(2.0 * body.weight * max(mode.step_height, LONE_HOP * body.radius))

    @property
    def drift(self) -> Vec:
        """What it keeps in the air of the velocity of the ground that it has left."""
        return ZERO if self._ground.contact else across(self._carrier, self._ground.up)

    @property
    def is_on_a_step(self) -> bool:
        ground = self._ground
        return not ground.is_walkable(ground.contact) if ground.contact else ground.is_dropping

    def trial(self) -> "WalkController":
        """A copy, for the end of a step that may yet be taken again."""
        twin = copy(self)
        twin._ground = copy(self._ground)
        return twin

    def meet(self, constraints: Sequence["ContactConstraint"], time: float) -> None:
        """Before impacts are answered: new ground and steps are none. `constraints` are closed."""
        body, striking = self._body, sides_of(self._body, [k for k in constraints if k.other is None and k.strikes()])
        if not body.was_stepped:
            self._take_over([constraint for constraint in constraints if not constraint.strikes()], time)
        self._keep_up(time)
        ground = self._ground
        for contact, constraint in striking.items():
            if ground.is_dropping or (ground.contact and ground.supports(contact, body.velocity, self._follows)):
                constraint.settle()

    def _take_over(self, constraints: Sequence["ContactConstraint"], time: float) -> None:
        """From a time alone."""
        ground, velocity = copy(self._airborne), self._body.velocity
        still_drifts = math.dist(across(velocity, ground.up), add(ground.wish, self.drift)) < GLANCE * length(velocity)
        self._carrier, self._lift, self._ground = self.drift if still_drifts else ZERO, 0.0, ground
        self._time = self._instant.time = time
        if choices := ground.choices(list(sides_of(self._body, constraints)), velocity, self._follows):
            self._carrier = choices[0].velocity

    def _keep_up(self, time: float) -> None:
        self._ground.rise_by(dot(self._carrier, self._ground.up) * (time - self._time))
        self._lift = max(self._lift - self._body.weight * (time - self._time), -self._most_lift)
        self._time = self._instant.time = time

    def _follows(self, contact: Contact) -> bool:
        last = self._ground.contact
        return last is not None and dot(contact.normal, last.normal) >= _SAME_GROUND

    def steer(self, constraints: Sequence["ContactConstraint"], time: float, is_struck: bool = False) -> None:
        """Sets its velocity, and marks the links that guide it. `constraints` are closed."""
        body, ground = self._body, self._ground
        self._keep_up(time)
        sides = sides_of(body, constraints)
        if ground.contact and not any(map(self._follows, sides)):
            # A straight step leaves ground that bends away.
            bent = sides_of(
                body,
                [
                    constraint
                    for constraint in body.surfaces
                    if constraint.is_active and self._follows(constraint.contact)
                ],
            )
            sides.update(sorted(bent.items(), key=lambda side: side[1].gap)[:1])
        footholds = [
            contact
            for contact, constraint in sides.items()
            if (constraint.other is None or ground.is_walkable(contact)) and self._lift_on(contact) <= self._most_lift
        ]
        was_on_foot = ground.contact is not None
        choices = ground.choices(footholds, body.velocity, self._follows)
        if not choices:
            self.under = None
            body.velocity = self._in_the_air({c: k for c, k in sides.items() if k in constraints}, is_struck)
            return
        under, velocity = self._on_foot(choices, sides)
        self._lift = self._lift_on(under) if was_on_foot else 0.0
        self.under, self._carrier, body.velocity = sides[under], multiply(under.velocity, body.body.free), velocity
        self.under.idle = 0
        ground.walk_on(under, sub(velocity, self._carrier))

    def _lift_on(self, contact: Contact) -> float:
        if self._ground.contact is None:
            return 0.0
        return max(self._lift + dot(sub(self._carrier, contact.velocity), self._ground.up), 0.0)

    def _on_foot(self, choices: list[Contact], sides: Sides) -> tuple[Contact, Vec]:
        ground, free = self._ground, self._body.body.free

        def climb(contact: Contact) -> float:
            return contact.closing_speed(ground.wish) / max(dot(contact.normal, ground.up), GLANCE)

        standing = None
        # The ground that rises most is the one that enters none of the others.
        for under in sorted(choices, key=climb, reverse=True):
            (ahead, holds), carrier = ground.way_on(under), multiply(under.velocity, free)
            speed = ground.speed * (1.0 if self._keep_speed else ground.share_of_speed(under, ahead))
            walls = {contact: constraint for contact, constraint in sides.items() if contact is not under}
            velocity = clip_velocity(scale(ahead, speed), walls, carrier, holds, self._keep_speed)
            if velocity is None:
                continue
            if velocity != carrier and dot(sub(velocity, carrier), ground.heading) >= -GLANCE * speed:
                return under, velocity
            standing = standing or (under, clip_velocity(ZERO, walls, carrier, holds, False) or carrier)
        return standing or (choices[0], hold_all(sides, multiply(choices[0].velocity, free)))

    def _in_the_air(self, sides: Sides, is_struck: bool) -> Vec:
        up = self._ground.up
        frame = add_scaled(self.drift, up, max((dot(contact.velocity, up) for contact in sides), default=0.0))
        contacts = [replace(contact, velocity=sub(contact.velocity, frame)) for contact in sides]
        velocity = sub(self._body.velocity, frame)
        if (found := project_unless_squeezed(velocity, [contact.velocity_plane() for contact in contacts])) is None:
            return hold_all(sides, frame)
        if not is_struck:
            # It slides without friction, but never up.
            velocity = add_scaled(found[0], up, min(max(dot(velocity, up), 0.0) - dot(found[0], up), 0.0))
        velocity, _ = self._falling.steered(velocity, contacts, is_struck)
        for contact, constraint in zip(contacts, sides.values(), strict=True):
            if contact.closing_speed(velocity) >= -GLANCE * length(velocity):
                constraint.idle = 0
        return add(velocity, frame)
