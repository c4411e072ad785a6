"""The contact manifold of a rolling ball: all the surfaces that it lies on, followed from facet to facet."""

import math
from itertools import count
from operator import attrgetter
from typing import NamedTuple

from ..core.projection import multipliers, project_to_halfspaces
from ..core.tolerances import FLAT, GLANCE, KEPT_BY_A_GLANCE, ROUNDING, SMOOTH_SLACK
from ..core.triangle import FACE
from ..core.vectors import ZERO, Vec, dot, length, sub, swung, total, unit, with_length
from ..modes.constrained_arc import tangential
from ..modes.state import State
from ..queries.contacts import Contact, seam_angle
from ..queries.sphere import Sphere
from ..response.creases import graze, is_lip
from .persistent_contact import PersistentContact, has_left

# Each of three points can be found to have ended at one time. More is a ball that cannot make up its mind.
_MOST_ROLLBACKS = 3
# Surfaces nearer than this angle bear a ball as one, whatever the smooth angle: apart, their loads would be wild.
_NARROWEST = math.radians(10.0)

Groups = list[tuple[PersistentContact, list[Contact]]]
# Copying through these is several times as quick as `copy`.
_STATE_FIELDS, _POINT_FIELDS = attrgetter(*State.__slots__), attrgetter(*PersistentContact.__slots__)


class _Checkpoint(NamedTuple):
    """A copy of the state and the manifold, to roll back to."""

    state: State
    points: list[PersistentContact]


class Manifold:
    """Up to three persistent contacts, with the checkpoints that a rollback needs."""

    def __init__(self, sphere: Sphere, smooth_angle: float, hop: float) -> None:
        self.points: list[PersistentContact] = []
        self.smooth_angle = max(smooth_angle * SMOOTH_SLACK, seam_angle(sphere.radius, sphere.skin))
        self._gentle, self._hop = math.cos(self.smooth_angle), hop
        self._sphere = sphere
        self._tags = count()
        # The states at which tensions began, and where the ball last touched each of a few surfaces.
        self._checkpoints: dict[float, _Checkpoint] = {}
        self._rollbacks: list[float] = []
        self._left: list[tuple[Vec, Vec]] = []
        self._held_wrongly: PersistentContact | None = None
        # The contacts that the ball has been rolled back to leave, each with that time.
        self._released: list[tuple[float, Contact]] = []

    def _is_gentle(self, a: Contact, b: Contact) -> bool:
        return dot(a.normal, b.normal) >= self._gentle and dot(a.free_normal, b.free_normal) >= self._gentle

    def _are_one(self, a: Contact, b: Contact) -> bool:
        """Whether two contacts bear the ball as one surface."""
        return self._is_gentle(a, b) or dot(a.free_normal, b.free_normal) >= math.cos(_NARROWEST)

    def _leads_to(self, here: Contact, onto: Contact, state: State) -> bool:
        """Whether the second contact is the next facet of the first one's curve."""
        return self._is_gentle(here, onto) and not is_lip(
            onto, here.normal, state.touches, self.smooth_angle, self._sphere.skin
        )

    def sibling_of(self, contact: Contact, points: list[PersistentContact]) -> PersistentContact | None:
        """Returns another of the points that is on the same curve, across a gentle crease."""
        return next((f for f in points if f.contact is not contact and self._are_one(f.contact, contact)), None)

    def curve_normal(self, contact: Contact, points: list[PersistentContact]) -> Vec:
        """Returns the mean normal of all the points that are on this contact's curve."""
        if len(points) == 1:
            return contact.normal
        return unit(total(f.contact.normal for f in points if self._are_one(f.contact, contact)))

    def new_point(self, contact: Contact, points: list[PersistentContact]) -> PersistentContact:
        """Makes a persistent contact. It takes over what a sibling among `points` knows of the curve."""
        point = PersistentContact(contact, contact.normal, next(self._tags))
        if sibling := self.sibling_of(contact, points):
            point.grips, point.crease, point.facet = sibling.grips, sibling.crease, sibling.facet
            point.signed, point.in_series = sibling.signed, sibling.in_series
        return point

    def crease_for(self, point: PersistentContact) -> float:
        """Returns the angle of the crease that explains a point's jolts. One in either rail jolts the ball on both."""
        if point.bend > self.smooth_angle:
            return 0.0
        return max(other.gentle_crease(self.smooth_angle) for other in (point, *self.points))

    def groups(self, state: State) -> Groups:
        """Pairs each point with the contacts that carry it on. A curve that the ball only brushes gets a point here."""
        if not self.points and len(state.contacts) == 1:
            point = self._grazed(only := state.contacts[0], state)
            meets = point and only.closing_speed(state.velocity) > GLANCE * length(state.velocity)
            return [(point, [only])] if point and meets else []
        groups: Groups = [(point, []) for point in self.points]
        fresh = []
        for contact in state.contacts:
            nearest = max(groups, key=lambda group: dot(group[0].contact.normal, contact.normal), default=None)
            if nearest is not None and self._leads_to(nearest[0].contact, contact, state):
                nearest[1].append(contact)
            else:
                fresh.append(contact)
        glance = GLANCE * length(state.velocity)
        for contact in fresh:
            if contact.closing_speed(state.velocity) > glance and not any(contact in group for _, group in groups):
                curve = [other for other in fresh if self._leads_to(other, contact, state)]
                if point := self._brushed(curve, state, glance) or self._grazed(contact, state):
                    groups.append((point, curve))
        self._note_left([point.contact for point, group in groups if not group], state.position)
        return [(point, group) for point, group in groups if group]

    def _brushed(self, curve: list[Contact], state: State, glance: float) -> PersistentContact | None:
        """Makes a point for a wall that the ball ran along without pressing on it, and that now turns."""
        wall = next((c for c in curve if abs(c.closing_speed(state.velocity)) <= glance), None)
        return None if wall is None else self.new_point(wall, [])

    def _grazed(self, contact: Contact, state: State) -> PersistentContact | None:
        """Makes a point for a curve on which this would be the last of some bounces."""
        heading, sphere = unit(state.velocity), self._sphere
        for normal, place in self._left:
            way = math.dist(place, state.position)
            if found := graze(
                contact, heading, normal, way, state.touches, self.smooth_angle, sphere.radius, sphere.skin
            ):
                point = self.new_point(contact, [])
                point.crease, point.facet = found
                return point
        return None

    def after_impact(self, state: State, struck: list[Contact], groups: Groups) -> None:
        """Keeps the points that the ball has not left. They lose their tension, and must find their grip again."""
        self._note_left(struck, state.position)
        self.points = []
        for point, group in groups:
            point.move_to(max(group, key=lambda c: c.closing_speed(state.velocity)), unit(state.velocity))
            point.grips, point.shortfall = False, 0.0
            point.settle()
            if -point.contact.closing_speed(state.velocity) <= GLANCE * length(state.velocity):
                self.points.append(point)

    def _note_left(self, contacts: list[Contact], position: Vec) -> None:
        """Remembers where the ball has left these surfaces, to tell a graze later."""
        for contact in contacts:
            others = [left for left in self._left if dot(left[0], contact.normal) < self._gentle]
            self._left = [(contact.normal, position), *others[:2]]

    def carry_on(self, groups: Groups, velocity: Vec, keeps_speed: bool) -> tuple[Vec, list[float]] | None:
        """Takes the ball over gentle creases. Returns the velocity and each point's jolt, or None if they block it."""
        speed, contacts = length(velocity), [contact for _, group in groups for contact in group]
        least = ROUNDING * speed
        allowed, holding = project_to_halfspaces(velocity, [c.velocity_plane() for c in contacts]) or (ZERO, ())
        if keeps_speed and length(allowed) < KEPT_BY_A_GLANCE * self._gentle * speed:
            return None
        held, heading = [contacts[number] for number in holding], unit(velocity)
        before = groups[0][0].contact
        points = []
        for point, group in groups:
            chosen = [c for c in group if c in held] or [min(group, key=lambda c: dot(c.free_normal, allowed))]
            point.move_to(chosen[0], heading)
            points += [point, *(self.new_point(other, [point]) for other in chosen[1:])]
        for point in list(points):
            if dot(point.contact.free_normal, allowed) > least and self.sibling_of(point.contact, points):
                points.remove(point)
        self.points = points = points[:3]
        supports = [point.contact for point in points]
        turned = tangential(supports, velocity)
        if (
            keeps_speed
            and len(groups) == len(supports) == 1
            and abs(dot(before.free_normal, velocity)) <= GLANCE * speed
        ):
            turned = tangential(supports, swung(velocity, before.free_normal, supports[0].free_normal))
        if length(turned) < KEPT_BY_A_GLANCE * length(allowed) or any(
            dot(c.free_normal, turned) < -least for c in contacts
        ):
            turned = allowed
            self.points = [point for point in points if dot(point.contact.free_normal, allowed) <= least]
        turned = with_length(turned, speed) if keeps_speed else turned
        pushes = multipliers(sub(turned, velocity), [point.contact.free_normal for point in self.points])
        return turned, [push / f.contact.free_scale for push, f in zip(pushes, self.points, strict=True)]

    def remember(self, state: State) -> None:
        """Makes a checkpoint of this state, and drops those that are no longer needed. Call it first in each round."""
        if not (self.points or self._checkpoints):
            return
        needed = {point.since for point in self.points} | {state.time}
        self._checkpoints = {time: checkpoint for time, checkpoint in self._checkpoints.items() if time in needed}
        if self.points and state.time not in self._checkpoints:
            points = [PersistentContact(*_POINT_FIELDS(point)) for point in self.points]
            self._checkpoints[state.time] = _Checkpoint(State(*_STATE_FIELDS(state)), points)

    def is_held_round_an_edge(self) -> bool:
        """Whether tension holds the ball round an edge that has not yet proved gentle.

        If so, it is rolled back next.
        """
        rounding = (f for f in self.points if f.since in self._checkpoints and f.contact.feature != FACE)
        self._held_wrongly = next((point for point in rounding if point.bend > FLAT and point.tensile_impulse), None)
        return self._held_wrongly is not None

    def roll_back(self, state: State) -> bool:
        """Goes back to where the ball should have left a surface. Returns whether there is such a place."""
        if not (self.points or self._held_wrongly):
            return False
        gone, self._held_wrongly = self._held_wrongly or next((f for f in self.points if self._has_left(f)), None), None
        if gone is None:
            for point in self.points:
                if not point.tensile_impulse:
                    point.settle()
            return False
        checkpoint = None if gone.since is None else self._checkpoints.pop(gone.since, None)
        if checkpoint is None or self._rollbacks.count(checkpoint.state.time) >= _MOST_ROLLBACKS:
            self.points.remove(gone)
            return True
        self._rollbacks = [*self._rollbacks[-4 * _MOST_ROLLBACKS :], checkpoint.state.time]
        self._checkpoints = {time: kept for time, kept in self._checkpoints.items() if time < checkpoint.state.time}
        self.points = [point for point in checkpoint.points if point.tag != gone.tag]
        state.restore(checkpoint.state)
        state.supports = [point.contact for point in self.points]
        left = [point.contact for point in checkpoint.points if point.tag == gone.tag]
        self._note_left(left, state.position)
        self._released = [(time, contact) for time, contact in self._released if time == state.time]
        self._released += [(state.time, contact) for contact in (*left, gone.contact)[:1]]
        return True

    def was_released(self, contact: Contact, time: float) -> bool:
        """Whether the ball has been rolled back to this instant to leave this curve.

        At a hollow crease the next facet still turns it, and would then hold it all over again.
        """
        return any(then == time and self._is_gentle(left, contact) for then, left in self._released)

    def _has_left(self, point: PersistentContact) -> bool:
        if point.height <= self._hop:
            return False
        facet = max(other.facet for other in self.points if other is point or other.crease)
        in_series = any(other.in_series for other in self.points)
        return has_left(point.height, self.crease_for(point) * facet, in_series, self._sphere.radius)
