"""Reflect's law: angle out equals angle in, an impact takes a share of the speed, and the last hop ends in rest."""

from collections.abc import Sequence

from ..core.model import Material, ModeSettings
from ..core.projection import Plane, project_to_halfspaces
from ..core.tolerances import KEPT_BY_A_GLANCE, REST_CLIMB, ROUNDING
from ..core.vectors import ZERO, Vec, add_scaled, dot, length, multiply, scale, unit, with_length
from ..queries.contacts import Contact
from .hops import hop_speed, least_hop, rises_to
from .materials import restitution_on
from .smooth_normals import off_smooth_normals

# A wedge takes about 180 / its angle in degrees. A slot as wide as the sphere would never end, and is cut off here.
_MOST_REFLECTIONS = 2000


class Reflection:
    """The law for one body. Both engines answer its impacts with surfaces through this."""

    def __init__(self, mode: ModeSettings, radius: float, skin: float, free: Vec) -> None:
        self._mode, self._free, self._gravity = mode, free, multiply(mode.gravity, free)
        self._least_hop = least_hop(radius, skin)
        self._resting_speed = hop_speed(length(self._gravity), REST_CLIMB * radius)

    def mirrored(self, velocity: Vec, contacts: Sequence[Contact], shown: list[Vec]) -> Vec:
        """Returns the velocity that leaves all the contacts without loss. `shown` has a normal for each."""

        def respond(normals: list[Vec]) -> tuple[Vec, None]:
            return reflected(velocity, [*map(self._mirror, contacts, normals)]), None

        return off_smooth_normals(respond, contacts, shown, velocity)[0]

    def _mirror(self, contact: Contact, normal: Vec) -> Plane:
        if normal == contact.normal:
            return contact.velocity_plane()
        free_normal = unit(multiply(normal, self._free))
        return free_normal, dot(free_normal, contact.velocity)

    def slowed(self, leaving: Vec, struck: Sequence[Contact], materials: Sequence[Material]) -> Vec:
        """Takes an impact's loss from a velocity that is in relation to the surface struck hardest."""
        kept = sum([restitution_on(self._mode, material) for material in materials]) / len(materials)
        if kept == 1.0:
            return leaving
        leaving = scale(leaving, kept)
        # The hops that are left out would each have cost the whole speed its share, and ended in rest.
        if length(leaving) < self._resting_speed and not all(self._hops_off(contact, leaving) for contact in struck):
            return ZERO
        return leaving

    def _hops_off(self, contact: Contact, leaving: Vec) -> bool:
        pull = -dot(contact.free_normal, self._gravity)
        is_wall = pull <= ROUNDING * length(self._gravity)
        return is_wall or rises_to(self._least_hop, dot(contact.free_normal, leaving), pull)


def allowed(velocity: Vec, planes: list[Plane]) -> Vec:
    """Returns the nearest velocity that enters none of the planes, or zero if there is none."""
    found = project_to_halfspaces(velocity, planes)
    return ZERO if found is None else found[0]


def reflected(velocity: Vec, planes: list[Plane]) -> Vec:
    """Reflects off all approached planes together, again and again until none is approached."""
    if len(planes) == 1:
        normal, offset = planes[0]
        return add_scaled(velocity, normal, 2.0 * max(offset - dot(normal, velocity), 0.0))
    for _ in range(_MOST_REFLECTIONS):
        stopped = allowed(velocity, planes)
        if stopped is velocity:
            return velocity
        velocity = add_scaled(scale(stopped, 2.0), velocity, -1.0)
    return allowed(velocity, planes)


def redirected(velocity: Vec, projected: Vec) -> Vec:
    """Returns a projected velocity with its speed given back, if the change of course is slight."""
    speed = length(velocity)
    return with_length(projected, speed) if length(projected) >= KEPT_BY_A_GLANCE * speed else projected
