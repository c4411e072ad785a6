"""Tries out nudges on one solid alone, from where it has left the other bodies behind.

In a chain reaction, a whole trial spends most of its time on what leads up to the tumble, which nudges of that do not
change. Alone, a solid takes other steps, so a rehearsal is only a forecast, and a whole trial must confirm it.
"""

from collections.abc import Generator, Sequence
from dataclasses import replace

from ..core.arcs import number_at, position_on, velocity_on
from ..core.model import Trajectory
from ..core.vectors import ZERO, add_scaled, as_vec
from ..goals.flights import Controls, Flight
from ..goals.solid_rest import SolidRestGoal, turn_by
from ..goals.trials import Reach, Trial, Trials

# In seconds: a rehearsal starts so long before an impact, in a flight that lasts at least twice as long.
_RUN_UP = 0.01
# In seconds: its first impact must be this near to that of the whole trial, or another body has had a part in that.
_SAME_IMPACT = 1e-3


def is_in_vain(trials: Trials, goal: SolidRestGoal, like: Trial, controls: Controls) -> Generator[None, None, bool]:
    """Whether a trial in which the solid has these controls is forecast to leave the wrong side up.

    If they change more than its last tumble, there is no forecast, and the answer is False.
    """
    path = like.paths[goal.flight]
    if len(trials.flights) == 1 or (first := _first_impact(trials.flights, path, like.plan[goal.flight], controls)) < 0:
        return False
    due = path.impacts[first].time
    alone = _goal_from(goal, path, due - _RUN_UP)
    own, body = Trials([Flight(alone.entry)]), alone.entry.body
    trial = yield from own.run(
        (Controls(ZERO, body.velocity, body.mode.spin, controls.nudges[first:]),), [(0, Reach())]
    )
    trials.work += own.work
    impacts = trial.paths[0].impacts
    return bool(impacts) and abs(impacts[0].time - due) <= _SAME_IMPACT and not alone.shows_its_side(trial.paths[0])


def _first_impact(flights: Sequence[Flight], path: Trajectory, old: Controls, new: Controls) -> int:
    """Returns the last impact that ends a flight and comes after no change, or -1 if a body is struck from there on."""
    names, found = {flight.entry.name for flight in flights}, -1
    for number, impact in enumerate(path.impacts):
        since = path.impacts[number - 1].time if number else path.arcs[0].start
        if impact.surface in names:
            found = -1
        elif impact.time - since >= 2.0 * _RUN_UP and old.until(number) == new.until(number):
            found = number
    return found


def _goal_from(goal: SolidRestGoal, path: Trajectory, time: float) -> SolidRestGoal:
    """Returns the goal of a solid that is launched at this time, just as it moves then on this path."""
    number, turn, body = number_at(path.arcs, time), turn_by(path, time), goal.entry.body
    spin = add_scaled(path.strides[number].spin, path.strides[number].spin_rate, time - path.arcs[number].start)
    body = replace(
        body,
        position=position_on(path.arcs, time),
        velocity=velocity_on(path.arcs, time),
        mode=body.mode.with_spin(spin),
        solid=replace(goal.solid, turn=turn @ goal.solid.turn),
    )
    side = goal.side and as_vec((turn @ goal.side).tolist())
    return replace(goal, flight=0, entry=goal.entry._replace(body=body, start=time), side=side)
