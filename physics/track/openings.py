"""How the ball gets to the first new plate: as it is launched, or else in a way that suits the first note."""

import math
from collections.abc import Iterator
from dataclasses import replace
from random import Random
from typing import NamedTuple

from ..core.model import Body
from ..core.vectors import ZERO, Vec, add_scaled, length, scale
from ..core.work import run_to_end
from ..geometry.world import World
from .legs import Incoming, TrackLeg, first_leg
from .plates import Plate, PlateKind
from .problem import TrackProblem
from .rails import rails

# In seconds: a first note that is too soon for the ball's own launch is struck as if after a hop of this length.
_LEAD = 0.5


class Opening(NamedTuple):
    """A launch, with the rail that the ball starts on, if it has one."""

    body: Body
    rail: Plate | None = None


def openings(problem: TrackProblem, random: Random) -> Iterator[Opening]:
    """Yields openings in the order in which they are preferred. With kept plates there is only the body's own."""
    body, first = problem.body, problem.times[0]
    yield Opening(body)
    if problem.kept:
        return
    resting = replace(body, velocity=problem.launchable(ZERO))
    start = Incoming(body.position, ZERO, scale(body.mode.spin, body.radius))

    def trial(plate: Plate, end: float) -> TrackLeg | None:
        return run_to_end(first_leg(problem, resting, World([plate.surface]), end))

    yield from (Opening(resting, rail) for rail in rails(problem, PlateKind.START, start, (0.0, first), trial, random))
    yield from (Opening(replace(body, velocity=problem.launchable(each))) for each in _launches(problem, first))


def _launches(problem: TrackProblem, first: float) -> Iterator[Vec]:
    """Yields launches with which the ball comes down on the first note at a lively speed."""
    level = problem.width(_LEAD) / _LEAD
    falling = min(0.5 * problem.weight * max(_LEAD, first) or level, problem.cruise)
    for side in (1.0, -1.0, 0.0):
        arriving = add_scaled(
            scale(problem.down, max(falling, problem.min_speed)), problem.sideways, 0.5 * side * level
        )
        yield add_scaled(arriving, problem.gravity, -first)


def is_playable(problem: TrackProblem, leg: TrackLeg) -> bool:
    """Whether a first leg ends in the air, at a speed at which a plate can be struck."""
    if not leg.flights or leg.impacts[problem.kept :]:
        return False
    speed = length(leg.arrival.velocity)
    if problem.kept:
        return speed > 0.0
    least = max(problem.min_speed, math.sqrt(problem.weight * problem.body.radius))
    return speed > least and not leg.is_too_fast(problem)
