"""Tells early that a trapped body will pass the limit of impacts, so that the refusal is quick."""

import numpy as np

from .model import Impact

#: It compares two runs of this many impacts.
RUN = 10_000
# The later run may be this much slower, and reach this share of the earlier one's size further.
_SLOWER = 1.02
_FURTHER = 0.05


def foreseen_impacts(impacts: list[Impact], duration: float) -> float:
    """How many there will be by `duration`, if the body keeps its pace and its place. Otherwise 0."""
    if len(impacts) < 2 * RUN:
        return 0.0
    earlier, later = impacts[-2 * RUN : -RUN], impacts[-RUN:]
    took = later[-1].time - later[0].time
    if not 0.0 < took <= _SLOWER * (earlier[-1].time - earlier[0].time):
        return 0.0
    before, after = (np.array([impact.point for impact in run]) for run in (earlier, later))
    slack = _FURTHER * np.ptp(before, axis=0).max()
    if (after < before.min(axis=0) - slack).any() or (after > before.max(axis=0) + slack).any():
        return 0.0
    return len(impacts) + RUN * (duration - later[-1].time) / took
