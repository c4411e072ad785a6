"""When a finished path enters a trigger and leaves it: at first touch, and once the sphere is wholly outside."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ..core.arcs import Arc, number_at, parts_between, travel_time
from ..core.arrays import Floats
from ..core.model import Crossing, Trajectory
from ..core.tolerances import CLEAR_SKINS, SKIN
from ..core.vectors import ZERO, Vec, length, scale, unit
from .moving_meshes import MovingMesh

# In radii. While it touches, it is looked at this often: a shorter time outside would be a gap of under 1 %.
_BETWEEN_LOOKS = 0.25
_HALVINGS = 36
# Off all axes and diagonals, and no three on one side.
_RAYS = np.array(((0.83, 0.47, 0.31), (-0.71, -0.59, 0.37), (0.43, -0.67, -0.61), (-0.53, 0.73, -0.41)))
# A closed shell winds once round a point inside it, less rounding and pinholes.
_WOUND = 0.99


def crossings(trajectory: Trajectory, radius: float, trigger: MovingMesh) -> list[Crossing]:
    return list(_Watch(trajectory.arcs, radius, trigger).crossings(trajectory))


class _Watch:
    def __init__(self, arcs: list[Arc], radius: float, trigger: MovingMesh) -> None:
        self._arcs, self._radius, self._trigger, self._skin = arcs, radius, trigger, SKIN * radius

    def crossings(self, trajectory: Trajectory) -> Iterator[Crossing]:
        arcs = self._arcs
        first, last = arcs[0].start, arcs[-1].start + arcs[-1].duration
        leaps = [
            arc.start for before, arc in pairwise(arcs if trajectory.jumps else ()) if before.start in trajectory.jumps
        ]
        jumps = sorted({time for time in (*leaps, *self._trigger.jumps) if first < time < last})
        is_in = False
        for start, end in pairwise((first, *jumps, last)):
            if is_in != (self._touches(start, self._radius - self._skin) or self._is_inside(start)):
                yield self._crossing(start, is_in := not is_in)
            time: float | None = start
            end = math.nextafter(end, -math.inf) if end < last else end
            while time is not None:
                time = self._leaves(time, end) if is_in else self._next_touch(time, end)
                if time is not None:
                    yield self._crossing(time, is_in := not is_in)

    def _arc_at(self, time: float) -> Arc:
        return self._arcs[number_at(self._arcs, time)].from_time(time)

    def _touches(self, time: float, reach: float) -> bool:
        return bool(self._trigger.touches(self._arc_at(time).position, time, reach))

    def _is_inside(self, time: float) -> bool:
        centre, box = self._arc_at(time).position, self._trigger.box
        if not all(box[axis] <= centre[axis] <= box[axis + 3] for axis in range(3)):
            return False
        return _encloses(self._trigger.corners_at(time) - centre)

    def _next_touch(self, start: float, end: float) -> float | None:
        for arc in parts_between(self._arcs, start, end):
            if (time := self._trigger.sweep(arc, self._radius, self._skin)) is not None:
                return time
        return None

    def _leaves(self, time: float, end: float) -> float | None:
        radius, reach, touched = self._radius, self._radius + CLEAR_SKINS * self._skin, time
        while True:
            if not self._touches(time, reach):
                if not self._is_inside(time):
                    return self._last_touch(touched, time)
                if (touch := self._next_touch(time, end)) is None:
                    return None
                time = touch
            if time >= end:
                return None
            arc, touched = self._arc_at(time), time
            arc = arc.cut(
                min(arc.duration, end - time, travel_time(_BETWEEN_LOOKS * radius, 0.0, length(arc.acceleration)))
            )
            calm = self._trigger.calm_until(arc, radius, _BETWEEN_LOOKS * radius, _BETWEEN_LOOKS * radius)
            time = max(min(time + arc.duration, math.inf if calm is None else calm), math.nextafter(time, math.inf))

    def _last_touch(self, touching: float, clear: float) -> float:
        for _ in range(_HALVINGS):
            middle = 0.5 * (touching + clear)
            touching, clear = (middle, clear) if self._touches(middle, self._radius) else (touching, middle)
        return clear

    def _crossing(self, time: float, enters: bool) -> Crossing:
        arc, trigger = self._arc_at(time), self._trigger
        touches = trigger.touches(arc.position, time, self._radius * (1.0 + _BETWEEN_LOOKS))
        if contact := min(touches, key=lambda touch: touch.distance, default=None):
            speed = abs(contact.closing_speed(arc.velocity))
            return Crossing(time, contact.point, contact.normal, speed, trigger.name, enters)
        backwards: Vec = unit(scale(arc.velocity, -1.0)) if arc.velocity != ZERO else (0.0, 0.0, 1.0)
        return Crossing(time, arc.position, backwards, length(arc.velocity), trigger.name, enters)


def _encloses(corners: Floats) -> bool:
    """Whether these triangles enclose the origin.

    Winding is right for shells that overlap, and counting crossings for faces that are turned at random.
    """
    a, b, c = np.moveaxis(corners, 1, 0)
    sides = np.array((np.cross(b, c), np.cross(c, a), np.cross(a, b)))
    volume = (a * sides[0]).sum(axis=1)
    (x, y, z), (ab, bc, ca) = (
        np.linalg.norm((a, b, c), axis=2),
        ((p * q).sum(axis=1) for p, q in ((a, b), (b, c), (c, a))),
    )
    if abs(np.arctan2(volume, x * y * z + ab * z + bc * x + ca * y).sum()) > _WOUND * math.tau:
        return True
    pierced = ((sides @ _RAYS.T) * volume[:, None] > 0.0).all(axis=0)
    return bool((pierced.sum(axis=0) % 2).all())
