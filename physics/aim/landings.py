"""Throws that land on top of a collider at a given time, having touched nothing before."""

import math
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.arcs import Arc
from ..core.model import Trajectory
from ..core.vectors import AXES, ZERO, Vec, add, add_scaled, as_vec, dot, length, multiply, scale, sub
from ..geometry.surface import Surface
from ..geometry.world import World
from ..goals.flights import Controls, Flight
from ..goals.points import Goal
from ..goals.trials import Reach, Trials
from ..kinematic.collider import KinematicCollider
from ..kinematic.mesh_movers import meshes_named
from ..queries.depenetration import NoRoomError
from ..queries.sphere import Sphere
from .free_flights import FreeFlights
from .launch_sampling import Launches, free_basis, throw, without

# The cosine of the steepest slope that counts as a top.
_TOP_COSINE = 0.5
# Shares of a collider's length and width, from its middle: the places that are tried in turn.
_PLACES = [(0.0, 0.0)] + [(x * far, y * far) for far in (0.25, 0.45) for x, y in ((1, 0), (-1, 0), (0, 1), (0, -1))]


class Top:
    """The upper side of the collider of this name, which may move. `up` is a unit vector."""

    def __init__(self, name: str, world: World, movers: Sequence[KinematicCollider], radius: float, up: Vec) -> None:
        self.name, self._radius, self._up = name, radius, up
        self._still = [surface.copied() for surface in world.surfaces if surface.name == name]
        self._meshes = meshes_named(movers, {name})
        self._shown: tuple[float, World] | None = None

    def spots(self, time: float, start: Vec, free: Vec) -> Iterator[Vec]:
        """Yields centres at which a ball touches it from above, its middle first. Locked axes stay as in `start`."""
        world, up = self._world_at(time), self._up
        if not world.triangle_count:
            return
        axes = np.array([*without(AXES, up), up])
        points = world.corners(np.arange(world.triangle_count)).reshape(-1, 3) @ axes.T
        low, high, clear = points.min(axis=0), points.max(axis=0), 2.0 * self._radius
        size, sphere = high - low, Sphere(world, self._radius)
        above = (as_vec(((low + size * (0.5 + x, 0.5 + y, 1.0)) @ axes).tolist()) for x, y in _PLACES)
        for point in dict.fromkeys(add(start, multiply(sub(add_scaled(p, up, clear), start), free)) for p in above):
            drop = Arc(point, scale(multiply(up, free), -1.0), ZERO, float(size[2]) + clear)
            if drop.velocity != ZERO and (hit := sphere.sweep(drop)) and self.faces_up(hit.contact.normal):
                yield drop.position_at(hit.time)

    def faces_up(self, normal: Vec) -> bool:
        return dot(normal, self._up) >= _TOP_COSINE

    def _world_at(self, time: float) -> World:
        """Returns its triangles as they are at this time."""
        time = time if self._meshes else 0.0
        if self._shown is None or self._shown[0] != time:
            points = [mesh.corners_at(time).reshape(-1, 3) for mesh in self._meshes]
            moved = [Surface(self.name, each, np.arange(len(each)).reshape(-1, 3)) for each in points]
            self._shown = time, World([*self._still, *moved])
        return self._shown[1]


def lob_time(way: Vec, gravity: Vec, height: float) -> float:
    """Returns how long a parabola takes over `way`, if it rises `height` times that length above its higher end."""
    pull, rise = length(gravity), height * length(way)
    climb = abs(dot(way, gravity)) / pull
    return math.sqrt(2.0 * rise / pull) + math.sqrt(2.0 * (rise + climb) / pull)


class Landing(NamedTuple):
    """A throw that lands on time, and its path to the flight's end."""

    start: Vec  # clear of all colliders
    launch: Vec
    path: Trajectory


def land(flight: Flight, top: Top, spot: Vec, due: float, leeway: float) -> Generator[None, None, Landing | list[str]]:
    """Throws a ball so that its first impact is on `top` at `spot`, within `leeway` of the time `due`.

    If that fails, it returns the names of whatever else is in the way, which may be none.
    """
    for _ in range(2):
        entry, trials = flight.entry, Trials([flight])
        body, duration = entry.body, due - entry.start
        goal = Goal(flight=0, entry=entry, target=[Arc(spot, ZERO)], time=due)
        parabola = throw(sub(spot, body.position), duration, flight.gravity)
        guess = flight.launched(Controls(ZERO, ZERO, body.mode.spin), parabola)
        launches = Launches([flight], goal, free_basis(body.free), length(parabola), 0)
        if (controls := (yield from FreeFlights(trials, goal, launches, guess).solved(guess, duration))) is None:
            return []
        try:
            trial = yield from trials.run((controls,), [(0, Reach(1, due + leeway))])
        except NoRoomError as error:
            return list(error.surfaces)
        if not trial.paths[0].pushed_out:
            break
        # The simulator has moved the start out of a collider, so the throw has to be aimed from there.
        flight = replace(flight, entry=entry._replace(body=replace(body, position=trial.paths[0].arcs[0].position)))
    if not (impacts := trial.paths[0].impacts):
        return []
    if impacts[0].surface != top.name:
        return [impacts[0].surface]
    if abs(impacts[0].time - due) > leeway or not top.faces_up(impacts[0].normal):
        return []
    yield from trial.extend([(0, Reach())])
    return Landing(body.position, trial.plan[0].launch, trial.paths[0])
