"""Keeps the pull on a heap's exposed balls up to date, and finds the sleepers whose pull has changed."""

import math
from collections.abc import Sequence

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.environment import Environment
from ..core.vector_arrays import size
from ..response.pull import WAKING_CHECK, pulls_in_step, wakes
from ..stepped.dynamic_body import longest_step_under
from ..stepped.traveller import Traveller
from .balls import Balls


class Pulls:
    """It does nothing for balls that are not exposed."""

    def __init__(self, balls: Balls) -> None:
        self._balls = balls
        self._environments: list[Environment] = []
        # For each ball: the place of its environment in that list, or -1, and the rest of its `Exposure`.
        self._places = np.full(len(balls.radius), -1)
        self._falls, self._responses = np.zeros((2, len(balls.radius)))
        # The pull under which each fell asleep.
        self._slept_under = np.zeros_like(balls.position)

    def add(self, bodies: Sequence[Traveller]) -> None:
        for body in bodies:
            self._places[body.number] = -1
            if body.exposure:
                environment, self._falls[body.number], self._responses[body.number] = body.exposure
                if environment not in self._environments:
                    self._environments.append(environment)
                self._places[body.number] = self._environments.index(environment)

    def remove(self, numbers: Indices) -> None:
        self._places[numbers] = -1

    def next_look(self, time: float) -> float:
        """Returns the time at which a step must end, for a knot or for a look at the sleepers."""
        looks = [math.inf]
        for environment in self._environments:
            until = environment.still_until(time)
            looks.append(until if until > time else min(environment.next_knot(time), time + WAKING_CHECK))
        return min(looks)

    def update(self, start: float, end: float) -> None:
        """Gives the balls that are awake their mean pull for this step."""
        if not self._environments:
            return
        balls, numbers = self._balls, self._exposed(np.flatnonzero(self._balls.is_awake))
        balls.unlocked_gravity[:, numbers] = pulls = self._pulls(numbers, start, end - start)
        balls.gravity[:, numbers] = pulls = pulls * balls.free.take(numbers, axis=1)
        balls.weight[numbers] = weights = size(pulls)
        balls.longest_step[numbers] = longest_step_under(weights, balls.radius[numbers])

    def note_sleepers(self, numbers: Indices, time: float) -> None:
        """Takes the balls that have just fallen asleep."""
        if self._environments and len(numbers := self._exposed(numbers)):
            self._slept_under[:, numbers] = self._pulls(numbers, time, 0.0)

    def woken(self, time: float) -> Indices:
        """Returns the sleepers whose pull has changed."""
        if not self._environments:
            return np.zeros(0, np.intp)
        numbers = self._exposed(np.flatnonzero(self._balls.is_member & ~self._balls.is_awake))
        before = self._slept_under.take(numbers, axis=1)
        woken: Indices = numbers[wakes(size(before), size(self._pulls(numbers, time, 0.0) - before))]
        return woken

    def _exposed(self, numbers: Indices) -> Indices:
        return numbers[self._places[numbers] >= 0]

    def _pulls(self, numbers: Indices, start: float, duration: float) -> Floats:
        balls, pulls = self._balls, np.zeros((3, len(numbers)))
        for place, environment in enumerate(self._environments):
            if len(own := numbers[is_own := self._places[numbers] == place]):
                motion = balls.position.take(own, axis=1), balls.motion[:3].take(own, axis=1)
                falls, responses = self._falls[own], self._responses[own]
                pulls[:, is_own] = pulls_in_step(environment, falls, responses, motion, start, duration)
        return pulls
