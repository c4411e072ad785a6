"""What the solver may change about a shot, and the values that it tries."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..core.model import Nudge, Nudges
from ..core.vectors import ZERO, Vec, add, as_vec, length, multiply, with_length
from ..stepped.dynamic_body import Entry

# In radii: a body without gravity or speed is first tried at a speed that takes it so far in its time.
_LEAST_WAY = 10.0
# The speed of a ball's skin over that of its flight. A hard topspin stroke or a lofted golf shot has about this.
_FASTEST_RATIO = 0.6
# A multiple of the spin that gives half of the lift. Faster spin adds little: on a football this is 13 turns a second.
_SATURATED = 6.0
# A share of the speed at which lift would carry the ball: a slow ball's skin may go so fast, for the sake of a bounce.
_SLOW_SPIN = 0.35


class Controls(NamedTuple):
    """The values that decide one flight."""

    launch: Vec  # as it is to be stored, without the inherited velocity
    velocity: Vec  # what the body gets from that
    spin: Vec  # without the inherited spin
    nudges: Nudges = ()

    def nudge_at(self, impact: int) -> Nudge | None:
        return self.nudges[impact] if impact < len(self.nudges) else None

    def with_nudge(self, impact: int, nudge: Nudge | None) -> "Controls":
        nudges = [*self.nudges, *[None] * (impact + 1 - len(self.nudges))]
        nudges[impact] = nudge
        return self._replace(nudges=tuple(nudges)).until(len(nudges))

    def with_spin(self, spin: Vec) -> "Controls":
        """Returns these controls with another spin, rounded as it would be stored."""
        return self._replace(spin=as_vec(np.array(spin, np.float32).tolist()))

    def until(self, impact: int) -> "Controls":
        """Returns these controls without the nudges from this impact on."""
        nudges = self.nudges[:impact]
        while nudges and nudges[-1] is None:
            nudges = nudges[:-1]
        return self._replace(nudges=nudges)


#: The controls of each flight of a problem.
Plan = tuple[Controls, ...]


def replaced(plan: Plan, flight: int, controls: Controls) -> Plan:
    return (*plan[:flight], controls, *plan[flight + 1 :])


@dataclass(frozen=True)
class Flight:
    """A body from its launch until it is caught or its range ends, with the limits of what may be changed."""

    entry: Entry
    #: The velocity that the body would really get, once a launch has been stored. Without this, the launch is fixed.
    stored: Callable[[Vec], Vec] | None = None
    inherited: Vec = ZERO
    inherited_spin: Vec = ZERO
    #: With this, only the launch's direction may change.
    fixed_speed: float | None = None
    may_spin: bool = False
    most_angle: float = 0.0
    most_bounce: float = 0.0
    #: The number of the first impact that may be nudged.
    first_nudged: int = 0
    #: For a body that waits to be struck: the flights whose launches send it on its way.
    strikers: tuple[int, ...] = ()

    @property
    def gravity(self) -> Vec:
        """The body's gravity, without its parts along locked axes."""
        return multiply(self.entry.body.mode.gravity, self.entry.body.free)

    @property
    def may_nudge(self) -> bool:
        return bool(self.most_angle or self.most_bounce) and not self.entry.body.mode.is_driven

    @property
    def fastest_ratio(self) -> float:
        """The most spin that is plausible for a fast ball with lift, as its skin's speed over its own."""
        return min(_FASTEST_RATIO, _SATURATED * self.entry.body.mode.half_lift_spin)

    def with_plausible_spin(self, controls: Controls) -> Controls:
        """Returns the controls with no more spin than a player could give a ball with lift, or than it had already."""
        body, spin = self.entry.body, length(controls.spin)
        if not body.mode.lift:
            return controls
        slow = _SLOW_SPIN * math.sqrt(length(self.gravity) / body.mode.lift)
        most = max(max(self.fastest_ratio * length(controls.velocity), slow) / body.radius, length(body.mode.spin))
        return controls if spin <= most else controls.with_spin(with_length(controls.spin, most))

    def pace(self, controls: Controls) -> float:
        """Returns a speed that changes of its launch can be measured against. It is never zero."""
        entry, radius = self.entry, self.entry.body.radius
        least = math.sqrt(length(self.gravity) * radius) or _LEAST_WAY * radius / (entry.end - entry.start)
        return self.fixed_speed or max(length(controls.launch), least)

    def launched(self, controls: Controls, launch: Vec) -> Controls:
        """Returns the controls with another launch."""
        assert self.stored
        return controls._replace(launch=launch, velocity=self.stored(launch))

    def entry_for(self, controls: Controls) -> Entry:
        """Returns the entry that the simulator gets with these controls."""
        body = self.entry.body
        mode = body.mode.with_spin(add(controls.spin, self.inherited_spin))
        return self.entry._replace(body=replace(body, velocity=controls.velocity, mode=mode, nudges=controls.nudges))
