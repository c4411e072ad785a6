"""The keys of a body's pulse, flash, squash and visibility, among any that the artist has put on the same curves."""

import json
from typing import Any

import numpy as np

from .actions import active_curves, editable_bag, ensure_curve, read_note, remove_curve, write_note
from .key_tables import GENERATED, KEY_TYPE, TIME, VALUE, KeyTable, as_table, count_keys, read_keys, write_keys
from .splice import merged, within
from .timeline import Timeline, write_property

_CURVE_GROUP = "Carom Impacts"
# The action's note with the artist's keys that are put aside: rows, by data path and component.
_ASIDE = "carom_aside_v2_"


def is_generated(curve: Any) -> bool:
    """Whether a curve is in the group that Carom makes for effects."""
    return bool(curve.group and curve.group.name == _CURVE_GROUP)


def set_keys(obj: Any, path: str, tables: KeyTable, timeline: Timeline) -> list[float]:
    """Writes an effect's keys to a property, from one table for each component.

    The artist's keys within their range are put aside. Returns the frames of those that are newly put aside.
    """
    bag, frames = editable_bag(obj), list[float]()
    aside = json.loads(known := read_note(obj, _ASIDE) or "{}")
    for index, table in enumerate(tables):
        curve, span = ensure_curve(bag, path, index, _CURVE_GROUP), (table[0, TIME], table[-1, TIME])
        playing = _artists_keys(curve)
        if len(own := merged(playing, as_table(aside.pop(f"{path} {index}", [])))):
            inside = within(own, *span)
            aside |= {f"{path} {index}": own[inside].tolist()} if inside.any() else {}
            frames += playing[within(playing, *span), TIME].tolist()
            table = merged(table, own[~inside])
        write_keys(curve, table)
    _write_aside(obj, aside, known)
    timeline.release(obj, path)
    obj.animation_data.action.update_tag()
    return frames


def remove_keys(obj: Any, prefix: str, timeline: Timeline, spare_artists: bool = True) -> None:
    """Removes an effect's keys from all curves whose data path starts with `prefix`, and gives back the artist's.

    Without `spare_artists`, it removes the whole curves.
    """
    if not any(curve.data_path.startswith(prefix) for curve in active_curves(obj)):
        return
    bag = editable_bag(obj)
    aside = json.loads(known := read_note(obj, _ASIDE) or "{}")
    for curve in [curve for curve in bag.fcurves if curve.data_path.startswith(prefix)]:
        timeline.release(obj, curve.data_path)
        own = merged(_artists_keys(curve), as_table(aside.pop(f"{curve.data_path} {curve.array_index}", [])))
        if spare_artists and len(own):
            write_keys(curve, own)
        else:
            if spare_artists and curve.data_path.startswith("modifiers") and curve.keyframe_points:
                _reset_input(obj, curve)
            remove_curve(bag, curve, _CURVE_GROUP)
    _write_aside(obj, aside, known)


def _reset_input(obj: Any, curve: Any) -> None:
    """Sets a modifier's input to the value of its curve's first key, at which the effect is off.

    The artist's keys on another input may keep the modifier, which must not be left lit or flat.
    """
    rest, value = read_keys(curve)[0, VALUE].item(), obj.path_resolve(curve.data_path)
    if not isinstance(value, float):
        rest = tuple(rest if index == curve.array_index else part for index, part in enumerate(value))
    write_property(obj, curve.data_path, rest)


def _artists_keys(curve: Any) -> KeyTable:
    """Returns the curve's keys that do not have the type Generated."""
    if not count_keys(curve)[1]:
        return as_table([])
    keys = read_keys(curve)
    return np.asarray(keys[keys[:, KEY_TYPE] != GENERATED])


def _write_aside(obj: Any, aside: dict[str, Any], known: str) -> None:
    """Stores the keys that are put aside, unless the note's text, `known`, already says the same."""
    if (text := json.dumps(aside)) != known:
        write_note(obj, text if aside else "", _ASIDE)
