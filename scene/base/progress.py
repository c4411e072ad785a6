"""The progress of long work: its share of the whole, its time, and its garbage."""

import gc
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from ...physics.core.work import measured

# New objects between garbage collections. Python's own count is 700, but a bake makes millions, and hardly a cycle.
_OBJECTS_BETWEEN_COLLECTIONS = 200_000

_Result = TypeVar("_Result")


def rescaled(work: Generator[float, None, _Result], first: float, last: float) -> Generator[float, None, _Result]:
    """Runs `work` and returns its result, mapping its progress from 0..1 to `first`..`last`."""
    return measured(work, lambda share: first + (last - first) * share)


def in_turn(works: Iterable[Iterator[None]]) -> Iterator[None]:
    """Advances each of the works by one step and then yields, until all are done."""
    going = list(works)
    while going := [work for work in going if next(work, True) is None]:
        yield


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """Makes Python's garbage collector run less often inside the block. One that is switched off stays off."""
    usual = gc.get_threshold()
    gc.set_threshold(usual[0] and max(usual[0], _OBJECTS_BETWEEN_COLLECTIONS))
    try:
        yield
    finally:
        gc.set_threshold(*usual)


class Stopwatch:
    """Adds up the seconds that each stage of some work takes."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}
        self._last = time.perf_counter()

    def lap(self, stage: str) -> None:
        """Adds the time since the last lap to the stage of this name."""
        now = time.perf_counter()
        self.seconds[stage], self._last = self.seconds.get(stage, 0.0) + now - self._last, now
