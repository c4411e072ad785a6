"""Keeps the user's own motion before the range as it was, and for Follow after it, although keys are replaced."""

import math

import numpy as np
from bpy.types import FCurve

from ..base import float32
from ..base.tolerances import FINEST_GAP, MERGE_DISTANCE
from .key_tables import (
    BEZIER,
    CONSTANT,
    EASING,
    FREE,
    INTERPOLATION,
    LEFT_TIME,
    LEFT_TYPE,
    LEFT_VALUE,
    LINEAR,
    RIGHT_TIME,
    RIGHT_TYPE,
    RIGHT_VALUE,
    TIME,
    VALUE,
    KeyTable,
)
from .key_times import safe_gap

# A start within this share of the user's own value is that value rounded. Any further off, it is keyed as a jump.
_SAME_SHARE = 1e-6
# The same for values near zero, as an amount in the channel's own unit.
_SAME_VALUE = 1e-7
# The columns of a key's three control points.
_KEY = [TIME, VALUE]
_LEFT = [LEFT_TIME, LEFT_VALUE]
_RIGHT = [RIGHT_TIME, RIGHT_VALUE]


def bends_lead_in(own: KeyTable, start: float) -> bool:
    """Whether the range starts inside an easing segment, whose first part no pair of keys can keep."""
    before = int((own[:, TIME] <= start - MERGE_DISTANCE).sum())
    if not 0 < before < len(own):
        return False
    return bool(own[before - 1, INTERPOLATION] > BEZIER and own[before, TIME] >= start + MERGE_DISTANCE)


def lead_in(previous: KeyTable | None, following: KeyTable | None, first: KeyTable, own: FCurve) -> list[KeyTable]:
    """Returns the keys to add before `first`, the first baked one, so that the curve `own` plays as it did up to there.

    `previous` is the user's last key before the range, and `following` the one after it.
    It may change the handles of `first` and `previous` in place.
    """
    start, play = float(first[TIME]), own.evaluate
    if previous is None and own.extrapolation != "LINEAR":
        return []
    keys, last = [], first
    hold_from = float32.rounded(start - safe_gap(start, start))
    jumps_anyway = previous is not None and (
        previous[INTERPOLATION] == CONSTANT or previous[TIME] > hold_from - MERGE_DISTANCE
    )
    if not jumps_anyway and not math.isclose(play(start), first[VALUE], rel_tol=_SAME_SHARE, abs_tol=_SAME_VALUE):
        # It starts pushed out, moved or turned: that happens at the start, and not on the way there.
        last = _flat_key(first, hold_from, play(hold_from), CONSTANT)
        keys.append(last)
    if previous is None:
        # Linear extrapolation takes its slope from the first two keys.
        return [_flat_key(first, start - 1, play(start - 1), LINEAR), *keys]
    _reshape(previous, following, last)
    return keys


def ending_at(keys: KeyTable, time: float, value: float, apart: float = MERGE_DISTANCE) -> KeyTable:
    """Returns the keys cut off at this time, with a new last key there, so that the curve plays as it did until then.

    Keys that are less than `apart` before it are dropped.
    """
    count = int((keys[:, TIME] <= time - apart).sum())
    kept, last = keys[:count].copy(), _flat_key(keys[max(count - 1, 0)], time, value, LINEAR)
    last[[LEFT_TYPE, RIGHT_TYPE]] = FREE
    if count:
        _reshape(kept[-1], keys[count] if count < len(keys) else None, last)
    return np.vstack([kept, last])


def starting_at(keys: KeyTable, time: float) -> KeyTable:
    """Returns the keys after this time, and a new first one there, from which the curve goes on as it did."""
    count = int((keys[:, TIME] < time + FINEST_GAP).sum())
    kept = keys[count - 1 :].copy()
    first, following = kept[0], kept[1]
    if first[TIME] < time - FINEST_GAP and first[INTERPOLATION] == BEZIER:
        _, _, first[_KEY], first[_RIGHT], following[_LEFT] = _subdivided(first, following, time)
    elif first[TIME] < time - FINEST_GAP and first[INTERPOLATION] == LINEAR:
        first[VALUE] = np.interp(time, kept[:2, TIME], kept[:2, VALUE])
    first[[TIME, *_LEFT]] = time, time - 1 / 3, first[VALUE]
    first[RIGHT_TIME] = max(first[RIGHT_TIME], time)
    return kept


def _flat_key(model: KeyTable, time: float, value: float, interpolation: int) -> KeyTable:
    """Returns a copy of the key `model` with this time, value and interpolation, and short level handles."""
    key = model.copy()
    key[_KEY + _LEFT + _RIGHT] = time, value, time - MERGE_DISTANCE / 3, value, time + MERGE_DISTANCE / 3, value
    key[INTERPOLATION] = interpolation
    return key


def _reshape(previous: KeyTable, following: KeyTable | None, last: KeyTable) -> None:
    """Changes `previous` and `last` in place, so that their segment plays as the one that led to `following` did."""
    if following is None and previous[INTERPOLATION] > BEZIER:
        previous[INTERPOLATION] = LINEAR
    if previous[INTERPOLATION] != BEZIER:
        return
    if following is not None and following[TIME] < last[TIME] + MERGE_DISTANCE:
        last[_LEFT] = following[_LEFT] + last[_KEY] - following[_KEY]
        return
    if following is None:
        # Past its last key the curve ran straight.
        third = (last[_KEY] - previous[_KEY]) / 3
        last[_LEFT] = last[_KEY] - third
        if previous[RIGHT_VALUE] == previous[VALUE] == last[VALUE]:
            return
        previous[_RIGHT] = previous[_KEY] + third
    else:
        leaving, arriving, reached, _, _ = _subdivided(previous, following, last[TIME])
        previous[_RIGHT], last[_LEFT] = leaving, arriving + last[_KEY] - reached
    # Automatic handles would be recomputed from the baked keys at the next edit.
    previous[[LEFT_TYPE, RIGHT_TYPE]] = FREE


def lead_out(previous: KeyTable | None, following: KeyTable | None, last: KeyTable, own: FCurve) -> None:
    """Makes `last`, the last baked key, lead on as the user's own keys did. It may reshape `following`.

    `previous` is the user's last key up to the range's end, and `following` the one after it.
    """
    end = float(last[TIME])
    if following is None:
        if own.extrapolation == "LINEAR":
            # The slope is taken over three frames, and the handle is a third of a frame long.
            last[INTERPOLATION] = BEZIER
            last[RIGHT_VALUE] = last[VALUE] + (own.evaluate(end + 3) - own.evaluate(end)) / 9
        return
    if previous is None:
        return
    last[INTERPOLATION], last[EASING] = previous[INTERPOLATION], previous[EASING]
    if previous[INTERPOLATION] != BEZIER:
        return
    if previous[TIME] > end - MERGE_DISTANCE:
        last[_RIGHT] = previous[_RIGHT] + last[_KEY] - previous[_KEY]
    else:
        _, _, reached, leaving, following[_LEFT] = _subdivided(previous, following, end)
        last[_RIGHT] = leaving + last[_KEY] - reached
    following[[LEFT_TYPE, RIGHT_TYPE]] = FREE


def _subdivided(previous: KeyTable, following: KeyTable, time: float) -> tuple[KeyTable, ...]:
    """Splits the Bezier segment between two keys at `time`, by de Casteljau's algorithm.

    Returns the five inner control points in order. The middle one is on the curve.
    """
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
        abc, bcd = ab + (bc - ab) * u, bc + (cd - bc) * u
        reached = abc + (bcd - abc) * u
        low, high = (u, high) if reached[0] < time else (low, u)
    return ab, abc, reached, bcd, cd
