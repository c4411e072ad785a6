"""Samples animated fields and gravity together, as finely as each needs, and fits phases to them.

It reads every whole frame and every key first, which tells how large each number gets. Each interval between those is
then sampled three times more, and halved while a parabola does not fit.
"""

import math
from collections.abc import Callable, Generator, Iterable, Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from ...physics.core.arrays import Floats
from ...physics.core.tolerances import FLOAT32_EPSILON
from ...physics.fields.phase_fit import SampledSpell, fit_phases, parabola_through
from ...physics.fields.phases import Phases
from ..animation.clock import Clock
from ..animation.timeline import Timeline
from ..base import float32
from .states import FieldReader, GravityReader, State

Reader = FieldReader | GravityReader

# An interval is checked this share of its length from each end. No whole number of swings looks still from there.
_CHECKED_SHARE = math.sqrt(5.0) - 2.0
# In frames. What does not fit an interval as short as this is a jump.
_SHORTEST = 2.0**-9
# If more parts of one interval than this do not fit, the animation is mere noise, and they are taken as they are.
_MOST_UNFITTED = 8
# In an interval of less than a frame, an error has that much less time to act, so it may be up to this much larger.
_MOST_LEEWAY = 16.0
# Blender's playback rounds a number by up to this share of its size.
_ROUNDING = 8.0 * FLOAT32_EPSILON


def sample_phases(
    readers: Sequence[Reader], keys: Iterable[float], timeline: Timeline, clock: Clock
) -> Generator[None, None, list[Phases]]:
    """Returns the phases of each reader over the clock's range. It changes the frame. `keys` are frames."""

    def read(frame: float) -> list[State]:
        timeline.go_to(frame)
        depsgraph = timeline.depsgraph()
        return [reader.read(depsgraph, frame) for reader in readers]

    marks = sorted({*range(clock.start, clock.end + 1), *(key for key in keys if clock.start < key < clock.end)})
    marked: dict[float, list[State]] = {}
    for frame in marks:
        marked[frame] = read(frame)
        yield
    fits = [_Fit(reader, [marked[frame][n] for frame in marks], clock) for n, reader in enumerate(readers)]
    for start, end in pairwise(marks):
        shown = cache(lambda frame: marked.get(frame) or read(frame))
        for number, fit in enumerate(fits):
            fit.add(start, end, lambda frame: shown(frame)[number])  # noqa: B023
        yield
    return [fit.phases() for fit in fits]


class _Fit:
    """Gathers the samples of one reader."""

    def __init__(self, reader: Reader, marked: list[State], clock: Clock) -> None:
        self._reader, self._clock, self._first = reader, clock, marked[0]
        self._largest = np.abs([values for _, values in marked]).max(axis=0)
        self._spells: list[SampledSpell] = []

    def _limits(self) -> tuple[Floats, Floats]:
        """Returns how far each number may stray, and how much of a change in it is only rounding."""
        strays, sizes = self._reader.scales(self._largest)
        return strays + _ROUNDING * sizes, _ROUNDING * sizes

    def add(self, start: float, end: float, state_on: Callable[[float], State]) -> None:
        """Samples the interval between two neighbouring marks. A freeze, in which no time passes, adds nothing."""
        time, found, pending = self._clock.time, list[SampledSpell](), [(start, end)]
        shortest = max(_SHORTEST, 8.0 * float32.step(max(abs(start), abs(end))))
        while pending:
            is_noise, halves = len(pending) > 2 * _MOST_UNFITTED, []
            for early, late in (pair for pair in pending if time(pair[1]) > time(pair[0])):
                middle = float32.rounded(0.5 * (early + late))
                if spell := self._spell((early, middle, late), state_on, is_noise):
                    found.append(spell)
                elif is_noise or late - early < 2.0 * shortest:
                    # This puts a jump that is next to a mark exactly on that.
                    setup, values = state_on(late if early == start else early)
                    found.append(SampledSpell(setup, np.array([time(early), time(late)]), np.array([values] * 2)))
                else:
                    halves += [(early, middle), (middle, late)]
            pending = halves
        self._spells += sorted(found, key=lambda spell: spell.times[0])

    def _spell(
        self, bounds: Sequence[float], state_on: Callable[[float], State], is_noise: bool
    ) -> SampledSpell | None:
        """Returns the samples of an interval, given by its start, middle and end. It is None if they do not fit."""
        early, middle, late = frames = list(bounds)
        if not state_on(early) == state_on(middle) == state_on(late):
            inset = _CHECKED_SHARE * (late - early)
            frames = [early, float32.rounded(early + inset), middle, float32.rounded(late - inset), late]
        setups, rows = zip(*map(state_on, frames), strict=True)
        if any(setup != setups[0] for setup in setups):
            return None
        spell = SampledSpell(setups[0], np.array([self._clock.time(frame) for frame in frames]), np.array(rows))
        self._largest = np.maximum(self._largest, np.abs(spell.rows).max(axis=0))
        tolerances = self._limits()[0] * min(1.0 / (late - early), _MOST_LEEWAY)
        return spell if is_noise or parabola_through(spell.times, spell.rows, tolerances) else None

    def phases(self) -> Phases:
        setup, values = self._first
        return fit_phases(self._spells or [SampledSpell(setup, np.zeros(1), np.array([values]))], *self._limits())
