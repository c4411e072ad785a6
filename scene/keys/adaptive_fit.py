"""Fits spans to a motion that can only be sampled, such as a location under a moving parent."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from ...physics.fit.spans import Shape, Span, Values
from ..animation.key_times import played, played_share
from ..base import float32

# Shares of a span's time at which its fit is checked. They lie between the samples, where it is exact anyway.
_CHECKED_SHARES = (0.02, 1 / 6, 0.5, 5 / 6, 0.98)
# A count: the bisections between an end that fits and one that does not. More give slightly longer spans, at the cost
# of more samples.
_BISECTIONS = 2
# A share of a span's length. It is cut back to a whole frame if that leaves so much of it.
_LEAST_KEPT = 0.6


def sampled_spans(
    motion: Callable[[float], Values],
    start: float,
    end: float,
    is_close: Callable[[float, Values], bool],
    shortest: float,
    check_frames: bool,
) -> Iterator[Span]:
    """Yields spans that follow `motion` from the frame `start` to `end`, each about as long as will fit.

    Where even one of `shortest` length does not fit, it holds and then jumps. `is_close(time, values)` judges the
    fit. `check_frames` also checks every half frame, for a motion with a detail of its own on any frame. Span ends
    fall on whole frames where they can, since other objects' keys are there.
    """
    length = end - start
    while start < end:
        good, best, bad = start, None, math.inf
        trial, bisections = _end_near(start, start + length, end, shortest), _BISECTIONS
        while good < trial < bad and bisections >= 0:
            span = _through_samples(motion, start, trial)
            if all(is_close(time, played(span, time)) for time in _check_times(start, trial, check_frames)):
                good, best = trial, _straightened(span, is_close, check_frames)
            else:
                bad = trial
            bisections -= best is not None and bad < math.inf
            wanted = start + 2 * (good - start) if bad == math.inf else (good + bad) / 2
            trial = _end_near(start, wanted, end, shortest)
        best = best or Span.held(start, bad, motion(start), motion(bad))
        yield best
        start, length = best.end, 2 * (best.end - best.start)


def _end_near(start: float, wanted: float, end: float, shortest: float) -> float:
    """Returns a time near `wanted` at which a span from `start` may end: a whole frame if possible, and a float32.

    It leaves at least `shortest` on both sides, or else it is `end`.
    """
    whole = math.floor(wanted)
    time = whole if whole - start >= max(shortest, _LEAST_KEPT * (wanted - start)) else max(wanted, start + shortest)
    time = math.ceil(time / (grid := float32.step(max(abs(start), abs(end), 1.0)))) * grid
    return end if end - time < shortest else time


def _check_times(start: float, end: float, check_frames: bool) -> Iterator[float]:
    """Yields the times at which to check a span's fit."""
    for share in _CHECKED_SHARES:
        yield float32.rounded(start + share * (end - start))
    if check_frames:
        yield from (half / 2 for half in range(math.floor(2 * start) + 1, math.ceil(2 * end)))


def _through_samples(motion: Callable[[float], Values], start: float, end: float) -> Span:
    """Returns the cubic through four samples, which are taken at times that Blender can go to."""
    times = [float32.rounded(start + share * (end - start)) for share in (1 / 3, 2 / 3)]
    first, last = motion(start), motion(end)
    straight = Span.straight(start, end, first, last)
    if not start < times[0] < times[1] < end:
        return straight
    u = np.array([[played_share(straight._replace(shape=Shape.CURVED), time)] for time in times])
    offsets = np.subtract([motion(time) for time in times], first) - u**3 * np.subtract(last, first)
    handles = np.linalg.solve(np.hstack([3 * u * (1 - u) ** 2, 3 * u**2 * (1 - u)]), offsets) + first
    leaving, arriving = handles.tolist()
    return Span(start, end, first, tuple(leaving), tuple(arriving), last)


def _straightened(span: Span, is_close: Callable[[float, Values], bool], check_frames: bool) -> Span:
    """Returns a straight span between the same ends if that fits too, or else the span itself."""
    straight = Span.straight(span.start, span.end, span.first, span.last)
    fits = all(is_close(time, straight.at(time)) for time in _check_times(span.start, span.end, check_frames))
    return straight if fits else span
