"""The broad phase between bodies: a swept bounding box round each one's path, from now to its horizon."""

import math
from collections.abc import Sequence

import numpy as np

from ..core.arcs import Arc, Box
from ..core.arrays import Flags, Floats
from ..stepped.traveller import Traveller
from .schedule import Schedule


class BroadPhase:
    """It compares one box with all the others at once, in numpy."""

    def __init__(self, schedules: Sequence[Schedule]) -> None:
        self._schedules, self._bodies = schedules, [schedule.body for schedule in schedules]
        # In columns: the lowest coordinates, and the highest negated, so that one comparison serves for all six.
        self._boxes = np.full((6, len(schedules)), math.inf)

    def update(self, body: Traveller, arcs: Sequence[Arc], reach: float) -> None:
        """Gives a body the box of all that is within `reach` of these arcs."""
        box = arcs[0].box(reach)
        if len(arcs) > 1:
            sides = list(zip(*(arc.box(reach) for arc in arcs), strict=True))
            box = (*map(min, sides[:3]), *map(max, sides[3:]))
        self._boxes[:, body.number] = box[0], box[1], box[2], -box[3], -box[4], -box[5]

    def remove(self, bodies: Sequence[Traveller]) -> None:
        """Gives these bodies a box that meets no other."""
        self._boxes[0, [body.number for body in bodies]] = math.inf

    def within(self, box: Box) -> list[Traveller]:
        """Returns the bodies whose boxes meet this one."""
        limits = np.array((*box[3:], -box[0], -box[1], -box[2]))
        return [self._bodies[number] for number in self._meeting(limits).nonzero()[0].tolist()]

    def _meeting(self, limits: Floats) -> Flags:
        meeting: Flags = np.logical_and.reduce(self._boxes <= limits[:, None])
        return meeting

    def pairs(self, bodies: Sequence[Traveller]) -> list[tuple[Traveller, Traveller]]:
        """Pairs each of `bodies` with each body outside them that it may meet, and whose box meets its own."""
        if len(bodies) == 1:
            x, y, z, a, b, c = self._boxes[:, bodies[0].number].tolist()
            found = [(bodies[0], other) for other in self.within((x, y, z, -a, -b, -c)) if other is not bodies[0]]
        else:
            ours = [body.number for body in bodies]
            limits = -self._boxes.take(ours, axis=1)[(3, 4, 5, 0, 1, 2), :]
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
