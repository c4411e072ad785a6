"""Extrudes a moving mesh by minus a capsule's segment, which stays upright however the mesh turns."""

import numpy as np

from ..core.arrays import Floats
from ..core.vectors import Vec
from ..geometry.extrusion import all_edges, doubled, with_walls
from .mesh_movers import compound_mesh
from .moving_meshes import MovingMesh
from .sampled_motion import Piece, Placement


def extruded_mesh(mesh: MovingMesh, segment: Vec) -> MovingMesh:
    """Returns the mesh against which a capsule is the sphere at its lower centre."""
    shapes: dict[tuple[int, bytes], Floats] = {}

    def lowered(placement: Placement) -> Placement:
        linear = placement.matrix[:, :3]
        if (key := (id(placement.points), linear.tobytes())) not in shapes:
            shapes[key] = doubled(placement.points @ linear.T, segment)
        return Placement(np.column_stack([np.eye(3), placement.matrix[:, 3]]), shapes[key], placement.is_solid)

    surfaces = [with_walls(each, segment, all_edges(each.triangles)) for each in mesh.surfaces]
    pieces = [Piece(times, (lowered(a), lowered(b), lowered(c))) for times, (a, b, c) in mesh.pieces]
    return compound_mesh(surfaces, pieces, range(len(surfaces)))
