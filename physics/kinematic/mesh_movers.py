"""Makes kinematic colliders from surfaces and their sampled motion."""

from collections.abc import Container, Iterable, Sequence
from itertools import accumulate

import numpy as np

from ..core.vectors import ZERO
from ..geometry.surface import Surface
from .collider import KinematicCollider
from .deforming_mesh import DeformingMesh
from .moving_meshes import MovingMesh
from .rigid_mesh import RigidMesh
from .sampled_motion import Piece, Placement, steadied, with_points

# A share of a shape's size at its fullest. One that is ever squashed to less counts as deforming, since a rigid mesh's
# searches widen by the inverse of this.
_LEAST_STRETCH = 0.25
# A share of the least stretch at any sample. Between samples a turning shape is a little smaller than at them.
_SHRINK_MARGIN = 0.98


def moving_mesh(surface: Surface, pieces: Sequence[Piece]) -> MovingMesh:
    """Makes a kinematic collider of one surface. See `compound_mesh`."""
    return compound_mesh([surface], pieces, [0])


def still_mesh(surface: Surface, start: float, end: float) -> MovingMesh:
    """Makes a kinematic collider that stands still from `start` to `end`."""
    return moving_mesh(surface, [Piece.held(start, end, Placement(np.eye(4)[:3], surface.points))])


def meshes_named(movers: Iterable[KinematicCollider], names: Container[str]) -> list[MovingMesh]:
    """Returns the moving meshes reduced to their parts with these names. Those that have none are left out."""
    return [
        mover if len(chosen) == len(mover.names) else compound_mesh(mover.surfaces, mover.pieces, chosen)
        for mover in movers
        if isinstance(mover, MovingMesh) and (chosen := [n for n, name in enumerate(mover.names) if name in names])
    ]


def compound_mesh(surfaces: Sequence[Surface], pieces: Sequence[Piece], chosen: Sequence[int]) -> MovingMesh:
    """Makes one kinematic collider of the `chosen` surfaces: a `RigidMesh` where that can serve, or a `DeformingMesh`.

    `surfaces` are the shapes at any one time. The placements' points are those of all of them, in order.
    """
    if list(chosen) != list(range(len(surfaces))):
        firsts = list(accumulate((len(surface.points) for surface in surfaces), initial=0))
        pieces = with_points(pieces, np.concatenate([np.arange(firsts[part], firsts[part + 1]) for part in chosen]))
        surfaces = [surfaces[part] for part in chosen]
    placements = [placement for piece in pieces for placement in piece.placements]
    if all(placement.points is placements[0].points and placement.segment == ZERO for placement in placements):
        linear = np.array([placement.matrix[:, :3] for placement in placements])
        fullest = placements[int(np.abs(np.linalg.det(linear)).argmax())]
        if np.linalg.matrix_rank(fullest.matrix[:, :3]) == 3:
            stretches = np.linalg.svd(linear @ np.linalg.inv(fullest.matrix[:, :3]), compute_uv=False)
            if stretches.min() >= _LEAST_STRETCH:
                return RigidMesh(surfaces, steadied(pieces), fullest, _SHRINK_MARGIN * float(stretches.min()))
    return DeformingMesh(surfaces, pieces)
