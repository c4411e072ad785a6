"""Fits a curved flight more loosely where nothing is near it, since straying there breaks no promise."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import groupby

from ..core.arcs import Arc
from ..core.model import Trajectory
from ..core.tolerances import ARRIVAL, ARRIVAL_SHARE, FIT
from .fitting import fitted_spans
from .smoothed_runs import Stretches

# A share of the miss that an aimed shot is allowed. Keys may stray this far, so that they still meet its pins.
_OF_AN_ARRIVAL = 0.3
# A count: a shorter run of arcs has too few keys to be worth it.
_FEWEST_ARCS = 4


def open_air_tolerance(radius: float) -> float:
    return _OF_AN_ARRIVAL * min(ARRIVAL, ARRIVAL_SHARE * radius)


def open_air_spans(
    trajectory: Trajectory, radius: float, taken: Stretches, is_clear: Callable[[Arc], bool]
) -> Stretches:
    """Returns the stretches in open air, outside those `taken`.

    `is_clear` says whether the sphere would touch no collider along an arc, if it were wider by `open_air_tolerance`.
    """
    tolerance, arcs, found = open_air_tolerance(radius), trajectory.arcs, Stretches()
    if tolerance <= FIT * radius:
        return found
    for first, stop in _flights(trajectory, taken):
        for clear, numbers in groupby(range(first, stop), lambda number: is_clear(arcs[number])):
            run = list(numbers)
            # The last arc is left to the usual fit, which closes any jump to the one after it.
            start, end = run[0], run[-1] if run[-1] + 1 < len(arcs) else len(arcs)
            if clear and end - start >= _FEWEST_ARCS:
                found[start] = end, list(fitted_spans(Trajectory(arcs=arcs[start:end]), radius, {}, tolerance))
    return found


def _flights(trajectory: Trajectory, taken: Stretches) -> Iterator[tuple[int, int]]:
    """Yields the first and the stop of each long run of arcs without an impact, and with no other body near."""
    arcs, breaks = trajectory.arcs, {impact.time for impact in trajectory.impacts}
    starts = [arc.start for arc in arcs]
    is_open = [start not in breaks for start in starts]
    for start, end in (*trajectory.crowded, *trajectory.stepped):
        first, stop = max(bisect_left(starts, start) - 1, 0), bisect_left(starts, end)
        is_open[first:stop] = [False] * (stop - first)
    for first, (stop, _) in taken.items():
        is_open[first:stop] = [False] * (stop - first)
    for opened, run in groupby(range(len(arcs)), is_open.__getitem__):
        numbers = list(run)
        if opened and len(numbers) > _FEWEST_ARCS:
            yield numbers[0], numbers[-1] + 1
