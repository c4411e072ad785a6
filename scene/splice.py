"""Puts baked keys among the user's own, and takes them out again."""

import numpy as np
from numpy.typing import NDArray

from .key_tables import (
    BEZIER,
    FREE,
    GENERATED,
    INTERPOLATION,
    KEY_TYPE,
    LEFT_TIME,
    LEFT_TYPE,
    LEFT_VALUE,
    RIGHT_TIME,
    RIGHT_TYPE,
    RIGHT_VALUE,
    TIME,
    VALUE,
    KeyTable,
    as_table,
    in_time_order,
)
from .key_times import MERGE_DISTANCE
from .record import Displaced

_KEY, _LEFT, _RIGHT = [TIME, VALUE], [LEFT_TIME, LEFT_VALUE], [RIGHT_TIME, RIGHT_VALUE]


def _within(table: KeyTable, start: float, end: float) -> NDArray[np.bool_]:
    return (table[:, TIME] > start - MERGE_DISTANCE) & (table[:, TIME] < end + MERGE_DISTANCE)


def splice(own: KeyTable | None, baked: KeyTable) -> tuple[KeyTable, Displaced]:
    """The curve's new keys, and what they displace. `own` is None where there was no curve."""
    if own is None or not len(own):
        return baked, Displaced(own is not None, [])
    start, end = baked[0, TIME], baked[-1, TIME]
    inside = _within(own, start, end)
    # Other tools' generated keys stay, but `unsplice` cannot tell them from the bake's.
    displaced = Displaced(True, own[inside | (own[:, KEY_TYPE] == GENERATED)].tolist())
    before, after = own[~inside & (own[:, TIME] < start)], own[~inside & (own[:, TIME] > end)]
    baked = baked.copy()
    if len(before):
        displaced.neighbour = before[-1].tolist()
        _keep_approach(before[-1], own[len(before)] if len(before) < len(own) else None, baked[0])
    return np.concatenate([before, baked, after]), displaced


def unsplice(table: KeyTable, displaced: Displaced, start: float, end: float) -> KeyTable:
    """The user's own keys. Baked ones are known by their type too, so they may have been moved in time."""
    own = table[~_within(table, start, end) & (table[:, KEY_TYPE] != GENERATED)]
    own = in_time_order(np.concatenate([own, as_table(displaced.keys)]))
    if displaced.neighbour is not None:
        neighbour = np.array(displaced.neighbour)
        unmoved = np.ix_((own[:, _KEY] == neighbour[_KEY]).all(axis=1), _LEFT + _RIGHT + [LEFT_TYPE, RIGHT_TYPE])
        own[unmoved] = neighbour[_LEFT + _RIGHT + [LEFT_TYPE, RIGHT_TYPE]]
    return own


def bends_approach(own: KeyTable, start: float) -> bool:
    """Whether the range starts inside an easing segment, whose first part no pair of keys can keep."""
    before = int((own[:, TIME] <= start - MERGE_DISTANCE).sum())
    if not 0 < before < len(own):
        return False
    return bool(own[before - 1, INTERPOLATION] > BEZIER and own[before, TIME] >= start + MERGE_DISTANCE)


def _keep_approach(previous: KeyTable, following: KeyTable | None, first: KeyTable) -> None:
    """Sets the handles between the rows `previous` and `first` to play what led to `following`."""
    if previous[INTERPOLATION] != BEZIER:
        return
    if following is not None and following[TIME] < first[TIME] + MERGE_DISTANCE:
        first[_LEFT] = following[_LEFT] + first[_KEY] - following[_KEY]
        return
    if following is None:
        # Past its last key the curve ran straight to where the body starts.
        third = (first[_KEY] - previous[_KEY]) / 3
        first[_LEFT] = first[_KEY] - third
        if previous[RIGHT_VALUE] == previous[VALUE] == first[VALUE]:
            return
        previous[_RIGHT] = previous[_KEY] + third
    else:
        leaving, arriving, reached = _first_part(previous, following, first[TIME])
        previous[_RIGHT], first[_LEFT] = leaving, arriving + first[_KEY] - reached
    # Automatic handles would be recomputed from the baked keys at the next edit.
    previous[[LEFT_TYPE, RIGHT_TYPE]] = FREE


def _first_part(previous: KeyTable, following: KeyTable, time: float) -> tuple[KeyTable, KeyTable, KeyTable]:
    """The last three control points of the Bezier segment between two rows, cut off at `time`."""
    a, d = previous[_KEY], following[_KEY]
    # Blender shortens a handle that reaches past the other key.
    b, c = (
        key + arm * min(1.0, (d[0] - a[0]) / max(abs(arm[0]), MERGE_DISTANCE))
        for key, arm in ((a, previous[_RIGHT] - a), (d, following[_LEFT] - d))
    )
    low, high = 0.0, 1.0
    for _ in range(50):
        u = (low + high) / 2
        ab, bc, cd = a + (b - a) * u, b + (c - b) * u, c + (d - c) * u
        abc = ab + (bc - ab) * u
        reached = abc + (bc + (cd - bc) * u - abc) * u
        low, high = (u, high) if reached[0] < time else (low, u)
    return ab, abc, reached
