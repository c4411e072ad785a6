"""From a launch that misses to one that arrives: Newton's method, with the simulator as its function."""

from collections.abc import Generator, Sequence
from typing import NamedTuple

from ..core.arcs import position_on
from ..core.tolerances import FLOAT32_EPSILON
from ..core.vectors import AXES, Vec, add_scaled, cross, dot, length, magnitude, scale, total, unit
from .launch_sampling import Launches, without
from .legs import Leg
from .trials import Trial, Trials

# Shares of the speed: the nudge that measures a slope, and the longest step.
_NUDGE, _LONGEST_STEP = 1e-6, 1.5
_MOST_STEPS = 16
# A step that does not help is tried again at these shares.
_STEP_SHARES = (1.0, 0.4, 0.1)
# It gives up after so many steps that left more than this share of the miss.
_MOST_SLOW_STEPS, _SLOW = 3, 0.7
# It stops at this share of the tolerance. Storing the launch costs about as much.
_POLISH = 1e-4
# Keeps the equations solvable where some change of the launch does nothing.
_DAMPING = 1e-11
# A target at an impact is reached this share of the tolerance before it, so that rounding cannot put the impact first.
_OFF_AN_IMPACT = 0.1
# An arrival is timed this share of the tolerance clear of the impacts round it, so that their number is not in doubt.
_WITHIN_THE_LEG = 0.01
# A launch and a target that are stored as float32 miss by up to this share of the way and the coordinates.
_STORED_ERROR = 4.0 * FLOAT32_EPSILON
# One step may count on a flight this much shorter, at the most. Near zero its turn would have no bound.
_SHORTEST_FLIGHT = 0.3


class Solution(NamedTuple):
    launch: Vec
    time: float  # of arrival
    way: float  # about how far it has gone by then


class _Guess(NamedTuple):
    launch: Vec
    leg: Leg
    time: float
    miss: Vec  # if nothing else is in the leg's way


class NewtonShooter:
    def __init__(self, trials: Trials, launches: Launches, in_company: bool) -> None:
        self._trials, self._aim, self._launches, self._in_company = trials, trials.aim, launches, in_company

    def solution(self, trial: Trial) -> Generator[None, None, Solution | None]:
        aim, due = self._aim, self._aim.time
        guess: _Guess | None = self._guess(trial, due)
        if due is not None and self._launches.is_scale_free and trial.time > aim.entry.start:
            share = (trial.time - aim.entry.start) / (due - aim.entry.start)
            guess = yield from self._tried(scale(trial.launch, share), due)
        if guess is None or not self._is_real(guess := (yield from self._refined(guess, due))):
            return None
        if found := (yield from checked(self._trials, guess.launch)):
            return found
        if len(aim.entries) > 1 and not self._in_company:
            again = yield from self._trials.attempt(guess.launch, True)
            return again and (yield from NewtonShooter(self._trials, self._launches, True).solution(again))
        return (yield from self._off_the_impact(guess)) if due is not None and not aim.struck else None

    def _is_real(self, guess: _Guess) -> bool:
        """Whether it arrives within its leg, and not beyond an obstacle."""
        leg = guess.leg
        if leg.ended_by in self._aim.struck:
            return True
        return length(leg.miss(min(max(guess.time, leg.start), leg.end))) <= tolerance(self._trials, leg, guess.time)

    def _off_the_impact(self, guess: _Guess) -> Generator[None, None, Solution | None]:
        """The target is just where it strikes something, and rounding may have put that impact before the arrival."""
        leg, pace = guess.leg, length(guess.leg.miss_rate(guess.time))
        slack = _OFF_AN_IMPACT * tolerance(self._trials, leg, guess.time) / pace if pace else 0.0
        if leg.end - guess.time > slack:
            return None
        due = guess.time + slack
        shifted = yield from self._refined(guess._replace(time=due, miss=leg.miss(due)), due)
        return (yield from checked(self._trials, shifted.launch))

    def _guess(self, trial: Trial, due: float | None) -> _Guess:
        leg, entry = trial.leg, self._aim.entry
        time = leg.nearest_to(trial.time, max(entry.start, leg.earliest), entry.end) if due is None else due
        return _Guess(trial.launch, leg, time, leg.miss(time))

    def _tried(self, launch: Vec, due: float | None) -> Generator[None, None, _Guess | None]:
        trial = yield from self._trials.attempt(self._launches.allowed(launch), self._in_company)
        return trial and self._guess(trial, due)

    def _refined(self, guess: _Guess, due: float | None) -> Generator[None, None, _Guess]:
        slow = 0
        for _ in range(_MOST_STEPS):
            miss = length(guess.miss)
            if miss <= _POLISH * tolerance(self._trials, guess.leg, guess.time) or slow == _MOST_SLOW_STEPS:
                break
            if (step := (yield from self._step(guess, due))) is None:
                break
            for share in _STEP_SHARES:
                better = yield from self._tried(add_scaled(guess.launch, step, share), due)
                if better and length(better.miss) < miss:
                    guess, slow = better, slow + (length(better.miss) > _SLOW * miss)
                    break
            else:
                break
        return guess

    def _step(self, guess: _Guess, due: float | None) -> Generator[None, None, Vec | None]:
        speed, basis = length(guess.launch), self._launches.basis
        axes = without(basis, unit(guess.launch)) if due is None else basis
        slopes = []
        for axis in axes:
            for nudge in (_NUDGE * speed, -_NUDGE * speed):
                beside = yield from self._tried(add_scaled(guess.launch, axis, nudge), guess.time)
                if beside and nudge:
                    slopes.append(scale(add_scaled(beside.miss, guess.miss, -1.0), 1.0 / nudge))
                    break
            else:
                return None
        if not slopes:
            return None
        shares = _cancelling(guess.miss, slopes if due is not None else [*slopes, guess.leg.miss_rate(guess.time)])
        step = total(map(scale, axes, shares))
        if due is None and (flight := guess.time - self._aim.entry.start) > 0.0:
            # A straight shot is linear in velocity times time, so a longer flight needs less of a turn.
            step = scale(step, 1.0 / max(1.0 + shares[-1] / flight, _SHORTEST_FLIGHT))
        return scale(step, min(_LONGEST_STEP * speed / length(step), 1.0)) if length(step) else None


def _cancelling(miss: Vec, slopes: Sequence[Vec]) -> list[float]:
    """How much of each of up to three vectors leaves the least of the miss."""
    columns = [unit(slope) for slope in slopes] + [(0.0, 0.0, 0.0)] * (3 - len(slopes))
    a, b, c = (
        add_scaled((dot(row, columns[0]), dot(row, columns[1]), dot(row, columns[2])), axis, _DAMPING)
        for row, axis in zip(columns, AXES, strict=True)
    )
    wanted, volume = (-dot(columns[0], miss), -dot(columns[1], miss), -dot(columns[2], miss)), dot(a, cross(b, c))
    return [
        dot(row, wanted) / volume / length(slope) if volume and length(slope) else 0.0
        for row, slope in zip((cross(b, c), cross(c, a), cross(a, b)), slopes, strict=False)
    ]


def tolerance(trials: Trials, leg: Leg, time: float) -> float:
    """The greatest miss that counts as an arrival."""
    rounding = _STORED_ERROR * (leg.way(time) + magnitude(position_on(trials.aim.target, time)))
    return max(trials.aim.greatest_miss, rounding)


def checked(trials: Trials, launch: Vec, velocity: Vec | None = None) -> Generator[None, None, Solution | None]:
    """Tries it as a bake would: among the other bodies, and as it would be stored unless `velocity` is given."""
    aim = trials.aim
    leg = yield from trials.leg(velocity or aim.stored(launch), True)
    if leg is None or leg.impacts < aim.impacts:
        return None
    if aim.struck:
        strikes = leg.ended_by in aim.struck and _is_after_its_impacts(trials, leg, leg.end)
        return Solution(launch, leg.end, leg.way(leg.end)) if strikes else None
    time = leg.nearest() if aim.time is None else aim.time
    if aim.time is None:
        brief = _WITHIN_THE_LEG * tolerance(trials, leg, time) / (length(leg.miss_rate(time)) or aim.speed)
        margin = min(brief, 0.5 * (leg.end - leg.start))
        time = min(max(time, leg.start + margin), leg.end - margin)
    is_due = sum(impact.time < time for impact in leg.struck) == aim.impacts and time >= leg.earliest
    arrives = is_due and length(leg.miss(time)) <= tolerance(trials, leg, time)
    return Solution(launch, time, leg.way(time)) if arrives and _is_after_its_impacts(trials, leg, time) else None


def _is_after_its_impacts(trials: Trials, leg: Leg, time: float) -> bool:
    """False if the last of them is the arrival itself."""
    return leg.has_moved_on(time, max(trials.aim.same_place, 2.0 * tolerance(trials, leg, time)))
