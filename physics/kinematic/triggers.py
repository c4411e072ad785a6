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

# In radii: how far a sphere that touches a trigger moves between two checks. An exit that fits between two is missed,
# but it would be a gap of under 1 % of the radius.
_CHECK_SPACING = 0.25
# A count: the halvings of the time between two checks that place an exit.
_BISECTIONS = 36
# The directions of the rays whose crossings are counted: off all axes and diagonals, and no three on one side.
_RAYS = np.array(((0.83, 0.47, 0.31), (-0.71, -0.59, 0.37), (0.43, -0.67, -0.61), (-0.53, 0.73, -0.41)))
# The least winding number that counts as inside. A closed shell gives 1, less rounding and pinholes.
_LEAST_WINDING = 0.99


def crossings(trajectory: Trajectory, radius: float, trigger: MovingMesh) -> list[Crossing]:
    """Returns every entry into the trigger and exit from it, in order of time. A start inside is an entry."""
    return list(_CrossingFinder(trajectory.arcs, radius, trigger).crossings(trajectory))


def entries(trajectory: Trajectory, radius: float, trigger: MovingMesh) -> Iterator[Crossing]:
    """Yields the entries among `crossings`, and looks no further than it is asked to."""
    return (each for each in _CrossingFinder(trajectory.arcs, radius, trigger).crossings(trajectory) if each.enters)


def holds_sphere(trigger: MovingMesh, centre: Vec, radius: float, time: float) -> bool:
    """Whether the trigger encloses the centre at this time. One that encloses nothing need only be touched."""
    corners = trigger.faces_at(time)
    if not len(corners) or encloses(corners - centre):
        return bool(len(corners))
    return bool(trigger.touches(centre, time, radius)) and not encloses(corners - corners.mean(axis=(0, 1)))


class _CrossingFinder:
    """Follows one sphere's arcs past one trigger. The sphere is in it while it touches it or is enclosed by it."""

    def __init__(self, arcs: list[Arc], radius: float, trigger: MovingMesh) -> None:
        self._arcs, self._radius, self._trigger, self._skin = arcs, radius, trigger, SKIN * radius

    def crossings(self, trajectory: Trajectory) -> Iterator[Crossing]:
        """Yields entries and exits in turn. Wherever the body or the trigger jumps, it tests afresh which holds."""
        arcs = self._arcs
        first, last = arcs[0].start, arcs[-1].start + arcs[-1].duration
        body_jumps = [
            arc.start for before, arc in pairwise(arcs if trajectory.jumps else ()) if before.start in trajectory.jumps
        ]
        jumps = sorted({time for time in (*body_jumps, *self._trigger.jumps) if first < time < last})
        is_in = False
        for start, end in pairwise((first, *jumps, last)):
            if is_in != (self._touches(start, self._radius - self._skin) or self._is_inside(start)):
                yield self._crossing(start, is_in := not is_in)
            time: float | None = start
            end = math.nextafter(end, -math.inf) if end < last else end
            while time is not None:
                time = self._exit_time(time, end) if is_in else self._next_touch(time, end)
                if time is not None:
                    yield self._crossing(time, is_in := not is_in)

    def _arc_at(self, time: float) -> Arc:
        return self._arcs[number_at(self._arcs, time)].from_time(time)

    def _touches(self, time: float, reach: float) -> bool:
        return bool(self._trigger.touches(self._arc_at(time).position, time, reach))

    def _is_inside(self, time: float) -> bool:
        """Whether the trigger encloses the centre at this time, or crosses a capsule's axis."""
        centre, box = self._arc_at(time).position, self._trigger.box
        if not all(box[axis] <= centre[axis] <= box[axis + 3] for axis in range(3)):
            return False
        if self._trigger.segment != ZERO and self._trigger.on_axis(centre, time, self._skin):
            return True
        return encloses(self._trigger.faces_at(time) - centre)

    def _next_touch(self, start: float, end: float) -> float | None:
        """Returns when the sphere first touches the trigger between these times, or None."""
        for arc in parts_between(self._arcs, start, end):
            if (time := self._trigger.sweep(arc, self._radius, self._skin)) is not None:
                return time
        return None

    def _exit_time(self, time: float, end: float) -> float | None:
        """Returns when a sphere that is in the trigger at `time` is wholly outside, or None if not by `end`."""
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
                min(arc.duration, end - time, travel_time(_CHECK_SPACING * radius, 0.0, length(arc.acceleration)))
            )
            calm = self._trigger.calm_until(arc, radius, _CHECK_SPACING * radius, _CHECK_SPACING * radius)
            time = max(min(time + arc.duration, math.inf if calm is None else calm), math.nextafter(time, math.inf))

    def _last_touch(self, touching: float, clear: float) -> float:
        """Returns when the sphere stops touching, by bisection between a time at which it does and one when not."""
        for _ in range(_BISECTIONS):
            middle = 0.5 * (touching + clear)
            touching, clear = (middle, clear) if self._touches(middle, self._radius) else (touching, middle)
        return clear

    def _crossing(self, time: float, enters: bool) -> Crossing:
        """Makes the event, at the nearest contact. With none near, it is at the centre and faces against the motion."""
        arc, trigger = self._arc_at(time), self._trigger
        touches = trigger.touches(arc.position, time, self._radius * (1.0 + _CHECK_SPACING))
        if contact := min(touches, key=lambda touch: touch.distance, default=None):
            speed = abs(contact.closing_speed(arc.velocity))
            met = trigger.on_axis(contact.point, time, self._skin) if trigger.segment != ZERO else []
            return Crossing(time, met[0][1] if met else contact.point, contact.normal, speed, trigger.name, enters)
        backwards: Vec = unit(scale(arc.velocity, -1.0)) if arc.velocity != ZERO else (0.0, 0.0, 1.0)
        return Crossing(time, arc.position, backwards, length(arc.velocity), trigger.name, enters)


def encloses(corners: Floats) -> bool:
    """Whether these triangles enclose the origin, by either of two tests.

    The winding number is right for shells that overlap. The parity of ray crossings is right for faces that are
    flipped at random.
    """
    a, b, c = np.moveaxis(corners, 1, 0)
    sides = np.array((np.cross(b, c), np.cross(c, a), np.cross(a, b)))
    volume = (a * sides[0]).sum(axis=1)
    (x, y, z), (ab, bc, ca) = (
        np.linalg.norm((a, b, c), axis=2),
        ((p * q).sum(axis=1) for p, q in ((a, b), (b, c), (c, a))),
    )
    # Each term is half the solid angle of a triangle, by the formula of Van Oosterom and Strackee.
    if abs(np.arctan2(volume, x * y * z + ab * z + bc * x + ca * y).sum()) > _LEAST_WINDING * math.tau:
        return True
    pierced = ((sides @ _RAYS.T) * volume[:, None] > 0.0).all(axis=0)
    return bool((pierced.sum(axis=0) % 2).all())
