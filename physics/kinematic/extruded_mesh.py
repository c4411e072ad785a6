"""Extrudes a moving mesh by minus a capsule's segment, which stays upright however the mesh turns."""

import numpy as np

from ..core.arrays import Floats
from ..core.tolerances import FLOAT32_EPSILON
from ..core.vectors import ZERO, Vec, as_vec
from ..geometry.extrusion import all_edges, silhouette, welded, with_walls
from ..geometry.surface import lowered
from .mesh_movers import compound_mesh
from .moving_meshes import MovingMesh
from .rigid_mesh import RigidMesh
from .sampled_motion import Piece, Placement

# A share of the segment's length. A mesh whose matrices tilt it by no more keeps upright but for rounding.
_UPRIGHT = 16.0 * FLOAT32_EPSILON


def extruded_mesh(mesh: MovingMesh, segment: Vec) -> MovingMesh:
    """Returns the mesh against which a capsule is the sphere at its lower centre.

    A rigid mesh that only travels, or turns about the upright, stays rigid. The extrusion of any other deforms.
    """
    if segment == ZERO:
        return mesh
    if (own := own_segment(mesh, segment)) is None:
        edges = [all_edges(each.triangles) for each in mesh.surfaces]
        pieces = _doubled(mesh, ZERO, segment)
    else:
        parts = mesh.surfaces_at(Placement(np.eye(4)[:3], mesh.pieces[0].placements[0].points))
        edges = [silhouette(each.points, welded(each), own) for each in parts]
        pieces = _doubled(mesh, own, ZERO)
    surfaces = [with_walls(each, segment, under) for each, under in zip(mesh.surfaces, edges, strict=True)]
    return compound_mesh(surfaces, pieces, range(len(surfaces)))


def own_segment(mesh: MovingMesh, segment: Vec) -> Vec | None:
    """Returns the segment in a rigid mesh's own space, or None unless that is the same at all times."""
    if not isinstance(mesh, RigidMesh):
        return None
    linear = np.array([placement.matrix[:, :3] for piece in mesh.pieces for placement in piece.placements])
    own = np.linalg.solve(linear[0], segment)
    return as_vec(own.tolist()) if np.abs(linear @ own - segment).max() <= _UPRIGHT * np.linalg.norm(segment) else None


def _doubled(mesh: MovingMesh, before: Vec, after: Vec) -> list[Piece]:
    """Returns the mesh's pieces with a copy of each point, which is lowered before the matrix or after it."""
    shapes: dict[int, Floats] = {}

    def doubled(placement: Placement) -> Placement:
        if (key := id(placement.points)) not in shapes:
            points = placement.points.repeat(2, axis=0)
            shapes[key] = lowered(points, np.arange(len(points)), before)
        return placement._replace(points=shapes[key], segment=after)

    return [Piece(times, (doubled(a), doubled(b), doubled(c))) for times, (a, b, c) in mesh.pieces]
