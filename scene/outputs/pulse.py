"""A custom property that is 1 at each impact, and fades to 0."""

import math
from collections.abc import Sequence
from typing import Any

from ...physics.fit.spans import Span, Spline
from ..animation.actions import curves_for, played_curves
from ..animation.clock import Clock
from ..animation.effect_keys import is_generated, remove_keys, set_keys
from ..animation.key_tables import KeyTable, tables_of
from ..animation.key_times import safe_gap, storable
from ..animation.own_modifiers import PULSE, PULSE_PATH
from ..animation.ramped_spans import along_ramp
from ..animation.timeline import Timeline
from ..base import float32
from ..base.language import say
from ..base.messages import RefusalError
from ..probe.animation_probe import live_drivers
from ..properties.record import Made

# How far the pulse may stray from its value along a speed ramp.
_RAMP_STRAY = 5e-3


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


def check_pulse(obj: Any, made: Made) -> None:
    """Refuses a body on which the pulse property is the artist's animation, is no float, or cannot be added."""
    is_keyed = not made.pulse and any(c.data_path == PULSE_PATH and not is_generated(c) for c in played_curves(obj))
    is_driven = any(driver.data_path == PULSE_PATH for driver in live_drivers(obj))
    if is_keyed or is_driven or not isinstance(obj.get(PULSE, 0.0), float):
        raise RefusalError(
            say(
                '"{name}" has a custom property "{limit}" of its own, which is animated or is no float. '
                "Rename it, or switch off Pulse at Impacts",
                name=obj.name,
                limit=PULSE,
            )
        )
    if obj.override_library and PULSE not in obj.override_library.reference:
        raise RefusalError(
            say(
                '"{name}" is a library override, which cannot keep a new property. '
                'Give it a float "{limit}" in its library, or switch off Pulse at Impacts',
                name=obj.name,
                limit=PULSE,
            )
        )


def write_pulse(obj: Any, keys: KeyTable, made: Made, timeline: Timeline) -> list[float]:
    """Adds the pulse property to a body, and keys it. Returns the frames of the artist's keys that it has put aside."""
    if not made.pulse:
        made.pulse, made.own_pulse = True, obj.get(PULSE)
    if PULSE not in obj:
        obj[PULSE] = 0.0
        obj.id_properties_ui(PULSE).update(min=0.0, max=1.0, description="1 at each impact, fading to 0")
        obj.property_overridable_library_set(PULSE_PATH, True)
    return set_keys(obj, PULSE_PATH, keys, timeline)


def remove_pulse(obj: Any, made: Made, timeline: Timeline) -> None:
    """Removes the pulse's keys, and puts the property back as it was before the bake."""
    if not made.pulse:
        return
    remove_keys(obj, PULSE_PATH, timeline)
    if made.own_pulse is not None:
        obj[PULSE] = made.own_pulse
    elif not curves_for(obj, PULSE_PATH):
        obj.pop(PULSE, None)
    made.pulse, made.own_pulse = False, None
    obj.update_tag()
