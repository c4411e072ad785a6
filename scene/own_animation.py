"""A body as it would be without its last bake, found without taking that bake back."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from .actions import curves_for, evaluate_keys
from .key_tables import GENERATED, KEY_TYPE, TIME, VALUE, KeyTable, read_keys
from .motion import ROTATION_PATHS
from .record import Channel
from .settings import settings_of
from .splice import unsplice


def rotation_path(obj: Any) -> str:
    euler, quaternion, axis_angle = ROTATION_PATHS
    return {"QUATERNION": quaternion, "AXIS_ANGLE": axis_angle}.get(obj.rotation_mode, euler)


def _same(a: Sequence[float], b: Sequence[float]) -> bool:
    return all(math.isclose(x, y, rel_tol=3e-7, abs_tol=1e-9) for x, y in zip(a, b, strict=True))


class OwnAnimation:
    def __init__(self, obj: Any) -> None:
        self._obj, self._record = obj, settings_of(obj).last_bake
        self._recorded: dict[str, Channel] = self._record.channels()
        self._tables: dict[str, dict[int, KeyTable]] = {}
        #: The recorded channels whose keys are still there. The user may have deleted them, or swapped the action.
        self.baked = {
            path: channel
            for path, channel in self._recorded.items()
            if any((table[:, KEY_TYPE] == GENERATED).any() for table in self._present(path).values())
        }

    def _present(self, path: str) -> dict[int, KeyTable]:
        if path not in self._tables:
            self._tables[path] = {index: read_keys(curve) for index, curve in curves_for(self._obj, path).items()}
        return self._tables[path]

    def deleted(self) -> dict[str, Channel]:
        """The recorded channels that have no curves any more."""
        return {path: channel for path, channel in self._recorded.items() if not self._present(path)}

    def tables(self, path: str) -> list[KeyTable | None]:
        """The user's own keys for each component. None where there is no curve but for the bake."""
        return [self._keys(path, index) for index in range(len(getattr(self._obj, path)))]

    def _keys(self, path: str, index: int) -> KeyTable | None:
        table, channel = self._present(path).get(index), self.baked.get(path)
        if table is None or channel is None:
            return table
        displaced = channel.displaced[index]
        own = unsplice(table, displaced, self._record.frame_start, self._record.frame_end)
        return own if len(own) or displaced.had_curve else None

    def value(self, path: str, frame: float) -> list[float]:
        """Of a baked channel, as the user's own keys would play it."""
        values = list(self.baked[path].home)
        for index, curve in curves_for(self._obj, path).items():
            own = self._keys(path, index)
            if own is not None and len(own):
                values[index] = evaluate_keys(own, curve.extrapolation, frame)
        return values

    def start_values(self, frame: int, now: float) -> dict[str, list[float]]:
        """The location and rotation to start from, where they are not what the scene plays at `frame`.

        Call it while the scene still shows the user's unkeyed edits, at the frame `now`.
        """
        moved = {path: self._moved_to(path, frame, now) for path in {"location", rotation_path(self._obj), *self.baked}}
        values = {path: value for path, value in moved.items() if value is not None}
        location = self.baked.get("location")
        if location and location.swing and list(values) == ["location"]:
            # The user placed it while it faced along the path; it is to start from that centre.
            values["location"] = np.subtract(values["location"], location.swing).tolist()
        for path, channel in self.baked.items():
            if path not in values:
                values[path] = channel.home if frame == self._record.frame_start else self.value(path, frame)
        return values

    def _moved_to(self, path: str, frame: int, now: float) -> list[float] | None:
        """Where the user has put the body's start, with a key or without."""
        curves = curves_for(self._obj, path)
        if not curves:
            return None
        shown, channel = list(getattr(self._obj, path)), self.baked.get(path)
        played = [curves[i].evaluate(now) if i in curves else value for i, value in enumerate(shown)]
        keyed = self._first_key(path, shown) if channel else None
        at_start = now == frame or (keyed is not None and now <= self._record.frame_start and _same(played, keyed))
        if at_start and not _same(shown, played):
            return shown
        return keyed if channel and keyed and not _same(keyed, channel.first_key) else None

    def _first_key(self, path: str, values: list[float]) -> list[float]:
        values = list(values)
        for index, table in self._present(path).items():
            ours = table[:, KEY_TYPE] == GENERATED
            for row in self.baked[path].displaced[index].keys:
                if row[KEY_TYPE] == GENERATED:
                    ours &= table[:, TIME] != row[TIME]
            candidates = table[ours | (table[:, TIME] == self._record.frame_start)]
            if len(candidates):
                values[index] = float(candidates[0, VALUE])
        return values
