"""A link joins a body in a huddle to a surface or another body that is near it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from ..core.model import Material, Slide
from ..core.projection import Plane
from ..core.tolerances import CLOSED, GLANCE, HOP, JUMPED_INTO, LEAST_LEVERAGE, NEAR, ROUNDING
from ..core.triangle import FACE
from ..core.vectors import ZERO, Vec, add_scaled, dot, scale, sub
from ..kinematic.collider import KinematicCollider
from ..kinematic.moving_triangle import Snapshot
from ..queries.contacts import Contact, without_seams
from ..response.precedence import give_precedence, has_precedence
from .dynamic_body import Traveller

# A link still counts as bearing for this many steps after its last load.
_LINGERING = 3
# Sampled motion changes its speed by up to this share where two pieces meet, and that is no blow.
_SAMPLED_JOLT = 0.02
# Still surfaces are not looked for again within this share of the radius.
_SAME_PLACE = 0.01


@dataclass(slots=True, eq=False)
class ImpulseBudget:
    """What the links to one curve share, as speeds: see `facets`."""

    jolt: float = 0.0  # of the last crease, negative for a ridge
    hold: float = 0.0  # the load that may still keep the ball on
    grip: float = 0.0  # and that may still give friction


class ContactConstraint:
    """The normal points towards `body`. Without `other`, it is a surface."""

    __slots__ = (
        "bodies",
        "body",
        "budget",
        "contact",
        "force",
        "friction",
        "friction_force",
        "gap",
        "idle",
        "material",
        "motion",
        "mover",
        "normal",
        "offset",
        "other",
        "radius",
        "residual_speed",
        "restitution",
        "spin_bounce",
    )  # fmt: skip

    contact: Contact  # a surface's
    offset: float  # a surface's: the least that the centre may have along the normal

    def __init__(self, body: Traveller, other: Traveller | None, material: Material) -> None:
        self.body, self.other, self.material = body, other, material
        self.bodies: tuple[Traveller, ...] = (body, other) if other else (body,)
        self.normal, self.gap = ZERO, math.inf
        self.mover: KinematicCollider | None = None
        #: The other side's velocity and spin.
        self.motion = other.motion if other else [0.0] * 6
        #: The last step's load and friction, the steps since there was any, and the closing speed that it left.
        self.force, self.friction_force, self.idle, self.residual_speed = 0.0, ZERO, _LINGERING, 0.0
        self.budget: ImpulseBudget | None = None
        ball, self.friction, self.spin_bounce = body.ball, 0.0, 0.0
        if other is None:
            self.radius, self.restitution = body.radius, body.restitution * material.bounce
            if ball:
                self.friction, self.spin_bounce = ball.friction * material.friction, ball.spin_bounce
        else:
            self.radius, self.restitution = min(body.radius, other.radius), 0.5 * (body.restitution + other.restitution)
            if ball and other.ball:
                self.friction = 0.5 * (ball.friction + other.ball.friction)
                self.spin_bounce = 0.5 * (ball.spin_bounce + other.ball.spin_bounce)

    @classmethod
    def to_surface(cls, body: Traveller, contact: Contact, centre: Vec) -> "ContactConstraint":
        mover = contact.acting.mover if isinstance(contact.acting, Snapshot) else None
        constraint = cls(body, None, mover.material if mover else body.world.material_of(contact.acting))
        constraint.contact, constraint.mover, constraint.normal, constraint.gap = (
            contact,
            mover,
            contact.normal,
            contact.distance - body.radius,
        )
        constraint.offset, constraint.motion[:3] = dot(contact.normal, centre) - constraint.gap, contact.velocity
        return constraint

    @property
    def is_active(self) -> bool:
        return self.idle < _LINGERING

    @property
    def is_closed(self) -> bool:
        return self.gap <= CLOSED * self.radius

    @property
    def is_reached(self) -> bool:
        """The next facet of a fine curve is closed long before the ball is on it."""
        return self.is_closed and (self.gap <= self.body.skin or self.force > 0.0 or self.budget is None)

    def let_go(self) -> None:
        self.force, self.friction_force, self.idle, self.residual_speed = 0.0, ZERO, _LINGERING, 0.0
        self.budget = None

    def settle(self) -> None:
        """The contact lasts, however fast it is closing now."""
        self.idle, self.residual_speed = 0, max(self.closing(), 0.0)

    def name_for(self, body: Traveller) -> str:
        """Of what is on the other side."""
        if self.other:
            return self.other.name if body is self.body else self.body.name
        return self.mover.name if self.mover else body.world.name_of(self.contact.acting)

    def point(self) -> Vec:
        return add_scaled(self.body.position, self.normal, -self.body.radius - min(self.gap, 0.0))

    def closing(self) -> float:
        a, b, (x, y, z) = self.body.motion, self.motion, self.normal
        return (b[0] - a[0]) * x + (b[1] - a[1]) * y + (b[2] - a[2]) * z

    def inverse_mass(self) -> float:
        """The speed with which a unit of impulse parts the two. It is 0 if locked axes prevent that."""
        (x, y, z), (a, b, c) = self.normal, self.body.inverse_mass
        if self.other:
            d, e, f = self.other.inverse_mass
            a, b, c = a + d, b + e, c + f
        inverse_mass = x * x * a + y * y * b + z * z * c
        return inverse_mass if inverse_mass > LEAST_LEVERAGE * LEAST_LEVERAGE * (a + b + c) else 0.0

    def unseen_speed(self) -> float:
        """Up to this closing speed it is no impact: the hop would be too small to see."""
        body, other = self.body, self.other
        if body.was_stepped or (other and other.was_stepped):
            # Steps leave a tremor in every direction, which is no impact either.
            pull = max(body.weight, other.weight if other else 0.0, HOP * self.radius)
        elif other is None:
            pull = -dot(self.normal, body.gravity)
        else:
            pull = abs(dot(self.normal, body.gravity if body.weight >= other.weight else other.gravity))
        pull = max(pull, self.force * self.inverse_mass(), 0.0)
        speed = math.sqrt(2.0 * pull * HOP * self.radius) + GLANCE * math.dist(body.motion[:3], self.motion[:3])
        own = math.hypot(*self.motion[:3])
        return (
            speed
            + (GLANCE if self.mover else ROUNDING) * own
            + (self.residual_speed + (_SAMPLED_JOLT * own if self.mover else 0.0)) * self.is_active
        )

    def strikes(self) -> bool:
        closing = self.closing()
        if closing <= 0.0 or closing <= self.unseen_speed() or not self.inverse_mass():
            return False
        return not (isinstance(self.body.mode, Slide) and self.is_brushed(self.body.velocity))

    def is_brushed(self, velocity: Vec) -> bool:
        """Whether it is an edge that the body would pass at this velocity, no deeper than a seam."""
        if self.other:
            return False
        turning = self.contact.turning(sub(velocity, self.contact.velocity))
        closing = self.contact.closing_speed(velocity)
        return closing * closing < 2.0 * (CLOSED + self.gap / self.radius) * dot(turning, turning)

    def shift_plane(self, position: Vec) -> Plane:
        """The moves from this position that end outside the surface."""
        return self.contact.free_normal, (self.offset - dot(self.normal, position)) / self.contact.free_scale


def by_body(constraints: Iterable[ContactConstraint]) -> dict[Traveller, list[ContactConstraint]]:
    found: dict[Traveller, list[ContactConstraint]] = {}
    for constraint in constraints:
        for body in constraint.bodies:
            found.setdefault(body, []).append(constraint)
    return found


def note_jumps(body: Traveller, time: float) -> bool:
    """Notes a breach for each mover that has jumped into it. Returns whether any has."""
    names = [
        constraint.mover.name
        for constraint in body.surfaces
        if constraint.mover and constraint.gap < -JUMPED_INTO * constraint.radius
    ]
    for name in names:
        body.trajectory.note_breach(time, name)
    return bool(names)


def measure_pairs(pairs: list[ContactConstraint], places: dict[Traveller, Vec]) -> None:
    for constraint in pairs:
        body, other = constraint.bodies
        (x, y, z), (a, b, c) = places[body], places[other]
        x, y, z = x - a, y - b, z - c
        distance = math.hypot(x, y, z)
        constraint.gap = distance - body.radius - other.radius
        constraint.normal = (x / distance, y / distance, z / distance) if distance else (0.0, 0.0, 1.0)


def measure_surfaces(body: Traveller, centre: Vec) -> None:
    x, y, z = centre
    for constraint in body.surfaces:
        a, b, c = constraint.normal
        constraint.gap = a * x + b * y + c * z - constraint.offset


def update_contacts(body: Traveller, centre: Vec, time: float, arriving: bool = False) -> None:
    """Renews `body.surfaces`."""
    radius = body.radius
    found = [c for m in body.movers for c in m.touches(centre, time, (1.0 + NEAR) * radius, body.body.free, arriving)]
    if not found and body.looked_from and math.dist(centre, body.looked_from) <= _SAME_PLACE * radius:
        measure_surfaces(body, centre)
        return
    body.looked_from, body.touches = None if found else centre, body.margin_query.touches(centre) + found
    contacts = without_seams(body.touches, radius, CLOSED * radius)
    give_precedence(body.world, contacts, body.touches, radius, body.skin)
    earlier = [constraint for constraint in body.surfaces if constraint.is_active]
    body.surfaces = [ContactConstraint.to_surface(body, contact, centre) for contact in contacts]
    if earlier and body.surfaces:
        _take_over(body, earlier)


def lies_beside_a_flush_mover(body: Traveller) -> bool:
    """Whether it is on a still face, and near to a moving one that acts in place of that."""
    moving = [touch for touch in body.touches if isinstance(touch.triangle, Snapshot)]
    return any(
        has_precedence(body.world, touch, constraint.contact, body.radius, body.skin)
        for constraint in (body.surfaces if moving else ())
        if not constraint.mover and constraint.is_closed and abs(constraint.closing()) <= constraint.unseen_speed()
        for touch in moving
    )


def _take_over(body: Traveller, earlier: list[ContactConstraint]) -> None:
    """Its new links get the load and the savings of those that they go on from."""
    # A step turns the normal of an edge further than that of a face.
    gentle, gentle_faces = math.cos(max(body.smooth_angle, 2.0 * math.sqrt(NEAR))), math.cos(body.smooth_angle)
    # Copies, since the step may be taken again.
    kept: dict[ImpulseBudget | None, ImpulseBudget] = {
        s: ImpulseBudget(s.jolt, s.hold, s.grip) for k in earlier if (s := k.budget)
    }
    for old in earlier:
        for constraint in body.surfaces:
            is_rounded = constraint.contact.feature != FACE or old.contact.feature != FACE
            if constraint.mover is old.mover and dot(constraint.normal, old.normal) >= (
                gentle if is_rounded else gentle_faces
            ):
                constraint.budget = constraint.budget or kept.get(old.budget)
                # What it closes by only because the surface has turned under it is no impact.
                turned = dot(sub(constraint.contact.velocity, body.velocity), sub(constraint.normal, old.normal))
                residual_speed = max(old.residual_speed + turned, 0.0)
                constraint.residual_speed = (
                    min(constraint.residual_speed, residual_speed) if constraint.is_active else residual_speed
                )
                constraint.idle = min(constraint.idle, old.idle)
        heir = max(body.surfaces, key=lambda constraint: dot(constraint.normal, old.normal))
        if heir.is_active:
            heir.force, heir.friction_force = (
                heir.force + old.force,
                add_scaled(heir.friction_force, old.friction_force, 1.0),
            )


def surface_spin(constraint: ContactConstraint) -> Vec:
    """Times the body's radius."""
    if constraint.mover and isinstance(constraint.contact.acting, Snapshot):
        return scale(constraint.contact.acting.spin(), constraint.body.radius)
    return ZERO
