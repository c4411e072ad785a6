"""A body as the stepped solvers see it: its constants, and the state that they change."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..core.model import Body, Outcome
from ..core.tolerances import CLEAR_SKINS, DEEPEST_START, MAX_STEP_DISTANCE, SAME_WALL, SMOOTH_SLACK, STEP_BEND, TINY
from ..core.vectors import ZERO, Vec, length, multiply, scale, with_length
from ..geometry.world import World
from ..kinematic.collider import KinematicCollider
from ..response.air import feels_spin
from ..response.hops import least_hop

# In seconds: the longest ordinary step. Friction and resistance keep one direction for so long.
_LONGEST_STEP = 0.01


def longest_step_under(weight: Any, radius: Any) -> Any:
    """Returns a step in seconds that does not bend too far from its chord. It takes numbers or arrays."""
    return np.minimum(np.sqrt(8.0 * STEP_BEND * radius / (weight + TINY)), _LONGEST_STEP)


class Entry(NamedTuple):
    """A body's definition for a `Crowd`. The times are those of the clock that the movers go by."""

    name: str
    body: Body
    world: World
    movers: Sequence[KinematicCollider]
    start: float
    end: float


class BodyDef:
    """The constants of a body. They are worked out once, and again only if it has stopped and must give way."""

    def __init__(self, number: int, entry: Entry, skin: float) -> None:
        self.define(number, entry, skin)

    def define(self, number: int, entry: Entry, skin: float) -> None:
        body, mode = entry.body, entry.body.mode
        self.number, self.name, self.world, self.start, self.end = (
            number,
            entry.name,
            entry.world,
            entry.start,
            entry.end,
        )
        self.mode, self.radius, self.mass, self.free, self.skin = mode, body.radius, body.mass, body.free, skin
        #: A capsule's segment, and how far the body reaches from its `position` with that.
        self.segment, self.extent = body.segment, body.radius + length(body.segment)
        self.nudge_at, self.solid = body.nudge_at, body.solid
        #: The bits of the collision layers.
        self.layers = body.layers
        #: What a Slide body always tries to move at.
        self.desired_velocity = multiply(body.velocity, body.free)
        self.exposure = body.exposure
        #: Whether it flies on an exact parabola when it touches nothing.
        self.is_ballistic = not (mode.is_driven or mode.drag or feels_spin(mode) or body.exposure)
        self.take_gravity(mode.gravity)
        #: What a unit of impulse does to its velocity along each axis, and to its spin.
        self.inverse_mass = scale(body.free, 1.0 / body.mass)
        self.inverse_inertia = 1.0 / (body.mass * mode.inertia) if mode.has_spin else 0.0
        self.least_hop = least_hop(body.radius, skin)
        #: Up to this crease a surface goes on. A face that moves can turn by a step's distance in one step.
        self.smooth_angle = SAME_WALL if mode.is_driven else max(mode.smooth_angle * SMOOTH_SLACK, MAX_STEP_DISTANCE)
        #: A ball that is locked in height never sinks into its floor. It is swept this much lower, to find one.
        self.sag = ZERO
        if mode.has_spin and not self.weight:
            self.sag = with_length(mode.gravity, DEEPEST_START * body.radius + CLEAR_SKINS * skin)

    def take_gravity(self, gravity: Vec) -> None:
        """Sets all that depends on gravity. For an exposed body that is its pull, which changes from step to step."""
        self.unlocked_gravity, self.gravity = gravity, multiply(gravity, self.free)
        self.weight = length(self.gravity)
        self.longest_step = float(longest_step_under(self.weight, self.radius))


class DynamicBody(BodyDef):
    """Adds the state that holds while the body is in an island."""

    def __init__(self, number: int, entry: Entry, skin: float) -> None:
        super().__init__(number, entry, skin)
        self.position = entry.body.position
        #: Its velocity, and then its spin times the radius. The solvers change this list in place.
        self.motion = [0.0] * 6
        self.earlier_motion = self.motion[:]  # at the start of its last step
        #: The rate at which rolling resistance changed its spin in the last step, to warm start the next.
        self.resistance = ZERO
        #: Whether it came here by a step, and not by an exact arc.
        self.was_stepped = False
        #: How it has ended, if something has pushed it since. It then moves only as far as it is pushed.
        self.has_stopped: Outcome | None = None

    @property
    def velocity(self) -> Vec:
        return (self.motion[0], self.motion[1], self.motion[2])

    @velocity.setter
    def velocity(self, value: Vec) -> None:
        self.motion[:3] = value

    @property
    def spin(self) -> Vec:
        return (self.motion[3], self.motion[4], self.motion[5])
