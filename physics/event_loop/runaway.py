"""Tells early that a trapped body will pass the limit of impacts or of steps, so that the refusal is quick."""

import numpy as np

from ..core.arcs import Arc
from ..core.model import Impact

# It compares two runs of this many impacts, which is enough for a steady pace to show.
_RUN = 10_000
# The later run may take this many times as long, and still count as the same pace.
_SLOWER = 1.02
# It may reach further by this share of the earlier run's size, and still count as the same place.
_FURTHER = 0.05
# A forecast must pass the limit by this factor to be trusted.
_CLEARLY = 1.5


def runs_away(impacts: list[Impact], duration: float, limit: int) -> bool:
    """Whether the body keeps its place, and a pace that passes `limit` by `duration`. It looks once a run."""
    if len(impacts) % _RUN or len(impacts) < 2 * _RUN:
        return False
    earlier, later = impacts[-2 * _RUN : -_RUN], impacts[-_RUN:]
    took = later[-1].time - later[0].time
    if not 0.0 < took <= _SLOWER * (earlier[-1].time - earlier[0].time):
        return False
    before, after = (np.array([impact.point for impact in run]) for run in (earlier, later))
    slack = _FURTHER * np.ptp(before, axis=0).max()
    if (after < before.min(axis=0) - slack).any() or (after > before.max(axis=0) + slack).any():
        return False
    return len(impacts) + _RUN * (duration - later[-1].time) / took > _CLEARLY * limit


def crawls(arcs: list[Arc], end: float, limit: int) -> bool:
    """Whether the arcs keep a pace at which they pass `limit` by the time `end`. It looks once a run."""
    if len(arcs) % _RUN or len(arcs) < 2 * _RUN:
        return False
    first, middle, last = arcs[-2 * _RUN].start, arcs[-_RUN].start, arcs[-1].start
    is_steady = 0.0 < last - middle <= _SLOWER * (middle - first)
    return is_steady and len(arcs) + _RUN * (end - last) / (last - middle) > _CLEARLY * limit
