"""Facets that stand for a curve, under a stepped body.

A step cannot be taken back, so where a ball by itself runs up debts (see `footing`), a stepped one saves. The
load that a surface has given since its last crease may hold the ball over the next ridge, or along the facet
after a hollow. That holds it just where the smooth curve would.
"""

import math
from typing import NamedTuple

from ..core.model import Slide
from ..core.projection import nearest_allowed, shares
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
from ..response.friction import carried, energy, resisted, slip, with_energy
from .constraints import Link, Savings, surface_spin
from .dynamic_body import Traveller
from .position_solver import seated

# Savings outlast a crease up to this share of its jolt, since the creases of a curve are uneven.
_LEFT_OVER = 0.5
# A ball that slips by less than this share of its speed is rolling.
_GRIPS = 0.01


class Crossing(NamedTuple):
    """A step over a crease: the links that the body goes on along, and by how much its velocity was turned."""

    links: list[Link]
    turn: Vec


def join_curves(body: Traveller, links: list[Link], time: float) -> None:
    """Before impacts are answered: a ball has not struck a curve that it runs along, or that it only grazes."""
    for link in links:
        if link.strikes() and not link.bears:
            beside = [other for other in links if other is not link and _leads_to(other, link) and _is_brushing(other)]
            if beside or _grazes(link, time):
                for joined in (link, *beside):
                    joined.settle()


def _is_brushing(link: Link) -> bool:
    return abs(link.closing()) <= GLANCE * math.dist(link.body.velocity, link.contact.velocity)


def _grazes(link: Link, time: float) -> bool:
    body, contact = link.body, link.contact
    if not body.trajectory.impacts or (last := body.trajectory.impacts[-1]).surface != link.name_for(body):
        return False
    # A flat surface that has turned since the last bounce is no curve.
    turned = length(across(surface_spin(link), link.normal)) / body.radius * (time - last.time)
    if angle_between(last.normal, link.normal) <= 2.0 * turned:
        return False
    heading, way = unit(sub(body.velocity, contact.velocity)), math.dist(last.point, contact.point)
    return bool(graze(contact, heading, last.normal, way, body.touches, body.smooth_angle, body.simulation.sphere))


def _leads_to(here: Link, onto: Link) -> bool:
    body = here.body
    is_gentle = angle_between(here.normal, onto.normal) <= body.smooth_angle
    return is_gentle and not is_lip(onto.contact, here.normal, body.touches, body.smooth_angle, body.skin)


def cross_creases(body: Traveller, earlier: list[Link]) -> Crossing | None:
    """Turns its motion without loss from the surfaces that it lay on to those that it has at the step's end."""
    bearing, heirs = [link for link in earlier if link.bears], [link for link in body.surfaces if link.bears]
    if not bearing or not heirs or isinstance(body.mode, Slide):
        return None
    # In a skip, it is the facet that it came from, which it is not closing with.
    loaded = [link for link in bearing if link.force] or [min(bearing, key=lambda link: abs(link.closing()))]
    before, arriving = loaded[0], body.velocity
    if math.dist(arriving, before.contact.velocity) ** 2 <= 2.0 * body.weight * HOP * body.radius:
        return None
    closed = [link for link in heirs if link.is_reached]
    onto = max(closed, key=Link.closing) if closed else min(heirs, key=lambda link: link.gap)
    if len(closed) > 1 and (len(loaded) > 1 or not all(_leads_to(before, link) for link in closed)):
        links = _turn_among(body, bearing, closed)
    else:
        links = [onto] if onto.contact.leverage == 1.0 and _turn(body, before, onto) else []
    for link in links:
        link.gap, link.idle = 0.0, 0
    return Crossing(links, sub(body.velocity, arriving)) if links else None


def _turned_from(before: Link, onto: Link) -> Vec | None:
    """The normal of the facet that the body comes from, if that is another on the same curve."""
    here, there, body = before.contact, onto.contact, onto.body
    if not _leads_to(before, onto):
        return None
    if not (here.feature == there.feature == FACE and here.triangle.index == there.triangle.index):
        return before.normal
    # A skip has taken it past the end of the last facet.
    if not before.force and onto.savings and 0.0 < onto.closing() <= ALIKE * onto.savings.jolt:
        return unit(across(onto.normal, unit(sub(body.velocity, there.velocity))))
    return None


def _turn(body: Traveller, before: Link, onto: Link) -> bool:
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
        turned, spin = carried(turned, spin, behind, onto.normal, body.ball.inertia)
        turned, spin = with_energy(turned, spin, body.ball.inertia, kept)
    if is_hollow:
        turned, spin = _bear_jolt(onto, jolt, turned, spin)
    _move_on(onto, turned, spin if body.ball else None)
    return True


def _turn_among(body: Traveller, bearing: list[Link], closed: list[Link]) -> list[Link]:
    """On rails, or along a wall and a floor. Only hollows count."""
    onto = max(closed, key=Link.closing)
    before = min((link for link in bearing if _leads_to(link, onto)), key=lambda k: abs(k.closing()), default=None)
    if before is None or onto.closing() <= 0.0 or angle_between(before.normal, onto.normal) <= FLAT:
        return []
    (velocity, spin), closed = _motion_on(onto), [link for link in closed if link.give()]
    planes = [link.contact.velocity_plane(onto.contact.velocity) for link in closed]
    allowed, holding = nearest_allowed(velocity, planes) or (velocity, ())
    turned, links = redirected(velocity, allowed), [closed[number] for number in holding]
    jolts = shares(sub(turned, velocity), [link.contact.push for link in links])
    if _grips(before, before.normal):
        spin = swung(spin, unit(velocity), unit(turned))
    for link, jolt in zip(links, jolts, strict=True):
        turned, spin = _bear_jolt(link, jolt, turned, spin)
    _move_on(onto, turned, spin if body.ball else None)
    return links


def _motion_on(link: Link) -> tuple[Vec, Vec]:
    """The body's velocity and spin, in relation to the surface."""
    return sub(link.body.velocity, link.contact.velocity), sub(link.body.spin, surface_spin(link))


def _move_on(link: Link, velocity: Vec, spin: Vec | None) -> None:
    """Sets what `_motion_on` gives. Without a spin, the body keeps its own."""
    link.body.velocity = multiply(add(velocity, link.contact.velocity), link.body.body.free)
    if spin is not None:
        link.body.motion[3:] = add(spin, surface_spin(link))


def _grips(link: Link, normal: Vec) -> bool:
    velocity, spin = _motion_on(link)
    return bool(link.friction) and length(slip(velocity, spin, normal)) <= _GRIPS * length(velocity)


def _bear_jolt(link: Link, jolt: float, velocity: Vec, spin: Vec) -> tuple[Vec, Vec]:
    """A hollow's jolt is load: for friction and for holding on until the next, and for resistance at once."""
    if link.body.ball is None or jolt <= 0.0:
        return velocity, spin
    savings = savings_of(link)
    savings.jolt = usual = max(jolt, _LEFT_OVER * abs(savings.jolt))
    savings.hold, savings.grip = min(savings.hold, usual) + jolt, min(savings.grip, usual) + jolt
    return resisted(velocity, spin, link.body.ball.inertia, link.body.ball.rolling_resistance * jolt)


def _holds_over_ridge(behind: Vec, onto: Link, velocity: Vec) -> bool:
    """Pays for this step's part of the ridge, if the savings cover all that is left of it."""
    body, ahead = onto.body, _facet_ahead(onto.contact, velocity, onto.body)
    if ahead is None or angle_between(behind, ahead) > body.smooth_angle:
        return False
    savings = savings_of(onto)
    whole, saved = dot(velocity, sub(ahead, behind)), savings.hold
    if whole > -ALIKE * savings.jolt:
        # One ridge by itself is no curve.
        saved = min(saved, math.sqrt(2.0 * max(-dot(body.gravity, onto.normal), 0.0) * LONE_HOP * body.radius))
    if whole > saved:
        savings.hold = 0.0
        return False
    usual, paid = max(whole, _LEFT_OVER * abs(savings.jolt)), dot(velocity, sub(onto.normal, behind))
    savings.jolt, savings.hold = -usual, min(saved, whole + _LEFT_OVER * usual) - paid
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


def savings_of(link: Link) -> Savings:
    if link.savings is None:
        link.savings = Savings()
        for other in link.body.surfaces:
            if other.savings is None and angle_between(other.normal, link.normal) <= link.body.smooth_angle:
                other.savings = link.savings
    return link.savings


def curves_under(body: Traveller) -> dict[Savings, Link]:
    """For each surface on which it has crossed a crease, the facet that it runs along."""
    found: dict[Savings, Link] = {}
    for link in body.surfaces:
        if (savings := link.savings) and savings.jolt and link.is_closed:
            found[savings] = min(found.get(savings, link), link, key=lambda facet: abs(facet.closing()))
    return found


def hold_on(link: Link, savings: Savings, duration: float) -> None:
    """Keeps a ball on the facet after a hollow, where gravity would take it off."""
    # The load of a long rest is no glue.
    body, saved = link.body, min(savings.hold, 2.0 * savings.jolt)
    if (pull := min(dot(link.normal, body.gravity) * duration, saved)) > 0.0:
        body.velocity, savings.hold = add_scaled(body.velocity, link.contact.push, -pull), saved - pull


def lie_of(body: Traveller, earlier: list[Link]) -> tuple[tuple[Vec, ...], float | None]:
    """A `Stride`'s normals and roughness, if only one or two curves were near during the step."""
    normals = tuple(link.normal for link in curves_under(body).values())
    if not 0 < len(normals) <= 2:
        return (), None
    lean = max(min(angle_between(link.normal, normal) for normal in normals) for link in earlier + body.surfaces)
    return (normals, lean) if lean <= body.smooth_angle else ((), None)


def end_crossing(body: Traveller, crossing: Crossing, place: Vec, duration: float) -> Vec:
    """Returns the step's end, put on the surfaces. The body gets the work that gravity does on the way there."""
    seat, link = seated(body, crossing.links, place), crossing.links[0]
    work = dot(body.gravity, add_scaled(sub(seat, place), crossing.turn, -0.5 * duration))
    inertia = body.ball.inertia if body.ball and _grips(link, link.normal) else 0.0
    velocity, spin = _motion_on(link)
    velocity, spin = with_energy(velocity, spin, inertia, energy(velocity, spin, inertia) + work)
    _move_on(link, velocity, spin if inertia else None)
    return seat
