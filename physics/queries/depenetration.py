"""Depenetration: the minimum translation that frees a sphere from one or several surfaces."""

from itertools import product
from typing import Protocol

from ..core.projection import project_to_halfspaces
from ..core.tolerances import LEAST_LEVERAGE, SHALLOW_SKINS, TOUCH_PRECISION
from ..core.triangle import Triangle
from ..core.vectors import ZERO, Vec, add, dot, length, multiply, scale, sub, unit, with_length
from ..geometry.world import World
from .contacts import Contact

# In radii: the longest move, which is that out of a wedge of about one degree.
_LONGEST_PUSH = 128.0
# In radii: how far from the centre further searches start, if the one from the centre finds no short move.
_RESTART_DISTANCES = (0.01, 0.5, 1.5, 3.0)
# A count: the most iterations of one search, which need not converge.
_MOST_ROUNDS = 60
# Shares of the overlap that is left: how much a growing sphere tries to gain in one round, the boldest first.
_GAINS = (1.0, 0.5, 0.2)
# In skins: the overlap allowed where no move clears all planes. So a gap exactly as wide as the sphere is room enough,
# whichever way it was rounded. It must be less than `SHALLOW_SKINS`, at which a sphere counts as free.
_TIGHT_FIT = 0.4


class OverlapQueries(Protocol):
    """What depenetration needs of a `Sphere`."""

    world: World
    radius: float
    skin: float
    free: Vec

    def touches(self, centre: Vec) -> list[Contact]: ...

    def contact_with(self, triangle: Triangle, centre: Vec) -> Contact: ...


class NoRoomError(Exception):
    """The sphere cannot be freed. `surfaces` names what it overlaps."""

    def __init__(self, surfaces: list[str]) -> None:
        super().__init__(f"No room between {', '.join(surfaces)}")
        self.surfaces = surfaces


def depenetrate(sphere: OverlapQueries, centre: Vec, heading: Vec) -> Vec:
    """Returns the shortest move found that frees the sphere without taking its centre through a face.

    The sphere must overlap something. `heading` breaks ties. Raises `NoRoomError` if no move is found.
    """
    overlapped = [touch for touch in sphere.touches(centre) if touch.distance < sphere.radius - sphere.skin]
    deepest = min(touch.distance for touch in overlapped)
    # A centre on a face has two sides to choose from.
    direct = _project_out(sphere, centre, ZERO) if deepest > sphere.skin else None
    if direct is not None and length(direct) <= sphere.radius:
        return direct
    # The contacts pull against each other (a hoop, two bars, a slot), so begin a little way off as well.
    shifts = [] if direct is None else [direct]
    steps = product((0.0, 1.0, -1.0), repeat=3)
    directions = sorted({unit(multiply((x, y, z), sphere.free)) for x, y, z in steps} - {ZERO})
    for search in (_project_out, _grow_into_pocket):
        for distance in (share * sphere.radius for share in _RESTART_DISTANCES):
            if shifts and min(map(length, shifts)) <= max(distance, sphere.radius + sphere.skin):
                break
            starts = (with_length(direction, distance) for direction in directions)
            shifts += [shift for start in starts if (shift := search(sphere, centre, start)) is not None]
        if shifts:
            return _preferred(shifts, heading, sphere.skin)
    raise NoRoomError(sorted({sphere.world.name_of(touch.triangle) for touch in overlapped}))


def _preferred(shifts: list[Vec], heading: Vec, skin: float) -> Vec:
    """Returns the shortest of the moves.

    Of those within a skin, it takes the highest, then that most along `heading`.
    """
    shortest = min(map(length, shifts))
    shifts = [shift for shift in shifts if length(shift) <= shortest + skin]
    highest = max(shift[2] for shift in shifts)
    return max((shift for shift in shifts if shift[2] >= highest - skin), key=lambda s: dot(s, heading))


def _project_out(sphere: OverlapQueries, centre: Vec, shift: Vec) -> Vec | None:
    """Returns a move that frees the sphere, by a local search that starts at `centre + shift`, or None.

    Each round replaces the triangles met so far by their tangent planes, and projects `centre` on to the region that
    those allow.
    """
    radius, skin = sphere.radius, sphere.skin
    met: dict[int, Triangle] = {}
    best = None
    for _ in range(_MOST_ROUNDS):
        position = add(centre, shift)
        if _crosses_a_face(sphere, centre, position):
            break
        touches = sphere.touches(position)
        if all(touch.distance >= radius - SHALLOW_SKINS * skin for touch in touches):
            settled = best is not None and length(best) - length(shift) <= TOUCH_PRECISION * skin
            best = shift
            if settled:
                break
        met.update((touch.triangle.index, touch.triangle) for touch in touches)
        contacts = [sphere.contact_with(triangle, position) for triangle in met.values()]
        found = _clearing_move(contacts, scale(shift, -1.0), radius, skin)
        if found is None or length(shift := add(shift, found)) > _LONGEST_PUSH * radius:
            break
    return best


def _grow_into_pocket(sphere: OverlapQueries, centre: Vec, shift: Vec) -> Vec | None:
    """Returns a move that frees the sphere, by growing a smaller one from `centre + shift`, or None.

    Among convex things, tangent planes can hide a pocket from `_project_out`. A smaller sphere gets past them.
    """
    radius, skin = sphere.radius, sphere.skin
    room = -skin
    for _ in range(_MOST_ROUNDS):
        position = add(centre, shift)
        if _crosses_a_face(sphere, centre, position):
            break
        touches = sphere.touches(position)
        room, before = min((touch.distance for touch in touches), default=radius), room
        if room >= radius - SHALLOW_SKINS * skin:
            return _project_out(sphere, centre, shift)
        contacts = [sphere.contact_with(touch.triangle, position) for touch in touches]
        moves = (_clearing_move(contacts, ZERO, room + gain * (radius - room), skin) for gain in _GAINS)
        move = next((move for move in moves if move is not None and length(move) <= 0.5 * radius), None)
        if move is None or room < before + skin:
            break
        shift = add(shift, move)
    return None


def _clearing_move(contacts: list[Contact], target: Vec, radius: float, skin: float) -> Vec | None:
    """Returns the move nearest to `target` that leaves the centre at least `radius` from each tangent plane.

    Returns None if there is no such move along the free axes.
    """
    planes = []
    for contact in contacts:
        if contact.free_scale >= LEAST_LEVERAGE and contact.distance > 0.0:
            planes.append(contact.shift_plane(radius))
        elif contact.distance < radius - skin:
            return None
    found = project_to_halfspaces(target, planes)
    if found is None:
        found = project_to_halfspaces(target, [(normal, offset - _TIGHT_FIT * skin) for normal, offset in planes])
    return None if found is None else found[0]


def _crosses_a_face(sphere: OverlapQueries, start: Vec, end: Vec) -> bool:
    """Whether the segment from `start` to `end` passes through any triangle."""
    world, half = sphere.world, scale(sub(end, start), 0.5)
    triangles = world.triangles(world.near(add(start, half), length(half) + sphere.skin))
    return any(triangle.is_crossed(start, end, sphere.skin) for triangle in triangles)
