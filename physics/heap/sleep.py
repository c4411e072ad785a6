"""Decides which balls of a heap sleep. Each does by itself, and is then a fixed obstacle to the others."""

import numpy as np

from ..core.arrays import Flags, Floats, Indices
from ..core.tolerances import CALM_STEPS, HOP, SLEEPING, SLEEPING_TURN
from ..core.vector_arrays import dot, size
from .balls import Balls
from .neighbours import Neighbours

# A ball in a heap may stray this many times as far as another and still sleep, since blows on top make all creep.
_CREEP = 2.0
# In longest steps: for so long after it has moved, a ball keeps those round it awake.
_RESTLESS_STEPS = 3.0
# In longest steps: a ball that has been woken need only show for so long that it stays calm.
_FEWEST_STEPS = 5.0
# A count of layers. A ball that could stir more than these wakes all that are connected with it.
_MOST_LAYERS = 12
# A ball with the energy to lift n others by their radius stirs this many times the cube root of n layers round it.
_LAYERS_STIRRED = 0.7


class Sleep:
    """A timer for each ball, which starts again as a `SleepTimer` does."""

    def __init__(self, balls: Balls, neighbours: Neighbours) -> None:
        self._balls, self._neighbours = balls, neighbours
        self._anchors = np.zeros_like(balls.position)
        self._anchored_at, self._moved_at, self._calm_from, self._turned = np.zeros((4, len(balls.radius)))

    def restart(self, numbers: Indices, time: float) -> None:
        """Wakes these balls, as ones that have just moved."""
        balls = self._balls
        self._anchor(numbers, time)
        self._moved_at[numbers], self._calm_from[numbers] = time, time + CALM_STEPS * balls.longest_step[numbers]
        balls.is_awake[numbers] = True

    def note_step(self, numbers: Indices, duration: float, time: float) -> None:
        """Takes the balls that a step has moved, and its end."""
        balls = self._balls
        self._turned[numbers] += size(balls.motion[3:].take(numbers, axis=1)) * duration
        strays = size(balls.position.take(numbers, axis=1) - self._anchors.take(numbers, axis=1))
        has_moved = (
            np.maximum(strays / (SLEEPING * balls.radius[numbers]), self._turned[numbers] / SLEEPING_TURN) > _CREEP
        )
        self.restart(numbers[has_moved], time)
        # One that others keep awake is judged on each period anew, or the slightest creep would add up to a move.
        self._anchor(numbers[time - self._anchored_at[numbers] > CALM_STEPS * balls.longest_step[numbers]], time)

    def _anchor(self, numbers: Indices, time: float) -> None:
        self._anchors[:, numbers], self._turned[numbers] = self._balls.position.take(numbers, axis=1), 0.0
        self._anchored_at[numbers] = time

    def rouse(self, chosen: Flags, time: float) -> None:
        """Keeps these balls awake for a few steps."""
        balls = self._balls
        numbers = np.flatnonzero(chosen & balls.is_member)
        least = time + _FEWEST_STEPS * balls.longest_step[numbers]
        self._calm_from[numbers], balls.is_awake[numbers] = np.maximum(self._calm_from[numbers], least), True

    def update(self, carried: Indices | None, time: float) -> Indices:
        """Wakes the balls that others may stir in the next step. Returns those that it puts to sleep.

        A collider that moves is near the balls `carried`.
        """
        balls = self._balls
        if not (balls.is_member & (self._calm_from <= time)).any():
            return np.zeros(0, np.intp)
        layers = self._layers_stirred(time)
        if carried is not None:
            layers[carried] = _MOST_LAYERS
        stirred = layers >= _MOST_LAYERS
        while stirred.any() and ((grown := self._neighbours.grown(stirred)) != stirred).any():
            stirred = grown
        for layer in range(min(int(layers.max()), _MOST_LAYERS - 1), 0, -1):
            stirred = self._neighbours.grown(stirred | (layers >= layer))
        self.rouse(stirred, time)
        calm = np.flatnonzero(balls.is_awake & (self._calm_from <= time))
        balls.is_awake[calm], balls.motion[:, calm] = False, 0.0
        return calm

    def _layers_stirred(self, time: float) -> Floats:
        """Returns for each ball how many layers of neighbours it must keep awake."""
        balls, layers = self._balls, np.zeros(len(self._turned))
        numbers = np.flatnonzero(balls.is_awake & (time - self._moved_at <= _RESTLESS_STEPS * balls.longest_step))
        if len(numbers):
            velocity, radius = balls.motion[:3].take(numbers, axis=1), balls.radius[numbers]
            height = 0.5 * dot(velocity, velocity) / np.maximum(balls.weight[numbers], HOP * radius)
            lifted = (1.0 + height / radius) * balls.mass[numbers] / balls.mass[balls.is_member].min()
            layers[numbers] = 1.0 + _LAYERS_STIRRED * np.cbrt(lifted)
        return layers
