"""From a trial that misses to one that arrives: Newton's method, with the simulator as its function."""

import math
from collections.abc import Generator, Sequence
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.vectors import ZERO, unit
from ..goals.points import Approach
from ..goals.trials import Reaches, Trial, Trials
from .least_squares import bounded_step
from .unknowns import Freedom, Unknown, probed, stepped, unknowns_of

# In an unknown's unit: the change that measures a derivative. A larger one may take another route, and a smaller one is
# lost in rounding.
_FINITE_DIFFERENCE = 1e-6
# The same among solids, whose impulses are worked out in float32.
_AMONG_SOLIDS = 1e-4
# A nudge's unit is small, so it is changed by this many times as much.
_FOR_A_NUDGE = 10.0
# A count: the most Newton steps from one start. Each may cost several simulations.
_MOST_STEPS = 24
# Shares of a Newton step: the backtracking line search tries each in turn until the miss shrinks.
_STEP_SHARES = (1.0, 0.4, 0.1)
# A count: it gives up after so many slow steps, since near a solution it would converge quickly.
_MOST_SLOW_STEPS = 3
# A share of the miss. A step that leaves more is slow.
_SLOW_RATIO = 0.7
# A share of the tolerance: it stops at a miss this small. Storing the launch costs about as much.
_CONVERGED = 1e-3
# A share of the miss. If the step would leave more even if all were linear, the limits are in the way.
_HOPELESS = 0.6
# A share of the miss. After a step that leaves less, the Jacobian is good for another.
_FAST_RATIO = 0.2


class Iterate(NamedTuple):
    """A trial, with how it misses each of the goals that are being solved together."""

    trial: Trial
    approaches: Sequence[Approach]

    @property
    def miss(self) -> float:
        return math.hypot(*(part for approach in self.approaches for part in approach.residual))

    @property
    def tolerance(self) -> float:
        return min(approach.goal.greatest_miss for approach in self.approaches)

    @property
    def reaches(self) -> Reaches:
        return [(approach.goal.flight, approach.goal.reach_of(approach)) for approach in self.approaches]


class Slopes(NamedTuple):
    """The derivatives of the residuals, with a column for each unknown."""

    unknowns: Sequence[Unknown]
    jacobian: Floats
    #: For each goal: the number of its rows, and how they were measured.
    shape: Sequence[tuple[int, bool]]


class Newton:
    """The shooting method, with a Jacobian from finite differences. Its generators yield where they can be paused."""

    def __init__(self, trials: Trials, freedom: Freedom) -> None:
        self._trials, self._freedom = trials, freedom

    def refined(self, guess: Iterate) -> Generator[None, None, Iterate]:
        """Takes steps with a line search until they converge or stall, and returns the best iterate.

        The Jacobian is most of the work, so it is used again for as long as it gives good steps.
        """
        slow, known = 0, None
        for _ in range(_MOST_STEPS):
            miss, is_close = guess.miss, guess.miss <= guess.tolerance
            if miss <= _CONVERGED * guess.tolerance or slow == _MOST_SLOW_STEPS:
                break
            slopes = yield from self.slopes(guess, known)
            is_reused, step, better = slopes.jacobian is (known and known.jacobian), step_of(guess, slopes), None
            for share in _STEP_SHARES[: 1 if is_close or is_reused else None] if step.any() else ():
                if (better := (yield from self.moved(guess, slopes.unknowns, share * step))) and better.miss < miss:
                    break
            if better and better.miss < miss:
                is_slow = better.miss > _SLOW_RATIO * miss and not is_reused
                guess, slow = better, _MOST_SLOW_STEPS if is_slow and is_close else slow + is_slow
            elif is_close or not is_reused:
                break
            known = slopes if guess.miss < _FAST_RATIO * miss else None
        return guess

    def moved(self, guess: Iterate, unknowns: Sequence[Unknown], step: Floats) -> Generator[None, None, Iterate | None]:
        """Simulates the plan after a step, and measures the same legs. Returns None if one of them is gone."""
        plan = stepped(self._trials.flights, guess.trial.plan, unknowns, step.tolist())
        return measured_like((yield from self._trials.run(plan, guess.reaches, guess.trial)), guess.approaches)

    def slopes(self, guess: Iterate, known: Slopes | None = None) -> Generator[None, None, Slopes]:
        """Returns the unknowns and the Jacobian. A `known` one is taken over, if it is of the same things."""
        unknowns = list(unknowns_of(self._trials.flights, guess.trial, self._freedom))
        shape = [(len(each.residual), each.is_on_event) for each in guess.approaches]
        is_alike = known and known.shape == shape and len(unknowns) == len(known.unknowns)
        if known and is_alike and all(map(Unknown.is_like, unknowns, known.unknowns)):
            return Slopes(unknowns, known.jacobian, shape)
        residual = np.array([part for approach in guess.approaches for part in approach.residual])
        jacobian = np.zeros((len(residual), len(unknowns)))
        for column, unknown in enumerate(unknowns if len(residual) else ()):
            jacobian[:, column] = yield from self._column(guess, unknown, residual)
        return Slopes(unknowns, jacobian, shape)

    def _column(self, guess: Iterate, unknown: Unknown, residual: Floats) -> Generator[None, None, Floats]:
        """Returns the residual's derivative by one unknown, or zeros if a change either way loses a leg."""
        size = _AMONG_SOLIDS if self._trials.solids else _FINITE_DIFFERENCE
        size *= _FOR_A_NUDGE if unknown.is_nudge else 1.0
        for amount in (size, -size):
            plan = probed(guess.trial.plan, unknown, amount)
            trial = yield from self._trials.run(plan, guess.reaches, guess.trial, is_probe=True)
            parts = [approach.goal.residual(trial, approach) for approach in guess.approaches]
            if None not in parts:
                slopes: Floats = (np.array([x for part in parts for x in part or ()]) - residual) / amount
                return slopes
        return np.zeros(len(residual))


def step_of(guess: Iterate, slopes: Slopes, wanted: Floats | None = None) -> Floats:
    """Returns the step that would cancel the misses if they were linear, or zeros if no step would help much.

    Of all such steps it is the least, or the one that is nearest to `wanted`.
    """
    residual, row = np.array([part for approach in guess.approaches for part in approach.residual]), 0
    jacobian = slopes.jacobian.copy()
    for approach in guess.approaches:
        # Where the time is free, a miss along the path is mended by that.
        if approach.rate and approach.rate != ZERO:
            along, rows = np.array(unit(approach.rate)), slice(row, row + 3)
            jacobian[rows] -= np.outer(along, along @ jacobian[rows])
            residual[rows] -= along * (along @ residual[rows])
        row += len(approach.residual)
    if not slopes.unknowns:
        return np.zeros(0)
    step = bounded_step(jacobian, residual, slopes.unknowns, guess.tolerance, wanted)
    has_limits = any(unknown.is_nudge for unknown in slopes.unknowns)
    is_hopeless = np.linalg.norm(residual + jacobian @ step) > _HOPELESS * np.linalg.norm(residual)
    return 0.0 * step if has_limits and is_hopeless and wanted is None else step


def measured_like(trial: Trial, approaches: Sequence[Approach]) -> Iterate | None:
    """Measures a trial on the same legs as another's approaches. Returns None if it lacks one of them."""
    found = [like.goal.approach(trial, like.leg, like.time, like.spot) for like in approaches]
    return None if None in found else Iterate(trial, list(filter(None, found)))
