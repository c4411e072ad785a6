"""The heap's narrow phase against colliders: one plane for each surface that a ball may touch in a step."""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from ..core.arrays import Flags, Floats, Indices
from ..core.tolerances import CLOSED, FLAT, THICKEST_SKIN
from ..core.vector_arrays import dot
from ..queries.triangle_arrays import Triangles
from ..response.precedence import acts_first
from .balls import Balls, looked_up
from .candidates import Candidates, Colliders, MovingCandidates
from .coefficients import ROWS, on_surface

# A count: so many of a ball's nearest planes hide the triangles behind them, and keep their loads for the next step.
_MOST_SURFACES = 4
# A count: the most pairs of triangles whose precedence is remembered.
_CACHED_PAIRS = 2**16


class Planes(NamedTuple):
    """Planes that keep balls out of triangles, in the order of the balls' numbers."""

    numbers: Indices
    parts: Indices
    normal: Floats
    gap: Floats  # at the start of the step
    #: Nine rows: the surface's move in the step, and its velocity and angular velocity at the end.
    motion: Floats


class Surfaces:
    """Finds the planes, and carries their loads from step to step."""

    def __init__(self, balls: Balls, colliders: Colliders) -> None:
        self._balls, self._colliders = balls, colliders
        # For each ball: the normals and then the forces of the surfaces that it touched at the end of its last step.
        self._touched = np.zeros((6, _MOST_SURFACES, len(balls.radius)))
        self._coefficients = cache(self._coefficients_of)
        self._acts_first = lru_cache(_CACHED_PAIRS)(self._precedes)

    def planes(self, slots: Indices, moves: Floats, moving: MovingCandidates | None, duration: float) -> Planes:
        """Returns the planes for these moves of the balls that are awake. `slots` has each ball's column in them."""
        balls, still = self._balls, self._colliders.still
        near = still.take(np.flatnonzero(balls.is_awake[still.labels[0]]))
        motion = np.zeros((9, near.labels.shape[1]))
        if moving:
            position, velocity, acceleration = moving.motion
            shift, velocity = (
                (velocity + acceleration * (0.5 * duration)) * duration,
                velocity + acceleration * duration,
            )
            # Each triangle counts as standing where the step leaves it, and the ball as moving in relation to that.
            triangles, numbers = Triangles.of(position + shift), moving.labels[0]
            weights = triangles.closest(
                balls.position.take(numbers, axis=1) + moves.take(slots[numbers], axis=1)
            ).weights
            own = np.concatenate([dot(shift, weights, 1), dot(velocity, weights, 1), triangles.spins(velocity)])
            near, motion = Candidates.joined([near, Candidates(moving.labels, triangles)]), np.hstack([motion, own])
        numbers, parts, _ = near.labels
        starts, radii = balls.position.take(numbers, axis=1) + motion[:3], balls.radius[numbers]
        reaches = radii + self._colliders.thickness[parts]
        normal, gap, is_face = near.triangles.separating_planes(
            starts, moves.take(slots[numbers], axis=1) - motion[:3], reaches
        )
        planes = Planes(numbers, parts.copy(), normal, gap, motion)
        kept = self._without_seams(planes, near, starts, is_face) if len(gap) else numbers
        return Planes._make(column.take(kept, axis=-1) for column in planes)

    def _without_seams(self, planes: Planes, near: Candidates, starts: Floats, is_face: Flags) -> Indices:
        """Returns the planes that count. A triangle that lies wholly behind a nearer one's plane cannot be touched."""
        numbers, parts, normal, gap, _ = planes
        radii = self._balls.radius[numbers]
        left = order = np.lexsort((gap - CLOSED * radii * is_face, numbers))
        # The corners as seen from the ball, and how far from it a plane's own triangle is.
        corners, reaches = near.triangles.corners - starts[:, None], gap + radii
        limits, is_kept = (THICKEST_SKIN * radii - reaches), np.ones(len(gap), bool)
        thickness = self._colliders.thickness[parts]
        for _ in range(_MOST_SURFACES):
            own = numbers[left]
            is_first = np.concatenate([[True], own[1:] != own[:-1]])
            firsts, left = left[is_first][is_first.cumsum() - 1][~is_first], left[~is_first]
            if not len(left):
                break
            heights = dot(corners.take(left, axis=2), normal.take(firsts, axis=1)[:, None]).max(axis=0)
            is_hidden = heights + thickness[left] <= limits[firsts]
            is_kept[left[is_hidden]] = False
            if len(rivals := np.flatnonzero(is_hidden & (parts[left] != parts[firsts]) & is_face[left])):
                self._give_precedence(planes, near.labels, firsts[rivals], left[rivals])
            if not len(left := left[~is_hidden]):
                break
        kept: Indices = order[is_kept[order]]
        return kept

    def _give_precedence(self, planes: Planes, labels: Indices, kept: Indices, hidden: Indices) -> None:
        """Gives each kept plane the collider of a hidden face in the same place, if that acts first."""
        is_level = np.abs(planes.gap[hidden] - planes.gap[kept]) <= CLOSED * self._balls.radius[planes.numbers[kept]]
        is_level &= dot(planes.normal.take(kept, axis=1), planes.normal.take(hidden, axis=1)) >= np.cos(FLAT)
        acting: dict[int, int] = {}
        for row, rival in zip(kept[is_level].tolist(), hidden[is_level].tolist(), strict=True):
            if self._acts_first(*labels[1:, rival].tolist(), *labels[1:, acting.get(row, row)].tolist()):
                acting[row] = rival
        rows, rivals = list(acting), list(acting.values())
        planes.parts[rows], planes.motion[3:, rows] = labels[1, rivals], planes.motion[3:, rivals]

    def _precedes(self, part: int, triangle: int, other_part: int, other_triangle: int) -> bool:
        parts = self._colliders.parts
        return acts_first((parts[part].owner, triangle), (parts[other_part].owner, other_triangle))

    def coefficients(self, planes: Planes) -> Floats:
        """Returns the rows that `Contacts.coefficients` has."""
        if not len(planes.gap):
            return np.zeros((ROWS, 0))
        return looked_up(self._coefficients, self._balls.kind[planes.numbers].astype(np.intp), planes.parts)

    def _coefficients_of(self, kind: int, part: int) -> tuple[float, ...]:
        return on_surface(self._balls.modes[kind], self._colliders.parts[part].material)

    def carried_over(self, planes: Planes, may_bear: Flags) -> tuple[Floats, Floats]:
        """Returns a cosine for each plane, and its share of the force on the most alike that its ball touched last.

        The cosine is that of the sharpest crease to any of those which is on one smooth surface with it, or else 0.
        """
        numbers, columns = planes.numbers, np.arange(len(planes.numbers))
        touched = self._touched.take(numbers, axis=2)
        cosines = dot(touched[:3], planes.normal[:, None])
        best, is_smooth = cosines.argmax(axis=0), cosines >= self._balls.smooth_cosine[numbers]
        goes_on = is_smooth.any(axis=0)
        places = numbers.searchsorted(numbers) * _MOST_SURFACES + best
        inherits = goes_on & may_bear
        shares = inherits / np.maximum(np.bincount(places, inherits)[places], 1.0)
        return np.where(is_smooth, cosines, 1.0).min(axis=0) * goes_on, touched[3:, best, columns] * shares

    def remember(self, awake: Indices, numbers: Indices, normal: Floats, force: Floats) -> None:
        """Takes the surfaces that the balls `awake` touch at the end of a step, in the order of `Planes`."""
        self.forget(awake)
        rank = np.arange(len(numbers)) - numbers.searchsorted(numbers)
        kept = rank < _MOST_SURFACES
        self._touched[:, rank[kept], numbers[kept]] = np.concatenate([normal, force]).compress(kept, axis=1)

    def forget(self, numbers: Indices) -> None:
        self._touched[..., numbers] = 0.0
