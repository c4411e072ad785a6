"""Bodies that push the members and cannot be pushed: Slide, Follow, locked and held ones, and balls that have stopped.

Each is a sphere on a known path. A capsule is a row of spheres.
"""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..core.arcs import Arc, number_at
from ..core.arrays import Flags, Floats, Indices
from ..core.vectors import length
from ..kinematic.moving_ball import MovingBall
from ..stepped.traveller import Traveller
from .contacts import ContactPoints
from .members import Members

# In radii: the spacing of a capsule's spheres. They are enlarged to cover it, by 0.3 % at most.
_SPACING = 0.15

Pusher = Traveller | MovingBall


class _Spheres(NamedTuple):
    """The columns of one pusher, and the offsets of their centres."""

    columns: Indices
    offsets: Floats


def _sphere_count(pusher: Pusher) -> int:
    return 1 + math.ceil(length(pusher.segment) / (_SPACING * _radius_of(pusher)))


def _radius_of(pusher: Pusher) -> float:
    return pusher.radius if isinstance(pusher, Traveller) else pusher.thickness


def _known_pushers(bodies: Sequence[Traveller]) -> Iterator[Pusher]:
    """Yields those that need columns of their own. A ball that stops has its column already."""
    yield from (body for body in bodies if body.mode.is_driven)
    movers = (mover for body in bodies if not body.mode.is_driven for mover in body.entry.movers)
    yield from dict.fromkeys(mover for mover in movers if isinstance(mover, MovingBall))


def pusher_columns(bodies: Sequence[Traveller]) -> int:
    """Returns how many columns the pushers of a crowd need."""
    return sum(map(_sphere_count, _known_pushers(bodies)))


class Pushers:
    """Keeps the pushers' columns on their paths."""

    def __init__(self, members: Members) -> None:
        self._members, first = members, len(members.bodies)
        self._reserved: dict[Pusher, Indices] = {}
        for pusher in _known_pushers(members.bodies):
            self._reserved[pusher] = first + np.arange(_sphere_count(pusher))
            first += _sphere_count(pusher)
        self._spheres: dict[Pusher, _Spheres] = {}
        #: For each column after those of the bodies: the name of its pusher, and the bodies that meet it.
        self.names = [pusher.name for pusher, columns in self._reserved.items() for _ in columns]
        self._meets = np.zeros((len(self.names), len(members.bodies)), bool)

    def __contains__(self, pusher: Pusher) -> bool:
        return pusher in self._spheres

    def bodies(self) -> list[Traveller]:
        """Returns the pushers that are bodies of the crowd."""
        return [pusher for pusher in self._spheres if isinstance(pusher, Traveller)]

    def add(self, pusher: Pusher, number: int | None = None) -> Indices:
        """Brings a pusher in, and returns its columns.

        A `MovingBall` is met by the member `number`, and a body by all on its layers.
        """
        members, first = self._members, len(self._members.bodies)
        if pusher not in self._reserved:
            assert isinstance(pusher, Traveller)
            self._reserved[pusher] = np.array([pusher.number])
        columns = self._reserved[pusher]
        if pusher not in self._spheres:
            offsets = np.outer(pusher.segment, np.linspace(0.0, 1.0, len(columns)))
            self._spheres[pusher] = _Spheres(columns, offsets)
            radius = math.hypot(_radius_of(pusher), 0.5 * length(pusher.segment) / max(len(columns) - 1, 1))
            if isinstance(pusher, Traveller):
                members.load([pusher] * len(columns), columns)
            members.radius[columns] = members.reach[columns] = members.size[columns] = radius
        if isinstance(pusher, MovingBall):
            self._meets[columns - first, number] = True
        return columns

    def remove(self, body: Traveller) -> Indices:
        """Takes a pusher out, and returns its columns."""
        columns = self._spheres.pop(body).columns
        self._members.is_present[columns] = False
        return columns

    def pressing(self, contacts: ContactPoints, is_chosen: Flags, time: float) -> list[tuple[Traveller, Traveller]]:
        """Returns the pairs of a Slide body that can still move and one of the chosen members that it overlaps."""
        sides, bodies = contacts.sides.compress(contacts.gap < 0.0, axis=1), self._members.bodies
        own, other = np.concatenate([sides, sides[::-1]], axis=1)
        return [
            (pusher, bodies[number])
            for pusher in self.bodies()
            if not pusher.is_fixed(time)
            for number in np.unique(other[np.isin(own, self._spheres[pusher].columns) & is_chosen[other]]).tolist()
        ]

    def are_met(self, pairs: Indices) -> Flags:
        """Whether the second of each pair of columns is a `MovingBall` that the first, a body, meets."""
        first, is_met = len(self._members.bodies), np.zeros(pairs.shape[1], bool)
        rows = np.flatnonzero((pairs[0] < first) & (pairs[1] >= first))
        is_met[rows] = self._meets[pairs[1, rows] - first, pairs[0, rows]]
        return is_met

    def place(self, position: Floats, motion: Floats, time: float) -> None:
        """Writes where the pushers are at this time into `position`, and their velocities into `motion`."""
        for pusher, (columns, offsets) in self._spheres.items():
            arc = _arc_of(pusher, time)
            position[:, columns], motion[:3, columns] = (
                offsets + np.array(arc.position)[:, None],
                np.array(arc.velocity)[:, None],
            )

    def arrive(self, time: float) -> Flags:
        """Makes present those that are there at this time. Returns the columns of those that move."""
        is_moving: Flags = np.zeros_like(self._members.is_present)
        for pusher, (columns, _) in self._spheres.items():
            start, end = (
                (pusher.start, pusher.end) if isinstance(pusher, Traveller) else (pusher.times[0], pusher.times[-1])
            )
            self._members.is_present[columns] = is_there = start <= time < end
            arc = _arc_of(pusher, time)
            is_moving[columns] = is_there and any((*arc.velocity, *arc.acceleration))
        return is_moving

    def next_change(self, time: float) -> float:
        """Returns when the next arc of any pusher begins or ends, as far as that is known."""
        changes = [math.inf]
        for pusher in self._spheres:
            if isinstance(pusher, MovingBall):
                changes += pusher.times[(place := bisect_right(pusher.times, time)) : place + 1]
            else:
                changes += (time + _arc_of(pusher, time).duration, pusher.end)
        return min(change for change in changes if change > time)


def _arc_of(pusher: Pusher, time: float) -> Arc:
    if isinstance(pusher, MovingBall):
        return pusher.arc_at(time)
    return pusher.trajectory.arcs[number_at(pusher.trajectory.arcs, time)].from_time(time)
