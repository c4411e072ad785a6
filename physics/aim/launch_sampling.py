"""Samples the launch velocities that are worth a try when aiming."""

import math
from collections.abc import Iterator, Sequence
from itertools import count
from random import Random

from ..core.arcs import position_on
from ..core.tolerances import GLANCE, LEAST_LEVERAGE, NEAR
from ..core.vectors import (
    AXES,
    ZERO,
    Vec,
    add_scaled,
    as_vec,
    dot,
    length,
    multiply,
    scale,
    sub,
    total,
    unit,
    with_length,
)
from ..goals.flights import Flight
from ..goals.points import Goal
from ..queries.sphere import Sphere
from ..stepped.dynamic_body import Entry

#: Unit vectors at right angles to each other, which span some of the directions.
Basis = Sequence[Vec]

# The steps of a low-discrepancy sequence: their multiples, modulo 1, fill a cube more evenly than random points do. The
# base is the positive root of x⁴ = x + 1.
_SEQUENCE_STEPS = tuple(1.2207440846057596**-power for power in (1, 2, 3))
# A multiple of the speed of a shot without losses: the most that impacts may call for. It keeps the range of speeds
# finite where nothing bounces.
_MOST_LOSS = 1000.0
# A share of the throws at surfaces: those that take the high arc and not the flat one.
_LOB_SHARE = 0.25
# A share of its speed: the widest scatter, on each axis, of launches round a promising one.
_WIDEST_JITTER = 0.3
# A share of the widest scatter: the finest. Sizes between the two are drawn evenly on a log scale.
_JITTER_RANGE = 0.02
# A factor: for a goal without a time, launches are tried up to so much faster and slower than the present one.
_SPEED_SPREAD = 2.0
# A factor: a launch that is too slow for its goal gets so much more than the least speed that would do.
_SPARE_SPEED = 1.25


def free_basis(free: Vec) -> Basis:
    """Returns the axes that are not locked."""
    return [axis for axis, flag in zip(AXES, free, strict=True) if flag]


def within(basis: Basis, vector: Vec) -> Vec:
    """Returns the projection of a vector on to the span of the basis."""
    return total(scale(axis, dot(axis, vector)) for axis in basis)


def without(basis: Basis, direction: Vec) -> Basis:
    """Returns a basis of the directions within this one that are at right angles to a unit vector."""
    if length(taken := within(basis, direction)) < LEAST_LEVERAGE:
        return basis
    found = [unit(taken)]
    while len(found) < len(basis):
        found.append(unit(max((sub(axis, within(found, axis)) for axis in basis), key=length)))
    return found[1:]


def gravity_of(entry: Entry) -> Vec:
    """Returns the body's gravity, without its parts along locked axes."""
    mode = entry.body.mode
    return multiply(mode.gravity, entry.body.free)


def goes_straight(flights: Sequence[Flight]) -> bool:
    """Whether a lone body goes in straight lines between still surfaces, along the same ones at any speed."""
    flight = flights[0]
    is_alone = len(flights) == 1 and not (flight.entry.movers or flight.entry.body.exposure)
    return is_alone and flight.entry.body.mode.loses_whole_speed and flight.gravity == flight.inherited == ZERO


def level_basis(entry: Entry) -> Basis:
    """Returns the directions in which the body would neither leave what it lies on at its start, nor strike it."""
    body, gravity = entry.body, gravity_of(entry)
    basis, reach = free_basis(body.free), (1.0 + NEAR) * body.radius
    contacts = Sphere(entry.world, reach).contacts(body.position)
    contacts += [touch for mover in entry.movers for touch in mover.touches(body.position, entry.start, reach)[:1]]
    supports = [contact for contact in contacts if dot(contact.normal, gravity) < -LEAST_LEVERAGE * length(gravity)]
    for contact in contacts[:1] if gravity == ZERO else supports:
        basis = without(basis, contact.normal)
    return basis


def launch_basis(entry: Entry, launch: Vec) -> Basis:
    """Returns the directions in which to vary a launch. One along what the body lies on stays so."""
    level = level_basis(entry)
    is_level = level and math.dist(within(level, launch), launch) <= GLANCE * length(launch)
    return level if is_level else free_basis(entry.body.free)


def throw_times(way: Vec, speed: float, gravity: Vec) -> list[float]:
    """Returns the times of flight in which a throw at this speed covers `way`: the flat one, and then the lob.

    There is no time if it is out of range, and no lob without gravity.
    """
    gravity_squared, gain = dot(gravity, gravity), speed * speed + dot(way, gravity)
    if way == ZERO or gain <= 0.0 or (discriminant := gain * gain - gravity_squared * dot(way, way)) < 0.0:
        return []
    larger = gain + math.sqrt(discriminant)
    return [
        math.sqrt(2.0 * dot(way, way) / larger),
        *([math.sqrt(2.0 * larger / gravity_squared)] if gravity_squared else []),
    ]


def throw(way: Vec, time: float, gravity: Vec) -> Vec:
    """Returns the launch velocity that covers `way` in this time of free flight."""
    return add_scaled(scale(way, 1.0 / time), gravity, -0.5 * time)


def random_vector(random: Random) -> Vec:
    """Returns a vector of at most unit length."""
    direction = as_vec([random.gauss(0.0, 1.0) for _ in range(3)])
    return with_length(direction, random.random() ** (1 / 3))


class Launches:
    """Streams of launch velocities within one basis, for one of the flights. They are the same on every run.

    `speed` is the one that it has now, and `impacts` about how many it is to have on its way to the goal.
    """

    def __init__(
        self, flights: Sequence[Flight], goal: Goal, basis: Basis, speed: float, impacts: int, seed: int = 0
    ) -> None:
        self._flights, self._flight, self._goal, self.basis = flights, flights[goal.flight], goal, basis
        self._entry, self._gravity = self._flight.entry, self._flight.gravity
        self._random, self._seed = Random(seed), seed
        #: Whether the launch speed changes only how soon the body gets anywhere, and not its path.
        self.is_scale_free = goes_straight(flights)
        self._way = sub(position_on(goal.target, goal.time or self._entry.start), self._entry.body.position)
        self._usual = self._flight.fixed_speed or self._enough(speed)
        spread = 1.0 if self._flight.fixed_speed or self.is_scale_free else _SPEED_SPREAD
        self._speeds = self._usual / spread, self._usual * spread
        if goal.time is not None:
            self._speeds = self._speed_range(goal.time, impacts)

    def _enough(self, speed: float) -> float:
        """Returns this speed, or a higher one if that could not get to the goal."""
        entry, distance = self._entry, max(length(self._way), self._entry.body.radius)
        by_throw = math.sqrt(max(length(self._gravity) * distance - dot(self._way, self._gravity), 0.0))
        lies_on_something = len(self.basis) < len(free_basis(entry.body.free))
        least = max(distance / (entry.end - entry.start), 0.0 if lies_on_something and speed else by_throw)
        return speed if speed > least else _SPARE_SPEED * least

    def _speed_range(self, time: float, impacts: int) -> tuple[float, float]:
        """Returns the slowest and the fastest launch to try, for an arrival at this time.

        A scale-free shot needs only one speed, so its first value is no less than its second.
        """
        entry = self._entry
        mode, duration, distance = entry.body.mode, time - entry.start, max(length(self._way), entry.body.radius)
        size = max([entry.world.size, *(math.dist(mover.box[:3], mover.box[3:]) for mover in entry.movers)])
        restitution = 1.0 if mode.is_driven else mode.restitution
        loss = 1.0 / max(math.sqrt(restitution) ** impacts, 1.0 / _MOST_LOSS)
        fastest = (2.0 * distance + impacts * size * loss) / duration + length(self._gravity) * duration
        fastest += length(self._flight.inherited)
        return fastest * loss if self.is_scale_free else 0.5 * distance / duration, fastest

    def _speed(self, share: float) -> float:
        """Returns the speed at this share of the range, on a log scale."""
        slowest, fastest = self._speeds
        return float(slowest * (fastest / slowest) ** share) if slowest < fastest else slowest

    def allowed(self, launch: Vec) -> Vec:
        """Returns the launch projected into the basis, and at the flight's speed if that is fixed."""
        launch, speed = within(self.basis, launch), self._flight.fixed_speed
        return with_length(launch, speed) if speed else launch

    def direct(self) -> Iterator[Vec]:
        """Yields the few launches that would arrive if there were nothing in the way."""
        due = self._goal.time
        times = throw_times(self._way, self._usual, self._gravity) if due is None else [due - self._entry.start]
        for time in times:
            yield self.allowed(sub(throw(self._way, time, self._gravity), self._flight.inherited))
        if not self._flight.fixed_speed and due is None:
            yield from (
                with_length(within(self.basis, self._way), speed) for speed in sorted({self._usual, *self._speeds})
            )

    def throws(self) -> Iterator[tuple[Vec, float]]:
        """Yields the parabolas to start from where air or fields bend a flight, each with its time.

        Lift or wind may carry a body beyond the range of any, so then it yields the throw that goes furthest.
        """
        due, way, gravity = self._goal.time, self._way, self._gravity
        times = throw_times(way, self._usual, gravity) if due is None else [due - self._entry.start]
        if not times and gravity != ZERO:
            times = [math.sqrt(2.0 * length(way) / length(gravity))]
        for time in (time for time in times if time > 0.0):
            yield self.allowed(sub(throw(way, time, gravity), self._flight.inherited)), time

    def spread(self) -> Iterator[Vec]:
        """Yields launches evenly in all directions and over all speeds, without end."""
        for number in count(self._seed):
            turn, height, share = ((0.5 + number * step) % 1.0 for step in _SEQUENCE_STEPS)
            z = 2.0 * height - 1.0 if len(self.basis) == 3 else 0.0
            across = math.sqrt(1.0 - z * z)
            parts = across * math.cos(math.tau * turn), across * math.sin(math.tau * turn), z
            yield with_length(total(map(scale, self.basis, parts)), self._speed(share))

    def at_surfaces(self) -> Iterator[Vec]:
        """Yields launches at random points of colliders and other bodies, without end.

        Each of those gets as many, so that a small one far away is found too.
        """
        entry, random = self._entry, self._random
        while True:
            way, speed = sub(self._any_point(), entry.body.position), self._speed(random.random())
            times = throw_times(way, speed, self._gravity)
            velocity = (
                throw(way, times[-(random.random() < _LOB_SHARE)], self._gravity) if times else with_length(way, speed)
            )
            yield with_length(within(self.basis, sub(velocity, self._flight.inherited)), speed)

    def _any_point(self) -> Vec:
        """Returns a random point near a still surface, a mover's AABB or another body, or else near the target."""
        entry, random = self._entry, self._random.random
        world, radius = entry.world, entry.body.radius
        boxes = [mover.box for mover in entry.movers]
        boxes += [other.entry.body.position * 2 for other in self._flights if other is not self._flight]
        number = int(random() * (len(boxes) + len(world.names)))
        if number < len(boxes):
            point = as_vec([a + (b - a) * random() for a, b in zip(boxes[number], boxes[number][3:], strict=False)])
        elif world.names:
            point = world.point_on(number - len(boxes), random(), random(), random())
        else:
            point = position_on(self._goal.target, entry.start)
        return add_scaled(point, self._jitter(), 2.0 * radius)

    def _jitter(self) -> Vec:
        """Returns a random vector with coordinates from -1 to 1."""
        return as_vec([2.0 * self._random.random() - 1.0 for _ in range(3)])

    def around(self, launches: Sequence[Vec]) -> Vec:
        """Returns a random launch near one of these, and most often near the first."""
        launch = launches[int(self._random.random() ** 2 * len(launches))]
        return self.allowed(
            add_scaled(launch, self._jitter(), length(launch) * _WIDEST_JITTER * _JITTER_RANGE ** self._random.random())
        )
