"""The seam of a loop, where a body must be as it was at its start."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..core.arcs import Arc, number_at
from ..core.model import Trajectory
from ..core.tolerances import ARRIVAL, ARRIVAL_SHARE, FLOAT32_EPSILON
from ..core.vectors import ZERO, Vec, add_scaled, length, scale, sub, with_length
from ..stepped.dynamic_body import Entry
from .flights import Controls
from .legs import Leg, end_of, last_leg, leg_at, way_of
from .points import Approach, Goal, Mark, Prospect
from .trials import Trial

# A share of a loop's duration: a mismatch of velocity counts as the miss that it makes in this time.
_SEAM_SHARE = 0.25
# A share of the speed: a smaller change of velocity at the seam does not show. A hand's sampled motion has as much.
_UNSEEN_KINK = 0.02
# A share of the faster spin, or of a turn in the whole loop: a smaller change of spin does not show either.
_UNSEEN_SPIN = 0.1


class LoopMismatch(NamedTuple):
    """By how much a path ends otherwise than it begins."""

    place: float
    velocity: float
    is_closed: bool
    changes_spin: bool


def loop_mismatch(path: Trajectory, entry: Entry, is_struck: bool) -> LoopMismatch:
    """Compares the end of a whole path with its start.

    An impact at the very start is part of the loop. So is any change of motion, if the body `is_struck` at the seam.
    """
    first, last, duration = path.arcs[0], path.arcs[-1], entry.end - entry.start
    place, arriving = math.dist(first.position, last.position_at(last.duration)), last.velocity_at(last.duration)
    kink = (
        0.0 if is_struck else min(math.dist(arriving, velocity) for velocity in (first.velocity, entry.body.velocity))
    )
    most = max(min(ARRIVAL, ARRIVAL_SHARE * entry.body.radius), 4.0 * FLOAT32_EPSILON * way_of(path, entry.end))
    is_closed = place <= most and kink <= most / (_SEAM_SHARE * duration) + _UNSEEN_KINK * length(arriving)
    spins = [_spin_at(path, time) for time in (entry.start, entry.end)] if path.strides else [ZERO, ZERO]
    changes_spin = not is_struck and math.dist(*spins) > _UNSEEN_SPIN * max(*map(length, spins), math.tau / duration)
    return LoopMismatch(place, kink, is_closed, changes_spin)


def _spin_at(path: Trajectory, time: float, latest: float = math.inf) -> Vec:
    """Returns the spin at this time. From the time `latest` on, the arc that ends then goes on."""
    number = number_at(path.arcs, min(time, math.nextafter(latest, -math.inf)))
    return add_scaled(path.strides[number].spin, path.strides[number].spin_rate, time - path.arcs[number].start)


@dataclass(frozen=True, kw_only=True, eq=False)
class SeamGoal(Goal):
    """At its end, the body is to be at the target with the velocity that it was first launched with."""

    #: Those of the body's first flight, if that is not this one.
    first: Controls | None = None
    #: Whether the spin must match too.
    has_spin: bool = False

    def _launch(self, trial: Trial) -> Controls:
        return self.first or trial.plan[self.flight]

    @property
    def _span(self) -> float:
        return _SEAM_SHARE * (self.entry.end - self.entry.start)

    def _mismatch(self, trial: Trial, leg: Leg, time: float) -> Sequence[float]:
        launch, path = self._launch(trial).velocity, leg.trajectory
        mismatch = (*leg.miss(time), *scale(sub(leg.velocity_at(time), launch), self._span))
        if not self.has_spin:
            return mismatch
        spin = _spin_at(path, time, leg.end)
        return (*mismatch, *scale(sub(spin, self._launch(trial).spin), self._span * self.entry.body.radius))

    def _passes(self, trial: Trial, after: Mark) -> Iterator[tuple[Mark, float]]:
        path, end = trial.paths[self.flight], self.entry.end
        # To stand still is no loop.
        if end_of(path) + self.leeway >= end and way_of(path, end) > self.entry.body.radius:
            for number in {leg_at(path, end - self.leeway), last_leg(path)}:
                if leg := self.leg(trial, number):
                    yield Mark(end, number, number), math.hypot(*self._mismatch(trial, leg, end))

    def prospects(self, trial: Trial, after: Mark, most: int) -> Iterator[Prospect]:
        launch, body = self._launch(trial).velocity, self.entry.body
        may_turn = body.mode.gravity != ZERO or body.exposure or body.mode.lift
        for leg in self.legs(trial, after, math.inf):
            if leg.impacts or may_turn or self.first:
                prospect = self._prospect(leg, after)
                kink = self._span * math.dist(with_length(leg.velocity_at(prospect.time), length(launch)), launch)
                yield prospect._replace(miss=prospect.miss + kink, error=prospect.error + kink)

    def approach(self, trial: Trial, number: int, near: float, spot: Sequence[Arc] | None = None) -> Approach | None:
        leg, end = self.leg(trial, number), self.entry.end
        return Approach(self, number, end, self._mismatch(trial, leg, end)) if leg else None

    def residual(self, trial: Trial, like: Approach) -> Sequence[float] | None:
        approach = self.approach(trial, like.leg, like.time)
        return approach and approach.residual
