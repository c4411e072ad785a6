"""The forces on a ball in lasting contact, and for how long they hold. The mass is 1, and spin is times the radius."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..core.model import Roll
from ..core.projection import duals
from ..core.tolerances import LEVEL, NO_SLIP, OPPOSED_TURN, ROUNDING
from ..core.vectors import (
    ZERO,
    Vec,
    across,
    add,
    add_scaled,
    at_most,
    cross,
    dot,
    length,
    multiply,
    scale,
    sub,
    total,
    unit,
    with_length,
)
from ..modes.constrained_arc import tangential
from ..queries.contacts import Contact
from ..response.air import air_acceleration, steady_for
from ..response.friction import RollingConstraint, slip
from ..response.rolling_resistance import resisting_torque

# Rounds of the solve for friction and loads. One contact needs two or three.
_MOST_ROUNDS = 60
# Friction and the loads act on each other, and in a wedge they can swing. From this round on they are damped.
_DAMPED_FROM = 8
# The share of the old loads that a damped round keeps.
_OLD = 0.7
# The share that it takes of the fresh ones.
_FRESH = 0.3
# The solve ends when friction changes by less than this share of the forces, unless the ball may be at rest.
_SETTLED = 1e-5
# A slowing motion that turns by less than this is on its way straight to a stop.
_STRAIGHT = 1e-3
# An error in the last moment of a skid or a roll may move the ball by this share of the least hop.
_UNSEEN = 0.05
# Curved surfaces keep making a little slip. Under this share of the speed, it is not worth arcs of its own.
_SLIGHT = 0.02
# Such a slip, and the last of a spin in place, gets this many of those moments to end.
_SETTLING = 8.0


class FrictionContact(NamedTuple):
    """A support as friction sees it."""

    contact: Contact
    normal: Vec  # the same for all facets of one curve
    friction: float
    is_loaded: bool  # False while the ball is weightless on it, just past a crest
    resistance: float = 1.0  # the surface's factor on the rolling resistance


class Forces(NamedTuple):
    """What acts on a ball during one arc, and for how long that may last."""

    acceleration: Vec
    spin_rate: Vec
    duration: float
    loads: list[float]  # along each contact's normal; a negative one holds the ball back from leaving
    pull: Vec  # all but the loads
    #: When it rolls: its constraint, the friction that each contact must give, and the energy lost over a unit of way.
    rolling: RollingConstraint | None = None
    demands: Sequence[float] = ()
    loss: float = 0.0


class _NormalForces:
    """Solves for the loads with which the supports answer a pull, at one velocity."""

    def __init__(self, touched: Sequence[FrictionContact], velocity: Vec) -> None:
        planes = [each.contact.acceleration_plane(velocity) for each in touched]
        self._pushes = [push for push, _ in planes]
        self._duals = duals(self._pushes)
        self._leverages = [each.contact.free_scale for each in touched]
        # The acceleration that keeps it on edges and vertices.
        self._curving = total(scale(dual, least) for dual, (_, least) in zip(self._duals, planes, strict=True))

    def loads(self, pull: Vec) -> list[float]:
        """Returns each support's load under this pull."""
        wanted = sub(self._curving, pull)
        return [dot(wanted, dual) / leverage for dual, leverage in zip(self._duals, self._leverages, strict=True)]

    def acceleration(self, pull: Vec) -> Vec:
        """Returns the acceleration that the supports leave of this pull."""
        acceleration = add(pull, self._curving)
        for push, dual in zip(self._pushes, self._duals, strict=True):
            acceleration = add_scaled(acceleration, push, -dot(pull, dual))
        return acceleration


class ContactForces:
    """Works out the forces on one ball, for rolling and for skidding."""

    def __init__(self, ball: Roll, free: Vec, hop: float) -> None:
        self._ball, self._free, self._unseen = ball, free, _UNSEEN * hop
        self._level = LEVEL * length(ball.gravity)
        # Without gravity only drag acts between creases, and any short time will do.
        self._instant = math.sqrt(self._unseen / (length(ball.gravity) or 1.0))
        self._torque = resisting_torque(ball)
        #: In seconds: the longest that the next arc can be.
        self.longest = math.inf

    def creep(self, resistance: float) -> float:
        """Returns the speed that resistance ends within an unseen way, on a surface with this factor."""
        ball = self._ball
        braking = min(ball.rolling_resistance * resistance, ball.friction)
        return math.sqrt(2.0 * self._unseen * braking * length(ball.gravity))

    def rolling(
        self, touched: Sequence[FrictionContact], rolling: RollingConstraint, velocity: Vec, spin: Vec
    ) -> Forces:
        """Returns the forces if friction is enough to prevent all slip."""
        ball, supports = self._ball, [each.contact for each in touched]
        mass, gravity, normal_forces = rolling.mass(ball.inertia), ball.gravity, _NormalForces(touched, velocity)
        loads = normal_forces.loads(gravity)
        weight, torque = _borne(touched, loads), self._torque * _resisting(touched, loads)
        braking = torque / rolling.height
        slope = tangential(supports, multiply(gravity, self._free))
        if length(slope) < self._level:
            slope = ZERO

        def opposed(velocity: Vec) -> Vec:
            return scale(sub(add(slope, air_acceleration(ball, velocity)), with_length(velocity, braking)), 1.0 / mass)

        if velocity == ZERO:
            driven, duration, stops = scale(sub(slope, at_most(slope, braking)), 1.0 / mass), math.inf, False
        else:
            driven = opposed(velocity)
            driven = ZERO if ball.drag and length(driven) < LEVEL * length(slope) else driven
            duration, stops = self._horizon(velocity, driven) if braking else (math.inf, False)
        if (steady := self._steady_for(velocity, driven)) < duration:
            duration, stops = steady, False
        middle = add_scaled(velocity, driven, 0.5 * duration) if duration < math.inf else velocity
        if stops:
            driven = scale(velocity, -1.0 / duration)
        elif middle != velocity:
            driven = opposed(middle)

        spin_rate = rolling.spin_for(driven)
        pivot, fading = dot(spin, rolling.up), torque / ball.inertia
        if rolling.pivots and fading and abs(pivot) > NO_SLIP * length(spin):
            fades_in = max(abs(pivot) / fading, _SETTLING * self._instant)
            spin_rate, duration = add_scaled(spin_rate, rolling.up, -pivot / fades_in), min(duration, fades_in)
        resisted = air_acceleration(ball, middle)
        # Facets of one curve share the friction as they share the load. Two surfaces must give half each.
        demand = length(sub(driven, add(slope, resisted)))
        demands = [
            demand * (max(load, 0.0) / weight if rolling.pivots and weight else 1 / len(touched)) for load in loads
        ]
        acceleration = normal_forces.acceleration(driven)
        return Forces(acceleration, spin_rate, duration, loads, gravity, rolling, demands, braking + length(resisted))

    def skidding(self, touched: Sequence[FrictionContact], velocity: Vec, spin: Vec) -> Forces:
        """Returns the forces with Coulomb's limit at each contact. Some may grip while others slip."""
        ball, instant, normal_forces, up = (
            self._ball,
            self._instant,
            _NormalForces(touched, velocity),
            _mean_normal(touched),
        )
        now = self._solve(
            touched, normal_forces, (velocity, spin), add(ball.gravity, air_acceleration(ball, velocity)), instant
        )
        opposed = [
            (slip(velocity, spin, each.normal), slip(now.acceleration, now.spin_rate, each.normal))
            for each, load in zip(touched, now.loads, strict=True)
            if each.friction and each.is_loaded and load > self._level
        ]
        if self._torque and _resisting(touched, now.loads):
            opposed += zip(_split(spin, up), _split(now.spin_rate, up), strict=True)
        pace, horizons = length(velocity) + length(spin), []
        for motion, rate in opposed:
            if length(motion) > ROUNDING * pace:
                duration, stops = self._horizon(motion, rate)
                slight = length(motion) < _SLIGHT * pace and duration < _SETTLING * instant
                horizons.append((_SETTLING * instant, True) if slight else (duration, stops))
        duration, stops = min([*horizons, (self._steady_for(velocity, now.acceleration), False)])
        if duration == math.inf:
            return now
        # A slip that is ended halfway through an arc would be as great again at its end, the other way.
        duration, stops = max(duration, instant), stops or duration <= instant
        outer = add(ball.gravity, air_acceleration(ball, add_scaled(velocity, now.acceleration, 0.5 * duration)))
        forces = self._solve(touched, normal_forces, (velocity, spin), outer, duration if stops else 0.5 * duration)
        return forces._replace(duration=duration)

    def _steady_for(self, velocity: Vec, acceleration: Vec) -> float:
        """Returns how long an arc may be under drag, which is taken at its middle."""
        return min(steady_for(self._ball, velocity, acceleration), self.longest) if self._ball.drag else math.inf

    def _solve(
        self,
        touched: Sequence[FrictionContact],
        normal_forces: _NormalForces,
        motion: tuple[Vec, Vec],
        outer: Vec,
        ahead: float,
    ) -> Forces:
        """Returns the forces that oppose the slip and the spin as they are `ahead` seconds on, or end them by then."""
        inertia, free, (velocity, spin) = self._ball.inertia, self._free, motion
        # Over `ahead`, so that they add to accelerations.
        velocity, spin, mass = scale(velocity, 1.0 / ahead), scale(spin, 1.0 / ahead), inertia / (1.0 + inertia)
        rubs, brake, spin_rate, up = [ZERO] * len(touched), ZERO, ZERO, _mean_normal(touched)
        pull, loads, acceleration = outer, normal_forces.loads(outer), normal_forces.acceleration(multiply(outer, free))
        settled = (_SETTLED if velocity != ZERO else ROUNDING) * (length(outer) + sum(map(abs, loads)))
        for count in range(_MOST_ROUNDS):
            change = 0.0
            for number, (_, normal, friction, is_loaded, _) in enumerate(touched):
                limit = friction * loads[number] if is_loaded and loads[number] > 0.0 else 0.0
                if limit or rubs[number] != ZERO:
                    coming = slip(add(velocity, acceleration), add(spin, spin_rate), normal)
                    rub = at_most(add_scaled(rubs[number], coming, -mass), limit)
                    step, rubs[number] = sub(rub, rubs[number]), rub
                    pull = add(pull, multiply(step, free))
                    acceleration = normal_forces.acceleration(multiply(pull, free))
                    spin_rate = add_scaled(spin_rate, cross(step, normal), 1.0 / inertia)
                    change += length(step)
            if self._torque:
                unbraked, limit = sub(spin_rate, brake), self._torque * _resisting(touched, loads) / inertia
                rolling, pivot = _split(add(unbraked, spin), up)
                brake = scale(add(at_most(rolling, limit), at_most(pivot, limit)), -1.0)
                change += math.dist(spin_rate, add(unbraked, brake))
                spin_rate = add(unbraked, brake)
            fresh = normal_forces.loads(pull)
            if change <= settled:
                break
            loads = (
                fresh if count < _DAMPED_FROM else [_OLD * a + _FRESH * b for a, b in zip(loads, fresh, strict=True)]
            )
        acceleration, spin_rate = (ZERO if length(rate) < self._level else rate for rate in (acceleration, spin_rate))
        return Forces(acceleration, spin_rate, math.inf, fresh, pull)

    def _horizon(self, motion: Vec, rate: Vec) -> tuple[float, bool]:
        """Returns for how long a force may oppose this motion in one direction, and whether the motion then ends."""
        speed, heading, change = length(motion), unit(motion), length(rate)
        if change <= self._level:
            return math.inf, False
        slowing, turning = -dot(rate, heading), length(across(rate, heading))
        instant = math.sqrt(self._unseen / change)
        if slowing > 0.0 and (turning <= _STRAIGHT * slowing or speed <= slowing * instant):
            return speed / slowing, True
        closing = turning + OPPOSED_TURN * slowing
        if turning <= _STRAIGHT * change:
            return math.inf, False
        longest = OPPOSED_TURN * speed / closing if closing > 0.0 else math.inf
        return max(min(longest, (0.5 if slowing > 0.0 else 2.0) * speed / change), instant), False


def _borne(touched: Sequence[FrictionContact], loads: Sequence[float]) -> float:
    """Returns the sum of the loads that press the ball on."""
    return sum(load for each, load in zip(touched, loads, strict=True) if each.is_loaded and load > 0.0)


def _resisting(touched: Sequence[FrictionContact], loads: Sequence[float]) -> float:
    """Returns that sum with each load times its surface's factor on the rolling resistance."""
    pairs = zip(touched, loads, strict=True)
    return sum(load * each.resistance for each, load in pairs if each.is_loaded and load > 0.0)


def _mean_normal(touched: Sequence[FrictionContact]) -> Vec:
    return unit(total(each.normal for each in touched))


def _split(spin: Vec, up: Vec) -> tuple[Vec, Vec]:
    """Splits a spin into rolling, and spinning in place."""
    rolling = across(spin, up)
    return rolling, sub(spin, rolling)
