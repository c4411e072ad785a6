"""Pushes a sphere out of moving meshes as they stand at one time, and out of the still ones round about."""

from collections.abc import Sequence

import numpy as np

from ..core.arrays import Floats
from ..core.model import Body
from ..core.tolerances import SKIN
from ..core.vectors import Vec, add_scaled
from ..geometry.surface import Surface
from ..geometry.world import World
from ..queries.sphere import Sphere
from .collider import KinematicCollider
from .moving_meshes import MovingMesh

# In radii: how far round the sphere triangles are copied into the world in which it is freed. Any further off are not
# seen.
_SURROUNDINGS = 8.0


def freed_start(world: World, movers: Sequence[KinematicCollider], body: Body, time: float) -> Vec:
    """Returns the body's position, pushed out if it overlaps a moving mesh. Raises `NoRoomError` if it has no room."""
    centre, radius = body.position, body.radius
    meshes = [mover for mover in movers if isinstance(mover, MovingMesh)]
    if not any(mesh.touches(centre, time, radius * (1.0 - SKIN)) for mesh in meshes):
        return centre
    low, high = np.subtract(centre, _SURROUNDINGS * radius), np.add(centre, _SURROUNDINGS * radius)
    surfaces = []
    for mesh in meshes:
        corners = mesh.corners_at(time)
        near = np.flatnonzero(((corners.min(axis=1) <= high) & (corners.max(axis=1) >= low)).all(axis=1))
        names = np.array(mesh.names, object)[mesh.parts_of(near)]
        surfaces += [_triangle_soup(name, corners[near[names == name]]) for name in dict.fromkeys(names)]
    by_name: dict[str, list[int]] = {}
    for triangle in world.triangles(world.near(centre, _SURROUNDINGS * radius)):
        by_name.setdefault(world.name_of(triangle), []).append(triangle.index)
    surfaces += [_triangle_soup(name, world.corners(np.array(indices))) for name, indices in by_name.items()]
    found = Sphere(World(surfaces), radius, free=body.free).penetration(centre, body.velocity)
    return add_scaled(centre, found.direction, found.depth) if found else centre


def _triangle_soup(name: str, corners: Floats) -> Surface:
    """Makes a surface from corners of the shape (n, 3, 3), with no shared vertices."""
    return Surface(name, corners.reshape(-1, 3), np.arange(3 * len(corners)).reshape(-1, 3))
