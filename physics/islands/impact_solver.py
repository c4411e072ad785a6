"""Impacts among bodies and moving surfaces that touch at one instant.

All constraints that are closing answer together, and then those that are closing after that, until none is.
So a blow runs down a row of balls, and spreads evenly through a rack.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..core.model import Nudge
from ..core.tolerances import LEAST_LEVERAGE, ROUNDING
from ..core.vectors import Vec, add_scaled, as_vec, dot, length, multiply, scale, sub, unit
from ..response.bumpers import apply_bumper
from ..response.materials import Mixed, repeated_restitution
from ..response.nudges import Blow, Motion, nudged
from ..response.smooth_normals import off_smooth_normals
from ..stepped.constraints import ContactConstraint, by_body
from ..stepped.contact_set import ContactSet
from ..stepped.dynamic_body import DynamicBody
from ..stepped.passive_modes import shown_normal
from ..stepped.traveller import Traveller
from .sequential_impulses import Row, apply, gauss_seidel, row_of

# An impact of less than this share of the first is absorbed.
_FAINT = 1e-4
# Stepped bodies with more closed constraints than this are solved roughly, and the next step absorbs what is left.
_FEW_CONSTRAINTS = 12


class _Effort(NamedTuple):
    """How hard the solver works."""

    rounds: int  # of restitution. Lossy balls in a row would answer each other for ever, so the rest is absorbed
    sweeps: int  # over the constraints of one round
    settled: float  # the share of the first impact's speed to which those sweeps converge


_EXACT = _Effort(rounds=200, sweeps=100, settled=1e-11)
_ROUGH = _Effort(rounds=20, sweeps=6, settled=1e-3)

_ByBody = dict[DynamicBody, list[ContactConstraint]]


def solve_impacts(
    members: Sequence[Traveller], closed: Sequence[ContactConstraint], time: float
) -> dict[ContactConstraint, float]:
    """Changes the bodies' motions. Returns the constraints that were struck, with their closing speeds."""
    struck = {constraint: constraint.closing() for constraint in closed if constraint.strikes()}
    if not struck:
        return struck
    if len(closed) == 1 and (only := closed[0]).other:
        # The commonest meeting, without the bookkeeping for several.
        _apply_round([only], [only.at_impact()], _EXACT.sweeps, _EXACT.settled * struck[only])
        _end_impact(only)
        return struck
    closed = [constraint for constraint in closed if constraint.inverse_mass()]
    of_body = by_body(closed)
    for body in members:
        own = of_body.get(body, [])
        hit = [constraint for constraint in own if constraint in struck]
        if hit and not any(c.other for c in own) and body.controller.answer_surfaces(own, struck, time):
            _apply_bumpers(hit, of_body)
    is_rough = len(closed) > _FEW_CONSTRAINTS and any(body.was_stepped for body in of_body)
    effort, fastest = _ROUGH if is_rough else _EXACT, max(struck.values())
    answered = _bounce(members, struck, of_body, effort, fastest)
    if not is_rough and any(constraint.closing() > effort.settled * fastest for constraint in closed):
        gauss_seidel(_stopping_rows(closed), (), effort.sweeps, effort.settled * fastest)
    for constraint in answered.union(struck):
        _end_impact(constraint)
    return struck


def _end_impact(constraint: ContactConstraint) -> None:
    """Makes a constraint that has been answered a resting contact, or lets it go."""
    constraint.residual_speed = 0.0
    if constraint.body.mode.is_driven or (constraint.other and constraint.other.mode.is_driven):
        constraint.settle()
    elif -constraint.closing() > constraint.unseen_speed():
        constraint.let_go()


def apply_nudge(
    body: DynamicBody, nudge: Nudge, arriving: Motion, struck: ContactConstraint, closed: Sequence[ContactConstraint]
) -> None:
    """Changes the motion with which a body leaves an impact that has been answered."""
    planes = []
    for constraint in closed:
        normal, velocity = _seen_by(body, constraint)
        if body in constraint.bodies and (leverage := length(multiply(normal, body.free))) >= LEAST_LEVERAGE:
            planes.append((unit(multiply(normal, body.free)), dot(normal, velocity) / leverage))
    normal, carrier = _seen_by(body, struck)
    if struck.other:
        a, b = struck.bodies
        carrier = add_scaled(a.velocity, sub(b.velocity, a.velocity), b.mass / (a.mass + b.mass))
    leaving = Motion(body.velocity, body.spin)
    is_mirrored = body.mode.loses_whole_speed and not struck.other
    blow = Blow(arriving, leaving, normal, carrier, struck.mixed, struck.material.kick, is_mirrored, planes)
    velocity, spin = nudged(blow, nudge, body.mode, body.free)
    body.motion[:] = *velocity, *spin


def _seen_by(body: DynamicBody, constraint: ContactConstraint) -> tuple[Vec, Vec]:
    """Returns a constraint's normal towards this body, and the velocity of its other side."""
    if body is constraint.body:
        return constraint.normal, as_vec(constraint.motion)
    return scale(constraint.normal, -1.0), constraint.body.velocity


def _bounce(
    members: Sequence[Traveller],
    struck: dict[ContactConstraint, float],
    of_body: _ByBody,
    effort: _Effort,
    fastest: float,
) -> set[ContactConstraint]:
    """Applies restitution round after round. Adds to `struck`, and returns the constraints that have answered."""
    smooth: dict[DynamicBody, ContactSet] = {body: body.contacts for body in members if body.mode.smooth_normals}
    answered: set[ContactConstraint] = set()
    doubtful, sweeps, settled = list(struck), effort.sweeps, effort.settled * fastest
    for _ in range(effort.rounds):
        closing = [c for c in doubtful if c.closing() > _FAINT * fastest and c.strikes()]
        if not closing:
            break
        for constraint in closing:
            struck.setdefault(constraint, constraint.closing())
        first = closing[0]
        if len(closing) == 1 and first not in answered and not first.other and first.body in smooth:
            _apply_smoothly(smooth[first.body], first, sweeps, settled)
        else:
            mixes = [_repeated(c.at_impact()) if c in answered else c.at_impact() for c in closing]
            _apply_round(closing, mixes, sweeps, settled)
        _apply_bumpers([c for c in closing if c not in answered], of_body)
        answered.update(closing)
        moved = dict.fromkeys(body for constraint in closing for body in constraint.bodies)
        doubtful = list(dict.fromkeys(constraint for body in moved for constraint in of_body[body]))
    return answered


def _repeated(mixed: Mixed) -> Mixed:
    return Mixed(repeated_restitution(mixed.restitution), mixed.friction, mixed.spin_bounce)


def _stopping_rows(constraints: Sequence[ContactConstraint]) -> list[Row]:
    """Makes rows that end the closing, without friction."""
    return [row_of(constraint, 1.0 / constraint.inverse_mass(), 0.0, 0.0, [0.0] * 4) for constraint in constraints]


def _apply_smoothly(contacts: ContactSet, constraint: ContactConstraint, sweeps: int, settled: float) -> None:
    """Answers one impact with a surface about its shading normal."""
    body, arriving, true = constraint.body, constraint.body.motion[:], constraint.normal

    def respond(normals: list[Vec]) -> tuple[Vec, None]:
        body.motion[:], constraint.normal = arriving, normals[0]
        if constraint.inverse_mass():
            _apply_round([constraint], [constraint.at_impact()], sweeps, settled)
        constraint.normal = true
        return body.velocity, None

    off_smooth_normals(respond, [constraint.contact], [shown_normal(contacts, constraint)], body.velocity)


def _apply_bumpers(hit: list[ContactConstraint], of_body: _ByBody) -> None:
    for constraint in hit:
        if constraint.material.kick and not (body := constraint.body).mode.is_driven:
            kicks = {each.contact: each.material.kick for each in hit if each.body is body and not each.other}
            surfaces = [each.contact for each in of_body[body] if not each.other]
            body.velocity = apply_bumper(body.velocity, kicks, surfaces)


def _apply_round(constraints: list[ContactConstraint], mixes: list[Mixed], sweeps: int, settled: float) -> None:
    """Stops the closing, gives back each one's restitution of those impulses, and then applies friction."""
    rows, bounces = _stopping_rows(constraints), [mixed.restitution for mixed in mixes]
    if len(rows) == 1:
        pushes = [max(constraints[0].closing(), 0.0) / constraints[0].inverse_mass()]
        apply(rows[0], pushes[0] * (1.0 + bounces[0]))
    else:
        pushes = _bounce_together(constraints, rows, bounces, sweeps, settled)
    if rubbing := [each for each in zip(constraints, pushes, mixes, strict=True) if each[2].friction]:
        back = min(mixed.spin_bounce for _, _, mixed in rubbing)
        rows = [
            row_of(c, 0.0, 0.0, mixed.friction / (1.0 + back), [push * (1.0 + mixed.restitution), 0.0, 0.0, 0.0])
            for c, push, mixed in rubbing
        ]
        gauss_seidel(rows, (), sweeps, settled)
        for row in rows if back else ():
            apply(row, 0.0, *(back * part for part in row[0][1:]))


def _bounce_together(
    constraints: list[ContactConstraint], rows: list[Row], bounces: list[float], sweeps: int, settled: float
) -> list[float]:
    """Stops the closing of several constraints, and gives back their restitution. Returns the impulses that stop it."""
    bodies = list(dict.fromkeys(body for constraint in constraints for body in constraint.bodies))
    arriving = [body.velocity for body in bodies]
    gauss_seidel(rows, (), sweeps, settled)
    stopped, pushes = [body.velocity for body in bodies], [row[0][0] for row in rows]
    for row, push, bounce in zip(rows, pushes, bounces, strict=True):
        apply(row, push * bounce)
    # In a wedge, unlike shares of impulses that cancel each other would add energy.
    taken = sum(b.mass * math.dist(v, u) ** 2 for b, v, u in zip(bodies, arriving, stopped, strict=True))
    given = sum(b.mass * math.dist(b.velocity, u) ** 2 for b, u in zip(bodies, stopped, strict=True))
    if given > (1.0 + ROUNDING) * (most := taken * max(bounces) ** 2):
        for body, velocity in zip(bodies, stopped, strict=True):
            body.velocity = add_scaled(velocity, sub(body.velocity, velocity), math.sqrt(most / given))
    return pushes
