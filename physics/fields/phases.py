"""A row of numbers that changes with time, as parabolas with jumps and corners between them."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple


class Phase(NamedTuple):
    """One parabola. It lasts until the next begins."""

    start: float
    setup: Any  # what goes with the numbers, and cannot change gradually
    values: Sequence[float]  # at the start
    #: The factors of the time since the start, and of its square. Both are empty if it stands still.
    rates: Sequence[float] = ()
    bends: Sequence[float] = ()

    def at(self, time: float) -> Sequence[float]:
        if not self.rates:
            return self.values
        t = max(time - self.start, 0.0)
        return [v + (r + b * t) * t for v, r, b in zip(self.values, self.rates, self.bends, strict=True)]


@dataclass(frozen=True, eq=False)
class Phases:
    """Phases in order of time. The first also holds before its start, and the last stands still for ever."""

    phases: Sequence[Phase]

    @cached_property
    def ends(self) -> list[float]:
        return [*(phase.start for phase in self.phases[1:]), math.inf]

    def phase_at(self, time: float) -> Phase:
        """Returns the phase in force. At a jump, that is the later one."""
        return self.phases[bisect_right(self.ends, time, 0, len(self.phases) - 1)]

    def still_until(self, time: float) -> float:
        number = bisect_right(self.ends, time, 0, len(self.phases) - 1)
        phase = self.phases[number]
        return max(time, phase.start) if phase.rates else self.ends[number]
