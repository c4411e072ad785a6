"""A link joins a body in a huddle to a surface or another body that is near it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from ..core.model import Material, Slide
from ..core.projection import Plane
from ..core.tolerances import CLOSED, GLANCE, HOP, JUMPED_INTO, LEAST_LEVERAGE, NEAR, ROUNDING
from ..core.triangle import FACE
from ..core.vectors import ZERO, Vec, add_scaled, dot, scale, sub
from ..kinematic.collider import Mover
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
class Savings:
    """What the links to one curve share, as speeds: see `facets`."""

    jolt: float = 0.0  # of the last crease, negative for a ridge
    hold: float = 0.0  # the load that may still keep the ball on
    grip: float = 0.0  # and that may still give friction


class Link:
    """The normal points towards `body`. Without `other`, it is a surface."""

    __slots__ = (
        "bodies", "body", "contact", "force", "friction", "gap", "idle", "material", "motion", "mover",
        "normal", "offset", "other", "radius", "residue", "restitution", "rub", "savings", "spin_bounce",
    )  # fmt: skip

    contact: Contact  # a surface's
    offset: float  # a surface's: the least that the centre may have along the normal

    def __init__(self, body: Traveller, other: Traveller | None, material: Material) -> None:
        self.body, self.other, self.material = body, other, material
        self.bodies: tuple[Traveller, ...] = (body, other) if other else (body,)
        self.normal, self.gap = ZERO, math.inf
        self.mover: Mover | None = None
        #: The other side's velocity and spin.
        self.motion = other.motion if other else [0.0] * 6
        #: The last step's load and friction, the steps since there was any, and the closing speed that it left.
        self.force, self.rub, self.idle, self.residue = 0.0, ZERO, _LINGERING, 0.0
        self.savings: Savings | None = None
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
    def to_surface(cls, body: Traveller, contact: Contact, centre: Vec) -> "Link":
        mover = contact.acting.mover if isinstance(contact.acting, Snapshot) else None
        link = cls(body, None, mover.material if mover else body.world.material_of(contact.acting))
        link.contact, link.mover, link.normal, link.gap = contact, mover, contact.normal, contact.distance - body.radius
        link.offset, link.motion[:3] = dot(contact.normal, centre) - link.gap, contact.velocity
        return link

    @property
    def bears(self) -> bool:
        return self.idle < _LINGERING

    @property
    def is_closed(self) -> bool:
        return self.gap <= CLOSED * self.radius

    @property
    def is_reached(self) -> bool:
        """The next facet of a fine curve is closed long before the ball is on it."""
        return self.is_closed and (self.gap <= self.body.skin or self.force > 0.0 or self.savings is None)

    def let_go(self) -> None:
        self.force, self.rub, self.idle, self.residue = 0.0, ZERO, _LINGERING, 0.0
        self.savings = None

    def settle(self) -> None:
        """The contact lasts, however fast it is closing now."""
        self.idle, self.residue = 0, max(self.closing(), 0.0)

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

    def give(self) -> float:
        """The speed with which a unit of impulse parts the two. It is 0 if locked axes prevent that."""
        (x, y, z), (a, b, c) = self.normal, self.body.give
        if self.other:
            d, e, f = self.other.give
            a, b, c = a + d, b + e, c + f
        give = x * x * a + y * y * b + z * z * c
        return give if give > LEAST_LEVERAGE * LEAST_LEVERAGE * (a + b + c) else 0.0

    def unseen_speed(self) -> float:
        """Up to this closing speed it is no impact: the hop would be too small to see."""
        body, other = self.body, self.other
        if body.jostled or (other and other.jostled):
            # Steps leave a tremor in every direction, which is no impact either.
            pull = max(body.weight, other.weight if other else 0.0, HOP * self.radius)
        elif other is None:
            pull = -dot(self.normal, body.gravity)
        else:
            pull = abs(dot(self.normal, body.gravity if body.weight >= other.weight else other.gravity))
        pull = max(pull, self.force * self.give(), 0.0)
        speed = math.sqrt(2.0 * pull * HOP * self.radius) + GLANCE * math.dist(body.motion[:3], self.motion[:3])
        own = math.hypot(*self.motion[:3])
        return (
            speed
            + (GLANCE if self.mover else ROUNDING) * own
            + (self.residue + (_SAMPLED_JOLT * own if self.mover else 0.0)) * self.bears
        )

    def strikes(self) -> bool:
        closing = self.closing()
        if closing <= 0.0 or closing <= self.unseen_speed() or not self.give():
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
        return self.contact.push, (self.offset - dot(self.normal, position)) / self.contact.leverage


def by_body(links: Iterable[Link]) -> dict[Traveller, list[Link]]:
    found: dict[Traveller, list[Link]] = {}
    for link in links:
        for body in link.bodies:
            found.setdefault(body, []).append(link)
    return found


def note_jumps(body: Traveller, time: float) -> bool:
    """Notes a breach for each mover that has jumped into it. Returns whether any has."""
    names = [link.mover.name for link in body.surfaces if link.mover and link.gap < -JUMPED_INTO * link.radius]
    for name in names:
        body.trajectory.note_breach(time, name)
    return bool(names)


def measure_pairs(pairs: list[Link], places: dict[Traveller, Vec]) -> None:
    for link in pairs:
        body, other = link.bodies
        (x, y, z), (a, b, c) = places[body], places[other]
        x, y, z = x - a, y - b, z - c
        distance = math.hypot(x, y, z)
        link.gap = distance - body.radius - other.radius
        link.normal = (x / distance, y / distance, z / distance) if distance else (0.0, 0.0, 1.0)


def measure_surfaces(body: Traveller, centre: Vec) -> None:
    x, y, z = centre
    for link in body.surfaces:
        a, b, c = link.normal
        link.gap = a * x + b * y + c * z - link.offset


def look_around(body: Traveller, centre: Vec, time: float, arriving: bool = False) -> None:
    """Renews `body.surfaces`."""
    radius = body.radius
    found = [c for m in body.movers for c in m.touches(centre, time, (1.0 + NEAR) * radius, body.body.free, arriving)]
    if not found and body.looked_from and math.dist(centre, body.looked_from) <= _SAME_PLACE * radius:
        measure_surfaces(body, centre)
        return
    body.looked_from, body.touches = None if found else centre, body.feeler.touches(centre) + found
    contacts = without_seams(body.touches, radius, CLOSED * radius)
    give_precedence(body.world, contacts, body.touches, radius, body.skin)
    earlier = [link for link in body.surfaces if link.bears]
    body.surfaces = [Link.to_surface(body, contact, centre) for contact in contacts]
    if earlier and body.surfaces:
        _take_over(body, earlier)


def lies_beside_a_flush_mover(body: Traveller) -> bool:
    """Whether it is on a still face, and near to a moving one that acts in place of that."""
    moving = [touch for touch in body.touches if isinstance(touch.triangle, Snapshot)]
    return any(
        has_precedence(body.world, touch, link.contact, body.radius, body.skin)
        for link in (body.surfaces if moving else ())
        if not link.mover and link.is_closed and abs(link.closing()) <= link.unseen_speed()
        for touch in moving
    )


def _take_over(body: Traveller, earlier: list[Link]) -> None:
    """Its new links get the load and the savings of those that they go on from."""
    # A step turns the normal of an edge further than that of a face.
    gentle, gentle_faces = math.cos(max(body.smooth_angle, 2.0 * math.sqrt(NEAR))), math.cos(body.smooth_angle)
    # Copies, since the step may be taken again.
    kept: dict[Savings | None, Savings] = {s: Savings(s.jolt, s.hold, s.grip) for k in earlier if (s := k.savings)}
    for old in earlier:
        for link in body.surfaces:
            is_rounded = link.contact.feature != FACE or old.contact.feature != FACE
            if link.mover is old.mover and dot(link.normal, old.normal) >= (gentle if is_rounded else gentle_faces):
                link.savings = link.savings or kept.get(old.savings)
                # What it closes by only because the surface has turned under it is no impact.
                turned = dot(sub(link.contact.velocity, body.velocity), sub(link.normal, old.normal))
                residue = max(old.residue + turned, 0.0)
                link.residue = min(link.residue, residue) if link.bears else residue
                link.idle = min(link.idle, old.idle)
        heir = max(body.surfaces, key=lambda link: dot(link.normal, old.normal))
        if heir.bears:
            heir.force, heir.rub = heir.force + old.force, add_scaled(heir.rub, old.rub, 1.0)


def surface_spin(link: Link) -> Vec:
    """Times the body's radius."""
    if link.mover and isinstance(link.contact.acting, Snapshot):
        return scale(link.contact.acting.spin(), link.body.radius)
    return ZERO
