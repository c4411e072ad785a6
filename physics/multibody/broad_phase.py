"""The broad phase between bodies: a swept bounding box round each one's path, from now to its horizon.

The box of a long flight meets many others that pass at other times. But two bodies in free flight have one
acceleration, so each moves on a straight line as the other sees it. With p and v their relative position and velocity,
that line passes within a distance r only if |p x v| <= r |v|. This rules out nearly all of those.
"""

import math
from array import array
from collections.abc import Iterable, Sequence
from struct import Struct

import numpy as np
from numpy.typing import NDArray

from ..core.arcs import Arc, Box
from ..core.arrays import Flags, Indices
from ..core.tolerances import TINY
from ..core.vectors import ZERO, Vec, add, add_scaled
from ..stepped.traveller import Traveller
from .schedule import Schedule

# A count: with more boxes met than this, the test of the lines saves time.
_FEW = 4
# A share of r that is added to it. It is far more than rounding can take from the products.
_SLACK = 1.01
# A flight with a position or a velocity beyond this goes by its box alone, since the products could overflow.
_VAST = 1e30
# For a box's six limits: the places of those that they are compared with.
_OPPOSITE = (3, 4, 5, 0, 1, 2)
# The signs of the squares in |p x v|² - |r v|², and then one that lets a path that is no free flight pass.
_SIGNS = np.array((1.0, 1.0, 1.0, -1.0, -1.0, -1.0, -1.0))
# numpy compares with an array more quickly than with a number.
_NOUGHT = np.zeros(())
# The line of a path that is no free flight. Its last entry makes that last square outweigh all the others.
_NO_FLIGHT = (*[0.0] * 10, 1e150)
# The bytes of one line, and of the matrix that gives the seven terms from it. To pack them is quicker than numpy is.
_LINE, _TERMS = Struct("11d"), Struct("77d")

# A free flight: its position x, y, z and its velocity u, v, w as they would have been at time 0, its reach and its end.
_Flight = tuple[float, float, float, float, float, float, float, float]


class BroadPhase:
    """It compares one path with all the others at once, in numpy."""

    def __init__(self, schedules: Sequence[Schedule]) -> None:
        self._schedules, self._bodies = schedules, [schedule.body for schedule in schedules]
        # In columns: the lowest coordinates, and the highest negated, so that one comparison serves for all six.
        # Rounding to float32 keeps their order, so no meeting is lost by it. That holds for what becomes infinite too.
        # They are written through an `array`, which is quicker than numpy, and does not warn of that.
        self._sides = array("f", [math.nan]) * (6 * len(schedules))
        self._boxes = np.frombuffer(self._sides, np.float32).reshape(6, len(schedules))
        # The limits that a box must not pass if it is to meet the one that is asked about, and the same as a column.
        self._limits = array("f", [0.0]) * 6
        self._limits_column = np.frombuffer(self._limits, np.float32).reshape(6, 1)
        # In rows, for a free flight: p and v as they would have been at time 0, p x v, 1 and 0.
        self._lines, self._terms = np.zeros((len(schedules), 11)), np.zeros((11, 7))
        self._line_bytes, self._term_bytes = self._lines.data, self._terms.data
        # For each body: its box while it is listed, and its flight if its latest path is one.
        self._listed: list[Box | None] = [None] * len(schedules)
        self._flights: list[_Flight | None] = [None] * len(schedules)
        #: A path is a free flight if it is one arc with this acceleration.
        self.gravity = self._bodies[0].gravity if schedules else None
        self._widest = 0.0

    def update(self, body: Traveller, arcs: Sequence[Arc], reach: float) -> None:
        """Gives a body the bounds of all that is within `reach` of these arcs."""
        if body.segment != ZERO:
            # The box takes in a capsule's upper centre too. The test of the lines is for spheres.
            arcs = [*arcs, *(arc._replace(position=add(arc.position, body.segment)) for arc in arcs)]
        number, arc, flight = body.number, arcs[0], None
        box, line = arc.box(reach), _NO_FLIGHT
        if len(arcs) > 1:
            sides = list(zip(*(arc.box(reach) for arc in arcs), strict=True))
            box = (*map(min, sides[:3]), *map(max, sides[3:]))
        elif arc.acceleration == self.gravity:
            (x, y, z), (u, v, w) = arc.position_at(-arc.start), arc.velocity_at(-arc.start)
            if math.hypot(x, y, z, u, v, w) < _VAST:
                flight = x, y, z, u, v, w, reach, arc.start + arc.duration
                line = x, y, z, u, v, w, y * w - z * v, z * u - x * w, x * v - y * u, 1.0, 0.0
        _LINE.pack_into(self._line_bytes, number * _LINE.size, *line)
        x, y, z, a, b, c = self._listed[number] = box
        self._sides[number :: len(self._bodies)] = array("f", (x, y, z, -a, -b, -c))
        self._flights[number] = flight
        if reach > self._widest:
            self._widest = reach

    def remove(self, bodies: Sequence[Traveller]) -> None:
        """Gives these bodies a box that meets no other, not even one without bounds."""
        for body in bodies:
            self._sides[body.number], self._listed[body.number] = math.nan, None

    def holds(self, body: Traveller) -> bool:
        return self._listed[body.number] is not None

    def within(self, box: Box) -> list[Traveller]:
        """Returns the bodies whose boxes meet this one."""
        return [self._bodies[number] for number in self._meeting_box(box).tolist()]

    def around(self, point: Vec, reach: float, time: float, bodies: Iterable[Traveller]) -> list[Traveller]:
        """Returns those of `bodies` that are listed, but for flights that are out of reach of a point at this time."""
        # The lines of the flights leave out the fall that they all share.
        px, py, pz = add_scaled(point, self.gravity or ZERO, -0.5 * time * time)
        found = []
        for body in bodies:
            if not self._listed[body.number]:
                continue
            if flight := self._flights[body.number]:
                x, y, z, u, v, w, its_reach, _ = flight
                if math.hypot(x + u * time - px, y + v * time - py, z + w * time - pz) > reach + its_reach:
                    continue
            found.append(body)
        return found

    def _meeting_box(self, box: Box) -> Indices:
        x, y, z, a, b, c = box
        self._limits[:] = array("f", (a, b, c, -x, -y, -z))
        return self._meeting(self._limits_column).nonzero()[0]

    def _meeting(self, limits: NDArray[np.float32]) -> Flags:
        meeting: Flags = np.logical_and.reduce(self._boxes <= limits)
        return meeting

    def pairs(self, bodies: Sequence[Traveller], time: float) -> list[tuple[Traveller, Traveller]]:
        """Pairs each of `bodies` with each body outside them that it may meet, and may come near from `time` on."""
        found = self._pairs_of_one(bodies[0], time) if len(bodies) == 1 else self._pairs_of_several(bodies)
        schedules = self._schedules
        return [
            (a, b)
            for a, b in found
            if a.layers & b.layers
            and b.number not in schedules[a.number].fixed_neighbours
            and a.number not in schedules[b.number].fixed_neighbours
        ]

    def _pairs_of_one(self, body: Traveller, time: float) -> list[tuple[Traveller, Traveller]]:
        number, flights = body.number, self._flights
        box, ours = self._listed[number], flights[number]
        assert box
        numbers = self._meeting_box(box)
        if ours and len(numbers) > _FEW:
            numbers = numbers[self._passing(numbers, ours)]
        return [
            (body, self._bodies[other])
            for other in numbers.tolist()
            if other != number and (not (ours and (theirs := flights[other])) or _come_near(ours, theirs, time))
        ]

    def _pairs_of_several(self, bodies: Sequence[Traveller]) -> list[tuple[Traveller, Traveller]]:
        ours = [body.number for body in bodies]
        limits = -self._boxes.take(ours, axis=1)[_OPPOSITE, :]
        near = self._meeting(limits.max(axis=1, keepdims=True))
        near[ours] = False
        theirs = near.nonzero()[0]
        meeting = np.logical_and.reduce(self._boxes.take(theirs, axis=1)[:, None] <= limits[..., None])
        rows, columns = meeting.nonzero()
        return [(bodies[i], self._bodies[j]) for i, j in zip(rows.tolist(), theirs[columns].tolist(), strict=True)]

    def _passing(self, numbers: Indices, flight: _Flight) -> Flags:
        """Whether each of these bodies' lines passes near this flight's. Both p x v and r v are linear in its row."""
        x, y, z, u, v, w, reach, _ = flight
        a, b, c, r = y * w - z * v, z * u - x * w, x * v - y * u, _SLACK * (reach + self._widest)
        # A row for each entry of a line, and a column for each term.
        # fmt: off
        _TERMS.pack_into(
            self._term_bytes, 0,
            0.0, w,   -v,  0.0,    0.0,    0.0,    0.0,
            -w,  0.0, u,   0.0,    0.0,    0.0,    0.0,
            v,   -u,  0.0, 0.0,    0.0,    0.0,    0.0,
            0.0, -z,  y,   r,      0.0,    0.0,    0.0,
            z,   0.0, -x,  0.0,    r,      0.0,    0.0,
            -y,  x,   0.0, 0.0,    0.0,    r,      0.0,
            1.0, 0.0, 0.0, 0.0,    0.0,    0.0,    0.0,
            0.0, 1.0, 0.0, 0.0,    0.0,    0.0,    0.0,
            0.0, 0.0, 1.0, 0.0,    0.0,    0.0,    0.0,
            a,   b,   c,   -r * u, -r * v, -r * w, 0.0,
            0.0, 0.0, 0.0, 0.0,    0.0,    0.0,    1.0,
        )
        # fmt: on
        terms = self._lines.take(numbers, 0).dot(self._terms)
        terms *= terms
        passing: Flags = terms.dot(_SIGNS) <= _NOUGHT
        return passing


def _come_near(ours: _Flight, theirs: _Flight, time: float) -> bool:
    """Whether two flights come within reach of each other, from this time until either ends."""
    x, y, z, u, v, w, our_reach, our_end = ours
    tx, ty, tz, tu, tv, tw, their_reach, their_end = theirs
    x, y, z, u, v, w = tx - x, ty - y, tz - z, tu - u, tv - v, tw - w
    nearest = -(x * u + y * v + z * w) / (u * u + v * v + w * w + TINY)
    if nearest > time:
        time = max(time, min(nearest, our_end, their_end))
    return math.hypot(x + u * time, y + v * time, z + w * time) <= _SLACK * (our_reach + their_reach)
