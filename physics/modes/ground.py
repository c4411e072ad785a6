"""What a walker stands on: ground that is level enough, a step that it is taking, or the brink of a steep hill."""

import math
from collections.abc import Callable

from ..core.model import Slide
from ..core.projection import Plane
from ..core.tolerances import FOOTHOLD, GLANCE
from ..core.triangle import FACE
from ..core.vectors import ZERO, Vec, across, add_scaled, dot, length, multiply, scale, sub, unit
from ..queries.contacts import Contact
from ..queries.sphere import Sphere
from .bounce_threshold import BounceThreshold
from .stairs import Stairs

#: Whether a contact is the last ground going on.
Following = Callable[[Contact], bool]


class Ground:
    def __init__(self, sphere: Sphere, settings: Slide, wish: Vec) -> None:
        self._settings, self._skin = settings, sphere.skin
        self.gravity = multiply(settings.gravity, sphere.free)
        self.up = up = unit(scale(self.gravity, -1.0))
        # The upward part of the wish is only a jump at the launch.
        self.wish = across(wish, up) if length(across(wish, up)) > GLANCE * length(wish) else ZERO
        self.heading, self.speed = unit(self.wish), length(self.wish)
        self._stairs, self.threshold = (
            Stairs(sphere, up, settings.max_slope, settings.step_height),
            BounceThreshold(sphere, self.gravity),
        )
        #: What it walks on, the height of its last foothold, and the top of the step that it is climbing.
        self.contact: Contact | None = None
        self._foothold, self._top = 0.0, -math.inf
        self._may_rise, self._steps_down = True, False

    @property
    def is_dropping(self) -> bool:
        """From an open tread it drops the rest of the way, and that is still a step."""
        return self.contact is None and self._steps_down

    def is_walkable(self, contact: Contact) -> bool:
        return self._stairs.is_walkable(contact.normal)

    def rise_by(self, height: float) -> None:
        """With ground that moves."""
        self._foothold, self._top = self._foothold + height, self._top + height

    def choices(self, contacts: list[Contact], velocity: Vec, follows: Following) -> list[Contact]:
        """Those that it may stand on. With none it is in the air."""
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
        """`velocity` is in relation to the contact."""
        self.contact = contact
        self._steps_down = self._may_rise and dot(velocity, self.up) < 0.0 and not self.is_walkable(contact)

    def way_on(self, contact: Contact) -> tuple[Vec, list[Plane]]:
        """The direction along it that is nearest to the heading, and the velocities that keep the body on it."""
        normal, up = contact.free_normal, self.up
        ahead = unit(add_scaled(scale(self.heading, max(dot(normal, up), 0.0)), up, -dot(normal, self.heading)))
        planes = [(normal, 0.0), (scale(normal, -1.0), 0.0)]
        return ahead, planes if self._may_rise else [*planes, (scale(up, -1.0), 0.0)]

    def share_of_speed(self, contact: Contact, ahead: Vec) -> float:
        """What is left of it without `keep_speed`."""
        return dot(ahead, self.heading) if self.is_walkable(contact) else 1.0

    def supports(self, contact: Contact, velocity: Vec, follows: Following) -> bool:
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
        """Where the ground ends it walks off, unless it is too slow to clear the edge."""
        turning = edge.turning(self.wish)
        pressed = dot(turning, turning) < -edge.distance * dot(edge.normal, self.gravity)
        if pressed or dot(edge.normal, self.heading) < -GLANCE:
            return True
        return self._stairs.goes_on_below(edge, self.heading, dot(edge.point, self.up))

    def _is_brink(self, contact: Contact) -> bool:
        """Where a hill gets too steep it keeps its footing, or it would slip and try again for ever."""
        firm = dot(contact.normal, self.up) >= math.cos(min(self._settings.max_slope + FOOTHOLD, 0.5 * math.pi))
        return self.contact is not None and firm and dot(contact.normal, self.heading) < 0.0
