"""A body as it would be without its last bake, found without taking that bake back."""

import math
from typing import Any

from bpy.types import FCurve

from ..base.plain_values import digest
from ..base.rotations import in_own_mode, rotation_path
from ..base.tolerances import MERGE_DISTANCE
from ..properties.record import Channel, unpack_channels
from ..properties.settings import settings_of
from .actions import active_curves, curves_for, playing_strips, read_note, strips_animate
from .authorship import Found, find_baked, keyed_together, pack_written
from .key_tables import TIME, VALUE, KeyTable, count_keys, read_keys, read_points
from .splice import unsplice, within
from .timeline import Timeline


class OwnAnimation:
    """The artist's own animation of one body, told apart from its last bake.

    A channel is one property, such as the location, named by its data path. What has been read is cached, so make a new
    one after the keys change.
    """

    def __init__(self, obj: Any, timeline: Timeline | None = None) -> None:
        """Reads the record of the object's last bake. Only `value` and `values` need a timeline."""
        self._obj, self._timeline = obj, timeline
        self._recorded = unpack_channels(read_note(obj) or settings_of(obj).last_bake.channels_json)
        self._tables: dict[tuple[str, int], KeyTable] = {}
        self._counts: dict[str, dict[int, tuple[int, int]]] = {}
        self._found: dict[str, dict[int, Found]] = {}
        self._untouched: dict[str, bool] = {}
        #: The recorded channels whose keys are still there. The user may have deleted them, or swapped the action.
        self.baked = {
            path: channel
            for path, channel in self._recorded.items()
            if any(generated for generated, _ in self._key_counts(path).values())
        }

    def _key_counts(self, path: str) -> dict[int, tuple[int, int]]:
        """Returns `count_keys` for each curve of a channel, by index. That often saves reading the keys in full."""
        if path not in self._counts:
            self._counts[path] = {index: count_keys(curve) for index, curve in curves_for(self._obj, path).items()}
        return self._counts[path]

    def _table(self, path: str, index: int) -> KeyTable:
        if (path, index) not in self._tables:
            self._tables[path, index] = read_keys(curves_for(self._obj, path)[index])
        return self._tables[path, index]

    def _is_untouched(self, path: str) -> bool:
        """Whether a baked channel holds the keys that the bake wrote, and no others. It is quick to tell."""
        if path not in self._untouched:
            written = [displaced.written for displaced in self.baked[path].displaced]
            curves = curves_for(self._obj, path)
            self._untouched[path] = not any(others for _, others in self._key_counts(path).values()) and all(
                pack_written(read_points(curve)) == written[index] for index, curve in curves.items()
            )
        return self._untouched[path]

    def found(self, path: str) -> dict[int, Found]:
        """Returns the bake's keys in each curve of a baked channel, by index."""
        if path not in self._found:
            channel, tables = self.baked[path], {index: self._table(path, index) for index in self._key_counts(path)}
            found = {index: find_baked(keys, channel.displaced[index], channel) for index, keys in tables.items()}
            self._found[path] = keyed_together(tables, found)
        return self._found[path]

    def deleted(self) -> dict[str, Channel]:
        """Returns the recorded channels that have no curves any more."""
        return {path: channel for path, channel in self._recorded.items() if not self._key_counts(path)}

    def tables(self, path: str) -> list[KeyTable | None]:
        """Returns the artist's keys for each component of a channel, with those that are put aside.

        A component is None if it would have no curve without the bake.
        """
        return [self._own_keys(path, index) for index in range(len(getattr(self._obj, path)))]

    def _own_keys(self, path: str, index: int) -> KeyTable | None:
        counts, channel = self._key_counts(path).get(index), self.baked.get(path)
        if counts is None:
            return None
        if channel is None:
            return self._table(path, index)
        displaced = channel.displaced[index]
        if not displaced.had_curve and self._is_untouched(path):
            return None
        own = unsplice(self._table(path, index), self.found(path)[index], displaced, channel)
        return own if len(own) or displaced.had_curve else None

    def playing_frames(self, path: str) -> set[float]:
        """Returns the frames of the artist's keys that are in a channel's curves, and not put aside."""
        if path not in self.baked:
            return {time for index in self._key_counts(path) for time in self._table(path, index)[:, TIME].tolist()}
        found = {} if self._is_untouched(path) else self.found(path)
        return {time for index, each in found.items() for time in self._table(path, index)[~each.mask, TIME].tolist()}

    def has_own_keys(self) -> bool:
        """Whether the artist has keyed anything on it, be it playing or put aside."""
        data = self._obj.animation_data
        if any(count_keys(curve)[1] for curve in active_curves(self._obj)) or (data and data.nla_tracks):
            return True
        return any(self.key_frames(path) for path in self.baked)

    def shift(self, path: str) -> float:
        """Returns by how many frames a baked channel's keys have been moved."""
        return 0.0 if self._is_untouched(path) else max((each.shift for each in self.found(path).values()), key=abs)

    def first_key(self, path: str) -> list[float]:
        """Returns the values that are now keyed on a baked channel's first frame, by the bake or by the artist."""
        channel = self.baked[path]
        values = list(channel.first_key)
        for index, found in () if self._is_untouched(path) else self.found(path).items():
            keys, frame = self._table(path, index), channel.start + found.shift
            if len(near := keys[within(keys, frame, frame)]):
                values[index] = float(near[abs(near[:, TIME] - frame).argmin(), VALUE])
        return values

    def is_keyed_over(self, path: str) -> bool:
        """Whether the artist has keyed a baked channel's first frame since the bake."""
        frame = self.baked[path].start + self.shift(path)
        return any(abs(time - frame) < MERGE_DISTANCE for time in self.playing_frames(path))

    def baked_frames(self, path: str) -> set[float]:
        """Returns the frames that a channel's baked keys are on now."""
        return {time for i, each in self.found(path).items() for time in self._table(path, i)[each.mask, TIME].tolist()}

    def is_retimed(self) -> bool:
        """Whether the baked location's first or last key has been moved in time."""
        if "location" not in self.baked or self._is_untouched("location"):
            return False
        # Format 1 cannot tell a last key that was moved from a tail that was deleted.
        ends = 1 if self.baked["location"].displaced[0].written is None else 2
        return any(any(each.shifts[:ends]) for each in self.found("location").values())

    def in_place(self) -> Channel | None:
        """Returns the record of the baked location, or None if its keys have been moved in time or are gone."""
        channel = self.baked.get("location")
        if channel and not self._is_untouched("location"):
            return None if all(each.shifts[0] for each in self.found("location").values()) else channel
        return channel

    def begins_after(self, path: str, frame: float) -> bool:
        """Whether the artist's own animation of a channel begins only after this frame, if at all."""
        is_held = all(curve.extrapolation == "CONSTANT" for curve in curves_for(self._obj, path).values())
        first = min(self.key_frames(path), default=math.inf)
        return is_held and first >= frame + MERGE_DISTANCE and not strips_animate(self._obj, path)

    def lead_in(self, path: str, frame: float) -> int:
        """Returns a checksum of the artist's keys up to this frame, and of their strips. It is 0 if there are none."""
        own = (table[table[:, TIME] < frame + MERGE_DISTANCE] for table in self.tables(path) if table is not None)
        parts = [table[:, : VALUE + 1].tolist() for table in own if len(table)]
        for strip, curves in playing_strips(self._obj):
            keys = [read_points(curve).tolist() for curve in curves if curve.data_path == path]
            parts += [(keys, strip.frame_start, strip.frame_end, strip.action_frame_start)] if keys else []
        return digest(parts) if parts else 0

    def key_frames(self, path: str) -> list[float]:
        """Returns the frames of the artist's keys on a channel in order, with those that are put aside."""
        return sorted({frame for table in self.tables(path) if table is not None for frame in table[:, TIME].tolist()})

    def value(self, path: str, frame: float) -> list[float]:
        """Returns a channel's value as the artist's keys and strips would play it. It may change the scene's frame."""
        assert self._timeline
        channel = self.baked.get(path)
        values = list(channel.home if channel else getattr(self._obj, path))
        if strips_animate(self._obj, path):
            curves = curves_for(self._obj, path) if channel else {}
            try:
                for curve in curves.values():
                    curve.mute = True
                self._timeline.show(self._obj, {path: values})
                self._timeline.go_to(frame)
                values = list(getattr(self._obj, path))
            finally:
                for curve in curves.values():
                    curve.mute = False
            if not channel:
                return values
        for index, curve in self._own_curves(path).items():
            values[index] = curve.evaluate(frame)
        return values

    def values(self, frame: float) -> dict[str, list[float]]:
        """Returns `value` for each channel that the last bake has changed, by data path."""
        return {path: self.value(path, frame) for path in self.baked} | self.in_new_mode()

    def _own_curves(self, path: str) -> dict[int, FCurve]:
        """Returns F-curves that play only the artist's keys, by index. For a baked channel they are temporary."""
        assert self._timeline
        known = self._timeline.scratch.known
        if (self, path) not in known:
            known[self, path] = {
                index: self._timeline.scratch.curve(keys, curve.extrapolation) if path in self.baked else curve
                for index, curve in curves_for(self._obj, path).items()
                if (keys := self._own_keys(path, index)) is not None and len(keys)
            }
        return known[self, path]

    def in_new_mode(self) -> dict[str, list[float]]:
        """Returns the rotation from before the bake by data path, converted, if the rotation mode has changed since.

        Otherwise, or if the new mode's channel has curves, the result is empty.
        """
        path = rotation_path(self._obj.rotation_mode)
        for channel in self.baked.values():
            if channel.path not in ("location", path) and not self._key_counts(path):
                return {path: in_own_mode(self._obj, channel.home, channel.rotation_mode)}
        return {}
