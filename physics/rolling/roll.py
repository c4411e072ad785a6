"""Roll in the event engine: a ball that bounces, skids, rolls and comes to rest."""

from dataclasses import replace

from ..core.arcs import Arc
from ..core.model import Roll, Stride, within_locks
from ..core.tolerances import LEAST_LEVERAGE, ROUNDING
from ..core.triangle import FACE
from ..core.vectors import ONES, ZERO, Vec, dot, length, multiply, scale, sub, unit
from ..modes.bounce_threshold import BounceThreshold
from ..modes.constrained_arc import guided_arc, unsteered
from ..modes.state import Mode, State, hardest, shown_normals
from ..queries.contacts import Contact, without_seams
from ..queries.sphere import Sphere
from ..response.air import flight, lift_of, lift_steady_for, lifts_off
from ..response.ball_impact import Wall, rebound, rebound_off_one
from ..response.bumpers import apply_still_bumpers
from ..response.hops import least_hop
from ..response.materials import friction_on, restitution_on
from ..response.precedence import give_precedence
from ..response.smooth_normals import off_smooth_normals
from .active_set import ActiveSet
from .fast_path import FastRoller
from .manifold import Groups, Manifold


class Rolling(Mode):
    """The event engine's side of a Roll body."""

    def __init__(self, sphere: Sphere, ball: Roll) -> None:
        self._sphere, hop = sphere, least_hop(sphere.radius, sphere.skin)
        self._manifold, self._fast_roller = Manifold(sphere, ball.smooth_angle, hop), FastRoller(sphere, hop)
        self.take_gravity(ball)
        # Under a ball that is locked in height: the floor, which blocks nothing but still bears it.
        self._floor: Contact | None = None

    def take_gravity(self, settings: Roll) -> bool:
        self._ball, self._gravity = settings, multiply(settings.gravity, self._sphere.free)
        self._threshold = BounceThreshold(self._sphere, self._gravity)
        self._active_set = ActiveSet(self._sphere, settings, self._manifold, self._threshold)
        return True

    def respond(self, state: State) -> tuple[Contact, float] | None:
        manifold, velocity = self._manifold, state.velocity
        manifold.remember(state)
        self._find_floor(state)
        groups = manifold.groups(state)
        if not (groups or manifold.points) and self._bounced(state):
            return hardest(state.contacts, velocity)
        gentle = [contact for _, group in groups for contact in group]
        struck = [c for c in state.contacts if c not in gentle and self._threshold.strikes(c, state)]
        if struck and manifold.is_held_round_an_edge():
            return None
        if not struck and not self._active_set.carry_on(state, groups):
            struck = [contact for contact in gentle if contact.closing_speed(velocity) > 0.0]
        least = ROUNDING * length(velocity)
        if struck or any(contact.closing_speed(state.velocity) > least for contact in state.contacts):
            self._collide(state, struck, groups)
        return hardest(struck, velocity) if struck else None

    def _bounced(self, state: State) -> bool:
        """Answers the commonest impact, out of the air and off one surface. Returns False for any other."""
        ball, contacts = self._ball, state.contacts
        if len(contacts) != 1 or ball.smooth_normals or self._sphere.free != ONES:
            return False
        if not self._threshold.strikes(contacts[0], state):
            return False
        wall = self._wall(contacts[0], state.velocity, True)
        velocity, state.spin = rebound_off_one(state.velocity, state.spin, wall, ball)
        state.velocity = apply_still_bumpers(self._sphere.world, velocity, contacts, contacts)
        self._manifold.after_impact(state, contacts, [])
        return True

    def _wall(self, contact: Contact, velocity: Vec, bounces: bool) -> Wall:
        ball, material = self._ball, self._sphere.world.material_of(contact.acting)
        closing = contact.closing_speed(velocity) if ball.restitution_falloff else 0.0
        restitution = restitution_on(ball, material, closing) if bounces else 0.0
        return Wall(contact.normal, restitution, friction_on(ball, material))

    def _find_floor(self, state: State) -> None:
        """Adds the floor under a ball that is locked in height to its contacts."""
        sphere = self._sphere
        self._floor = None
        if self._gravity == self._ball.gravity:
            return
        for contact in without_seams(state.touches, sphere.radius, sphere.skin):
            up = unit(multiply(contact.normal, sub(ONES, sphere.free)))
            if contact.feature == FACE and contact.free_scale < LEAST_LEVERAGE and dot(up, self._ball.gravity) < 0.0:
                give_precedence(sphere.world, [contact], state.touches, sphere.radius, sphere.skin)
                self._floor = replace(
                    contact, normal=up, free_normal=up, free_scale=1.0, free=ONES, distance=sphere.radius
                )
                state.contacts = [*state.contacts, self._floor]
                return

    def _collide(self, state: State, struck: list[Contact], groups: Groups) -> None:
        """Answers an impact with all the contacts at once. With nothing struck, it is a touch too slight to bounce."""
        sphere, ball = self._sphere, self._ball
        contacts = [contact for contact in state.contacts if contact is not self._floor]
        walls = [self._wall(contact, state.velocity, bool(struck)) for contact in contacts]

        def respond(normals: list[Vec]) -> tuple[Vec, Vec]:
            turned = [wall._replace(normal=normal) for wall, normal in zip(walls, normals, strict=True)]
            return rebound(state.velocity, state.spin, turned, ball, sphere.free)

        shown = shown_normals(sphere, state, contacts, struck if ball.smooth_normals else ())
        velocity, state.spin = off_smooth_normals(respond, contacts, shown, state.velocity)
        state.velocity = apply_still_bumpers(sphere.world, velocity, struck, contacts)
        self._manifold.after_impact(state, struck, groups)

    def plan(self, state: State, duration: float) -> Arc | None:
        manifold, radius = self._manifold, self._sphere.radius
        if self._floor is not None and all(point.contact is not self._floor for point in manifold.points):
            manifold.points.append(manifold.new_point(self._floor, []))
        forces = self._active_set.update(state, duration)
        if forces and self._ball.lift:
            if arc := self._take_off(state, duration):
                return arc
            duration = self._lies_for(state, forces.acceleration, duration)
        state.supports = [point.contact for point in manifold.points] if forces else []
        if forces is None:
            return None if state.velocity == state.spin == self._gravity == ZERO else self._flight(state, duration)
        if self._active_set.is_at_rest(state, forces):
            return None
        normals = within_locks([support.normal for support in state.supports], self._sphere.free)
        state.stride = Stride(scale(state.spin, 1.0 / radius), scale(forces.spin_rate, 1.0 / radius), normals)
        return guided_arc(self._sphere, state, forces.acceleration, min(duration, forces.duration), unsteered)

    def _is_lifted(self, state: State, gravity: Vec) -> bool:
        """Whether its lift would take it off all that it lies on, against this gravity."""
        lift = multiply(lift_of(self._ball, sub(state.velocity, self._ball.wind), state.spin), self._sphere.free)
        return all(lifts_off(lift, gravity, point.contact.normal) for point in self._manifold.points)

    def _take_off(self, state: State, longest: float) -> Arc | None:
        """Returns the flight of a ball that its lift takes off the ground, or None if it stays there."""
        if not self._is_lifted(state, self._gravity):
            return None
        arc = self._flight(state, longest)
        # An arc takes the lift at its middle, by when that may have fallen short.
        if self._threshold.pressed(state.contacts, [], state.velocity, arc.acceleration):
            return None
        self._manifold.points, state.supports, state.rolls_on = [], [], None
        return arc

    def _lies_for(self, state: State, acceleration: Vec, longest: float) -> float:
        """Returns for how long an arc on the ground may last, given that lift grows as the ball gains speed."""
        if dot(acceleration, state.velocity) > 0.0 and self._is_lifted(state, ZERO):
            return min(longest, lift_steady_for(self._ball, state.velocity, acceleration))
        return longest

    def _flight(self, state: State, longest: float) -> Arc:
        ball, velocity, free, per_radius = self._ball, state.velocity, self._sphere.free, 1.0 / self._sphere.radius
        acceleration, spin_rate, duration = flight(ball, velocity, state.spin, self._gravity, free, longest)
        if ball.lift and self._threshold.pressed(state.contacts, [], velocity, acceleration):
            # Only lift holds it to that surface, and a ball that lies on something feels none.
            acceleration, spin_rate, duration = flight(ball, velocity, ZERO, self._gravity, free, duration)
        state.stride = Stride(scale(state.spin, per_radius), scale(spin_rate, per_radius))
        return Arc(state.position, velocity, acceleration, duration, state.time)

    def arrive(self, state: State, arc: Arc) -> None:
        self._active_set.arrive(state, arc)

    def fast_path(self, state: State, until: float, end: float) -> tuple[list[Arc], list[Stride]]:
        return self._fast_roller.run(self._ball, state, self._manifold.points, until, end)

    def roll_back(self, state: State) -> bool:
        return self._manifold.roll_back(state)

    def settled(self, state: State) -> float:
        return min([state.time, *(f.since for f in self._manifold.points if f.since is not None)])
