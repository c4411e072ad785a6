"""Turns the progress of a bake's stages into that of one bar, which goes by time and never goes back."""

import time

# Fitting keys takes about this share of the time that simulating and fitting take together, in heaps, drums and swarms.
_FITTING = 0.17
# In seconds: about how long it takes to write one body. Writing is one step, so the bar stops short for it.
_WRITING = 0.001
# The bar never gets further than this, since even the least writing is still to come.
_FULLEST = 0.98
# While the scene is read, the rest is taken to last this many times as long as the reading.
_REST_OVER_READING = 2.0
# In seconds: and at least so long, so that a quick reading takes little of the bar.
_LEAST_REST = 3.0


class BakeProgress:
    """Each method takes a stage's progress, and returns the share of the bar to fill."""

    def __init__(self) -> None:
        self._started = time.perf_counter()
        self._read = self._shown = 0.0

    def reading(self, share: float) -> float:
        spent = time.perf_counter() - self._started
        self._read = share * spent / (spent + max(_REST_OVER_READING * spent, _LEAST_REST * share) or 1.0)
        self._shown = max(self._shown, self._read)
        return self._shown

    def working(self, solved: float, fitted: float, bodies: int) -> float:
        """`solved` and `fitted` are in bodies' worth of work."""
        share = min(((1.0 - _FITTING) * solved + _FITTING * fitted) / bodies, 1.0)
        spent = time.perf_counter() - self._started
        end = min(spent / (spent + share * bodies * _WRITING), _FULLEST) if spent else 0.0
        self._shown = max(self._shown, self._read + (end - self._read) * share)
        return self._shown
