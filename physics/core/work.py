"""Long work is a generator that yields now and then, so that it can be shown, paused and cancelled."""

from collections.abc import Callable, Generator
from contextlib import closing
from typing import TypeVar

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


def run_to_end(work: Generator[_Step, None, _Result]) -> _Result:
    """Runs `work` to its end, and returns its result."""
    while True:
        try:
            next(work)
        except StopIteration as finished:
            result: _Result = finished.value
            return result
