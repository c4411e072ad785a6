"""Impacts among bodies and moving surfaces that touch at one instant.

All links that are closing answer together, and then those that are closing after that, until none
is. So a blow runs down a row of balls, and spreads evenly through a rack.
"""

import math
from collections.abc import Sequence

from ..core.model import Reflect, Slide
from ..core.projection import project_to_halfspaces, project_unless_squeezed
from ..core.tolerances import ROUNDING
from ..core.vectors import ONES, Vec, add_scaled, dot, multiply, sub
from ..modes.reflect import reflected
from ..queries.shading import shading_normal
from ..response.bumpers import apply_bumper
from .constraints import ContactConstraint
from .dynamic_body import Traveller
from .sequential_impulses import apply, gauss_seidel, row_of

# Lossy balls in a row would answer each other for ever. After this many rounds the rest is absorbed.
_MOST_ROUNDS = 200
# So is a blow of less than this share of the first.
_FAINT = 1e-4
# The sweeps over the links of one round, and the share of the first blow to which they settle.
_MOST_SWEEPS, _SETTLED = 100, 1e-11
# Stepped bodies with more links than this are a heap. It is solved roughly, and the next step absorbs what is left.
_FEW = 12
_HEAP_ROUNDS, _HEAP_SWEEPS, _HEAP_SETTLED = 20, 6, 1e-3


def solve_impacts(constraints: Sequence[ContactConstraint], time: float) -> dict[ContactConstraint, float]:
    """Changes the bodies' motions. `constraints` are closed. Returns those struck, with their closing speeds."""
    struck = {constraint: constraint.closing() for constraint in constraints if constraint.strikes()}
    if not struck:
        return struck
    constraints = [constraint for constraint in constraints if constraint.inverse_mass()]
    of_body: dict[Traveller, list[ContactConstraint]] = {}
    for constraint in constraints:
        for body in constraint.bodies:
            of_body.setdefault(body, []).append(constraint)
    for body in dict.fromkeys(constraint.body for constraint in struck):
        if any(constraint.other for constraint in of_body[body]):
            continue
        if isinstance(body.mode, Reflect):
            _ricochet(body, body.mode, of_body[body], struck)
            _kick([constraint for constraint in of_body[body] if constraint in struck], of_body)
        elif body.walker:
            body.walker.steer(of_body[body], time, is_struck=True)
    pace, is_large = max(struck.values()), len(constraints) > _FEW and any(body.was_stepped for body in of_body)
    sweeps, settled = (_HEAP_SWEEPS, _HEAP_SETTLED * pace) if is_large else (_MOST_SWEEPS, _SETTLED * pace)
    answered: set[ContactConstraint] = set()
    doubtful = list(struck)
    for _ in range(_HEAP_ROUNDS if is_large else _MOST_ROUNDS):
        closing = [
            constraint for constraint in doubtful if constraint.closing() > _FAINT * pace and constraint.strikes()
        ]
        if not closing:
            break
        bounces = [_bounce(constraint, constraint in answered, struck) for constraint in closing]
        true_normals = [constraint.normal for constraint in closing]
        if len(closing) == 1 and closing[0] not in answered:
            closing[0].normal = _shown_normal(closing[0])
        _apply_round(closing, bounces, sweeps, settled)
        for constraint, normal in zip(closing, true_normals, strict=True):
            constraint.normal = normal
        _kick([constraint for constraint in closing if constraint not in answered], of_body)
        answered.update(closing)
        moved = dict.fromkeys(body for constraint in closing for body in constraint.bodies)
        doubtful = list(dict.fromkeys(constraint for body in moved for constraint in of_body[body]))
    if not is_large and any(constraint.closing() > settled for constraint in constraints):
        gauss_seidel(
            [row_of(constraint, 1.0 / constraint.inverse_mass(), 0.0, 0.0, [0.0] * 4) for constraint in constraints],
            (),
            sweeps,
            settled,
        )
    for constraint in answered.union(struck):
        constraint.residual_speed = 0.0
        if any(isinstance(body.mode, Slide) for body in constraint.bodies):
            constraint.settle()
        elif -constraint.closing() > constraint.unseen_speed():
            constraint.let_go()
    return struck


def _bounce(constraint: ContactConstraint, again: bool, struck: dict[ContactConstraint, float]) -> float:
    struck.setdefault(constraint, constraint.closing())
    # A bumper kicks once in an impact.
    return min(constraint.restitution, 1.0) if again else constraint.restitution


def _kick(hit: list[ContactConstraint], of_body: dict[Traveller, list[ContactConstraint]]) -> None:
    for constraint in hit:
        if constraint.material.kick and not isinstance((body := constraint.body).mode, Slide):
            kicks = {each.contact: each.material.kick for each in hit if each.body is body and not each.other}
            body.velocity = apply_bumper(
                body.velocity, kicks, [each.contact for each in of_body[body] if not each.other]
            )


def _apply_round(constraints: list[ContactConstraint], bounces: list[float], sweeps: int, settled: float) -> None:
    """Stops the closing, gives back a share of those impulses, and then rubs."""
    bodies = list(dict.fromkeys(body for constraint in constraints for body in constraint.bodies))
    arriving = [body.velocity for body in bodies]
    rows = [row_of(constraint, 1.0 / constraint.inverse_mass(), 0.0, 0.0, [0.0] * 4) for constraint in constraints]
    gauss_seidel(rows, (), sweeps if len(rows) > 1 else 1, settled)
    stopped, pushes = [body.velocity for body in bodies], [row[0][0] for row in rows]
    for row, push, bounce in zip(rows, pushes, bounces, strict=True):
        apply(row, push * bounce)
    # In a wedge, unlike shares of impulses that cancel each other would add energy.
    taken = sum(b.body.mass * math.dist(v, u) ** 2 for b, v, u in zip(bodies, arriving, stopped, strict=True))
    given = sum(b.body.mass * math.dist(b.velocity, u) ** 2 for b, u in zip(bodies, stopped, strict=True))
    if given > (1.0 + ROUNDING) * (most := taken * max(bounces) ** 2):
        for body, velocity in zip(bodies, stopped, strict=True):
            body.velocity = add_scaled(velocity, sub(body.velocity, velocity), math.sqrt(most / given))

    rubbing = [
        (constraint, push * (1.0 + e))
        for constraint, push, e in zip(constraints, pushes, bounces, strict=True)
        if constraint.friction
    ]
    if rubbing:
        back = min(constraint.spin_bounce for constraint, _ in rubbing)
        rows = [
            row_of(constraint, 0.0, 0.0, constraint.friction / (1.0 + back), [push, 0.0, 0.0, 0.0])
            for constraint, push in rubbing
        ]
        gauss_seidel(rows, (), sweeps, settled)
        for row in rows if back else ():
            apply(row, 0.0, *(back * part for part in row[0][1:]))


def _shown_normal(constraint: ContactConstraint) -> Vec:
    body = constraint.body
    if constraint.other or isinstance(body.mode, Slide) or not body.mode.smooth_normals:
        return constraint.normal
    normal = shading_normal(constraint.mover or body.world, constraint.contact, body.touches, body.skin)
    return normal if dot(normal, sub(constraint.contact.velocity, body.velocity)) > 0.0 else constraint.normal


def _ricochet(
    body: Traveller, mode: Reflect, constraints: list[ContactConstraint], struck: dict[ContactConstraint, float]
) -> None:
    """Off surfaces alone, Reflect loses a share of its whole speed, as the surface struck hardest sees that."""
    planes = [constraint.contact.velocity_plane() for constraint in constraints]
    if project_unless_squeezed(body.velocity, planes) is None:
        return
    hit = [constraint for constraint in constraints if constraint in struck]
    carrier, leaving = max(hit, key=struck.__getitem__).contact.velocity, reflected(body.velocity, planes)
    if len(hit) == 1 and body.body.free == ONES and (shown := _shown_normal(hit[0])) != hit[0].normal:
        shaded = reflected(body.velocity, [(shown, dot(shown, carrier))])
        leaving = shaded if all(dot(push, shaded) >= least for push, least in planes) else leaving
    kept = mode.bounciness * sum(constraint.material.bounce for constraint in hit) / len(hit)
    carrier = multiply(carrier, body.body.free)
    slowed = add_scaled(carrier, sub(leaving, carrier), kept)
    body.velocity = (project_to_halfspaces(slowed, planes) or (slowed, ()))[0]
