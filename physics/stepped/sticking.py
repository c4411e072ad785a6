"""The rest of the path of a body that has stuck to a moving Stop surface."""

from collections.abc import Sequence

from ..core.arcs import Arc, cuts_in
from ..core.model import Stride, Trajectory
from ..core.tolerances import CLOSED, PRESSED_IN
from ..core.vectors import ONES, ZERO, Vec, as_vec, multiply
from ..geometry.world import World
from ..kinematic.attachment import carried_arcs
from ..kinematic.collider import KinematicCollider, mover_of
from ..kinematic.moving_meshes import MovingMesh
from ..kinematic.moving_triangle import Snapshot
from ..queries.sphere import Hit, Sphere
from .dynamic_body import DynamicBody


def record_carried(body: DynamicBody, trajectory: Trajectory, caught: Snapshot, point: Vec, time: float) -> None:
    """Replaces the arc in which the body stands with arcs that go with the surface."""
    arcs, spins = carried_arcs(caught, point, body.position, time, body.end)
    if body.free != ONES:
        arcs = [_within_locks(body, arc) for arc in arcs]
    trajectory.arcs[-1:] = arcs
    if body.mode.has_spin:
        trajectory.strides[-1:] = [Stride(spin) for spin in spins]
    trajectory.jumps += [arcs[number].start for number in cuts_in(arcs, CLOSED * body.radius)]
    # A capsule cannot tilt with the surface, so that may turn into it.
    carrier = mover_of(caught)
    carriers = [carrier] if isinstance(carrier, MovingMesh) and carrier.segment != ZERO else []
    note_first_breach(body.world, carriers, body.radius, trajectory, arcs)


def _within_locks(body: DynamicBody, arc: Arc) -> Arc:
    free = body.free
    position = as_vec([a if flag else b for a, b, flag in zip(arc.position, body.position, free, strict=True)])
    return Arc(position, multiply(arc.velocity, free), multiply(arc.acceleration, free), arc.duration, arc.start)


def note_first_breach(
    world: World, movers: Sequence[KinematicCollider], radius: float, trajectory: Trajectory, arcs: list[Arc]
) -> None:
    """Notes where a body is carried into a surface, which it cannot give way to."""
    probe = Sphere(world, radius * (1.0 - CLOSED))
    for arc in arcs:
        landed_in = [touch for touch in probe.touches(arc.position) if touch.distance < probe.radius - probe.skin]
        if hit := Hit(0.0, 0.0, landed_in[0]) if landed_in else probe.sweep(arc):
            trajectory.note_breach(arc.start + hit.time, world.name_of(hit.contact.triangle))
        for mover in movers:
            if (time := mover.sweep(arc, radius * (1.0 - PRESSED_IN), probe.skin)) is not None:
                trajectory.note_breach(time, mover.name_near(arc.position_at(time - arc.start), time, radius))
        if trajectory.breach and trajectory.breach[0] <= arc.start + arc.duration:
            return
