"""The built-in sound: a tuned bar, struck with a mallet."""

import math

import numpy as np

from .waves import RATE, Wave, pitch_ratio

# In hertz.
_MIDDLE_C = 261.6256
# For each partial: its frequency as a multiple of the fundamental's, its amplitude, and how many times faster it dies.
# The bars of a marimba are cut to 1, 4 and 10. The octave adds warmth, and the two that are out of tune some sparkle.
_PARTIALS = ((1, 0.36, 1), (2, 0.035, 1.6), (4, 0.1, 3), (5.4, 0.015, 7), (10, 0.03, 10), (13.3, 0.01, 20))
# In hertz. Higher partials are left out, well before they would alias.
_HIGHEST = 20_000.0
# In seconds: the time in which middle C falls to 1 / e. It halves in every three octaves up.
_DECAY = 0.3
# In seconds: the same for the lowest notes.
_SLOWEST_DECAY = 0.6
# How many of those times a note lasts. It fades to nothing over the last.
_DECAYS = 6
# In seconds: the rise at the start, without which it would click.
_ATTACK = 0.001


def chime_seconds(pitch: float) -> float:
    """Returns how long the chime rings, `pitch` semitones from middle C."""
    return _DECAYS * min(_DECAY * pitch_ratio(-pitch / 3.0), _SLOWEST_DECAY)


def chime(pitch: float) -> Wave:
    """Returns the chime, `pitch` semitones from middle C. It is made anew for each, so it needs no resampling."""
    seconds, fundamental = chime_seconds(pitch), _MIDDLE_C * pitch_ratio(pitch)
    times, decay = np.arange(round(seconds * RATE)) / RATE, seconds / _DECAYS
    samples = np.zeros(len(times))
    for multiple, amplitude, damping in _PARTIALS:
        if (hertz := multiple * fundamental) < _HIGHEST:
            heard = times[: round(2 * len(times) / damping)]
            samples[: len(heard)] += amplitude * np.sin(math.tau * hertz * heard) * np.exp(-damping / decay * heard)
    samples *= np.interp(times, (0.0, _ATTACK, seconds - decay, seconds), (0.0, 1.0, 1.0, 0.0))
    return samples.astype(np.float32)[:, None]
