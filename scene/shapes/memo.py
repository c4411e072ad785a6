"""Remembers what has been worked out from arrays, by their contents, so that an edit can never leave it out of date."""

from collections.abc import Callable, Sequence
from hashlib import sha256
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

_Result = TypeVar("_Result")

# The results that one memo keeps.
_MOST_KEPT = 128


class ArrayMemo(Generic[_Result]):
    """The results that were last asked for."""

    def __init__(self) -> None:
        self._results: dict[tuple[bytes, ...], _Result] = {}

    def get(self, arrays: Sequence[NDArray[Any]], work_out: Callable[[], _Result]) -> _Result:
        """Returns the result for arrays with these contents. It calls `work_out` only if it has none."""
        key = tuple(sha256(np.ascontiguousarray(array).data).digest() for array in arrays)
        result = self._results[key] = self._results.pop(key) if key in self._results else work_out()
        if len(self._results) > _MOST_KEPT:
            del self._results[next(iter(self._results))]
        return result
