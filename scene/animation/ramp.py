"""A speed ramp: simulated time as the integral of a Time Scale that changes."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from ...physics.core.arrays import Floats

#: A Time Scale below this is a freeze for all that moves on its own frames, which would be too fast to follow.
FROZEN = 0.99e-4
# In seconds. A time this near that of a freeze is in it: rounding must not move it from one end to the other.
_SAME_TIME = 1e-12
# A count: the halvings that find a place in a stretch to float64's precision.
_BISECTIONS = 52
# A share of the larger Time Scale. A greater step from one stretch to the next is a jump.
_JUMP = 1e-3
# A count: at so many steps through a stretch the edges of freezes are looked for.
_FREEZE_STEPS = 8


class Stretch(NamedTuple):
    """Time Scale between two frames, as the control values of a cubic Bezier curve. None is negative."""

    start: float
    end: float
    scales: tuple[float, float, float, float]

    @property
    def is_steady(self) -> bool:
        return min(self.scales) == max(self.scales)

    def scale_at(self, frame: float) -> float:
        a, b, c, d = self.scales
        u = (frame - self.start) / (self.end - self.start)
        v = 1.0 - u
        return a + 3.0 * u * v * (v * (b - a) + u * (c - a)) + u * u * u * (d - a)


class Ramp:
    """Converts between frames and simulated seconds, which count from the first stretch.

    The stretches follow each other. Beyond them time goes on as at the nearer end, or in real time if that is frozen.
    """

    def __init__(self, stretches: Sequence[Stretch], frame_rate: float) -> None:
        self.frame_rate, self._key = frame_rate, (tuple(stretches), frame_rate)
        self._hash = hash(self._key)
        self._stretches = stretches
        self._frames = [stretch.start for stretch in stretches] + [stretches[-1].end]
        # The seconds into each stretch, as the factors of the first four powers of the share of its frames.
        self._series = [
            tuple(x * (end - start) / frame_rate for x in (a, 1.5 * (b - a), a - 2 * b + c, (d - a + 3 * (b - c)) / 4))
            for start, end, (a, b, c, d) in stretches
        ]
        self._times = [0.0, *accumulate(max(sum(series), 0.0) for series in self._series)]
        ends = stretches[0].scales[0], stretches[-1].scales[3]
        self._before, self._after = ((scale if scale >= FROZEN else 1.0) / frame_rate for scale in ends)
        scales = [scale for stretch in stretches for scale in stretch.scales[::3]]
        #: No Time Scale is higher.
        self.fastest = max(max(stretch.scales) for stretch in stretches)
        #: Of all the values that Time Scale takes, the nearest to 1. It is 1 if time never runs.
        self.normal = min(max(1.0, min(scales)), max(scales)) or 1.0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ramp) and self._key == other._key

    def __hash__(self) -> int:
        return self._hash

    def scale(self, frame: float, arriving: bool = False) -> float:
        """Returns the Time Scale just after a frame, or just before it."""
        number = (bisect_left if arriving else bisect_right)(self._frames, frame) - 1
        stretch = self._stretches[min(max(number, 0), len(self._stretches) - 1)]
        return max(stretch.scale_at(min(max(frame, stretch.start), stretch.end)), 0.0)

    def time(self, frame: float) -> float:
        frames, times = self._frames, self._times
        if frame <= frames[0]:
            return (frame - frames[0]) * self._before
        if frame >= frames[-1]:
            return times[-1] + (frame - frames[-1]) * self._after
        number = bisect_right(frames, frame) - 1
        a, b, c, d = self._series[number]
        u = (frame - frames[number]) / (frames[number + 1] - frames[number])
        return min(times[number] + max(u * (a + u * (b + u * (c + u * d))), 0.0), times[number + 1])

    def times(self, frames: Floats) -> Floats:
        """Returns `time` for each of the frames."""
        knots, times, series = self._arrays
        inside = frames.clip(knots[0], knots[-1])
        number = knots[1:-1].searchsorted(inside, "right")
        a, b, c, d = series[:, number]
        u = (inside - knots[number]) / (knots[number + 1] - knots[number])
        found = (times[number] + u * (a + u * (b + u * (c + u * d)))).clip(times[number], times[number + 1])
        return np.asarray(found + (frames - inside) * np.where(frames < inside, self._before, self._after))

    def frame(self, time: float, latest: bool = False) -> float:
        """Returns the first frame that shows this time, or the last. They differ in a freeze."""
        frames, times = self._frames, self._times
        first, stop = bisect_left(times, time - _SAME_TIME), bisect_right(times, time + _SAME_TIME)
        if first < stop:
            return frames[stop - 1 if latest else first]
        if not first:
            return frames[0] + time / self._before
        if first == len(times):
            return frames[-1] + (time - times[-1]) / self._after
        return frames[first - 1] + (frames[first] - frames[first - 1]) * self._share(first - 1, time - times[first - 1])

    def _share(self, number: int, elapsed: float) -> float:
        """Returns the share of a stretch's frames in which so many seconds pass, by Newton's method in a bracket."""
        a, b, c, d = self._series[number]
        low, high, u = 0.0, 1.0, elapsed / (a + b + c + d)
        for _ in range(_BISECTIONS):
            miss, slope = u * (a + u * (b + u * (c + u * d))) - elapsed, a + u * (2 * b + u * (3 * c + u * 4 * d))
            if abs(miss) <= 4.0 * math.ulp(elapsed):
                break
            low, high = (u, high) if miss < 0.0 else (low, u)
            u = better if slope > 0.0 and low < (better := u - miss / slope) < high else 0.5 * (low + high)
        return u

    @cached_property
    def _arrays(self) -> tuple[Floats, Floats, Floats]:
        return np.array(self._frames, np.float64), np.array(self._times), np.array(self._series).T.copy()

    @cached_property
    def corners(self) -> list[float]:
        """The frames on which Time Scale jumps, or begins or ceases to be steady."""
        return [
            after.start
            for before, after in pairwise(self._stretches)
            if any(each.is_steady and each.end - each.start >= 1.0 for each in (before, after))
            or any(not any(each.scales) for each in (before, after))
            or abs(after.scales[0] - before.scales[3]) > _JUMP * max(after.scales[0], before.scales[3], FROZEN)
        ]

    def knots_between(self, start: float, end: float) -> list[float]:
        """Returns the frames between these two on which one stretch gives way to the next."""
        return self._frames[bisect_right(self._frames, start) : bisect_left(self._frames, end)]

    def steady_scale(self, start: float, end: float) -> float | None:
        """Returns the Time Scale between two frames, or None if it changes."""
        stretch = self._stretches[min(max(bisect_right(self._frames, start), 1), len(self._stretches)) - 1]
        return stretch.scales[0] if stretch.is_steady and end <= stretch.end else None

    @cached_property
    def freezes(self) -> list[tuple[float, float]]:
        """The first and the last frame of each interval in which Time Scale is below `FROZEN`."""
        found: list[tuple[float, float]] = []
        for stretch in (each for each in self._stretches if min(each.scales) < FROZEN):
            for early, late in pairwise(np.linspace(stretch.start, stretch.end, _FREEZE_STEPS + 1).tolist()):
                begins, ends = stretch.scale_at(early) < FROZEN, stretch.scale_at(late) < FROZEN
                if begins or ends:
                    first = early if begins else _edge(stretch, late, early)
                    last = late if ends else _edge(stretch, early, late)
                    found.append((found.pop()[0] if found and found[-1][1] == first else first, last))
        return found


def _edge(stretch: Stretch, frozen: float, running: float) -> float:
    """Returns the frame between these two on which a freeze begins or ends."""
    for _ in range(_BISECTIONS):
        middle = 0.5 * (frozen + running)
        frozen, running = (middle, running) if stretch.scale_at(middle) < FROZEN else (frozen, middle)
    return running
