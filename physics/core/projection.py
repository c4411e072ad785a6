"""Projects a point on to an intersection of half-spaces. It serves positions, velocities and accelerations."""

from collections.abc import Sequence
from itertools import combinations
from math import dist

from .tolerances import ROUNDING, SQUEEZE
from .vectors import ZERO, Vec, add_scaled, cross, dot, length, scale

#: A unit normal and an offset. It allows every x with `normal · x >= offset`.
Plane = tuple[Vec, float]

# Each round takes in one plane, and a few are usual. Beyond this many, rounding has made the search go in circles.
_MOST_ROUNDS = 100


def project_to_planes(target: Vec, planes: Sequence[Plane]) -> Vec | None:
    """Returns the nearest point that lies on all of up to three planes, or None if they are not independent."""
    if not planes:
        return target
    a, offset = planes[0]
    to_a = offset - dot(a, target)
    if len(planes) == 1:
        return add_scaled(target, a, to_a)
    b, offset = planes[1]
    to_b = offset - dot(b, target)
    crease = cross(a, b)
    c, offset = planes[2] if len(planes) == 3 else (crease, dot(crease, target))
    to_c = offset - dot(c, target)
    volume = dot(crease, c)
    if _is_flat(volume, crease):
        return None
    point = add_scaled(target, cross(b, c), to_a / volume)
    point = add_scaled(point, cross(c, a), to_b / volume)
    return add_scaled(point, crease, to_c / volume)


def _is_flat(volume: float, crease: Vec) -> bool:
    """Whether two normals are parallel, or a third lies in their plane, but for rounding."""
    return abs(volume) <= ROUNDING and abs(volume) <= ROUNDING * max(length(crease), ROUNDING)


def duals(normals: Sequence[Vec]) -> list[Vec]:
    """Returns the dual basis of up to three unit normals. A normal that depends on the others gets a zero vector."""
    if len(normals) < 2:
        return list(normals)
    a, b = normals[:2]
    c = normals[2] if len(normals) == 3 else cross(a, b)
    volume = dot(crease := cross(a, b), c)
    if _is_flat(volume, crease):
        return [*duals(normals[:-1]), ZERO]
    return [scale(cross(*others), 1.0 / volume) for others in ((b, c), (c, a), (a, b))[: len(normals)]]


def multipliers(vector: Vec, normals: Sequence[Vec]) -> list[float]:
    """Returns how much of each normal must be added up to give this vector."""
    return [dot(vector, dual) for dual in duals(normals)]


def project_to_halfspaces(target: Vec, planes: Sequence[Plane]) -> tuple[Vec, tuple[int, ...]] | None:
    """Returns the nearest point that every plane allows, and the planes on which it lies. None if there is none.

    This is an active set method. The answer lies on at most three planes. Each round takes in the most violated plane
    and tries it with those of the last answer, which is exact even in the narrowest wedge.
    """
    slack = ROUNDING * length(target)
    for _, offset in planes:
        slack = max(slack, ROUNDING * abs(offset))
    point = target
    holding: tuple[int, ...] = ()
    for _ in range(_MOST_ROUNDS):
        worst, offender = slack, None
        for number, (normal, offset) in enumerate(planes):
            shortfall = offset - dot(normal, point)
            if shortfall > worst and number not in holding:
                worst, offender = shortfall, number
        if offender is None:
            return point, holding
        found = _with_offender(target, planes, holding, offender, slack)
        if found is None:
            return None
        point, holding = found
    return None


def project_unless_squeezed(velocity: Vec, planes: Sequence[Plane]) -> tuple[Vec, tuple[int, ...]] | None:
    """Projects a velocity as `project_to_halfspaces` does, among surfaces that move.

    Two that close almost face to face leave only an absurd speed. That is no way out, and gives None.
    """
    found = project_to_halfspaces(velocity, planes)
    most = length(velocity) + SQUEEZE * max((abs(offset) for _, offset in planes), default=0.0)
    return found if found and length(found[0]) <= (1.0 + ROUNDING) * most else None


def _with_offender(
    target: Vec, planes: Sequence[Plane], holding: tuple[int, ...], offender: int, slack: float
) -> tuple[Vec, tuple[int, ...]] | None:
    """Returns the nearest point that lies on the offending plane, and that the holding planes allow."""
    best = None
    for count in range(min(len(holding), 2) + 1):
        for others in combinations(holding, count):
            chosen = (offender, *others)
            point = project_to_planes(target, [planes[number] for number in chosen])
            if point is None or (best is not None and dist(point, target) >= dist(best[0], target)):
                continue
            if all(dot(planes[i][0], point) >= planes[i][1] - slack for i in holding if i not in others):
                if not others:
                    return point, chosen
                best = point, chosen
    return best
