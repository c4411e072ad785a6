"""The event engine's part for a body under force fields or keyed gravity: which pull its next arc has."""

import math

from ..core.arcs import Arc
from ..core.environment import Exposure
from ..core.vectors import ZERO, Vec, length, multiply
from ..modes.state import State
from ..response.pull import pull_along, pull_at

# The first duration that is tried for an arc is this many times that of the last.
_GROWTH = 1.1
# In seconds: the first that is tried if there is no last arc.
_FIRST_TRY = 0.02
# An arc is checked again if its acceleration is off the expected one by more than this share.
_SURPRISE = 0.1
# In seconds: on a surface, an arc of up to this long may have a pull that strong damping has worn down.
_STIFF_CONTACT = 0.01


class ArcPulls:
    """It keeps nothing from one arc to the next, so that a simulation can be branched or rolled back."""

    def __init__(self, exposure: Exposure, radius: float, free: Vec, epoch: float) -> None:
        """`epoch` is the environment's time at the simulation's time 0."""
        self._exposure, self._radius, self._free, self._epoch = exposure, radius, free, epoch

    def now(self, state: State) -> Vec:
        return pull_at(self._exposure, state.position, state.velocity, state.time + self._epoch)[0]

    def expected(self, state: State, longest: float) -> tuple[Vec, Arc]:
        """Returns the pull for the next arc, and the arc that the body is expected to take while that holds."""
        pull, rate = pull_at(self._exposure, state.position, state.velocity, state.time + self._epoch)
        guess = _GROWTH * state.arc.duration if state.arc else _FIRST_TRY
        acceleration = multiply(pull, self._free)
        if state.contacts and state.velocity == ZERO:
            acceleration = ZERO
        elif state.supports and state.arc:
            acceleration = state.arc.acceleration
        if state.contacts and rate:
            # Loads need the true pull.
            longest = min(longest, max(1.0 / rate, _STIFF_CONTACT))
        arc = Arc(state.position, state.velocity, acceleration, longest, state.time + self._epoch)
        pull, duration = pull_along(self._exposure, arc, self._radius, (pull, rate), guess)
        return pull, arc.cut(duration)

    def checked(self, arc: Arc, expected: Arc) -> Arc:
        """Returns the planned arc, cut short if it goes another way than expected and the pull changes along that."""
        if math.dist(arc.acceleration, expected.acceleration) <= _SURPRISE * length(expected.acceleration):
            return arc
        first = pull_at(self._exposure, arc.position, arc.velocity, expected.start)
        shifted = arc._replace(start=expected.start)
        return arc.cut(pull_along(self._exposure, shifted, self._radius, first, arc.duration)[1])

    def rests_until(self, expected: Arc) -> float:
        """Returns up to when a body that is at rest under the pull for this arc stays so."""
        still = self._exposure.environment.still_until(expected.start)
        return max(still, expected.start + expected.duration) - self._epoch
