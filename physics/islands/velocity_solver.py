"""One step's velocities in an island: gravity and air, and the loads, friction and resistance of lasting contact."""

import math
from collections.abc import Sequence

from ..core.tolerances import CLOSED, ROUNDING
from ..core.vectors import ZERO, across, add, add_scaled, as_vec, at_most, dot, multiply, scale
from ..response.air import after_air, feels_spin, lift_of, lifts_off
from ..response.rolling_resistance import resisting_torque
from ..stepped.constraints import ContactConstraint, ImpulseBudget
from ..stepped.dynamic_body import DynamicBody
from ..stepped.smooth_facets import budget_of, curves_under, hold_on
from ..stepped.stepped_mode import SteppedMode
from ..stepped.traveller import Traveller
from .sequential_impulses import RollingResistanceRow, Row, apply, gauss_seidel, row_of

# Rows times rounds in one step. So a few constraints are solved to the end, and many lean on their warm start.
_WORK = 400
# Even an island with many gets this many rounds, or its loads would take too many steps to spread.
_FEWEST_ROUNDS = 5
# One with few gets at most this many.
_MOST_ROUNDS = 50
# The solve ends when a round changes no speed by more than this share of what gravity adds in a step.
_SETTLED = 1e-5


def solve_velocities(
    members: Sequence[Traveller], constraints: Sequence[ContactConstraint], end: float, duration: float
) -> dict[Traveller, SteppedMode]:
    """Sets the members' motions at the end of a step. Returns the driven bodies' modes as they are then.

    `constraints` are measured where the bodies would be at the end, if their velocities stayed.
    """
    # What would be left of each gap, if it stopped closing evenly over the step.
    gaps = {constraint: constraint.gap + 0.5 * constraint.closing() * duration for constraint in constraints}
    driven = [body for body in members if body.mode.is_driven]
    guides = [c for c in constraints if gaps[c] <= CLOSED * c.radius] if driven else []
    for constraint in constraints:
        # A ball may skip from crease to crease of a curve that it is held to. It has not left while it stays near.
        is_held = constraint.is_active and constraint.other is None and constraint.body.mode.has_spin
        constraint.idle = 1 if is_held else constraint.idle + 1
        if not constraint.is_reached and (closing := constraint.closing()) > 0.0:
            # It will not close in this step, so it must not slow the approach yet.
            gaps[constraint] += 0.5 * closing * duration
    curves: dict[ImpulseBudget, ContactConstraint] = {}
    for body in members:
        for budget, facet in curves_under(body.contacts).items() if body.contacts.surfaces else ():
            curves[budget] = facet
            hold_on(body.contacts, facet, budget, duration)
    for body in members:
        if body.mode.drag or feels_spin(body.mode):
            _apply_air(body, _is_in_flight(body, constraints), duration)
        body.velocity = add_scaled(body.velocity, body.gravity, duration)
    steered = _steer(driven, [constraint for constraint in guides if constraint.other is None], end)
    if len(members) > 1 or not driven:
        _solve_contacts(members, gaps, curves, duration)
        steered = _steer(driven, guides, end)
    for constraint in constraints:
        constraint.residual_speed = max(constraint.closing(), 0.0) if constraint.is_active else 0.0
    return steered


def _is_in_flight(body: DynamicBody, constraints: Sequence[ContactConstraint]) -> bool:
    """Whether a ball lies on nothing, or its lift takes it off all that it lies on."""
    lain_on = (c for c in constraints if body in c.bodies and (c.is_active or c.is_resting))
    lift = multiply(lift_of(body.mode, body.velocity, body.spin), body.free) if body.mode.lift else ZERO
    return all(lifts_off(lift, body.gravity, c.normal if c.body is body else scale(c.normal, -1.0)) for c in lain_on)


def _apply_air(body: DynamicBody, is_in_flight: bool, duration: float) -> None:
    velocity, spin = after_air(body.mode, body.velocity, body.spin if is_in_flight else ZERO, duration)
    body.motion[:] = *multiply(velocity, body.free), *(spin if is_in_flight else body.spin)


def _steer(driven: list[Traveller], guides: list[ContactConstraint], time: float) -> dict[Traveller, SteppedMode]:
    trials = {body: body.controller.trial() for body in driven}
    for body, controller in trials.items():
        controller.steer([constraint for constraint in guides if body in constraint.bodies], time)
    return trials


def _solve_contacts(
    members: Sequence[Traveller],
    gaps: dict[ContactConstraint, float],
    curves: dict[ImpulseBudget, ContactConstraint],
    duration: float,
) -> None:
    """Solves for the loads, the friction and the rolling resistance together, and keeps them for the next step."""
    rows, resistances = _warm_start(members, gaps, duration)
    rounds = min(max(_WORK // max(len(rows), 1), _FEWEST_ROUNDS), _MOST_ROUNDS)
    settled = max(_SETTLED * body.weight * duration + ROUNDING * abs(max(body.motion, key=abs)) for body in members)
    # The jolt of the last hollow gives friction until the next.
    spares = {
        budget: row_of(on, 0.0, 0.0, on.friction, [budget.grip * on.body.mass, 0.0, 0.0, 0.0])
        for budget, on in curves.items()
        if budget.grip and on.friction and on in rows
    }
    gauss_seidel([*rows.values(), *spares.values()], list(resistances.values()), rounds, settled)
    for budget, row in spares.items():
        on = curves[budget]
        budget.grip = max(budget.grip - math.hypot(*row[0][1:]) / (on.friction * on.body.mass), 0.0)
    _keep_loads(rows, duration, max(duration, min(body.longest_step for body in members)))
    for body in members:
        body.resistance = scale(as_vec(resistances[body].applied), 1.0 / duration) if body in resistances else ZERO
        for on in body.contacts.surfaces if body.mode.has_spin else ():
            if on in rows and (push := rows[on][0][0]) > 0.0:
                budget_of(body.contacts, on).hold += push / body.mass


def _warm_start(
    members: Sequence[Traveller], gaps: dict[ContactConstraint, float], duration: float
) -> tuple[dict[ContactConstraint, Row], dict[DynamicBody, RollingResistanceRow]]:
    """Applies the last step's loads again. Returns the rows that are to be solved from there."""
    rows: dict[ContactConstraint, Row] = {}
    loads: dict[DynamicBody, float] = dict.fromkeys(members, 0.0)
    heaviest: dict[DynamicBody, ContactConstraint] = {}
    for constraint, gap in gaps.items():
        inverse_mass, force = constraint.inverse_mass(), constraint.force
        if not inverse_mass and (force := _locked_load(constraint)) <= 0.0:
            continue
        impulse = [0.0] * 4
        if force:
            impulse = [force * duration, *scale(across(constraint.friction_force, constraint.normal), duration)]
        mass, least = 1.0 / inverse_mass if inverse_mass else 0.0, -gap / duration if gap > 0.0 else 0.0
        rows[constraint] = row = row_of(constraint, mass, least, constraint.resting_friction, impulse)
        if force:
            apply(row, impulse[0] if inverse_mass else 0.0, *impulse[1:])
            for side in constraint.bodies:
                loads[side] += force * constraint.material.rolling_resistance
                if side not in heaviest or force > heaviest[side].force:
                    heaviest[side] = constraint
    resisted = ((body, on) for body, on in heaviest.items() if body.mode.rolling_resistance)
    return rows, {body: _resistance_row(body, on, loads[body], duration) for body, on in resisted}


def _locked_load(constraint: ContactConstraint) -> float:
    """Returns the load on a surface that locks keep the body from. A ball locked in height still lies on its floor."""
    if constraint.other or not constraint.is_closed:
        return 0.0
    return -dot(constraint.normal, constraint.body.unlocked_gravity) * constraint.body.mass


def _keep_loads(rows: dict[ContactConstraint, Row], duration: float, usual: float) -> None:
    """Stores the solved forces for the next step's warm start. That step may last the `usual` time."""
    for constraint, row in rows.items():
        push, x, y, z = row[0]
        if push > 0.0:
            # A jolt within a brief step is no guide to the next one's load.
            constraint.force = force = min(push / duration, constraint.force + push / usual)
            constraint.friction_force, constraint.idle = (x * force / push, y * force / push, z * force / push), 0
        else:
            constraint.force, constraint.friction_force = 0.0, ZERO


def _resistance_row(body: DynamicBody, on: ContactConstraint, load: float, duration: float) -> RollingResistanceRow:
    """Makes a ball's row for rolling resistance on its most loaded contact, and warm starts it."""
    limit = resisting_torque(body.mode) * load * duration * body.inverse_inertia
    applied = at_most(scale(body.resistance, duration), limit)
    body.motion[3:] = add(body.spin, applied)
    return RollingResistanceRow(body.motion, on.normal, on.surface_spin(), limit, list(applied))
