"""The narrow phase of one stepped body: finds the surfaces near it, and keeps their constraints from step to step."""

import math
from collections.abc import Sequence

from ..core.tolerances import CLOSED, JUMPED_INTO, NEAR
from ..core.triangle import FACE
from ..core.vectors import Vec, add, dot, sub
from ..kinematic.collider import KinematicCollider
from ..kinematic.moving_ball import MovingBall
from ..kinematic.moving_triangle import Snapshot
from ..queries.contacts import Contact, without_seams
from ..queries.sphere import Sphere
from ..response.precedence import give_precedence, has_precedence
from .constraints import ContactConstraint, ImpulseBudget
from .dynamic_body import DynamicBody

# In radii: still surfaces are not searched for again until the body has moved this far.
_SAME_PLACE = 0.01


class ContactSet:
    """The colliders that a body can meet, and its constraints with those that are near."""

    def __init__(self, body: DynamicBody, movers: Sequence[KinematicCollider]) -> None:
        self.body, self.movers = body, list(movers)
        #: Fixed bodies that it started inside. They are no movers of its until it is clear of them.
        self.ignored: list[MovingBall] = []
        #: Finds the still triangles that are within `NEAR` of the sphere.
        self.margin_query = Sphere(body.world, body.radius, NEAR * body.radius, body.free)
        #: Every triangle that is near, and a constraint for each surface among them.
        self.touches: list[Contact] = []
        self.surfaces: list[ContactConstraint] = []
        #: Where it found those, if they all stand still.
        self.searched_from: Vec | None = None
        #: Its constraints with bodies of a higher number, by that number. Its island keeps them up.
        self.pairs: dict[int, ContactConstraint] = {}

    def clear(self) -> None:
        """Drops the constraints, once the body has been somewhere else."""
        self.surfaces, self.pairs, self.searched_from = [], {}, None

    def update(self, centre: Vec, time: float, arriving: bool = False) -> None:
        """Renews `surfaces` for this place and time. Where a mover's motion changes, `arriving` takes the earlier."""
        body, radius = self.body, self.body.radius
        found = [c for m in self.movers for c in m.touches(centre, time, (1.0 + NEAR) * radius, body.free, arriving)]
        if not found and self.searched_from and math.dist(centre, self.searched_from) <= _SAME_PLACE * radius:
            self.measure(centre)
            return
        self.searched_from, self.touches = None if found else centre, self.margin_query.touches(centre) + found
        contacts = without_seams(self.touches, radius, CLOSED * radius)
        give_precedence(body.world, contacts, self.touches, radius, body.skin)
        earlier = [constraint for constraint in self.surfaces if constraint.is_active]
        self.surfaces = [ContactConstraint.to_surface(body, contact, centre) for contact in contacts]
        if earlier and self.surfaces:
            self._carry_over(earlier)

    def _carry_over(self, earlier: list[ContactConstraint]) -> None:
        """Gives the new constraints the loads and the budgets of those that they go on from."""
        body = self.body
        # A step turns the normal of an edge further than that of a face.
        gentle, gentle_faces = math.cos(max(body.smooth_angle, 2.0 * math.sqrt(NEAR))), math.cos(body.smooth_angle)
        # These are copies, since the step may be taken again.
        budgets: dict[ImpulseBudget | None, ImpulseBudget] = {
            budget: ImpulseBudget(budget.jolt, budget.hold, budget.grip) for old in earlier if (budget := old.budget)
        }
        for old in earlier:
            for new in self.surfaces:
                is_rounded = new.contact.feature != FACE or old.contact.feature != FACE
                if new.mover is old.mover and dot(new.normal, old.normal) >= (gentle if is_rounded else gentle_faces):
                    new.budget = new.budget or budgets.get(old.budget)
                    # What it closes by only because the surface has turned under it is no impact.
                    turned = dot(sub(new.contact.velocity, body.velocity), sub(new.normal, old.normal))
                    residual = max(old.residual_speed + turned, 0.0)
                    new.residual_speed = min(new.residual_speed, residual) if new.is_active else residual
                    new.idle = min(new.idle, old.idle)
            heir = max(self.surfaces, key=lambda new: dot(new.normal, old.normal))
            if heir.is_active:
                heir.force, heir.friction_force = heir.force + old.force, add(heir.friction_force, old.friction_force)

    def measure(self, centre: Vec) -> None:
        """Sets the gaps to the surfaces for this centre, taking each as a plane."""
        x, y, z = centre
        for constraint in self.surfaces:
            a, b, c = constraint.normal
            constraint.gap = a * x + b * y + c * z - constraint.offset

    def jumped_into_by(self) -> list[str]:
        """Returns the names of the movers that are deeper in the body than any step could have left them."""
        return [c.name_for(self.body) for c in self.surfaces if c.mover and c.gap < -JUMPED_INTO * c.radius]

    def lies_beside_a_flush_mover(self) -> bool:
        """Whether it is on a still face, and near to a moving one that acts in place of that."""
        body, moving = self.body, [touch for touch in self.touches if isinstance(touch.triangle, Snapshot)]
        return any(
            has_precedence(body.world, touch, constraint.contact, body.radius, body.skin)
            for constraint in (self.surfaces if moving else ())
            if not constraint.mover and constraint.is_resting
            for touch in moving
        )

    def ignore(self, balls: list[MovingBall]) -> None:
        """Lets the body pass through these, until `restore_ignored` finds it clear of them."""
        self.ignored, self.movers = balls, [mover for mover in self.movers if mover not in balls]

    def restore_ignored(self, centre: Vec, time: float) -> None:
        clear = [ball for ball in self.ignored if not ball.touches(centre, time, self.body.radius)]
        self.movers += clear
        self.ignored = [ball for ball in self.ignored if ball not in clear]
