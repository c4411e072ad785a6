"""The facet model of the stepped engine: facets that meet at gentle creases stand for a smooth curve.

A curve of radius R gives a ball at the speed v the load N = v² / R - a, where a is the part of gravity that pulls it
off the surface, and R is negative over a crest. It lets go where N would be negative. Facets of length L meet at the
angle A = L / R. They give the same impulse in two parts: a jolt J = v A at each crease, and -a L / v along each facet.
Their sum is N L / v, so the curve holds the ball exactly if the pushing part covers the pulling one.

The event engine lets the ball be pulled, and rolls back if no push follows (see `rolling/persistent_contact.py`).
A step cannot be taken back, so here the push is stored first, in an `ImpulseBudget`, and the pull is paid from that:

    in a hollow:    the jolt J is stored, and pays for a dt in each step along the next facet
    over a crest:   the load -a dt of each step is stored, and pays for the jolt -J of the next ridge

A stored jolt also gives friction, of up to the coefficient times J, until the next crease.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

from ..core.model import Impact
from ..core.projection import multipliers, project_to_halfspaces
from ..core.tolerances import ALIKE, FLAT, GLANCE, LONE_HOP
from ..core.triangle import FACE
from ..core.vectors import (
    Vec,
    across,
    add,
    add_scaled,
    angle_between,
    cross,
    dot,
    length,
    multiply,
    scale,
    sub,
    swung,
    unit,
)
from ..queries.contacts import Contact, sharing
from ..response.creases import graze, is_lip
from ..response.friction import energy, slip, transport_spin, with_energy
from ..response.hops import hop_speed
from ..response.reflection import redirected
from ..response.rolling_resistance import apply_rolling_resistance
from .constraints import ContactConstraint, ImpulseBudget
from .contact_set import ContactSet
from .position_solver import project_onto

# A budget outlasts a crease by up to this share of its jolt, since the creases of a curve are uneven.
_LEFT_OVER = 0.5
# A ball that slips by less than this share of its speed is rolling.
_GRIPS = 0.01


class CreaseCrossing(NamedTuple):
    """A step over a crease: the constraints that the body goes on along, and by how much its velocity was turned."""

    constraints: list[ContactConstraint]
    turn: Vec


def join_curves(contacts: ContactSet, last: Impact | None, time: float) -> None:
    """Makes resting contacts of the curves that a ball runs along or only grazes, so that they give no impact."""
    closed = [constraint for constraint in contacts.surfaces if constraint.is_closed]
    for onto in closed:
        if onto.strikes() and not onto.is_active:
            beside = [c for c in closed if c is not onto and _leads_to(contacts, c, onto) and _is_brushing(c)]
            if beside or (last and _grazes(contacts, onto, last, time)):
                _take_hold(contacts, onto, onto.closing())
                for joined in (onto, *beside):
                    joined.settle()


def land_on_curves(contacts: ContactSet, struck: Mapping[ContactConstraint, float], last: Impact) -> None:
    """Stores as a jolt an impact that has ended in contact, on another facet of the curve that was struck last.

    Coarse facets could otherwise give a dead ball an impact each.
    """
    body = contacts.body
    for onto in contacts.surfaces:
        is_next = FLAT < angle_between(last.normal, onto.normal) <= body.smooth_angle
        if onto in struck and is_next and onto.is_resting and last.surface == onto.name_for(body):
            _take_hold(contacts, onto, struck[onto])
            onto.settle()


def _take_hold(contacts: ContactSet, onto: ContactConstraint, closing: float) -> None:
    """Starts the budget of a curve that a ball has just come on to.

    It came in from between two facets, so a whole crease's jolt is about twice its closing speed.
    """
    budget = budget_of(contacts, onto)
    budget.jolt = budget.hold = 2.0 * closing


def _is_brushing(constraint: ContactConstraint) -> bool:
    return abs(constraint.closing()) <= GLANCE * math.dist(constraint.body.velocity, constraint.contact.velocity)


def _grazes(contacts: ContactSet, onto: ContactConstraint, last: Impact, time: float) -> bool:
    """Whether this would be the last of some bounces along a curve."""
    body, contact = contacts.body, onto.contact
    if last.surface != onto.name_for(body):
        return False
    # A flat surface that has turned since the last bounce is no curve.
    turned = length(across(onto.surface_spin(), onto.normal)) / body.radius * (time - last.time)
    if angle_between(last.normal, onto.normal) <= 2.0 * turned:
        return False
    heading, way = unit(sub(body.velocity, contact.velocity)), math.dist(last.point, contact.point)
    return bool(graze(contact, heading, last.normal, way, contacts.touches, body.smooth_angle, body.radius, body.skin))


def _leads_to(contacts: ContactSet, here: ContactConstraint, onto: ContactConstraint) -> bool:
    """Whether the two are facets of one curve."""
    body = contacts.body
    is_gentle = angle_between(here.normal, onto.normal) <= body.smooth_angle
    return is_gentle and not is_lip(onto.contact, here.normal, contacts.touches, body.smooth_angle, body.skin)


def cross_creases(contacts: ContactSet, earlier: list[ContactConstraint]) -> CreaseCrossing | None:
    """Turns a body's motion without loss, from the surfaces that it lay on to those that it has at the step's end."""
    body = contacts.body
    active, heirs = [c for c in earlier if c.is_active], [c for c in contacts.surfaces if c.is_active]
    if not active or not heirs or body.mode.is_driven:
        return None
    # In a skip, it is the facet that it came from, which it is not closing with.
    loaded = [c for c in active if c.force] or [min(active, key=lambda c: abs(c.closing()))]
    before, arriving = loaded[0], body.velocity
    if math.dist(arriving, before.contact.velocity) <= hop_speed(body.weight, body.least_hop):
        return None
    reached = [c for c in heirs if c.is_reached]
    onto = max(reached, key=ContactConstraint.closing) if reached else min(heirs, key=lambda c: c.gap)
    if len(reached) > 1 and (len(loaded) > 1 or not all(_leads_to(contacts, before, c) for c in reached)):
        followed = _turn_among(contacts, active, reached)
    else:
        followed = [onto] if onto.contact.free_scale == 1.0 and _turn(contacts, before, onto) else []
    for constraint in followed:
        constraint.gap, constraint.idle = 0.0, 0
    return CreaseCrossing(followed, sub(body.velocity, arriving)) if followed else None


def _turned_from(contacts: ContactSet, before: ContactConstraint, onto: ContactConstraint) -> Vec | None:
    """Returns the normal of the facet that the body comes from, if that is another on the same curve."""
    here, there = before.contact, onto.contact
    if not _leads_to(contacts, before, onto):
        return None
    if not (here.feature == there.feature == FACE and here.triangle.index == there.triangle.index):
        return before.normal
    # A skip has taken it past the end of the last facet.
    if not before.force and onto.budget and 0.0 < onto.closing() <= ALIKE * onto.budget.jolt:
        return unit(across(onto.normal, unit(sub(onto.body.velocity, there.velocity))))
    return None


def _turn(contacts: ContactSet, before: ContactConstraint, onto: ContactConstraint) -> bool:
    """Takes a body on one surface over a crease. Returns False if there is none, or the body leaves there."""
    body, behind = contacts.body, _turned_from(contacts, before, onto)
    if behind is None or not FLAT < angle_between(behind, onto.normal) <= body.smooth_angle:
        return False
    velocity, spin = _motion_on(onto)
    if onto.mover:
        # A surface that turns has another velocity where the last facet would touch. Left out, that adds up to a drift.
        way_back = sub(scale(onto.normal, 1.0 + onto.gap / body.radius), behind)
        velocity = sub(velocity, cross(onto.surface_spin(), way_back))
    is_hollow = dot(velocity, sub(onto.normal, behind)) < 0.0
    if not (onto.is_reached if is_hollow else body.mode.has_spin and _pays_for_ridge(contacts, behind, onto, velocity)):
        return False
    turned = swung(velocity, behind, onto.normal)
    turned = redirected(turned, across(turned, onto.normal))
    jolt, inertia = dot(sub(turned, velocity), onto.normal), body.mode.inertia
    if _grips(onto, behind):
        kept = energy(turned, spin, inertia)
        turned, spin = transport_spin(turned, spin, behind, onto.normal, inertia)
        turned, spin = with_energy(turned, spin, inertia, kept)
    if is_hollow:
        turned, spin = _store_jolt(contacts, onto, jolt, turned, spin)
    _set_motion_on(onto, turned, spin if body.mode.has_spin else None)
    return True


def _turn_among(
    contacts: ContactSet, active: list[ContactConstraint], reached: list[ContactConstraint]
) -> list[ContactConstraint]:
    """Takes a body on rails, or along a wall and a floor, over a hollow crease. Returns what it goes on along."""
    onto = max(reached, key=ContactConstraint.closing)
    before = min((c for c in active if _leads_to(contacts, c, onto)), key=lambda c: abs(c.closing()), default=None)
    if before is None or onto.closing() <= 0.0 or angle_between(before.normal, onto.normal) <= FLAT:
        return []
    (velocity, spin), reached = _motion_on(onto), [c for c in reached if c.inverse_mass()]
    planes = [c.contact.velocity_plane(onto.contact.velocity) for c in reached]
    nearest, holding = project_to_halfspaces(velocity, planes) or (velocity, ())
    turned, followed = redirected(velocity, nearest), [reached[number] for number in holding]
    jolts = multipliers(sub(turned, velocity), [c.contact.free_normal for c in followed])
    if _grips(before, before.normal):
        spin = swung(spin, unit(velocity), unit(turned))
    for constraint, jolt in zip(followed, jolts, strict=True):
        turned, spin = _store_jolt(contacts, constraint, jolt, turned, spin)
    _set_motion_on(onto, turned, spin if contacts.body.mode.has_spin else None)
    return followed


def _motion_on(constraint: ContactConstraint) -> tuple[Vec, Vec]:
    """Returns the body's velocity and spin, in relation to the surface."""
    body = constraint.body
    return sub(body.velocity, constraint.contact.velocity), sub(body.spin, constraint.surface_spin())


def _set_motion_on(constraint: ContactConstraint, velocity: Vec, spin: Vec | None) -> None:
    """Sets what `_motion_on` returns. Without a spin, the body keeps its own."""
    body = constraint.body
    body.velocity = multiply(add(velocity, constraint.contact.velocity), body.free)
    if spin is not None:
        body.motion[3:] = add(spin, constraint.surface_spin())


def _grips(constraint: ContactConstraint, normal: Vec) -> bool:
    """Whether the ball rolls without slip on a facet with this normal."""
    velocity, spin = _motion_on(constraint)
    return bool(constraint.friction) and length(slip(velocity, spin, normal)) <= _GRIPS * length(velocity)


def _store_jolt(contacts: ContactSet, on: ContactConstraint, jolt: float, velocity: Vec, spin: Vec) -> tuple[Vec, Vec]:
    """Stores a hollow's jolt for friction and for holding on. Returns the motion after its rolling resistance."""
    if not on.body.mode.has_spin or jolt <= 0.0:
        return velocity, spin
    budget = budget_of(contacts, on)
    budget.jolt = usual = max(jolt, _LEFT_OVER * abs(budget.jolt))
    budget.hold, budget.grip = min(budget.hold, usual) + jolt, min(budget.grip, usual) + jolt
    return apply_rolling_resistance(on.body.mode, velocity, spin, jolt * on.material.rolling_resistance)


def _pays_for_ridge(contacts: ContactSet, behind: Vec, onto: ContactConstraint, velocity: Vec) -> bool:
    """Pays for this step's part of a ridge, if the budget covers all that is left of it. Returns whether it does."""
    body, ahead = onto.body, _facet_ahead(contacts, onto.contact, velocity)
    if ahead is None or angle_between(behind, ahead) > body.smooth_angle:
        return False
    budget = budget_of(contacts, onto)
    whole, stored = dot(velocity, sub(ahead, behind)), budget.hold
    if whole > -ALIKE * budget.jolt:
        # One ridge by itself is no curve.
        stored = min(stored, hop_speed(max(-dot(body.gravity, onto.normal), 0.0), LONE_HOP * body.radius))
    if whole > stored:
        budget.hold = 0.0
        return False
    usual, paid = max(whole, _LEFT_OVER * abs(budget.jolt)), dot(velocity, sub(onto.normal, behind))
    budget.jolt, budget.hold = -usual, min(stored, whole + _LEFT_OVER * usual) - paid
    return True


def _facet_ahead(contacts: ContactSet, contact: Contact, velocity: Vec) -> Vec | None:
    """Returns the normal of the facet beyond a ridge, or None at a sharp edge and where the surface ends."""
    if contact.feature == FACE:
        return contact.normal
    meeting = sharing(contact, contacts.touches, contacts.body.skin)
    normals = [touch.triangle.normal for touch in meeting if touch.triangle.has_area]
    normals = [scale(normal, math.copysign(1.0, dot(normal, contact.normal))) for normal in normals]
    normals.sort(key=lambda normal: dot(normal, velocity))
    if not normals or angle_between(normals[0], normals[-1]) > contacts.body.smooth_angle:
        return None
    return normals[-1] if dot(sub(normals[-1], contact.normal), velocity) >= 0.0 else None


def budget_of(contacts: ContactSet, constraint: ContactConstraint) -> ImpulseBudget:
    """Returns a constraint's budget. A new one is shared with the other facets of its curve."""
    if constraint.budget is None:
        constraint.budget = ImpulseBudget()
        for other in contacts.surfaces:
            if other.budget is None and angle_between(other.normal, constraint.normal) <= contacts.body.smooth_angle:
                other.budget = constraint.budget
    return constraint.budget


def curves_under(contacts: ContactSet) -> dict[ImpulseBudget, ContactConstraint]:
    """Returns, for each surface on which the body has crossed a crease, the facet that it runs along."""
    found: dict[ImpulseBudget, ContactConstraint] = {}
    for constraint in contacts.surfaces:
        if (budget := constraint.budget) and budget.jolt and constraint.is_closed:
            found[budget] = min(found.get(budget, constraint), constraint, key=lambda facet: abs(facet.closing()))
    return found


def hold_on(contacts: ContactSet, facet: ContactConstraint, budget: ImpulseBudget, duration: float) -> None:
    """Keeps a ball on the facet after a hollow, where gravity would take it off."""
    # The load of a long rest is no glue.
    body, stored = contacts.body, min(budget.hold, 2.0 * budget.jolt)
    if (pull := min(-_load_at_rest(contacts, facet) * duration, stored)) > 0.0:
        body.velocity, budget.hold = add_scaled(body.velocity, facet.contact.free_normal, -pull), stored - pull


def _load_at_rest(contacts: ContactSet, facet: ContactConstraint) -> float:
    """Returns the load that gravity alone puts on a facet. A sloping floor makes it negative on an upright wall."""
    body = contacts.body
    others = (c for c in contacts.surfaces if c.is_active and angle_between(c.normal, facet.normal) > body.smooth_angle)
    floor = max(others, key=lambda c: (c.force, -c.gap), default=None)
    return multipliers(scale(body.gravity, -1.0), [facet.normal, floor.normal] if floor else [facet.normal])[0]


def facets_under(contacts: ContactSet, earlier: list[ContactConstraint]) -> tuple[tuple[Vec, ...], float | None]:
    """Returns a `Stride`'s normals and roughness, if only one or two curves were near during the step."""
    normals = tuple(constraint.normal for constraint in curves_under(contacts).values())
    if not 0 < len(normals) <= 2:
        return (), None
    lean = max(min(angle_between(c.normal, normal) for normal in normals) for c in earlier + contacts.surfaces)
    return (normals, lean) if lean <= contacts.body.smooth_angle else ((), None)


def end_crossing(contacts: ContactSet, crossing: CreaseCrossing, place: Vec, duration: float) -> Vec:
    """Returns the step's end, put on the surfaces. The body gets the work that gravity does on the way there."""
    body, seat, first = contacts.body, project_onto(contacts, crossing.constraints, place), crossing.constraints[0]
    work = dot(body.gravity, add_scaled(sub(seat, place), crossing.turn, -0.5 * duration))
    inertia = body.mode.inertia if _grips(first, first.normal) else 0.0
    velocity, spin = _motion_on(first)
    velocity, spin = with_energy(velocity, spin, inertia, energy(velocity, spin, inertia) + work)
    _set_motion_on(first, velocity, spin if inertia else None)
    return seat
