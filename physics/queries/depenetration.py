"""The shortest way out for a sphere that overlaps one or several surfaces."""

from itertools import product
from typing import TYPE_CHECKING

from ..core.projection import project_to_halfspaces
from ..core.tolerances import LEAST_LEVERAGE, SHALLOW_SKINS, TOUCH_PRECISION
from ..core.triangle import Triangle
from ..core.vectors import ZERO, Vec, add, dot, length, multiply, scale, sub, unit, with_length
from .contacts import Contact

if TYPE_CHECKING:
    from .sphere import Sphere

# In radii: the longest push, which is out of a wedge of about one degree.
_LONGEST_PUSH = 128.0
# In radii: how far off the other tries begin.
_TRIES_AT = (0.01, 0.5, 1.5, 3.0)
_MOST_ROUNDS = 60
# Of the overlap that is left: how much a sphere that feels for room tries to gain in one round.
_GAINS = (1.0, 0.5, 0.2)
# In skins: a gap exactly as wide as the sphere is room enough, whichever way it was rounded.
_TIGHT_FIT = 0.4


class NoRoomError(Exception):
    """The sphere cannot be freed. `surfaces` names what it overlaps."""

    def __init__(self, surfaces: list[str]) -> None:
        super().__init__(f"No room between {', '.join(surfaces)}")
        self.surfaces = surfaces


def depenetrate(sphere: "Sphere", centre: Vec, heading: Vec) -> Vec:
    overlapped = [touch for touch in sphere.touches(centre) if touch.distance < sphere.radius - sphere.skin]
    deepest = min(touch.distance for touch in overlapped)
    # A centre on a face has two sides to choose from.
    direct = _descend(sphere, centre, ZERO) if deepest > sphere.skin else None
    if direct is not None and length(direct) <= sphere.radius:
        return direct
    # The contacts pull against each other (a hoop, two bars, a slot), so begin a little way off as well.
    shifts = [] if direct is None else [direct]
    steps = product((0.0, 1.0, -1.0), repeat=3)
    directions = sorted({unit(multiply((x, y, z), sphere.free)) for x, y, z in steps} - {ZERO})
    for search in (_descend, _feel_for_room):
        for distance in (share * sphere.radius for share in _TRIES_AT):
            if shifts and min(map(length, shifts)) <= max(distance, sphere.radius + sphere.skin):
                break
            starts = (with_length(direction, distance) for direction in directions)
            shifts += [shift for start in starts if (shift := search(sphere, centre, start)) is not None]
        if shifts:
            return _preferred(shifts, heading, sphere.skin)
    raise NoRoomError(sorted({sphere.world.name_of(touch.triangle) for touch in overlapped}))


def _preferred(shifts: list[Vec], heading: Vec, skin: float) -> Vec:
    shortest = min(map(length, shifts))
    shifts = [shift for shift in shifts if length(shift) <= shortest + skin]
    highest = max(shift[2] for shift in shifts)
    return max((shift for shift in shifts if shift[2] >= highest - skin), key=lambda s: dot(s, heading))


def _descend(sphere: "Sphere", centre: Vec, shift: Vec) -> Vec | None:
    """Clears the tangent planes seen from `centre + shift` by the least move, and looks again."""
    radius, skin = sphere.radius, sphere.skin
    met: dict[int, Triangle] = {}
    free = None
    for _ in range(_MOST_ROUNDS):
        position = add(centre, shift)
        if _passes_a_face(sphere, centre, position):
            break
        touches = sphere.touches(position)
        if all(touch.distance >= radius - SHALLOW_SKINS * skin for touch in touches):
            settled = free is not None and length(free) - length(shift) <= TOUCH_PRECISION * skin
            free = shift
            if settled:
                break
        met.update((touch.triangle.index, touch.triangle) for touch in touches)
        contacts = [sphere.contact_with(triangle, position) for triangle in met.values()]
        found = _clear_of(contacts, scale(shift, -1.0), radius, skin)
        if found is None or length(shift := add(shift, found)) > _LONGEST_PUSH * radius:
            break
    return free


def _feel_for_room(sphere: "Sphere", centre: Vec, shift: Vec) -> Vec | None:
    """Tangent planes hide a pocket among convex things. A smaller sphere gets past them, and grows as it goes."""
    radius, skin = sphere.radius, sphere.skin
    room = -skin
    for _ in range(_MOST_ROUNDS):
        position = add(centre, shift)
        if _passes_a_face(sphere, centre, position):
            break
        touches = sphere.touches(position)
        room, before = min((touch.distance for touch in touches), default=radius), room
        if room >= radius - SHALLOW_SKINS * skin:
            return _descend(sphere, centre, shift)
        contacts = [sphere.contact_with(touch.triangle, position) for touch in touches]
        moves = (_clear_of(contacts, ZERO, room + gain * (radius - room), skin) for gain in _GAINS)
        move = next((move for move in moves if move is not None and length(move) <= 0.5 * radius), None)
        if move is None or room < before + skin:
            break
        shift = add(shift, move)
    return None


def _clear_of(contacts: list[Contact], target: Vec, radius: float, skin: float) -> Vec | None:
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


def _passes_a_face(sphere: "Sphere", start: Vec, end: Vec) -> bool:
    world, half = sphere.world, scale(sub(end, start), 0.5)
    triangles = world.triangles(world.near(add(start, half), length(half) + sphere.skin))
    return any(triangle.is_crossed(start, end, sphere.skin) for triangle in triangles)
