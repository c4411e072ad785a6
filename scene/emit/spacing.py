"""Moves the starts of solids that meet each other apart, so that none is launched inside another."""

from collections.abc import Generator, Sequence
from functools import cache

import numpy as np

from ...physics import Arc, Sphere, World
from ...physics.core.arrays import Floats
from ...physics.core.tolerances import FIT
from ...physics.core.vectors import Vec, as_vec
from ..animation.clock import Clock
from ..base.rotations import turn_matrix
from .launches import Launch, Planner

# In steps of the lattice: how far a start may be moved. That leaves room for all the solids of a bake on a floor.
_FURTHEST = 8
# A share of a solid's reach: the radius of the sphere that must get from its start to its new place.
_PROBE = 0.05


class Spacer:
    """Gives each launch the nearest place that is clear of the earlier bodies, and on its own side of the colliders.

    It takes the earlier ones to fly freely. A launch that finds no place keeps its own.
    """

    def __init__(self, planner: Planner, rotation_mode: str, world: World, gravity: Vec) -> None:
        assert planner.points is not None
        self._arms, self._middle = planner.points - planner.middle, planner.middle
        self._mode, self._world = rotation_mode, world
        self._gravity, self._lattice = np.multiply(gravity, planner.free), _lattice(planner.free)
        self._reach = cache(self._reach_at)

    def _reach_at(self, scale: tuple[float, ...]) -> float:
        return (1.0 + FIT) * float(np.linalg.norm(self._arms * scale, axis=1).max())

    def spaced(self, launches: Sequence[Launch], clock: Clock) -> Generator[None, None, list[Launch]]:
        """Returns the launches with their new locations, and yields after each."""
        times, ends = np.array(
            [(clock.time(each.clock.start + each.clock.subframe), clock.time(each.clock.end)) for each in launches]
        ).T
        reaches = np.array([self._reach(each.scale) for each in launches])
        arms = [turn_matrix(each.rotation, self._mode) @ (self._middle * each.scale) for each in launches]
        starts = np.array([each.location for each in launches]) + arms
        velocities = np.array([np.multiply(each.direction, each.speed) for each in launches])
        places, order, steps = starts.copy(), np.argsort(times, kind="stable"), 2.0 * reaches.max() * self._lattice
        # For the bodies of a burst, the places before this one are taken.
        tried: dict[tuple[float, ...], int] = {}
        for count, number in enumerate(order.tolist()):
            earlier = order[:count][ends[order[:count]] > times[number]]
            ages = (times[number] - times[earlier])[:, None]
            others = places[earlier] + (velocities[earlier] + 0.5 * self._gravity * ages) * ages
            start, reach = starts[number], float(reaches[number])
            burst, least = (
                (times[number], *np.rint(start / reaches.max())),
                (1.0 - FIT / 2.0) * (reach + reaches[earlier]),
            )
            for step in range(tried.get(burst, 0), len(steps)):
                tried[burst], place = step, start + steps[step]
                if (np.linalg.norm(others - place, axis=1) >= least).all() and self._is_open(start, steps[step], reach):
                    places[number] = place
                    break
            yield
        moved = np.array([each.location for each in launches]) + (places - starts)
        stored = moved.astype(np.float32).tolist()
        return [each._replace(location=tuple(place)) for each, place in zip(launches, stored, strict=True)]

    def _is_open(self, start: Floats, way: Floats, reach: float) -> bool:
        """Whether a solid has room at the end of this way from its start, and no collider lies between."""
        if not (way.any() and self._world.triangle_count):
            return True
        if Sphere(self._world, reach).overlaps(as_vec((start + way).tolist())):
            return False
        return Sphere(self._world, _PROBE * reach).sweep(Arc(as_vec(start.tolist()), as_vec(way.tolist()))) is None


def _lattice(free: Vec) -> Floats:
    """Returns the points of a unit lattice along the free axes, the nearest first."""
    furthest = round((2 * _FURTHEST) ** (3 / max(sum(free), 1.0)) / 2)
    rows = [np.arange(-furthest, furthest + 1.0) if is_free else np.zeros(1) for is_free in free]
    points = np.stack(np.meshgrid(*rows, indexing="ij"), axis=-1).reshape(-1, 3)
    nearest: Floats = points[np.argsort(np.linalg.norm(points, axis=1), kind="stable")]
    return nearest
