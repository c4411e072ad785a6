"""Runs the event engine in the frame of colliders that glide, and records the path in the world's frame."""

from dataclasses import replace
from typing import Any

from ..core.arcs import number_at
from ..core.model import Body, GlidingStretch, Outcome
from ..core.vectors import Vec, add, length, multiply, sub
from ..kinematic.glide import Glide
from ..modes.state import State
from ..response.air import air_acceleration, feels_spin
from .simulator import Simulation

# The still air is a wind in that frame. Its drag may be this share of gravity, since a ball at rest does not feel it.
_SLIGHT_WIND = 1e-3


def is_alike_in(body: Body, velocity: Vec) -> bool:
    """Whether a body's locks, the air and the fields let it be simulated in a frame that moves at this velocity."""
    if body.exposure:
        return False
    wind = length(air_acceleration(body.mode, velocity))
    return multiply(velocity, body.free) == velocity and wind <= _SLIGHT_WIND * length(body.mode.gravity)


class GlideRun:
    """A simulation in the gliding frame, whose arcs and impacts are copied into the body's own trajectory."""

    def __init__(self, own: Simulation, body: Body, glide: Glide, state: State, end: float) -> None:
        """Starts from a state whose position and velocity are the world's. Raises `NoRoomError` if there is no room."""
        self.glide, self._own = glide, own
        #: The time at which the body must be taken over again.
        self.end = end
        self._stretch = GlidingStretch(state.time, end, glide.velocity, glide.origin, glide.world)
        position = sub(state.position, self._stretch.offset_at(state.time))
        mode: Any = body.mode
        if mode.drag or feels_spin(mode):
            mode = replace(mode, wind=sub(mode.wind, glide.velocity))
        nudges = body.nudges[len(own.trajectory.impacts) :]
        inner = replace(body, position=position, mode=mode, max_impacts=0, nudges=nudges)
        self._inner = Simulation(glide.world, inner, end - state.time, state.time)
        velocity = sub(state.velocity, glide.velocity)
        self._inner.resume(replace(state, position=self._inner.position, velocity=velocity), may_overlap=False)
        # The number of the body's arcs from before, and of the inner arcs and impacts that have been copied for good.
        self._first, self._arcs, self._impacts = len(own.trajectory.arcs), 0, 0
        own.trajectory.glides.append(self._stretch)

    def run(self, until: float) -> float:
        """Fills the trajectory as far as `until`. Returns that, or the end of the glide if it comes sooner."""
        for _ in self._inner.run(until):
            pass
        self._copy_arcs(until)
        if ending := self._copy_impacts():
            outcome, self.end = ending
            arc, _ = self._own.trajectory.cut(self.end)
            self._own.end(outcome, arc.position, self.end)
        return min(until, self.end)

    def _copy_arcs(self, settled: float) -> None:
        """Copies the new arcs. The last ones are copied again next time, since they may yet change."""
        inner, own, kept = self._inner.trajectory, self._own.trajectory, self._first + self._arcs
        own.arcs[kept:] = map(self._stretch.in_world, inner.arcs[self._arcs :])
        own.strides[kept:] = inner.strides[self._arcs :]
        self._arcs = max(number_at(inner.arcs, settled) - 1, 0)

    def _copy_impacts(self) -> tuple[Outcome, float] | None:
        """Copies the new impacts. Returns the outcome and its time, if the body cannot go on."""
        inner = self._inner.trajectory
        for impact in inner.impacts[self._impacts :]:
            moved = impact._replace(point=add(impact.point, self._stretch.offset_at(impact.time)))
            if outcome := self._own.note_impact(moved, 0.0, 0.0):
                return outcome, impact.time
        self._impacts = len(inner.impacts)
        # At rest in this frame, it goes on with the colliders.
        return None if inner.outcome in (Outcome.FINISHED, Outcome.AT_REST) else (inner.outcome, inner.outcome_time)
