"""The law of walking: what counts as ground, and how a walker moves on it. Both engines use it.

Ground is a surface that is level enough, a step that is being taken, or the brink of a hill that gets too steep.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from ..core.model import Slide
from ..core.tolerances import FLAT, FOOTHOLD, GLANCE, ROUNDING
from ..core.triangle import FACE
from ..core.vectors import ZERO, Vec, across, add_scaled, dot, length, multiply, scale, sub, unit
from ..queries.contacts import Contact
from ..queries.sphere import Sphere
from ..response.sliding import Brushes, Clipped, clip_velocity
from .bounce_threshold import BounceThreshold
from .stairs import Stairs

#: Whether a contact is the last ground going on.
Following = Callable[[Contact], bool]


class Walk(NamedTuple):
    """How a walker goes on from where it stands."""

    under: Contact
    velocity: Vec
    walls: list[Contact]  # those that it runs along, or is stopped by
    is_blocked: bool  # it makes no way of its own


def is_same_way(gravity: Vec, other: Vec) -> bool:
    """Whether a walker's up is the same under both. That is so too if there is none under either."""
    return length(sub(unit(gravity), unit(other))) <= GLANCE


class Ground:
    """One walker's relation to the ground: what it stands on, and the step that it is taking."""

    def __init__(self, sphere: Sphere, settings: Slide, desired: Vec) -> None:
        self._settings, self._skin = settings, sphere.skin
        self.gravity = multiply(settings.gravity, sphere.free)
        self.up = up = unit(scale(self.gravity, -1.0))
        # The upward part of the launch is only a jump at the launch.
        self.desired = across(desired, up) if length(across(desired, up)) > GLANCE * length(desired) else ZERO
        self.heading, self.speed = unit(self.desired), length(self.desired)
        self._stairs, self.threshold = (
            Stairs(sphere, up, settings.max_slope, settings.step_height),
            BounceThreshold(sphere, self.gravity),
        )
        #: What it walks on, the height of its last foothold, and the top of the step that it is climbing.
        self.contact: Contact | None = None
        self._foothold, self._top = 0.0, -math.inf
        self._may_rise, self._steps_down = True, False

    def take_gravity(self, sphere: Sphere, gravity: Vec) -> bool:
        """Goes on under a gravity of another strength. Returns False if it has another direction too."""
        if not is_same_way(gravity, self.gravity):
            return False
        self.gravity, self.threshold = gravity, BounceThreshold(sphere, gravity)
        return True

    @property
    def is_dropping(self) -> bool:
        """Whether it is dropping the rest of the way from an open tread, which is still a step down."""
        return self.contact is None and self._steps_down

    def is_walkable(self, contact: Contact) -> bool:
        return self._stairs.is_walkable(contact.normal)

    def rise_by(self, height: float) -> None:
        """Moves the remembered heights along with ground that moves."""
        self._foothold, self._top = self._foothold + height, self._top + height

    def choices(self, contacts: list[Contact], velocity: Vec, follows: Following) -> list[Contact]:
        """Returns the contacts that it may stand on. With none it is in the air."""
        up = self.up
        grounds = [contact for contact in contacts if self.supports(contact, velocity, follows)]
        if grounds and self.contact is None:
            # With a foothold found, a step that it has landed against is ground too.
            self.contact, self._foothold = grounds[0], max(dot(contact.point, up) for contact in grounds)
            grounds += [c for c in contacts if c not in grounds and self.supports(c, velocity, follows)]
        self._may_rise = bool(grounds)
        grounds = grounds or [contact for contact in contacts if self._is_brink(contact)]
        if not grounds:
            self.contact, self._top = None, -math.inf
        self._foothold = max((dot(c.point, up) for c in grounds if self.is_walkable(c)), default=self._foothold)
        return grounds

    def walk_on(self, contact: Contact, velocity: Vec) -> None:
        """Notes the ground that it has taken. `velocity` is in relation to that."""
        self.contact = contact
        self._steps_down = self._may_rise and dot(velocity, self.up) < 0.0 and not self.is_walkable(contact)

    def walk(self, choices: list[Contact], contacts: list[Contact], brushes: Brushes | None = None) -> Walk | None:
        """Chooses the ground to walk on and the velocity along it. Returns None if the surfaces leave no room.

        The ground that rises fastest under the body goes first, since walking on it enters none of the others.
        """
        standing = None
        for under in sorted(choices, key=self._rank):
            walk = self.walk_along(under, contacts, brushes)
            if walk and not walk.is_blocked:
                return walk
            standing = standing or walk
        return standing

    def _rank(self, contact: Contact) -> tuple[int, float]:
        """Of two that rise alike, the more level comes first."""
        upright = dot(contact.normal, self.up)
        climb = contact.closing_speed(self.desired) / max(upright, GLANCE)
        return -round(climb / (GLANCE * (self.speed or 1.0))), -upright

    def walk_along(self, under: Contact, contacts: list[Contact], brushes: Brushes | None = None) -> Walk | None:
        """Returns the velocity along one ground that is nearest to the heading. The body goes with that ground."""
        normal, up, keep_speed = under.free_normal, self.up, self._settings.keep_speed
        ahead = unit(add_scaled(scale(self.heading, max(dot(normal, up), 0.0)), up, -dot(normal, self.heading)))
        holds = [(normal, 0.0), (scale(normal, -1.0), 0.0), *([] if self._may_rise else [(scale(up, -1.0), 0.0)])]
        others = [contact for contact in contacts if contact is not under and contact.free_scale]
        # A seam in the ground is no wall to go along. If the next face rises a little, it walks on that.
        seams = [contact for contact in others if self._is_seam(contact, under)]
        walls, carrier = [contact for contact in others if contact not in seams], multiply(under.velocity, under.free)
        wanted = scale(ahead, self.speed_along(ahead, under))
        clipped = clip_velocity(wanted, walls, keep_speed, carrier, holds, brushes)
        if clipped is None:
            return None
        own = sub(clipped.velocity, carrier)
        if clipped.is_blocked or dot(own, self.heading) < -GLANCE * self.speed:
            pushed = clip_velocity(ZERO, walls, False, carrier, holds) or Clipped(carrier, [], True)
            return Walk(under, pushed.velocity, clipped.guides + pushed.guides, True)
        if rising := next((c for c in seams if dot(c.free_normal, own) < -ROUNDING * self.speed), None):
            return self.walk_along(rising, others, brushes)
        return Walk(under, clipped.velocity, clipped.guides, False)

    def speed_along(self, ahead: Vec, under: Contact) -> float:
        """Returns the speed that it wants in the direction in which this ground takes its heading."""
        is_slowed = self.is_walkable(under) and not self._settings.keep_speed
        return self.speed * dot(ahead, self.heading) if is_slowed else self.speed

    def _is_seam(self, contact: Contact, under: Contact) -> bool:
        is_level = math.dist(contact.free_normal, under.free_normal) < FLAT
        return is_level and math.dist(contact.velocity, under.velocity) <= GLANCE * self.speed

    def supports(self, contact: Contact, velocity: Vec, follows: Following) -> bool:
        """Whether the body can stand on this contact, or is stepping up or down over it."""
        stairs, up = self._stairs, self.up
        if self.is_walkable(contact):
            rising = -contact.closing_speed(velocity) if dot(sub(velocity, contact.velocity), up) > 0.0 else 0.0
            if self.contact is None and self.threshold.is_visible(max(rising, 0.0), length(self.gravity)):
                return False
            return contact.feature == FACE or self._holds_on(contact)
        if self.contact is None or not self._settings.step_height:
            return False
        following = follows(contact) and dot(contact.normal, up) > -GLANCE
        if dot(contact.normal, self.heading) >= 0.0:
            return following and stairs.goes_on_below(contact, self.heading, self._foothold)
        if following and dot(contact.point, up) <= self._top + self._skin:
            return True
        top = stairs.top_of(contact, self._foothold)
        self._top = self._top if top is None else top
        return top is not None

    def _holds_on(self, edge: Contact) -> bool:
        """Whether it stays on an edge. Where the ground ends it walks off, unless it is too slow to clear the edge."""
        turning = edge.turning(self.desired)
        pressed = dot(turning, turning) < -edge.distance * dot(edge.normal, self.gravity)
        if pressed or dot(edge.normal, self.heading) < -GLANCE:
            return True
        return self._stairs.goes_on_below(edge, self.heading, dot(edge.point, self.up))

    def _is_brink(self, contact: Contact) -> bool:
        """Whether a hill has just got too steep. It stays standing there, or it would slip and try again for ever."""
        firm = dot(contact.normal, self.up) >= math.cos(min(self._settings.max_slope + FOOTHOLD, 0.5 * math.pi))
        return self.contact is not None and firm and dot(contact.normal, self.heading) < 0.0
