"""The bodies of a heap as a structure of arrays. The last axis runs through the numbers of all the crowd's bodies."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.model import ModeSettings
from ..core.vectors import ZERO, as_vec, scale
from ..response.materials import mixed_between
from ..response.rolling_resistance import resisting_torque
from ..stepped.traveller import Traveller


class Air(NamedTuple):
    """A mode's coefficients for the air, with a value for each of some balls."""

    drag: Floats
    lift: Floats
    half_lift_spin: Floats
    spin_drag: Floats
    spin_fade: Floats


class Balls:
    """The constants and the state of each member. While a body is a member, these stand in for its own."""

    def __init__(self, bodies: Sequence[Traveller], spare: int = 0) -> None:
        """The arrays get `spare` columns after those of the bodies."""
        count, self.bodies = len(bodies) + spare, bodies
        #: Masses are multiples of this, so that float32 holds any scene's impulses.
        self._unit_mass = float(np.median([body.mass for body in bodies]))
        self._constants = table = np.ones((25, count))
        self.free, self.gravity, self.unlocked_gravity = table[0:3], table[3:6], table[6:9]
        self.radius, self.mass, self.inverse_inertia, self.weight, self.resisting_arm = table[9:14]
        self.longest_step, self.least_hop, self.smooth_cosine, self.end, self.kind, self.driven = table[14:20]
        self._air = table[20:]
        self.segment = np.array([body.segment for body in bodies] + [ZERO] * spare).T
        self.has_capsules = bool(self.segment.any())
        self.is_ballistic = np.zeros(count, bool)
        self.layers = np.zeros(count, np.int64)
        #: One mode for each set of contact coefficients. A ball's `kind` is its place in this list.
        self.modes: list[ModeSettings] = []
        self._kinds: dict[tuple[object, ...], int] = {}

        self.position = np.zeros((3, count))
        #: The velocity, and then the angular velocity.
        self.motion = np.zeros((6, count))
        #: The torque of rolling resistance in the last step, to warm start the next.
        self.resistance = np.zeros((3, count))
        #: A fixed body is present as an obstacle, but is no member. Only members are ever awake.
        self.is_present, self.is_member, self.is_awake = np.zeros((3, count), bool)

    def load(self, bodies: Sequence[Traveller], numbers: Indices | None = None) -> Indices:
        """Copies these bodies into the columns `numbers`, which by default are their own, and returns those."""
        numbers = np.array([body.number for body in bodies]) if numbers is None else numbers
        self._constants[:, numbers] = np.array([self._constants_of(body) for body in bodies]).T
        self.layers[numbers], self.is_present[numbers] = [body.layers for body in bodies], True
        self.is_ballistic[numbers] = [body.is_ballistic for body in bodies]
        self.position[:, numbers] = np.array([body.position for body in bodies]).T
        self.motion[:, numbers] = np.array([body.motion for body in bodies]).T
        self.motion[3:, numbers] /= self.radius[numbers]
        self.resistance[:, numbers] = 0.0
        return numbers

    def air_of(self, numbers: Indices) -> Air:
        return Air(*self._air.take(numbers, axis=1))

    def store(self, number: int) -> Traveller:
        """Gives a body the position and the motion that it has in the arrays, and returns it."""
        body, motion = self.bodies[number], self.motion[:, number].tolist()
        body.position = as_vec(self.position[:, number].tolist())
        body.motion[:] = *motion[:3], *scale(motion[3:], body.radius)
        return body

    def release(self, number: int, time: float) -> Traveller:
        """Gives a member that leaves at this time its own state back, and returns it. It is still present."""
        body = self.store(number)
        body.trajectory.packed_until, body.was_stepped = time, True
        body.contacts.clear()
        if body.exposure:
            body.feel_pull(time)
        body.sleep.restart(body.position, time)
        self.is_member[number] = self.is_awake[number] = False
        self.motion[:, number] = 0.0
        return body

    def _constants_of(self, body: Traveller) -> tuple[float, ...]:
        mode, radius = body.mode, body.radius
        key = type(mode), mixed_between(mode, mode), mode.friction
        if key not in self._kinds:
            self._kinds[key] = len(self.modes)
            self.modes.append(mode)
        return (
            *body.free,
            *body.gravity,
            *body.unlocked_gravity,
            radius,
            body.mass / self._unit_mass,
            body.inverse_inertia * self._unit_mass / radius**2,
            body.weight,
            resisting_torque(mode) * radius,
            body.longest_step,
            body.least_hop,
            math.cos(body.smooth_angle),
            body.end,
            self._kinds[key],
            mode.is_driven,
            *(getattr(mode, name) for name in Air._fields),
        )


def looked_up(law: Callable[[int, int], Sequence[float]], firsts: Indices, seconds: Indices) -> Floats:
    """Returns `law(first, second)` as a column for each pair of numbers. It is called once for each distinct pair."""
    width = int(seconds.max()) + 1
    keys = firsts * width + seconds
    if keys.min() == keys.max():
        return np.array(law(int(firsts[0]), int(seconds[0])))[:, None].repeat(len(keys), axis=1)
    distinct, places = np.unique(keys, return_inverse=True)
    return np.array([law(*divmod(key, width)) for key in distinct.tolist()]).T.take(places, axis=1)
