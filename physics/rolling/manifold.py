"""All the surfaces that a ball lies on, followed from facet to facet."""

import math
from itertools import count
from operator import attrgetter
from typing import NamedTuple

from ..core.projection import nearest_allowed, shares
from ..core.tolerances import FLAT, GLANCE, KEPT_BY_A_GLANCE, LONE_HOP, ROUNDING, SMOOTH_SLACK
from ..core.triangle import FACE
from ..core.vectors import ZERO, Vec, dot, length, sub, swung, total, unit, with_length
from ..modes.constrained_arc import along
from ..modes.state import State
from ..queries.contacts import Contact, seam_angle
from ..queries.sphere import Sphere
from ..response.creases import graze, is_lip
from .persistent_contact import Footing

# Each of three footings can be found to have ended at one time. More is a ball that cannot make up its mind.
_MOST_RETRACTIONS = 3
# Surfaces nearer than this angle bear a ball as one, whatever the smooth angle: apart, their loads would be wild.
_NARROWEST = math.radians(10.0)

Groups = list[tuple[Footing, list[Contact]]]
# Copying through these is several times as quick as `copy`.
_STATE_FIELDS, _FOOTING_FIELDS = attrgetter(*State.__slots__), attrgetter(*Footing.__slots__)


class _Moment(NamedTuple):
    state: State
    footings: list[Footing]


class Stance:
    def __init__(self, sphere: Sphere, smooth_angle: float, hop: float) -> None:
        self.footings: list[Footing] = []
        self.smooth_angle = max(smooth_angle * SMOOTH_SLACK, seam_angle(sphere.radius, sphere.skin))
        self._gentle, self._hop = math.cos(self.smooth_angle), hop
        self._sphere, self._lone_hop = sphere, LONE_HOP * sphere.radius
        self._tags = count()
        # The steps at which debts began, and where the ball last touched each of a few surfaces.
        self._moments: dict[float, _Moment] = {}
        self._retractions: list[float] = []
        self._left: list[tuple[Vec, Vec]] = []
        self._misled: Footing | None = None

    def _is_gentle(self, a: Contact, b: Contact) -> bool:
        return dot(a.normal, b.normal) >= self._gentle and dot(a.push, b.push) >= self._gentle

    def _are_one(self, a: Contact, b: Contact) -> bool:
        return self._is_gentle(a, b) or dot(a.push, b.push) >= math.cos(_NARROWEST)

    def _leads_to(self, here: Contact, onto: Contact, state: State) -> bool:
        return self._is_gentle(here, onto) and not is_lip(
            onto, here.normal, state.touches, self.smooth_angle, self._sphere.skin
        )

    def sibling_of(self, contact: Contact, footings: list[Footing]) -> Footing | None:
        """Another footing on the same curve, across a gentle crease."""
        return next((f for f in footings if f.contact is not contact and self._are_one(f.contact, contact)), None)

    def curve_normal(self, contact: Contact, footings: list[Footing]) -> Vec:
        if len(footings) == 1:
            return contact.normal
        return unit(total(f.contact.normal for f in footings if self._are_one(f.contact, contact)))

    def new_footing(self, contact: Contact, footings: list[Footing]) -> Footing:
        footing = Footing(contact, contact.normal, next(self._tags))
        if sibling := self.sibling_of(contact, footings):
            footing.grips, footing.crease, footing.facet = sibling.grips, sibling.crease, sibling.facet
            footing.signed, footing.in_series = sibling.signed, sibling.in_series
        return footing

    def crease_for(self, footing: Footing) -> float:
        """A crease in one rail jolts the ball on the other too."""
        if footing.bend > self.smooth_angle:
            return 0.0
        return max(other.gentle_crease(self.smooth_angle) for other in (footing, *self.footings))

    def groups(self, state: State) -> Groups:
        """Each footing, with the contacts that carry it on. A curve that the ball only brushes gets a footing here."""
        if not self.footings and len(state.contacts) == 1:
            footing = self._grazed(only := state.contacts[0], state)
            meets = footing and only.closing_speed(state.velocity) > GLANCE * length(state.velocity)
            return [(footing, [only])] if footing and meets else []
        groups: Groups = [(footing, []) for footing in self.footings]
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
                if footing := self._brushed(curve, state, glance) or self._grazed(contact, state):
                    groups.append((footing, curve))
        self._note_left([footing.contact for footing, group in groups if not group], state.position)
        return [(footing, group) for footing, group in groups if group]

    def _brushed(self, curve: list[Contact], state: State, glance: float) -> Footing | None:
        """It ran along a wall without pressing on it, and now the wall turns."""
        wall = next((c for c in curve if abs(c.closing_speed(state.velocity)) <= glance), None)
        return None if wall is None else self.new_footing(wall, [])

    def _grazed(self, contact: Contact, state: State) -> Footing | None:
        heading = unit(state.velocity)
        for normal, place in self._left:
            way = math.dist(place, state.position)
            if found := graze(contact, heading, normal, way, state.touches, self.smooth_angle, self._sphere):
                footing = self.new_footing(contact, [])
                footing.crease, footing.facet = found
                return footing
        return None

    def after_impact(self, state: State, struck: list[Contact], groups: Groups) -> None:
        """Keeps the footings that the ball has not left. They owe nothing, and must find their grip again."""
        self._note_left(struck, state.position)
        self.footings = []
        for footing, group in groups:
            footing.move_to(max(group, key=lambda c: c.closing_speed(state.velocity)), unit(state.velocity))
            footing.grips, footing.shortfall = False, 0.0
            footing.settle()
            if -footing.contact.closing_speed(state.velocity) <= GLANCE * length(state.velocity):
                self.footings.append(footing)

    def _note_left(self, contacts: list[Contact], position: Vec) -> None:
        for contact in contacts:
            others = [left for left in self._left if dot(left[0], contact.normal) < self._gentle]
            self._left = [(contact.normal, position), *others[:2]]

    def carry_on(self, groups: Groups, velocity: Vec, keeps_speed: bool) -> tuple[Vec, list[float]] | None:
        """Over gentle creases. Returns the velocity and each footing's jolt, or None if they block the way."""
        speed, contacts = length(velocity), [contact for _, group in groups for contact in group]
        least = ROUNDING * speed
        allowed, holding = nearest_allowed(velocity, [c.velocity_plane() for c in contacts]) or (ZERO, ())
        if keeps_speed and length(allowed) < KEPT_BY_A_GLANCE * self._gentle * speed:
            return None
        held, heading = [contacts[number] for number in holding], unit(velocity)
        before = groups[0][0].contact
        footings = []
        for footing, group in groups:
            chosen = [c for c in group if c in held] or [min(group, key=lambda c: dot(c.push, allowed))]
            footing.move_to(chosen[0], heading)
            footings += [footing, *(self.new_footing(other, [footing]) for other in chosen[1:])]
        for footing in list(footings):
            if dot(footing.contact.push, allowed) > least and self.sibling_of(footing.contact, footings):
                footings.remove(footing)
        self.footings = footings = footings[:3]
        supports = [footing.contact for footing in footings]
        turned = along(supports, velocity)
        if keeps_speed and len(groups) == len(supports) == 1 and abs(dot(before.push, velocity)) <= GLANCE * speed:
            turned = along(supports, swung(velocity, before.push, supports[0].push))
        if length(turned) < KEPT_BY_A_GLANCE * length(allowed) or any(dot(c.push, turned) < -least for c in contacts):
            turned = allowed
            self.footings = [footing for footing in footings if dot(footing.contact.push, allowed) <= least]
        turned = with_length(turned, speed) if keeps_speed else turned
        pushes = shares(sub(turned, velocity), [footing.contact.push for footing in self.footings])
        return turned, [push / f.contact.leverage for push, f in zip(pushes, self.footings, strict=True)]

    def remember(self, state: State) -> None:
        """Call it before each step changes anything."""
        if not (self.footings or self._moments):
            return
        owed = {footing.since for footing in self.footings} | {state.time}
        self._moments = {time: moment for time, moment in self._moments.items() if time in owed}
        if self.footings and state.time not in self._moments:
            footings = [Footing(*_FOOTING_FIELDS(footing)) for footing in self.footings]
            self._moments[state.time] = _Moment(State(*_STATE_FIELDS(state)), footings)

    def doubts(self) -> bool:
        """Whether the ball is being held round an edge that has not yet proved gentle."""
        rounding = (f for f in self.footings if f.since in self._moments and f.contact.feature != FACE)
        self._misled = next((footing for footing in rounding if footing.bend > FLAT and footing.lift), None)
        return self._misled is not None

    def retract(self, state: State) -> bool:
        """Goes back to where the ball should have left a surface, if there is such a place."""
        if not (self.footings or self._misled):
            return False
        gone, self._misled = self._misled or next((f for f in self.footings if self._has_left(f)), None), None
        if gone is None:
            for footing in self.footings:
                if not footing.lift:
                    footing.settle()
            return False
        moment = None if gone.since is None else self._moments.pop(gone.since, None)
        if moment is None or self._retractions.count(moment.state.time) >= _MOST_RETRACTIONS:
            self.footings.remove(gone)
            return True
        self._retractions = [*self._retractions[-4 * _MOST_RETRACTIONS :], moment.state.time]
        self._moments = {time: kept for time, kept in self._moments.items() if time < moment.state.time}
        self.footings = [footing for footing in moment.footings if footing.tag != gone.tag]
        state.restore(moment.state)
        state.supports = [footing.contact for footing in self.footings]
        self._note_left([footing.contact for footing in moment.footings if footing.tag == gone.tag], state.position)
        return True

    def _has_left(self, footing: Footing) -> bool:
        if footing.height <= self._hop:
            return False
        facet = max(other.facet for other in self.footings if other is footing or other.crease)
        lone = math.inf if any(other.in_series for other in self.footings) else self._lone_hop
        return footing.height > min(self.crease_for(footing) * facet, lone)
