"""The active set of a ball in lasting contact: which surfaces bear it, and whether it rolls or skids on them."""

from ..core.arcs import Arc
from ..core.model import Roll
from ..core.projection import multipliers, project_to_halfspaces
from ..core.tolerances import KEPT_BY_A_GLANCE, LEVEL, NO_SLIP, ROUNDING, still_speed
from ..core.triangle import FACE
from ..core.vectors import ZERO, add_scaled, dot, length, multiply, scale, sub, unit, with_length
from ..modes.bounce_threshold import BounceThreshold
from ..modes.constrained_arc import after_work, tangential
from ..modes.state import State
from ..queries.contacts import Contact
from ..queries.sphere import Sphere
from ..response.air import air_acceleration
from ..response.friction import RollingConstraint, apply_friction, energy, slip, transport_spin, with_energy
from ..response.materials import friction_on
from ..response.rolling_resistance import apply_rolling_resistance
from .contact_forces import ContactForces, Forces, FrictionContact
from .manifold import Groups, Manifold
from .persistent_contact import PersistentContact

# Taking a surface and giving one up are a round each.
_MOST_ROUNDS = 12
# In seconds. A ball whose grip will last less than this is skidding already.
_MOMENT = 1e-4


class ActiveSet:
    """Chooses the contacts that bear a load before each arc, and corrects the ball's motion after it."""

    def __init__(self, sphere: Sphere, ball: Roll, manifold: Manifold, threshold: BounceThreshold) -> None:
        self._sphere, self._ball, self._manifold, self._threshold = sphere, ball, manifold, threshold
        self._gravity = multiply(ball.gravity, sphere.free)
        self._contact_forces = ContactForces(ball, sphere.free, threshold.least)
        self._still = still_speed(length(ball.gravity), sphere.radius)
        self._forces: Forces | None = None

    def _friction(self, contact: Contact) -> float:
        return friction_on(self._ball, self._sphere.world.material_of(contact.acting))

    def _resistance(self, contact: Contact) -> float:
        return self._sphere.world.material_of(contact.acting).rolling_resistance

    def _is_spent(self, state: State) -> bool:
        """Whether it is too slow for a visible hop.

        Creases then cost speed, or it would rattle in a hollow for ever.
        """
        return not self._threshold.is_visible(length(state.velocity), length(self._gravity))

    def _is_dying(self, state: State, touched: list[FrictionContact]) -> bool:
        """Whether it slows or veers, at a speed that resistance would end unseen. A slope may start it afresh."""
        speed, creep = length(state.velocity), self._contact_forces.creep(max([each.resistance for each in touched]))
        if state.arc is None or max(speed, length(state.spin)) > creep:
            return False
        return dot(state.velocity, state.arc.acceleration) < KEPT_BY_A_GLANCE * speed * length(state.arc.acceleration)

    def is_at_rest(self, state: State, forces: Forces) -> bool:
        unmoved = length(forces.acceleration) <= LEVEL * length(self._ball.gravity)
        return unmoved and state.velocity == state.spin == forces.spin_rate == ZERO

    def carry_on(self, state: State, groups: Groups) -> bool:
        """Takes the ball over any gentle creases here. Returns False if they block it.

        Their jolts are loads, and so give friction and resistance.
        """
        manifold, ball = self._manifold, self._ball
        if not groups:
            manifold.points = []
            return True
        onward = manifold.carry_on(groups, state.velocity, not self._is_spent(state))
        if onward is None:
            return False
        state.velocity, jolts = onward
        limits, load, least = [], 0.0, ROUNDING * length(state.velocity) + self._still
        for point, jolt in zip(manifold.points, jolts, strict=True):
            if abs(jolt) > least and (borne := point.bear(jolt, state.time, 0.0, unit(state.velocity))):
                load += borne * self._resistance(point.contact)
                limits.append((point.contact.normal, point.spare(self._friction(point.contact) * borne)))
        if not limits:
            return True
        if not all(point.grips for point in manifold.points):
            state.velocity, state.spin = apply_friction(
                state.velocity, state.spin, limits, ball.inertia, self._sphere.free
            )
            state.velocity = tangential([point.contact for point in manifold.points], state.velocity)
        state.velocity, state.spin = apply_rolling_resistance(ball, state.velocity, state.spin, load)
        return True

    def update(self, state: State, longest: float) -> Forces | None:
        """Settles which surfaces the ball lies on, and returns the forces on it, or None if it is in the air.

        Each round gives up the contact that pulls hardest, or takes the one that the ball is pressed against.
        """
        self._contact_forces.longest = longest
        if len(state.contacts) >= 3 and self._is_spent(state):
            self._sink_into_pocket(state)
        manifold, points = self._manifold, self._manifold.points
        if not points and not self._threshold.pressed(state.contacts, [], state.velocity, self._gravity):
            self._forces = state.rolls_on = None
            return None
        earlier = {point.tag for point in points}
        given_up: list[Contact] = []
        velocity, spin = state.velocity, state.spin
        for rounds_left in range(_MOST_ROUNDS, -1, -1):
            held = [point.contact for point in points]
            state.velocity, state.spin = tangential(held, velocity), spin
            forces = self._forces_on(state, points) if points else None
            pulled = [
                (load, number)
                for number, (point, load) in enumerate(zip(points, forces.loads if forces else (), strict=True))
                if load < 0.0 and point.contact not in given_up and not self._may_be_pulled(point, earlier, state)
            ]
            if pulled and rounds_left:
                given_up.append(points.pop(min(pulled)[1]).contact)
                continue
            acceleration = forces.acceleration if forces else self._gravity
            pressed = self._threshold.pressed(state.contacts, held, state.velocity, acceleration)
            if pressed is None or len(held) == 3 or not rounds_left:
                break
            points.append(manifold.new_point(pressed, points))
            velocity = tangential([*held, pressed], velocity)
        if forces and given_up:
            # One that was given up and then pressed on again is on the verge, and under no tension.
            loads = zip(points, forces.loads, strict=True)
            forces = forces._replace(loads=[max(load, 0.0) if f.contact in given_up else load for f, load in loads])
        self._forces = forces
        state.rolls_on = forces.rolling.up if forces and forces.rolling and forces.rolling.pivots else None
        return forces

    def _sink_into_pocket(self, state: State) -> None:
        """Stops a ball that cannot visibly rise from a hole or a funnel, on three of its many contacts."""
        _, holding = project_to_halfspaces(self._gravity, [(c.free_normal, 0.0) for c in state.contacts]) or (ZERO, ())
        pocket = [state.contacts[number] for number in holding]
        loads = multipliers(scale(self._gravity, -1.0), [contact.free_normal for contact in pocket])
        if len(pocket) == 3 and not self._threshold.is_visible(length(state.velocity), min(loads)):
            state.velocity, self._manifold.points = ZERO, [self._manifold.new_point(contact, []) for contact in pocket]

    def _may_be_pulled(self, point: PersistentContact, earlier: set[int], state: State) -> bool:
        """Whether the facet model may hold the ball to this point. It holds only one that was moving on it already."""
        manifold = self._manifold
        if point.tag not in earlier or state.velocity == ZERO or len(manifold.points) == 3:
            return False
        return not (
            manifold.sibling_of(point.contact, manifold.points) or manifold.was_released(point.contact, state.time)
        )

    def _forces_on(self, state: State, points: list[PersistentContact]) -> Forces:
        """Returns the forces on a ball that lies on these points, rolling if it can and otherwise skidding."""
        ball, manifold = self._ball, self._manifold
        touched = [
            FrictionContact(
                f.contact,
                manifold.curve_normal(f.contact, points),
                self._friction(f.contact),
                not f.tensile_impulse,
                self._resistance(f.contact),
            )
            for f in points
        ]
        if self._is_dying(state, touched):
            state.velocity = state.spin = ZERO
        if length(state.velocity) <= self._still:
            state.velocity = ZERO
            state.spin = ZERO if length(state.spin) <= 2.0 * self._still else state.spin
        forces = self._rolling(state, points, touched)
        for point in points:
            point.grips = forces is not None
        forces = forces or self._contact_forces.skidding(touched, state.velocity, state.spin)
        paid_off = [
            f.tensile_impulse / load
            for f, load in zip(points, forces.loads, strict=True)
            if f.tensile_impulse and load > 0.0
        ]
        if paid_off and (ball.friction or ball.rolling_resistance):
            # A moment longer, so that rounding leaves no tension behind.
            return forces._replace(duration=min(forces.duration, min(paid_off) + _MOMENT))
        return forces

    def _rolling(self, state: State, points: list[PersistentContact], touched: list[FrictionContact]) -> Forces | None:
        """Returns the forces of rolling, if friction can hold it and a crease would end any slip that it has."""
        inertia, speed = self._ball.inertia, length(state.velocity)
        rolling = (
            RollingConstraint.on([each.normal for each in touched]) if all(each.friction for each in touched) else None
        )
        if rolling is None:
            return None
        jolts = [each.friction * speed * self._manifold.crease_for(f) for f, each in zip(points, touched, strict=True)]
        gripped = all(point.grips for point in points)
        if not gripped:
            least = NO_SLIP * (speed + length(state.spin)) + self._still
            slips = [max(length(slip(state.velocity, state.spin, each.normal)) - least, 0.0) for each in touched]
            costs = [size * inertia / (1.0 + inertia) for size in slips]
            if any(cost and cost + f.shortfall > jolt for f, cost, jolt in zip(points, costs, jolts, strict=True)):
                return None
            for point, cost in zip(points, costs, strict=True):
                point.shortfall += cost
        kept = energy(state.velocity, state.spin, inertia) if gripped and not self._is_spent(state) else None
        self._grip(state, rolling, [each.contact for each in touched], kept)
        forces = self._contact_forces.rolling(touched, rolling, state.velocity, state.spin)
        lasts = min(
            point.grip_time(demand, each.friction * max(load, 0.0) * each.is_loaded, jolt)
            for point, each, load, demand, jolt in zip(
                points, touched, forces.loads, forces.demands, jolts, strict=True
            )
        )
        return forces._replace(duration=min(forces.duration, lasts)) if lasts > _MOMENT else None

    def _grip(self, state: State, rolling: RollingConstraint, supports: list[Contact], kept: float | None) -> None:
        """Ends the slip. What facets or an approximate arc have left is no real slip, so then the energy is `kept`."""
        inertia = self._ball.inertia
        if kept is not None and rolling.pivots and state.rolls_on is not None and state.rolls_on != rolling.up:
            state.velocity, state.spin = transport_spin(state.velocity, state.spin, state.rolls_on, rolling.up, inertia)
        velocity = tangential(
            supports, multiply(rolling.gripped(state.velocity, state.spin, inertia), self._sphere.free)
        )
        velocity = ZERO if length(velocity) <= self._still else velocity
        state.velocity, state.spin = velocity, rolling.rolling_spin(velocity, state.spin)
        if kept is not None:
            state.velocity, state.spin = with_energy(state.velocity, state.spin, inertia, kept)

    def arrive(self, state: State, arc: Arc) -> None:
        """Adds an arc's spin and loads, and corrects the energy where the arc was approximate."""
        forces, manifold, inertia = self._forces, self._manifold, self._ball.inertia
        assert forces is not None
        spin, moved = state.spin, sub(state.position, arc.position)
        most = energy(arc.velocity, spin, inertia) + dot(self._gravity, moved)
        most += max(dot(air_acceleration(self._ball, arc.velocity), moved), 0.0) if self._ball.wind != ZERO else 0.0
        state.spin = add_scaled(spin, forces.spin_rate, arc.duration)
        state.velocity = multiply(state.velocity, self._sphere.free)
        for number, (point, support) in enumerate(zip(manifold.points, state.supports, strict=True)):
            point.contact, point.run = support, point.run + length(moved)
            borne = point.bear(forces.loads[number] * arc.duration, arc.start, arc.duration, unit(moved))
            if forces.rolling is not None:
                point.shortfall += forces.demands[number] * arc.duration
                point.spare(self._friction(support) * borne)
        # An arc round an edge is approximate, so the speed at its end is taken from the energy.
        if any(support.feature != FACE for support in state.supports):
            rolling = RollingConstraint.on(
                [manifold.curve_normal(support, manifold.points) for support in state.supports]
            )
            if forces.rolling is not None and rolling is not None:
                state.velocity = with_length(tangential(state.supports, state.velocity), length(state.velocity))
                faded = 0.5 * inertia * (dot(spin, forces.rolling.up) ** 2 - dot(state.spin, forces.rolling.up) ** 2)
                self._grip(state, rolling, state.supports, most - forces.loss * length(moved) - max(faded, 0.0))
                state.rolls_on = rolling.up if rolling.pivots else None
                return
            state.velocity = after_work(state, arc, forces.pull)
        if forces.rolling is None and energy(state.velocity, state.spin, inertia) > most:
            state.velocity, state.spin = with_energy(state.velocity, state.spin, inertia, most)
