"""The heap's broad phase against colliders: the triangles that each ball may touch in a step."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.tolerances import STEP_BEND, TINY
from ..core.vector_arrays import size
from ..queries.triangle_arrays import Triangles
from ..stepped.traveller import Traveller
from .balls import Balls
from .collider_table import ColliderTable, corner_motion_at
from .neighbours import Neighbours


class Candidates(NamedTuple):
    """Triangles, each with a ball that it is near."""

    #: Three rows: the ball's number, the place in `Colliders.parts`, and the triangle's index in its collider.
    labels: Indices
    triangles: Triangles

    def take(self, chosen: Indices) -> "Candidates":
        return Candidates(self.labels.take(chosen, axis=1), self.triangles.take(chosen))

    @classmethod
    def joined(cls, parts: Sequence["Candidates"]) -> "Candidates":
        if len(parts) == 1:
            return parts[0]
        labels, tables = zip(*((part.labels, part.triangles.table) for part in parts), strict=True)
        return cls(np.concatenate(labels, axis=1), Triangles(np.concatenate(tables, axis=1)))


class MovingCandidates(NamedTuple):
    """The same for movers. `motion` is as from `corner_motion`, at the start of the step."""

    labels: Indices
    motion: Floats

    def of_awake(self, balls: Balls) -> "MovingCandidates | None":
        """Returns those that are near a ball which is awake, if there are any."""
        chosen = np.flatnonzero(balls.is_awake[self.labels[0]])
        if len(chosen) == self.labels.shape[1]:
            return self
        return (
            MovingCandidates(self.labels.take(chosen, axis=1), self.motion.take(chosen, axis=3))
            if len(chosen)
            else None
        )

    def stirred(self) -> Indices:
        """Returns the balls that are near a triangle which really moves."""
        numbers: Indices = self.labels[0, self.motion[1:].any(axis=(0, 1, 2))]
        return numbers

    def longest_step(self, balls: Balls, most_travel: float) -> float:
        """Returns how long the triangles may count as shifting without a turn, and by up to `most_travel` radii."""
        numbers, (corners, velocities, accelerations) = self.labels[0], self.motion
        radius = balls.radius[numbers]
        speed = size(velocities - balls.motion[:3].take(numbers, axis=1)[:, None]).max(axis=0)
        edges, stretching = (size(each - np.roll(each, 1, axis=1)) for each in (corners, velocities))
        turning = (stretching / np.maximum(edges, TINY)).max(axis=0)
        bending = size(accelerations).max(axis=0) + 2.0 * turning * speed
        return 1.0 / max(
            float((speed / radius).max()) / most_travel, math.sqrt((bending / radius).max() / (8.0 * STEP_BEND)), TINY
        )


class Colliders(ColliderTable):
    """All that the members can meet besides each other. Still triangles are listed for as long as a ball's margin."""

    def __init__(self, balls: Balls, neighbours: Neighbours) -> None:
        super().__init__(len(balls.radius))
        self._balls, self._neighbours = balls, neighbours
        self.still = Candidates(np.zeros((3, 0), np.intp), Triangles.of(np.zeros((3, 3, 0))))

    def add_those_of(self, body: Traveller, number: int) -> None:
        """Makes the ball `number` meet this body's world and its movers."""
        self.add(body.world, number)
        for mover in body.contacts.movers:
            self.add(mover, number)

    def relist(self, numbers: Indices) -> None:
        """Finds the still triangles within the new margins of these balls."""
        balls, is_kept = self._balls, self._balls.is_member.copy()
        is_kept[numbers] = False
        found = [self.still.take(np.flatnonzero(is_kept[self.still.labels[0]]))]
        for world, (first, meets) in self.worlds.items():
            own = numbers[meets[numbers]]
            centres, reaches = (
                self._neighbours.anchors.take(own, axis=1),
                balls.radius[own] + self._neighbours.margins[own],
            )
            columns, indices = world.near_many(centres, reaches)
            if len(columns):
                labels = np.array((own[columns], first + world.parts_of(indices), indices))
                near = Candidates(labels, Triangles.of(np.ascontiguousarray(world.corners(indices).T)))
                distances = near.triangles.closest(centres.take(columns, axis=1)).distance
                found.append(near.take(np.flatnonzero(distances <= reaches[columns])))
        self.still = Candidates.joined(found)

    def moving(self, start: float, end: float) -> MovingCandidates | None:
        """Returns the movers' triangles that come within the members' margins, in a time that no piece ends in."""
        balls, neighbours, found = self._balls, self._neighbours, []
        for mover in self.movers_at(start, neighbours.box):
            (first, meets), piece = self.movers[mover], mover.piece_at(start)
            own = np.flatnonzero(meets & balls.is_member)
            reaches = balls.radius[own] + neighbours.margins[own]
            columns, indices = mover.near_many(piece, neighbours.anchors.take(own, axis=1), reaches, start, end)
            if len(columns):
                labels = np.array((own[columns], first + mover.parts_of(indices), indices))
                found.append((labels, corner_motion_at(mover, indices, start)))
        if not found:
            return None
        return MovingCandidates(*(np.concatenate(each, axis=-1) for each in zip(*found, strict=True)))
