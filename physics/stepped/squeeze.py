"""Tells when a crushed body has room to go on."""

from collections.abc import Sequence

from ..core.tolerances import CLOSED, MOST_OVERLAP, PRESSED_IN
from ..core.vectors import Vec
from ..kinematic.moving_meshes import MovingMesh
from ..kinematic.triggers import encloses
from .spawn_overlap import Neighbour, clear_place
from .traveller import Traveller


def has_room(body: Traveller, since: float, time: float, others: Sequence[Neighbour] = ()) -> bool:
    """Whether a body that has stood at its `position` since it was crushed is clear of all movers now, or can get so.

    The hollow inside of a collider that has closed over it is no room.
    """
    place, movers = body.position, body.contacts.movers
    free = place
    if _is_pressed(body, place, time, 0.5 * CLOSED):
        found = clear_place(body, place, others, time, MOST_OVERLAP * body.radius)
        # Locks may keep it from being pushed at all.
        if found is None or _is_pressed(body, found, time, PRESSED_IN):
            return False
        free = found
    return not any(
        encloses(mover.corners_at(time) - free) and not encloses(mover.corners_at(since) - place)
        for mover in movers
        if isinstance(mover, MovingMesh)
    )


def _is_pressed(body: Traveller, place: Vec, time: float, depth: float) -> bool:
    """Whether any mover is so many radii deep in the body at this place."""
    return any(mover.touches(place, time, (1.0 - depth) * body.radius) for mover in body.contacts.movers)
