"""The pitch of a thrown body, fitted as one number. That is many times as quick as fitting its whole rotation."""

import math
from collections.abc import Callable

from ...physics.core.tolerances import GLANCE
from ...physics.fit.spans import Span
from ..base import float32

# Shares of a span's time at which its fit is checked: between its ends and thirds, where it is exact anyway.
_CHECKED_SHARES = (0.13, 0.5, 0.87)


def pitch_along(path: Span) -> Callable[[float], float] | None:
    """Returns the path's angle above the horizontal, in radians, as a function of the frame.

    Returns None unless the path keeps one bearing, in an upright plane.
    """
    a, b, c = ([y - x for x, y in zip(*path.controls[i : i + 2], strict=True)] for i in range(3))
    level = [math.hypot(x, y) for x, y, _ in (a, b, c)]
    for (x, y, rise), run in zip((a, b, c), level, strict=True):
        is_aside = abs(x * a[1] - y * a[0]) > GLANCE * run * level[0] or x * a[0] + y * a[1] <= 0.0
        if is_aside or run <= GLANCE * abs(rise):
            return None
    start, duration = path.start, path.end - path.start

    def pitch(frame: float) -> float:
        u = (frame - start) / duration
        first, middle, last = (1.0 - u) * (1.0 - u), 2.0 * u * (1.0 - u), u * u
        return math.atan2(
            first * a[2] + middle * b[2] + last * c[2], first * level[0] + middle * level[1] + last * level[2]
        )

    return pitch


def pitch_spans(
    pitch: Callable[[float], float], start: float, end: float, stray: float, shortest: float
) -> list[Span] | None:
    """Returns cubic spans that follow `pitch` within `stray` radians, by halving those that do not.

    Returns None if it turns too quickly for spans of the `shortest` length, or for the times that keys can have.
    """
    duration, grid = end - start, float32.step(max(abs(start), abs(end), 1.0))
    a, early, late, d = pitch(start), pitch(start + duration / 3), pitch(end - duration / 3), pitch(end)
    b, c = (18 * early - 9 * late - 5 * a + 2 * d) / 6, (18 * late - 9 * early - 5 * d + 2 * a) / 6
    span = Span(start, end, (a,), (b,), (c,), (d,))
    if abs(d - a) * grid > stray * duration:
        return None
    if all(abs(span.at(time := start + u * duration)[0] - pitch(time)) <= stray for u in _CHECKED_SHARES):
        return [span]
    middle = round((start + 0.5 * duration) / grid) * grid
    if min(middle - start, end - middle) < shortest:
        return None
    before = pitch_spans(pitch, start, middle, stray, shortest)
    after = before and pitch_spans(pitch, middle, end, stray, shortest)
    return before + after if before and after else None
