"""Finds what crosses a moving line of sight, also between the times at which that is sampled.

The first axis of an array is x, y, z, and the last runs through the samples, or through pairs of a step and a triangle.
"""

from collections.abc import Collection, Generator, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..core.arcs import Arc, position_on
from ..core.arrays import Floats, Indices
from ..core.tolerances import TINY
from ..core.vector_arrays import cross, dot, size
from ..geometry.world import World
from ..kinematic.moving_meshes import MovingMesh

# A count: the spheres that cover one step of a line in the broad phase. Fewer would each find more triangles.
_SPHERES = 16
# A count: so many steps meet the still triangles at once, which bounds memory and the time between pauses.
_STILL_STEPS = 64
# A count: and so many against a mover, whose broad phase widens with the time that it covers.
_MOVING_STEPS = 8
_NEXT = (1, 2, 0)


class SightLines(NamedTuple):
    """The line from a subject to a camera, at some times. Between two of those lies a step."""

    times: Floats
    origins: Floats  # the subject's places
    ways: Floats  # from there to the camera

    @classmethod
    def of(cls, subject: Sequence[Arc], camera: Sequence[Arc], times: Floats) -> "SightLines":
        origins, ends = (np.array([position_on(arcs, t) for t in times.tolist()]).T for arcs in (subject, camera))
        return cls(times, origins, ends - origins)

    def take(self, chosen: Indices | slice) -> "SightLines":
        return SightLines(*(part[..., chosen] for part in self))

    def at(self, times: Floats) -> "SightLines":
        """Returns the lines at other times, by interpolation."""
        origins, ways = (np.array([np.interp(times, self.times, axis) for axis in part]) for part in self[1:])
        return SightLines(times, origins, ways)

    def spheres(self) -> tuple[Floats, Floats]:
        """Returns the centres and the reaches of spheres that hold all that the line sweeps, step after step."""
        points = self.origins[..., None] + self.ways[..., None] * np.linspace(0.0, 1.0, _SPHERES + 1)
        corners = np.stack([points[:, :-1, :-1], points[:, :-1, 1:], points[:, 1:, :-1], points[:, 1:, 1:]], axis=1)
        centres = corners.mean(axis=1)
        return centres.reshape(3, -1), size(corners - centres[:, None]).max(axis=0).ravel()


class Occluders:
    """The surfaces that can hide a subject: all but those whose names are `ignored`.

    What a line meets within `touching` of its origin is only what the subject lies on.
    """

    def __init__(self, world: World, movers: Sequence[MovingMesh], ignored: Collection[str], touching: float) -> None:
        self._world, self._touching = world, touching
        meshes: list[World | MovingMesh] = [world, *movers]
        self._hides = {mesh: np.array([name not in ignored for name in mesh.names], np.bool_) for mesh in meshes}
        self._movers = [mover for mover in movers if self._hides[mover].any()]

    def distances(self, lines: SightLines) -> Generator[float, None, Floats]:
        """Returns for each step the least distance from the subject to anything on the line, or infinity.

        Meanwhile it yields the time reached.
        """
        nearest = np.full(len(lines.times) - 1, np.inf)
        for first in range(0, len(nearest), _STILL_STEPS):
            part = lines.take(slice(first, first + _STILL_STEPS + 1))
            steps, triangles = self._pairs(self._world, *self._world.near_many(*part.spheres()))
            corners = self._world.corners(triangles).T
            np.minimum.at(nearest, first + steps, self._crossings(part, steps, corners, corners))
            for mover in self._movers:
                for times, distances in self._of_mover(mover, part):
                    np.minimum.at(nearest, lines.times.searchsorted(times, "right") - 1, distances)
            yield float(part.times[-1])
        return nearest

    def _pairs(self, mesh: World | MovingMesh, spheres: Indices, triangles: Indices) -> tuple[Indices, Indices]:
        """Returns (step, triangle) for the triangles that the broad phase has found and that can hide, each once."""
        hides, count = self._hides[mesh][mesh.parts_of(triangles)], int(triangles.max(initial=0)) + 1
        steps, kept = np.divmod(
            np.unique(spheres[hides].astype(np.int64) // _SPHERES * count + triangles[hides]), count
        )
        return steps, kept

    def _of_mover(self, mover: MovingMesh, lines: SightLines) -> Iterator[tuple[Floats, Floats]]:
        """Yields the starts of steps, cut where the mover's pieces end, and the distances of its triangles."""
        first, last = lines.times[0], lines.times[-1]
        for piece in range(mover.piece_at(first), mover.piece_at(last) + 1):
            start, end = max(mover.times[piece], first), min(mover.times[piece + 1], last)
            times = np.concatenate([[start], lines.times[(lines.times > start) & (lines.times < end)], [end]])
            for number in range(0, len(times) - 1 if start < end else 0, _MOVING_STEPS):
                part = lines.at(times[number : number + _MOVING_STEPS + 1])
                spheres, triangles = mover.near_many(piece, *part.spheres(), part.times[0], part.times[-1])
                if len(spheres):
                    steps, triangles = self._pairs(mover, spheres, triangles)
                    place, rate, bend = mover.corner_motion(piece, triangles)
                    elapsed = (part.times[steps + side] - mover.times[piece] for side in (0, 1))
                    before, after = (place + (rate + bend * (0.5 * time)) * time for time in elapsed)
                    yield part.times[steps], self._crossings(part, steps, before, after)

    def _crossings(self, lines: SightLines, steps: Indices, before: Floats, after: Floats) -> Floats:
        """Returns how near to the subject each triangle crosses the line during its step, or infinity.

        `before` and `after` are its corners at the step's ends. If the line meets it at neither, it can only have come
        in and gone out over edges.
        """
        early, late = lines.take(steps), lines.take(steps + 1)
        before, after = before - early.origins[:, None], after - late.origins[:, None]
        (first, at_first), (last, at_last) = _pierced(before, early.ways), _pierced(after, late.ways)
        found = [self._on_line(at_first, early.ways), self._on_line(at_last, late.ways)]
        for edge in range(3):
            (pairs,) = np.nonzero(first[edge] * last[edge] < 0.0)
            share = first[edge, pairs] / (first[edge, pairs] - last[edge, pairs])
            corners, ways = (
                a[..., pairs] + (b[..., pairs] - a[..., pairs]) * share
                for a, b in ((before, after), (early.ways, late.ways))
            )
            found.append(np.full(len(steps), np.inf))
            found[-1][pairs] = self._on_line(_over_edge(corners[:, edge], corners[:, _NEXT[edge]], ways), ways)
        nearest: Floats = np.min(found, axis=0)
        return nearest

    def _on_line(self, shares: Floats, ways: Floats) -> Floats:
        """Returns the distances of these shares of the lines, and infinity for any not between subject and camera."""
        distances = shares * size(ways)
        return np.where((distances > self._touching) & (shares <= 1.0), distances, np.inf)


def _pierced(corners: Floats, ways: Floats) -> tuple[Floats, Floats]:
    """Returns on which side of each edge lines from the origin pass, and the share of the way at which they pierce.

    The share is 0 for a line that misses its triangle.
    """
    across = cross(corners, corners.take(_NEXT, axis=1))
    sides = dot(across, ways[:, None])
    total = sides.sum(axis=0)
    pierces = (sides * total >= 0.0).all(axis=0) & (total != 0.0)
    return sides, dot(across[:, 0], corners[:, 2]) * pierces / np.where(pierces, total, 1.0)


def _over_edge(start: Floats, end: Floats, ways: Floats) -> Floats:
    """Returns the share of the way at which lines from the origin cross edges in their planes, or 0 for a miss."""
    normal = cross(ways, end - start)
    squared = dot(normal, normal) + TINY
    along, shares = (dot(cross(start, other), normal) / squared for other in (ways, end - start))
    return np.where((along >= 0.0) & (along <= 1.0), shares, 0.0)
