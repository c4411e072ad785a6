"""Sound as an array with a row for each sample and a column for each channel, and as a WAV file."""

import wave
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Wave = NDArray[np.float32]

#: Samples in a second, of every wave. It is also that of a new scene's mixdown.
RATE = 48_000
#: The share of a mono sound's amplitude that Blender gives to each of two speakers.
MONO_SHARE = 0.5**0.5
# The largest value of a 16-bit sample.
_FULL_SCALE = 32_767
# In samples: the silence that keeps a wave's end from ringing into its start, since a spectrum takes it for a loop.
_GAP = 2048
# In samples: no spectrum within the limits is longer.
_LONGEST_SPECTRUM = 2**25


def pitch_ratio(semitones: float) -> float:
    """Returns the factor by which a shift multiplies every frequency."""
    return float(2.0 ** (semitones / 12.0))


def shifted(samples: Wave, semitones: float) -> Wave:
    """Returns a wave played faster or slower. What would rise past the highest frequency is left out."""
    if not semitones:
        return samples
    ratio = pitch_ratio(semitones)
    before, after = _lengths_in_ratio(len(samples), ratio)
    stretched = np.fft.irfft(np.fft.rfft(samples, before, axis=0), after, axis=0)
    return (stretched[: round(len(samples) / ratio)] * (after / before)).astype(np.float32, order="C")


def _lengths_in_ratio(length: int, ratio: float) -> tuple[int, int]:
    """Returns two quick lengths, of which the first holds `length` and a gap, and is `ratio` times the second."""
    # Neither is shorter than the gap, or no pair would come within half a cent of the ratio.
    quick, least = _quick_lengths(), length + _GAP * max(ratio, 1.0)
    firsts = quick[(quick >= least) & (quick < 1.5 * least)]
    above = np.searchsorted(quick, firsts / ratio)
    seconds = quick[np.array([above - 1, above])]
    side, best = np.unravel_index(np.abs(firsts / seconds - ratio).argmin(), seconds.shape)
    return int(firsts[best]), int(seconds[side, best])


@cache
def _quick_lengths() -> NDArray[np.int64]:
    """Returns the even lengths that have only small prime factors, in order. Others take ten times as long."""
    lengths = [2]
    for prime in (2, 3, 5, 7, 11, 13, 17, 19, 23):
        for length in lengths:  # and over those that it appends
            if length * prime <= _LONGEST_SPECTRUM:
                lengths.append(length * prime)
    return np.sort(lengths)


def read_wav(path: Path) -> Wave:
    """Reads a 16-bit file."""
    with wave.open(str(path)) as file:
        samples = np.frombuffer(file.readframes(file.getnframes()), "<i2").reshape(-1, file.getnchannels())
    return np.asarray(samples / np.float32(_FULL_SCALE))


def write_wav(path: Path, samples: Wave) -> None:
    """Writes a 16-bit file, a second at a time, which saves a copy of a long wave."""
    with wave.open(str(path), "wb") as file:
        file.setparams((samples.shape[1], 2, RATE, len(samples), "NONE", ""))
        for start in range(0, len(samples), RATE):
            file.writeframesraw(np.rint(samples[start : start + RATE] * _FULL_SCALE).astype("<i2").tobytes())
