"""Fits few phases to samples of a row of numbers."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from ..core.arrays import Floats
from .phases import Phase, Phases


class SampledSpell(NamedTuple):
    """Samples from a time without a jump. The first and the last are at its ends."""

    setup: Any
    times: Floats
    rows: Floats


def parabola_through(times: Floats, rows: Floats, tolerances: Floats) -> tuple[Floats, Floats] | None:
    """Returns the rates and bends of the parabola through the ends and the middle, if that fits all the samples."""
    since = times - times[0]
    duration, middle = since[-1], int(np.abs(since - 0.5 * since[-1]).argmin())
    slopes, bends = (rows[-1] - rows[0]) / duration, np.zeros(rows.shape[1])
    if 0.0 < since[middle] < duration:
        bends = (slopes - (rows[middle] - rows[0]) / since[middle]) / (duration - since[middle])
    rates, t = slopes - bends * duration, since[:, None]
    return (rates, bends) if (np.abs(rows[0] + (rates + bends * t) * t - rows) <= tolerances).all() else None


def fit_phases(spells: Sequence[SampledSpell], tolerances: Floats, rounding: Floats) -> Phases:
    """Joins spells that follow each other into phases. Numbers that differ by no more than `rounding` stand still."""
    phases: list[Phase] = []

    def kind(spell: SampledSpell) -> tuple[Any, bool]:
        return spell.setup, bool((np.abs(spell.rows - spell.rows[0]) <= rounding).all())

    def hold(setup: Any, time: float, row: Floats) -> None:
        last = phases[-1] if phases else None
        if not (last and last.setup == setup and not last.rates and (np.abs(row - last.values) <= rounding).all()):
            phases.append(Phase(time, setup, tuple(row.tolist())))

    for (setup, is_still), alike in groupby(spells, kind):
        if is_still:
            for spell in alike:
                hold(setup, float(spell.times[0]), spell.rows[0])
        else:
            phases += _moving_phases(list(alike), tolerances)
    hold(spells[-1].setup, float(spells[-1].times[-1]), spells[-1].rows[-1])
    return Phases(phases)


def _moving_phases(spells: list[SampledSpell], tolerances: Floats) -> Iterator[Phase]:
    times, rows = np.concatenate([spell.times for spell in spells]), np.concatenate([spell.rows for spell in spells])
    bounds, first = np.cumsum([0, *(len(spell.times) for spell in spells)]).tolist(), 0

    def fitted(count: int, within: Floats = tolerances) -> tuple[Floats, Floats] | None:
        chosen = slice(bounds[first], bounds[first + count])
        return parabola_through(times[chosen], rows[chosen], within)

    while first < len(spells):
        count = _longest(fitted, len(spells) - first)
        # One spell is taken however well it fits.
        parabola, spell = fitted(count, tolerances + np.inf), spells[first]
        assert parabola
        yield Phase(float(spell.times[0]), spell.setup, *(tuple(each.tolist()) for each in (spell.rows[0], *parabola)))
        first += count


def _longest(fitted: Callable[[int], object], most: int) -> int:
    """Returns a count from 1 to `most` that fits, and whose next does not. It doubles, and then bisects."""
    good, bad = 1, 2
    while bad <= most and fitted(bad):
        good, bad = bad, 2 * bad
    bad = min(bad, most + 1)
    while bad - good > 1:
        middle = (good + bad) // 2
        good, bad = (middle, bad) if fitted(middle) else (good, middle)
    return good
