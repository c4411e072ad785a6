"""The border between a heap and the bodies outside it: which are near enough to join, and when one would touch it."""

import math
from collections.abc import Sequence

import numpy as np

from ..core.arcs import Arc, parts_between, way_along
from ..core.arrays import Floats, Indices
from ..core.segments import offsets_between
from ..core.tolerances import NEAR, TINY
from ..core.vector_arrays import dot, size
from ..core.vectors import as_vec, length
from ..heap.heap import MOST_TRAVEL, Heap
from ..kinematic.collider import boxes_meet
from ..stepped.spawn_overlap import Neighbour
from ..stepped.traveller import Traveller

# A body that would go this many times as far in a step as members may is not taken in before it has to be.
_HASTY = 3.0


def sort_outsiders(heap: Heap, bodies: Sequence[Traveller], end: float) -> tuple[list[Traveller], list[Traveller]]:
    """Returns the bodies that may come into a member's margin by `end`: those to take in, and those that are hasty."""
    if not bodies:
        return [], []
    time, spheres = heap.time, []
    for body in bodies:
        arcs = list(parts_between(body.trajectory.arcs, time, end))
        place = arcs[0].position if arcs else body.position_at(time)
        spheres.append((*place, body.radius, way_along(arcs), body.layers, *body.segment))
    table = np.array(spheres).T
    columns, numbers = heap.neighbours.within(table[:3], table[3] + table[4], table[6:])
    meets = heap.balls.is_member[numbers] & (heap.balls.layers[numbers] & table[5, columns].astype(np.int64) != 0)
    near, is_hasty = np.unique(columns[meets]), table[4] > _HASTY * MOST_TRAVEL * table[3]
    return [bodies[i] for i in near[~is_hasty[near]]], [bodies[i] for i in near[is_hasty[near]]]


def first_touch(heap: Heap, body: Traveller, start: float, end: float) -> float | None:
    """Returns when a body outside first comes within `NEAR` of a member, by conservative advancement."""
    for arc in parts_between(body.trajectory.arcs, start, min(end, heap.until)) if start < heap.until else ():
        is_near = boxes_meet(arc.box(body.extent + NEAR * body.radius), heap.neighbours.box)
        if is_near and (time := _touch_on(heap, body, arc)) is not None:
            return time
    return None


def _touch_on(heap: Heap, body: Traveller, arc: Arc) -> float | None:
    speed, near = max(length(arc.velocity), length(arc.velocity_at(arc.duration))), NEAR * body.radius
    middle = np.array(arc.position_at(0.5 * arc.duration))
    numbers, elapsed = _members_within(heap, middle, body.extent + near + 0.5 * speed * arc.duration, body.layers), 0.0
    reaches = heap.balls.radius[numbers] + body.radius
    segments = np.array(body.segment)[:, None], heap.balls.segment.take(numbers, axis=1)
    while len(numbers) and elapsed < arc.duration:
        places, speeds = _places(heap, numbers, arc.start + elapsed)
        gaps = size(offsets_between(np.array(arc.position_at(elapsed))[:, None] - places, *segments)) - reaches
        if gaps.min() <= near:
            return arc.start + elapsed
        elapsed = max(elapsed + float((gaps / (speeds + speed)).min()), math.nextafter(elapsed, math.inf))
    return None


def members_near(heap: Heap, body: Traveller, reach: float, time: float) -> list[Neighbour]:
    """Returns the members within reach of the body's `position`, and perhaps some more."""
    numbers, bodies = _members_within(heap, np.array(body.position), reach, body.layers), heap.balls.bodies
    places = _places(heap, numbers, time)[0].T.tolist()
    return [
        Neighbour(bodies[i].name, as_vec(place), bodies[i].radius, bodies[i].segment)
        for i, place in zip(numbers, places, strict=True)
    ]


def swept_members(heap: Heap, time: float) -> tuple[Indices, Floats, Floats]:
    """Returns the members, and the centres and the radii of spheres that hold them for the rest of the heap's step."""
    balls, numbers = heap.balls, np.flatnonzero(heap.balls.is_member)
    (places, speeds), halves = _places(heap, numbers, time), 0.5 * balls.segment.take(numbers, axis=1)
    return numbers, places + halves, balls.radius[numbers] + size(halves) + speeds * (heap.until - time)


def _members_within(heap: Heap, centre: Floats, reach: float, layers: int) -> Indices:
    """Returns the members on these layers whose margins come within reach of a point."""
    balls, offsets = heap.balls, heap.neighbours.anchors - centre[:, None]
    if balls.has_capsules:
        offsets = offsets_between(offsets, balls.segment, np.zeros((3, 1)))
    is_near = dot(offsets, offsets) < np.square(balls.radius + heap.neighbours.margins + reach)
    numbers = np.flatnonzero(is_near & balls.is_member)
    found: Indices = numbers[balls.layers[numbers] & layers != 0]
    return found


def _places(heap: Heap, numbers: Indices, time: float) -> tuple[Floats, Floats]:
    """Returns where these members are at a time within the heap's step, and a bound on their speeds in it."""
    places, speeds = heap.balls.position.take(numbers, axis=1), np.full(len(numbers), TINY)
    if step := heap.step:
        slots = step.awake.slots[numbers]
        moves = slots < step.awake.count
        places[:, moves] = step.positions_at(time, slots[moves])
        speeds[moves] += step.speed_bounds(slots[moves])
    return places, speeds
