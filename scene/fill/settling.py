"""Simulates packed balls until they lie still."""

import math
from collections.abc import Generator, Sequence
from dataclasses import replace

from ...physics import Body, Crowd, Entry, Roll, Traveller, World
from ...physics.core.vectors import ONES, ZERO, length
from ..base.progress import measured, rescaled
from .interior import Interior
from .packing import Ball

# How long one run lasts, in the time that a ball takes to fall its radius.
_RUN = 10.0
# A count of runs, after which a heap is left as it is.
_MOST_RUNS = 12
# In radii: a heap is settled once no ball moves further than this in a whole run.
_STILL = 0.02
# A share of the balls' friction and rolling resistance. A heap that stands with less has some to spare in the bake.
_GRIP = 0.7
# The share of what is left of the progress that each run takes, since their number is not known beforehand.
_SHARE_OF_A_RUN = 0.4


def settle(
    balls: Sequence[Ball], others: Sequence[Ball], mode: Roll, world: World, interior: Interior
) -> Generator[float, None, tuple[list[Ball], bool]]:
    """Returns the balls that stay in the container, where they come to lie, and whether they are still by then.

    The `others` do not move. Each run starts from rest, as a bake will. That takes the energy out of the heap, and a
    run in which nothing moves shows that it will stay put.
    """
    mode = replace(
        mode, restitution=0.0, friction=_GRIP * mode.friction, rolling_resistance=_GRIP * mode.rolling_resistance
    )
    left, heap = 1.0, list(balls)
    for _ in range(_MOST_RUNS):
        run = rescaled(_run(heap, others, mode, world), 1.0 - left, 1.0 - (left := left * (1.0 - _SHARE_OF_A_RUN)))
        moved = yield from run
        moves = (math.dist(old.centre, new.centre) / old.radius for old, new in zip(heap, moved, strict=True))
        is_still, heap = max(moves) <= _STILL, [ball for ball in moved if interior.cell_near(ball.centre)]
        if is_still or not heap:
            return heap, True
    return heap, False


def _run(balls: Sequence[Ball], others: Sequence[Ball], mode: Roll, world: World) -> Generator[float, None, list[Ball]]:
    """Lets the balls go, and returns them as they lie a short while later."""
    end = _RUN * math.sqrt(2.0 * max(ball.radius for ball in balls) / length(mode.gravity))
    travellers = []
    for number, ball in enumerate((*balls, *others)):
        body = Body(ball.centre, ZERO, ball.radius, mode, ONES if number < len(balls) else ZERO)
        travellers.append(Traveller(number, Entry(str(number), body, world, (), 0.0, end)))
        yield 0.0
    yield from measured(Crowd(travellers).run(), lambda time: time / end)
    return [ball._replace(centre=body.position_at(end)) for ball, body in zip(balls, travellers, strict=False)]
