"""Tells when a crushed body has room to go on."""

from collections.abc import Sequence

from ..core.tolerances import MOST_OVERLAP, PRESSED_IN
from ..kinematic.moving_meshes import MovingMesh
from ..kinematic.triggers import encloses
from .spawn_overlap import Neighbour, clear_place
from .traveller import Traveller


def has_room(body: Traveller, since: float, time: float, others: Sequence[Neighbour] = ()) -> bool:
    """Whether a body that has stood at its `position` since it was crushed could be pushed clear of everything now.

    The hollow inside of a collider that has closed over it is no room.
    """
    place, radius, movers = body.position, body.radius, body.contacts.movers
    # Locks may keep it from being pushed at all.
    free = clear_place(body, place, others, time, MOST_OVERLAP * radius)
    if free is None or any(mover.touches(free, time, (1.0 - PRESSED_IN) * radius) for mover in movers):
        return False
    return not any(
        encloses(mover.corners_at(time) - free) and not encloses(mover.corners_at(since) - place)
        for mover in movers
        if isinstance(mover, MovingMesh)
    )
