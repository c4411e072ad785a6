"""The line that a track zigzags about: the artist's curve, or a way through the room that there is."""

import math
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.vectors import ZERO, Vec, as_vec, cross, scale
from .problem import TrackProblem
from .space import Space

# A share of a hop's width: how far it drops, where there is room. A ball of common bounciness then keeps its speed.
_DROP = 0.5
# In seconds: a longer rest takes no more room than one of this length, since the ball rolls through it.
_LONGEST_HOP = 1.2
# A share of the usual width that a brief hop has too, speed allowing. The zigzag is then more even.
_EVEN = 0.7
# A share of its level speed that the ball is meant to keep from one hop to the next.
_STEADY = 0.65
# A share of gravity times the square of its time: how much further a hop without any width drops.
_PLUNGE = 0.25
# A share of the room to a wall that the guide uses. The rest is for the zigzag and the plates.
_USED = 0.8
# A share of the room from wall to wall: no hop is meant to be wider.
_WIDEST = 0.55
# The share of its sideways pace at which a track in 3D moves in depth. It is irrational, so no two rows are alike.
_DEPTH_PACE = 0.5 * (math.sqrt(5.0) - 1.0)


class Guide(NamedTuple):
    """For each note from the first new one on: a point of the guide, and how wide the hop from there should be."""

    points: list[Vec]  # and one more, for the hop after the last note
    widths: list[float]
    #: Whether it matters how far along the guide the ball is. In open space it may fall at its own pace.
    is_paced: bool


def guide_for(problem: TrackProblem, space: Space, start: Vec) -> Guide:
    """Returns the guide of a track whose first new plate is struck at `start`."""
    gaps = np.minimum(np.diff((*problem.times[problem.kept :], problem.duration)), _LONGEST_HOP)
    widths = _free_widths(problem, gaps)
    reach = 2.0 * float((widths + problem.weight * gaps**2).sum()) + problem.least_way

    def room(way: Vec) -> tuple[float, float]:
        """Returns how far the ball can go backwards and forwards along a direction, the first as a negative length."""
        back, ahead = (reach * space.room(start, scale(way, side * reach)) for side in (-1.0, 1.0))
        return -back, ahead

    left, right = room(problem.sideways)
    narrow = np.minimum(widths, max(_WIDEST * (right - left), problem.least_way))
    # A hop that has no room to be wide drops further, since it would otherwise rise into the plates before it.
    drops = (_DROP if problem.weight else 1.0) * widths + (1.0 - narrow / widths) * _PLUNGE * problem.weight * gaps**2
    widths = narrow
    if problem.curve is not None:
        return Guide(_as_vecs(_along_curve(problem, start, widths, gaps)), widths.tolist(), True)
    way, fall = (np.concatenate(((0.0,), np.cumsum(steps))) for steps in (widths, drops))
    above, below = room(problem.down)
    height = max(_USED * below - problem.least_way, 0.0)
    if height >= fall[-1]:
        return Guide(_as_vecs(start + np.outer(fall, problem.down)), widths.tolist(), below < reach)
    if right - left < reach and -above > 2.0 * below:
        height = max(0.5 * above, -fall[-1])
    # What the height cannot take goes to the sides, in rows from wall to wall.
    aside = way * (1.0 - abs(height) / fall[-1]) ** 0.5
    points = start + np.outer(height * fall / fall[-1], problem.down)
    points += np.outer(_folded(aside, left, right), problem.sideways)
    if problem.depth != ZERO:
        points += np.outer(_folded(_DEPTH_PACE * aside, *room(problem.depth)), problem.depth)
    return Guide(_as_vecs(points), widths.tolist(), True)


def _free_widths(problem: TrackProblem, gaps: Floats) -> Floats:
    """Returns how wide the hops would be in open space. The ball is faster before and after quick notes."""
    widths = np.array([problem.width(gap) for gap in gaps.tolist()])
    speeds = np.maximum(widths, np.minimum(_EVEN * np.median(widths), 0.5 * problem.cruise * gaps)) / gaps
    for order in (speeds, speeds[::-1]):
        for number in range(1, len(order)):
            order[number] = max(order[number], _STEADY * order[number - 1])
    smoothed: Floats = speeds * gaps
    return smoothed


def _folded(way: Floats, low: float, high: float) -> Floats:
    """Returns where one is after going so far from 0 and turning back near each wall, first towards the further."""
    low, high = _USED * low, _USED * high
    span = high - low
    if not span:
        return np.zeros_like(way)
    folded: Floats = high - np.abs(((way if high >= -low else -way) - low) % (2.0 * span) - span)
    return folded


def _along_curve(problem: TrackProblem, start: Vec, widths: Floats, gaps: Floats) -> Floats:
    """Spreads the notes over the curve, from the end that is nearer to the ball, as far as the ball can get."""
    assert problem.curve is not None
    curve, origin = problem.curve, np.array(problem.body.position)
    if np.linalg.norm(curve[-1] - origin) < np.linalg.norm(curve[0] - origin):
        curve = curve[::-1]
    if problem.depth == ZERO:
        normal = np.array(cross(problem.down, problem.sideways))
        curve = curve - np.outer((curve - start) @ normal, normal)
    lengths = np.concatenate(((0.0,), np.cumsum(np.linalg.norm(np.diff(curve, axis=0), axis=1))))
    # A closed curve, or one that comes back near itself, is not joined at its far end.
    early = lengths <= lengths[-1] * (0.5 + 0.5 * problem.kept / len(problem.times))
    first = lengths[np.linalg.norm(curve[early] - start, axis=1).argmin()]
    steps = np.minimum(widths * (lengths[-1] - first) / (widths[:-1].sum() or widths[-1]), problem.cruise * gaps)
    way = first + np.concatenate(((0.0,), np.cumsum(steps)))
    return np.array([np.interp(way, lengths, axis) for axis in curve.T]).T


def _as_vecs(points: Floats) -> list[Vec]:
    return [*map(as_vec, points.tolist())]
