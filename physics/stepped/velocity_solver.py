"""One step's velocities in a huddle: gravity, and the loads, friction and resistance of lasting contact."""

import math
from collections.abc import Sequence

from ..core.model import Reflect, Slide
from ..core.tolerances import CLOSED, ROUNDING
from ..core.vectors import ZERO, Vec, across, add, dot, length, scale
from .constraints import ContactConstraint, ImpulseBudget, surface_spin
from .dynamic_body import Traveller
from .sequential_impulses import RollingResistanceRow, Row, apply, gauss_seidel, row_of
from .slide_controller import slide
from .smooth_facets import budget_of, curves_under, hold_on
from .walk_controller import WalkController

# A few links are solved to the end. Many get a few rounds each step, and start from the last step's answer.
_WORK, _FEWEST_ROUNDS, _MOST_ROUNDS = 400, 5, 50
# As a share of what gravity adds in a step.
_SETTLED = 1e-5


def solve_velocities(
    members: Sequence[Traveller], constraints: Sequence[ContactConstraint], end: float, duration: float
) -> dict[Traveller, WalkController]:
    """`constraints` are measured where the bodies would be at the end, if their velocities stayed.

    Returns the walkers' gaits at the end.
    """
    # What would be left of each gap, if the link stopped closing evenly over the step.
    gaps = {constraint: constraint.gap + 0.5 * constraint.closing() * duration for constraint in constraints}
    sliders = {body: body.mode for body in members if isinstance(body.mode, Slide)}
    guides = (
        [constraint for constraint in constraints if gaps[constraint] <= CLOSED * constraint.radius] if sliders else []
    )
    for constraint in constraints:
        # A ball may skip from crease to crease of a curve that it is held to. It has not left while it stays near.
        constraint.idle = (
            1 if constraint.is_active and constraint.other is None and constraint.body.ball else constraint.idle + 1
        )
        if not constraint.is_reached and (closing := constraint.closing()) > 0.0:
            # It will not close in this step, so it must not slow the approach yet.
            gaps[constraint] += 0.5 * closing * duration
    curves = {
        budget: constraint for body in members if body.surfaces for budget, constraint in curves_under(body).items()
    }
    for budget, constraint in curves.items():
        hold_on(constraint, budget, duration)
    for body in members:
        _accelerate(body, duration)
    walkers = _steer(sliders, [constraint for constraint in guides if constraint.other is None], end)
    if len(members) > 1 or not sliders:
        _solve_contacts(members, gaps, curves, duration)
        walkers = _steer(sliders, guides, end)
    for constraint in constraints:
        constraint.residual_speed = max(constraint.closing(), 0.0) if constraint.is_active else 0.0
    return walkers


def _steer(
    sliders: dict[Traveller, Slide], guides: list[ContactConstraint], time: float
) -> dict[Traveller, WalkController]:
    walkers = {body: body.walker.trial() for body in sliders if body.walker}
    for body, mode in sliders.items():
        own = [constraint for constraint in guides if body in constraint.bodies]
        if body in walkers:
            walkers[body].steer(own, time)
        else:
            slide(body, own, mode.keep_speed)
    return walkers


def _accelerate(body: Traveller, duration: float) -> None:
    motion, (x, y, z), kept = body.motion, body.gravity, 1.0
    if body.ball and body.ball.drag:
        kept = 1.0 / (1.0 + body.ball.drag * length(body.velocity) * duration)
    motion[:3] = motion[0] * kept + x * duration, motion[1] * kept + y * duration, motion[2] * kept + z * duration


def _solve_contacts(
    members: Sequence[Traveller],
    gaps: dict[ContactConstraint, float],
    curves: dict[ImpulseBudget, ContactConstraint],
    duration: float,
) -> None:
    rows, brakes = _warm_start(members, gaps, duration)
    rounds = min(max(_WORK // max(len(rows), 1), _FEWEST_ROUNDS), _MOST_ROUNDS)
    pace = max(_SETTLED * body.weight * duration + ROUNDING * abs(max(body.motion, key=abs)) for body in members)
    # The jolt of the last hollow gives friction until the next.
    spares = {
        budget: row_of(
            constraint, 0.0, 0.0, constraint.friction, [budget.grip * constraint.body.body.mass, 0.0, 0.0, 0.0]
        )
        for budget, constraint in curves.items()
        if budget.grip and constraint.friction and constraint in rows
    }
    gauss_seidel([*rows.values(), *spares.values()], list(brakes.values()), rounds, pace)
    for budget, row in spares.items():
        constraint = curves[budget]
        budget.grip = max(
            budget.grip - math.hypot(*row[0][1:]) / (constraint.friction * constraint.body.body.mass), 0.0
        )
    _keep_loads(rows, duration, max(duration, min(body.longest_step for body in members)))
    for body in members:
        body.brake = _rate(brakes[body].applied, duration) if body in brakes else ZERO


def _warm_start(
    members: Sequence[Traveller], gaps: dict[ContactConstraint, float], duration: float
) -> tuple[dict[ContactConstraint, Row], dict[Traveller, RollingResistanceRow]]:
    """Applies the last step's loads again. Returns what is to be solved from there."""
    rows: dict[ContactConstraint, Row] = {}
    loads = dict.fromkeys(members, 0.0)
    heaviest: dict[Traveller, ContactConstraint] = {}
    for constraint, gap in gaps.items():
        give, force, body = constraint.inverse_mass(), constraint.force, constraint.body
        if not give:
            # A ball that is locked in height still lies on its floor.
            force = (
                0.0
                if constraint.other or not constraint.is_closed
                else -dot(constraint.normal, body.mode.gravity) * body.body.mass
            )
            if force <= 0.0:
                continue
        impulse = (
            [force * duration, *scale(across(constraint.friction_force, constraint.normal), duration)]
            if force
            else [0.0] * 4
        )
        least = -gap / duration if gap > 0.0 else 0.0
        rows[constraint] = row = row_of(
            constraint, 1.0 / give if give else 0.0, least, constraint.friction or _settling(constraint), impulse
        )
        if force:
            apply(row, impulse[0] if give else 0.0, *impulse[1:])
            for side in constraint.bodies:
                loads[side] += force
                if side not in heaviest or force > heaviest[side].force:
                    heaviest[side] = constraint
    return rows, {
        body: _brake(body, constraint, loads[body], duration) for body, constraint in heaviest.items() if _resists(body)
    }


def _keep_loads(rows: dict[ContactConstraint, Row], duration: float, usual: float) -> None:
    """For the next step, which may last the `usual` time."""
    for constraint, row in rows.items():
        push, x, y, z = row[0]
        if push > 0.0:
            # A jolt within a brief step is no guide to the next one's load.
            force = min(push / duration, constraint.force + push / usual)
            constraint.force, constraint.friction_force, constraint.idle = (
                force,
                (x * force / push, y * force / push, z * force / push),
                0,
            )
            if constraint.other is None and constraint.body.ball:
                budget_of(constraint).hold += push / constraint.body.body.mass
        else:
            constraint.force, constraint.friction_force = 0.0, ZERO


def _settling(constraint: ContactConstraint) -> float:
    """Lossy Reflect bodies that lie on each other rub, in place of the unseen hops that would each cost them speed."""
    if constraint.other and all(isinstance(body.mode, Reflect) for body in constraint.bodies):
        return 1.0 - constraint.restitution
    return 0.0


def _resists(body: Traveller) -> bool:
    return bool(body.ball and body.ball.rolling_resistance)


def _rate(change: list[float], duration: float) -> Vec:
    return change[0] / duration, change[1] / duration, change[2] / duration


def _brake(body: Traveller, constraint: ContactConstraint, load: float, duration: float) -> RollingResistanceRow:
    assert body.ball is not None
    limit = (1.0 + body.ball.inertia) * body.ball.rolling_resistance * load * duration * body.inverse_inertia
    share = duration * min(1.0, limit / (duration * math.hypot(*body.brake) or 1.0))
    applied = [part * share for part in body.brake]
    body.motion[3:] = add(body.spin, (applied[0], applied[1], applied[2]))
    return RollingResistanceRow(body.motion, constraint.normal, surface_spin(constraint), limit, applied)
