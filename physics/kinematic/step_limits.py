"""How far a stepped body may go before it must look around again. Huddles and Follow both go by this."""

from ..core.arcs import Arc
from ..core.tolerances import MAX_STEP_DISTANCE, NEAR, STEP_BEND
from ..core.vectors import Vec
from ..geometry.world import World
from .collider import KinematicCollider


def safe_way(world: World, centre: Vec, radius: float, wanted: float) -> float:
    """Among still surfaces: a stride, or in the open as far as none can come near. It need not look past `wanted`."""
    return max(world.clearance(centre, radius + wanted) - (1.0 + NEAR) * radius, MAX_STEP_DISTANCE * radius)


def safe_end(mover: KinematicCollider, arc: Arc, radius: float, end: float) -> float:
    """The time `end`, or an earlier one by which this mover has gone a stride or bent away."""
    calm = mover.calm_until(arc, radius, MAX_STEP_DISTANCE * radius, STEP_BEND * radius)
    return end if calm is None else min(end, calm)
