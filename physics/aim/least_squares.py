"""The linear part of a Newton step: the cheapest change that cancels the residuals, within the nudges' limits."""

from collections.abc import Sequence

import numpy as np

from ..core.arrays import Floats
from .unknowns import Kind, Unknown

# What one unit of each kind of unknown costs. So the launch is used first, and nudges last.
_COSTS = {Kind.LAUNCH: 0.03, Kind.SPIN: 0.15, Kind.TILT: 1.0, Kind.BOUNCE: 1.0}
# A share of the tolerance: a nudge at its limit must mend so much of the miss to be worth making. It keeps the step
# finite where some change does nothing.
_WORTH = 0.02
# How much more a nudge's limit weighs than the greatest slope of a residual.
_LIMIT_WEIGHT = 100.0
# In units: the longest step of a launch or a spin. Near a singular Jacobian it would have no bound.
_LONGEST_STEP = 1.5
# A share of its limit: a nudge that is no further past it is simply cut back.
_SLIGHTLY_OVER = 1.0001


def bounded_step(
    jacobian: Floats, residual: Floats, unknowns: Sequence[Unknown], tolerance: float, wanted: Floats | None = None
) -> Floats:
    """Returns a step for each unknown. It is the least step, or the one that is nearest to `wanted`.

    This is an active set method: a nudge that would pass its limit is held there, and the rest are solved again.
    """
    values = np.array([unknown.value for unknown in unknowns])
    costs = _WORTH * tolerance * np.array([_COSTS[unknown.kind] for unknown in unknowns])
    rows, sums = [jacobian, np.diag(costs)], [-residual, costs * (0.0 if wanted is None else wanted)]
    groups: dict[tuple[int, int, Kind], list[int]] = {}
    for column, unknown in enumerate(unknowns):
        if unknown.is_nudge:
            groups.setdefault((unknown.flight, unknown.impact, unknown.kind), []).append(column)
    loose, weight = list(groups.values()), _LIMIT_WEIGHT * np.abs(jacobian).max(initial=tolerance)
    while True:
        step: Floats = np.linalg.lstsq(np.vstack(rows), np.concatenate(sums), rcond=None)[0]
        ends = values + step
        sizes = [float(np.hypot.reduce(ends[columns], initial=0.0)) for columns in loose]
        if max(sizes, default=0.0) <= _SLIGHTLY_OVER:
            break
        columns = loose.pop(sizes.index(size := max(sizes)))
        outwards = np.zeros(len(unknowns))
        outwards[columns] = ends[columns] / size
        rows.append(weight * outwards[None])
        sums.append(np.array([weight * (1.0 - outwards @ values)]))
    longest = float(np.hypot.reduce(step[[not unknown.is_nudge for unknown in unknowns]], initial=0.0))
    return step if longest <= _LONGEST_STEP else step * (_LONGEST_STEP / longest)
