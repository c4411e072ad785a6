"""Lets what moves pass through a body that it has left no room. Pressing on would cost many steps, and mend nothing."""

import numpy as np

from ..core.arrays import Flags, Indices
from .contacts import ContactPoints, Gaps

# In scales: a mover that has been forced in this far passes through.
_FORCED = 0.1
# A count of bits: neither a column's number nor a part's has more.
_BITS = 21


class Passing:
    """The pairs of a member and a pusher, or a mover's part, that do not meet until they are clear of each other."""

    def __init__(self) -> None:
        self._keys = self._overlapping = np.zeros(0, np.int64)

    def __bool__(self) -> bool:
        return bool(len(self._keys))

    def update(self, pressing: ContactPoints) -> bool:
        """Takes the contacts with what moves at the end of a step. Returns whether the pairs that pass have changed."""
        forced = _keys_of(pressing)[pressing.gap < -_FORCED * pressing.scale]
        before, self._keys = self._keys, np.union1d(self._overlapping, forced)
        return not np.array_equal(before, self._keys)

    def note(self, contacts: ContactPoints) -> None:
        """Takes all the contacts that have just been measured."""
        self._overlapping = np.intersect1d(self._keys, _keys_of(contacts)[contacts.gap < 0.0])

    def others(self, rows: ContactPoints | Gaps) -> Indices:
        """Returns the rows of the pairs that meet."""
        is_passing: Flags = np.isin(_keys_of(rows), self._keys)
        return np.flatnonzero(~is_passing)


def _keys_of(rows: ContactPoints | Gaps) -> Indices:
    a, b, parts = rows.labels[:3].astype(np.int64)
    keys: Indices = (((a << _BITS) + b) << _BITS) + parts + 1
    return keys
