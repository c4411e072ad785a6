"""The broad phase between bodies: a swept bounding box round each one's path, from now to its horizon.

The box of a long flight meets many others that pass at other times. But two bodies in free flight have one
acceleration, so each moves on a straight line as the other sees it. With p and v their relative position and velocity,
that line passes within a distance r only if |p x v| <= r |v|. This rules out nearly all of those.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..core.arcs import Arc, Box
from ..core.arrays import Flags, Indices
from ..core.tolerances import TINY
from ..stepped.traveller import Traveller
from .schedule import Schedule

# A count: with more boxes met than this, the test of the lines saves time.
_FEW = 4
# A share of r that is added to it. It is far more than rounding can take from the products.
_SLACK = 1.01
# For a box's six limits: the places of those that they are compared with.
_OPPOSITE = (3, 4, 5, 0, 1, 2)
# The signs of the squares in |p x v|² - |r v|², and then one that lets a path that is no free flight pass.
_SIGNS = np.array((1.0, 1.0, 1.0, -1.0, -1.0, -1.0, -1.0))
# The matrix that gives those seven terms from a body's line. Each 2 stands for an entry that depends on the flight.
_TERMS = np.array(
    [
        [0, 2, 2, 0, 2, 2, 1, 0, 0, 2, 0],
        [2, 0, 2, 2, 0, 2, 0, 1, 0, 2, 0],
        [2, 2, 0, 2, 2, 0, 0, 0, 1, 2, 0],
        [0, 0, 0, 2, 0, 0, 0, 0, 0, 2, 0],
        [0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0],
        [0, 0, 0, 0, 0, 2, 0, 0, 0, 2, 0],
        [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1],
    ],
    np.float64,
)
_VARYING = np.flatnonzero(_TERMS == 2)
_NO_FLIGHT = (*[0.0] * 10, 1e150)


class BroadPhase:
    """It compares one path with all the others at once, in numpy."""

    def __init__(self, schedules: Sequence[Schedule]) -> None:
        self._schedules, self._bodies = schedules, [schedule.body for schedule in schedules]
        # In columns: the lowest coordinates, and the highest negated, so that one comparison serves for all six.
        # Rounding to float32 keeps their order, so no meeting is lost by it.
        self._boxes = np.full((6, len(schedules)), math.inf, np.float32)
        # In rows, for a free flight: p and v as they would have been at time 0, p x v, 1 and 0.
        self._lines = np.zeros((len(schedules), 11))
        # For each body that is listed: the limits that another's box must not pass. And any line, reach and end.
        self._limits: list[Box | None] = [None] * len(schedules)
        self._flights: list[tuple[float, ...] | None] = [None] * len(schedules)
        #: A path is a free flight if it is one arc with this acceleration.
        self.gravity = self._bodies[0].gravity if schedules else None
        self._widest, self._terms = 0.0, _TERMS.copy()

    def update(self, body: Traveller, arcs: Sequence[Arc], reach: float) -> None:
        """Gives a body the bounds of all that is within `reach` of these arcs."""
        number, box, flight = body.number, arcs[0].box(reach), None
        if len(arcs) > 1:
            sides = list(zip(*(arc.box(reach) for arc in arcs), strict=True))
            box = (*map(min, sides[:3]), *map(max, sides[3:]))
        elif (arc := arcs[0]).acceleration == self.gravity:
            (x, y, z), (u, v, w) = arc.position_at(-arc.start), arc.velocity_at(-arc.start)
            flight = x, y, z, u, v, w, y * w - z * v, z * u - x * w, x * v - y * u
        if flight or self._flights[number] or not self._limits[number]:
            self._lines[number] = (*flight, 1.0, 0.0) if flight else _NO_FLIGHT
        x, y, z, a, b, c = box
        self._boxes[:, number], self._limits[number] = (x, y, z, -a, -b, -c), (a, b, c, -x, -y, -z)
        self._flights[number], self._widest = (
            flight and (*flight, reach, arc.start + arc.duration),
            max(self._widest, reach),
        )

    def remove(self, bodies: Sequence[Traveller]) -> None:
        """Gives these bodies a box that meets no other."""
        for body in bodies:
            if self._limits[body.number]:
                self._boxes[0, body.number], self._limits[body.number] = math.inf, None

    def holds(self, body: Traveller) -> bool:
        return self._limits[body.number] is not None

    def within(self, box: Box) -> list[Traveller]:
        """Returns the bodies whose boxes meet this one."""
        limits = np.array((box[3], box[4], box[5], -box[0], -box[1], -box[2]), np.float32)
        return [self._bodies[number] for number in self._meeting(limits).nonzero()[0].tolist()]

    def _meeting(self, limits: NDArray[np.float32]) -> Flags:
        meeting: Flags = np.logical_and.reduce(self._boxes <= limits[:, None])
        return meeting

    def pairs(self, bodies: Sequence[Traveller], time: float) -> list[tuple[Traveller, Traveller]]:
        """Pairs each of `bodies` with each body outside them that it may meet, and may come near from `time` on."""
        if len(bodies) == 1:
            (body,) = bodies
            numbers = self._meeting(np.array(self._limits[body.number], np.float32)).nonzero()[0]
            if (flight := self._flights[body.number]) and len(numbers) > _FEW:
                numbers = numbers[self._passing(numbers, flight)]
            found = [
                (body, self._bodies[other]) for other in numbers.tolist() if self._may_pass(body.number, other, time)
            ]
        else:
            ours = [body.number for body in bodies]
            limits = -self._boxes.take(ours, axis=1)[_OPPOSITE, :]
            near = self._meeting(limits.max(axis=1))
            near[ours] = False
            theirs = near.nonzero()[0]
            meeting = np.logical_and.reduce(self._boxes.take(theirs, axis=1)[:, None] <= limits[..., None])
            rows, columns = meeting.nonzero()
            found = [(bodies[i], self._bodies[j]) for i, j in zip(rows.tolist(), theirs[columns].tolist(), strict=True)]
        schedules = self._schedules
        return [
            (a, b)
            for a, b in found
            if a.layers & b.layers
            and b.number not in schedules[a.number].fixed_neighbours
            and a.number not in schedules[b.number].fixed_neighbours
        ]

    def _may_pass(self, number: int, other: int, time: float) -> bool:
        """Whether two bodies may come within reach from this time on. Only for two flights is that known."""
        ours, theirs = self._flights[number], self._flights[other]
        if not (ours and theirs) or ours is theirs:
            return number != other
        x, y, z = theirs[0] - ours[0], theirs[1] - ours[1], theirs[2] - ours[2]
        u, v, w = theirs[3] - ours[3], theirs[4] - ours[4], theirs[5] - ours[5]
        nearest = -(x * u + y * v + z * w) / (u * u + v * v + w * w + TINY)
        time = max(time, min(nearest, ours[10], theirs[10]))
        return math.hypot(x + u * time, y + v * time, z + w * time) <= _SLACK * (ours[9] + theirs[9])

    def _passing(self, numbers: Indices, flight: tuple[float, ...]) -> Flags:
        """Whether each of these bodies' lines passes near this flight's. Both p x v and r v are linear in its row."""
        x, y, z, u, v, w, a, b, c, reach, _ = flight
        r = _SLACK * (reach + self._widest)
        self._terms.put(_VARYING, (-w, v, z, -y, a, w, -u, -z, x, b, -v, u, y, -x, c, r, -r * u, r, -r * v, r, -r * w))
        terms = self._terms.dot(self._lines.take(numbers, axis=0).T)
        terms *= terms
        passing: Flags = _SIGNS.dot(terms) <= 0.0
        return passing
