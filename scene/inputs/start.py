"""Where a body starts: where it did in the last bake, unless the user has moved or turned it."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ..animation.actions import curves_for, strips_animate
from ..animation.own_animation import OwnAnimation
from ..base import float32
from ..base.rotations import nearest_values, rotation_path, turn_matrix
from ..properties.settings import settings_of

# A change within this share of a value is float32 rounding. Any larger one counts as the user's edit.
_SAME_SHARE = 3e-7
# The same for values near zero, as an amount in the channel's own unit.
_SAME_VALUE = 1e-9
# A value with at most this many decimals may have been typed in. One that a curve plays seldom has so few.
_TYPED_DECIMALS = 3


def _same(a: Sequence[float], b: Sequence[float]) -> bool:
    return all(math.isclose(x, y, rel_tol=_SAME_SHARE, abs_tol=_SAME_VALUE) for x, y in zip(a, b, strict=True))


class Start:
    """The location and rotation that a body starts from, given its own animation and the user's edits."""

    def __init__(self, obj: Any, own: OwnAnimation, frame: float, now: float) -> None:
        """Finds the start for `frame`. The scene must still show the user's unkeyed edits, at the frame `now`."""
        self._obj, self._own, self._frame = obj, own, frame
        turn = rotation_path(obj.rotation_mode)
        moved = {path: self._moved_to(path, now) for path in ("location", turn)}
        # A Follow body goes by its own animation alone.
        self._can_be_moved = can_be_moved = settings_of(obj).mode != "FOLLOW"
        self._moved = {path: value for path, value in moved.items() if value is not None and can_be_moved}
        self.is_moved = bool(self._moved)
        #: The rotation that it showed when the user placed it, if that was the bake's and not its own.
        self.placed_at: list[float] | None = None
        if self._moved and turn in own.baked:
            self._undo_baked_rotation(turn, now)

    def _undo_baked_rotation(self, turn: str, now: float) -> None:
        """Applies the user's turn to the rotation that the body had before the bake, and sets `placed_at`."""
        obj, own, channel = self._obj, self._own, self._own.baked[turn]
        mode, first = obj.rotation_mode, own.first_key(turn)
        is_placed = self._has_unkeyed_start("location", now)
        self.placed_at = list(getattr(obj, turn)) if is_placed else first
        if is_placed and settings_of(obj).last_bake.reach and not settings_of(obj).is_jointed():
            # Turned back, a solid that has been put down on the floor would be in it.
            self._moved[turn] = self.placed_at
            return
        if "location" in own.baked:
            self._moved.setdefault("location", own.first_key("location"))
        if turn in self._moved:
            change = turn_matrix(first, mode) @ turn_matrix(channel.first_key, mode).T
            if self._has_unkeyed_start(turn, now):
                unkeyed = turn_matrix(self._moved[turn], mode) @ turn_matrix(self._played(turn, now), mode).T
                change = unkeyed @ change
                if not is_placed:
                    self.placed_at = list(nearest_values(unkeyed @ turn_matrix(first, mode), mode, first))
            self._moved[turn] = list(nearest_values(change @ turn_matrix(channel.home, mode), mode, channel.home))

    def values(self) -> dict[str, list[float]]:
        """Returns the location and rotation to start from, by data path, where the scene may play something else.

        It may change the scene's frame.
        """
        own, frame = self._own, self._frame
        unmoved = {}
        for path, channel in own.baked.items():
            # Keys that were added further on, such as a pick-up, say nothing about the start.
            is_as_before = channel.start == frame and channel.lead_in in (None, own.lead_in(path, frame))
            stays = self._can_be_moved and (is_as_before or own.begins_after(path, max(frame, channel.start)))
            unmoved[path] = channel.home if stays else own.value(path, frame)
        return unmoved | own.in_new_mode() | self._moved

    def _moved_to(self, path: str, now: float) -> list[float] | None:
        """Returns the value that the user has given a channel as its start, with a key or without, or else None."""
        if self._has_unkeyed_start(path, now):
            return list(getattr(self._obj, path))
        own, channel = self._own, self._own.baked.get(path)
        if channel is None or _same(keyed := own.first_key(path), channel.first_key):
            return None
        # A key of the artist's on the last bake's first frame is just one of their keys, once the start is elsewhere.
        return keyed if channel.start == self._frame or not own.is_keyed_over(path) else None

    def _played(self, path: str, frame: float) -> list[float]:
        """Returns a channel's value as its curves play it, baked keys included."""
        curves = curves_for(self._obj, path)
        return [curves[i].evaluate(frame) if i in curves else x for i, x in enumerate(getattr(self._obj, path))]

    def _has_unkeyed_start(self, path: str, now: float) -> bool:
        """Whether a channel shows an unkeyed edit that stands for a new start."""
        return self._differs_from_its_keys(path, now) and not self._shows_another_frame

    def _differs_from_its_keys(self, path: str, now: float) -> bool:
        """Whether a channel shows another value than its keys play, on a frame where that can mean a new start."""
        obj, channel = self._obj, self._own.baked.get(path)
        if not curves_for(obj, path) or _same(shown := list(getattr(obj, path)), played := self._played(path, now)):
            return False
        if channel and now < channel.start:
            is_waiting = _same(played, self._own.first_key(path))
            return (is_waiting or now == self._frame) and not strips_animate(obj, path)
        if now in (self._frame, channel and channel.start):
            return True
        is_kept = settings_of(obj).last_bake.kept_shots_json and now > self._frame
        is_past = channel is None or now > channel.end
        if not (channel or is_kept) or (is_past and strips_animate(obj, path)) or not obj.visible_get():
            return False
        # Blender rounds the time in its own way.
        around = [self._played(path, now + steps * float32.step(now)) for steps in (-2, 2)] if now % 1.0 else []
        return not _same(shown, np.clip(shown, np.min([played, *around], 0), np.max([played, *around], 0)).tolist())

    @cached_property
    def _shows_another_frame(self) -> bool:
        """Whether its transform is just what its keys play on some whole frame, and so is stale and no edit.

        Blender leaves a hidden object as it was on some frame, and one that has just been shown or appended too.
        """
        obj = self._obj
        paths = "location", rotation_path(obj.rotation_mode)
        shown = [(curve, getattr(obj, path)[i]) for path in paths for i, curve in curves_for(obj, path).items()]
        # A round number on the path may well have been typed in.
        if obj.visible_get() and all(value == float32.rounded(round(value, _TYPED_DECIMALS)) for _, value in shown):
            return False
        first, last = min(curve.range()[0] for curve, _ in shown), max(curve.range()[1] for curve, _ in shown)
        frames = range(math.floor(first), math.ceil(last) + 1)
        return any(all(curve.evaluate(frame) == value for curve, value in shown) for frame in frames)
