"""How far a stepped body may go before it must renew its contacts. Islands and Follow both go by this."""

from ..core.arcs import Arc
from ..core.tolerances import MAX_STEP_DISTANCE, NEAR, STEP_BEND
from ..core.vectors import Vec
from ..geometry.world import World
from .collider import KinematicCollider


def safe_way(world: World, centre: Vec, radius: float, wanted: float) -> float:
    """Returns how far a body may go in one step among still surfaces. It need not look past `wanted`.

    That is `MAX_STEP_DISTANCE` radii, or in the open as far as no surface can come near.
    """
    return max(world.clearance(centre, radius + wanted) - (1.0 + NEAR) * radius, MAX_STEP_DISTANCE * radius)


def safe_end(mover: KinematicCollider, arc: Arc, radius: float, end: float) -> float:
    """Returns the latest time, up to `end`, at which a step along the arc may end for this mover's sake.

    By then the mover has gone no more than `MAX_STEP_DISTANCE` radii past the body, and bent by `STEP_BEND`.
    """
    calm = mover.calm_until(arc, radius, MAX_STEP_DISTANCE * radius, STEP_BEND * radius)
    return end if calm is None else min(end, calm)
