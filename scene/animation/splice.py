"""Puts baked keys among the user's own, and takes them out again."""

import numpy as np
from bpy.types import FCurve
from numpy.typing import NDArray

from ..base.tolerances import FINEST_GAP, MERGE_DISTANCE
from ..properties.record import Channel, Displaced
from .authorship import Found, pack_written
from .key_tables import (
    CONSTANT,
    GENERATED,
    INTERPOLATION,
    KEY_TYPE,
    KEYFRAME,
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
from .lead_in import lead_in, lead_out

_TIMES = [TIME, LEFT_TIME, RIGHT_TIME]
_RESHAPED = [LEFT_TIME, LEFT_VALUE, RIGHT_TIME, RIGHT_VALUE, LEFT_TYPE, RIGHT_TYPE, INTERPOLATION]


def within(table: KeyTable, start: float, end: float) -> NDArray[np.bool_]:
    """Returns a mask of the keys from `start` to `end`, and of those so near that Blender would merge them."""
    return (table[:, TIME] > start - MERGE_DISTANCE) & (table[:, TIME] < end + MERGE_DISTANCE)


def merged(first: KeyTable, second: KeyTable) -> KeyTable:
    """Returns the keys of both tables in time order. On a frame that they share, the key of `first` is kept."""
    if not (len(first) and len(second)):
        return first if len(first) else second
    times = np.concatenate([[-np.inf], first[:, TIME], [np.inf]])
    after = np.searchsorted(times, second[:, TIME])
    gaps = np.minimum(times[after] - second[:, TIME], second[:, TIME] - times[after - 1])
    return in_time_order(np.concatenate([first, second[gaps >= FINEST_GAP]]))


def splice(own: KeyTable | None, baked: KeyTable, curve: FCurve, leads_on: bool) -> tuple[KeyTable, Displaced]:
    """Puts baked keys among the user's `own`, and returns the curve's new keys and a record of what they displace.

    `curve` must hold `own`, which is None for a new curve. With `leads_on`, the user's own motion goes on after the
    range.
    """
    if own is None or not len(own):
        return baked, Displaced(own is not None, [], written=pack_written(baked))
    start, end = baked[0, TIME], baked[-1, TIME]
    inside = within(own, start, end)
    before, after = own[~inside & (own[:, TIME] < start)], own[~inside & (own[:, TIME] > end)]
    neighbour = before[-1].tolist() if len(before) else None
    baked = baked.copy()
    successor = after[0].tolist() if leads_on and len(after) else None
    if leads_on:
        passed = len(own) - len(after)
        lead_out(own[passed - 1] if passed else None, after[0] if len(after) else None, baked[-1], curve)
    elif curve.extrapolation == "LINEAR" and not len(after):
        baked[-1, INTERPOLATION] = CONSTANT  # or it would fly on, through any wall
    leading = lead_in(
        before[-1] if len(before) else None, own[len(before)] if len(before) < len(own) else None, baked[0], curve
    )
    baked = np.concatenate([*(key[None] for key in leading), baked])
    displaced = Displaced(True, own[inside].tolist(), neighbour, successor=successor, written=pack_written(baked))
    return np.concatenate([before, baked, after]), displaced


def unsplice(table: KeyTable, found: Found, displaced: Displaced, channel: Channel) -> KeyTable:
    """Returns the artist's own keys: those that were put aside, and all in the curve that the bake did not write."""
    own, taken, shift = table[~found.mask], as_table(displaced.keys), found.shift
    own[within(own, channel.start + shift, channel.end + shift) & (own[:, KEY_TYPE] == GENERATED), KEY_TYPE] = KEYFRAME
    neighbours = as_table([key for key in (displaced.neighbour, displaced.successor) if key])
    if _rows_like(own, neighbours[:1], shift).any():
        # The user's keys moved along with the bake's, so the displaced ones follow.
        taken[:, _TIMES] += shift
        neighbours[:, _TIMES] += shift
    for neighbour in neighbours[:, None]:
        own[np.ix_(np.flatnonzero(_rows_like(own, neighbour, 0.0)), np.array(_RESHAPED))] = neighbour[:, _RESHAPED]
    return merged(own, taken)


def _rows_like(table: KeyTable, key: KeyTable, shift: float) -> NDArray[np.bool_]:
    """Returns a mask of the rows that have the value of `key`, and its time plus `shift`.

    `key` is a table of one row, or of none.
    """
    same_time = np.abs(table[:, TIME, None] - key[:, TIME] - shift) < MERGE_DISTANCE
    rows: NDArray[np.bool_] = (same_time & (table[:, VALUE, None] == key[:, VALUE])).any(axis=1)
    return rows
