"""From a launch that misses to one that arrives: Newton's method, with the simulator as its function."""

from collections.abc import Generator, Sequence
from typing import NamedTuple

from ..core.arcs import position_on
from ..core.tolerances import FLOAT32_EPSILON
from ..core.vectors import AXES, Vec, add_scaled, cross, dot, length, magnitude, scale, total, unit
from .launch_sampling import Launches, without
from .legs import Leg
from .trials import Trial, Trials

# A share of the speed: the change of the launch that measures a derivative. A larger one may take another route, and a
# smaller one is lost in rounding.
_FINITE_DIFFERENCE = 1e-6
# A multiple of the speed: the longest Newton step. Near a singular Jacobian it would have no bound.
_LONGEST_STEP = 1.5
# A count: the most Newton steps from one start. Each costs several simulations.
_MOST_STEPS = 16
# Shares of a Newton step: the backtracking line search tries each in turn until the miss shrinks.
_STEP_SHARES = (1.0, 0.4, 0.1)
# A count: it gives up after so many slow steps, since near a solution it would converge quickly.
_MOST_SLOW_STEPS = 3
# A share of the miss. A step that leaves more is slow.
_SLOW_RATIO = 0.7
# A share of the tolerance: it stops at a miss this small. Storing the launch costs about as much.
_CONVERGED = 1e-4
# Added to the normal equations' diagonal, which is 1. It keeps them solvable where some change of the launch does
# nothing.
_DAMPING = 1e-11
# A share of the tolerance. A target at an impact is reached so far before it, so that rounding cannot put the impact
# first.
_BEFORE_IMPACT = 0.1
# A share of the tolerance. An arrival is timed so far clear of the impacts round it, so that their number is not in
# doubt.
_LEG_MARGIN = 0.01
# A share of the path's length and the target's coordinates: the miss that comes of storing both launch and target as
# float32.
_STORED_ERROR = 4.0 * FLOAT32_EPSILON
# A share of the time of flight: the shortest that one step may count on. Near zero its turn would have no bound.
_SHORTEST_FLIGHT = 0.3


class Solution(NamedTuple):
    """A launch that arrives."""

    launch: Vec
    time: float  # of arrival
    way: float  # about how far it has gone by then


class _Iterate(NamedTuple):
    """One launch in Newton's method, with its miss at the time when it should arrive."""

    launch: Vec
    leg: Leg
    time: float
    miss: Vec  # if nothing else is in the leg's way


class NewtonShooter:
    """The shooting method: Newton's method on the launch, with a Jacobian from finite differences.

    With `in_company`, its trials include the other bodies. Its generators yield wherever they can be paused. In its
    methods, `due` is the time at which to arrive, or None if any time will do and the speed is fixed.
    """

    def __init__(self, trials: Trials, launches: Launches, in_company: bool) -> None:
        self._trials, self._aim, self._launches, self._in_company = trials, trials.aim, launches, in_company

    def solution(self, trial: Trial) -> Generator[None, None, Solution | None]:
        """Returns the checked solution that Newton's method reaches from this trial, or None."""
        aim, due = self._aim, self._aim.time
        guess: _Iterate | None = self._iterate_of(trial, due)
        if due is not None and self._launches.is_scale_free and trial.time > aim.entry.start:
            # The path is the same at any speed, so scale the launch to make its closest approach on time.
            share = (trial.time - aim.entry.start) / (due - aim.entry.start)
            guess = yield from self._evaluate(scale(trial.launch, share), due)
        if guess is None or not self._arrives_in_its_leg(guess := (yield from self._refined(guess, due))):
            return None
        if found := (yield from checked(self._trials, guess.launch)):
            return found
        if len(aim.entries) > 1 and not self._in_company:
            again = yield from self._trials.attempt(guess.launch, True)
            return again and (yield from NewtonShooter(self._trials, self._launches, True).solution(again))
        return (yield from self._arrive_before_impact(guess)) if due is not None and not aim.struck else None

    def _arrives_in_its_leg(self, guess: _Iterate) -> bool:
        """Whether it arrives within its leg, and not on the leg's extension beyond an obstacle."""
        leg = guess.leg
        if leg.ended_by in self._aim.struck:
            return True
        return length(leg.miss(min(max(guess.time, leg.start), leg.end))) <= tolerance(self._trials, leg, guess.time)

    def _arrive_before_impact(self, guess: _Iterate) -> Generator[None, None, Solution | None]:
        """Solves again for a slightly later arrival, if the target is just where the body strikes something.

        Rounding may have put that impact before the arrival. Returns the checked solution, or None.
        """
        leg, speed = guess.leg, length(guess.leg.miss_rate(guess.time))
        slack = _BEFORE_IMPACT * tolerance(self._trials, leg, guess.time) / speed if speed else 0.0
        if leg.end - guess.time > slack:
            return None
        due = guess.time + slack
        shifted = yield from self._refined(guess._replace(time=due, miss=leg.miss(due)), due)
        return (yield from checked(self._trials, shifted.launch))

    def _iterate_of(self, trial: Trial, due: float | None) -> _Iterate:
        """Measures a trial's miss at `due`, or else at its closest approach, which may be beyond the leg's ends."""
        leg, entry = trial.leg, self._aim.entry
        time = leg.nearest_to(trial.time, max(entry.start, leg.earliest), entry.end) if due is None else due
        return _Iterate(trial.launch, leg, time, leg.miss(time))

    def _evaluate(self, launch: Vec, due: float | None) -> Generator[None, None, _Iterate | None]:
        """Simulates a launch and measures its miss. Returns None if it has too few impacts."""
        trial = yield from self._trials.attempt(self._launches.allowed(launch), self._in_company)
        return trial and self._iterate_of(trial, due)

    def _refined(self, guess: _Iterate, due: float | None) -> Generator[None, None, _Iterate]:
        """Takes Newton steps with a line search until they converge or stall, and returns the best iterate."""
        slow = 0
        for _ in range(_MOST_STEPS):
            miss = length(guess.miss)
            if miss <= _CONVERGED * tolerance(self._trials, guess.leg, guess.time) or slow == _MOST_SLOW_STEPS:
                break
            if (step := (yield from self._newton_step(guess, due))) is None:
                break
            for share in _STEP_SHARES:
                better = yield from self._evaluate(add_scaled(guess.launch, step, share), due)
                if better and length(better.miss) < miss:
                    guess, slow = better, slow + (length(better.miss) > _SLOW_RATIO * miss)
                    break
            else:
                break
        return guess

    def _newton_step(self, guess: _Iterate, due: float | None) -> Generator[None, None, Vec | None]:
        """Returns the change of the launch that would cancel the miss if that were linear, or None.

        At a fixed speed, the unknowns are the turn of the launch and the time of arrival.
        """
        speed, basis = length(guess.launch), self._launches.basis
        axes = without(basis, unit(guess.launch)) if due is None else basis
        jacobian = []
        for axis in axes:
            for delta in (_FINITE_DIFFERENCE * speed, -_FINITE_DIFFERENCE * speed):
                nearby = yield from self._evaluate(add_scaled(guess.launch, axis, delta), guess.time)
                if nearby and delta:
                    jacobian.append(scale(add_scaled(nearby.miss, guess.miss, -1.0), 1.0 / delta))
                    break
            else:
                return None
        if not jacobian:
            return None
        shares = _least_squares(
            guess.miss, jacobian if due is not None else [*jacobian, guess.leg.miss_rate(guess.time)]
        )
        step = total(map(scale, axes, shares))
        if due is None and (flight := guess.time - self._aim.entry.start) > 0.0:
            # A straight shot is linear in velocity times time, so a longer flight needs less of a turn.
            step = scale(step, 1.0 / max(1.0 + shares[-1] / flight, _SHORTEST_FLIGHT))
        return scale(step, min(_LONGEST_STEP * speed / length(step), 1.0)) if length(step) else None


def _least_squares(miss: Vec, vectors: Sequence[Vec]) -> list[float]:
    """Returns the multiples of up to three vectors that leave the least of `miss` when they are added to it.

    It solves the damped normal equations by Cramer's rule.
    """
    columns = [unit(vector) for vector in vectors] + [(0.0, 0.0, 0.0)] * (3 - len(vectors))
    a, b, c = (
        add_scaled((dot(row, columns[0]), dot(row, columns[1]), dot(row, columns[2])), axis, _DAMPING)
        for row, axis in zip(columns, AXES, strict=True)
    )
    wanted, determinant = (-dot(columns[0], miss), -dot(columns[1], miss), -dot(columns[2], miss)), dot(a, cross(b, c))
    return [
        dot(row, wanted) / determinant / length(vector) if determinant and length(vector) else 0.0
        for row, vector in zip((cross(b, c), cross(c, a), cross(a, b)), vectors, strict=False)
    ]


def tolerance(trials: Trials, leg: Leg, time: float) -> float:
    """Returns the greatest miss that counts as an arrival."""
    rounding = _STORED_ERROR * (leg.way(time) + magnitude(position_on(trials.aim.target, time)))
    return max(trials.aim.greatest_miss, rounding)


def checked(trials: Trials, launch: Vec, velocity: Vec | None = None) -> Generator[None, None, Solution | None]:
    """Simulates a launch as a bake would, and returns it as a solution if it arrives, or else None.

    The other bodies take part, and the launch is rounded as it would be stored unless `velocity` is given.
    """
    aim = trials.aim
    leg = yield from trials.leg(velocity or aim.stored(launch), True)
    if leg is None or leg.impacts < aim.impacts:
        return None
    if aim.struck:
        strikes = leg.ended_by in aim.struck and _is_after_its_impacts(trials, leg, leg.end)
        return Solution(launch, leg.end, leg.way(leg.end)) if strikes else None
    time = leg.nearest() if aim.time is None else aim.time
    if aim.time is None:
        brief = _LEG_MARGIN * tolerance(trials, leg, time) / (length(leg.miss_rate(time)) or aim.speed)
        margin = min(brief, 0.5 * (leg.end - leg.start))
        time = min(max(time, leg.start + margin), leg.end - margin)
    is_due = sum(impact.time < time for impact in leg.struck) == aim.impacts and time >= leg.earliest
    arrives = is_due and length(leg.miss(time)) <= tolerance(trials, leg, time)
    return Solution(launch, time, leg.way(time)) if arrives and _is_after_its_impacts(trials, leg, time) else None


def _is_after_its_impacts(trials: Trials, leg: Leg, time: float) -> bool:
    """Whether an arrival at this time is distinct from the last impact before it."""
    return leg.has_moved_on(time, max(trials.aim.same_place, 2.0 * tolerance(trials, leg, time)))
