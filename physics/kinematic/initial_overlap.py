"""Pushes a body out of moving meshes as they stand at one time, and a capsule off faces that cross its axis."""

from collections.abc import Sequence

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.model import Body
from ..core.tolerances import SKIN
from ..core.vectors import ZERO, Vec, add_scaled, length
from ..geometry.surface import Surface
from ..geometry.world import World
from ..queries.capsule import Capsule
from ..queries.sphere import Sphere
from .capsule_events import on_axis
from .collider import KinematicCollider
from .moving_meshes import MovingMesh

# In radii: how far round the sphere triangles are copied into the world in which it is freed. Any further off are not
# seen.
_SURROUNDINGS = 8.0


def freed_start(world: World, movers: Sequence[KinematicCollider], body: Body, time: float) -> Vec:
    """Returns the body's position, pushed out if it overlaps a moving mesh. Raises `NoRoomError` if it has no room."""
    centre, radius = body.position, body.radius
    meshes = [mover for mover in movers if isinstance(mover, MovingMesh)]
    if not any(mesh.touches(centre, time, radius * (1.0 - SKIN)) for mesh in meshes) and not (
        body.segment != ZERO and on_axis(world, meshes, centre, body.segment, time, SKIN * radius)
    ):
        return centre
    if body.segment != ZERO:
        return _freed_capsule(world, meshes, body, time)
    low, high = np.subtract(centre, _SURROUNDINGS * radius), np.add(centre, _SURROUNDINGS * radius)
    surfaces = _moving_within(meshes, low, high, time)
    by_name: dict[str, list[int]] = {}
    for triangle in world.triangles(world.near(centre, _SURROUNDINGS * radius)):
        by_name.setdefault(world.name_of(triangle), []).append(triangle.index)
    surfaces += [_triangle_soup(name, world.corners(np.array(indices))) for name, indices in by_name.items()]
    found = Sphere(World(surfaces), radius, free=body.free).penetration(centre, body.velocity)
    return add_scaled(centre, found.direction, found.depth) if found else centre


def _freed_capsule(world: World, meshes: Sequence[MovingMesh], body: Body, time: float) -> Vec:
    """Returns a capsule's position, pushed out of the colliders themselves. It may be deep within their extrusions."""
    reach = _SURROUNDINGS * body.radius + 3.0 * length(body.segment)
    low, high = np.subtract(body.position, reach), np.add(body.position, reach)
    near = world.originals(world.overlapping(low, high))
    surfaces = _moving_within(meshes, low, high, time) + _by_name(
        world.names, world.parts_of(near), world.corners(near)
    )
    found = Capsule(World(surfaces), body.radius, body.segment, free=body.free).penetration(
        body.position, body.velocity
    )
    return add_scaled(body.position, found.direction, found.depth) if found else body.position


def _moving_within(meshes: Sequence[MovingMesh], low: Floats, high: Floats, time: float) -> list[Surface]:
    """Returns the colliders' own triangles whose AABBs meet a box at this time."""
    surfaces = []
    for mesh in meshes:
        corners = mesh.corners_at(time)
        near = np.flatnonzero(((corners.min(axis=1) <= high) & (corners.max(axis=1) >= low)).all(axis=1))
        near = near[mesh.is_original[near]]
        surfaces += _by_name(mesh.names, mesh.parts_of(near), corners[near])
    return surfaces


def _by_name(names: list[str], parts: Indices, corners: Floats) -> list[Surface]:
    """Makes a surface for each name, from triangles and the parts that they belong to."""
    own = np.array(names, object)[parts]
    return [_triangle_soup(name, corners[own == name]) for name in dict.fromkeys(own)]


def _triangle_soup(name: str, corners: Floats) -> Surface:
    """Makes a surface from corners of the shape (n, 3, 3), with no shared vertices."""
    return Surface(name, corners.reshape(-1, 3), np.arange(3 * len(corners)).reshape(-1, 3))
