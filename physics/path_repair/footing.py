"""Finds the ground on which a walker starts, when its path begins above that or in it."""

from ..core.arcs import Arc
from ..core.tolerances import skin_for
from ..core.vectors import Vec, add_scaled, magnitude, scale
from ..kinematic.moving_meshes import MovingMesh
from ..kinematic.snapshot_cast import FrozenSphere, Instant
from ..stepped.dynamic_body import Entry


def standing_place(entry: Entry, up: Vec, step_height: float) -> Vec:
    """Returns the place on the ground straight below or above the body, or its own if there is none."""
    body = entry.body
    skin = skin_for(body.radius, magnitude(body.position), entry.world.magnitude)
    meshes = [mover for mover in entry.movers if isinstance(mover, MovingMesh)]
    sphere = FrozenSphere(entry.world, body.radius, skin, body.free, Instant(meshes, entry.start))
    far = 1000.0 * body.radius
    for number in range(9):
        place = add_scaled(body.position, up, number / 8 * (2.0 * body.radius + step_height))
        if sphere.overlaps(place) or any(m.touches(place, entry.start, body.radius - skin) for m in meshes):
            continue
        hit = sphere.sweep(fall := Arc(place, scale(up, -far)))
        return fall.position_at(hit.time) if hit else body.position
    return body.position
