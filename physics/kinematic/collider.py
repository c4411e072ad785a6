"""The base class of kinematic colliders, with a sphere's queries against them. Times are the shared clock's."""

import math
from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

import numpy as np

from ..core.arcs import Arc, Box
from ..core.arrays import Floats, Indices
from ..core.model import Material
from ..core.triangle import Triangle
from ..core.vectors import ONES, Vec, add_scaled, length
from ..geometry.aabb_tree import columns_near, no_pairs
from ..queries.contacts import Contact
from .moving_triangle import MovingTriangle, Snapshot

# A count: a collider's cache of moving triangles is emptied when it holds more, to bound memory.
_CACHED_MOVING_TRIANGLES = 20_000
# A count. An arc that lasts for more pieces has them culled with numpy, whose overhead does not pay for fewer.
_FEW_PIECES = 8


def boxes_meet(a: Box, b: Box) -> bool:
    """Whether two AABBs overlap or touch."""
    return a[0] <= b[3] and a[3] >= b[0] and a[1] <= b[4] and a[4] >= b[1] and a[2] <= b[5] and a[5] >= b[2]


class PieceBounds(NamedTuple):
    """What bounds a mover in each piece of its time."""

    boxes: Floats  # a row for each piece: the lowest and then the highest corner of its AABB
    speeds: list[float]  # that none of its points exceeds
    moves: Sequence[bool]  # whether it moves, or starts with a jump


class KinematicCollider(ABC):
    """A collider whose motion is prescribed, so that no body can move it. It is called a mover for short.

    Its time is cut into pieces, in each of which every vertex is on one parabola. `times` bound the pieces.
    It may consist of several parts, each with its entry in `names` and in `materials`.
    """

    #: How far the surface lies outside the triangles.
    thickness = 0.0
    #: The times at which it jumps, appears or vanishes.
    jumps: Sequence[float] = ()

    def __init__(self, names: list[str], materials: list[Material], times: list[float], bounds: PieceBounds) -> None:
        (boxes, self._speeds, moves), self.names, self.materials, self.times = bounds, names, materials, times
        #: Those of its first part. Either all its parts stop bodies or none does, and a trigger's have one name.
        self.name, self.material = names[0], materials[0]
        self._box_table, self._boxes = boxes, [tuple(box) for box in boxes.tolist()]
        self.box: Box = (*boxes[:, :3].min(axis=0).tolist(), *boxes[:, 3:].max(axis=0).tolist())
        #: No point of it is ever faster than this.
        self.top_speed = max(self._speeds)
        self._moving_pieces = [number for number, flag in enumerate(moves) if flag]
        self._triangles: dict[tuple[int, int], MovingTriangle] = {}

    @abstractmethod
    def _corner_arcs(self, piece: int, index: int) -> Sequence[Arc]:
        """Returns the arcs of one triangle's corners during a piece."""

    @abstractmethod
    def corner_motion(self, piece: int, triangles: Indices) -> Floats:
        """Returns the motion of the triangles' corners at the start of a piece.

        The axes are: position, velocity and acceleration; x, y and z; the corner; the triangle.
        """

    @abstractmethod
    def _pairs_near(
        self, piece: int, centres: Floats, reaches: Floats, start: float, end: float
    ) -> tuple[Indices, Indices]:
        """Returns `near_many` for spheres that are near the piece's AABB. The reaches include the thickness."""

    @abstractmethod
    def _candidates_near(self, piece: int, point: Vec, time: float, reach: float) -> Sequence[int]:
        """Returns the triangles within `reach` of the point at this time, and perhaps others."""

    @abstractmethod
    def _candidates_along(self, piece: int, arc: Arc, reach: float) -> tuple[Sequence[int], float]:
        """Returns the triangles that may come within `reach` of the arc, and for how long that list is complete."""

    @abstractmethod
    def _calm_for(self, piece: int, arc: Arc, radius: float, travel: float, bend: float) -> float:
        """Returns the duration that `calm_until` allows, for an arc that lies within one piece."""

    def shading_of(self, triangle: Triangle) -> list[Vec] | None:
        """Returns the shading normals at the triangle's corners, or None if there are none."""
        return None

    def parts_of(self, triangles: Indices) -> Indices:
        """Returns each triangle's place in `names` and `materials`."""
        return np.zeros(len(triangles), np.intp)

    def part_of(self, triangle: Triangle) -> int:
        """Returns `parts_of` for one triangle."""
        return 0

    def name_of(self, triangle: Triangle) -> str:
        return self.names[self.part_of(triangle)]

    def material_of(self, triangle: Triangle) -> Material:
        return self.materials[self.part_of(triangle)]

    def piece_at(self, time: float) -> int:
        """Returns the number of the piece that holds this time, or of the nearest one."""
        return min(max(bisect_right(self.times, time) - 1, 0), len(self._boxes) - 1)

    def triangle(self, piece: int, index: int) -> MovingTriangle:
        """Returns one triangle with its motion during a piece."""
        found = self._triangles.get((piece, index))
        if found is None:
            if len(self._triangles) > _CACHED_MOVING_TRIANGLES:
                self._triangles.clear()
            found = self._triangles[piece, index] = MovingTriangle(self._corner_arcs(piece, index), index, self)
        return found

    def still_until(self, time: float) -> float:
        """Returns when it next moves: `time` if it is moving then, and its last time if it never does."""
        number = bisect_left(self._moving_pieces, self.piece_at(time))
        return (
            max(self.times[self._moving_pieces[number]], time) if number < len(self._moving_pieces) else self.times[-1]
        )

    def may_exceed(self, speed: float, start: float, end: float) -> bool:
        """Whether any point of it may be faster than `speed` from `start` to `end`, or just before."""
        if self.top_speed <= speed:
            return False
        return max(self._speeds[self.piece_at(math.nextafter(start, -math.inf)) : self.piece_at(end) + 1]) > speed

    def _parts(self, arc: Arc, reach: float) -> Iterator[tuple[int, Arc]]:
        """Yields the pieces in which the arc may come within reach, each with its part of the arc."""
        times, end, box = self.times, arc.start + arc.duration, arc.box(reach)
        if not boxes_meet(box, self.box) or end <= times[0] or arc.start >= times[-1]:
            return
        first, stop = self.piece_at(arc.start), min(bisect_left(times, end), len(self._boxes))
        pieces: Sequence[int] = range(first, stop)
        if len(pieces) > _FEW_PIECES:
            rows = self._box_table[first:stop]
            pieces = (
                first + np.flatnonzero(((rows[:, :3] <= box[3:]) & (rows[:, 3:] >= box[:3])).all(axis=1))
            ).tolist()
        for piece in pieces:
            part = arc.between(max(arc.start, times[piece]), min(end, times[piece + 1]))
            if boxes_meet(part.box(reach), self._boxes[piece]):
                yield piece, part

    def touches(
        self, centre: Vec, time: float, reach: float, free: Vec = ONES, arriving: bool = False
    ) -> list[Contact]:
        """Returns a contact, with the surface's velocity, for every triangle within `reach` at this time.

        Exactly between two pieces it takes the later one, or the earlier one if `arriving`.
        """
        piece = self.piece_at(math.nextafter(time, -math.inf) if arriving else time)
        (x, y, z), reach, found = centre, reach + self.thickness, []
        box = (x - reach, y - reach, z - reach, x + reach, y + reach, z + reach)
        if not (boxes_meet(box, self._boxes[piece]) and self.times[0] <= time <= self.times[-1]):
            return []
        for index in self._candidates_near(piece, centre, time, reach):
            snapshot = self.triangle(piece, index).at(time)
            dx, dy, dz, feature = snapshot.offset_to(x, y, z)
            if length((dx, dy, dz)) <= reach:
                contact = Contact.at(snapshot, feature, centre, (dx, dy, dz), free)
                contact.velocity = snapshot.velocity_of(contact.point)
                contact.point = add_scaled(contact.point, contact.normal, self.thickness)
                contact.distance -= self.thickness
                found.append(contact)
        return found

    def name_near(self, centre: Vec, time: float, reach: float) -> str:
        """Returns the name of the part that is nearest at this time, or `name` if none is within `reach`."""
        nearest = min(self.touches(centre, time, reach), key=lambda touch: touch.distance, default=None)
        return self.name_of(nearest.triangle) if nearest else self.name

    def near_many(
        self, piece: int, centres: Floats, reaches: Floats, start: float, end: float
    ) -> tuple[Indices, Indices]:
        """Returns (column, triangle) for the triangles that come within each still sphere's reach, and perhaps others.

        `centres` has a column for each sphere. Only the time from `start` to `end` that lies in the piece counts. No
        pair comes twice, and they are in no order.
        """
        start, end, reaches = max(start, self.times[piece]), min(end, self.times[piece + 1]), reaches + self.thickness
        if start > end or not len(chosen := columns_near(self._boxes[piece], centres, reaches)):
            return no_pairs()
        columns, triangles = self._pairs_near(piece, centres.take(chosen, axis=1), reaches[chosen], start, end)
        return chosen[columns], triangles

    def sweep(self, arc: Arc, radius: float, skin: float) -> float | None:
        """Casts a sphere along the arc. Returns the time of the first touch that would go over a skin deep, or None."""
        radius += self.thickness
        for piece, part in self._parts(arc, radius):
            time, end = part.start, part.start + part.duration
            while time < end:
                indices, duration = self._candidates_along(piece, part.between(time, end), radius)
                until = min(max(time + duration, math.nextafter(time, math.inf)), end)
                touches = (self.triangle(piece, i).time_of_impact(part, time, until, radius, skin) for i in indices)
                first = min((touch for touch in touches if touch is not None), default=None)
                if first is not None:
                    return first
                time = until
        return None

    def calm_until(self, arc: Arc, radius: float, travel: float, bend: float) -> float | None:
        """Returns the time until which a sphere may follow the arc without renewing its contacts.

        Until then, nothing that it can touch changes pieces, moves more than `travel` in relation to it, or strays
        more than `bend` from a straight line. Returns None if the collider stays out of its way.
        """
        radius += self.thickness
        for piece, part in self._parts(arc, radius + travel):
            if part.start > arc.start:
                return part.start
            calm = self._calm_for(piece, part, radius, travel, bend)
            return min(part.start + calm, self.times[piece + 1])
        return None


def calm_time(speed: float, acceleration: float, travel: float, bend: float) -> float:
    """Returns how long a surface takes to go `travel` at this speed, or to stray `bend` from its chord if sooner."""
    return min(
        travel / speed if speed else math.inf, math.sqrt(8.0 * bend / acceleration) if acceleration else math.inf
    )


def mover_of(triangle: Triangle) -> KinematicCollider | None:
    """Returns the mover that a touched triangle belongs to, or None for a still one."""
    return cast(KinematicCollider, triangle.owner) if isinstance(triangle, Snapshot) else None
