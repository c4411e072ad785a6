"""Steers the members of a heap that move under their own power.

Their controllers meet the surfaces as in any island. The heap then shares out their momentum with the balls that they
push, and keeps them clear of everything.
"""

from collections.abc import Iterator

from ..core.arrays import Floats, Indices
from ..core.model import Impact, Material, Outcome
from ..core.vectors import add, add_scaled, length, scale, sub
from ..islands.impact_solver import solve_impacts
from ..islands.island_step import overrun
from ..islands.velocity_solver import solve_velocities
from ..stepped.constraints import ContactConstraint, measure_pairs
from ..stepped.position_solver import project_onto
from ..stepped.stepped_mode import Surroundings
from ..stepped.traveller import Traveller
from .balls import Balls
from .neighbours import Neighbours

# As a share of its length: the shortest that a step is cut to.
_BRIEFEST_CUT = 0.01


def _drivers(balls: Balls) -> Iterator[Traveller]:
    """Yields the driven members that are awake, each with its state from the arrays."""
    return map(balls.store, (balls.is_awake & (balls.driven > 0.0)).nonzero()[0].tolist())


def answer_surfaces(balls: Balls, time: float) -> dict[int, Outcome]:
    """Answers the driven members' impacts with surfaces. Returns the outcomes of those that end here."""
    endings = {}
    for body in _drivers(balls):
        body.contacts.update(body.position, time, arriving=True)
        closed, arriving = [each for each in body.contacts.surfaces if each.is_closed], length(body.velocity)
        body.controller.before_impacts(Surroundings(closed, None), time)
        if struck := solve_impacts([body], closed, time):
            on = max(struck, key=struck.__getitem__)
            impact = Impact(time, on.point(time), on.normal, struck[on], on.name_for(body))
            if ending := body.note_impact(impact, arriving, length(body.velocity)):
                endings[body.number] = ending
            balls.motion[:3, body.number] = body.velocity
    return endings


def steer(balls: Balls, neighbours: Neighbours, time: float) -> None:
    """Gives each driven member the velocity that its surfaces and the balls round it allow."""
    for body in _drivers(balls):
        if body.exposure:
            body.feel_pull(time)
        body.contacts.update(body.position, time)
        closed = [each for each in body.contacts.surfaces if each.is_closed] + _pairs_of(body, balls, neighbours)
        body.controller.steer(closed, time)
        body.was_stepped, balls.motion[:3, body.number] = True, body.velocity


def until_impact(balls: Balls, time: float, duration: float) -> float:
    """Returns how long a step may be, for it to end at a driven member's next impact with a surface."""
    for body in _drivers(balls):
        now = body.contacts.surfaces, body.contacts.searched_from
        body.contacts.update(add_scaled(body.position, body.velocity, duration), time + duration, arriving=True)
        overruns = [overrun(each) for each in body.contacts.surfaces if not each.is_active and each.strikes()]
        duration = max(duration - max(overruns, default=0.0), _BRIEFEST_CUT * duration)
        body.contacts.surfaces, body.contacts.searched_from = now
    return duration


def drive(balls: Balls, numbers: Indices, start: float, end: float) -> tuple[Floats, Floats]:
    """Returns the velocities at the end of a step and the moves that these driven members would have by themselves."""
    velocities, moves = balls.position.take(numbers, axis=1), balls.position.take(numbers, axis=1)
    for column, number in enumerate(numbers.tolist()):
        body, duration = balls.store(number), end - start
        velocity = body.velocity
        body.contacts.update(add_scaled(body.position, velocity, duration), end, arriving=True)
        resting = [each for each in body.contacts.surfaces if each.is_active or not each.strikes()]
        ground = solve_velocities([body], resting, end, duration)[body].ground
        place = add(body.position, scale(add(velocity, body.velocity), 0.5 * duration))
        if ground and ground.other is None:
            place = project_onto(body.contacts, [ground], place)
        velocities[:, column], moves[:, column] = body.velocity, sub(place, body.position)
    return velocities, moves


def _pairs_of(body: Traveller, balls: Balls, neighbours: Neighbours) -> list[ContactConstraint]:
    """Returns a constraint for each ball that it touches."""
    listed = neighbours.pairs
    numbers = listed.compress((listed == body.number).any(axis=0), axis=1).sum(axis=0) - body.number
    others = [balls.store(number) for number in numbers.tolist()]
    pairs = [ContactConstraint(body, other, Material()) for other in others]
    measure_pairs(pairs, {each: each.position for each in (body, *others)})
    return [pair for pair in pairs if pair.is_closed]
