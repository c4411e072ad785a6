"""The border between an engine of solids and all outside it: when something comes near, and which balls may leave."""

import math

import numpy as np

from ..core.arcs import parts_between
from ..core.arrays import Floats, Indices
from ..core.graphs import components
from ..core.vector_arrays import size
from ..core.vectors import length
from ..heap.heap import Heap
from ..kinematic.collider import boxes_meet
from ..queries.sphere_grid import overlapping_spheres
from ..solids.engine import SolidEngine
from ..stepped.traveller import Traveller
from .heap_border import swept_members

# In radii: a body joins once it is this near to a member's bounds. Its keys may float almost so far until then.
_JOINING = 0.25
# In radii: a ball may leave once it is this far from them, besides what they move in a step or two.
_LEAVING = 0.75
# A count: a larger group of balls stays, since it would come back as a heap.
_FEW = 8


def are_near(engine: SolidEngine, other: SolidEngine) -> bool:
    """Whether bodies of two engines may come near each other in the steps that are under way."""
    if not boxes_meet(engine.box, other.box):
        return False
    for own, theirs in ((engine, other), (other, engine)):
        numbers, members = np.flatnonzero(theirs.members.is_member), theirs.members
        reaches = (members.reach + theirs.ways + _JOINING * members.radius)[numbers]
        if not _reach_into(own, members.position.take(numbers, axis=1), reaches, members.layers[numbers]):
            return False
    return True


def is_near_heap(engine: SolidEngine, heap: Heap, time: float) -> bool:
    """Whether a ball of the heap may come near one of the engine's bodies in the steps that are under way."""
    if not heap.balls.is_member.any():
        return False
    numbers, centres, reaches = swept_members(heap, time)
    return _reach_into(engine, centres, reaches + _JOINING * heap.balls.radius[numbers], heap.balls.layers[numbers])


def _reach_into(engine: SolidEngine, centres: Floats, reaches: Floats, layers: Indices) -> bool:
    """Whether any of these spheres reaches the bounds of one of the engine's bodies on its layers, during the step."""
    members, own = engine.members, np.flatnonzero(engine.members.is_member)
    if not len(own):
        return False
    swept = (members.reach + engine.ways)[own]
    spheres, places = overlapping_spheres(centres, reaches, members.position.take(own, axis=1), swept)
    numbers = own[places]
    gaps = members.box_gaps(numbers, centres.take(spheres, axis=1)) - engine.ways[numbers]
    return bool(((gaps < reaches[spheres]) & (members.layers[numbers] & layers[spheres] != 0)).any())


def first_near(engine: SolidEngine, body: Traveller, start: float, end: float) -> float | None:
    """Returns when a body outside first comes near a member, by conservative advancement."""
    members, near = engine.members, _JOINING * body.radius
    # A capsule counts as the sphere that holds it.
    half, radius = 0.5 * np.array(body.segment)[:, None], body.radius + 0.5 * length(body.segment)
    for arc in parts_between(body.trajectory.arcs, start, min(end, engine.until)) if start < engine.until else ():
        if not boxes_meet(arc.box(body.extent + near), engine.box):
            continue
        speed, ways = max(length(arc.velocity), length(arc.velocity_at(arc.duration))), engine.ways
        distances = size(members.position - half - np.array(arc.position_at(0.5 * arc.duration))[:, None])
        is_near = distances - ways < members.reach + radius + near + 0.5 * speed * arc.duration
        numbers, elapsed = np.flatnonzero(is_near & members.is_member & (members.layers & body.layers != 0)), 0.0
        while len(numbers) and elapsed < arc.duration:
            centre = half + np.array(arc.position_at(elapsed))[:, None]
            if (gap := float((members.box_gaps(numbers, centre) - ways[numbers]).min()) - radius) <= near:
                return arc.start + elapsed
            elapsed = (
                max(elapsed + (gap - 0.5 * near) / speed, math.nextafter(elapsed, math.inf)) if speed else math.inf
            )
    return None


def free_groups(engine: SolidEngine, joined: Floats, latest: float) -> list[list[int]]:
    """Returns the small groups of balls that are near no solid, and have all been members since `latest`."""
    members = engine.members
    if not len(balls := np.flatnonzero(members.is_member & ~members.is_solid)):
        return []
    others: Indices = np.flatnonzero(members.is_member)
    ways = 2.0 * members.speeds(members.motion) * members.longest_steps().min()
    reaches = (1.0 + _LEAVING) * members.radius[balls]
    own, other = overlapping_spheres(
        members.position[:, balls], reaches, members.position[:, others], (members.reach + ways)[others]
    )
    links = np.array((balls[own], others[other]))
    is_near = members.box_gaps(links[1], members.position[:, links[0]]) < reaches[own] + ways[links[1]]
    labels = components(links[:, is_near & (members.layers[links[0]] & members.layers[links[1]] != 0)], len(ways))
    must_stay = members.is_solid.copy()
    must_stay[balls] = joined[balls] > latest
    sizes, needs = np.bincount(labels), np.bincount(labels, must_stay)
    is_free = (needs[labels[balls]] == 0.0) & (sizes[labels[balls]] <= np.where(members.is_awake[balls], _FEW, 1))
    groups: dict[int, list[int]] = {}
    for number, label in zip(balls[is_free].tolist(), labels[balls[is_free]].tolist(), strict=True):
        groups.setdefault(label, []).append(number)
    return [group for label, group in groups.items() if len(group) == sizes[label]]
