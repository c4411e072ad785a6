"""Proposes plates that bounce the ball on to the next note, the best-looking first."""

import math
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

import numpy as np

from ..core.model import Material
from ..core.vectors import ZERO, Vec, across, add, add_scaled, at_most, cross, dot, length, multiply, scale, sub, unit
from ..response.ball_impact import Wall, rebound_off_one
from ..response.materials import friction_on, restitution_on
from ..response.reflection import reflected
from .guide import Guide
from .legs import Incoming
from .plates import Plate, PlateKind
from .problem import TrackProblem

# A count: the landing places that are drawn at random for one note.
_DRAWS = 20
# In widths of the hop: how far they lie from the ideal one without boldness.
_SCATTER = 0.25
# Bold ones scatter further up and down, by this share of how far the ball falls in the hop's time.
_TALL = 0.3
# The rounds in which a plate's aim is corrected for friction and spin.
_AIMING_ROUNDS = 3
# The sine of the flattest angle at which the ball may meet a plate. A flatter one is not seen as a blow.
_FLATTEST_IN = 0.3
# The same for the angle at which it leaves.
_FLATTEST_OUT = 0.2
# The least restitution that a plate may give.
_DULLEST = 0.08
# The most.
_LIVELIEST = 6.0
# The share of its distance from the guide that one hop makes up for.
_PULL = 0.5
# In radians: the least and the most by which a track in 3D turns at a plate, seen from above.
_TURNS = (1.9, 2.7)
# The cost of a hop that does not turn back. Missing its ideal place by its own width costs 1.
_STRAIGHT_ON = 0.6
# The cost of changing a plate's Bounciness at all.
_ALTERED = 0.12
# The cost of the square of that change's logarithm.
_BOUNCE = 0.4


class _Hop(NamedTuple):
    """A plate's normal and Bounciness, and the velocity that it is expected to give."""

    normal: Vec
    bounce: float
    leaving: Vec


class Hops:
    """The hops from one arrival. They are only estimates, which the simulator has to confirm."""

    def __init__(self, problem: TrackProblem, guide: Guide, step: int, arrival: Incoming, time: float) -> None:
        """`step` counts the notes from the first new one. `time` is how long the hop is to last."""
        self._problem, self._guide, self._step, self._arrival, self._time = problem, guide, step, arrival, time
        self._width = guide.widths[step]
        #: What the flight adds to the way that the launch alone would give. Set it where more than gravity acts.
        self.fall = scale(problem.gravity, 0.5 * time * time)

    def plates(self, random: Random, boldness: float) -> Iterator[Plate]:
        """Yields plates in order of merit. With a `boldness` over 0 they scatter more, and merit counts less."""
        problem, scatter, rated = self._problem, _SCATTER * (1.0 + boldness), []
        tall = self._width + boldness / (1.0 + boldness) * _TALL * length(self.fall)
        ideals = [self.ideal(way) for way in self._ways(random)]
        for draw in range(_DRAWS):
            straight_on = draw % 3 == 2
            ideal = target = ideals[straight_on]
            for axis, size in ((problem.down, tall), (problem.sideways, self._width), (problem.depth, self._width)):
                target = add_scaled(target, axis, random.gauss(0.0, scatter * size))
            for hop in self._hops_to(target):
                if (cost := self._cost(hop, ideal)) < math.inf:
                    rated.append((math.log1p(cost + _STRAIGHT_ON * straight_on) + boldness * random.random(), hop))
        for _, hop in sorted(rated):
            material = self._problem.shape.surface.material._replace(bounce=hop.bounce)
            yield plate_for(self._problem, PlateKind.BOUNCE, self._arrival, hop.normal, material)

    def _ways(self, random: Random) -> tuple[Vec, Vec]:
        """Returns two level directions: the one that turns back for a zigzag, and the one that goes on."""
        problem = self._problem
        level = across(self._arrival.velocity, problem.down)
        if problem.depth == ZERO or not length(level):
            onward = scale(problem.sideways, math.copysign(1.0, dot(level, problem.sideways) or random.random() - 0.5))
            return scale(onward, -1.0), onward
        onward, turn = unit(level), random.uniform(*_TURNS)
        return add_scaled(scale(onward, math.cos(turn)), cross(problem.down, onward), math.sin(turn)), onward

    def ideal(self, way: Vec) -> Vec:
        """Returns the ideal move: along the guide, this way to make up the hop's width, and back to the guide."""
        here, there = self._guide.points[self._step : self._step + 2]
        advance, width = sub(there, here), self._width
        aside = math.sqrt(max(width * width - length(across(advance, self._problem.down)) ** 2, 0.0))
        move = add_scaled(advance, way, aside)
        astray = self._astray(add_scaled(move, way, -0.5 * aside))
        return add(move, at_most(scale(astray, -_PULL), _PULL * width))

    def _astray(self, move: Vec) -> Vec:
        """Returns how far from the guide this move ends."""
        astray = sub(add(self._arrival.position, move), self._guide.points[self._step + 1])
        return astray if self._guide.is_paced else across(astray, self._problem.down)

    def _hops_to(self, move: Vec) -> Iterator[_Hop]:
        """Yields the hop that makes this move, and the nearest one that leaves the plate's Bounciness alone."""
        problem, velocity = self._problem, self._arrival.velocity
        mode, own = problem.body.mode, problem.shape.surface.material.bounce
        aim = wanted = scale(sub(move, self.fall), 1.0 / self._time)
        hop = None
        for _ in range(_AIMING_ROUNDS):
            is_whole = mode.loses_whole_speed
            normal = unit(sub(unit(aim), unit(velocity)) if is_whole else sub(aim, velocity))
            if (closing := -dot(velocity, normal)) <= 0.0:
                break
            restitution = length(aim) / length(velocity) if is_whole else dot(aim, normal) / closing
            bounce = min(max(restitution, _DULLEST), _LIVELIEST) / restitution_on(mode, Material(), closing)
            hop = self._hop(normal, float(np.float32(bounce if problem.may_add_speed else min(bounce, own))))
            aim = add(aim, sub(wanted, hop.leaving))
        if hop:
            yield hop
            yield self._hop(hop.normal, own)

    def _hop(self, normal: Vec, bounce: float) -> _Hop:
        body, (_, velocity, spin) = self._problem.body, self._arrival
        material = self._problem.shape.surface.material._replace(bounce=bounce)
        restitution = restitution_on(body.mode, material, -dot(velocity, normal))
        if body.mode.loses_whole_speed:
            return _Hop(normal, bounce, scale(reflected(velocity, [(normal, 0.0)]), restitution))
        wall = Wall(normal, restitution, friction_on(body.mode, material))
        return _Hop(normal, bounce, multiply(rebound_off_one(velocity, spin, wall, body.mode)[0], body.free))

    def _cost(self, hop: _Hop, ideal: Vec) -> float:
        """Returns how bad a hop looks, or infinity if it breaks a limit."""
        problem, velocity, (normal, bounce, leaving) = self._problem, self._arrival.velocity, hop
        if -dot(velocity, normal) < _FLATTEST_IN * length(velocity):
            return math.inf
        move, landing = add_scaled(self.fall, leaving, self._time), add_scaled(leaving, self.fall, 2.0 / self._time)
        # A hop that comes down on the plate's own plane too near would strike it again.
        is_clear = dot(move, normal) > 0.0 or length(move) > problem.least_way
        speed = max(length(leaving), length(landing))
        if dot(leaving, normal) < _FLATTEST_OUT * length(leaving) or speed > problem.top_speed or not is_clear:
            return math.inf
        if length(landing) < problem.min_speed:
            return math.inf
        leeway = max(self._guide.widths[max(self._step - 2, 0) : self._step + 3])
        cost = (math.dist(move, ideal) / self._width) ** 2 + (length(self._astray(move)) / leeway) ** 2
        if problem.is_long_rest(problem.kept + self._step + 1):
            # The slower the ball gets on, the shorter the rail.
            cost += (length(across(landing, problem.down)) * self._time / self._width) ** 2
        cost += (problem.least_way / length(move)) ** 4
        factor = bounce / problem.shape.surface.material.bounce
        return cost + _ALTERED * (factor != 1.0) + _BOUNCE * math.log(factor) ** 2 + (speed / problem.top_speed) ** 4


def plate_for(problem: TrackProblem, kind: PlateKind, arrival: Incoming, normal: Vec, material: Material) -> Plate:
    """Returns a plate of the artist's shape that the ball strikes as it arrives. Its Y axis is level."""
    if problem.depth == ZERO:
        along = cross(cross(problem.sideways, problem.down), normal)
    else:
        along = across(problem.down, normal)
    return problem.plate(kind, problem.shape, problem.shape.pose(arrival.position, normal, along), material)
