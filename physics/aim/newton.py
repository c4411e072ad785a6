"""From a trial that misses to one that arrives: Newton's method, with the simulator as its function."""

import math
from collections.abc import Generator, Sequence
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.vectors import ZERO, unit
from .goals import Approach
from .least_squares import bounded_step
from .trials import Reaches, Trial, Trials
from .unknowns import Freedom, Unknown, probed, stepped, unknowns_of

# In an unknown's unit: the change that measures a derivative. A larger one may take another route, and a smaller one is
# lost in rounding.
_FINITE_DIFFERENCE = 1e-6
# A nudge's unit is small, so it is changed by this many times as much.
_FOR_A_NUDGE = 10.0
# A count: the most Newton steps from one start. Each costs several simulations.
_MOST_STEPS = 16
# Shares of a Newton step: the backtracking line search tries each in turn until the miss shrinks.
_STEP_SHARES = (1.0, 0.4, 0.1)
# A count: it gives up after so many slow steps, since near a solution it would converge quickly.
_MOST_SLOW_STEPS = 3
# A share of the miss. A step that leaves more is slow.
_SLOW_RATIO = 0.7
# A share of the tolerance: it stops at a miss this small. Storing the launch costs about as much.
_CONVERGED = 1e-3
# A share of the miss. If the step would leave more even if all were linear, the limits are in the way.
_HOPELESS = 0.9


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


class Newton:
    """The shooting method, with a Jacobian from finite differences. Its generators yield where they can be paused."""

    def __init__(self, trials: Trials, freedom: Freedom) -> None:
        self._trials, self._freedom = trials, freedom

    def refined(self, guess: Iterate) -> Generator[None, None, Iterate]:
        """Takes steps with a line search until they converge or stall, and returns the best iterate."""
        slow = 0
        for _ in range(_MOST_STEPS):
            miss, is_close = guess.miss, guess.miss <= guess.tolerance
            if miss <= _CONVERGED * guess.tolerance or slow == _MOST_SLOW_STEPS:
                break
            unknowns, step = yield from self.step(guess)
            for share in _STEP_SHARES[: 1 if is_close else None] if step.any() else ():
                better = yield from self.moved(guess, unknowns, share * step)
                if better and better.miss < miss:
                    is_slow = better.miss > _SLOW_RATIO * miss
                    guess, slow = better, _MOST_SLOW_STEPS if is_slow and is_close else slow + is_slow
                    break
            else:
                break
        return guess

    def moved(self, guess: Iterate, unknowns: Sequence[Unknown], step: Floats) -> Generator[None, None, Iterate | None]:
        """Simulates the plan after a step, and measures the same legs. Returns None if one of them is gone."""
        plan = stepped(self._trials.flights, guess.trial.plan, unknowns, step.tolist())
        return measured_like((yield from self._trials.run(plan, guess.reaches, guess.trial)), guess.approaches)

    def step(self, guess: Iterate, shrinks: bool = False) -> Generator[None, None, tuple[list[Unknown], Floats]]:
        """Returns the unknowns, and the step that would cancel the misses if they were linear.

        With `shrinks`, it is the step that leaves the least nudges. It is zero if no step would help.
        """
        unknowns = list(unknowns_of(self._trials.flights, guess.trial, self._freedom))
        residual = np.array([part for approach in guess.approaches for part in approach.residual])
        jacobian = np.zeros((len(residual), len(unknowns)))
        for column, unknown in enumerate(unknowns if len(residual) else ()):
            jacobian[:, column] = yield from self._slopes(guess, unknown, residual)
        row = 0
        for approach in guess.approaches:
            # Where the time is free, a miss along the path is mended by that.
            if approach.rate and approach.rate != ZERO:
                along, rows = np.array(unit(approach.rate)), slice(row, row + 3)
                jacobian[rows] -= np.outer(along, along @ jacobian[rows])
                residual[rows] -= along * (along @ residual[rows])
            row += len(approach.residual)
        if not unknowns:
            return unknowns, np.zeros(0)
        step = bounded_step(jacobian, residual, unknowns, guess.tolerance, shrinks)
        is_hopeless = np.linalg.norm(residual + jacobian @ step) > _HOPELESS * np.linalg.norm(residual)
        return unknowns, 0.0 * step if is_hopeless and not shrinks else step

    def _slopes(self, guess: Iterate, unknown: Unknown, residual: Floats) -> Generator[None, None, Floats]:
        """Returns the residual's derivative by one unknown, or zeros if a change either way loses a leg."""
        size = _FINITE_DIFFERENCE * (_FOR_A_NUDGE if unknown.is_nudge else 1.0)
        for amount in (size, -size):
            trial = yield from self._trials.run(probed(guess.trial.plan, unknown, amount), guess.reaches, guess.trial)
            parts = [approach.goal.residual(trial, approach) for approach in guess.approaches]
            if None not in parts:
                slopes: Floats = (np.array([x for part in parts for x in part or ()]) - residual) / amount
                return slopes
        return np.zeros(len(residual))


def measured_like(trial: Trial, approaches: Sequence[Approach]) -> Iterate | None:
    """Measures a trial on the same legs as another's approaches. Returns None if it lacks one of them."""
    found = [like.goal.approach(trial, like.leg, like.time, like.spot) for like in approaches]
    return None if None in found else Iterate(trial, list(filter(None, found)))
