"""What a heap's step means for single bodies: their impacts and nudges, how they end, and any breach."""

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.model import Impact, Nudge, Outcome
from ..core.segments import nearest_centre
from ..core.tolerances import PROMISED_DEPTH
from ..core.vector_arrays import size
from ..core.vectors import ZERO, add_scaled, as_vec, dot, scale, sub
from ..response.materials import mixed_between, mixed_with_surface
from ..response.nudges import Blow, Motion, nudged
from .step import HeapState, Step


def note_impacts(state: HeapState, step: Step, struck: Indices, speeds: Floats) -> dict[int, Outcome]:
    """Records each ball's hardest impact at the end of a step. Returns the outcomes of those that end there."""
    balls, contacts, first = state.balls, step.contacts, step.contacts.pair_count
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
        name = bodies[other].name if row < first else state.colliders.parts[surfaces[row - first]].name
        if body.segment != ZERO and row < first:
            place, other_place = balls.position[:, (number, other)].T.tolist()
            centre = nearest_centre(place, body.segment, other_place, bodies[other].segment)
            point = add_scaled(centre, normal, -body.radius)
        count = len(body.trajectory.impacts)
        if ending := body.note_impact(Impact(step.end, point, normal, speed, name), before, after):
            endings[number] = ending
        elif (nudge := body.nudge_at(count)) and len(body.trajectory.impacts) > count:
            _apply_nudge(state, step, row, number, nudge)
    return endings


def caught(state: HeapState, step: Step, struck: Indices) -> list[int]:
    """Returns the balls that lie on a Stop surface at the end of a step, or have struck one."""
    contacts, first = step.contacts, step.contacts.pair_count
    if not state.colliders.stops.any():
        return []
    is_pressed = contacts.force.any(axis=0) & contacts.is_closed(step.gaps)
    is_pressed |= contacts.is_steered & (step.pushes > 0.0)
    is_pressed[struck] = True
    numbers = np.unique(contacts.planes.numbers[is_pressed[first:] & state.colliders.stops[contacts.planes.parts]])
    return [number for number in numbers.tolist() if not state.balls.bodies[number].has_stopped]


def crushed_by(state: HeapState, step: Step) -> dict[int, list[str]]:
    """Returns the balls that a mover drives hardest into the others in a failed step, with the names of all that press.

    Without any such, the step was only slow to converge.
    """
    contacts, pushes = step.contacts, np.abs(step.pushes)
    driving = pushes * ((contacts.advance > 0.0) | contacts.is_jumped_into())
    if not driving.any():
        return {}
    causes = {}
    for number in np.unique(contacts.numbers[0, driving >= 0.5 * driving.max()]).tolist():
        rows = np.flatnonzero((contacts.numbers == number).any(axis=0) & (pushes > 0.0))
        causes[number] = [_name_at(state, step, row, number) for row in rows[np.argsort(-driving[rows])].tolist()]
    return causes


def note_breaches(state: HeapState, step: Step) -> None:
    """Notes what has jumped into a ball, and what a step that would not converge has left too deep."""
    contacts = step.contacts
    for row in np.flatnonzero((step.gaps < -PROMISED_DEPTH * contacts.radius) | contacts.is_jumped_into()).tolist():
        number = int(contacts.numbers[0, row])
        state.balls.bodies[number].note_breach(_name_at(state, step, row, number), step.start)


def _name_at(state: HeapState, step: Step, row: int, number: int) -> str:
    """Returns the name of what is on the other side of a contact from this ball."""
    contacts = step.contacts
    if row < contacts.pair_count:
        return state.balls.bodies[int(contacts.numbers[:, row].sum()) - number].name
    return state.colliders.parts[int(contacts.planes.parts[row - contacts.pair_count])].name


def _apply_nudge(state: HeapState, step: Step, row: int, number: int, nudge: Nudge) -> None:
    """Changes the motion with which a ball leaves its impact at the contact `row`."""
    balls, contacts, first = state.balls, step.contacts, step.contacts.pair_count
    body = balls.store(number)
    normal, arriving = body.trajectory.impacts[-1].normal, step.arriving(step.awake.slots[[number]])[:, 0].tolist()
    if row < first:
        other = balls.store(int(contacts.numbers[:, row].sum()) - number)
        mixed, kick, velocity = mixed_between(body.mode, other.mode), 0.0, other.velocity
        carrier = add_scaled(body.velocity, sub(velocity, body.velocity), other.mass / (body.mass + other.mass))
    else:
        material = state.colliders.parts[contacts.planes.parts[row - first]].material
        mixed, kick = mixed_with_surface(body.mode, material), material.kick
        carrier = velocity = as_vec(contacts.planes.motion[3:6, row - first].tolist())
    motions = Motion(as_vec(arriving), scale(arriving[3:], body.radius)), Motion(body.velocity, body.spin)
    is_mirrored, planes = body.mode.loses_whole_speed and row >= first, [(normal, dot(normal, velocity))]
    velocity, spin = nudged(
        Blow(*motions, normal, carrier, mixed, kick, is_mirrored, planes), nudge, body.mode, body.free
    )
    balls.motion[:, number] = *velocity, *scale(spin, 1.0 / body.radius)
