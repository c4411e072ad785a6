"""Tells whether a point is walled off from a body, so that a search for it can end early."""

import math
from collections import Counter
from random import Random

from ..core.arcs import Arc, position_on
from ..core.model import Trajectory
from ..core.vectors import ZERO, Vec, as_vec, multiply, sub, with_length
from ..queries.sphere import Sphere
from .points import Goal

# A count: the places from which the target is looked for, besides those on the body's own path.
_PLACES = 200
# A count: at most so many places on the path are used.
_PATH_PLACES = 100
# A share of the radius: a sphere this large looks for the way, so that it is not held up by what it touches.
_THIN = 0.5
# A multiple of the distance to the target: a random walk keeps so near to it.
_ROAMING = 3.0


def wall_before(goal: Goal, path: Trajectory) -> str:
    """Returns the name of the surface that hides the goal from all that the body can easily reach, or else "".

    Those places are found by a random walk from the body's path, so this is likely and no proof.
    """
    entry, random = goal.entry, Random(0)
    if goal.is_region or len(goal.target) > 1 or not path.arcs:
        return ""
    sphere, target = Sphere(entry.world, _THIN * entry.body.radius), position_on(goal.target, entry.start)
    places = [arc.position for arc in path.arcs[:: 1 + len(path.arcs) // _PATH_PLACES]]
    distance, walls = math.dist(places[0], target), Counter[str]()
    for _ in range(_PLACES):
        direction = multiply(as_vec([random.gauss(0.0, 1.0) for _ in range(3)]), entry.body.free)
        place = _halfway_to_a_wall(sphere, random.choice(places), with_length(direction, distance))
        places += [place] if math.dist(place, target) <= _ROAMING * distance else []
    for place in places:
        if (hit := sphere.sweep(Arc(place, sub(target, place), ZERO))) is None:
            return ""
        walls[entry.world.name_of(hit.contact.triangle)] += 1
    return walls.most_common(1)[0][0]


def _halfway_to_a_wall(sphere: Sphere, start: Vec, way: Vec) -> Vec:
    hit = sphere.sweep(arc := Arc(start, way, ZERO))
    return arc.position_at(0.5 * hit.time if hit else 1.0)
