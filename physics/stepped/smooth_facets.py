"""Facets that stand for a curve, under a stepped body.

A step cannot be taken back, so where a ball by itself runs up debts (see `point`), a stepped one saves. The
load that a surface has given since its last crease may hold the ball over the next ridge, or along the facet
after a hollow. That holds it just where the smooth curve would.
"""

import math
from typing import NamedTuple

from ..core.model import Slide
from ..core.projection import multipliers, project_to_halfspaces
from ..core.tolerances import ALIKE, FLAT, GLANCE, HOP, LONE_HOP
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
from ..modes.glide import redirected
from ..queries.contacts import Contact, sharing
from ..response.creases import graze, is_lip
from ..response.friction import apply_rolling_resistance, energy, slip, transport_spin, with_energy
from .constraints import ContactConstraint, ImpulseBudget, surface_spin
from .dynamic_body import Traveller
from .position_solver import project_onto

# Savings outlast a crease up to this share of its jolt, since the creases of a curve are uneven.
_LEFT_OVER = 0.5
# A ball that slips by less than this share of its speed is rolling.
_GRIPS = 0.01


class CreaseCrossing(NamedTuple):
    """A step over a crease: the links that the body goes on along, and by how much its velocity was turned."""

    constraints: list[ContactConstraint]
    turn: Vec


def join_curves(body: Traveller, constraints: list[ContactConstraint], time: float) -> None:
    """Before impacts are answered: a ball has not struck a curve that it runs along, or that it only grazes."""
    for constraint in constraints:
        if constraint.strikes() and not constraint.is_active:
            beside = [
                other
                for other in constraints
                if other is not constraint and _leads_to(other, constraint) and _is_brushing(other)
            ]
            if beside or _grazes(constraint, time):
                for joined in (constraint, *beside):
                    joined.settle()


def _is_brushing(constraint: ContactConstraint) -> bool:
    return abs(constraint.closing()) <= GLANCE * math.dist(constraint.body.velocity, constraint.contact.velocity)


def _grazes(constraint: ContactConstraint, time: float) -> bool:
    body, contact = constraint.body, constraint.contact
    if not body.trajectory.impacts or (last := body.trajectory.impacts[-1]).surface != constraint.name_for(body):
        return False
    # A flat surface that has turned since the last bounce is no curve.
    turned = length(across(surface_spin(constraint), constraint.normal)) / body.radius * (time - last.time)
    if angle_between(last.normal, constraint.normal) <= 2.0 * turned:
        return False
    heading, way = unit(sub(body.velocity, contact.velocity)), math.dist(last.point, contact.point)
    return bool(graze(contact, heading, last.normal, way, body.touches, body.smooth_angle, body.simulation.sphere))


def _leads_to(here: ContactConstraint, onto: ContactConstraint) -> bool:
    body = here.body
    is_gentle = angle_between(here.normal, onto.normal) <= body.smooth_angle
    return is_gentle and not is_lip(onto.contact, here.normal, body.touches, body.smooth_angle, body.skin)


def cross_creases(body: Traveller, earlier: list[ContactConstraint]) -> CreaseCrossing | None:
    """Turns its motion without loss from the surfaces that it lay on to those that it has at the step's end."""
    bearing, heirs = (
        [constraint for constraint in earlier if constraint.is_active],
        [constraint for constraint in body.surfaces if constraint.is_active],
    )
    if not bearing or not heirs or isinstance(body.mode, Slide):
        return None
    # In a skip, it is the facet that it came from, which it is not closing with.
    loaded = [constraint for constraint in bearing if constraint.force] or [
        min(bearing, key=lambda constraint: abs(constraint.closing()))
    ]
    before, arriving = loaded[0], body.velocity
    if math.dist(arriving, before.contact.velocity) ** 2 <= 2.0 * body.weight * HOP * body.radius:
        return None
    closed = [constraint for constraint in heirs if constraint.is_reached]
    onto = max(closed, key=ContactConstraint.closing) if closed else min(heirs, key=lambda constraint: constraint.gap)
    if len(closed) > 1 and (len(loaded) > 1 or not all(_leads_to(before, constraint) for constraint in closed)):
        constraints = _turn_among(body, bearing, closed)
    else:
        constraints = [onto] if onto.contact.free_scale == 1.0 and _turn(body, before, onto) else []
    for constraint in constraints:
        constraint.gap, constraint.idle = 0.0, 0
    return CreaseCrossing(constraints, sub(body.velocity, arriving)) if constraints else None


def _turned_from(before: ContactConstraint, onto: ContactConstraint) -> Vec | None:
    """The normal of the facet that the body comes from, if that is another on the same curve."""
    here, there, body = before.contact, onto.contact, onto.body
    if not _leads_to(before, onto):
        return None
    if not (here.feature == there.feature == FACE and here.triangle.index == there.triangle.index):
        return before.normal
    # A skip has taken it past the end of the last facet.
    if not before.force and onto.budget and 0.0 < onto.closing() <= ALIKE * onto.budget.jolt:
        return unit(across(onto.normal, unit(sub(body.velocity, there.velocity))))
    return None


def _turn(body: Traveller, before: ContactConstraint, onto: ContactConstraint) -> bool:
    """On one surface."""
    behind = _turned_from(before, onto)
    if behind is None or not FLAT < angle_between(behind, onto.normal) <= body.smooth_angle:
        return False
    velocity, spin = _motion_on(onto)
    if onto.mover:
        # A surface that turns has another velocity where the last facet would touch. Left out, that adds up to a drift.
        way_back = sub(scale(onto.normal, 1.0 + onto.gap / body.radius), behind)
        velocity = sub(velocity, cross(surface_spin(onto), way_back))
    is_hollow = dot(velocity, sub(onto.normal, behind)) < 0.0
    if not (onto.is_reached if is_hollow else body.ball and _holds_over_ridge(behind, onto, velocity)):
        return False
    turned = swung(velocity, behind, onto.normal)
    turned = redirected(turned, across(turned, onto.normal))
    jolt = dot(sub(turned, velocity), onto.normal)
    if body.ball and _grips(onto, behind):
        kept = energy(turned, spin, body.ball.inertia)
        turned, spin = transport_spin(turned, spin, behind, onto.normal, body.ball.inertia)
        turned, spin = with_energy(turned, spin, body.ball.inertia, kept)
    if is_hollow:
        turned, spin = _bear_jolt(onto, jolt, turned, spin)
    _move_on(onto, turned, spin if body.ball else None)
    return True


def _turn_among(
    body: Traveller, bearing: list[ContactConstraint], closed: list[ContactConstraint]
) -> list[ContactConstraint]:
    """On rails, or along a wall and a floor. Only hollows count."""
    onto = max(closed, key=ContactConstraint.closing)
    before = min(
        (constraint for constraint in bearing if _leads_to(constraint, onto)),
        key=lambda k: abs(k.closing()),
        default=None,
    )
    if before is None or onto.closing() <= 0.0 or angle_between(before.normal, onto.normal) <= FLAT:
        return []
    (velocity, spin), closed = _motion_on(onto), [constraint for constraint in closed if constraint.inverse_mass()]
    planes = [constraint.contact.velocity_plane(onto.contact.velocity) for constraint in closed]
    allowed, holding = project_to_halfspaces(velocity, planes) or (velocity, ())
    turned, constraints = redirected(velocity, allowed), [closed[number] for number in holding]
    jolts = multipliers(sub(turned, velocity), [constraint.contact.free_normal for constraint in constraints])
    if _grips(before, before.normal):
        spin = swung(spin, unit(velocity), unit(turned))
    for constraint, jolt in zip(constraints, jolts, strict=True):
        turned, spin = _bear_jolt(constraint, jolt, turned, spin)
    _move_on(onto, turned, spin if body.ball else None)
    return constraints


def _motion_on(constraint: ContactConstraint) -> tuple[Vec, Vec]:
    """The body's velocity and spin, in relation to the surface."""
    return sub(constraint.body.velocity, constraint.contact.velocity), sub(
        constraint.body.spin, surface_spin(constraint)
    )


def _move_on(constraint: ContactConstraint, velocity: Vec, spin: Vec | None) -> None:
    """Sets what `_motion_on` gives. Without a spin, the body keeps its own."""
    constraint.body.velocity = multiply(add(velocity, constraint.contact.velocity), constraint.body.body.free)
    if spin is not None:
        constraint.body.motion[3:] = add(spin, surface_spin(constraint))


def _grips(constraint: ContactConstraint, normal: Vec) -> bool:
    velocity, spin = _motion_on(constraint)
    return bool(constraint.friction) and length(slip(velocity, spin, normal)) <= _GRIPS * length(velocity)


def _bear_jolt(constraint: ContactConstraint, jolt: float, velocity: Vec, spin: Vec) -> tuple[Vec, Vec]:
    """A hollow's jolt is load: for friction and for holding on until the next, and for resistance at once."""
    if constraint.body.ball is None or jolt <= 0.0:
        return velocity, spin
    budget = budget_of(constraint)
    budget.jolt = usual = max(jolt, _LEFT_OVER * abs(budget.jolt))
    budget.hold, budget.grip = min(budget.hold, usual) + jolt, min(budget.grip, usual) + jolt
    return apply_rolling_resistance(
        velocity, spin, constraint.body.ball.inertia, constraint.body.ball.rolling_resistance * jolt
    )


def _holds_over_ridge(behind: Vec, onto: ContactConstraint, velocity: Vec) -> bool:
    """Pays for this step's part of the ridge, if the savings cover all that is left of it."""
    body, ahead = onto.body, _facet_ahead(onto.contact, velocity, onto.body)
    if ahead is None or angle_between(behind, ahead) > body.smooth_angle:
        return False
    budget = budget_of(onto)
    whole, saved = dot(velocity, sub(ahead, behind)), budget.hold
    if whole > -ALIKE * budget.jolt:
        # One ridge by itself is no curve.
        saved = min(saved, math.sqrt(2.0 * max(-dot(body.gravity, onto.normal), 0.0) * LONE_HOP * body.radius))
    if whole > saved:
        budget.hold = 0.0
        return False
    usual, paid = max(whole, _LEFT_OVER * abs(budget.jolt)), dot(velocity, sub(onto.normal, behind))
    budget.jolt, budget.hold = -usual, min(saved, whole + _LEFT_OVER * usual) - paid
    return True


def _facet_ahead(contact: Contact, velocity: Vec, body: Traveller) -> Vec | None:
    """Its normal. None at a sharp edge, and where the surface ends."""
    if contact.feature == FACE:
        return contact.normal
    normals = [t.triangle.normal for t in sharing(contact, body.touches, body.skin) if t.triangle.has_area]
    normals = [scale(normal, math.copysign(1.0, dot(normal, contact.normal))) for normal in normals]
    normals.sort(key=lambda normal: dot(normal, velocity))
    if not normals or angle_between(normals[0], normals[-1]) > body.smooth_angle:
        return None
    return normals[-1] if dot(sub(normals[-1], contact.normal), velocity) >= 0.0 else None


def budget_of(constraint: ContactConstraint) -> ImpulseBudget:
    if constraint.budget is None:
        constraint.budget = ImpulseBudget()
        for other in constraint.body.surfaces:
            if other.budget is None and angle_between(other.normal, constraint.normal) <= constraint.body.smooth_angle:
                other.budget = constraint.budget
    return constraint.budget


def curves_under(body: Traveller) -> dict[ImpulseBudget, ContactConstraint]:
    """For each surface on which it has crossed a crease, the facet that it runs along."""
    found: dict[ImpulseBudget, ContactConstraint] = {}
    for constraint in body.surfaces:
        if (budget := constraint.budget) and budget.jolt and constraint.is_closed:
            found[budget] = min(found.get(budget, constraint), constraint, key=lambda facet: abs(facet.closing()))
    return found


def hold_on(constraint: ContactConstraint, budget: ImpulseBudget, duration: float) -> None:
    """Keeps a ball on the facet after a hollow, where gravity would take it off."""
    # The load of a long rest is no glue.
    body, saved = constraint.body, min(budget.hold, 2.0 * budget.jolt)
    if (pull := min(dot(constraint.normal, body.gravity) * duration, saved)) > 0.0:
        body.velocity, budget.hold = add_scaled(body.velocity, constraint.contact.free_normal, -pull), saved - pull


def lie_of(body: Traveller, earlier: list[ContactConstraint]) -> tuple[tuple[Vec, ...], float | None]:
    """A `Stride`'s normals and roughness, if only one or two curves were near during the step."""
    normals = tuple(constraint.normal for constraint in curves_under(body).values())
    if not 0 < len(normals) <= 2:
        return (), None
    lean = max(
        min(angle_between(constraint.normal, normal) for normal in normals) for constraint in earlier + body.surfaces
    )
    return (normals, lean) if lean <= body.smooth_angle else ((), None)


def end_crossing(body: Traveller, crossing: CreaseCrossing, place: Vec, duration: float) -> Vec:
    """Returns the step's end, put on the surfaces. The body gets the work that gravity does on the way there."""
    seat, constraint = project_onto(body, crossing.constraints, place), crossing.constraints[0]
    work = dot(body.gravity, add_scaled(sub(seat, place), crossing.turn, -0.5 * duration))
    inertia = body.ball.inertia if body.ball and _grips(constraint, constraint.normal) else 0.0
    velocity, spin = _motion_on(constraint)
    velocity, spin = with_energy(velocity, spin, inertia, energy(velocity, spin, inertia) + work)
    _move_on(constraint, velocity, spin if inertia else None)
    return seat
