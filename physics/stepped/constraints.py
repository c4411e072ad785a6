"""The contact constraint between a stepped body and a surface, or another body, that is near it."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ..core.model import Material
from ..core.projection import Plane
from ..core.segments import nearest_centre, offset_between
from ..core.tolerances import CLOSED, GLANCE, HOP, LEAST_LEVERAGE, ROUNDING
from ..core.vectors import ZERO, Vec, add, add_scaled, as_vec, dot, length, scale, sub
from ..kinematic.collider import KinematicCollider, mover_of
from ..kinematic.moving_ball import MovingBall
from ..kinematic.moving_triangle import Snapshot
from ..queries.contacts import Contact
from ..response.friction import slip
from ..response.hops import hop_speed
from ..response.materials import Mixed, mixed_between, mixed_with_surface, resting_friction
from .dynamic_body import DynamicBody

# A constraint stays active for this many steps after its last load, so that it survives a step's tremor.
_LINGERING = 3
# Sampled motion changes its speed by up to this share where two pieces meet, and that is no impact.
_SAMPLED_JOLT = 0.02


@dataclass(slots=True, eq=False)
class ImpulseBudget:
    """What the constraints on one faceted curve share, as impulses over the mass. See `smooth_facets`."""

    jolt: float = 0.0  # of the last crease, negative for a ridge
    hold: float = 0.0  # the stored load that may still keep the ball on the curve
    grip: float = 0.0  # the stored load that may still give friction


class ContactConstraint:
    """Keeps `body` out of `other`, or without one out of a surface. The normal points towards `body`."""

    __slots__ = (
        "bodies", "body", "budget", "contact", "force", "friction", "friction_force", "gap", "idle", "least_hop",
        "material", "mixed", "motion", "mover", "normal", "offset", "other", "radius", "residual_speed",
        "resting_friction",
    )  # fmt: skip

    contact: Contact  # a surface's
    offset: float  # a surface's: the least that the centre may have along the normal

    def __init__(self, body: DynamicBody, other: DynamicBody | None, material: Material) -> None:
        self.body, self.other, self.material = body, other, material
        self.normal, self.gap = ZERO, math.inf
        self.mover: KinematicCollider | None = None
        self.bodies: tuple[DynamicBody, ...]
        if other is None:
            self.bodies, self.radius, self.least_hop = (body,), body.radius, body.least_hop
            self.mixed = mixed_with_surface(body.mode, material)
            self.friction = self.resting_friction = self.mixed.friction
        else:
            self.bodies, self.radius = (body, other), min(body.radius, other.radius)
            self.least_hop = min(body.least_hop, other.least_hop)
            self.mixed = mixed = mixed_between(body.mode, other.mode)
            self.friction, self.resting_friction = mixed.friction, resting_friction(body.mode, other.mode, mixed)
        #: The other side's velocity and spin.
        self.motion = other.motion if other else [0.0] * 6
        #: The last step's load and friction, for a warm start.
        self.force, self.friction_force = 0.0, ZERO
        #: The steps since there was any load, and the closing speed that the last one left.
        self.idle, self.residual_speed = _LINGERING, 0.0
        self.budget: ImpulseBudget | None = None

    @classmethod
    def to_surface(cls, body: DynamicBody, contact: Contact, centre: Vec) -> "ContactConstraint":
        """Makes the constraint for a contact that was found from this centre."""
        mover = mover_of(contact.acting)
        made = cls(body, None, (mover or body.world).material_of(contact.acting))
        made.contact, made.mover, made.normal, made.gap = contact, mover, contact.normal, contact.distance - body.radius
        made.offset, made.motion[:3] = dot(contact.normal, centre) - made.gap, contact.velocity
        return made

    @property
    def is_active(self) -> bool:
        """Whether it has borne a load in the last few steps."""
        return self.idle < _LINGERING

    @property
    def is_closed(self) -> bool:
        """Whether the gap is small enough for an impulse to pass."""
        return self.gap <= CLOSED * self.radius

    @property
    def is_reached(self) -> bool:
        """Whether the body is really on it. The next facet of a fine curve is closed long before that."""
        return self.is_closed and (self.gap <= self.body.skin or self.force > 0.0 or self.budget is None)

    @property
    def is_resting(self) -> bool:
        """Whether it is closed, and neither closes nor opens fast enough for a hop."""
        return self.is_closed and abs(self.closing()) <= self.unseen_speed()

    def let_go(self) -> None:
        """Makes it inactive, and drops all that it has stored."""
        self.force, self.friction_force, self.idle, self.residual_speed = 0.0, ZERO, _LINGERING, 0.0
        self.budget = None

    def settle(self) -> None:
        """Makes it a resting contact, however fast it is closing now."""
        self.idle, self.residual_speed = 0, max(self.closing(), 0.0)

    def name_for(self, body: DynamicBody) -> str:
        """Returns the name of what is on the other side from this body."""
        if self.other:
            return self.other.name if body is self.body else self.body.name
        return (self.mover or body.world).name_of(self.contact.acting)

    def point(self, time: float) -> Vec:
        """Returns where the two touch. Against a mesh, that is where a capsule's lower sphere meets it extruded."""
        body, centre = self.body, self.body.position
        if self.other:
            centre = nearest_centre(centre, body.segment, self.other.position, self.other.segment)
        elif isinstance(self.mover, MovingBall):
            centre = nearest_centre(centre, body.segment, self.mover.centre_at(time), self.mover.segment)
        return add_scaled(centre, self.normal, -body.radius - min(self.gap, 0.0))

    def closing(self) -> float:
        """Returns the speed at which the gap shrinks."""
        a, b, (x, y, z) = self.body.motion, self.motion, self.normal
        return (b[0] - a[0]) * x + (b[1] - a[1]) * y + (b[2] - a[2]) * z

    def at_impact(self) -> Mixed:
        """Returns the coefficients for an impact at the present speeds."""
        mixed = self.mixed
        if not (mixed.restitution_falloff or mixed.friction_drop):
            return mixed
        velocity, spin = sub(self.body.velocity, as_vec(self.motion)), add(self.body.spin, as_vec(self.motion[3:]))
        return mixed.at(max(self.closing(), 0.0), length(slip(velocity, spin, self.normal)))

    def inverse_mass(self) -> float:
        """Returns the speed with which a unit of impulse parts the two. It is 0 if locked axes prevent that."""
        (x, y, z), (a, b, c) = self.normal, self.body.inverse_mass
        if self.other:
            d, e, f = self.other.inverse_mass
            a, b, c = a + d, b + e, c + f
        effective = x * x * a + y * y * b + z * z * c
        return effective if effective > LEAST_LEVERAGE * LEAST_LEVERAGE * (a + b + c) else 0.0

    def unseen_speed(self) -> float:
        """Returns the restitution threshold: up to this closing speed, the hop would be too small to see."""
        body, other = self.body, self.other
        if body.was_stepped or (other and other.was_stepped):
            # Steps leave a tremor in every direction, which is no impact either.
            pull = max(body.weight, other.weight if other else 0.0, HOP * self.radius)
        elif other is None:
            pull = -dot(self.normal, body.gravity)
        else:
            pull = abs(dot(self.normal, body.gravity if body.weight >= other.weight else other.gravity))
        pull = max(pull, self.force * self.inverse_mass(), 0.0)
        speed = hop_speed(pull, self.least_hop) + GLANCE * math.dist(body.motion[:3], self.motion[:3])
        own = math.hypot(*self.motion[:3])
        left_over = self.residual_speed + (_SAMPLED_JOLT * own if self.mover else 0.0)
        return speed + (GLANCE if self.mover else ROUNDING) * own + left_over * self.is_active

    def strikes(self) -> bool:
        """Whether it is closing fast enough for an impact."""
        closing = self.closing()
        if closing <= 0.0 or closing <= self.unseen_speed() or not self.inverse_mass():
            return False
        return not (self.body.mode.is_driven and self.is_brushed(self.body.velocity))

    def is_brushed(self, velocity: Vec) -> bool:
        """Whether it is an edge that the body would pass at this velocity, no deeper than a seam."""
        if self.other:
            return False
        turning = self.contact.turning(sub(velocity, self.contact.velocity))
        closing = self.contact.closing_speed(velocity)
        return closing * closing < 2.0 * (CLOSED + self.gap / self.radius) * dot(turning, turning)

    def shift_plane(self, position: Vec) -> Plane:
        """Returns the half-space of moves from this position that end outside the surface."""
        return self.contact.free_normal, (self.offset - dot(self.normal, position)) / self.contact.free_scale

    def surface_spin(self) -> Vec:
        """Returns the surface's angular velocity, times the body's radius."""
        if self.mover and isinstance(self.contact.acting, Snapshot):
            return scale(self.contact.acting.spin(), self.body.radius)
        return ZERO


def by_body(constraints: Iterable[ContactConstraint]) -> dict[DynamicBody, list[ContactConstraint]]:
    """Sorts constraints by the bodies that they act on."""
    found: dict[DynamicBody, list[ContactConstraint]] = {}
    for constraint in constraints:
        for body in constraint.bodies:
            found.setdefault(body, []).append(constraint)
    return found


def measure_pairs(pairs: list[ContactConstraint], places: Mapping[Any, Vec]) -> None:
    """Sets the gaps and the normals between bodies, as they are at these places."""
    for pair in pairs:
        body, other = pair.bodies
        x, y, z = offset_between(places[body], body.segment, places[other], other.segment)
        distance = math.hypot(x, y, z)
        pair.gap = distance - body.radius - other.radius
        pair.normal = (x / distance, y / distance, z / distance) if distance else (0.0, 0.0, 1.0)
