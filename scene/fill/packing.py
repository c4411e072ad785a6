"""Packs balls into a container from the bottom up, each in a low place where it touches but overlaps nothing.

That is geometry only, but it leaves the simulation little to do, and works where there is no opening to pour through.
"""

import math
import sys
from collections.abc import Generator, Iterable, Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from ...physics import Sphere, World
from ...physics.core.projection import Plane, project_to_halfspaces
from ...physics.core.segments import distance_between, offset_between
from ...physics.core.vectors import ZERO, Vec, add, as_vec, dot, length, scale, unit
from ..emit.random_draws import Draw, draws, varied
from .interior import Interior

# In radii: how far apart the places are that are tried.
_SPACING = 0.35
# A count: no more places are tried in one layer of cells, to bound memory in a vast container.
_MOST_PLACES = 200_000
# In radii: the longest move. A place is given up if it takes more to get clear there.
_LONGEST_MOVE = 0.4
# A count of moves by which a ball may sink.
_MOST_MOVES = 12
# In radii: a ball that moves less than this has found its seat.
_SEATED = 0.02
# In radii: a ball's top may be so far over the level. The tops then lie about it, and not all below.
_OVER_LEVEL = 0.5
# A count of places that are tried between two chances to cancel.
_PLACES_BETWEEN_YIELDS = 200


class Ball(NamedTuple):
    """A sphere in the container. Its radius includes the margin."""

    centre: Vec
    radius: float
    draw: Draw | None = None  # None for another body that lies there already
    segment: Vec = ZERO  # if that is a capsule


class BallSizes(NamedTuple):
    """What decides the balls' radii."""

    source_radius: float
    size: float
    variation: float
    margin: float

    def factor(self, share: float) -> float:
        """Returns a ball's size as a multiple of the source's: the least for a `share` of 0, and the most for 1."""
        return varied(self.size, self.variation, share)

    def radius(self, share: float) -> float:
        """Returns that ball's radius, with the margin."""
        return self.factor(share) * self.source_radius + self.margin


class Packer:
    """Adds balls to those that are there, up to a share of the container's depth."""

    def __init__(self, world: World, interior: Interior, level: float, sizes: BallSizes, seed: int) -> None:
        usual, largest = sizes.radius(0.5), sizes.radius(1.0)
        self._interior, self._level, self._usual, self._largest = interior, level, usual, largest
        self._supply = (Ball(ZERO, sizes.radius(draw.size), draw) for draw in draws(seed, sys.maxsize))
        self._next = next(self._supply)
        self._probe = Sphere(world, (1.0 + _LONGEST_MOVE) * largest)
        self._up = as_vec(interior.grid.axes[2].tolist())
        # numpy never changes the numbers of this generator, so a seed gives the same in every Blender.
        self._random = np.random.RandomState(seed)
        self._cells = interior.cells_up_to(level, largest + interior.grid.step)
        # A spatial hash: for each cube, the balls that one with its centre there could reach.
        self._near: dict[tuple[int, ...], list[Ball]] = {}
        self._cube = 2.0 * usual

    def pack(self, there: Iterable[Ball], count: int) -> Generator[float, None, list[Ball]]:
        """Places up to `count` more balls, and returns those that have room. It yields the share that is done."""
        self._near, placed = {}, list[Ball]()
        for ball in there:
            self._note(ball)
        for number, (share, place) in enumerate(self._places()):
            while len(placed) < count and (centre := self._seat(place, self._next.radius)):
                placed.append(self._next._replace(centre=centre))
                self._note(placed[-1])
                self._next = next(self._supply)
            if len(placed) == count:
                break
            if number % _PLACES_BETWEEN_YIELDS == 0:
                yield max(share, len(placed) / count)
        return placed

    def _places(self) -> Iterator[tuple[float, Vec]]:
        """Yields random places in the interior from the bottom up, each after the share that lies below its layer."""
        grid, counts = self._interior.grid, self._cells.sum(axis=(0, 1))
        in_a_cell = (grid.step / (_SPACING * self._usual)) ** 3
        for layer in np.flatnonzero(counts):
            cells = np.insert(np.argwhere(self._cells[..., layer]), 2, layer, axis=1)
            count = min(math.ceil(in_a_cell * len(cells)), _MOST_PLACES)
            cells = cells[np.resize(self._random.permutation(len(cells)), count)]
            offsets = self._random.random_sample(cells.shape) - 0.5
            # Within half a cell of a free one there is no face, so no place lies behind one.
            offsets /= np.maximum(2.0 * np.linalg.norm(offsets, axis=1, keepdims=True), 1.0)
            places, share = grid.upright(cells + offsets), float(counts[:layer].sum() / counts.sum())
            yield from ((share, as_vec(place)) for place in (places[places[:, 2].argsort()] @ grid.axes).tolist())

    def _seat(self, place: Vec, radius: float) -> Vec | None:
        """Returns where a ball comes to lie that gets clear near this place and then sinks, or None if it cannot."""
        longest = _LONGEST_MOVE * radius
        for other in self._near.get(self._cube_of(place), ()):
            if distance_between(place, ZERO, other.centre, other.segment) < radius + other.radius - longest:
                return None
        freed = project_to_halfspaces(ZERO, self._limits(place, radius))
        if freed is None or length(freed[0]) > longest:
            return None
        place = add(place, freed[0])
        for _ in range(_MOST_MOVES):
            sunk = project_to_halfspaces(scale(self._up, -longest), self._limits(place, radius))
            if sunk is None or length(sunk[0]) < _SEATED * radius:
                break
            place = add(place, sunk[0])
        return place if self._is_within_level(place, radius) else None

    def _limits(self, place: Vec, radius: float) -> list[Plane]:
        """Returns half-spaces of short moves that leave a ball clear. Faces and balls are convex, so planes do."""
        reach = (1.0 + _LONGEST_MOVE) * radius
        planes = [touch.shift_plane(radius) for touch in self._probe.touches(place) if touch.distance < reach]
        for other in self._near.get(self._cube_of(place), ()):
            offset = offset_between(place, ZERO, other.centre, other.segment)
            if (distance := length(offset) - other.radius) < reach:
                planes.append((unit(offset), radius - distance))
        return planes

    def _is_within_level(self, centre: Vec, radius: float) -> bool:
        """Whether a ball is in the interior, and no higher than the level. One that lies on the bottom always is."""
        interior = self._interior
        if (cell := interior.cell_near(centre)) is None:
            return False
        bottom, brim = interior.bottoms[cell], interior.brims[cell]
        highest = max(self._level * (brim - bottom) - (1.0 - _OVER_LEVEL) * radius, radius + interior.grid.step)
        return bool(dot(centre, self._up) <= bottom + highest)

    def _note(self, ball: Ball) -> None:
        reach = ball.radius + length(ball.segment) + (1.0 + _LONGEST_MOVE) * self._largest
        low, high = (self._cube_of(add(ball.centre, (side, side, side))) for side in (-reach, reach))
        for cube in product(*(range(first, last + 1) for first, last in zip(low, high, strict=True))):
            self._near.setdefault(cube, []).append(ball)

    def _cube_of(self, point: Vec) -> tuple[int, ...]:
        return int(point[0] // self._cube), int(point[1] // self._cube), int(point[2] // self._cube)
