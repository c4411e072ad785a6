"""The colliders that some bodies in arrays can meet, with a number for each of their named surfaces."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..core.arcs import Box
from ..core.arrays import Flags, Floats, Indices
from ..core.model import Material
from ..geometry.world import World
from ..kinematic.collider import KinematicCollider, boxes_meet

Collider = World | KinematicCollider


class ColliderPart(NamedTuple):
    """One named surface of a collider."""

    owner: Collider
    name: str
    material: Material


class ColliderTable:
    """It grows as bodies join. `count` is the number of columns that the bodies' arrays have."""

    def __init__(self, count: int) -> None:
        self._count = count
        self.parts: list[ColliderPart] = []
        #: For each of those: how far its surface lies outside its triangles, and whether it stops bodies.
        self.thickness, self.stops = np.zeros(0), np.zeros(0, bool)
        #: For each collider: the place of its first part, and which bodies meet it.
        self.worlds: dict[World, tuple[int, Flags]] = {}
        self.movers: dict[KinematicCollider, tuple[int, Flags]] = {}

    def add(self, collider: Collider, numbers: Indices | int) -> None:
        """Makes these bodies meet a collider."""
        known: dict[Collider, tuple[int, Flags]] = self.worlds if isinstance(collider, World) else self.movers  # type: ignore[assignment]
        if collider not in known:
            parts = [ColliderPart(collider, *part) for part in zip(collider.names, collider.materials, strict=True)]
            first = self.add_parts(parts, 0.0 if isinstance(collider, World) else collider.thickness)
            known[collider] = first, np.zeros(self._count, bool)
        known[collider][1][numbers] = True

    def add_parts(self, parts: list[ColliderPart], thickness: float = 0.0) -> int:
        """Adds to `parts`, and returns the place of the first that is new."""
        self.parts += parts
        self.thickness = np.append(self.thickness, [thickness] * len(parts))
        self.stops = np.append(self.stops, np.array([part.material.stops for part in parts], bool))
        return len(self.parts) - len(parts)

    def next_change(self, time: float, box: Box) -> float:
        """Returns when a piece next ends or begins, of any mover that ever comes into the box."""
        later = (mover for mover in self.movers if time < mover.times[-1] and boxes_meet(box, mover.box))
        return min((mover.times[bisect_right(mover.times, time)] for mover in later), default=math.inf)

    def jumps_at(self, time: float, box: Box) -> bool:
        """Whether a mover that ever comes into the box jumps, appears or vanishes at this time."""
        return any(
            time == mover.times[-1] or time in mover.jumps for mover in self.movers if boxes_meet(box, mover.box)
        )

    def movers_at(self, time: float, box: Box) -> Iterator[KinematicCollider]:
        """Yields the movers that are there at this time, and that ever come into the box."""
        return (each for each in self.movers if each.times[0] <= time < each.times[-1] and boxes_meet(box, each.box))


def corner_motion_at(mover: KinematicCollider, triangles: Indices, time: float) -> Floats:
    """Returns what the mover's `corner_motion` does, but at this time."""
    piece = mover.piece_at(time)
    return advanced(mover.corner_motion(piece, triangles), time - mover.times[piece])


def advanced(motion: Floats, elapsed: float | Floats) -> Floats:
    """Returns positions, velocities and accelerations as they are so much later."""
    position, velocity, acceleration = motion
    position = position + (velocity + acceleration * (0.5 * elapsed)) * elapsed
    return np.array((position, velocity + acceleration * elapsed, acceleration))
