"""Simulates packed balls until they lie still."""

import math
from collections.abc import Generator, Sequence
from dataclasses import replace

import numpy as np

from ...physics import Body, Crowd, Entry, Roll, Traveller, World
from ...physics.core.segments import offsets_between
from ...physics.core.vector_arrays import size
from ...physics.core.vectors import ONES, ZERO, length
from ...physics.core.work import measured
from ..base.progress import rescaled
from .interior import Interior
from .packing import Ball

# How long one run lasts, in the time that a ball takes to fall its radius.
_RUN = 10.0
# A count of runs, after which a heap is left as it is.
_MOST_RUNS = 12
# In radii: a small heap is settled once no ball moves further than this in a whole run.
_STILL = 0.02
# A count of balls. A larger heap may move further, by its height, since each contact gives a little under load.
_SMALL_HEAP = 50
# In radii: a heap that has never become that still counts as restless only if a ball moves this far, which shows.
_RESTLESS = 0.25
# A share of the balls' friction and rolling resistance. A heap that has stood with less has some to spare in the bake.
_GRIP = 0.7
# A count: the first so many runs have that lower grip.
_SLIPPERY_RUNS = 2
# A share of its radius. Another body that would have to shrink to less is mostly inside the rest, and is left out.
_LEAST_LEFT = 0.1
# The share of what is left of the progress that each run takes, since their number is not known beforehand.
_SHARE_OF_A_RUN = 0.3


class UnsettledError(Exception):
    """The simulation was broken off, since a ball had no room or passed a limit."""


def settle(
    balls: Sequence[Ball], others: Sequence[Ball], mode: Roll, world: World, interior: Interior
) -> Generator[float, None, tuple[list[Ball], bool]]:
    """Returns the balls that stay in the container, where they come to lie, and whether they are still by then.

    The `others` do not move. Each run starts from rest, as a bake will. That takes the energy out of the heap, and a
    run in which nothing moves shows that it will stay put.
    """
    dull = replace(mode, restitution=0.0)
    slippery = replace(dull, friction=_GRIP * mode.friction, rolling_resistance=_GRIP * mode.rolling_resistance)
    others = _apart(others)
    heap, stillest, least = list(balls), list[Ball](), math.inf
    allowed = _STILL * math.cbrt(max(len(balls) / _SMALL_HEAP, 1.0))
    for number in range(_MOST_RUNS):
        first, last = (1.0 - (1.0 - _SHARE_OF_A_RUN) ** runs for runs in (number, number + 1))
        run = _run(heap, others, slippery if number < _SLIPPERY_RUNS else dull, world)
        starts, ends = yield from rescaled(run, first, last)
        heap = [ball for ball in ends if interior.cell_near(ball.centre)]
        moves = (math.dist(start.centre, end.centre) / end.radius for start, end in zip(starts, ends, strict=True))
        # A run ends with the slight overlaps that the solver allows, and the next one starts by mending them.
        if number and len(heap) == len(starts) and (furthest := max(moves)) < least:
            stillest, least = starts, furthest
        if least <= allowed or not heap:
            break
    return stillest or heap, least <= _RESTLESS


def _apart(balls: Sequence[Ball]) -> list[Ball]:
    """Returns the balls, each shrunk until it is clear of those before, since the solver cannot part fixed ones."""
    kept: list[Ball] = []
    (centres, segments), radii = np.empty((2, len(balls), 3)), np.empty(len(balls))
    for ball in balls:
        offsets = (centres[: len(kept)] - ball.centre).T
        gaps = (
            size(offsets_between(offsets, segments[: len(kept)].T, np.reshape(ball.segment, (3, 1))))
            - radii[: len(kept)]
        )
        if (radius := float(gaps.min(initial=ball.radius))) > _LEAST_LEFT * ball.radius:
            centres[len(kept)], segments[len(kept)], radii[len(kept)] = ball.centre, ball.segment, radius
            kept.append(ball._replace(radius=radius))
    return kept


def _run(
    balls: Sequence[Ball], others: Sequence[Ball], mode: Roll, world: World
) -> Generator[float, None, tuple[list[Ball], list[Ball]]]:
    """Lets the balls go. Returns them as they start, once eased out of any overlap, and as they lie a while later."""
    end = _RUN * math.sqrt(2.0 * max(ball.radius for ball in balls) / length(mode.gravity))
    travellers, nowhere = [], World()
    for number, ball in enumerate((*balls, *others)):
        # Another body may have other colliders, and so lie partly in these.
        free, met = (ONES, world) if number < len(balls) else (ZERO, nowhere)
        body = Body(ball.centre, ZERO, ball.radius, mode, free, segment=ball.segment)
        travellers.append(Traveller(number, Entry(str(number), body, met, (), 0.0, end)))
        yield 0.0
    crowd = Crowd(travellers)
    yield from measured(crowd.run(), lambda time: time / end)
    if crowd.over_a_limit:
        raise UnsettledError
    pairs = list(zip(balls, travellers, strict=False))
    starts, ends = ([ball._replace(centre=body.position_at(time)) for ball, body in pairs] for time in (0.0, end))
    return starts, ends
