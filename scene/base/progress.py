"""Long work is a generator that yields how far it has got, so that it can be shown, paused and cancelled."""

import gc
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from typing import TypeVar

# New objects between garbage collections. Python's own count is 700, but a bake makes millions, and hardly a cycle.
_OBJECTS_BETWEEN_COLLECTIONS = 200_000

_Step = TypeVar("_Step")
_Result = TypeVar("_Result")


def measured(work: Generator[_Step, None, _Result], share: Callable[[_Step], float]) -> Generator[float, None, _Result]:
    """Runs `work` and returns its result. In place of each step it yields `share(step)`, the share that is done."""
    with closing(work):
        while True:
            try:
                step = next(work)
            except StopIteration as finished:
                result: _Result = finished.value
                return result
            yield share(step)


def rescaled(work: Generator[float, None, _Result], first: float, last: float) -> Generator[float, None, _Result]:
    """Runs `work` and returns its result, mapping its progress from 0..1 to `first`..`last`."""
    return measured(work, lambda share: first + (last - first) * share)


def run_to_end(work: Generator[_Step, None, _Result]) -> _Result:
    """Runs `work` without a pause, and returns its result."""
    while True:
        try:
            next(work)
        except StopIteration as finished:
            result: _Result = finished.value
            return result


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
