"""All the fields of a scene and its gravity, as the `Environment` that the engines ask."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.vectors import Vec, as_vec
from .detail import safe_way_in, widths_moved
from .laws import force_of
from .phases import Phases
from .records import FieldSetup, FieldValues

# In seconds: the knots that follow a moving field are no closer than this, however small it is.
_CLOSEST_KNOTS = 2e-3

_State = tuple[FieldSetup, FieldValues]


class AnimatedField(NamedTuple):
    """One field through time."""

    #: Each has a `FieldSetup`, or None while the field is off, and the numbers of `FieldValues`.
    states: Phases
    #: What its noise adds to its strength and to its damping.
    gusts: Phases | None = None

    def state_at(self, time: float) -> _State | None:
        phase = self.states.phase_at(time)
        if phase.setup is None:
            return None
        values = FieldValues._make(phase.at(time))
        if self.gusts:
            strength, damping = self.gusts.phase_at(time).values
            values = values._replace(strength=values.strength + strength, damping=values.damping + damping)
        # A parabola may dip a little under a weight of 0.
        return (phase.setup, values) if values.weight > 0.0 else None

    def sweeping_knots(self) -> Iterator[float]:
        """Yields times between which the field moves too little to pass over a body that stands still."""
        for phase, end in zip(self.states.phases, self.states.ends, strict=True):
            if phase.rates and phase.setup:
                duration = end - phase.start
                first, middle, last = (FieldValues._make(phase.at(phase.start + s * duration)) for s in (0, 0.5, 1))
                widths = 2.0 * max(widths_moved(phase.setup, first, middle), widths_moved(phase.setup, middle, last))
                count = math.ceil(min(widths, duration / _CLOSEST_KNOTS))
                yield from (phase.start + duration * number / count for number in range(1, count))


@dataclass(frozen=True, eq=False)
class SceneForces:
    """Implements `Environment`. At the time of a jump, it gives what comes after that."""

    gravity: Phases
    fields: Sequence[AnimatedField] = ()

    def gravity_at(self, time: float) -> Vec:
        return as_vec(self.gravity.phase_at(time).at(time))

    def force_at(self, position: Vec, velocity: Vec, time: float) -> tuple[Vec, float]:
        x = y = z = damping = 0.0
        for setup, values in self._states_at(time):
            more = force_of(setup, values, position, velocity)
            x, y, z, damping = x + more[0], y + more[1], z + more[2], damping + more[3]
        return (x, y, z), damping

    def forces_at(self, positions: Floats, velocities: Floats, time: float) -> tuple[Floats, Floats]:
        sums = np.zeros((4, positions.shape[1]))
        for setup, values in self._states_at(time):
            if setup.mesh:
                bodies = zip(positions.T.tolist(), velocities.T.tolist(), strict=True)
                sums += np.reshape([force_of(setup, values, *body) for body in bodies], (-1, 4)).T
            else:
                for row, part in zip(sums, force_of(setup, values, positions, velocities), strict=True):
                    row += part
        return sums[:3], sums[3]

    def next_knot(self, time: float) -> float:
        knots = self._knots
        return knots[bisect_right(knots, time, 0, len(knots) - 1)]

    def still_until(self, time: float) -> float:
        return min([each.still_until(time) for each in self._changing], default=math.inf)

    def safe_way(self, position: Vec, time: float) -> float:
        return min([safe_way_in(*state, position) for state in self._states_at(time)], default=math.inf)

    def _states_at(self, time: float) -> list[_State]:
        still, animated = self._still_and_animated
        return still + [state for field in animated if (state := field.state_at(time))] if animated else still

    @cached_property
    def _still_and_animated(self) -> tuple[list[_State], list[AnimatedField]]:
        """The states of the fields that never change, and the other fields."""
        still, animated = list[_State](), list[AnimatedField]()
        for field in self.fields:
            if field.gusts or len(field.states.phases) > 1:
                animated.append(field)
            elif state := field.state_at(0.0):
                still.append(state)
        return still, animated

    @cached_property
    def _changing(self) -> list[Phases]:
        everything = self.gravity, *(each for field in self.fields for each in field)
        return [each for each in everything if each and len(each.phases) > 1]

    @cached_property
    def _knots(self) -> list[float]:
        """In order. The last is infinity."""
        knots = {end for each in self._changing for end in each.ends} | {math.inf}
        knots.update(each.phases[0].start for each in self._changing if each.phases[0].rates)
        return sorted(knots.union(*(field.sweeping_knots() for field in self.fields)))
