"""A custom property that is 1 at each impact, and fades to 0."""

import math
from collections.abc import Sequence

from ...physics.fit.spans import Span, Spline
from ..animation.clock import Clock
from ..animation.key_tables import KeyTable, tables_of
from ..animation.key_times import safe_gap, storable
from ..animation.own_modifiers import PULSE
from ..animation.ramped_spans import along_ramp
from ..base import float32
from ..base.language import phrase
from .keyed_property import KeyedProperty

# How far the pulse may stray from its value along a speed ramp.
_RAMP_STRAY = 5e-3

PULSE_PROPERTY = KeyedProperty(
    PULSE, "pulse", phrase("Pulse at Impacts"), {"min": 0.0, "max": 1.0, "description": "1 at each impact, fading to 0"}
)


def pulse_keys(frames: Sequence[float], start: float, fade: float, clock: Clock) -> KeyTable:
    """Returns keys that jump to 1 at each of `frames`, and fall to 0 over `fade` frames at the normal pace.

    They begin at 0, no later than `start`. Impacts that keys could not tell apart share a pulse.
    """
    gap = safe_gap(start, max(frames, default=start) + fade)
    peaks: list[float] = []
    for frame in frames:
        # Rounded down, so that the impact's own frame plays the peak.
        peak = math.floor(frame / float32.step(frame)) * float32.step(frame)
        peaks += [peak] if not peaks or peak - peaks[-1] >= 2.0 * gap else []
    if not peaks:
        return tables_of(Spline.of([Span.held(start, start + 1.0, (0.0,), (0.0,))]))[:, :1]
    spans = [Span.held(min(start, peaks[0] - 1.0), peaks[0], (0.0,), (1.0,))]
    for peak, following in zip(peaks, [*peaks[1:], math.inf], strict=True):
        faded = clock.later(peak, fade)
        end = float32.rounded(min(max(faded, peak + gap), following - gap))
        first, last = clock.to_normal(peak), clock.to_normal(end)
        left = (1.0 - (last - first) / fade,) if faded > following - gap else (0.0,)
        fading = along_ramp([Span.straight(first, last, (1.0,), left)], clock, _RAMP_STRAY, (peak, end))
        spans += (clock.ramp and storable(fading, True)) or fading
        spans += [Span.held(end, following, left, (1.0,))] if following < math.inf else []
    return tables_of(Spline.of(spans))
