"""What a heap's impacts mean for the bodies: events, nudges, and the endings at Max Impacts and on Stop surfaces."""

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.model import Impact, Nudge, Outcome
from ..core.vector_arrays import size
from ..core.vectors import add_scaled, as_vec, dot, scale, sub
from ..response.materials import mixed_between, mixed_with_surface
from ..response.nudges import Blow, Motion, nudged
from .step import Parts, Step


def note_impacts(parts: Parts, step: Step, struck: Indices, speeds: Floats) -> dict[int, Outcome]:
    """Records each ball's hardest impact at the end of a step. Returns the outcomes of those that end there."""
    balls, contacts, first = parts.balls, step.contacts, step.contacts.pair_count
    is_pair = struck < first
    rows, speeds = np.concatenate([struck, struck[is_pair]]), np.concatenate([speeds, speeds[is_pair]])
    sides = (np.arange(len(rows)) >= len(struck)).astype(np.intp)
    order = np.lexsort((-speeds, numbers := contacts.numbers[sides, rows]))
    hardest = order[np.diff(numbers[order], prepend=-1) > 0]
    hardest = hardest[balls.is_awake[numbers[hardest]]]
    rows, sides, numbers = rows[hardest], sides[hardest], numbers[hardest]
    normals = contacts.normal.take(rows, axis=1) * (1.0 - 2.0 * sides)
    points = balls.position.take(numbers, axis=1) - normals * balls.radius[numbers]
    arriving = step.arriving(step.awake.slots[numbers])
    columns = (
        *(each.tolist() for each in (numbers, rows, contacts.numbers[1 - sides, rows], speeds[hardest])),
        *(zip(*each.tolist(), strict=True) for each in (points, normals)),
        (size(arriving[:3]) + size(arriving[3:]) * balls.radius[numbers]).tolist(),
        size(balls.motion[:3].take(numbers, axis=1)).tolist(),
    )
    bodies, surfaces, endings = balls.bodies, contacts.planes.parts.tolist(), {}
    for number, row, other, speed, point, normal, before, after in zip(*columns, strict=True):
        body = bodies[number]
        name = bodies[other].name if row < first else parts.colliders.parts[surfaces[row - first]].name
        count = len(body.trajectory.impacts)
        if ending := body.note_impact(Impact(step.end, point, normal, speed, name), before, after):
            endings[number] = ending
        elif (nudge := body.nudge_at(count)) and len(body.trajectory.impacts) > count:
            _apply_nudge(parts, step, row, number, nudge)
    return endings


def caught(parts: Parts, step: Step, struck: Indices) -> list[int]:
    """Returns the balls that lie on a Stop surface at the end of a step, or have struck one."""
    contacts, first = step.contacts, step.contacts.pair_count
    if not parts.colliders.stops.any():
        return []
    is_pressed = contacts.force.any(axis=0) & contacts.is_closed(step.gaps)
    is_pressed |= contacts.is_steered & (step.pushes > 0.0)
    is_pressed[struck] = True
    numbers = np.unique(contacts.planes.numbers[is_pressed[first:] & parts.colliders.stops[contacts.planes.parts]])
    return [number for number in numbers.tolist() if not parts.balls.bodies[number].has_stopped]


def _apply_nudge(parts: Parts, step: Step, row: int, number: int, nudge: Nudge) -> None:
    """Changes the motion with which a ball leaves its impact at the contact `row`."""
    balls, contacts, first = parts.balls, step.contacts, step.contacts.pair_count
    body = balls.store(number)
    normal, arriving = body.trajectory.impacts[-1].normal, step.arriving(step.awake.slots[[number]])[:, 0].tolist()
    if row < first:
        other = balls.store(int(contacts.numbers[:, row].sum()) - number)
        mixed, kick, velocity = mixed_between(body.mode, other.mode), 0.0, other.velocity
        carrier = add_scaled(body.velocity, sub(velocity, body.velocity), other.mass / (body.mass + other.mass))
    else:
        material = parts.colliders.parts[contacts.planes.parts[row - first]].material
        mixed, kick = mixed_with_surface(body.mode, material), material.kick
        carrier = velocity = as_vec(contacts.planes.motion[3:6, row - first].tolist())
    motions = Motion(as_vec(arriving), scale(arriving[3:], body.radius)), Motion(body.velocity, body.spin)
    is_mirrored, planes = body.mode.loses_whole_speed and row >= first, [(normal, dot(normal, velocity))]
    velocity, spin = nudged(Blow(*motions, normal, carrier, mixed, kick, is_mirrored, planes), nudge, body.mode, body.free)
    balls.motion[:, number] = *velocity, *scale(spin, 1.0 / body.radius)
