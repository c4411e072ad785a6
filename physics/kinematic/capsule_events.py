"""What the sphere among extrusions cannot tell of a capsule: true contact points, and faces that cross its axis."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..core.arcs import position_on
from ..core.model import Body, Impact, Trajectory
from ..core.tolerances import CLOSED, SKIN
from ..core.vectors import ZERO, Vec, add, dot, unit
from ..geometry.world import World
from ..queries.axis import cover, meetings
from .collider import KinematicCollider
from .moving_meshes import MovingMesh

# The sine of an angle. A normal that is further from level than this belongs to one of the capsule's two caps.
_ON_A_CAP = 1e-3


def on_axis(
    world: World, meshes: Sequence[MovingMesh], foot: Vec, segment: Vec, time: float, slack: float
) -> list[tuple[str, Vec]]:
    """Returns the name and the place of each face within `slack` of an axis. The colliders are extruded for it."""
    near = sorted({index for ball in cover(foot, segment, slack) for index in world.near(*ball)})
    still = world.triangles(world.originals(np.array(near, np.int64)).tolist())
    found = [(world.name_of(triangle), point) for triangle, point in meetings(still, foot, segment, slack)]
    return found + [(mesh.name_of(each), point) for mesh in meshes for each, point in mesh.on_axis(foot, time, slack)]


def as_capsule(trajectory: Trajectory, body: Body, world: World, movers: Sequence[KinematicCollider]) -> Trajectory:
    """Returns the trajectory with its impacts on the colliders themselves, and with any breach of the axis noted.

    A sphere's is returned as it is.
    """
    if body.segment == ZERO or not trajectory.arcs:
        return trajectory
    meshes = [mover for mover in movers if isinstance(mover, MovingMesh)]
    names = {*world.names, *(name for mesh in meshes for name in mesh.names)}
    impacts = [
        impact._replace(point=_true_point(impact, body, world, meshes)) if impact.surface in names else impact
        for impact in trajectory.impacts
    ]
    finished, arcs = replace(trajectory, impacts=impacts), trajectory.arcs
    for mesh in meshes:
        for time in (time for time in mesh.jumps if arcs[0].start < time < arcs[-1].start + arcs[-1].duration):
            if met := mesh.on_axis(position_on(arcs, time), time, SKIN * body.radius):
                finished.note_breach(time, mesh.name_of(met[0][0]))
                break
    return finished


def _true_point(impact: Impact, body: Body, world: World, meshes: Sequence[MovingMesh]) -> Vec:
    """Returns the point of the collider that the extrusion has lowered to the impact's."""
    rise = dot(impact.normal, unit(body.segment))
    if abs(rise) > _ON_A_CAP:
        return impact.point if rise > 0.0 else add(impact.point, body.segment)
    met = on_axis(world, meshes, impact.point, body.segment, impact.time, CLOSED * body.radius)
    return next((point for name, point in met if name == impact.surface), impact.point)
