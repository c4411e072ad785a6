"""The numbers that Newton's method varies: launches, spins and nudges, each in a unit of its own."""

import math
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum
from typing import NamedTuple

from ..core.model import Nudge
from ..core.vectors import AXES, Vec, across, add_scaled, dot, multiply, unit, with_length
from ..goals.flights import Controls, Flight, Plan, replaced
from ..goals.trials import Trial
from ..response.nudges import limited
from .launch_sampling import Basis, free_basis, without

# A count: of more impacts than this, only the hardest are nudged. Each costs three simulations in every step.
_MOST_NUDGED = 10
# In radians, plus a share of the unit: unknowns that differ by no more are alike.
_ALIKE = 0.1


class Kind(Enum):
    """What an unknown changes."""

    LAUNCH, SPIN, TILT, BOUNCE = range(4)


class Unknown(NamedTuple):
    """One number to vary. The unit of a nudge is its limit."""

    flight: int
    kind: Kind
    unit: float
    axis: Vec
    impact: int = 0
    #: For a nudge: its value now, in that unit, and the normal that it tilts.
    value: float = 0.0
    normal: Vec = AXES[2]

    @property
    def is_nudge(self) -> bool:
        return self.kind in (Kind.TILT, Kind.BOUNCE)

    def is_like(self, other: "Unknown") -> bool:
        """Whether a derivative by the other is nearly one by this too."""
        is_same = (self.flight, self.kind, self.impact) == (other.flight, other.kind, other.impact)
        return is_same and math.dist(self.axis, other.axis) + abs(self.unit / other.unit - 1.0) <= _ALIKE


class Freedom(NamedTuple):
    """What one run of Newton's method may change, by the flights' numbers."""

    launches: Mapping[int, Basis]
    spins: Sequence[int]
    impacts: Mapping[int, range]

    def size(self) -> int:
        """Returns how many launches, spins and impacts may be changed."""
        return len(self.launches) + len(self.spins) + sum(map(len, self.impacts.values()))


def unknowns_of(flights: Sequence[Flight], trial: Trial, freedom: Freedom) -> Iterator[Unknown]:
    """Yields the unknowns that this freedom gives round a trial."""
    for number, basis in freedom.launches.items():
        flight, controls = flights[number], trial.plan[number]
        axes = basis if flight.fixed_speed is None else without(basis, unit(controls.launch))
        yield from (Unknown(number, Kind.LAUNCH, flight.pace(controls), axis) for axis in axes)
    for number in freedom.spins:
        rolling = flights[number].pace(trial.plan[number]) / flights[number].entry.body.radius
        yield from (Unknown(number, Kind.SPIN, rolling, axis) for axis in AXES)
    for number, allowed in freedom.impacts.items():
        impacts = trial.paths[number].impacts
        hardest = sorted(allowed[: max(len(impacts) - allowed.start, 0)], key=lambda each: -impacts[each].speed)
        for impact in sorted(hardest[:_MOST_NUDGED]):
            yield from _of_nudge(number, flights[number], trial, impact)


def _of_nudge(number: int, flight: Flight, trial: Trial, impact: int) -> Iterator[Unknown]:
    free = flight.entry.body.free
    nudge, normal = trial.plan[number].nudge_at(impact) or Nudge(), trial.paths[number].impacts[impact].normal
    if most := math.tan(flight.most_angle):
        for axis in without(free_basis(free), unit(multiply(normal, free))):
            yield Unknown(number, Kind.TILT, most, axis, impact, dot(nudge.tilt, axis) / most, normal)
    if flight.most_bounce:
        yield Unknown(
            number, Kind.BOUNCE, flight.most_bounce, normal, impact, nudge.bounce / flight.most_bounce, normal
        )


def probed(plan: Plan, unknown: Unknown, amount: float) -> Plan:
    """Returns the plan with one unknown changed by so many units, without rounding and without regard for limits."""
    controls, change = plan[unknown.flight], amount * unknown.unit
    if unknown.kind is Kind.LAUNCH:
        launch, velocity = (add_scaled(each, unknown.axis, change) for each in (controls.launch, controls.velocity))
        controls = controls._replace(launch=launch, velocity=velocity)
    elif unknown.kind is Kind.SPIN:
        controls = controls._replace(spin=add_scaled(controls.spin, unknown.axis, change))
    else:
        tilt, bounce = controls.nudge_at(unknown.impact) or Nudge()
        if unknown.kind is Kind.TILT:
            tilt = add_scaled(tilt, unknown.axis, change)
        nudge = Nudge(tilt, bounce + change if unknown.kind is Kind.BOUNCE else bounce)
        controls = controls.with_nudge(unknown.impact, nudge)
    return replaced(plan, unknown.flight, controls)


def stepped(flights: Sequence[Flight], plan: Plan, unknowns: Sequence[Unknown], step: Sequence[float]) -> Plan:
    """Returns the plan after a step of the unknowns, within the limits and rounded as it would be stored."""
    before = plan
    for unknown, amount in zip(unknowns, step, strict=True):
        plan = probed(plan, unknown, amount) if amount else plan
    for (number, impact), normal in {(u.flight, u.impact): u.normal for u in unknowns if u.is_nudge}.items():
        flight, controls = flights[number], plan[number]
        if nudge := controls.nudge_at(impact):
            # A part along the normal does nothing, and would only use up the limit.
            nudge = nudge._replace(tilt=across(nudge.tilt, unit(multiply(normal, flight.entry.body.free))))
            controls = controls.with_nudge(impact, limited(nudge, flight.most_angle, flight.most_bounce))
            plan = replaced(plan, number, controls)
    return tuple(map(_rounded, flights, plan, before))


def _rounded(flight: Flight, controls: Controls, before: Controls) -> Controls:
    if (launch := controls.launch) != before.launch:
        controls = flight.launched(controls, with_length(launch, flight.fixed_speed) if flight.fixed_speed else launch)
    return controls if controls.spin == before.spin else flight.with_plausible_spin(controls.with_spin(controls.spin))
