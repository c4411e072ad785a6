"""Long work is a generator that yields how far it has got, so that it can be shown, paused and cancelled."""

from collections.abc import Callable, Generator
from contextlib import closing
from typing import TypeVar

_Step = TypeVar("_Step")
_Result = TypeVar("_Result")


def measured(work: Generator[_Step, None, _Result], share: Callable[[_Step], float]) -> Generator[float, None, _Result]:
    """The same work, yielding the share for each of its steps."""
    with closing(work):
        while True:
            try:
                step = next(work)
            except StopIteration as finished:
                result: _Result = finished.value
                return result
            yield share(step)


def rescaled(work: Generator[float, None, _Result], first: float, last: float) -> Generator[float, None, _Result]:
    return measured(work, lambda share: first + (last - first) * share)
