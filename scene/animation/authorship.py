"""Tells the keys that a bake wrote from the artist's.

Their type is not enough: a key that is inserted on a baked key's frame takes over that key, and its type.
"""

import base64
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..properties.record import Channel, Displaced
from .key_tables import GENERATED, KEY_TYPE, TIME, VALUE, KeyTable

Mask = NDArray[np.bool_]

# Curves that were moved or scaled as a whole keep their shape to within this share of their largest value.
# Much less would take float32 rounding for an edit, and more would take a small edit for the bake's.
_SAME_SHAPE = 1e-5


class Found(NamedTuple):
    """A bake's keys in one curve, as it is now."""

    mask: Mask
    #: By how many frames the first and the last of them have been moved.
    shifts: tuple[float, float]

    @property
    def shift(self) -> float:
        """The frames by which the bake has been moved as a whole. It is 0 unless both ends have moved."""
        return self.shifts[0] if all(self.shifts) else 0.0


def pack_written(keys: KeyTable) -> str:
    """Packs the times and values of keys into text, to know them by later. It reads only the first two columns."""
    return base64.b64encode(keys[:, : VALUE + 1].astype("<f4").tobytes()).decode()


def find_baked(table: KeyTable, displaced: Displaced, channel: Channel) -> Found:
    """Finds the keys of a curve's table that the last bake wrote."""
    candidates = table[:, KEY_TYPE] == GENERATED
    if displaced.written is not None:
        return find_written(table, candidates, displaced.written)
    # Format 1 noted no keys. All of their type count, for it put other tools' among the displaced.
    times = table[candidates, TIME]
    times = times[displaced.generated_before : len(times) - displaced.generated_after].tolist()
    return Found(candidates, (times[0] - channel.start, times[-1] - channel.end) if times else (0.0, 0.0))


def find_written(table: KeyTable, candidates: Mask, packed: str) -> Found:
    """Finds the keys among `candidates` that come from those in `packed`, a text from `pack_written`.

    They still count when they have been moved in time, or the whole curve has been moved or scaled in value.
    """
    written = np.frombuffer(base64.b64decode(packed), "<f4").reshape(-1, 2).astype(np.float64)
    rows, mask = np.flatnonzero(candidates), np.zeros(len(table), bool)
    keys = table[rows, : VALUE + 1]
    pairs = _pairs_as_a_whole(keys, written) or _pairs_one_by_one(keys, written)
    if not pairs:
        return Found(mask, (0.0, 0.0))
    mask[rows[[key for key, _ in pairs]]] = True
    first, last = (float(keys[key, TIME] - written[source, TIME]) for key, source in (min(pairs), max(pairs)))
    return Found(mask, (first, last))


def _pairs_as_a_whole(keys: KeyTable, written: KeyTable) -> list[tuple[int, int]]:
    """Pairs each key's row with that of the written key that it comes from, if all were changed alike or not at all.

    Otherwise it returns no pairs.
    """
    own, sources = np.arange(len(keys)), np.arange(len(written))
    if len(keys) != len(written):
        _, own, sources = np.intersect1d(keys[:, TIME], written[:, TIME], return_indices=True)
    if len(own) < max(len(keys), 2):
        return []
    now, then = keys[own, VALUE], written[sources, VALUE]
    # One or two changed values can always pass for a scaling, and may as well have been keyed by hand.
    if (changed := (now != then).sum()) in (1, 2):
        return []
    scale = np.polyfit(then, now, 1)[0] if changed and np.ptp(then) else 1.0
    is_alike = np.ptp(now - scale * then) <= _SAME_SHAPE * max(np.abs(now).max(), np.abs(then).max())
    return list(zip(own.tolist(), sources.tolist(), strict=True)) if is_alike else []


def _pairs_one_by_one(keys: KeyTable, written: KeyTable) -> list[tuple[int, int]]:
    """Pairs the rows of keys and written keys: first those that are unchanged, then those only moved in time."""
    places = {key: number for number, key in enumerate(map(tuple, written.tolist()))}
    pairs = {number: places.pop(key) for number, key in enumerate(map(tuple, keys.tolist())) if key in places}
    # Where a written key's frame holds another, the artist has keyed over it, and it has not been moved.
    taken_over = set(keys[:, TIME].tolist()) if pairs else set()
    left: dict[float, list[int]] = {}
    for (time, value), source in reversed(places.items()):
        if time not in taken_over:
            left.setdefault(value, []).append(source)
    for number, value in enumerate(keys[:, VALUE].tolist()):
        if number not in pairs and left.get(value):
            pairs[number] = left[value].pop()
    return list(pairs.items())


def keyed_together(tables: dict[int, KeyTable], found: dict[int, Found]) -> dict[int, Found]:
    """Returns `found` without the frames on which the artist has keyed over any component.

    The other components' keys there are the artist's too, though they kept their values.
    """
    edited = {
        time
        for index, table in tables.items()
        for time in table[(table[:, KEY_TYPE] == GENERATED) & ~found[index].mask, TIME].tolist()
    }
    if not edited:
        return found
    return {
        index: each._replace(mask=each.mask & ~np.isin(tables[index][:, TIME], list(edited)))
        for index, each in found.items()
    }
