"""Finds the launches that would reach a goal if nothing were in the way, where lift or fields bend a flight."""

import math
from collections.abc import Generator, Iterator
from dataclasses import replace

from ..core.arcs import position_on
from ..core.vectors import AXES, ZERO, add_scaled, cross, length, scale, sub, unit
from ..geometry.world import World
from ..goals.flights import Controls
from ..goals.points import Goal
from ..goals.trials import Reach, Trials
from ..response.air import spin_ratio_for, spin_share
from .launch_sampling import Launches, without
from .newton import Iterate, Newton
from .unknowns import Freedom

# Shares of the lift of the fastest plausible spin. They are tried in turn, so that no more spin is used than is needed.
_BENDS = (0.25, 0.5, 0.7, 0.85, 0.93, 1.0)
# In degrees: the ways to bend, from the left (0) by way of a dip (90) to the right (180) and a float (270).
_TILTS = (0, 180, 35, 145, 325, 215, 90, 270, 65, 115)
# A multiple of the time that a parabola takes: a flight is followed for so long.
_OVERTIME = 3.0


class FreeFlights:
    """Shoots at a goal in a world without colliders, with the air and the fields that the body has.

    Its generators yield None where they can be paused. Their work counts as that of `trials`.
    """

    def __init__(self, trials: Trials, goal: Goal, launches: Launches, controls: Controls) -> None:
        self._trials, self._goal, self._launches, self._controls = trials, goal, launches, controls.until(0)
        self._flight = trials.flights[goal.flight]

    def all(self) -> Iterator[Controls | None]:
        """Yields the flights with its present spin, and then ever more bent ones if the spin may change."""
        flight, body = self._flight, self._flight.entry.body
        if body.mode.is_driven or not (body.exposure or body.mode.lift):
            return
        throws = list(self._launches.throws())
        for launch, time in throws:
            yield (yield from self.solved(flight.launched(self._controls, launch), time))
        for launch, time in throws if flight.may_spin and body.mode.lift else ():
            yield from self._bent(flight.launched(self._controls, launch), time)

    def _bent(self, straight: Controls, time: float) -> Iterator[Controls | None]:
        flight, body = self._flight, self._flight.entry.body
        way = unit(sub(position_on(self._goal.target, flight.entry.start + time), body.position))
        left = unit(cross(way, flight.gravity))
        left = without(AXES, way)[0] if left == ZERO else left
        up, last = cross(way, left), dict.fromkeys(_TILTS, straight)
        for bend in _BENDS:
            for tilt, like in list(last.items()):
                axis = add_scaled(scale(up, math.cos(math.radians(tilt))), left, math.sin(math.radians(tilt)))
                ratio = spin_ratio_for(body.mode, bend * spin_share(body.mode, flight.fastest_ratio))
                spin = scale(axis, ratio * length(like.velocity) / body.radius)
                found = yield from self.solved(like.with_spin(spin), time)
                last[tilt] = found or like
                yield found and flight.with_plausible_spin(found)

    def solved(self, controls: Controls, time: float) -> Generator[None, None, Controls | None]:
        """Returns these controls with the launch that arrives, or None. `time` is about how long it may take."""
        entry = self._flight.entry
        entry = entry._replace(world=World(()), movers=(), end=min(entry.end, entry.start + _OVERTIME * time))
        trials = Trials([replace(self._flight, entry=entry)])
        goal = Goal(flight=0, entry=entry, target=self._goal.target, time=self._goal.time, overtime=1.0)
        trial = yield from trials.run((controls,), [(0, Reach(time=goal.reach(1).time))])
        if (approach := goal.approach(trial, 0, entry.start + time)) is None:
            return None
        newton = Newton(trials, Freedom({0: self._launches.basis}, (), {}))
        found = yield from newton.refined(Iterate(trial, [approach]))
        self._trials.work += trials.work
        return found.trial.plan[0] if found.miss <= entry.body.radius else None
